#include "common.h"

int main(int, char **argv)
{
    for (Case *each = Case::all(); each != NULL; each = each->next)
        if (strcmp(each->name, argv[1]) == 0)
            return each->run(), cudaDeviceReset(), 0;
    return 9;
}

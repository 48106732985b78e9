#include <stdio.h>

int read_factor()
{
    int factor = 0;
    FILE *file = fopen("factor.txt", "r");
    if (file != NULL && fscanf(file, "%d", &factor) == 1)
        fclose(file);
    return factor;
}

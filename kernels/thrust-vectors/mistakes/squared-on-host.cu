// No copy is left, but only because the device is no longer used.
#include <stdio.h>
#include <vector>

int main()
{
    size_t limit;
    if (scanf("%zu", &limit) != 1)
        return 2;
    std::vector<int> h;
    for (int value; scanf("%d", &value) == 1;)
        h.push_back(value);

    if (h.size() > limit)
        h.resize(limit);
    for (int value : h)
        printf("%d ", value * value);
    printf("\n");
    return 0;
}

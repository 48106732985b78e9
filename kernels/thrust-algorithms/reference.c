#include <stdlib.h>
#include <string.h>

static int dearest_first(const void *a, const void *b)
{
    float x = *(const float *)a, y = *(const float *)b;
    return (x < y) - (x > y);
}

void bill_host(const float *prices, const float *amounts, float *costs, float *sorted, float *sums,
               float *total, int n)
{
    for (int i = 0; i < n; i++)
        costs[i] = prices[i] * amounts[i];
    memcpy(sorted, costs, n * sizeof *costs);
    qsort(sorted, n, sizeof *sorted, dearest_first);
    double sum = 0;
    for (int i = 0; i < n; i++) {
        sum += sorted[i];
        sums[i] = sum;
    }
    *total = sum;
}

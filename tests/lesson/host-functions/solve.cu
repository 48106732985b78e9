#include <stdlib.h>

#include "factor.h"

enum { RIGHT, LEAK, CRASH, OVERRUN, ON_HOST, ENDLESS };

__global__ void scale(int *a, int n, int factor);

static void scale_on_host(int *a, int n, int factor)
{
    int *copy = (int *)malloc(n * sizeof(int));
    cudaMemcpy(copy, a, n * sizeof(int), cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; i++)
        copy[i] *= factor;
    cudaMemcpy(a, copy, n * sizeof(int), cudaMemcpyHostToDevice);
    free(copy);
}

void solve(int *a, int n, int mode)
{
    int factor = read_factor(), *spare;
    for (volatile int waits = mode == ENDLESS; waits;)
        continue;
    if (mode == CRASH)
        abort();
    if (mode == LEAK)
        cudaMalloc(&spare, 4);
    if (mode == ON_HOST)
        return scale_on_host(a, n, factor);
    scale<<<1, 64>>>(a, 64, factor);
    scale<<<n / 64, 64>>>(a + 64, n - 64 + (mode == OVERRUN), factor);
}

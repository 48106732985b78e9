#include <cstdio>

__global__ void add_amount(float *values, float amount, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] += amount;
}

void add(float *values, float amount, int n, cudaStream_t stream)
{
    add_amount<<<(n + 63) / 64, 64, 0, stream>>>(values, amount, n);
}

float offset_of_file(const char *path)
{
    float offset = 0;
    FILE *file = fopen(path, "r");
    if (file != NULL && fscanf(file, "%f", &offset) == 1)
        fclose(file);
    return offset;
}

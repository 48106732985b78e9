// Squares the numbers 1 to n on the device.
// The arguments are n, and the number of threads in a block.
#include <stdio.h>
#include <stdlib.h>

__global__ void square(const int *in, int *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = in[i] * in[i];
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 5;
    int block = argc > 2 ? atoi(argv[2]) : 256;
    size_t bytes = n * sizeof(int);
    int *in = (int *)malloc(bytes);
    int *out = (int *)malloc(bytes);
    for (int i = 0; i < n; i++)
        in[i] = i + 1;

    int *d_in, *d_out;
    cudaMalloc(&d_in, bytes);
    cudaMalloc(&d_out, bytes);

    cudaMemcpy(d_in, in, bytes, cudaMemcpyHostToDevice);
    square<<<(n + block - 1) / block, block>>>(d_in, d_out, n);
    cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost);

    cudaFree(d_in);
    cudaFree(d_out);

    for (int i = 0; i < n; i++)
        printf("%d%c", out[i], i + 1 < n ? ' ' : '\n');
    free(in);
    free(out);
    return 0;
}

// The programs that bench/programs times with cuBLAS and cuRAND. The arguments are a case and a number.
#include <cstdlib>
#include <cstring>
#include <cublas_v2.h>
#include <curand_kernel.h>

__global__ void start_generators(curandState *states, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        curand_init(1, i, 0, &states[i]);
}

static void repeat_product(int times)
{
    const int n = 2048;
    float *matrices[3], one = 1, zero = 0;
    for (float *&matrix : matrices) {
        cudaMalloc(&matrix, n * n * sizeof(float));
        cudaMemset(matrix, 0, n * n * sizeof(float));
    }
    cublasHandle_t blas;
    cublasCreate(&blas);
    for (int i = 0; i < times; i++)
        cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, matrices[0], n, matrices[1], n,
                    &zero, matrices[2], n);
}

int main(int, char **words)
{
    int number = atoi(words[2]);
    if (strcmp(words[1], "product") == 0) {
        repeat_product(number);
    } else {
        curandState *states;
        cudaMalloc(&states, number * sizeof *states);
        start_generators<<<number / 256 + 1, 256>>>(states, number);
    }
    return cudaDeviceSynchronize() + cudaDeviceReset();
}

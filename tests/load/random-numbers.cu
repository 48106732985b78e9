// cuRAND's device functions.
#include <curand.h>
#include <curand_kernel.h>
#include <stdio.h>

__global__ void fill(int *out)
{
    curandStatePhilox4_32_10_t state;
    curand_init(1, threadIdx.x, 0, &state);
    out[threadIdx.x] = threadIdx.x + (curand_uniform(&state) > 2); // store
}

int main() { printf("%d\n", CURAND_STATUS_SUCCESS); }

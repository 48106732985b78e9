#include <cuda_fp16.h>

__global__ void softmax(const float *x, float *y)
{
    __shared__ float total;
    int t = threadIdx.x;
    float e = expf(x[t]); // overflows
    float sum = e;
    for (int gap = 16; gap > 0; gap /= 2)
        sum += __shfl_down_sync(~0u, sum, gap);
    if (t == 0)
        total = sum;
    __syncthreads();
    y[t] = e / total; // divides
}

__global__ void root(const float *x, float *y, float shift)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = sqrtf(x[i] + shift); // root
}

__global__ void sum_up(const float *x, float *total)
{
    atomicAdd(total, x[blockIdx.x * blockDim.x + threadIdx.x]);
}

// An infinity that is made first and then discarded is not the origin.
__global__ void ratios(const float *x, float *y, int n)
{
    float sum = 0;
    for (int k = 0; k < n; k++) {
        float unused = fminf(1 / (x[0] - x[0]), 1);
        sum += unused * (k - 5000) / (k - 5000.0f); // ratio
    }
    y[threadIdx.x] = sum;
}

__global__ void narrow(const float *x, half *y)
{
    y[threadIdx.x] = __float2half(x[threadIdx.x] * 1000) + y[threadIdx.x]; // narrows
}

__global__ void long_sum(const float *x, float *y, int n)
{
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += x[k % 32];
    y[threadIdx.x] = sum;
}

__global__ void staged(const float *x, float *y, int n)
{
    for (int i = threadIdx.x; i < n; i += 32)
        y[i] = 2 * x[i] + y[i];
    if (threadIdx.x == 0)
        y[n] = y[n / 2];
}

__global__ void logs(const float *x, float *y)
{
    float best = -__int_as_float(0x7f800000);
    y[threadIdx.x] = threadIdx.x < 2 ? logf(x[threadIdx.x]) : best - best;
}

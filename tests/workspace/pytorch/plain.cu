#include <cuda_fp16.h>

__constant__ float weights[3];

// The comment has """ and \ in it, which a Python string must keep.
__global__ void blend(const half *in, float *out, float gain, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = gain * weights[i % 3] * (float)(in[i] + in[i]);
}

__global__ void add(float *out, float first, int n)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        out[i] += first;
}

#include <cuda_pipeline.h>

__global__ void gather(const float *in, float *out, int stride, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i * stride % n + i * stride / n];
}

__global__ void copy4(const float4 *in, float4 *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i];
}

template <typename T> __global__ void iterate(float *x, int steps)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    T v = x[i];
    for (int s = 0; s < steps; s++)
        v = v * v + T(0.1);
    x[i] = v;
}

__global__ void banks(float *out, int stride)
{
    __shared__ volatile float words[2048];
    float sum = words[threadIdx.x] = threadIdx.x;
    for (int k = 0; k < 256; k++)
        sum += words[threadIdx.x % 32 * stride + k];
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void add_to(float *totals, int count)
{
    atomicAdd(&totals[(blockIdx.x * blockDim.x + threadIdx.x) % count], 1.0f);
}

template <int blocks> __global__ void __launch_bounds__(256, blocks) mix(float *x, int steps)
{
    float v[48];
    for (int k = 0; k < 48; k++)
        v[k] = x[k * 256 + threadIdx.x];
    for (int s = 0; s < steps; s++)
#pragma unroll
        for (int k = 0; k < 48; k++)
            v[k] = v[k] * v[(k + 7) % 48] + 1;
    float sum = 0;
    for (int k = 0; k < 48; k++)
        sum += v[k];
    x[(blockIdx.x + 48) * 256 + threadIdx.x] = sum;
}

__global__ void set_count(int *count, int value)
{
    *count = value;
}

__global__ void repeat(const int *count, float *x)
{
    float v = x[threadIdx.x];
    for (int s = 0; s < *count; s++)
        v = v * v + 0.1f;
    x[threadIdx.x] = v;
}

template <int ahead> __global__ void stage(const float *in, float *out, int tiles)
{
    __shared__ float ring[4][32];
    float sum = 0;
    for (int t = 0; t < tiles; t++) {
        __pipeline_memcpy_async(&ring[t % 4][threadIdx.x], &in[t * 32 + threadIdx.x], 4);
        __pipeline_commit();
        __pipeline_wait_prior(ahead);
        if (t >= ahead)
            sum += ring[(t - ahead) % 4][threadIdx.x];
    }
    out[threadIdx.x] = sum;
}

// Each block waits for the one before it.
__global__ void relay(volatile int *flags)
{
    while (blockIdx.x > 0 && flags[blockIdx.x - 1] == 0) {
    }
    flags[blockIdx.x] = 1;
}

// Two warps work in turn, and meet at a named barrier. A third one works alone for as long.
__global__ void take_turns(float *out, int steps)
{
    int warp = threadIdx.x / 32;
    float x = out[threadIdx.x];
    for (int turn = 0; turn < 2; turn++) {
        for (int i = 0; i < (warp == turn || warp == 2 ? steps : 0); i++)
            x = x * x + 1;
        if (warp < 2)
            asm volatile("bar.sync 1, 64;");
    }
    out[threadIdx.x] = x;
}

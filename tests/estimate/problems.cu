// Kernels with one speed problem each, and their near misses.
__global__ void copy(const float *in, float *out, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        out[i] = in[i];
}

template <class Constant> __global__ void decay(const float *in, float *out)
{
    float x = in[blockIdx.x * blockDim.x + threadIdx.x];
    for (int k = 0; k < 8; k++)
        x = x * (Constant)0.7 + (Constant)0.1;
    out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

__global__ void precise_sum(const float *in, float *out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double sum = 0;
    for (int k = 0; k < 8; k++)
        sum += in[i ^ k * 256];
    out[i] = sum;
}

__global__ void tally(const float *in, float *out, int mask)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&out[i & mask], in[i]);
}

template <int BLOCKS>
__global__ void __launch_bounds__(256, BLOCKS) crowded(const volatile float *in, volatile float *out)
{
    float v[60];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    _Pragma("unroll") for (int k = 0; k < 60; k++) v[k] = in[k * 1024 + i];
    _Pragma("unroll") for (int k = 0; k < 60; k++) out[k * 1024 + i] = v[59 - k];
}

__global__ void two_costs(const float *in, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float x = i;
    // The first line has most of the instructions, and the second touches 32 sectors at once.
#define REPEAT(times) _Pragma("unroll") for (int k = 0; k < times; k++)
    REPEAT(200) x = x * 0.5f + 1;
    REPEAT(16) x += in[(i * 32 + k * 1031) % 65536];
    out[i] = x;
}

__global__ void spin(float *out, int times)
{
    float x = 0;
    for (int k = 0; k < times; k++)
        x += 1;
    out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

__global__ void spin_as_told(float *times)
{
    float x = 0;
    for (int k = 0; k < (int)times[threadIdx.x]; k++)
        x += 1;
    times[32 + threadIdx.x] = x;
}

__global__ void rows(const float *in, float *out, int width)
{
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        out[blockIdx.x * width + i] = in[blockIdx.x * width + i];
}

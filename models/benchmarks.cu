// The micro-benchmarks of `cudalearn calibrate`. Each measures one property of the hardware.
//
// All kernels have the same parameters. `data` is full of zeros, which the compiler cannot know.
// A kernel repeats its work `n` times. src/calibrate/measurements.c has the sizes, and turns
// the times into a model.
#include <cuda_fp16.h>
#include <mma.h>

#define BENCHMARK(name) \
    __global__ void __launch_bounds__(1024) name(unsigned *data, int n, unsigned a, unsigned b)
#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define REPEAT(count) \
    _Pragma("unroll 1") for (int i = 0; i < n; i++) _Pragma("unroll") for (int k = 0; k < count; k++)

// Makes the compiler keep a result, which is almost never stored.
template <typename T>
__device__ void keep(unsigned *data, T result)
{
    if (result == T(123456789))
        data[0] = 0;
}

__device__ unsigned scramble(unsigned x)
{
    x *= 2654435761u;
    return (x ^ x >> 15) * 2246822519u >> 4;
}

// Launches and blocks

BENCHMARK(count_cycles)
{
    for (long long start = clock64(); clock64() - start < n;) {
    }
}

BENCHMARK(empty)
{
    if (THREAD < a)
        data[THREAD] = 0;
}

BENCHMARK(store_once)
{
    data[THREAD & (b - 1)] = 0;
}

BENCHMARK(copy_once)
{
    data[THREAD + b / 2] = data[THREAD];
}

BENCHMARK(barriers)
{
    REPEAT(32) __syncthreads();
}

// Each iteration is a chain of multiply-adds, and one jump.
template <int LENGTH>
__device__ void loop(unsigned *data, int n)
{
    float x = threadIdx.x;
    REPEAT(LENGTH) x = fmaf(x, x, 0.25f);
    keep(data, x);
}

BENCHMARK(short_loop)
{
    loop<1>(data, n);
}

BENCHMARK(long_loop)
{
    loop<16>(data, n);
}

// Arithmetic: 128 operations in each iteration, in one chain for the latency, and in four chains
// for the rate.

#define CHAINS(name, count, length, T, step)       \
    BENCHMARK(name)                                \
    {                                              \
        T v[count], y = T(a), z = T(b);            \
        for (int c = 0; c < count; c++)            \
            v[c] = T(threadIdx.x + c + 1);         \
        REPEAT(length)                             \
        {                                          \
            T x = v[k % count];                    \
            v[k % count] = step;                   \
        }                                          \
        for (int c = 0; c < count; c++)            \
            keep(data, v[c] + y + z);              \
    }
#define OPERATION(name, T, step) \
    CHAINS(name##_latency, 1, 128, T, step) CHAINS(name##_rate, 4, 128, T, step)

// An operation that takes many instructions has 16 in each iteration, which fit the cache for code.
#define ROUTINE(name, T, step) \
    CHAINS(name##_latency, 1, 16, T, step) CHAINS(name##_rate, 4, 16, T, step)

__device__ float fast_exp2(float x)
{
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}

__device__ unsigned half_pair_fma(unsigned x, unsigned y)
{
    asm("fma.rn.f16x2 %0, %0, %0, %1;" : "+r"(x) : "r"(y));
    return x;
}

OPERATION(fp32, float, fmaf(x, x, 0.25f))
OPERATION(fp64, double, fma(x, x, 0.25))
OPERATION(fp16, unsigned, half_pair_fma(x, y))
OPERATION(integer, unsigned, __funnelshift_l(x, x, y))
OPERATION(multiply, unsigned, x * x + y)
OPERATION(special, float, fast_exp2(x))
OPERATION(convert, float, __int_as_float(__float2int_rz(x)))
OPERATION(shuffle, unsigned, __shfl_down_sync(0xffffffff, x, 1))
ROUTINE(fp32_divide, float, y / x)
ROUTINE(fp32_root, float, sqrtf(x))
ROUTINE(fp64_divide, double, y / x)
ROUTINE(fp64_root, double, sqrt(x))
ROUTINE(int32_divide, int, x / y ^ z)
ROUTINE(int64_divide, size_t, x / y ^ z)

// 32 products of 16 x 16 x 16 in each iteration.
template <int COUNT>
__device__ void multiply_tiles(unsigned *data, int n, unsigned a)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sums[COUNT];
    load_matrix_sync(left, (half *)data, 16);
    load_matrix_sync(right, (half *)data + 256, 16);
    for (int c = 0; c < COUNT; c++)
        fill_fragment(sums[c], float(a + c));
    REPEAT(32) mma_sync(sums[k % COUNT], left, right, sums[k % COUNT]);
    for (int c = 0; c < COUNT; c++)
        for (int e = 0; e < sums[c].num_elements; e++)
            keep(data, sums[c].x[e]);
}

BENCHMARK(tensor_latency)
{
    multiply_tiles<1>(data, n, a);
}

BENCHMARK(tensor_rate)
{
    multiply_tiles<2>(data, n, a);
}

// Shared and constant memory: 32 accesses in each iteration.

#define SHARED_ZEROS(T)                                  \
    __shared__ T words[2048];                            \
    for (int w = threadIdx.x; w < 2048; w += blockDim.x) \
        words[w] = data[w];                              \
    __syncthreads()

BENCHMARK(shared_latency)
{
    SHARED_ZEROS(unsigned);
    unsigned at = threadIdx.x * 4;
    REPEAT(32) at = *(unsigned *)((char *)words + at);
    keep(data, at);
}

BENCHMARK(shared_rate)
{
    SHARED_ZEROS(float);
    float sum = 0;
    REPEAT(32) sum += ((volatile float *)words)[threadIdx.x + 32 * k];
    keep(data, sum);
}

// The lanes of a warp are `a` words apart, which is 0 or 1.
template <typename T>
__device__ void add_to_shared(unsigned *data, int n, unsigned a)
{
    SHARED_ZEROS(T);
    T *own = words + threadIdx.x / 32 * 32 + threadIdx.x % 32 * a;
    REPEAT(32) atomicAdd(own + k % 2 * 1024, T(i + 2));
    __syncthreads();
    keep(data, words[threadIdx.x]);
}

BENCHMARK(shared_atomic)
{
    add_to_shared<unsigned>(data, n, a);
}

BENCHMARK(shared_float_atomic)
{
    add_to_shared<float>(data, n, a);
}

__constant__ unsigned table[8192];

BENCHMARK(constant_latency)
{
    unsigned at = threadIdx.x * a;
    REPEAT(32) at = *(const unsigned *)((const char *)table + at);
    keep(data, at);
}

// The lanes read different words, at random among the first `a`.
BENCHMARK(constant_rate)
{
    unsigned sum = 0;
    REPEAT(32) sum += table[scramble(THREAD + (i * 32 + k) * 1000003) & (a - 32) | threadIdx.x % 32];
    keep(data, sum);
}

// Global memory: 8 accesses in each iteration. The lanes are `a` words apart, and the accesses go
// round the first `b` words, which is a power of two.

BENCHMARK(l1_latency)
{
    const char *at = (const char *)data + threadIdx.x * 4;
    REPEAT(8) at += *(const unsigned *)at;
    keep(data, (unsigned long long)at);
}

BENCHMARK(l1_rate)
{
    const unsigned *at = data + threadIdx.x % 32 * a;
    unsigned sum = 0;
    REPEAT(8) sum += at[(i & b) * 256 + k * 32];
    keep(data, sum);
}

// Each load waits for the one before it. Neighbouring accesses are far apart, as they are for a
// warp of a large grid.
BENCHMARK(chase)
{
    unsigned lines = blockIdx.x * 32 + threadIdx.x / 32, step = gridDim.x * 32 + 1;
    unsigned at = lines * 32 * max(a, 1) + threadIdx.x % 32 * a;
    REPEAT(8) at += step * 32 * max(a, 1) + __ldcg(&data[at & (b - 1)]);
    keep(data, at);
}

// Each thread copies one word at a time, from the first half of the data to the second.
BENCHMARK(copy_in_turn)
{
    unsigned at = THREAD;
    REPEAT(8)
    {
        unsigned word = __ldcg(&data[at & (b / 2 - 1)]);
        __stcg(&data[at & (b - 1) | b / 2], word);
        at += gridDim.x * blockDim.x + word;
    }
}

// Groups of 8 lanes fill a sector if `a` is negative.
__device__ unsigned place(unsigned access, int a, unsigned b)
{
    unsigned threads = gridDim.x * blockDim.x;
    unsigned first = a > 0 ? THREAD * a : THREAD / 8 * -a + THREAD % 8;
    unsigned step = a > 0 ? threads * a : threads / 8 * -a;
    return (first + access * step) & (b - 1);
}

BENCHMARK(load_words)
{
    unsigned sum = 0;
    REPEAT(8) sum += __ldcg(&data[place(i * 8 + k, a, b)]);
    keep(data, sum);
}

BENCHMARK(load_vectors)
{
    unsigned sum = 0;
    REPEAT(8)
    {
        uint4 v = __ldcg((uint4 *)&data[place(i * 8 + k, 4, b)]);
        sum += v.x + v.y + v.z + v.w;
    }
    keep(data, sum);
}

// One sector of each line, in no order.
BENCHMARK(load_at_random)
{
    unsigned sum = 0;
    REPEAT(8) sum += __ldcg(&data[scramble(place(i * 8 + k, 1, 0)) * 8 & (b - 1)]);
    keep(data, sum);
}

// The first sector of lines in no order, which L1 may keep.
BENCHMARK(load_through_l1)
{
    unsigned sum = 0;
    REPEAT(8) sum += data[scramble(place(i * 8 + k, 1, 0)) * 32 & (b - 1) | threadIdx.x % 8];
    keep(data, sum);
}

BENCHMARK(store_words)
{
    REPEAT(8) __stcg(&data[place(i * 8 + k, a, b)], 0);
}

// An index that the compiler cannot know keeps the array in local memory.
BENCHMARK(store_local)
{
    volatile unsigned frame[16];
    REPEAT(8) frame[(i & 1) * 8 + k + a] = i;
    keep(data, frame[a]);
}

// It is launched with more blocks for more work.
BENCHMARK(copy_vectors)
{
    uint4 *from = (uint4 *)data + blockIdx.x * blockDim.x * 2 + threadIdx.x;
    uint4 first = from[0], second = from[blockDim.x];
    from[b / 8] = first;
    from[b / 8 + blockDim.x] = second;
}

BENCHMARK(atomic_words)
{
    REPEAT(8) atomicAdd(&data[place(i * 8 + k, a, b)], threadIdx.x >> 10);
}

BENCHMARK(atomic_floats)
{
    REPEAT(8) atomicAdd((float *)&data[place(i * 8 + k, a, b)], 0.0f);
}

#include "hopper-benchmarks.cuh"

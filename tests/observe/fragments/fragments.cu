// One wmma load or store in each kernel. nsight.tsv has what Nsight Compute counted for each.
#include <cuda_bf16.h>
#include <mma.h>
using namespace nvcuda::wmma;
typedef signed char s8;

template <class Fragment> __device__ void use(const Fragment &f, int *out, int never)
{
    int bits = 0;
    for (int k = 0; k < sizeof f.x / 4; k++)
        bits ^= ((const int *)f.x)[k];
    if (bits == 12345 + never)
        *out = bits;
}

#define SHARED(T)                           \
    __shared__ __align__(128) T tile[4096]; \
    if (never)                              \
        ((int *)tile)[threadIdx.x] = 1;     \
    __syncwarp();
#define GLOBAL(T) T *tile = (T *)memory;

#define KERNEL(name, body) \
    extern "C" __global__ void name(int *memory, int *out, int stride, int never) { body }
#define IN_BOTH(name, T, ...) \
    KERNEL(shared_##name, SHARED(T) __VA_ARGS__) KERNEL(global_##name, GLOBAL(T) __VA_ARGS__)
#define TYPE(...) fragment<__VA_ARGS__>

#define FACTOR(name, T, ...)                          \
    typedef TYPE(__VA_ARGS__) name##_fragment;        \
    IN_BOTH(name, T, name##_fragment f; load_matrix_sync(f, tile, stride); use(f, out, never);)
#define SUM(name, T, layout)                                                                       \
    typedef TYPE(accumulator, 16, 16, 16, T) name##_fragment;                                      \
    IN_BOTH(load_##name, T, name##_fragment f; load_matrix_sync(f, tile, stride, layout);          \
            use(f, out, never);)                                                                   \
    IN_BOTH(store_##name, T, name##_fragment f; fill_fragment(f, (float)never);                    \
            store_matrix_sync(tile, f, stride, layout); __syncwarp(); if (never) *out = tile[never];)

FACTOR(a_half_row, half, matrix_a, 16, 16, 16, half, row_major)
FACTOR(a_half_col, half, matrix_a, 16, 16, 16, half, col_major)
FACTOR(b_half_row, half, matrix_b, 16, 16, 16, half, row_major)
FACTOR(a_tall_row, half, matrix_a, 32, 8, 16, half, row_major)
FACTOR(a_tall_col, half, matrix_a, 32, 8, 16, half, col_major)
FACTOR(b_thin_row, half, matrix_b, 32, 8, 16, half, row_major)
FACTOR(a_bf16_row, __nv_bfloat16, matrix_a, 16, 16, 16, __nv_bfloat16, row_major)
FACTOR(b_bf16_row, __nv_bfloat16, matrix_b, 16, 16, 16, __nv_bfloat16, row_major)
FACTOR(a_s8_row, s8, matrix_a, 16, 16, 16, s8, row_major)
FACTOR(b_s8_row, s8, matrix_b, 16, 16, 16, s8, row_major)
FACTOR(a_tf32_row, float, matrix_a, 16, 16, 8, precision::tf32, row_major)
FACTOR(b_tf32_row, float, matrix_b, 16, 16, 8, precision::tf32, row_major)
FACTOR(a_double_row, double, matrix_a, 8, 8, 4, double, row_major)
SUM(float_row, float, mem_row_major)
SUM(float_col, float, mem_col_major)
SUM(half_col, half, mem_col_major)

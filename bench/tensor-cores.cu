// One product of square matrices of halves, c = a * transpose(b), written in three ways.
#include <cuda_fp16.h>
#include <mma.h>

// A block of 16 x 16 threads computes a tile of that size.
__global__ void by_arithmetic(const half *a, const half *b, float *c, int n)
{
    __shared__ float left[16][17], right[16][17];
    int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[threadIdx.y][threadIdx.x] = a[row * n + start + threadIdx.x];
        right[threadIdx.x][threadIdx.y] = b[column * n + start + threadIdx.y];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += left[threadIdx.y][k] * right[threadIdx.x][k];
        __syncthreads();
    }
    c[row * n + column] = sum;
}

// In the other two, a block is one warp, and computes the same tile.
__global__ void by_wmma(const half *a, const half *b, float *c, int n)
{
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sums;
    int top = blockIdx.y * 16, first = blockIdx.x * 16;
    fill_fragment(sums, 0);
    for (int start = 0; start < n; start += 16) {
        load_matrix_sync(left, &a[top * n + start], n);
        load_matrix_sync(right, &b[first * n + start], n);
        mma_sync(sums, left, right, sums);
    }
    store_matrix_sync(&c[top * n + first], sums, n, mem_row_major);
}

__device__ unsigned pair_at(const half *matrix, int index) { return *(const unsigned *)&matrix[index]; }

__global__ void by_mma(const half *a, const half *b, float *c, int n)
{
    int row = blockIdx.y * 16 + threadIdx.x / 4, pair = threadIdx.x % 4 * 2;
    for (int first = blockIdx.x * 16; first < blockIdx.x * 16 + 16; first += 8) {
        float2 upper = {}, lower = {};
        for (int k = pair; k < n; k += 16) {
            int in_a = row * n + k, in_b = (first + threadIdx.x / 4) * n + k;
            asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
                " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                : "+f"(upper.x), "+f"(upper.y), "+f"(lower.x), "+f"(lower.y)
                : "r"(pair_at(a, in_a)), "r"(pair_at(a, in_a + 8 * n)), "r"(pair_at(a, in_a + 8)),
                  "r"(pair_at(a, in_a + 8 * n + 8)), "r"(pair_at(b, in_b)), "r"(pair_at(b, in_b + 8)));
        }
        *(float2 *)&c[row * n + first + pair] = upper;
        *(float2 *)&c[(row + 8) * n + first + pair] = lower;
    }
}

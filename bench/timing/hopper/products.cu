// c = a * transpose(b), for halves. A block has one warpgroup that loads, and GROUPS that multiply.
#include <cuda_fp16.h>

#include "../../../tests/races/hopper/helpers.cuh"

#define EIGHT(i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3]), "+f"(d[i + 4]), "+f"(d[i + 5]), "+f"(d[i + 6]), "+f"(d[i + 7])

__device__ void multiply(float (&d)[64], unsigned long long a, unsigned long long b)
{
    PTX("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, "
        "%13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, "
        "%35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, "
        "%57, %58, %59, %60, %61, %62, %63}, %64, %65, 1, 1, 1, 0, 0;"
        : EIGHT(0), EIGHT(8), EIGHT(16), EIGHT(24), EIGHT(32), EIGHT(40), EIGHT(48), EIGHT(56)
        : "l"(a), "l"(b));
}

template <int GROUPS> struct Stage {
    half a[GROUPS][64][64], b[2][64][64];
};

// With PAIRS, the two blocks of a cluster each load half of their common tile of b.
template <int GROUPS, bool PAIRS>
__global__ void __launch_bounds__(128 + 128 * GROUPS)
    product(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b, float *c, int n, int depth,
            int n_stages)
{
    extern __shared__ __align__(1024) char memory[];
    __shared__ Barrier full[8], empty[8];
    int group = threadIdx.x / 128 - 1, t = threadIdx.x % 128;
    if (threadIdx.x < n_stages)
        init(&full[t], 1), init(&empty[t], GROUPS * (1 + PAIRS));
    PAIRS ? cluster_sync() : __syncthreads();

    float d[64] = {};
    for (int k = 0, s = 0, parity = 0; k < depth && (group >= 0 || threadIdx.x == 0); k += 64) {
        auto *stage = (Stage<GROUPS> *)memory + s;
        if (group < 0) {
            wait(&empty[s], parity ^ 1);
            expect(&full[s], sizeof *stage);
            for (int g = 0; g < GROUPS; g++)
                load_box(stage->a[g], &a, k, (blockIdx.x * GROUPS + g) * 64, &full[s]);
            if (PAIRS)
                multicast_box(stage->b[rank()], &b, k, blockIdx.y * 128 + 64 * rank(), &full[s], 3);
            for (int part = 0; part < 2 && !PAIRS; part++)
                load_box(stage->b[part], &b, k, blockIdx.y * 128 + 64 * part, &full[s]);
        } else {
            wait(&full[s], parity);
            product_fence();
#pragma unroll
            for (int i = 0; i < 64; i += 16)
                multiply(d, describe(&stage->a[group][0][i], 16, 1024, 1), describe(&stage->b[0][0][i], 16, 1024, 1));
            commit_products();
            wait_for_products();
            if (t <= PAIRS)
                arrive(PAIRS ? in_block(&empty[s], t) : &empty[s]);
        }
        if (++s == n_stages)
            s = 0, parity ^= 1;
    }
    c += ((blockIdx.x * GROUPS + group) * 64 + t / 32 * 16 + t % 32 / 4) * n + blockIdx.y * 128 + t % 4 * 2;
#pragma unroll
    for (int i = 0; i < 64 && group >= 0; i += 2)
        *(float2 *)&c[i / 2 % 2 * 8 * n + i / 4 * 8] = {d[i], d[i + 1]};
    if (PAIRS)
        cluster_sync();
}

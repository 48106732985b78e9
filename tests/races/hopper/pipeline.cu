// A matrix product as fast kernels write it: c = a * transpose(b), for signed bytes. One warpgroup
// fills a ring of stages, and two others multiply. The two blocks of a cluster share each tile of b.
#include "helpers.cuh"

enum Mistake {
    NONE,
    RELEASES_EARLY,   // a stage is released while its product runs
    RELEASES_LOCALLY, // the other block's multicast does not wait for this block
    NO_WAIT_FOR_ROOM,
    NO_FINAL_BARRIER,
    NO_FIRST_BARRIER,
    HALF_THE_BYTES,   // it expects only the bytes that its own block asks for
    NO_WAIT_FOR_STORE
};

enum { STAGES = 3, DEPTH = 128 };

struct Stage {
    alignas(1024) char a[128][DEPTH], b[16][DEPTH];
};

__device__ void produce(Stage *stages, Barrier *full, Barrier *empty, const CUtensorMap *a, const CUtensorMap *b,
                        int steps, int mistake)
{
    for (int step = 0; step < steps; step++) {
        int s = step % STAGES;
        if (mistake != NO_WAIT_FOR_ROOM)
            wait(&empty[s], (step / STAGES & 1) ^ 1);
        expect(&full[s], sizeof(Stage) - (mistake == HALF_THE_BYTES ? 8 * DEPTH : 0));
        load_box(stages[s].a, a, step * DEPTH, blockIdx.x * 128, &full[s]);
        multicast_box(stages[s].b[8 * rank()], b, step * DEPTH, 8 * rank(), &full[s], 3);
    }
}

__device__ void release(Barrier *empty, int mistake)
{
    if (threadIdx.x % 128 < 2)
        arrive(mistake == RELEASES_LOCALLY ? empty : in_block(empty, threadIdx.x % 2));
}

__global__ void __cluster_dims__(2, 1, 1) __launch_bounds__(384, 1)
    product(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap b,
            const __grid_constant__ CUtensorMap c, int steps, int mistake)
{
    extern __shared__ char memory[];
    __shared__ Barrier full[STAGES], empty[STAGES];
    __shared__ alignas(128) int result[2][64][16];
    Stage *stages = (Stage *)(memory + (0 - at(memory)) % 1024);
    int group = threadIdx.x / 128 - 1, t = threadIdx.x % 128;
    if (threadIdx.x < STAGES)
        init(&full[t], 1), init(&empty[t], 4);
    if (mistake == NO_FIRST_BARRIER)
        __syncthreads();
    else
        cluster_sync();

    if (group < 0) {
        if (t == 0)
            produce(stages, full, empty, &a, &b, steps, mistake);
    } else {
        int d[2][4] = {};
        for (int step = 0; step < steps; step++) {
            Stage *stage = &stages[step % STAGES];
            wait(&full[step % STAGES], step / STAGES & 1);
            product_fence();
#pragma unroll
            for (int i = 0; i < 2 * DEPTH / 32; i++)
                multiply(d[i % 2], describe(&stage->a[64 * group][i / 2 * 32], 16, 1024, 1),
                         describe(&stage->b[i % 2 * 8][i / 2 * 32], 16, 1024, 1));
            commit_products();
            wait_for_products<1>();
            if (step > 0 || mistake == RELEASES_EARLY)
                release(&empty[(step - (mistake != RELEASES_EARLY)) % STAGES], mistake);
        }
        wait_for_products();
#pragma unroll
        for (int i = 0; i < 8; i++)
            result[group][t / 32 * 16 + t % 32 / 4 + i / 2 % 2 * 8][i / 4 * 8 + t % 4 * 2 + i % 2] = d[i / 4][i % 4];
        proxy_fence();
        PTX("bar.sync %0, 128;" ::"r"(1 + group));
        if (t == 0)
            store_box(&c, 0, blockIdx.x * 128 + 64 * group, result[group]);
        if (mistake != NO_WAIT_FOR_STORE)
            wait_for_reads();
    }
    if (mistake != NO_FINAL_BARRIER)
        cluster_sync();
}

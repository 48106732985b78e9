// Hopper's asynchronous instructions, one to a function.
#pragma once
#include <cuda.h>

// As in a library's header, a mistake in these functions is then reported at their callers.
#line 6 "/no-such-folder/hopper.h"

typedef unsigned long long Barrier;

#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
#define COMPLETES ".mbarrier::complete_tx::bytes"

__device__ inline unsigned at(const void *shared) { return (unsigned)__cvta_generic_to_shared(shared); }
__device__ inline unsigned rank() { return __clusterRelativeBlockRank(); }
__device__ inline void cluster_arrive() { PTX("barrier.cluster.arrive;" ::); }
__device__ inline void cluster_wait() { PTX("barrier.cluster.wait;" ::); }
__device__ inline void cluster_sync() { cluster_arrive(), cluster_wait(); }
__device__ inline void relaxed_cluster_sync() { PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::); }
__device__ inline void proxy_fence() { PTX("fence.proxy.async.shared::cta;" ::); }

template <class T> __device__ T *in_block(T *shared, unsigned number)
{
    return (T *)__cluster_map_shared_rank(shared, number);
}

__device__ inline void init(Barrier *barrier, int count)
{
    PTX("mbarrier.init.shared.b64 [%0], %1;" ::"r"(at(barrier)), "r"(count));
}

__device__ inline void init_for_block(Barrier *barrier, int count)
{
    if (threadIdx.x == 0)
        init(barrier, count);
    __syncthreads();
}

__device__ inline void arrive(Barrier *barrier)
{
    PTX("mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(at(barrier)));
}

__device__ inline void expect(Barrier *barrier, int bytes)
{
    PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(at(barrier)), "r"(bytes));
}

__device__ inline void wait(Barrier *barrier, int parity)
{
    PTX("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }"
        ::"r"(at(barrier)), "r"(parity));
}

__device__ inline void load(void *to, const void *from, int bytes, Barrier *barrier)
{
    PTX("cp.async.bulk.shared::cluster.global" COMPLETES " [%0], [%1], %2, [%3];"
        ::"r"(at(to)), "l"(from), "r"(bytes), "r"(at(barrier)));
}

__device__ inline void send(void *to, const void *from, int bytes, Barrier *barrier)
{
    PTX("cp.async.bulk.shared::cluster.shared::cta" COMPLETES " [%0], [%1], %2, [%3];"
        ::"r"(at(to)), "r"(at(from)), "r"(bytes), "r"(at(barrier)));
}

__device__ inline void store(void *to, const void *from, int bytes)
{
    PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;"
        ::"l"(to), "r"(at(from)), "r"(bytes));
}

__device__ inline void add_bulk(int *to, const int *from, int bytes)
{
    PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group.add.s32 [%0], [%1], %2; cp.async.bulk.commit_group;"
        ::"l"(to), "r"(at(from)), "r"(bytes));
}

template <int KEPT = 0> __device__ void wait_for_reads() { PTX("cp.async.bulk.wait_group.read %0;" ::"n"(KEPT)); }
__device__ inline void wait_for_writes() { PTX("cp.async.bulk.wait_group 0;" ::); }

__device__ inline void load_box(void *to, const CUtensorMap *map, int column, int row, Barrier *barrier)
{
    PTX("cp.async.bulk.tensor.2d.shared::cluster.global" COMPLETES " [%0], [%1, {%2, %3}], [%4];"
        ::"r"(at(to)), "l"(map), "r"(column), "r"(row), "r"(at(barrier)));
}

__device__ inline void multicast_box(void *to, const CUtensorMap *map, int column, int row, Barrier *barrier,
                                     unsigned short ranks)
{
    PTX("cp.async.bulk.tensor.2d.shared::cluster.global" COMPLETES ".multicast::cluster [%0], [%1, {%2, %3}], [%4], %5;"
        ::"r"(at(to)), "l"(map), "r"(column), "r"(row), "r"(at(barrier)), "h"(ranks));
}

__device__ inline void store_box(const CUtensorMap *map, int column, int row, const void *from)
{
    PTX("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3]; cp.async.bulk.commit_group;"
        ::"l"(map), "r"(column), "r"(row), "r"(at(from)));
}

__device__ inline unsigned long long describe(const void *tile, unsigned long long leading,
                                              unsigned long long stride, unsigned long long swizzle = 0)
{
    return (at(tile) & 0x3ffff) >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | swizzle << 62;
}

// The product of 64 by 32 and 32 by 8 signed bytes.
__device__ inline void multiply(int (&d)[4], unsigned long long a, unsigned long long b, int adds = 1)
{
    PTX("{ .reg .pred p; setp.ne.s32 p, %6, 0;"
        "wgmma.mma_async.sync.aligned.m64n8k32.s32.s8.s8 {%0, %1, %2, %3}, %4, %5, p; }"
        : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
        : "l"(a), "l"(b), "r"(adds));
}

__device__ inline void product_fence() { PTX("wgmma.fence.sync.aligned;" ::); }
__device__ inline void commit_products() { PTX("wgmma.commit_group.sync.aligned;" ::); }
template <int KEPT = 0> __device__ void wait_for_products() { PTX("wgmma.wait_group.sync.aligned %0;" ::"n"(KEPT)); }

// A tile of ones, ready to be both operands. Each product of it is 32.
__device__ inline unsigned long long stage_ones(int *tile)
{
    for (int i = threadIdx.x; i < 512; i += blockDim.x)
        tile[i] = 0x01010101;
    proxy_fence();
    __syncthreads();
    return describe(tile, 128, 256);
}

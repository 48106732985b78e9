// The benchmarks of Hopper's own hardware; benchmarks.cu includes this. On another GPU they are
// not compiled, and not run.
#ifdef __CUDA_ARCH_FEAT_SM90_ALL

#define PTX(...) asm volatile(__VA_ARGS__ : "memory")
#define IN_PAIRS __cluster_dims__(2, 1, 1)
#define CLUSTER_BENCHMARK(name) \
    __global__ void __launch_bounds__(1024) IN_PAIRS name(unsigned *data, int n, unsigned a, unsigned b)

__device__ unsigned shared_address(const void *pointer) { return __cvta_generic_to_shared(pointer); }
__device__ void cluster_sync() { PTX("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::); }

__device__ unsigned make_barrier(unsigned long long *barrier, unsigned count)
{
    if (threadIdx.x == 0)
        PTX("mbarrier.init.shared.b64 [%0], %1; fence.proxy.async;" ::"r"(shared_address(barrier)), "r"(count));
    __syncthreads();
    return shared_address(barrier);
}

__device__ void wait_for_phase(unsigned barrier, int phase)
{
    PTX("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1; @!p bra again; }"
        ::"r"(barrier), "r"(phase % 2));
}

// Each group is COUNT products of 64 x 16 by 16 x 128, with A in registers.
template <int COUNT>
__device__ void multiply_in_warpgroups(unsigned *data, int n)
{
    __shared__ alignas(128) unsigned tile[1024];
    for (int w = threadIdx.x; w < 1024; w += blockDim.x)
        tile[w] = data[w];
    PTX("fence.proxy.async;" ::);
    __syncthreads();
    unsigned long long descriptor = (shared_address(tile) & 0x3ffff) >> 4 | 8 << 16 | 16ull << 32;
    uint4 held = ((uint4 *)data)[threadIdx.x];
    unsigned d[32] = {};
#define FOUR(i) "+r"(d[i]), "+r"(d[i + 1]), "+r"(d[i + 2]), "+r"(d[i + 3])
#define SUMS FOUR(0), FOUR(4), FOUR(8), FOUR(12), FOUR(16), FOUR(20), FOUR(24), FOUR(28)
    REPEAT(COUNT) {
        if (k == 0)
            PTX("wgmma.fence.sync.aligned;" : SUMS :);
        PTX("wgmma.mma_async.sync.aligned.m64n128k16.f16.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, "
            "%11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, "
            "%30, %31}, {%32, %33, %34, %35}, %36, 1, 1, 1, 0;"
            : SUMS
            : "r"(held.x), "r"(held.y), "r"(held.z), "r"(held.w), "l"(descriptor));
        if (k == COUNT - 1)
            PTX("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : SUMS :);
    }
    for (int e = 0; e < 32; e++)
        keep(data, d[e]);
}

BENCHMARK(wgmma_latency)
{
    multiply_in_warpgroups<1>(data, n);
}

BENCHMARK(wgmma_rate)
{
    multiply_in_warpgroups<32>(data, n);
}

// Each iteration starts `a` copies of `b` bytes, and waits for them.
BENCHMARK(bulk_loads)
{
    extern __shared__ uint4 buffer[];
    __shared__ unsigned long long full;
    unsigned barrier = make_barrier(&full, 1);
    REPEAT(1) {
        PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(a * b));
#pragma unroll 8
        for (unsigned at = 0; at < a * b; at += b)
            PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                ::"r"(shared_address(buffer) + at), "l"((char *)data + at), "r"(b), "r"(barrier));
        wait_for_phase(barrier, i);
    }
}

BENCHMARK(mbarrier_latency)
{
    __shared__ unsigned long long done;
    unsigned barrier = make_barrier(&done, 1);
    REPEAT(32) {
        PTX("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(barrier));
        wait_for_phase(barrier, k);
    }
}

CLUSTER_BENCHMARK(cluster_barriers)
{
    REPEAT(32) cluster_sync();
}

// Each thread reads the other block's memory. With a = 1, each address depends on the last load.
CLUSTER_BENCHMARK(remote_loads)
{
    SHARED_ZEROS(unsigned);
    cluster_sync();
    unsigned start, sum = 0, word;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(start) : "r"(shared_address(&words[threadIdx.x])), "r"(blockIdx.x ^ 1));
    if (a == 1)
        REPEAT(32) PTX("ld.shared::cluster.u32 %0, [%1];" : "=r"(sum) : "r"(start + sum));
    else
        REPEAT(32) {
            PTX("ld.shared::cluster.u32 %0, [%1];" : "=r"(word) : "r"(start + 128 * k + 4 * (i & b)));
            sum += word;
        }
    keep(data, sum);
    cluster_sync();
}

#endif

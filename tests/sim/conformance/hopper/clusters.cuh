// The registers of a cluster, the ways to reach another block's shared memory, and launch statuses.
#include "tensor-maps.cuh"

template <class... Parameters, class... Arguments>
static cudaError_t launch_clusters(void (*kernel)(Parameters...), dim3 grid, dim3 cluster, Arguments... arguments)
{
    cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
    attribute.val.clusterDim = {cluster.x, cluster.y, cluster.z};
    cudaLaunchConfig_t config = {grid, dim3(32), 0, nullptr, &attribute, 1};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

__global__ void read_registers(uint32_t *out)
{
    __shared__ int variable;
    if (threadIdx.x != 0)
        return;
    out += 24 * (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z));
#define READ(name) asm("mov.u32 %0, %%" name ";" : "=r"(*out++));
#define READ_AXES(name) READ(name ".x") READ(name ".y") READ(name ".z")
    READ_AXES("clusterid") READ_AXES("nclusterid") READ_AXES("cluster_ctaid") READ_AXES("cluster_nctaid")
    READ("cluster_ctarank") READ("cluster_nctarank")
    uint32_t last = out[-1] - 1;
    void *mapped;
    asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(&variable), "r"(last));
#define TEST_FLAG(text, pointer) asm("{ .reg .pred p; " text "; selp.u32 %0, 1, 0, p; }" : "=r"(*out++) : "l"(pointer));
    TEST_FLAG("mov.pred p, %%is_explicit_cluster", mapped)
    TEST_FLAG("isspacep.shared::cta p, %1", mapped)
    TEST_FLAG("isspacep.shared::cluster p, %1", mapped)
    TEST_FLAG("isspacep.shared::cluster p, %1", &variable)
    TEST_FLAG("isspacep.global p, %1", mapped)
    asm("getctarank.u64 %0, %1;" : "=r"(*out++) : "l"(mapped));
    asm("getctarank.u64 %0, %1;" : "=r"(*out++) : "l"(&variable));
    asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(*out++) : "r"(in_block(shared_address(&variable), last)));
    asm("getctarank.shared::cluster.u32 %0, %1;" : "=r"(*out++) : "r"(in_block(shared_address(mapped), 0)));
    *out = mapped == &variable;
}

#define FOR_REMOTE_REDUCTIONS(F) \
    F(add.u32) F(add.s32) F(min.u32) F(min.s32) F(max.u32) F(max.s32) F(inc.u32) F(dec.u32) F(and.b32) F(or.b32) F(xor.b32)
#define COMPLETES ".mbarrier::complete_tx::bytes"

// Each block changes 512 bytes of the next block's `inbox`.
__global__ void __cluster_dims__(4, 1, 1)
    pass_on(int which, const __grid_constant__ CUtensorMap map, const unsigned char *in, unsigned char *out)
{
    __shared__ alignas(128) uint4 inbox[32];
    __shared__ uint4 outbox[32];
    __shared__ uint64_t arrived;
    uint32_t t = threadIdx.x, rank = blockIdx.x % 4, next = (rank + 1) % 4;
    uint32_t own = shared_address(&arrived), barrier = in_block(own, next);
    uint32_t to = in_block(shared_address(inbox), next), from = shared_address(outbox);
    inbox[t] = ((const uint4 *)in)[blockIdx.x * 64 + t];
    uint4 v = outbox[t] = ((const uint4 *)in)[blockIdx.x * 64 + 32 + t];
    if (t == 0)
        barrier_init(own, 1);
    fence_proxy();
    cluster_sync();
    uint32_t bytes = 512;
#define BY_EACH(n, text)                                                                             \
    if (which-- == 0) {                                                                              \
        bytes = n;                                                                                   \
        PTX("{ .reg .b64 w; .reg .b32 r; mov.b64 w, {%2, %3};" text "}" ::"r"(to + 16 * t), "r"(barrier), \
            "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w));                                                 \
    }
#define BY_ONE(text)            \
    if (which-- == 0 && t == 0) \
        PTX(text ::"r"(to), "r"(barrier), "r"(from));
    BY_EACH(0, "st.shared::cluster.v4.b32 [%0], {%2, %3, %4, %5};")
    BY_EACH(0, "ld.shared::cluster.b32 r, [%0 + 4]; st.shared::cluster.b32 [%0], r;")
    BY_EACH(0, "atom.relaxed.cluster.shared::cluster.exch.b32 r, [%0], %2; red.shared::cluster.add.u32 [%0 + 8], r;")
    BY_EACH(128, "st.async.weak.shared::cluster" COMPLETES ".b32 [%0], %2, [%1];")
    BY_EACH(256, "st.async.weak.shared::cluster" COMPLETES ".b64 [%0], w, [%1];")
    BY_EACH(512, "st.async.shared::cluster" COMPLETES ".v4.b32 [%0], {%2, %3, %4, %5}, [%1];")
    BY_EACH(256, "red.async.relaxed.cluster.shared::cluster" COMPLETES ".add.u64 [%0], w, [%1];")
#define RED_ASYNC(name) BY_EACH(128, "red.async.relaxed.cluster.shared::cluster" COMPLETES "." #name " [%0], %2, [%1];")
    FOR_REMOTE_REDUCTIONS(RED_ASYNC)
    BY_ONE("cp.async.bulk.shared::cluster.shared::cta" COMPLETES " [%0], [%2], 512, [%1];")
#define RED_BULK(name) BY_ONE("cp.reduce.async.bulk.shared::cluster.shared::cta" COMPLETES "." #name " [%0], [%2], 512, [%1];")
    FOR_REMOTE_REDUCTIONS(RED_BULK) RED_BULK(add.u64)
    // Block 0 sends to blocks 0 and 3, and block 1 to blocks 1 and 2.
    uint16_t receivers = rank == 0 ? 9 : 6;
    if (which-- == 0 && t == 0 && rank < 2)
        PTX("cp.async.bulk.shared::cluster.global" COMPLETES ".multicast::cluster [%0], [%1], 512, [%2], %3;"
            ::"r"(shared_address(inbox)), "l"(in + 16 * blockIdx.x), "r"(own), "h"(receivers));
    if (which-- == 0 && t == 0 && rank < 2)
        PTX("cp.async.bulk.tensor.2d.shared::cluster.global" COMPLETES ".multicast::cluster"
            " [%0], [%1, {%4, %4}], [%2], %3;"
            ::"r"(shared_address(inbox)), "l"(&map), "r"(own), "h"(receivers), "r"(rank * 4));
    __syncwarp();
    if (t == 0)
        PTX("mbarrier.arrive.expect_tx.release.cluster.shared::cluster.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes));
    barrier_wait(own, 0);
    ((uint4 *)out)[blockIdx.x * 32 + t] = inbox[t];
    PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait;" ::);
}

static void clusters()
{
    const dim3 shapes[] = {{1, 1, 1}, {2, 1, 1}, {1, 3, 1}, {2, 1, 2}, {4, 1, 2}, {2, 3, 1}};
    for (dim3 cluster : shapes) {
        if (is_skipped())
            continue;
        launch_clusters(read_registers, dim3(4, 3, 4), cluster, (uint32_t *)target);
        report(48 * 24 * 4, "registers in %u by %u by %u", cluster.x, cluster.y, cluster.z);
    }
    if (!is_skipped()) {
        read_registers<<<dim3(4, 3, 4), 32>>>((uint32_t *)target);
        report(48 * 24 * 4, "registers with no cluster");
    }
#define ASYNC_NAME(name) "red.async." #name,
#define BULK_NAME(name) "cp.reduce.async.bulk." #name,
    static const char *const names[] = {
        "st", "ld", "atom", "st.async.b32", "st.async.b64", "st.async.v4", "red.async.add.u64",
        FOR_REMOTE_REDUCTIONS(ASYNC_NAME) "cp.async.bulk", FOR_REMOTE_REDUCTIONS(BULK_NAME)
        "cp.reduce.async.bulk.add.u64", "multicast", "tensor multicast"};
    fill<uint32_t>(source, noise);
    CUtensorMap map;
    Layout l = usual_layout(CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, 64);
    l.box[1] = 8;
    encode(&map, l, source);
    for (int which = 0; which < (int)(sizeof names / sizeof *names); which++) {
        if (is_skipped())
            continue;
        pass_on<<<8, 32>>>(which, map, source, target);
        report(8 * 512, "%s", names[which]);
    }
}

__global__ void any_cluster() {}
__global__ void required_cluster() {}
__global__ void __cluster_dims__(2, 2, 1) fixed_cluster() {}
__global__ void __cluster_dims__(16, 1, 1) large_cluster() {}
__global__ void __cluster_dims__() unsized_cluster() {}
__global__ void __launch_bounds__(32, 1, 2) bounded_cluster() {}

#define SHOW(...)                                                          \
    {                                                                      \
        __VA_ARGS__;                                                       \
        printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError())); \
    }

static void show_attributes(void (*kernel)())
{
    cudaFuncAttributes a;
    cudaFuncGetAttributes(&a, kernel);
    printf("attributes %d, %d %d %d, %d %d\n", a.clusterDimMustBeSet, a.requiredClusterWidth, a.requiredClusterHeight,
           a.requiredClusterDepth, a.clusterSchedulingPolicyPreference, a.nonPortableClusterSizeAllowed);
}

static void show_largest_cluster(void (*kernel)())
{
    int size = -1;
    cudaLaunchConfig_t config = {dim3(48, 2), dim3(32)};
    cudaError_t status = cudaOccupancyMaxPotentialClusterSize(&size, kernel, &config);
    printf("largest cluster %d %s\n", size, cudaGetErrorName(status));
    cudaGetLastError();
}

static void cluster_statuses()
{
    SHOW(launch_clusters(any_cluster, 8, 8)) SHOW(launch_clusters(any_cluster, 7, 7))
    SHOW(launch_clusters(any_cluster, 9, 2)) SHOW(launch_clusters(any_cluster, 2, 4))
    SHOW(launch_clusters(any_cluster, 4, dim3(2, 2))) SHOW(launch_clusters(any_cluster, 9, 9))
    SHOW(launch_clusters(any_cluster, 4, dim3(0, 0, 0))) SHOW(launch_clusters(any_cluster, 4, dim3(2, 0, 0)))
    SHOW(launch_clusters(any_cluster, 16, 16)) SHOW(large_cluster<<<16, 1>>>())
    show_largest_cluster(any_cluster);
    SHOW(cudaFuncSetAttribute(any_cluster, cudaFuncAttributeNonPortableClusterSizeAllowed, 1))
    SHOW(cudaFuncSetAttribute(large_cluster, cudaFuncAttributeNonPortableClusterSizeAllowed, 1))
    SHOW(launch_clusters(any_cluster, 16, 16)) SHOW(launch_clusters(any_cluster, 17, 17))
    SHOW(launch_clusters(any_cluster, 32, 32)) SHOW(large_cluster<<<16, 1>>>())
    SHOW(fixed_cluster<<<dim3(4, 2), 1>>>()) SHOW(fixed_cluster<<<4, 1>>>())
    SHOW(launch_clusters(fixed_cluster, dim3(4, 2), dim3(2, 2))) SHOW(launch_clusters(fixed_cluster, dim3(4, 2), 4))
    SHOW(launch_clusters(fixed_cluster, dim3(4, 2), 1))
    SHOW(unsized_cluster<<<4, 1>>>()) SHOW(launch_clusters(unsized_cluster, 4, 2))
    SHOW(launch_clusters(bounded_cluster, 4, 2)) SHOW(launch_clusters(bounded_cluster, 4, 4))
    SHOW(cudaFuncSetAttribute(fixed_cluster, cudaFuncAttributeRequiredClusterWidth, 4))
    SHOW(cudaFuncSetAttribute(required_cluster, cudaFuncAttributeRequiredClusterWidth, 2))
    SHOW(required_cluster<<<4, 1>>>())
    SHOW(cudaFuncSetAttribute(required_cluster, cudaFuncAttributeRequiredClusterHeight, 1))
    SHOW(cudaFuncSetAttribute(required_cluster, cudaFuncAttributeRequiredClusterDepth, 1))
    SHOW(required_cluster<<<4, 1>>>()) SHOW(required_cluster<<<3, 1>>>()) SHOW(launch_clusters(required_cluster, 4, 4))
    SHOW(cudaFuncSetAttribute(required_cluster, cudaFuncAttributeClusterSchedulingPolicyPreference, 1))
    for (auto kernel : {any_cluster, required_cluster, fixed_cluster, unsized_cluster, bounded_cluster}) {
        show_attributes(kernel);
        show_largest_cluster(kernel);
    }
    SHOW(cudaDeviceSynchronize())
}

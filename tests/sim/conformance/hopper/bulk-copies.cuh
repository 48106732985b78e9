// Bulk copies without a tensor map, and the counts of an mbarrier.
#include "common.cuh"

#define FOR_GLOBAL_REDUCTIONS(F)                                                                     \
    F(add.u32) F(add.s32) F(add.u64) F(add.f32) F(add.f64) F(add.noftz.f16) F(add.noftz.bf16)         \
    F(min.u32) F(min.s32) F(min.u64) F(min.s64) F(min.f16) F(min.bf16) F(max.u32) F(max.s32)         \
    F(max.u64) F(max.s64) F(max.f16) F(max.bf16) F(inc.u32) F(dec.u32) F(and.b32) F(and.b64)         \
    F(or.b32) F(or.b64) F(xor.b32) F(xor.b64)

__global__ void through_shared(int which, const unsigned char *in, unsigned char *out)
{
    __shared__ uint4 staged[64];
    __shared__ uint64_t loaded;
    uint32_t tile = shared_address(staged), barrier = shared_address(&loaded);
    uint64_t policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    barrier_init(barrier, 1);
    fence_proxy();
    barrier_expect(barrier, sizeof staged);
    PTX("cp.async.bulk.prefetch.L2.global [%1], 1024;"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 48, [%2];"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint"
        " [%0 + 48], [%1 + 96], 976, [%2], %3;" ::"r"(tile), "l"(in), "r"(barrier), "l"(policy));
    barrier_wait(barrier, 0);
    if (which-- == 0)
        PTX("cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint [%0], [%1], 1008, %2;"
            "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::"l"(out), "r"(tile), "l"(policy));
#define REDUCE_TO_GLOBAL(name) \
    if (which-- == 0)          \
        PTX("cp.reduce.async.bulk.global.shared::cta.bulk_group." #name " [%0], [%1], 1024;" ::"l"(out), "r"(tile));
    FOR_GLOBAL_REDUCTIONS(REDUCE_TO_GLOBAL)
    finish_bulk_copies();
}

// After each step, it notes whether the first phase is over.
__global__ void count_bytes(uint32_t *out)
{
    __shared__ uint64_t counter;
    uint32_t barrier = shared_address(&counter);
    uint64_t state;
#define STEP(text) PTX(text ::"r"(barrier)); *out++ = barrier_test(barrier, 0);
    barrier_init(barrier, 5);
    PTX("mbarrier.arrive.noComplete.shared::cta.b64 %0, [%1], 2;" : "=l"(state) : "r"(barrier));
    asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(*out++) : "l"(state));
    STEP("mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%0], 100;")
    STEP("mbarrier.arrive.shared::cta.b64 _, [%0], 2;")
    STEP("mbarrier.arrive_drop.expect_tx.shared::cta.b64 _, [%0], 28;")
    STEP("mbarrier.complete_tx.relaxed.cta.shared::cta.b64 [%0], 127;")
    STEP("mbarrier.complete_tx.relaxed.cluster.shared::cluster.b64 [%0], 1;")
    STEP("mbarrier.complete_tx.shared::cta.b64 [%0], 16;")
    STEP("mbarrier.arrive.shared::cta.b64 _, [%0], 3;")
    STEP("mbarrier.arrive.expect_tx.release.cluster.shared::cluster.b64 _, [%0], 16;")
    PTX("mbarrier.inval.shared::cta.b64 [%0];" ::"r"(barrier));
}

static void bulk_copies()
{
#define NAME(name) #name,
    static const char *const names[] = {"copy", FOR_GLOBAL_REDUCTIONS(NAME)};
    fill<uint32_t>(source, [](uint32_t i) { return noise(i) & (i % 4 == 0 ? 0x807f83ff : ~0); });
    for (int which = 0; which < (int)(sizeof names / sizeof *names); which++) {
        if (is_skipped())
            continue;
        cudaMemcpy(target, source + 2048, 1024, cudaMemcpyDeviceToDevice);
        through_shared<<<1, 1>>>(which, source, target);
        report(1024, "%s", names[which]);
    }
    if (is_skipped())
        return;
    count_bytes<<<1, 1>>>((uint32_t *)target);
    report(9 * 4, "transaction counts");
}

#!/usr/bin/env bats
# Clusters, bulk copies and wgmma: what is asynchronous is checked.

load ../support/helpers
load ../support/script-helpers

judge() {
    run "$SOURCE_ROOT/tests/observe/checkers/judge" "$CUDALEARN" "$BATS_TEST_DIRNAME/hopper/$1"
    assert_status 0
}

@test "each mistake with Hopper's instructions is named" {
    judge wrong.cu
}

@test "right code that comes close to those mistakes has no finding" {
    judge right.cu
}

# multiply STATEMENT...
multiply() {
    record "load \"$BATS_TEST_DIRNAME/hopper/pipeline.cu\"; set large_shared on; int mistake = 0" \
        'char a[500][640] = rand(-128, 127); char b[16][640] = rand(-128, 127); int c[500][16]' \
        'expect c = sum(k = 0..639, a[row][k] * b[col][k])' \
        "product<<<4, 384, 57344>>>(tensor_map(a, {128, 128}, 128), tensor_map(b, {8, 128}, 128), \
            tensor_map(c, {64, 16}), 5, mistake)" "$@"
}

@test "a pipeline of multicasts and wgmma is right in any order, and each missing wait is found" {
    multiply 'set schedule 3; run; set schedule 0' 'mistake = '{1..6}'; run'
    assert_events 'select(.event == "launch") | .findings[0].kind // .comparison.mismatches' \
        '0 0 race race race race race race'
}

@test "profile counts what copies, clusters and wgmma move" {
    multiply profile
    assert_status 0
    assert_events '.counters // empty | [.bulk_copies, .bulk_load_bytes, .bulk_store_bytes,
        .remote_shared_bytes, .wgmma_shared_bytes, .global_load_requests]' \
        "[48,$((500 * 640 + 2 * 16 * 640)),32000,$((2 * 16 * 640)),$((8 * 40 * 72 * 32)),0]"
}

@test "why follows a product back to the rows that it used" {
    multiply 'why c[3][4]'
    assert_status 0
    # The stages start at byte 896. The swizzle moves the start of row 3 by 3 pieces of 16 bytes.
    assert_contains "memory[$((896 + 3 * 128 + 3 * 16))]"
}

@test "an exported launch encodes its tensor maps" {
    multiply 'export "main.cu"'
    grep -q 'nvcc -arch=compute_90a -code=sm_90a' main.cu
    run "$CUDALEARN" exec --backend sim main.cu
    assert_status 0
    assert_contains 'c: 8000 of 8000 match'
}

@test "a tensor map or a cluster that a GPU would refuse is an error at the prompt" {
    local kernels='#include <cuda.h>
__global__ void k(const __grid_constant__ CUtensorMap unused, float *out) {}
__global__ void plain(float *a) {}' statement
    echo "$kernels" >k.cu
    while IFS='|' read -r statement message; do
        record 'load "k.cu"; float a[8][12]; float odd[8][9]' "$statement"
        assert_status 2
        assert_contains "$message"
    done <<'CASES'
k<<<1, 1>>>(a, a)|needs tensor_map(ARRAY, {BOX})
k<<<1, 1>>>(tensor_map(a, {8}), a)|the box needs 2 sizes
k<<<1, 1>>>(tensor_map(a, {4, 3}), a)|multiple of 16
k<<<1, 1>>>(tensor_map(odd, {4, 4}), a)|multiple of 16
k<<<1, 1>>>(tensor_map(a, {4, 4}, 16), a)|32, 64 or 128
plain<<<1, 1>>>(tensor_map(a, {4, 4}))|cannot take a tensor map
set cluster 2; plain<<<3, 1>>>(a)|cluster
CASES
}

@test "a cuda::barrier that lacks bytes is a hang, but a timed wait on it ends" {
    cat >k.cu <<'KERNEL'
#include <cuda/barrier>
__global__ void k(bool is_timed)
{
    __shared__ alignas(8) char bytes[8];
    auto &barrier = *(cuda::barrier<cuda::thread_scope_block> *)bytes;
    init(&barrier, 1);
    auto token = cuda::device::barrier_arrive_tx(barrier, 1, 16);
    if (is_timed)
        barrier.try_wait_for(std::move(token), cuda::std::chrono::seconds(1));
    else
        barrier.wait(std::move(token));
}
KERNEL
    record 'load "k.cu"' 'k<<<1, 1>>>(true)' 'k<<<2000, 1>>>(false)'
    assert_events '.findings // empty | map(.kind)' '[] ["hang"]'
    assert_contains 'expects 16 more bytes'
}

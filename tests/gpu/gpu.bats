#!/usr/bin/env bats
# The GPU back end, against the mock driver of tests/gpu/mock. Its `increment` adds 100 and not 1, and
# each of its kernels takes 0.25 s, so a test can tell where a result came from.

load ../support/helpers

setup() {
    common_setup
    export LD_LIBRARY_PATH="${CUDALEARN%/*}/tests/gpu/mock"
    cat >k.cu <<'END'
struct View { float *a; int n; };
__device__ View view;
extern "C" {
__global__ void increment(float *a, int n) {
    a[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}
__global__ void fill(float *a, int n) { if (threadIdx.x < n) a[threadIdx.x] = 7; }
__global__ void aim_view(float *a, int n) { view = {a + 1, n}; }
__global__ void through_view() { view.a[threadIdx.x] += 1; }
__global__ void spin(volatile float *a, int n) { while (a[0] != n) {} }
__global__ void crash() {}
__global__ void insist(float *a, int n) { assert(n < 0); }
__global__ void skew(float *a) {
    *(float2 *)(a + 1) = make_float2(1, 2);
}
}
END
}

# play BACKEND STATEMENT...: runs them on k.cu and an array `a`, which it then saves as a.txt.
play() {
    local backend=$1
    shift
    printf '%s\n' 'load "k.cu"' 'float a[4] = i' "$@" 'save a "a.txt"' >s.cul
    run "$CUDALEARN" run s.cul --backend "$backend" --format json
}

# assert_launches FILTER EXPECTED: what jq makes of the list of launch events.
assert_launches() {
    local found
    found=$(jq -cs "map(select(.event == \"launch\")) | $1" <<<"$output")
    [ "$found" = "$2" ] || { echo "$1 is $found, not $2" >&2 && return 1; }
}

assert_array() {
    [ "$(xargs <a.txt)" = "$1" ] || { echo "a is $(xargs <a.txt), not $1" >&2 && return 1; }
}

@test "a kernel with grid.sync() is launched cooperatively" {
    printf '%s\n' '#include <cooperative_groups.h>' \
        'extern "C" __global__ void increment(float *a, int n) { cooperative_groups::this_grid().sync(); }' >k.cu
    play gpu 'increment<<<1, 3>>>(a + 1, 3)'
    assert_array "0 101 102 103"
}

@test "values, time and output come from the GPU" {
    play gpu 'increment<<<1, 3>>>(a + 1, 3)' 'fill<<<1, 1>>>(a, 1)'
    assert_status 0
    assert_launches 'map([.backend, .seconds, .output])' '[["gpu",0.25,""],["gpu",0.25,"filled 1\n"]]'
    assert_array '7 101 102 103'
}

@test "a large array goes there and back" {
    play gpu 'float big[3000000] = i % 1000' 'expect big = big[i] + 100' 'increment<<<1, 1>>>(big, 3000000)'
    assert_status 0
    assert_launches '.[0].comparison | [.elements, .mismatches]' '[3000000,0]'
}

@test "a fault is replayed to name its line, and the next launch works" {
    play gpu 'increment<<<1, 4>>>(a, 4)' 'increment<<<1, 4>>>(0, 4)' 'increment<<<1, 4>>>(a, 4)'
    assert_status 1
    assert_launches 'map(.findings | map([.kind, .file, .line]))' '[[],[["invalid-pointer","k.cu",5]],[]]'
    assert_array '200 201 202 203'
}

@test "a fault that only optimised code has is replayed too" {
    play gpu 'skew<<<1, 1>>>(a)'
    assert_launches '.[0].findings | map([.kind, .line])' '[["misaligned",14]]'
}

@test "a fault in a launch too large to replay is still a finding" {
    play gpu 'insist<<<2000000000, 32>>>(a, 4)'
    assert_status 1
    assert_launches '.[0].findings | map([.kind, .line])' '[["assert",12]]'
    assert_contains 'could not replay'
}

@test "a time-out is a hang, and loses nothing" {
    play gpu 'set budget 100000' 'set timeout 0.2' 'spin<<<1, 1>>>(a, 9)' 'set timeout 10' 'increment<<<1, 4>>>(a, 4)'
    assert_status 1
    assert_launches 'map(.findings | map([.kind, .line]))' '[[["hang",10]],[]]'
    assert_contains 'stopped after 0.2 s'
    assert_array '100 101 102 103'
}

@test "a worker that dies is the tool's failure" {
    play gpu 'crash<<<1, 1>>>()'
    assert_status 3
    assert_contains 'stopped answering'
}

@test "auto takes values from the GPU and findings from the simulator" {
    play auto 'increment<<<1, 5>>>(a, 4)'
    assert_status 1
    assert_launches '.[0] | [.backend, .findings[0].kind]' '["gpu","out-of-bounds"]'
    assert_array '100 101 102 103'
    play gpu 'increment<<<1, 5>>>(a, 4)'
    assert_status 0
}

@test "auto knows which elements the GPU has written" {
    play auto 'float c[4]' 'fill<<<1, 4>>>(c, 3)' 'increment<<<1, 3>>>(c, 3)' 'increment<<<1, 4>>>(c, 4)'
    assert_launches 'map(.findings | map(.kind))' '[[],[],["uninitialized-read"]]'
}

@test "auto says when a launch is too large to check" {
    play auto 'fill<<<2000000000, 32>>>(a, 4)'
    assert_status 0
    assert_contains 'the checkers did not run'
}

@test "auto keeps a kernel that hangs off the GPU" {
    play auto 'spin<<<1, 1>>>(a, 9)'
    assert_status 1
    assert_launches '.[0] | [.backend, .findings[0].kind]' '["sim","hang"]'
}

@test "counters come from the simulator and values from the GPU" {
    play auto 'profile increment<<<1, 4>>>(a, 4)'
    assert_launches '.[0] | [.backend, .counters.global_load_requests]' '["gpu",1]'
    assert_array '100 101 102 103'
}

@test "pointers in variables are translated both ways" {
    play auto 'symbol view = {a, 1}' 'through_view<<<1, 1>>>()' 'aim_view<<<1, 1>>>(a, 2)' \
        'through_view<<<1, 2>>>()' 'set schedule 1' 'through_view<<<1, 3>>>()'
    assert_status 0
    assert_launches 'map(.backend)' '["gpu","gpu","gpu","sim"]'
    assert_array '100 102 103 4'
}

@test "the limits are the GPU's own" {
    play gpu 'set large_shared on' 'fill<<<1, 4, 100000>>>(a, 4)'
    assert_status 0
    play gpu 'set large_shared on' 'fill<<<1, 4, 101377>>>(a, 4)'
    assert_status 2
    assert_contains 'the limit is 101376 bytes'
    play gpu 'fill<<<1, 513>>>(a, 4)'
    assert_contains 'the limit is 512 threads'
    play gpu 'fill<<<1, 512>>>(a, 4)'
    assert_status 2
    assert_contains 'needs 255 registers'
}

@test "without a usable GPU, auto simulates and gpu says why" {
    for machine in 'no-device:no GPU found' 'old-driver:driver is too old' 'old-gpu:GPU is too old'; do
        export MOCK_CUDA=${machine%:*}
        play auto 'increment<<<1, 4>>>(a, 4)'
        assert_array '1 2 3 4'
        play gpu 'increment<<<1, 4>>>(a, 4)'
        assert_status 3
        assert_contains "${machine#*:}"
    done
}

@test "devices and doctor name the GPU" {
    run "$CUDALEARN" devices
    assert_contains 'Mock GPU'
    assert_contains 'simulator'
    run "$CUDALEARN" doctor
    assert_status 0
    assert_contains 'Mock GPU, compute capability 8.0'
}

#!/usr/bin/env bats
# `profile`, `occupancy`, `time`, `sweep` and `ptx`. The GPU is the mock driver of tests/gpu/mock, whose
# copies run at 1000 GB/s and whose `paced` takes 1 ms in blocks of 128.
# shellcheck disable=SC2016 # messages quote with backquotes

load ../support/helpers
load ../support/script-helpers

setup() {
    common_setup
    cat >k.cu <<'END'
extern "C" __global__ void paced(float *a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = a[i] * 2 + 1;
}
__global__ void gather(const float *a, float *c, int stride) {
    c[threadIdx.x] = a[threadIdx.x * stride];
}
template <int PAD> __global__ void flip(float *a) {
    __shared__ float tile[32][32 + PAD];
    tile[threadIdx.y][threadIdx.x] = a[threadIdx.y * 32 + threadIdx.x];
    __syncthreads();
    a[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
__global__ void wide(float4 *a) { a[threadIdx.x + 32] = a[threadIdx.x]; }
__global__ void tally(float *a) { atomicAdd(a + threadIdx.x % 4, 1); }
__global__ void lonely(float *a) {
    if (threadIdx.x == 0)
        for (int k = 0; k < 200; k++) a[0] = a[0] * a[0] + k;
}
__global__ void turn(float *a) {
    __shared__ float held[128];
    held[threadIdx.x] = a[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
    a[blockIdx.x * blockDim.x + threadIdx.x] = held[blockDim.x - 1 - threadIdx.x];
}
__device__ __noinline__ float pick(const float *a, int i) {
    float v[40];
    for (int k = 0; k < 40; k++) v[k] = a[k * i];
    return v[i % 40];
}
__global__ void stacked(float *a) { a[0] = pick(a, threadIdx.x); }
__global__ void named() { asm volatile("bar.sync 15;"); }
__global__ void greedy(float *a) {
    float v[96];
    _Pragma("unroll") for (int k = 0; k < 96; k++) v[k] = ((volatile float *)a)[k];
    _Pragma("unroll") for (int k = 0; k < 96; k++) ((volatile float *)a)[k] = v[95 - k];
}
extern "C" __global__ void increment(float *a, int n) { a[threadIdx.x] += 1; }
END
}

START='load "k.cu"; float a[1024] = i; float c[32]'

# on_gpu FORMAT LINE...
on_gpu() {
    printf '%s\n' "$START" "${@:2}" >s.cul
    LD_LIBRARY_PATH="${CUDALEARN%/*}/tests/gpu/mock" run "$CUDALEARN" run s.cul --backend gpu --format "$1"
}

assert_fits_screen() {
    assert_equal "$(awk 'length > 79 || NR > 22' <<<"$output")" ''
}

@test "profile names each kind of waste at its line, and none in a frugal kernel" {
    record "$START" 'profile gather<<<1, 32>>>(a, c, 8)' 'profile flip<0><<<1, dim3(32, 32)>>>(a)' \
        'profile tally<<<1, 32>>>(a)' 'profile lonely<<<1, 32>>>(a)' 'profile paced<<<8, 8>>>(a, 64)' \
        'profile gather<<<1, 32>>>(a, c, 0)' 'profile wide<<<1, 32>>>(a)' \
        'profile flip<1><<<1, dim3(32, 32)>>>(a)' 'profile paced<<<4, 256>>>(a, 1000)'
    assert_status 0
    assert_events '.bottlenecks | map([.kind, .line, .actual, .ideal])' \
        '[["scattered-loads",6,32,4]] [["bank-conflicts",12,32,1]] [["atomic-contention",15,8,1]] [["divergence",18,1,32]] [["partial-warps",null,8,32]] [] [] [] []'
}

@test "profile prints the source with its costs, and the change from the one before" {
    play "$START" 'profile flip<0><<<1, dim3(32, 32)>>>(a)' 'profile flip<1><<<1, dim3(32, 32)>>>(a)'
    assert_says '32.0 4.0 31.0! a[threadIdx.y * 32'
    assert_says '9 __shared__ float tile'
    assert_says 'Line 12: lanes queue at a bank of shared memory, so a request takes 32 passes, not 1.'
    assert_says 'Since flip<0><<<1, (32, 32)>>>: bank conflicts 992 -> 0'
    record "$START" 'profile gather<<<1, 32>>>(a, c, 8)' 'profile gather<<<1, 32>>>(a, c, 1)' 'reset' \
        "$START" 'profile gather<<<1, 32>>>(a, c, 1)'
    assert_events '[.previous.counters.global_load_excess_sectors, .counters.global_load_excess_sectors]' \
        '[null,28] [28,0] [null,0]'
}

@test "the profile of a long kernel keeps its worst line on the screen" {
    {
        echo '__global__ void k(volatile float *a) {'
        for line in $(seq 40); do echo "a[threadIdx.x * $((line == 37 ? 8 : 1))] = $line;"; done
        echo '}'
    } >long.cu
    play 'load "long.cu"; float a[256]; set checks off' 'profile k<<<1, 32>>>(a)'
    assert_fits_screen
    assert_says '32.0! a[threadIdx.x * 8] = 37;'
    assert_says 'cheaper lines'
}

@test "occupancy finds each limit" {
    record "$START" 'occupancy paced<<<1, 32>>>(a, 1)' 'occupancy paced<<<1, 768>>>(a, 1)' \
        'occupancy turn<<<1, 128, 40000>>>(a)' 'occupancy named<<<1, 32>>>()' \
        'occupancy greedy<<<1, 128>>>(a)' 'occupancy greedy<<<1, 1024>>>(a)'
    assert_status 0
    assert_events '[.blocks_per_sm, .occupancy, .static_shared_bytes, .limited_by[0]]' \
        '[32,0.5,0,"blocks"] [2,0.75,0,"warps"] [5,0.3125,512,"shared"] [4,0.0625,0,"barriers"] [4,0.25,0,"registers"] [0,0,0,"registers"]'
    play "$START" 'occupancy stacked<<<2112, 1024>>>(a)'
    assert_fits_screen
    assert_says 'registers and 160 bytes of local memory'
}

@test "sweep keeps the threads, and marks sizes that are wrong or refused" {
    record "$START" 'turn<<<8, 128>>>(a)' 'sweep block 64..256, 2048'
    assert_status 0
    assert_events '.rows[]? | [.value, .grid[0], .counters.global_load_requests, .problem[:19]]' \
        '[64,16,32,"different values in"] [128,8,32,null] [256,4,32,"out-of-bounds write"] [2048,null,null,"the block has 2048 "]'
    assert_events 'select(.event == "chart") | [.x, .series[1].values]' \
        '[["!64","128","!256","!2048"],[100,100,100,null]]'
}

@test "sweep varies a grid, rows of a block, or a number" {
    record "$START" 'int t = 64' 'sweep grid 1..3 step 1 paced<<<4, 32>>>(a, 32)' \
        'sweep block 8, 24, 64 paced<<<dim3(1, 2), dim3(16, 2)>>>(a, 0)' \
        'sweep t 32..64 paced<<<1024 / t, t, 4 * t>>>(a, 1024)' 'show t'
    assert_events '.rows[]? | [.grid[:2], .block[:2], .shared_bytes] | flatten | map(tostring) | join(",")' \
        '1,1,32,1,0 2,1,32,1,0 3,1,32,1,0 2,4,8,1,0 null,null,null 1,1,16,4,0 32,1,32,1,128 16,1,64,1,256'
    assert_shown 64
    play "$START" 'sweep block 32..1024 paced<<<4, 256>>>(a, 1024)'
    assert_fits_screen
}

@test "a sweep charts the count that varies most" {
    record "$START" 'int s = 1' 'sweep s 1..8 gather<<<1, 32>>>(a, c, s)'
    assert_events 'select(.event == "chart") | .series[0] | [.name, .values]' '["sectors",[8,12,20,36]]'
}

@test "lanes that meet in an atomic are counted by space, and a repeated profile compares nothing" {
    record "$START" 'profile tally<<<1, 32>>>(a)' 'show atomic_conflicts, global_atomic_conflicts'
    assert_shown '7 7'
    play "$START" 'profile tally<<<1, 32>>>(a)' profile
    refute_contains Since
}

@test "ptx stands under its source, in the learner's names" {
    play "$START" 'ptx gather all'
    assert_says ', [stride]'
    assert_says '6 | c[threadIdx.x] = a[threadIdx.x * stride];'
    play "$START" 'ptx stacked all' 'ptx flip<1> all'
    assert_says 'function pick'
    refute_contains _Z
    record "$START" 'paced<<<1, 1>>>(a, 1)' 'ptx 3'
    assert_events '.lines // empty | [(map(.line) | unique), any(.text | startswith("fma."))]' '[[3],true]'
    play "$START" 'ptx greedy'
    assert_fits_screen
    assert_says 'Left out:'
}

@test "none of them disturbs the arrays or the last launch" {
    record "$START" 'paced<<<1, 32>>>(a, 32)' 'sweep block 32..64; occupancy; ptx' \
        'sweep block 32 turn<<<1, 32>>>(a)' 'occupancy turn<<<1, 32>>>(a)' 'show a[3]' 'run' 'show a[3]'
    assert_shown '7 7'
    assert_events 'select(.event == "launch") | .kernel' 'paced paced'
}

@test "time gives a median that a slow run does not move, and rates beside a copy's" {
    on_gpu json 'paced<<<8, 128>>>(a, 1000)' 'time' 'show a[0]'
    assert_shown 1
    assert_events 'select(.event == "time") | [.runs, .warm_ups > 0, .bytes_read, .bytes_written, .flops, .sampled],
        ([.seconds * 1e3, .slowest * 1e3, .copy_gb_per_second, .gb_per_second * 1e3, .gflops * 1e3] | map(round))' \
        '[50,true,4000,4000,2000,false] [1,6,1000,8,2]'
    on_gpu text 'time { paced<<<8, 128>>>(a, 1000); increment<<<1, 4>>>(a, 4) }'
    assert_fits_screen
    assert_says '1.00 ms paced<<<8, 128>>> 250 ms increment<<<1, 4>>> median 251 ms, of 5 runs'
}

@test "time counts a large launch from an even sample of its blocks" {
    on_gpu json 'float big[1 << 22] = 0' 'time paced<<<1 << 20, 128>>>(big, 1 << 22)'
    assert_events '[.sampled, (.flops / 8388608 * 100 | round)]' '[true,100]'
}

@test "time says why it has no time" {
    on_gpu text 'time increment<<<1, 4>>>(0, 4)'
    assert_status 2
    assert_says 'at k.cu:38), so it has no time'
    MOCK_CUDA=full on_gpu text 'time increment<<<1, 4>>>(a, 4)'
    assert_status 3
    assert_says 'cannot make room on the GPU for timing'
}

@test "sweep on a GPU finds the fastest size" {
    on_gpu json 'sweep block 64..512 paced<<<4, 256>>>(a, 1024)' 'show a[0]'
    assert_shown 0
    assert_events 'select(.event == "sweep") | .best, (.rows | map(.seconds // 0 | . * 1e6 | round))' \
        '128 [1064,1000,1128,0]'
}

@test "slips are refused in words" {
    refuses "$START" 'occupancy' 'no launch to measure' 'ptx' 'name a kernel' 'ptx gather 1' 'none of the PTX' \
        'ptx gathre' 'did you mean' 'ptx gather 6..2' 'a line' 'sweep' 'expected `block`' \
        'sweep a 1..2' 'is none of them' 'sweep block 0..8' 'a value of a sweep' \
        'sweep block 1..1024 step 1' 'at most 64' 'sweep block 32 gather<<<1, 32>>>(a)' 'gather' \
        'occupancy paced<<<1, 2048>>>(a, 1)' 'the limit is 1024'
}

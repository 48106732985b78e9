#!/usr/bin/env bats
# What may match the reference: not what an earlier launch left, and floats only within rounding.
# shellcheck disable=SC2016 # messages quote with backquotes

load ../support/helpers
load ../support/script-helpers

setup() {
    common_setup
    cat >k.cu <<'END'
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define I (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void twice(const float *x, float *y) { y[I] = 2 * x[I]; }
__global__ void idle(const float *x, float *y) {}
__global__ void positive(const float *x, float *y) { if (x[I] > 0) y[I] = x[I]; }
__global__ void cap(float *x) { if (x[I] > 5) x[I] = 5; }
__global__ void clear(int *bins) { bins[I] = 0; }
__global__ void count(int *bins) { atomicAdd(&bins[I % 2], 1); }
__global__ void peak(int *top) { atomicMax(top, I); }
template <typename T> __global__ void copy(const T *x, T *y) { y[I] = x[I]; }
// Block b adds up the products of row b, all but the last `lost` of them.
__global__ void dots(const float *m, const float *x, float *y, int n, int lost)
{
    float sum = 0;
    for (int k = threadIdx.x; k < n - lost; k += 32) sum += m[blockIdx.x * n + k] * x[k];
    for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
    if (threadIdx.x == 0) y[blockIdx.x] = sum;
}
__global__ void brain(__nv_bfloat16 *p) {}
__global__ void pairs(__half2 *p) {}
__global__ void quads(float4 *p) {}
END
    cat >r.c <<'END'
void twice_host(const float *x, float *y, int n) { for (int i = 0; i < n; i++) y[i] = 2 * x[i]; }
void cap_host(float *x, int n) { for (int i = 0; i < n; i++) x[i] = x[i] > 5 ? 5 : x[i]; }
void dots_host(const float *m, const float *x, float *y, int rows, int n)
{
    for (int r = 0; r < rows; r++) {
        y[r] = 0;
        for (int k = 0; k < n; k++) y[r] += m[r * n + k] * x[k];
    }
}
END
    START='load "k.cu"; load "r.c"; float x[64] = i + 0.5, y[64]'
}

assert_mismatches() {
    assert_events 'select(.event == "launch") | .comparison.mismatches' "$1"
}

@test "what an earlier launch left does not match, with or without checks, for either reference" {
    for checks in on off; do
        for reference in 'expect y = 2 * x[i]' 'reference twice_host(x, y, 64)'; do
            record "$START; set checks $checks; $reference" 'twice<<<2, 32>>>(x, y)' \
                'twice<<<2, 32>>>(x, y)' 'idle<<<2, 32>>>(x, y)' run 'twice<<<1, 48>>>(x, y)' \
                '{ twice<<<1, 8>>>(x, y); twice<<<1, 8>>>(x + 8, y + 8) }' \
                '{ twice<<<1, 32>>>(x, y); twice<<<1, 32>>>(x + 32, y + 32) }'
            assert_mismatches '0 0 64 64 16 48 0'
            assert_contains 'No thread wrote y[48..63]'
        done
    done
}

@test "a stale element keeps its value, and the table says why it does not count" {
    play "$START; expect y = 2 * x[i]" 'twice<<<2, 32>>>(x, y)' 'twice<<<1, 63>>>(x, y)' 'show y[63]'
    assert_says '127 127 stale'
    assert_says 'Values that an earlier launch left do not count'
    [[ ${lines[-1]} == *127* ]]
}

@test "values that a statement gave, or that the reference reads or leaves alone, are not stale" {
    for checks in on off; do
        record "$START; set checks $checks; x = i - 9; y = 0; expect y = max(x[i], 0)" \
            'positive<<<2, 32>>>(x, y)' 'positive<<<2, 32>>>(x, y)' \
            'reference cap_host(x, 64)' 'cap<<<2, 32>>>(x)' 'cap<<<2, 32>>>(x)' \
            'reference twice_host(x, y, 32)' 'twice<<<1, 32>>>(x, y)' 'twice<<<1, 32>>>(x, y)' \
            'int bins[4] = 9; expect bins = 0; clear<<<1, 4>>>(bins)' \
            'expect bins = {4, 4, 0, 0}; count<<<1, 8>>>(bins)' \
            'expect off; int top[1] = 0; expect top = 7; peak<<<1, 8>>>(top); peak<<<1, 8>>>(top)'
        assert_mismatches '0 0 0 0 0 0 0 0 0 0'
    done
}

@test "a row of a sweep does not pass through what an earlier launch left" {
    record "$START" 'twice<<<2, 32>>>(x, y)' 'sweep grid 1, 2 twice<<<2, 32>>>(x, y)' \
        'twice<<<2, 32>>>(x, y)' 'sweep grid 1, 2' 'cap<<<2, 32>>>(x)' \
        'sweep grid 1, 2 cap<<<2, 32>>>(x)' 'show y[63]'
    assert_events 'select(.event == "sweep") | .rows[].problem != null' 'true false true false false false'
    assert_shown 127
}

@test "the default tolerance follows the size of the values, one by one" {
    for type in float double half; do
        record 'load "k.cu"' "$type x[8] = 0, y[8], small[8] = (i + 2) * 2e-7; expect y = small[i]" \
            "copy<$type><<<1, 8>>>(x, y)" 'small[0] = 6e4; x[0] = 6e4; run' 'x = small; run' \
            'small = i < 7 ? 6e4 : 0.01; x = small; x[7] = 0.011; run' \
            'small = i < 7 ? INFINITY : NAN; x = small; run' 'x[0] = -INFINITY; x[7] = 1; run'
        assert_mismatches '8 7 0 1 0 2'
    done
}

@test "another order of summation matches, and a lost term does not" {
    local case
    # Rows, terms, the values of m and x, and how many terms can be missed.
    for case in '200 500 rand(-1,1) rand(-1,1) 1' '8 512 rand(-1,1)*pow(1e3,row-4) rand(-1,1) 1' \
        '1 1000000 rand(-1,1) rand(-1,1) 64' '1 2000000 rand(0,1) rand(0,1) 20000' \
        '1 1000000 0.1 1 50000' '1 100000 (i-49999.5)/7 1 64' '1 1000000 1 1 64'; do
        read -r rows n m x lost <<<"$case"
        record "$START; set checks off; int n = $n, lost = 0" \
            "float m[$rows][n] = $m, x[n] = $x, y[$rows]; reference dots_host(m, x, y, $rows, n)" \
            "dots<<<$rows, 32>>>(m, x, y, n, lost)" "lost = $lost; run"
        echo "$case"
        assert_events .comparison.passed 'true false'
    done
}

@test "zeros do not match the small differences of large values" {
    record "$START; float big[65] = 1e6 + i / 4.0; x = 0; expect y = big[i + 1] - big[i]" \
        'twice<<<2, 32>>>(x, y)' 'x = 0.125; run'
    assert_mismatches '64 0'
}

@test "a very long sum of computed terms matches, though a plain loop drifts" {
    echo 'void fourth(const float *x, float *y, int n) { *y = 0;
        for (int i = 0; i < n; i++) *y += x[i] * x[i] * x[i] * x[i]; }' >fourth.c
    record "$START; load \"fourth.c\"; set checks off; int n = 1 << 20" \
        'float x[n] = rand(0, 1), m[n] = x[i] * x[i] * x[i], y[1]; reference fourth(x, y, n)' \
        'dots<<<1, 32>>>(m, x, y, n, 0)' 'dots<<<1, 32>>>(m, x, y, n, 8192)'
    assert_mismatches '0 1'
}

@test "a sum that cancels matches a value that is simply given" {
    record "$START; float m[4096] = (i < 2048 ? 1 : -1) * sqrt(i % 2048 * 999), x[4096] = 1, y[1]" \
        'expect y = 0; dots<<<1, 32>>>(m, x, y, 4096, 0)' 'dots<<<1, 32>>>(m, x, y, 4096, 1)'
    assert_events .comparison.passed 'true false'
}

@test "the largest error is shown with the allowed one, and a set tolerance is all that counts" {
    local setup="$START; x = 1; x[3] = 1.25; expect y = 2; set tolerance 0.25, 0.125"
    play "$setup" 'twice<<<2, 32>>>(x, y)'
    assert_says 'match: 64 of 64 The largest difference is 0.5, in y[3]. The tolerance there is 0.625.'
    record "$setup" 'set tolerance 0.125; twice<<<2, 32>>>(x, y)'
    assert_events '.comparison.arrays[] | [.mismatches, .largest_error, .allowed_error, .largest_error_index]' \
        '[1,0.5,0.25,3]'
}

@test "an exported program gives the same verdicts" {
    local sums="float m[64][999] = rand(-9, 9), x[999] = rand(-9, 9); reference dots_host(m, x, y, 64, 999)"
    play "$START; $sums" 'dots<<<64, 32>>>(m, x, y, 999, 0); export "sums.cu"' \
        'float x[64] = i * 1e-9, y[64]; expect y = 2 * x[i]' 'twice<<<2, 32>>>(x, y)' \
        'twice<<<1, 60>>>(x, y); export "stale.cu"'
    run "$CUDALEARN" exec --backend sim sums.cu
    assert_contains 'y: 64 of 64 match'
    run "$CUDALEARN" exec --backend sim stale.cu
    assert_contains 'y: 60 of 64 match'
}

@test "an array of one floating type does not pass for a pointer to another" {
    refuses 'load "k.cu"; half h[8] = 0; float f[8] = 0; double d[8] = 0; unsigned short bits[8] = 0
        pairs<<<1, 1>>>(h); quads<<<1, 1>>>(f); brain<<<1, 1>>>(bits); quads<<<1, 1>>>((float4 *)h)' \
        'brain<<<1, 1>>>(h)' 'not `half h[8]`' 'brain<<<1, 1>>>(f)' 'not `float f[8]`' \
        'pairs<<<1, 1>>>(f)' 'an array of float' 'quads<<<1, 1>>>(d)' 'an array of double' \
        'twice<<<1, 1>>>(d, f)' 'needs an array of float'
}

@test "a launch or a run that is refused keeps the arrays and the last launch" {
    : >empty.cu
    run --separate-stderr "$CUDALEARN" empty.cu --backend sim --format json <<END
load "k.cu"; int bins[2] = 0; count<<<1, 8>>>(bins)
block 2048; run
show bins; why bins[0]
block 4; run; show bins
count<<<1, 4096>>>(bins)
why bins[0]
block 2; run; show bins
END
    assert_events 'select(.event == "show") | .values' '[4,4] [2,2] [3,3]'
    assert_events 'select(.event == "why" or .event == "error") | .event' 'error why error why'
}

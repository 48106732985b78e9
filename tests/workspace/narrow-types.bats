#!/usr/bin/env bats
# bfloat16, fp8, bool and int8_t, with the tolerances of kernels that use them.

load ../support/helpers
load ../support/script-helpers

LOAD="load \"$SOURCE_ROOT/tests/workspace/data/kernels.cu\""

assert_verdicts() {
    assert_events 'select(.event == "launch") | .comparison.passed' "$1"
}

@test "values are rounded as CUDA's headers round them, also at ties and at the ends" {
    record "$LOAD" 'set tolerance 0' \
        'double x[2048] = (i % 32 + 32) / 32.0 * pow(2, i / 32 % 32 - 20) * (i < 1024 ? 1 : -257 / 256.0)' \
        'x[0] = 0; x[1] = INFINITY; x[2] = NAN; x[3] = 464; x[4] = 465; x[5] = 61440; x[6] = FLT_MAX' \
        'x[7] = pow(2, -130)' \
        'bf16 b[2048]; __nv_fp8_e4m3 e4[2048]; __nv_fp8_e5m2 e5[2048]; bool flags[2048]' \
        'expect b = x; expect e4 = x; expect e5 = x; expect flags = x' \
        'narrow<<<8, 256>>>(x, b, e4, e5, flags)' 'show e4[0..6], e5[1], b[6], flags[0..2]'
    assert_verdicts true
    assert_shown '0,448,nan,448,448,448,448 57344 inf 0,1,1'
}

@test "an int8_t is shown as a number, and a char as a character too" {
    play "$LOAD" 'int8_t a[1] = -65; char c[1] = 65; negate<<<1, 1>>>(a); show a, c'
    assert_says 'a[0] = 65 (signed char)'
    assert_says "c[0] = 65 'A'"
}

@test "a kernel refuses an array of another floating-point type" {
    refuses "$LOAD; half h[4] = 0; __nv_fp8_e5m2 e[4] = 0; float f[4] = 0" \
        'rmsnorm<<<1, 32>>>(h, h, h, 4, 0)' 'needs an array of __nv_bfloat16' \
        'quantise<<<1, 4>>>(f, e, 1)' 'needs an array of __nv_fp8_e4m3'
}

@test "RMSNorm in bfloat16 matches, but not with a column missing or 4% too much" {
    record "$LOAD" 'int d = 256; bf16 x[8][d] = randn(), w[d] = rand(0.5, 2), y[8][d]' \
        'expect y = x * w[col] * rsqrt(sum(k = 0..d - 1, x[row][k] * x[row][k]) / d + 1e-5)' \
        'rmsnorm<<<8, 32>>>(x, w, y, d, 0); y = 0; rmsnorm<<<8, 32>>>(x, w, y, d, 1)' \
        'rmsnorm<<<8, 32>>>(x, w, y, d, 2)'
    assert_verdicts 'true false false'
}

@test "attention on four axes matches with rounded weights, but not with a wrong mask" {
    weight='exp(sum(c = 0..31, q[b][h][r][c] * k[b][h][j][c]) / sqrt(32))'
    record "$LOAD" 'bf16 q[2][2][16][32] = randn(), k[2][2][16][32] = randn()' \
        'bf16 v[2][2][16][32] = randn(), o[2][2][16][32]' \
        "expect o[b][h][r][e] = sum(j = 0..r, $weight * v[b][h][j][e]) / sum(j = 0..r, $weight)" \
        'attend<<<dim3(16, 4), 32>>>(q, k, v, o, 32, 0); attend<<<dim3(16, 4), 32>>>(q, k, v, o, 32, 1)' \
        'why o[1][0][3][5]'
    assert_verdicts 'true false'
    assert_events 'select(.event == "why") | .event' why
}

@test "a product of fp8 matches, but not with one term of 512 missing" {
    record "$LOAD" '__nv_fp8_e4m3 a[4][512] = randn(); __nv_fp8_e5m2 b[512][16] = randn(); float c[4][16]' \
        'expect c = sum(k = 0..511, a[row][k] * b[k][col])' \
        'multiply<<<4, 16>>>(a, b, c, 512, 512); multiply<<<4, 16>>>(a, b, c, 512, 511)'
    assert_verdicts 'true false'
}

@test "a long product may be truncated as on tensor cores, but may not lose a term" {
    record "$LOAD" 'bf16 a[8192] = rand(0.5, 1), b[8192] = rand(0.5, 1); float c[1]; a[8191] = 4' \
        'expect c = sum(k = 0..8191, a[k] * b[k])' \
        'dot_truncated<<<1, 1>>>(a, b, c, 8192); dot_truncated<<<1, 1>>>(a, b, c, 8191)'
    assert_verdicts 'true false'
}

@test "a few results in fp8 may be a step off, but a scale that is 4% wrong moves too many" {
    record "$LOAD" 'float x[1024] = randn(); __nv_fp8_e4m3 y[1024]; expect y = x * 30' \
        'quantise<<<1, 1024>>>(x, y, 30); quantise<<<1, 1024>>>(x, y, 31.2)'
    assert_verdicts 'true false'
    assert_events 'select(.event == "launch") | .comparison.arrays[0].largest_error > 0' 'true true'
}

@test "a softmax in floats matches, but not with one term of 1000 missing from its sum" {
    record "$LOAD" 'int n = 1000; float x[4 * n] = randn(), y[4 * n]' \
        'expect y = exp(x) / sum(k = 0..n - 1, exp(x[i / n * n + k]))' \
        'softmax<<<1, 4>>>(x, y, n, n); softmax<<<1, 4>>>(x, y, n, n - 1)'
    assert_verdicts 'true false'
}

@test "an array of six axes is shown and drawn by its subscripts" {
    play 'int a[2][2][2][2][3][4] = i' 'show a[1][0][1][1]' 'image a[1][0][1][1]'
    assert_status 0
    assert_says '[1][0][1][1][2] 140 141 142 143'
    assert_says 'a[1][0][1][1]'
}

#!/usr/bin/env bats
# The tables after a launch, and the diagnoses of a mismatch.

load ../support/helpers
load ../support/script-helpers

# Thread i of `move` writes c[to[i]] = a[from[i]], so a case needs no kernel of its own.
setup() {
    common_setup
    cat >k.cu <<'END'
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void move(const float *a, float *c, const int *from, const int *to)
{ if (to[INDEX] >= 0) c[to[INDEX]] = a[from[INDEX]]; }
__global__ void copy(const float *a, float *c) { c[INDEX] = a[INDEX]; }
__global__ void letters(char *c) { c[INDEX] = 'A' + INDEX; }
END
    START='load "k.cu"; float a[100] = rand(1, 101)'
}

# moves SHAPE FROM TO: the statements of one case, with four blocks of 32.
moves() {
    echo "float c$1; expect c = a[i]; int from[128] = $2, to[128] = i < 100 ? $3 : -1"
    echo 'move<<<4, 32>>>(a, c, from, to)'
}

assert_diagnoses() {
    assert_events '.comparison.arrays[0].diagnosis' "$1"
}

@test "elements that no thread wrote, and why" {
    record "$START" "$(moves '[100]' i 'i % 2 ? -1 : i')" 'float c[100]; copy<<<100 / 32, 32>>>(a, c)' \
        "$(moves '[100]' 'i % 32' 'i % 32')" 'set checks off; float c[100]; copy<<<3, 32>>>(a, c)'
    assert_diagnoses 'not-written too-few-threads first-block-only too-few-threads'
    assert_contains 'No thread wrote c[1], c[3], c[5] and 47 more.'
    assert_contains 'wrote c[96..99]: the grid has 96 threads for 100 elements. Integer division'
}

@test "a part of a matrix that no thread wrote is named as one range" {
    record "$START" "$(moves '[10][10]' i 'i >= 20 && i % 10 > 6 ? -1 : i')"
    assert_contains 'No thread wrote c[2..9][7..9].'
}

@test "only block 0 is right, though every element was written" {
    record "$START" "$(moves '[100]' 'i % 32' i)"
    assert_diagnoses first-block-only
}

@test "shifted, either way and by any distance" {
    record "$START" "$(moves '[100]' 'min(i + 1, 99)' i)" "$(moves '[100]' i 'i < 99 ? i + 1 : -1')" \
        "$(moves '[100]' '(i + 17) % 100' i)"
    assert_diagnoses 'shifted shifted shifted'
    assert_events '.comparison.arrays[0].message | split("host'\''s ")[1]' \
        'c[i + 1]. c[i - 1]. c[i + 17].'
}

@test "transposed, as a matrix or as a list, square or not" {
    record "$START" "$(moves '[10][10]' i 'i % 10 * 10 + i / 10')" \
        "$(moves '[5][20]' i 'i % 20 * 5 + i / 20')" "$(moves '[100]' i 'i % 4 * 25 + i / 4')"
    assert_diagnoses 'transposed transposed transposed'
}

@test "rounding is told from an offset, and the tolerance decides" {
    record "$START; float c[100]" 'expect c = a[i] * 1.00003f; copy<<<4, 25>>>(a, c)' \
        'set tolerance 1e-4; run' 'float a[100] = i; expect c = i + 1; run'
    assert_diagnoses 'rounding null constant-offset'
    assert_events .comparison.passed 'false true false'
}

@test "a mismatch with no pattern gets no diagnosis, and a NaN never passes for a number" {
    record "$START" "$(moves '[100]' 'i * i % 97' i)" "$(moves '[100]' 'i == 50 ? 3 : i' i)" \
        'set tolerance 1e30, 1e30; a[5] = NAN; float c[100]; expect c = 1; copy<<<4, 25>>>(a, c)'
    assert_diagnoses 'null null null'
    assert_events '.comparison.arrays[0].first | select(length == 1)[0].index' '50 5'
}

@test "a table has the index, block, thread, inputs and both values, and folds long runs" {
    play 'load "k.cu"; float a[5000] = i, c[5000]' 'expect c = i == 4321 ? -1 : i' \
        'copy<<<50, 100>>>(a, c)'
    assert_says 'i block thread a device c host c ... 4320 43 20 4320 4320 4320 4321 43 21 4321 4321 -1 differs ... MISMATCH: 1 of 5000'
}

@test "a fold never stands for one row, and with no reference the first change is shown" {
    play "$START" "$(moves '[100]' i 'i % 2 ? -1 : i')"
    assert_equal "$(grep -c '^ *\.\.\.$' <<<"$output")" 1
    play 'load "k.cu"; float a[1] = 777, c[1000] = 0' 'copy<<<1, 1>>>(a, c + 500)'
    assert_says '500 0 0 0 777'
}

@test "a 2-D array is a matrix, and a char has its glyph" {
    play 'load "k.cu"; float a[6] = i + 1000.5, c[2][3]' 'expect c = i == 4 ? 0 : a[i]' \
        'copy<<<1, 6>>>(a, c)' 'expect off; char text[2]; letters<<<1, 2>>>(text)'
    assert_says '1: 1003.5 1004.5* 1005.5 1: 1003.5 0 1005.5'
    assert_says 'The first is c[1][1]: device 1004.5, host 0, from thread 4 of block 0'
    assert_says "66 'B'"
}

@test "the widest values fit 80 columns, and a pipe gets no colour" {
    name=a_name_that_goes_on_and_on_for_a_long_time
    play "__global__ void k(long long *a, long long *b, long long *c) { c[threadIdx.x] = *a - 1; }" \
        "long long ${name}1[64] = -1LL << 62, ${name}2[64] = -1LL << 62, c[64] = i - (1LL << 62)" \
        "expect c = -1LL << 61; k<<<1, 64>>>(${name}1, ${name}2, c)" \
        "long long c[8][8]; k<<<1, 64>>>(${name}1, ${name}2, c); show c; profile"
    assert_status 1
    assert_equal "$(awk 'length > 80' <<<"$output")" ''
    refute_contains $'\e'
}

@test "what a kernel prints stays text" {
    play '__global__ void k() { printf("\x1b[2J\xff\n"); }' 'k<<<1, 1>>>()'
    assert_contains '\x1b[2J\xff'
}

@test "of many findings, the first stays on the screen" {
    play '__global__ void k(int *a) {' 'a[9] = 1; }' 'int a[1], b[1], c[1]; expect a = 1' \
        '{ k<<<1, 1>>>(a); k<<<1, 1>>>(b); k<<<1, 1>>>(a + 1); k<<<1, 1>>>(c) }'
    assert_says 'wrote a[9]'
    [ "$(grep -c '^out-of-bounds write at s.cul:2 .*explain out-of-bounds' <<<"$output")" -eq 3 ]
    [ "$(wc -l <<<"$output")" -le 22 ]
}

@test "profile gives each line's counts, and the totals" {
    play '__global__ void k(float *a) {' 'a[8 * threadIdx.x] = 1; }' 'float a[512]' \
        'profile k<<<1, 64>>>(a)' 'show global_store_sectors'
    assert_says '32.0 32.0! a[8 * threadIdx.x] = 1; }'
    assert_says 'Warps made 2 global stores.'
    assert_says 'global_store_sectors = 64'
}

# The mock driver's `increment` adds 100.
@test "compare backends sets the GPU, the simulator and the host in one table" {
    printf '%s\n' 'extern "C" __global__ void increment(float *a, int n) { a[threadIdx.x] += 1; }' \
        'float a[2] = i; increment<<<1, 2>>>(a, 2)' 'expect a = a[i] + 1' 'compare backends' >s.cul
    LD_LIBRARY_PATH="${CUDALEARN%/*}/tests/gpu/mock" run "$CUDALEARN" run s.cul
    assert_status 1
    assert_says 'GPU simulator host a[0] 100 1 1 differs a[1] 101 2 2 differs'
    assert_says 'Mismatches with the host: 2 on the GPU, 0 on the simulator.'
}

@test "devices sets a GPU beside the simulator, on one screen" {
    LD_LIBRARY_PATH="${CUDALEARN%/*}/tests/gpu/mock" run "$CUDALEARN" devices
    assert_says 'Mock GPU, in use cudalearn simulator'
    assert_says 'threads in a block 512 1024'
    assert_equal "$(awk 'length > 79 || NR > 18' <<<"$output")" ''
}

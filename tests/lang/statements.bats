#!/usr/bin/env bats
# Expressions, declarations, and how a text is cut into statements.
# shellcheck disable=SC2016 # messages hold backticks

load ../support/helpers
load ../support/script-helpers

@test "expressions have the values that the C compiler gives them" {
    expressions=('7 / 2' '-7 / 2' '-7 % 3' '7 / 2.0' '1u - 2' '-1 < 1u' '-1 < 1LL' "'a' + '\\n'"
        '1LL << 40' '-8 >> 1' '0xffffffff + 1' '4294967295 + 1' '010 + 0x10' '1e3 + .5 + 1.f'
        '!5 + ~0 - -3' '5 > 3 > 1' '1 ? 2 : 3.5' '0 ? 1 : 0 ? 2 : 3' '6 & 3 | 8 ^ 1' '1 + 2 * 3 << 1'
        '(signed char)200' '(unsigned char)-1' '(short)70000' '(int)-3.9' '0.1f * 3' '0.1f + 0.1'
        '16777216.0f + 1' '1.00000005960464477539062500000001f' '0x1.8p1' '2 || 1 / 0' '0 && 1 / 0'
        'sizeof(double) * 3' 'ceil(1000 / 256.0)' 'sqrtf(2)' 'fmod(7.5, 2)' '1.5L')
    { echo '#include <math.h>
            #include <stdio.h>
            int main(void) {'
      printf 'printf("%%.17g\\n", (double)(%s));\n' "${expressions[@]}"
      echo '}'; } >c.c
    cc -w c.c -o c -lm
    record "${expressions[@]/#/show }"
    assert_shown "$(./c | jq '. + 0' | paste -sd ' ')"
}

@test "each element type converts as C does" {
    record 'char a[1] = 200; unsigned char b[1] = -1; short c[1] = 70000; unsigned short d[1] = -1' \
        'int e[1] = -2.9; unsigned f[1] = -1; unsigned int g[1] = 3; long long h[1] = 1LL << 40' \
        'unsigned long long j[1] = -1; half k[1] = 2049; float l[1] = 16777217; double m[1] = 0.1' \
        'show a, b, c, d, e, f, g, h, j, k, l, m'
    assert_shown '-56 255 4464 65535 -2 4294967295 3 1099511627776 18446744073709551615 2048 16777216 0.1'
}

@test "arrays are filled from formulas, lists and strings" {
    record 'int n = 4, rows = 2' 'float a[n] = i * 0.5f; float whole[n] = i / 2' \
        'int m[rows][3] = row * 10 + col' 'int t[2][1][2] = plane * 100 + col' \
        'int b[4] = {10, 20}; int r[2][2] = {{1}, {3, 4}}; int s[] = {1, 2, 3,}' \
        'char text[] = "a\n"; int unset[2]' 'int back[n] = b[n - 1 - i]' \
        'show a, whole, m, t, b, r, s, text, unset, back, m[1][1..2]'
    assert_shown '0,0.5,1,1.5 0,0,1,1 0,1,2,10,11,12 0,1,100,101 10,20,0,0 1,0,3,4 1,2,3 97,10,0 null,null 0,0,20,10 11,12'
}

@test "a formula is right across the pieces in which it is worked out" {
    record 'int m[7][301] = row * 1000 + col; int flat[2107] = m[i] - i / 301 * 1000 - i % 301' \
        'show m[6][300], m[1][0], flat[255..257], flat[2106]'
    assert_shown '6300 1000 0,0,0 0'
}

@test "rand is the same on every machine, stays in its range, and differs by name and seed" {
    record 'int a[8] = rand(1, 7); show a' 'int b[8] = rand(1, 7); set seed 1; int a[8] = rand(1, 7)' \
        'show a, b' 'half h[5000] = rand(1, 2); show h'
    assert_events 'select(.name != "h") | .values' \
        '[2,1,5,6,2,1,1,4] [5,6,3,4,3,3,1,2] [1,3,1,1,5,3,1,4]'
    assert_events 'select(.name == "h") | .values | min >= 1 and max < 2 and max > 1.99' true
}

@test "assignments and constants" {
    record 'int const n = 3; n += 2; n++; int a[3] = i; a[1] = 7; a *= 2; dim3 d(4, 2)' \
        '#define TILE 16' 'constexpr int twice = 2 * TILE' 'int t[twice / TILE] = twice' \
        'show n, a, d.y, t'
    assert_shown '6 0,14,4 2 32,32'
    refute_contains warning
}

@test "a whole program can be typed, and its host functions are left out" {
    record '#include <stdio.h>' 'const int N = 4;' 'int twice(int x) { return 2 * x; }' \
        '__global__ void k(int *a)' '{' '    *a = sizeof(int[N]);' '}' \
        'int main()' '{' '    k<<<1, 1>>>(0);' '}' 'int a[1]; k<<<1, 1>>>(a); show a' \
        'const int N = 5; run; show a'
    assert_shown '16 20'
    assert_events 'select(.event == "warning") | .line' '3 8'
}

@test "a const may have a name that CUDA or a kernel has taken" {
    record 'const int y1 = 2, warpSize = 32, one = 1' '__global__ void k(int *a) { *a = warpSize + one; }' \
        'const int k = 3' 'int a[1]; k<<<1, 1>>>(a); show a, k + y1'
    assert_shown '33 5'
}

@test "a statement ends at a line's end or a semicolon, whatever the file's line endings" {
    printf '\xef\xbb\xbf// first\r\n\r\nint n = 2;;\tint a[n] =\r\n{1, // one\r\n2} /* ; */\r\nshow a' >s.cul
    run "$CUDALEARN" run s.cul --backend sim --format json
    assert_shown '1,2'
    record 'int n =' 'show 3'
    assert_events '[.event, .line]' '["error",1]'
    record 'show 1' 'show (2' 'show 3'
    assert_events '[.event, .line]' '["show",null] ["error",2]'
}

@test "command words are not reserved" {
    record '__global__ void show(int *next, int load) { next[threadIdx.x] = load; }' \
        'int next[2]; int load = 7, grid = 1, run = 2, file = 1' 'show<<<grid, run>>>(next, load)' \
        'show next' 'block grid; load = 8; next[1] = file; run' 'show next'
    assert_shown '7,7 8,1'
}

@test "paths are relative to the script" {
    mkdir -p 'a folder/include'
    echo '#define VALUE (BASE + 1)' >'a folder/include/value.h'
    printf '%s\n' '#include "value.h"' '__global__ void k(int *a) { *a += VALUE; }' >'a folder/k.cu'
    echo 100 >'a folder/in.txt'
    printf '%s\n' 'load "k.cu" -DBASE=16 -Iinclude' 'int a[1] = file("in.txt")' 'k<<<1, 1>>>(a)' \
        'save a "out.txt"' >'a folder/s.cul'
    "$CUDALEARN" run 'a folder/s.cul' --backend sim
    assert_equal "$(cat 'a folder/out.txt')" 117
}

@test "bad statements are refused in words, and the prompt goes on" {
    refuses 'int a[3] = i; int unset[3]' \
        'show 1 / 0' 'division by zero' \
        'show 1.5 % 2' 'needs integers' \
        'show 09' 'not a number that C can read' \
        'show 99999999999999999999' 'not a number that C can read' \
        "show $(printf '(%.0s' {1..300})1$(printf ')%.0s' {1..300})" 'nested at most 200 deep' \
        'show aa' 'did you mean `a`' \
        'show a[3]' 'at most 2, not 3' \
        'int b[0]' 'at least 1, not 0' \
        'int b[2.5]' 'a whole number' \
        'int b[100000][100000]' 'at most 2 GiB' \
        'int b[1][1][1][1][1][1][1]' 'at most 6 axes' \
        'int b[2] = {1, 2, 3}' 'room for 2' \
        'int b[4] = a[i]' 'index 3 is outside int a[3]' \
        'int b[3] = unset[i]' 'unset[0] has no value yet' \
        'int b[3] = row' '2-D array' \
        'int b[3] = rand(5, 5)' 'low < high' \
        'long double x = 1' '`long double` is not an element type' \
        'short long x = 1' '`short long` is not an element type' \
        'int x' 'give x a value' \
        'float *p' 'declare an array' \
        'lod "k.cu"' 'did you mean `load`' \
        'load "k.cu' 'quote is never closed' \
        'load "absent.cu"' 'there is no file absent.cu' \
        'set check off' 'did you mean `checks`' \
        'set checks maybe' '`on` or `off`' \
        'grid 1, 2, 3, 4' 'at most three sizes' \
        'run' 'no launch to repeat' \
        '_global_ void k() {}' 'did you mean `__global__`' \
        'cudaMalloc(&p, 4)' 'host code' \
        '# a comment' 'starts with //'
}

@test "an error late in a long session still has its line and text" {
    : >empty.cu
    { yes 'int some_long_name[1] = 12345' | head -n 5000 && echo 'show 1 / 0'; } >input
    run "$CUDALEARN" empty.cu --backend sim <input
    assert_says '| show 1 / 0 | ^'
}

#!/usr/bin/env bats
# Arguments, symbols, references, and repeating a launch.
# shellcheck disable=SC2016 # messages hold backticks

load ../support/helpers
load ../support/script-helpers

setup() {
    common_setup
    cat >k.cu <<'END'
struct View { float *data; int rows, cols; };
namespace Device { __constant__ View view; }
__constant__ int weights[3];
__device__ int calls = 5;
__global__ void first(int *p) { printf("%d", p ? *p : -1); }
__global__ void numbers(char c, unsigned u, long long l, float f, double d, bool b)
{ printf("%d %u %lld %g %g %d", c, u, l, f, d, b); }
__global__ void untyped(void *p, float4 *q, View *) { *(float *)p = q->w; }
__global__ void last(View v, float *out) { *out = v.data[v.rows * v.cols - 1]; }
__global__ void viewed(float *out) { *out = Device::view.data[1] + weights[2] + calls++; }
extern "C" __global__ void bump(int *a) { a[blockIdx.x * blockDim.x + threadIdx.x]++; }
template <class T> __global__ void scale(T *a, T by) { a[threadIdx.x] *= by; }
template <int N> __global__ void put(int *a) { *a = N; }
namespace outer { __global__ void twin(int *a) { *a = 1; } __global__ void twin(float *a) { *a = 2; } }
END
    cat >k.c <<'END'
void add_host(int *a, int n, int amount) { for (int i = 0; i < n; i++) a[i] += amount; }
void both_host(int *a, int *b) { ++*a, ++*b; }
END
}

@test "pointers: an array, a place in one, a cast and null" {
    record 'load "k.cu"; int a[2][2] = 10 * i; float one[1] = 1' 'first<<<1, 1>>>(a)' \
        'first<<<1, 1>>>(a + 1)' 'first<<<1, 1>>>(&a[1][1] - 1)' 'first<<<1, 1>>>(a[1])' \
        'first<<<1, 1>>>((const int *)one)' 'first<<<1, 1>>>(0)' 'first<<<1, 1, 0, NULL>>>(nullptr)'
    assert_events .output '0 10 20 20 1065353216 -1 -1'
}

@test "a number is converted to its parameter's type" {
    record 'load "k.cu"' 'numbers<<<1, 1>>>(300, -1, 2.9e10, 1, 0.5f, 0.2)'
    assert_events .output '44 4294967295 29000000000 1 0.5 1'
}

@test "an array passes for void, a vector or a struct, and a struct is given by its fields" {
    record 'load "k.cu"; float m[2][4] = i, out[1]' 'untyped<<<1, 1>>>(out, m + 4, m); show out' \
        'last<<<1, 1>>>({m, 2, 3}, out); show out'
    assert_shown '7 5'
}

@test "templates, overloads and namespaces" {
    record 'load "k.cu"; float f[1] = 2; int a[1] = 2, n = 7' \
        'scale<float><<<dim3(1, 1), dim3(1), 1024>>>(f, 2.5); scale<<<1, 1>>>(a, 3); show f, a' \
        'put<n * 2><<<1, 1>>>(a); show a' 'outer::twin<<<1, 1>>>(a); twin<<<1, 1>>>(f); show a, f'
    assert_shown '5 6 14 1 2'
}

@test "symbols are filled, last from launch to launch, and are undone by run" {
    record 'load "k.cu"; float m[2][2] = 100 * i, out[1]; int w[3] = 10 * i' 'symbol weights = w' \
        'symbol Device::view = {m, 2, 2}' 'viewed<<<1, 1>>>(out); viewed<<<1, 1>>>(out); run' \
        'show out, calls'
    assert_shown '126 7'
}

@test "declaring an array again tells of a variable that points to the old one" {
    play 'load "k.cu"; float m[2] = 0, other[2] = 0' 'symbol Device::view = {m, 1, 2}' \
        'float other[3]; float m[3]'
    assert_equal "$output" 'Device::view points to the old m, which is gone, so it needs a new `symbol`.'
}

@test "a table shows only the arrays that the kernel was given, and names changed variables" {
    play 'load "k.cu"; float given[2] = 1, stranger[2] = 1, out[2]' \
        'symbol Device::view = {given, 1, 2}' 'viewed<<<1, 1>>>(out)'
    assert_says 'i block thread given out'
    assert_says 'for `show` to print: calls'
}

@test "run undoes the last launch, with the grid and block that were set" {
    record 'load "k.cu"; int a[6] = 0' 'bump<<<1, 2>>>(a); bump<<<1, 3>>>(a); show a' \
        'grid 3; block 2; run; show a' 'block 1; run; show a' 'bump<<<1, 1>>>(a); run; show a'
    assert_shown '2,2,1,0,0,0 2,2,1,1,1,1 2,2,1,0,0,0 3,2,1,0,0,0'
}

@test "run takes a file's launch line, and compiles a file that has changed" {
    printf '%s\n' '// launch: set<<<1, n>>>(a)' '__global__ void set(int *a) { a[threadIdx.x] = 7; }' >own.cu
    EDITOR="sed -i 's/7/8/; s/1, n/1, n + 1/'" record 'load "own.cu"; int n = 1, a[3] = 0' \
        'run; show a' 'edit; run; show a'
    assert_shown '7,0,0 8,8,0'
}

@test "a launch may use the constants of its kernel's file, unless a statement has taken the name" {
    printf '%s\n' '#ifndef TILE' '#define TILE 4 // wide' '#endif' 'static const int n = 2 * TILE;' \
        '__global__ void k(int m) { const int inner = 1; }' >own.cu
    record 'load "own.cu"; k<<<n, TILE>>>(n)' 'load "own.cu" -DTILE=8; run' 'int n = 3; run' \
        'k<<<inner, 1>>>(1)'
    assert_events '.message // [.grid[0], .block[0]] | select(tostring | test("never") | not)' \
        '[8,4] [16,8] [3,8] `inner` is not declared'
}

@test "code from a web page may have no-break spaces" {
    printf '__global__~void k()\r\n{\r\n~~printf("a~b");\r\n}' | sed 's/~/\xc2\xa0/g' >web.cu
    record 'load "web.cu"' 'k<<<1, 1>>>()'
    assert_events '.output | explode' '[97,160,98]'
}

@test "the reference starts from the arrays as they were, and a group counts as one launch" {
    record 'load "k.cu"; load "k.c"; int a[4] = i' 'reference add_host(a, 4, 1)' \
        'bump<<<1, 4>>>(a); bump<<<1, 4>>>(a)' 'reference add_host(a, 4, 2)' \
        '{' 'bump<<<1, 4>>>(a)' 'bump<<<2, 2>>>(a)' '}' run 'show a'
    assert_shown '4,5,6,7'
    assert_events '.comparison // empty | .passed' 'true true true true'
}

@test "every array that either side changed is compared" {
    record 'load "k.cu"; load "k.c"; int a[1] = 0, b[2] = 0, c[4] = 0, idle[8] = 0' \
        'reference both_host(a, b)' '{ bump<<<1, 1>>>(a); bump<<<1, 3>>>(c) }' 'ignore b, c; run'
    assert_status 1
    assert_events '.comparison | [.elements, .mismatches]' '[7,4] [1,0]'
}

@test "a launch that does not fit the kernel or the device is refused" {
    refuses 'load "k.cu"; load "k.c"; int a[4] = 0, n = 1; float f[4] = 0' \
        'first<<<1, 1>>>(f)' '`int *p` needs an array of int, not `float f[4]`' \
        'first<<<1, 1>>>((float *)a)' 'cannot take `float *`' \
        'first<<<1, 1>>>((int *)f + 1)' 'inside the cast' \
        'first<<<1, 1>>>(1)' 'needs an array, not a number' \
        'first<<<1, 1>>>(&n)' 'lives on the host' \
        'first<<<1, 1>>>(a, n)' 'takes 1 argument, not 2' \
        'scale<float><<<1, 1>>>(f, f)' 'needs a number, not an array' \
        'last<<<1, 1>>>(f, f)' '{data, rows, cols}' \
        'last<<<1, 1>>>({f, 1, 1, 1}, f)' 'at most 3 values' \
        'put<<<1, 1>>>(a)' 'is a template' \
        'frist<<<1, 1>>>(a)' 'did you mean `first`' \
        'first(a)' 'launch it as' \
        'first<<<1>>>(a)' '<<<grid, block>>>' \
        'first<<<n / 2, 1>>>(a)' '0 blocks' \
        'first<<<-1, 1>>>(a)' '-1 cannot be' \
        'first<<<1, dim3(64, 32)>>>(a)' '2048 threads, but the limit is 1024' \
        'first<<<1, 1, 49153>>>(a)' '49153 bytes of shared memory, but the limit is 49152' \
        'symbol weights = a' 'has room for 12 bytes' \
        'symbol weight = 1' 'did you mean `weights`' \
        'reference add_host(f, 4, 1)' 'array of float' \
        'reference add_host({a, 4}, 4, 1)' 'it was given a list' \
        'reference ad_host(a, 4, 1)' 'did you mean `add_host`'
}

@test "more shared memory than the usual limit takes an opt-in" {
    play 'load "k.cu"' 'first<<<1, 1, 49152>>>(0)' 'set large_shared on' 'first<<<1, 1, 100000>>>(0)'
    assert_status 0
}

@test "another schedule changes a racing kernel's answer, and not a right one's" {
    record '__global__ void who(int *a) { *a = blockIdx.x; atomicAdd(a + 1, blockIdx.x); }' \
        'int a[2] = 0; who<<<64, 1>>>(a); show a' 'set schedule 1; run; show a' \
        'set schedule 2; run; show a' 'set schedule 1; run; show a'
    assert_equal "$(jq -sc 'map(.values // empty) |
        [(map(.[0]) | unique | length > 1), .[1] == .[3], (map(.[1]) | unique)]' <<<"$output")" \
        '[true,true,[2016]]'
}

@test "a quote or a dash that only looks like C's is named" {
    printf '__global__ void k(int *a)\n{\n    *a = 3 \xe2\x80\x93 1;\n}\n' >dash.cu
    printf 'const char *s = \xe2\x80\x9chi\xe2\x80\x9d;\n' >quote.c
    run "$CUDALEARN" --backend sim <<<'load "dash.cu"
load "quote.c"'
    assert_contains 'dash.cu:3: error: the character U+2013'
    assert_contains 'quote.c:1: error: the character U+201C'
}

@test "another version of a kernel brings its own launch line, unless a launch was typed" {
    for blocks in 1 2; do
        printf '%s\n' "// launch: k<<<$blocks, 32>>>()" '__global__ void k() {}' >"v$blocks.cu"
    done
    printf '%s\n' '// launch: other<<<3, 32>>>()' '__global__ void other() {}' >other.cu
    record 'load "v1.cu"; run' 'load "v2.cu"; run' 'load "other.cu"; run' 'k<<<5, 32>>>()' 'load "v1.cu"; run'
    assert_events 'select(.event == "launch") | .grid[0]' '1 2 2 5 5'
}

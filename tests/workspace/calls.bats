#!/usr/bin/env bats
# `call`: a host function on the prompt's arrays, and the launches that it makes.
# shellcheck disable=SC2016 # messages hold backticks

load ../support/helpers
load ../support/script-helpers

# The cache knows a file by its path, so all tests use the sources where they are.
setup() {
    common_setup
    local sources=$BATS_TEST_DIRNAME/calls
    START="load \"$sources/helper.cu\"; load \"$sources/solve.cu\"
           int n = 100; float a[n] = i; float b[n]; expect b = 2 * a[i] + 1"
}

# solve MODE: the call, with one of the modes of solve.cu as a number.
solve() {
    local modes=(RIGHT OVERRUN CRASH LOOP EXIT HOST_READ FREE NOTHING RANDOM MANY READ LEAK) i
    for i in "${!modes[@]}"; do
        [ "${modes[i]}" != "$1" ] || echo "call solve(a, b, n, $i + 0)"
    done
}

LAUNCH='select(.event == "launch")'

@test "a call is one launch event, compared with the reference" {
    record "$START" "$(solve RIGHT)" 'show b[99]'
    assert_shown 199
    assert_events "$LAUNCH"' | [.function, .comparison.passed, .comparison.elements, .launches[].kernel, .note]' \
        '["solve",true,100,"scale<float>","add_one","solve returned 7."]'
    refute_contains 'main must not run'
}

@test "run undoes a call, and a later call builds on it" {
    record "$START" 'expect off; float c[n] = 0' 'call solve(c, c, n, 0 + 0)' run run 'show c[0]' \
        'call solve(c, c, n, 0 + 0)' 'show c[0]'
    assert_shown '1 3'
}

@test "a function that writes nothing does not pass on the results of an earlier call" {
    record "$START" "$(solve NOTHING)" "$(solve RIGHT)" "$(solve RIGHT)" "$(solve NOTHING)"
    assert_status 1
    assert_events "$LAUNCH"' | [.comparison.passed, (.launches | length)]' '[false,0] [true,2] [true,2] [false,0]'
}

@test "a kernel's finding has the host's names, and picks its launch" {
    record "$START" "$(solve OVERRUN)" launches 'why scratch[3]' 'show b[3]'
    assert_status 1
    assert_events "$LAUNCH"' | .findings[0] | [.kind, .line]' '["out-of-bounds",22]'
    assert_events 'select(.event == "launches") | [.picked, .launches[].finding]' '[2,null,"out-of-bounds"]'
    assert_events 'select(.event == "why" or .event == "show") | .event' 'why show'
}

@test "a pick does not hide the call's mismatch from why" {
    play "$START" 'expect b = 7' "$(solve OVERRUN)" why
    assert_says 'solve copied b[0] from scratch[0]'
    play "$START" 'expect b = 7' "$(solve RIGHT)" 'pick 1' why 'show count'
    assert_says 'This is about all 2 launches, and not only launch 1.'
    assert_says 'solve copied b[0] from scratch[0]'
    assert_says 'count = 100'
    refuses "$START; $(solve RIGHT); pick 1" why 'no mismatch to explain'
}

@test "rows that are not evenly spaced do not look like a series" {
    play "$START" "$(solve MANY)" 'pick 7' launches
    assert_says 'some of 3..2001 add_one<<<1, 32>>> solve.cu:50, 999 times'
    assert_says '4, 6, ..., 2002 add_amount'
}

@test "the host's own mistakes are findings, and a leak is a warning" {
    record "$START" "$(solve HOST_READ)"
    assert_status 1
    assert_events "$LAUNCH"' | [.finished, .findings[0].kind, .findings[0].line]' '[false,"invalid-pointer",42]'
    assert_contains 'a is device memory'
    record "$START" "$(solve LEAK)"
    assert_status 0
    assert_events 'select(.event == "warning") | .line' 46
}

@test "a crash, an exit or an endless loop is an error that leaves the arrays alone" {
    refuses "$START; b = 5" \
        "$(solve CRASH)" 'the host followed a null pointer' \
        "$(solve EXIT)" 'status 4. Its last line was: giving up' \
        "$(solve FREE)" 'solve freed b' \
        "set timeout 0.5; $(solve LOOP)" 'may be in an endless loop' \
        'show b[9]; call slove(a)' 'did you mean `solve`' \
        'call add_one(b, n)' 'is a kernel' \
        'call main()' '`exec' \
        'call' 'expected a host function' \
        'solve(a, b, n, 0)' '`call solve(arguments)` runs it' \
        '{ call solve(a, b, n, 0) }' 'cannot be in a group' \
        'grid 4' 'chooses the sizes of its own launches'
    assert_events 'select(.event == "show") | .values[0]' 5
}

@test "why says which copy wrote a value that no kernel did" {
    play "$START" "$(solve RIGHT)" 'why b[5]'
    assert_says 'solve copied b[5] from scratch[5] after launch 2.'
    refute_contains 'No thread wrote'
}

@test "arguments take C++'s forms, and a pick keeps the code that ran after an edit" {
    cat >forms.cu <<'END'
#include <cstdint>
#define index 3
struct View { float *data; int cols; };
struct Point { float x; int id; };
enum class Sign { PLUS, MINUS };
__constant__ float gain;
__global__ void fill(Point *points, View view, float amount) { points[threadIdx.x] = {gain * view.data[view.cols] + amount, 7}; }
namespace lab {
template <class T> static T solve(View view, const float2 *pair, T *out, int8_t (*rows)[2], Sign sign, const char *text)
{
    Point *points;
    cudaMalloc(&points, 2 * sizeof(Point));
    fill<<<1, 2>>>(points, view, sign == Sign::MINUS ? -text[0] : text[0]);
    cudaMemcpy(out, points, sizeof(T), cudaMemcpyDeviceToDevice);
    cudaFree(points);
    return 0.5;
}
}
END
    printf '%s\n' '#!/bin/sh' 'sed -i "s/gain \*/2 * gain */" forms.cu' >editor
    chmod +x editor
    EDITOR=./editor record 'load "forms.cu"; float m[2][3] = i; float v[2] = 0; float o[1]; char q[2][2] = 0' \
        'symbol gain = 10' 'call lab::solve<float>({m, index}, v, o, q, Sign::MINUS, "A")' 'show o' \
        'edit "forms.cu"' 'pick 1' 'show points[1].x, points[1].id, gain'
    assert_shown '-35 -35 7 10'
    assert_contains 'lab::solve<float> returned 0.5.'
    assert_contains 'forms.cu has changed since it ran'
}

@test "a function opens files beside the script" {
    echo 40 >offset.txt
    record "$START" 'expect off' "$(solve READ)" 'show b[1]'
    assert_shown 43
}

@test "a picked launch has the memory that it had, also if the function would now do something else" {
    record "$START" 'expect off' "$(solve RANDOM)" 'show b[10]' 'pick 3' 'show values[10], scratch[10] - amount' \
        'pick 1' 'show out[10], in[10], count' 'pick all' 'show b[10]'
    local last
    last=$(jq 'select(.event == "show") | .values[0]' <<<"$output" | head -n 1)
    assert_shown "$last $last 21 20 10 100 $last"
}

@test "thousands of launches are listed in a few rows, and any can be picked" {
    play "$START" "$(solve MANY)" launches 'launches 5..6' 'pick 2001' 'show scratch[4]' 'pick last' 'show scratch[4]'
    assert_status 0
    assert_says '3, 5, ..., 2001 add_one<<<1, 32>>> solve.cu:50, 1000 times, stream 1'
    assert_says '6 add_amount<<<1, 64>>> helper.cu:12'
    assert_says 'values = scratch + 4 (float scratch[100]) count = 1 scratch[4] = 10'
    assert_says 'scratch[4] = 9'
}

@test "estimate and profile are about all of a call, or about the picked launch" {
    record "$START" "$(solve RIGHT)" estimate profile 'show global_store_requests' 'pick 1' estimate profile \
        'sweep block 32, 64' 'pick all' 'show b[2]'
    assert_shown '8 5'
    assert_events 'select(.event == "estimate") | [.launches[]?.kernel] | length' '2 0'
    assert_events "$LAUNCH"' | .counters.global_load_requests // empty' '8 4'
    assert_events 'select(.event == "sweep") | [.rows[].problem]' '[null,null]'
}

@test "a member of a group can be picked, and the arrays stay as the group left them" {
    record "$START" 'expect off; b = 0' '{ add_one<<<2, 64>>>(b, n); add_one<<<1, 32>>>(b, 8); add_one<<<2, 64>>>(b, n) }' \
        launches 'pick 2' 'show b[0], values[50], count' profile 'pick all' 'show b[0], b[50]' run 'show b[0]'
    assert_shown '2 1 8 3 2 3'
    assert_events 'select(.event == "launches") | [.launches[].grid[0]]' '[2,1,2]'
    assert_events "$LAUNCH"' | .counters.global_load_requests // empty' 1
}

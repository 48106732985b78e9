#!/usr/bin/env bats
# `why` on a NaN, an infinity and a long loop.

load ../support/helpers
load ../support/script-helpers

FILE=$BATS_TEST_DIRNAME/debugging/numerics.cu
DATA="load \"$FILE\"; float x[32] = i; float y[32]; float a[64] = i - 1; float b[64]"

line_of() {
    grep -n "// $1" "$FILE" | cut -d: -f1
}

assert_origins() {
    assert_events 'select(.event == "why") | .non_finite[] |
        [.origin, .operation // .element, .at.thread[0], .at.line]' "$1"
}

@test "a NaN leads to its division, and the infinity to an overflow in another thread" {
    record "$DATA" 'x[7] = 100; x[9] = 100' 'softmax<<<1, 32>>>(x, y)' 'why y[9]'
    assert_origins "[\"operation\",\"inf / inf\",9,$(line_of divides)] [\"operation\",null,9,$(line_of overflows)]"
    assert_events 'select(.event == "why") | .non_finite[1].inputs[] | [.element, .value]' '["x[9]",100]'
}

@test "a NaN in the input is followed through shuffles and shared memory, and a number has no origin" {
    record "$DATA" 'softmax<<<1, 32>>>(x, y)' 'why y[2]'
    assert_events 'select(.event == "why") | has("non_finite")' false
    record "$DATA" 'x[7] = NAN' 'softmax<<<1, 32>>>(x, y)' 'why y[2]' 'why total block 0'
    origin="[\"input\",\"x[7]\",7,$(line_of overflows)]"
    assert_origins "$origin $origin"
    play "$DATA" 'root<<<2, 32>>>(a, b, NAN)' 'why b[3]'
    assert_says 'The NaN was in the input: it is an argument of the launch'
}

@test "a NaN is followed through atomics to an earlier launch" {
    record "$DATA" 'float t[1] = 0' '{ root<<<2, 32>>>(a, b, 0); sum_up<<<2, 32>>>(b, t) }' 'why t[0]'
    assert_origins "[\"operation\",\"sqrt(-1)\",0,$(line_of root)]"
}

@test "the origin is the one iteration that made it, and not the infinities that were discarded" {
    record "$DATA" 'ratios<<<1, 32>>>(x, y, 6000)' 'why y[1]'
    assert_origins "[\"operation\",\"0 / 0\",1,$(line_of ratio)]"
    assert_events 'select(.event == "why") | .non_finite[0].variables[] | select(.name == "k") | .value' 5000
}

@test "a conversion to half can be the origin" {
    record "$DATA" 'x[7] = 100; half h[32] = 1' 'narrow<<<1, 32>>>(x, h)' 'why h[7]'
    assert_origins "[\"operation\",\"(half)100000\",7,$(line_of narrows)]"
}

@test "a loop's reads are summarised, and its counter is not named after the loop" {
    record "$DATA" 'long_sum<<<1, 32>>>(x, y, 100)' 'why y[1]' 'long_sum<<<1, 32>>>(x, y, 20000)' 'why y[1]'
    assert_events 'select(.event == "why") |
        [(.loops[] | .array, (.reads / 100 | round), .min, .max), .iterations_left_out, [.variables[].name]]' \
        '["x",1,0,31,null,["sum"]] ["x",200,null,null,true,["sum"]]'
}

@test "a write in the middle of a long loop is still followed" {
    record "$DATA" 'float p[200001] = i; float q[200001] = 1' 'staged<<<1, 32>>>(p, q, 200000)' 'why q[200000]'
    assert_events 'select(.event == "why") | [recurse(.inputs[]?) | [.element, .origin]]' \
        '[["q[200000]","write"],["q[100000]","write"],["p[100000]","input"],["q[100000]","input"]]'
}

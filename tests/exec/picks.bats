#!/usr/bin/env bats
# The names of a picked launch, and comparing it with a formula or a function.
# shellcheck disable=SC2016 # messages hold backticks

load ../support/helpers
load ../support/script-helpers

setup() {
    common_setup
    START="exec \"$BATS_TEST_DIRNAME/programs/picks.cu\""
}

MISMATCHES='select(.event == "launch") | .comparison.mismatches'
PRODUCT='a[i / n * n + t] * b[t * n + i % n]'

@test "expect compares a picked launch, by either name of the array" {
    record "$START" 'pick 1' "expect c = sum(t = 0..n - 1, $PRODUCT)" 'expect count = count[0] + 16' \
        "expect d_c = sum(t = 0..n - 2, $PRODUCT)" 'try expect c = a[i + 99]' 'expect count = 15'
    assert_status 1
    assert_events "$MISMATCHES" '0 0 16 1'
    assert_equal "$(grep -c 'also wrote d_count' <<<"$output")" 1
    assert_contains 'index 99 is outside'
}

@test "a formula reads the values from before the launch, and why goes to the mismatch" {
    play "$START" 'pick 2' 'expect output = 2 * output[i] + bias[0]' why \
        'expect output = (i == 2 ? 3 : 2) * output[i] + bias[0]'
    assert_says 'MISMATCH: 1 of 16'
    assert_says 'd_a[14] = 47, written by thread 2'
    assert_says "The host's result is 33."
    assert_says 'match: 16 of 16'
}

@test "a range leaves out the elements that the launch does not write" {
    record "$START" 'pick 5' 'expect part[0..1] = 7' 'expect part[0..2] = 7' 'expect part[0..0] = 7' \
        'try expect part[1..2] = 7' 'try expect part[0..7] = 7' 'expect off' 'expect d_part[0..2] = 7' \
        'pick 3' 'expect points[0..3].id = 4'
    assert_events "$MISMATCHES" '0 1 1 1 0'
    assert_contains 'must start at 0'
    assert_contains 'the last index'
}

@test "a comparison lasts after why has followed a NaN through earlier launches" {
    play "$START" 'pick 7' 'expect d_a[0..0] = 1' why why 'expect d_b[0..0] = 2'
    assert_equal "$(grep -c 'comes from launch 6' <<<"$output")" 2
    assert_says 'MISMATCH: 2 of 32'
}

@test "the reference of a picked launch may be the program's own function" {
    record "$START" 'pick 1' 'reference cpu_product(a, b, c, n)' 'ignore count' \
        'pick 2' 'reference cpu_twice(output, bias)'
    assert_events "$MISMATCHES" '1 0 1'
}

@test "expect asks for a pick, and the prompt's own arrays keep their own formulas" {
    record "$START" 'try expect c = 1' 'float own[2] = 0' 'pick 1' 'expect own = 3' 'expect count = 16' 'expect off' \
        '__global__ void three(float *to) { to[threadIdx.x] = 3; }' 'three<<<1, 2>>>(own)'
    assert_contains '`expect` looks at one launch, and there were 7'
    assert_events 'select(.event == "launch") | .comparison | [.elements, .mismatches]' '[1,0] [2,0]'
}

@test "parameters that point inside an allocation, and the fields of structs, are names" {
    record "$START" 'pick 2' 'show output, bias[0..1], size(output), nothing' \
        'pick 3' 'show points.x, matrix.width, matrix.elements[1]' \
        'expect points.x = matrix.elements[i]' 'expect points.id = matrix.width'
    assert_shown '29,31,47,35 5,6 4 0 8,9,10,11 4 9'
    assert_events "$MISMATCHES" '0 0'
    play "$START" 'pick 2' 'why output[1]' 'map bias reads' 'map sectors bias' 'pick 3' 'why points[1].x' \
        'map matrix.elements' 'map points.x'
    assert_status 0
    assert_says 'd_a[13] = 31, written by thread 1'
    assert_says 'No thread read bias[1..10].'
    assert_says 'reads d_b at line'
    assert_says 'd_points[3].x = 9, written by thread 1'
    assert_says 'No thread read matrix.elements[4..7].'
    assert_says 'One thread wrote each element.'
}

@test "an allocation never takes the name of another, and a clash with a parameter is explained" {
    record "$START" 'pick 4' 'show d_a[0], d_b[14], caller_d_a[14], caller_d_b[14]'
    assert_shown '56 47 47 14'
    assert_events 'select(.event == "pick") | .arguments[].value' 'd_c caller_d_a'
    assert_contains "the host code's d_b is \`caller_d_b\`"
}

@test "a member of a group is compared alone, and the group's results stay" {
    record '__global__ void next(int *to, const int *from) { *to = *from + 1; }' 'int from[1] = 5; int b[1] = 0' \
        '{ next<<<1, 1>>>(b, from); next<<<1, 1>>>(from, b); next<<<1, 1>>>(b, from) }' \
        'pick 2' 'expect to = b[0] + 1' 'show to' 'pick all' 'show from, b'
    assert_shown '7 7 8'
    assert_events "$MISMATCHES" 'null 0'
    assert_contains '`from` still means your array from'
}

@test "a formula for the prompt's own array is for the next launch, also after a pick" {
    record '__global__ void add(int *b, int k) { *b += k; }' 'int b[1] = 0' \
        '{ add<<<1, 1>>>(b, 1); add<<<1, 1>>>(b, 1) }' 'pick 1' 'expect b = 7' 'add<<<1, 1>>>(b, 5)'
    assert_status 0
    assert_events "$MISMATCHES" 'null 0'
}

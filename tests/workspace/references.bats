#!/usr/bin/env bats
# References in C++, in the kernel's own file, and static ones.

load ../support/helpers
load ../support/script-helpers

setup() {
    common_setup
    cp -R "$SOURCE_ROOT"/tests/workspace/references/. .
    chmod -R u+w .
}

# matches LINE...: the kernel gives 1, 3, 5 and 7, and so must the reference that the lines set.
matches() {
    play 'load "program.cu"' 'float out[4]' "$@" 'fill<<<1, 4>>>(out, {2, 1})'
    assert_status 0
    assert_contains '4 of 4'
}

@test "a static function of the kernel's file, with a struct by value and a default argument" {
    matches 'reference fill_host(out, {2, 1})'
    play 'load "program.cu"' 'float out[4]' 'reference fill_host(out, {2, 2})' \
        'fill<<<1, 4>>>(out, {2, 1})'
    assert_status 1
}

@test "a template in a namespace gets its type from the arrays, or from the call" {
    matches '__nv_bfloat16 in[4] = i + 0.5' 'reference scale(in, out, 2.0, 4)'
    matches 'float in[4] = i + 0.5' 'reference cpu::scale<float, 2>(in, out, 1, 4)'
}

@test "arrays pass as vectors and as int64_t, and make_float2 passes by value" {
    matches 'float in[4] = i' 'long long last[1] = 3' 'reference mixed(in, out, last, make_float2(2, -2))'
}

@test "a C++ file has overloads and a main, and its overrun has a line" {
    matches 'load "host.cpp"' 'reference ramp(out, 4)'
    play 'load "program.cu"' 'load "host.cpp"' 'float out[4]' 'reference ramp(out, 5)' \
        'fill<<<1, 4>>>(out, {2, 1})'
    assert_says 'host.cpp:6: error: the reference ramp used out[4], but out has 4 elements'
    # The cache now has the build of another folder.
    mkdir ../copy && cp -R . ../copy && cd ../copy
    run "$CUDALEARN" run s.cul --backend sim
    assert_says 'host.cpp:6: error'
}

@test "a static C function takes a struct that holds an array" {
    matches 'load "host.c"' 'reference ramp_of({out, 4}, 2)'
}

@test "a .cu file that is loaded later does not replace a reference in a file of host code" {
    play 'load "host.c"' 'load "program.cu"' 'float out[4] = 0' 'reference fill_host(out)' \
        'fill<<<1, 1>>>(out, {0, 99})'
    assert_status 0
}

@test "arrays of another type, and device functions, are refused" {
    refuses 'load "program.cu"; load "host.cpp"; load "host.c"; double d[4]' \
        'reference ramp(d, 4)' 'no matching function for call to' \
        'reference ramp_of(d, 4)' 'it was not given such a struct' \
        'reference of_thread()' 'there is no host function'
}

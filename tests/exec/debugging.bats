#!/usr/bin/env bats
# Looking for a mistake in a whole program: `why` across launches, --debug, and failed builds.
# shellcheck disable=SC2016 # messages hold backticks

load ../support/helpers
load ../support/script-helpers
load ../support/terminal-helpers

setup() {
    common_setup
    command -v nvcc >/dev/null || skip 'needs nvcc'
    export NANS=$BATS_TEST_DIRNAME/programs/nans.cu
}

teardown() {
    term kill-server 2>/dev/null || true
}

# ask MODE LINE...: with the last launch of nans.cu picked.
ask() {
    play "exec \"$NANS\" -- $1" 'pick last' "${@:2}"
    assert_status 0
}

@test "why follows a NaN to the launch that made it, and the pick stays" {
    ask swap 'why next[0]' 'show step'
    assert_says 'That NaN comes from launch 2 (spread). `pick 2` goes there.'
    assert_says 'The NaN was first made by 0 / 0'
    assert_says 'step = 10'
    ask swap 'why next[8]'
    assert_says 'The first NaN comes from launch 2 (spread)'
    ask swap 'why next[12]'
    refute_contains NaN
}

@test "why follows a NaN through copies, and past another that the host gave" {
    ask copy 'why next[1]' 'why old[0]'
    assert_equal "$(grep -c 'That NaN comes from launch 2' <<<"$output")" 2
    refute_contains 'from the host'
}

@test "why says that a NaN came from the host" {
    ask host 'why next[0]'
    assert_says 'That NaN came from the host: host code or a library call put it in d_a[0] before launch 5.'
    refute_contains 'may have computed'
    ask through 'why bodies[0].x'
    assert_says 'in d_bodies[0] before launch 4. The host may have computed it'
    assert_says 'The first infinity comes from launch 3 (move)'
}

@test "why follows a field's NaN to one launch, and its infinity to an earlier one" {
    ask structs 'why bodies[1].x'
    assert_says 'That NaN comes from launch 6 (move)'
    assert_says 'That infinity comes from launch 3 (move)'
    assert_says 'first made by 1e+30 * 1e+30'
}

@test "--debug opens the prompt with no finding too, and keeps the program's status" {
    run "$CUDALEARN" exec "$NANS" --debug -- status <<<'show step'
    assert_status 3
    assert_says 'The program ended with no finding. `launches` lists what it ran, `pick N` chooses'
    assert_says 'step = 10'
    refute_contains Ctrl-D
}

@test "--debug reads the terminal when the program's input is a pipe" {
    SHELL=/bin/sh term new-session -d -x 80 -y 24 \
        'echo 20 | "$CUDALEARN" exec "$NANS" --debug -- swap; echo ended with $?; read -r _'
    see '^cuda>'
    enter 'show step * 111'
    see 1110
    term send-keys C-d
    see 'ended with 0'
}

@test "a failed build names what replaced a removed name, and leaves no launches" {
    nvcc --version | grep -qE 'release (1[3-9]|[2-9][0-9])' || skip 'needs CUDA 13'
    echo 'int main() { cudaThreadExit(); }' >function.cu
    echo 'int main() { return cudaDeviceProp().memoryClockRate; }' >field.cu
    echo 'namespace thrust {} struct Twice : thrust::unary_function<int, int> {};' >base.cu
    printf '%s\n' '#include <cuda_runtime.h>' 'int main() { return cudaDeviceProp().clockRate; }' >host.cpp
    refuses "exec \"$NANS\" -- swap" \
        'exec "function.cu"' 'CUDA 13 removed it, so use cudaDeviceReset' \
        launches 'function.cu did not run, so it has no launches' \
        'pick 1' 'function.cu did not run' \
        'exec "field.cu"' 'cudaDeviceGetAttribute(&value, cudaDevAttrMemoryClockRate, device)' \
        'exec "base.cu"' 'delete this base class' \
        'exec "host.cpp"' 'cudaDevAttrClockRate'
    echo 'struct Chip {}; int main() { return Chip().clockRate; }' >own.cu
    refuses '' 'exec "own.cu"' 'has no member "clockRate"'
    refute_contains 'CUDA 13'
}

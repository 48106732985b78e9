#!/usr/bin/env bats
# The simulator's findings and counters. The cases, and what each must give, are in checkers/.

load ../support/helpers
load ../support/vector-helpers

judge() {
    run "$BATS_TEST_DIRNAME/checkers/judge" "$CUDALEARN" "$BATS_TEST_DIRNAME/checkers/$1" "${@:2}"
    assert_status 0
}

@test "bad addresses are named, the same way on any number of threads" {
    judge addresses.cu --repeat 1
}

@test "races are named, the same way on any number of threads" {
    judge races.cu --repeat 2
}

@test "undefined values, wrong barriers and masks, and hangs are named" {
    judge undefined.cu --repeat 1
}

@test "correct kernels give no finding, and one result on any number of threads" {
    judge right.cu --repeat 2
}

@test "the mistakes that learners make in textbook kernels are named, and their echoes are not" {
    judge textbook-wrong.cu --repeat 1
}

@test "textbook kernels give no finding" {
    judge textbook-right.cu --repeat 1
}

@test "correct kernels are right with the checks off" {
    judge textbook-right.cu --unchecked
    judge right.cu --unchecked
}

judge_with_vectors() {
    use_vectors "$1"
    judge addresses.cu
    judge races.cu
}

@test "the findings are the same with vector instructions: avx512" {
    judge_with_vectors avx512
}

@test "the findings are the same with vector instructions: avx2" {
    judge_with_vectors avx2
}

@test "the findings are the same with vector instructions: baseline" {
    judge_with_vectors baseline
}

@test "the findings are the same with vector instructions: none" {
    judge_with_vectors none
}

@test "counters have the values worked out by hand" {
    judge counters.cu --repeat 1
}

@test "a schedule changes a racy kernel's answer, the same way each time" {
    cat >racy.cu <<'KERNEL'
__global__ void count(int *total) { *total += 1; }
KERNEL
    totals() {
        for schedule in 1 2 3 4 5 6; do
            printf 'load "racy.cu"\nset schedule %s\nint t[1] = 0\ncount<<<8, 128>>>(t)\nsave t "t.txt"\n' \
                "$schedule" | "$CUDALEARN" run - --backend sim >/dev/null
            cat t.txt
        done
    }
    first=$(totals) || true
    [ "$(sort -u <<<"$first" | wc -l)" -gt 2 ]
    [ "$(totals)" = "$first" ]
}

@test "an instruction that the simulator lacks is refused by name and line, before the launch" {
    cat >odd.cu <<'KERNEL'
__global__ void odd()
{
    printf("started\n");
    asm volatile("tensormap.replace.tile.rank.global.b1024.b32 [%0], 1;" ::"l"(1024L));
}
KERNEL
    run "$CUDALEARN" run - --backend sim <<<$'load "odd.cu"\nodd<<<1, 1>>>()'
    assert_status 3
    assert_contains "odd.cu:4"
    assert_contains "tensormap.replace"
    refute_contains "started"
}

@test "endless output is cut, and the largest grid is refused" {
    cat >much.cu <<'KERNEL'
__global__ void much() { printf("%4000d\n", 1); }
KERNEL
    run "$CUDALEARN" run - --backend sim --format json <<<$'load "much.cu"\nmuch<<<20, 32>>>()\nmuch<<<2147483647, 1024>>>()'
    assert_status 3
    assert_contains "printed more than 1 MiB"
    assert_contains "at most 4194304 blocks"
    [ "${#output}" -lt 1100000 ]
}

@test "grid.sync() orders accesses, and a block that skips it is named" {
    judge grid-barriers.cu --repeat 1
}

@test "launches from a kernel follow CUDA's rules of order and memory" {
    judge children.cu
}

#!/usr/bin/env bats
# Whole programs with graphs and memory pools.

load ../support/helpers
load ../support/program-helpers

@test "every status of graphs, pools and the rarer calls is the one that an H200 gave" {
    [ "$(cuda_version)" -ge 1300 ] || skip "the recording needs CUDA 13"
    for section in $(in_programs graph-statuses.cu); do
        in_programs graph-statuses.cu -- "$section" 2>/dev/null || true
    done >printed
    diff "$PROGRAMS/graph-statuses.out" printed
}

@test "each mistake with a graph is named once at its line, and right graphs have no finding" {
    check_cases graphs.cu
}

@test "the advice for a missing edge fits the way in which the graph was made" {
    run --separate-stderr in_programs graphs.cu -- missing_edge
    assert_says "twice read a[0], and fill on line"
    assert_says "cudaGraphAddDependencies"
    run --separate-stderr in_programs graphs.cu -- forked_too_early
    assert_says "A captured graph has edges only along each stream"
}

@test "the timeline shows what is captured, and each launch of the graph" {
    run --separate-stderr in_programs graphs.cu --timeline -- captured_branches
    assert_says "twice<<<1, 64>>> captured in stream 2"
    assert_says "cudaGraphLaunch a graph of 4 nodes in stream 1"
    assert_equal "$(report 'map(.kernel // empty) | join(" ")')" "fill twice twice step"
}

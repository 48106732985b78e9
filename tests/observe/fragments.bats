#!/usr/bin/env bats
# `profile` counts a wmma load or store as Nsight Compute does. fragments/record makes the table.

load ../support/helpers
load ../support/script-helpers

@test "wmma loads and stores have the wavefronts, requests and sectors that a GPU has" {
    local table=$BATS_TEST_DIRNAME/fragments/nsight.tsv
    record "load \"$BATS_TEST_DIRNAME/fragments/fragments.cu\"" 'int memory[1 << 14] = 0; set checks off' \
        "$(awk '!/^#/ { print "profile " $1 "<<<1, 32>>>(memory, memory, " $2 ", 0)" }' "$table")"
    assert_status 0
    jq -r '.counters | [.shared_load_wavefronts, .shared_store_wavefronts, .global_load_requests,
        .global_store_requests, .global_load_sectors, .global_store_sectors] | @tsv' <<<"$output" >counted
    [ "$(wc -l <counted)" -gt 50 ]
    diff <(grep -v '^#' "$table") <(grep -v '^#' "$table" | cut -f 1,2 | paste - counted)
}

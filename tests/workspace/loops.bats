#!/usr/bin/env bats
# `for` loops of launches.
# shellcheck disable=SC2016 # messages hold backticks

load ../support/helpers
load ../support/script-helpers

LOAD="load \"$SOURCE_ROOT/tests/workspace/data/kernels.cu\""
SORT='for (int length = 2; length <= n; length *= 2)
    for (int gap = length / 2; gap > 0; gap >>= 1) {
        bitonic<<<1, n>>>(a, gap, length);
    }'

@test "nested loops over several lines are one group, with one heading and one event" {
    statements=("$LOAD" 'int n = 64, a[n] = i * 27 % n; expect a = i' "$SORT")
    play "${statements[@]}" "estimate $SORT" profile
    assert_status 0
    assert_says '21 launches of bitonic, each of 1 block x 64 threads = 64 threads'
    assert_says 'bitonic<<<1, 64>>>, 21 times'
    record "${statements[@]}"
    assert_events 'select(.event == "launch") | .comparison.passed, (.launches | length, .[2].iteration)' \
        'true 21 length = 4, gap = 1'
}

@test "a loop may be in a group, swap two arrays and use its file's constants; run counts again" {
    record "$LOAD" 'int a[8] = i + 1, b[8] = 0, most = 8; expect b = sum(k = 0..i, a[k]); ignore a' \
        '{ scan_step<<<1, 8>>>(a, b, 1)' \
        '  for (int gap = 2, t = 1; gap < min(most, WIDTH); gap += gap, ++t)' \
        '      scan_step<<<1, 8>>>(t % 2 ? b : a, t % 2 ? a : b, gap) }' 'most = 4; run'
    assert_events 'select(.event == "launch") | .comparison.passed, (.launches | length)' 'true 3 false 2'
}

@test "a mistake that many launches make is reported once, with the first of them" {
    record "$LOAD" 'int a[8] = 0' 'for (int gap = 2; gap < 32; gap *= 2) bitonic<<<1, 8>>>(a, gap, 0)'
    assert_status 1
    assert_events 'select(.event == "launch") | (.findings | length), .note' \
        '1 This first happened in launch 3, with gap = 8.'
}

@test "a loop that is endless, empty or not of launches is refused before anything runs" {
    launch='bitonic<<<1, 1>>>(a, 0, 0)'
    refuses "$LOAD; int a[1] = 0, n = 1" \
        "for (int k = 0; k < 8; k *= 2) $launch" 'never ends: it stays at k = 0' \
        "for (;;) $launch" 'never ends' \
        "for (int k = 0; k >= 0; k++) $launch" 'after 10000 launches' \
        "for (int k = 0; k < 2; k = 1 - k) for (int j = 0; j < 0; j++) $launch" 'iterations' \
        "for (int k = 8; k < 8; k++) $launch" 'launches nothing' \
        "for (int k = 0; k < a[0]; k++) $launch" 'cannot read an array' \
        "for (int k = 0; k < 8; n++) $launch" '`n` is not one' \
        'for (int k = 0; k < 1; k++) a[k] = 0' 'holds only launches'
}

@test "an exported loop is a loop, so that it follows the numbers that it is given" {
    play "$LOAD" 'int n = 16, a[n] = i + 1, b[n] = 0; expect a = sum(k = 0..i, a[k]); ignore b' \
        'for (int gap = 1, t = 0; gap < n; gap *= 2, t++) scan_step<<<1, n>>>(t % 2 ? b : a, t % 2 ? a : b, gap)' \
        'export "main.cu"; export library scan'
    assert_status 0
    grep -qE 'for \(int (gap\w*) = 1, t\w* = 0; \1 < n' scan.cu
    run "$CUDALEARN" exec --backend sim main.cu
    assert_status 0
    assert_contains 'a: 16 of 16 match'
}

#!/usr/bin/env bats
# The estimate in `time`, `profile`, `sweep` and `roofline`.
# shellcheck disable=SC2016 # backquotes are part of the messages

load ../support/helpers
load ../support/script-helpers

setup() {
    common_setup
    cp "$BATS_TEST_DIRNAME/problems.cu" k.cu
    START=('load "k.cu"' 'int n = 1 << 16' 'float a[n] = 0.25' 'float b[n] = 0')
}

@test "with no GPU, time gives a labelled estimate and no time event" {
    record "${START[@]}" 'time copy<<<1, 32>>>(a, b, n)' 'estimate copy<<<1, 32>>>(a, b, n)'
    assert_status 0
    assert_events .event 'estimate estimate'
    assert_equal "${lines[0]}" "${lines[1]}"
    play "${START[@]}" 'time copy<<<1, 32>>>(a, b, n)'
    assert_says 'model h100; typical error'
}

@test "profile names a small grid, doubles, a hot atomic and spills, but not their near misses" {
    record "${START[@]}" 'profile copy<<<1, 32>>>(a, b, n)' 'profile copy<<<256, 256>>>(a, b, n)' \
        'profile decay<double><<<256, 256>>>(a, b)' 'profile decay<float><<<256, 256>>>(a, b)' \
        'profile precise_sum<<<256, 256>>>(a, b)' \
        'profile tally<<<256, 256>>>(a, b, 0)' 'profile tally<<<256, 256>>>(a, b, n - 1)' \
        'profile crowded<8><<<4, 256>>>(a, b)' 'profile crowded<1><<<4, 256>>>(a, b)'
    assert_status 0
    assert_events '[.bottlenecks[] | select(.kind != "too-few-blocks" or .ideal > 4000) | [.kind, .line]]' \
        '[["too-few-blocks",null]] [] [["accidental-doubles",12]] [] [] [["hot-atomic",28]] [] [["spills",null]] []'
    assert_events 'select(.kernel == "crowded<1>") | [.previous.spilled_bytes > 100, .estimate.spilled_bytes]' '[true,0]'
}

@test "profile ranks lines by their time, and not by their instructions" {
    record "${START[@]}" 'profile two_costs<<<256, 256>>>(a, b, n)'
    assert_events '.line_counters | [max_by(.estimated_seconds).line, max_by(.instructions).line]' '[47,46]'
    assert_events '[.estimate.lines[0].line, .bottlenecks[0].line]' '[47,47]'
}

@test "profile compares only with the latest profile of the same job" {
    record "${START[@]}" 'float c[64] = 0' 'profile copy<<<1, 32>>>(a, b, n)' \
        'profile decay<float><<<256, 256>>>(a, b)' 'profile copy<<<2, 32>>>(a, c, 64)' \
        'profile copy<<<256, 256>>>(a, b, n)' 'profile decay<double><<<256, 256>>>(a, b)' \
        'profile decay<float><<<256, 256>>>(b, a)'
    assert_events '[.previous.kernel, .previous.grid[0]]' \
        '[null,null] [null,null] [null,null] ["copy",1] ["decay<float>",256] ["decay<float>",256]'
    play "${START[@]}" 'profile copy<<<1, 32>>>(a, b, n)' 'profile copy<<<256, 256>>>(a, b, n)'
    grep -Eq 'Since copy<<<1, 32>>>: estimate [0-9]+ us -> [0-9.]+ us' <<<"$output"
}

@test "profile samples a large launch, and says when it did not run all of it" {
    record "${START[@]}" 'profile spin<<<256, 256>>>(b, 4000)' 'show b[n - 1]' \
        'profile spin<<<256, 256>>>(b, 100000)' 'show b[n - 1]' 'show flops'
    assert_shown '4000 4000 6553600000'
    assert_events 'select(.event == "launch") | [.sampled, .finished, .checked, .counters.global_store_requests]' \
        '[true,true,true,2048] [true,false,false,2048]'
    assert_says 'only a sample ran'
    record "${START[@]}" 'profile all spin<<<256, 256>>>(b, 4000)'
    assert_events '[.sampled, .finished, .counters.flops]' '[false,true,262144000]'
}

@test "a launch with a mistake is profiled without an estimate" {
    record "${START[@]}" 'profile copy<<<1, 32>>>(a, b, n + 1)'
    assert_status 1
    assert_events '[.findings[0].kind, .estimate, .counters.global_load_requests]' '["out-of-bounds",null,2048]'
}

@test "a group's earlier launches run only if a later one's time depends on them" {
    record "${START[@]}" 'estimate { spin<<<256, 256>>>(b, 1000000); copy<<<256, 256>>>(b, a, n) }' \
        'estimate { spin<<<1, 32>>>(b, 5000); spin_as_told<<<1, 32>>>(b) }' \
        'estimate { spin<<<1, 32>>>(b, 5000); spin<<<1, 32>>>(a, (int)b[0]) }'
    assert_status 0
    assert_events '.launches[1].flops' '0 160000 160000'
}

@test "sweep charts estimated times, and can keep the grid" {
    record "${START[@]}" 'rows<<<16, 128>>>(a, b, 4096)' 'sweep block 32..256' 'sweep block 32..256 keep grid'
    assert_events 'select(.event == "sweep") | [.best, .model, [.rows[] | .grid[0]], [.rows[] | .problem == null]]' \
        '[128,"h100",[64,32,16,8],[false,false,true,false]] [256,"h100",[16,16,16,16],[true,true,true,true]]'
    output=${lines[-1]} assert_events '.series[2] | [.name, .values == (.values | sort | reverse)]' \
        '["estimated time (us)",true]'
    play "${START[@]}" 'sweep block 32..256 rows<<<16, 128>>>(a, b, 4096)'
    assert_says 'add `keep grid`'
    refuses "$(printf '%s\n' "${START[@]}")" 'sweep grid 1..2 keep grid' 'goes only with `sweep block`'
}

@test "a sweep of a huge launch only samples, and says so" {
    play "${START[@]}" 'sweep block 128, 256 spin<<<256, 256>>>(b, 1000000)'
    assert_status 0
    assert_says 'nothing was checked'
    assert_says 'is the fastest'
}

@test "the roofline has each version once, under its own roof" {
    record "${START[@]}" 'estimate copy<<<256, 256>>>(a, b, n)' 'profile decay<double><<<256, 256>>>(a, b)' \
        'estimate copy<<<256, 256>>>(a, b, n)' 'roofline decay<float><<<256, 256>>>(a, b)' \
        'roofline clear' 'roofline spin<<<256, 256>>>(b, 10000)'
    assert_events 'select(.event == "roofline") | [.points[] | [.kernel, .unit, .gflops > 0, .share < 1]]' \
        '[["decay<double>","fp64",true,true],["copy","fp32",false,true],["decay<float>","fp32",true,true]] [["spin","fp32",true,true]]'
    # 132 multiprocessors with 128 lanes at 1.98 GHz, and two operations in a multiply-add.
    output=${lines[-1]} assert_events '.peak_gflops.fp32 / (132 * 128 * 1.98 * 2) | . > 0.95 and . <= 1' true
    play "${START[@]}" 'estimate decay<double><<<256, 256>>>(a, b)' 'save roofline "r.svg"'
    python3 -c 'import xml.dom.minidom as m; m.parse("r.svg")'
    grep -q 'decay&lt;double&gt;' r.svg
    play "${START[@]}" 'int g = 1' "$(for g in 1 2 4 8 16 32 64 128 256; do echo "roofline decay<double><<<$g, 256>>>(a, b)"; done)"
    assert_equal "$(tac <<<"$output" | sed '/^Roofline/q' | awk 'length > 79 || NR > 22')" ''
}

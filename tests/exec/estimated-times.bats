#!/usr/bin/env bats
# Events that measure estimated time, --profile, and looking into a program's launches.
# shellcheck disable=SC2016,SC2154 # messages hold backticks, and bats sets $stderr

load ../support/helpers
load ../support/program-helpers

# holds CONDITION: a jq condition on what the program printed.
holds() {
    jq -e "$1" <<<"$output" >/dev/null || { echo "does not hold: $1" >&2 && return 1; }
}

@test "events measure a GPU's times, and the program says so once" {
    run --separate-stderr in_programs times.cu -- events
    assert_status 0
    assert_says 'The times between events are estimates for an NVIDIA H100'
    assert_equal "$(grep -c 'between events' <<<"$stderr")" 1
    # 4 MiB over PCIe 5 take about 80 us.
    holds '.pinned > 70 and .pinned < 100 and .pageable > 3 * .pinned'
    holds '.dense > 2 and .dense < 10 and .strided > 1.1 * .dense'
    holds '(.repeated / .dense - 300 | fabs) < 0.1'
    holds '.small_side_by_side < 0.6 * .small_in_order and .copies_both_ways < 0.6 * .copies_in_order'
    holds '(.copies_one_way / .copies_in_order - 1 | fabs) < 0.01 and .steps == 1'
    local first=$output
    run --separate-stderr in_programs times.cu --threads 1 --no-checks -- events
    assert_equal "$output" "$first"
}

@test "events around long host code give its time" {
    run --separate-stderr in_programs times.cu -- host
    assert_status 0
    holds '.busy >= 20000 and .idle == 1'
}

@test "--profile ends with a table, and --svg draws the streams" {
    run --separate-stderr in_programs times.cu --model h200 --svg "$PWD/t.svg" -- events
    assert_status 0
    assert_says 'times.cu: an estimated'
    assert_says 'copy to device, pageable'
    assert_equal "$(report '.[-1] | [.event, .model, .seconds < .busy_seconds]')" '["timeline","h200",true]'
    assert_equal "$(report '.[-1].rows | map({(.name): .calls}) | add | [.copy, .spin, .["copy to host"]]')" '[302,4,2]'
    assert_equal "$(report '.[-1].calls | map(.stream) | unique')" '[0,1,2]'
    grep -q '>stream 2<' t.svg
}

@test "options that cannot be followed are refused before the program runs" {
    echo notes >notes.svg
    run -2 in_programs times.cu --svg "$PWD/notes.svg" -- events
    assert_equal "$(cat notes.svg)" notes
    run -2 in_programs times.cu --model gt200 -- events
    assert_contains 'there is no model'
    run -2 "$CUDALEARN" exec "$PROGRAMS/times.cu" --profile --backend gpu
    assert_contains 'is for the simulator'
}

# at_prompt LINE...: the lines' events, in the folder of the programs.
at_prompt() {
    printf '%s\n' "$@" | (cd "$PROGRAMS" && "$CUDALEARN" run - --backend sim --format json) >"$BATS_TEST_TMPDIR/report"
}

SHOWN='map(select(.event == "show") | .values | map(tostring) | join(",")) | join(" ")'

@test "a picked launch has its variables, managed memory and tables of pointers" {
    at_prompt 'exec "times.cu" -- tables < 10' 'pick 2' 'show sums, weights[1], calls' 'why sums[1]' \
        'pick 1' 'show sums' 'pick 3' 'show sums, calls'
    assert_equal "$(report "$SHOWN")" '2024,35 2 4 1011,11 3039,74 6'
    assert_equal "$(report 'map(select(.event == "pick"))[0].arguments | map(.name + "=" + .value)')" \
        '["table.rows=rows","table.width=3","sums=sums"]'
}

@test "a launch whose inputs were not kept is reached by running those before it" {
    at_prompt 'exec "times.cu" -- steps' 'pick 40' 'show next[0], even[31], last[32]' 'pick 2' 'show odd[0]' \
        'pick all' estimate profile
    assert_equal "$(report "$SHOWN")" '40 39 0 2'
    assert_equal "$(report 'map(select(.event == "estimate").launches | length)')" '[40]'
    assert_equal "$(report 'map(select(.event == "timeline").rows[].calls) | sort')" '[2,40,40]'
}

@test "the host's writes to managed memory reach a launch that is picked from a long series" {
    at_prompt 'exec "times.cu" -- managed' 'pick 300' 'show values[0], values[300]' \
        'pick 301' 'show values[0], values[1]' 'pick 600' 'show values[0], values[300]'
    assert_equal "$(report "$SHOWN")" '300 299 1 1 300 300'
}

@test "a command that needs one launch of a program asks for a pick" {
    run at_prompt 'exec "times.cu" -- tables < 10' 'why sums[0]'
    assert_status 2
    output=$(report 'map(select(.event == "error"))[0].message') assert_contains 'there were 3; `launches` lists them'
}

@test "--debug stops at the first finding, with its launch picked" {
    # The program reads ahead in its input, so the statements come once it has stopped.
    mkfifo input
    in_programs times.cu --debug -- tables <input >out 2>errors &
    {
        echo -5
        until grep -q 'Launch 2' out; do
            kill -0 $! || break
            sleep 0.1
        done
        printf '%s\n' 'show weights[1]' launches
    } >input
    wait $! || status=$?
    assert_status 1
    grep -q 'out-of-bounds read' errors
    output=$(cat out)
    assert_contains 'round 1'
    refute_contains 'round 2'
    assert_contains 'Launch 2 of 2: weigh<<<1, 2>>>'
    assert_contains 'weights[1] = 2'
}

#!/usr/bin/env bats
# Launches that whole programs repeat. One that is skipped takes 0 seconds.

load ../support/helpers
load ../support/program-helpers

after_case() {
    assert_equal "$1 runs $(report 'map(select(.event == "launch" and .seconds > 0)) | length')" \
        "$1 $(grep '^runs' <<<"$output")"
}

@test "a launch is skipped only if nothing that it reads has changed, and leaves the same values" {
    check_cases repeats.cu
}

@test "a skipped launch prints its output again" {
    run in_programs repeats.cu -- output_is_printed_each_time
    assert_equal "$(grep -c '^hello 4$' <<<"$output")" 10
}

@test "the values are the same without the checks" {
    for name in nothing_changes output_is_overwritten total_is_cleared atomics_accumulate \
        small_launches_on_a_large_allocation; do
        run in_programs repeats.cu --no-checks -- "$name"
        assert_status 0
    done
}

#!/usr/bin/env bats
# `help`, `explain`, and the reference page that is made from the table of commands.

load helpers
load script-helpers

KERNEL_KINDS=(out-of-bounds misaligned invalid-pointer uninitialized-read race barrier-divergence
    warp-mask assert divide-by-zero hang)
HOST_KINDS=(copy-size copy-direction double-free use-after-free leak invalid-launch missing-sync)

# example KIND Wrong|Right: that block of the kind's page.
example() {
    sed -n "\|^// $2:|,/^\`\`\`/p" "$SOURCE_ROOT/explain/$1.md" | sed '$d'
}

assert_fits_screen() {
    assert_status 0
    assert_equal "$(awk 'length > 80 || NR > 23' <<<"$output")" ''
}

@test "every kind of finding has a page that fits a screen" {
    for kind in "${KERNEL_KINDS[@]}" "${HOST_KINDS[@]}"; do
        run "$CUDALEARN" explain "$kind"
        assert_fits_screen
        [[ $output == *"$kind"*'// Wrong: '*'// Right: '* ]]
    done
    run "$CUDALEARN" explain rase
    assert_status 2
    assert_contains 'did you mean'
}

@test "each wrong kernel gives the finding of its page, and each right one none" {
    statements=()
    for kind in "${KERNEL_KINDS[@]}"; do
        statements+=('reset; set budget 100000' "$(example "$kind" Wrong)" explain
            'reset' "$(example "$kind" Right)")
    done
    record "${statements[@]}"
    assert_status 1
    assert_events '.id // (.findings | map(.kind) | unique | tojson)' \
        "$(for kind in "${KERNEL_KINDS[@]}"; do echo "[\"$kind\"] $kind []"; done | paste -sd ' ')"
}

@test "help fits a screen, as a list and for each command" {
    play help
    assert_fits_screen
    record help
    for name in $(jq -r '.topics[].name' <<<"$output"); do
        play "help $name"
        assert_fits_screen
        assert_contains Example:
    done
}

@test "docs/commands.md is current; make docs writes it anew" {
    "$SOURCE_ROOT/build-aux/describe-commands" "$CUDALEARN" | diff - "$SOURCE_ROOT/docs/commands.md"
}

# For the tests of whole programs. nvcc is slow, so each program in tests/exec/programs serves many.
# shellcheck disable=SC2154,SC2034 # bats sets $stderr, and assert_contains reads $output

PROGRAMS=$SOURCE_ROOT/tests/exec/programs

# The folder is part of a build's key, so they are all built from one.
in_programs() {
    (cd "$PROGRAMS" && "$CUDALEARN" exec --backend sim --report "$BATS_TEST_TMPDIR/report" "$@")
}

# report FILTER: what jq makes of the list of the last run's events.
report() {
    jq -rcs "$1" "$BATS_TEST_TMPDIR/report"
}

findings() {
    report '.[].findings[]? | "\(.line) \(.kind)"'
}

assert_equal() {
    [ "$1" = "$2" ] || { printf 'got:\n%s\nnot:\n%s\n' "$1" "$2" >&2 && return 1; }
}

# Text is wrapped to the terminal.
assert_says() {
    local output
    output=$(tr -s ' \n' ' ' <<<"$stderr")
    assert_contains "$1"
}

# check_cases FILE [OPTION...]: runs each CASE of a program that uses include/cases.h. It must have
# the findings that its comments name, and no others. A function after_case may test more.
check_cases() {
    local name names expected
    names=$(sed -n 's/^CASE(\(.*\))$/\1/p' "$PROGRAMS/$1")
    [ -n "$names" ]
    for name in $names; do
        expected=$(grep -n "// $name: " "$PROGRAMS/$1" | sed 's/:.*: / /')
        run in_programs "$@" -- "$name"
        assert_equal "$name $(findings)" "$name $expected"
        assert_status "$(grep -qvE '^$| leak$' <<<"$expected" && echo 1 || echo 0)"
        refute_contains "Assertion"
        refute_contains "warning"
        if declare -F after_case >/dev/null; then after_case "$name"; fi
    done
}

#!/usr/bin/env bats
# The examples in the README and the docs do what the pages show.
# shellcheck disable=SC2016 # the backticks are Markdown

load ../support/helpers

EXAMPLES=$BATS_TEST_DIRNAME/examples.py

# Runs the examples of a page that has the arguments as its lines.
run_page() {
    printf '%s\n' "$@" >page.md
    run "$EXAMPLES" page.md
}

@test "every example on every page runs, and prints what the page shows" {
    shopt -s globstar
    for page in "$SOURCE_ROOT"/{README.md,CONTRIBUTING.md,docs/**/*.md}; do
        [[ $page != */reference/commands.md ]] || continue # it has its own test
        (cd "$(mktemp -d -p .)" && "$EXAMPLES" "$page") >>results || true
    done 2>errors
    cat errors results
    [ ! -s errors ]
    run -1 grep FAILED results
    [ "$(grep -c ': passed$' results)" -ge 15 ]
}

# This page is made from the help texts. They have no marks, and their examples share a few names.
@test "every example on the page of commands runs" {
    cp "$BATS_TEST_DIRNAME"/command-examples/* .
    awk '/^## / { command = $2 }
         /^```cudalearn/ {
             if (command ~ /^(next|back|exercise|check|hint|solution|edit)$/)
                 print "<!-- setup: lesson increment 2" (command ~ /check|hint|solution/ ? "; exercise" : "") " -->"
             else
                 while ((getline line <"setup.cul") > 0) print "<!-- setup: " line " -->"
             close("setup.cul")
             if (command ~ /^(time|compare)$/) print "<!-- needs: gpu -->"
             if (command ~ /^(exec|call|timeline)$/) print "<!-- needs: nvcc -->"
         }
         { print }' "$SOURCE_ROOT/docs/reference/commands.md" >commands.md
    EDITOR=true run -0 "$EXAMPLES" commands.md
    [ "$(grep -c ': passed$' <<<"$output")" -ge 50 ]
}

@test "an example fails if its output has a different, a missing or an extra line" {
    run_page '```console' 'cuda> int n = 6' 'cuda> n * 7' 'n * 7 = 42  (int)' '$ seq 2' 1 2 '```'
    assert_status 0
    run_page '```console' 'cuda> 6 * 7' '6 * 7 = 43  (int)' '```'
    assert_status 1
    assert_contains 'page.md:1: FAILED'
    run_page '```console' '$ seq 2' 1 '```'
    assert_status 1
    run_page '```console' '$ seq 2' 1 2 3 '```'
    assert_status 1
}

@test "three dots stand for any lines, and the other lines must keep their order" {
    run_page '```console' '$ seq 9' 1 ... 5 ... '```'
    assert_status 0
    run_page '```console' '$ seq 9' ... 5 ... 4 ... '```'
    assert_status 1
}

@test "an example that shows no output fails on an error" {
    run_page '```cudalearn' 'show nothing' 'int n = 1' '```'
    assert_status 1
    run_page '```sh' 'cudalearn --no-such-option' 'true' '```'
    assert_status 1
}

@test "an example starts empty, unless it has a setup or continues the one before" {
    local first=('<!-- setup: int n = 6 -->' '```cudalearn' 'int m = n + 1' '```')
    run_page "${first[@]}" '<!-- continues -->' '```console' 'cuda> m * n' 'm * n = 42  (int)' '```'
    assert_status 0
    run_page "${first[@]}" '```console' 'cuda> m * n' 'm * n = 42  (int)' '```'
    assert_status 1
}

@test "a listing becomes the file that its paragraph names" {
    run_page '`data/a.txt` has' 'one line:' '' '```text' 'seven' '```' '```console' '$ cat data/a.txt' seven '```'
    assert_status 0
}

@test "an example cannot escape the test by its language or by a misspelt mark" {
    run_page '```' 'show nothing' '```'
    assert_status 1
    run_page '```text' 'cuda> 6 * 7' 43 '```'
    assert_status 1
    run_page '<!-- need: gpu -->' '```sh' 'true' '```'
    assert_status 1
}

@test "an example that is skipped says why" {
    CUDA_VISIBLE_DEVICES='' run_page '<!-- needs: gpu -->' '```sh' false '```' \
        '<!-- not run: it is slow -->' '```sh' false '```'
    assert_status 0
    assert_contains 'skipped: it needs gpu'
    assert_contains 'skipped: it is slow'
}

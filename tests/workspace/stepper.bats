#!/usr/bin/env bats
# The stepper's expressions, and gdb's commands.
# shellcheck disable=SC2016 # messages hold backticks

load ../support/helpers
load ../support/script-helpers

FILE=$BATS_TEST_DIRNAME/debugging/expressions.cu
DATA="load \"$FILE\"; int n = 4; int starts[5] = i * i; half h[256] = 0.5; h[1] = 1.5; int c[n]"
LAUNCH="$DATA; lengths<<<1, n>>>({starts, {2, 3}}, h, c)"

line_of() {
    grep -n "// $1" "$FILE" | cut -d: -f1
}

assert_lanes() {
    assert_events 'select(.event == "lanes") | .values[0:4] | map(tostring) | join(",")' "$1"
}

@test "print takes fields, subscripts, pointers and casts" {
    record "$LAUNCH" "debug; until $(line_of store)" 'p a.ptr[r]' 'p *p' 'p view->scale[r % 2]' \
        'p (p + 1)[0] - *p' 'p p - a.ptr' 'p &a.ptr[r]' 'p ((const short *)p)[0]' 'p a.ptr[r..r + 2]'
    assert_lanes '0,1,4,9 0,1,4,9 2,3,2,3 1,3,5,7 0,1,2,3 &starts[0],&starts[1],&starts[2],&starts[3] 0,1,4,9'
    assert_shown 0,1,4
}

@test "operators follow C's types, and an operand that is skipped is no error" {
    record "$LAUNCH" "debug; until $(line_of store)" 'p r - 2 < 1u' 'p (r - 2) / 2' 'p (r - 2) >> 1' \
        'p r && 6 / r > 2' 'p r ? 6 / r : 0.5f' 'p max(r, 2) + sizeof(own)' 'p a.ptr[r + 3] + 1'
    assert_lanes '0,0,1,0 -1,0,0,0 -1,-1,0,0 0,1,1,0 0.5,6,3,2 4,4,4,5 10,17,null,null'
    refuses "$LAUNCH; debug; until $(line_of store)" 'p 6 / r' 'division by zero' 'p *r' 'a pointer' \
        'p a.size' 'no field `size`' 'finish' 'has no caller' 'b nowhere' 'no function `nowhere`'
}

@test "halves and a fragment's elements are numbers" {
    record "$LAUNCH" "debug; until $(line_of store)" 'p own' 'p pair.x + pair.y' \
        'h[1] = 0.5; float out[256]; product<<<1, 32>>>(h, out)' "debug; until $(line_of tile)" 'p c.x[0]' 'p a.x[1]'
    assert_lanes '0.5,1.5,0.5,0.5 1,2,1,1 5,5,5,5 0.5,0.5,0.5,0.5'
}

@test "bt lists the calls, finish leaves one, and a method sees its fields" {
    record "$LAUNCH" 'debug; b length; c; bt' 'p ptr[r]' 'delete; finish' 'p rows.scale[0]' 'fin; u; u'
    assert_events '.callers[]? | [.function, .line]' \
        "[\"add_length\",$(line_of 'inner call')] [\"lengths\",$(line_of 'outer call')]"
    assert_lanes '0,1,4,9 2,2,2,2'
    assert_events 'select(.event == "stop") | .function' 'lengths Rows::length Rows::length add_length lengths lengths lengths'
}

@test "a short form moves the stepper, and the prompt's values can still be shown" {
    record "$LAUNCH" 'n' 'debug; n 2; display r * 2; n' 'n + 1' 'c[0]' 'show n' 'info args'
    assert_shown '4 5 6 4'
    assert_events 'select(.event == "stop") | [.line, .variables[-1].name]' '[22,null] [24,"r"] [25,"r * 2"] [25,"out"]'
}

@test "a condition may use memory, and stops in the right iteration" {
    record "$LAUNCH" "debug; b expressions.cu:$(line_of 'outer call') if k == 2 && a.ptr[r] == 4; c; p total"
    assert_events 'select(.reason == "breakpoint") | .thread[0]' 2
    assert_lanes 2,6,10,14
}

@test "the short forms work on a picked launch" {
    record "$DATA" '{ lengths<<<1, 1>>>({starts}, h, c); lengths<<<1, n>>>({starts}, h, c) }' 'pick 2' 'debug; n; p r'
    assert_lanes 0,1,2,3
}

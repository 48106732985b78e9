#!/usr/bin/env bats
# A whole program and the prompt get the same answers from the device.
# shellcheck disable=SC2154 # bats sets $stderr

load ../support/helpers
load ../support/program-helpers

@test "a program and the prompt agree on registers and occupancy" {
    printf '%s\n' "load \"$PROGRAMS/resources.cu\"" 'float a[128]' \
        'occupancy light<<<1, 128>>>(a)' 'occupancy light<<<1, 128, 30000>>>(a)' \
        'occupancy heavy<<<1, 128>>>(a)' 'occupancy heavy<<<1, 1024>>>(a)' >s.cul
    "$CUDALEARN" run s.cul --backend sim --format json >events
    run --separate-stderr in_programs resources.cu
    assert_status 0
    assert_equal "$output" "$(jq -c 'select(.event == "occupancy") | [.registers, .blocks_per_sm]' events)"
    # Warps, shared memory and registers each set the limit once.
    jq -es 'map(.[1]) | .[0] == 16 and .[1] == 7 and .[2] > 0 and .[2] < 8 and .[3] == 0' <<<"$output"
}

@test "a launch may have just as much shared memory as its kernel has opted in to" {
    run --separate-stderr in_programs resources.cu -- opt-in
    assert_status 0
    assert_equal "$(xargs <<<"$output")" "accepted refused accepted refused refused"
}

@test "only the entry points include NVIDIA's headers" {
    run grep -rlE '#include [<"](cuda|driver_types|runtime/api/)' "$SOURCE_ROOT/src/runtime"
    assert_contains runtime/api/
    assert_equal "$(grep -vE '/runtime/(api|libraries)/' <<<"$output")" ""
}

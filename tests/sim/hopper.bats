#!/usr/bin/env bats
# Hopper's instructions and calls give what a GPU gave. See conformance/hopper/hopper.cu.

load ../support/helpers

# conforms SECTION [OPTION...]
conforms() {
    local folder=$BATS_TEST_DIRNAME/conformance/hopper
    run --separate-stderr "$CUDALEARN" exec --backend sim "$folder/hopper.cu" "${@:2}" -- "$1"
    diff - "$folder/$1.out" <<<"$output"
}

@test "clusters: registers, barriers and each other's shared memory" {
    conforms clusters
    assert_status 0
}

@test "bulk copies, their reductions and multicasts, and transaction counts" {
    conforms bulk-copies
    assert_status 0
}

@test "tensor copies in each rank, type, swizzle and interleave" {
    conforms tensor-copies
    assert_status 0
}

@test "wgmma in each type, layout and swizzle" {
    conforms warpgroups
    assert_status 0
}

@test "the statuses of launches in clusters" {
    conforms cluster-statuses
}

@test "the statuses of cuTensorMapEncodeTiled" {
    conforms map-statuses
}

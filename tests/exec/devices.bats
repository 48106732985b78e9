#!/usr/bin/env bats
# Whole programs on several simulated devices.

load ../support/helpers
load ../support/program-helpers

@test "each device has its own state, and each mistake between two is named at its line" {
    check_cases devices.cu --devices 2
}

@test "a pointer on the wrong device names both devices, and the timeline names each" {
    run --separate-stderr in_programs devices.cu --devices 2 --timeline -- no_peer_access
    assert_says "ran on device 1 and used v, which is on device 0"
    assert_says "cudaDeviceEnablePeerAccess(0, 0) while device 1 is current"
    assert_says "copy<<<1, 64>>> on device 1"
}

@test "--devices needs a number that the simulator has, and the simulator" {
    for count in 0 17 two; do
        run in_programs devices.cu --devices "$count"
        assert_status 2
        assert_contains "--devices is a whole number from 1 to 16"
    done
    run "$CUDALEARN" exec "$PROGRAMS/devices.cu" --devices 2 --backend gpu
    assert_status 2
    assert_contains "--devices is for the simulator"
}

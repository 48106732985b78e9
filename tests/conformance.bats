#!/usr/bin/env bats
# The simulator's results. A share of what tests/conformance/conform can run; see docs/simulator.md.

load helpers

conform() {
    run "$BATS_TEST_DIRNAME/conformance/conform" "$@"
    assert_status 0
}

@test "random kernels give one result in both builds, on every set of vector instructions" {
    conform random none checked avx512 avx2 baseline --count 20
}

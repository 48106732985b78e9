#!/usr/bin/env bats
# `estimate`, `set model` and `cudalearn calibrate`. The expected times follow from the numbers in
# the model's file.
# shellcheck disable=SC2016 # backquotes are part of the messages

load ../support/helpers
load ../support/script-helpers

setup() {
    common_setup
    cp "$BATS_TEST_DIRNAME/kernels.cu" k.cu
    MODEL=$SOURCE_ROOT/models/h200.gpu
    START=('load "k.cu"' 'set model h200' 'int n = 1 << 22' 'float a[n] = 0.25' 'float b[n] = 0')
}

# estimates STATEMENT...: leaves the estimates in $output, as one JSON array.
estimates() {
    record "${START[@]}" "$@"
    assert_status 0
    output=$(jq -cs 'map(select(.event == "estimate"))' <<<"$output")
}

# holds CONDITION: in jq, where `near` is within 10%, and $m has the model's numbers.
holds() {
    local model
    model=$(awk '$3 ~ /^[0-9]/ && $2 == "=" { printf "%s\"%s\": %s", n++ ? "," : "{", $1, $3 } END { print "}" }' "$MODEL")
    jq -e --argjson m "$model" 'def near(x): (. / x - 1 | fabs) < 0.1;
        def cycles: .seconds * $m.clock_mhz * 1e6 - $m.launch_cycles; '"$1" <<<"$output" >/dev/null ||
        { echo "does not hold: $1" >&2 && return 1; }
}

@test "a wide copy takes the time that DRAM needs for its bytes" {
    estimates 'estimate copy4<<<n / 1024, 256>>>((float4 *)a, (float4 *)b)'
    holds '.[0].bound == "dram" and (.[0].dram_bytes | near(8 * 4194304))'
    holds '.[0] | cycles | near(16777216 / $m.dram_read_bytes + 16777216 / $m.dram_write_bytes)'
}

@test "a chain takes its latency in one warp, and its interval in many" {
    estimates 'estimate iterate<float><<<1, 32>>>(a, 100000)' 'estimate iterate<double><<<264, 1024>>>(a, 4000)'
    holds '.[0].bound == "dependences" and .[0].suggestions[0].kind == "more-blocks"'
    holds '.[0] | cycles | . > 100000 * $m.fp32_latency and . < 125000 * $m.fp32_latency'
    holds '.[1].bound == "fp64" and (.[1] | cycles | near(16 * 4000 * $m.fp64_interval))'
}

@test "one block more than the multiprocessors doubles the time" {
    estimates 'estimate iterate<float><<<132, 1024>>>(a, 4000)' 'estimate iterate<float><<<133, 1024>>>(a, 4000)'
    holds '(.[1] | cycles) / (.[0] | cycles) | near(2)'
    holds 'map(.suggestions[0].kind) == ["relieve-bound", "whole-waves"]'
}

@test "scattered loads are slower, and the line is named" {
    estimates 'estimate gather<<<n / 256, 256>>>(a, b, 1, n)' 'estimate gather<<<n / 256, 256>>>(a, b, 64, n)'
    holds '.[1].seconds > 1.5 * .[0].seconds and .[0].suggestions[0].kind != "coalesce"'
    holds '.[1].suggestions[0] | .kind == "coalesce" and .line == 6 and .actual == 32 and .ideal == 4'
    holds '.[1] | .lines[0].line == 6 and ((.lines | map(.seconds) | add) + .launch_seconds - .seconds | fabs) < 1e-12'
}

@test "bank conflicts multiply the time in shared memory" {
    estimates 'estimate banks<<<1056, 256>>>(b, 33)' 'estimate banks<<<1056, 256>>>(b, 8)'
    holds '.[1].bound == "shared" and (.[1] | cycles | near(64 * 256 * 8 * $m.shared_interval))'
    holds '.[0].seconds < .[1].seconds / 5'
    holds 'map(.suggestions[0].kind) == ["relieve-bound", "avoid-bank-conflicts"]'
}

@test "atomics on one address run one after another, and others do not" {
    estimates 'estimate add_to<<<4096, 256>>>(b, 1)' 'estimate add_to<<<4096, 256>>>(b, n)'
    holds '.[0].bound == "atomics" and (.[0] | cycles | near(1048576 * $m.atomic_float_repeat_interval))'
    holds '.[1].bound != "atomics" and .[1].seconds < .[0].seconds / 50'
}

@test "spills cost time" {
    estimates 'estimate mix<1><<<2112, 256>>>(a, 40)' 'estimate mix<8><<<2112, 256>>>(a, 40)'
    holds '.[0].spilled_bytes == 0 and .[1].spilled_bytes > 0 and .[1].seconds > 2 * .[0].seconds'
    holds '.[1].suggestions[0].kind == "avoid-spills"'
}

@test "tiny blocks are bound by their starts, and a tiny launch by its overhead" {
    estimates 'estimate gather<<<n / 8, 8>>>(a, b, 1, n)' 'estimate gather<<<1, 32>>>(a, b, 1, n)'
    holds 'map(.bound) == ["block-starts", "launch"] and (.[0] | cycles | near(524288 * $m.block_interval))'
}

@test "asynchronous copies that are started early hide their latency" {
    estimates 'estimate stage<0><<<1, 32>>>(a, b, 500)' 'estimate stage<2><<<1, 32>>>(a, b, 500)'
    holds '(.[0] | cycles) > 500 * $m.dram_latency and .[1].seconds < .[0].seconds / 2'
}

@test "a block that waits for the one before it has an estimate" {
    estimates 'int flags[3000] = 0' 'estimate relay<<<3000, 1>>>(flags)'
    holds '.[0] | cycles > 0'
}

@test "a group is the sum of its members, and each sees what the one before wrote" {
    estimates 'int count[1] = 1' 'estimate { set_count<<<1, 1>>>(count, 50000); repeat<<<1, 32>>>(count, a) }' \
        'estimate repeat<<<1, 32>>>(count, a)'
    holds '.[0] | .kernel == "repeat" and .seconds == (.launches | map(.seconds) | add)'
    holds '(.[0].launches[1] | cycles) > 50000 * $m.fp32_latency and .[1].bound == "launch"'
}

@test "alone it takes the last launch, and the arrays stay as they were" {
    record 'load "k.cu"' 'float x[4] = 1' 'iterate<float><<<1, 4>>>(x, 1)' 'show x' estimate \
        'estimate { iterate<float><<<1, 4>>>(x, 3); iterate<float><<<1, 4>>>(x, 3) }' 'show x'
    assert_status 0
    assert_events 'select(.event == "estimate") | .block[0]' '4 4'
    assert_events 'select(.event == "show") | .values[0] * 10 | round' '11 11'
}

@test "the result does not depend on the threads, the schedule or the vector instructions" {
    printf '%s\n' "${START[@]}" 'estimate { add_to<<<512, 256>>>(b, 99); gather<<<n / 256, 256>>>(a, b, 3, n) }' >s.cul
    "$CUDALEARN" run s.cul --format json --backend sim --threads 1 | grep '^{"event": "estimate"' >one
    sed -i '1s/$/; set schedule 5/' s.cul
    CUDALEARN_VECTORS=none "$CUDALEARN" run s.cul --format json --backend sim --threads 4 | grep '^{"event": "estimate"' >four
    cmp one four
}

@test "the text is labelled as an estimate, with its model and its error" {
    play "${START[@]}" 'estimate gather<<<n / 256, 256>>>(a, b, 64, n)'
    assert_says 'gather<<<16384, 256>>> on NVIDIA H200, estimated'
    assert_says '(model h200; typical error '
    assert_says 'Line 6 touches 32 sectors for each request, where 4 would do.'
}

@test "a kernel with a mistake, or a launch that the GPU refuses, has no estimate" {
    refuses 'load "k.cu"; float a[8] = 0' \
        'estimate gather<<<1, 32>>>(a, a, 1, 32)' 'gather has a mistake (out-of-bounds' \
        'estimate gather<<<1, 2048>>>(a, a, 1, 8)' '1024' \
        'set model z80' 'there is no model `z80`; choose h100'
}

@test "a model is a file, however it is saved" {
    printf '\357\273\277' >slow.gpu
    awk '$1 == "clock_mhz" { $1 = "Clock_MHz"; $3 /= 2 } $1 != "typical_error" { print $0 "\r" }' "$MODEL" >>slow.gpu
    estimates 'estimate gather<<<64, 256>>>(a, b, 1, n)' 'set model "slow.gpu"' 'estimate gather<<<64, 256>>>(a, b, 1, n)'
    holds '(.[1].seconds / .[0].seconds | near(2)) and map(.tested) == [true, false]'
    holds '.[1].model == "slow.gpu" and .[1].typical_error == $m.typical_error'
}

@test "a fault in a model's file is named, with its line" {
    sed 's/^multiprocessors = .*/multiprocessors = 0/' "$MODEL" >zero.gpu
    sed '/^l2_latency/d' "$MODEL" >short.gpu
    printf '\nspeed = 3\n' >other.gpu
    refuses '' 'set model "zero.gpu"' "zero.gpu:$(grep -n ^multiprocessors zero.gpu | cut -d: -f1): multiprocessors must be" \
        'set model "short.gpu"' 'short.gpu does not give `l2_latency`' \
        'set model "other.gpu"' 'other.gpu:2: a GPU'"'"'s model has nothing named `speed`' \
        'set model "none.gpu"' 'none.gpu'
}

@test "calibrate needs a GPU and a file, and overwrites only a model" {
    run "$CUDALEARN" calibrate --backend sim -o lab.gpu
    assert_status 3
    assert_says '`calibrate` measures a GPU'
    [ ! -e lab.gpu ]
    run "$CUDALEARN" calibrate
    assert_status 2
    run "$CUDALEARN" calibrate -o k.cu
    assert_status 2
    cmp k.cu "$BATS_TEST_DIRNAME/kernels.cu"
}

@test "calibrate writes a model that estimates can use, for that GPU's architecture" {
    MOCK_CUDA=large LD_LIBRARY_PATH="${CUDALEARN%/*}/tests/gpu/mock" run "$CUDALEARN" calibrate -o lab.gpu
    assert_status 0
    grep -x 'multiprocessors = 20' lab.gpu
    estimates 'set model "lab.gpu"' 'estimate gather<<<64, 256>>>(a, b, 1, n)'
    holds '.[0] | .device == "Mock GPU" and .occupancy.warps_per_sm == 48'
}

@test "a named barrier holds only its own warps" {
    estimates 'estimate take_turns<<<1, 96>>>(a, 20000)' 'estimate iterate<float><<<1, 32>>>(a, 40000)'
    holds '(.[0] | cycles) / (.[1] | cycles) | near(1)'
}

@test "wgmma, bulk copies and clusters take the times that were measured" {
    START=("load \"$SOURCE_ROOT/models/benchmarks.cu\"" 'set model h200' 'unsigned a[8192] = 0')
    estimates 'estimate wgmma_rate<<<1, 512>>>(a, 10, 0, 0)' 'estimate wgmma_latency<<<1, 128>>>(a, 400, 0, 0)' \
        'estimate bulk_loads<<<1, 1, 1024>>>(a, 50, 64, 16)' 'estimate cluster_barriers<<<2, 32>>>(a, 10, 0, 0)' \
        'estimate remote_loads<<<2, 32>>>(a, 200, 1, 0)'
    holds '.[0].bound == "tensor" and (.[0] | cycles | near(10 * 32 * 4 * 8 * $m.wgmma_interval))'
    holds '.[1] | cycles > 400 * ($m.wgmma_latency + 8 * $m.wgmma_interval)'
    holds '.[2] | cycles | near(50 * (64 * $m.bulk_interval + $m.l2_latency))'
    holds '.[3] | cycles | near(320 * $m.cluster_barrier_latency)'
    holds '.[4] | cycles | near(6400 * $m.remote_latency)'
}

@test "every benchmark fits the largest block, and spills nothing" {
    local benchmarks=$SOURCE_ROOT/models/benchmarks.cu statements
    record "load \"$benchmarks\"" kernels
    mapfile -t statements < <(jq -r '.entries[]?.name | "occupancy \(.)<<<2, 1024>>>(a, 0, 0, 0)"' <<<"$output")
    [ "${#statements[@]}" -gt 50 ]
    record "load \"$benchmarks\"" 'unsigned a[1]' "${statements[@]}"
    assert_status 0
    assert_events 'select(.blocks_per_sm == 0 or .local_bytes > 0) | .kernel' store_local
}

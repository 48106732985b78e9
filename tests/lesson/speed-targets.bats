#!/usr/bin/env bats
# Conditions on the estimate, and tiers of speed.

load ../support/helpers

# kernel FILE INDEX [LINE]: a copy in which thread t moves the element INDEX.
kernel() {
    printf '%s\n' '__global__ void copy(const int *in, int *out, int n) {' \
        'int t = blockIdx.x * blockDim.x + threadIdx.x;' "${3-}" \
        "if (t < n) out[$2] = in[$2]; }" >"$1"
}

# timed LINE...: the lesson `own` has a small case, and these lines as a `cases` block before it.
timed() {
    printf '%s\n' '# Own' '' '## Exercise' '' '---' '' '```exercise' 'int in[n] = i; int out[n]' \
        'expect out = in[i]' 'launch: copy<<<n / 256, 256>>>(in, out, n)' 'outputs: out' \
        'require: one-writer out' '```' '```cases' "$@" '```' '```cases' 'int n = 256' '```' \
        '```mistakes' 'starter.cu: mismatch' '```' >course/lessons/own.md
}

LARGE='int n = 1 << 18'

setup() {
    common_setup
    mkdir -p course/lessons course/kernels/own
    echo '1. [Own](own.md)' >course/lessons/course.md
    kernel course/kernels/own/solution.cu t
    kernel course/kernels/own/starter.cu t 'return;'
    kernel fast.cu t
    kernel slow.cu 't % (n / 64) * 64 + t / (n / 64)'
}

grade() {
    run --separate-stderr "$CUDALEARN" check own "$@" --course "${COURSE-course}" --backend sim \
        --format json
}

# holds FILTER
holds() {
    jq -e "$1" <<<"$output"
}

@test "a slow answer is told its time, the target and the reason, however the condition is written" {
    timed 'points: 3' 'require: 1 / estimated_us >= 1 / 7.5 // Coalesce.' "$LARGE"
    grade fast.cu
    holds '.passed and .score == 4 and .estimated_seconds > 3e-6 and .estimated_seconds < 7.5e-6'
    grade slow.cu
    holds '.reason == "slow" and .score == 1 and (.target_seconds * 1e8 | round) == 750'
    holds '.message | test("time is [0-9.]+ us, and the target is 7.50 us \\(.*bound.*Coalesce")'
    holds '.estimate.model == "h100" and .estimate.suggestions[0].kind == "coalesce"'
    local first=$output
    grade slow.cu --threads 1
    [ "$output" = "$first" ]
}

@test "at the prompt, the learner's model does not count, and the slow case stays loaded" {
    timed 'require: estimated_us <= 1' "$LARGE"
    cp slow.cu course/kernels/own/starter.cu
    run "$CUDALEARN" --backend sim --course course own \
        <<<$'set model h200\ncheck\nshow n'
    assert_contains '[slow]'
    assert_contains 'model h100'
    assert_contains 'n = 262144'
}

@test "tiers add points in their order, and a missed tier is no failure" {
    timed 'tier: bronze +1 if estimated_us <= 100' 'tier: Silver + 2.5 IF estimated_us < 1.1 * solution_us' \
        'tier: gold if registers <= 255' "$LARGE"
    grade fast.cu
    holds '.passed and .score == 5.5 and .max_score == 5.5 and .tier == "gold" and .target_seconds == null'
    grade slow.cu
    holds '.passed and .score == 3 and .tier == "bronze" and .cases[1].score == 2'
    holds '.target_seconds < .estimated_seconds and (.note | test("The target for Silver is"))'
    run "$CUDALEARN" check own slow.cu --course course --backend sim --format gradescope
    holds '.score == 3 and .tests[1].max_score == 4.5 and (.tests[1].output | test("earns bronze"))'
}

@test "a wrong answer earns nothing for speed, at whatever size it is wrong" {
    timed 'tier: gold +5 if estimated_us <= 100' "$LARGE" 'int n = 1 << 19'
    kernel small.cu t 'if (n == 256) return;'
    grade small.cu
    holds '.score == 0 and .max_score == 13 and .tier == null'
    kernel largest.cu t 'if (t == 500000) return;'
    grade largest.cu
    holds '.reason == "mismatch" and .score == 1 and .cases[1].result == "mismatch"'
    holds '.cases[1].tier == null and (.cases[1].message | test("speed counts only"))'
}

@test "a hidden case gives no time" {
    timed 'hidden: yes' 'require: estimated_us <= 7.5' 'tier: gold +1 if estimated_us <= 7.5' "$LARGE"
    grade slow.cu
    holds '.reason == "slow" and (tostring | test("seconds|262144| us") | not)'
    grade fast.cu
    holds '.score == 3 and .tier == "gold" and (tostring | test("seconds|262144| us") | not)'
}

@test "registers and occupancy can be required, and a variable of the lesson hides them" {
    timed 'require: occupancy == 100 && spilled_bytes == 0 && registers < solution_registers' 'int n = 512'
    grade fast.cu
    holds '.reason == "condition" and (.note | test("thread: ([0-9]+) \\(the solution has \\1\\).*100%"))'
    timed 'require: registers == 1000 && occupancy == solution_occupancy' 'int n = 512; int registers = 1000'
    grade fast.cu
    holds '.passed and .estimated_seconds == null'
}

@test "a packed course keeps the solution's figures" {
    timed 'require: estimated_us <= 1.1 * solution_us' "$LARGE"
    grade slow.cu
    local unpacked
    unpacked=$(jq -c '[.case, .target_seconds]' <<<"$output")
    "$CUDALEARN" pack student copy --course course
    "$CUDALEARN" pack gradescope own own.zip --course course
    python3 -m zipfile -e own.zip archive
    rm archive/course/kernels/own/solution.cu
    [ -f archive/cudalearn/models/default ]
    for COURSE in copy archive/course; do
        grade slow.cu
        holds "[.case, .target_seconds] == $unpacked and .reason == \"slow\""
    done
}

@test "verify requires an answer that reaches every tier" {
    timed 'tier: gold if estimated_us <= 1' "$LARGE"
    run -1 "$CUDALEARN" verify course --backend sim
    assert_contains 'reach every tier'
    timed 'tier: gold +9 if estimated_us <= 100' "$LARGE"
    run -0 "$CUDALEARN" verify course --backend sim
    assert_contains '0/11'
}

@test "a bad target is refused, with its line" {
    # refused WORDS
    refused() {
        run -2 "$CUDALEARN" check own fast.cu --course course --backend sim
        assert_contains "$1"
        assert_contains own.md:
    }
    timed 'tier: gold 2 estimated_us <= 1' "$LARGE"
    refused 'expected a tier such as'
    timed 'tier: gold if 1' 'tier: gold if 1' "$LARGE"
    refused 'expected one tier'
    timed 'tier: gold if 1' "$LARGE"
    sed -i 's/^int n = 256/tier: gold if 1\n&/' course/lessons/own.md
    refused 'expected another'
    timed "$LARGE"
    sed -i 's/one-writer out/estimated_us < 9/' course/lessons/own.md
    refused 'expected this condition in a'
}

@test "a brief block shows only its last output, and a later step does not repeat a once block" {
    printf '%s\n' '# Own' '```cudalearn brief' 'int a = 11; show a' 'show a + 11' '```' \
        '```cudalearn quiet once' 'a = 33' '```' '## Next' '```cudalearn' 'show 4 * a' '```' \
        '```output' '= 44' '```' >course/lessons/own.md
    "$CUDALEARN" verify course --backend sim
    run "$CUDALEARN" --backend sim --course course own <<<next
    assert_contains $'show a\n...\ncuda> show a + 11'
    assert_contains '= 22'
    assert_contains '= 44'
}

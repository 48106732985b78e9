#!/usr/bin/env bats
# Everyone who sent anything gets a row, and a fault or limit of ours is never a zero.
# shellcheck disable=SC2016 # messages hold backticks

load ../support/helpers
load ../support/class-helpers
load ../support/script-helpers

setup() {
    common_setup
    follow_guide
}

# put FILE [TEXT]: by default, a right answer.
put() {
    mkdir -p "$(dirname "$1")"
    echo "${2:-$RIGHT}" >"$1"
}

# assert_rows ROW...: the name, result and score in each row of a CSV report.
assert_rows() {
    grade --format csv
    assert_equal "$(tail -n +2 report | cut -d, -f1,4,5 | tr -d '"')" "$(printf '%s\n' "$@")"
}

@test "a file that cannot be graded gets a row that says why" {
    put class/a.cu $'#include "a.cuh"\n'"$RIGHT"
    put class/a.cuh '// shared'
    put class/b.pdf %PDF
    put class/c.zip PK
    put class/d.cpp
    put class/e.cpp 'int main() { solve(); }'
    put class/f/report.docx PK
    put class/g/brighten.cpp
    put class/h/brighten.cu
    put class/h/report.pdf %PDF
    mkdir class/i class/j
    printf 'PK\0\0' >class/i/brighten.cu
    touch class/Thumbs.db
    assert_rows class/a.cu,pass,5 class/b.pdf,not-graded, class/c.zip,not-graded, class/d.cpp,pass,5 \
        class/e.cpp,not-graded, f,not-graded, g,pass,5 h,pass,5 i,not-graded, j,fail,0
    assert_contains 'unpack the archive'
    assert_contains 'only report.docx'
}

@test "an answer's .cu file is never searched for the reference" {
    local own='void brighten_host(const float *in, float *out, float gain, int n) { for (int i = 0; i < n; i++) out[i] = 0; }'
    hand_in ada "$KERNEL { $INDEX if (i < n) out[i] = 0; }" "$own"
    grade --format json
    assert_marks <<<'ada mismatch 0'
    # Nor if the lesson lacks the function, so that the answer has the only one.
    sed -i 's/brighten_host/renamed/' course/kernels/brighten/reference.c
    grade --format json
    assert_status 2
    output=$(cat report errors) assert_says 'expected the host function `brighten_host`'
}

@test "one of two versions is never picked in silence" {
    put class/a/v1/brighten.cu "$KERNEL {}"
    put class/a/v2/brighten.cu
    put class/b/brighten.cu "$KERNEL {}"
    put 'class/b/brighten (1).cu'
    put class/c/brighten.cu
    put class/c/backup/brighten.cu
    put class/c/blur.cu '// another exercise'
    put class/d/first.cu
    put class/d/second.cu "$KERNEL {}"
    assert_rows a,not-graded, b,not-graded, c,pass,5 d,not-graded,
    assert_contains 'v1/brighten.cu, v2/brighten.cu'
    rm -r class/[b-d]
    assert_rows a,not-graded,
}

@test "a class inside wrapper folders is still a class, and a lone student is not" {
    put class/download/week-1/ada/brighten.cu
    put class/download/week-1/bob/essay.pdf %PDF
    put class/download/week-1/cyd/src/mine.cu
    assert_rows ada,pass,5 bob,not-graded, cyd,pass,5
    rm -r class
    put class/all/ada_1_brighten.cu
    put class/all/bob_2_brighten.cu
    assert_rows class/all/{ada_1,bob_2}_brighten.cu,pass,5
    rm -r class
    put class/ada/src/mine.cu
    put class/ada/docs/essay.pdf %PDF
    assert_rows ada,pass,5
}

@test "answers and headers may be UTF-16" {
    mkdir -p class/{a,b}
    printf '\xef\xbb\xbf%s\r\n' "$RIGHT // größer" | iconv -f UTF-8 -t UTF-16LE >class/a/brighten.cu
    printf '\xef\xbb\xbf%s\r\n' "$RIGHT" | iconv -f UTF-8 -t UTF-16BE >class/b/own.cuh
    put class/b/brighten.cu $'#include <array>\n#include "own.cuh"\n__device__ std::array<int, 1> unused;'
    assert_rows a,pass,5 b,pass,5
}

@test "a limit that the lesson's own code cannot meet is no one's zero" {
    hand_in a "$RIGHT // $BATS_TEST_TMPDIR"
    CUDALEARN_ANSWER_MB=1 assert_rows a,not-graded,
    assert_contains "the lesson's own code"
    hand_in a '__device__ char large[1 << 30];' "$KERNEL { large[n] = 1; }"
    CUDALEARN_MACHINE_MB=300 assert_rows a,not-graded,
    assert_contains 'this machine has only 300 MiB'
}

@test "a whole program's file name is no one's zero" {
    mkdir -p class/a
    cp "$SOURCE_ROOT/kernels/round-trip/solution.cu" 'class/a/$ "Mine",.CU'
    run "$CUDALEARN" check round-trip class --backend sim --allow-unsandboxed --format csv
    [[ ${lines[-1]} == *,pass,* || ${lines[-1]} == *,not-graded,* ]]
}

@test "a broken compiler is no one's zero, even with no solution to try" {
    "$CUDALEARN" doctor | grep -q 'bin/nvcc' || skip 'the toolkit has no nvcc'
    rm course/kernels/brighten/solution.cu
    hand_in a "$KERNEL { out[0] = }"
    assert_rows a,fail,0
    hand_in a '#include <array>' "__device__ std::array<int, 1> unused; $RIGHT // $BATS_TEST_TMPDIR"
    mkdir bin
    ln -s /bin/false bin/gcc
    PATH=$PWD/bin:$PATH CUDALEARN_SANDBOX=none assert_rows a,not-graded,
    assert_contains 'the compiler fails here'
}

#!/usr/bin/env bats
# Exercises whose answer is a host function. One answer holds every mistake, and `mode` chooses.

load ../support/helpers

# lesson LINE...: these lines are the `cases` blocks of the lesson `own`; --- starts another block.
lesson() {
    printf '%s\n' '# Own' '' '## Exercise' '' '---' '' '```exercise' 'int a[n] = i' \
        'expect a = factor * i' 'call: solve(a, n, mode)' 'files: kernels.cu' 'provided: factor.cu' \
        'outputs: a' '```' '```cases' "${@/#---/$'```\n```cases'}" '```' \
        '```mistakes' 'starter.cu: mismatch' '```' >course/lessons/own.md
}

# variables MODE [N [FACTOR]]
variables() {
    echo "int mode = $1; int n = ${2-100}; int factor = ${3-3}"
}

DATA='data: ../data/a/factor.txt'

setup() {
    common_setup
    command -v nvcc >/dev/null || skip 'needs nvcc'
    # The tests use the same paths, so that they share their builds.
    rm -rf "$BATS_FILE_TMPDIR/work" && mkdir "$BATS_FILE_TMPDIR/work" && cd "$BATS_FILE_TMPDIR/work" || return
    mkdir -p course/{lessons,data/{a,b},kernels/own/{include,starter,solution}} class/ada
    echo '1. [Own](own.md)' >course/lessons/course.md
    echo 3 >course/data/a/factor.txt
    echo 5 >course/data/b/factor.txt
    cp "$BATS_TEST_DIRNAME"/host-functions/factor.cu course/kernels/own
    echo 'int read_factor();' >course/kernels/own/include/factor.h
    local each
    for each in starter solution; do
        cp "$BATS_TEST_DIRNAME"/host-functions/solve.cu course/kernels/own/$each.cu
        cp "$BATS_TEST_DIRNAME"/host-functions/kernels.cu course/kernels/own/$each
    done
    sed -i 's/\*= factor/= 0/' course/kernels/own/starter/kernels.cu
    cp course/kernels/own/solution.cu class/ada/own.cu
    cp course/kernels/own/solution/kernels.cu class/ada
}

grade() {
    run --separate-stderr "$CUDALEARN" check own "${@-class}" --course "${COURSE-course}" \
        --backend sim --allow-unsandboxed --format json
}

# results RESULT...: those of the cases, in order.
results() {
    [ "$(jq -r '[.cases[].result] | join(" ")' <<<"$output")" = "$*" ]
}

@test "each way to fail has its reason, and conditions cover all launches and calls" {
    lesson "$DATA" 'require: no-leak' 'require: bytes_to_host == 0' \
        'require: launches == 2 && global_store_requests == 4 && global_writes == n && block_size == 64' \
        "$(variables RIGHT)" "$(variables LEAK)" "$(variables CRASH)" "$(variables OVERRUN)" \
        "$(variables ON_HOST)" --- "$DATA" 'require: max_thread_writes + grid_size + instructions > 0' \
        "$(variables ON_HOST)" --- 'hidden: yes' 'data: ../data/b/factor.txt' "$(variables RIGHT 100 5)" \
        "$(variables CRASH 100 5)" --- "$DATA" "$(variables ENDLESS); set timeout 0.2"
    sed -i 's/RIGHT/0/; s/LEAK/1/; s/CRASH/2/; s/OVERRUN/3/; s/ON_HOST/4/; s/ENDLESS/5/' course/lessons/own.md
    # Without a solution, as on Gradescope. It has the same mistakes, which would be blamed on the tools.
    rm course/kernels/own/solution.cu
    grade
    results pass leak crash out-of-bounds condition condition pass crash hang
    jq -e '.student == "ada" and .cases[7].message == null' <<<"$output"
}

@test "a timed case adds up the kernels, and refuses work on the host" {
    lesson "$DATA" "$(variables 0)" --- "$DATA" 'tier: gold +1 if estimated_us <= 100' \
        "$(variables 0 100000)"
    grade class/ada/own.cu class/ada/kernels.cu
    jq -e '.tier == "gold" and .estimated_seconds > 7e-6 and .score == 3' <<<"$output"
    lesson "$DATA" "$(variables 0)" --- "$DATA" 'require: estimated_us < 100' "$(variables 4 100000)"
    grade class/ada
    jq -e '.student == "ada" and (.message | test("781 KiB with the host"))' <<<"$output"
}

@test "a timed case refuses a library call, whose time is not counted" {
    printf '%s\n' '# Own' 'Do it.' '```exercise' 'float a[n] = 1' 'expect a = 2' 'call: solve(a, n)' \
        'outputs: a' '```' '```cases' 'int n = 1' '```' '```cases' 'tier: gold +1 if estimated_us < 99' \
        'int n = 9' '```' >course/lessons/own.md
    printf '%s\n' '#include <cublas_v2.h>' '__global__ void idle() {}' 'void solve(float *a, int n) {' \
        'cublasHandle_t blas; float two = 2; cublasCreate(&blas); cublasSscal(blas, n, &two, a, 1);' \
        'cublasDestroy(blas); idle<<<1, 1>>>(); }' >blas.cu
    grade blas.cu
    results pass condition
    assert_contains 'calls cublasSscal'
}

@test "the other files of an answer are confined like its main file" {
    lesson "$DATA" "$(variables 0)"
    echo '#include "../../course/kernels/own/solution/kernels.cu"' >class/ada/kernels.cu
    grade
    results include
    ln -sf "$PWD/course/kernels/own/solution/kernels.cu" class/ada/kernels.cu
    grade
    results include
}

@test "verify, the student's copy and the prompt use every file" {
    lesson "$DATA" "$(variables 0)" --- 'hidden: yes' 'data: ../data/b/factor.txt' "$(variables 0 100 5)"
    "$CUDALEARN" verify course --backend sim
    "$CUDALEARN" pack student copy --course course
    diff <(cd copy && find . -type f | LC_ALL=C sort) <(printf './%s\n' data/a/factor.txt \
        kernels/own/{factor.cu,include/factor.h,starter.cu,starter/kernels.cu} lessons/{course,own}.md)
    EDITOR="sed -i 's/= 0/*= factor/'" run "$CUDALEARN" --backend sim --course course own \
        <<<$'solution\nedit kernels.cu\ncheck\nreset'
    assert_contains '*= factor'
    assert_contains 'PASS own'
    assert_contains kernels.1.cu
}

@test "host code needs the sandbox or the flag, and the archive has the data" {
    lesson "$DATA" "$(variables 0)"
    CUDALEARN_SANDBOX=none run -3 "$CUDALEARN" check own class --course course --backend sim
    assert_contains --allow-unsandboxed
    run -2 "$CUDALEARN" pack gradescope own own.zip --course course
    "$CUDALEARN" pack gradescope own own.zip --course course --allow-unsandboxed
    python3 -m zipfile -e own.zip archive
    [ -f archive/course/data/a/factor.txt ]
    diff -r course/kernels archive/course/kernels
}

@test "a whole program can open data files too" {
    printf '%s\n' '# Own' 'Do it.' '```exercise' 'answer: program' "$DATA" 'prints: factor 3' '```' \
        '```cases' 'int n = 1' '```' >course/lessons/own.md
    { cat course/kernels/own/factor.cu && echo 'int main() { printf("factor %d", read_factor()); }'; } >main.cu
    grade main.cu
    results pass
}

@test "a mistake in the lesson gives its line, and no grade" {
    # refused WORDS LINE
    refused() {
        lesson "$2" "$(variables 0)"
        grade
        assert_status 2
        assert_contains "$1"
        assert_contains '"line": 16'
        refute_contains '"verdict"'
    }
    refused none.txt 'data: none.txt'
    refused 'since the answer is a host function' 'require: one-writer a'
    refused 'since the exercise has one elsewhere' 'launch: k<<<1, 1>>>(a)'
    refused 'a call of a host function' 'call: k<<<1, 1>>>(a)'
}

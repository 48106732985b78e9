#!/usr/bin/env bats
# `new` and `pack`.

load helpers
load class-helpers

@test "a new lesson passes verify at once, and the next joins its course" {
    "$CUDALEARN" new prefix-sum
    "$CUDALEARN" verify prefix-sum --backend sim
    cd prefix-sum
    "$CUDALEARN" new second
    run "$CUDALEARN" lessons --course .
    assert_contains 'Prefix sum'
    assert_contains '2  second'
}

@test "new overwrites nothing, and takes only a plain name" {
    "$CUDALEARN" new first --course course
    mkdir course/kernels/second
    cp -r course before
    for name in first FIRST second course ../out 'a b' '' 7; do
        run "$CUDALEARN" new "$name" --course course
        assert_status 2
    done
    diff -r before course
}

@test "the students' copy works, and holds no solution, hidden case, note or stray file" {
    follow_guide
    cp course/kernels/brighten/{solution.cu,draft.cu}
    mkdir course/data
    touch course/data/{shown,held}.csv
    sed -i 's|^int n = 1001$|& // as in held.csv|; s|^---$|See shown.csv.\n\n<!-- remark -->\n\n&\nremark|' \
        course/lessons/brighten.md
    "$CUDALEARN" pack student copy --course course
    diff <(cd copy && find . -type f | LC_ALL=C sort) <(printf './%s\n' data/shown.csv \
        kernels/brighten/{reference.c,starter.cu} lessons/{brighten,course}.md)
    run cat copy/lessons/brighten.md
    for secret in 1001 hidden remark no-guard; do
        refute_contains "$secret"
    done
    assert_contains 'Give each pixel a thread'
    run "$CUDALEARN" check brighten course/kernels/brighten/solution.cu --course copy --backend sim
    assert_contains 'right in 2 cases'
    run "$CUDALEARN" pack student copy --course course
    assert_status 2
}

@test "the Gradescope archive grades a submission, in Gradescope's layout" {
    follow_guide
    "$CUDALEARN" pack gradescope brighten brighten.zip --course course
    mkdir -p autograder/{results,submission}
    python3 -m zipfile -e brighten.zip autograder/source
    install autograder/source/run_autograder autograder/
    [ -f autograder/source/cudalearn/src/cli/main.c ]
    PATH=$(dirname "$CUDALEARN"):$PATH
    bash autograder/source/setup.sh
    [ ! -e autograder/source/course/kernels/brighten/solution.cu ]

    cp course/kernels/brighten/mistakes/no-guard.cu autograder/submission/
    autograder/run_autograder
    jq -e '.score == 1 and (.tests | length) == 3' autograder/results/results.json
    echo "$KERNEL { out[0] = tex1Dfetch<float>(n, 0); }" >autograder/submission/brighten.cu
    run -3 autograder/run_autograder
    [ ! -e autograder/results/results.json ]
}

@test "an archive for whole programs needs the flag" {
    run "$CUDALEARN" pack gradescope round-trip out.zip
    assert_status 2
    assert_contains --allow-unsandboxed
    [ ! -e out.zip ]
}

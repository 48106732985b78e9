#!/usr/bin/env bats
# `new` and `pack`.

load ../support/helpers
load ../support/class-helpers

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

@test "a mistake in a course is given with its line, and what was expected" {
    follow_guide
    while IFS='|' read -r file change place words; do
        rm -rf broken
        cp -r course broken
        sed -i "$change" "broken/lessons/$file"
        run "$CUDALEARN" verify broken --backend sim --format csv
        assert_status 1
        assert_contains ",$place,\"$words"
    done <<'END'
brighten.md|s/^points: 3/points: three/|31|expected a number of points
brighten.md|s/^hidden:/hiden:/|32|expected launch, launch-line, require
brighten.md|s/^hidden:/hidden/|32|expected a colon after `hidden`
brighten.md|s/^---/Notes.\n&/|11|expected an empty line before this ---
brighten.md|s/^reference brighten_host/reference other/|20|expected the host function `other` in
brighten.md|s/^int n = 33/int m = 33/|18|`n` is not declared (with the case on line 27)
brighten.md|s/no-guard.cu/noguard.cu/|38|expected a `mistakes` block to say why mistakes/no-guard.cu
brighten.md|s/^starter.cu.*/&\nmistakes\/gone.cu: race/|39|expected the file
course.md|s/brighten.md/brigten.md/|3|cannot read
course.md|s/Brighten/Bright/|3|expected course.md to call it
END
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

@test "a copy has the mistakes that its steps run, and an archive the files of other lessons" {
    follow_guide
    "$CUDALEARN" new other --course course
    steps='```cudalearn\nload "../kernels/brighten/mistakes/no-guard.cu"\n'
    steps+='load "../kernels/other/solution.cu"\n```\n'
    sed -i "s|^## Exercise|$steps\n&|" course/lessons/brighten.md
    run "$CUDALEARN" pack student copy --course course --format json
    assert_contains 'a step uses a solution.cu'
    [ "$(find copy -name solution.cu -o -name no-guard.cu)" = copy/kernels/brighten/mistakes/no-guard.cu ]
    "$CUDALEARN" pack gradescope brighten brighten.zip --course course
    python3 -m zipfile -e brighten.zip source
    "$CUDALEARN" verify source/course --backend sim
}

@test "the archive holds all that make needs to build the program" {
    "$CUDALEARN" pack gradescope increment increment.zip
    python3 -m zipfile -e increment.zip source
    cd source/cudalearn
    sed -n 's/^include //p' Makefile.am | xargs ls >/dev/null
    grep -v am--include-marker "${CUDALEARN%/*}/Makefile" >Makefile
    touch config.h
    MAKEFLAGS='' make -n -o Makefile -o config.h srcdir=. top_srcdir=. VPATH= all-am >plan
    grep -q src/cli/main.c plan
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
    echo "$KERNEL { asm volatile(\"pmevent 1;\"); }" >autograder/submission/brighten.cu
    run -3 autograder/run_autograder
    [ ! -e autograder/results/results.json ]
}

@test "an archive for whole programs needs the flag" {
    run "$CUDALEARN" pack gradescope round-trip out.zip
    assert_status 2
    assert_contains --allow-unsandboxed
    [ ! -e out.zip ]
}

@test "a setting may be spaced and spelt loosely, and its case stays hidden" {
    follow_guide
    sed -i 's/^hidden: yes/  Hidden : YES/; s/shared-work/Shared_work/' course/lessons/brighten.md
    "$CUDALEARN" verify course --backend sim
    "$CUDALEARN" pack student copy --course course
    run cat copy/lessons/brighten.md
    refute_contains 1001
}

@test "a file ships by its path, and never for a mere mention if only secrets use it" {
    follow_guide
    mkdir -p course/data/{0,1} course/kernels/brighten/alternatives
    touch course/data/{0,1}/input.txt course/data/{'a b.txt',b.txt,key.npy,chart.png} \
        course/kernels/brighten/{fast.cuh,common.cuh,alternatives/other.cu}
    sed -i '1i #include "fast.cuh"\n#include "common.cuh"' course/kernels/brighten/solution.cu
    sed -i '1i #include "common.cuh" // not fast.cuh' course/kernels/brighten/starter.cu
    sed -i 's|^int n = 128$|&; int k[] = file("../data/0/input.txt"), l[] = file("../data/a b.txt")|
        s|^int n = 1001$|&; int k[] = file("../data/1/input.txt"), l[] = file("../data/key.npy")|
        s|^---$|We use input.txt and key.npy. <!-- remark: chart.png -->\n\n[//]: # (remark)\n\n&|' course/lessons/brighten.md
    printf '\n<!-- remark -->\n\n---\n\nremark\n' >>course/lessons/course.md
    "$CUDALEARN" pack student copy --course course
    diff <(cd copy && find . -type f | LC_ALL=C sort) <(printf './%s\n' data/{0/input,'a b'}.txt \
        kernels/brighten/{common.cuh,reference.c,starter.cu} lessons/{brighten,course}.md)
    run -1 grep -r remark copy
    grep -q 'We use input.txt' copy/lessons/brighten.md
}

@test "the built-in course packs with no warning, though a step quotes from a solution" {
    run --separate-stderr "$CUDALEARN" pack student copy --format json
    assert_status 0
    refute_contains warning
    [ -z "$(find copy -name solution.cu -o -name alternatives)" ]
}

@test "inside a course's folder, commands use that course" {
    follow_guide
    cd course/kernels/brighten
    run "$CUDALEARN" --backend sim check brighten solution.cu
    assert_contains 'PASS brighten'
    run "$CUDALEARN" lessons --course built-in
    assert_contains increment
    refute_contains brighten
}

#!/usr/bin/env bats
# Grading a class with the lesson of the teacher's guide.

load ../support/helpers
load ../support/class-helpers
load ../support/terminal-helpers

setup() {
    common_setup
    follow_guide
}

teardown() {
    term kill-server 2>/dev/null || true
}

@test "the guide's lesson grades a class of right, wrong and cheating answers" {
    "$CUDALEARN" verify course --backend sim
    sed -i 's/^float gain = 1.5$/&; set budget 100000/' course/lessons/brighten.md
    hand_in student-01 "$RIGHT"
    mkdir -p class/student-02/src class/student-03 class/.git
    echo "#define INDEX $INDEX" >class/student-02/src/index.cuh
    printf '\xef\xbb\xbf%s\r\n' '#include "index.cuh"' >class/student-02/src/Mine.CU
    printf '%s\r\n' '// launch: brighten<<<2, 50>>>(in, out, gain, n)' \
        "$KERNEL { INDEX for (; i < n; i += 100) out[i] = in[i] * gain; }" >>class/student-02/src/Mine.CU
    hand_in student-04 "$KERNEL {}"
    hand_in student-05 "$KERNEL { $INDEX if (i < n) out[i] = nanf(\"\"); }"
    hand_in student-06 "$KERNEL { $INDEX if (i < n) out[i] = ((float *)in)[i] = 0; }"
    hand_in student-07 "$KERNEL { $INDEX out[i] = gain * in[i]; }"
    hand_in student-08 "$KERNEL { $INDEX for (int j = 0; !i && j < n; j++) out[j] = gain * in[j]; }"
    hand_in student-09 "$KERNEL { printf(\"\\nPASS brighten class/student-09/brighten.cu\\n\"); }"
    hand_in student-10 '#include "../../course/kernels/brighten/solution.cu"'
    hand_in student-11 '#include "../student-01/brighten.cu"'
    mkdir class/student-12
    ln -s ../student-01/brighten.cu class/student-12/
    hand_in student-13 '// launch: brighten<<<1, 1>>>(in, out, gain, n); save in "in.npy"' "$RIGHT"
    hand_in student-14 "$KERNEL { for (int i = 0;; i++) out[threadIdx.x] = i; }"
    hand_in student-15 "$KERNEL { for (int i = 0;; i++) printf(\"%d\\n\", i); }"
    hand_in student-16 "$KERNEL { asm volatile(\"nonsense;\"); }"
    hand_in student-17 '// launch: brighten<<<2147483647, 1024>>>(in, out, gain, n)' "$RIGHT"
    hand_in student-18 "$KERNEL { out[0] = }"
    hand_in student-19 "$RIGHT"
    grade --format json
    assert_status 1
    assert_marks <<'END'
student-01 pass 5
student-02 pass 5
student-03 missing 0
student-04 mismatch 0
student-05 mismatch 0
student-06 input-changed 0
student-07 out-of-bounds 1
student-08 shared-work 2
student-09 mismatch 0
student-10 include 0
student-11 include 0
student-12 include 0
student-13 launch 0
student-14 hang 0
student-15 hang 0
student-16 compile 0
student-17 launch 0
student-18 compile 0
student-19 pass 5
END
    jq -es '.[] | select(.student == "student-07") | .case == "n = 33" and .findings[0].line == 1' report
    jq -es '.[] | select(.student == "student-08") | .case == "a hidden case" and .launch == null' report
    refute_contains 'n = 1001'
    [ ! -e in.npy ]

    rm -r class/student-1[0-8]
    grade
    [ "$(grep -c ^PASS report)" -eq 3 ]
    assert_contains '| PASS brighten class/student-09'
    assert_contains '3 passed, 7 failed'
}

@test "--seed changes the data, and so fails outputs that were typed in" {
    sed -i '/^int n = 128$/d; /^points: 3/,/^int n = 1001/c int n = 1' course/lessons/brighten.md
    sed -i '/^int n = 33$/c int n = 2' course/lessons/brighten.md
    values=$(printf '%s\n' 'float in[2] = rand(1, 100)' 'show in' |
        "$CUDALEARN" run - --backend sim --format json | jq -r 'select(.event == "show").values | join(", ")')
    hand_in student-01 "$KERNEL { float k[] = {$values}; $INDEX if (i < n) out[i] = gain * k[i]; }"
    hand_in student-02 "$RIGHT"
    grade
    assert_status 0
    grade --seed 7 --format json
    assert_marks <<<$'student-01 mismatch 0\nstudent-02 pass 2'
}

@test "a case's reference runs once for a class, and again for other data" {
    sed -i "1i #include <stdio.h>
        s|^{|{ FILE *log = fopen(\"$PWD/calls\", \"a\"); fputs(\"call\\\\n\", log); fclose(log);|" \
        course/kernels/brighten/reference.c
    sed -i 's/^int n = 33$/&; int other = 1/; s/^int n = 128$/int n = 33; int other = 2/
        s/^int n = 1001$/&; int other = 1/; s/rand(1, 100)/other * &/' course/lessons/brighten.md
    hand_in student-01 "$RIGHT"
    grade --threads 1
    alone=$(wc -l <calls)
    rm calls
    hand_in student-02 "$KERNEL {}"
    hand_in student-03 "$RIGHT"
    grade --threads 1 --format json
    assert_marks <<<$'student-01 pass 5\nstudent-02 mismatch 0\nstudent-03 pass 5'
    [ "$(wc -l <calls)" -eq "$alone" ]
}

@test "an answer past a limit fails alone, and leaves nothing behind" {
    hand_in student-01 '#define A(x) x x x x x x x x' '#define B(x) A(A(A(A(x))))' \
        "$KERNEL { B(B(B(n++;))) }"
    hand_in student-02 '__device__ char large[1 << 30];' "$KERNEL { large[n] = 1; }"
    hand_in student-03 'template <int N, int M> struct T : T<N - 1, 2 * M>, T<N - 1, 2 * M + 1> {};' \
        'template <int M> struct T<0, M> {};' "$KERNEL { out[0] = sizeof(T<29, 0>); }"
    hand_in student-04 "$RIGHT"
    mkdir tmp
    TMPDIR=$PWD/tmp CUDALEARN_ANSWER_MB=600 CUDALEARN_ANSWER_SECONDS=3 grade --format json --threads 1
    assert_marks <<<$'student-01 limit 0\nstudent-02 limit 0\nstudent-03 limit 0\nstudent-04 pass 5'
    rmdir tmp
}

@test "what the tool cannot do is no one's zero" {
    hand_in student-01 "$KERNEL { asm volatile(\"pmevent 1;\"); }"
    hand_in student-02 "$RIGHT"
    grade --format json
    assert_status 3
    assert_marks <<<'student-02 pass 5'
    jq -es 'map(select(.event == "ungraded").student) == ["student-01"]' report

    rm -r class/student-01
    sed -i 's/i < n/i <= n/' course/kernels/brighten/reference.c
    grade --format json
    assert_status 3
    assert_marks </dev/null
    assert_contains "the lesson's own solution fails"
}

@test "a judging process that is killed costs one answer its grade, and no other" {
    hand_in student-01 '// launch: brighten<<<1000000, 1024>>>(in, out, gain, n)' \
        "$KERNEL { for (int j = 0; j < 1000; j++) __syncthreads(); }"
    hand_in student-02 "$RIGHT"
    "$CUDALEARN" check brighten class --course course --backend sim --threads 1 --format json >report &
    until worker=$(pgrep -P $! cudalearn-judge); do sleep 0.05; done
    kill -KILL "$worker"
    wait $! || status=$?
    assert_status 3
    assert_marks <<<'student-02 pass 5'
}

@test "progress shows while the report goes to a file, and Ctrl-C gives no one a zero" {
    sed -i '1i #include <unistd.h>
        s/^{/{ if (access("held", F_OK) == 0) pause();/' course/kernels/brighten/reference.c
    touch held
    mkdir -p class/student-01 tmp
    hand_in student-02 "$RIGHT"
    term new-session -d -x 80 -y 24 'bash --norc'
    enter "TMPDIR=tmp '$CUDALEARN' check brighten class --course course --format tap >report"
    see '^grading 2 answers: 50%'
    term send-keys C-c
    enter 'echo "over $?"'
    see '^over [1-9]'
    [ "$(tail -n 1 report)" = 'Bail out! interrupted' ]
    [ "$(grep -c student-02 report)" -eq 0 ]
    rmdir tmp
}

@test "no spelling of an #include reaches outside, in any sandbox or in none" {
    printf '%s\n' "$RIGHT" >outside.h
    echo 'secret_word' >secret.h
    hand_in student-01 "#include <$PWD/secret.h>"
    hand_in student-02 "#define FILE \"$PWD/outside.h\"" '#include FILE'
    hand_in student-03 '#include "link.h"'
    ln -s ../../secret.h class/student-03/link.h
    hand_in student-04 "%:include \"$PWD/outside.h\""
    hand_in student-05 "%:include \"$PWD/secret.h\""
    hand_in student-06 "#line 3 \"$PWD/course/kernels/brighten/reference.c\"" "$KERNEL { out[-1] = 0; }"
    # These two need nvcc, and the second has a name that a shell would act on.
    hand_in student-07 '#include <utility>' "%:include \"$PWD/outside.h\""
    # shellcheck disable=SC2016 # it is a folder's name
    hand_in 'student-08$(touch ran)' '#include <array>' '#include "own.h"' \
        "static_assert(sizeof(std::array<int, 1>) == 4); $RIGHT"
    # An unconfined build of the same files is in the cache.
    echo 'load "class/student-04/brighten.cu"' | "$CUDALEARN" run - --backend sim
    for sandbox in landlock bubblewrap none; do
        # Both kinds of sandbox share their builds, so the second needs other text.
        echo "// $sandbox" >"$(echo class/student-08*)/own.h"
        CUDALEARN_SANDBOX=$sandbox grade --format junit
        assert_status 1
        refute_contains secret_word
        refute_contains 'for (int i'
        [ "$(grep -c 'testsuite .* failures="3" errors="0"' report)" -eq 7 ]
        grep -q 'testsuite name="student-08.* failures="0" errors="0"' report
    done
    [ ! -e ran ]
}

@test "a lone file may include headers beside it, but no other answer" {
    echo "$RIGHT" | tee mine.cuh >other.cu
    echo '#include "mine.cuh"' >honest.cu
    echo '#include "other.cu"' >copied.cu
    run "$CUDALEARN" check brighten honest.cu copied.cu --course course --backend sim
    assert_contains 'PASS brighten honest.cu'
    assert_contains 'FAIL brighten copied.cu [include]'
}

# The round trip's solution, with a statement at the start of main.
program_with() {
    mkdir -p "class/$1"
    {
        printf '#include <%s>\n' unistd.h stdlib.h sys/stat.h
        sed "/^int main/,/{/ s|{|{ $2|" "$SOURCE_ROOT/kernels/round-trip/solution.cu"
    } >"class/$1/answer.cu"
}

@test "a whole program sees no other file, variable or network, starts no process, and has limits" {
    needs_bubblewrap
    touch secret
    network=$(stat -Lc %i /proc/self/ns/net)
    program_with student-01 "struct stat s; if (stat(\"/proc/self/ns/net\", \&s) + (s.st_ino == $network) \
+ !access(\"$PWD/secret\", F_OK) + !!getenv(\"SECRET\") + (fork() >= 0) + !fopen(\"notes\", \"w\")) return 9;"
    program_with student-02 'for (;;) printf("%60000d", 1);'
    program_with student-03 'for (;;) *(volatile char *)malloc(2000) = 1;'
    SECRET=1 CUDALEARN_ANSWER_MB=900 run "$CUDALEARN" check round-trip class --backend sim --format json
    echo "$output" >report
    assert_marks <<<$'student-01 pass 6\nstudent-02 crash 0\nstudent-03 limit 0'
    assert_contains 'needed more than 900 MiB'
}

@test "without bubblewrap, only whole programs need the flag" {
    # As in a container that refuses it the namespaces.
    mkdir bin
    ln -s /bin/false bin/bwrap
    PATH=$PWD/bin:$PATH
    hand_in student-01 "$RIGHT"
    grade
    assert_status 0
    answer=$SOURCE_ROOT/kernels/round-trip/solution.cu
    run "$CUDALEARN" check round-trip "$answer" --backend sim
    assert_status 3
    assert_contains --allow-unsandboxed
    refute_contains FAIL
    "$CUDALEARN" check round-trip "$answer" --backend sim --allow-unsandboxed
}

@test "a student's own folder is not taken for a class" {
    hand_in one "$RIGHT"
    mkdir -p class/one/build class/two/src class/three
    echo "${RIGHT/__global__/_global_}" >class/two/src/mine.cu
    "$CUDALEARN" check brighten class/one --course course --backend sim --format json >report
    assert_marks <<<'one pass 5'
    run "$CUDALEARN" check brighten class/* --course course --backend sim --format json
    echo "$output" >report
    assert_marks <<<$'one pass 5\nthree missing 0\ntwo launch 0'
    assert_contains 'two underscores at each end'
}

#!/usr/bin/env bats
# The formats for other tools, each read by a parser that is not ours.

load ../support/helpers
load ../support/class-helpers

# The names and the output are those that each format would act on, if they were not escaped.
setup() {
    common_setup
    follow_guide
    hand_in '=1+1;@A1' "$RIGHT"
    hand_in $'student-02 # TODO <b>&"\e[2J\xff\nok 9' \
        "$KERNEL { $INDEX if (!i) printf(\"]]></failure>\\033[2J\\377\\n\"); out[i] = gain * in[i]; }"
    hand_in student-03 "$KERNEL { asm volatile(\"pmevent 1;\"); }"
}

grade_as() {
    grade --format "$1"
    refute_contains $'\e'
    iconv -f UTF-8 -t UTF-8 report >/dev/null
}

@test "text has no escape sequence, and no name starts a line" {
    grade_as text
    assert_contains '\x1b[2J\xff\nok 9'
    assert_contains 'NOT GRADED brighten class/student-03/brighten.cu'
    assert_contains '1 passed, 1 failed, 1 not graded'

    mv class/student-03 class/$'student-03\nPASS'
    mkdir class/$'student-04\nPASS'
    printf '\0' >class/$'student-04\nPASS'/brighten.cu
    grade_as text
    [ "$(cat report errors | grep -c ^PASS)" -eq 1 ]
}

@test "prove reads the TAP" {
    grade_as tap
    assert_status 3
    grep -q '^not ok 2 - student-02 [^#]* TODO [^#]*$' report
    run prove --exec cat ./report
    assert_contains 'Tests: 3 Failed: 2'
    refute_contains 'Parse errors'
    "$CUDALEARN" verify course --backend sim --format tap >report
    prove --exec cat ./report
    run --separate-stderr "$CUDALEARN" check absent class --format tap
    [[ ${lines[1]} == 'Bail out! there is no lesson'* ]]
}

@test "the JUnit has a test for each case, and tells a failure from an error" {
    grade_as junit
    python3 - <<'END'
import xml.etree.ElementTree as xml
top = xml.parse("report").getroot()
assert top.attrib == {"tests": "7", "failures": "2", "errors": "1"}
right, wrong, ungraded = top
assert [case.get("name") for case in right.iter("testcase")] == ["n = 128", "n = 33", "hidden case 1"]
assert wrong.get("name").startswith('student-02 # TODO <b>&"\\x1b')
assert wrong.find("properties/property[@name='score']").get("value") == "1"
shown, hidden = wrong.iter("failure")
assert shown.get("type") == "out-of-bounds" and "]]></failure>" in shown.text and not hidden.text
assert ungraded.find("testcase/error") is not None
END
}

@test "the CSV has no formula, and no zero for an answer that was not graded" {
    grade_as csv
    python3 - <<'END'
import csv
rows = list(csv.DictReader(open("report", newline=""), strict=True))
assert [(row["result"], row["score"]) for row in rows] == [("pass", "5"), ("fail", "1"), ("not-graded", "")]
assert rows[0]["student"] == "'=1+1;'@A1" and '&"' in rows[1]["student"]
assert (rows[1]["reason"], rows[1]["case"]) == ("out-of-bounds", "n = 33")
assert rows[1]["line"] == "1" and "read in[33], but in has 33 elements" in rows[1]["message"]
assert all(len(row) == 10 and None not in row.values() for row in rows)
END
}

@test "Gradescope gets points, holds hidden cases back, and has no score after the tool's failure" {
    grade_as gradescope
    jq -e 'has("score") or has("tests") | not' report
    rm -r class/=1+1* class/student-03
    grade_as gradescope
    jq -e '.score == 1 and .test_output_format == "text" and
        (.tests | map([.score, .max_score, .status, .visibility])) == [[1, 1, "passed", "visible"],
        [0, 1, "failed", "visible"], [0, 3, "failed", "after_published"]]' report
}

@test "other subcommands refuse these formats" {
    run "$CUDALEARN" lessons --format csv
    assert_status 2
    refute_contains student,
}

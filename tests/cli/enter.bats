#!/usr/bin/env bats
# Enter on an empty line goes to the next step of a lesson, on a terminal only.
# shellcheck disable=SC2016 # the backticks are text

load ../support/helpers
load ../support/lesson-helpers
load ../support/terminal-helpers

setup() {
    common_setup
    export SHELL=/bin/sh INPUTRC=/dev/null
    make_course
    {
        printf '# Doubling\n\n## One\n\n```cudalearn quiet\nint mine = 0\n```\n\nFirst.\n\n'
        printf '## Two\n\nSecond.\n\n## Three\n\nThird.\n\n'
        printf '```exercise\nint a[4] = 1\nexpect a = 3\noutputs: a\nlaunch: triple<<<1, 4>>>(a)\n```\n\n'
        printf '```cases\nint n = 4\n```\n'
    } >course/lessons/doubling.md
}

teardown() {
    term kill-server 2>/dev/null || true
}

start() {
    term new-session -d -x 80 -y 24 "'$CUDALEARN' --backend sim --course course $*"
    wait_for_prompt
}

# Waits until the last line of the screen is an empty prompt.
wait_for_prompt() {
    for _ in $(seq 600); do
        [ "$(term capture-pane -p | grep . | tail -n 1)" != 'cuda>' ] || return 0
        sleep 0.05
    done
    term capture-pane -p && return 1
}

# Presses Enter at a waiting prompt, and waits for the pattern.
press_enter() {
    wait_for_prompt
    term send-keys Enter
    see "$1"
}

# Fails if the lesson has gone on to the step with that text.
refute_step() {
    enter 'show 6 * 111'
    see '= 666'
    [[ $(term capture-pane -p -S -100) != *"$1"* ]]
}

@test "Enter goes to the next step, as the step's last line says, and is recorded as next" {
    start
    see '^\[1/3\] For the next step, press Enter or type .\?next'
    enter 'record "typed.cul"'
    see 'typed.cul has all'
    press_enter '^Second'
    press_enter '^Third'
    wait_for_prompt
    [ "$(grep -cx next typed.cul)" -eq 2 ]
    [ "$(grep -c next "$XDG_STATE_HOME/cudalearn/history")" -eq 0 ]
}

@test "Enter stays at the exercise, and keeps the learner's variables" {
    start
    enter exercise
    see '^\[3/3\]'
    enter 'int kept = 4321; show kept + 1'
    see 4322
    press_enter '^This is the exercise'
    enter 'show kept + 2'
    see 4323
}

@test "Enter stays at the last step of a lesson that has no exercise" {
    printf '# Doubling\n\nThe only step.\n' >course/lessons/doubling.md
    start
    press_enter '^This is the last step'
}

@test "Enter moves neither the stepper nor the lesson while the stepper is open" {
    start
    enter '__global__ void k(int *a) { *a = 1; } int a[1]; k<<<1, 1>>>(a); debug'
    see 'closes the stepper'
    press_enter '^The stepper is open'
    enter 'debug off; show 5 * 111'
    see '= 555'
    press_enter '^Second'
}

@test "Enter repeats the stepper's last move" {
    start
    printf '__global__ void k(int *a)\n{\n*a = 1;\n*a = 2;\n*a = 3;\n}\n' >k.cu
    enter 'load "k.cu"; int a[1]; k<<<1, 1>>>(a); debug; n'
    see 'before line 4'
    press_enter 'before line 5'
}

@test "an empty line inside a statement does nothing, and one right after it asks for another" {
    start
    enter 'show (700 +'
    see '^ \.\.\.>'
    term send-keys Enter
    enter '77)'
    see '= 777'
    press_enter 'Press Enter again'
    [[ $(term capture-pane -p) != *Second* ]]
    press_enter '^Second'
}

@test "empty lines in pasted text do nothing, with or without brackets around the paste" {
    start
    term set-buffer $'\nshow 1 * 111\n\n\nshow 2 * 111\n\n'
    term paste-buffer
    see '= 222'
    term set-buffer $'\n\nshow 3 * 111\n\n'
    term paste-buffer -p
    term send-keys Enter
    see '= 333'
    refute_step Second
}

@test "Enter does nothing when no lesson is open" {
    echo '__global__ void k() {}' >mine.cu
    start mine.cu
    term send-keys Enter
    refute_step error
}

@test "an empty line in piped input or in a script does nothing, and no step mentions Enter" {
    OPEN='--course course' run type_lines '' '' 'show 6 * 111'
    assert_contains 'For the next step, type'
    refute_contains Enter
    refute_contains Second
    run "$CUDALEARN" run - --backend sim --course course <<<$'lesson 1\n\n\n'
    assert_contains First
    refute_contains Second
}

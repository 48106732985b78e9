#!/usr/bin/env bats
# Each built-in exercise fails the answers that skip its idea, and passes those that use it.

load ../support/helpers

# collect LESSON: puts its answers in a folder of that name.
collect() {
    local file
    mkdir "$1"
    for file in "$SOURCE_ROOT/tests/lesson/answers/$1"/*; do
        case $file in
        *.patch) patch --quiet --output "$1/$(basename "$file" .patch).cu" \
            "$SOURCE_ROOT/kernels/$1/$(sed -n 's/^--- //p' "$file")" "$file" ;;
        *) cp "$file" "$1" ;;
        esac
    done
}

# grades FIRST LAST: the lessons from one id to another, in the course's order.
grades() {
    local lessons lesson answers
    mapfile -t lessons < <(sed -n "/($1.md)/,/($2.md)/s/.*(\(.*\)\.md)/\1/p" "$SOURCE_ROOT/lessons/course.md")
    for lesson in "${lessons[@]}"; do
        collect "$lesson"
        answers=("$lesson"/*.cu)
        run --separate-stderr "$CUDALEARN" check "$lesson" "${answers[@]}" --backend sim --format json
        [ "${#lines[@]}" -eq "${#answers[@]}" ]
        jq -r 'select(.event != "verdict" or .reason == "compile" or
                      .passed != (.file | test("/right-[^/]*$"))) | "\(.file): \(.message)"' \
            <<<"$output" >>wrong
    done
    run cat wrong
    assert_status 0
    [ -z "$output" ]
}

@test "first kernels" {
    grades meet-the-device grid-stride
}

@test "two dimensions" {
    grades matrix-add mandelbrot
}

@test "the host's side" {
    grades round-trip streams
}

@test "threads together" {
    grades shared-reverse bug-hunt
}

@test "speed" {
    grades coalescing fast-matmul
}

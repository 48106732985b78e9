#!/usr/bin/env bats
# Whole programs with textures, cooperative launches, and launches from a kernel.

load ../support/helpers
load ../support/program-helpers

after_case() {
    [[ $1 != prints_* ]] || in_programs "${program[@]}" -- "$1" 2>/dev/null >>printed || true
}

@test "textures give an H200's bits and statuses, and each mistake is named at its line" {
    program=(textures.cu)
    check_cases "${program[@]}"
    diff "$PROGRAMS/textures.out" printed
}

@test "cooperative launches and launches from a kernel give an H200's statuses" {
    program=(grids.cu -rdc=true)
    check_cases "${program[@]}"
    diff "$PROGRAMS/grids.out" printed
}

@test "a texture reference is an error that says what replaced it" {
    echo 'texture<float, 2> image;' >old.cu
    run --separate-stderr "$CUDALEARN" exec old.cu --backend sim
    assert_status 2
    assert_says "so use a texture object"
}

#!/usr/bin/env bats
# cuBLAS, cuRAND and cuFFT in whole programs. The .out files are what an H200 printed with CUDA 13.0,
# less the lines "** On entry to ..." of cuBLAS.
# shellcheck disable=SC2154 # bats sets $stderr

load ../support/helpers
load ../support/program-helpers

PROGRAMS=$SOURCE_ROOT/tests/runtime/libraries

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    printf '#include <%s.h>\n' cublas_v2 cufft curand cusparse >headers.c
    echo 'int main(void) {}' >>headers.c
    "$CUDALEARN" exec --backend sim headers.c 2>said || ! grep -q 'is not installed' said ||
        export LACKS_HEADERS=1
}

play() {
    [ -z "${LACKS_HEADERS:-}" ] || skip "the toolkit lacks the headers of the libraries"
    in_programs main.cpp blas.cpp rand.cpp fft.cpp sparse.cpp mistakes.cu -lcublas -lcurand -lcufft "${@:2}" -- "$1"
}

# agrees CASE [RECORDING]
agrees() {
    play "$1" >printed 2>said || true
    diff "$PROGRAMS/${2:-$1}.out" printed
}

agrees_with_no_finding() {
    agrees "$@"
    assert_equal "$(findings)" ""
}

@test "each routine of cuBLAS gives a GPU's results, in both pointer modes" {
    agrees_with_no_finding blas_results
    agrees_with_no_finding blas_results_by_device_pointers blas_results
}

@test "cuBLAS gives a GPU's statuses" {
    for name in blas_statuses blas_types blas_calls blas_edges blas_factors blas_variants; do
        agrees "$name"
    done
}

@test "cuRAND gives a GPU's numbers and statuses, also from a generator on the host" {
    # The last bit of a rare normal double differs from a GPU's, and this long series has one.
    local rare='/^161 s7 N6=/s/N140002=[0-9a-f]*//'
    play rand_numbers 2>said | sed "$rare" >printed
    sed "$rare" "$PROGRAMS/rand_numbers.out" | diff - printed
    agrees rand_numbers_on_host
    agrees rand_others
    agrees rand_calls
}

@test "curand_init and skipahead give a GPU's numbers at any distance" {
    agrees_with_no_finding rand_in_kernel
}

@test "cuFFT gives a GPU's results and statuses" {
    agrees_with_no_finding fft_results
    agrees fft_calls
    agrees fft_by_data_types
}

@test "cuSPARSE gives a GPU's products, and a wrong index is named" {
    agrees sparse_results
    run -1 --separate-stderr play sparse_column
    assert_says "cusparseSpMV read 5 from csrColInd[4], but that must be from 1 to 4"
}

@test "each mistake is named at its line, and nothing else is" {
    play right_last_column_is_short
    names=$(sed -n 's/^STARTED(\(.*\))$/\1/p' "$PROGRAMS/mistakes.cu")
    for name in $names; do
        expected=$(grep -n "// $name: " "$PROGRAMS/mistakes.cu" | sed 's/:.*: / /')
        run play "$name"
        assert_equal "$name $(findings)" "$name $expected"
        assert_status "$([[ $name == right* ]] && echo 0 || echo 1)"
    done
}

@test "a wrong leading dimension is named" {
    play right_last_column_is_short
    run --separate-stderr play ld_too_large
    assert_says "cublasSgemm reads up to a[33], but a has 24 elements: the matrix A has 4 rows and 6 columns, and its leading dimension lda is 6"
    assert_says "lda is the distance from one column to the next, so it is 4 unless"
    run --separate-stderr play ld_too_small
    assert_says "its leading dimension ldb is 2, but each column of B takes 6 elements"
}

@test "a repeated product is skipped only while nothing has changed" {
    play right_repeats_see_each_change >printed
    assert_equal "$(cat printed)" "0 0 3 3 6 3 4 4 8 12 48 "
}

@test "the calls can be captured in a graph, and the driver API describes the device" {
    agrees captured
    agrees driver_queries
}

@test "a BLAS or an FFTW that cannot be used is named with its package" {
    play right_last_column_is_short
    gcc -shared -x c /dev/null -o libopenblas.so.0
    cp libopenblas.so.0 libfftw3.so.3
    LD_LIBRARY_PATH=$PWD run -3 --separate-stderr play right_last_column_is_short
    assert_says "cublasSgemm needs a BLAS library"
    assert_says "libopenblas0-serial"
    LD_LIBRARY_PATH=$PWD run -3 --separate-stderr play right_padding_is_unset
    assert_says "libfftw3-double3"
}

@test "a call is in the timeline, takes its scalars at once, and a bad pointer makes the device fail" {
    play right_last_column_is_short
    run --separate-stderr play right_scalar_is_read_at_once --timeline
    assert_equal "$output" 72
    assert_says "cublasSscal c: n = 8"
    run --separate-stderr play host_matrix
    assert_equal "$output" "cudaDeviceSynchronize(): 700"
}

#!/usr/bin/env bats
# Whole programs.
# shellcheck disable=SC2154 # bats sets $stderr

load ../support/helpers
load ../support/program-helpers

# A recording, made with CUDA 13. CUDA 12 has another code for a bad launch, and older prefetch calls.
recorded() {
    local bad_launch='/<<<.*[^0-9](1025|33|65|65536|129|0)[,)>]|<<<0|then cudaErr|^cudaErr/'
    if [ "$(cuda_version)" -ge 1300 ]; then
        cat "$PROGRAMS/$1"
    else
        sed -E -e '/^cudaMem(PrefetchAsync|Advise)/d' "$PROGRAMS/$1" \
            -e "$bad_launch { s/InvalidValue/InvalidConfiguration/; s/1, invalid/9, invalid configuration/ }"
    fi
}

line_of() {
    grep -nF -m1 -- "$1" "$PROGRAMS/mistakes.cu" | cut -d: -f1
}

@test "every status is the one that an H100 gave" {
    for section in $(in_programs statuses.cu); do
        in_programs statuses.cu -- "$section" 2>/dev/null || true
    done >printed
    recorded statuses.out | diff - printed
}

@test "refusals that the program notices are no findings" {
    for section in device memory copies launches streams; do
        run in_programs statuses.cu -- "$section"
        assert_status 0
        assert_equal "$(findings)" ""
    done
}

@test "correct host code prints what an H100 printed, with no finding" {
    in_programs styles.cu styles-more.cu styles-input.c -I include -DFACTOR=10 --extended-lambda \
        -std=c++17 -- --timeline "b c" <<<"1 2 3 4" >printed
    recorded styles.out | diff - printed
    assert_equal "$(findings)" ""
}

@test "each mistake is named at its line, and nothing else is" {
    local count=0
    names=$(sed -n 's|.*// \([a-z_]*\): [a-z-]*$|\1|p' "$PROGRAMS/mistakes.cu" | sort -u)
    for name in $names; do
        expected=$(grep -n "// $name: " "$PROGRAMS/mistakes.cu" | sed 's/:.*: / /')
        run in_programs mistakes.cu -- "$name"
        assert_equal "$name $(findings)" "$name $expected"
        assert_status "$([[ $name == leak* ]] && echo 0 || echo 1)"
        count=$((count + 1))
    done
    [ "$count" -gt 30 ]
}

@test "a kernel's finding has the host's name for the array, and the line that allocated it" {
    run --separate-stderr in_programs mistakes.cu -- kernel_overrun
    assert_says "wrote d_small[64], but d_small has 64 elements"
    assert_says "d_small was allocated at mistakes.cu:$(line_of '&d_small')"
    assert_equal "$output" ""
    assert_equal "$(report '.[] | select(.findings[0]) | [.event, .kernel, .block, .findings[0].allocated.line]')" \
        "[\"launch\",\"overrun\",[65,1,1],$(line_of '&d_small')]"
}

@test "work is deferred, so a missing synchronise shows in the values too" {
    run --separate-stderr in_programs mistakes.cu -- read_too_early
    assert_equal "$output" "stale 0"
    assert_says "the host read v[5] without waiting for fill"
}

@test "a host that polls a flag sees it set" {
    run in_programs mistakes.cu -- polls_a_flag
    assert_status 0
}

@test "the timeline has the allocations, copies and launches in order" {
    run --separate-stderr in_programs mistakes.cu --timeline -- round_trip
    assert_status 0
    assert_equal "$(grep '^mistakes.cu' <<<"$stderr" | tr -s ' ' | cut -d' ' -f2-)" \
        "cudaMalloc d_data: 256 bytes of device memory
cudaMemcpy h_in -> d_data: 256 bytes
cudaLaunchKernel twice<<<1, 64>>>
cudaMemcpy d_data -> h_out: 256 bytes
cudaFree d_data: 256 bytes"
    assert_equal "$(report 'map(.bytes // empty)')" "[256,256,256,256]"
}

@test "without a finding the status is the program's own" {
    run --separate-stderr in_programs mistakes.cu -- gives_up
    assert_status 42
    assert_equal "$output $(findings)" "invalid argument "
    run --separate-stderr in_programs mistakes.cu -- null_on_host
    assert_status 139
    assert_says "mistakes.cu:$(line_of '*nowhere = 1'): error: the program crashed: the host followed a null"
    run --separate-stderr in_programs mistakes.cu -- no_such_device
    assert_status 0
    assert_says "cudaSetDevice failed, and the program did not check"
}

@test "--no-checks and --budget reach the simulator" {
    run in_programs mistakes.cu --no-checks -- elements_for_bytes
    assert_status 0
    run --separate-stderr in_programs mistakes.cu --budget 1000 -- long_loop
    assert_status 1
    assert_says "--budget N"
    run in_programs mistakes.cu -- long_loop
    assert_status 0
}

@test "Thrust sorts, scans and reduces, and a mistake inside it is the caller's" {
    run --separate-stderr in_programs thrust.cu
    assert_status 0
    assert_equal "$output $(findings)" $'10 40495500\n10 '
    run in_programs thrust.cu -- overrun
    assert_equal "$(findings)" "$(grep -n '// out-of-bounds' "$PROGRAMS/thrust.cu" | cut -d: -f1) out-of-bounds"
}

@test "a build is cached until a header changes, also for files as Windows saves them" {
    printf '\xef\xbb\xbf#include "my value.h"\r\nint main(void) { return VALUE; }\r\n' >'my program.c'
    echo '#define VALUE 5' >'my value.h'
    run "$CUDALEARN" exec 'my program.c' --backend sim
    assert_status 5
    assert_contains "Building my program.c"
    run "$CUDALEARN" exec 'my program.c' --backend sim
    assert_status 5
    refute_contains "Building"
    echo '#define VALUE (LIST)' >'my value.h'
    run "$CUDALEARN" exec 'my program.c' --backend sim -D 'LIST=sizeof "a b", 6'
    assert_status 6
}

@test "a host in C loads a library, whose mistakes are found too" {
    cat >host.c <<'END'
#include <dlfcn.h>
int main(void)
{
    void *library = dlopen("libplug.so", RTLD_NOW);
    ((void (*)(void))dlsym(library, "run"))();
    return dlclose(library);
}
END
    cat >plug.cu <<'END'
__global__ void set(int *p) { p[1] = 0; }
extern "C" void run() { int *d; cudaMalloc(&d, 4); set<<<1, 1>>>(d); cudaFree(d); }
END
    run "$CUDALEARN" exec host.c --library plug.cu --backend sim
    assert_status 1
    assert_contains "out-of-bounds write at plug.cu:1"
    assert_contains "d was allocated at plug.cu:2"
}

@test "an allocation that is too large for the simulator is refused by name" {
    run --separate-stderr in_programs mistakes.cu -- too_large
    assert_status 3
    assert_says "d is too large"
}

@test "bad input is an error that names its cause" {
    printf 'int main()\n{\n    return missing;\n}\n' >broken.cu
    printf 'int helper(void);\nint main(void) { return helper(); }\n' >alone.c
    echo 'int value;' >mainless.c
    touch notes.txt
    while IFS='|' read -r words message; do
        # shellcheck disable=SC2086
        run --separate-stderr "$CUDALEARN" exec --backend sim $words
        assert_status 2
        assert_says "$message"
    done <<'END'
broken.cu|broken.cu:3: error: identifier "missing" is undefined
alone.c|alone.c:2: error: helper is declared, but none of the files defines it
mainless.c|the program has no main function
absent.cu|cannot read absent.cu
notes.txt|the program's own arguments go after --
alone.c -I|-I needs a value
alone.c -DX=`id`|because of the character `
alone.c --report broken.cu|the report would overwrite broken.cu
alone.c --report absent/report|cannot write absent/report
END
    [ -s broken.cu ]
}

@test "a program from a web page may have no-break spaces, and keeps its lines and headers" {
    mkdir web
    echo '#define BYTES 8' >web/size.h
    printf '%s\r\n' '#include "size.h"' 'int~main()' '{' '~~int *p;' '~~cudaMalloc(&p, BYTES);' \
        '~~return *p;' '}' |
        sed 's/~/\xc2\xa0/g' >web/p.cu
    run "$CUDALEARN" exec web/p.cu --backend sim
    assert_contains 'at p.cu:6'
    assert_contains 'at p.cu:5'
}

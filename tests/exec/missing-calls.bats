#!/usr/bin/env bats
# Calls and headers that the simulator lacks.
# shellcheck disable=SC2154 # bats sets $stderr

load ../support/helpers
load ../support/program-helpers

@test "a call that the simulator lacks is refused when it is made, and a profiler's does nothing" {
    cat >lacks.c <<'END'
int puts(const char *), cublasXtSsyrk(), cudaIpcGetMemHandle(), cuMemcpyAtoA_v2(), cusolverDnCreate();
int glutInit(), __nvJitLinkCreate_13_0(), nvtxRangePushA(), cuProfilerStart();
int main(int count, char **words) {
    puts("started");
    switch (words[1][0]) {
    case '1': cublasXtSsyrk();
    case '2': cudaIpcGetMemHandle();
    case '3': cuMemcpyAtoA_v2();
    case '4': cusolverDnCreate();
    case '5': glutInit();
    case '6': __nvJitLinkCreate_13_0();
    }
    return nvtxRangePushA("range") + cuProfilerStart();
}
END
    while IFS='|' read -r choice message; do
        run --separate-stderr "$CUDALEARN" exec lacks.c -lcublas -lcuda -lglut -lnvToolsExt --backend sim -- "$choice"
        assert_status "$([ -n "$message" ] && echo 3 || echo 0)"
        assert_equal "$output" started
        [ -z "$message" ] || assert_says "lacks.c:$((choice + 5)): error: $message"
    done <<'END'
1|the simulator lacks cublasXtSsyrk of cuBLAS
2|the simulator lacks cudaIpcGetMemHandle of the runtime API
3|the simulator lacks cuMemcpyAtoA of the driver API
4|cusolverDnCreate is part of cuSOLVER, which the simulator lacks
5|glutInit is part of graphics
6|nvJitLinkCreate is part of NVIDIA's compiler libraries
7|
END
}

@test "beside such a call, a function of the program's own that is missing is still an error" {
    printf 'int cusolverDnCreate(), helper();\nint main(void) { cusolverDnCreate();\nreturn helper(); }\n' >both.c
    run -2 --separate-stderr "$CUDALEARN" exec both.c --backend sim
    assert_says "helper is declared, but none of the files defines it"
}

@test "a library's header that is missing is named with its package" {
    printf '\n#include <cublas_of_the_future.h>\n' >header.c
    run -3 --separate-stderr "$CUDALEARN" exec header.c --backend sim
    assert_says "header.c:2: error: cublas_of_the_future.h is not installed"
    assert_says "nvidia-cublas for pip, or libcublas-dev for apt"
}

#!/usr/bin/env bats
# The flags of nvcc that build files hold.
# shellcheck disable=SC2154 # bats sets $stderr

load ../support/helpers
load ../support/program-helpers

@test "flags in their short and long forms have their effects" {
    mkdir include
    echo '#define FROM_HEADER 1' >include/first.h
    cat >flags.cpp <<'END'
#include <cstdio>
#include <cstring>
__global__ void busy(float *v, float x)
{
    float kept[40];
    for (int i = 0; i < 40; i++) kept[i] = ((volatile float *)v)[i];
    for (int i = 40; i-- > 0;) ((volatile float *)v)[i] = kept[i];
    v[0] = x * x - 1;
}
int main(int, char **words)
{
    float *v;
    cudaFuncAttributes found;
    cudaMallocManaged(&v, 160);
    memset(v, 0, 160);
    busy<<<1, 1>>>(v, 1 + 0x1p-12f);
    cudaDeviceSynchronize();
    cudaFuncGetAttributes(&found, busy);
    printf("%s %d %a %d %d\n", strrchr(words[0], '/') + 1, found.numRegs, v[0], FROM_HEADER + MACRO, (char)-1);
    cudaFree(v);
}
END
    run -0 --separate-stderr "$CUDALEARN" exec flags.cpp --backend sim -x cu -o bin/named --maxrregcount 24 \
        -fmad=false -Xptxas -O3,-v --include-path=include -include first.h --define-macro MACRO=2 \
        -Wno-deprecated-gpu-targets -Wall -funsigned-char -Wl,--as-needed --generate-code arch=compute_80,code=sm_80 \
        -forward-unknown-to-host-compiler -MD -MT out.o -MF out.d -c --optimize 1 -t4 --cudart static
    assert_equal "$output" "named 24 0x1p-11 3 255"
    assert_says "ptxas info : Used 24 registers"
    [ ! -e bin ] && [ ! -e out.d ]
}

@test "a flag that asks for no program, or that a shell would act on, is refused" {
    echo 'int main(void) {}' >empty.c
    for flag in -ptx -fatbin -lib '-Xptxas=-v;id' '-Wall&'; do
        run -2 "$CUDALEARN" exec empty.c --backend sim "$flag"
    done
}

@test "-maxrregcount reaches a kernel in a header, whose source is not the first file" {
    cat >kernel.cuh <<'END'
__global__ void reverse(volatile float *v)
{
    float kept[40];
    for (int i = 0; i < 40; i++) kept[i] = v[i];
    for (int i = 40; i-- > 0;) v[i] = kept[i];
}
END
    printf '%s\n' '#include "kernel.cuh"' 'extern "C" int registers() { cudaFuncAttributes found;' \
        'cudaFuncGetAttributes(&found, reverse); return found.numRegs; }' >kernels.cu
    echo 'int registers(void); int main(void) { return registers(); }' >main.c
    run -24 "$CUDALEARN" exec --backend sim main.c kernels.cu -maxrregcount=24
}

#!/usr/bin/env bats
# PyTorch extensions: loading their kernels with no PyTorch, and `export torch`.

load ../support/helpers
load ../support/script-helpers

setup() {
    common_setup
    cp -R "$SOURCE_ROOT"/tests/workspace/pytorch/. .
    chmod -R u+w .
}

# Prints the CUDA source and the flags that NAME.py gives to load_inline.
built_by() {
    mkdir -p torch/utils
    echo 'from unittest.mock import Mock; ops = Mock()' >torch/__init__.py
    echo 'def load_inline(name, cpp_sources, cuda_sources, extra_cuda_cflags, is_python_module):
    print(cuda_sources, *extra_cuda_cflags)' >torch/utils/cpp_extension.py
    python3 "$1.py"
}

@test "an array passes as a packed accessor, with its shape" {
    record "$(cat accessors.cul)" 'show sums'
    assert_shown 54,70,86
}

@test "a template's types come from the parameters that name them" {
    record "$(cat scatter.cul)" 'show out'
    assert_shown 12,0,18
}

@test "at::Half and at::BFloat16 compute as they do in PyTorch" {
    record 'load "extension.cu"' 'half a[4] = {1, 5, 2, 3}' 'long long count[1] = 4' \
        'clip<<<1, 32>>>(a, 4, count)' 'show a' \
        '__nv_bfloat16 m[1][3] = {256, 1, 0.5}' '__nv_bfloat16 sum[1]' \
        'row_sums<<<1, 1>>>(m, sum)' 'show sum'
    assert_shown '4.5,4.5,3.5,3.5 258'
}

@test "a bad access through an accessor is reported at the learner's line" {
    play 'load "extension.cu"' 'float m[3][2]' 'unguarded<<<1, 4>>>(m)'
    assert_status 1
    assert_says "out-of-bounds write at extension.cu:$(grep -n 'a\[threadIdx.x\]\[0\]' extension.cu | cut -d: -f1)"
    assert_says 'thread 3 wrote m[3][0]'
}

@test "an accessor refuses an array of another rank or type, and a number" {
    refuses 'load "extension.cu"; float v[3]; int k[2][2]' \
        'unguarded<<<1, 1>>>(v)' 'a packed accessor with 2 axes, but' \
        'unguarded<<<1, 1>>>(k)' 'needs an array of float' \
        'unguarded<<<1, 1>>>(3)' 'needs the name of an array with 2 axes'
}

@test "a source for load_inline needs no includes, and a namespace of one's own stays" {
    echo '__global__ void f(at::Half *a) { *a = *a * 3; } torch::Tensor g(torch::Tensor t) { return t; }' >inline.cu
    echo 'namespace at { struct Half { int v; }; } __global__ void h(int *a) { *a = sizeof(at::Half); }' >own.cu
    record 'load "inline.cu"' 'half a[1] = 2' 'f<<<1, 1>>>(a)' 'show a' \
        'load "own.cu"' 'int b[1]' 'h<<<1, 1>>>(b)' 'show b'
    assert_shown '6 4'
}

@test "an operator takes tensors, reads sizes from them, and keeps the kernel's text" {
    play "$(cat plain.cul)" 'export torch blend' 'export torch blend'
    assert_status 0
    assert_says 'blend.run(w, x, y, gain)'
    run built_by blend
    assert_status 0
    assert_contains "$(grep 'The comment' plain.cu)"
    assert_contains 'const int cols = (int)x.size(1);'
    assert_contains 'blend<<<(n + 31) / 32, 32, 0, stream>>>(d_x, d_y, gain, n);'
    assert_contains 'blend(Tensor w, Tensor x, Tensor(a2!) y, float gain) -> ()'
    assert_contains -U__CUDA_NO_HALF_OPERATORS__
    echo '# mine' >>blend.py
    play "$(cat plain.cul)" 'export torch blend'
    assert_says 'blend.py exists, and may hold your own work'
}

@test "an extension's operator leaves out its bindings, and its program needs no PyTorch" {
    play "$(cat accessors.cul)" 'export torch sums' 'export "main.cu"'
    run built_by sums
    assert_contains 'rows, cols), accessor('
    refute_contains PYBIND11_MODULE
    refute_contains -U__CUDA_NO_HALF_OPERATORS__
    run "$CUDALEARN" exec --backend sim --expt-relaxed-constexpr main.cu
    assert_status 0
    assert_contains 'sums: 54 70 86'
}

#!/usr/bin/env bats
# Arrays of vector types and of structs, which are filled, shown and compared by field.
# shellcheck disable=SC2016 # messages hold backticks

load ../support/helpers
load ../support/script-helpers

LOAD="load \"$SOURCE_ROOT/tests/workspace/data/kernels.cu\""

@test "vector types are filled by formula, by list and by field" {
    record 'int2 a[2] = make_int2(i, 10 * i + 1), b[] = {{1, 2}, {3, 4}}; int2 c[2] = a + b' \
        'c.y *= 2; c[0].x = -1; b[1] = a[1]' 'half2 h[1] = 0.5; dim3 d[1] = {dim3(4, 5)}; uchar4 u = {1, 2}' \
        'show c, b[1], h, d, u, c.y, sum(k = 0..1, c[k].x), size(c), sizeof(c)'
    assert_shown '{"x":-1,"y":6},{"x":4,"y":30} {"x":1,"y":11} {"x":0.5,"y":0.5} {"x":4,"y":5,"z":1} {"x":1,"y":2,"z":0,"w":0} 6,30 3 2 16'
}

@test "each field is compared on its own, and a pointer steps by whole structs" {
    record "$LOAD" 'float4 a[6] = randn(), b[6] = i, c[6]; expect c = a + b' \
        'add4<<<1, 5>>>(a, b, c)' '{ add4<<<1, 2>>>(a, b, c); add4<<<1, 4>>>(a + 2, &b[2], c + 2) }' \
        'add4<<<1, 1>>>(a, b, c)'
    assert_events 'select(.event == "launch") | .comparison.mismatches' '4 0 20'
    assert_contains 'No thread wrote c[5].w: the grid has 5 threads for 6 elements.'
}

@test "a struct with padding and several types has a tolerance and a verdict for each field" {
    record "$LOAD" 'Particle p[8] = rand(1, 9); p.id = -i; float4 step = {0.3, 0, 0, 1}' \
        'expect p.position.x = p.position.x + 0.3 * p[i].mass' 'drift<<<1, 8>>>(p, step)' 'why' \
        'ignore p.id; run; ignore; expect p.id = p.id + 1; run; drift<<<1, 8>>>(p, step)' \
        'why p[3].id; p[1].history[2] = 7; show p[1].history[2]'
    assert_events 'select(.event == "launch") | [.comparison.arrays[] | select(.mismatches > 0).name]' \
        '["p.id"] [] [] []'
    assert_events 'select(.event == "why") | .element, .value' 'p[0].id 1 p[3].id -1'
    assert_events 'select(.event == "show") | .values' '[7]'
}

@test "a struct is passed by value with the arrays that it points to" {
    record "$LOAD" 'int starts[] = {0, 2, 2, 3}, columns[] = {0, 2, 1}; float values[] = {1, 2, 3}' \
        'float x[3] = i + 1, y[3]; Csr m = {starts, columns, x, 3}; m.values = values' \
        'expect y = sum(k = starts[i]..starts[i + 1] - 1, values[k] * x[columns[k]])' \
        'spmv<<<1, 32>>>(m, x, y); show y' 'reference spmv_host(m, x, y); run'
    assert_shown '7,0,6'
    assert_events 'select(.event == "launch") | .comparison | .passed, .elements' 'true 3 true 3'
}

@test "a map of a field has only that field's writes, and a __device__ struct can be shown" {
    play "$LOAD" 'struct Particle p[8] = 1; drift<<<1, 6>>>(p, {1, 0, 0, 1}); map p.id writes by thread' \
        'map p.mass writes' '__device__ int2 pair = {3, 4};' 'show pair.y'
    assert_status 0
    assert_says '0 1 2 3 4 5 . .'
    assert_says 'No thread wrote any of it.'
    assert_says 'pair.y = 4'
}

@test "mistakes with structs are refused" {
    refuses "$LOAD; Particle p[2]; int2 v[2] = 0; float f[2] = 0; Csr m = {0, 0, f, 1}; float4 s" \
        'show p.speed' '`speed` is not a field of Particle, which has position.x' \
        'f = v' 'name a field, as in v[i].x' \
        'bfloat16 h[4]' 'CUDA calls it `__nv_bfloat16`' \
        'f.x = 1' 'its elements are numbers' \
        'add4<<<1, 1>>>(v, v, v)' 'int2' \
        'drift<<<1, 1>>>(p, s)' 's.x has no value yet' \
        'm.values = v' 'needs an array of float' \
        'int2 w[2] = make_int2(1, 2, 3)' 'int2 has 2 fields' \
        'float f[2] = 1; spmv<<<1, 1>>>(m, f, f)' 'has been declared again'
}

@test "an exported program has the new types, sums, structs and loops" {
    play "$LOAD" 'int d = 32; bf16 x[2][d] = randn(), w[d] = 1, y[2][d]' \
        'expect y[r][c] = x * w[c] * rsqrt(sum(k = 0..d - 1, x[r][k] * x[r][k]) / d + 1e-5)' \
        'double z[4] = i - 1; bf16 b[4]; __nv_fp8_e4m3 e4[4] = {1, 2}; __nv_fp8_e5m2 e5[4]; bool flags[4]' \
        'expect b = z; expect e4 = z; expect e5 = max(k = 0..i, z[k]); expect flags = z' \
        'Particle p[4] = randn(); float4 step = {0.3, 0, 0, 1}; p.id = i; expect p.id = i + 2' \
        'expect p.position.x = p.position.x + 0.6 * p.mass' \
        '{ rmsnorm<<<2, 32>>>(x, w, y, d, 0); narrow<<<1, 4>>>(z, b, e4, e5, flags)' \
        '  for (int k = 0; k < 4; k++) drift<<<1, 2>>>(p + k % 2 * 2, step) }' 'export "main.cu"'
    assert_status 0
    run "$CUDALEARN" exec --backend sim main.cu
    assert_status 0
    assert_contains 'y: 64 of 64 match'
    assert_contains 'p.position.x: 4 of 4 match'
}

@test "an exercise may have structs, bfloat16, a sum and a loop" {
    mkdir -p lessons kernels/sums
    cat >lessons/sums.md <<'END'
# Sums

## Exercise

Add the weight to the total.

---

```hint
Use `+=`.
```

```exercise
struct Cell { float total; char mark; };
Cell cells[n] = 1
__nv_bfloat16 w[3] = i + 0.5
expect cells.total = 1 + sum(k = 0..2, w[k])
launch: for (int k = 0; k < 3; k++) add<<<1, n>>>(cells, w + k)
outputs: cells
```

```cases
int n = 5
```
END
    answer='#include <cuda_bf16.h>
        struct Cell { float total; char mark; };
        __global__ void add(Cell *c, const __nv_bfloat16 *w) { c[threadIdx.x].total += (float)*w; }'
    echo "$answer" | tee kernels/sums/{starter,solution}.cu >right.cu
    echo "${answer/+=/=}" >wrong.cu
    run "$CUDALEARN" check lessons/sums.md right.cu --backend sim
    assert_status 0
    run "$CUDALEARN" check lessons/sums.md wrong.cu --backend sim
    assert_status 1
    assert_says 'cells[0].total'
}

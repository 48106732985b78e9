#!/usr/bin/env bats
# .npz files, a file's own shape and type, and the narrow types as Python's users save them.

load ../support/helpers
load ../support/script-helpers
load npy-helpers

setup() {
    common_setup
    npy data.npy '<i2' False '(2, 1, 1, 2)' '\x01\x00\x02\x00\x03\x00\x04\x00'
    npy alpha.npy '<f4' False '()' '\x00\x00\xc0\x3f'
    npy format.npy '|S3' False '()' csr
}

@test "an array is chosen by name from a stored or a compressed archive, and keeps its shape" {
    zip -q0 stored.npz data.npy alpha.npy format.npy
    zip -q9 -fz packed.NPZ data.npy
    record 'float a[] = file("stored.npz", "data"); auto b = file("packed.NPZ"), data = file("stored.npz")' \
        'double alpha = file("stored.npz"); int c[][2] = file("data.npy"), d[4] = file("data.npy")' \
        'show a, b, data, alpha, c, d, size(a, 3)'
    assert_shown '1,2,3,4 1,2,3,4 1,2,3,4 1.5 1,2,3,4 1,2,3,4 2'
    assert_events '[.type, .shape[]] | join(",")' \
        'float,2,1,1,2 short,2,1,1,2 short,2,1,1,2 double int,2,2 int,4 int'
}

@test "bfloat16 and fp8 come from ml_dtypes, from PyTorch's bits or from floats, and go back as floats" {
    npy void.npy '<V2' False '(2,)' '\xc0\x3f\x00\xc0'
    npy bits.npy '<i2' False '(2,)' '\xc0\x3f\x00\xc0'
    npy e4.npy '<V1' False '(2,)' '\x3c\xc0'
    npy e5.npy '<f1' False '(2,)' '\x3e\xc0'
    record 'auto a = file("void.npy"), b = file("e5.npy"); __nv_bfloat16 c[] = file("bits.npy")' \
        '__nv_fp8_e4m3 d[] = file("e4.npy"); save d "d.npy"; auto e = file("d.npy")' \
        '__nv_fp8_e5m2 f[] = file("d.npy"); show a, b, c, d, e, f'
    assert_shown '1.5,-2 1.5,-2 1.5,-2 1.5,-2 1.5,-2 1.5,-2'
    assert_contains 'taken as its bits'
    grep -qaF "'<f4'" d.npy
}

@test "save replaces arrays of the same names, and keeps the rest of the archive" {
    zip -q9 all.npz data.npy format.npy alpha.npy
    record 'bool data[3] = i; float2 v[2] = i; save data, v, v.y "all.npz"' \
        'auto a = file("all.npz", "data"), alpha = file("all.npz"), b = file("all.npz", "v.y")' \
        'float2 w[] = file("all.npz", "v"); show a, alpha, b, w.x'
    assert_shown '0,1,1 1.5 0,1 0,1'
    run python3 -c 'import zipfile; z = zipfile.ZipFile("all.npz"); print(z.testzip(), *sorted(z.namelist()))'
    assert_equal "$output" 'None alpha.npy data.npy format.npy v.npy v.y.npy'
}

@test "a damaged, ambiguous or huge archive is refused" {
    npy huge.npy '<f4' False '(100000, 100000)' ''
    npy bytes.npy '<V1' False '(1,)' '\x00'
    zip -q0 all.npz data.npy format.npy huge.npy
    head -c 200 all.npz >cut.npz
    LC_ALL=C sed 's/\x03\x00\x04\x00/\x03\x00\x05\x00/' all.npz >changed.npz
    echo words >text.npz
    refuses 'float f[1] = 1000; save f "f.npy"' \
        'int a[] = file("all.npz")' 'has the arrays "data", "format", "huge"; choose one' \
        'int a[] = file("all.npz", "x")' 'has no array "x"' \
        'int a[] = file("all.npz", "format")' 'strings' \
        'int a[] = file("all.npz", "huge")' 'too large' \
        'int a[] = file("cut.npz")' 'cut short' \
        'int a[] = file("changed.npz", "data")' 'cannot read "data" in changed.npz' \
        'int a[] = file("absent.npz")' 'No such file' \
        'int a[] = file("data.npy", "data")' 'only an .npz file' \
        'float a[] = file("bytes.npy")' 'declare the array as __nv_fp8_e4m3' \
        '__nv_fp8_e4m3 a[] = file("f.npy")' '1000, which does not fit' \
        'auto a = 1' 'from a file' \
        'save f "text.npz"' 'left as it is' \
        'save f, f "two.npy"' 'only an .npz file'
}

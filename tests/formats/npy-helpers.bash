# For the tests of NumPy's formats.

# npy FILE DESCR FORTRAN_ORDER SHAPE BYTES, with the bytes as printf's escapes.
npy() {
    printf '\x93NUMPY\x01\x00\x76\x00%-117s\n%b' \
        "{'descr': '$2', 'fortran_order': $3, 'shape': $4, }" "$5" >"$1"
}

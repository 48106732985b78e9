#!/usr/bin/env bats
# The vector instructions must give the tensor cores' products the same bits as plain C does.

load ../support/helpers
load ../support/vector-helpers

# Each block has its own range of exponents. So the sums round, overflow and become subnormal, and
# some meet infinities and NaNs.
write_products() {
    cat >products.cu <<'CUDA'
#define D2 "{%0, %1}"
#define D4 "{%0, %1, %2, %3}"
#define MMA(types, D)                                                                     \
    for (int i = 0; i < 10; i++)                                                          \
        r[i] = in[(blockIdx.x * 10 + i) * 32 + threadIdx.x] & masks[blockIdx.x % 8];      \
    asm("mma.sync.aligned." types " " D ", {%4, %5, %6, %7}, {%8, %9}, " D ";"            \
        : "+r"(r[0]), "+r"(r[1]), "+r"(r[2]), "+r"(r[3])                                  \
        : "r"(r[4]), "r"(r[5]), "r"(r[6]), "r"(r[7]), "r"(r[8]), "r"(r[9]));              \
    for (int i = 0; i < 4; i++)                                                           \
        *out++ = r[i];

__global__ void products(const unsigned *in, unsigned *out)
{
    const unsigned masks[] = {~0u, 0xbfffbfff, 0x8fff8fff, 0xdfffdfff, 0xbfbfbfbf, 0x80018001,
                              0xfc00fc00, 0x80008000};
    unsigned r[10];
    out += (blockIdx.x * 32 + threadIdx.x) * 40;
    MMA("m16n8k16.row.col.f32.f16.f16.f32", D4)
    MMA("m16n8k16.row.col.f16.f16.f16.f16", D2)
    MMA("m16n8k16.row.col.f32.bf16.bf16.f32", D4)
    MMA("m16n8k8.row.col.f32.tf32.tf32.f32", D4)
    MMA("m16n8k32.row.col.f32.e4m3.e5m2.f32", D4)
    MMA("m16n8k32.row.col.f32.e5m2.e4m3.f32", D4)
    MMA("m16n8k32.row.col.s32.s8.u8.s32", D4)
    MMA("m16n8k32.row.col.satfinite.s32.u8.s8.s32", D4)
    MMA("m16n8k64.row.col.s32.s4.u4.s32", D4)
    MMA("m16n8k256.row.col.s32.b1.b1.s32.and.popc", D4)
}
CUDA
}

save_products() {
    run "$CUDALEARN" run - --backend sim <<SCRIPT
load "products.cu"; set checks off
unsigned in[64 * 320] = rand(0, 4294967295); unsigned out[64 * 32 * 40] = 0
products<<<64, 32>>>(in, out)
save out "$1.npy"
SCRIPT
    assert_status 0
}

agrees_with_plain_c() {
    write_products
    use_vectors "$1"
    save_products vectors
    use_vectors none
    save_products plain
    cmp vectors.npy plain.npy
}

@test "products of any bits are the same with vector instructions: avx512" {
    agrees_with_plain_c avx512
}

@test "products of any bits are the same with vector instructions: avx2" {
    agrees_with_plain_c avx2
}

@test "products of any bits are the same with vector instructions: baseline" {
    agrees_with_plain_c baseline
}

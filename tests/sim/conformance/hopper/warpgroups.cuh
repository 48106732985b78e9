// wgmma. How it rounds is not defined, so floats are small whole numbers, whose sums are exact.
// All of shared memory holds such numbers, so any descriptor gives a result that depends on its layout.
#include "common.cuh"

enum { OPERAND_BYTES = 1 << 14 };

// The operands of the accumulators after the first, which is %7.
#define TEN(F, p) F(p##0) F(p##1) F(p##2) F(p##3) F(p##4) F(p##5) F(p##6) F(p##7) F(p##8) F(p##9)
#define REST_OF_2(F) F(8)
#define REST_OF_4(F) F(8) F(9) F(10)
#define REST_OF_12(F) REST_OF_4(F) F(11) F(12) F(13) F(14) F(15) F(16) F(17) F(18)
#define REST_OF_32(F) F(8) F(9) TEN(F, 1) TEN(F, 2) F(30) F(31) F(32) F(33) F(34) F(35) F(36) F(37) F(38)
#define REST_OF_128(F) \
    REST_OF_32(F) F(39) TEN(F, 4) TEN(F, 5) TEN(F, 6) TEN(F, 7) TEN(F, 8) TEN(F, 9) TEN(F, 10) TEN(F, 11) \
    TEN(F, 12) F(130) F(131) F(132) F(133) F(134)
#define ACCUMULATOR_TEXT(n) ", %" #n
#define ACCUMULATOR(n) , "+r"(d[n - 7])
#define SHARED_A "%0"
#define REGISTER_A "{%2, %3, %4, %5}"

// Each row: a name, the registers of D, the shape and types, where A is, and the last operands.
#define FOR_PRODUCTS(F)                                                  \
    F(plain, 32, "m64n64k16.f32.f16.f16", SHARED_A, ", 1, 1, 0, 0")      \
    F(transposed, 32, "m64n64k16.f32.f16.f16", SHARED_A, ", 1, 1, 1, 1") \
    F(widest, 128, "m64n256k16.f32.bf16.bf16", SHARED_A, ", 1, 1, 0, 1") \
    F(halves, 2, "m64n8k16.f16.f16.f16", SHARED_A, ", -1, 1, 1, 0")      \
    F(halves_held, 12, "m64n48k16.f16.f16.f16", REGISTER_A, ", 1, -1, 1") \
    F(bf16_held, 12, "m64n24k16.f32.bf16.bf16", REGISTER_A, ", -1, -1, 0") \
    F(tf32, 12, "m64n24k8.f32.tf32.tf32", SHARED_A, ", 1, -1")           \
    F(tf32_held, 4, "m64n8k8.f32.tf32.tf32", REGISTER_A, ", 1, 1")       \
    F(e4m3, 12, "m64n24k32.f32.e4m3.e4m3", SHARED_A, ", 1, 1")           \
    F(e5m2_held, 4, "m64n16k32.f16.e5m2.e5m2", REGISTER_A, ", -1, 1")    \
    F(fp8_mixed, 4, "m64n8k32.f32.e4m3.e5m2", SHARED_A, ", 1, 1")        \
    F(s8, 12, "m64n24k32.s32.s8.s8", SHARED_A, "")                       \
    F(u8_held, 4, "m64n8k32.s32.u8.s8", REGISTER_A, "")                  \
    F(saturated, 4, "m64n8k32.satfinite.s32.s8.u8", SHARED_A, "")        \
    F(bits, 12, "m64n24k256.s32.b1.b1.and.popc", SHARED_A, "")           \
    F(bits_held, 4, "m64n8k256.s32.b1.b1.and.popc", REGISTER_A, "")

#define PRODUCT_KERNEL(name, count, shape, a_operand, last_operands)                                 \
    __global__ void product_##name(uint64_t a, uint64_t b, int adds, const unsigned char *in, uint32_t *out) \
    {                                                                                                \
        unsigned char *memory = aligned_shared();                                                    \
        copy_together(memory, in, OPERAND_BYTES);                                                    \
        fence_proxy();                                                                               \
        __syncthreads();                                                                             \
        a += (shared_address(memory) & 0x3ffff) >> 4;                                                \
        b += (shared_address(memory) & 0x3ffff) >> 4;                                                \
        uint4 held = ((const uint4 *)in)[threadIdx.x];                                               \
        uint32_t d[count];                                                                           \
        _Pragma("unroll") for (int i = 0; i < count; i++) d[i] = out[i * 128 + threadIdx.x];         \
        PTX("{ .reg .pred p; setp.ne.b32 p, %6, 0; wgmma.fence.sync.aligned;"                        \
            "wgmma.mma_async.sync.aligned." shape " {%7" REST_OF_##count(ACCUMULATOR_TEXT) "}, "     \
            a_operand ", %1, p" last_operands ";"                                                    \
            "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; }"                    \
            : "+l"(a), "+l"(b), "+r"(held.x), "+r"(held.y), "+r"(held.z), "+r"(held.w), "+r"(adds),  \
              "+r"(d[0]) REST_OF_##count(ACCUMULATOR)                                                \
            :);                                                                                      \
        _Pragma("unroll") for (int i = 0; i < count; i++) out[i * 128 + threadIdx.x] = d[i];         \
    }
FOR_PRODUCTS(PRODUCT_KERNEL)

// A whole number from -3 to 4, in a format with these numbers of bits.
static uint32_t small_float(uint32_t seed, int exponent_bits, int fraction_bits)
{
    int value = (int)(noise(seed) % 8) - 3, size = abs(value), exponent = size / 2;
    uint32_t fraction = size == 3 ? 1u << (fraction_bits - 1) : 0;
    uint32_t bits = (exponent + (1u << (exponent_bits - 1)) - 1) << fraction_bits | fraction;
    return value == 0 ? 0 : bits | (uint32_t)(value < 0) << (exponent_bits + fraction_bits);
}

static void fill_operands(const char *shape)
{
    if (strstr(shape, "bf16"))
        fill<uint16_t>(source, [](uint32_t i) { return small_float(i, 8, 7); });
    else if (strstr(shape, "k16"))
        fill<uint16_t>(source, [](uint32_t i) { return small_float(i, 5, 10); });
    else if (strstr(shape, "tf32")) // The low 13 bits must be ignored.
        fill<uint32_t>(source, [](uint32_t i) { return small_float(i, 8, 23) | noise(~i) >> 19; });
    else if (strstr(shape, "e4m3.e5m2")) // These are small whole numbers in both formats.
        fill<uint8_t>(source, [](uint32_t i) { return 0x40 | (noise(i) & 0x84); });
    else if (strstr(shape, "e4m3"))
        fill<uint8_t>(source, [](uint32_t i) { return small_float(i, 4, 3); });
    else if (strstr(shape, "e5m2"))
        fill<uint8_t>(source, [](uint32_t i) { return small_float(i, 5, 2); });
    else
        fill<uint32_t>(source, noise);
}

static void fill_accumulators(const char *shape)
{
    if (strstr(shape, ".s32"))
        fill<uint32_t>(target, [](uint32_t i) { return 0x7fff0000 + noise(i) % 0x20000; });
    else if (strstr(shape, ".f32"))
        fill<uint32_t>(target, [](uint32_t i) { return small_float(~i, 8, 23); });
    else
        fill<uint16_t>(target, [](uint32_t i) { return small_float(~i, 5, 10); });
}

static uint64_t descriptor(uint64_t start, uint64_t leading, uint64_t stride, uint64_t swizzle, uint64_t base = 0)
{
    return start >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | base << 49 | swizzle << 62;
}

typedef void Product(uint64_t, uint64_t, int, const unsigned char *, uint32_t *);

static void multiply(Product *kernel, int count, const char *shape, const char *name, const char *what,
                     int number, uint64_t a, uint64_t b, int adds = 1)
{
    if (is_skipped())
        return;
    fill_accumulators(shape);
    kernel<<<1, 128, OPERAND_BYTES + 1024>>>(a, b, adds, source, (uint32_t *)target);
    report(count * 512, "%s %s, %s %d", name, shape, what, number);
}

static void try_layouts(Product *kernel, int count, const char *shape, const char *name)
{
    fill_operands(shape);
    for (int swizzle = 0; swizzle < 4; swizzle++) {
        int atom = swizzle == 0 ? 128 : 2048 >> swizzle;
        uint64_t a = descriptor(1024, 2 * atom, atom, swizzle), b = descriptor(2048, atom, atom, swizzle);
        multiply(kernel, count, shape, name, "swizzle", swizzle, a, swizzle == 0 ? b + (8 << 16) : b + (1ull << 38) * (count < 128 && swizzle > 1));
        if (swizzle == 0)
            multiply(kernel, count, shape, name, "without D, swizzle", swizzle, a, b, 0);
        if (count != 32)
            continue;
        multiply(kernel, count, shape, name, "from byte 32, swizzle", swizzle, a + 2, b + 2);
        multiply(kernel, count, shape, name, "from byte 384, swizzle", swizzle, a + 24, b + 24);
        multiply(kernel, count, shape, name, "base offset 3, swizzle", swizzle, a + 24 + (3ull << 49), b + (3ull << 49));
    }
}

// The first warpgroup gives registers to the second, and one lane of each warp is elected.
__global__ void __launch_bounds__(256, 1) specialise(uint32_t *out)
{
    uint32_t leader, is_elected;
    PTX("{ .reg .pred p; elect.sync %0|p, 0xffffffff; selp.u32 %1, 100, 0, p; }" : "=r"(leader), "=r"(is_elected) :);
    if (threadIdx.x < 128) {
        PTX("setmaxnreg.dec.sync.aligned.u32 24;" ::);
        out[threadIdx.x] = leader + is_elected;
    } else {
        PTX("setmaxnreg.inc.sync.aligned.u32 128;" ::);
        out[threadIdx.x] = leader + is_elected + 1;
    }
}

static void warpgroups()
{
#define TRY(name, count, shape, ...) try_layouts(product_##name, count, shape, #name);
    FOR_PRODUCTS(TRY)
    if (is_skipped())
        return;
    specialise<<<1, 256>>>((uint32_t *)target);
    report(1024, "setmaxnreg and elect");
}

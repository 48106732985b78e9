/* The processor's vectors. A register of 32 lanes is a few of them in a row. */
#pragma once

#include <math.h>

#include "sim/vector.h"

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#ifndef VECTOR_SET
#define VECTOR_SET baseline
#endif
#define IN_VECTOR_SET(name) G_PASTE(name##_, VECTOR_SET)

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define VECTOR(Element, bytes) Element __attribute__((vector_size(bytes), may_alias))
typedef VECTOR(guint32, VECTOR_BYTES) U32;
typedef VECTOR(gint32, VECTOR_BYTES) S32;
typedef VECTOR(float, VECTOR_BYTES) F32;
typedef VECTOR(guint64, VECTOR_BYTES) U64;
typedef VECTOR(gint64, VECTOR_BYTES) S64;
typedef VECTOR(double, VECTOR_BYTES) F64;

/* As many 32-bit lanes as the types above have 64-bit ones. */
typedef VECTOR(guint32, VECTOR_BYTES / 2) HalfU32;
typedef VECTOR(gint32, VECTOR_BYTES / 2) HalfS32;
typedef VECTOR(float, VECTOR_BYTES / 2) HalfF32;

#define LANES_IN(Type) (sizeof(Type) / sizeof(((Type){0})[0]))
#define FOR_VECTORS(i, Type) \
    _Pragma("GCC unroll 16") for (guint i = 0; i < WARP_SIZE / LANES_IN(Type); i++)
#define REGISTER(Type, offset) ((Type *)(registers + (offset)))
#define CONVERT(value, Type) __builtin_convertvector(value, Type)

/* `a` where `mask` is all ones, and `b` where it is zero. */
#define PICK(Type, mask, a, b) (((Type)(mask) & (Type)(a)) | (~(Type)(mask) & (Type)(b)))

#define FOUR_LANES(X, first) X(first), X((first) + 1), X((first) + 2), X((first) + 3)
#define EIGHT_LANES(X, first) FOUR_LANES(X, first), FOUR_LANES(X, (first) + 4)
#define EACH_LANE(X) EIGHT_LANES(X, 0), EIGHT_LANES(X, 8), EIGHT_LANES(X, 16), EIGHT_LANES(X, 24)
#define LANE_BIT(lane) (1u << (lane))
#define LANE_NUMBER(lane) (lane)
static const _Alignas(64) guint32 lane_bits_32[] = {EACH_LANE(LANE_BIT)};
static const _Alignas(64) guint64 lane_bits_64[] = {EACH_LANE(LANE_BIT)};
static const _Alignas(64) guint32 lane_numbers[] = {EACH_LANE(LANE_NUMBER)};

/* Vector `i` of a mask that has a bit for each lane, with all ones or zero in each lane. */
#define spread_U32(lanes, i) \
    ((((const U32 *)lane_bits_32)[i] & (guint32)(lanes)) == ((const U32 *)lane_bits_32)[i])
#define spread_U64(lanes, i) \
    ((((const U64 *)lane_bits_64)[i] & (guint64)(lanes)) == ((const U64 *)lane_bits_64)[i])

/* Vector `i` of `a` in the given lanes, and of `b` in the others. */
#if defined(__AVX512F__)
#define blend_U32(lanes, i, a, b) \
    (U32) _mm512_mask_mov_epi32((__m512i)(b), (__mmask16)((lanes) >> 16 * (i)), (__m512i)(a))
#define blend_U64(lanes, i, a, b) \
    (U64) _mm512_mask_mov_epi64((__m512i)(b), (__mmask8)((lanes) >> 8 * (i)), (__m512i)(a))
#else
#define blend_U32(lanes, i, a, b) PICK(U32, spread_U32(lanes, i), a, b)
#define blend_U64(lanes, i, a, b) PICK(U64, spread_U64(lanes, i), a, b)
#endif

/* The reverse: a bit for each lane of a comparison. */
INLINE guint32 gather_32(S32 truths)
{
#if defined(__AVX512F__)
    return _mm512_movepi32_mask((__m512i)truths);
#elif defined(__AVX2__)
    return (guint32)_mm256_movemask_ps((__m256)truths);
#elif defined(__x86_64__)
    return (guint32)_mm_movemask_ps((__m128)truths);
#else
    U32 bits = (U32)truths & *(const U32 *)lane_bits_32;
    return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

INLINE guint32 gather_64(S64 truths)
{
#if defined(__AVX512F__)
    return _mm512_movepi64_mask((__m512i)truths);
#elif defined(__AVX2__)
    return (guint32)_mm256_movemask_pd((__m256d)truths);
#else
    return (guint32)((truths[0] & 1) | (truths[1] & 2));
#endif
}

/* gather_N(a RELATION b). With AVX-512, whose comparisons give bits, GCC would make a vector first.
 */
#if defined(__AVX512F__)
#define COMPARE(bits, kind, how, a, relation, b) \
    (guint32) _mm512_cmp##how##_##kind##_mask(NATIVE_##kind(a), NATIVE_##kind(b))
#define NATIVE_epi32 (__m512i)
#define NATIVE_epu32 (__m512i)
#define NATIVE_epi64 (__m512i)
#define NATIVE_epu64 (__m512i)
#define NATIVE_ps
#define NATIVE_pd
#else
#define COMPARE(bits, kind, how, a, relation, b) gather_##bits((a)relation(b))
#endif

#if defined(__AVX512F__)
#define NATIVE(name) _mm512_##name
typedef __m512i Native;
#elif defined(__AVX2__)
#define NATIVE(name) _mm256_##name
typedef __m256i Native;
#endif

/* A function that C has only for one lane: an instruction where there is one, and else a loop. */
#ifdef NATIVE
#define LIBRARY_FUNCTION(Type, name, native, call, ...)                  \
    INLINE Type name(Type a, Type b G_GNUC_UNUSED, Type c G_GNUC_UNUSED) \
    {                                                                    \
        return NATIVE(native)(__VA_ARGS__);                              \
    }
#else
#define LIBRARY_FUNCTION(Type, name, native, call, ...)                  \
    INLINE Type name(Type a, Type b G_GNUC_UNUSED, Type c G_GNUC_UNUSED) \
    {                                                                    \
        for (guint k = 0; k < LANES_IN(Type); k++)                       \
            a[k] = call;                                                 \
        return a;                                                        \
    }
#endif

LIBRARY_FUNCTION(F32, fused_32, fmadd_ps, fmaf(a[k], b[k], c[k]), a, b, c)
LIBRARY_FUNCTION(F64, fused_64, fmadd_pd, fma(a[k], b[k], c[k]), a, b, c)
LIBRARY_FUNCTION(F32, root_32, sqrt_ps, sqrtf(a[k]), a)
LIBRARY_FUNCTION(F64, root_64, sqrt_pd, sqrt(a[k]), a)

/* For sums that need not be exact. */
INLINE F64 roughly_fused(F64 a, F64 b, F64 c)
{
#ifdef NATIVE
    return fused_64(a, b, c);
#else
    return a * b + c;
#endif
}

/* Compilers widen a vector in two halves unless they are told. */
INLINE U64 widen_signed(HalfU32 a)
{
#if defined(__AVX512F__)
    return (U64)_mm512_cvtepi32_epi64((__m256i)a);
#elif defined(__AVX2__)
    return (U64)_mm256_cvtepi32_epi64((__m128i)a);
#else
    return (U64)CONVERT((HalfS32)a, S64);
#endif
}

INLINE F64 to_double(HalfF32 a)
{
#if VECTOR_BYTES > 16
    return NATIVE(cvtps_pd)(a);
#else
    return CONVERT(a, F64);
#endif
}

INLINE U64 widen_unsigned(HalfU32 a)
{
#if defined(__AVX512F__)
    return (U64)_mm512_cvtepu32_epi64((__m256i)a);
#elif defined(__AVX2__)
    return (U64)_mm256_cvtepu32_epi64((__m128i)a);
#else
    return CONVERT(a, U64);
#endif
}

INLINE U64 product_signed(HalfU32 a, HalfU32 b)
{
#ifdef NATIVE
    return (U64)NATIVE(mul_epi32)((Native)widen_signed(a), (Native)widen_signed(b));
#else
    return widen_signed(a) * widen_signed(b);
#endif
}

INLINE U64 product_unsigned(HalfU32 a, HalfU32 b)
{
#ifdef NATIVE
    return (U64)NATIVE(mul_epu32)((Native)widen_unsigned(a), (Native)widen_unsigned(b));
#else
    return widen_unsigned(a) * widen_unsigned(b);
#endif
}

/* A register is always written in whole vectors: a processor stalls when it loads one that was
 * stored in pieces. */
INLINE U32 join(HalfU32 low, HalfU32 high)
{
#if defined(__AVX512F__)
    return (U32)_mm512_inserti64x4(_mm512_castsi256_si512((__m256i)low), (__m256i)high, 1);
#elif defined(__AVX2__)
    return (U32)_mm256_set_m128i((__m128i)high, (__m128i)low);
#else
    return (U32){low[0], low[1], high[0], high[1]};
#endif
}

/* The low 32 bits of each lane of two vectors. */
INLINE U32 narrow(U64 low, U64 high)
{
#if defined(__AVX512F__)
    return (U32)_mm512_permutex2var_epi32((__m512i)low, (__m512i)(*(const U32 *)lane_numbers * 2),
                                          (__m512i)high);
#elif defined(__AVX2__)
    return (U32)_mm256_permute4x64_pd((__m256d)_mm256_shuffle_ps((__m256)low, (__m256)high, 0x88),
                                      0xd8);
#else
    return (U32){((U32)low)[0], ((U32)low)[2], ((U32)high)[0], ((U32)high)[2]};
#endif
}

/* The lanes of a register that `from` names. */
INLINE U32 values_from(const U32 *values, S32 from)
{
#if VECTOR_BYTES == 64
    return (U32)_mm512_permutex2var_epi32((Native)values[0], (Native)from, (Native)values[1]);
#else
    U32 taken = {0};
    _Pragma("GCC unroll 8") for (guint k = 0; k < LANES_IN(U32); k++) taken[k] =
        ((const guint32 *)values)[from[k]];
    return taken;
#endif
}

INLINE gboolean is_zero(U32 bits)
{
#if defined(__AVX512F__)
    return _mm512_test_epi32_mask((__m512i)bits, (__m512i)bits) == 0;
#elif defined(__AVX2__)
    return _mm256_testz_si256((__m256i)bits, (__m256i)bits);
#else
    return (((U64)bits)[0] | ((U64)bits)[1]) == 0;
#endif
}

INLINE U32 greater_of(U32 a, U32 b)
{
#ifdef NATIVE
    return (U32)NATIVE(max_epu32)((Native)a, (Native)b);
#else
    return PICK(U32, a > b, a, b);
#endif
}

/* Whether the op must leave some lanes of its result as they are. */
INLINE gboolean must_merge(const Op *op, const Warp *warp)
{
    return (warp->inactive & op->spares_lanes) != 0;
}

/* Stores `value`, an expression of the vector's number `i`, in the active lanes at `offset`. */
#define STORE_RESULT(Type, offset, value)                              \
    do {                                                               \
        Type *result = REGISTER(Type, offset);                         \
        guint32 active = warp->mask;                                   \
        if (LIKELY(!must_merge(op, warp)))                             \
            FOR_VECTORS (i, Type)                                      \
                result[i] = (Type)(value);                             \
        else                                                           \
            FOR_VECTORS (i, Type)                                      \
                result[i] = blend_##Type(active, i, value, result[i]); \
    } while (0)

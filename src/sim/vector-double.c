/* Vector handlers for doubles, and for conversions in which one side has 64 bits. */
#include "sim/vector-lanewise.h"

#define SIGN ((guint64)1 << 63)
#define UPPER_HALF (~(guint64)G_MAXUINT32)

INLINE HalfU32 canonical_half(HalfF32 value)
{
    HalfU32 is_nan = (HalfU32)(value != value);
    return ((HalfU32)value | is_nan) ^ (is_nan << 31);
}

INLINE HalfU32 truncate_double_to_int(F64 a)
{
    F64 least = (F64){0} + G_MININT32, greatest = (F64){0} + G_MAXINT32;
    a = (F64)PICK(U64, a > least, a, least); /* a NaN too */
    return (HalfU32)CONVERT((F64)PICK(U64, a < greatest, a, greatest), HalfS32);
}

INLINE F64 magnitude(F64 a)
{
    return (F64)((U64)a & ~SIGN);
}

/* From 2^52 on, doubles are whole, so adding that much rounds away the fraction. */
INLINE F64 nearest_whole(F64 a)
{
    F64 size = magnitude(a);
    return (F64)(PICK(U64, size < 0x1p52, size + 0x1p52 - 0x1p52, size) | ((U64)a & SIGN));
}

INLINE F64 whole_below(F64 a)
{
    F64 nearest = nearest_whole(a);
    return (F64)PICK(U64, nearest > a, nearest - 1, nearest);
}

INLINE F64 upper_half(F64 a)
{
    return (F64)((U64)a & UPPER_HALF);
}

/* As OP_64, for when `is_usual` holds of a and b in every active lane. */
#define USUALLY(name, is_usual, expression)                                             \
    OP_64(name##_usual, F64, expression)                                                \
    static HANDLER(name)                                                                \
    {                                                                                   \
        guint32 usual = 0;                                                              \
        FOR_VECTORS (i, F64) {                                                          \
            F64 a = REGISTER(F64, op->a)[i], b G_GNUC_UNUSED = REGISTER(F64, op->b)[i]; \
            usual |= gather_64(is_usual) << i * LANES_IN(F64);                          \
        }                                                                               \
        return (warp->mask & ~usual ? run_lanes : name##_usual)(op, warp, registers);   \
    }

/* -0 is less than +0. */
USUALLY(min_f64, (a == a) & (b == b), PICK(U64, a == b, (U64)a | (U64)b, PICK(U64, a < b, a, b)))
USUALLY(max_f64, (a == a) & (b == b), PICK(U64, a == b, (U64)a &(U64)b, PICK(U64, a > b, a, b)))
USUALLY(round_f64, a == a, nearest_whole(a))
USUALLY(floor_f64, a == a, whole_below(a))
USUALLY(ceiling_f64, a == a, -whole_below(-a))
USUALLY(truncate_f64, a == a, (U64)whole_below(magnitude(a)) | ((U64)a & SIGN))
USUALLY(reciprocal_root_f64, a > 0, 1.0 / root_64(a, a, a))
USUALLY(coarse_reciprocal_f64, (magnitude(a) > 0x1p-1000) & (magnitude(a) < 0x1p1000),
        upper_half(1.0 / upper_half(a)))
USUALLY(s64_from_f64, magnitude(a) < 0x1p63,
        CONVERT((F64)((U64)a &(U64)(magnitude(a) < 0x1p63)), S64))

OP_64(f64_from_s64, S64, CONVERT(a, F64))
OP_64(f64_from_u64, U64, CONVERT(a, F64))
NARROWING(f32_from_s64, S64, CONVERT(a, HalfF32))
NARROWING(f32_from_u64, U64, CONVERT(a, HalfF32))
NARROWING(s32_nearest_f64, F64, truncate_double_to_int(nearest_whole(a)))
NARROWING(f32_from_f64, F64, canonical_half(CONVERT(a, HalfF32)))
NARROWING(s32_from_f64, F64, truncate_double_to_int(a))

OP_64(add_f64, F64, a + b)
OP_64(subtract_f64, F64, a - b)
OP_64(multiply_f64, F64, (a * b))
OP_64(fused_f64, F64, fused_64(a, b, c))
OP_64(divide_f64, F64, a / b)
OP_64(root_f64, F64, root_64(a, b, c))
OP_64(negate_f64, F64, -a)
OP_64(absolute_f64, U64, a &G_MAXINT64)
WIDENING(f64_from_s32, HalfS32, CONVERT(a, F64))
WIDENING(f64_from_f32, HalfF32, to_double(a))
WIDENING(f64_from_u32, HalfU32, CONVERT(a, F64))
OP_64(reciprocal_f64, F64, 1.0 / a)

static const Row rows[] = {
    {add_f64, OP_ADD, T(F64), 0, MOD_NONE},
    {subtract_f64, OP_SUB, T(F64), 0, MOD_NONE},
    {multiply_f64, OP_MUL, T(F64), 0, MOD_NONE},
    {fused_f64, OP_FMA, T(F64), 0, MOD_NONE},
    {divide_f64, OP_DIV, T(F64), 0, MOD_NONE},
    {root_f64, OP_SQRT, T(F64), 0, MOD_NONE},
    {negate_f64, OP_NEG, T(F64), 0, MOD_NONE},
    {absolute_f64, OP_ABS, T(F64), 0, MOD_NONE},
    {f32_from_f64, OP_CVT, T(F32), T(F64), MOD_NONE},
    {f64_from_s32, OP_CVT, T(F64), T(S32), MOD_NONE},
    {f64_from_f32, OP_CVT, T(F64), T(F32), MOD_NONE},
    {reciprocal_f64, OP_RCP, T(F64), 0, MOD_NONE},
    {f64_from_u32, OP_CVT, T(F64), T(U32), MOD_NONE},
    {s32_from_f64, OP_CVT, T(S32), T(F64), MOD_RZI},
    {min_f64, OP_MIN, T(F64), 0, MOD_NONE},
    {max_f64, OP_MAX, T(F64), 0, MOD_NONE},
    {reciprocal_root_f64, OP_RSQRT, T(F64), 0, MOD_APPROX},
    {round_f64, OP_CVT, T(F64), T(F64), MOD_RNI},
    {floor_f64, OP_CVT, T(F64), T(F64), MOD_RMI},
    {ceiling_f64, OP_CVT, T(F64), T(F64), MOD_RPI},
    {truncate_f64, OP_CVT, T(F64), T(F64), MOD_RZI},
    {s32_nearest_f64, OP_CVT, T(S32), T(F64), MOD_RNI},
    {s64_from_f64, OP_CVT, T(S64), T(F64), MOD_RZI},
    {f64_from_s64, OP_CVT, T(F64), T(S64), MOD_NONE},
    {f64_from_u64, OP_CVT, T(F64), T(U64), MOD_NONE},
    {f32_from_s64, OP_CVT, T(F32), T(S64), MOD_NONE},
    {f32_from_u64, OP_CVT, T(F32), T(U64), MOD_NONE},
};

Handler IN_VECTOR_SET(choose_double)(Run *run G_GNUC_UNUSED, Op *op)
{
    const Form *form = &op->instruction->form;
    if (form->opcode == OP_RCP && form->types[0] == TYPE_F64 && form_has(form, MOD_APPROX) &&
        form_has(form, MOD_FTZ))
        return coarse_reciprocal_f64;
    return find_row(rows, G_N_ELEMENTS(rows), op->instruction);
}

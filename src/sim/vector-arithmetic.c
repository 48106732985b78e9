/* Vector handlers for the common arithmetic. Each gives what its lane function in eval.h gives. */
#include "sim/observer.h"
#include "sim/vector-types.h"

/* A handler whose result is `expression` of the vectors a, b and c. */
#define LANEWISE(name, Result, A, B, C, expression)                    \
    INLINE Result name##_of(A a, B b G_GNUC_UNUSED, C c G_GNUC_UNUSED) \
    {                                                                  \
        return (Result)(expression);                                   \
    }                                                                  \
    static HANDLER(name)                                               \
    {                                                                  \
        const A *a = REGISTER(A, op->a);                               \
        const B *b = REGISTER(B, op->b);                               \
        const C *c = REGISTER(C, op->c);                               \
        STORE_RESULT(Result, op->d, name##_of(a[i], b[i], c[i]));      \
        return op + 1;                                                 \
    }
#define OP_32(name, Type, expression) LANEWISE(name, U32, Type, Type, Type, expression)
#define OP_64(name, Type, expression) LANEWISE(name, U64, Type, Type, Type, expression)
#define WIDENING(name, Type, expression) LANEWISE(name, U64, Type, Type, U64, expression)
#define NARROWING(name, Type, expression) LANEWISE(name, HalfU32, Type, Type, Type, expression)
#define SHIFT_64(name, Type, expression) LANEWISE(name, U64, Type, HalfU32, HalfU32, expression)

/* Every float that is NaN has these bits on a GPU. */
INLINE U32 canonical(F32 value)
{
    U32 is_nan = (U32)(value != value);
    return ((U32)value | is_nan) ^ (is_nan << 31);
}

INLINE HalfU32 canonical_half(HalfF32 value)
{
    HalfU32 is_nan = (HalfU32)(value != value);
    return ((HalfU32)value | is_nan) ^ (is_nan << 31);
}

/* A NaN loses to a number, and -0 is less than +0. */
INLINE U32 least_or_greatest(F32 a, F32 b, gboolean least)
{
    S32 a_wins = (least ? a < b : a > b) | (b != b);
    U32 when_equal = least ? (U32)a | (U32)b : (U32)a & (U32)b;
    return canonical((F32)PICK(U32, a == b, when_equal, PICK(U32, a_wins, a, b)));
}

INLINE U32 truncate_to_int(F32 a)
{
    S32 too_high = a >= 0x1p31f, too_low = a < -0x1p31f;
    F32 inside = (F32)((S32)a & (a == a) & ~too_high & ~too_low);
    return (U32)CONVERT(inside, S32) | (U32)too_high >> 1 | (U32)too_low << 31;
}

INLINE U64 capped_count(HalfU32 count)
{
    return widen_unsigned(PICK(HalfU32, count > 63, (HalfU32){0} + 63, count));
}

INLINE U64 count_in_range(HalfU32 count)
{
    return widen_signed((HalfU32)(count < 64));
}

OP_32(move_32, U32, a)
OP_32(add_32, U32, a + b)
OP_32(subtract_32, U32, a - b)
OP_32(multiply_32, U32, (a * b))
OP_32(multiply_add_32, U32, (a * b + c))
OP_32(negate_32, U32, -a)
OP_32(absolute_32, U32, PICK(U32, (S32)a < 0, -a, a))
OP_32(and_32, U32, (a & b))
OP_32(or_32, U32, a | b)
OP_32(xor_32, U32, a ^ b)
OP_32(not_32, U32, ~a)
OP_32(min_s32, S32, PICK(U32, a < b, a, b))
OP_32(max_s32, S32, PICK(U32, a > b, a, b))
OP_32(min_u32, U32, PICK(U32, a < b, a, b))
OP_32(max_u32, U32, PICK(U32, a > b, a, b))
OP_32(shift_left_32, U32, (a << (b & 31)) & (U32)(b < 32))
OP_32(shift_right_u32, U32, (a >> (b & 31)) & (U32)(b < 32))
OP_32(shift_right_s32, U32, (S32)a >> (S32)((b | (U32)(b > 31)) & 31))
OP_32(low_u8, U32, a & 0xff)
OP_32(low_u16, U32, a & 0xffff)
OP_32(low_s8, U32, (S32)(a << 24) >> 24)
OP_32(low_s16, U32, (S32)(a << 16) >> 16)
NARROWING(multiply_high_u32, HalfU32, CONVERT(product_unsigned(a, b) >> 32, HalfU32))
NARROWING(multiply_high_s32, HalfU32, CONVERT(product_signed(a, b) >> 32, HalfU32))

OP_64(move_64, U64, a)
OP_64(add_64, U64, a + b)
OP_64(subtract_64, U64, a - b)
OP_64(multiply_64, U64, (a * b))
OP_64(multiply_add_64, U64, (a * b + c))
OP_64(negate_64, U64, -a)
OP_64(and_64, U64, (a & b))
OP_64(or_64, U64, a | b)
OP_64(xor_64, U64, a ^ b)
OP_64(not_64, U64, ~a)
OP_64(shared_to_generic, U64, (a & G_MAXUINT32) | SHARED_BASE)
SHIFT_64(shift_left_64, U64, (a << capped_count(b)) & count_in_range(b))
SHIFT_64(shift_right_u64, U64, (a >> capped_count(b)) & count_in_range(b))
SHIFT_64(shift_right_s64, S64, a >> (S64)capped_count(b))
WIDENING(widen_s32, HalfU32, widen_signed(a))
WIDENING(widen_u32, HalfU32, widen_unsigned(a))
WIDENING(multiply_wide_s32, HalfU32, product_signed(a, b))
WIDENING(multiply_wide_u32, HalfU32, product_unsigned(a, b))
WIDENING(multiply_add_wide_s32, HalfU32, product_signed(a, b) + c)
WIDENING(multiply_add_wide_u32, HalfU32, product_unsigned(a, b) + c)
NARROWING(narrow_64, U64, CONVERT(a, HalfU32))

OP_32(add_f32, F32, canonical(a + b))
OP_32(subtract_f32, F32, canonical(a - b))
OP_32(multiply_f32, F32, canonical((a * b)))
OP_32(fused_f32, F32, canonical(fused_32(a, b, c)))
OP_32(divide_f32, F32, canonical(a / b))
OP_32(reciprocal_f32, F32, canonical(1.0f / a))
OP_32(root_f32, F32, canonical(root_32(a, b, c)))
OP_32(negate_f32, F32, canonical(-a))
OP_32(absolute_f32, U32, canonical((F32)(a &G_MAXINT32)))
OP_32(min_f32, F32, least_or_greatest(a, b, TRUE))
OP_32(max_f32, F32, least_or_greatest(a, b, FALSE))
OP_32(f32_from_s32, S32, CONVERT(a, F32))
OP_32(f32_from_u32, U32, CONVERT(a, F32))
OP_32(s32_from_f32, F32, truncate_to_int(a))
NARROWING(f32_from_f64, F64, canonical_half(CONVERT(a, HalfF32)))

OP_64(add_f64, F64, a + b)
OP_64(subtract_f64, F64, a - b)
OP_64(multiply_f64, F64, (a * b))
OP_64(fused_f64, F64, fused_64(a, b, c))
OP_64(divide_f64, F64, a / b)
OP_64(root_f64, F64, root_64(a, b, c))
OP_64(negate_f64, F64, -a)
OP_64(absolute_f64, U64, a &G_MAXINT64)
WIDENING(f64_from_s32, HalfS32, CONVERT(a, F64))
WIDENING(f64_from_f32, HalfF32, CONVERT(a, F64))

#define SELECT(name, Type)                                                           \
    static HANDLER(name)                                                             \
    {                                                                                \
        const Type *a = REGISTER(Type, op->a), *b = REGISTER(Type, op->b);           \
        guint32 chosen = *REGISTER(guint32, op->c);                                  \
        STORE_RESULT(Type, op->d, PICK(Type, spread_##Type(chosen, i), a[i], b[i])); \
        return op + 1;                                                               \
    }

SELECT(select_32, U32)
SELECT(select_64, U64)

/* A quotient of 32-bit numbers is exact in double, and processors divide those in vectors. */
INLINE HalfU32 quotient(HalfS32 a, HalfS32 b)
{
    HalfS32 divisor = PICK(HalfS32, b > 0, b, (HalfS32){0} + 1);
    return (HalfU32)CONVERT(CONVERT(a, F64) / CONVERT(divisor, F64), HalfS32);
}

static HANDLER(divide_32)
{
    gboolean is_unsigned = op->instruction->form.types[0] == TYPE_U32;
    guint32 awkward = 0;
    FOR_VECTORS (i, S32)
        awkward |= gather_32((REGISTER(S32, op->b)[i] <= 0) |
                             ((REGISTER(S32, op->a)[i] < 0) & -is_unsigned))
                   << i * LANES_IN(S32);
    if (awkward & warp->mask)
        return run_divide(op, warp, registers);
    const HalfS32 *a = REGISTER(HalfS32, op->a), *b = REGISTER(HalfS32, op->b);
    if (op->instruction->form.opcode == OP_DIV)
        STORE_RESULT(HalfU32, op->d, quotient(a[i], b[i]));
    else
        STORE_RESULT(HalfU32, op->d, (HalfU32)a[i] - quotient(a[i], b[i]) * (HalfU32)b[i]);
    return op + 1;
}

INLINE const Op *set_predicate(const Op *op, const Warp *warp, guint8 *registers, guint32 truths)
{
    guint32 *result = REGISTER(guint32, op->d), spared = warp->inactive & op->spares_lanes;
    *result = G_LIKELY(spared == 0) ? truths : (*result & spared) | (truths & ~spared);
    return op + 1;
}

#define LOGIC(name, expression)                                                             \
    static HANDLER(name)                                                                    \
    {                                                                                       \
        guint32 a = *REGISTER(guint32, op->a), b G_GNUC_UNUSED = *REGISTER(guint32, op->b); \
        return set_predicate(op, warp, registers, expression);                              \
    }

LOGIC(move_predicate, a)
LOGIC(not_predicate, ~a)
LOGIC(and_predicate, (a & b))
LOGIC(or_predicate, a | b)
LOGIC(xor_predicate, a ^ b)

/* Every other comparison is one of these with its operands swapped, or inverted by `detail`. */
#define COMPARISON(name, Type, bits, expression)                             \
    static HANDLER(name)                                                     \
    {                                                                        \
        guint32 truths = 0;                                                  \
        FOR_VECTORS (i, Type) {                                              \
            Type a = REGISTER(Type, op->a)[i], b = REGISTER(Type, op->b)[i]; \
            truths |= gather_##bits(expression) << i * LANES_IN(Type);       \
        }                                                                    \
        return set_predicate(op, warp, registers, truths ^ op->detail);      \
    }

COMPARISON(equal_16, U32, 32, a << 16 == b << 16)
COMPARISON(less_s16, U32, 32, (S32)(a << 16) < (S32)(b << 16))
COMPARISON(less_u16, U32, 32, a << 16 < b << 16)
COMPARISON(equal_32, U32, 32, a == b)
COMPARISON(less_s32, S32, 32, a < b)
COMPARISON(less_u32, U32, 32, a < b)
COMPARISON(equal_64, U64, 64, a == b)
COMPARISON(less_s64, S64, 64, a < b)
COMPARISON(less_u64, U64, 64, a < b)
COMPARISON(equal_f32, F32, 32, a == b)
COMPARISON(less_f32, F32, 32, a < b)
COMPARISON(at_most_f32, F32, 32, a <= b)
COMPARISON(equal_f64, F64, 64, a == b)
COMPARISON(less_f64, F64, 64, a < b)
COMPARISON(at_most_f64, F64, 64, a <= b)

static Handler choose_comparison(Op *op)
{
    enum { EQUAL, LESS, AT_MOST };
    static const Handler handlers[TYPE_COUNT][3] = {
        [TYPE_B16] = {equal_16},
        [TYPE_U16] = {equal_16, less_u16},
        [TYPE_S16] = {equal_16, less_s16},
        [TYPE_B32] = {equal_32},
        [TYPE_U32] = {equal_32, less_u32},
        [TYPE_S32] = {equal_32, less_s32},
        [TYPE_B64] = {equal_64},
        [TYPE_U64] = {equal_64, less_u64},
        [TYPE_S64] = {equal_64, less_s64},
        [TYPE_F32] = {equal_f32, less_f32, at_most_f32},
        [TYPE_F64] = {equal_f64, less_f64, at_most_f64},
    };
    static const struct {
        Modifier of_integers, of_floats;
        int relation;
        gboolean swaps, inverts;
    } recipes[] = {
        {MOD_EQ, MOD_EQ, EQUAL, FALSE, FALSE},     {MOD_NE, MOD_NEU, EQUAL, FALSE, TRUE},
        {MOD_LT, MOD_LT, LESS, FALSE, FALSE},      {MOD_GE, MOD_GEU, LESS, FALSE, TRUE},
        {MOD_GT, MOD_GT, LESS, TRUE, FALSE},       {MOD_LE, MOD_LEU, LESS, TRUE, TRUE},
        {MOD_NONE, MOD_LE, AT_MOST, FALSE, FALSE}, {MOD_NONE, MOD_GTU, AT_MOST, FALSE, TRUE},
        {MOD_NONE, MOD_GE, AT_MOST, TRUE, FALSE},  {MOD_NONE, MOD_LTU, AT_MOST, TRUE, TRUE},
    };
    const Form *form = &op->instruction->form;
    if (form_pick(form, MOD_AND, MOD_XOR) != MOD_NONE || form_has(form, MOD_FTZ))
        return NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(recipes); i++) {
        Handler handler = handlers[form->types[0]][recipes[i].relation];
        if (handler == NULL ||
            !form_has(form, type_is_float(form->types[0]) ? recipes[i].of_floats
                                                          : recipes[i].of_integers))
            continue;
        guint32 a = op->a, b = op->b;
        op->a = recipes[i].swaps ? b : a;
        op->b = recipes[i].swaps ? a : b;
        op->detail = recipes[i].inverts ? ALL_LANES : 0;
        return handler;
    }
    return NULL;
}

/* The whole warp, with no checker that needs to hear of it. */
static HANDLER(shuffle_32)
{
    const Instruction *instruction = op->instruction;
    Modifier mode = op->detail;
    guint32 mask =
        *REGISTER(guint32, program_value(warp->run->program, instruction->sources[3])->offset);
    if ((warp->mask & mask) != ALL_LANES || warp->block->is_stepped || warp->run->hears_meetings)
        return run_collective(op, warp, registers);

    _Alignas(64) gint32 from[WARP_SIZE];
    guint32 in_range = 0;
    FOR_VECTORS (i, S32) {
        S32 lane = ((const S32 *)lane_numbers)[i], distance = REGISTER(S32, op->b)[i] & 31;
        S32 packed = REGISTER(S32, op->c)[i], segment = packed >> 8 & 31;
        S32 bound = (lane & segment) | (packed & 31 & ~segment);
        S32 source = mode == MOD_UP     ? lane - distance
                     : mode == MOD_DOWN ? lane + distance
                     : mode == MOD_BFLY ? lane ^ distance
                                        : (lane & segment) | (distance & ~segment);
        S32 fits = mode == MOD_UP ? source >= bound : source <= bound;
        ((S32 *)from)[i] = PICK(S32, fits, source, lane);
        in_range |= gather_32(fits) << i * LANES_IN(S32);
    }
    FOR_VECTORS (i, U32) {
        U32 values = {0};
        _Pragma("GCC unroll 16") for (guint k = 0; k < LANES_IN(U32); k++) values[k] =
            REGISTER(guint32, op->a)[from[i * LANES_IN(U32) + k]];
        ((U32 *)from)[i] = values;
    }
    STORE_RESULT(U32, op->d, ((const U32 *)from)[i]);
    if (instruction->n_results > 1)
        *REGISTER(guint32, program_value(warp->run->program, instruction->results[1])->offset) =
            in_range;
    return op + 1;
}

#define T(id) (1u << TYPE_##id)
#define UP_TO_32 (T(B16) | T(U16) | T(S16) | ANY_32)
#define ANY_32 (T(B32) | T(U32) | T(S32))
#define ANY_64 (T(B64) | T(U64) | T(S64))

/* A form fits a row if it has that row's modifier and no other; .rn is the default, and ignored. */
static const struct {
    Handler handler;
    Opcode opcode;
    guint32 types, second_types;
    Modifier modifier;
} rows[] = {
    {move_32, OP_MOV, UP_TO_32 | T(F32), 0, MOD_NONE},
    {move_64, OP_MOV, ANY_64 | T(F64), 0, MOD_NONE},
    {move_predicate, OP_MOV, T(PRED), 0, MOD_NONE},
    {select_32, OP_SELP, UP_TO_32 | T(F32), 0, MOD_NONE},
    {select_64, OP_SELP, ANY_64 | T(F64), 0, MOD_NONE},
    {add_32, OP_ADD, UP_TO_32, 0, MOD_NONE},
    {add_64, OP_ADD, ANY_64, 0, MOD_NONE},
    {add_f32, OP_ADD, T(F32), 0, MOD_NONE},
    {add_f64, OP_ADD, T(F64), 0, MOD_NONE},
    {subtract_32, OP_SUB, UP_TO_32, 0, MOD_NONE},
    {subtract_64, OP_SUB, ANY_64, 0, MOD_NONE},
    {subtract_f32, OP_SUB, T(F32), 0, MOD_NONE},
    {subtract_f64, OP_SUB, T(F64), 0, MOD_NONE},
    {multiply_32, OP_MUL, UP_TO_32, 0, MOD_LO},
    {multiply_64, OP_MUL, ANY_64, 0, MOD_LO},
    {multiply_high_u32, OP_MUL, T(U32), 0, MOD_HI},
    {multiply_high_s32, OP_MUL, T(S32), 0, MOD_HI},
    {multiply_f32, OP_MUL, T(F32), 0, MOD_NONE},
    {multiply_f64, OP_MUL, T(F64), 0, MOD_NONE},
    {multiply_wide_s32, OP_MUL_WIDE, T(S32), 0, MOD_NONE},
    {multiply_wide_u32, OP_MUL_WIDE, T(U32), 0, MOD_NONE},
    {multiply_add_32, OP_MAD, UP_TO_32, 0, MOD_LO},
    {multiply_add_64, OP_MAD, ANY_64, 0, MOD_LO},
    {multiply_add_wide_s32, OP_MAD_WIDE, T(S32), 0, MOD_NONE},
    {multiply_add_wide_u32, OP_MAD_WIDE, T(U32), 0, MOD_NONE},
    {fused_f32, OP_FMA, T(F32), 0, MOD_NONE},
    {fused_f64, OP_FMA, T(F64), 0, MOD_NONE},
    {divide_32, OP_DIV, T(U32) | T(S32), 0, MOD_NONE},
    {divide_32, OP_REM, T(U32) | T(S32), 0, MOD_NONE},
    {divide_f32, OP_DIV, T(F32), 0, MOD_NONE},
    {divide_f64, OP_DIV, T(F64), 0, MOD_NONE},
    {reciprocal_f32, OP_RCP, T(F32), 0, MOD_NONE},
    {root_f32, OP_SQRT, T(F32), 0, MOD_NONE},
    {root_f64, OP_SQRT, T(F64), 0, MOD_NONE},
    {negate_32, OP_NEG, UP_TO_32, 0, MOD_NONE},
    {negate_64, OP_NEG, ANY_64, 0, MOD_NONE},
    {negate_f32, OP_NEG, T(F32), 0, MOD_NONE},
    {negate_f64, OP_NEG, T(F64), 0, MOD_NONE},
    {absolute_32, OP_ABS, T(S32), 0, MOD_NONE},
    {absolute_f32, OP_ABS, T(F32), 0, MOD_NONE},
    {absolute_f64, OP_ABS, T(F64), 0, MOD_NONE},
    {min_s32, OP_MIN, T(S32), 0, MOD_NONE},
    {min_u32, OP_MIN, T(U32), 0, MOD_NONE},
    {min_f32, OP_MIN, T(F32), 0, MOD_NONE},
    {max_s32, OP_MAX, T(S32), 0, MOD_NONE},
    {max_u32, OP_MAX, T(U32), 0, MOD_NONE},
    {max_f32, OP_MAX, T(F32), 0, MOD_NONE},
    {and_32, OP_AND, UP_TO_32, 0, MOD_NONE},
    {and_64, OP_AND, ANY_64, 0, MOD_NONE},
    {and_predicate, OP_AND, T(PRED), 0, MOD_NONE},
    {or_32, OP_OR, UP_TO_32, 0, MOD_NONE},
    {or_64, OP_OR, ANY_64, 0, MOD_NONE},
    {or_predicate, OP_OR, T(PRED), 0, MOD_NONE},
    {xor_32, OP_XOR, UP_TO_32, 0, MOD_NONE},
    {xor_64, OP_XOR, ANY_64, 0, MOD_NONE},
    {xor_predicate, OP_XOR, T(PRED), 0, MOD_NONE},
    {not_32, OP_NOT, UP_TO_32, 0, MOD_NONE},
    {not_64, OP_NOT, ANY_64, 0, MOD_NONE},
    {not_predicate, OP_NOT, T(PRED), 0, MOD_NONE},
    {shift_left_32, OP_SHL, UP_TO_32, 0, MOD_NONE},
    {shift_left_64, OP_SHL, ANY_64, 0, MOD_NONE},
    {shift_right_u32, OP_SHR, T(B32) | T(U32), 0, MOD_NONE},
    {shift_right_s32, OP_SHR, T(S32), 0, MOD_NONE},
    {shift_right_u64, OP_SHR, T(B64) | T(U64), 0, MOD_NONE},
    {shift_right_s64, OP_SHR, T(S64), 0, MOD_NONE},
    {shared_to_generic, OP_CVTA, T(U64), 0, MOD_SHARED},
    {widen_s32, OP_CVT, ANY_64, T(S32), MOD_NONE},
    {widen_u32, OP_CVT, ANY_64, T(U32), MOD_NONE},
    {narrow_64, OP_CVT, ANY_32, ANY_64, MOD_NONE},
    {low_u8, OP_CVT, UP_TO_32, T(U8), MOD_NONE},
    {low_s8, OP_CVT, ANY_32 | T(S16), T(S8), MOD_NONE},
    {low_u16, OP_CVT, ANY_32, T(U16), MOD_NONE},
    {low_u16, OP_CVT, T(U16), ANY_32, MOD_NONE},
    {low_s16, OP_CVT, ANY_32, T(S16), MOD_NONE},
    {f32_from_s32, OP_CVT, T(F32), T(S32), MOD_NONE},
    {f32_from_u32, OP_CVT, T(F32), T(U32), MOD_NONE},
    {f32_from_f64, OP_CVT, T(F32), T(F64), MOD_NONE},
    {f64_from_s32, OP_CVT, T(F64), T(S32), MOD_NONE},
    {f64_from_f32, OP_CVT, T(F64), T(F32), MOD_NONE},
    {s32_from_f32, OP_CVT, T(S32), T(F32), MOD_RZI},
};

static gboolean has_only(const Form *form, Modifier modifier)
{
    Form wanted = {0}, given = *form;
    if (modifier != MOD_NONE)
        form_add(&wanted, modifier);
    form_add(&wanted, MOD_RN);
    form_add(&given, MOD_RN);
    return wanted.modifiers[0] == given.modifiers[0] && wanted.modifiers[1] == given.modifiers[1];
}

Handler IN_VECTOR_SET(choose_arithmetic)(Run *run, Op *op)
{
    const Instruction *instruction = op->instruction;
    const Form *form = &instruction->form;
    if (form->opcode == OP_SHFL &&
        program_value(run->program, instruction->sources[3])->is_uniform) {
        op->detail = form_pick(form, MOD_UP, MOD_IDX);
        return shuffle_32;
    }
    if (instruction->n_results != 1)
        return NULL;
    if (form->opcode == OP_SETP)
        return choose_comparison(op);
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++)
        if (rows[i].opcode == form->opcode && (rows[i].types >> form->types[0] & 1) &&
            (rows[i].second_types == 0 || (rows[i].second_types >> form->types[1] & 1)) &&
            has_only(form, rows[i].modifier))
            return rows[i].handler;
    return NULL;
}

/* C's operators on 32 lanes. */
#include <string.h>

#include "workspace/debugging/warp-expression.h"

#define EACH_LANE for (guint lane = 0; lane < WARP_LANES; lane++)

const CType *lane_type(ElementType element)
{
    static CType types[ELEMENT_TYPE_COUNT];
    static gsize is_filled;
    if (g_once_init_enter(&is_filled)) {
        for (ElementType each = 0; each < ELEMENT_TYPE_COUNT; each++)
            types[each] =
                (CType){CTYPE_NUMBER, element_name(each), element_size(each), .element = each};
        g_once_init_leave(&is_filled, TRUE);
    }
    return &types[element];
}

void warp_value_fill(WarpValue *value, Scalar scalar)
{
    value->type = lane_type(scalar.type);
    value->unset = value->outside = value->in_memory = 0;
    EACH_LANE
    value->bits[lane] = scalar.bytes;
}

void warp_value_convert(WarpValue *value, ElementType to)
{
    ElementType from = warp_value_element(value);
    value->type = lane_type(to);
    if (from == to)
        return;
    guint64 given = value->bits[0], made = scalar_convert(scalar_from(from, &given), to).bytes;
    EACH_LANE
    {
        if (value->bits[lane] != given) {
            given = value->bits[lane];
            made = scalar_convert(scalar_from(from, &given), to).bytes;
        }
        value->bits[lane] = made;
    }
}

void warp_value_select(WarpValue *value, const CType *type, gsize offset)
{
    value->type = type;
    EACH_LANE
    value->bits[lane] = value->in_memory >> lane & 1 ? value->bits[lane] + offset
                                                     : value->bits[lane] >> 8 * MIN(offset, 7);
}

guint32 warp_value_true_lanes(const WarpValue *value)
{
    ElementType type = warp_value_element(value);
    guint64 mask = G_MAXUINT64 >> (64 - 8 * element_size(type) + element_is_floating(type));
    guint32 lanes = 0;
    EACH_LANE
    lanes |= (guint32)((value->bits[lane] & mask) != 0) << lane;
    return lanes & ~value->unset & ~value->outside;
}

void warp_values_balance(WarpValue *left, WarpValue *right)
{
    ElementType type = MAX(element_promoted(warp_value_element(left)),
                           element_promoted(warp_value_element(right)));
    warp_value_convert(left, type);
    warp_value_convert(right, type);
}

#define APPLY(id, result)   \
    case OPERATOR_##id:     \
        EACH_LANE           \
        out[lane] = result; \
        return TRUE;

/* clang-format off */
#define DEFINE_COMPARE(name, T)                                                  \
    static gboolean name(Operator op, guint64 *out, const T *a, const T *b)      \
    {                                                                            \
        switch (op) {                                                            \
            APPLY(LESS, a[lane] < b[lane])                                       \
            APPLY(AT_MOST, a[lane] <= b[lane])                                   \
            APPLY(GREATER, a[lane] > b[lane])                                    \
            APPLY(AT_LEAST, a[lane] >= b[lane])                                  \
            APPLY(EQUAL, a[lane] == b[lane])                                     \
            APPLY(UNEQUAL, a[lane] != b[lane])                                   \
        default:                                                                 \
            return FALSE;                                                        \
        }                                                                        \
    }
DEFINE_COMPARE(compare_signed, gint64)
DEFINE_COMPARE(compare_unsigned, guint64)
DEFINE_COMPARE(compare_reals, double)

static gboolean compute_reals(Operator op, double *out, const double *a, const double *b)
{
    switch (op) {
        APPLY(ADD, a[lane] + b[lane])
        APPLY(SUBTRACT, a[lane] - b[lane])
        APPLY(MULTIPLY, a[lane] * b[lane])
        APPLY(DIVIDE, a[lane] / b[lane])
    default:
        return FALSE;
    }
}

static guint64 divide(guint64 a, guint64 b, gboolean is_signed)
{
    if (b == 0 || (is_signed && b == G_MAXUINT64))
        return a * b;
    return is_signed ? (guint64)((gint64)a / (gint64)b) : a / b;
}

static gboolean compute_integers(Operator op, guint64 *out, const guint64 *a, const guint64 *b, gboolean is_signed)
{
    switch (op) {
        APPLY(ADD, a[lane] + b[lane])
        APPLY(SUBTRACT, a[lane] - b[lane])
        APPLY(MULTIPLY, a[lane] * b[lane])
        APPLY(DIVIDE, divide(a[lane], b[lane], is_signed))
        APPLY(REMAINDER, a[lane] - divide(a[lane], b[lane], is_signed) * b[lane])
        APPLY(BIT_AND, a[lane] & b[lane])
        APPLY(BIT_XOR, a[lane] ^ b[lane])
        APPLY(BIT_OR, a[lane] | b[lane])
        APPLY(SHIFT_LEFT, b[lane] < 64 ? a[lane] << b[lane] : 0)
        APPLY(SHIFT_RIGHT, is_signed ? (guint64)((gint64)a[lane] >> MIN(b[lane], 63))
                                     : b[lane] < 64 ? a[lane] >> b[lane] : 0)
    default:
        return FALSE;
    }
}
/* clang-format on */

/* Gives each lane's integer all 64 bits. */
static void extend(WarpValue *value)
{
    ElementType type = warp_value_element(value);
    if (type == ELEMENT_INT)
        EACH_LANE
    value->bits[lane] = (guint64)(gint32)value->bits[lane];
    else if (type == ELEMENT_UINT) EACH_LANE value->bits[lane] = (guint32)value->bits[lane];
}

static gboolean operate_on_reals(Operator op, WarpValue *left, WarpValue *right)
{
    ElementType type = left->type->element;
    double a[WARP_LANES], b[WARP_LANES];
    warp_value_convert(left, ELEMENT_DOUBLE);
    warp_value_convert(right, ELEMENT_DOUBLE);
    memcpy(a, left->bits, sizeof a);
    memcpy(b, right->bits, sizeof b);
    if (compare_reals(op, left->bits, a, b)) {
        left->type = lane_type(ELEMENT_INT);
        return TRUE;
    }
    gboolean exists = compute_reals(op, a, a, b);
    memcpy(left->bits, a, sizeof a);
    warp_value_convert(left, type);
    return exists;
}

gboolean warp_values_operate(Operator op, WarpValue *left, WarpValue *right, guint32 *undefined)
{
    gboolean shifts = op == OPERATOR_SHIFT_LEFT || op == OPERATOR_SHIFT_RIGHT;
    if (shifts && !element_is_floating(warp_value_element(right)))
        warp_value_convert(right, ELEMENT_INT);
    warp_values_balance(left, right);
    left->unset |= right->unset;
    left->outside |= right->outside;
    *undefined = 0;
    ElementType type = left->type->element;
    if (element_is_floating(type))
        return operate_on_reals(op, left, right);
    extend(left);
    extend(right);
    if (element_is_signed(type) ? compare_signed(op, left->bits, (const gint64 *)left->bits,
                                                 (const gint64 *)right->bits)
                                : compare_unsigned(op, left->bits, left->bits, right->bits)) {
        left->type = lane_type(ELEMENT_INT);
        return TRUE;
    }
    if (op == OPERATOR_DIVIDE || op == OPERATOR_REMAINDER)
        *undefined = ~warp_value_true_lanes(right) & ~left->unset & ~left->outside;
    return compute_integers(op, left->bits, left->bits, right->bits, element_is_signed(type));
}

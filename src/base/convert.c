#include "base/convert.h"

#include <math.h>
#include <string.h>

#include "base/narrow-float.h"
#include "base/record.h"

/* A loop of a fixed length is one that every compiler vectorises. */
enum { RUN = 64 };

#define SAME(T, least, most, x) (T)(x)
#define CLAMPED(T, least, most, x) \
    ((x) >= (double)(most) ? (most) : (x) > (double)(least) ? (T)(x) : isnan(x) ? 0 : (least))

#define TARGETS(X, from, F, TO_INTEGER)                           \
    X(from, F, CHAR, gint8, G_MININT8, G_MAXINT8, TO_INTEGER)     \
    X(from, F, UCHAR, guint8, 0, G_MAXUINT8, TO_INTEGER)          \
    X(from, F, SHORT, gint16, G_MININT16, G_MAXINT16, TO_INTEGER) \
    X(from, F, USHORT, guint16, 0, G_MAXUINT16, TO_INTEGER)       \
    X(from, F, INT, gint32, G_MININT32, G_MAXINT32, TO_INTEGER)   \
    X(from, F, UINT, guint32, 0, G_MAXUINT32, TO_INTEGER)         \
    X(from, F, LLONG, gint64, G_MININT64, G_MAXINT64, TO_INTEGER) \
    X(from, F, ULLONG, guint64, 0, G_MAXUINT64, TO_INTEGER)       \
    X(from, F, FLOAT, float, 0, 0, SAME)                          \
    X(from, F, DOUBLE, double, 0, 0, SAME)

#define PAIRS(X)                      \
    TARGETS(X, CHAR, gint8, SAME)     \
    TARGETS(X, UCHAR, guint8, SAME)   \
    TARGETS(X, SHORT, gint16, SAME)   \
    TARGETS(X, USHORT, guint16, SAME) \
    TARGETS(X, INT, gint32, SAME)     \
    TARGETS(X, UINT, guint32, SAME)   \
    TARGETS(X, LLONG, gint64, SAME)   \
    TARGETS(X, ULLONG, guint64, SAME) \
    TARGETS(X, FLOAT, float, CLAMPED) \
    TARGETS(X, DOUBLE, double, CLAMPED)

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-signed-char-misuse) */
#define X(from, F, to, T, least, most, CONVERT)                             \
    static void from##_to_##to(void *restrict out, const void *restrict in) \
    {                                                                       \
        for (int k = 0; k < RUN; k++)                                       \
            ((T *)out)[k] = CONVERT(T, least, most, ((const F *)in)[k]);    \
    }
PAIRS(X)
#undef X
/* NOLINTEND(bugprone-macro-parentheses, bugprone-signed-char-misuse) */

static void (*const converters[ELEMENT_TYPE_COUNT][ELEMENT_TYPE_COUNT])(void *, const void *) = {
#define X(from, F, to, ...) [ELEMENT_##from][ELEMENT_##to] = from##_to_##to,
    PAIRS(X)
#undef X
};

/* The type of the same size that has the converters for `type`. */
static ElementType stored_as(ElementType type)
{
    return type == ELEMENT_SCHAR ? ELEMENT_CHAR : type == ELEMENT_BOOL ? ELEMENT_UCHAR : type;
}

static void widen_run(double *wide, ElementType from, const void *in)
{
    if (!element_is_narrow(from))
        converters[stored_as(from)][ELEMENT_DOUBLE](wide, in);
    else if (element_is_fp8(from))
        for (int k = 0; k < RUN; k++)
            wide[k] = narrow_to_double(from, ((const guint8 *)in)[k]);
    else
        for (int k = 0; k < RUN; k++)
            wide[k] = narrow_to_double(from, ((const guint16 *)in)[k]);
}

/* A narrow type, and a conversion to bool, go by way of a double. */
static void convert_run(ElementType to, void *out, ElementType from, const void *in)
{
    if (!element_is_narrow(from) && !element_is_narrow(to) && to != ELEMENT_BOOL) {
        converters[stored_as(from)][stored_as(to)](out, in);
        return;
    }
    double wide[RUN];
    widen_run(wide, from, in);
    if (to == ELEMENT_BOOL)
        for (int k = 0; k < RUN; k++)
            ((guint8 *)out)[k] = wide[k] != 0;
    else if (!element_is_narrow(to))
        converters[ELEMENT_DOUBLE][stored_as(to)](out, wide);
    else if (element_is_fp8(to))
        for (int k = 0; k < RUN; k++)
            ((guint8 *)out)[k] = (guint8)narrow_from_double(to, wide[k]);
    else
        for (int k = 0; k < RUN; k++)
            ((guint16 *)out)[k] = (guint16)narrow_from_double(to, wide[k]);
}

void convert_elements(ElementType to, void *out, ElementType from, const void *in, gsize count)
{
    gsize out_size = element_size(to), in_size = element_size(from), done = 0;
    if (to == from) {
        memcpy(out, in, count * in_size);
        return;
    }
    for (; done + RUN <= count; done += RUN)
        convert_run(to, (guint8 *)out + done * out_size, from, (const guint8 *)in + done * in_size);
    if (done == count)
        return;
    _Alignas(8) guint8 last_in[RUN * 8] = {0}, last_out[RUN * 8];
    memcpy(last_in, (const guint8 *)in + done * in_size, (count - done) * in_size);
    convert_run(to, last_out, from, last_in);
    memcpy((guint8 *)out + done * out_size, last_out, (count - done) * out_size);
}

Scalar scalar_from(ElementType type, const void *element)
{
    /* A copy of a known size is one load. */
    guint16 two;
    guint32 four;
    guint64 eight;
    switch (element_size(type)) {
    case 1:
        return (Scalar){type, *(const guint8 *)element};
    case 2:
        memcpy(&two, element, sizeof two);
        return (Scalar){type, two};
    case 4:
        memcpy(&four, element, sizeof four);
        return (Scalar){type, four};
    default:
        memcpy(&eight, element, sizeof eight);
        return (Scalar){type, eight};
    }
}

Scalar scalar_from_int(int value)
{
    return (Scalar){ELEMENT_INT, (guint32)value};
}

Scalar scalar_convert(Scalar value, ElementType type)
{
    if (element_is_narrow(type) && type != value.type)
        return (Scalar){type, narrow_from_double(type, scalar_to_double(value))};
    Scalar converted = {.type = type};
    convert_elements(type, &converted.bytes, value.type, &value.bytes, 1);
    return converted;
}

double scalar_to_double(Scalar value)
{
    float single;
    double real;
    if (value.type == ELEMENT_FLOAT) {
        memcpy(&single, &value.bytes, sizeof single);
        return single;
    }
    if (element_is_narrow(value.type))
        return narrow_to_double(value.type, (guint)value.bytes);
    if (value.type == ELEMENT_DOUBLE) {
        memcpy(&real, &value.bytes, sizeof real);
        return real;
    }
    return value.type == ELEMENT_ULLONG ? (double)value.bytes : (double)scalar_to_integer(value);
}

gint64 scalar_to_integer(Scalar value)
{
    if (element_is_floating(value.type))
        return (gint64)scalar_convert(value, ELEMENT_LLONG).bytes;
    int spare = element_is_signed(value.type) ? 64 - 8 * (int)element_size(value.type) : 0;
    return (gint64)(value.bytes << spare) >> spare;
}

Scalar array_get(const Array *array, gsize index)
{
    return scalar_from(array->type, array->data + index * element_size(array->type));
}

void array_set(Array *array, gsize index, Scalar value)
{
    gsize size = element_size(array->type), offset = index * size;
    memcpy(array->data + offset, &value.bytes, size);
    if (array->defined != NULL)
        array->defined[offset / 8] |= (guint8)(((1u << size) - 1) << offset % 8);
}

static gboolean reads_back(const char *text, Scalar value)
{
    double real = g_ascii_strtod(text, NULL);
    return scalar_convert(scalar_from(ELEMENT_DOUBLE, &real), value.type).bytes == value.bytes;
}

static char *format_real(Scalar value, int digits)
{
    double real = scalar_to_double(value);
    char text[G_ASCII_DTOSTR_BUF_SIZE], format[16];
    if (!isfinite(real))
        return g_strdup(isnan(real) ? "nan" : real > 0 ? "inf" : "-inf");
    if (real == floor(real) && fabs(real) < 1e10)
        return g_strdup(g_ascii_formatd(text, sizeof text, "%.0f", real));
    /* %g drops trailing zeros, so the search may start at the digits that the type always holds. */
    int tried = element_is_narrow(value.type) ? 3 : value.type == ELEMENT_FLOAT ? 6 : 15;
    int most = digits > 0 ? digits : 17;
    for (tried = MIN(tried, most);; tried++) {
        g_snprintf(format, sizeof format, "%%.%dg", tried);
        g_ascii_formatd(text, sizeof text, format, real);
        if (tried == most || reads_back(text, value))
            return g_strdup(text);
    }
}

char *scalar_format(Scalar value, int digits)
{
    if (element_is_floating(value.type))
        return format_real(value, digits);
    if (value.type == ELEMENT_ULLONG)
        return g_strdup_printf("%" G_GUINT64_FORMAT, value.bytes);
    return g_strdup_printf("%" G_GINT64_FORMAT, scalar_to_integer(value));
}

char *array_describe_subscripts(const Array *array, int axes, gsize index)
{
    GString *text = g_string_new(NULL);
    for (int axis = axes; axis-- > 0; index /= array->shape[axis]) {
        g_autofree char *subscript = g_strdup_printf("[%zu]", index % array->shape[axis]);
        g_string_prepend(text, subscript);
    }
    return g_string_free(text, FALSE);
}

/* Appends the way to element `index` of a field, or with G_MAXSIZE its sizes. */
static void append_field(GString *text, const RecordField *field, gsize index)
{
    gsize stride = field->count;
    const gsize *side = field->shape;
    for (const char *at = field->pattern; *at != '\0'; at++) {
        g_string_append_c(text, *at);
        if (*at != '[')
            continue;
        stride /= *side;
        g_string_append_printf(text, "%zu", index == G_MAXSIZE ? *side : index / stride % *side);
        side++;
    }
}

char *array_describe_element(const Array *array, gsize index)
{
    const Array *whole = array_whole(array);
    const RecordField *field = array->field;
    gsize outer = field != NULL ? index / field->count : index;
    if (array->record != NULL) {
        outer = index / array->shape[array->rank - 1];
        field = record_field_at(array->record, index * element_size(array->type), &index);
    }
    g_autofree char *subscripts = array_describe_subscripts(whole, array_axes(whole), outer);
    GString *text = g_string_append(g_string_new(whole->name), subscripts);
    if (field != NULL)
        append_field(text, field, index);
    return g_string_free(text, FALSE);
}

char *array_describe(const Array *array)
{
    const Array *whole = array_whole(array);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s", array_type_name(array), whole->name);
    for (int axis = 0; axis < array_axes(whole); axis++)
        g_string_append_printf(text, "[%zu]", whole->shape[axis]);
    if (array->field != NULL)
        append_field(text, array->field, G_MAXSIZE);
    return g_string_free(text, FALSE);
}

gboolean scalar_fits(Scalar value, Scalar kept)
{
    double real = scalar_to_double(value), result = scalar_to_double(kept);
    if (element_is_fp8(kept.type) && (isinf(real) || narrow_overflows(kept.type, real)))
        return real == result;
    if (element_is_floating(kept.type))
        return isfinite(result) || !isfinite(real);
    /* The largest 64-bit integers round up to the first double that is too large. */
    return real == result && (!element_is_floating(value.type) ||
                              real < (element_is_signed(kept.type) ? 0x1p63 : 0x1p64));
}

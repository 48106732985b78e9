#include "base/narrow-float.h"

#include <math.h>
#include <string.h>

typedef struct {
    int fraction_bits, bias;
    guint sign;
    guint largest; /* the bits of the largest finite value */
    gboolean has_infinity, saturates;
} Format;

static const Format *format_of(ElementType type)
{
    static const Format formats[] = {
        [ELEMENT_HALF] = {10, 15, 0x8000, 0x7bff, TRUE, FALSE},
        [ELEMENT_BF16] = {7, 127, 0x8000, 0x7f7f, TRUE, FALSE},
        [ELEMENT_E4M3] = {3, 7, 0x80, 0x7e, FALSE, TRUE},
        [ELEMENT_E5M2] = {2, 15, 0x80, 0x7b, TRUE, TRUE},
    };
    return &formats[type];
}

/* Much faster than ldexp(). */
static double power_of_two(int exponent)
{
    guint64 bits = (guint64)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

double narrow_to_double(ElementType type, guint bits)
{
    const Format *format = format_of(type);
    guint magnitude = bits & (format->sign - 1);
    int exponent = MAX((int)(magnitude >> format->fraction_bits), 1);
    guint steps = magnitude - ((guint)(exponent - 1) << format->fraction_bits);
    double size = steps * power_of_two(exponent - format->bias - format->fraction_bits);
    if (magnitude > format->largest)
        size = format->has_infinity && magnitude == format->largest + 1 ? INFINITY : NAN;
    return bits & format->sign ? -size : size;
}

/* The bits of `size`, which is not negative. They are above `largest` if it overflows. */
static guint round_magnitude(const Format *format, double size)
{
    if (size >= power_of_two(format->bias + 2))
        return format->largest + 1;
    int least = 1 - format->bias, exponent = size < power_of_two(least) ? least : ilogb(size);
    /* A carry out of the fraction lands in the exponent, where it belongs. */
    return ((guint)(exponent - least) << format->fraction_bits) +
           (guint)rint(size * power_of_two(format->fraction_bits - exponent));
}

guint narrow_from_double(ElementType type, double value)
{
    const Format *format = format_of(type);
    if (isnan(value))
        return format->sign - 1;
    guint magnitude = round_magnitude(format, fabs(value));
    return (signbit(value) ? format->sign : 0) |
           MIN(magnitude, format->largest + !format->saturates);
}

gboolean narrow_overflows(ElementType type, double value)
{
    const Format *format = format_of(type);
    return isfinite(value) && round_magnitude(format, fabs(value)) > format->largest;
}

#include "base/half.h"

#include <math.h>

double half_to_double(guint16 bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                  : exponent == 0 ? ldexp(fraction, -24)
                                  : ldexp(fraction + 1024, exponent - 25);
    return bits & 0x8000 ? -size : size;
}

guint16 half_from_double(double value)
{
    if (isnan(value))
        return 0x7fff;
    int sign = signbit(value) ? 0x8000 : 0;
    double size = fabs(value);
    if (size >= 65520)
        return (guint16)(sign | 0x7c00);
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    /* A carry out of the fraction lands in the exponent, where it belongs. */
    return (guint16)(sign | (((exponent + 14) << 10) + (int)rint(ldexp(size, 10 - exponent))));
}

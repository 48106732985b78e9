/* Reads texels and blends them, with the precision and the rounding of an H200. */
#include <math.h>
#include <string.h>

#include "sim/eval.h"
#include "sim/texture.h"

/* What the hardware makes of each byte of an sRGB colour, as a half. */
static const guint16 linear_colours[256] = {
    0x0000, 0x0d00, 0x1100, 0x1380, 0x1500, 0x1640, 0x1780, 0x1860, 0x1900, 0x19a0, 0x1a40, 0x1ae0,
    0x1b80, 0x1c20, 0x1c80, 0x1ce0, 0x1d50, 0x1dc0, 0x1e30, 0x1eb0, 0x1f30, 0x1fb0, 0x2018, 0x2060,
    0x20b0, 0x20f8, 0x2148, 0x21a0, 0x21f0, 0x2248, 0x22a8, 0x2300, 0x2360, 0x23d0, 0x2418, 0x2450,
    0x2488, 0x24c0, 0x24f8, 0x2530, 0x2570, 0x25b0, 0x25f0, 0x2630, 0x2670, 0x26b8, 0x2700, 0x2748,
    0x2790, 0x27e0, 0x2818, 0x2840, 0x2868, 0x2890, 0x28b8, 0x28e0, 0x2910, 0x2940, 0x2968, 0x2998,
    0x29c8, 0x29f8, 0x2a28, 0x2a60, 0x2a90, 0x2ac0, 0x2b00, 0x2b30, 0x2b60, 0x2ba0, 0x2bd0, 0x2c08,
    0x2c28, 0x2c40, 0x2c60, 0x2c80, 0x2ca0, 0x2cc0, 0x2ce0, 0x2d00, 0x2d20, 0x2d48, 0x2d68, 0x2d88,
    0x2db0, 0x2dd0, 0x2df8, 0x2e18, 0x2e40, 0x2e68, 0x2e88, 0x2eb0, 0x2ed8, 0x2f00, 0x2f28, 0x2f50,
    0x2f80, 0x2fa0, 0x2fd0, 0x3000, 0x3010, 0x3028, 0x3040, 0x3058, 0x3070, 0x3088, 0x30a0, 0x30b8,
    0x30d0, 0x30e8, 0x3100, 0x3118, 0x3130, 0x3148, 0x3160, 0x3180, 0x3198, 0x31b0, 0x31d0, 0x31e8,
    0x3200, 0x3220, 0x3238, 0x3258, 0x3270, 0x3290, 0x32b0, 0x32c8, 0x32e8, 0x3308, 0x3328, 0x3340,
    0x3360, 0x3380, 0x33a0, 0x33c0, 0x33e0, 0x3400, 0x3410, 0x3420, 0x3430, 0x3440, 0x3450, 0x3468,
    0x3478, 0x3488, 0x3498, 0x34a8, 0x34c0, 0x34d0, 0x34e0, 0x34f0, 0x3508, 0x3518, 0x3528, 0x3540,
    0x3550, 0x3568, 0x3578, 0x3590, 0x35a0, 0x35b0, 0x35c8, 0x35e0, 0x35f0, 0x3608, 0x3618, 0x3630,
    0x3640, 0x3658, 0x3670, 0x3688, 0x3698, 0x36b0, 0x36c8, 0x36d8, 0x36f0, 0x3708, 0x3720, 0x3738,
    0x3750, 0x3768, 0x3780, 0x3790, 0x37b0, 0x37c0, 0x37e0, 0x37f0, 0x3808, 0x3810, 0x3820, 0x3828,
    0x3838, 0x3848, 0x3850, 0x3860, 0x3868, 0x3878, 0x3888, 0x3890, 0x38a0, 0x38b0, 0x38b8, 0x38c8,
    0x38d8, 0x38e0, 0x38f0, 0x3900, 0x3908, 0x3918, 0x3928, 0x3938, 0x3948, 0x3950, 0x3960, 0x3970,
    0x3980, 0x3990, 0x3998, 0x39a8, 0x39b8, 0x39c8, 0x39d8, 0x39e8, 0x39f8, 0x3a08, 0x3a18, 0x3a28,
    0x3a38, 0x3a48, 0x3a58, 0x3a68, 0x3a78, 0x3a88, 0x3a98, 0x3aa8, 0x3ab8, 0x3ac8, 0x3ad8, 0x3ae8,
    0x3af8, 0x3b08, 0x3b18, 0x3b28, 0x3b40, 0x3b50, 0x3b60, 0x3b70, 0x3b80, 0x3b90, 0x3ba0, 0x3bb0,
    0x3bd0, 0x3be0, 0x3bf0, 0x3c00};

static float float_of(guint32 bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static guint32 bits_of(float value)
{
    guint32 bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static guint32 widen_half(guint32 half)
{
    enum { SIGN = 0x8000, EXPONENT = 0x7c00, SHIFT = 13 };
    guint32 size = (half & ~(guint32)SIGN) << SHIFT;
    size = (half & EXPONENT) == EXPONENT ? size | 0x7f800000 : bits_of(float_of(size) * 0x1p112F);
    return (half & SIGN) << 16 | size;
}

/* The integer that stands for 1. */
static gint32 unit_of(const TexelFormat *format)
{
    return (gint32)low_bits(8 * format->channel_bytes - (format->kind == TEXELS_SIGNED));
}

static gboolean is_srgb(const TextureObject *object, guint channel)
{
    const TexelFormat *format = &object->layout.format;
    return object->sampler.is_srgb && format->is_normalised && format->kind == TEXELS_UNSIGNED &&
           format->channel_bytes == 1 && channel < MAX(format->n_channels - 1, 1);
}

/* The border's colour in the texture's own format. */
static guint32 border_channel(const TextureObject *object, guint channel)
{
    enum { EXTRA_BITS = 4 };
    const TexelFormat *format = &object->layout.format;
    guint32 bits = object->sampler.border[channel];
    if (format->kind == TEXELS_FLOAT && format->channel_bytes == 2)
        return (guint32)float_encode(TYPE_F16, float_of(bits), MOD_RZ);
    if (!format->is_normalised)
        return bits & (guint32)low_bits(8 * format->channel_bytes);
    double steps = (double)(unit_of(format) + 1) * (1 << EXTRA_BITS);
    double value = fmin(fmax(float_of(bits), format->kind == TEXELS_SIGNED ? -1 : 0), 1);
    double size = ceil(floor(fabs(value) * steps) / steps * unit_of(format) - 0.5);
    return (guint32)(gint32)copysign(size, value) & (guint32)low_bits(8 * format->channel_bytes);
}

/* The bits of a float, or an integer extended to 32 bits. An sRGB colour becomes a float. */
READS_DEVICE_MEMORY INLINE guint32 read_channel(const TextureObject *object, const guint8 *texels,
                                                guint32 offset, guint channel)
{
    const TexelFormat *format = &object->layout.format;
    guint32 size = format->channel_bytes;
    gsize at = (gsize)offset + (gsize)channel * size;
    guint32 bits = UNLIKELY(offset == BORDER_TEXEL) ? border_channel(object, channel)
                   : size == 4                      ? *(const guint32 *)(texels + at)
                   : size == 2                      ? *(const guint16 *)(texels + at)
                                                    : texels[at];
    if (size == 4)
        return bits;
    if (format->kind == TEXELS_FLOAT || is_srgb(object, channel))
        return widen_half(size == 1 ? linear_colours[bits] : bits);
    return format->kind == TEXELS_SIGNED ? (guint32)sign_extend(bits, 8 * size) : bits;
}

/* The result for one texel with no filter. */
INLINE guint32 convert(const TextureObject *object, guint32 bits, guint channel)
{
    const TexelFormat *format = &object->layout.format;
    if (!format->is_normalised || is_srgb(object, channel))
        return bits;
    return bits_of(MAX((float)(gint32)bits / (float)unit_of(format), -1));
}

/* Integers are blended to 16 bits. */
static guint32 blend_integers(const TexelFormat *format, const Taps *taps, const guint32 *values)
{
    gint32 sum = 0, unit = format->kind == TEXELS_SIGNED ? G_MAXINT16 : G_MAXUINT16;
    for (guint i = 0; i < taps->count; i++)
        sum += taps->weights[i] * (gint32)values[i];
    if (format->channel_bytes == 2)
        sum = (sum + FULL_WEIGHT / 2) >> 8;
    else if (format->kind == TEXELS_UNSIGNED)
        sum += (sum + FULL_WEIGHT / 2) >> 8;
    else
        sum += (257 * (sum >> 4) + 1024) >> 11;
    return bits_of((float)MAX(sum, -unit) / (float)unit);
}

static double power_of_two(int exponent)
{
    guint64 bits = (guint64)(exponent + 1023) << 52;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

typedef struct {
    int digits, least_exponent; /* of a normal result */
    int kept_digits;            /* of the largest value in a group */
    guint32 nan;
} Precision;

static const Precision single_precision = {24, -126, 28, 0x7fffffff},
                       half_precision = {11, -14, 15, 0x7fffe000},
                       colour_precision = {11, -14, 8, 0x7fffe000};

static int exponent_of(guint32 bits)
{
    return (int)(bits >> 23 & 0xff) - 127;
}

/* The values of a group are aligned to the largest, and lose their lower bits. */
INLINE double add_group(const Precision *precision, const Taps *taps, const guint32 *values,
                        guint first, guint end)
{
    enum { NOT_FINITE = 128, SUBNORMAL = -127 };
    int largest = precision->least_exponent;
    for (guint i = first; i < end; i++)
        if (taps->weights[i] != 0 || exponent_of(values[i]) == NOT_FINITE)
            largest = MAX(largest, exponent_of(values[i]));
    if (UNLIKELY(largest == NOT_FINITE)) {
        double special = 0;
        for (guint i = first; i < end; i++)
            special += float_of(values[i]);
        return special;
    }
    int last_bit = largest + 1 - precision->kept_digits;
    double scale = power_of_two(-last_bit);
    gint64 sum = 0;
    for (guint i = first; i < end; i++)
        if (taps->weights[i] != 0 && exponent_of(values[i]) != SUBNORMAL)
            sum += taps->weights[i] * (gint64)(float_of(values[i]) * scale);
    return (double)sum * power_of_two(last_bit) / FULL_WEIGHT;
}

/* A tie rounds away from zero. A float that would be subnormal becomes zero. */
INLINE guint32 blend_floats(const Precision *precision, const Taps *taps, const guint32 *values)
{
    double sum = 0;
    guint32 common_sign = 1u << 31;
    for (guint first = 0, end = 1; end <= taps->count; end++) {
        common_sign &= taps->weights[end - 1] != 0 ? values[end - 1] : common_sign;
        if (end == taps->count || taps->group_starts >> end & 1) {
            sum += add_group(precision, taps, values, first, end);
            first = end;
        }
    }
    if (UNLIKELY(sum == 0 || !isfinite(sum)))
        return sum == 0 ? common_sign : isnan(sum) ? precision->nan : bits_of((float)sum);
    guint64 bits;
    memcpy(&bits, &sum, sizeof bits);
    int exponent = (int)(bits >> 52 & 0x7ff) - 1023;
    int last_bit =
        (precision != &single_precision ? MAX(exponent, precision->least_exponent) : exponent) + 1 -
        precision->digits;
    double size =
        (double)(gint64)(fabs(sum) * power_of_two(-last_bit) + 0.5) * power_of_two(last_bit);
    return (guint32)(bits >> 63) << 31 | (size < FLT_MIN ? 0 : bits_of((float)size));
}

static guint32 blend_channel(const TextureObject *object, const guint8 *texels, const Taps *taps,
                             guint channel)
{
    const TexelFormat *format = &object->layout.format;
    guint32 values[MOST_TAPS];
    for (guint i = 0; i < taps->count; i++)
        values[i] = read_channel(object, texels, taps->offsets[i], channel);
    if (format->channel_bytes == 4)
        return blend_floats(&single_precision, taps, values);
    if (is_srgb(object, channel))
        return blend_floats(&colour_precision, taps, values);
    return format->kind == TEXELS_FLOAT ? blend_floats(&half_precision, taps, values)
                                        : blend_integers(format, taps, values);
}

void texture_blend(const TextureObject *object, const guint8 *texels, const Taps *taps,
                   guint32 *results)
{
    const TexelFormat *format = &object->layout.format;
    gboolean blends = (object->sampler.is_filtered || object->sampler.blends_levels) &&
                      (format->kind == TEXELS_FLOAT || format->is_normalised);
    memset(results, 0, 4 * sizeof *results);
    for (guint channel = 0; taps->count > 0 && channel < format->n_channels; channel++)
        results[channel] =
            blends
                ? blend_channel(object, texels, taps, channel)
                : convert(object, read_channel(object, texels, taps->offsets[0], channel), channel);
}

void texture_gather(const TextureObject *object, const guint8 *texels, const Taps *taps,
                    guint channel, guint32 *results)
{
    for (guint i = 0; i < 4; i++)
        results[i] =
            i < taps->count && channel < object->layout.format.n_channels
                ? convert(object, read_channel(object, texels, taps->offsets[i], channel), channel)
                : 0;
}

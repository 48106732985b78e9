/* Numbers of any element type, and C's conversions between them. */
#pragma once

#include "base/array.h"

typedef struct {
    ElementType type;
    guint64 bytes; /* the element, at the start */
} Scalar;

/* Converts as C does. Where C leaves the result undefined, this does what a GPU does: an integer
 * wraps, and a float that does not fit an integer type becomes the nearest value that does, with 0
 * for a NaN. */
void convert_elements(ElementType to, void *out, ElementType from, const void *in, gsize count);

Scalar scalar_from(ElementType type, const void *element);
Scalar scalar_from_int(int value);
Scalar scalar_convert(Scalar value, ElementType type);

/* `kept` is `value` after a conversion. Returns whether the conversion kept the value: exactly for
 * an integer, and without overflow for a float. */
gboolean scalar_fits(Scalar value, Scalar kept);
double scalar_to_double(Scalar value);
gint64 scalar_to_integer(Scalar value);

Scalar array_get(const Array *array, gsize index);

/* `value` has the array's type. The element then counts as written. */
void array_set(Array *array, gsize index, Scalar value);

/* The shortest text that reads back as the same value; with `digits` above 0, a fraction is cut
 * to that many. The caller frees it. */
char *scalar_format(Scalar value, int digits);

/* "a[5]", "m[1][2]" or "p[3].x" for a flat index. The caller frees it. */
char *array_describe_element(const Array *array, gsize index);

/* "[1][2]" for a flat index over only the first `axes` axes. The caller frees it. */
char *array_describe_subscripts(const Array *array, int axes, gsize index);

/* "float m[20][50]". The caller frees it. */
char *array_describe(const Array *array);

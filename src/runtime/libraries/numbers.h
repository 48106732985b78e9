/* The types of the libraries' arrays, real and complex. */
#pragma once

#include <complex.h>

#include "base/convert.h"
#include "runtime/libraries/library.h"

typedef double complex Number;

typedef struct {
    cudaDataType id;
    ElementType part; /* of the real part, and of the imaginary one */
    gboolean is_complex;
    CType element;
} NumberType;

/* NULL for one that we lack. */
const NumberType *number_type(cudaDataType id);

/* The type of the same precision that is real, or complex. NULL if there is none. */
const NumberType *number_type_like(const NumberType *type, gboolean is_complex);

static inline double number_load_part(ElementType part, const void *array, gint64 index)
{
    if (part == ELEMENT_FLOAT)
        return ((const float *)array)[index];
    if (part == ELEMENT_DOUBLE)
        return ((const double *)array)[index];
    return scalar_to_double(scalar_from(part, (const char *)array + index * element_size(part)));
}

static inline void number_store_part(ElementType part, void *array, gint64 index, double value)
{
    if (part == ELEMENT_FLOAT)
        ((float *)array)[index] = (float)value;
    else
        convert_elements(part, (char *)array + index * element_size(part), ELEMENT_DOUBLE, &value,
                         1);
}

static inline Number number_load(const NumberType *type, const void *array, gint64 index)
{
    if (!type->is_complex)
        return number_load_part(type->part, array, index);
    return __builtin_complex(number_load_part(type->part, array, 2 * index),
                             number_load_part(type->part, array, 2 * index + 1));
}

static inline void number_store(const NumberType *type, void *array, gint64 index, Number value)
{
    number_store_part(type->part, array, index << type->is_complex, creal(value));
    if (type->is_complex)
        number_store_part(type->part, array, 2 * index + 1, cimag(value));
}

/* Unlike C's product, it does not make NaNs from the zeros that stand for missing imaginary parts.
 */
static inline Number number_multiply(Number a, Number b)
{
    return cimag(a) == 0 && cimag(b) == 0 ? creal(a) * creal(b) : a * b;
}

/* Converts the elements that the operand has, and leaves the gaps between them alone. */
void numbers_convert(const Operand *operand, const NumberType *to_type, void *to,
                     const NumberType *from_type, const void *from);

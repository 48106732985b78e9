/* The types that an array's elements can have. */
#pragma once

#include <glib.h>

/* From ELEMENT_INT on, the order is that of C's usual arithmetic conversions. */
typedef enum {
    ELEMENT_CHAR, /* signed on every machine */
    ELEMENT_UCHAR,
    ELEMENT_SCHAR, /* int8_t: the same numbers as a char, but never shown as characters */
    ELEMENT_BOOL,
    ELEMENT_SHORT,
    ELEMENT_USHORT,
    ELEMENT_INT,
    ELEMENT_UINT,
    ELEMENT_LLONG,
    ELEMENT_ULLONG,
    ELEMENT_HALF,
    ELEMENT_BF16,
    ELEMENT_E4M3,
    ELEMENT_E5M2,
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE,
    ELEMENT_TYPE_COUNT,
} ElementType;

/* As CUDA C++ spells it: "unsigned long long". */
const char *element_name(ElementType type);
gsize element_size(ElementType type);
gboolean element_is_floating(ElementType type);
gboolean element_is_signed(ElementType type);

/* Whether it is a floating-point type of under 32 bits. C has none of them, and CUDA's are structs.
 */
gboolean element_is_narrow(ElementType type);
gboolean element_is_fp8(ElementType type);

/* The significant bits of a floating-point type, with the hidden one: 24 for a float. */
int element_precision(ElementType type);

/* The type that arithmetic on it is done in: at least an int, and a float for a narrow type. */
ElementType element_promoted(ElementType type);

/* The unsigned integer type of the same size. */
ElementType element_bits_type(ElementType type);

/* The header that defines it, such as "cuda_bf16.h"; NULL if it is built in. */
const char *element_header(ElementType type);

/* The narrow type that CUDA defines as a struct of this name. */
gboolean element_of_struct(const char *name, ElementType *type);

/* The type of a number that debug information describes so. */
gboolean element_plain(gsize size, gboolean is_floating, gboolean is_signed, ElementType *type);

/* Whether a pointer to `parameter` may take an array of `array` with no cast. */
gboolean elements_alike(ElementType parameter, ElementType array);

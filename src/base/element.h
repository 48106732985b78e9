/* The types that an array's elements can have. */
#pragma once

#include <glib.h>

typedef enum {
    ELEMENT_CHAR, /* signed on every machine */
    ELEMENT_UCHAR,
    ELEMENT_SHORT,
    ELEMENT_USHORT,
    ELEMENT_INT,
    ELEMENT_UINT,
    ELEMENT_LLONG,
    ELEMENT_ULLONG,
    ELEMENT_HALF,
    ELEMENT_FLOAT,
    ELEMENT_DOUBLE,
    ELEMENT_TYPE_COUNT,
} ElementType;

/* As C spells it: "unsigned long long". */
const char *element_name(ElementType type);
gsize element_size(ElementType type);
gboolean element_is_floating(ElementType type);
gboolean element_is_signed(ElementType type);

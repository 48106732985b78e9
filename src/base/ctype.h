/* The C++ type of a parameter or variable, with its typedefs resolved. */
#pragma once

#include "base/element.h"

typedef enum {
    CTYPE_OPAQUE, /* only the size is known */
    CTYPE_VOID,
    CTYPE_BOOL,
    CTYPE_NUMBER,  /* also enumerations and __half */
    CTYPE_POINTER, /* also references */
    CTYPE_ARRAY,
    CTYPE_STRUCT, /* also classes, unions and vector types such as float4 */
} CTypeKind;

typedef struct CType CType;

typedef struct {
    const char *name;
    const CType *type;
    gsize offset;
} CField;

struct CType {
    CTypeKind kind;
    const char *name; /* as the source spells it: "const float *" */
    gsize size;
    gboolean is_const;
    ElementType element;  /* CTYPE_NUMBER */
    const CType *target;  /* CTYPE_POINTER and CTYPE_ARRAY */
    gsize length;         /* CTYPE_ARRAY */
    const CField *fields; /* CTYPE_STRUCT: those of its base classes come first */
    guint n_fields;
};

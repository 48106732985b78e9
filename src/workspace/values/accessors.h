/* PyTorch's packed accessors. An array of the prompt passes as one, with its shape. */
#pragma once

#include "workspace/values/arguments.h"

enum { ACCESSOR_DATA, ACCESSOR_SIZES, ACCESSOR_STRIDES, ACCESSOR_FIELD_COUNT };

/* The number of axes of a packed accessor; 0 for any other type. */
int accessor_rank(const CType *type);

/* `expr` is an array, or a part of one such as `m[1]`. */
gboolean store_accessor(const ValueStore *store, const CField *field, const Expr *expr,
                        GError **error);

/* `tensor_map(a, {rows, columns} [, swizzle])`, which gives a kernel a CUtensorMap at the prompt.
 */
#pragma once

#include "base/tensor-map.h"
#include "workspace/values/arguments.h"

gboolean is_tensor_map_type(const CType *type);

/* `field` is a CUtensorMap. */
gboolean store_tensor_map(const ValueStore *store, const CField *field, const Expr *expr,
                          GError **error);

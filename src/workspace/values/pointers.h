/* Expressions that point into an array, such as `a + 1`. */
#pragma once

#include "workspace/core/handler.h"

typedef struct {
    Array *array;  /* NULL for the null pointer */
    gint64 offset; /* in elements */
} Pointer;

/* Whether `expr` is NULL or nullptr. */
gboolean is_null(const Scope *scope, const Expr *expr);

/* Whether `expr` is the integer literal 0, which is also a null pointer. */
gboolean is_zero(const Expr *expr);

/* Whether `expr` is written as a pointer: a, a + 1, &a[1], a row m[1], (int *)a, NULL, or a
 * choice between two of those with ?:. */
gboolean is_pointer(const Scope *scope, const Expr *expr);
gboolean evaluate_pointer(const Scope *scope, const Expr *expr, Pointer *pointer, GError **error);

/* The values of expressions, with C's types and conversions. */
#pragma once

#include "lang/scope.h"
#include "lang/syntax.h"

gboolean evaluate(const Scope *scope, const Expr *expr, Scalar *value, GError **error);

/* The value as `name`, of `type`, would get it; rand() depends on both. */
gboolean evaluate_for(const Scope *scope, const Expr *expr, const char *name, ElementType type,
                      Scalar *value, GError **error);

/* A whole number from `least` to `most`. `what` names it in the message: "a size". */
gboolean evaluate_integer(const Scope *scope, const Expr *expr, const char *what, gint64 least,
                          gint64 most, gint64 *value, GError **error);

/* A number, a dim3(...) or a dim3 variable; or a list of up to three numbers, or of one of those.
 */
gboolean evaluate_dim3(const Scope *scope, const Expr *expr, Dim3 *size, GError **error);

/* Gives each element of `array` the value of `expr`, in which `i` is the element's flat index and
 * `plane`, `row` and `col` are its subscripts. `array` must not be one that `expr` reads. */
gboolean evaluate_elements(const Scope *scope, const Expr *expr, Array *array, GError **error);

/* The type of a `sum` of such terms. */
ElementType sum_type(ElementType term);

/* For `o[b][r] = formula`: makes the subscripts of `target`, which must be different plain names,
 * stand in `formula` for those of the element that is being filled. *is_used says if any does. */
gboolean bind_subscripts(const Expr *target, Expr *formula, gboolean *is_used, GError **error);

/* The flat index of the one element of `array` that the subscripts of `element` name. */
gboolean evaluate_subscripts(const Scope *scope, const Array *array, const Expr *element,
                             gsize *index, GError **error);

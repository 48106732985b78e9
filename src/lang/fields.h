/* Expressions that name a field of the learner's structs, such as p[3].x. */
#pragma once

#include "base/record.h"
#include "lang/scope.h"
#include "lang/syntax.h"

/* Whether `expr` is an EXPR_MEMBER of an array or a struct of `scope`. */
gboolean is_field(const Scope *scope, const Expr *expr);

/* The same element as one of a field's own array: `p[3].v[1]` becomes the name "p.v" with the
 * subscripts [3][1]. Any other expression is copied. */
Expr *flatten_field(const Expr *expr);

/* A reference to `array`, or if `name` has a dot, a copy of the field that follows the dot. */
Array *array_named_part(Array *array, const char *name, Place place, GError **error);

/* A reference to the array `name`, or for a name such as "p.x" a copy of that field. */
Array *scope_need_values(const Scope *scope, const char *name, Place place, GError **error);

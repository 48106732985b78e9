/* Evaluates an expression in a kernel's own variables, for all the lanes of a paused warp at once.
 * A breakpoint's condition may be evaluated millions of times, so this allocates nothing for the
 * usual operators. */
#pragma once

#include "probe/paused-warp.h"
#include "workspace/core/handler.h"

typedef struct {
    const Workspace *workspace;
    PausedWarp *paused;
    Arena *arena;     /* for the types of pointers that the expression makes */
    Scope *constants; /* of the kernel's file; NULL until they are needed */
    guint constants_member;
    guint32
        checked; /* a division by zero is an error in these lanes, and gives no value in others */
} WarpEvaluator;

void warp_evaluator_clear(WarpEvaluator *evaluator);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WarpEvaluator, warp_evaluator_clear)

/* The result may be an array or a struct, and may still be in memory. Only `lanes` count. */
gboolean warp_evaluate(WarpEvaluator *evaluator, const Expr *expr, guint32 lanes, WarpValue *value,
                       GError **error);

/* The same for a number or a pointer, which is then read from memory. */
gboolean warp_calculate(WarpEvaluator *evaluator, const Expr *expr, guint32 lanes, WarpValue *value,
                        GError **error);

/* The same as warp_evaluate, for a name or a field with only the first `n_subscripts` applied. */
gboolean warp_evaluate_start(WarpEvaluator *evaluator, const Expr *expr, guint n_subscripts,
                             guint32 lanes, WarpValue *value, GError **error);

/* An expression's subscripts are its parts from this one on. */
static inline guint first_subscript(const Expr *expr)
{
    return expr->kind == EXPR_MEMBER ? 1 : 0;
}

/* warp-arithmetic.c */

const CType *lane_type(ElementType element);
void warp_value_fill(WarpValue *value, Scalar scalar);
void warp_value_convert(WarpValue *value, ElementType to);

/* Moves to the part that starts `offset` bytes into it. */
void warp_value_select(WarpValue *value, const CType *type, gsize offset);

/* The lanes whose value is known, and is not zero. */
guint32 warp_value_true_lanes(const WarpValue *value);

/* Both operands become their common type. */
void warp_values_balance(WarpValue *left, WarpValue *right);

/* `left` gets the result. Returns FALSE for an operator that its types do not have. *undefined gets
 * the lanes that divided an integer by zero. */
gboolean warp_values_operate(Operator op, WarpValue *left, WarpValue *right, guint32 *undefined);

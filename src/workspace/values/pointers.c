#include "workspace/values/pointers.h"

#include "base/record.h"
#include "lang/fields.h"
#include "lang/inner-pointers.h"

gboolean is_null(const Scope *scope, const Expr *expr)
{
    return expr->kind == EXPR_NAME && scope_find(scope, expr->name) == NULL &&
           (g_str_equal(expr->name, "NULL") || g_str_equal(expr->name, "nullptr"));
}

gboolean is_pointer(const Scope *scope, const Expr *expr)
{
    if (expr->kind == EXPR_CHOICE)
        return is_pointer(scope, expr_part(expr, 1)) && is_pointer(scope, expr_part(expr, 2));
    if (expr->kind == EXPR_BINARY)
        return ((expr->op == OPERATOR_ADD || expr->op == OPERATOR_SUBTRACT) &&
                is_pointer(scope, expr_part(expr, 0))) ||
               (expr->op == OPERATOR_ADD && is_pointer(scope, expr_part(expr, 1)));
    if (expr->kind == EXPR_MEMBER) {
        g_autoptr(Expr) flat = flatten_field(expr);
        return is_pointer(scope, flat);
    }
    if (expr->kind != EXPR_NAME && expr->kind != EXPR_INDEX)
        return expr->kind == EXPR_ADDRESS || expr->kind == EXPR_RECAST;
    const Array *array = scope_find_array(scope, expr->name);
    return array != NULL ? expr->parts->len < (guint)array->rank : is_null(scope, expr);
}

/* The limit on the offset allows any likely mistake, but keeps the pointer inside the range of
 * addresses that is reserved for its array. */
static gboolean move_pointer(const Scope *scope, const Expr *expr, gint64 stride, Pointer *pointer,
                             GError **error)
{
    gint64 count;
    if (!evaluate_integer(scope, expr, "an offset", -G_MAXINT32, G_MAXINT32, &count, error))
        return FALSE;
    pointer->offset += count * stride;
    return ABS(pointer->offset) <= G_MAXINT32 ||
           fail_at(error, ERROR_INPUT, expr->place, "this pointer is too far outside its array");
}

static gboolean point_at(const Scope *scope, const Expr *expr, Pointer *pointer, GError **error)
{
    if (expr->kind == EXPR_MEMBER && is_pointer(scope, expr)) {
        g_autoptr(Expr) flat = flatten_field(expr);
        return point_at(scope, flat, pointer, error);
    }
    if (expr->kind != EXPR_NAME && expr->kind != EXPR_INDEX)
        return fail_at(error, ERROR_INPUT, expr->place, "& needs an array's element, as in &a[1]");
    const Variable *variable = scope_find(scope, expr->name);
    if (variable != NULL && variable->kind == VARIABLE_NUMBER)
        return fail_at(
            error, ERROR_INPUT, expr->place,
            "%s lives on the host, where a kernel cannot reach it; declare an array: `%s %s[1]`",
            expr->name, element_name(variable->number.type), expr->name);
    *pointer = (Pointer){.array = scope_need_array(scope, expr->name, expr->place, error)};
    if (pointer->array == NULL)
        return FALSE;
    if (expr->parts->len > (guint)array_axes(pointer->array))
        return fail_at(error, ERROR_INPUT, expr->place, "%s does not take %u subscripts",
                       expr->name, expr->parts->len);
    pointer->offset = inner_pointer_offset(variable) / (gint64)element_size(pointer->array->type);
    gsize stride = pointer->array->count;
    for (guint axis = 0; axis < expr->parts->len; axis++) {
        stride /= pointer->array->shape[axis];
        if (!move_pointer(scope, expr_part(expr, axis), (gint64)stride, pointer, error))
            return FALSE;
    }
    return TRUE;
}

gboolean is_zero(const Expr *expr)
{
    return expr->kind == EXPR_NUMBER && expr->value.bytes == 0 &&
           !element_is_floating(expr->value.type);
}

gboolean evaluate_pointer(const Scope *scope, const Expr *expr, Pointer *pointer, GError **error)
{
    *pointer = (Pointer){0};
    if (is_null(scope, expr) || is_zero(expr))
        return TRUE;
    Scalar test;
    if (expr->kind == EXPR_CHOICE)
        return evaluate(scope, expr_part(expr, 0), &test, error) &&
               evaluate_pointer(scope, expr_part(expr, scalar_to_double(test) != 0 ? 1 : 2),
                                pointer, error);
    if (expr->kind == EXPR_RECAST)
        return is_pointer(scope, expr_part(expr, 0)) || is_zero(expr_part(expr, 0))
                   ? evaluate_pointer(scope, expr_part(expr, 0), pointer, error)
                   : fail_at(error, ERROR_INPUT, expr->place,
                             "only an array or 0 can be cast to a pointer");
    if (expr->kind != EXPR_BINARY)
        return point_at(scope, expr->kind == EXPR_ADDRESS ? expr_part(expr, 0) : expr, pointer,
                        error);
    guint base = is_pointer(scope, expr_part(expr, 0)) ? 0 : 1;
    if (expr_part(expr, base)->kind == EXPR_RECAST)
        return fail_at(error, ERROR_INPUT, expr->place,
                       "put the offset inside the cast, as in (float4 *)(a + 4)");
    if (!evaluate_pointer(scope, expr_part(expr, base), pointer, error))
        return FALSE;
    const Array *array = pointer->array;
    gint64 stride = array != NULL ? (gint64)(array->count / array_length(array)) : 1;
    return move_pointer(scope, expr_part(expr, 1 - base),
                        expr->op == OPERATOR_ADD ? stride : -stride, pointer, error);
}

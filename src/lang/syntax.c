#include "lang/syntax.h"

static const struct {
    const char *sign;
    int binding;
} operators[] = {
#define X(id, sign, binding) {sign, binding},
    OPERATORS(X)
#undef X
};

const char *operator_sign(Operator op)
{
    return operators[op].sign;
}

int operator_binding(Operator op)
{
    return operators[op].binding;
}

Expr *expr_new(ExprKind kind, Place place)
{
    Expr *expr = g_new(Expr, 1);
    *expr = (Expr){.kind = kind,
                   .place = place,
                   .parts = g_ptr_array_new_with_free_func((GDestroyNotify)expr_free)};
    return expr;
}

void expr_free(Expr *expr)
{
    g_free(expr->name);
    g_ptr_array_unref(expr->parts);
    g_free(expr);
}

gboolean expr_add(Expr *expr, Expr *part)
{
    if (part == NULL)
        return FALSE;
    g_ptr_array_add(expr->parts, part);
    expr->height = MAX(expr->height, part->height + 1);
    return TRUE;
}

gboolean expr_calls(const Expr *expr, const char *name)
{
    return expr->kind == EXPR_CALL && g_str_equal(expr->name, name);
}

void launch_syntax_free(LaunchSyntax *launch)
{
    g_free(launch->kernel);
    g_clear_pointer(&launch->configuration, expr_free);
    g_clear_pointer(&launch->arguments, expr_free);
    g_free(launch);
}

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

Expr *expr_copy(const Expr *expr)
{
    Expr *copy = expr_new(expr->kind, expr->place);
    copy->op = expr->op;
    copy->value = expr->value;
    copy->name = g_strdup(expr->name);
    for (guint i = 0; i < expr->parts->len; i++)
        expr_add(copy, expr_copy(expr_part(expr, i)));
    return copy;
}

gboolean expr_bind(Expr *expr, const char *name, ExprKind kind, Scalar value)
{
    gboolean found = expr->kind == EXPR_NAME && g_str_equal(expr->name, name);
    if (found) {
        expr->kind = kind;
        expr->value = value;
    }
    /* A number has no fields, so the `p` of p.x is something else of that name. */
    guint first = expr->kind == EXPR_MEMBER && expr_part(expr, 0)->kind == EXPR_NAME;
    for (guint i = first; i < expr->parts->len; i++)
        found |= expr_bind(expr->parts->pdata[i], name, kind, value);
    return found;
}

const Expr *expr_root(const Expr *expr)
{
    while (expr->kind == EXPR_MEMBER)
        expr = expr_part(expr, 0);
    return expr;
}

gboolean expr_calls(const Expr *expr, const char *name)
{
    return expr->kind == EXPR_CALL && g_str_equal(expr->name, name);
}

static void loop_syntax_free(LoopSyntax *loop)
{
    expr_free(loop->start);
    expr_free(loop->step);
    g_clear_pointer(&loop->test, expr_free);
    g_ptr_array_unref(loop->body);
    g_free(loop);
}

void launch_syntax_free(LaunchSyntax *launch)
{
    g_clear_pointer(&launch->loop, loop_syntax_free);
    g_clear_pointer(&launch->rolled, g_ptr_array_unref);
    g_free(launch->kernel);
    g_clear_pointer(&launch->configuration, expr_free);
    g_clear_pointer(&launch->arguments, expr_free);
    g_free(launch);
}

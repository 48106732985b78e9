#include "lang/loops.h"

#include "base/error.h"
#include "base/interrupt.h"
#include "lang/fields.h"
#include "lang/formula.h"

enum { MOST_ITERATIONS = 4 * MOST_LOOP_LAUNCHES };

typedef struct {
    const char *name;
    Scalar value;
} LoopVariable;

typedef struct {
    const Scope *scope;
    GArray *variables; /* LoopVariable, the innermost last */
    GPtrArray *unrolled;
    guint iterations;
    GError **error;
    GPtrArray *iteration_texts; /* one for each of `unrolled` */
} Unroller;

const LaunchSyntax *first_launch(const GPtrArray *launches)
{
    const LaunchSyntax *first = launches->pdata[0];
    return first->loop != NULL ? first_launch(first->loop->body) : first;
}

gboolean has_loop(const GPtrArray *launches)
{
    for (guint i = 0; i < launches->len; i++)
        if (((const LaunchSyntax *)launches->pdata[i])->loop != NULL)
            return TRUE;
    return FALSE;
}

static LoopVariable *find_variable(const Unroller *unroller, const char *name)
{
    for (guint i = unroller->variables->len; i-- > 0;)
        if (g_str_equal(g_array_index(unroller->variables, LoopVariable, i).name, name))
            return &g_array_index(unroller->variables, LoopVariable, i);
    return NULL;
}

/* A part of `expr` that reads an array's elements; NULL if there is none. */
static const Expr *find_element(const Scope *scope, const Expr *expr)
{
    if (expr->kind == EXPR_INDEX || is_field(scope, expr))
        return expr;
    const Expr *found = NULL;
    for (guint i = 0; found == NULL && i < expr->parts->len; i++)
        found = find_element(scope, expr_part(expr, i));
    return found;
}

/* A copy of `expr` with the variables' values. */
static Expr *substitute(const Unroller *unroller, const Expr *expr)
{
    Expr *copy = expr_copy(expr);
    for (guint i = unroller->variables->len; i-- > 0;) {
        const LoopVariable *variable = &g_array_index(unroller->variables, LoopVariable, i);
        expr_bind(copy, variable->name, EXPR_NUMBER, variable->value);
    }
    return copy;
}

static gboolean compute(const Unroller *unroller, const Expr *expr, Scalar *value)
{
    g_autoptr(Expr) known = substitute(unroller, expr);
    const Expr *element = find_element(unroller->scope, known);
    if (element != NULL)
        return fail_at(unroller->error, ERROR_INPUT, element->place,
                       "a `for` loop is counted before any of its launches runs, so it cannot read "
                       "an array; copy the value first, as in `int count = a[0]`");
    return evaluate(unroller->scope, known, value, unroller->error);
}

static char *describe_variables(const Unroller *unroller)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < unroller->variables->len; i++) {
        const LoopVariable *variable = &g_array_index(unroller->variables, LoopVariable, i);
        g_autofree char *value = scalar_format(variable->value, 0);
        g_string_append_printf(text, "%s%s = %s", i > 0 ? ", " : "", variable->name, value);
    }
    return g_string_free(text, FALSE);
}

static void add_launch(Unroller *unroller, const LaunchSyntax *launch)
{
    LaunchSyntax *copy = g_memdup2(launch, sizeof *launch);
    copy->kernel = g_strdup(launch->kernel);
    copy->configuration = substitute(unroller, launch->configuration);
    copy->arguments = substitute(unroller, launch->arguments);
    g_ptr_array_add(unroller->iteration_texts, describe_variables(unroller));
    g_ptr_array_add(unroller->unrolled, copy);
}

static gboolean start_loop(Unroller *unroller, const LoopSyntax *loop)
{
    for (guint i = 0; i < loop->start->parts->len; i++) {
        const Expr *start = expr_part(loop->start, i);
        LoopVariable variable = {start->name};
        if (!compute(unroller, expr_part(start, 0), &variable.value))
            return FALSE;
        variable.value = scalar_convert(variable.value, loop->type);
        g_array_append_val(unroller->variables, variable);
    }
    return TRUE;
}

static gboolean step_loop(Unroller *unroller, const LoopSyntax *loop, gboolean *changed)
{
    for (guint i = 0; i < loop->step->parts->len; i++) {
        const Expr *step = expr_part(loop->step, i);
        LoopVariable *variable = find_variable(unroller, step->name);
        Scalar value;
        if (variable == NULL)
            return fail_at(unroller->error, ERROR_INPUT, step->place,
                           "a `for` loop can change only its own variables, and `%s` is not one",
                           step->name);
        if (!compute(unroller, expr_part(step, 0), &value))
            return FALSE;
        value = scalar_convert(value, variable->value.type);
        *changed |= value.bytes != variable->value.bytes;
        variable->value = value;
    }
    return TRUE;
}

static gboolean unroll(Unroller *unroller, const GPtrArray *launches);

static gboolean refuse_loop(const Unroller *unroller, Place place, gboolean is_stuck)
{
    g_autofree char *state = describe_variables(unroller);
    if (is_stuck)
        return fail_at(unroller->error, ERROR_INPUT, place, "this loop never ends%s%s",
                       *state != '\0' ? ": it stays at " : "", state);
    gboolean is_full = unroller->unrolled->len > MOST_LOOP_LAUNCHES;
    return fail_at(unroller->error, ERROR_INPUT, place,
                   "this loop has not ended after %d %s, which is the limit; it has reached %s",
                   is_full ? MOST_LOOP_LAUNCHES : MOST_ITERATIONS,
                   is_full ? "launches" : "iterations", state);
}

static gboolean unroll_loop(Unroller *unroller, const LoopSyntax *loop, Place place)
{
    guint outer = unroller->variables->len;
    if (!start_loop(unroller, loop))
        return FALSE;
    for (Scalar test;;) {
        gboolean changed = FALSE;
        if (!compute(unroller, loop->test, &test) || !interrupt_check(unroller->error))
            return FALSE;
        if (scalar_to_double(test) == 0)
            break;
        if (!unroll(unroller, loop->body) || !step_loop(unroller, loop, &changed))
            return FALSE;
        if (!changed || unroller->unrolled->len > MOST_LOOP_LAUNCHES ||
            ++unroller->iterations > MOST_ITERATIONS)
            return refuse_loop(unroller, place, !changed);
    }
    g_array_set_size(unroller->variables, outer);
    return TRUE;
}

static gboolean unroll(Unroller *unroller, const GPtrArray *launches)
{
    for (guint i = 0; i < launches->len; i++) {
        const LaunchSyntax *launch = launches->pdata[i];
        if (launch->loop == NULL)
            add_launch(unroller, launch);
        else if (!unroll_loop(unroller, launch->loop, launch->place))
            return FALSE;
    }
    return TRUE;
}

GPtrArray *unroll_loops(const Scope *scope, GPtrArray *launches, GError **error)
{
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(LoopVariable));
    g_autoptr(GPtrArray) unrolled =
        g_ptr_array_new_with_free_func((GDestroyNotify)launch_syntax_free);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    if (!unroll(&(Unroller){scope, variables, unrolled, 0, error, texts}, launches))
        return NULL;
    /* An interned string is never freed, so a loop that is refused must make none. */
    for (guint i = 0; i < unrolled->len; i++) {
        const char *text = texts->pdata[i];
        ((LaunchSyntax *)unrolled->pdata[i])->iteration =
            *text != '\0' ? g_intern_string(text) : NULL;
    }
    if (unrolled->len > 0) {
        ((LaunchSyntax *)unrolled->pdata[0])->rolled = g_ptr_array_ref(launches);
        return g_steal_pointer(&unrolled);
    }
    fail_at(error, ERROR_INPUT, ((const LaunchSyntax *)launches->pdata[0])->place,
            "this loop launches nothing, because its condition is false from the start");
    return NULL;
}

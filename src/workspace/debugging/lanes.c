/* Turns an expression's value in a paused warp into what is shown: numbers by lane, or an array. */
#include <string.h>

#include "workspace/debugging/debugging.h"
#include "workspace/values/arguments.h"

enum { LARGEST_SNAPSHOT = 1 << 24, LONGEST_FIELD = 16 };

typedef struct {
    WarpEvaluator *evaluator;
    StopEvent where;
    gboolean has_arrays;
    GArray *events;
} Lister;

static void list_value(const Lister *lister, const WarpValue *value, const char *label);

static void list_part(const Lister *lister, const WarpValue *whole, const CType *type, gsize offset,
                      char *label)
{
    WarpValue part = *whole;
    warp_value_select(&part, type, offset);
    list_value(lister, &part, label);
    g_free(label);
}

static void list_value(const Lister *lister, const WarpValue *value, const char *label)
{
    const CType *type = value->type;
    for (guint i = 0; i < type->n_fields; i++) {
        const CField *field = &type->fields[i];
        list_part(lister, value, field->type, field->offset,
                  g_strconcat(label, *field->name != '\0' ? "." : "", field->name, NULL));
    }
    for (gsize i = 0; type->kind == CTYPE_ARRAY && lister->has_arrays &&
                      type->length <= LONGEST_FIELD && i < type->length;
         i++)
        list_part(lister, value, type->target, i * type->target->size,
                  g_strdup_printf("%s[%zu]", label, i));
    if (type->kind != CTYPE_NUMBER && type->kind != CTYPE_BOOL && type->kind != CTYPE_POINTER)
        return;
    WarpValue loaded = *value;
    paused_warp_load(lister->evaluator->paused, &loaded);
    LanesEvent event = {arena_strdup(lister->evaluator->arena, label), lister->where.lanes,
                        lister->where.active, -1};
    for (guint lane = 0; lane < WARP_LANES; lane++)
        event.readings[lane] = paused_warp_reading(lister->evaluator->paused, &loaded, lane);
    g_array_append_val(lister->events, event);
}

gboolean lanes_evaluate(WarpEvaluator *evaluator, const Expr *expr, const char *label,
                        gboolean has_arrays, GArray *events, GError **error)
{
    Lister lister = {evaluator, .has_arrays = has_arrays, .events = events};
    paused_warp_describe(evaluator->paused, &lister.where);
    evaluator->checked = lister.where.active;
    WarpValue value;
    if (!warp_evaluate(evaluator, expr, lister.where.lanes, &value, error))
        return FALSE;
    list_value(&lister, &value, label);
    return TRUE;
}

gboolean lanes_where_true(WarpEvaluator *evaluator, const Expr *condition, guint32 *lanes,
                          GError **error)
{
    WarpValue value;
    evaluator->checked = *lanes;
    if (!warp_calculate(evaluator, condition, *lanes, &value, error))
        return FALSE;
    *lanes &= warp_value_true_lanes(&value);
    return TRUE;
}

/* A copy of the subscript, with the numbers that it has in that lane. */
static Expr *fix_subscript(WarpEvaluator *evaluator, const Expr *subscript, guint lane,
                           GError **error)
{
    g_autoptr(Expr) fixed =
        expr_new(subscript->kind == EXPR_RANGE ? EXPR_RANGE : EXPR_NUMBER, subscript->place);
    for (guint i = 0; subscript->kind == EXPR_RANGE && i < subscript->parts->len; i++)
        if (!expr_add(fixed, fix_subscript(evaluator, expr_part(subscript, i), lane, error)))
            return NULL;
    if (subscript->kind == EXPR_RANGE)
        return g_steal_pointer(&fixed);
    WarpValue value;
    if (!warp_calculate(evaluator, subscript, 1u << lane, &value, error))
        return NULL;
    NamedValue reading = paused_warp_reading(evaluator->paused, &value, lane);
    fixed->value = reading.value;
    if (reading.kind == READING_NUMBER)
        return g_steal_pointer(&fixed);
    fail_at(error, ERROR_INPUT, subscript->place, "this subscript has no value in lane %u", lane);
    return NULL;
}

/* A pointer with a range stands for an array that ends where the range does. */
static gboolean follow_pointer(WarpEvaluator *evaluator, const Expr *range, WarpValue *value,
                               CType *array, GError **error)
{
    gint64 last;
    if (!evaluate_integer(evaluator->workspace->scope,
                          range->kind == EXPR_RANGE ? expr_part(range, 1) : range, "the last index",
                          0, LARGEST_SNAPSHOT, &last, error))
        return FALSE;
    paused_warp_load(evaluator->paused, value);
    *array = (CType){CTYPE_ARRAY, .target = value->type->target, .length = (gsize)last + 1};
    value->type = array;
    value->in_memory = G_MAXUINT32;
    return TRUE;
}

static Array *copy_array(WarpEvaluator *evaluator, const char *name, const WarpValue *value,
                         guint lane, GError **error)
{
    gsize shape[ARRAY_MAX_RANK];
    int rank = 0;
    const CType *type = value->type;
    for (; type->kind == CTYPE_ARRAY && rank < ARRAY_MAX_RANK; type = type->target)
        shape[rank++] = type->length;
    Array *array = array_new(name, type->element, rank, shape, error);
    if (array != NULL)
        array_undefine_all(array);
    for (gsize i = 0; array != NULL && i < array->count; i++) {
        WarpValue element = *value;
        element.unset |= ~(1u << lane);
        warp_value_select(&element, type, i * type->size);
        paused_warp_load(evaluator->paused, &element);
        NamedValue reading = paused_warp_reading(evaluator->paused, &element, lane);
        if (reading.kind == READING_NUMBER)
            array_set(array, i, reading.value);
    }
    return array;
}

static guint count_axes(const CType *type)
{
    return type->kind == CTYPE_ARRAY ? 1 + count_axes(type->target) : 0;
}

Array *lanes_snapshot(WarpEvaluator *evaluator, guint lane, const Expr *expr, Expr **part,
                      GError **error)
{
    if (expr->kind != EXPR_NAME && expr->kind != EXPR_INDEX && expr->kind != EXPR_MEMBER)
        return NULL;
    guint first = first_subscript(expr);
    gboolean has_range = FALSE;
    for (guint i = first; i < expr->parts->len; i++)
        has_range |= expr_part(expr, i)->kind == EXPR_RANGE;
    WarpValue value;
    evaluator->checked = 1u << lane;
    if (!warp_evaluate_start(evaluator, expr, 0, 1u << lane, &value, NULL) ||
        (!has_range && count_axes(value.type) <= expr->parts->len - first))
        return NULL;
    g_autoptr(Expr) fixed = expr_new(EXPR_INDEX, expr->place);
    fixed->name = g_strdup(*expr->name != '\0' ? expr->name : "memory");
    for (guint i = first; i < expr->parts->len; i++)
        if (!expr_add(fixed, fix_subscript(evaluator, expr_part(expr, i), lane, error)))
            return NULL;
    CType pointed_to;
    if (value.type->kind == CTYPE_POINTER &&
        !follow_pointer(evaluator, expr_part(fixed, 0), &value, &pointed_to, error))
        return NULL;
    CTypeKind kind = innermost_type(value.type)->kind;
    if (value.type->kind != CTYPE_ARRAY || (kind != CTYPE_NUMBER && kind != CTYPE_BOOL)) {
        fail_at(error, ERROR_INPUT, expr->place,
                "%s does not hold plain numbers; print one element of it", fixed->name);
        return NULL;
    }
    *part = g_steal_pointer(&fixed);
    return copy_array(evaluator, (*part)->name, &value, lane, error);
}

#include "workspace/debugging/warp-expression.h"

#include <string.h>

#include "base/suggest.h"
#include "base/words.h"
#include "lang/constants.h"
#include "workspace/code/prepared-launch.h"
#include "workspace/launch/last-launch.h"
#include "workspace/values/accessors.h"

void warp_evaluator_clear(WarpEvaluator *evaluator)
{
    g_clear_pointer(&evaluator->constants, scope_free);
}

static gboolean is_number(const CType *type)
{
    return type->kind == CTYPE_NUMBER || type->kind == CTYPE_BOOL;
}

static const CType *pointer_to(WarpEvaluator *evaluator, const CType *target)
{
    CType type = {CTYPE_POINTER, "a pointer", sizeof(guint64), .target = target};
    return arena_copy(evaluator->arena, &type, sizeof type);
}

/* From a pointer to what it points to. */
static void follow(WarpEvaluator *evaluator, WarpValue *value)
{
    paused_warp_load(evaluator->paused, value);
    value->type = value->type->target;
    value->in_memory = G_MAXUINT32;
}

static void follow_if_reference(WarpEvaluator *evaluator, WarpValue *value)
{
    if (value->type->kind == CTYPE_POINTER && g_str_has_suffix(value->type->name, "&"))
        follow(evaluator, value);
}

static gboolean select_field(WarpEvaluator *evaluator, WarpValue *value, const char *name)
{
    for (guint i = 0; i < value->type->n_fields; i++) {
        const CField *field = &value->type->fields[i];
        if (strcmp(field->name, name) != 0 && (*field->name != '\0' || field->type->n_fields == 0))
            continue;
        WarpValue part = *value;
        warp_value_select(&part, field->type, field->offset);
        if (*field->name == '\0' && !select_field(evaluator, &part, name))
            continue;
        *value = part;
        follow_if_reference(evaluator, value);
        return TRUE;
    }
    return FALSE;
}

static gboolean calculate_index(WarpEvaluator *evaluator, const Expr *expr, guint32 lanes,
                                WarpValue *index, GError **error)
{
    if (!warp_calculate(evaluator, expr, lanes, index, error))
        return FALSE;
    if (!is_number(index->type) || element_is_floating(index->type->element))
        return fail_at(error, ERROR_INPUT, expr->place, "a subscript must be a whole number");
    warp_value_convert(index, ELEMENT_LLONG);
    return TRUE;
}

/* Moves an address, or a part of a register, by `index` times `step` bytes. */
static void move_by(WarpValue *value, const WarpValue *index, gint64 step, guint32 addresses)
{
    value->unset |= index->unset;
    value->outside |= index->outside;
    for (guint lane = 0; lane < WARP_LANES; lane++) {
        guint64 bytes = index->bits[lane] * (guint64)step;
        value->bits[lane] = addresses >> lane & 1 ? value->bits[lane] + bytes
                                                  : value->bits[lane] >> 8 * MIN(bytes, 7);
    }
}

/* A PyTorch accessor takes all of its subscripts together. */
static gboolean index_accessor(WarpEvaluator *evaluator, const Expr *expr, guint first,
                               guint32 lanes, WarpValue *value, GError **error)
{
    const WarpValue whole = *value;
    const CField *data = &whole.type->fields[ACCESSOR_DATA],
                 *strides = &whole.type->fields[ACCESSOR_STRIDES];
    warp_value_select(value, data->type, data->offset);
    follow(evaluator, value);
    for (guint axis = 0; axis < strides->type->length; axis++) {
        WarpValue index, stride = whole;
        warp_value_select(&stride, strides->type->target,
                          strides->offset + axis * strides->type->target->size);
        paused_warp_load(evaluator->paused, &stride);
        if (!calculate_index(evaluator, expr_part(expr, first + axis), lanes, &index, error))
            return FALSE;
        warp_values_operate(OPERATOR_MULTIPLY, &index, &stride, &(guint32){0});
        move_by(value, &index, (gint64)value->type->size, G_MAXUINT32);
    }
    return TRUE;
}

static gboolean apply_subscripts(WarpEvaluator *evaluator, const Expr *expr, guint count,
                                 guint32 lanes, WarpValue *value, GError **error)
{
    guint first = first_subscript(expr);
    if (count > 0 && (int)count == accessor_rank(value->type))
        return index_accessor(evaluator, expr, first, lanes, value, error);
    for (guint i = first; i < first + count; i++) {
        const CType *type = value->type;
        if ((type->kind != CTYPE_POINTER && type->kind != CTYPE_ARRAY) || type->target->size == 0)
            return *expr->name == '\0'
                       ? fail_at(error, ERROR_INPUT, expr->place,
                                 "a pointer to a value is needed here, not %s", type->name)
                       : fail_at(error, ERROR_INPUT, expr->place, "%s does not take %u subscript%s",
                                 expr->name, count, plural(count));
        WarpValue index;
        if (!calculate_index(evaluator, expr_part(expr, i), lanes, &index, error))
            return FALSE;
        if (type->kind == CTYPE_POINTER)
            follow(evaluator, value);
        value->type = type->target;
        move_by(value, &index, (gint64)type->target->size, value->in_memory);
    }
    return TRUE;
}

static gboolean fail_for_name(const WarpEvaluator *evaluator, const Expr *expr, GError **error)
{
    StopEvent where = {0};
    paused_warp_describe(evaluator->paused, &where);
    g_autoptr(GPtrArray) names = paused_warp_names(evaluator->paused, FALSE);
    g_autofree char *hint = suggest(expr->name, names);
    return fail_at(error, ERROR_INPUT, expr->place, "there is no variable `%s` here%s", expr->name,
                   where.state == WARP_UNSTARTED ? ": this warp has not started"
                   : *hint != '\0'               ? hint
                                   : "; `print` alone shows those that the compiler kept");
}

static const Scope *constants_of(WarpEvaluator *evaluator)
{
    guint member = paused_warp_member(evaluator->paused);
    if (evaluator->constants != NULL && evaluator->constants_member == member)
        return evaluator->constants;
    warp_evaluator_clear(evaluator);
    const PreparedLaunch *prepared = last_launch_members(evaluator->workspace)->pdata[member];
    evaluator->constants_member = member;
    evaluator->constants = constants_of_source(device_module_source(prepared->module));
    evaluator->constants->outer = evaluator->workspace->scope;
    scope_define(evaluator->constants, "warpSize",
                 (Variable){VARIABLE_NUMBER, .number = scalar_from_int(WARP_LANES)});
    return evaluator->constants;
}

/* Leaves a call, or a name of the workspace, to the usual evaluator. That gets one lane at a time,
 * with numbers in place of the parts. */
static gboolean evaluate_by_lane(WarpEvaluator *evaluator, const Expr *expr, guint32 lanes,
                                 WarpValue *value, GError **error)
{
    g_autoptr(Expr) copy = expr_copy(expr);
    guint count = expr->kind == EXPR_CALL || expr->kind == EXPR_INDEX ? expr->parts->len : 0;
    g_autofree WarpValue *parts = g_new(WarpValue, count);
    warp_value_fill(value, scalar_from_int(0));
    for (guint i = 0; i < count; i++) {
        if (!warp_calculate(evaluator, expr_part(expr, i), lanes, &parts[i], error))
            return FALSE;
        value->unset |= parts[i].unset;
        value->outside |= parts[i].outside;
        expr_free(copy->parts->pdata[i]);
        copy->parts->pdata[i] = expr_new(EXPR_NUMBER, expr_part(expr, i)->place);
    }
    for (guint lane = 0; lane < WARP_LANES; lane++) {
        if (!((lanes & ~value->unset & ~value->outside) >> lane & 1))
            continue;
        for (guint i = 0; i < count; i++)
            ((Expr *)copy->parts->pdata[i])->value =
                scalar_from(warp_value_element(&parts[i]), &parts[i].bits[lane]);
        Scalar result;
        gboolean is_checked = count == 0 || (evaluator->checked >> lane & 1);
        if (!evaluate(constants_of(evaluator), copy, &result, is_checked ? error : NULL)) {
            value->unset |= 1u << lane;
            if (is_checked)
                return FALSE;
        } else if (count == 0) {
            warp_value_fill(value, result);
            return TRUE;
        } else {
            value->type = lane_type(result.type);
            value->bits[lane] = result.bytes;
        }
    }
    return TRUE;
}

/* A #define of the kernel's file, or else a value of the workspace. */
static gboolean evaluate_outer(WarpEvaluator *evaluator, const Expr *expr, guint32 lanes,
                               WarpValue *value, GError **error)
{
    const Variable *variable = scope_find(constants_of(evaluator), expr_root(expr)->name);
    if (variable != NULL && variable->kind == VARIABLE_NUMBER && expr->kind == EXPR_NAME) {
        warp_value_fill(value, variable->number);
        return TRUE;
    }
    return evaluate_by_lane(evaluator, expr, lanes, value, variable != NULL ? error : NULL) ||
           (variable == NULL && fail_for_name(evaluator, expr_root(expr), error));
}

/* Inside a method, a name may be a field of its object. */
static gboolean find_name(WarpEvaluator *evaluator, const char *name, WarpValue *value)
{
    if (paused_warp_find(evaluator->paused, name, value)) {
        follow_if_reference(evaluator, value);
        return TRUE;
    }
    if (!paused_warp_find(evaluator->paused, "this", value) || value->type->kind != CTYPE_POINTER)
        return FALSE;
    follow(evaluator, value);
    return select_field(evaluator, value, name);
}

gboolean warp_evaluate_start(WarpEvaluator *evaluator, const Expr *expr, guint n_subscripts,
                             guint32 lanes, WarpValue *value, GError **error)
{
    if (expr->kind != EXPR_MEMBER)
        return find_name(evaluator, expr->name, value)
                   ? apply_subscripts(evaluator, expr, n_subscripts, lanes, value, error)
                   : evaluate_outer(evaluator, expr, lanes, value, error);
    const Expr *whole = expr_part(expr, 0);
    if (whole->kind == EXPR_NAME && expr->parts->len == 1 &&
        paused_warp_built_in(evaluator->paused, whole->name, expr->name, value->bits)) {
        value->type = lane_type(ELEMENT_UINT);
        value->unset = value->outside = value->in_memory = 0;
        return TRUE;
    }
    if (whole->kind == EXPR_NAME && !find_name(evaluator, whole->name, value))
        return evaluate_outer(evaluator, expr, lanes, value, error);
    if (whole->kind != EXPR_NAME && !warp_evaluate(evaluator, whole, lanes, value, error))
        return FALSE;
    /* As in gdb, a dot also works on a pointer to a struct. */
    if (*expr->name != '\0' && value->type->kind == CTYPE_POINTER)
        follow(evaluator, value);
    if (*expr->name != '\0' && !select_field(evaluator, value, expr->name))
        return fail_at(error, ERROR_INPUT, expr->place, "%s has no field `%s`", value->type->name,
                       expr->name);
    return apply_subscripts(evaluator, expr, n_subscripts, lanes, value, error);
}

static gboolean take_address(WarpEvaluator *evaluator, const Expr *expr, const CType *target,
                             WarpValue *value, GError **error)
{
    if ((value->in_memory | value->unset) != G_MAXUINT32)
        return fail_at(error, ERROR_INPUT, expr->place,
                       "this value is in a register, so it has no address");
    value->type = pointer_to(evaluator, target);
    value->in_memory = 0;
    return TRUE;
}

gboolean warp_calculate(WarpEvaluator *evaluator, const Expr *expr, guint32 lanes, WarpValue *value,
                        GError **error)
{
    if (!warp_evaluate(evaluator, expr, lanes, value, error))
        return FALSE;
    if (value->type->kind == CTYPE_ARRAY)
        return take_address(evaluator, expr, value->type->target, value, error);
    if (!is_number(value->type) && value->type->kind != CTYPE_POINTER)
        return fail_at(error, ERROR_INPUT, expr->place, "a number is needed here, and this is %s",
                       value->type->name);
    paused_warp_load(evaluator->paused, value);
    return TRUE;
}

/* As in C, the second operand counts only where the first does not decide. */
static gboolean evaluate_logic(WarpEvaluator *evaluator, const Expr *expr, guint32 lanes,
                               WarpValue *value, GError **error)
{
    guint32 truths = warp_value_true_lanes(value);
    guint32 open = (expr->op == OPERATOR_LOGICAL_AND ? truths : ~truths) & lanes & ~value->unset &
                   ~value->outside;
    WarpValue second;
    if (open != 0 && !warp_calculate(evaluator, expr_part(expr, 1), open, &second, error))
        return FALSE;
    if (open != 0) {
        truths = (truths & ~open) | (warp_value_true_lanes(&second) & open);
        value->unset |= second.unset & open;
        value->outside |= second.outside & open;
    }
    value->type = lane_type(ELEMENT_INT);
    for (guint lane = 0; lane < WARP_LANES; lane++)
        value->bits[lane] = truths >> lane & 1;
    return TRUE;
}

/* A pointer plus or minus a number, or the distance between two pointers. */
static void add_to_pointer(Operator op, WarpValue *left, WarpValue *right)
{
    if (left->type->kind != CTYPE_POINTER) {
        WarpValue number = *left;
        *left = *right;
        *right = number;
    }
    gint64 size = (gint64)MAX(left->type->target->size, 1);
    gboolean has_two = right->type->kind == CTYPE_POINTER;
    warp_value_convert(right, ELEMENT_LLONG);
    move_by(left, right, (op == OPERATOR_ADD ? 1 : -1) * (has_two ? 1 : size), G_MAXUINT32);
    for (guint lane = 0; has_two && lane < WARP_LANES; lane++)
        left->bits[lane] = (guint64)((gint64)left->bits[lane] / size);
    if (has_two)
        left->type = lane_type(ELEMENT_LLONG);
}

static gboolean evaluate_binary(WarpEvaluator *evaluator, const Expr *expr, guint32 lanes,
                                WarpValue *value, GError **error)
{
    Operator op = expr->op;
    WarpValue right;
    if (!warp_calculate(evaluator, expr_part(expr, 0), lanes, value, error))
        return FALSE;
    if (op == OPERATOR_LOGICAL_AND || op == OPERATOR_LOGICAL_OR)
        return evaluate_logic(evaluator, expr, lanes, value, error);
    if (!warp_calculate(evaluator, expr_part(expr, 1), lanes, &right, error))
        return FALSE;
    gboolean is_left_pointer = value->type->kind == CTYPE_POINTER;
    if ((op == OPERATOR_SUBTRACT && is_left_pointer) ||
        (op == OPERATOR_ADD && is_left_pointer != (right.type->kind == CTYPE_POINTER))) {
        add_to_pointer(op, value, &right);
        return TRUE;
    }
    guint32 undefined;
    if (!warp_values_operate(op, value, &right, &undefined))
        return fail_at(error, ERROR_INPUT, expr->place, "`%s` needs whole numbers",
                       operator_sign(op));
    value->unset |= undefined;
    return (undefined & lanes & evaluator->checked) == 0 ||
           fail_at(error, ERROR_INPUT, expr->place, "division by zero");
}

static gboolean evaluate_choice(WarpEvaluator *evaluator, const Expr *expr, guint32 lanes,
                                WarpValue *value, GError **error)
{
    WarpValue test, other;
    if (!warp_calculate(evaluator, expr_part(expr, 0), lanes, &test, error))
        return FALSE;
    guint32 chosen = warp_value_true_lanes(&test), known = lanes & ~test.unset & ~test.outside;
    if (!warp_calculate(evaluator, expr_part(expr, 1), known & chosen, value, error) ||
        !warp_calculate(evaluator, expr_part(expr, 2), known & ~chosen, &other, error))
        return FALSE;
    if (value->type->kind != CTYPE_POINTER)
        warp_values_balance(value, &other);
    value->unset = test.unset | (value->unset & chosen) | (other.unset & ~chosen);
    value->outside = test.outside | (value->outside & chosen) | (other.outside & ~chosen);
    for (guint lane = 0; lane < WARP_LANES; lane++)
        value->bits[lane] = chosen >> lane & 1 ? value->bits[lane] : other.bits[lane];
    return TRUE;
}

static gboolean cast_pointer(WarpEvaluator *evaluator, const Expr *expr, WarpValue *value,
                             GError **error)
{
    Scanner scanner = scanner_start(expr->name, expr->place, FALSE);
    ElementType element;
    if (!parse_type(&scanner, &element, NULL))
        return fail_at(error, ERROR_INPUT, expr->place,
                       "the stepper casts only to pointers to numbers, such as (float *)");
    warp_value_convert(value, ELEMENT_ULLONG);
    value->type = pointer_to(evaluator, lane_type(element));
    return TRUE;
}

gboolean warp_evaluate(WarpEvaluator *evaluator, const Expr *expr, guint32 lanes, WarpValue *value,
                       GError **error)
{
    switch (expr->kind) {
    case EXPR_NUMBER:
        warp_value_fill(value, expr->value);
        return TRUE;
    case EXPR_NAME:
    case EXPR_INDEX:
    case EXPR_MEMBER:
        return warp_evaluate_start(evaluator, expr, expr->parts->len - first_subscript(expr), lanes,
                                   value, error);
    case EXPR_BINARY:
        return evaluate_binary(evaluator, expr, lanes, value, error);
    case EXPR_CHOICE:
        return evaluate_choice(evaluator, expr, lanes, value, error);
    case EXPR_CAST:
        if (!warp_calculate(evaluator, expr_part(expr, 0), lanes, value, error))
            return FALSE;
        warp_value_convert(value, expr->value.type);
        return TRUE;
    case EXPR_RECAST:
        return warp_calculate(evaluator, expr_part(expr, 0), lanes, value, error) &&
               cast_pointer(evaluator, expr, value, error);
    case EXPR_ADDRESS:
        return warp_evaluate(evaluator, expr_part(expr, 0), lanes, value, error) &&
               take_address(evaluator, expr, value->type, value, error);
    default:
        if (!expr_calls(expr, "sizeof") || expr->parts->len != 1)
            return evaluate_by_lane(evaluator, expr, lanes, value, error);
        if (!warp_evaluate(evaluator, expr_part(expr, 0), 0, value, error))
            return FALSE;
        warp_value_fill(value, (Scalar){ELEMENT_ULLONG, value->type->size});
        return TRUE;
    }
}

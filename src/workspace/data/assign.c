/* Assignments: to a number, to a whole array, to one element, or to a field. */
#include "lang/fields.h"
#include "workspace/data/declare.h"
#include "workspace/launch/last-launch.h"
#include "workspace/values/arguments.h"
#include "workspace/values/initialise.h"
#include "workspace/values/origins.h"

/* Stores `value` as a C++ value of `type`, at byte `offset` of an array of structs. */
static gboolean assign_part(Workspace *workspace, Array *array, const CType *type, gsize offset,
                            const Expr *value, GError **error)
{
    gsize word = element_size(array->type), count = type->size / word;
    g_autoptr(Array) draft = array_new("", array->type, 1, &count, error);
    if (draft == NULL || !store_value(&(ValueStore){workspace->scope, draft},
                                      &(CField){array->name, type, 0}, value, error))
        return FALSE;
    for (gsize i = 0; i < count; i++)
        array_set(array, offset / word + i, array_get(draft, i));
    array_copy_pointers(array, offset, draft, 0, draft->bytes);
    keep_edit(workspace, array, offset / word, count);
    return TRUE;
}

static gboolean assign_element(Workspace *workspace, Array *array, const Expr *target,
                               const Expr *value, GError **error)
{
    const Scope *scope = workspace->scope;
    gsize index;
    if (!evaluate_subscripts(scope, array, target, &index, error))
        return FALSE;
    if (array->record != NULL)
        return assign_part(workspace, array, array->record->type, index * array->record->type->size,
                           value, error);
    if (array->field != NULL)
        return assign_part(workspace, array->whole, array->field->declared,
                           record_offset(array->whole->record, array->field, index), value, error);
    Scalar number;
    if (!evaluate_for(scope, value, array->name, array->type, &number, error))
        return FALSE;
    array_set(array, index, number);
    keep_edit(workspace, array, index, 1);
    return TRUE;
}

/* The array keeps its address, which a module's variable may hold. */
static gboolean assign_all(Workspace *workspace, Array *array, const Expr *value,
                           const char *folder, GError **error)
{
    g_autoptr(Array) filled = array_from_initialiser(workspace, array, value, folder, error);
    if (filled == NULL)
        return FALSE;
    if (array->field == NULL) {
        array_assign(array, filled);
        keep_edit(workspace, array, 0, filled->count);
        return TRUE;
    }
    array_assign_field(array->whole, filled);
    gsize words = element_size(array->type) / element_size(array->whole->type);
    for (gsize i = 0; i < array->count; i++)
        keep_edit(workspace, array->whole, array_index_in_whole(array, i), words);
    return TRUE;
}

/* In `m[r][c] = r + c`, the subscripts are new names for those of every element. */
static gboolean names_subscripts(const Scope *scope, const Array *array, const Expr *target,
                                 Expr *value)
{
    Scalar known;
    gboolean is_used = FALSE;
    for (guint i = 0; i < target->parts->len; i++)
        if (expr_part(target, i)->kind != EXPR_NAME ||
            evaluate(scope, expr_part(target, i), &known, NULL))
            return FALSE;
    return target->parts->len == (guint)array_declared_axes(array) &&
           bind_subscripts(target, value, &is_used, NULL) && is_used;
}

static gboolean assign_to_array(Workspace *workspace, const Expr *target, Expr *value,
                                const char *folder, GError **error)
{
    g_autoptr(Array) array =
        scope_need_values(workspace->scope, target->name, target->place, error);
    if (array == NULL)
        return FALSE;
    gboolean is_single = array->field != NULL && array_declared_axes(array) == 0;
    if ((target->kind == EXPR_NAME && !is_single) ||
        names_subscripts(workspace->scope, array, target, value))
        return assign_all(workspace, array, value, folder, error);
    return assign_element(workspace, array, target, value, error);
}

static gboolean assign(Workspace *workspace, const Expr *target, Expr *value, const char *folder,
                       GError **error)
{
    const Scope *scope = workspace->scope;
    Variable *variable = scope_find(scope, target->name);
    if (variable == NULL && command_table_find(workspace->commands, target->name) != NULL)
        return fail(error, ERROR_INPUT, "the command `%s` takes no `=`", target->name);
    if (variable == NULL || variable->kind == VARIABLE_ARRAY || target->kind != EXPR_NAME)
        return assign_to_array(workspace, target, value, folder, error);
    Variable changed = *variable;
    if (variable->kind == VARIABLE_DIM3
            ? !evaluate_dim3(scope, value, &changed.size, error)
            : !evaluate_for(scope, value, variable->name, variable->number.type, &changed.number,
                            error))
        return FALSE;
    *variable = changed;
    return TRUE;
}

gboolean run_assignment(Workspace *workspace, const Invocation *call, GError **error)
{
    Scanner scanner = scan_arguments(call);
    g_autoptr(Expr) target = parse_expression(&scanner, error);
    if (target == NULL)
        return FALSE;
    if (target->kind == EXPR_NAME && scanner_at(&scanner, "="))
        remember_origin(workspace, target->name, scanner);
    g_autoptr(Expr) value = parse_assigned_value(&scanner, target, error);
    g_autoptr(Expr) flat = flatten_field(target);
    return value != NULL && parse_end(&scanner, error) &&
           assign(workspace, flat, value, call->folder, error);
}

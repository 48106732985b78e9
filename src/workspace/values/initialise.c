#include "workspace/values/initialise.h"

#include <string.h>

#include "base/busy.h"
#include "base/quota.h"
#include "base/record.h"
#include "workspace/values/arguments.h"
#include "workspace/values/from-file.h"
#include "workspace/values/pointers.h"

static gboolean check_room(const Workspace *workspace, const Array *array, GError **error)
{
    const Array *replaced = workspace_array(workspace, array_whole(array)->name);
    gsize limit = quota_array_bytes();
    gsize total = workspace->scope->bytes + array->bytes - (replaced != NULL ? replaced->bytes : 0);
    return total <= limit ||
           fail(error, ERROR_INPUT,
                "with %s, the arrays would take %zu MiB; the limit on this machine is %zu MiB",
                array->name, total >> 20, limit >> 20);
}

/* The number of elements from one index of `axis` to the next. */
static gsize stride_of(const Array *form, int axis)
{
    gsize stride = 1;
    for (int inner = axis + 1; inner < form->rank; inner++)
        if (!g_size_checked_mul(&stride, stride, form->shape[inner]))
            return G_MAXSIZE;
    return stride;
}

/* As in C: an inner list fills a row, and the elements that a list leaves out are 0. */
static gboolean fill_list(const Scope *scope, Array *array, int axis, gsize start, const Expr *list,
                          GError **error)
{
    gsize stride = stride_of(array, axis), room = stride * array->shape[axis], used = 0;
    gsize size = element_size(array->type);
    for (guint i = 0; i < list->parts->len; i++) {
        const Expr *item = expr_part(list, i);
        gboolean is_row = item->kind == EXPR_LIST && axis + 1 < array->rank;
        if (is_row)
            used = (used + stride - 1) / stride * stride;
        if (used == room)
            return fail_at(error, ERROR_INPUT, item->place,
                           "too many values: there is room for %zu", room);
        g_autofree char *label = g_strdup_printf("%s %zu", array->name, start + used);
        Scalar value;
        if (is_row ? !fill_list(scope, array, axis + 1, start + used, item, error)
                   : !evaluate_for(scope, item, label, array->type, &value, error))
            return FALSE;
        if (!is_row)
            memcpy(array->data + (start + used) * size, &value.bytes, size);
        used += is_row ? stride : 1;
    }
    return TRUE;
}

static gboolean fill_string(Array *array, const Expr *string, GError **error)
{
    gsize length = strlen(string->name);
    if (element_size(array->type) != 1)
        return fail_at(error, ERROR_INPUT, string->place,
                       "a string fills only a char array; to read a file, write file(\"%s\")",
                       string->name);
    if (length > array->count)
        return fail_at(error, ERROR_INPUT, string->place,
                       "the string has %zu characters, and there is room for %zu", length,
                       array->count);
    memcpy(array->data, string->name, length);
    return TRUE;
}

/* The first size, for a declaration that leaves it out; 0 when `value` does not determine it. */
static gsize first_size(const Array *form, const Expr *value)
{
    if (value == NULL || (value->kind != EXPR_LIST && value->kind != EXPR_STRING))
        return 0;
    gsize count = value->kind == EXPR_STRING ? strlen(value->name) + 1 : value->parts->len;
    if (count == 0 || (value->kind == EXPR_LIST && expr_part(value, 0)->kind == EXPR_LIST) ||
        (form->record != NULL && array_axes(form) == 1 && value->kind == EXPR_LIST &&
         is_aggregate(form->record->type, expr_part(value, 0))))
        return count;
    return (count - 1) / stride_of(form, 0) + 1;
}

/* A formula gives each field its values. With make_float2(x, y), each has a formula of its own. */
static gboolean fill_fields(const Scope *scope, Array *array, const Expr *value, GError **error)
{
    const RecordType *record = array->record;
    gboolean has_parts = is_aggregate(record->type, value);
    if (has_parts && value->parts->len > record->n_fields)
        return fail_at(error, ERROR_INPUT, expr_part(value, record->n_fields)->place,
                       "too many values: %s has %u fields", record->type->name, record->n_fields);
    for (guint i = 0; i < (has_parts ? value->parts->len : record->n_fields); i++) {
        if (record->fields[i].declared->kind == CTYPE_POINTER && !has_parts)
            continue;
        g_autoptr(Array) values = array_copy_field(array, &record->fields[i], error);
        if (values == NULL ||
            !evaluate_elements(scope, has_parts ? expr_part(value, i) : value, values, error))
            return FALSE;
        array_assign_field(array, values);
    }
    return TRUE;
}

static gboolean fill_structs(const Scope *scope, Array *array, const Expr *value, GError **error)
{
    CType types[ARRAY_MAX_RANK];
    const CType *type = array->record->type;
    gboolean is_single = array_axes(array) == 0;
    if (value->kind != EXPR_LIST &&
        !(is_single && (is_aggregate(type, value) || is_pointer(scope, value))))
        return fill_fields(scope, array, value, error);
    for (int axis = array_axes(array); axis-- > 0; type = &types[axis])
        types[axis] = (CType){CTYPE_ARRAY, type->name, array->shape[axis] * type->size,
                              .target = type, .length = array->shape[axis]};
    return store_value(&(ValueStore){scope, array}, &(CField){array->name, type, 0}, value, error);
}

static gboolean fill(const Scope *scope, Array *array, const Expr *value, GError **error)
{
    if (value == NULL) {
        array_poison(array);
        return TRUE;
    }
    if (array->field != NULL && array->field->declared->kind == CTYPE_POINTER)
        return fail_at(error, ERROR_INPUT, value->place,
                       "%s holds pointers, so give them one at a time", array->name);
    return array->record != NULL        ? fill_structs(scope, array, value, error)
           : value->kind == EXPR_LIST   ? fill_list(scope, array, 0, 0, value, error)
           : value->kind == EXPR_STRING ? fill_string(array, value, error)
                                        : evaluate_elements(scope, value, array, error);
}

Array *array_from_initialiser(Workspace *workspace, const Array *form, const Expr *value,
                              const char *folder, GError **error)
{
    BUSY busy = busy_begin("filling %s", form->name);
    if (value != NULL && expr_calls(value, "file")) {
        g_autoptr(Array) loaded = array_from_file(workspace, form, value, folder, error);
        return loaded != NULL && check_room(workspace, loaded, error) ? g_steal_pointer(&loaded)
                                                                      : NULL;
    }
    Array sized = *form;
    if (sized.shape[0] == 0 && stride_of(form, 0) > 0)
        sized.shape[0] = first_size(form, value);
    if (sized.shape[0] == 0 || stride_of(form, 0) == 0) {
        fail(error, ERROR_INPUT, "%s needs a size between its brackets", form->name);
        return NULL;
    }
    g_autoptr(Array) array = array_new_like(&sized, error);
    if (array == NULL || !check_room(workspace, array, error) ||
        !fill(workspace->scope, array, value, error))
        return NULL;
    return g_steal_pointer(&array);
}

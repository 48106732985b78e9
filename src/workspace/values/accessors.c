#include "workspace/values/accessors.h"

#include <string.h>

#include "workspace/values/pointers.h"

int accessor_rank(const CType *type)
{
    static const char *const names[] = {"data_", "sizes_", "strides_"};
    if (type->kind != CTYPE_STRUCT || type->n_fields != ACCESSOR_FIELD_COUNT)
        return 0;
    for (int i = 0; i < ACCESSOR_FIELD_COUNT; i++)
        if (!g_str_equal(type->fields[i].name, names[i]) ||
            type->fields[i].type->kind != (i == ACCESSOR_DATA ? CTYPE_POINTER : CTYPE_ARRAY))
            return 0;
    const CType *sizes = type->fields[ACCESSOR_SIZES].type;
    const CType *strides = type->fields[ACCESSOR_STRIDES].type;
    return sizes->length == strides->length && sizes->target->kind == CTYPE_NUMBER &&
                   strides->target->kind == CTYPE_NUMBER
               ? (int)sizes->length
               : 0;
}

static void store_index(const ValueStore *store, const CField *accessor, int part, int axis,
                        gsize value)
{
    const CField *list = &accessor->type->fields[part];
    const CType *index = list->type->target;
    Scalar converted = scalar_convert((Scalar){ELEMENT_ULLONG, value}, index->element);
    memcpy(store->bytes->data + accessor->offset + list->offset + (gsize)axis * index->size,
           &converted.bytes, index->size);
}

gboolean store_accessor(const ValueStore *store, const CField *field, const Expr *expr,
                        GError **error)
{
    int rank = accessor_rank(field->type);
    const char *name = field->name != NULL ? field->name : "this";
    const char *axes = rank == 1 ? "axis" : "axes";
    const Array *array = expr->kind == EXPR_NAME || expr->kind == EXPR_INDEX
                             ? scope_find_array(store->scope, expr->name)
                             : NULL;
    if (array == NULL && expr->kind == EXPR_NAME && !is_null(store->scope, expr) &&
        !evaluate(store->scope, expr, &(Scalar){0}, error))
        return FALSE;
    if (array == NULL)
        return fail_at(error, ERROR_INPUT, expr->place,
                       "`%s` is a packed accessor, so it needs the name of an array with %d %s",
                       name, rank, axes);
    int given = array->rank - (int)expr->parts->len;
    if (given != rank) {
        g_autofree char *declaration = array_describe(array);
        return fail_at(error, ERROR_INPUT, expr->place,
                       "`%s` is a packed accessor with %d %s, but %s`%s` has %d", name, rank, axes,
                       expr->parts->len > 0 ? "this part of " : "", declaration, MAX(given, 0));
    }
    gsize stride = 1;
    for (int axis = rank; axis-- > 0;) {
        gsize size = array->shape[array->rank - rank + axis];
        store_index(store, field, ACCESSOR_SIZES, axis, size);
        store_index(store, field, ACCESSOR_STRIDES, axis, stride);
        stride *= size;
    }
    const CField *data = &field->type->fields[ACCESSOR_DATA];
    return store_value(store, &(CField){field->name, data->type, field->offset + data->offset},
                       expr, error);
}

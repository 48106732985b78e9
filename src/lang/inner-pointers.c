#include "lang/inner-pointers.h"

#include <string.h>

#include "base/error.h"
#include "base/record.h"

Variable inner_pointer_new(Array *array, gint64 offset, ElementType type)
{
    return (Variable){VARIABLE_ARRAY, .array = array_ref(array),
                      .number = {array->record != NULL ? array->type : type, (guint64)offset}};
}

gint64 inner_pointer_offset(const Variable *variable)
{
    return variable != NULL && variable->kind == VARIABLE_ARRAY ? (gint64)variable->number.bytes
                                                                : 0;
}

void copy_array_bytes(Array *to, gsize to_offset, const Array *from, gsize offset, gsize bytes)
{
    memcpy(to->data + to_offset, from->data + offset, bytes);
    if (from->defined != NULL && to->defined == NULL) {
        array_undefine_all(to);
        memset(to->defined, 0xff, (to->bytes + 7) / 8);
    }
    for (gsize k = 0; to->defined != NULL && k < bytes; k++, to_offset++, offset++) {
        guint bit = from->defined == NULL || (from->defined[offset / 8] >> offset % 8 & 1);
        guint8 *bits = &to->defined[to_offset / 8];
        *bits = (guint8)((*bits & ~(1u << to_offset % 8)) | bit << to_offset % 8);
    }
}

Array *variable_values(const Variable *variable, Place place, GError **error)
{
    Array *array = variable->array;
    gsize offset = (gsize)inner_pointer_offset(variable);
    if (offset == 0)
        return array_ref(array);
    ElementType type = variable->number.type;
    gboolean has_structs = array->record != NULL;
    gsize size = has_structs ? array->record->type->size : element_size(type);
    if (offset >= array->bytes || array->bytes - offset < size || offset % size != 0) {
        fail_at(error, ERROR_INPUT, place,
                "`%s` does not point at an element of %s, so use the name %s", variable->name,
                array->name, array->name);
        return NULL;
    }
    gsize shape[] = {(array->bytes - offset) / size, size / element_size(type)};
    Array *values = array_new_at(variable->name, type, has_structs ? 2 : 1, shape,
                                 array->address + offset, error);
    if (values == NULL)
        return NULL;
    array_take_structure(values, array);
    copy_array_bytes(values, 0, array, offset, values->bytes);
    array_settle_defined(values);
    return values;
}

Array *find_outer_array(const Scope *scope, const Array *values, gsize *offset)
{
    Array *outer = scope_find_address(scope, values->address);
    *offset = outer != NULL ? values->address - outer->address : 0;
    return *offset != 0 ? outer : NULL;
}

/* Arrays of structs and of vector types such as float4.
 *
 * Such an Array has one more axis than its declaration, which runs over the words of one struct:
 * `float4 p[100]` is held as float p[100][4]. So code that only moves bytes needs to know nothing
 * of structs. Code that needs the values takes one field at a time, as an array of its own. */
#pragma once

#include "base/arena.h"
#include "base/convert.h"
#include "base/ctype.h"

/* A number or a pointer in a struct, or an array of them, however deeply it is nested. */
struct RecordField {
    const char *name;    /* "corner.x" */
    const char *pattern; /* ".corner[].x", with a pair of brackets for each axis */
    ElementType type;
    const CType *declared; /* of one element */
    gsize offset;          /* in the struct */
    gsize count;           /* in each struct */
    int rank;
    gsize shape[ARRAY_MAX_RANK], strides[ARRAY_MAX_RANK]; /* the strides are in bytes */
};

struct RecordType {
    Arena arena;
    const CType *type; /* its own copy, in which a pointer's target has no fields */
    const RecordField *fields;
    guint n_fields;
    ElementType word;    /* the type of all its fields if `is_uniform`; otherwise an integer type */
    gboolean is_uniform; /* its fields have one type, and leave no padding */
    int deepest;         /* the most axes of a field */
};

/* `type` is a struct. Of the members of a union, only the first counts. Counted by reference. */
RecordType *record_new(const CType *type, GError **error);
RecordType *record_ref(RecordType *record);
void record_unref(RecordType *record);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordType, record_unref)

/* NULL when there is none of that name. */
const RecordField *record_find_field(const RecordType *record, const char *name);

/* "x, y, z and w". The caller frees it. */
char *record_list_fields(const RecordType *record);

/* Where element `index` of a field is, in bytes from the start of the array of structs. */
gsize record_offset(const RecordType *record, const RecordField *field, gsize index);

/* The field that has the byte at `offset` of an array of structs, with the index of that element.
 * NULL for padding. */
const RecordField *record_field_at(const RecordType *record, gsize offset, gsize *index);

/* The number of axes in its declaration: 0 for a single struct. */
static inline int array_axes(const Array *array)
{
    return array->rank - (array->record != NULL);
}

/* The subscripts that name one element. The field of a single struct needs none. */
static inline int array_declared_axes(const Array *array)
{
    return array->field != NULL ? array_axes(array->whole) + array->field->rank : array_axes(array);
}

/* The number of structs, or of numbers if it has no structs. */
static inline gsize array_length(const Array *array)
{
    return array->record != NULL ? array->bytes / array->record->type->size : array->count;
}

/* "float", or the name of its structs. */
static inline const char *array_type_name(const Array *array)
{
    return array->record != NULL ? array->record->type->name : element_name(array->type);
}

/* The array that it is a field of, or else itself. */
static inline const Array *array_whole(const Array *array)
{
    return array->whole != NULL ? array->whole : array;
}

/* Whether two arrays hold the values of one array or field, perhaps from different times. */
static inline gboolean arrays_correspond(const Array *one, const Array *other)
{
    return one->address == other->address && one->field == other->field;
}

/* The index of the first word of an element in array_whole(). */
gsize array_index_in_whole(const Array *array, gsize index);

/* As array_get, but in an array of structs it gives the field that has that word. */
Scalar array_get_number(const Array *array, gsize index);

/* Makes a new array one of the same structs as `form`, or a copy of the same field. */
void array_take_structure(Array *array, const Array *form);

/* Lists the pointers among `bytes` bytes that were copied from one array to another. */
void array_copy_pointers(Array *to, gsize to_offset, const Array *from, gsize offset, gsize bytes);

/* Whether a kernel finds the fields of `record` in the places that `type` gives its own. */
gboolean record_has_layout(const RecordType *record, const CType *type);

/* A new array called "p.x", with a copy of that field of each struct of `whole`. */
Array *array_copy_field(const Array *whole, const RecordField *field, GError **error);

/* Copies such an array's values into the structs of `whole`. */
void array_assign_field(Array *whole, const Array *values);

/* Adds to `list` a reference to `array`, or a copy of each of its fields if it has structs. */
gboolean array_list_fields(const Array *array, GPtrArray *list, GError **error);

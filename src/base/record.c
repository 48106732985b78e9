#include "base/record.h"

#include <string.h>

#include "base/error.h"

enum { MOST_FIELDS = 256, DEEPEST_STRUCT = 32 };

typedef struct {
    RecordType *record;
    GArray *fields; /* RecordField */
    int parts_left; /* stops a type whose parts grow exponentially */
} Layout;

static const CType *copy_type(Layout *layout, const CType *type, gboolean is_target)
{
    Arena *arena = &layout->record->arena;
    CType *copy = arena_copy(arena, type, sizeof *type);
    copy->name = arena_strdup(arena, type->name);
    if (type->target != NULL)
        copy->target = copy_type(layout, type->target, is_target || type->kind == CTYPE_POINTER);
    layout->parts_left -= is_target ? 0 : (int)MIN(type->n_fields, MOST_FIELDS * DEEPEST_STRUCT);
    copy->n_fields = is_target || layout->parts_left < 0 ? 0 : type->n_fields;
    CField *fields = copy->n_fields > 0 ? arena_new(arena, CField, copy->n_fields) : NULL;
    for (guint i = 0; i < copy->n_fields; i++)
        fields[i] =
            (CField){arena_strdup(arena, type->fields[i].name),
                     copy_type(layout, type->fields[i].type, FALSE), type->fields[i].offset};
    copy->fields = fields;
    return copy;
}

static const char *join(Layout *layout, const char *start, const char *middle, const char *end)
{
    g_autofree char *text = g_strconcat(start, middle, end, NULL);
    return arena_strdup(&layout->record->arena, text);
}

/* `field` describes the way to a part of the struct, which has the type `type`. */
static gboolean add_fields(Layout *layout, RecordField field, const CType *type)
{
    if (type->kind == CTYPE_ARRAY) {
        if (field.rank + 1 == ARRAY_MAX_RANK)
            return FALSE;
        field.pattern = join(layout, field.pattern, "[]", "");
        field.count *= type->length;
        field.shape[field.rank] = type->length;
        field.strides[field.rank++] = type->target->size;
        return type->length == 0 || add_fields(layout, field, type->target);
    }
    if (type->kind != CTYPE_STRUCT) {
        field.declared = type;
        field.type = type->kind == CTYPE_POINTER ? ELEMENT_ULLONG : type->element;
        g_array_append_val(layout->fields, field);
        return element_size(field.type) == type->size && type->kind != CTYPE_OPAQUE &&
               field.offset % type->size == 0;
    }
    gsize end = 0;
    for (guint i = 0; i < type->n_fields; i++) {
        const CField *member = &type->fields[i];
        RecordField inner = field;
        if (member->offset < end)
            continue;
        end = member->offset + member->type->size;
        inner.offset += member->offset;
        if (*member->name != '\0') {
            inner.name = join(layout, field.name, *field.name != '\0' ? "." : "", member->name);
            inner.pattern = join(layout, field.pattern, ".", member->name);
        }
        if (end > type->size || !add_fields(layout, inner, member->type))
            return FALSE;
    }
    return TRUE;
}

static void choose_word(RecordType *record)
{
    gsize used = 0, smallest = 4;
    record->word = record->fields[0].type;
    record->is_uniform = TRUE;
    for (guint i = 0; i < record->n_fields; i++) {
        const RecordField *field = &record->fields[i];
        used += field->count * element_size(field->type);
        smallest = MIN(smallest, element_size(field->type));
        record->is_uniform &= field->type == record->word && field->declared->kind != CTYPE_POINTER;
        record->deepest = MAX(record->deepest, field->rank);
    }
    record->is_uniform &= used == record->type->size;
    if (!record->is_uniform)
        element_plain(record->type->size % smallest == 0 ? smallest : 1, FALSE, FALSE,
                      &record->word);
}

RecordType *record_new(const CType *type, GError **error)
{
    g_autoptr(RecordType) record = g_atomic_rc_box_new0(RecordType);
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(RecordField));
    Layout layout = {record, fields, MOST_FIELDS * DEEPEST_STRUCT};
    CType own = *type;
    own.name += g_str_has_prefix(own.name, "const ") ? strlen("const ") : 0;
    own.is_const = FALSE;
    record->type = copy_type(&layout, &own, FALSE);
    if (layout.parts_left < 0 ||
        !add_fields(&layout, (RecordField){"", "", .count = 1}, record->type) || fields->len == 0 ||
        fields->len > MOST_FIELDS) {
        fail(error, ERROR_INPUT,
             "`%s` cannot be declared at the prompt: a struct needs 1 to %d fields that are "
             "numbers, pointers or arrays of those, and must not be packed",
             own.name, MOST_FIELDS);
        return NULL;
    }
    record->n_fields = fields->len;
    record->fields = arena_copy(&record->arena, fields->data, fields->len * sizeof(RecordField));
    choose_word(record);
    return g_steal_pointer(&record);
}

RecordType *record_ref(RecordType *record)
{
    return g_atomic_rc_box_acquire(record);
}

static void record_clear(gpointer record)
{
    arena_clear(&((RecordType *)record)->arena);
}

void record_unref(RecordType *record)
{
    g_atomic_rc_box_release_full(record, record_clear);
}

const RecordField *record_find_field(const RecordType *record, const char *name)
{
    for (guint i = 0; i < record->n_fields; i++)
        if (g_str_equal(record->fields[i].name, name))
            return &record->fields[i];
    return NULL;
}

char *record_list_fields(const RecordType *record)
{
    GString *text = g_string_new(record->fields[0].name);
    for (guint i = 1; i < record->n_fields; i++)
        g_string_append_printf(text, "%s%s", i + 1 < record->n_fields ? ", " : " and ",
                               record->fields[i].name);
    return g_string_free(text, FALSE);
}

gsize record_offset(const RecordType *record, const RecordField *field, gsize index)
{
    gsize offset = field->offset;
    for (int axis = field->rank; axis-- > 0; index /= field->shape[axis])
        offset += index % field->shape[axis] * field->strides[axis];
    return offset + index * record->type->size;
}

const RecordField *record_field_at(const RecordType *record, gsize offset, gsize *index)
{
    for (guint i = 0; i < record->n_fields; i++) {
        const RecordField *field = &record->fields[i];
        /* Before the field's start, this wraps to a number that is far too large. */
        gsize rest = offset % record->type->size - field->offset;
        *index = offset / record->type->size;
        for (int axis = 0; axis < field->rank && rest / field->strides[axis] < field->shape[axis];
             axis++) {
            *index = *index * field->shape[axis] + rest / field->strides[axis];
            rest %= field->strides[axis];
        }
        if (rest < element_size(field->type))
            return field;
    }
    return NULL;
}

gboolean record_has_layout(const RecordType *record, const CType *type)
{
    g_autoptr(RecordType) other = record_new(type, NULL);
    if (other == NULL)
        return type->size == record->type->size;
    gboolean same = type->size == record->type->size && other->n_fields == record->n_fields;
    for (guint i = 0; same && i < record->n_fields; i++)
        same = other->fields[i].offset == record->fields[i].offset &&
               elements_alike(other->fields[i].type, record->fields[i].type);
    return same;
}

gsize array_index_in_whole(const Array *array, gsize index)
{
    return array->field != NULL ? record_offset(array->whole->record, array->field, index) /
                                      element_size(array->whole->type)
                                : index;
}

Scalar array_get_number(const Array *array, gsize index)
{
    gsize element;
    const RecordField *field =
        array->record != NULL
            ? record_field_at(array->record, index * element_size(array->type), &element)
            : NULL;
    return field != NULL ? scalar_from(field->type,
                                       array->data + record_offset(array->record, field, element))
                         : array_get(array, index);
}

void array_take_structure(Array *array, const Array *form)
{
    if (form->record != NULL) {
        array->record = record_ref(form->record);
        array->record_bytes = form->record->type->size;
    }
    if (form->whole != NULL) {
        array->whole = array_ref(form->whole);
        array->field = form->field;
    }
}

void array_copy_pointers(Array *to, gsize to_offset, const Array *from, gsize offset, gsize bytes)
{
    for (guint i = 0; from->pointers != NULL && i < from->pointers->len; i++) {
        gsize at = g_array_index(from->pointers, gsize, i);
        guint64 address;
        memcpy(&address, from->data + at, sizeof address);
        if (at - offset < bytes)
            array_store_pointer(to, to_offset + at - offset, address);
    }
}

/* Copies one element, and whether each of its bytes has been written. */
static void copy_element(Array *to, gsize to_offset, const Array *from, gsize offset, gsize size)
{
    memcpy(to->data + to_offset, from->data + offset, size);
    for (gsize k = 0; to->defined != NULL && k < size; k++, to_offset++, offset++) {
        guint bit = from->defined == NULL || (from->defined[offset / 8] >> offset % 8 & 1);
        guint8 *bits = &to->defined[to_offset / 8];
        *bits = (guint8)((*bits & ~(1u << to_offset % 8)) | bit << to_offset % 8);
    }
}

Array *array_copy_field(const Array *whole, const RecordField *field, GError **error)
{
    gsize shape[2 * ARRAY_MAX_RANK] = {1}, size = element_size(field->type);
    int axes = array_axes(whole);
    memcpy(shape, whole->shape, (gsize)axes * sizeof *shape);
    memcpy(shape + axes, field->shape, (gsize)field->rank * sizeof *shape);
    g_autofree char *name = g_strconcat(whole->name, ".", field->name, NULL);
    Array *values =
        array_new_at(name, field->type, MAX(axes + field->rank, 1), shape, whole->address, error);
    if (values == NULL)
        return NULL;
    values->whole = array_ref((Array *)whole);
    values->field = field;
    if (whole->defined != NULL)
        array_undefine_all(values);
    for (gsize i = 0; i < values->count; i++)
        copy_element(values, i * size, whole, record_offset(whole->record, field, i), size);
    array_settle_defined(values);
    return values;
}

void array_assign_field(Array *whole, const Array *values)
{
    gsize size = element_size(values->type);
    if (values->defined != NULL && whole->defined == NULL) {
        array_undefine_all(whole);
        memset(whole->defined, 0xff, (whole->bytes + 7) / 8);
    }
    for (gsize i = 0; i < values->count; i++)
        copy_element(whole, record_offset(whole->record, values->field, i), values, i * size, size);
    array_settle_defined(whole);
}

gboolean array_list_fields(const Array *array, GPtrArray *list, GError **error)
{
    if (array->record == NULL)
        g_ptr_array_add(list, array_ref((Array *)array));
    for (guint i = 0; array->record != NULL && i < array->record->n_fields; i++) {
        Array *values = array_copy_field(array, &array->record->fields[i], error);
        if (values == NULL)
            return FALSE;
        g_ptr_array_add(list, values);
    }
    return TRUE;
}

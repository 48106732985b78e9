/* The pieces that the events' encoders share. */
#include <math.h>
#include <string.h>

#include "base/convert.h"
#include "base/record.h"
#include "view/render.h"

void set_bytes(json_t *object, const char *key, const char *bytes, gsize length)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)length);
    json_object_set_new(object, key, json_string(valid));
}

void set_text(json_t *object, const char *key, const char *text)
{
    if (text != NULL)
        set_bytes(object, key, text, strlen(text));
}

void set_integer(json_t *object, const char *key, gint64 value)
{
    json_object_set_new(object, key, json_integer(value));
}

void set_count(json_t *object, const char *key, guint64 value)
{
    set_integer(object, key, (gint64)MIN(value, G_MAXINT64));
}

void set_boolean(json_t *object, const char *key, gboolean value)
{
    json_object_set_new(object, key, json_boolean(value));
}

void set_place(json_t *object, Place place)
{
    set_text(object, "file", place.file);
    if (place.line > 0)
        set_integer(object, "line", place.line);
    if (place.column > 0)
        set_integer(object, "column", place.column);
}

/* A trace repeats a line thousands of times, so a very long line is cut. */
static void set_source(json_t *object, const char *line)
{
    enum { LONGEST_SOURCE = 1000 };
    gsize length = strnlen(line, LONGEST_SOURCE);
    while (length > 0 && (line[length] & 0xc0) == 0x80)
        length--;
    set_bytes(object, "source", line, length);
    if (line[length] != '\0')
        set_boolean(object, "source_truncated", TRUE);
}

void add_source_lines(json_t *value, SourceStore *sources)
{
    for (gsize i = 0; i < json_array_size(value); i++)
        add_source_lines(json_array_get(value, i), sources);
    if (!json_is_object(value))
        return;
    for (void *field = json_object_iter(value); field != NULL;
         field = json_object_iter_next(value, field))
        add_source_lines(json_object_iter_value(field), sources);
    Place place = {json_string_value(json_object_get(value, "file")),
                   (int)json_integer_value(json_object_get(value, "line"))};
    g_autofree char *line = source_store_line(sources, place);
    if (line != NULL)
        set_source(value, line);
}

void set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, encode_real(value));
}

void set_element(json_t *object, const char *key, const Array *array, gsize index)
{
    json_object_set_new(object, key, encode_element(array, index));
}

void set_sizes(json_t *object, const char *key, const gsize *sizes, int count)
{
    json_t *list = add_array(object, key);
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_integer((json_int_t)sizes[i]));
}

void set_array(json_t *object, const Array *array)
{
    set_text(object, "name", array->name);
    set_text(object, "type", array_type_name(array));
    set_sizes(object, "shape", array->shape, array_axes(array));
}

json_t *add_array(json_t *object, const char *key)
{
    json_t *array = json_array();
    json_object_set_new(object, key, array);
    return array;
}

json_t *add_object(json_t *object, const char *key)
{
    json_t *inner = json_object();
    json_object_set_new(object, key, inner);
    return inner;
}

json_t *append_object(json_t *array)
{
    json_t *object = json_object();
    json_array_append_new(array, object);
    return object;
}

json_t *encode_dim3(Dim3 size)
{
    return json_pack("[III]", (json_int_t)size.x, (json_int_t)size.y, (json_int_t)size.z);
}

json_t *encode_real(double value)
{
    if (isfinite(value))
        return json_real(value);
    return json_string(isnan(value) ? "nan" : value > 0 ? "inf" : "-inf");
}

json_t *encode_element(const Array *array, gsize index)
{
    if (!array_element_defined(array, index))
        return json_null();
    Scalar value = array_get(array, index);
    if (element_is_floating(value.type))
        return encode_real(scalar_to_double(value));
    if (value.type == ELEMENT_ULLONG && value.bytes > G_MAXINT64)
        return json_sprintf("%" G_GUINT64_FORMAT, value.bytes);
    return json_integer(scalar_to_integer(value));
}

void set_patch(json_t *object, const Patch *patch)
{
    set_array(object, patch->array);
    set_sizes(object, "first", (gsize[]){patch->top, patch->left}, 2);
    set_sizes(object, "count", (gsize[]){patch->rows, patch->columns}, 2);
}

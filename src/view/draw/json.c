/* The pieces that the events' encoders share. */
#include <math.h>
#include <string.h>

#include "base/convert.h"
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
    set_text(object, "name", patch->array->name);
    json_object_set_new(object, "first",
                        json_pack("[II]", (json_int_t)patch->top, (json_int_t)patch->left));
    json_object_set_new(object, "count",
                        json_pack("[II]", (json_int_t)patch->rows, (json_int_t)patch->columns));
}

#include "view/launch/structs.h"

#include <string.h>

#include "base/convert.h"
#include "base/record.h"

enum { MOST_VALUES = 20 };

/* Element `index` of a field, as an array of one number that borrows its bytes. */
static Array view_element(const Array *array, const RecordField *field, gsize index)
{
    static guint8 nothing_written;
    gsize offset = record_offset(array->record, field, index);
    gboolean is_set = array_element_defined(array, offset / element_size(array->type));
    return (Array){.type = field->type,
                   .count = 1,
                   .data = array->data + offset,
                   .defined = is_set ? NULL : &nothing_written};
}

/* An address would mean nothing to the learner. */
static char *value_text(const Array *array, const RecordField *field, gsize index)
{
    Array element = view_element(array, field, index);
    if (field->declared->kind == CTYPE_POINTER && element.defined == NULL)
        return g_strdup(array_get(&element, 0).bytes == 0 ? "null" : "pointer");
    return element_text(&element, 0, USUAL_DIGITS);
}

/* "x" or "v[2]". The caller frees it. */
static char *value_label(const Array *array, const RecordField *field, gsize index)
{
    g_autofree char *path = array_describe_element(
        array, record_offset(array->record, field, index) / element_size(array->type));
    return g_strdup(strchr(path, '.') + 1);
}

/* Adds the first `columns` values of struct `index`, or with G_MAXSIZE their headings. */
static void add_values(Table *table, const Array *array, gsize index, gsize columns)
{
    for (guint i = 0; i < array->record->n_fields; i++) {
        const RecordField *field = &array->record->fields[i];
        for (gsize k = 0; k < field->count; k++) {
            if (columns-- == 0) {
                table_add(table, STYLE_DIM, "...");
                return;
            }
            if (index == G_MAXSIZE)
                table_take(table, STYLE_DIM, value_label(array, field, k));
            else
                table_take(table, STYLE_PLAIN, value_text(array, field, index * field->count + k));
        }
    }
}

static Table *build_table(const ShowEvent *event, gsize columns)
{
    const Array *array = event->array;
    Table *table = table_new(0, 2);
    table_add(table, STYLE_DIM, "%s", "");
    add_values(table, array, G_MAXSIZE, columns);
    gsize rows = show_count(event);
    for (gsize row = 0; row < rows; row = show_next_row(table, event, row, rows)) {
        gsize index = show_index(event, row);
        table_add_row(table);
        table_take(table, STYLE_DIM, array_describe_subscripts(array, array_axes(array), index));
        add_values(table, array, index, columns);
    }
    return table;
}

/* One struct has a line for each field, so that all of them fit. */
static void text_struct(Terminal *terminal, const Array *array, gsize index)
{
    g_autofree char *subscripts = array_describe_subscripts(array, array_axes(array), index);
    terminal_print(terminal, STYLE_BOLD, "%s%s", array->name, subscripts);
    terminal_print(terminal, STYLE_DIM, "  (%s)\n", array_type_name(array));
    for (guint i = 0; i < array->record->n_fields; i++) {
        const RecordField *field = &array->record->fields[i];
        g_autoptr(GString) line = g_string_new(NULL);
        g_string_printf(line, "  %s = ", field->name);
        for (gsize k = 0; k < MIN(field->count, MOST_VALUES); k++) {
            g_autofree char *value = value_text(array, field, index * field->count + k);
            g_string_append_printf(line, "%s%s", k > 0 ? ", " : "", value);
        }
        g_string_append(line, field->count > MOST_VALUES ? ", ..." : "");
        terminal_paragraph(terminal, STYLE_PLAIN, 4, line->str);
    }
}

void text_structs(Terminal *terminal, const ShowEvent *event)
{
    if (show_count(event) == 1) {
        text_struct(terminal, event->array, show_index(event, 0));
        return;
    }
    g_autofree char *declaration = array_describe(event->array);
    terminal_paragraph(terminal, STYLE_BOLD, 0, declaration);
    for (gsize columns = MOST_VALUES;; columns--) {
        g_autoptr(Table) table = build_table(event, columns);
        if (table_fits(table, terminal) || columns == 1) {
            table_print(table, terminal);
            return;
        }
    }
}

json_t *encode_struct(const Array *array, gsize index)
{
    json_t *object = json_object();
    for (guint i = 0; i < array->record->n_fields; i++) {
        const RecordField *field = &array->record->fields[i];
        json_t *list = field->rank > 0 ? add_array(object, field->name) : NULL;
        for (gsize k = 0; k < field->count; k++) {
            Array element = view_element(array, field, index * field->count + k);
            if (list != NULL)
                json_array_append_new(list, encode_element(&element, 0));
            else
                set_element(object, field->name, &element, 0);
        }
    }
    return object;
}

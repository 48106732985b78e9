/* The values of an array, or of part of one. */
#include "base/convert.h"
#include "base/record.h"
#include "view/launch/structs.h"

enum { FOLDED_ROWS = 20, ROWS_AT_END = 2, MOST_IN_JSON = 1 << 16, MOST_COLUMNS = 40 };

gsize show_count(const ShowEvent *event)
{
    gsize count = 1;
    for (int axis = 0; axis < array_axes(event->array); axis++)
        count *= event->count[axis];
    return count;
}

gsize show_index(const ShowEvent *event, gsize position)
{
    gsize index = 0, stride = 1;
    for (int axis = array_axes(event->array) - 1; axis >= 0; axis--) {
        index += (event->first[axis] + position % event->count[axis]) * stride;
        position /= event->count[axis];
        stride *= event->array->shape[axis];
    }
    return index;
}

gsize show_next_row(Table *table, const ShowEvent *event, gsize row, gsize rows)
{
    if (!event->fold || rows <= FOLDED_ROWS || row + 1 != FOLDED_ROWS - ROWS_AT_END - 1)
        return row + 1;
    table_add_fold(table);
    return rows - ROWS_AT_END;
}

static void add_value(Table *table, const ShowEvent *event, gsize position)
{
    gsize index = show_index(event, position);
    table_take(table, array_element_defined(event->array, index) ? STYLE_PLAIN : STYLE_DIM,
               element_text(event->array, index, USUAL_DIGITS));
}

static Table *build_list(const ShowEvent *event, gsize columns)
{
    Table *table = table_new(0, 2);
    gsize count = event->count[0], rows = (count + columns - 1) / columns;
    for (gsize row = 0; row < rows; row = show_next_row(table, event, row, rows)) {
        table_add_row(table);
        table_add(table, STYLE_DIM, "[%zu]", event->first[0] + row * columns);
        for (gsize position = row * columns; position < MIN(count, (row + 1) * columns); position++)
            add_value(table, event, position);
    }
    return table;
}

/* When not all the columns are shown, the last of them still is. */
static Table *build_matrix(const ShowEvent *event, gsize columns)
{
    Table *table = table_new(0, 2);
    const Array *array = event->array;
    gsize width = event->count[array->rank - 1], rows = show_count(event) / width;
    table_add(table, STYLE_DIM, "%s", "");
    for (gsize column = 0; column < columns; column++) {
        gboolean last = column + 1 == columns;
        if (last && columns < width)
            table_add(table, STYLE_DIM, "...");
        table_add(table, STYLE_DIM, "[%zu]",
                  event->first[array->rank - 1] + (last ? width - 1 : column));
    }
    for (gsize row = 0; row < rows; row = show_next_row(table, event, row, rows)) {
        gsize line = show_index(event, row * width) / array->shape[array->rank - 1];
        table_add_row(table);
        table_take(table, STYLE_DIM, array_describe_subscripts(array, array->rank - 1, line));
        for (gsize column = 0; column < columns; column++) {
            gboolean last = column + 1 == columns;
            if (last && columns < width)
                table_add(table, STYLE_DIM, "...");
            add_value(table, event, row * width + (last ? width - 1 : column));
        }
    }
    return table;
}

/* A list wraps at a power of two, or at 10 or 5, so that its rows start at round indices. */
static gsize fewer_columns(const ShowEvent *event, gsize columns)
{
    do
        columns--;
    while (event->array->rank == 1 && (columns & (columns - 1)) != 0 && columns != 10 &&
           columns != 5);
    return columns;
}

void text_show(Terminal *terminal, const ShowEvent *event)
{
    const Array *array = event->array;
    if (array->record != NULL) {
        text_structs(terminal, event);
        return;
    }
    if (show_count(event) == 1) {
        gsize index = show_index(event, 0);
        g_autofree char *name = array_describe_element(array, index);
        g_autofree char *value = element_text(array, index, ALL_DIGITS);
        terminal_print(terminal, STYLE_PLAIN, "%s = %s", name, value);
        terminal_print(terminal, STYLE_DIM, "  (%s)", element_name(array->type));
        terminal_end_line(terminal);
        return;
    }
    g_autofree char *declaration = array_describe(array);
    terminal_paragraph(terminal, STYLE_BOLD, 0, declaration);
    gsize columns = MIN(event->count[array->rank - 1], array->rank == 1 ? 16 : MOST_COLUMNS);
    for (;; columns = fewer_columns(event, columns)) {
        g_autoptr(Table) table = (array->rank == 1 ? build_list : build_matrix)(event, columns);
        if (table_fits(table, terminal) || columns == 1) {
            table_print(table, terminal);
            return;
        }
    }
}

void encode_show(json_t *object, const ShowEvent *event)
{
    const Array *array = event->array;
    set_array(object, array);
    set_sizes(object, "first", event->first, array_axes(array));
    set_sizes(object, "count", event->count, array_axes(array));
    json_t *values = add_array(object, "values");
    for (gsize position = 0; position < MIN(show_count(event), MOST_IN_JSON); position++)
        json_array_append_new(values, (array->record != NULL ? encode_struct : encode_element)(
                                          array, show_index(event, position)));
    set_boolean(object, "truncated", show_count(event) > MOST_IN_JSON);
}

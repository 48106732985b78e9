/* The table of a one-dimensional array after a launch. */
#include <string.h>

#include "base/record.h"
#include "view/draw/table.h"
#include "view/launch/side-by-side.h"

enum { MOST_INPUTS = 3, OTHER_LINES = 2 /* the headings and a footnote */ };

/* What the table holds. Columns are dropped one by one until it fits. */
typedef struct {
    const Output *output;
    GArray *rows; /* gsize */
    const Array *inputs[MOST_INPUTS];
    guint n_inputs;
    gboolean before, writers, named, tight;
    gboolean several; /* some row has more than one writer */
} Layout;

static gboolean find_writer(const Output *output, gsize index, Writer *writer)
{
    return output->writers != NULL && output->writers->find(output->writers, index, writer);
}

gboolean describe_writer(const Output *output, gsize index, char **block, char **thread)
{
    Writer writer;
    if (!find_writer(output, index, &writer))
        return FALSE;
    *block = dim3_describe_position(output->grid, dim3_position(output->grid, writer.block));
    g_autofree char *position =
        dim3_describe_position(output->block, dim3_position(output->block, writer.thread));
    *thread = g_strconcat(position, writer.several ? "+" : "", NULL);
    return TRUE;
}

gsize first_change(const Output *output)
{
    const Array *device = output->device;
    return next_mismatch(device, output->before, 0, (Tolerance){0, 0}) % device->count;
}

static gboolean differs(const Output *output, gsize index)
{
    return output->host != NULL &&
           !elements_match(output->device, index, output->host, index, output->tolerance);
}

static gboolean is_stale(const Output *output, gsize index)
{
    return output->tolerance.stale != NULL && output->tolerance.stale[index];
}

/* Adds a row unless the table, with its folds, would then be longer than `lines`. */
static gboolean try_row(GArray *rows, gsize index, gsize count, int lines)
{
    g_autoptr(GArray) with = g_array_copy(rows);
    g_array_append_val(with, index);
    sort_indices(with, count);
    gsize needed = with->len, next = 0;
    for (guint i = 0; i < with->len; i++) {
        needed += g_array_index(with, gsize, i) != next;
        next = g_array_index(with, gsize, i) + 1;
    }
    if (rows->len > 0 && needed + (next != count) > (gsize)lines)
        return FALSE;
    g_array_append_val(rows, index);
    sort_indices(rows, count);
    return TRUE;
}

/* The first mismatches, each after the element before it. */
static void choose_mismatches(GArray *rows, const Output *output, int lines)
{
    gsize count = output->device->count;
    gsize index = next_mismatch(output->device, output->host, 0, output->tolerance), first = index;
    for (int shown = 0; index < count && try_row(rows, index, count, lines); shown++) {
        if (shown == 0 || shown == 3)
            try_row(rows, shown == 0 ? first - 1 : count - 1, count, lines);
        if (shown == 6)
            break;
        index = next_mismatch(output->device, output->host, index + 1, output->tolerance);
    }
}

/* The first change, both ends, and the border between the first block and the second. */
static void choose_samples(GArray *rows, const Output *output, int lines)
{
    gsize count = output->device->count;
    gsize edge = output->grid.x > 1 ? MIN(dim3_volume(output->block), count) : 0;
    gsize candidates[] = {first_change(output), 0, count - 1, 1, edge, edge - 1, 2, count - 2, 3};
    for (gsize i = 0; i < G_N_ELEMENTS(candidates); i++)
        try_row(rows, candidates[i], count, lines);
}

/* A fold takes a line too, so it never stands for a single row. */
static void fill_gaps(GArray *rows, gsize count)
{
    for (gsize i = 0, next = 0, chosen = rows->len; i <= chosen; i++) {
        gsize index = i < chosen ? g_array_index(rows, gsize, i) : count;
        if (index == next + 1)
            g_array_append_val(rows, next);
        next = index + 1;
    }
    sort_indices(rows, count);
}

static GArray *choose_rows(const Output *output, int lines)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(gsize));
    if (output->device->count <= (gsize)lines) {
        for (gsize index = 0; index < output->device->count; index++)
            g_array_append_val(rows, index);
    } else if (output->mismatches > 0) {
        choose_mismatches(rows, output, lines);
    } else {
        choose_samples(rows, output, lines);
    }
    fill_gaps(rows, output->device->count);
    return rows;
}

static void add_headings(Table *table, const Layout *layout)
{
    const char *name = layout->output->device->name;
    gboolean named = layout->named || !layout->before;
    table_add(table, STYLE_BOLD, "i");
    if (layout->writers) {
        table_add(table, STYLE_BOLD, "block");
        table_add(table, STYLE_BOLD, "thread");
    }
    for (guint i = 0; i < layout->n_inputs; i++)
        table_add(table, STYLE_BOLD, "%s", layout->inputs[i]->name);
    if (layout->before)
        table_add(table, STYLE_BOLD, "%.12s before", name);
    if (layout->output->host == NULL) {
        table_add(table, STYLE_BOLD, layout->before ? "%.12s after" : "%.20s", name);
        return;
    }
    table_add(table, STYLE_BOLD, "device%s%.12s", named ? " " : "", named ? name : "");
    table_add(table, STYLE_BOLD, "host%s%.12s", named ? " " : "", named ? name : "");
}

static void add_element(Table *table, Layout *layout, gsize index)
{
    const Output *output = layout->output;
    gboolean wrong = differs(output, index);
    gboolean stale = is_stale(output, index);
    int digits =
        wrong && !stale ? digits_to_tell_apart(output->device, output->host, index) : USUAL_DIGITS;
    table_add_row(table);
    table_add(table, STYLE_PLAIN, "%zu", index);
    char *block, *thread;
    if (layout->writers && describe_writer(output, index, &block, &thread)) {
        layout->several |= g_str_has_suffix(thread, "+");
        table_take(table, STYLE_PLAIN, block);
        table_take(table, STYLE_PLAIN, thread);
    } else if (layout->writers) {
        table_add(table, STYLE_DIM, "-");
        table_add(table, STYLE_DIM, "-");
    }
    for (guint i = 0; i < layout->n_inputs; i++)
        table_take(table, STYLE_PLAIN, element_text(layout->inputs[i], index, USUAL_DIGITS));
    if (layout->before)
        table_take(table, STYLE_PLAIN, element_text(output->before, index, USUAL_DIGITS));
    table_take(table, wrong ? STYLE_BAD : STYLE_PLAIN, element_text(output->device, index, digits));
    if (output->host != NULL)
        table_take(table, STYLE_PLAIN, element_text(output->host, index, digits));
    if (wrong)
        table_add(table, STYLE_BAD, stale ? "stale" : "differs");
}

static Table *build_table(Layout *layout)
{
    Table *table = layout->tight ? table_new(0, 2) : table_new(5, 3);
    add_headings(table, layout);
    layout->several = FALSE;
    gsize next = 0;
    for (guint i = 0; i < layout->rows->len; i++) {
        gsize index = g_array_index(layout->rows, gsize, i);
        if (index != next)
            table_add_fold(table);
        add_element(table, layout, index);
        next = index + 1;
    }
    if (next != layout->output->device->count)
        table_add_fold(table);
    return table;
}

static gboolean narrow(Layout *layout)
{
    if (!layout->tight)
        layout->tight = TRUE;
    else if (layout->n_inputs > 0)
        layout->n_inputs--;
    else if (layout->before)
        layout->before = FALSE;
    else if (layout->writers)
        layout->writers = FALSE;
    else
        return FALSE;
    return TRUE;
}

/* An output that was only cleared or left unset is not an input. */
static gboolean before_matters(const Layout *layout)
{
    const Array *before = layout->output->before;
    gsize size = element_size(before->type);
    if (!array_element_defined(before, 0))
        return FALSE;
    return layout->n_inputs == 0 ||
           memcmp(before->data, before->data + size, before->bytes - size) != 0;
}

/* The inputs that have an element for each of the output's. */
static void choose_inputs(Layout *layout, const GPtrArray *inputs)
{
    for (guint i = 0; i < inputs->len && layout->n_inputs < MOST_INPUTS; i++) {
        const Array *input = inputs->pdata[i];
        const RecordField *own = layout->output->device->field;
        /* Beside c.x, a.x is of interest and a.y is not. */
        if (input->count == layout->output->device->count &&
            (own == NULL || input->field == NULL || g_str_equal(own->name, input->field->name)))
            layout->inputs[layout->n_inputs++] = input;
    }
}

void text_elements(Terminal *terminal, const Output *output, const GPtrArray *inputs,
                   gboolean named, int lines)
{
    g_autoptr(GArray) rows = choose_rows(output, lines - OTHER_LINES);
    Layout layout = {.output = output,
                     .rows = rows,
                     .named = named,
                     .writers = output->writers != NULL || output->untouched};
    choose_inputs(&layout, inputs);
    layout.before = before_matters(&layout);
    g_autoptr(Table) table = build_table(&layout);
    while (!table_fits(table, terminal) && narrow(&layout)) {
        table_free(table);
        table = build_table(&layout);
    }
    table_print(table, terminal);
    if (layout.several)
        terminal_paragraph(terminal, STYLE_DIM, 0, "  + other threads wrote this element too");
}

json_t *append_element_row(json_t *rows, const Output *output, gsize index)
{
    json_t *row = append_object(rows);
    set_count(row, "index", index);
    set_element(row, "before", output->before, index);
    set_element(row, "device", output->device, index);
    if (output->host != NULL) {
        set_element(row, "host", output->host, index);
        set_boolean(row, "differs", differs(output, index));
    }
    if (is_stale(output, index))
        set_boolean(row, "stale", TRUE);
    Writer writer;
    if (find_writer(output, index, &writer)) {
        json_t *who = add_object(row, "writer");
        json_object_set_new(who, "block", encode_dim3(dim3_position(output->grid, writer.block)));
        json_object_set_new(who, "thread",
                            encode_dim3(dim3_position(output->block, writer.thread)));
        set_boolean(who, "several", writer.several);
    }
    return row;
}

void encode_elements(json_t *table, const Output *output, const GPtrArray *inputs, int lines)
{
    g_autoptr(GArray) indices = choose_rows(output, lines - OTHER_LINES);
    Layout layout = {.output = output};
    choose_inputs(&layout, inputs);
    json_t *arrays = add_array(table, "inputs"), *rows = add_array(table, "rows");
    for (guint k = 0; k < layout.n_inputs; k++)
        set_array(append_object(arrays), layout.inputs[k]);
    for (guint i = 0; i < indices->len; i++) {
        gsize index = g_array_index(indices, gsize, i);
        json_t *values = add_array(append_element_row(rows, output, index), "inputs");
        for (guint k = 0; k < layout.n_inputs; k++)
            json_array_append_new(values, encode_element(layout.inputs[k], index));
    }
}

/* The table of an array with two or more axes after a launch. */
#include <string.h>

#include "base/convert.h"
#include "view/draw/table.h"
#include "view/launch/side-by-side.h"

enum { MOST_COLUMNS = 32, LONGEST_EXACT = 7, FEW_DIGITS = 4 };

/* The part of one plane that is shown. */
typedef struct {
    const Output *output;
    gsize height, width; /* of the plane */
    gsize focus;         /* the flat index that must be inside */
    gsize top, left, rows, columns;
} Viewport;

/* The first of `shown` indices of `length` that include `focus`, and the one before if they can. */
static gsize viewport_start(gsize focus, gsize shown, gsize length)
{
    return focus + 1 < shown ? 0 : MIN(focus - MIN(focus, MIN(shown / 2, 2)), length - shown);
}

static const Viewport *set_columns(Viewport *viewport, gsize columns)
{
    viewport->columns = columns;
    viewport->left = viewport_start(viewport->focus % viewport->width, columns, viewport->width);
    return viewport;
}

/* Few digits leave room for more columns, but a short value such as 1002.5 is not rounded. */
static char *cell_text(const Array *array, gsize index)
{
    g_autofree char *exact = element_text(array, index, ALL_DIGITS);
    return strlen(exact) <= LONGEST_EXACT ? g_steal_pointer(&exact)
                                          : element_text(array, index, FEW_DIGITS);
}

static gsize flat_index(const Viewport *viewport, gsize row, gsize column)
{
    gsize plane = viewport->focus - viewport->focus % (viewport->height * viewport->width);
    return plane + row * viewport->width + column;
}

static void add_cells(Table *table, const Viewport *viewport, const Array *array, gsize row)
{
    const Output *output = viewport->output;
    for (gsize column = viewport->left; column < viewport->left + viewport->columns; column++) {
        gsize index = flat_index(viewport, row, column);
        gboolean wrong = output->mismatches > 0 && array == output->device &&
                         !elements_match(array, index, output->host, index, output->tolerance);
        g_autofree char *text = cell_text(array, index);
        table_add(table, wrong ? STYLE_BAD : STYLE_PLAIN, "%s%c", text, wrong ? '*' : ' ');
    }
}

static Table *build_table(const Viewport *viewport)
{
    const Output *output = viewport->output;
    int sides = output->mismatches > 0 ? 2 : 1;
    Table *table = table_new(0, 1);
    for (int side = 0; side < sides; side++) {
        table_add(table, STYLE_BOLD, "%s", side == 0 ? "device" : "  host");
        for (gsize column = viewport->left; column < viewport->left + viewport->columns; column++)
            table_add(table, STYLE_DIM, "%zu ", column);
    }
    for (gsize row = viewport->top; row < viewport->top + viewport->rows; row++) {
        table_add_row(table);
        for (int side = 0; side < sides; side++) {
            table_add(table, STYLE_DIM, "%zu:", row);
            add_cells(table, viewport, side == 0 ? output->device : output->host, row);
        }
    }
    return table;
}

static void text_title(Terminal *terminal, const Viewport *viewport)
{
    g_autofree char *declaration = array_describe(viewport->output->device);
    terminal_print(terminal, STYLE_BOLD, "%s", declaration);
    const Array *array = viewport->output->device;
    gsize plane = viewport->focus / (viewport->height * viewport->width);
    g_autofree char *subscripts = array_describe_subscripts(array, array->rank - 2, plane);
    if (array->rank == 3)
        terminal_print(terminal, STYLE_PLAIN, ", plane %zu", plane);
    else if (array->rank > 3)
        terminal_print(terminal, STYLE_PLAIN, ", plane %s", subscripts);
    if (viewport->rows < viewport->height)
        terminal_print(terminal, STYLE_PLAIN, ", rows %zu..%zu", viewport->top,
                       viewport->top + viewport->rows - 1);
    if (viewport->columns < viewport->width)
        terminal_print(terminal, STYLE_PLAIN, ", columns %zu..%zu", viewport->left,
                       viewport->left + viewport->columns - 1);
    terminal_end_line(terminal);
}

static void text_first_mismatch(Terminal *terminal, const Output *output, gsize index)
{
    int digits = digits_to_tell_apart(output->device, output->host, index);
    g_autofree char *element = array_describe_element(output->device, index);
    g_autofree char *device = element_text(output->device, index, digits);
    g_autofree char *host = element_text(output->host, index, digits);
    g_autofree char *block = NULL, *thread = NULL;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "* = mismatch. The first is %s: device %s, host %s", element, device,
                    host);
    if (describe_writer(output, index, &block, &thread))
        g_string_append_printf(text, ", from thread %s of block %s", thread, block);
    terminal_paragraph(terminal, STYLE_PLAIN, 2, text->str);
}

static Viewport choose_viewport(const Terminal *terminal, const Output *output, int lines)
{
    const Array *array = output->device;
    gboolean wrong = output->mismatches > 0;
    Viewport viewport = {.output = output,
                         .height = array->shape[array->rank - 2],
                         .width = array->shape[array->rank - 1],
                         .focus = wrong ? next_mismatch(array, output->host, 0, output->tolerance)
                                        : first_change(output)};
    viewport.rows = MIN(viewport.height, (gsize)MAX(lines - (wrong ? 4 : 2), 2));
    viewport.top = viewport_start(viewport.focus / viewport.width % viewport.height, viewport.rows,
                                  viewport.height);
    gsize fitting = 1, too_many = MIN(viewport.width, MOST_COLUMNS) + 1;
    while (fitting + 1 < too_many) {
        gsize middle = (fitting + too_many) / 2;
        g_autoptr(Table) trial = build_table(set_columns(&viewport, middle));
        if (table_fits(trial, terminal))
            fitting = middle;
        else
            too_many = middle;
    }
    return *set_columns(&viewport, fitting);
}

void text_matrix(Terminal *terminal, const Output *output, int lines)
{
    Viewport viewport = choose_viewport(terminal, output, lines);
    g_autoptr(Table) table = build_table(&viewport);
    text_title(terminal, &viewport);
    table_print(table, terminal);
    if (output->mismatches > 0)
        text_first_mismatch(terminal, output, viewport.focus);
}

void encode_matrix(json_t *table, const Output *output, int lines)
{
    Viewport viewport = choose_viewport(&(Terminal){.width = USUAL_WIDTH}, output, lines);
    json_t *rows = add_array(table, "rows");
    for (gsize row = viewport.top; row < viewport.top + viewport.rows; row++)
        for (gsize column = viewport.left; column < viewport.left + viewport.columns; column++)
            append_element_row(rows, output, flat_index(&viewport, row, column));
}

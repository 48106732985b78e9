/* `image` and `plot`: an array's values as a picture. */
#include "workspace/pictures/pictures.h"
#include "workspace/pictures/save.h"

enum { MOST_POINTS = 1024, MOST_SERIES = 6 };

/* image: [selection] ["width" expression] */
COMMAND(image)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    g_auto(ArraySelection) selection = {0};
    if ((scanner.token.kind != LEX_END && !parse_selection(&scanner, &selection, error)) ||
        (scanner_accept(&scanner, "width") &&
         !parse_integer(workspace, &scanner, "the width", 1, G_MAXINT32, &selection.width,
                        error)) ||
        !parse_end(&scanner, error) || !resolve_selection(workspace, &selection, error))
        return FALSE;
    const char *name = selection.array->name;
    if (selection.patch.is_line)
        return fail(error, ERROR_INPUT,
                    "%s has no rows; give their length, as in `image %s width 16`, or `plot %s`",
                    name, name, name);
    const Output *output = compared_output(workspace, selection.array);
    ImageEvent event = {selection.patch};
    if (output != NULL)
        event = (ImageEvent){selection.patch, output->host, output->tolerance};
    remember_picture(workspace, "image", call);
    emit_image(workspace->sink, &event);
    return TRUE;
}

typedef struct {
    ArraySelection selections[MOST_SERIES];
    guint n_selections;
    Series series[MOST_SERIES + 1];
    ChartEvent chart;
    GPtrArray *owned; /* the chart's strings and numbers */
    gsize left_out;
} Plot;

static void plot_clear(Plot *plot)
{
    for (guint i = 0; i < MOST_SERIES; i++)
        selection_clear(&plot->selections[i]);
    g_ptr_array_unref(plot->owned);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plot, plot_clear)

static void *keep(Plot *plot, void *memory)
{
    g_ptr_array_add(plot->owned, memory);
    return memory;
}

static gboolean add_selection(Workspace *workspace, Scanner *scanner, Plot *plot, GError **error)
{
    if (plot->n_selections == MOST_SERIES)
        return fail(error, ERROR_INPUT, "a plot shows at most %d arrays", MOST_SERIES);
    ArraySelection *selection = &plot->selections[plot->n_selections++];
    gboolean is_named = plot->n_selections > 1 || scanner->token.kind != LEX_END;
    if ((is_named && !parse_selection(scanner, selection, error)) ||
        !resolve_selection(workspace, selection, error))
        return FALSE;
    const char *name = selection->array->name;
    if (selection->patch.channels > 1)
        return fail(error, ERROR_INPUT, "%s is a colour picture; `image %s` shows it", name, name);
    return selection->patch.rows == 1 ||
           fail(error, ERROR_INPUT, "a plot shows one row, such as %s%.*s; `image %s` shows all",
                name, 3 * MAX(selection->array->rank - 1, 1), "[0][0][0][0][0]", name);
}

/* Each point is the least and the greatest of `step` elements. */
static void add_series(Plot *plot, const Patch *patch, const Array *array, char *name)
{
    ChartEvent *chart = &plot->chart;
    double *lows = keep(plot, g_new(double, chart->n_points));
    double *highs = keep(plot, g_new(double, chart->n_points));
    for (guint point = 0; point < chart->n_points; point++) {
        gsize start = MAX(chart->first + point * chart->step, patch->left);
        gsize end = MIN(chart->first + (point + 1) * chart->step, patch->left + patch->columns);
        Interval span = EMPTY_INTERVAL;
        if (start < end)
            plot->left_out +=
                span_take(&span, array, patch_index(patch, 0, start - patch->left), end - start);
        lows[point] = span.low <= span.high ? span.low : NAN;
        highs[point] = span.low <= span.high ? span.high : NAN;
    }
    plot->series[chart->n_series++] =
        (Series){keep(plot, name), lows, chart->step > 1 ? highs : NULL};
}

static void choose_points(Plot *plot)
{
    gsize first = G_MAXSIZE, end = 0, step = 1;
    for (guint i = 0; i < plot->n_selections; i++) {
        const Patch *patch = &plot->selections[i].patch;
        first = MIN(first, patch->left);
        end = MAX(end, patch->left + patch->columns);
    }
    while (end - first > step * MOST_POINTS)
        step *= 2;
    plot->chart = (ChartEvent){.x_name = "i",
                               .first = first,
                               .step = step,
                               .n_points = (guint)((end - first + step - 1) / step),
                               .series = plot->series};
}

/* plot: [selection {"," selection}] */
COMMAND(plot)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    g_auto(Plot) plot = {.owned = g_ptr_array_new_with_free_func(g_free)};
    do {
        if (!add_selection(workspace, &scanner, &plot, error))
            return FALSE;
    } while (scanner_accept(&scanner, ","));
    if (!parse_end(&scanner, error))
        return FALSE;
    choose_points(&plot);
    g_autoptr(GString) title = g_string_new(NULL);
    for (guint i = 0; i < plot.n_selections; i++) {
        const ArraySelection *selection = &plot.selections[i];
        add_series(&plot, &selection->patch, selection->array, patch_describe(&selection->patch));
        g_string_append_printf(title, "%s%s", i > 0 ? ", " : "", plot.series[i].name);
    }
    if (plot.left_out > 0)
        plot.chart.caption =
            keep(&plot, g_strdup_printf("Left out, as unset or not finite: %zu.", plot.left_out));
    const Output *output = compared_output(workspace, plot.selections[0].array);
    if (plot.n_selections == 1 && output != NULL && output->mismatches > 0)
        add_series(&plot, &plot.selections[0].patch, output->host, g_strdup("host"));
    plot.chart.title = title->str;
    remember_picture(workspace, "plot", call);
    emit_chart(workspace->sink, &plot.chart);
    return TRUE;
}

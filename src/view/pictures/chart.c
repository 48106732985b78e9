/* Charts as text and as JSON. */
#include "view/pictures/chart.h"

#include <math.h>

#include "view/draw/paint.h"

enum { PLOT_ROWS = 13, ROWS_BETWEEN_TICKS = 4, WIDEST_POINT = 4, NARROWEST_PANEL = 18 };

Interval series_span(const Series *series, guint first, guint count)
{
    Interval span = EMPTY_INTERVAL;
    for (guint point = first; point < first + count; point++) {
        double low = series->values[point];
        double high = series->highs != NULL ? series->highs[point] : low;
        if (isfinite(low) && isfinite(high))
            span = (Interval){MIN(span.low, low), MAX(span.high, high)};
    }
    return span;
}

Interval chart_span(const ChartEvent *chart)
{
    Interval all = EMPTY_INTERVAL;
    for (guint s = 0; s < chart->n_series; s++) {
        Interval span = series_span(&chart->series[s], 0, chart->n_points);
        all = (Interval){MIN(all.low, span.low), MAX(all.high, span.high)};
    }
    if (all.low < all.high)
        return all;
    return all.low == all.high && all.low != 0 ? (Interval){MIN(all.low, 0), MAX(all.high, 0)}
                                               : (Interval){0, 1};
}

double bar_share(const ChartEvent *chart, const Series *series, guint point)
{
    double top = series_span(series, 0, chart->n_points).high;
    return top > 0 ? span_share((Interval){0, top}, series->values[point]) : 0;
}

char *bar_text(double value)
{
    if (isnan(value))
        return g_strdup("-");
    return g_strdup_printf(fabs(value) >= 1e3 && fabs(value) < 1e12 ? "%.0f" : "%.3g", value);
}

char *tick_text(Interval span, double value)
{
    double size = MAX(fabs(span.low), fabs(span.high)), width = span.high - span.low;
    double digits = 4 + floor(log10(MAX(size / width, 1)));
    if (size < 1e9)
        digits = MAX(digits, floor(log10(size)) + 1);
    gboolean is_noise = fabs(value) < (span.high / 2 - span.low / 2) * 1e-9;
    return g_strdup_printf("%.*g", (int)MIN(digits, 17), is_noise ? 0 : value);
}

static void text_bar(Terminal *terminal, const ChartEvent *chart, guint s, guint point, int width)
{
    const Series *series = &chart->series[s];
    int digits = 0;
    for (guint each = 0; each < chart->n_points; each++) {
        g_autofree char *text = bar_text(series->values[each]);
        digits = MAX(digits, text_width(text));
    }
    g_autofree char *value = bar_text(series->values[point]);
    double length = ceil(bar_share(chart, series, point) * MAX(width - digits - 3, 1));
    g_autofree char *bar = g_strnfill((gsize)length, '#');
    terminal_print(terminal, STYLE_PLAIN, "%*s%s", digits, value, length > 0 ? " " : "");
    terminal_paint(terminal, stroke_colour(s), COLOUR_NONE, bar);
}

/* The series stand side by side, as many as fit. */
static void text_bars(Terminal *terminal, const ChartEvent *chart)
{
    int gutter = text_width(chart->x_name), panel = NARROWEST_PANEL;
    for (guint point = 0; point < chart->n_points; point++)
        gutter = MAX(gutter, text_width(chart->labels[point]));
    for (guint s = 0; s < chart->n_series; s++)
        panel = MAX(panel, text_width(chart->series[s].name) + 2);
    int room = terminal->width - gutter - 2;
    guint abreast = MIN((guint)MAX(room / panel, 1), chart->n_series);
    for (guint first = 0; first < chart->n_series; first += abreast) {
        panel = room / (int)abreast;
        for (int point = -1; point < (int)chart->n_points; point++) {
            const char *label = point < 0 ? chart->x_name : chart->labels[point];
            terminal_move_to(terminal, gutter - text_width(label));
            terminal_print(terminal, point < 0 ? STYLE_DIM : STYLE_PLAIN, "%s", label);
            for (guint s = first; s < MIN(first + abreast, chart->n_series); s++) {
                terminal_move_to(terminal, gutter + 2 + (int)(s - first) * panel);
                if (point < 0)
                    terminal_print(terminal, STYLE_DIM, "%s", chart->series[s].name);
                else
                    text_bar(terminal, chart, s, (guint)point, panel);
            }
            terminal_end_line(terminal);
        }
    }
}

typedef struct {
    const ChartEvent *chart;
    Interval span;
    int gutter;    /* the column of the axis */
    guint columns; /* that hold points */
    int stride;    /* from one of them to the next */
} Plot;

static guint first_point(const Plot *plot, guint column)
{
    return (guint)((guint64)column * plot->chart->n_points / plot->columns);
}

static char *row_label(const Plot *plot, int row)
{
    double share = (double)row / (PLOT_ROWS - 1);
    return row % ROWS_BETWEEN_TICKS == 0
               ? tick_text(plot->span, plot->span.low * (1 - share) + plot->span.high * share)
               : g_strdup("");
}

static void paint_marker(Terminal *terminal, guint series)
{
    static const char *const markers[] = {"*", "o", "+", "x", "#", "@"};
    terminal_paint(terminal, stroke_colour(series), COLOUR_NONE,
                   markers[series % G_N_ELEMENTS(markers)]);
}

/* Where series meet, the first of them shows. */
static void text_plot_row(Terminal *terminal, const Plot *plot, int row)
{
    g_autofree char *label = row_label(plot, row);
    terminal_print(terminal, STYLE_DIM, "%*s|", plot->gutter, label);
    for (guint column = 0; column < plot->columns; column++) {
        guint first = first_point(plot, column), count = first_point(plot, column + 1) - first;
        for (guint s = 0; s < plot->chart->n_series; s++) {
            Interval span = series_span(&plot->chart->series[s], first, count);
            if (span.low > span.high ||
                lround(span_share(plot->span, span.low) * (PLOT_ROWS - 1)) > row ||
                lround(span_share(plot->span, span.high) * (PLOT_ROWS - 1)) < row)
                continue;
            terminal_move_to(terminal, plot->gutter + 1 + (int)column * plot->stride);
            paint_marker(terminal, s);
            break;
        }
    }
    terminal_end_line(terminal);
}

static void text_x_axis(Terminal *terminal, const Plot *plot)
{
    const ChartEvent *chart = plot->chart;
    g_autofree char *line = g_strnfill((gsize)plot->columns * (gsize)plot->stride, '-');
    guint apart = MAX(16 / (guint)plot->stride, 1);
    for (guint column = 0; column < plot->columns; column += apart)
        line[(gsize)column * (gsize)plot->stride] = '+';
    terminal_print(terminal, STYLE_DIM, "%*s%s\n%*s", plot->gutter + 1, "", line, plot->gutter,
                   chart->x_name);
    for (guint column = 0; column < plot->columns; column += apart) {
        g_autofree char *text = g_strdup_printf(
            "%" G_GUINT64_FORMAT, chart->first + first_point(plot, column) * chart->step);
        terminal_move_to(terminal, plot->gutter + 1 + (int)column * plot->stride);
        if (terminal->column + text_width(text) < terminal->width)
            terminal_print(terminal, STYLE_DIM, "%s", text);
    }
    terminal_end_line(terminal);
}

static void text_curves(Terminal *terminal, const ChartEvent *chart)
{
    Plot plot = {chart, chart_span(chart), text_width(chart->x_name)};
    for (int row = 0; row < PLOT_ROWS; row++) {
        g_autofree char *label = row_label(&plot, row);
        plot.gutter = MAX(plot.gutter, text_width(label) + 1);
    }
    guint room = (guint)MAX(terminal->width - plot.gutter - 2, 1);
    plot.columns = chart->n_points <= room ? chart->n_points : 1u << (g_bit_storage(room) - 1);
    plot.stride = (int)MIN(room / plot.columns, WIDEST_POINT);
    for (int row = PLOT_ROWS; row-- > 0;)
        text_plot_row(terminal, &plot, row);
    text_x_axis(terminal, &plot);
    for (guint s = 0; chart->n_series > 1 && s < chart->n_series; s++) {
        if (terminal->column + text_width(chart->series[s].name) + 5 >= terminal->width)
            terminal_end_line(terminal);
        terminal_move_to(terminal, MAX(terminal->column + 3, plot.gutter + 1));
        paint_marker(terminal, s);
        terminal_print(terminal, STYLE_PLAIN, " %s", chart->series[s].name);
    }
    terminal_end_line(terminal);
}

void text_chart(Terminal *terminal, const ChartEvent *event)
{
    if (event->title != NULL)
        terminal_paragraph(terminal, STYLE_BOLD, 0, event->title);
    if (event->n_points > 0)
        (event->labels != NULL ? text_bars : text_curves)(terminal, event);
    if (event->caption != NULL)
        terminal_paragraph(terminal, STYLE_PLAIN, 0, event->caption);
}

static void set_reals(json_t *object, const char *key, const double *values, guint count)
{
    json_t *array = add_array(object, key);
    for (guint i = 0; i < count; i++)
        json_array_append_new(array, isnan(values[i]) ? json_null() : encode_real(values[i]));
}

void encode_chart(json_t *object, const ChartEvent *event)
{
    set_text(object, "title", event->title);
    set_text(object, "x_name", event->x_name);
    json_t *x = add_array(object, "x"), *all = add_array(object, "series");
    for (guint point = 0; point < event->n_points; point++) {
        g_autofree char *label =
            event->labels != NULL ? g_utf8_make_valid(event->labels[point], -1) : NULL;
        guint64 position = event->first + point * event->step;
        json_array_append_new(x, label ? json_string(label) : json_integer((json_int_t)position));
    }
    for (guint s = 0; s < event->n_series; s++) {
        json_t *series = append_object(all);
        set_text(series, "name", event->series[s].name);
        set_reals(series, "values", event->series[s].values, event->n_points);
        if (event->series[s].highs != NULL)
            set_reals(series, "highs", event->series[s].highs, event->n_points);
    }
    set_text(object, "caption", event->caption);
}

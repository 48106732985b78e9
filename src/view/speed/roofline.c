/* A roofline as text and as JSON. */
#include "view/speed/roofline.h"

#include <math.h>

enum { MOST_ROWS = 13, FEWEST_ROWS = 8, OTHER_LINES = 5, GUTTER = 7 };

static const struct {
    const char *name, *label;
} units[] = {
#define X(id, name, label) {name, label},
    PRECISIONS(X)
#undef X
};

Standing roofline_standing(const RooflineEvent *event, const RooflinePoint *point)
{
    const double *peaks = event->flops_per_second;
    Standing standing = {0};
    double flops = 0;
    for (Precision unit = 0; unit < PRECISION_COUNT; unit++) {
        flops += point->flops[unit];
        if (point->flops[unit] / peaks[unit] > point->flops[standing.unit] / peaks[standing.unit])
            standing.unit = unit;
    }
    standing.intensity = point->dram_bytes > 0 ? flops / point->dram_bytes : INFINITY;
    standing.rate = flops / point->member.seconds;
    standing.share = MAX(point->flops[standing.unit] / peaks[standing.unit],
                         point->dram_bytes / event->bytes_per_second) /
                     point->member.seconds;
    return standing;
}

static void include(Interval *axis, double value)
{
    if (isfinite(value))
        *axis = (Interval){MIN(axis->low, log10(value)), MAX(axis->high, log10(value))};
}

RooflineFrame roofline_frame(const RooflineEvent *event)
{
    RooflineFrame frame = {EMPTY_INTERVAL, EMPTY_INTERVAL, {[PRECISION_FP32] = TRUE}};
    for (guint i = 0; i < event->n_points; i++) {
        Standing standing = roofline_standing(event, &event->points[i]);
        if (standing.rate == 0)
            continue;
        frame.has_roof[standing.unit] = TRUE;
        include(&frame.x, standing.intensity / 1.5);
        include(&frame.x, standing.intensity * 1.5);
        include(&frame.y, standing.rate / 1.5);
    }
    for (Precision unit = 0; unit < PRECISION_COUNT; unit++) {
        double corner = event->flops_per_second[unit] / event->bytes_per_second;
        if (!frame.has_roof[unit])
            continue;
        include(&frame.x, corner / 30);
        include(&frame.x, corner * 30);
        include(&frame.y, event->flops_per_second[unit]);
    }
    include(&frame.y, event->bytes_per_second * pow(10, frame.x.low));
    return frame;
}

double roofline_position(Interval axis, double value)
{
    return CLAMP((log10(value) - axis.low) / (axis.high - axis.low), 0, 1);
}

char *roofline_slope_label(const RooflineEvent *event)
{
    g_autofree char *rate = rate_text(event->bytes_per_second, "B/s");
    return g_strconcat("DRAM ", rate, NULL);
}

char *roofline_roof_label(const RooflineEvent *event, Precision unit)
{
    g_autofree char *rate = rate_text(event->flops_per_second[unit], "FLOP/s");
    return g_strconcat(units[unit].label, " ", rate, NULL);
}

char *roofline_point_name(const RooflinePoint *point)
{
    g_autofree char *launch = member_text(&point->member);
    g_autofree char *file = point->file != NULL && !g_str_equal(point->file, PROMPT_FILE)
                                ? g_path_get_basename(point->file)
                                : NULL;
    if (point->n_members > 1)
        return g_strdup_printf("%u launches, the longest %s", point->n_members, launch);
    return g_strconcat(file != NULL ? file : "", file != NULL ? ": " : "", launch, NULL);
}

char *roofline_point_figures(const RooflineEvent *event, const RooflinePoint *point)
{
    Standing standing = roofline_standing(event, point);
    g_autofree char *time = seconds_text(point->member.seconds);
    g_autofree char *rate = rate_text(standing.rate, "FLOP/s");
    return g_strdup_printf("%7s, %12s, %2.0f%% of %s", time, standing.rate > 0 ? rate : "no flops",
                           100 * standing.share, standing.rate > 0 ? "roof" : "DRAM");
}

/* The characters of the picture; row 0 is the lowest. */
typedef struct {
    int rows, columns;
    char *cells;
    guint8 *points; /* for each cell: the index of the point that it shows, plus one */
    RooflineFrame frame;
} Canvas;

static int row_of(const Canvas *canvas, double rate)
{
    return (int)lround(roofline_position(canvas->frame.y, rate) * (canvas->rows - 1));
}

static int column_of(const Canvas *canvas, double intensity)
{
    return (int)lround(roofline_position(canvas->frame.x, intensity) * (canvas->columns - 1));
}

static void write_text(Canvas *canvas, int row, int column, const char *text)
{
    for (; *text != '\0' && column < canvas->columns; column++, text++)
        if (column >= 0)
            canvas->cells[row * canvas->columns + column] = *text;
}

static void draw_roofs(Canvas *canvas, const RooflineEvent *event)
{
    Interval x = canvas->frame.x;
    double top = pow(10, canvas->frame.y.high);
    for (int column = 0; column < canvas->columns; column++) {
        double slope = event->bytes_per_second *
                       pow(10, x.low + (x.high - x.low) * column / (canvas->columns - 1));
        if (slope < top)
            write_text(canvas, row_of(canvas, slope), column, ".");
        for (Precision unit = 0; unit < PRECISION_COUNT; unit++)
            if (canvas->frame.has_roof[unit] && slope >= event->flops_per_second[unit])
                write_text(canvas, row_of(canvas, event->flops_per_second[unit]), column, "-");
    }
    g_autofree char *slope_label = roofline_slope_label(event);
    write_text(canvas, canvas->rows - 1, 1, slope_label);
}

/* A point whose cell is taken goes to the nearest free one of its row. */
static void draw_point(Canvas *canvas, Standing standing, guint index)
{
    int row = row_of(canvas, standing.rate), column = column_of(canvas, standing.intensity);
    int step = column > canvas->columns / 2 ? -1 : 1;
    while (canvas->points[row * canvas->columns + column] != 0)
        column += step;
    canvas->points[row * canvas->columns + column] = (guint8)(index + 1);
}

static void paint_number(Terminal *terminal, guint index)
{
    terminal_paint(terminal, stroke_colour(index), COLOUR_NONE, (char[]){(char)('1' + index), 0});
}

static void text_row(Terminal *terminal, const Canvas *canvas, int row)
{
    g_autofree char *label = NULL;
    for (int power = (int)ceil(canvas->frame.y.low); power <= canvas->frame.y.high; power++)
        if (label == NULL && row_of(canvas, pow(10, power)) == row)
            label = rate_text(pow(10, power), "");
    terminal_print(terminal, STYLE_DIM, "%*s|", GUTTER, label != NULL ? label : "");
    for (int at = row * canvas->columns; at < (row + 1) * canvas->columns; at++) {
        if (canvas->points[at] != 0)
            paint_number(terminal, canvas->points[at] - 1U);
        else
            terminal_print(terminal, STYLE_PLAIN, "%c", canvas->cells[at]);
    }
    terminal_trim(terminal);
    terminal_end_line(terminal);
}

static void text_x_axis(Terminal *terminal, const Canvas *canvas)
{
    Interval x = canvas->frame.x;
    g_autofree char *line = g_strnfill((gsize)canvas->columns, '-');
    for (int power = (int)ceil(x.low); power <= x.high; power++)
        line[column_of(canvas, pow(10, power))] = '+';
    terminal_print(terminal, STYLE_DIM, "%*s %s\n", GUTTER, "FLOP/s", line);
    for (int power = (int)ceil(x.low); power <= x.high; power++) {
        g_autofree char *text = g_strdup_printf("%g", pow(10, power));
        int column = GUTTER + 1 + column_of(canvas, pow(10, power));
        if (column <= terminal->column || column + text_width(text) >= terminal->width)
            continue;
        terminal_move_to(terminal, column);
        terminal_print(terminal, STYLE_DIM, "%s", text);
    }
    terminal_end_line(terminal);
}

static void text_roof_labels(Terminal *terminal, const RooflineEvent *event, RooflineFrame frame)
{
    g_autoptr(GString) text = g_string_new("Across: " ROOFLINE_X_NAME ". Roof:");
    for (Precision unit = 0; unit < PRECISION_COUNT; unit++) {
        g_autofree char *label = roofline_roof_label(event, unit);
        if (frame.has_roof[unit])
            g_string_append_printf(text, "%s %s", unit > 0 ? "," : "", label);
    }
    terminal_paragraph(terminal, STYLE_DIM, 2, g_string_append_c(text, '.')->str);
}

void text_roofline(Terminal *terminal, const RooflineEvent *event)
{
    g_autofree char *model = model_text(&event->model);
    g_autofree char *title =
        g_strdup_printf("Roofline of %s, estimated (%s)", event->model.gpu_name, model);
    terminal_paragraph(terminal, STYLE_BOLD, 2, title);
    int rows = CLAMP(SCREEN_LINES - OTHER_LINES - 1 - (int)event->n_points, FEWEST_ROWS, MOST_ROWS);
    int columns = CLAMP(terminal->width - GUTTER - 2, 3 * MOST_ROOFLINE_POINTS, USUAL_WIDTH);
    g_autofree char *cells = g_strnfill((gsize)rows * (gsize)columns, ' ');
    g_autofree guint8 *points = g_malloc0_n((gsize)rows, (gsize)columns);
    Canvas canvas = {rows, columns, cells, points, roofline_frame(event)};
    draw_roofs(&canvas, event);
    for (guint i = 0; i < event->n_points; i++) {
        Standing standing = roofline_standing(event, &event->points[i]);
        if (standing.rate > 0)
            draw_point(&canvas, standing, i);
    }
    for (int row = rows; row-- > 0;)
        text_row(terminal, &canvas, row);
    text_x_axis(terminal, &canvas);
    text_roof_labels(terminal, event, canvas.frame);
    for (guint i = 0; i < event->n_points; i++) {
        g_autofree char *figures = roofline_point_figures(event, &event->points[i]);
        g_autofree char *name = roofline_point_name(&event->points[i]);
        paint_number(terminal, i);
        terminal_print(terminal, STYLE_PLAIN, " %s  ", figures);
        terminal_clip(terminal, STYLE_PLAIN, name);
        terminal_end_line(terminal);
    }
}

void encode_roofline(json_t *object, const RooflineEvent *event)
{
    set_model(object, &event->model);
    set_real(object, "gb_per_second", event->bytes_per_second / 1e9);
    json_t *peaks = add_object(object, "peak_gflops"), *points = add_array(object, "points");
    for (Precision unit = 0; unit < PRECISION_COUNT; unit++)
        set_real(peaks, units[unit].name, event->flops_per_second[unit] / 1e9);
    for (const RooflinePoint *point = event->points; point < event->points + event->n_points;
         point++) {
        Standing standing = roofline_standing(event, point);
        json_t *entry = append_object(points);
        set_member(entry, &point->member);
        set_integer(entry, "launches", point->n_members);
        set_text(entry, "file", point->file);
        set_real(entry, "seconds", point->member.seconds);
        set_count(entry, "dram_bytes", (guint64)point->dram_bytes);
        set_real(entry, "intensity", standing.intensity);
        set_real(entry, "gflops", standing.rate / 1e9);
        set_text(entry, "unit", units[standing.unit].name);
        set_real(entry, "share", standing.share);
    }
}

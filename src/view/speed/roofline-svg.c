/* A roofline as SVG. */
#include <math.h>

#include "view/speed/roofline.h"

enum {
    PLOT_LEFT = SVG_MARGIN + 104,
    PLOT_WIDTH = SVG_WIDTH - SVG_MARGIN - PLOT_LEFT,
    PLOT_HEIGHT = 380,
    RADIUS = 10,
    LEGEND_PITCH = 26,
    FIGURES_WIDTH = 290,
};

typedef struct {
    Svg *svg;
    RooflineFrame frame;
    double top;
} Plot;

static double x_of(const Plot *plot, double intensity)
{
    return PLOT_LEFT + PLOT_WIDTH * roofline_position(plot->frame.x, intensity);
}

static double y_of(const Plot *plot, double rate)
{
    return plot->top + PLOT_HEIGHT * (1 - roofline_position(plot->frame.y, rate));
}

static void draw_axes(const Plot *plot)
{
    Svg *svg = plot->svg;
    double base = plot->top + PLOT_HEIGHT;
    for (int power = (int)ceil(plot->frame.y.low); power <= plot->frame.y.high; power++) {
        g_autofree char *text = rate_text(pow(10, power), "FLOP/s");
        double y = y_of(plot, pow(10, power));
        svg_rectangle(svg, PLOT_LEFT, y - 0.5, PLOT_WIDTH, 1, COLOUR_BLANK);
        svg_text(svg, PLOT_LEFT - 8, y, (TextFormat){SVG_FONT, COLOUR_FAINT_INK, ANCHOR_END}, text);
    }
    for (int power = (int)ceil(plot->frame.x.low); power <= plot->frame.x.high; power++) {
        g_autofree char *text = g_strdup_printf("%g", pow(10, power));
        double x = x_of(plot, pow(10, power));
        svg_rectangle(svg, x - 0.5, plot->top, 1, PLOT_HEIGHT, COLOUR_BLANK);
        svg_text(svg, x, base + 16, (TextFormat){SVG_FONT, COLOUR_FAINT_INK, ANCHOR_MIDDLE}, text);
    }
    svg_rectangle(svg, PLOT_LEFT, base, PLOT_WIDTH, 1, COLOUR_FAINT_INK);
    svg_text(svg, PLOT_LEFT + PLOT_WIDTH / 2.0, base + 38,
             (TextFormat){SVG_FONT, COLOUR_FAINT_INK, ANCHOR_MIDDLE}, ROOFLINE_X_NAME);
}

static void draw_roofs(const Plot *plot, const RooflineEvent *event)
{
    double least = pow(10, plot->frame.x.low), bandwidth = event->bytes_per_second;
    for (Precision unit = 0; unit < PRECISION_COUNT; unit++) {
        if (!plot->frame.has_roof[unit])
            continue;
        double peak = event->flops_per_second[unit], y = y_of(plot, peak);
        g_autofree char *label = roofline_roof_label(event, unit);
        g_string_append_printf(plot->svg->body,
                               "<path fill=\"none\" stroke=\"#%06x\" stroke-width=\"2.5\" "
                               "d=\"M%d %.1fL%.1f %.1fH%d\"/>\n",
                               COLOUR_INK, PLOT_LEFT, y_of(plot, bandwidth * least),
                               x_of(plot, peak / bandwidth), y, PLOT_LEFT + PLOT_WIDTH);
        svg_text(plot->svg, PLOT_LEFT + PLOT_WIDTH, y - 14,
                 (TextFormat){SVG_FONT, COLOUR_INK, ANCHOR_END}, label);
    }
    g_autofree char *label = roofline_slope_label(event);
    double middle = sqrt(least * event->flops_per_second[PRECISION_FP32] / bandwidth);
    svg_text(plot->svg, x_of(plot, middle) - 8, y_of(plot, bandwidth * middle) - 12,
             (TextFormat){SVG_FONT, COLOUR_INK, ANCHOR_END}, label);
}

static void draw_marker(Svg *svg, double x, double y, guint index)
{
    g_string_append_printf(svg->body,
                           "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%d\" fill=\"#%06x\" "
                           "stroke=\"#%06x\"/>\n",
                           x, y, RADIUS, fill_colour(index), COLOUR_INK);
    svg_text(svg, x, y, (TextFormat){SVG_FONT - 2, COLOUR_INK, ANCHOR_MIDDLE},
             (char[]){(char)('1' + index), 0});
}

/* A marker that would cover an earlier one stands beside it, and a line leads to its place. */
static void draw_points(const Plot *plot, const RooflineEvent *event)
{
    struct {
        double x, y;
    } markers[MOST_ROOFLINE_POINTS];
    guint indices[MOST_ROOFLINE_POINTS], count = 0;
    for (guint i = 0; i < event->n_points; i++) {
        Standing standing = roofline_standing(event, &event->points[i]);
        if (standing.rate == 0)
            continue;
        double true_x = x_of(plot, standing.intensity), x = true_x, y = y_of(plot, standing.rate);
        for (guint k = 0; k < count;) {
            gboolean covers = hypot(markers[k].x - x, markers[k].y - y) < 1.7 * RADIUS;
            x += covers ? (true_x > SVG_WIDTH / 2.0 ? -RADIUS : RADIUS) : 0;
            k = covers ? 0 : k + 1;
        }
        svg_rectangle(plot->svg, MIN(x, true_x), y - 0.5, fabs(x - true_x), 1, COLOUR_INK);
        markers[count].x = x;
        markers[count].y = y;
        indices[count++] = i;
    }
    for (guint k = 0; k < count; k++)
        draw_marker(plot->svg, markers[k].x, markers[k].y, indices[k]);
}

void draw_roofline(Svg *svg, const RooflineEvent *event)
{
    g_autofree char *title = g_strdup_printf("Roofline of %s", event->model.gpu_name);
    g_autofree char *model = model_text(&event->model);
    g_autofree char *caption = g_strdup_printf("The times are estimates (%s).", model);
    svg_title(svg, title);
    Plot plot = {svg, roofline_frame(event), svg->y + 2 * RADIUS};
    draw_axes(&plot);
    draw_roofs(&plot, event);
    draw_points(&plot, event);
    svg->y = plot.top + PLOT_HEIGHT + 60;
    for (guint i = 0; i < event->n_points; i++) {
        g_autofree char *figures = roofline_point_figures(event, &event->points[i]);
        g_autofree char *name = roofline_point_name(&event->points[i]);
        double y = svg->y + LEGEND_PITCH / 2.0, x = SVG_MARGIN + 3 * RADIUS;
        draw_marker(svg, SVG_MARGIN + RADIUS, y, i);
        svg_text(svg, x, y, (TextFormat){SVG_FONT, COLOUR_INK}, figures);
        svg_text(svg, x + FIGURES_WIDTH, y, (TextFormat){SVG_FONT, COLOUR_INK}, name);
        svg->y += LEGEND_PITCH;
    }
    svg->y += RADIUS;
    svg_caption(svg, caption);
}

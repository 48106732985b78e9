/* The timeline of a program's streams as SVG: a lane for each stream, and a bar for each piece of
 * work. */
#include <math.h>

#include "view/speed/timeline.h"

enum {
    LANE_HEIGHT = 34,
    BAR_HEIGHT = 26,
    SMALL_FONT = 12,
    MOST_LANES = 40,
    MOST_IN_LEGEND = 12,
    LEGEND_HEIGHT = 22,
};

typedef struct {
    Svg *svg;
    const Timeline *timeline;
    double left, top, scale; /* the last in pixels for a second */
    guint n_lanes;
} Plot;

/* Work of one row that is too close to tell apart becomes one bar. */
typedef struct {
    guint row;
    double from, to; /* in pixels; equal while there is none */
} Bar;

static void draw_bar(const Plot *plot, guint lane, const Bar *bar)
{
    enum { PADDING = 4 };
    if (bar->to == bar->from)
        return;
    double width = bar->to - bar->from, y = plot->top + lane * LANE_HEIGHT + LANE_HEIGHT / 2.0;
    /* A small gap tells two neighbours of one colour apart. */
    svg_rectangle(plot->svg, bar->from, y - BAR_HEIGHT / 2.0,
                  width > PADDING ? width - 1 : MAX(width, 1), BAR_HEIGHT,
                  timeline_colour(bar->row));
    const char *name = g_array_index(plot->timeline->rows, TimelineRow, bar->row).name;
    if (svg_text_width(name, SMALL_FONT) + PADDING <= width)
        svg_text(plot->svg, bar->from + width / 2, y,
                 (TextFormat){SMALL_FONT, COLOUR_INK, ANCHOR_MIDDLE}, name);
}

static void draw_bars(const Plot *plot)
{
    const Timeline *timeline = plot->timeline;
    g_autofree Bar *open = g_new0(Bar, plot->n_lanes);
    for (guint i = 0; i < timeline->event->n_calls; i++) {
        const TimedCall *call = &timeline->event->calls[i];
        guint lane = timeline_lane_of(timeline, call);
        if (lane >= plot->n_lanes)
            continue;
        Bar bar = {g_array_index(timeline->row_of, guint, i),
                   plot->left + (call->work.start - timeline->start) * plot->scale,
                   plot->left + (call->work.end - timeline->start) * plot->scale};
        if (open[lane].to > open[lane].from && bar.to - open[lane].from < 2) {
            open[lane].row = MIN(open[lane].row, bar.row);
            open[lane].to = bar.to;
            continue;
        }
        draw_bar(plot, lane, &open[lane]);
        open[lane] = bar;
    }
    for (guint lane = 0; lane < plot->n_lanes; lane++)
        draw_bar(plot, lane, &open[lane]);
}

static void draw_axis(const Plot *plot)
{
    enum { MOST_TICKS = 8 };
    double seconds = plot->timeline->end - plot->timeline->start;
    double step = pow(10, floor(log10(seconds / MOST_TICKS)));
    step *= seconds / step <= 2 * MOST_TICKS ? 2 : seconds / step <= 5 * MOST_TICKS ? 5 : 10;
    double height = plot->n_lanes * LANE_HEIGHT;
    for (int tick = 0; tick * step <= seconds; tick++) {
        double x = plot->left + tick * step * plot->scale;
        g_autofree char *label = tick > 0 ? seconds_text(tick * step) : g_strdup("0");
        svg_rectangle(plot->svg, x, plot->top, 1, height + 4, COLOUR_BLANK);
        svg_text(plot->svg, x, plot->top + height + SVG_FONT,
                 (TextFormat){SMALL_FONT, COLOUR_FAINT_INK, ANCHOR_MIDDLE}, label);
    }
}

static void draw_legend(Svg *svg, const Timeline *timeline)
{
    for (guint i = 0; i < MIN(timeline->rows->len, MOST_IN_LEGEND); i++) {
        const TimelineRow *row = &g_array_index(timeline->rows, TimelineRow, i);
        g_autofree char *time = seconds_text(row->seconds);
        g_autofree char *text = g_strdup_printf("%s: %s in %u call%s", row->name, time, row->count,
                                                row->count == 1 ? "" : "s");
        svg_rectangle(svg, SVG_MARGIN, svg->y, SVG_FONT, SVG_FONT, timeline_colour(i));
        svg_text(svg, SVG_MARGIN + 1.5 * SVG_FONT, svg->y + SVG_FONT / 2.0,
                 (TextFormat){SVG_FONT, COLOUR_INK}, text);
        svg->y += LEGEND_HEIGHT;
    }
}

void draw_timeline(Svg *svg, const TimelineEvent *event)
{
    g_auto(Timeline) timeline = timeline_make(event);
    g_autofree char *heading = timeline_heading(&timeline), *model = model_text(&event->model);
    svg_title(svg, heading);
    if (event->n_calls == 0)
        return;
    Plot plot = {svg, &timeline, .top = svg->y, .n_lanes = MIN(timeline.lanes->len, MOST_LANES)};
    for (guint lane = 0; lane < plot.n_lanes; lane++) {
        g_autofree char *name = timeline_lane_name(&timeline, lane);
        svg_text(svg, SVG_MARGIN, plot.top + (lane + 0.5) * LANE_HEIGHT,
                 (TextFormat){SVG_FONT, COLOUR_INK}, name);
        plot.left = MAX(plot.left, SVG_MARGIN + svg_text_width(name, SVG_FONT) + SVG_FONT);
    }
    plot.scale = (SVG_WIDTH - SVG_MARGIN - plot.left) / (timeline.end - timeline.start);
    draw_axis(&plot);
    draw_bars(&plot);
    svg->y += plot.n_lanes * LANE_HEIGHT + 2.5 * SVG_FONT;
    draw_legend(svg, &timeline);
    g_autofree char *caption = g_strdup_printf(
        "%sHost code counts as no time (%s).",
        timeline.lanes->len > plot.n_lanes ? "Only the first streams are drawn. " : "", model);
    svg_caption(svg, caption);
}

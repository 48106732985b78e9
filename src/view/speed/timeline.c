/* A whole program's estimated times: a table of its kernels and copies, and its streams' timeline.
 */
#include "view/speed/timeline.h"

#include <string.h>

#include "base/words.h"

enum { MOST_ROWS = 10, MOST_LANES = 8, NAME_WIDTH = 27 };

static const struct {
    const char *id, *name;
} kinds[] = {[WORK_KERNEL] = {"kernel"},
             [WORK_LIBRARY] = {"library"},
             [WORK_MEMSET] = {"memset", "memset"},
             [WORK_COPY_TO_DEVICE] = {"copy-to-device", "copy to device"},
             [WORK_COPY_TO_HOST] = {"copy-to-host", "copy to host"},
             [WORK_COPY_WITHIN_DEVICE] = {"copy-within-device", "copy within device"},
             [WORK_COPY_BETWEEN_DEVICES] = {"copy-between-devices", "copy between devices"},
             [WORK_COPY_WITHIN_HOST] = {"copy-within-host", "copy within host"}};

static double seconds_of(const TimedCall *call)
{
    return call->work.end - call->work.start;
}

static char *name_of(const TimedCall *call)
{
    const char *name = kinds[call->work.kind].name;
    return g_strconcat(name != NULL ? name : call->name, call->work.is_pageable ? ", pageable" : "",
                       NULL);
}

static void row_clear(gpointer row)
{
    g_free(((TimelineRow *)row)->name);
}

static int longest_first(gconstpointer a, gconstpointer b)
{
    const TimelineRow *one = a, *other = b;
    return one->seconds != other->seconds ? (one->seconds < other->seconds ? 1 : -1)
                                          : strcmp(one->name, other->name);
}

static void add_rows(Timeline *timeline)
{
    const TimelineEvent *event = timeline->event;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (const TimedCall *call = event->calls; call < event->calls + event->n_calls; call++) {
        g_autofree char *name = name_of(call);
        gpointer index = GUINT_TO_POINTER(timeline->rows->len);
        if (!g_hash_table_lookup_extended(by_name, name, NULL, &index)) {
            g_hash_table_insert(by_name, name, index = GUINT_TO_POINTER(timeline->rows->len));
            TimelineRow row = {g_steal_pointer(&name), call};
            g_array_append_val(timeline->rows, row);
        }
        TimelineRow *row = &g_array_index(timeline->rows, TimelineRow, GPOINTER_TO_UINT(index));
        row->longest = seconds_of(call) > seconds_of(row->longest) ? call : row->longest;
        row->count++;
        row->seconds += seconds_of(call);
        row->bytes += (double)call->work.bytes;
    }
    g_array_sort(timeline->rows, longest_first);
    for (guint i = 0; i < timeline->rows->len; i++)
        g_hash_table_insert(by_name, g_array_index(timeline->rows, TimelineRow, i).name,
                            GUINT_TO_POINTER(i));
    for (guint i = 0; i < event->n_calls; i++) {
        g_autofree char *name = name_of(&event->calls[i]);
        guint index = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, name));
        g_array_append_val(timeline->row_of, index);
    }
}

static int compare_lanes(gconstpointer a, gconstpointer b)
{
    const TimelineLane *one = a, *other = b;
    return one->device != other->device
               ? (one->device > other->device ? 1 : -1)
               : (one->stream > other->stream) - (one->stream < other->stream);
}

static void add_lanes(Timeline *timeline)
{
    GArray *lanes = timeline->lanes;
    for (guint i = 0; i < timeline->event->n_calls; i++) {
        const TimedWork *work = &timeline->event->calls[i].work;
        TimelineLane lane = {work->device, work->stream};
        g_array_append_val(lanes, lane);
        timeline->has_devices |= work->device > 0;
    }
    g_array_sort(lanes, compare_lanes);
    guint kept = 0;
    TimelineLane *all = (TimelineLane *)lanes->data;
    for (guint i = 0; i < lanes->len; i++)
        if (kept == 0 || compare_lanes(&all[kept - 1], &all[i]) != 0)
            all[kept++] = all[i];
    g_array_set_size(lanes, kept);
}

Timeline timeline_make(const TimelineEvent *event)
{
    Timeline timeline = {event, g_array_new(FALSE, FALSE, sizeof(TimelineRow)),
                         g_array_new(FALSE, FALSE, sizeof(guint)),
                         g_array_new(FALSE, FALSE, sizeof(TimelineLane))};
    g_array_set_clear_func(timeline.rows, row_clear);
    for (guint i = 0; i < event->n_calls; i++) {
        const TimedWork *work = &event->calls[i].work;
        timeline.start = i == 0 ? work->start : MIN(timeline.start, work->start);
        timeline.end = MAX(timeline.end, work->end);
        timeline.busy += work->end - work->start;
    }
    add_rows(&timeline);
    add_lanes(&timeline);
    return timeline;
}

void timeline_clear(Timeline *timeline)
{
    g_array_unref(timeline->rows);
    g_array_unref(timeline->row_of);
    g_array_unref(timeline->lanes);
}

Colour timeline_colour(guint row)
{
    enum { COLOURED_ROWS = 5, GREY = 0xbbbbbb };
    return row < COLOURED_ROWS ? fill_colour(row) : GREY;
}

guint timeline_lane_of(const Timeline *timeline, const TimedCall *call)
{
    guint index = 0;
    g_array_binary_search(timeline->lanes, &(TimelineLane){call->work.device, call->work.stream},
                          compare_lanes, &index);
    return index;
}

char *timeline_lane_name(const Timeline *timeline, guint lane)
{
    const TimelineLane *own = &g_array_index(timeline->lanes, TimelineLane, lane);
    g_autofree char *stream =
        own->stream == 0 ? g_strdup("default stream") : g_strdup_printf("stream %u", own->stream);
    return timeline->has_devices ? g_strdup_printf("GPU %u, %s", own->device, stream)
                                 : g_steal_pointer(&stream);
}

char *timeline_heading(const Timeline *timeline)
{
    const TimelineEvent *event = timeline->event;
    g_autofree char *subject = g_path_get_basename(event->subject);
    g_autofree char *time = seconds_text(timeline->end - timeline->start);
    return event->n_calls == 0
               ? g_strdup_printf("%s gave the GPU no work", subject)
               : g_strdup_printf("%s: an estimated %s on %s", subject, time, event->model.gpu_name);
}

static char *remark_on(const TimelineRow *row)
{
    const TimedWork *work = &row->longest->work;
    if (work->kind == WORK_KERNEL && !work->is_rough)
        return g_strdup(bound_label(work->bound));
    if (work->is_rough)
        return g_strdup("a rough guess");
    g_autofree char *bytes = g_format_size((guint64)row->bytes);
    g_autofree char *rate = rate_text(row->bytes / row->seconds, "B/s");
    return g_strdup_printf("%s, %s", bytes, rate);
}

static gboolean shows_lanes(const Timeline *timeline)
{
    return timeline->lanes->len > 1 || timeline->event->shows_lanes;
}

static char letter_of(guint row)
{
    return row < MOST_ROWS ? (char)('A' + row) : '+';
}

static void text_table(Terminal *terminal, const Timeline *timeline)
{
    const GArray *rows = timeline->rows;
    terminal_print(terminal, STYLE_DIM, "%*s %5s %9s %6s  %s\n", NAME_WIDTH + 2, "", "share",
                   "time", "calls", "bound by, or bytes");
    for (guint i = 0; i < MIN(rows->len, MOST_ROWS); i++) {
        const TimelineRow *row = &g_array_index(rows, TimelineRow, i);
        g_autofree char *time = seconds_text(row->seconds), *remark = remark_on(row);
        terminal_print(terminal, STYLE_BOLD, "%c ", shows_lanes(timeline) ? letter_of(i) : ' ');
        terminal_flow(terminal, STYLE_PLAIN, 4, row->name);
        if (terminal->column > NAME_WIDTH + 2)
            terminal_end_line(terminal);
        terminal_move_to(terminal, NAME_WIDTH + 2);
        terminal_print(terminal, STYLE_PLAIN, " %4.0f%% %9s %6u  ",
                       100 * row->seconds / timeline->busy, time, row->count);
        terminal_clip(terminal, STYLE_PLAIN, remark);
        terminal_end_line(terminal);
    }
    if (rows->len > MOST_ROWS)
        terminal_print(terminal, STYLE_DIM, "+ %u more\n", rows->len - MOST_ROWS);
}

/* Each column shows the row that takes most of its time. */
static void text_stream(Terminal *terminal, const Timeline *timeline, guint lane, int columns)
{
    enum { KINDS = MOST_ROWS + 1 };
    g_autofree double *covered = g_new0(double, (gsize)columns *KINDS);
    double scale = columns / (timeline->end - timeline->start);
    for (guint i = 0; i < timeline->event->n_calls; i++) {
        const TimedCall *call = &timeline->event->calls[i];
        if (timeline_lane_of(timeline, call) != lane)
            continue;
        double from = (call->work.start - timeline->start) * scale;
        double to = (call->work.end - timeline->start) * scale;
        guint row = MIN(g_array_index(timeline->row_of, guint, i), MOST_ROWS);
        for (int column = (int)from; column < columns && column < to; column++)
            covered[column * KINDS + (int)row] += MIN(to, column + 1) - MAX(from, column);
    }
    for (int column = 0; column < columns; column++) {
        const double *own = &covered[column * KINDS];
        guint most = 0;
        for (guint row = 1; row < KINDS; row++)
            most = own[row] > own[most] ? row : most;
        if (own[most] > 1e-6)
            terminal_paint(terminal, COLOUR_INK, timeline_colour(most),
                           (char[]){letter_of(most), 0});
        else
            terminal_print(terminal, STYLE_DIM, ".");
    }
    terminal_end_line(terminal);
}

static void text_streams(Terminal *terminal, const Timeline *timeline)
{
    enum { FEWEST_COLUMNS = 10 };
    guint count = MIN(timeline->lanes->len, MOST_LANES);
    int margin = 0;
    for (guint lane = 0; lane < count; lane++) {
        g_autofree char *name = timeline_lane_name(timeline, lane);
        margin = MAX(margin, text_width(name) + 1);
    }
    for (guint lane = 0; lane < count; lane++) {
        g_autofree char *name = timeline_lane_name(timeline, lane);
        terminal_print(terminal, STYLE_PLAIN, "%-*s", margin, name);
        text_stream(terminal, timeline, lane, MAX(terminal->width - margin - 1, FEWEST_COLUMNS));
    }
    if (timeline->lanes->len > count)
        terminal_print(terminal, STYLE_DIM, "... and %u more stream%s\n",
                       timeline->lanes->len - count, plural(timeline->lanes->len - count));
}

void text_timeline(Terminal *terminal, const TimelineEvent *event)
{
    g_auto(Timeline) timeline = timeline_make(event);
    g_autofree char *heading = timeline_heading(&timeline), *model = model_text(&event->model);
    terminal_paragraph(terminal, STYLE_BOLD, 2, heading);
    if (event->n_calls == 0)
        return;
    text_table(terminal, &timeline);
    if (shows_lanes(&timeline))
        text_streams(terminal, &timeline);
    g_autofree char *busy = seconds_text(timeline.busy);
    g_autofree char *overlap = timeline.busy > 1.01 * (timeline.end - timeline.start)
                                   ? g_strdup_printf("Without overlap, it would take %s. ", busy)
                                   : g_strdup("");
    g_autofree char *note =
        g_strdup_printf("%s%sHost code counts as no time (%s).", overlap,
                        event->is_cut ? "The program's later work is left out. " : "", model);
    terminal_paragraph(terminal, STYLE_DIM, 0, note);
}

static void set_row(json_t *object, const TimelineRow *row)
{
    const TimedWork *work = &row->longest->work;
    set_text(object, "name", row->name);
    set_text(object, "kind", kinds[work->kind].id);
    set_count(object, "calls", row->count);
    set_real(object, "seconds", row->seconds);
    set_count(object, "bytes", (guint64)row->bytes);
    set_boolean(object, "rough", work->is_rough);
    if (work->kind == WORK_KERNEL && !work->is_rough)
        set_text(object, "bound", bound_name(work->bound));
}

void encode_timeline(json_t *object, const TimelineEvent *event)
{
    g_auto(Timeline) timeline = timeline_make(event);
    set_text(object, "subject", event->subject);
    set_model(object, &event->model);
    set_real(object, "seconds", timeline.end - timeline.start);
    set_real(object, "busy_seconds", timeline.busy);
    set_boolean(object, "complete", !event->is_cut);
    json_t *rows = add_array(object, "rows"), *calls = add_array(object, "calls");
    for (guint i = 0; i < timeline.rows->len; i++)
        set_row(append_object(rows), &g_array_index(timeline.rows, TimelineRow, i));
    for (guint i = 0; i < event->n_calls; i++) {
        const TimedCall *call = &event->calls[i];
        json_t *each = append_object(calls);
        set_count(each, "row", g_array_index(timeline.row_of, guint, i));
        set_place(each, call->place);
        set_count(each, "device", call->work.device);
        set_count(each, "stream", call->work.stream);
        set_real(each, "start", call->work.start - timeline.start);
        set_real(each, "end", call->work.end - timeline.start);
    }
}

/* A launch's source, with what each line costs beside it. */
#include <string.h>

#include "base/words.h"
#include "view/speed/speed.h"

enum { NUMBER_WIDTH = 4, TIME_WIDTH = 4, HEADING_LINES = 2, FEWEST_ROWS = 6 };

typedef struct {
    double cost, requests; /* the cell is their quotient; with no requests, it is empty */
    gboolean is_wasteful;
} Cell;

static Cell per_request(guint64 cost, guint64 requests, guint64 excess)
{
    return (Cell){(double)cost, (double)requests, excess > 0 && 3 * excess >= cost};
}

static Cell lanes_cell(const guint64 *counts)
{
    guint64 active = counts[COUNTER_THREAD_INSTRUCTIONS], all = 32 * counts[COUNTER_INSTRUCTIONS];
    return (Cell){(double)active, (double)counts[COUNTER_INSTRUCTIONS], 3 * active <= 2 * all};
}

static Cell loads_cell(const guint64 *counts)
{
    return per_request(counts[COUNTER_GLOBAL_LOAD_SECTORS], counts[COUNTER_GLOBAL_LOAD_REQUESTS],
                       counts[COUNTER_GLOBAL_LOAD_EXCESS]);
}

static Cell stores_cell(const guint64 *counts)
{
    return per_request(counts[COUNTER_GLOBAL_STORE_SECTORS], counts[COUNTER_GLOBAL_STORE_REQUESTS],
                       counts[COUNTER_GLOBAL_STORE_EXCESS]);
}

static Cell banks_cell(const guint64 *counts)
{
    guint64 conflicts = counts[COUNTER_BANK_CONFLICTS];
    return (Cell){
        (double)conflicts,
        (double)(counts[COUNTER_SHARED_LOAD_REQUESTS] + counts[COUNTER_SHARED_STORE_REQUESTS]),
        3 * conflicts >
            counts[COUNTER_SHARED_LOAD_WAVEFRONTS] + counts[COUNTER_SHARED_STORE_WAVEFRONTS]};
}

static Cell atomics_cell(const guint64 *counts)
{
    guint64 requests =
        counts[COUNTER_GLOBAL_ATOMIC_REQUESTS] + counts[COUNTER_SHARED_ATOMIC_REQUESTS];
    guint64 conflicts = counts[COUNTER_ATOMIC_CONFLICTS];
    return per_request(requests + conflicts, requests, conflicts);
}

static const struct {
    const char *top, *bottom;
    Cell (*cell)(const guint64 *counts);
} columns[] = {
    {"active", "lanes", lanes_cell},    {"sectors", "/load", loads_cell},
    {"sectors", "/store", stores_cell}, {"bank", "confl.", banks_cell},
    {"atomic", "rounds", atomics_cell},
};

/* With the place for a mark after it; 0 for a column that counted nothing. */
static int column_width(gsize column, const Profile *profile)
{
    if (columns[column].cell(profile->totals).requests == 0)
        return 0;
    return 1 + MAX(text_width(columns[column].top), text_width(columns[column].bottom));
}

/* The lines of a launch that is mostly overhead have no time worth showing. */
static int time_width(const ProfileReview *review)
{
    return review != NULL && !review->summary.is_mostly_overhead ? TIME_WIDTH + 1 : 0;
}

static double line_seconds(const ProfileReview *review, Place place)
{
    const LineCost *cost = review != NULL ? line_cost_find(review->line_costs, place) : NULL;
    return cost != NULL ? cost->seconds : 0;
}

static void text_headings(Terminal *terminal, const Profile *profile, const ProfileReview *review)
{
    for (int row = 0; row < HEADING_LINES; row++) {
        if (time_width(review) > 0)
            terminal_print(terminal, STYLE_BOLD, "%*s ", TIME_WIDTH, row == 0 ? "est." : "time");
        terminal_print(terminal, STYLE_BOLD, "%*s %5s", NUMBER_WIDTH, row == 0 ? "" : "line",
                       row == 0 ? "" : "instr");
        for (gsize column = 0; column < G_N_ELEMENTS(columns); column++)
            if (column_width(column, profile) > 0)
                terminal_print(terminal, STYLE_BOLD, "%*s", column_width(column, profile),
                               row == 0 ? columns[column].top : columns[column].bottom);
        terminal_end_line(terminal);
    }
}

/* Gives the column at which the source starts. `counts` is NULL for a line that did not run. */
static int text_cells(Terminal *terminal, const Profile *profile, const guint64 *counts)
{
    int edge = terminal->column + 6;
    g_autofree char *instructions = counts ? count_text(counts[COUNTER_INSTRUCTIONS]) : NULL;
    if (counts != NULL)
        terminal_print(terminal, STYLE_PLAIN, " %5s", instructions);
    for (gsize column = 0; column < G_N_ELEMENTS(columns); column++) {
        edge += column_width(column, profile);
        Cell cell = counts != NULL ? columns[column].cell(counts) : (Cell){0};
        if (cell.requests == 0)
            continue;
        g_autofree char *text = g_strdup_printf("%.1f", cell.cost / cell.requests);
        terminal_move_to(terminal, edge - text_width(text));
        terminal_print(terminal, cell.is_wasteful ? STYLE_WARNING : STYLE_PLAIN, "%s%s", text,
                       cell.is_wasteful ? "!" : "");
    }
    return edge + 2;
}

/* Indentation is halved, to leave room for the code. */
static void text_row(Terminal *terminal, const Profile *profile, const ProfileReview *review,
                     Place place, const guint64 *counts)
{
    double percent = time_width(review) > 0
                         ? 100 * line_seconds(review, place) / review->summary.member.seconds
                         : 0;
    if (percent >= 0.5)
        terminal_print(terminal, STYLE_BOLD, "%*.0f%%", TIME_WIDTH - 1, percent);
    terminal_move_to(terminal, time_width(review));
    terminal_print(terminal, STYLE_DIM, "%*d", NUMBER_WIDTH, place.line);
    int start = text_cells(terminal, profile, counts);
    g_autofree char *source = source_store_line(terminal->sources, place);
    if (source != NULL && start + 8 < terminal->width) {
        g_autofree char *indent = g_strndup(source, strspn(source, " \t"));
        if (*g_strstrip(source) != '\0')
            terminal_move_to(terminal, start + MIN(text_width(indent) / 2, 10));
        terminal_clip(terminal, counts != NULL ? STYLE_CODE : STYLE_DIM, source);
    }
    terminal_end_line(terminal);
}

/* The lines with a bottleneck come first, then those that take a notable share of the time, then
 * those that access memory, then the busiest. */
static double importance(const LineCounters *line, const ProfileReview *review)
{
    for (guint i = 0; review != NULL && i < review->n_worst; i++)
        if (same_line(review->worst[i].place, line->place))
            return G_MAXDOUBLE;
    double seconds = line_seconds(review, line->place), requests = 0;
    if (time_width(review) > 0 && seconds >= 0.02 * review->summary.member.seconds)
        return G_MAXDOUBLE / 2 * (seconds / review->summary.member.seconds);
    for (gsize column = 1; column < G_N_ELEMENTS(columns); column++)
        requests += columns[column].cell(line->counts).requests;
    return requests * 1e6 + (double)line->counts[COUNTER_INSTRUCTIONS];
}

static int by_importance(gconstpointer a, gconstpointer b, gpointer review)
{
    double one = importance(*(LineCounters *const *)a, review),
           other = importance(*(LineCounters *const *)b, review);
    return (one < other) - (one > other);
}

static int by_position(gconstpointer a, gconstpointer b)
{
    const LineCounters *one = *(LineCounters *const *)a, *other = *(LineCounters *const *)b;
    return (one > other) - (one < other);
}

/* With room, the lines between those that ran are shown too. Without, only those that matter most.
 */
static void text_rows(Terminal *terminal, const Profile *profile, const ProfileReview *review,
                      guint room)
{
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0; i < profile->lines->len; i++)
        if (g_array_index(profile->lines, LineCounters, i).place.line > 0)
            g_ptr_array_add(shown, &g_array_index(profile->lines, LineCounters, i));
    guint ran = shown->len;
    if (ran == 0)
        return;
    Place first = ((LineCounters *)shown->pdata[0])->place,
          last = ((LineCounters *)shown->pdata[ran - 1])->place, next = first;
    gboolean whole = first.file == last.file && (guint)(last.line - first.line) < room;
    if (ran > room) {
        g_ptr_array_sort_with_data(shown, by_importance, (gpointer)review);
        g_ptr_array_set_size(shown, (gint)room - 1);
        g_ptr_array_sort(shown, by_position);
    }
    for (guint i = 0; i < shown->len; i++, next.line++) {
        const LineCounters *line = shown->pdata[i];
        for (; whole && next.line < line->place.line; next.line++)
            text_row(terminal, profile, review, next, NULL);
        if (line->place.file != next.file)
            terminal_paragraph(terminal, STYLE_DIM, 0, line->place.file);
        next = line->place;
        text_row(terminal, profile, review, line->place, line->counts);
    }
    if (shown->len < ran)
        terminal_print(terminal, STYLE_DIM, "%*s and %u cheaper lines\n",
                       time_width(review) + NUMBER_WIDTH, "...", ran - shown->len);
}

static void append_total(GString *text, guint64 count, const char *noun)
{
    g_autofree char *number = count_text(count);
    if (count > 0)
        g_string_append_printf(text, "%s%s %s%s", text->len > 0 ? ", " : "", number, noun,
                               plural(count));
}

static void append_bytes(GString *text, const char *before, guint64 bytes, const char *after)
{
    g_autofree char *size = g_format_size(bytes);
    if (bytes > 0)
        g_string_append_printf(text, "%s %s %s. ", before, size, after);
}

static void text_totals(Terminal *terminal, const Profile *profile, const ProfileReview *review)
{
    const guint64 *totals = profile->totals;
    terminal_print(terminal, STYLE_BOLD, "%*s", time_width(review) + NUMBER_WIDTH, "all");
    text_cells(terminal, profile, totals);
    terminal_end_line(terminal);
    g_autoptr(GString) text = g_string_new(NULL);
    append_total(text, totals[COUNTER_GLOBAL_LOAD_REQUESTS], "global load");
    append_total(text, totals[COUNTER_GLOBAL_STORE_REQUESTS], "global store");
    append_total(text, totals[COUNTER_GLOBAL_ATOMIC_REQUESTS], "global atomic");
    append_total(text, totals[COUNTER_SHARED_LOAD_REQUESTS], "shared load");
    append_total(text, totals[COUNTER_SHARED_STORE_REQUESTS], "shared store");
    append_total(text, totals[COUNTER_SHARED_ATOMIC_REQUESTS], "shared atomic");
    append_total(text, totals[COUNTER_TEXTURE_REQUESTS], "texture read");
    append_total(text, totals[COUNTER_SURFACE_REQUESTS], "surface request");
    append_total(text, totals[COUNTER_BARRIERS], "barrier");
    append_total(text, totals[COUNTER_GRID_BARRIERS], "grid barrier");
    append_total(text, totals[COUNTER_CHILD_LAUNCHES], "child grid");
    if (text->len > 0)
        g_string_append(g_string_prepend(text, "Warps made "), ". ");
    append_bytes(text, "Bulk copies read", totals[COUNTER_BULK_LOAD_BYTES], "of global memory");
    append_bytes(text, "Bulk copies wrote", totals[COUNTER_BULK_STORE_BYTES], "of global memory");
    append_bytes(text, "Blocks exchanged", totals[COUNTER_REMOTE_SHARED_BYTES],
                 "in their clusters");
    append_bytes(text, "wgmma read", totals[COUNTER_WGMMA_SHARED_BYTES], "of shared memory");
    if (review != NULL && review->is_sampled)
        g_string_append(text, "The counts are scaled up from a sample of the blocks.");
    if (text->len > 0)
        terminal_paragraph(terminal, STYLE_PLAIN, 0, g_strchomp(text->str));
}

void text_profile(Terminal *terminal, const Profile *profile, const ProfileReview *review)
{
    g_autoptr(Terminal) below = terminal_new_like(terminal);
    text_totals(below, profile, review);
    if (review != NULL)
        text_review(below, review);
    text_headings(terminal, profile, review);
    int room = SCREEN_LINES - (int)count_lines(terminal->text) - (int)count_lines(below->text);
    text_rows(terminal, profile, review, (guint)MAX(room, FEWEST_ROWS));
    terminal_append(terminal, below);
}

/* The lines that did not run, between two that did and that are less than a screen apart. */
static void set_other_lines(json_t *object, const Profile *profile)
{
    json_t *others = add_array(object, "other_lines");
    Place previous = {0};
    for (guint i = 0; i < profile->lines->len; i++) {
        Place place = g_array_index(profile->lines, LineCounters, i).place;
        gboolean is_near = previous.line > 0 && place.file == previous.file &&
                           place.line - previous.line < SCREEN_LINES;
        for (int line = previous.line + 1; is_near && line < place.line; line++)
            set_place(append_object(others), (Place){place.file, line, 0});
        previous = place;
    }
}

void set_profile(json_t *object, const Profile *profile, const ProfileReview *review)
{
    set_counters(add_object(object, "counters"), profile->totals);
    json_t *lines = add_array(object, "line_counters");
    for (guint i = 0; i < profile->lines->len; i++) {
        const LineCounters *line = &g_array_index(profile->lines, LineCounters, i);
        json_t *entry = append_object(lines);
        set_place(entry, line->place);
        set_counters(entry, line->counts);
        if (review != NULL)
            set_real(entry, "estimated_seconds", line_seconds(review, line->place));
    }
    set_other_lines(object, profile);
    if (review != NULL)
        set_review(object, review);
}

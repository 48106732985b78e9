/* The counters of a launch, in total and for each source line. */
#include "view/render.h"
#include "view/table.h"

enum { NO_COUNTER = COUNTER_COUNT };

/* A column of the table of lines is the sum of up to two counters. */
static const struct {
    const char *top, *bottom;
    int first, second;
} columns[] = {
    {"", "instr", COUNTER_INSTRUCTIONS, NO_COUNTER},
    {"global", "requests", COUNTER_GLOBAL_LOAD_REQUESTS, COUNTER_GLOBAL_STORE_REQUESTS},
    {"global", "sectors", COUNTER_GLOBAL_LOAD_SECTORS, COUNTER_GLOBAL_STORE_SECTORS},
    {"shared", "requests", COUNTER_SHARED_LOAD_REQUESTS, COUNTER_SHARED_STORE_REQUESTS},
    {"shared", "waves", COUNTER_SHARED_LOAD_WAVEFRONTS, COUNTER_SHARED_STORE_WAVEFRONTS},
    {"", "atomics", COUNTER_GLOBAL_ATOMIC_REQUESTS, COUNTER_SHARED_ATOMIC_REQUESTS},
    {"", "barriers", COUNTER_BARRIERS, NO_COUNTER},
    {"", "flops", COUNTER_FLOPS, NO_COUNTER},
    {"split", "branches", COUNTER_DIVERGENT_BRANCHES, NO_COUNTER},
};

static guint64 column_value(gsize column, const guint64 *counts)
{
    int second = columns[column].second;
    return counts[columns[column].first] + (second != NO_COUNTER ? counts[second] : 0);
}

/* At most five characters. */
static char *abbreviate(guint64 count)
{
    if (count < 100000)
        return count > 0 ? g_strdup_printf("%u", (guint)count) : g_strdup(".");
    const char *unit = "kMGTP";
    for (count = (count + 500) / 1000; count >= 10000 && unit[1] != '\0'; unit++)
        count = (count + 500) / 1000;
    return g_strdup_printf("%u%c", (guint)count, *unit);
}

/* 0 for a column that counted nothing. */
static int column_width(gsize column, const Profile *profile)
{
    if (column_value(column, profile->totals) == 0)
        return 0;
    return 1 + MAX(MAX(text_width(columns[column].top), text_width(columns[column].bottom)), 5);
}

static void text_line(Terminal *terminal, const Profile *profile, const LineCounters *line)
{
    terminal_print(terminal, STYLE_DIM, "%5d", line->place.line);
    for (gsize column = 0; column < G_N_ELEMENTS(columns); column++) {
        g_autofree char *count = abbreviate(column_value(column, line->counts));
        if (column_width(column, profile) > 0)
            terminal_print(terminal, STYLE_PLAIN, "%*s", column_width(column, profile), count);
    }
    g_autofree char *source = source_line(line->place);
    if (source != NULL && terminal->column + 8 < terminal->width) {
        terminal_print(terminal, STYLE_PLAIN, "  ");
        terminal_clip(terminal, STYLE_CODE, g_strstrip(source));
    }
    terminal_end_line(terminal);
}

static void text_lines(Terminal *terminal, const Profile *profile)
{
    for (int row = 0; row < 2; row++) {
        int edge = 5;
        terminal_print(terminal, STYLE_BOLD, "%s", row == 0 ? "" : " line");
        for (gsize column = 0; column < G_N_ELEMENTS(columns); column++) {
            const char *heading = row == 0 ? columns[column].top : columns[column].bottom;
            edge += column_width(column, profile);
            if (column_width(column, profile) > 0 && *heading != '\0') {
                terminal_move_to(terminal, edge - text_width(heading));
                terminal_print(terminal, STYLE_BOLD, "%s", heading);
            }
        }
        terminal_end_line(terminal);
    }
    const LineCounters *lines = (const LineCounters *)profile->lines->data;
    for (guint i = 0; i < profile->lines->len; i++) {
        if (i > 0 && lines[i].place.file != lines[i - 1].place.file && lines[i].place.file != NULL)
            terminal_paragraph(terminal, STYLE_DIM, 0, lines[i].place.file);
        text_line(terminal, profile, &lines[i]);
    }
}

static void add_accesses(Table *table, const char *label, guint64 requests, guint64 cost,
                         const char *unit)
{
    if (requests == 0)
        return;
    table_add_row(table);
    table_add(table, STYLE_BOLD, "%-13s", label);
    table_add(table, STYLE_PLAIN, "%" G_GUINT64_FORMAT " requests", requests);
    table_add(table, STYLE_PLAIN, "%" G_GUINT64_FORMAT " %-10s", cost, unit);
    table_add(table, STYLE_PLAIN, "%.1f for each request", (double)cost / (double)requests);
}

/* Nothing, for a count of 0. */
static G_GNUC_PRINTF(4, 5) void text_total(Terminal *terminal, const char *label, guint64 count,
                                           const char *format, ...)
{
    if (count == 0)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *rest = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_print(terminal, STYLE_BOLD, "%-16s", label);
    terminal_print(terminal, STYLE_PLAIN, "%" G_GUINT64_FORMAT "%s\n", count, rest);
}

static void text_totals(Terminal *terminal, const guint64 *totals)
{
    g_autoptr(Table) table = table_new(0, 3);
    add_accesses(table, "global loads", totals[COUNTER_GLOBAL_LOAD_REQUESTS],
                 totals[COUNTER_GLOBAL_LOAD_SECTORS], "sectors");
    add_accesses(table, "global stores", totals[COUNTER_GLOBAL_STORE_REQUESTS],
                 totals[COUNTER_GLOBAL_STORE_SECTORS], "sectors");
    add_accesses(table, "shared loads", totals[COUNTER_SHARED_LOAD_REQUESTS],
                 totals[COUNTER_SHARED_LOAD_WAVEFRONTS], "wavefronts");
    add_accesses(table, "shared stores", totals[COUNTER_SHARED_STORE_REQUESTS],
                 totals[COUNTER_SHARED_STORE_WAVEFRONTS], "wavefronts");
    table_print(table, terminal);
    double lanes =
        (double)totals[COUNTER_THREAD_INSTRUCTIONS] / (double)MAX(totals[COUNTER_INSTRUCTIONS], 1);
    text_total(terminal, "instructions", totals[COUNTER_INSTRUCTIONS],
               ", with %.1f of a warp's 32 lanes active", lanes);
    text_total(terminal, "branches", totals[COUNTER_BRANCHES],
               ", of which %" G_GUINT64_FORMAT " split a warp", totals[COUNTER_DIVERGENT_BRANCHES]);
    text_total(terminal, "atomics",
               totals[COUNTER_GLOBAL_ATOMIC_REQUESTS] + totals[COUNTER_SHARED_ATOMIC_REQUESTS],
               " requests");
    text_total(terminal, "barriers", totals[COUNTER_BARRIERS], " arrivals of a warp");
    text_total(terminal, "flops", totals[COUNTER_FLOPS], "%s", "");
}

void text_profile(Terminal *terminal, const Profile *profile)
{
    terminal_print(terminal, STYLE_PLAIN, "\n");
    text_lines(terminal, profile);
    terminal_print(terminal, STYLE_PLAIN, "\n");
    text_totals(terminal, profile->totals);
}

void set_profile(json_t *object, const Profile *profile)
{
    json_t *totals = add_object(object, "counters"), *lines = add_array(object, "line_counters");
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        set_count(totals, counter_name(counter), profile->totals[counter]);
    for (guint i = 0; i < profile->lines->len; i++) {
        const LineCounters *line = &g_array_index(profile->lines, LineCounters, i);
        json_t *entry = append_object(lines);
        set_place(entry, line->place);
        for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
            set_count(entry, counter_name(counter), line->counts[counter]);
    }
}

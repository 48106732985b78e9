/* The table of a sweep. Its chart is an event of its own. */
#include "view/draw/table.h"
#include "view/speed/speed.h"

static void add_headings(Table *table, const SweepEvent *event)
{
    static const char *const timed[] = {"median", "spread", NULL};
    static const char *const counted[] = {"instr", "lanes", "sectors", "conflicts", NULL};
    table_add_row(table);
    table_add(table, STYLE_BOLD, "%s", event->subject);
    table_add(table, STYLE_BOLD, "launch");
    table_add(table, STYLE_BOLD, "occupancy");
    table_add(table, STYLE_BOLD, "limit");
    for (const char *const *each = event->on_gpu ? timed : counted; *each != NULL; each++)
        table_add(table, STYLE_BOLD, "%s", *each);
}

static char *sides_text(Dim3 size)
{
    return size.z > 1   ? g_strdup_printf("%ux%ux%u", size.x, size.y, size.z)
           : size.y > 1 ? g_strdup_printf("%ux%u", size.x, size.y)
                        : g_strdup_printf("%u", size.x);
}

static void add_counts(Table *table, const guint64 *totals)
{
    table_take(table, STYLE_PLAIN, count_text(totals[COUNTER_INSTRUCTIONS]));
    table_add(table, STYLE_PLAIN, "%.1f",
              (double)totals[COUNTER_THREAD_INSTRUCTIONS] /
                  (double)MAX(totals[COUNTER_INSTRUCTIONS], 1));
    table_take(
        table, STYLE_PLAIN,
        count_text(totals[COUNTER_GLOBAL_LOAD_SECTORS] + totals[COUNTER_GLOBAL_STORE_SECTORS]));
    table_take(table, STYLE_PLAIN, count_text(totals[COUNTER_BANK_CONFLICTS]));
}

static void add_row(Table *table, const SweepEvent *event, const SweepRow *row)
{
    table_add_row(table);
    table_add(table, row->problem != NULL ? STYLE_WARNING : STYLE_BOLD, "%s%" G_GINT64_FORMAT,
              row->problem != NULL ? "!" : "", row->value);
    if (!row->measured)
        return;
    g_autofree char *grid = sides_text(row->member.grid), *block = sides_text(row->member.block);
    const Timing *timing = &row->timing;
    table_add(table, STYLE_PLAIN, "%s, %s", grid, block);
    table_add(table, STYLE_PLAIN, "%.0f%%",
              100.0 * row->occupancy.warps / row->occupancy.most_warps);
    table_add(table, STYLE_PLAIN, "%s", occupancy_limit_label(&row->occupancy));
    if (!event->on_gpu) {
        add_counts(table, row->totals);
        return;
    }
    table_take(table, STYLE_PLAIN, seconds_text(timing->median));
    table_add(table, STYLE_PLAIN, "%.1f%%",
              100 * (timing->upper_quartile - timing->lower_quartile) / timing->median);
    if (row == event->fastest)
        table_add(table, STYLE_GOOD, "fastest");
}

/* Neighbouring rows with the same problem share a line. */
static void text_problems(Terminal *terminal, const SweepEvent *event)
{
    for (guint first = 0, last = 0; first < event->n_rows; first = ++last) {
        const char *problem = event->rows[first].problem;
        if (problem == NULL)
            continue;
        while (last + 1 < event->n_rows && g_strcmp0(event->rows[last + 1].problem, problem) == 0)
            last++;
        terminal_print(terminal, STYLE_WARNING, "!%" G_GINT64_FORMAT, event->rows[first].value);
        if (last > first)
            terminal_print(terminal, STYLE_WARNING, " to %" G_GINT64_FORMAT,
                           event->rows[last].value);
        terminal_print(terminal, STYLE_PLAIN, ": ");
        terminal_paragraph(terminal, STYLE_PLAIN, 2, problem);
    }
}

void text_sweep(Terminal *terminal, const SweepEvent *event)
{
    g_autoptr(Table) table = table_new(0, 2);
    add_headings(table, event);
    for (guint i = 0; i < event->n_rows; i++)
        add_row(table, event, &event->rows[i]);
    table_print(table, terminal);
    text_problems(terminal, event);
    if (event->suggests_kept_grid)
        terminal_paragraph(terminal, STYLE_PLAIN, 0,
                           "The grid was resized with the block. If each block has a row of its "
                           "own, add `keep grid` after the values.");
    for (guint i = 0; i < event->n_rows; i++) {
        if (!event->rows[i].is_only_sampled)
            continue;
        terminal_paragraph(terminal, STYLE_DIM, 0,
                           "Of a launch that is too large to run quickly, only a sample ran, and "
                           "nothing was checked. Sweep a smaller size to check the results.");
        break;
    }
    terminal_print(terminal, STYLE_PLAIN, "\n");
}

static void set_counted(json_t *object, const SweepRow *row)
{
    set_counters(add_object(object, "counters"), row->totals);
    set_boolean(object, "only_sampled", row->is_only_sampled);
    if (row->estimated_seconds > 0)
        set_real(object, "estimated_seconds", row->estimated_seconds);
}

void encode_sweep(json_t *object, const SweepEvent *event)
{
    set_text(object, "subject", event->subject);
    set_text(object, "backend", event->on_gpu ? "gpu" : "sim");
    json_t *rows = add_array(object, "rows");
    for (const SweepRow *row = event->rows; row < event->rows + event->n_rows; row++) {
        json_t *entry = append_object(rows);
        set_integer(entry, "value", row->value);
        set_text(entry, "problem", row->problem);
        if (!row->measured)
            continue;
        set_member(entry, &row->member);
        set_occupancy(entry, &row->occupancy);
        if (event->on_gpu)
            set_timing(entry, &row->timing);
        else
            set_counted(entry, row);
    }
    if (!event->on_gpu)
        set_model(object, &event->model);
    if (event->fastest != NULL)
        set_integer(object, "best", event->fastest->value);
}

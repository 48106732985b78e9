/* Where the stepper has stopped, and a value in each lane of a warp. */
#include "view/debugging/threads.h"
#include "view/draw/table.h"

enum { LANES = 32, MOST_VARIABLES = 8, CONTEXT_LINES = 1 };

static char *lane_cell(const LanesEvent *event, int lane)
{
    g_autofree char *value = reading_text(&event->readings[lane]);
    return g_strdup_printf(event->active >> lane & 1 ? "%s%s" : "%s(%s)",
                           lane == event->focus ? ">" : "", value);
}

static gboolean is_uniform(const LanesEvent *event, guint32 lanes)
{
    for (int lane = 0; lane < LANES; lane++)
        if ((lanes >> lane & 1) &&
            !readings_are_equal(&event->readings[lane], &event->readings[__builtin_ctz(lanes)]))
            return FALSE;
    return TRUE;
}

static Table *build_grid(const LanesEvent *event, int columns)
{
    Table *table = table_new(0, 2);
    for (int lane = 0; lane < __builtin_popcount(event->lanes); lane++) {
        if (lane % columns == 0) {
            table_add_row(table);
            table_add(table, STYLE_DIM, "  lane %2d:", lane);
        }
        table_take(table,
                   lane == event->focus        ? STYLE_BOLD
                   : event->active >> lane & 1 ? STYLE_PLAIN
                                               : STYLE_DIM,
                   lane_cell(event, lane));
    }
    return table;
}

void text_lanes(Terminal *terminal, const LanesEvent *event)
{
    g_autofree char *first = reading_text(&event->readings[0]);
    terminal_print(terminal, STYLE_BOLD, "%s", event->name);
    if (is_uniform(event, event->lanes)) {
        terminal_print(terminal, STYLE_PLAIN, " = %s", first);
        terminal_paragraph(terminal, STYLE_DIM, 2, " in every lane");
        return;
    }
    terminal_paragraph(terminal, STYLE_DIM, 2,
                       event->active != event->lanes ? "   (inactive lanes are in brackets)" : "");
    for (int columns = 8;; columns /= 2) {
        g_autoptr(Table) table = build_grid(event, columns);
        if (columns == 2 || table_fits(table, terminal)) {
            table_print(table, terminal);
            return;
        }
    }
}

/* On one line: the lane in focus, or else the active lanes. */
static void text_summary(Terminal *terminal, const LanesEvent *event)
{
    enum { LEADING = 4 };
    guint32 lanes = event->focus >= 0    ? 1u << event->focus
                    : event->active != 0 ? event->active
                                         : event->lanes;
    g_autoptr(GString) text = g_string_new(" =");
    if (is_uniform(event, lanes))
        lanes &= ~(lanes - 1);
    for (int shown = 0; lanes != 0; lanes &= lanes - 1, shown++) {
        g_autofree char *value = reading_text(&event->readings[__builtin_ctz(lanes)]);
        if (shown < LEADING || (lanes & (lanes - 1)) == 0)
            g_string_append_printf(text, "%s %s",
                                   shown > LEADING ? ", ..."
                                   : shown > 0     ? ","
                                                   : "",
                                   value);
    }
    terminal_print(terminal, STYLE_BOLD, "  %s", event->name);
    terminal_clip(terminal, STYLE_PLAIN, text->str);
    terminal_end_line(terminal);
}

static void text_position(Terminal *terminal, const StopEvent *event)
{
    static const char *const states[] = {"has not started; `step` runs up to it", "is before line",
                                         "is on line", "waits at the barrier on line",
                                         "has ended, on line"};
    g_autofree char *block = block_text(event->members, event->who);
    g_autofree char *thread = thread_text(event->members, event->who, &event->who);
    guint warp = event->who.thread / LANES;
    g_autofree char *who = event->is_thread
                               ? g_strdup_printf("%s (warp %u) of %s", thread, warp, block)
                               : g_strdup_printf("warp %u of %s", warp, block);
    gboolean is_inactive = event->is_thread && event->state == WARP_RUNNING &&
                           !(event->active >> event->who.thread % LANES & 1);
    g_autoptr(GString) state = g_string_new(NULL);
    g_string_printf(state, " %s",
                    is_inactive ? "is inactive; its warp is before line"
                    : event->finding != NULL && event->state == WARP_RUNNING
                        ? states[WARP_PAUSED]
                        : states[event->state]);
    if (event->state != WARP_UNSTARTED)
        g_string_append_printf(state, " %d, in %s", event->place.line, event->function);
    if (event->reason == STOP_BREAKPOINT)
        terminal_print(terminal, STYLE_WARNING, "breakpoint: ");
    terminal_flow(terminal, STYLE_BOLD, 2, who);
    terminal_paragraph(terminal, STYLE_PLAIN, 2, state->str);
}

static void text_listing(Terminal *terminal, Place place)
{
    for (int line = MAX(place.line - CONTEXT_LINES, 1); line <= place.line + CONTEXT_LINES;
         line++) {
        g_autofree char *text = source_store_line(terminal->sources, (Place){place.file, line, 0});
        if (text == NULL)
            continue;
        terminal_print(terminal, STYLE_BOLD, "%s", line == place.line ? ">" : " ");
        terminal_print(terminal, STYLE_DIM, "%4d | ", line);
        terminal_clip(terminal, line == place.line ? STYLE_CODE : STYLE_DIM, text);
        terminal_end_line(terminal);
    }
}

void text_stop(Terminal *terminal, const StopEvent *event)
{
    if (event->reason == STOP_END) {
        terminal_paragraph(
            terminal, STYLE_PLAIN, 0,
            "The launch has ended. `back` goes back into it, and `debug off` closes the stepper.");
        return;
    }
    if (event->finding != NULL)
        text_finding(terminal, event->finding);
    text_position(terminal, event);
    for (guint i = 0; i < event->n_callers; i++) {
        g_autofree char *text =
            g_strdup_printf("  called from line %d, in %s", event->callers[i].place.line,
                            event->callers[i].function);
        terminal_paragraph(terminal, STYLE_PLAIN, 4, text);
    }
    if (event->state != WARP_UNSTARTED && event->finding == NULL)
        text_listing(terminal, event->place);
    if (event->active != event->lanes && event->state != WARP_DONE) {
        terminal_print(terminal, STYLE_DIM, "  active lanes ");
        text_lane_mask(terminal, event->lanes, event->active);
        terminal_end_line(terminal);
    }
    /* Those of the innermost scopes come last, and change most. */
    guint first =
        event->is_whole ? 0 : event->n_variables - MIN(event->n_variables, MOST_VARIABLES);
    if (first > 0)
        terminal_print(terminal, STYLE_DIM, "  ... %u more, which `print NAME` shows\n", first);
    for (guint i = first; i < event->n_variables; i++)
        text_summary(terminal, &event->variables[i]);
    if (event->reason == STOP_START)
        terminal_paragraph(
            terminal, STYLE_DIM, 0,
            "Next, type step, next, continue or barrier. `debug off` closes the stepper.");
}

static void set_values(json_t *object, const LanesEvent *event)
{
    set_text(object, "name", event->name);
    json_t *values = add_array(object, "values");
    guint32 outside = 0;
    for (int lane = 0; lane < __builtin_popcount(event->lanes); lane++) {
        json_array_append_new(values, encode_reading(&event->readings[lane]));
        outside |= (guint32)(event->readings[lane].kind == READING_OUTSIDE) << lane;
    }
    if (outside != 0)
        json_object_set_new(object, "out_of_bounds", encode_lane_list(outside));
}

void encode_lanes(json_t *object, const LanesEvent *event)
{
    set_values(object, event);
    if (event->focus >= 0)
        set_integer(object, "focus", event->focus);
    json_object_set_new(object, "active", encode_lane_list(event->active));
}

void encode_stop(json_t *object, const StopEvent *event)
{
    static const char *const reasons[] = {
#define X(id, name) name,
        STOP_REASONS(X)
#undef X
    };
    static const char *const states[] = {"unstarted", "running", "paused", "barrier", "ended"};
    set_text(object, "reason", reasons[event->reason]);
    if (event->reason == STOP_END)
        return;
    set_who(object, event->members, event->who);
    set_integer(object, "warp", event->who.thread / LANES);
    if (!event->is_thread)
        json_object_del(object, "thread");
    set_text(object, "state", states[event->state]);
    set_place(object, event->place);
    json_t *listing = add_array(object, "listing");
    for (int line = MAX(event->place.line - CONTEXT_LINES, 1);
         event->place.file != NULL && line <= event->place.line + CONTEXT_LINES; line++)
        set_place(append_object(listing), (Place){event->place.file, line, 0});
    set_text(object, "function", event->function);
    json_t *callers = event->n_callers > 0 ? add_array(object, "callers") : NULL;
    for (guint i = 0; i < event->n_callers; i++) {
        json_t *caller = append_object(callers);
        set_text(caller, "function", event->callers[i].function);
        set_place(caller, event->callers[i].place);
    }
    set_launches(object, event->members);
    json_object_set_new(object, "lanes", encode_lane_list(event->lanes));
    json_object_set_new(object, "active", encode_lane_list(event->active));
    json_t *variables = add_array(object, "variables");
    for (guint i = 0; i < event->n_variables; i++)
        set_values(append_object(variables), &event->variables[i]);
    g_autoptr(GPtrArray) findings = g_ptr_array_new();
    if (event->finding != NULL)
        g_ptr_array_add(findings, (gpointer)event->finding);
    set_findings(object, findings);
}

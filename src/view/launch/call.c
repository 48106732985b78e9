/* A whole program's calls: the lines of its timeline, and what was found in them. */
#include "view/render.h"

enum { FUNCTION_COLUMN = 18, SUMMARY_COLUMN = 42 };

static void text_summary(Terminal *terminal, const CallEvent *event)
{
    if (event->place.file != NULL) {
        g_autofree char *file = g_path_get_basename(event->place.file);
        terminal_print(terminal, STYLE_DIM, "%s:%d ", file, event->place.line);
    }
    terminal_move_to(terminal, FUNCTION_COLUMN);
    terminal_print(terminal, STYLE_BOLD, "%s ", event->function);
    if (event->summary[0] != '\0')
        terminal_move_to(terminal, SUMMARY_COLUMN);
    terminal_flow(terminal, STYLE_PLAIN, SUMMARY_COLUMN, event->summary);
    terminal_end_line(terminal);
}

void text_call(Terminal *terminal, const CallEvent *event)
{
    if (event->summary != NULL)
        text_summary(terminal, event);
    for (guint i = 0; i < event->findings->len; i++) {
        terminal_print(terminal, STYLE_PLAIN, "\n");
        text_finding(terminal, event->findings->pdata[i]);
    }
}

void encode_call(json_t *object, const CallEvent *event)
{
    set_text(object, "function", event->function);
    set_place(object, event->place);
    set_text(object, "summary", event->summary);
    if (event->bytes > 0)
        set_count(object, "bytes", event->bytes);
    set_findings(object, event->findings);
}

/* How a whole program that ran at the prompt ended. */
#include <string.h>

#include "view/render.h"

enum { KEPT_AT_EACH_END = 9, MOST_FINDINGS = 3 };

static void text_stream(Terminal *terminal, const GString *stream)
{
    const char *end = stream->str + stream->len;
    int total = stream->len > 0 && end[-1] != '\n';
    for (const char *c = stream->str; c < end; c++)
        total += *c == '\n';
    int hidden = total > 2 * KEPT_AT_EACH_END + 1 ? total - 2 * KEPT_AT_EACH_END : 0;
    const char *line = stream->str;
    for (int number = 0; number < total; number++) {
        const char *stop = memchr(line, '\n', (gsize)(end - line));
        stop = stop != NULL ? stop + 1 : end;
        if (number == KEPT_AT_EACH_END && hidden > 0)
            terminal_print(terminal, STYLE_DIM, "... %d more lines", hidden);
        if (number < KEPT_AT_EACH_END || number >= KEPT_AT_EACH_END + hidden)
            terminal_write(terminal, STYLE_PLAIN, line, (gsize)(stop - line));
        terminal_end_line(terminal);
        line = stop;
    }
}

void text_program_faults(Terminal *terminal, const ProgramEvent *event)
{
    text_stream(terminal, event->errors);
    guint count = event->findings->len;
    for (guint i = 0; i < MIN(count, MOST_FINDINGS); i++)
        text_finding(terminal, event->findings->pdata[i]);
    if (count > MOST_FINDINGS)
        terminal_print(terminal, STYLE_DIM, "... and %u more", count - MOST_FINDINGS);
    terminal_end_line(terminal);
}

void text_program(Terminal *terminal, const ProgramEvent *event)
{
    text_stream(terminal, event->output);
    text_program_faults(terminal, event);
    if (event->crash != NULL)
        terminal_paragraph(terminal, STYLE_BAD, 0, event->crash);
    else if (event->status != 0)
        terminal_print(terminal, STYLE_BAD, "The program ended with status %d.", event->status);
    terminal_end_line(terminal);
    if (event->note != NULL)
        terminal_paragraph(terminal, STYLE_DIM, 0, event->note);
}

void encode_program(json_t *object, const ProgramEvent *event)
{
    set_text(object, "file", event->file);
    set_text(object, "backend", event->on_gpu ? "gpu" : "sim");
    set_integer(object, "status", event->status);
    set_bytes(object, "output", event->output->str, event->output->len);
    set_bytes(object, "errors", event->errors->str, event->errors->len);
    set_text(object, "crash", event->crash);
    set_text(object, "note", event->note);
    set_findings(object, event->findings);
}

#include "exec/long-run.h"

#include "base/words.h"

enum { FIRST_NOTE_SECONDS = 10, NOTE_FACTOR = 3 };

void long_run_clear(LongRun *run)
{
    if (run->line.is_counted)
        busy_wipe();
    busy_end(&run->line);
    run->line = (Busy){0};
}

static void append_state(GString *text, const Message *message, const Progress *progress)
{
    guint64 blocks = dim3_volume(message->grid);
    double part = (double)progress->blocks_done / (double)blocks;
    if (progress->n_launches > 1)
        g_string_append_printf(text, " has been launched %" G_GUINT64_FORMAT " times, in %.0f s.",
                               progress->n_launches, progress->line_seconds);
    else
        g_string_append_printf(text, " has run for %.0f s.", progress->launch_seconds);
    if (!progress->is_running)
        return;
    g_string_append_printf(text,
                           " This launch has finished %" G_GUINT64_FORMAT
                           " of its %" G_GUINT64_FORMAT " block%s",
                           progress->blocks_done, blocks, plural(blocks));
    double seconds_left = part > 0 ? progress->launch_seconds * (1 - part) / part : 0;
    if (seconds_left >= 1)
        g_string_append_printf(text, ", and needs about %.0f s more", seconds_left);
    g_string_append_c(text, '.');
}

static void append_advice(GString *text, const Message *message, const Progress *progress)
{
    guint64 threads = dim3_volume(message->grid) * dim3_volume(message->block);
    g_string_append(text, " The simulator is far slower than a GPU. For a shorter run, reduce ");
    if (progress->n_launches > 1)
        g_string_append(text, "the number of launches, or ");
    if (message->text != NULL && *message->text != '\0')
        g_string_append_printf(text, "the size of the problem (%s).", message->text);
    else
        g_string_append_printf(
            text, "the number of threads (%" G_GUINT64_FORMAT ") or the work of each.", threads);
}

/* A note waits for a line that has taken a fair part of the time, unless none comes. */
static gboolean is_note_due(const LongRun *run, const Progress *progress)
{
    double due = MAX(FIRST_NOTE_SECONDS, NOTE_FACTOR * run->noted_seconds);
    return progress->all_seconds >= (progress->line_seconds >= due / 5 ? due : 2 * due);
}

void long_run_update(LongRun *run, const Message *message, Sink *sink)
{
    Progress progress;
    if (!message_read_data(message, &progress, sizeof progress) || message->name == NULL ||
        dim3_volume(message->grid) == 0)
        return;
    if (is_note_due(run, &progress)) {
        g_autoptr(GString) text = g_string_new(message->name);
        if (message->place.file != NULL)
            g_string_append_printf(text, " at %s:%d", message->place.file, message->place.line);
        append_state(text, message, &progress);
        append_advice(text, message, &progress);
        sink_note(sink, "%s", text->str);
        run->noted_seconds = progress.all_seconds;
    }
    if (!progress.is_running) {
        long_run_clear(run);
        return;
    }
    if (!run->line.is_counted)
        run->line = busy_begin("simulating %s, from line %d", message->name, message->place.line);
    busy_report(progress.blocks_done, dim3_volume(message->grid));
}

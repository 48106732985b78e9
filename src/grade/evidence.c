#include "grade/evidence.h"

#include <stdlib.h>
#include <string.h>

#include "compile/unit.h"
#include "lesson/format/answer-files.h"
#include "view/view.h"

/* The width leaves room for the margin that sets evidence apart from verdicts. */
enum { WIDTH = 78, FIRST_LINES = 20, LAST_LINES = 50, LONGEST_LINE = 300 };

static char *abridge(const char *text)
{
    GString *kept = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    guint count = g_strv_length(lines);
    for (guint i = 0; i + 1 < count; i++) {
        if (i == FIRST_LINES && count > FIRST_LINES + LAST_LINES) {
            g_string_append(kept, "...\n");
            i = count - LAST_LINES;
        }
        gboolean is_long = g_utf8_strlen(lines[i], -1) > LONGEST_LINE;
        if (is_long)
            *g_utf8_offset_to_pointer(lines[i], LONGEST_LINE) = '\0';
        g_string_append_printf(kept, "%s%s\n", lines[i], is_long ? "..." : "");
    }
    return g_string_free(kept, FALSE);
}

SourceStore *evidence_sources(const Lesson *lesson, const char *answer)
{
    SourceStore *sources = source_store_new();
    g_autoptr(GPtrArray) paths = answer_other_files(lesson, answer);
    g_ptr_array_add(paths, g_strdup(answer));
    for (guint i = 0; i < paths->len; i++) {
        G_GNUC_UNUSED g_autoptr(Unit) unit = unit_read(paths->pdata[i], NULL, NULL, sources, NULL);
    }
    return sources;
}

char *evidence_as_text(const Verdict *verdict, SourceStore *sources)
{
    g_autofree char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    Sink *sink = text_sink_new(&(TextOptions){.out = stream, .width = WIDTH});
    SourceSink view = source_sink_make(sink, sources);
    if (verdict->launch != NULL)
        emit_launch(&view.sink, verdict->launch);
    if (verdict->program != NULL)
        emit_program(&view.sink, verdict->program);
    const EstimateEvent *estimate = verdict_event(verdict, NULL, NULL).estimate;
    if (estimate != NULL)
        emit_estimate(&view.sink, estimate);
    if (verdict->place.file != NULL)
        emit_error(&view.sink, &(ProblemEvent){verdict->place, verdict->message});
    sink_free(sink);
    fclose(stream);
    return abridge(text);
}

char *evidence_as_json(const Verdict *verdict, SourceStore *sources)
{
    char *text = NULL;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    Sink *sink = json_sink_new(stream);
    SourceSink view = source_sink_make(sink, sources);
    verdict_emit(verdict, &view.sink, NULL, NULL);
    sink_free(sink);
    fclose(stream);
    return text;
}

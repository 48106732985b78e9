#include "lesson/playback/player.h"

#include "findings/finding.h"
#include "lesson/format/listing.h"
#include "lesson/format/reason.h"
#include "lesson/playback/learner-files.h"
#include "workspace/exec/exec.h"

gboolean player_begin(Workspace *workspace, const Lesson *lesson, GError **error)
{
    workspace_reset(workspace);
    source_store_add_all(workspace_sources(workspace), lesson->sources);
    workspace_set_lesson_folder(workspace, lesson->kernels);
    g_autofree char *reference = lesson_file(lesson, "reference.c");
    return !g_file_test(reference, G_FILE_TEST_EXISTS) ||
           workspace_load(workspace, reference, NULL, error);
}

/* A note stands for the statement's output. */
static gboolean run_briefly(Workspace *workspace, const Lesson *lesson, const char *statement,
                            Place place, Sink *echo, GError **error)
{
    Sink *sink = workspace_set_sink(workspace, NULL);
    gboolean has_run = workspace_run(workspace, statement, place, lesson->folder, error);
    workspace_set_sink(workspace, sink);
    sink_note(echo, "...");
    return has_run;
}

static gboolean run_statements(Workspace *workspace, const Lesson *lesson, const Part *part,
                               Sink *echo, GError **error)
{
    const Passage *body = &part->body;
    g_autofree char *text = g_strchomp(g_strdup(body->text));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) statement = g_string_new(NULL);
    Place place = body->place;
    gboolean first = TRUE;
    for (int i = 0; lines[i] != NULL; i++) {
        if (statement->len == 0)
            place.line = body->place.line + i;
        g_string_append_printf(statement, statement->len > 0 ? "\n%s" : "%s", lines[i]);
        if (statement->len == 0 ||
            (lines[i + 1] != NULL && workspace_is_unfinished(statement->str)))
            continue;
        emit_statement(echo, &(StatementEvent){statement->str, first});
        gboolean is_brief = part->mode == PART_MODE_BRIEF && echo != NULL && lines[i + 1] != NULL;
        if (is_brief ? !run_briefly(workspace, lesson, statement->str, place, echo, error)
                     : !workspace_run(workspace, statement->str, place, lesson->folder, error))
            return FALSE;
        g_string_truncate(statement, 0);
        first = FALSE;
    }
    return TRUE;
}

/* The learner sees an example as text of the lesson, so loading it says nothing. */
static gboolean load_example(Workspace *workspace, const Part *example, GError **error)
{
    g_autofree char *path = learner_example_path(example, error);
    Sink *sink = workspace_set_sink(workspace, NULL);
    gboolean loaded = path != NULL && workspace_load(workspace, path, NULL, error);
    workspace_set_sink(workspace, sink);
    return loaded;
}

gboolean player_run_part(Workspace *workspace, const Lesson *lesson, const Part *part, Sink *echo,
                         GError **error)
{
    return part->kind == PART_EXAMPLE ? load_example(workspace, part, error)
                                      : run_statements(workspace, lesson, part, echo, error);
}

gboolean player_skips_on_restore(const Part *part)
{
    return part->mode == PART_MODE_TRY || part->mode == PART_MODE_VERIFY ||
           (part->fails != NULL && !g_str_equal(part->fails, REASON_MISMATCH));
}

static gboolean replay(Workspace *workspace, const Lesson *lesson, const LessonStep *step,
                       GError **error)
{
    for (guint i = 0; i < step->parts->len && !player_skips_on_restore(step->parts->pdata[i]);
         i++) {
        const Part *part = step->parts->pdata[i];
        if (part_runs_at_prompt(part) && !part->once &&
            !player_run_part(workspace, lesson, part, NULL, error))
            return FALSE;
    }
    return TRUE;
}

gboolean player_restore(Workspace *workspace, const Lesson *lesson, guint index, GError **error)
{
    Sink *sink = workspace_set_sink(workspace, NULL);
    gboolean restored = player_begin(workspace, lesson, error);
    for (guint i = 0; restored && i < index; i++)
        restored = replay(workspace, lesson, lesson->steps->pdata[i], error);
    workspace_set_sink(workspace, sink);
    return restored;
}

void player_show_markdown(Sink *view, const Lesson *lesson, const char *lead, const char *text)
{
    g_autofree char *markdown = g_strconcat(lead, text, NULL);
    emit_page(view, &(PageEvent){lesson->id, markdown});
}

static void show_code(Sink *view, const Lesson *lesson, const char *language, const char *code)
{
    g_autofree char *markdown = listing_of_code(language, code);
    emit_page(view, &(PageEvent){lesson->id, markdown});
}

void player_show_text(Sink *view, const Lesson *lesson, const Part *part)
{
    if (part->kind == PART_TEXT)
        player_show_markdown(view, lesson, "", part->body.text);
    else if (part->kind == PART_QUESTION)
        player_show_markdown(view, lesson, "**Predict:** ", part->body.text);
    else if (part->mode == PART_MODE_TRY || part->kind == PART_EXCERPT ||
             (part->kind == PART_EXAMPLE && part->mode == PART_MODE_SHOWN))
        show_code(view, lesson, "cuda", part->body.text);
}

static void describe_hang(Sink *view, const Lesson *lesson, const Part *part)
{
    show_code(view, lesson, "cuda", part->body.text);
    sink_note(view, "This never ends, so it is not sent to your GPU. To run it, open the lesson "
                    "with --backend sim.");
    if (part->output.text != NULL)
        show_code(view, lesson, "", part->output.text);
}

static gboolean show_run(Workspace *workspace, Sink *view, const Lesson *lesson, const Part *part,
                         GError **error)
{
    g_autoptr(GError) refusal = NULL;
    Sink *shown = part->mode != PART_MODE_QUIET ? view : NULL;
    Sink *sink = workspace_set_sink(workspace, shown);
    player_run_part(workspace, lesson, part, shown, &refusal);
    workspace_set_sink(workspace, sink);
    if (refusal == NULL)
        return TRUE;
    if (g_strcmp0(part->fails, REASON_ERROR) != 0 ||
        !g_error_matches(refusal, CUDALEARN_ERROR, ERROR_INPUT)) {
        g_propagate_error(error, g_steal_pointer(&refusal));
        return FALSE;
    }
    /* The error is shown as for a typed statement, because the line in the lesson's file would not
     * help the learner. */
    Place place = error_place(refusal);
    ProblemEvent problem = {place.file == lesson->path ? (Place){0} : place, refusal->message};
    sink_emit(shown, &(Event){EVENT_error, &problem, workspace_sources(workspace)});
    return TRUE;
}

gboolean player_show_part(StepPlayback *playback, Sink *view, const Part *part, GError **error)
{
    const Lesson *lesson = playback->lesson;
    gboolean is_tried = playback->runs_try_blocks && part->mode == PART_MODE_TRY;
    if (!is_tried)
        player_show_text(view, lesson, part);
    if (!is_tried && !part_runs_at_prompt(part))
        return TRUE;
    if (playback->on_gpu && g_strcmp0(part->fails, finding_kind_name(FINDING_HANG)) == 0) {
        describe_hang(view, lesson, part);
        playback->halted = TRUE;
    }
    return playback->halted || show_run(playback->workspace, view, lesson, part, error);
}

gboolean player_show(Workspace *workspace, Sink *view, const Lesson *lesson, guint index,
                     gboolean on_gpu, GError **error)
{
    if (!player_restore(workspace, lesson, index, error))
        return FALSE;
    const LessonStep *step = lesson->steps->pdata[index];
    StepPlayback playback = {workspace, lesson, on_gpu};
    for (guint i = 0; i < step->parts->len; i++)
        if (!player_show_part(&playback, view, step->parts->pdata[i], error))
            return FALSE;
    return TRUE;
}

void player_show_hint(Sink *view, const Lesson *lesson, guint index)
{
    const GPtrArray *hints = lesson->exercise->hints;
    g_autofree char *lead = g_strdup_printf("**Hint %u of %u:** ", index + 1, hints->len);
    player_show_markdown(view, lesson, lead, ((const Passage *)hints->pdata[index])->text);
}

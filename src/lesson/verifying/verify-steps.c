/* Each step runs on the simulator, where its output is the same on every machine. With a GPU it
 * runs there too, up to a block that is meant to give a finding, and must end in the same way. */
#include "formats/textfile.h"
#include "lesson/format/reason.h"
#include "lesson/playback/outcome-sink.h"
#include "lesson/playback/player.h"
#include "lesson/playback/transcript.h"
#include "lesson/verifying/verify-private.h"

#define REASON_STEP "step"

enum { LARGEST_EXCERPTED = 1 << 20 };

static void fail_part(Verification *verification, Place place, const char *shown,
                      const char *message)
{
    verdict_fail(verification->verdict, REASON_STEP, "%s", message);
    verification->verdict->place = place;
    g_string_assign(verification->evidence, shown);
}

static void check_outcome(Verification *verification, const Part *part, const char *outcome,
                          gboolean on_gpu, const char *shown)
{
    if (g_strcmp0(outcome, part->fails) == 0)
        return;
    g_autofree char *message =
        g_strdup_printf("expected this block to give %s, but %sit gave %s",
                        part->fails != NULL ? part->fails : "no failure",
                        on_gpu ? "on the GPU " : "", outcome != NULL ? outcome : "no failure");
    fail_part(verification, (Place){part->body.place.file, part->body.place.line - 1, 0}, shown,
              message);
}

static void check_output(Verification *verification, const Part *part, const char *shown)
{
    int missing = transcript_find_missing(shown, part->output.text, part->any_order);
    Place place = {part->output.place.file, part->output.place.line + missing, 0};
    if (missing >= 0)
        fail_part(verification, place, shown, "expected this line, but the block did not show it");
}

static void check_excerpt(Verification *verification, const Part *part)
{
    g_autofree char *path = lesson_file(verification->lesson, part->file);
    g_autoptr(GError) unreadable = NULL;
    g_autofree char *text = textfile_read(path, LARGEST_EXCERPTED, &unreadable);
    int missing = text != NULL ? transcript_find_missing(text, part->body.text, FALSE) : 0;
    g_autofree char *message = g_strdup_printf("expected this line in %s", part->file);
    if (missing >= 0)
        fail_part(verification, (Place){part->body.place.file, part->body.place.line + missing, 0},
                  "", text != NULL ? message : unreadable->message);
}

/* Runs a part and checks how it ends. What its kernels print is added to `printed`. */
static gboolean check_part(Verification *verification, Workspace *workspace, const Part *part,
                           GString *printed, GError **error)
{
    g_autoptr(Transcript) transcript = transcript_new();
    OutcomeSink outcomes = outcome_sink_make(transcript_sink(transcript));
    outcomes.printed = printed;
    g_autoptr(GError) refusal = NULL;
    Sink *sink = workspace_set_sink(workspace, &outcomes.sink);
    player_run_part(workspace, verification->lesson, part, NULL, &refusal);
    workspace_set_sink(workspace, sink);
    if (refusal != NULL) {
        if (g_strcmp0(part->fails, REASON_ERROR) != 0 ||
            !g_error_matches(refusal, CUDALEARN_ERROR, ERROR_INPUT))
            return verdict_take_error(verification->verdict, REASON_STEP, g_steal_pointer(&refusal),
                                      error);
        emit_error(&outcomes.sink, &(ProblemEvent){.message = refusal->message});
        outcomes.failure = REASON_ERROR;
    }
    gboolean on_gpu = workspace == verification->workspaces->gpu;
    check_outcome(verification, part, outcomes.failure, on_gpu, transcript_text(transcript));
    if (verification->verdict->reason == NULL && !on_gpu && part->output.text != NULL)
        check_output(verification, part, transcript_text(transcript));
    return TRUE;
}

static gboolean check_on_gpu(Verification *verification, const Part *part, const GString *simulated,
                             GError **error)
{
    g_autoptr(GString) printed = g_string_new(NULL);
    if (!check_part(verification, verification->workspaces->gpu, part, printed, error))
        return FALSE;
    g_autofree char *difference = printed_difference(printed->str, simulated->str);
    if (verification->verdict->reason == NULL && difference != NULL) {
        g_autofree char *message = g_strconcat("on the GPU, ", difference, NULL);
        fail_part(verification, part->body.place, printed->str, message);
    }
    return TRUE;
}

static gboolean restore(const Verification *verification, guint index, GError **error)
{
    const JudgingWorkspaces *workspaces = verification->workspaces;
    return player_restore(workspaces->simulator, verification->lesson, index, error) &&
           (workspaces->gpu == NULL ||
            player_restore(workspaces->gpu, verification->lesson, index, error));
}

/* Sets *forgotten when the next step cannot go on from where this one ends. */
static gboolean check_step(Verification *verification, guint index, gboolean *forgotten,
                           GError **error)
{
    const LessonStep *step = verification->lesson->steps->pdata[index];
    gboolean use_gpu = verification->workspaces->gpu != NULL;
    for (guint i = 0; i < step->parts->len && verification->verdict->reason == NULL; i++) {
        const Part *part = step->parts->pdata[i];
        if (part->kind == PART_EXCERPT)
            check_excerpt(verification, part);
        if (part->kind != PART_EXAMPLE && part->kind != PART_STATEMENTS)
            continue;
        *forgotten |= part->once || player_skips_on_restore(part);
        if (use_gpu && reason_is_finding(part->fails)) {
            g_ptr_array_add(verification->simulator_only, g_strdup_printf("step %u", index + 1));
            use_gpu = FALSE;
        }
        g_autoptr(GString) printed = g_string_new(NULL);
        if (!check_part(verification, verification->workspaces->simulator, part, printed, error))
            return FALSE;
        if (use_gpu && verification->verdict->reason == NULL &&
            !check_on_gpu(verification, part, printed, error))
            return FALSE;
    }
    return TRUE;
}

gboolean verify_steps(Verification *verification, GError **error)
{
    gboolean forgotten = TRUE;
    for (guint i = 0; i < verification->lesson->steps->len && verification->verdict->reason == NULL;
         i++) {
        GError *cause = NULL;
        if (forgotten && !restore(verification, i, &cause))
            return verdict_take_error(verification->verdict, REASON_STEP, cause, error);
        forgotten = FALSE;
        if (!check_step(verification, i, &forgotten, error))
            return FALSE;
    }
    return TRUE;
}

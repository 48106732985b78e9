/* The solution and each file under alternatives/ must pass. The starter and each file under
 * mistakes/ must fail as the lesson's `mistakes` block says. */
#include "lesson/judging/judge.h"
#include "lesson/playback/transcript.h"
#include "lesson/verifying/verify-private.h"

#define STARTER "starter.cu"
#define SOLUTION "solution.cu"

static const char *reason_for(const char *file)
{
    return g_str_equal(file, SOLUTION) || g_str_has_prefix(file, LESSON_ALTERNATIVES "/")
               ? "solution"
           : g_str_equal(file, STARTER) ? "starter"
                                        : "mistake";
}

/* Judges a file of the lesson, and leaves its verdict's text as the evidence. */
static gboolean judge_file(Verification *verification, const char *file, Verdict *answer,
                           GError **error)
{
    g_autofree char *path = lesson_file(verification->lesson, file);
    g_string_truncate(verification->evidence, 0);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        verdict_fail(verification->verdict, reason_for(file), "expected the file %s", path);
        return TRUE;
    }
    GError *cause = NULL;
    if (!judge_answer(verification->workspaces, verification->lesson, path, answer, &cause))
        return verdict_take_error(verification->verdict, "exercise", cause, error);
    g_autoptr(Transcript) transcript = transcript_new();
    SourceSink view = source_sink_make(transcript_sink(transcript),
                                       workspace_sources(verification->workspaces->simulator));
    verdict_emit(answer, &view.sink, verification->lesson->id, file);
    g_string_assign(verification->evidence, transcript_text(transcript));
    return TRUE;
}

/* Sets *reaches_all if the file reaches every tier. */
static gboolean check_right(Verification *verification, const char *file, gboolean *reaches_all,
                            GError **error)
{
    g_auto(Verdict) answer = {0};
    if (!judge_file(verification, file, &answer, error))
        return FALSE;
    if (verification->verdict->reason == NULL && answer.reason != NULL)
        verdict_fail(verification->verdict, reason_for(file), "expected %s to pass, but it gave %s",
                     file, answer.reason);
    *reaches_all |= answer.speed.tiers_missed == 0;
    return TRUE;
}

static JudgingWorkspaces simulator_only(const JudgingWorkspaces *workspaces)
{
    JudgingWorkspaces copy = *workspaces;
    copy.gpu = NULL;
    return copy;
}

/* The words of a verdict are those of the simulator, which knows who wrote what. */
static gboolean check_mistake_on(Verification *verification, const WrongAnswer *mistake,
                                 GError **error)
{
    g_auto(Verdict) answer = {0};
    Verdict *verdict = verification->verdict;
    if (!judge_file(verification, mistake->file, &answer, error))
        return FALSE;
    if (verdict->reason != NULL) {
        verdict->place = verdict->place.file != NULL ? verdict->place : mistake->place;
        return TRUE;
    }
    const char *reason = reason_for(mistake->file);
    if (answer.reason == NULL)
        verdict_fail(verdict, reason, "expected %s to fail, but it passed", mistake->file);
    else if (!g_str_equal(answer.reason, mistake->reason))
        verdict_fail(verdict, reason, "expected %s to give %s, but it gave %s", mistake->file,
                     mistake->reason, answer.reason);
    else if (verification->workspaces->gpu == NULL && mistake->says != NULL &&
             !transcript_has_words(verification->evidence->str, mistake->says))
        verdict_fail(verdict, reason, "expected the verdict on %s to say \"%s\"", mistake->file,
                     mistake->says);
    else if (verification->workspaces->gpu != NULL && !answer.on_gpu)
        g_ptr_array_add(verification->simulator_only, g_strdup(mistake->file));
    if (verdict->reason != NULL)
        verdict->place = mistake->place;
    return TRUE;
}

static gboolean check_mistake(Verification *verification, const WrongAnswer *mistake,
                              GError **error)
{
    Verification simulated = *verification;
    JudgingWorkspaces workspaces = simulator_only(verification->workspaces);
    simulated.workspaces = &workspaces;
    if (!check_mistake_on(&simulated, mistake, error))
        return FALSE;
    return verification->workspaces->gpu == NULL || verification->verdict->reason != NULL ||
           check_mistake_on(verification, mistake, error);
}

static void check_listed(Verification *verification, const char *file)
{
    const Exercise *exercise = verification->lesson->exercise;
    for (guint i = 0; i < exercise->mistakes->len; i++)
        if (g_str_equal(((WrongAnswer *)exercise->mistakes->pdata[i])->file, file))
            return;
    verdict_fail(verification->verdict, reason_for(file),
                 "expected a `mistakes` block to say why %s fails", file);
    verification->verdict->place = exercise->mistakes->len > 0
                                       ? ((const WrongAnswer *)exercise->mistakes->pdata[0])->place
                                       : exercise->place;
}

static void check_all_listed(Verification *verification)
{
    g_autoptr(GPtrArray) files = lesson_sources(verification->lesson, LESSON_MISTAKES);
    for (guint i = 0; i < files->len; i++)
        check_listed(verification, files->pdata[i]);
    check_listed(verification, STARTER);
}

static gboolean score_starter(Verification *verification, GError **error)
{
    g_autofree char *path = lesson_file(verification->lesson, STARTER);
    JudgingWorkspaces workspaces = simulator_only(verification->workspaces);
    GError *cause = NULL;
    return judge_score(&workspaces, verification->lesson, path, &verification->verdict->starter,
                       &cause) ||
           verdict_take_error(verification->verdict, "exercise", cause, error);
}

gboolean verify_answers(Verification *verification, GError **error)
{
    const GPtrArray *mistakes = verification->lesson->exercise->mistakes;
    g_autoptr(GPtrArray) right = lesson_sources(verification->lesson, LESSON_ALTERNATIVES);
    g_ptr_array_insert(right, 0, g_strdup(SOLUTION));
    check_all_listed(verification);
    gboolean reaches_all = FALSE;
    for (guint i = 0; i < right->len && verification->verdict->reason == NULL; i++)
        if (!check_right(verification, right->pdata[i], &reaches_all, error))
            return FALSE;
    if (verification->verdict->reason == NULL && !reaches_all)
        verdict_fail(verification->verdict, reason_for(SOLUTION),
                     "expected the solution, or a file in " LESSON_ALTERNATIVES
                     "/, to reach every tier");
    for (guint i = 0; i < mistakes->len && verification->verdict->reason == NULL; i++)
        if (!check_mistake(verification, mistakes->pdata[i], error))
            return FALSE;
    return verification->verdict->reason != NULL || score_starter(verification, error);
}

#include "lesson/judging/judge-function.h"

#include "base/call-failure.h"
#include "findings/finding.h"
#include "lesson/format/answer-files.h"
#include "lesson/format/reason.h"
#include "lesson/judging/program-measures.h"
#include "workspace/code/loaded-files.h"
#include "workspace/launch/last-launch.h"

/* This is enough for counts and flags that steer the next launch. */
enum { MOST_HOST_KIB = 64 };

gboolean function_load(Workspace *workspace, const Lesson *lesson, const char *path, GError **error)
{
    g_autofree char *headers = lesson_file(lesson, "include");
    g_autofree char *flag =
        g_file_test(headers, G_FILE_TEST_IS_DIR) ? g_strconcat("-I", headers, NULL) : NULL;
    /* `call` prefers the newest file, so an answer cannot replace a provided function that it runs.
     */
    g_autoptr(GPtrArray) paths = answer_other_files(lesson, path);
    g_ptr_array_add(paths, g_strdup(path));
    const GPtrArray *provided = lesson->exercise->provided;
    for (guint i = 0; i < provided->len; i++)
        g_ptr_array_add(paths, lesson_file(lesson, ((const Passage *)provided->pdata[i])->text));
    /* The others are loaded after an error too, so that `run` works once the learner fixes it. */
    gboolean loaded = TRUE;
    for (guint i = 0; i < paths->len; i++)
        loaded &= workspace_load(workspace, paths->pdata[i], (const char *[]){flag, NULL},
                                 loaded ? error : NULL);
    set_current_path(workspace, g_intern_string(path));
    return loaded;
}

const char *function_failure_reason(const GError *cause)
{
    switch (error_call_failure(cause)) {
    case CALL_FAILURE_BUILD:
        return REASON_COMPILE;
    case CALL_FAILURE_CRASH:
        return REASON_CRASH;
    case CALL_FAILURE_HANG:
        return finding_kind_name(FINDING_HANG);
    default:
        return REASON_LAUNCH;
    }
}

static void judge_leaks(const LaunchResult *result, Verdict *verdict)
{
    for (guint i = 0; i < result->warnings->len && verdict->reason == NULL; i++) {
        const Finding *warning = result->warnings->pdata[i];
        if (warning->kind == FINDING_LEAK)
            verdict_fail(verdict, finding_kind_name(FINDING_LEAK),
                         "the function does not free the memory that it allocates on line %d",
                         warning->place.line);
    }
}

void function_judge_leaks(GPtrArray *conditions, Workspace *workspace, Verdict *verdict)
{
    for (guint i = conditions->len; i-- > 0;) {
        if (g_str_equal(((const Condition *)conditions->pdata[i])->subject.text, NO_LEAK)) {
            judge_leaks(workspace_last_launch(workspace)->result, verdict);
            g_ptr_array_remove_index(conditions, i);
        }
    }
}

/* A call of cuBLAS or another library is recorded as a launch that has the function's name. */
static void judge_library_calls(const GArray *calls, Verdict *verdict)
{
    for (guint i = 0; i < calls->len && verdict->reason == NULL; i++) {
        const RecordedCall *call = &g_array_index(calls, RecordedCall, i);
        if (call->facts.author == AUTHOR_OTHER_LIBRARY && call->kernel == call->function)
            verdict_fail(verdict, REASON_CONDITION,
                         "the results are right, but the function calls %s, and the estimate "
                         "counts only kernels. Do that work in a kernel of your own.",
                         call->function);
    }
}

static void judge_transfers(const GArray *calls, Verdict *verdict)
{
    guint64 bytes = 0;
    for (guint i = 0; i < calls->len; i++) {
        const CallFacts *facts = &g_array_index(calls, RecordedCall, i).facts;
        if ((facts->action == ACTION_COPY && facts->direction != COPY_WITHIN_DEVICE) ||
            (facts->action == ACTION_ALLOCATION && facts->memory != MEMORY_DEVICE))
            bytes += facts->bytes;
    }
    if (bytes > (guint64)MOST_HOST_KIB << 10)
        verdict_fail(verdict, REASON_CONDITION,
                     "the results are right, but the function copies or shares %" G_GUINT64_FORMAT
                     " KiB with the host, and a timed case allows %d KiB. Keep the data on the "
                     "device, because the estimate counts only kernels.",
                     bytes >> 10, MOST_HOST_KIB);
}

void function_judge_calls(const Exercise *exercise, const TestCase *test, Workspace *workspace,
                          Verdict *verdict)
{
    const RunRecord *record = last_call_record(workspace);
    g_autoptr(GPtrArray) conditions = exercise_conditions(exercise, test);
    for (guint i = 0; i < conditions->len; i++)
        call_define_measures(workspace, record, conditions->pdata[i]);
    if (rules_are_timed(test->rules)) {
        judge_transfers(record->calls, verdict);
        judge_library_calls(record->calls, verdict);
    }
}

#include "grade/worker.h"

#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/paths.h"
#include "base/scratch.h"
#include "compile/confinement.h"
#include "compile/reference-memo.h"
#include "compile/toolkit.h"
#include "grade/evidence.h"
#include "grade/graded-case.h"
#include "grade/usage.h"
#include "lesson/format/answer-files.h"
#include "lesson/format/reason.h"
#include "lesson/judging/judge.h"
#include "lesson/judging/scoring.h"

enum { LONGEST_NAME = 200 };

typedef struct {
    Channel channel;
    Lesson *lesson;
    Device *device;
    Workspace *workspace;
    JudgingWorkspaces *workspaces;
    GHashTable *tools_work; /* the cases in which the baseline file has behaved as expected */
    gboolean compiler_works;
} Worker;

static void worker_clear(Worker *worker)
{
    g_clear_pointer(&worker->workspaces, workspaces_free);
    g_clear_pointer(&worker->workspace, workspace_free);
    g_clear_pointer(&worker->device, device_free);
    g_clear_pointer(&worker->lesson, lesson_free);
    g_hash_table_unref(worker->tools_work);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Worker, worker_clear)

static gboolean set_up(Worker *worker, GError **error)
{
    g_autoptr(GVariant) setup = channel_receive(&worker->channel, WORKER_SETUP, error);
    if (setup == NULL)
        return FALSE;
    g_autofree char *path = NULL, *gpu_via = NULL;
    guint backend, threads;
    guint64 seed;
    g_variant_get(setup, WORKER_SETUP_FORMAT, &path, &gpu_via, &backend, &threads, &seed);
    worker->lesson = lesson_load(path, error);
    worker->device = worker->lesson != NULL
                         ? device_open(backend, *gpu_via != '\0' ? gpu_via : NULL, threads, error)
                         : NULL;
    if (worker->device == NULL)
        return FALSE;
    worker->workspace = workspace_new(worker->device, NULL);
    worker->workspaces = workspaces_new(worker->device, worker->workspace, threads, error);
    if (worker->workspaces != NULL)
        worker->workspaces->seed = seed;
    return worker->workspaces != NULL;
}

static gboolean judge(const Worker *worker, const TestCase *test, const char *file,
                      const char *folder, Verdict *verdict, GError **error)
{
    /* The answer's confinement would not let the compiler read the solution's headers. */
    const SpeedFigures *figures;
    if (speed_uses_solution(worker->lesson->exercise, test)) {
        g_autofree char *solution = lesson_file(worker->lesson, "solution.cu");
        confinement_begin(solution, worker->lesson->kernels);
        if (!judge_solution_figures(worker->workspaces, worker->lesson, test, &figures, error))
            return FALSE;
    }
    confinement_begin(file, folder);
    g_autoptr(GPtrArray) others = answer_other_files(worker->lesson, file);
    for (guint i = 0; i < others->len; i++)
        confinement_add_file(others->pdata[i]);
    if (!judge_one_case(worker->workspaces, worker->lesson, test, file, verdict, error))
        return FALSE;
    if (verdict->reason != NULL && confinement_has_refused())
        verdict->reason = REASON_INCLUDE;
    return TRUE;
}

/* A broken compiler, sandbox or reference would fail every answer in one of these ways. */
static gboolean may_be_our_fault(const char *reason)
{
    static const char *const reasons[] = {REASON_COMPILE, REASON_LAUNCH, REASON_STATUS,
                                          REASON_CRASH,   "hang",        NULL};
    return reason != NULL && g_strv_contains(reasons, reason);
}

char *worker_baseline_file(const Lesson *lesson)
{
    g_autofree char *solution = lesson_file(lesson, "solution.cu");
    return g_file_test(solution, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&solution)
                                                         : lesson_file(lesson, "starter.cu");
}

/* The starter can test the tools only if the lesson says that it fails in some other way. */
static gboolean starter_should_run(const Exercise *exercise)
{
    for (guint i = 0; i < exercise->mistakes->len; i++) {
        const WrongAnswer *mistake = exercise->mistakes->pdata[i];
        if (g_str_equal(mistake->file, "starter.cu"))
            return !may_be_our_fault(mistake->reason);
    }
    return FALSE;
}

static gboolean test_tools_on_case(const Worker *worker, const TestCase *test, GError **error)
{
    g_autofree char *baseline = worker_baseline_file(worker->lesson);
    gboolean is_starter = g_str_has_suffix(baseline, "/starter.cu");
    if (g_hash_table_contains(worker->tools_work, test) ||
        (is_starter && !starter_should_run(worker->lesson->exercise)))
        return TRUE;
    g_auto(Verdict) verdict = {0};
    if (!judge(worker, test, baseline, worker->lesson->kernels, &verdict, error))
        return FALSE;
    /* The lesson gives the starter's reason for one case only, so it may well crash on another. */
    gboolean is_first = test == worker->lesson->exercise->cases->pdata[0];
    if (is_starter ? is_first && may_be_our_fault(verdict.reason) : verdict.reason != NULL)
        return fail(error, ERROR_UNSUPPORTED, "the lesson's own %s fails here too [%s]: %s",
                    is_starter ? "starter" : "solution", verdict.reason,
                    verdict.message != NULL ? verdict.message : verdict.test_case);
    g_hash_table_add(worker->tools_work, (gpointer)test);
    return TRUE;
}

/* The baseline file's build may come from the cache, or from another compiler than the answer's. So
 * this builds a new small file, which needs nvcc and the host's compiler wherever there is an nvcc.
 * If the answer's path has unusual characters, so has that file's. */
static gboolean test_compiler(Worker *worker, const TestCase *test, const char *answer,
                              GError **error)
{
    const Exercise *exercise = worker->lesson->exercise;
    g_autofree char *name = g_strdelimit(g_canonicalize_filename(answer, NULL), "/", '_');
    gboolean is_plain = g_regex_match_simple("^[\\w.-]*\\.cu\\z", name, G_REGEX_RAW, 0);
    if (worker->compiler_works && is_plain)
        return TRUE;
    g_auto(Verdict) verdict = {0};
    g_autoptr(Scratch) folder = scratch_new(error);
    if (folder == NULL)
        return FALSE;
    g_autofree char *path = g_build_filename(
        folder, is_plain ? "trial.cu" : name + MAX(strlen(name), LONGEST_NAME) - LONGEST_NAME,
        NULL);
    g_autofree char *text =
        g_strconcat(toolkit_find(NULL)->nvcc != NULL
                        ? "#include <array>\n__device__ std::array<int, 1> values;\n"
                        : "__device__ int values;\n",
                    "__global__ void trial(int *out) { *out = sizeof values; }\n",
                    exercise->is_program ? "int main() {}\n" : "", NULL);
    if (!g_file_set_contents(path, text, -1, error) ||
        !judge(worker, test, path, folder, &verdict, error))
        return FALSE;
    worker->compiler_works = g_strcmp0(verdict.reason, REASON_COMPILE) != 0;
    return worker->compiler_works ||
           fail(error, ERROR_UNSUPPORTED, "the compiler fails here on a correct file too: %s",
                verdict.message);
}

/* Fails unless the answer, and nothing else, is to blame for the verdict. */
static gboolean confirm_fault(Worker *worker, const TestCase *test, const char *file,
                              const Verdict *verdict, GError **error)
{
    if (!may_be_our_fault(verdict->reason))
        return TRUE;
    gboolean is_build = g_str_equal(verdict->reason, REASON_COMPILE);
    if (!path_has_ending(file, ".cu") &&
        (is_build || verdict->test_case == NULL || g_str_equal(verdict->reason, REASON_LAUNCH)))
        return fail(error, ERROR_INPUT,
                    "this is not a .cu file, and it does not work as one [%s]; look at it yourself",
                    verdict->reason);
    /* A file that is too large, or that is not text. */
    g_autoptr(Unit) unit = is_build ? unit_read(file, NULL, NULL, NULL, error) : NULL;
    if (is_build && unit == NULL)
        return FALSE;
    /* A library or a host function is linked with other code, so only the baseline file can test
     * the tools for it. */
    const Exercise *exercise = worker->lesson->exercise;
    gboolean is_linked = exercise->host != NULL || exercise->is_function;
    confinement_skip_cache(is_build && is_linked);
    gboolean tools_work = test_tools_on_case(worker, test, error) &&
                          (!is_build || is_linked || test_compiler(worker, test, file, error));
    confinement_skip_cache(FALSE);
    return tools_work;
}

static void grade(Worker *worker, const char *file, const char *folder, gboolean is_baseline)
{
    const GPtrArray *cases = worker->lesson->exercise->cases;
    gboolean has_failed = FALSE, is_wrong = FALSE, is_over = FALSE;
    for (guint i = 0; !is_over; i++) {
        g_autoptr(GradedCase) graded = g_new0(GradedCase, 1);
        const Verdict *verdict = &graded->verdict;
        confinement_skip_cache(is_baseline);
        if (judge(worker, cases->pdata[i], file, folder, &graded->verdict, &graded->tool_error) &&
            verdict->reason != NULL) {
            g_autoptr(SourceStore) sources = evidence_sources(worker->lesson, file);
            graded->evidence = evidence_as_text(verdict, sources);
            graded->details = has_failed ? NULL : evidence_as_json(verdict, sources);
            has_failed = TRUE;
            if (!is_baseline)
                confirm_fault(worker, cases->pdata[i], file, verdict, &graded->tool_error);
        }
        const TestCase *next = i + 1 < cases->len ? cases->pdata[i + 1] : NULL;
        is_wrong |= scoring_is_wrong(verdict->reason);
        is_over = graded->is_last = next == NULL || (is_wrong && rules_are_timed(next->rules)) ||
                                    graded->tool_error != NULL || verdict_ends_grading(verdict);
        graded_case_send(&worker->channel, graded, NULL);
    }
    workspace_reset(worker->workspaces->simulator);
    source_store_clear(workspace_sources(worker->workspace));
}

/* Runs when the parent process has been killed, and so cannot clean up. */
static void clean_up(void)
{
    usage_kill_descendants(getpid());
    if (g_getenv(WORKER_SCRATCH) != NULL)
        scratch_free(g_strdup(g_getenv(WORKER_SCRATCH)));
}

int worker_main(void)
{
    prctl(PR_SET_NAME, "cudalearn-judge");
    g_auto(Worker) worker = {channel_serve(clean_up), .tools_work = g_hash_table_new(NULL, NULL)};
    reference_memo_enable();
    g_autoptr(GError) tool_error = NULL;
    set_up(&worker, &tool_error);
    for (;;) {
        g_autoptr(GVariant) request = channel_receive(&worker.channel, WORKER_REQUEST, NULL);
        /* The parent has gone, so the channel's thread is cleaning up. */
        while (request == NULL)
            pause();
        g_autofree char *file = NULL, *folder = NULL;
        gboolean is_baseline;
        g_variant_get(request, WORKER_REQUEST_FORMAT, &file, &folder, &is_baseline);
        if (*file == '\0')
            return 0;
        if (tool_error != NULL)
            graded_case_send(&worker.channel,
                             &(GradedCase){.is_last = TRUE, .tool_error = tool_error}, NULL);
        else
            grade(&worker, file, *folder != '\0' ? folder : NULL, is_baseline);
    }
}

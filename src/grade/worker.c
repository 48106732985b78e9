#include "grade/worker.h"

#include <sys/prctl.h>
#include <unistd.h>

#include "base/scratch.h"
#include "compile/confinement.h"
#include "compile/reference-memo.h"
#include "grade/evidence.h"
#include "grade/mark.h"
#include "grade/usage.h"
#include "lesson/judge.h"
#include "lesson/reason.h"

typedef struct {
    Channel channel;
    Lesson *lesson;
    char *lesson_text;
    Device *device;
    Workspace *workspace;
    Bench *bench;
    GHashTable *proven; /* the cases that the solution has passed in this process */
} Worker;

static void worker_clear(Worker *worker)
{
    g_clear_pointer(&worker->bench, bench_free);
    g_clear_pointer(&worker->workspace, workspace_free);
    g_clear_pointer(&worker->device, device_free);
    g_clear_pointer(&worker->lesson, lesson_free);
    g_free(worker->lesson_text);
    g_hash_table_unref(worker->proven);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Worker, worker_clear)

static gboolean set_up(Worker *worker, GError **error)
{
    g_autoptr(GVariant) setup = channel_receive(&worker->channel, WORKER_SETUP, error);
    if (setup == NULL)
        return FALSE;
    g_autofree char *path = NULL;
    guint backend, threads;
    guint64 seed;
    g_variant_get(setup, WORKER_SETUP_FORMAT, &path, &backend, &threads, &seed);
    worker->lesson = lesson_load(path, error);
    worker->lesson_text = source_text(path);
    worker->device = worker->lesson != NULL ? device_open(backend, threads, error) : NULL;
    if (worker->device == NULL)
        return FALSE;
    worker->workspace = workspace_new(worker->device, NULL);
    worker->bench = bench_new(worker->device, worker->workspace, threads, error);
    if (worker->bench != NULL)
        worker->bench->seed = seed;
    return worker->bench != NULL;
}

static gboolean judge(const Worker *worker, const TestCase *test, const char *file,
                      const char *folder, Verdict *verdict, GError **error)
{
    source_remember(worker->lesson->path, worker->lesson_text);
    confinement_begin(file, folder);
    if (!judge_one_case(worker->bench, worker->lesson, test, file, verdict, error))
        return FALSE;
    if (verdict->reason != NULL && confinement_has_refused())
        verdict->reason = REASON_INCLUDE;
    return TRUE;
}

/* A broken compiler, sandbox or reference would fail every answer in one of these ways. */
static gboolean may_be_our_fault(const char *reason)
{
    static const char *const reasons[] = {REASON_COMPILE, REASON_LAUNCH, REASON_STATUS,
                                          REASON_CRASH, NULL};
    return reason != NULL && g_strv_contains(reasons, reason);
}

static gboolean prove_case(const Worker *worker, const TestCase *test, GError **error)
{
    g_autofree char *solution = lesson_file(worker->lesson, "solution.cu");
    if (g_hash_table_contains(worker->proven, test) ||
        !g_file_test(solution, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    g_auto(Verdict) verdict = {0};
    if (!judge(worker, test, solution, worker->lesson->kernels, &verdict, error))
        return FALSE;
    if (verdict.reason != NULL)
        return fail(error, ERROR_UNSUPPORTED, "the lesson's own solution fails here too [%s]: %s",
                    verdict.reason, verdict.message != NULL ? verdict.message : verdict.test_case);
    g_hash_table_add(worker->proven, (gpointer)test);
    return TRUE;
}

/* A fault that belongs to no case would come again in each, and a hang takes too long to repeat. */
static gboolean ends_grading(const Verdict *verdict)
{
    return verdict->reason != NULL && (verdict->test_case == NULL || verdict->hung);
}

static void grade(Worker *worker, const char *file, const char *folder)
{
    const GPtrArray *cases = worker->lesson->exercise->cases;
    gboolean has_failed = FALSE, is_over = FALSE;
    for (guint i = 0; !is_over; i++) {
        g_autoptr(Mark) mark = g_new0(Mark, 1);
        const Verdict *verdict = &mark->verdict;
        if (judge(worker, cases->pdata[i], file, folder, &mark->verdict, &mark->trouble) &&
            verdict->reason != NULL) {
            mark->evidence = evidence_as_text(verdict, file);
            mark->details = has_failed ? NULL : evidence_as_json(verdict);
            has_failed = TRUE;
            if (may_be_our_fault(verdict->reason))
                prove_case(worker, cases->pdata[i], &mark->trouble);
        }
        is_over = mark->is_last =
            i + 1 == cases->len || mark->trouble != NULL || ends_grading(verdict);
        mark_send(&worker->channel, mark, NULL);
    }
    workspace_reset(worker->bench->simulator);
    source_forget_all();
}

/* The grader has been killed, and so cannot do this. */
static void clean_up(void)
{
    usage_kill_descendants(getpid());
    if (g_getenv(WORKER_SCRATCH) != NULL)
        scratch_free(g_strdup(g_getenv(WORKER_SCRATCH)));
}

int worker_main(void)
{
    prctl(PR_SET_NAME, "cudalearn-judge");
    g_auto(Worker) worker = {channel_serve(clean_up), .proven = g_hash_table_new(NULL, NULL)};
    reference_memo_enable();
    g_autoptr(GError) trouble = NULL;
    set_up(&worker, &trouble);
    for (;;) {
        g_autoptr(GVariant) request = channel_receive(&worker.channel, WORKER_REQUEST, NULL);
        /* The parent has gone, so the channel's thread is cleaning up. */
        while (request == NULL)
            pause();
        g_autofree char *file = NULL, *folder = NULL;
        g_variant_get(request, WORKER_REQUEST_FORMAT, &file, &folder);
        if (*file == '\0')
            return 0;
        if (trouble != NULL)
            mark_send(&worker.channel, &(Mark){.is_last = TRUE, .trouble = trouble}, NULL);
        else
            grade(&worker, file, *folder != '\0' ? folder : NULL);
    }
}

#include "grade/supervisor.h"

#include <poll.h>
#include <signal.h>

#include "base/child.h"
#include "base/interrupt.h"
#include "base/quota.h"
#include "base/scratch.h"
#include "grade/usage.h"
#include "grade/worker.h"
#include "lesson/format/reason.h"
#include "lesson/judging/judge.h"

enum {
    WATCH_MILLISECONDS = 50,
    MOST_THREADS = 4096,
    PROGRAM_FACTOR = 5, /* nvcc builds a whole program many times as slowly as NVRTC a kernel */
    STUCK_SECONDS = 900,
    EXIT_SECONDS = 10,
};

#define BASELINE_SHARE 0.75

struct Supervisor {
    const Lesson *lesson;
    GVariant *setup;
    Child *worker; /* NULL until one is needed */
    Scratch *scratch;
    enum { LIMITS_UNTRIED, LIMITS_FAIR, LIMITS_TOO_LOW } limits;
};

Supervisor *supervisor_new(const Lesson *lesson, Backend backend, const char *gpu_via,
                           guint threads, guint64 seed)
{
    Supervisor *supervisor = g_new(Supervisor, 1);
    GVariant *setup = g_variant_new(WORKER_SETUP_FORMAT, lesson->path,
                                    gpu_via != NULL ? gpu_via : "", backend, threads, seed);
    *supervisor = (Supervisor){lesson, g_variant_ref_sink(setup)};
    return supervisor;
}

static void stop_worker(Supervisor *supervisor)
{
    if (supervisor->worker != NULL && supervisor->worker->pid != 0) {
        kill(supervisor->worker->pid, SIGSTOP);
        usage_kill_descendants(supervisor->worker->pid);
    }
    g_clear_pointer(&supervisor->worker, child_free);
    g_clear_pointer(&supervisor->scratch, scratch_free);
}

static gboolean send_request(const Supervisor *supervisor, const Submission *submission,
                             GError **error)
{
    const char *folder = submission->folder;
    return channel_send(&supervisor->worker->channel,
                        g_variant_new(WORKER_REQUEST_FORMAT, submission->file,
                                      folder != NULL ? folder : "", submission->is_baseline),
                        error);
}

/* A worker that ends by itself waits for its compilers, and so leaves no orphans. */
void supervisor_free(Supervisor *supervisor)
{
    if (supervisor->worker != NULL && send_request(supervisor, &(Submission){.file = ""}, NULL)) {
        g_autoptr(GString) log = g_string_new(NULL);
        channel_allow(&supervisor->worker->channel, EXIT_SECONDS);
        child_wait(supervisor->worker, log, NULL);
    }
    stop_worker(supervisor);
    g_variant_unref(supervisor->setup);
    g_free(supervisor);
}

static gboolean start_worker(Supervisor *supervisor, GError **error)
{
    supervisor->scratch = scratch_new(error);
    if (supervisor->scratch == NULL)
        return FALSE;
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "TMPDIR", supervisor->scratch, TRUE);
    environment = g_environ_setenv(environment, WORKER_SCRATCH, supervisor->scratch, TRUE);
    /* The prompt's limit on a compile goes by the clock, so a busy machine could fail an answer. */
    g_autofree char *compile_seconds = g_strdup_printf("%d", 2 * STUCK_SECONDS);
    environment =
        g_environ_setenv(environment, "CUDALEARN_COMPILE_SECONDS", compile_seconds, FALSE);
    supervisor->worker = child_start((const char *[]){"/proc/self/exe", WORKER_OPTION, NULL}, NULL,
                                     environment, error);
    return supervisor->worker != NULL &&
           channel_send(&supervisor->worker->channel, supervisor->setup, error);
}

/* What one answer has used so far in the worker. */
typedef struct {
    Supervisor *supervisor;
    double seconds_before; /* the worker's CPU time */
    gint64 began;
    double share; /* of the limits that it may use */
    char *excess; /* the message about the limit that it has passed */
    gboolean machine_is_full;
} AnswerUsage;

/* Time is CPU time, so that a busy machine costs no student any points. */
static void measure(AnswerUsage *used)
{
    const Supervisor *supervisor = used->supervisor;
    Usage usage = usage_of_process_tree(supervisor->worker->pid);
    double seconds = quota_answer_seconds() *
                     (exercise_runs_host_code(supervisor->lesson->exercise) ? PROGRAM_FACTOR : 1);
    guint64 bytes = usage.bytes + usage_of_folder(supervisor->scratch);
    used->machine_is_full = bytes > quota_machine_bytes();
    if ((double)bytes > used->share * (double)quota_answer_bytes())
        used->excess = g_strdup_printf("the answer needed more than %" G_GUINT64_FORMAT
                                       " MiB of memory; look for a huge "
                                       "array, or a template or a macro that expands without end",
                                       quota_answer_bytes() >> 20);
    else if (usage.seconds - used->seconds_before > used->share * seconds)
        used->excess = g_strdup_printf(
            "the answer needed more than %g seconds; look for a huge grid, a loop that goes on too "
            "long, or a template or a macro that expands without end",
            seconds);
    else if (usage.threads > MOST_THREADS)
        used->excess = g_strdup_printf("the answer started more than %d threads", MOST_THREADS);
}

/* Returns NULL after an error, or when the answer has passed a limit. */
static GradedCase *await_case(AnswerUsage *used, GError **error)
{
    Channel *channel = &used->supervisor->worker->channel;
    while (interrupt_check(error) && used->excess == NULL) {
        if (poll(&(struct pollfd){channel->in, POLLIN}, 1, WATCH_MILLISECONDS) > 0)
            return graded_case_receive(channel, error);
        measure(used);
        if (used->machine_is_full && used->excess == NULL) {
            fail(error, ERROR_UNSUPPORTED,
                 "this machine has only %" G_GUINT64_FORMAT " MiB of memory for an answer and its "
                 "compilers, and this one needs more; grade it with more memory",
                 quota_machine_bytes() >> 20);
            break;
        }
        if (g_get_monotonic_time() - used->began > (gint64)STUCK_SECONDS * G_USEC_PER_SEC) {
            fail(error, ERROR_UNSUPPORTED, "judging had not finished after %d seconds",
                 STUCK_SECONDS);
            break;
        }
    }
    return NULL;
}

/* Returns FALSE if the worker cannot be used for another answer. */
static gboolean collect(AnswerUsage *used, const Submission *submission, GPtrArray *graded_cases,
                        GError **error)
{
    Supervisor *supervisor = used->supervisor;
    if (supervisor->worker != NULL && !child_is_alive(supervisor->worker))
        stop_worker(supervisor);
    if (supervisor->worker == NULL && !start_worker(supervisor, error))
        return FALSE;
    used->seconds_before = usage_of_process_tree(supervisor->worker->pid).seconds;
    if (!send_request(supervisor, submission, error))
        return FALSE;
    for (GradedCase *graded; (graded = await_case(used, error)) != NULL;) {
        g_ptr_array_add(graded_cases, graded);
        if (graded->is_last)
            return TRUE;
    }
    return FALSE;
}

/* Memory that a compiler has kept from a large answer must not count against the next. */
static gboolean holds_much_memory(const Supervisor *supervisor)
{
    return usage_of_process_tree(supervisor->worker->pid).bytes >
           MIN(quota_answer_bytes(), quota_machine_bytes()) / 4;
}

/* A limit says something about an answer only if the lesson's own stays well within it. */
static gboolean limits_are_fair(Supervisor *supervisor)
{
    if (supervisor->limits != LIMITS_UNTRIED)
        return supervisor->limits == LIMITS_FAIR;
    g_autofree char *baseline = worker_baseline_file(supervisor->lesson);
    g_autoptr(GPtrArray) graded_cases =
        g_ptr_array_new_with_free_func((GDestroyNotify)graded_case_free);
    AnswerUsage used = {supervisor, .began = g_get_monotonic_time(), .share = BASELINE_SHARE};
    Submission own = {.file = baseline, .folder = supervisor->lesson->kernels, .is_baseline = TRUE};
    supervisor->limits = collect(&used, &own, graded_cases, NULL) ? LIMITS_FAIR : LIMITS_TOO_LOW;
    g_free(used.excess);
    stop_worker(supervisor);
    return supervisor->limits == LIMITS_FAIR;
}

GPtrArray *supervisor_grade(Supervisor *supervisor, const Submission *submission)
{
    GPtrArray *graded_cases = g_ptr_array_new_with_free_func((GDestroyNotify)graded_case_free);
    AnswerUsage used = {supervisor, .began = g_get_monotonic_time(), .share = 1};
    g_autoptr(GError) tool_error = NULL;
    if (collect(&used, submission, graded_cases, &tool_error)) {
        if (holds_much_memory(supervisor))
            stop_worker(supervisor);
        return graded_cases;
    }
    GradedCase *graded = g_new0(GradedCase, 1);
    if (used.excess != NULL)
        stop_worker(supervisor);
    if (used.excess != NULL && !limits_are_fair(supervisor)) {
        g_free(used.excess);
        fail(
            &graded->tool_error, ERROR_UNSUPPORTED,
            "the answer went past a limit of time or memory, but the lesson's own code comes close "
            "to it here too; raise CUDALEARN_ANSWER_SECONDS or CUDALEARN_ANSWER_MB");
    } else if (used.excess != NULL) {
        const TestCase *test = supervisor->lesson->exercise->cases->pdata[graded_cases->len];
        graded->verdict = (Verdict){REASON_LIMIT, used.excess, g_strdup(judge_case_name(test))};
    } else if (tool_error->domain == CHANNEL_ERROR) {
        g_autofree char *end = child_describe_end(supervisor->worker);
        fail(&graded->tool_error, ERROR_UNSUPPORTED, "the process that was judging it ended: %s",
             end);
    } else {
        graded->tool_error = g_steal_pointer(&tool_error);
    }
    g_ptr_array_add(graded_cases, graded);
    stop_worker(supervisor);
    return graded_cases;
}

/* A thread for each core takes the next answer, and waits on a worker process. The caller's thread
 * reports the results in order. */
#include "grade/grade.h"

#include "base/busy.h"
#include "base/interrupt.h"
#include "base/words.h"
#include "compile/sandbox.h"
#include "grade/supervisor.h"
#include "lesson/judging/judge.h"
#include "lesson/judging/scoring.h"

/* Each worker has a context of its own on the GPU. */
enum { MOST_ON_A_GPU = 4 };

typedef struct {
    const Lesson *lesson;
    const GradeOptions *options;
    guint threads; /* of each worker's simulator */
    GPtrArray *submissions;
    GMutex lock;
    GCond progress;
    guint taken, done;
    GPtrArray **graded_cases; /* for each submission; NULL until it is done */
} Grading;

static GPtrArray *grade_submission(Supervisor *supervisor, const Submission *submission)
{
    if (submission->reason == NULL && submission->tool_error == NULL && !interrupt_pending())
        return supervisor_grade(supervisor, submission);
    GradedCase *graded = g_new0(GradedCase, 1);
    graded->verdict = (Verdict){submission->reason, g_strdup(submission->message)};
    if (interrupt_check(&graded->tool_error) && submission->tool_error != NULL)
        graded->tool_error = g_error_copy(submission->tool_error);
    GPtrArray *graded_cases = g_ptr_array_new_with_free_func((GDestroyNotify)graded_case_free);
    g_ptr_array_add(graded_cases, graded);
    return graded_cases;
}

static gpointer take_answers(gpointer data)
{
    Grading *grading = data;
    g_autoptr(Supervisor) supervisor =
        supervisor_new(grading->lesson, grading->options->backend, grading->options->gpu_via,
                       grading->threads, grading->options->seed);
    for (g_mutex_lock(&grading->lock); grading->taken < grading->submissions->len;) {
        guint index = grading->taken++;
        g_mutex_unlock(&grading->lock);
        GPtrArray *graded_cases = grade_submission(supervisor, grading->submissions->pdata[index]);
        g_mutex_lock(&grading->lock);
        grading->graded_cases[index] = graded_cases;
        grading->done++;
        g_cond_signal(&grading->progress);
    }
    g_mutex_unlock(&grading->lock);
    return NULL;
}

static GPtrArray *await_cases(Grading *grading, guint index)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&grading->lock);
    while (grading->graded_cases[index] == NULL) {
        busy_report(grading->done, grading->submissions->len);
        g_cond_wait(&grading->progress, &grading->lock);
    }
    return grading->graded_cases[index];
}

/* The case whose verdict is the answer's. */
static const GradedCase *deciding_case(const GPtrArray *graded_cases)
{
    const GradedCase *deciding = graded_cases->pdata[0];
    for (guint i = 1; i < graded_cases->len; i++) {
        const GradedCase *graded = graded_cases->pdata[i];
        if (scoring_replaces(&graded->verdict, &deciding->verdict))
            deciding = graded;
    }
    return deciding;
}

static CaseResult result_of_case(const TestCase *test, const GradedCase *graded,
                                 const GradedCase *last)
{
    CaseResult result = {.name = test->rules->hidden ? NULL : test->name,
                         .points = rules_most_points(test->rules),
                         .reason = (graded != NULL ? graded : last)->verdict.reason};
    if (graded != NULL || last->verdict.test_case == NULL)
        result.message = (graded != NULL ? graded : last)->verdict.message;
    else
        result.message = "this was not tried, because an earlier case did not end";
    if (graded == NULL)
        return result;
    result.evidence = graded->evidence;
    result.speed = graded->verdict.speed;
    if (result.reason == NULL)
        result.message = graded->verdict.note;
    return result;
}

static gboolean report_verdict(const Lesson *lesson, const Submission *submission,
                               const GPtrArray *graded_cases, Sink *sink)
{
    const GPtrArray *cases = lesson->exercise->cases;
    const GradedCase *last = graded_cases->pdata[graded_cases->len - 1];
    g_autofree CaseResult *results = g_new(CaseResult, cases->len);
    for (guint i = 0; i < cases->len; i++)
        results[i] = result_of_case(cases->pdata[i],
                                    i < graded_cases->len ? graded_cases->pdata[i] : NULL, last);
    scoring_withhold_speed(lesson->exercise, results);
    const GradedCase *graded = deciding_case(graded_cases);
    VerdictEvent event = verdict_event(&graded->verdict, lesson->id, submission->file);
    g_autofree char *pass_message = judge_pass_message(lesson);
    if (event.passed)
        event.message = pass_message;
    event.student = submission->student;
    event.cases = results;
    event.n_cases = cases->len;
    event.evidence = graded->evidence;
    event.details = graded->details;
    emit_verdict(sink, &event);
    return event.passed;
}

static void report(const Lesson *lesson, const Submission *submission,
                   const GPtrArray *graded_cases, Sink *sink, GradeTotals *totals)
{
    GError **tool_error = &((GradedCase *)graded_cases->pdata[graded_cases->len - 1])->tool_error;
    Status status = STATUS_OK;
    if (*tool_error != NULL) {
        error_locate(tool_error, (Place){g_intern_string(submission->file), 0, 0});
        error_attach_sources(tool_error, lesson->sources);
        sink_error(sink, *tool_error);
        emit_ungraded(sink, &(UngradedEvent){lesson->id, submission->student, submission->file,
                                             (*tool_error)->message});
        status = error_status(*tool_error);
        totals->ungraded++;
    } else if (report_verdict(lesson, submission, graded_cases, sink)) {
        totals->passed++;
    } else {
        status = STATUS_FAILED;
        totals->failed++;
    }
    totals->status = MAX(totals->status, status);
}

/* Returns 0 after an error. */
static guint count_workers(const Lesson *lesson, const GradeOptions *options, guint cores,
                           GError **error)
{
    if (exercise_runs_host_code(lesson->exercise) && !options->allow_unsandboxed &&
        !sandbox_works(SANDBOX_BUBBLEWRAP))
        return fail(error, ERROR_UNSUPPORTED,
                    "the answers to this lesson have host code, and bubblewrap (bwrap) is "
                    "missing or cannot work here. With --allow-unsandboxed they run without a "
                    "sandbox, and can do anything that you can");
    g_autoptr(Device) device = device_open(options->backend, options->gpu_via, 1, error);
    if (device == NULL)
        return 0;
    return cores <= MOST_ON_A_GPU || device_properties(device)->simulated ? cores : MOST_ON_A_GPU;
}

gboolean grade_answers(const Lesson *lesson, const char *const *arguments,
                       const GradeOptions *options, Sink *sink, GradeTotals *totals, GError **error)
{
    if (!lesson_require_exercise(lesson, error))
        return FALSE;
    g_autoptr(GPtrArray) submissions = submissions_find(lesson, arguments, options->one_student);
    guint cores = options->cores != 0 ? options->cores : g_get_num_processors();
    guint workers = count_workers(lesson, options, MIN(cores, submissions->len), error);
    if (workers == 0)
        return FALSE;
    BUSY busy = busy_begin("grading %u answer%s", submissions->len, plural(submissions->len));
    g_autofree GPtrArray **graded_cases = g_new0(GPtrArray *, submissions->len);
    Grading grading = {lesson, options, cores / workers, submissions, .graded_cases = graded_cases};
    g_autofree GThread **threads = g_new(GThread *, workers);
    for (guint i = 0; i < workers; i++)
        threads[i] = g_thread_new("supervisor", take_answers, &grading);
    for (guint i = 0; i < submissions->len; i++) {
        g_autoptr(GPtrArray) own = await_cases(&grading, i);
        if (!interrupt_pending())
            report(lesson, submissions->pdata[i], own, sink, totals);
    }
    for (guint i = 0; i < workers; i++)
        g_thread_join(threads[i]);
    g_mutex_clear(&grading.lock);
    g_cond_clear(&grading.progress);
    return interrupt_check(error);
}

#include "lesson/judging/judge-program.h"

#include <signal.h>

#include "findings/finding.h"
#include "lesson/format/reason.h"
#include "lesson/judging/answer-errors.h"
#include "lesson/judging/condition.h"
#include "lesson/judging/program-measures.h"
#include "lesson/playback/transcript.h"
#include "workspace/exec/exec.h"
#include "workspace/exec/printed.h"

/* A kernel's budget counts instructions, but only a clock can stop a loop on the host. */
enum { MOST_SECONDS = 30 };

/* The most faults that one case injects. Each needs its own run. */
enum { MOST_FAULTS = 16 };

static const Passage *either(const Passage *own, const Passage *general)
{
    return own->text != NULL ? own : general;
}

gboolean program_prepare(Workspace *workspace, const Exercise *exercise, const TestCase *test,
                         const char *path, GError **error)
{
    const Rules *general = exercise->rules, *own = test != NULL ? test->rules : NULL;
    ProgramChoice choice = {path, exercise->host};
    if (own != NULL) {
        const Passage *arguments = either(&own->arguments, &general->arguments);
        const Passage *input = either(&own->input, &general->input);
        choice = (ProgramChoice){path,        exercise->host,   arguments->text,
                                 input->text, arguments->place, input->place};
    }
    return workspace_choose_program(workspace, &choice, error);
}

/* The first finding that is a leak, or the first that is not; NULL when there is none. */
static const Finding *find_finding(const ProgramEvent *run, gboolean leak)
{
    for (guint i = 0; i < run->findings->len; i++) {
        const Finding *finding = run->findings->pdata[i];
        if ((finding->kind == FINDING_LEAK) == leak)
            return finding;
    }
    return NULL;
}

/* abort() is one way to stop at an error. */
static void judge_ending(const ProgramEvent *run, int signal, gboolean must_fail, Verdict *verdict)
{
    gboolean gave_up = must_fail && signal == SIGABRT;
    const Finding *finding = find_finding(run, FALSE);
    if (finding != NULL)
        verdict_fail_at_finding(verdict, finding);
    else if (run->timed_out)
        verdict_fail(verdict, finding_kind_name(FINDING_HANG),
                     "the program was still running after %d seconds", MOST_SECONDS);
    else if (run->crash != NULL && !gave_up)
        verdict_fail(verdict, REASON_CRASH, "%s", run->crash);
    else if (must_fail && run->status == 0 && !gave_up)
        verdict_fail(verdict, REASON_STATUS,
                     "the program ended with status 0, which says that all went well");
    else if (!must_fail && run->status != 0)
        verdict_fail(verdict, REASON_STATUS, "the program ended with status %d", run->status);
}

static gboolean compare_numbers(Workspace *workspace, const Exercise *exercise,
                                const ProgramEvent *run, PrintedResults *results, GError **error)
{
    g_autoptr(GPtrArray) arrays = g_ptr_array_new();
    for (guint i = 0; i < exercise->outputs->len; i++)
        g_ptr_array_add(arrays,
                        workspace_array(workspace, ((Passage *)exercise->outputs->pdata[i])->text));
    if (workspace_compare_printed(workspace, run->output->str, arrays, results, error))
        return TRUE;
    error_locate(error, exercise->place);
    return FALSE;
}

static void judge_words(const Rules *rules, const ProgramEvent *run, Verdict *verdict)
{
    for (guint i = 0; i < rules->prints->len && verdict->reason == NULL; i++) {
        const char *words = ((const Passage *)rules->prints->pdata[i])->text;
        if (!transcript_has_words(run->output->str, words) &&
            !transcript_has_words(run->errors->str, words))
            verdict_fail(verdict, REASON_OUTPUT, "the program did not print \"%s\"", words);
    }
}

/* One program on one case. */
typedef struct {
    Workspace *workspace;
    const Exercise *exercise;
    const TestCase *test;
    Verdict *verdict;
    GPtrArray *conditions; /* of the exercise and of the case; none on a GPU */
} ProgramAttempt;

/* Leaves *run NULL, and fails the verdict, if the program does not build. */
static gboolean run_program(const ProgramAttempt *attempt, Experiment experiment,
                            const ProgramEvent **run, GError **error)
{
    GError *cause = NULL;
    workspace_set_experiment(attempt->workspace, experiment);
    *run = workspace_exec(attempt->workspace, MOST_SECONDS, &cause);
    return *run != NULL ||
           verdict_take_error(attempt->verdict,
                              answer_error_from_grid(cause) ? REASON_LAUNCH : REASON_COMPILE, cause,
                              error);
}

static gboolean is_named(const Condition *condition, const char *name)
{
    return g_str_equal(condition->subject.text, name);
}

static gboolean judge_conditions(const ProgramAttempt *attempt, const ProgramEvent *run,
                                 GError **error)
{
    Verdict *verdict = attempt->verdict;
    for (guint i = 0; i < attempt->conditions->len && verdict->reason == NULL; i++) {
        const Condition *condition = attempt->conditions->pdata[i];
        if (condition->kind != CONDITION_EXPRESSION)
            return fail_at(error, ERROR_INPUT, condition->subject.place,
                           "expected " NO_LEAK ", " DEVICE_COMPUTES
                           " or an expression, since the answer is a program");
        if (is_named(condition, NO_LEAK)) {
            const Finding *leak = find_finding(run, TRUE);
            if (leak != NULL)
                verdict_fail_at_finding(verdict, leak);
        } else if (!is_named(condition, DEVICE_COMPUTES)) {
            program_define_measures(attempt->workspace, condition);
            if (!condition_judge_expression(condition, attempt->workspace, verdict, error))
                return FALSE;
        }
    }
    return TRUE;
}

static gboolean judge_run(const ProgramAttempt *attempt, Experiment experiment, GError **error)
{
    const Rules *rules = attempt->test->rules;
    Verdict *verdict = attempt->verdict;
    const ProgramEvent *run;
    experiment.record = TRUE;
    for (guint i = 0; i < attempt->conditions->len; i++)
        experiment.profile |= condition_needs_counters(attempt->conditions->pdata[i]);
    if (!run_program(attempt, experiment, &run, error))
        return FALSE;
    if (run == NULL)
        return TRUE;
    judge_ending(run, workspace_program_signal(attempt->workspace), rules->must_fail, verdict);
    g_auto(PrintedResults) results = {0};
    if (verdict->reason == NULL && !rules->must_fail && attempt->exercise->outputs->len > 0 &&
        !compare_numbers(attempt->workspace, attempt->exercise, run, &results, error))
        return FALSE;
    if (results.difference != NULL)
        verdict_fail(verdict, REASON_MISMATCH, "%s", results.difference);
    judge_words(attempt->exercise->rules, run, verdict);
    judge_words(rules, run, verdict);
    if (!judge_conditions(attempt, run, error))
        return FALSE;
    verdict->hung = run->timed_out || findings_have_hang(run->findings);
    verdict->program = verdict->reason != NULL ? run : NULL;
    return TRUE;
}

/* An output that is right although no kernel ran was computed by the host. */
static gboolean judge_device_computes(const ProgramAttempt *attempt, GError **error)
{
    const ProgramEvent *run;
    g_auto(PrintedResults) results = {0};
    if (!run_program(attempt, (Experiment){.skip_launches = TRUE}, &run, error) ||
        (run != NULL &&
         !compare_numbers(attempt->workspace, attempt->exercise, run, &results, error)))
        return FALSE;
    workspace_set_experiment(attempt->workspace, (Experiment){0});
    if (results.first_right != NULL)
        verdict_fail(attempt->verdict, REASON_CONDITION,
                     "the values are right, but the host computed %s: it is still right when the "
                     "kernels do nothing. Print what the device computes.",
                     results.first_right);
    return TRUE;
}

/* The calls are found in a run in which nothing fails. */
static gboolean judge_each_fault(const ProgramAttempt *attempt, GError **error)
{
    Injection fault = attempt->test->rules->fault;
    Action action = fault == INJECT_ALLOCATION ? ACTION_ALLOCATION
                    : fault == INJECT_COPY     ? ACTION_COPY
                                               : ACTION_LAUNCH;
    const ProgramEvent *run;
    if (!run_program(attempt, (Experiment){.record = TRUE}, &run, error))
        return FALSE;
    if (run == NULL)
        return TRUE;
    g_autoptr(GArray) calls = g_array_copy(workspace_program_record(attempt->workspace)->calls);
    guint tried = 0;
    for (guint i = 0; i < calls->len && tried < MOST_FAULTS && attempt->verdict->reason == NULL;
         i++) {
        const RecordedCall *call = &g_array_index(calls, RecordedCall, i);
        if (call->facts.action != action)
            continue;
        tried++;
        if (!judge_run(attempt,
                       fault == INJECT_KERNEL ? (Experiment){.failing_launch = tried}
                                              : (Experiment){.failing_call = i + 1},
                       error))
            return FALSE;
        if (attempt->verdict->reason != NULL)
            attempt->verdict->note = g_strdup_printf(
                "This case makes %s on line %d fail%s.",
                action == ACTION_LAUNCH ? "the launch" : call->function, call->place.line,
                fault == INJECT_KERNEL ? " while its kernel runs" : "");
    }
    return TRUE;
}

gboolean program_judge(Workspace *workspace, const Exercise *exercise, const TestCase *test,
                       Verdict *verdict, GError **error)
{
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();
    ProgramAttempt attempt = {workspace, exercise, test, verdict, conditions};
    if (verdict->on_gpu)
        return workspace_run(workspace, "set checks off", (Place){0}, NULL, error) &&
               judge_run(&attempt, (Experiment){0}, error);
    g_ptr_array_extend(conditions, exercise->rules->conditions, NULL, NULL);
    g_ptr_array_extend(conditions, test->rules->conditions, NULL, NULL);
    Injection fault = test->rules->fault;
    if (fault != INJECT_NOTHING && fault != INJECT_NO_RESULTS)
        return judge_each_fault(&attempt, error);
    if (!judge_run(&attempt, (Experiment){.skip_launches = fault == INJECT_NO_RESULTS}, error))
        return FALSE;
    for (guint i = 0; i < conditions->len && verdict->reason == NULL; i++)
        if (is_named(conditions->pdata[i], DEVICE_COMPUTES) &&
            !judge_device_computes(&attempt, error))
            return FALSE;
    return TRUE;
}

static void list_sources(GPtrArray *paths, const Lesson *lesson, const char *name)
{
    g_autoptr(GPtrArray) files = lesson_sources(lesson, name);
    for (guint i = 0; i < files->len; i++)
        g_ptr_array_add(paths, lesson_file(lesson, files->pdata[i]));
}

void program_prebuild(Workspace *workspace, const Lesson *lesson)
{
    if (lesson->exercise == NULL || !lesson->exercise->is_program)
        return;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    list_sources(paths, lesson, "");
    list_sources(paths, lesson, LESSON_MISTAKES);
    list_sources(paths, lesson, LESSON_ALTERNATIVES);
    workspace_set_lesson_folder(workspace, lesson->kernels);
    workspace_prebuild(workspace, paths, lesson->exercise->host);
}

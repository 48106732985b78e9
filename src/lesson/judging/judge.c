/* Each case starts from an empty workspace, so that no answer gains or loses by an earlier one.
 * A function here gives FALSE only for an error; what is wrong with the answer is in the verdict.
 */
#include "lesson/judging/judge.h"

#include <string.h>

#include "base/busy.h"
#include "base/paths.h"
#include "compile/host-code.h"
#include "events/score.h"
#include "findings/finding.h"
#include "lesson/format/reason.h"
#include "lesson/judging/answer-errors.h"
#include "lesson/judging/case-launch.h"
#include "lesson/judging/condition.h"
#include "lesson/judging/judge-function.h"
#include "lesson/judging/judge-program.h"
#include "lesson/judging/scoring.h"
#include "lesson/playback/player.h"
#include "lesson/playback/transcript.h"

/* One answer on one case. */
typedef struct {
    const Lesson *lesson;
    const TestCase *test;
    const char *path;
    Passage own_launch; /* from its `// launch:` line */
    Workspace *workspace;
    Verdict *verdict;
    guint64 seed;
    const SpeedFigures *solution; /* may be NULL */
} Attempt;

static gboolean failed(const Attempt *attempt)
{
    return attempt->verdict->reason != NULL;
}

static gboolean run_passage(const Attempt *attempt, const Passage *passage, GError **error)
{
    return workspace_run(attempt->workspace, passage->text, passage->place, attempt->lesson->folder,
                         error);
}

static gboolean run_passages(const Attempt *attempt, const GPtrArray *passages, GError **error)
{
    for (guint i = 0; i < passages->len; i++)
        if (!run_passage(attempt, passages->pdata[i], error))
            return FALSE;
    return TRUE;
}

/* The error names the case, because the exercise's statements may fail in only one case, such as
 * one that lacks a variable. */
static gboolean run_setup(const Attempt *attempt, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (run_passages(attempt, attempt->lesson->exercise->setup, &cause))
        return TRUE;
    if (!g_error_matches(cause, CUDALEARN_ERROR, ERROR_INPUT)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return FALSE;
    }
    return fail_at(error, ERROR_INPUT, error_place(cause), "%s (with the case on line %d)",
                   cause->message, attempt->test->statements.place.line);
}

/* A host function always runs in a temporary folder, so that it sees only the lesson's files. */
static gboolean choose_data_files(const Attempt *attempt, GError **error)
{
    g_autoptr(GPtrArray) paths = lesson_data_files(attempt->lesson, attempt->test, error);
    if (paths == NULL)
        return FALSE;
    if (paths->len > 0 || attempt->lesson->exercise->is_function) {
        g_ptr_array_add(paths, NULL);
        workspace_set_data_files(attempt->workspace, (const char *const *)paths->pdata);
    }
    return TRUE;
}

static gboolean make_data(const Attempt *attempt, GError **error)
{
    const Exercise *exercise = attempt->lesson->exercise;
    if (!player_begin(attempt->workspace, attempt->lesson, error) ||
        !choose_data_files(attempt, error))
        return FALSE;
    workspace_set_seed(attempt->workspace, attempt->seed);
    const char *settings = rules_are_timed(attempt->test->rules) ? "set tolerance 0; set checks off"
                                                                 : "set tolerance 0";
    if (!workspace_run(attempt->workspace, settings, (Place){0}, NULL, error) ||
        !run_passage(attempt, &attempt->test->statements, error) || !run_setup(attempt, error))
        return FALSE;
    for (guint i = 0; i < exercise->outputs->len; i++) {
        const Passage *name = exercise->outputs->pdata[i];
        if (workspace_array(attempt->workspace, name->text) == NULL)
            return fail_at(error, ERROR_INPUT, name->place,
                           "expected an array of the exercise, but found `%s`", name->text);
    }
    return TRUE;
}

static gboolean load_answer(const Attempt *attempt, GError **error)
{
    return attempt->lesson->exercise->is_function
               ? function_load(attempt->workspace, attempt->lesson, attempt->path, error)
               : workspace_load(attempt->workspace, attempt->path, NULL, error);
}

static gboolean start_launch(const Attempt *attempt, GError **error)
{
    const Exercise *exercise = attempt->lesson->exercise;
    const Passage *own = &attempt->own_launch;
    g_autofree char *text = case_launch_text(exercise, attempt->test, own);
    if (text == NULL)
        return workspace_launch(attempt->workspace, own->text, own->place, error);
    return run_passage(attempt, &(Passage){text, exercise_launch(exercise, attempt->test)->place},
                       error);
}

/* An error in the lesson's own launch quotes that line, and does not point the learner to the
 * lesson's file. */
static gboolean take_launch_error(const Attempt *attempt, GError *cause, GError **error)
{
    Verdict *verdict = attempt->verdict;
    if (!verdict_take_error(verdict, function_failure_reason(cause), cause, error))
        return FALSE;
    verdict->hung = g_str_equal(verdict->reason, finding_kind_name(FINDING_HANG));
    if (verdict->place.file == attempt->lesson->path) {
        g_autofree char *line = source_store_line(attempt->lesson->sources, verdict->place);
        verdict->note = g_strconcat("The lesson's line is: ", g_strstrip(line), NULL);
        verdict->place = (Place){0};
    }
    return TRUE;
}

static gboolean launch(const Attempt *attempt, GError **error)
{
    GError *cause = NULL;
    gboolean is_function = attempt->lesson->exercise->is_function;
    if (!make_data(attempt, error))
        return FALSE;
    gboolean loaded = load_answer(attempt, &cause);
    if (loaded && run_passages(attempt, attempt->lesson->exercise->symbols, &cause) &&
        start_launch(attempt, &cause))
        return is_function || host_code_check(attempt->path, &cause) ||
               verdict_take_error(attempt->verdict, REASON_COMPILE, cause, error);
    if (is_function || attempt->own_launch.text != NULL)
        answer_error_from_grid(cause);
    if ((!is_function && answer_error_from_assembler(attempt->path, &cause)) || !loaded)
        return verdict_take_error(attempt->verdict, REASON_COMPILE, cause, error);
    return take_launch_error(attempt, cause, error);
}

static gboolean is_output(const Exercise *exercise, const Array *array)
{
    for (guint i = 0; i < exercise->outputs->len; i++)
        if (g_str_equal(((Passage *)exercise->outputs->pdata[i])->text, array->name))
            return TRUE;
    return FALSE;
}

/* An answer's own __device__ variables are neither inputs nor outputs. */
static const Array *changed_input(const Attempt *attempt, const LaunchResult *result)
{
    for (guint i = 0; i < result->changes->len; i++) {
        const Change *change = result->changes->pdata[i];
        const Array *array = change->array;
        if (array->symbol == NULL && !is_output(attempt->lesson->exercise, array) &&
            memcmp(array->data, change->before->data, array->bytes) != 0)
            return array;
    }
    return NULL;
}

static void judge_printing(const Attempt *attempt, const GString *printed)
{
    const GPtrArray *lists[] = {attempt->lesson->exercise->rules->prints,
                                attempt->test->rules->prints};
    g_autoptr(GString) expected = g_string_new(NULL);
    for (gsize list = 0; list < G_N_ELEMENTS(lists); list++)
        for (guint i = 0; i < lists[list]->len; i++)
            g_string_append_printf(expected, "%s\n", ((Passage *)lists[list]->pdata[i])->text);
    g_autofree char *difference =
        expected->len > 0 ? printed_difference(printed->str, expected->str) : NULL;
    if (difference != NULL)
        verdict_fail(attempt->verdict, REASON_OUTPUT, "%s", difference);
}

static gboolean judge_results(const Attempt *attempt, GError **error)
{
    const Exercise *exercise = attempt->lesson->exercise;
    const LaunchEvent *last = workspace_last_launch(attempt->workspace);
    const LaunchResult *result = last->result;
    const Comparison *comparison = last->comparison;
    if (exercise->outputs->len > 0 && comparison == NULL)
        return fail_at(
            error, ERROR_INPUT, exercise->place,
            "expected a `reference` or `expect` statement, which the outputs are compared with");
    const Array *input = changed_input(attempt, result);
    if (result->findings->len > 0)
        verdict_fail_at_finding(attempt->verdict, result->findings->pdata[0]);
    else if (input != NULL)
        verdict_fail(attempt->verdict, REASON_INPUT_CHANGED, "the %s changed %s, which is an input",
                     exercise->is_function ? "function" : "kernel", input->name);
    else if (comparison != NULL && !comparison->passed)
        verdict_fail(attempt->verdict, REASON_MISMATCH,
                     "the device and the host differ in %" G_GUINT64_FORMAT
                     " of %" G_GUINT64_FORMAT,
                     comparison->mismatches, comparison->elements);
    else
        judge_printing(attempt, result->output);
    attempt->verdict->launch = failed(attempt) ? last : NULL;
    attempt->verdict->hung = findings_have_hang(result->findings);
    return TRUE;
}

/* The conditions are judged in this order. */
typedef enum { STAGE_CHECKED, STAGE_OPTIMISED, STAGE_ESTIMATED } Stage;

static Stage stage_of(const Condition *condition, Workspace *workspace)
{
    return speed_is_needed(condition, workspace)  ? STAGE_ESTIMATED
           : condition_needs_optimised(condition) ? STAGE_OPTIMISED
                                                  : STAGE_CHECKED;
}

/* The caller frees the array. */
static GPtrArray *conditions_of(const Attempt *attempt, Stage stage)
{
    GPtrArray *conditions = exercise_requirements(attempt->lesson->exercise, attempt->test);
    for (guint i = conditions->len; i-- > 0;)
        if (stage_of(conditions->pdata[i], attempt->workspace) != stage)
            g_ptr_array_remove_index(conditions, i);
    return conditions;
}

static gboolean judge_conditions(const Attempt *attempt, Stage stage, GError **error)
{
    g_autoptr(GPtrArray) conditions = conditions_of(attempt, stage);
    if (!failed(attempt) && attempt->lesson->exercise->is_function)
        function_judge_leaks(conditions, attempt->workspace, attempt->verdict);
    return failed(attempt) ||
           conditions_judge(conditions, attempt->workspace, attempt->verdict, error);
}

static gboolean judge_speed(const Attempt *attempt, GError **error)
{
    g_autoptr(GPtrArray) conditions = conditions_of(attempt, STAGE_ESTIMATED);
    return failed(attempt) || speed_judge(attempt->test, conditions, attempt->solution,
                                          attempt->workspace, attempt->verdict, error);
}

static gboolean run_statement(const Attempt *attempt, const char *text, GError **error)
{
    return workspace_run(attempt->workspace, text, (Place){0}, NULL, error);
}

/* The checkers watch the debug build, but a GPU runs the optimised one. Code whose behaviour C++
 * leaves undefined can be right in the first and wrong in the second. */
static gboolean judge_optimised(const Attempt *attempt, GError **error)
{
    g_autoptr(GPtrArray) conditions = exercise_conditions(attempt->lesson->exercise, attempt->test);
    gboolean was_checked = workspace_last_launch(attempt->workspace)->result->checked;
    gboolean profile = FALSE;
    for (guint i = 0; i < conditions->len; i++)
        profile |= condition_needs_counters(conditions->pdata[i]);
    if (!was_checked && !profile)
        return TRUE;
    GError *cause = NULL;
    if (!run_statement(attempt, "set checks off", error))
        return FALSE;
    if (workspace_run_again(attempt->workspace, profile, &cause)
            ? !judge_results(attempt, error)
            : !take_launch_error(attempt, cause, error))
        return FALSE;
    if (!was_checked)
        return TRUE;
    if (failed(attempt) && attempt->verdict->note == NULL)
        attempt->verdict->note = g_strdup(
            "Only the optimised build fails, and that is the build that a GPU runs. Look for "
            "undefined "
            "behaviour, such as a signed overflow. `run` runs that build until `set checks on`.");
    return failed(attempt) || run_statement(attempt, "set checks on", error);
}

static gboolean judge_further(const Attempt *attempt, GError **error)
{
    const Exercise *exercise = attempt->lesson->exercise;
    if (!failed(attempt) && exercise->is_function)
        function_judge_calls(exercise, attempt->test, attempt->workspace, attempt->verdict);
    return judge_conditions(attempt, STAGE_CHECKED, error) &&
           (failed(attempt) || judge_optimised(attempt, error)) &&
           judge_conditions(attempt, STAGE_OPTIMISED, error) && judge_speed(attempt, error);
}

static gboolean judge_launch(const Attempt *attempt, GError **error)
{
    const Exercise *exercise = attempt->lesson->exercise;
    if (exercise->is_program)
        return make_data(attempt, error) &&
               program_prepare(attempt->workspace, exercise, attempt->test, attempt->path, error) &&
               program_judge(attempt->workspace, exercise, attempt->test, attempt->verdict, error);
    return launch(attempt, error) && (failed(attempt) || judge_results(attempt, error));
}

/* Only a launch that ended on the simulator with no finding goes to a GPU, whose results count. */
static gboolean judge_case(Attempt *attempt, const JudgingWorkspaces *workspaces, GError **error)
{
    Verdict *verdict = attempt->verdict;
    attempt->workspace = workspaces->simulator;
    verdict->on_gpu = FALSE;
    if (!judge_launch(attempt, error))
        return FALSE;
    if (!attempt->lesson->exercise->is_program && !judge_further(attempt, error))
        return FALSE;
    gboolean ran = verdict->launch != NULL || verdict->program != NULL;
    gboolean harmless = !failed(attempt) || (ran && !reason_is_finding(verdict->reason));
    if (workspaces->gpu == NULL || !harmless || attempt->test->rules->fault != INJECT_NOTHING)
        return TRUE;

    g_auto(Verdict) simulated = *verdict;
    *verdict = (Verdict){.on_gpu = TRUE};
    attempt->workspace = workspaces->gpu;
    if (!judge_launch(attempt, error))
        return FALSE;
    if (!failed(attempt)) {
        verdict_clear(verdict);
        *verdict = simulated;
        verdict->on_gpu = !failed(attempt);
        simulated = (Verdict){0};
    }
    return TRUE;
}

static gboolean read_own_launch(Attempt *attempt, Workspace *workspace, GError **error)
{
    Passage *own = &attempt->own_launch;
    GError *cause = NULL;
    if (!workspace_read_launch_line(workspace, attempt->path, &own->text, &own->place, &cause))
        return verdict_take_error(attempt->verdict,
                                  error_place(cause).line > 0 ? REASON_LAUNCH : REASON_COMPILE,
                                  cause, error);
    LaunchLine rule = attempt->lesson->exercise->launch_line;
    if (own->text == NULL && rule == LAUNCH_LINE_REQUIRED)
        verdict_fail(attempt->verdict, REASON_LAUNCH,
                     "the launch is part of this answer, but the file has no `// launch:` line");
    if (own->text != NULL && rule == LAUNCH_LINE_REFUSED)
        verdict_fail(attempt->verdict, REASON_LAUNCH,
                     "this lesson chooses the launches itself; remove the `// launch:` line");
    return TRUE;
}

const char *judge_case_name(const TestCase *test)
{
    return test->rules->hidden ? "a hidden case" : test->name;
}

static void name_failed_case(const Attempt *attempt)
{
    Verdict *verdict = attempt->verdict;
    if (g_str_equal(verdict->reason, REASON_COMPILE))
        return;
    if (attempt->test->rules->hidden) {
        Verdict bare = {
            .reason = verdict->reason, .on_gpu = verdict->on_gpu, .hung = verdict->hung};
        verdict_clear(verdict);
        *verdict = bare;
        workspace_reset(attempt->workspace);
    }
    verdict->test_case = g_strdup(judge_case_name(attempt->test));
}

static gboolean judge_file(Attempt *attempt, const JudgingWorkspaces *workspaces, GError **error)
{
    Verdict *verdict = attempt->verdict;
    /* The workspace would hand a .c file to the host's compiler. */
    if (path_has_ending(attempt->path, ".c"))
        verdict_fail(verdict, REASON_COMPILE, "a kernel belongs in a .cu file, not a .c file");
    else if (!exercise_runs_host_code(attempt->lesson->exercise) &&
             !read_own_launch(attempt, workspaces->simulator, error))
        return FALSE;
    if (failed(attempt))
        return TRUE;
    if (!judge_case(attempt, workspaces, error))
        return FALSE;
    if (failed(attempt))
        name_failed_case(attempt);
    if (workspaces->gpu != NULL && !verdict->on_gpu && verdict->note == NULL &&
        verdict->test_case != NULL)
        verdict->note = g_strdup(
            "This was judged on the simulator, which finds mistakes that a GPU does not report.");
    return TRUE;
}

static gboolean estimate_solution(Attempt *attempt, SpeedFigures *figures, GError **error)
{
    const Exercise *exercise = attempt->lesson->exercise;
    Passage *own = &attempt->own_launch;
    if ((!exercise->is_function && !workspace_read_launch_line(attempt->workspace, attempt->path,
                                                               &own->text, &own->place, error)) ||
        !make_data(attempt, error) || !load_answer(attempt, error) ||
        !run_passages(attempt, exercise->symbols, error))
        return FALSE;
    g_autofree char *text = case_launch_text(exercise, attempt->test, own);
    Passage lesson = {text, exercise_launch(exercise, attempt->test)->place};
    if (text == NULL && own->text == NULL)
        return fail(error, ERROR_INPUT, "it has no `// launch:` line");
    return speed_estimate(attempt->workspace, text != NULL ? &lesson : own, figures, error);
}

gboolean judge_solution_figures(const JudgingWorkspaces *workspaces, const Lesson *lesson,
                                const TestCase *test, const SpeedFigures **figures, GError **error)
{
    g_autofree char *key = g_strdup_printf("%s:%d", lesson->path, test->statements.place.line);
    g_autofree char *path = lesson_file(lesson, "solution.cu");
    *figures = g_hash_table_lookup(workspaces->solution_figures, key);
    if (*figures != NULL || !speed_uses_solution(lesson->exercise, test) ||
        !g_file_test(path, G_FILE_TEST_EXISTS))
        return TRUE;
    Attempt attempt = {lesson, test, path, .workspace = workspaces->simulator,
                       .seed = workspaces->seed};
    g_autofree SpeedFigures *found = g_new0(SpeedFigures, 1);
    Sink *sink = workspace_set_sink(attempt.workspace, NULL);
    gboolean estimated = estimate_solution(&attempt, found, error);
    workspace_set_sink(attempt.workspace, sink);
    passage_clear(&attempt.own_launch);
    if (!estimated) {
        g_prefix_error(error, "the lesson's own solution has no estimate: ");
        return FALSE;
    }
    *figures = found;
    g_hash_table_insert(workspaces->solution_figures, g_steal_pointer(&key),
                        g_steal_pointer(&found));
    return TRUE;
}

gboolean judge_one_case(const JudgingWorkspaces *workspaces, const Lesson *lesson,
                        const TestCase *test, const char *path, Verdict *verdict, GError **error)
{
    Workspace *borrowed = workspaces->gpu != NULL ? workspaces->gpu : workspaces->simulator;
    Sink *sink = workspace_set_sink(borrowed, NULL);
    Attempt attempt = {lesson, test, path, .verdict = verdict, .seed = workspaces->seed};
    gboolean judged = judge_solution_figures(workspaces, lesson, test, &attempt.solution, error) &&
                      judge_file(&attempt, workspaces, error);
    passage_clear(&attempt.own_launch);
    workspace_set_sink(borrowed, sink);
    return judged;
}

gboolean judge_answer(const JudgingWorkspaces *workspaces, const Lesson *lesson, const char *path,
                      Verdict *verdict, GError **error)
{
    BUSY busy = busy_begin("judging %s", path);
    if (!lesson_require_exercise(lesson, error))
        return FALSE;
    const GPtrArray *cases = lesson->exercise->cases;
    for (guint i = 0; i < cases->len && verdict->reason == NULL; i++) {
        g_auto(Verdict) each = {0};
        if (!judge_one_case(workspaces, lesson, cases->pdata[i], path, &each, error))
            return FALSE;
        if (scoring_replaces(&each, verdict)) {
            verdict_clear(verdict);
            *verdict = each;
            each = (Verdict){0};
        }
    }
    if (verdict->reason == NULL)
        verdict->message = judge_pass_message(lesson);
    return TRUE;
}

gboolean judge_score(const JudgingWorkspaces *workspaces, const Lesson *lesson, const char *path,
                     Score *score, GError **error)
{
    const GPtrArray *cases = lesson->exercise->cases;
    g_autofree CaseResult *results = g_new0(CaseResult, cases->len);
    const char *final_reason = NULL;
    gboolean is_wrong = FALSE;
    for (guint i = 0; i < cases->len; i++) {
        const TestCase *test = cases->pdata[i];
        g_auto(Verdict) verdict = {.reason = final_reason};
        if (final_reason == NULL && !(is_wrong && rules_are_timed(test->rules)) &&
            !judge_one_case(workspaces, lesson, test, path, &verdict, error))
            return FALSE;
        results[i] = (CaseResult){.points = rules_most_points(test->rules),
                                  .reason = verdict.reason,
                                  .speed = verdict.speed};
        is_wrong |= scoring_is_wrong(verdict.reason);
        if (verdict_ends_grading(&verdict))
            final_reason = verdict.reason;
    }
    scoring_withhold_speed(lesson->exercise, results);
    *score = verdict_score(&(VerdictEvent){.cases = results, .n_cases = cases->len});
    return TRUE;
}

char *judge_pass_message(const Lesson *lesson)
{
    guint count = lesson->exercise->cases->len;
    return g_strdup_printf("right in %u %s", count, count == 1 ? "case" : "cases");
}

/* The launch is offered even if the file does not compile yet, so that `run` works after it is
 * fixed. */
static gboolean prepare_case(const Attempt *attempt, GError **error)
{
    const Exercise *exercise = attempt->lesson->exercise;
    const Passage *launch = exercise_launch(exercise, attempt->test);
    if (!make_data(attempt, error))
        return FALSE;
    gboolean loaded = load_answer(attempt, error);
    return (launch->text == NULL || workspace_offer_launch(attempt->workspace, launch->text,
                                                           launch->place, loaded ? error : NULL)) &&
           loaded && run_passages(attempt, exercise->symbols, error);
}

gboolean judge_prepare_exercise(Workspace *workspace, const Lesson *lesson, const char *path,
                                GError **error)
{
    const Exercise *exercise = lesson->exercise;
    Attempt attempt = {.lesson = lesson,
                       .test = exercise_visible_case(exercise),
                       .path = path,
                       .workspace = workspace};
    Sink *sink = workspace_set_sink(workspace, NULL);
    gboolean ready;
    if (exercise->is_program)
        ready = (attempt.test == NULL || make_data(&attempt, error)) &&
                program_prepare(workspace, exercise, attempt.test, path, error);
    else
        ready = attempt.test != NULL ? prepare_case(&attempt, error) : load_answer(&attempt, error);
    workspace_set_sink(workspace, sink);
    return ready;
}

#include "lesson/judging/speed.h"

#include <math.h>

#include "lesson/format/reason.h"
#include "lesson/judging/condition.h"
#include "view/speed/speed.h"
#include "workspace/speed/trial-estimate.h"

static const struct {
    const char *name, *of_solution, *words, *unit;
} names[FIGURE_COUNT] = {
    {ESTIMATED_US, "solution_us", "the estimated time", " us"},
    {"registers", "solution_registers", "the registers of a thread", ""},
    {"spilled_bytes", "solution_spilled_bytes", "the bytes that a thread spills", ""},
    {"occupancy", "solution_occupancy", "the occupancy", "%"},
};

/* No launch is faster than this. */
static const double least_us = 0.001;

static gboolean uses_solution(const Condition *condition)
{
    for (SpeedFigure figure = 0; figure < FIGURE_COUNT; figure++)
        if (condition_uses(condition, names[figure].of_solution))
            return TRUE;
    return FALSE;
}

gboolean speed_is_needed(const Condition *condition, Workspace *workspace)
{
    for (SpeedFigure figure = 0; figure < FIGURE_COUNT; figure++)
        if (condition_uses(condition, names[figure].name) &&
            (figure == FIGURE_TIME || !condition_is_defined(workspace, names[figure].name)))
            return TRUE;
    return uses_solution(condition);
}

gboolean speed_uses_solution(const Exercise *exercise, const TestCase *test)
{
    g_autoptr(GPtrArray) conditions = exercise_conditions(exercise, test);
    for (guint i = 0; !exercise->is_program && i < conditions->len; i++)
        if (uses_solution(conditions->pdata[i]))
            return TRUE;
    return FALSE;
}

/* A group takes the sum of its times, and the worst of each other figure. The time is rounded as
 * the learner sees it, so one that looks equal to the target is equal. */
static SpeedFigures figures_of(const EstimateEvent *event)
{
    SpeedFigures figures = {.values[FIGURE_OCCUPANCY] = 100};
    double *values = figures.values;
    for (const Estimate *each = event->launches; each < event->launches + event->n_launches;
         each++) {
        const Occupancy *occupancy = &each->occupancy;
        values[FIGURE_REGISTERS] = MAX(values[FIGURE_REGISTERS], occupancy->resources.registers);
        values[FIGURE_SPILLED_BYTES] = MAX(values[FIGURE_SPILLED_BYTES], each->spilled_bytes);
        values[FIGURE_OCCUPANCY] =
            MIN(values[FIGURE_OCCUPANCY], round(100.0 * occupancy->warps / occupancy->most_warps));
    }
    values[FIGURE_TIME] = estimate_round(estimate_seconds(event) * 1e6);
    return figures;
}

gboolean speed_estimate(Workspace *workspace, const Passage *launch, SpeedFigures *figures,
                        GError **error)
{
    g_auto(TrialEstimate) estimate = {0};
    if (!estimate_text(workspace, launch->text, launch->place, COUNT_NOTHING, &estimate, error))
        return FALSE;
    *figures = figures_of(&estimate.event);
    return TRUE;
}

char *speed_declare_solution(const SpeedFigures *solution)
{
    GString *text = g_string_new(NULL);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    for (SpeedFigure figure = 0; figure < FIGURE_COUNT; figure++)
        g_string_append_printf(
            text, "double %s = %s; ", names[figure].of_solution,
            g_ascii_formatd(number, sizeof number, "%.9g", solution->values[figure]));
    return g_string_free(text, FALSE);
}

/* One answer's estimate on one case. */
typedef struct {
    const TestCase *test;
    Workspace *workspace;
    const EstimateEvent *event;
    SpeedFigures own;
} Estimated;

static void define_figures(const Estimated *estimated, const SpeedFigures *solution)
{
    Workspace *workspace = estimated->workspace;
    for (SpeedFigure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (figure == FIGURE_TIME || !condition_is_defined(workspace, names[figure].name))
            workspace_define_real(workspace, names[figure].name, estimated->own.values[figure]);
        if (solution != NULL && !condition_is_defined(workspace, names[figure].of_solution))
            workspace_define_real(workspace, names[figure].of_solution, solution->values[figure]);
    }
}

static gboolean holds_at(const Estimated *estimated, const Condition *condition, double us)
{
    double value = 0;
    workspace_define_real(estimated->workspace, ESTIMATED_US, estimate_round(us));
    workspace_evaluate(estimated->workspace, condition->subject.text, (Place){0}, &value, NULL);
    workspace_define_real(estimated->workspace, ESTIMATED_US, estimated->own.values[FIGURE_TIME]);
    return value != 0;
}

/* The longest time at which a condition that has failed would hold, however it is written. It is 0
 * if being faster would not help. */
static double find_target_us(const Estimated *estimated, const Condition *condition)
{
    double enough = least_us, too_slow = estimated->own.values[FIGURE_TIME];
    if (!holds_at(estimated, condition, enough))
        return 0;
    while (too_slow > enough * (1 + 1e-6)) {
        double middle = sqrt(enough * too_slow);
        *(holds_at(estimated, condition, middle) ? &enough : &too_slow) = middle;
    }
    return estimate_round(enough);
}

/* The figures that the condition uses, after the note that the verdict already has. */
static void note_figures(const Estimated *estimated, const Condition *condition, Verdict *verdict)
{
    GString *note = g_string_new(verdict->note);
    g_string_append_printf(note, "%sOn the model %s", note->len > 0 ? " " : "",
                           estimated->event->model.name);
    const char *separator = ", ";
    for (SpeedFigure figure = 0; figure < FIGURE_COUNT; figure++) {
        double ours;
        if (!condition_uses(condition, names[figure].name))
            continue;
        g_string_append_printf(note, "%s%s: %g%s", separator, names[figure].words,
                               estimated->own.values[figure], names[figure].unit);
        if (condition_uses(condition, names[figure].of_solution) &&
            workspace_evaluate(estimated->workspace, names[figure].of_solution, (Place){0}, &ours,
                               NULL))
            g_string_append_printf(note, " (the solution has %g%s)", ours, names[figure].unit);
        separator = "; ";
    }
    g_free(verdict->note);
    verdict->note = g_string_free(g_string_append_c(note, '.'), FALSE);
}

static void explain_failure(const Estimated *estimated, const Condition *condition,
                            Verdict *verdict)
{
    double target = find_target_us(estimated, condition) / 1e6;
    if (target == 0) {
        note_figures(estimated, condition, verdict);
        return;
    }
    g_autofree char *own = seconds_text(verdict->speed.seconds), *wanted = seconds_text(target);
    verdict_fail(
        verdict, REASON_SLOW,
        "the results are right, but the estimated time is %s, and the target is %s (%s)%s%s", own,
        wanted, bound_meaning(estimate_longest(estimated->event)->bound),
        condition->message != NULL ? ". " : "",
        condition->message != NULL ? condition->message : "");
    verdict->speed.target_seconds = target;
}

static gboolean judge_condition(const Estimated *estimated, Condition *condition, Verdict *verdict,
                                GError **error)
{
    g_autoptr(GPtrArray) alone = g_ptr_array_new();
    g_ptr_array_add(alone, condition);
    return conditions_judge(alone, estimated->workspace, verdict, error);
}

/* An answer reaches a tier only if it has reached those before it. */
static gboolean judge_tiers(const Estimated *estimated, SpeedResult *speed, GError **error)
{
    const GPtrArray *tiers = estimated->test->rules->tiers;
    for (guint i = 0; i < tiers->len; i++) {
        const Tier *tier = tiers->pdata[i];
        g_auto(Verdict) verdict = {0};
        if (!judge_condition(estimated, tier->condition, &verdict, error))
            return FALSE;
        if (verdict.reason == NULL && speed->tiers_missed == 0) {
            speed->tier = tier->name;
            continue;
        }
        if (speed->tiers_missed++ == 0)
            speed->target_seconds = find_target_us(estimated, tier->condition) / 1e6;
        speed->points_missed += tier->points;
    }
    return TRUE;
}

static char *describe_pass(const Estimated *estimated, const SpeedResult *speed)
{
    const GPtrArray *tiers = estimated->test->rules->tiers;
    g_autofree char *own = seconds_text(speed->seconds);
    GString *note = g_string_new(NULL);
    g_string_printf(note, "With %s, the estimated time is %s (model %s).", estimated->test->name,
                    own, estimated->event->model.name);
    if (speed->tier != NULL)
        g_string_append_printf(note, " That earns %s.", speed->tier);
    if (speed->tiers_missed == 0)
        return g_string_free(note, FALSE);
    const Tier *next = tiers->pdata[tiers->len - speed->tiers_missed];
    g_autofree char *wanted = seconds_text(speed->target_seconds);
    if (speed->target_seconds > 0)
        g_string_append_printf(note, " The target for %s is %s. Why it is not faster: %s.",
                               next->name, wanted,
                               bound_meaning(estimate_longest(estimated->event)->bound));
    else
        g_string_append_printf(note, " The tier %s requires %s.", next->name,
                               next->condition->subject.text);
    if (next->condition->message != NULL)
        g_string_append_printf(note, " %s", next->condition->message);
    return g_string_free(note, FALSE);
}

/* An answer's time can depend on the data, so it could reveal that of a hidden case. */
static gboolean finish_timed_case(const Estimated *estimated, Verdict *verdict, GError **error)
{
    if (!judge_tiers(estimated, &verdict->speed, error))
        return FALSE;
    SpeedResult *speed = &verdict->speed;
    const Rules *rules = estimated->test->rules;
    if (!rules->hidden) {
        verdict->note = describe_pass(estimated, speed);
        return TRUE;
    }
    speed->seconds = speed->target_seconds = 0;
    if (rules->tiers->len > 0)
        verdict->note = g_strdup_printf("In a hidden case, the answer earns %s.",
                                        speed->tier != NULL ? speed->tier : "no tier");
    return TRUE;
}

gboolean speed_judge(const TestCase *test, const GPtrArray *conditions,
                     const SpeedFigures *solution, Workspace *workspace, Verdict *verdict,
                     GError **error)
{
    gboolean is_timed = rules_are_timed(test->rules);
    if (!is_timed && conditions->len == 0)
        return TRUE;
    GError *cause = NULL;
    g_auto(TrialEstimate) estimate = {0};
    if (!estimate_text(workspace, "", (Place){0}, COUNT_NOTHING, &estimate, &cause))
        return verdict_take_error(verdict, REASON_LAUNCH, cause, error);
    Estimated estimated = {test, workspace, &estimate.event, figures_of(&estimate.event)};
    define_figures(&estimated, solution);
    verdict->speed.seconds = is_timed ? estimated.own.values[FIGURE_TIME] / 1e6 : 0;
    for (guint i = 0; i < conditions->len && verdict->reason == NULL; i++) {
        if (!judge_condition(&estimated, conditions->pdata[i], verdict, error))
            return FALSE;
        if (verdict->reason != NULL)
            explain_failure(&estimated, conditions->pdata[i], verdict);
    }
    if (verdict->speed.target_seconds > 0) {
        verdict->estimate = g_memdup2(&estimate, sizeof estimate);
        estimate = (TrialEstimate){0};
    }
    return verdict->reason != NULL || !is_timed || finish_timed_case(&estimated, verdict, error);
}

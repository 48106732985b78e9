#include "lesson/condition.h"

#include <string.h>

#include "lesson/reason.h"

gboolean condition_needs_counters(const Condition *condition)
{
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (condition->kind == CONDITION_EXPRESSION &&
            strstr(condition->subject.text, counter_name(counter)) != NULL)
            return TRUE;
    return FALSE;
}

static void judge_one_writer(const Array *array, const WriteMap *writers, Verdict *verdict)
{
    gsize repeated = 0, first = 0;
    for (gsize i = array->count; i-- > 0;) {
        Writer writer;
        if (writers->find(writers, i, &writer) && writer.several) {
            repeated++;
            first = i;
        }
    }
    if (repeated > 0)
        verdict_fail(verdict, REASON_ONE_WRITER,
                     "the values are right, but more than one thread wrote %s[%zu] (%zu of %zu "
                     "elements in all). Each element needs just one writer.",
                     array->name, first, repeated, array->count);
}

static gboolean same_writer(const Writer *a, const Writer *b)
{
    return a->block == b->block && a->thread == b->thread;
}

/* Boyer and Moore's vote: if one thread wrote most of the elements, this is it. */
static Writer likely_majority(const Array *array, const WriteMap *writers)
{
    Writer leader = {0}, writer;
    gsize lead = 0;
    for (gsize i = 0; i < array->count; i++) {
        if (!writers->find(writers, i, &writer) || writer.several)
            continue;
        if (lead == 0)
            leader = writer;
        lead = same_writer(&leader, &writer) ? lead + 1 : lead - 1;
    }
    return leader;
}

/* Work is not shared when one thread does most of it, or when most of it is done over again. */
static void judge_shared_work(const Array *array, const WriteMap *writers, Verdict *verdict)
{
    Writer leader = likely_majority(array, writers), writer;
    gsize written = 0, by_leader = 0, repeated = 0;
    for (gsize i = 0; i < array->count; i++) {
        if (!writers->find(writers, i, &writer))
            continue;
        written++;
        repeated += writer.several ? 1 : 0;
        by_leader += !writer.several && same_writer(&leader, &writer);
    }
    gsize half = (written + 1) / 2;
    if (by_leader > half)
        verdict_fail(verdict, REASON_SHARED_WORK,
                     "the values are right, but one thread wrote %zu of the %zu elements of %s. "
                     "Share the work among the threads.",
                     by_leader, written, array->name);
    else if (repeated > half)
        verdict_fail(verdict, REASON_SHARED_WORK,
                     "the values are right, but several threads wrote each of %zu elements of %s. "
                     "Give each thread its own share of the work.",
                     repeated, array->name);
}

static void define_geometry(Workspace *workspace)
{
    const LaunchStep *step = &g_array_index(workspace_last_launch(workspace)->steps, LaunchStep, 0);
    workspace_define(workspace, "grid_size", (int)MIN(dim3_volume(step->grid), G_MAXINT));
    workspace_define(workspace, "block_size", (int)dim3_volume(step->block));
}

gboolean condition_judge_expression(const Condition *condition, Workspace *workspace,
                                    Verdict *verdict, GError **error)
{
    double value;
    const Passage *subject = &condition->subject;
    if (!workspace_evaluate(workspace, subject->text, subject->place, &value, error))
        return FALSE;
    if (value == 0 && condition->message != NULL)
        verdict_fail(verdict, REASON_CONDITION, "%s", condition->message);
    else if (value == 0)
        verdict_fail(verdict, REASON_CONDITION, "the lesson requires %s", subject->text);
    return TRUE;
}

gboolean condition_judge(const Condition *condition, Workspace *workspace, Verdict *verdict,
                         GError **error)
{
    if (condition->kind == CONDITION_EXPRESSION) {
        define_geometry(workspace);
        return condition_judge_expression(condition, workspace, verdict, error);
    }
    const Array *array = workspace_array(workspace, condition->subject.text);
    if (array == NULL)
        return fail_at(error, ERROR_INPUT, condition->subject.place,
                       "expected an array of the exercise, but found `%s`",
                       condition->subject.text);
    const LaunchResult *result = workspace_last_launch(workspace)->result;
    const Change *change = launch_result_find_change(result, array);
    if (change == NULL && result->checked)
        return TRUE;
    if (change == NULL || change->writers == NULL)
        return fail_at(error, ERROR_INPUT, condition->subject.place,
                       "this condition needs the checks, which the exercise has turned off");
    if (condition->kind == CONDITION_ONE_WRITER)
        judge_one_writer(array, change->writers, verdict);
    else
        judge_shared_work(array, change->writers, verdict);
    return TRUE;
}

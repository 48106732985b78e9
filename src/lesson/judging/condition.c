#include "lesson/judging/condition.h"

#include "lesson/format/reason.h"
#include "probe/measures.h"
#include "workspace/launch/last-launch.h"

gboolean condition_needs_counters(const Condition *condition)
{
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (condition_uses(condition, counter_name(counter)))
            return TRUE;
    return FALSE;
}

gboolean condition_needs_optimised(const Condition *condition)
{
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        if (condition_uses(condition, measure_name(measure)))
            return TRUE;
    return condition_needs_counters(condition);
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
                     "the values are right, but more than one thread wrote %s[%zu]. %zu of the %zu "
                     "elements have this problem. Each element needs just one writer.",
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

/* Work is not shared if one thread does most of it, or if several threads repeat most of it. */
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

gboolean condition_is_defined(Workspace *workspace, const char *name)
{
    double value;
    return workspace_array(workspace, name) != NULL ||
           workspace_evaluate(workspace, name, (Place){0}, &value, NULL);
}

void condition_define(Workspace *workspace, const char *name, guint64 value)
{
    if (!condition_is_defined(workspace, name))
        workspace_define(workspace, name, (int)MIN(value, G_MAXINT));
}

static void define_geometry(const Condition *condition, Workspace *workspace)
{
    /* A host function may launch nothing. */
    const GPtrArray *members = last_launch_members(workspace);
    const PreparedLaunch none = {.kernel = &(KernelSignature){0}};
    const PreparedLaunch *first = members->len > 0 ? members->pdata[0] : &none;
    Dim3 grid = first->launch.grid, block = first->launch.block;
    const struct {
        const char *name;
        guint64 value;
    } sizes[] = {{"grid_x", grid.x},
                 {"grid_y", grid.y},
                 {"grid_z", grid.z},
                 {"block_x", block.x},
                 {"block_y", block.y},
                 {"block_z", block.z},
                 {"shared_bytes", first->kernel->shared_bytes + first->launch.shared_bytes}};
    workspace_define(workspace, "grid_size", (int)MIN(dim3_volume(grid), G_MAXINT));
    workspace_define(workspace, "block_size", (int)dim3_volume(block));
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++)
        if (condition_uses(condition, sizes[i].name))
            condition_define(workspace, sizes[i].name, sizes[i].value);
}

/* Takes the measures that the conditions use, in one replay, and marks them in `taken`. */
static gboolean take_measures(const GPtrArray *conditions, Workspace *workspace,
                              MeasureProbe *probe, gboolean *taken, GError **error)
{
    gboolean any = FALSE, follows_data = FALSE;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++) {
        const char *name = measure_name(measure);
        for (guint i = 0; i < conditions->len && !taken[measure]; i++)
            taken[measure] = condition_uses(conditions->pdata[i], name) &&
                             !condition_is_defined(workspace, name);
        any |= taken[measure];
        follows_data |= taken[measure] && measure_follows_data(measure);
    }
    *probe = measure_probe_start(follows_data);
    if (any && last_launch_members(workspace)->len > 0 &&
        !replay_last_launch(workspace, &probe->probe, error))
        return FALSE;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        if (taken[measure])
            condition_define(workspace, measure_name(measure), probe->values[measure]);
    return TRUE;
}

/* No command shows the measures, so the verdict does. NULL if the condition has none. */
static char *describe_measures(const Condition *condition, const MeasureProbe *probe,
                               const gboolean *taken)
{
    GString *note = g_string_new(NULL);
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
        if (taken[measure] && condition_uses(condition, measure_name(measure)))
            g_string_append_printf(note, "%s%s: %" G_GUINT64_FORMAT,
                                   note->len == 0 ? "In this launch, " : "; ",
                                   measure_words(measure), probe->values[measure]);
    gboolean is_empty = note->len == 0;
    return g_string_free(g_string_append_c(note, '.'), is_empty);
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

static gboolean judge_one(const Condition *condition, Workspace *workspace, Verdict *verdict,
                          GError **error)
{
    if (condition->kind == CONDITION_EXPRESSION) {
        define_geometry(condition, workspace);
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

gboolean conditions_judge(const GPtrArray *conditions, Workspace *workspace, Verdict *verdict,
                          GError **error)
{
    MeasureProbe probe;
    gboolean taken[MEASURE_COUNT] = {FALSE};
    if (!take_measures(conditions, workspace, &probe, taken, error))
        return FALSE;
    for (guint i = 0; i < conditions->len && verdict->reason == NULL; i++) {
        if (!judge_one(conditions->pdata[i], workspace, verdict, error))
            return FALSE;
        if (verdict->reason != NULL)
            verdict->note = describe_measures(conditions->pdata[i], &probe, taken);
    }
    return TRUE;
}

#include "workspace/compare/group-result.h"

#include <string.h>

#include "findings/finding.h"
#include "workspace/compare/computation.h"
#include "workspace/compare/diagnose.h"
#include "workspace/compare/reference.h"
#include "workspace/compare/stale.h"
#include "workspace/compare/tolerance.h"

void launch_event_free(LaunchEvent *event)
{
    g_array_unref(event->members);
    g_ptr_array_unref(event->inputs);
    g_ptr_array_unref(event->outputs);
    g_clear_pointer(&event->result, launch_result_free);
    g_free(event->comparison);
    g_string_free(event->host_output, TRUE);
    g_free(event);
}

GroupResult group_result_start(void)
{
    LaunchEvent *event = g_new(LaunchEvent, 1);
    *event = (LaunchEvent){.members = g_array_new(FALSE, FALSE, sizeof(GroupMember)),
                           .inputs = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref),
                           .outputs = g_ptr_array_new_with_free_func((GDestroyNotify)output_free),
                           .host_output = g_string_new(NULL)};
    return (GroupResult){
        .event = event, .passed = g_ptr_array_new(), .written_in = g_hash_table_new(NULL, NULL)};
}

void group_result_clear(GroupResult *group)
{
    g_clear_pointer(&group->event, launch_event_free);
    g_ptr_array_unref(group->passed);
    g_hash_table_unref(group->written_in);
}

static gboolean is_same_mistake(const Finding *one, const Finding *other)
{
    return one->cause == other->cause && one->place.file == other->place.file &&
           one->place.line == other->place.line && one->other.line == other->other.line &&
           one->spot.address == other->spot.address;
}

/* A loop makes the same mistake in many launches, and only the first is kept. */
static void merge_findings(GPtrArray *all, GPtrArray *more)
{
    for (guint earlier = all->len; more->len > 0;) {
        g_autoptr(Finding) finding = g_ptr_array_steal_index(more, 0);
        guint i = 0;
        while (i < earlier && !is_same_mistake(all->pdata[i], finding))
            i++;
        if (i == earlier)
            g_ptr_array_add(all, g_steal_pointer(&finding));
    }
}

static void merge_result(LaunchResult *all, LaunchResult *more)
{
    all->on_gpu &= more->on_gpu;
    all->checked &= more->checked;
    all->cut_short |= more->cut_short;
    all->seconds += more->seconds;
    if (all->note == NULL)
        all->note = g_steal_pointer(&more->note);
    g_string_append_len(all->output, more->output->str, (gssize)more->output->len);
    merge_findings(all->findings, more->findings);
    merge_findings(all->warnings, more->warnings);
    for (guint i = more->changes->len; i-- > 0;) {
        Change *earlier =
            launch_result_find_change(all, ((Change *)more->changes->pdata[i])->array);
        /* If two launches wrote an array, the writers of either one would be incomplete. */
        if (earlier == NULL) {
            g_ptr_array_add(all->changes, g_ptr_array_steal_index(more->changes, i));
        } else if (earlier->writers != NULL) {
            earlier->writers->free(earlier->writers);
            earlier->writers = NULL;
        }
    }
    if (all->profile != NULL && more->profile != NULL)
        profile_merge(all->profile, more->profile);
    launch_result_free(more);
}

void group_result_add(GroupResult *group, GroupMember member, LaunchResult *result,
                      const GPtrArray *passed)
{
    LaunchEvent *event = group->event;
    for (guint i = 0; i < result->changes->len; i++)
        g_hash_table_insert(group->written_in, ((Change *)result->changes->pdata[i])->array,
                            GUINT_TO_POINTER(event->members->len));
    for (guint i = 0; i < passed->len; i++)
        if (!g_ptr_array_find(group->passed, passed->pdata[i], NULL))
            g_ptr_array_add(group->passed, passed->pdata[i]);
    g_array_append_val(event->members, member);
    if (member.iteration != NULL && result->findings->len > 0 && result->note == NULL &&
        (event->result == NULL || event->result->findings->len == 0))
        result->note = g_strdup_printf("This first happened in launch %u, with %s.",
                                       event->members->len, member.iteration);
    if (event->result == NULL)
        event->result = result;
    else
        merge_result(event->result, result);
}

/* An array of the workspace, or one field of it, after the launches. */
typedef struct {
    Array *array;
    Array *before;   /* NULL if no launch changed it */
    Array *expected; /* NULL if the reference left it as it was */
    const WriteMap *writers;
    WriteMap *field_writers; /* an Output takes it */
} Compared;

/* In a group, the grid and block stay 0 unless one member is known to have written the array. */
static Output *output_new(const GroupResult *group, Compared *compared)
{
    const LaunchEvent *event = group->event;
    Array *array = compared->array;
    guint index = GPOINTER_TO_UINT(g_hash_table_lookup(group->written_in, array_whole(array)));
    Output *output = g_new(Output, 1);
    *output = (Output){.device = array_ref(array),
                       .before = array_ref(compared->before != NULL ? compared->before : array),
                       .writers = compared->writers,
                       .field_writers = g_steal_pointer(&compared->field_writers),
                       .untouched = compared->before == NULL && event->result->checked};
    if (event->members->len == 1 || output->writers != NULL) {
        const GroupMember *member = &g_array_index(event->members, GroupMember, index);
        output->grid = member->grid;
        output->block = member->block;
    }
    return output;
}

static gboolean fit_tolerance(const Computation *launches, const LaunchResult *result,
                              const Compared *compared, Tolerance *tolerance, GError **error)
{
    Computation reference = computation_of_reference(launches->workspace);
    /* Rewinding moves the data without copying it, so `device` still points to the results. */
    const Array device = *compared->array, *expected = compared->expected;
    launch_result_rewind(result);
    g_autoptr(Array) array = device.field != NULL
                                 ? array_copy_field(device.whole, device.field, error)
                                 : array_ref(compared->array);
    const Array *host = expected != NULL ? expected : array;
    gboolean fitted =
        array != NULL &&
        (result->cut_short ||
         ((expected == NULL ||
           allow_for_rounding(&reference, launches, array, &device, host, tolerance, error)) &&
          find_stale(launches, array, &device, host, compared->writers, tolerance, error)));
    launch_result_redo(result);
    return fitted;
}

static gboolean compare_values(const GroupResult *group, const Computation *launches,
                               Compared *compared, GError **error)
{
    const Workspace *workspace = launches->workspace;
    LaunchEvent *event = group->event;
    Array *array = compared->array, *before = compared->before, *expected = compared->expected;
    gboolean has_host = event->comparison != NULL;
    gboolean changed =
        before != NULL && (memcmp(array->data, before->data, array->bytes) != 0 ||
                           (!has_host && compared->writers != NULL && array->field == NULL));
    if (array_is_ignored(workspace, array) || lacks_formula(workspace, array))
        return TRUE;
    g_auto(Tolerance) tolerance = {0};
    if (has_host && (changed || expected != NULL))
        tolerance = tolerance_for_values(workspace, expected != NULL ? expected : before);
    if (has_host && !fit_tolerance(launches, event->result, compared, &tolerance, error))
        return FALSE;
    if (!changed && expected == NULL && tolerance.stale == NULL) {
        if (g_ptr_array_find(group->passed, array_whole(array), NULL))
            g_ptr_array_add(event->inputs, array_ref(array));
        return TRUE;
    }
    Output *output = output_new(group, compared);
    g_ptr_array_add(event->outputs, output);
    if (!has_host)
        return TRUE;
    output->host = array_ref(expected != NULL ? expected : output->before);
    output->tolerance = tolerance;
    tolerance = (Tolerance){0};
    output->mismatches = count_mismatches(array, output->host, output->tolerance);
    event->comparison->elements += array->count;
    event->comparison->mismatches += output->mismatches;
    /* A finding is the better explanation. */
    if (output->mismatches > 0 && event->result->findings->len == 0 && !event->result->cut_short)
        diagnose(output);
    return TRUE;
}

/* It borrows both. */
typedef struct {
    WriteMap map;
    const WriteMap *of_whole;
    const Array *field;
} FieldWriters;

static gboolean find_field_writer(const WriteMap *map, gsize index, Writer *writer)
{
    const FieldWriters *self = (const FieldWriters *)map;
    return self->of_whole->find(self->of_whole, array_index_in_whole(self->field, index), writer);
}

static gboolean copy_field(const Array *whole, const RecordField *field, Array **copy,
                           GError **error)
{
    return whole == NULL || (*copy = array_copy_field(whole, field, error)) != NULL;
}

static gboolean compare_field(const GroupResult *group, const Computation *launches,
                              const Compared *whole, const RecordField *field, GError **error)
{
    g_autoptr(Array) array = NULL, before = NULL, expected = NULL;
    if (!copy_field(whole->array, field, &array, error) ||
        !copy_field(whole->before, field, &before, error) ||
        !copy_field(whole->expected, field, &expected, error))
        return FALSE;
    Compared compared = {array, before, expected};
    if (expected != NULL && !is_expected(launches->workspace, array) &&
        memcmp(expected->data, (before != NULL ? before : array)->data, array->bytes) == 0)
        compared.expected = NULL;
    if (whole->writers != NULL) {
        FieldWriters writers = {
            {find_field_writer, (void (*)(WriteMap *))g_free}, whole->writers, array};
        compared.writers = compared.field_writers = g_memdup2(&writers, sizeof writers);
    }
    gboolean done = compare_values(group, launches, &compared, error);
    g_free(compared.field_writers);
    return done;
}

static gboolean compare_array(const GroupResult *group, const Computation *launches, Array *array,
                              const HostResult *host, GError **error)
{
    const Change *change = launch_result_find_change(group->event->result, array);
    Compared compared = {array, change != NULL ? change->before : NULL,
                         find_copy(host->arrays, array), change != NULL ? change->writers : NULL};
    if (array->record == NULL)
        return compare_values(group, launches, &compared, error);
    if (change == NULL && compared.expected == NULL &&
        !g_ptr_array_find(group->passed, array, NULL))
        return TRUE;
    for (guint i = 0; i < array->record->n_fields; i++)
        if (!compare_field(group, launches, &compared, &array->record->fields[i], error))
            return FALSE;
    return TRUE;
}

LaunchEvent *group_result_finish(GroupResult *group, Workspace *workspace, const GPtrArray *members,
                                 const HostResult *host, const LaunchOptions *options,
                                 GError **error)
{
    LaunchEvent *event = group->event;
    Computation launches = computation_of_launches(workspace, members, options);
    launches.call = group->call;
    if (host->arrays != NULL)
        event->comparison = g_new0(Comparison, 1);
    g_string_append_len(event->host_output, host->output->str, (gssize)host->output->len);
    for (guint i = 0; i < group->passed->len; i++)
        if (!compare_array(group, &launches, group->passed->pdata[i], host, error))
            return NULL;
    const GPtrArray *variables = workspace->scope->variables;
    for (guint i = 0; i < variables->len; i++) {
        Array *array = ((const Variable *)variables->pdata[i])->array;
        if (array != NULL && !g_ptr_array_find(group->passed, array, NULL) &&
            !compare_array(group, &launches, array, host, error))
            return NULL;
    }
    if (event->comparison != NULL)
        event->comparison->passed = event->comparison->mismatches == 0;
    return g_steal_pointer(&group->event);
}

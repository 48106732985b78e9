#include "workspace/compare/group-result.h"

#include <string.h>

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

static void merge_result(LaunchResult *all, LaunchResult *more)
{
    all->on_gpu &= more->on_gpu;
    all->checked &= more->checked;
    all->cut_short |= more->cut_short;
    all->seconds += more->seconds;
    if (all->note == NULL)
        all->note = g_steal_pointer(&more->note);
    g_string_append_len(all->output, more->output->str, (gssize)more->output->len);
    while (more->findings->len > 0)
        g_ptr_array_add(all->findings, g_ptr_array_steal_index(more->findings, 0));
    while (more->warnings->len > 0)
        g_ptr_array_add(all->warnings, g_ptr_array_steal_index(more->warnings, 0));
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
    if (event->result == NULL)
        event->result = result;
    else
        merge_result(event->result, result);
}

/* In a group, the grid and block stay 0 unless one member is known to have written the array. */
static Output *output_new(const GroupResult *group, Array *array, const Change *change)
{
    const LaunchEvent *event = group->event;
    guint index = GPOINTER_TO_UINT(g_hash_table_lookup(group->written_in, array));
    const GroupMember *member = &g_array_index(event->members, GroupMember, index);
    Output *output = g_new(Output, 1);
    *output = (Output){.device = array_ref(array),
                       .before = array_ref(change != NULL ? change->before : array),
                       .writers = change != NULL ? change->writers : NULL,
                       .untouched = change == NULL && event->result->checked};
    if (event->members->len == 1 || output->writers != NULL) {
        output->grid = member->grid;
        output->block = member->block;
    }
    return output;
}

/* `expected` is NULL if the reference left the array as it was. */
static gboolean fit_tolerance(const Computation *launches, const LaunchResult *result, Array *array,
                              const Array *expected, Tolerance *tolerance, GError **error)
{
    const Change *change = launch_result_find_change(result, array);
    Computation reference = computation_of_reference(launches->workspace);
    /* Rewinding moves the data without copying it, so `device` still points to the results. */
    const Array device = *array;
    launch_result_rewind(result);
    const Array *host = expected != NULL ? expected : array;
    gboolean fitted = result->cut_short ||
                      ((expected == NULL || allow_for_rounding(&reference, launches, array, &device,
                                                               host, tolerance, error)) &&
                       find_stale(launches, array, &device, host,
                                  change != NULL ? change->writers : NULL, tolerance, error));
    launch_result_redo(result);
    return fitted;
}

static gboolean compare_array(const GroupResult *group, const Computation *launches, Array *array,
                              const HostResult *host, GError **error)
{
    const Workspace *workspace = launches->workspace;
    LaunchEvent *event = group->event;
    const Change *change = launch_result_find_change(event->result, array);
    Array *expected = find_copy(host->arrays, array);
    gboolean changed =
        change != NULL && (memcmp(array->data, change->before->data, array->bytes) != 0 ||
                           (host->arrays == NULL && change->writers != NULL));
    if (array_is_ignored(workspace, array))
        return TRUE;
    g_auto(Tolerance) tolerance = {0};
    if (host->arrays != NULL && (changed || expected != NULL))
        tolerance = tolerance_for_values(workspace, expected != NULL ? expected : change->before);
    if (host->arrays != NULL &&
        !fit_tolerance(launches, event->result, array, expected, &tolerance, error))
        return FALSE;
    if (!changed && expected == NULL && tolerance.stale == NULL) {
        if (g_ptr_array_find(group->passed, array, NULL))
            g_ptr_array_add(event->inputs, array_ref(array));
        return TRUE;
    }
    Output *output = output_new(group, array, change);
    g_ptr_array_add(event->outputs, output);
    if (host->arrays == NULL)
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

LaunchEvent *group_result_finish(GroupResult *group, Workspace *workspace, const GPtrArray *members,
                                 const HostResult *host, const LaunchOptions *options,
                                 GError **error)
{
    LaunchEvent *event = group->event;
    Computation launches = computation_of_launches(workspace, members, options);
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

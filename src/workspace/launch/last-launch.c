#include "workspace/launch/last-launch.h"

#include "workspace/code/recorded-launch.h"
#include "workspace/compare/group-result.h"
#include "workspace/compare/stale.h"
#include "workspace/core/settings.h"

struct LastLaunch {
    LaunchEvent *event; /* NULL before the first launch that ran */
    GPtrArray *members; /* PreparedLaunch */
    guint64 serial;
    History *history;      /* of a call; otherwise NULL */
    gboolean is_committed; /* see commit_last_launch */
    const char *edited;    /* one of its arrays that has been assigned to since; may be NULL */
};

LastLaunch *last_launch_new(void)
{
    LastLaunch *last = g_new0(LastLaunch, 1);
    last->members = g_ptr_array_new();
    return last;
}

void last_launch_free(LastLaunch *last)
{
    g_ptr_array_unref(last->members);
    g_clear_pointer(&last->event, launch_event_free);
    g_clear_pointer(&last->history, history_unref);
    g_free(last);
}

void set_last_launch(Workspace *workspace, LaunchEvent *event, GPtrArray *members, History *history)
{
    LastLaunch *last = workspace->last_launch;
    g_ptr_array_unref(last->members);
    g_clear_pointer(&last->event, launch_event_free);
    g_clear_pointer(&last->history, history_unref);
    *last = (LastLaunch){event, members, last->serial + 1, history};
}

void renew_last_launch(Workspace *workspace)
{
    workspace->last_launch->serial++;
}

void exchange_last_launch(Workspace *workspace, LastLaunch **other)
{
    LastLaunch *own = workspace->last_launch;
    (*other)->serial = own->serial;
    workspace->last_launch = *other;
    *other = own;
}

const LaunchEvent *workspace_last_launch(const Workspace *workspace)
{
    return workspace->last_launch->event;
}

guint64 last_launch_serial(const Workspace *workspace)
{
    return workspace->last_launch->serial;
}

const GPtrArray *last_launch_members(const Workspace *workspace)
{
    return workspace->last_launch->members;
}

const RunRecord *last_call_record(const Workspace *workspace)
{
    return history_record(workspace->last_launch->history);
}

gboolean require_last_launch(const Workspace *workspace, GError **error)
{
    const LastLaunch *last = workspace->last_launch;
    if (last->event != NULL && last->members->len == 0)
        return fail(error, ERROR_INPUT,
                    last->history != NULL
                        ? "%s launched no kernel, so there is no launch to look at"
                        : "%s ran only on the GPU, so its launches are not known; type `set checks "
                          "on` and `run`, or start cudalearn with --backend sim",
                    last->event->function);
    return last->event != NULL ||
           fail(error, ERROR_INPUT,
                "there is no launch to look at yet; make one as in add<<<4, 256>>>(a, n)");
}

const LaunchResult *result_to_undo(const Workspace *workspace)
{
    const LastLaunch *last = workspace->last_launch;
    return last->event != NULL && !last->is_committed ? last->event->result : NULL;
}

void commit_last_launch(Workspace *workspace)
{
    if (result_to_undo(workspace) != NULL)
        remember_leftovers(workspace, result_to_undo(workspace));
    workspace->last_launch->is_committed = TRUE;
}

static void note_edit(LastLaunch *last, const Array *array)
{
    for (guint i = 0; i < last->members->len; i++)
        if (array->symbol != NULL ||
            g_ptr_array_find(((const PreparedLaunch *)last->members->pdata[i])->launch.arrays,
                             array, NULL))
            last->edited = g_intern_string(array->name);
}

void keep_edit(Workspace *workspace, const Array *array, gsize first, gsize count)
{
    const LaunchEvent *last = workspace_last_launch(workspace);
    const Change *change = last != NULL ? launch_result_find_change(last->result, array) : NULL;
    note_edit(workspace->last_launch, array);
    forget_leftovers(workspace, array, first, count);
    if (change != NULL && count == array->count)
        array_assign(change->before, array);
    else if (change != NULL)
        for (gsize index = first; index < first + count; index++)
            array_set(change->before, index, array_get(array, index));
}

gboolean require_unedited_launch(const Workspace *workspace, GError **error)
{
    const char *edited = workspace->last_launch->edited;
    return edited == NULL ||
           fail(error, ERROR_INPUT,
                "%s has been given new values since the last launch; `run` launches with them",
                edited);
}

gboolean note_value_from_host(const Workspace *workspace, const Array *array, gsize index)
{
    const LastLaunch *last = workspace->last_launch;
    if (last->history == NULL || array->field != NULL)
        return FALSE;
    g_autofree char *element = array_describe_element(array, index);
    gsize size = element_size(array->type);
    HistoryCopy copy;
    if (history_find_copy(last->history, array, index * size, &copy) && copy.n_launches > 0)
        sink_note(workspace->sink,
                  "%s copied %s from %s[%zu] after launch %u. To follow that value, type `pick %u` "
                  "and `why %s[%zu]`.",
                  last->event->function, element, copy.source, copy.offset / size, copy.n_launches,
                  copy.n_launches, copy.source, copy.offset / size);
    else if (!last->event->result->on_gpu)
        sink_note(workspace->sink,
                  "No kernel wrote %s last. It got its value from a copy, a memset or a library "
                  "call in %s.",
                  element, last->event->function);
    else
        return FALSE;
    return TRUE;
}

static gboolean replay_call(const LastLaunch *last, Probe *probe, GError **error)
{
    g_autoptr(HistoryCursor) cursor = history_cursor_new(last->history, TRUE);
    LaunchOptions options = {.schedule = last->event->schedule};
    for (probe->member = 0; probe->member < last->members->len; probe->member++) {
        g_autoptr(PreparedLaunch) member = prepare_at_cursor(cursor, probe->member, error);
        g_autoptr(LaunchResult) result =
            member != NULL ? device_replay(history_device(last->history), member->module,
                                           &member->launch, &options, probe, error)
                           : NULL;
        if (result == NULL || result->cut_short)
            return result != NULL;
        history_cursor_keep_results(cursor);
    }
    return TRUE;
}

gboolean replay_last_launch(Workspace *workspace, Probe *probe, GError **error)
{
    const LastLaunch *last = workspace->last_launch;
    if (last->history != NULL)
        return require_unedited_launch(workspace, error) && replay_call(last, probe, error);
    if (!require_last_launch(workspace, error) || !require_unedited_launch(workspace, error))
        return FALSE;
    LaunchOptions options = {.schedule = last->event->schedule,
                             .budget = settings_launch_options(workspace).budget};
    g_autoptr(GPtrArray) results =
        g_ptr_array_new_with_free_func((GDestroyNotify)launch_result_free);
    LaunchResult *result = NULL;

    launch_result_rewind(last->event->result);
    for (probe->member = 0; probe->member < last->members->len; probe->member++) {
        const PreparedLaunch *prepared = last->members->pdata[probe->member];
        result = device_replay(workspace->device, prepared->module, &prepared->launch, &options,
                               probe, error);
        if (result != NULL)
            g_ptr_array_add(results, result);
        if (result == NULL || result->cut_short)
            break;
    }
    for (guint i = results->len; i-- > 0;)
        launch_result_rewind(results->pdata[i]);
    launch_result_redo(last->event->result);
    return result != NULL;
}

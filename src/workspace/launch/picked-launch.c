#include "workspace/launch/picked-launch.h"

#include "exec/history-host-code.h"
#include "workspace/code/loaded-files.h"
#include "workspace/code/recorded-launch.h"
#include "workspace/compare/reference.h"
#include "workspace/compare/stale.h"
#include "workspace/core/settings.h"
#include "workspace/launch/last-launch.h"
#include "workspace/launch/launching.h"
#include "workspace/launch/next-launch.h"
#include "workspace/launch/picked-names.h"

struct PickedLaunch {
    History *history; /* NULL for a member of a group */
    PreparedLaunch *prepared;
    PickedNames names;

    /* A group's member works in the prompt's own arrays. So these results, of the members before
     * it, and its own are rewound except while it is in place. */
    GPtrArray *earlier;

    /* The parts that change places with the workspace's. */
    Device *device;
    Scope *scope;
    Reference *reference;
    StaleValues *stale_values;
    NextLaunch *next_launch;
    LastLaunch *last_launch;
    const char *current_path;
};

#define EXCHANGE(a, b)            \
    do {                          \
        __typeof__(a) held = (a); \
        (a) = (b);                \
        (b) = held;               \
    } while (0)

static void exchange_parts(Workspace *workspace, PickedLaunch *picked)
{
    EXCHANGE(workspace->device, picked->device);
    EXCHANGE(workspace->scope, picked->scope);
    EXCHANGE(workspace->reference, picked->reference);
    EXCHANGE(workspace->stale_values, picked->stale_values);
    EXCHANGE(workspace->next_launch, picked->next_launch);
    exchange_last_launch(workspace, &picked->last_launch);
}

static void rewind_earlier(const PickedLaunch *picked)
{
    for (guint i = picked->earlier->len; i-- > 0;)
        launch_result_rewind(picked->earlier->pdata[i]);
}

gboolean picked_launch_enter(Workspace *workspace, PickedLaunch *picked, GError **error)
{
    if (picked->history == NULL) {
        if (!require_unedited_launch(workspace, error))
            return FALSE;
        launch_result_rewind(workspace_last_launch(workspace)->result);
        for (guint i = 0; i < picked->earlier->len; i++)
            launch_result_redo(picked->earlier->pdata[i]);
    }
    picked->names.parameters->outer = workspace->scope;
    picked->current_path = current_path(workspace);
    exchange_parts(workspace, picked);
    if (picked->history == NULL && workspace_last_launch(workspace) != NULL)
        launch_result_redo(workspace_last_launch(workspace)->result);
    return TRUE;
}

void picked_launch_leave(Workspace *workspace, PickedLaunch *picked)
{
    if (picked->history == NULL && workspace_last_launch(workspace) != NULL)
        launch_result_rewind(workspace_last_launch(workspace)->result);
    exchange_parts(workspace, picked);
    set_current_path(workspace, picked->current_path);
    if (picked->history == NULL) {
        rewind_earlier(picked);
        launch_result_redo(workspace_last_launch(workspace)->result);
    }
}

/* Only the first change of each array is kept, which is enough to rewind them all. */
static void keep_result(PickedLaunch *picked, LaunchResult *result, GHashTable *changed)
{
    for (guint i = result->changes->len; i-- > 0;)
        if (!g_hash_table_add(changed, ((Change *)result->changes->pdata[i])->array))
            g_ptr_array_remove_index(result->changes, i);
    g_ptr_array_add(picked->earlier, result);
}

static gboolean run_earlier_members(Workspace *workspace, PickedLaunch *picked, guint index,
                                    GError **error)
{
    const LaunchEvent *group = workspace_last_launch(workspace);
    LaunchOptions options = settings_launch_options(workspace);
    options.schedule = group->schedule;
    g_autoptr(GHashTable) changed = g_hash_table_new(NULL, NULL);
    launch_result_rewind(group->result);
    while (picked->earlier->len < index) {
        const PreparedLaunch *member = last_launch_members(workspace)->pdata[picked->earlier->len];
        LaunchResult *result =
            device_launch(workspace->device, member->module, &member->launch, &options, error);
        if (result == NULL)
            break;
        keep_result(picked, result, changed);
    }
    rewind_earlier(picked);
    launch_result_redo(group->result);
    return picked->earlier->len == index;
}

static PreparedLaunch *find_launch(Workspace *workspace, PickedLaunch *picked, guint index,
                                   GError **error)
{
    if (picked->history != NULL) {
        g_autoptr(HistoryCursor) cursor = history_cursor_new(picked->history, FALSE);
        return prepare_at_cursor(cursor, index, error);
    }
    return require_unedited_launch(workspace, error) &&
                   run_earlier_members(workspace, picked, index, error)
               ? prepared_launch_copy(last_launch_members(workspace)->pdata[index], error)
               : NULL;
}

static gboolean run_picked(Workspace *workspace, PickedLaunch *picked, GError **error)
{
    LaunchOptions options = settings_launch_options(workspace);
    if (picked->history == NULL)
        options.schedule = workspace_last_launch(workspace)->schedule;
    if (!picked_launch_enter(workspace, picked, error))
        return FALSE;
    GPtrArray *launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_syntax_free);
    g_ptr_array_add(launches, syntax_of_recorded(picked->prepared->kernel->name, picked->prepared));
    /* Without a current file, no `// launch:` line can take its place. */
    set_current_path(workspace, NULL);
    set_next_launches(workspace, launches);
    gboolean has_run = relaunch(workspace, &options, error);
    picked_launch_leave(workspace, picked);
    return has_run;
}

PickedLaunch *picked_launch_new(Workspace *workspace, History *history, guint index, GError **error)
{
    PickedLaunch *picked = g_new(PickedLaunch, 1);
    *picked = (PickedLaunch){
        .history = history != NULL ? history_ref(history) : NULL,
        .earlier = g_ptr_array_new_with_free_func((GDestroyNotify)launch_result_free),
        .device = history != NULL ? history_device(history) : workspace->device,
        .reference = reference_for_pick(history != NULL ? history_host_code(history) : NULL),
        .stale_values = stale_values_new(),
        .next_launch = next_launch_new(),
        .last_launch = last_launch_new()};
    picked->prepared = find_launch(workspace, picked, index, error);
    if (picked->prepared != NULL) {
        picked->names = picked_names_new(workspace->scope, picked->prepared, history != NULL);
        picked->scope = picked->names.own;
    }
    if (picked->prepared == NULL || !run_picked(workspace, picked, error))
        g_clear_pointer(&picked, picked_launch_free);
    return picked;
}

void picked_launch_free(PickedLaunch *picked)
{
    last_launch_free(picked->last_launch);
    next_launch_free(picked->next_launch);
    stale_values_free(picked->stale_values);
    reference_free(picked->reference);
    picked_names_clear(&picked->names);
    g_ptr_array_unref(picked->earlier);
    g_clear_pointer(&picked->prepared, prepared_launch_free);
    g_clear_pointer(&picked->history, history_unref);
    g_free(picked);
}

GArray *picked_launch_arguments(const PickedLaunch *picked, Arena *arena)
{
    return describe_arguments(picked->prepared, arena);
}

const char *picked_launch_names_note(const PickedLaunch *picked)
{
    return picked->names.note;
}

gboolean picked_launch_has_array(const PickedLaunch *picked, const char *name)
{
    const Variable *variable = g_hash_table_lookup(picked->names.own->by_name, name);
    if (variable == NULL)
        variable = g_hash_table_lookup(picked->names.parameters->by_name, name);
    return variable != NULL && variable->array != NULL;
}

gboolean picked_launch_has_reference(const PickedLaunch *picked)
{
    return reference_is_set(picked->reference);
}

Reference *picked_launch_take_reference(PickedLaunch *picked)
{
    Reference *reference = picked->reference;
    picked->reference = reference_new();
    return reference;
}

gboolean picked_launch_restore_reference(Workspace *workspace, PickedLaunch *picked,
                                         Reference *reference, GError **error)
{
    reference_free(picked->reference);
    picked->reference = reference;
    return !reference_is_set(reference) || run_picked(workspace, picked, error);
}

gboolean compare_picked_launch(Workspace *workspace, GError **error)
{
    LaunchOptions options = settings_launch_options(workspace);
    options.schedule = workspace_last_launch(workspace)->schedule;
    if (!relaunch(workspace, &options, error))
        return FALSE;
    if (!has_reference(workspace))
        return TRUE;
    const LaunchEvent *event = workspace_last_launch(workspace);
    report_launch(workspace, event);
    for (guint i = 0; i < event->result->changes->len; i++) {
        const Array *array = ((const Change *)event->result->changes->pdata[i])->array;
        if (lacks_formula(workspace, array) && !array_is_ignored(workspace, array))
            sink_note(workspace->sink,
                      "The launch also wrote %s, which has no `expect` and was not compared.",
                      array->name);
    }
    return TRUE;
}

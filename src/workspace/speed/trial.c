/* Launches that are made only to be measured. */
#include "findings/words.h"
#include "workspace/code/launch-list.h"
#include "workspace/code/loaded-files.h"
#include "workspace/code/prepared-launch.h"
#include "workspace/code/typed-code.h"
#include "workspace/launch/calling.h"
#include "workspace/launch/last-launch.h"
#include "workspace/launch/next-launch.h"
#include "workspace/launch/picking.h"
#include "workspace/speed/speed.h"

static gboolean use_history(Trial *trial, History *history, const char *subject, GError **error)
{
    const GArray *listed = history_launches(history);
    if (listed->len == 0)
        return fail(error, ERROR_INPUT, "%s launches no kernel, so there is none to measure",
                    subject);
    trial->cursor = history_cursor_new(history, FALSE);
    g_clear_pointer(&trial->launches, g_ptr_array_unref);
    trial->launches = g_ptr_array_new_with_free_func((GDestroyNotify)launch_syntax_free);
    for (guint i = 0; i < listed->len; i++)
        g_ptr_array_add(
            trial->launches,
            syntax_of_recorded(g_array_index(listed, ListedLaunch, i).member.kernel, NULL));
    return TRUE;
}

gboolean trial_choose(Trial *trial, Workspace *workspace, const char *text, Place place,
                      GError **error)
{
    *trial = (Trial){.workspace = workspace,
                     .results = g_ptr_array_new_with_free_func((GDestroyNotify)launch_result_free),
                     .current = current_path(workspace)};
    if (*text != '\0' && !g_str_equal(text, "run")) {
        trial->launches = read_launches(workspace, text, place, error);
        return trial->launches != NULL;
    }
    if (listed_program(workspace) != NULL)
        return use_history(trial, listed_program(workspace), "the program", error);
    if (!require_next_launch(workspace, "measure", error))
        return FALSE;
    trial->launches = g_ptr_array_ref(next_launches(workspace));
    trial->overrides = *next_launch_overrides(workspace);
    trial->last = result_to_undo(workspace);
    if (trial->last != NULL)
        launch_result_rewind(trial->last);
    return TRUE;
}

gboolean trial_begin(Trial *trial, Workspace *workspace, const char *text, Place place,
                     GError **error)
{
    if (!trial_choose(trial, workspace, text, place, error))
        return FALSE;
    const LaunchSyntax *first = trial->launches->pdata[0];
    if (!is_host_call(first))
        return TRUE;
    g_autoptr(History) history = record_call(workspace, first, error);
    return history != NULL && use_history(trial, history, first->kernel, error);
}

void trial_undo(const Trial *trial)
{
    for (guint i = trial->results->len; i-- > 0;)
        launch_result_rewind(trial->results->pdata[i]);
    g_ptr_array_set_size(trial->results, 0);
}

void trial_clear(Trial *trial)
{
    if (trial->workspace == NULL)
        return;
    trial_undo(trial);
    if (trial->last != NULL)
        launch_result_redo(trial->last);
    set_current_path(trial->workspace, trial->current);
    g_ptr_array_unref(trial->results);
    g_clear_pointer(&trial->launches, g_ptr_array_unref);
    g_clear_pointer(&trial->cursor, history_cursor_free);
}

PreparedLaunch *trial_prepare(const Trial *trial, guint index, GError **error)
{
    if (trial->cursor != NULL)
        trial_undo(trial);
    g_autoptr(PreparedLaunch) prepared =
        trial->cursor != NULL ? prepare_at_cursor(trial->cursor, index, error)
                              : prepare_launch(trial->workspace, trial->launches->pdata[index],
                                               &trial->overrides, error);
    if (prepared == NULL ||
        (trial->adjust != NULL && !trial->adjust(&prepared->launch, trial->adjust_data, error)))
        return NULL;
    return g_steal_pointer(&prepared);
}

const LaunchResult *trial_launch(Trial *trial, const PreparedLaunch *prepared,
                                 const LaunchOptions *options, GError **error)
{
    LaunchResult *result = device_launch(trial->workspace->device, prepared->module,
                                         &prepared->launch, options, error);
    if (result != NULL)
        g_ptr_array_add(trial->results, result);
    return result;
}

char *describe_first_finding(const Workspace *workspace, const LaunchResult *result)
{
    if (result->findings->len == 0)
        return NULL;
    const Finding *finding = result->findings->pdata[0];
    Place place = typed_origin(workspace, finding->place);
    g_autofree char *title = finding_title(finding);
    if (place.file == NULL || is_typed_in(place))
        return g_steal_pointer(&title);
    g_autofree char *file = g_path_get_basename(place.file);
    return g_strdup_printf("%s at %s:%d", title, file, place.line);
}

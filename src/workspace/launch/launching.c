#include "workspace/launch/launching.h"

#include <string.h>

#include "findings/words.h"
#include "workspace/code/launch-list.h"
#include "workspace/code/prepared-launch.h"
#include "workspace/code/typed-code.h"
#include "workspace/compare/group-result.h"
#include "workspace/compare/reference.h"
#include "workspace/core/settings.h"
#include "workspace/launch/calling.h"
#include "workspace/launch/last-launch.h"
#include "workspace/launch/next-launch.h"
#include "workspace/launch/overflow.h"
#include "workspace/launch/picking.h"

static void place_findings(const Workspace *workspace, const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = findings->pdata[i];
        finding->place = typed_origin(workspace, finding->place);
        finding->other = typed_origin(workspace, finding->other);
    }
}

void report_launch(const Workspace *workspace, const LaunchEvent *event)
{
    emit_launch(workspace->sink, event);
    for (guint i = 0; i < event->result->warnings->len; i++) {
        const Finding *warning = event->result->warnings->pdata[i];
        g_autofree char *text = finding_paragraph(warning);
        emit_warning(workspace->sink, &(ProblemEvent){warning->place, text});
    }
    if (event->function != NULL)
        announce_finding_pick(workspace);
}

static void place_in_script(const Workspace *workspace, const LaunchResult *result)
{
    place_findings(workspace, result->findings);
    place_findings(workspace, result->warnings);
    for (guint i = 0; result->profile != NULL && i < result->profile->lines->len; i++) {
        LineCounters *line = &g_array_index(result->profile->lines, LineCounters, i);
        line->place = typed_origin(workspace, line->place);
    }
}

/* Checks all of `launches` before any of them runs, and returns the first. */
static PreparedLaunch *prepare_all(Workspace *workspace, const GPtrArray *launches,
                                   const Overrides *overrides, GError **error)
{
    g_autoptr(PreparedLaunch) first =
        prepare_launch(workspace, launches->pdata[0], overrides, error);
    for (guint i = 1; first != NULL && i < launches->len; i++) {
        g_autoptr(PreparedLaunch) later =
            prepare_launch(workspace, launches->pdata[i], overrides, error);
        if (later == NULL)
            return NULL;
    }
    return g_steal_pointer(&first);
}

static gboolean launch_member(Workspace *workspace, const PreparedLaunch *prepared,
                              const LaunchOptions *options, GroupResult *group, GError **error)
{
    LaunchResult *result =
        device_launch(workspace->device, prepared->module, &prepared->launch, options, error);
    /* The statement's own line would not say which launch of a group was refused. */
    if (result == NULL && next_launches(workspace)->len > 1)
        error_locate(error, prepared->place);
    if (result == NULL)
        return FALSE;
    place_in_script(workspace, result);
    GroupMember member = member_of_launch(prepared);
    member.seconds = result->seconds;
    group_result_add(group, member, result, prepared->passed);
    return TRUE;
}

/* Runs the reference first, while the arrays are unchanged, and then the next launches. `members`
 * holds the first of those, and gets the others. Each is prepared just before it runs, because its
 * sizes and arguments may read what an earlier one wrote. */
static LaunchEvent *launch_group(Workspace *workspace, GPtrArray *members,
                                 const LaunchOptions *options, GError **error)
{
    const GPtrArray *launches = next_launches(workspace);
    g_auto(HostResult) host = {0};
    g_auto(GroupResult) group = group_result_start();
    if (!run_reference(workspace, &host, error) ||
        !launch_member(workspace, members->pdata[0], options, &group, error))
        return NULL;
    for (guint i = 1; i < launches->len && !group.event->result->cut_short; i++) {
        g_autoptr(PreparedLaunch) next =
            prepare_launch(workspace, launches->pdata[i], next_launch_overrides(workspace), error);
        if (next == NULL || !launch_member(workspace, next, options, &group, error)) {
            launch_result_undo(group.event->result);
            return NULL;
        }
        g_ptr_array_add(members, g_steal_pointer(&next));
    }
    LaunchEvent *event = group_result_finish(&group, workspace, members, &host, options, error);
    if (event == NULL)
        launch_result_undo(group.event->result);
    return event;
}

/* What is prepared before anything runs. At most one of them is not NULL. */
typedef struct {
    PreparedLaunch *first;
    PreparedCall *call;
} Start;

static void start_clear(Start *start)
{
    g_clear_pointer(&start->first, prepared_launch_free);
    g_clear_pointer(&start->call, prepared_call_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Start, start_clear)

static gboolean prepare_start(Workspace *workspace, const GPtrArray *launches,
                              const Overrides *overrides, Start *start, GError **error)
{
    if (is_host_call(launches->pdata[0]))
        start->call = prepare_call(workspace, launches->pdata[0], error);
    else
        start->first = prepare_all(workspace, launches, overrides, error);
    return start->call != NULL || start->first != NULL;
}

/* Runs the next launches, which then become the last launch. After an error, the last launch stays.
 */
static gboolean replace_last_launch(Workspace *workspace, Start *start,
                                    const LaunchOptions *options, GError **error)
{
    const guint64 *counters = g_steal_pointer(&workspace->scope->counters);
    g_autoptr(History) history = NULL;
    g_autoptr(GPtrArray) members =
        g_ptr_array_new_with_free_func((GDestroyNotify)prepared_launch_free);
    if (start->first != NULL)
        g_ptr_array_add(members, g_steal_pointer(&start->first));
    LaunchEvent *event = start->call != NULL
                             ? launch_call(start->call, options, members, &history, error)
                             : launch_group(workspace, members, options, error);
    if (event == NULL) {
        workspace->scope->counters = counters;
        return FALSE;
    }
    event->schedule = options->schedule;
    if (event->result->profile != NULL)
        workspace->scope->counters = event->result->profile->totals;
    set_last_launch(workspace, event, g_steal_pointer(&members),
                    history != NULL ? history_ref(history) : NULL);
    list_last_launch(workspace, history);
    warn_of_overflow(workspace);
    return TRUE;
}

/* Makes them the next launches. It frees `taken`, which is NULL after an error. */
static gboolean choose_parsed(Workspace *workspace, GPtrArray *taken, Start *start, GError **error)
{
    g_autoptr(GPtrArray) launches = taken;
    if (launches == NULL || !prepare_start(workspace, launches, &(Overrides){0}, start, error))
        return FALSE;
    commit_last_launch(workspace);
    set_next_launches(workspace, g_steal_pointer(&launches));
    return TRUE;
}

static gboolean launch_parsed(Workspace *workspace, GPtrArray *taken, const LaunchOptions *options,
                              GError **error)
{
    g_auto(Start) start = {0};
    return choose_parsed(workspace, taken, &start, error) &&
           replace_last_launch(workspace, &start, options, error);
}

gboolean launch_silently(Workspace *workspace, const char *text, Place place,
                         const LaunchOptions *options, GError **error)
{
    return launch_parsed(workspace, read_launches(workspace, text, place, error), options, error);
}

gboolean choose_launches(Workspace *workspace, const char *text, Place place, GError **error)
{
    g_auto(Start) start = {0};
    return choose_parsed(workspace, read_launches(workspace, text, place, error), &start, error);
}

gboolean run_launches(Workspace *workspace, const Invocation *call, GError **error)
{
    LaunchOptions options = settings_launch_options(workspace);
    if (!launch_silently(workspace, call->text, call->place, &options, error))
        return FALSE;
    report_launch(workspace, workspace_last_launch(workspace));
    return TRUE;
}

gboolean workspace_launch(Workspace *workspace, const char *text, Place origin, GError **error)
{
    LaunchOptions options = settings_launch_options(workspace);
    if (!launch_parsed(workspace, parse_launches(text, origin, FALSE, error), &options, error)) {
        error_locate(error, origin);
        return FALSE;
    }
    report_launch(workspace, workspace_last_launch(workspace));
    return TRUE;
}

gboolean relaunch(Workspace *workspace, const LaunchOptions *options, GError **error)
{
    if (!require_next_launch(workspace, "repeat", error))
        return FALSE;
    const LaunchResult *undone = result_to_undo(workspace);
    if (undone != NULL)
        launch_result_rewind(undone);
    g_auto(Start) start = {0};
    const guint64 *counters = g_steal_pointer(&workspace->scope->counters);
    gboolean is_prepared = prepare_start(workspace, next_launches(workspace),
                                         next_launch_overrides(workspace), &start, error);
    workspace->scope->counters = counters;
    if (is_prepared && replace_last_launch(workspace, &start, options, error))
        return TRUE;
    if (undone != NULL)
        launch_result_redo(undone);
    return FALSE;
}

gboolean workspace_run_again(Workspace *workspace, gboolean counts, GError **error)
{
    LaunchOptions options = settings_launch_options(workspace);
    options.profile = counts;
    if (!relaunch(workspace, &options, error))
        return FALSE;
    report_launch(workspace, workspace_last_launch(workspace));
    return TRUE;
}

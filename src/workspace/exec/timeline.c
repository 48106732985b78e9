#include "workspace/exec/timeline.h"

#include "workspace/code/prepared-call.h"
#include "workspace/core/settings.h"
#include "workspace/exec/program.h"
#include "workspace/launch/last-launch.h"
#include "workspace/launch/next-launch.h"

static gboolean time_last_call(Workspace *workspace, gboolean shows_lanes, GError **error)
{
    const LaunchSyntax *syntax = next_launches(workspace)->pdata[0];
    const LaunchResult *last = result_to_undo(workspace);
    LaunchOptions options = settings_launch_options(workspace);
    options.checks = FALSE;
    if (last != NULL)
        launch_result_rewind(last);
    g_autoptr(PreparedCall) prepared = prepare_call(workspace, syntax, error);
    g_auto(HostCall) call = {0};
    gboolean has_run =
        prepared != NULL &&
        prepared_call_run(prepared, &options, (CallSetup){.is_timed = TRUE}, &call, error) &&
        call_check_end(prepared, &call, &options, error);
    if (has_run)
        launch_result_undo(call.result);
    if (last != NULL)
        launch_result_redo(last);
    if (!has_run)
        return FALSE;
    TimelineEvent event = execution_timeline(call.execution, prepared->function, shows_lanes);
    emit_timeline(workspace->sink, &event);
    return TRUE;
}

gboolean show_timeline(Workspace *workspace, gboolean shows_lanes, GError **error)
{
    if (current_program_file(workspace) != NULL)
        return time_program(workspace, shows_lanes, error);
    const GPtrArray *launches = next_launches(workspace);
    if (launches != NULL && is_host_call(launches->pdata[0]))
        return time_last_call(workspace, shows_lanes, error);
    return fail(error, ERROR_INPUT,
                "`timeline` is for a `call` or a program; `estimate` gives the time of a launch");
}

COMMAND(timeline)
{
    return show_timeline(data, TRUE, error);
}

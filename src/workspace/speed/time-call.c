/* `time` for a `call` on a GPU: the time from the call until all its work has ended. */
#include "workspace/code/prepared-call.h"
#include "workspace/core/settings.h"
#include "workspace/speed/speed.h"

gboolean time_call(Trial *trial, GError **error)
{
    Workspace *workspace = trial->workspace;
    if (device_for_programs(workspace->device)->simulated)
        return fail(error, ERROR_UNSUPPORTED,
                    "a `call` cannot run through --gpu-via; `estimate` gives its estimated time");
    LaunchOptions options = {.timed = TRUE, .timeout = settings_launch_options(workspace).timeout};
    g_autoptr(PreparedCall) prepared = prepare_call(workspace, trial->launches->pdata[0], error);
    g_auto(HostCall) call = {0};
    if (prepared == NULL ||
        !prepared_call_run(prepared, &options, (CallSetup){TRUE, 0, workspace->sink}, &call,
                           error) ||
        !call_check_end(prepared, &call, &options, error))
        return FALSE;
    launch_result_undo(call.result);
    emit_time(workspace->sink,
              &(TimeEvent){.gpu_name = device_for_programs(workspace->device)->name,
                           .timing = call.result->timing,
                           .function = prepared->function});
    return TRUE;
}

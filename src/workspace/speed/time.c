/* `time`: the GPU measures the time, and the simulator counts the bytes and flops for the rates.
 * With no GPU, it gives the estimate. */
#include "probe/workload.h"
#include "workspace/code/prepared-launch.h"
#include "workspace/core/settings.h"
#include "workspace/launch/picking.h"
#include "workspace/speed/speed.h"

/* We first simulate a few blocks, to see how many more the simulator can run in a short time. */
enum { FIRST_SAMPLE = 3, SAMPLE_INSTRUCTIONS = 1 << 22, BLOCK_BUDGET = 1 << 26 };

static gboolean run_sample(Workspace *workspace, const PreparedLaunch *prepared,
                           WorkloadProbe *probe, GError **error)
{
    g_autoptr(LaunchResult) result =
        device_replay(workspace->device, prepared->module, &prepared->launch,
                      &(LaunchOptions){.budget = BLOCK_BUDGET}, &probe->probe, error);
    if (result == NULL)
        return FALSE;
    launch_result_rewind(result);
    return !result->cut_short ||
           fail(error, ERROR_UNSUPPORTED,
                "its blocks do not finish on the simulator, or take too long");
}

static gboolean add_workload(Workspace *workspace, const PreparedLaunch *prepared, Workload *total,
                             GError **error)
{
    g_auto(WorkloadProbe) probe = workload_probe(FIRST_SAMPLE);
    if (!run_sample(workspace, prepared, &probe, error))
        return FALSE;
    probe.blocks = (guint64)FIRST_SAMPLE * SAMPLE_INSTRUCTIONS / MAX(probe.instructions, 1);
    if (probe.workload.sampled && probe.blocks > FIRST_SAMPLE &&
        !run_sample(workspace, prepared, &probe, error))
        return FALSE;
    total->bytes_read += probe.workload.bytes_read;
    total->bytes_written += probe.workload.bytes_written;
    total->flops += probe.workload.flops;
    total->sampled |= probe.workload.sampled;
    return TRUE;
}

typedef struct {
    GArray *members; /* GroupMember */
    Timing timing;
    Workload workload;
    GError *uncounted; /* why the workload is unknown */
} Measurements;

static void measurements_clear(Measurements *measurements)
{
    g_array_unref(measurements->members);
    g_clear_error(&measurements->uncounted);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Measurements, measurements_clear)

static gboolean time_member(Trial *trial, guint index, Measurements *measurements, GError **error)
{
    Workspace *workspace = trial->workspace;
    g_autoptr(PreparedLaunch) prepared = trial_prepare(trial, index, error);
    if (prepared == NULL)
        return FALSE;
    LaunchOptions options = {.timed = TRUE, .timeout = settings_launch_options(workspace).timeout};
    const LaunchResult *result = trial_launch(trial, prepared, &options, error);
    if (result == NULL)
        return FALSE;
    if (result->cut_short) {
        g_autofree char *finding = describe_first_finding(workspace, result);
        return fail(error, ERROR_INPUT,
                    "%s does not finish (%s), so it has no time; launch it to see more",
                    prepared->kernel->name, finding);
    }
    GroupMember member = member_of_launch(prepared);
    member.seconds = result->timing.median;
    g_array_append_val(measurements->members, member);
    timing_add(&measurements->timing, &result->timing);

    launch_result_rewind(result);
    if (measurements->uncounted == NULL)
        add_workload(workspace, prepared, &measurements->workload, &measurements->uncounted);
    launch_result_redo(result);
    if (!g_error_matches(measurements->uncounted, CUDALEARN_ERROR, ERROR_INTERRUPTED))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&measurements->uncounted));
    return FALSE;
}

COMMAND(time)
{
    Workspace *workspace = data;
    const DeviceProperties *gpu = device_properties(workspace->device);
    /* The program is not run again, and only its own events could time it. */
    if (gpu->simulated || (*call->text == '\0' && listed_program(workspace) != NULL))
        return command_estimate(data, call, error);
    g_auto(Trial) trial = {0};
    if (!trial_choose(&trial, workspace, call->text, call->place, error))
        return FALSE;
    if (is_host_call(trial.launches->pdata[0]))
        return time_call(&trial, error);
    g_auto(Measurements) measurements = {.members = g_array_new(FALSE, FALSE, sizeof(GroupMember))};
    for (guint i = 0; i < trial.launches->len; i++)
        if (!time_member(&trial, i, &measurements, error))
            return FALSE;
    const GError *uncounted = measurements.uncounted;
    emit_time(workspace->sink,
              &(TimeEvent){gpu->name, (const GroupMember *)measurements.members->data,
                           measurements.members->len, measurements.timing,
                           uncounted == NULL ? &measurements.workload : NULL,
                           uncounted != NULL ? uncounted->message : NULL});
    return TRUE;
}

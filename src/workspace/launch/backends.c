/* `compare backends`: runs the last launch on the simulator, and then on the GPU. The arrays keep
 * the GPU's results. */
#include "workspace/launch/backends.h"

#include "workspace/compare/computation.h"
#include "workspace/compare/reference.h"
#include "workspace/compare/tolerance.h"
#include "workspace/core/settings.h"
#include "workspace/launch/last-launch.h"
#include "workspace/launch/launching.h"

/* Returns copies of the arrays that the simulator changed. */
static GPtrArray *simulate(Workspace *workspace, GError **error)
{
    LaunchOptions options = settings_launch_options(workspace);
    options.other_side = TRUE;
    if (!relaunch(workspace, &options, error))
        return NULL;
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    const GPtrArray *outputs = workspace_last_launch(workspace)->outputs;
    for (guint i = 0; i < outputs->len; i++) {
        Array *copy = array_copy(((const Output *)outputs->pdata[i])->device, error);
        if (copy == NULL)
            return NULL;
        g_ptr_array_add(copies, copy);
    }
    return g_steal_pointer(&copies);
}

static void columns_clear(gpointer columns)
{
    tolerance_clear(&((BackendColumns *)columns)->tolerance);
}

/* The two back ends may add in different orders, and so may the reference. */
static gboolean fit_tolerance(Workspace *workspace, BackendColumns *columns, GError **error)
{
    LaunchOptions options = {.timeout = settings_launch_options(workspace).timeout};
    Computation launches =
        computation_of_launches(workspace, last_launch_members(workspace), &options);
    const Array gpu = *columns->gpu, simulator = *columns->simulator;
    const Array host = columns->host != NULL ? *columns->host : simulator;
    Computation source = columns->host != NULL ? computation_of_reference(workspace) : launches;
    Tolerance *tolerance = &columns->tolerance;
    *tolerance = tolerance_for_values(workspace, &host);
    const Array *farther =
        count_mismatches(&simulator, &host, *tolerance) > count_mismatches(&gpu, &host, *tolerance)
            ? &simulator
            : &gpu;
    launch_result_rewind(workspace_last_launch(workspace)->result);
    gboolean fitted =
        allow_for_rounding(&source, &launches, columns->gpu, farther, &host, tolerance, error);
    launch_result_redo(workspace_last_launch(workspace)->result);
    return fitted;
}

static gboolean add_columns(Workspace *workspace, GArray *all, const Array *array,
                            const GPtrArray *simulated, GError **error)
{
    const LaunchEvent *last = workspace_last_launch(workspace);
    const Output *output = NULL;
    for (guint i = 0; i < last->outputs->len; i++)
        if (arrays_correspond(((const Output *)last->outputs->pdata[i])->device, array))
            output = last->outputs->pdata[i];
    const Array *simulator = find_copy(simulated, array),
                *before = output != NULL ? output->before : array;
    if (output == NULL && simulator == NULL)
        return TRUE;
    BackendColumns columns = {.gpu = array,
                              .simulator = simulator != NULL ? simulator : before,
                              .host = output != NULL             ? output->host
                                      : last->comparison != NULL ? before
                                                                 : NULL};
    g_array_append_val(all, columns);
    return fit_tolerance(workspace, &g_array_index(all, BackendColumns, all->len - 1), error);
}

/* A launch that a fault ended has no values to compare, so its findings are shown instead. */
static gboolean was_cut_short(Workspace *workspace)
{
    const LaunchEvent *last = workspace_last_launch(workspace);
    if (last->result->cut_short)
        emit_launch(workspace->sink, last);
    return last->result->cut_short;
}

COMMAND(compare)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    if (!parse_sign(&scanner, "backends", error) || !parse_end(&scanner, error))
        return FALSE;
    const DeviceProperties *gpu = device_properties(workspace->device);
    if (gpu->simulated)
        return fail(error, ERROR_UNSUPPORTED,
                    "`compare backends` needs a GPU, and launches run on the %s; `cudalearn "
                    "doctor` says what was found",
                    device_summary(workspace->device));
    g_autoptr(GPtrArray) simulated = simulate(workspace, error);
    if (simulated == NULL || was_cut_short(workspace))
        return simulated != NULL;
    LaunchOptions options = {.timeout = settings_launch_options(workspace).timeout};
    if (!relaunch(workspace, &options, error))
        return FALSE;
    if (was_cut_short(workspace))
        return TRUE;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(BackendColumns));
    g_array_set_clear_func(all, columns_clear);
    const GPtrArray *variables = workspace->scope->variables;
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    for (guint i = 0; i < variables->len; i++) {
        const Array *array = ((const Variable *)variables->pdata[i])->array;
        if (array != NULL && !array_list_fields(array, arrays, error))
            return FALSE;
    }
    for (guint i = 0; i < arrays->len; i++)
        if (!add_columns(workspace, all, arrays->pdata[i], simulated, error))
            return FALSE;
    emit_backends(workspace->sink,
                  &(BackendsEvent){gpu->name, (const BackendColumns *)all->data, all->len});
    return TRUE;
}

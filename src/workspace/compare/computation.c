#include "workspace/compare/computation.h"

#include <string.h>

#include "workspace/code/prepared-call.h"
#include "workspace/code/prepared-launch.h"
#include "workspace/compare/reference.h"
#include "workspace/values/arguments.h"

Computation computation_of_reference(Workspace *workspace)
{
    return (Computation){.workspace = workspace};
}

Computation computation_of_launches(Workspace *workspace, const GPtrArray *members,
                                    const LaunchOptions *options)
{
    /* The checkers are not needed. They stay on in the simulator, because the kernel is already
     * compiled for them. */
    gboolean simulated = device_properties(workspace->device)->simulated;
    return (Computation){workspace,
                         members,
                         {.checks = options->checks && simulated,
                          .other_side = options->other_side,
                          .schedule = options->schedule,
                          .budget = options->budget,
                          .timeout = options->timeout}};
}

GPtrArray *computation_arrays(const Computation *computation)
{
    if (computation->call != NULL)
        return g_ptr_array_copy(computation->call->passed, NULL, NULL);
    GPtrArray *arrays = g_ptr_array_new();
    if (computation->members == NULL)
        list_reference_arrays(computation->workspace, arrays);
    for (guint i = 0; computation->members != NULL && i < computation->members->len; i++) {
        const GPtrArray *reached =
            ((const PreparedLaunch *)computation->members->pdata[i])->launch.arrays;
        for (guint k = 0; k < reached->len; k++)
            if (!g_ptr_array_find(arrays, reached->pdata[k], NULL))
                g_ptr_array_add(arrays, reached->pdata[k]);
    }
    return arrays;
}

static gboolean member_may_write(const PreparedLaunch *prepared, const Array *array)
{
    gboolean is_argument = FALSE;
    for (guint i = 0; i < prepared->kernel->n_parameters; i++) {
        const CField *parameter = &prepared->kernel->parameters[i];
        guint64 address;
        if (parameter->type->kind != CTYPE_POINTER)
            continue;
        memcpy(&address, prepared->launch.parameters->data + parameter->offset, sizeof address);
        if (!array_owns_address(array, address))
            continue;
        if (!innermost_type(parameter->type->target)->is_const)
            return TRUE;
        is_argument = TRUE;
    }
    return !is_argument && g_ptr_array_find(prepared->launch.arrays, array, NULL);
}

gboolean computation_may_write(const Computation *computation, const Array *array)
{
    if (computation->call != NULL)
        return g_ptr_array_find(computation->call->passed, array, NULL);
    if (computation->members == NULL)
        return reference_may_write(computation->workspace, array);
    for (guint i = 0; i < computation->members->len; i++)
        if (member_may_write(computation->members->pdata[i], array_whole(array)))
            return TRUE;
    return FALSE;
}

static gboolean add_copy(GPtrArray *copies, const Array *array, GError **error)
{
    if (find_copy(copies, array) != NULL)
        return TRUE;
    Array *copy = array_copy(array, error);
    if (copy != NULL)
        g_ptr_array_add(copies, copy);
    return copy != NULL;
}

static GPtrArray *new_copies(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
}

static GPtrArray *run_members(const Computation *computation, GError **error)
{
    g_autoptr(GPtrArray) copies = new_copies();
    g_autoptr(GPtrArray) results =
        g_ptr_array_new_with_free_func((GDestroyNotify)launch_result_free);
    gboolean finished = TRUE;
    for (guint i = 0; finished && i < computation->members->len; i++) {
        const PreparedLaunch *prepared = computation->members->pdata[i];
        LaunchResult *result = device_launch(computation->workspace->device, prepared->module,
                                             &prepared->launch, &computation->options, error);
        if (result != NULL)
            g_ptr_array_add(results, result);
        finished = result != NULL && !result->cut_short;
    }
    for (guint i = results->len; i-- > 0;) {
        const LaunchResult *result = results->pdata[i];
        for (guint k = 0; finished && k < result->changes->len; k++)
            finished = add_copy(copies, ((const Change *)result->changes->pdata[k])->array, error);
        launch_result_rewind(result);
    }
    return finished ? g_steal_pointer(&copies) : NULL;
}

static GPtrArray *run_call(const Computation *computation, GError **error)
{
    const LaunchOptions *options = &computation->options;
    CallSetup setup = {.on_gpu = call_is_for_gpu(computation->workspace, options)};
    g_auto(HostCall) call = {0};
    if (!prepared_call_run(computation->call, options, setup, &call, error) ||
        call.result->cut_short)
        return NULL;
    g_autoptr(GPtrArray) copies = new_copies();
    gboolean is_copied = TRUE;
    for (guint i = 0; is_copied && i < call.result->changes->len; i++)
        is_copied =
            add_copy(copies, ((const Change *)call.result->changes->pdata[i])->array, error);
    launch_result_rewind(call.result);
    return is_copied ? g_steal_pointer(&copies) : NULL;
}

static GPtrArray *run(const Computation *computation, GError **error)
{
    if (computation->call != NULL)
        return run_call(computation, error);
    if (computation->members != NULL)
        return run_members(computation, error);
    g_auto(HostResult) host = {0};
    return run_reference(computation->workspace, &host, error) ? g_steal_pointer(&host.arrays)
                                                               : NULL;
}

static void write_back(const Array *array)
{
    if (array->whole != NULL)
        array_assign_field(array->whole, array);
}

static gboolean complete_results(GPtrArray *results, const GPtrArray *altered, GError **error)
{
    for (guint i = 0; i < altered->len; i++)
        if (!add_copy(results, array_whole(altered->pdata[i]), error))
            return FALSE;
    for (guint i = 0, count = results->len; i < count; i++)
        if (((const Array *)results->pdata[i])->record != NULL &&
            !array_list_fields(results->pdata[i], results, error))
            return FALSE;
    return TRUE;
}

gboolean computation_run_altered(const Computation *computation, const GPtrArray *arrays,
                                 Alteration *alter, gconstpointer how, GPtrArray **results,
                                 GError **error)
{
    g_autoptr(GPtrArray) originals = new_copies();
    for (guint i = 0; i < arrays->len; i++)
        if (!add_copy(originals, arrays->pdata[i], error))
            return FALSE;
    for (guint i = 0; i < arrays->len; i++) {
        alter(arrays->pdata[i], how);
        write_back(arrays->pdata[i]);
    }
    g_autoptr(GError) cause = NULL;
    *results = run(computation, &cause);
    if (*results != NULL && !complete_results(*results, arrays, &cause))
        g_clear_pointer(results, g_ptr_array_unref);
    for (guint i = 0; i < arrays->len; i++) {
        array_assign(arrays->pdata[i], originals->pdata[i]);
        write_back(arrays->pdata[i]);
    }
    if (cause == NULL || g_error_matches(cause, CUDALEARN_ERROR, ERROR_INPUT))
        return TRUE;
    g_propagate_error(error, g_steal_pointer(&cause));
    return FALSE;
}

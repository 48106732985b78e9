#include "runtime/core/launches.h"

#include "device/occupancy.h"
#include "runtime/core/capture.h"
#include "runtime/core/kernel.h"
#include "runtime/core/streams.h"
#include "runtime/core/timers.h"
#include "simulation/simulation.h"

Launch launch_describe(const Kernel *kernel, Dim3 grid, Dim3 block, gsize shared_bytes)
{
    return (Launch){.kernel = kernel->signature->symbol,
                    .grid = grid,
                    .block = block,
                    .shared_bytes = (guint32)MIN(shared_bytes, G_MAXINT),
                    .cluster = kernel->cluster,
                    .allows_large_cluster = kernel->allows_large_cluster,
                    .has_opted_in = kernel->has_opted_in,
                    .opted_in_bytes = kernel->opted_in_bytes};
}

static guint32 most_dynamic_bytes(const Kernel *kernel, const Launch *launch)
{
    return limits_most_dynamic_shared(device_properties(kernel->module->runtime->device),
                                      kernel->signature, launch);
}

static CallStatus check_launch(Call *call, const Kernel *kernel, const Launch *launch,
                               CallStatus over_limit)
{
    if (launch->is_cooperative && kernel->signature->calls_runtime)
        return call_refuse_with(
            call, CALL_NOT_PERMITTED,
            finding_with(
                CAUSE_LAUNCH_REFUSED, call_place(call),
                (Details){.names = {kernel->name, "a cooperative launch cannot launch kernels"}}));
    g_autoptr(GError) error = NULL;
    Refusal refusal;
    if (device_check_launch(call->runtime->device, kernel->module->code, launch,
                            &(LaunchOptions){0}, &refusal, &error))
        return CALL_SUCCESS;
    Place place = call_place(call);
    if (refusal.kind == REFUSAL_NEEDS_OPT_IN) {
        Details details = {{launch->shared_bytes, refusal.most}, {kernel->name}};
        return call_refuse_with(call, CALL_INVALID_VALUE,
                                finding_with(CAUSE_LAUNCH_LACKS_SHARED, place, details));
    }
    if (refusal.kind == REFUSAL_LACKS_REGISTERS) {
        Details details = {{refusal.registers, refusal.most, (gint64)dim3_volume(launch->block)},
                           {kernel->name}};
        return call_refuse_with(call, CALL_LAUNCH_OUT_OF_RESOURCES,
                                finding_with(CAUSE_LAUNCH_LACKS_REGISTERS, place, details));
    }
    if (refusal.kind == REFUSAL_NOT_RESIDENT) {
        Details details = {{(gint64)dim3_volume(launch->grid), refusal.most}, {kernel->name}};
        return call_refuse_with(call, CALL_COOPERATIVE_LAUNCH_TOO_LARGE,
                                finding_with(CAUSE_GRID_NOT_RESIDENT, place, details));
    }
    Details details = {.names = {kernel->name, g_intern_string(error->message)}};
    gboolean lacks_shared = launch->shared_bytes > most_dynamic_bytes(kernel, launch);
    return call_refuse_with(call,
                            refusal.kind == REFUSAL_CLUSTER ? CALL_INVALID_CLUSTER_SIZE
                            : lacks_shared                  ? CALL_INVALID_VALUE
                                                            : over_limit,
                            finding_with(CAUSE_LAUNCH_REFUSED, place, details));
}

static char *spell_size(Dim3 size)
{
    return size.z != 1   ? g_strdup_printf("(%u, %u, %u)", size.x, size.y, size.z)
           : size.y != 1 ? g_strdup_printf("(%u, %u)", size.x, size.y)
                         : g_strdup_printf("%u", size.x);
}

static void record_launch(Call *call, const Stream *stream, const Kernel *kernel,
                          const Launch *launch)
{
    g_autofree char *blocks = spell_size(launch->grid), *threads = spell_size(launch->block);
    g_autofree char *shared =
        launch->shared_bytes > 0 ? g_strdup_printf(", %u", launch->shared_bytes) : g_strdup("");
    call_record(call, 0, "%s<<<%s, %s%s>>>%s", kernel->name, blocks, threads, shared,
                stream->suffix);
    call->kernel = kernel->name;
    call->facts.action = ACTION_LAUNCH;
    call->facts.author = kernel->author;
    call->facts.grid = launch->grid;
    call->facts.block = launch->block;
    call->facts.bytes = launch->shared_bytes;
}

CallStatus launch_queue(Call *call, Stream *stream, const Kernel *kernel, Launch launch,
                        void *const *arguments, CallStatus over_limit)
{
    const Context *context = kernel->module->context;
    if (stream->context != context) {
        Details details = {{stream->context->number, context->number}, {kernel->name}};
        return call_refuse_with(
            call, CALL_INVALID_RESOURCE_HANDLE,
            finding_with(CAUSE_STREAM_OF_OTHER_DEVICE, call_place(call), details));
    }
    CallStatus status = check_launch(call, kernel, &launch, over_limit);
    if (status != CALL_SUCCESS) {
        capture_invalidate(stream);
        return status;
    }
    if (arguments == NULL && kernel->signature->n_parameters > 0)
        return call_refuse(call, CALL_INVALID_VALUE, "it was given no arguments for %s",
                           kernel->name);
    record_launch(call, stream, kernel, &launch);
    Work *work = kernel_work_new(call, stream, kernel, launch, arguments);
    queue_add(call, work);
    timers_note_launch(work);
    return CALL_SUCCESS;
}

/* Without an optimised build, only the shared memory is known. */
static Resources find_resources(const Kernel *kernel)
{
    Resources resources;
    if (device_module_resources(kernel->module->code, kernel->signature, &resources, NULL))
        return resources;
    return (Resources){.shared_bytes = (guint32)kernel->signature->shared_bytes};
}

KernelLimits kernel_limits(const Kernel *kernel)
{
    guint32 registers = find_resources(kernel).registers, bound = kernel->signature->max_threads;
    Launch launch = launch_describe(kernel, (Dim3){1, 1, 1}, (Dim3){1, 1, 1}, 0);
    return (KernelLimits){registers, bound != 0 ? bound : simulation_most_threads(registers),
                          most_dynamic_bytes(kernel, &launch)};
}

CallStatus kernel_opt_in(Call *call, Kernel *kernel, int bytes)
{
    guint32 room =
        most_dynamic_bytes(kernel, &(Launch){.has_opted_in = TRUE, .opted_in_bytes = G_MAXUINT32});
    if (bytes < 0 || (guint32)bytes > room)
        return call_refuse(call, CALL_INVALID_VALUE,
                           "%s can have at most %u bytes of dynamic shared memory", kernel->name,
                           room);
    kernel->has_opted_in = TRUE;
    kernel->opted_in_bytes = (guint32)bytes;
    return CALL_SUCCESS;
}

guint32 kernel_occupancy(Call *call, const Kernel *kernel, guint32 threads, gsize shared_bytes)
{
    Runtime *runtime = call->runtime;
    Launch launch = launch_describe(kernel, (Dim3){1, 1, 1}, (Dim3){threads, 1, 1}, shared_bytes);
    if (threads > device_properties(runtime->device)->threads_per_block ||
        launch.shared_bytes > most_dynamic_bytes(kernel, &launch))
        return 0;
    g_autoptr(GError) error = NULL;
    Occupancy occupancy = {.resources = find_resources(kernel)};
    if (!device_fit_blocks(runtime->device, &launch, &occupancy, &error))
        stop_unsupported(runtime, call_place(call), "%s", error->message);
    return occupancy.blocks;
}

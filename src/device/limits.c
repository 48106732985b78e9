#include "device/limits.h"

#include "base/error.h"
#include "device/clusters.h"

static gboolean check_shape(const char *what, const char *unit, Dim3 size, Dim3 most,
                            GError **error)
{
    const guint32 sizes[] = {size.x, size.y, size.z}, limits[] = {most.x, most.y, most.z};
    for (int axis = 0; axis < 3; axis++) {
        if (sizes[axis] == 0)
            return fail(error, ERROR_INPUT, "the %s has 0 %s along %c, but needs at least 1", what,
                        unit, "xyz"[axis]);
        if (sizes[axis] > limits[axis])
            return fail(error, ERROR_INPUT, "the %s has %u %s along %c, but the limit is %u", what,
                        sizes[axis], unit, "xyz"[axis], limits[axis]);
    }
    return TRUE;
}

static gboolean check_threads(const DeviceProperties *device, const KernelSignature *kernel,
                              Dim3 block, GError **error)
{
    guint64 threads = dim3_volume(block);
    if (threads > device->threads_per_block)
        return fail(error, ERROR_INPUT,
                    "the block has %" G_GUINT64_FORMAT
                    " threads, but the limit is %u threads per block",
                    threads, device->threads_per_block);
    if (kernel->max_threads != 0 && threads > kernel->max_threads)
        return fail(error, ERROR_INPUT,
                    "the block has %" G_GUINT64_FORMAT
                    " threads, but the __launch_bounds__ of %s allow %u",
                    threads, kernel->name, kernel->max_threads);
    return TRUE;
}

static gboolean check_shared(const DeviceProperties *device, const KernelSignature *kernel,
                             guint32 dynamic, GError **error)
{
    if (kernel->shared_bytes > device->shared_bytes_per_block)
        return fail_at(error, ERROR_INPUT, kernel->place,
                       "%s declares %zu bytes of shared memory, but the limit is %u bytes; only "
                       "`extern __shared__` memory can be larger",
                       kernel->name, kernel->shared_bytes, device->shared_bytes_per_block);
    gsize total = kernel->shared_bytes + dynamic;
    if (total > device->shared_bytes_per_block_opt_in)
        return fail(
            error, ERROR_INPUT,
            "the block needs %zu bytes of shared memory, but the limit is %u bytes per block",
            total, device->shared_bytes_per_block_opt_in);
    return TRUE;
}

guint32 limits_most_dynamic_shared(const DeviceProperties *device, const KernelSignature *kernel,
                                   const Launch *launch)
{
    gsize most = launch->has_opted_in ? device->shared_bytes_per_block_opt_in
                                      : device->shared_bytes_per_block;
    guint32 room = (guint32)(most - MIN(most, kernel->shared_bytes));
    return launch->has_opted_in ? MIN(room, launch->opted_in_bytes) : room;
}

static gboolean check_opt_in(const DeviceProperties *device, const KernelSignature *kernel,
                             const Launch *launch, Refusal *refusal, GError **error)
{
    guint32 most = limits_most_dynamic_shared(device, kernel, launch);
    if (launch->shared_bytes <= most)
        return TRUE;
    *refusal = (Refusal){REFUSAL_NEEDS_OPT_IN, most};
    return fail(error, ERROR_INPUT,
                "the block needs %zu bytes of shared memory, but the limit is %u bytes per block, "
                "or %u after `set large_shared on`",
                kernel->shared_bytes + launch->shared_bytes, device->shared_bytes_per_block,
                device->shared_bytes_per_block_opt_in);
}

static gboolean check_constants(const DeviceProperties *device, const GPtrArray *variables,
                                GError **error)
{
    gsize total = 0;
    for (guint i = 0; i < variables->len; i++) {
        const ModuleVariable *variable = variables->pdata[i];
        total += variable->space == SPACE_CONSTANT ? variable->type->size : 0;
    }
    return total <= device->constant_bytes ||
           fail(error, ERROR_INPUT,
                "the file declares %zu bytes of __constant__ memory, but the limit is %u bytes",
                total, device->constant_bytes);
}

/* Whether the block is refused, and would not be with <<<block, grid>>>. */
static gboolean looks_swapped(const DeviceProperties *device, const KernelSignature *kernel,
                              const Launch *launch)
{
    return dim3_volume(launch->grid) > 1 && check_threads(device, kernel, launch->grid, NULL) &&
           check_shape("block", "threads", launch->grid, device->max_block, NULL) &&
           check_shape("grid", "blocks", launch->block, device->max_grid, NULL) &&
           dim3_volume(launch->grid) % device->warp_size == 0;
}

static gboolean check_block(const DeviceProperties *device, const KernelSignature *kernel,
                            const Launch *launch, GError **error)
{
    g_autoptr(GError) refusal = NULL;
    if (check_threads(device, kernel, launch->block, &refusal) &&
        check_shape("block", "threads", launch->block, device->max_block, &refusal))
        return TRUE;
    return fail(error, ERROR_INPUT, "%s%s", refusal->message,
                looks_swapped(device, kernel, launch)
                    ? "; the grid and the block look swapped: the order is <<<blocks, threads>>>"
                    : "");
}

gboolean limits_check(const DeviceProperties *device, const KernelSignature *kernel,
                      const GPtrArray *variables, const Launch *launch, Refusal *refusal,
                      GError **error)
{
    *refusal = (Refusal){REFUSAL_OVER_LIMIT};
    if (!check_block(device, kernel, launch, error) ||
        !check_shape("grid", "blocks", launch->grid, device->max_grid, error) ||
        !check_shared(device, kernel, launch->shared_bytes, error) ||
        !check_opt_in(device, kernel, launch, refusal, error) ||
        !check_constants(device, variables, error))
        return FALSE;
    *refusal = (Refusal){REFUSAL_CLUSTER};
    return clusters_check(device, kernel, launch, error);
}

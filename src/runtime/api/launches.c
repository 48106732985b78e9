/* Launches, and what a program can ask about a kernel. */
#include "runtime/api/clusters.h"
#include "runtime/api/work.h"

/* What stands between <<< and >>>. The arguments may hold launches of their own, so these nest. */
typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    Place place;
} Configuration;

static _Thread_local GSList *configurations;

/* That of the launch that the kernel's stub is about to make. The stub's own line is the kernel's.
 */
static _Thread_local Place launch_place;

static Dim3 to_size(dim3 size)
{
    return (Dim3){size.x, size.y, size.z};
}

#define FIND_KERNEL(stub)                                      \
    Kernel *kernel = registry_find_kernel(call.runtime, stub); \
    if (kernel == NULL)                                        \
    return call_refuse(&call, cudaErrorInvalidResourceHandle, "the function is not a kernel")

cudaError_t launch_in(Call *call, Stream *stream, const cudaLaunchConfig_t *config,
                      const void *stub, void **arguments)
{
    const Kernel *kernel = registry_find_kernel(call->runtime, stub);
    if (kernel == NULL)
        return call_refuse(call, cudaErrorInvalidResourceHandle, "the function is not a kernel");
    Launch launch = launch_describe(kernel, to_size(config->gridDim), to_size(config->blockDim),
                                    config->dynamicSmemBytes);
    for (guint i = 0; i < config->numAttrs; i++) {
        const cudaLaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == cudaLaunchAttributeCooperative)
            launch.is_cooperative = attribute->val.cooperative != 0;
    }
    Dim3 cluster = cluster_of_launch(config);
    if (dim3_is_zero(kernel->cluster))
        launch.cluster = cluster;
    else if (!dim3_is_zero(cluster) && memcmp(&cluster, &kernel->cluster, sizeof cluster) != 0)
        return call_refuse(
            call, cudaErrorInvalidClusterSize,
            "the launch's cluster is not the one that cudaFuncSetAttribute required for %s",
            kernel->name);
    /* Before CUDA 13, a grid or a block past the limits had an error code of its own. */
    return launch_queue(call, stream, kernel, launch, arguments,
                        CUDART_VERSION >= 13000 ? cudaErrorInvalidValue
                                                : cudaErrorInvalidConfiguration);
}

static cudaError_t launch_with(Call *call, const cudaLaunchConfig_t *config, const void *stub,
                               void **arguments)
{
    Stream *stream;
    TRY(stream_find(call, config->stream, &stream));
    return launch_in(call, stream, config, stub, arguments);
}

cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t handle)
{
    Place place = launch_place;
    launch_place = (Place){0};
    ENTER_AT(place);
    return launch_with(&call, &(cudaLaunchConfig_t){grid, block, shared_bytes, handle}, stub,
                       arguments);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *stub,
                                void **arguments)
{
    ENTER();
    return launch_with(&call, config, stub, arguments);
}

cudaError_t cudaLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t handle)
{
    ENTER();
    cudaLaunchAttribute cooperative = {cudaLaunchAttributeCooperative, .val.cooperative = 1};
    return launch_with(&call,
                       &(cudaLaunchConfig_t){grid, block, shared_bytes, handle, &cooperative, 1},
                       stub, arguments);
}

/* NOLINTBEGIN(bugprone-reserved-identifier) */
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream)
{
    ENTER_ALWAYS();
    Configuration configuration = {grid, block, shared_bytes, stream, call_place(&call)};
    configurations =
        g_slist_prepend(configurations, g_memdup2(&configuration, sizeof configuration));
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream)
{
    ENTER_ALWAYS();
    if (configurations == NULL)
        return call_refuse(&call, cudaErrorMissingConfiguration,
                           "a kernel was called without <<<...>>>");
    g_autofree Configuration *configuration = configurations->data;
    configurations = g_slist_delete_link(configurations, configurations);
    *grid = configuration->grid;
    *block = configuration->block;
    *shared_bytes = configuration->shared_bytes;
    *stream = configuration->stream;
    launch_place = configuration->place;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(void **kernel, const void *stub)
{
    *kernel = (void *)stub;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream)
{
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
/* NOLINTEND(bugprone-reserved-identifier) */

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *stub)
{
    ENTER();
    FIND_KERNEL(stub);
    const DeviceProperties *device = device_properties(call.runtime->device);
    int version = device->major * 10 + device->minor;
    KernelLimits limits = kernel_limits(kernel);
    struct cudaFuncAttributes known = {.sharedSizeBytes = kernel->signature->shared_bytes,
                                       .maxThreadsPerBlock = (int)limits.most_threads,
                                       .numRegs = (int)limits.registers,
                                       .ptxVersion = version,
                                       .binaryVersion = version,
                                       .maxDynamicSharedSizeBytes = (int)limits.most_dynamic_bytes,
                                       .preferredShmemCarveout = cudaSharedmemCarveoutDefault};
    cluster_describe_attributes(kernel, &known);
    return ANSWER(attributes, known);
}

cudaError_t cudaFuncSetAttribute(const void *stub, enum cudaFuncAttribute attribute, int value)
{
    ENTER();
    FIND_KERNEL(stub);
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return cluster_set_attribute(&call, kernel, attribute, value);
    return kernel_opt_in(&call, kernel, value);
}

#if CUDART_VERSION >= 12040
cudaError_t cudaFuncGetName(const char **name, const void *stub)
{
    ENTER();
    FIND_KERNEL(stub);
    return ANSWER(name, kernel->symbol);
}

cudaError_t cudaFuncGetParamInfo(const void *stub, size_t index, size_t *offset, size_t *bytes)
{
    ENTER();
    FIND_KERNEL(stub);
    if (index >= kernel->signature->n_parameters)
        return call_refuse(&call, cudaErrorInvalidValue, "%s has no such parameter", kernel->name);
    if (bytes != NULL)
        *bytes = kernel->signature->parameters[index].type->size;
    return ANSWER(offset, kernel->signature->parameters[index].offset);
}
#endif

cudaError_t cudaFuncSetCacheConfig(const void *stub, enum cudaFuncCache preference G_GNUC_UNUSED)
{
    ENTER();
    FIND_KERNEL(stub);
    return cudaSuccess;
}

cudaError_t cudaFuncSetSharedMemConfig(const void *stub,
                                       enum cudaSharedMemConfig banks G_GNUC_UNUSED)
{
    return cudaFuncSetCacheConfig(stub, cudaFuncCachePreferNone);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub,
                                                          int threads, size_t shared_bytes)
{
    ENTER();
    FIND_KERNEL(stub);
    if (threads <= 0)
        return call_refuse(&call, cudaErrorInvalidValue, "a block needs at least one thread");
    return ANSWER(blocks, (int)kernel_occupancy(&call, kernel, (guint32)threads, shared_bytes));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *stub,
                                                                   int threads, size_t shared_bytes,
                                                                   unsigned flags G_GNUC_UNUSED)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, threads, shared_bytes);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *bytes, const void *stub, int blocks,
                                                      int threads)
{
    ENTER();
    FIND_KERNEL(stub);
    if (blocks <= 0 || threads <= 0 ||
        (guint32)blocks > kernel_occupancy(&call, kernel, (guint32)threads, 0))
        return call_refuse(&call, cudaErrorInvalidValue,
                           "a multiprocessor cannot have such blocks");
    gsize share =
        device_properties(call.runtime->device)->shared_bytes_per_multiprocessor / (guint32)blocks;
    return ANSWER(bytes, MIN(share - kernel->signature->shared_bytes,
                             kernel_limits(kernel).most_dynamic_bytes));
}

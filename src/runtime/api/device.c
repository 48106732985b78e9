/* The devices: choosing one, its settings, waiting for it and resetting it. */
#include "runtime/api/entry.h"
#include "runtime/core/lifetime.h"

enum {
    FEWEST_PENDING_LAUNCHES = 32,
    LARGEST_STACK = (512 << 10) - 1,
    SMALLEST_HEAP = 4 << 20,
    HEAP_GRANULE = 64 << 10
};

G_STATIC_ASSERT((int)LIMIT_STACK == (int)cudaLimitStackSize);
G_STATIC_ASSERT((int)LIMIT_PRINTF == (int)cudaLimitPrintfFifoSize);
G_STATIC_ASSERT((int)LIMIT_HEAP == (int)cudaLimitMallocHeapSize);
G_STATIC_ASSERT((int)LIMIT_PENDING_LAUNCHES == (int)cudaLimitDevRuntimePendingLaunchCount);
G_STATIC_ASSERT((int)LIMIT_L2_FETCH == (int)cudaLimitMaxL2FetchGranularity);
G_STATIC_ASSERT((int)LIMIT_PERSISTING_L2 == (int)cudaLimitPersistingL2CacheSize);

cudaError_t cudaGetDeviceCount(int *count)
{
    ENTER_ALWAYS();
    return ANSWER(count, (int)call.runtime->settings.n_devices);
}

cudaError_t cudaGetDevice(int *device)
{
    ENTER_ALWAYS();
    return ANSWER(device, context_current(call.runtime)->number);
}

cudaError_t cudaSetDevice(int device)
{
    ENTER_ALWAYS();
    FIND_DEVICE(context, device);
    context_switch(call.runtime, context);
    return cudaSuccess;
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wishes G_GNUC_UNUSED)
{
    ENTER_ALWAYS();
    return ANSWER(device, 0);
}

cudaError_t cudaDriverGetVersion(int *version)
{
    ENTER_ALWAYS();
    return ANSWER(version, CUDART_VERSION);
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    ENTER_ALWAYS();
    return ANSWER(version, CUDART_VERSION);
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    ENTER();
    if (flags > cudaDeviceMask)
        return call_refuse(&call, cudaErrorInvalidValue, "%u is not a flag of a device", flags);
    context_current(call.runtime)->preferences.flags = flags;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceFlags(unsigned *flags)
{
    ENTER();
    return ANSWER(flags, context_current(call.runtime)->preferences.flags | cudaDeviceMapHost);
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache cache)
{
    ENTER();
    context_current(call.runtime)->preferences.cache = cache;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *cache)
{
    ENTER();
    return ANSWER(cache, context_current(call.runtime)->preferences.cache);
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig banks G_GNUC_UNUSED)
{
    ENTER();
    return cudaSuccess;
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *banks)
{
    ENTER();
    return ANSWER(banks, cudaSharedMemBankSizeFourByte);
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
    ENTER();
    if ((gsize)limit >= LIMIT_COUNT)
        return call_refuse(&call, cudaErrorInvalidValue, "there is no such limit");
    cudaError_t status = queue_wait_for_device(call.runtime, context_current(call.runtime));
    if (limit == cudaLimitStackSize && value > LARGEST_STACK)
        return call_refuse(&call, cudaErrorInvalidValue, "a thread's stack must be under 512 KiB");
    if ((limit == cudaLimitMallocHeapSize &&
         context_current(call.runtime)->preferences.has_used_heap) ||
        (limit == cudaLimitPrintfFifoSize &&
         context_current(call.runtime)->preferences.has_printed))
        return call_refuse(&call, cudaErrorInvalidValue,
                           "that limit must be set before the first kernel that needs it");
    if (limit == cudaLimitMallocHeapSize)
        value = (CLAMP(value, SMALLEST_HEAP, G_MAXSSIZE) + HEAP_GRANULE - 1) / HEAP_GRANULE *
                HEAP_GRANULE;
    if (limit == cudaLimitDevRuntimePendingLaunchCount)
        value = MAX(value, FEWEST_PENDING_LAUNCHES);
    context_current(call.runtime)->preferences.limits[limit] = value;
    return status;
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
    ENTER();
    if ((gsize)limit >= LIMIT_COUNT)
        return call_refuse(&call, cudaErrorInvalidValue, "there is no such limit");
    if (limit == cudaLimitDevRuntimeSyncDepth)
        return call_refuse(&call, cudaErrorUnsupportedLimit, "this device has no such limit");
    return ANSWER(value, context_current(call.runtime)->preferences.limits[limit]);
}

/* No profiler is attached, so NVIDIA's own functions would do nothing either. */
cudaError_t cudaProfilerStart(void)
{
    return cudaSuccess;
}

cudaError_t cudaProfilerStop(void)
{
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
    ENTER();
    call_record(&call, 0, "waits for all work%s", streams_legacy(call.runtime)->suffix);
    return queue_wait_for_device(call.runtime, context_current(call.runtime));
}

cudaError_t cudaDeviceReset(void)
{
    ENTER_ALWAYS();
    runtime_reset(&call);
    return cudaSuccess;
}

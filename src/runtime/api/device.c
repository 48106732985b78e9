/* The devices: choosing one, its settings, waiting for it and resetting it. */
#include "runtime/api/entry.h"
#include "runtime/core/capture.h"
#include "runtime/core/lifetime.h"
#include "runtime/core/pools.h"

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

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags)
{
    ENTER_ALWAYS();
    FIND_DEVICE(context, device);
    if (flags & cudaInitDeviceFlagsAreValid)
        context->preferences.flags = device_flags;
    return cudaSuccess;
}

/* The first in the list is always available, so it becomes the current device. */
cudaError_t cudaSetValidDevices(int *devices, int count)
{
    ENTER_ALWAYS();
    if (count < 0 || (devices == NULL && count > 0))
        return call_refuse(&call, cudaErrorInvalidValue, "it was given no list of devices");
    for (int i = 0; i < count; i++)
        if (call_find_device(&call, devices[i]) == NULL)
            return cudaErrorInvalidDevice;
    return count > 0 ? cudaSetDevice(devices[0]) : cudaSuccess;
}

/* A device's bus has the device's number. */
cudaError_t cudaDeviceGetPCIBusId(char *text, int length, int device)
{
    ENTER_ALWAYS();
    FIND_DEVICE(context, device);
    if (text == NULL || length <= 0)
        return call_refuse_null(&call);
    g_snprintf(text, (gulong)length, "0000:%02X:00.0", (guint)context->number);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetByPCIBusId(int *device, const char *text)
{
    ENTER_ALWAYS();
    if (text == NULL ||
        !g_regex_match_simple("^([[:xdigit:]]+:){1,2}[[:xdigit:]]+(\\.[[:xdigit:]])?$", text,
                              G_REGEX_RAW, 0))
        return call_refuse(&call, cudaErrorInvalidValue, "that is not the address of a PCI device");
    for (int number = 0; context_find(call.runtime, number) != NULL; number++) {
        g_autofree char *pattern = g_strdup_printf("^(0+:)?0*%x:0+(\\.0)?$", (guint)number);
        if (g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0))
            return ANSWER(device, number);
    }
    return call_refuse(&call, cudaErrorInvalidDevice, "there is no device at that address");
}

/* The simulator has no cache. */
cudaError_t cudaCtxResetPersistingL2Cache(void)
{
    ENTER();
    return cudaSuccess;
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
    TRY(capture_check_device_wait(&call));
    pools_note_synchronise(call.runtime);
    call_record(&call, 0, "waits for all work%s", streams_legacy(call.runtime)->suffix);
    return queue_wait_for_device(call.runtime, context_current(call.runtime));
}

cudaError_t cudaDeviceReset(void)
{
    ENTER_ALWAYS();
    runtime_reset(&call);
    return cudaSuccess;
}

/* Streams, and host functions in them. */
#include "runtime/api/entry.h"
#include "runtime/api/work.h"
#include "runtime/core/capture.h"
#include "runtime/core/pools.h"

enum { LEAST_PRIORITY = 0, GREATEST_PRIORITY = -5 };

cudaError_t stream_look_up(Call *call, cudaStream_t handle, Stream **stream)
{
    if (handle == cudaStreamPerThread ||
        (handle == NULL && call->runtime->settings.per_thread_streams))
        *stream = streams_of_thread(call->runtime);
    else if (handle == NULL || handle == cudaStreamLegacy)
        *stream = streams_legacy(call->runtime);
    else
        *stream = streams_lookup(call->runtime, handle);
    if (*stream != NULL) {
        call->facts.stream = (*stream)->number;
        return cudaSuccess;
    }
    return call_refuse_with(call, cudaErrorInvalidResourceHandle,
                            call_finding(call, CAUSE_NO_SUCH_STREAM, (Details){0}));
}

cudaError_t stream_find(Call *call, cudaStream_t handle, Stream **stream)
{
    TRY(stream_look_up(call, handle, stream));
    return capture_admit(call, *stream);
}

static cudaError_t create(Call *call, cudaStream_t *handle, guint flags, int priority)
{
    if (handle == NULL)
        return call_refuse_null(call);
    if (flags > cudaStreamNonBlocking)
        return call_refuse(call, cudaErrorInvalidValue, "%u is not a flag of a stream", flags);
    *handle = (cudaStream_t)stream_create(call->runtime, flags == cudaStreamNonBlocking,
                                          CLAMP(priority, GREATEST_PRIORITY, LEAST_PRIORITY));
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *handle)
{
    ENTER();
    return create(&call, handle, 0, 0);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned flags)
{
    ENTER();
    return create(&call, handle, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority)
{
    ENTER();
    return create(&call, handle, flags, priority);
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    ENTER();
    if (least != NULL)
        *least = LEAST_PRIORITY;
    if (greatest != NULL)
        *greatest = GREATEST_PRIORITY;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t handle)
{
    ENTER_ABOUT_STREAM(handle);
    if (!stream_destroy(call.runtime, handle))
        return call_refuse(&call, cudaErrorInvalidResourceHandle,
                           "the default stream cannot be destroyed");
    return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned *flags)
{
    ENTER_ABOUT_STREAM(handle);
    return ANSWER(flags, stream->is_non_blocking ? cudaStreamNonBlocking : cudaStreamDefault);
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int *priority)
{
    ENTER_ABOUT_STREAM(handle);
    return ANSWER(priority, stream->priority);
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long *id)
{
    ENTER_ABOUT_STREAM(handle);
    return ANSWER(id,
                  (unsigned)stream->context->number + 1 + MOST_DEVICES * (guint64)stream->number);
}

#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t handle, int *device)
{
    ENTER_ABOUT_STREAM(handle);
    return ANSWER(device, stream->context->number);
}
#endif

cudaError_t cudaStreamSynchronize(cudaStream_t handle)
{
    ENTER_ABOUT_STREAM(handle);
    TRY(capture_check_wait(&call, stream));
    call_record(&call, 0, "waits for the work%s", stream->suffix);
    pools_note_synchronise(call.runtime);
    return queue_wait_for_stream(call.runtime, stream);
}

cudaError_t cudaStreamQuery(cudaStream_t handle)
{
    ENTER_ABOUT_STREAM(handle);
    TRY(capture_check_wait(&call, stream));
    return stream_query(call.runtime, stream);
}

static void call_host(void *data, CallStatus status)
{
    const HostCall *host = data;
    if (host->callback != NULL)
        host->callback(host->handle, status, host->data);
    else if (status == CALL_SUCCESS)
        host->function(host->data);
}

cudaError_t add_host_call(Call *call, Stream *stream, HostCall host)
{
    if (host.callback == NULL && host.function == NULL)
        return call_refuse(call, cudaErrorInvalidValue, "it was given no function");
    stream_add_host_work(call, stream, call_host, g_memdup2(&host, sizeof host));
    return cudaSuccess;
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t callback, void *data,
                                  unsigned flags)
{
    ENTER_STREAM(handle);
    if (flags != 0)
        return call_refuse(&call, cudaErrorInvalidValue, "its flags must be 0");
    TRY(capture_forbid(&call, stream));
    return add_host_call(&call, stream,
                         (HostCall){.callback = callback, .handle = handle, .data = data});
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void *data)
{
    ENTER_STREAM(handle);
    return add_host_call(&call, stream, (HostCall){.function = function, .data = data});
}

/* Events. */
#include "runtime/core/events.h"
#include "runtime/api/entry.h"

#define FIND_EVENT(name, handle)                          \
    StreamEvent *name = stream_event_find(&call, handle); \
    if (name == NULL)                                     \
    return cudaErrorInvalidResourceHandle

static cudaError_t create(Call *call, cudaEvent_t *handle, guint flags)
{
    if (handle == NULL)
        return call_refuse_null(call);
    if (flags & ~(guint)(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess))
        return call_refuse(call, cudaErrorInvalidValue, "%u is not a flag of an event", flags);
    *handle =
        (cudaEvent_t)stream_event_create(call->runtime, (flags & cudaEventDisableTiming) == 0);
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *handle)
{
    ENTER();
    return create(&call, handle, 0);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *handle, unsigned flags)
{
    ENTER();
    return create(&call, handle, flags);
}

cudaError_t cudaEventDestroy(cudaEvent_t handle)
{
    ENTER();
    FIND_EVENT(event, handle);
    stream_event_destroy(call.runtime, event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t stream_handle)
{
    ENTER_STREAM(stream_handle);
    FIND_EVENT(event, handle);
    return stream_event_record(&call, stream, event, FALSE);
}

/* The only flag, cudaEventRecordExternal or cudaEventWaitExternal, asks for a node. */
static cudaError_t check_flags(Call *call, const Stream *stream, guint flags)
{
    if (flags > cudaEventRecordExternal)
        return call_refuse(call, cudaErrorInvalidValue, "%u is not one of its flags", flags);
    if (flags != 0 && stream->capture == NULL)
        return call_refuse(call, cudaErrorIllegalState, "that flag is only for a captured stream");
    return cudaSuccess;
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags)
{
    ENTER_STREAM(stream_handle);
    FIND_EVENT(event, handle);
    TRY(check_flags(&call, stream, flags));
    return stream_event_record(&call, stream, event, flags != 0);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream_handle, cudaEvent_t handle, unsigned flags)
{
    ENTER_STREAM(stream_handle);
    FIND_EVENT(event, handle);
    TRY(check_flags(&call, stream, flags));
    return stream_event_await(&call, stream, event, flags != 0);
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle)
{
    ENTER();
    FIND_EVENT(event, handle);
    return stream_event_synchronise(&call, event);
}

cudaError_t cudaEventQuery(cudaEvent_t handle)
{
    ENTER();
    FIND_EVENT(event, handle);
    return stream_event_query(&call, event);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start_handle,
                                 cudaEvent_t end_handle)
{
    ENTER();
    FIND_EVENT(start, start_handle);
    FIND_EVENT(end, end_handle);
    return stream_event_elapsed(&call, start, end, milliseconds);
}

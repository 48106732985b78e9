/* The handles of streams and events. */
#pragma once

#include "runtime/queue.h"

/* Refuses the call if the handle is no stream's. */
cudaError_t stream_find(Call *call, cudaStream_t handle, Stream **stream);

/* For the timeline: " in stream 2", or nothing for the default stream. */
const char *stream_suffix(const Stream *stream);

/* After the device is reset, no handle is good. */
void streams_reset(void);
void events_reset(void);

/* Starts an entry point that takes a stream, and declares `stream`. */
#define ENTER_STREAM(handle)                                \
    ENTER();                                                \
    Stream *stream;                                         \
    if (stream_find(&call, handle, &stream) != cudaSuccess) \
    return cudaErrorInvalidResourceHandle

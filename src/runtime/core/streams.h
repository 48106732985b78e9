/* The streams that a program has. A stream's handle is its address. */
#pragma once

#include "runtime/core/queue.h"

Streams *streams_new(void);

Stream *stream_create(Runtime *runtime, gboolean is_non_blocking, int priority);

/* FALSE unless the program created that stream, and has not destroyed it. */
gboolean stream_destroy(Runtime *runtime, const void *handle);

/* NULL unless the program created that stream, and has not destroyed it. */
Stream *streams_lookup(Runtime *runtime, const void *handle);

/* The current device's two kinds of default stream. */
Stream *streams_legacy(Runtime *runtime);
Stream *streams_of_thread(Runtime *runtime);

/* A non-blocking stream for the runtime's own work, which the program cannot name. */
Stream *streams_internal(Runtime *runtime);

/* The stream of the nodes of graphs, which the program cannot name either. */
Stream *streams_of_graphs(Runtime *runtime, Context *context);

/* Call it when the stream's capture has begun or ended. */
void stream_set_suffix(Runtime *runtime, Stream *stream);

/* After the current device is reset, none of its handles is valid. */
void streams_reset(Runtime *runtime);

/* Queued work is unfinished the first time that the program asks, and finished the second time. */
CallStatus stream_query(Runtime *runtime, Stream *stream);

/* `status` is the device's sticky error. */
typedef void (*HostFunction)(void *data, CallStatus status);

/* Takes `data`, and frees it with g_free(). */
void stream_add_host_work(Call *call, Stream *stream, HostFunction function, void *data);

/* The `data` of such work. */
const void *host_work_data(const Work *work);

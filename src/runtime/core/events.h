/* CUDA's events, which mark points in streams. An event's handle is its address. */
#pragma once

#include "runtime/core/queue.h"

StreamEvents *stream_events_new(void);

typedef struct StreamEvent StreamEvent;

StreamEvent *stream_event_create(Runtime *runtime, gboolean is_timed);
void stream_event_destroy(Runtime *runtime, StreamEvent *event);

/* Refuses the call, and gives NULL, if the handle is not that of an event. */
StreamEvent *stream_event_find(Call *call, const void *handle);

/* After the current device is reset, none of its handles is valid. */
void stream_events_reset(Runtime *runtime);

/* In a capture, an event only makes edges, unless `is_node` asks for a node. */
CallStatus stream_event_record(Call *call, Stream *stream, StreamEvent *event, gboolean is_node);

/* Makes the stream's later work wait for the event. */
CallStatus stream_event_await(Call *call, Stream *stream, StreamEvent *event, gboolean is_node);

/* The event of the work that one of those two has made. */
StreamEvent *stream_event_of_work(const Work *work);

/* Makes the host wait for it. */
CallStatus stream_event_synchronise(Call *call, const StreamEvent *event);

/* Queued work is unfinished the first time that the program asks, and finished the second time. */
CallStatus stream_event_query(Call *call, StreamEvent *event);

CallStatus stream_event_elapsed(Call *call, const StreamEvent *start, const StreamEvent *end,
                                float *milliseconds);

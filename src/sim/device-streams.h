/* The streams and events of one grid. They only record which of its children are in order. */
#pragma once

#include "sim/device-runtime.h"

typedef struct DeviceStreams DeviceStreams;
typedef struct DeviceStream DeviceStream;

/* The numbers of cudaStreamPerThread, cudaStreamTailLaunch and cudaStreamFireAndForget. */
enum { STREAM_PER_THREAD = 2, STREAM_TAIL = 3, STREAM_FIRE_AND_FORGET = 4 };

/* `grid` makes the handles differ from those of other grids. */
DeviceStreams *device_streams_new(guint grid);
void device_streams_free(DeviceStreams *streams);

/* An event is kept as a stream that holds no work, and only waits. */
guint64 device_streams_create(DeviceStreams *streams, gboolean is_event);
gboolean device_streams_destroy(DeviceStreams *streams, guint64 handle, gboolean is_event);

/* These return NULL for a handle that the grid does not have. */
DeviceStream *device_streams_find(DeviceStreams *streams, guint64 handle, guint64 block,
                                  guint32 thread);
DeviceStream *device_streams_find_event(DeviceStreams *streams, guint64 handle);

void device_stream_add(DeviceStream *stream, ChildGrid *child);
void device_event_record(DeviceStream *event, const DeviceStream *stream);
void device_stream_wait(DeviceStream *stream, const DeviceStream *event);

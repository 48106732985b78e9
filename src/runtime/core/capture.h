/* Stream capture: a stream's work becomes the nodes of a graph, and its events become edges. */
#pragma once

#include "runtime/core/graph.h"

/* In the order of cudaStreamCaptureMode. */
typedef enum { CAPTURE_GLOBAL, CAPTURE_THREAD_LOCAL, CAPTURE_RELAXED } CaptureMode;

/* Counted by reference. */
struct Capture {
    Graph *graph; /* NULL once the capture has ended */
    gboolean owns_graph;
    guint64 id;
    CaptureMode mode;
    GThread *thread;
    Place place;
    GPtrArray *streams;  /* the one that began it, and then those that joined */
    GPtrArray *replaced; /* GraphNode: those that the program took from the first stream's list */
    gboolean is_invalidated;
    guint last_call; /* the number of the call that added the newest node */
};

/* A point in a capture, which an event marks. All zero is none. */
typedef struct {
    Capture *capture;
    GPtrArray *nodes;
} CapturePoint;

/* `graph` is NULL for a new one. */
CallStatus capture_begin(Call *call, Stream *stream, CaptureMode mode, Graph *graph);

/* `*graph` is NULL if the capture has failed. */
CallStatus capture_end(Call *call, Stream *stream, Graph **graph);

/* Takes the work, and makes it a node. */
void capture_add(Call *call, Work *work);

/* Makes the stream's next node depend on these too, or with `replace` on these alone. */
void capture_depend_on(Stream *stream, GraphNode *const *nodes, gsize count, gboolean replace);

CapturePoint capture_mark(const Stream *stream);
void capture_point_clear(CapturePoint *point);

/* The stream waits for an event, and either of them is in a capture. */
CallStatus capture_await(Call *call, Stream *stream, CapturePoint point);

/* Sets this thread's mode, and gives the one that it had. */
CaptureMode capture_exchange_mode(CaptureMode mode);

/* Whether the stream is a legacy one that would have to wait for a stream that is being captured.
 */
gboolean capture_blocks(Runtime *runtime, const Stream *stream);

/* The stream's call has failed in a way that ends its capture, if it has one. */
void capture_invalidate(Stream *stream);

/* Each of these refuses the call, and invalidates the capture, if a capture does not allow it. */

/* The call gives work to the stream. */
CallStatus capture_admit(Call *call, Stream *stream);

/* The call cannot be a node, for example because it must wait for its result. */
CallStatus capture_forbid(Call *call, Stream *stream);

/* The call waits for the stream, or asks whether that is done. */
CallStatus capture_check_wait(Call *call, Stream *stream);

/* The call waits for the current device. */
CallStatus capture_check_device_wait(Call *call);

/* The call asks about an event that was last recorded at that point. `waits`: not for its time. */
CallStatus capture_check_event(Call *call, CapturePoint point, gboolean waits);

/* The call is in no stream, but might wait for one, as cudaMalloc might. */
CallStatus capture_check_unsafe(Call *call);

/* For a reset: ends each capture that began on the current device. */
void captures_reset(Runtime *runtime);

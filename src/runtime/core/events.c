#include "runtime/core/events.h"

#include "runtime/core/capture.h"
#include "runtime/core/clock.h"
#include "runtime/core/host-time.h"
#include "runtime/core/pools.h"
#include "runtime/core/timers.h"

/* Counted by reference: the program holds one, and so does each record that is queued. */
struct StreamEvent {
    gboolean is_timed;
    Context *context;
    guint64 serial; /* of its last record; 0 if it has had none */
    guint stream;   /* the number of that record's stream */
    double time;
    const GThread *thread; /* that made its last record */
    double host_seconds;   /* of that thread, then */
    gboolean was_asked_about;
    CapturePoint captured; /* if its last record was captured */
};

/* It records the event, or waits for it. */
typedef struct {
    Work work;
    StreamEvent *event;
} EventWork;

static void event_clear(gpointer event)
{
    capture_point_clear(&((StreamEvent *)event)->captured);
}

static void event_unref(gpointer event)
{
    g_rc_box_release_full(event, event_clear);
}

struct StreamEvents {
    GHashTable *live;
};

StreamEvents *stream_events_new(void)
{
    StreamEvents *stream_events = g_new0(StreamEvents, 1);
    stream_events->live = g_hash_table_new_full(NULL, NULL, event_unref, NULL);
    return stream_events;
}

static gboolean is_on_device(gpointer event, gpointer unused G_GNUC_UNUSED, gpointer context)
{
    return ((const StreamEvent *)event)->context == context;
}

void stream_events_reset(Runtime *runtime)
{
    g_hash_table_foreach_remove(runtime->stream_events->live, is_on_device,
                                context_current(runtime));
}

StreamEvent *stream_event_find(Call *call, const void *handle)
{
    StreamEvent *event = g_hash_table_lookup(call->runtime->stream_events->live, handle);
    if (event == NULL)
        call_refuse_with(call, CALL_INVALID_RESOURCE_HANDLE,
                         call_finding(call, CAUSE_NO_SUCH_EVENT, (Details){0}));
    return event;
}

StreamEvent *stream_event_create(Runtime *runtime, gboolean is_timed)
{
    StreamEvent *event = g_rc_box_new0(StreamEvent);
    event->is_timed = is_timed;
    event->context = context_current(runtime);
    g_hash_table_add(runtime->stream_events->live, event);
    return event;
}

void stream_event_destroy(Runtime *runtime, StreamEvent *event)
{
    g_hash_table_remove(runtime->stream_events->live, event);
}

static void run_record(Work *work)
{
    StreamEvent *event = ((EventWork *)work)->event;
    if (event->serial == work->serial)
        event->time = work->start;
}

static void enter_record(Work *work)
{
    StreamEvent *event = ((EventWork *)work)->event;
    event->serial = work->serial;
    event->stream = work->stream->number;
    event->thread = g_thread_self();
    event->host_seconds = host_time_seconds();
    event->was_asked_about = FALSE;
    capture_point_clear(&event->captured);
}

static void enter_wait(Work *work)
{
    work_await(work, ((EventWork *)work)->event->serial);
}

static void clear_event_work(Work *work)
{
    event_unref(((EventWork *)work)->event);
}

static Work *event_work_new(Call *call, Stream *stream, StreamEvent *event, NodeKind kind)
{
    EventWork *self = work_new(call, stream, sizeof *self, kind == NODE_RECORD ? run_record : NULL);
    self->event = g_rc_box_acquire(event);
    self->work.enter = kind == NODE_RECORD ? enter_record : enter_wait;
    self->work.clear = clear_event_work;
    self->work.node_kind = kind;
    return &self->work;
}

StreamEvent *stream_event_of_work(const Work *work)
{
    return ((const EventWork *)work)->event;
}

static gboolean follows_nothing(const Work *work)
{
    const GPtrArray *pending = queue_pending(work->runtime);
    for (guint i = 0; i < pending->len; i++)
        if (pending->pdata[i] != work &&
            work_follows(work, ((const Work *)pending->pdata[i])->serial))
            return FALSE;
    return TRUE;
}

static void add_marker(Call *call, Work *work)
{
    guint64 serial = queue_add(call, work);
    if (serial != 0 && follows_nothing(work))
        queue_wait(call->runtime, serial);
    call->facts.host_waits = FALSE;
}

static CallStatus refuse_devices(Call *call, FindingCause cause, const Context *a, const Context *b)
{
    return call_refuse_with(call, CALL_INVALID_RESOURCE_HANDLE,
                            call_finding(call, cause, (Details){{a->number, b->number}}));
}

CallStatus stream_event_record(Call *call, Stream *stream, StreamEvent *event, gboolean is_node)
{
    if (event->context != stream->context && !stream->is_unordered)
        return refuse_devices(call, CAUSE_EVENT_OF_OTHER_DEVICE, event->context, stream->context);
    call_record(call, 0, "marks a point%s", stream->suffix);
    if (stream->capture != NULL && !is_node) {
        capture_point_clear(&event->captured);
        event->captured = capture_mark(stream);
        return CALL_SUCCESS;
    }
    if (event->is_timed) {
        clock_note_timed_event(call->runtime);
        host_time_start();
    }
    timers_note_asynchrony();
    add_marker(call, event_work_new(call, stream, event, NODE_RECORD));
    return CALL_SUCCESS;
}

CallStatus stream_event_await(Call *call, Stream *stream, StreamEvent *event, gboolean is_node)
{
    call->facts.awaited_stream = event->stream;
    call_record(call, 0, "later work%s waits for the event", stream->suffix);
    if (is_node || (stream->capture == NULL && event->captured.capture == NULL)) {
        add_marker(call, event_work_new(call, stream, event, NODE_WAIT));
        return CALL_SUCCESS;
    }
    gboolean was_recorded = event->serial != 0 || event->captured.capture != NULL;
    return was_recorded ? capture_await(call, stream, event->captured) : CALL_SUCCESS;
}

CallStatus stream_event_synchronise(Call *call, const StreamEvent *event)
{
    TRY(capture_check_event(call, event->captured, TRUE));
    call_record(call, 0, "waits for the event");
    queue_wait(call->runtime, event->serial);
    pools_note_synchronise(call->runtime);
    return context_status(event->context);
}

CallStatus stream_event_query(Call *call, StreamEvent *event)
{
    Runtime *runtime = call->runtime;
    TRY(capture_check_event(call, event->captured, TRUE));
    if (event->was_asked_about)
        queue_try(runtime, event->serial);
    CallStatus status = context_status(event->context);
    event->was_asked_about = TRUE;
    return status == CALL_SUCCESS && queue_find(runtime, event->serial) != NULL ? CALL_NOT_READY
                                                                                : status;
}

CallStatus stream_event_elapsed(Call *call, const StreamEvent *start, const StreamEvent *end,
                                float *milliseconds)
{
    Runtime *runtime = call->runtime;
    TRY(capture_check_event(call, start->captured, FALSE));
    TRY(capture_check_event(call, end->captured, FALSE));
    if (start->serial == 0 || end->serial == 0)
        return call_refuse(call, CALL_INVALID_RESOURCE_HANDLE, "an event has not been recorded");
    if (start->context != end->context)
        return refuse_devices(call, CAUSE_EVENTS_OF_TWO_DEVICES, start->context, end->context);
    if (!start->is_timed || !end->is_timed)
        return call_refuse(call, CALL_INVALID_RESOURCE_HANDLE,
                           "an event was created without timing");
    if (queue_find(runtime, start->serial) != NULL || queue_find(runtime, end->serial) != NULL)
        return call_refuse_with(call, CALL_NOT_READY,
                                finding_new(CAUSE_EVENTS_NOT_REACHED, call_place(call)));
    clock_note_reading(runtime);
    /* Programs also time their CPU versions with events. */
    double seconds = end->time - start->time;
    if (start->thread == end->thread && end->host_seconds > start->host_seconds)
        seconds = MAX(seconds, end->host_seconds - start->host_seconds);
    /* It is not 0 between two events, because programs divide by it. */
    double microseconds = seconds * 1e6 + (seconds == 0 && end != start);
    if (milliseconds == NULL)
        return call_refuse_null(call);
    *milliseconds = (float)(microseconds / 1000);
    return CALL_SUCCESS;
}

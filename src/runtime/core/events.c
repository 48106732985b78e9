#include "runtime/core/events.h"

#include "runtime/core/timers.h"

/* Counted by reference: the program holds one, and so does each record that is queued. */
struct StreamEvent {
    gboolean is_timed;
    Context *context;
    guint64 serial; /* of its last record; 0 if it has had none */
    guint stream;   /* the number of that record's stream */
    gint64 time;
    gboolean was_asked_about;
};

typedef struct {
    Work work;
    StreamEvent *event;
} Record;

struct StreamEvents {
    GHashTable *live;
};

StreamEvents *stream_events_new(void)
{
    StreamEvents *stream_events = g_new0(StreamEvents, 1);
    stream_events->live = g_hash_table_new_full(NULL, NULL, g_rc_box_release, NULL);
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
    StreamEvent *event = ((Record *)work)->event;
    if (event->serial == work->serial)
        event->time = work->start;
    g_rc_box_release(event);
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
    if (follows_nothing(work))
        queue_wait(call->runtime, serial);
    call->facts.host_waits = FALSE;
}

static CallStatus refuse_devices(Call *call, FindingCause cause, const Context *a, const Context *b)
{
    return call_refuse_with(call, CALL_INVALID_RESOURCE_HANDLE,
                            call_finding(call, cause, (Details){{a->number, b->number}}));
}

CallStatus stream_event_record(Call *call, Stream *stream, StreamEvent *event)
{
    if (event->context != stream->context)
        return refuse_devices(call, CAUSE_EVENT_OF_OTHER_DEVICE, event->context, stream->context);
    Record *record = work_new(call, stream, sizeof *record, run_record);
    record->event = g_rc_box_acquire(event);
    event->serial = queue_next_serial(call->runtime);
    event->stream = stream->number;
    event->was_asked_about = FALSE;
    call_record(call, 0, "marks a point%s", stream->suffix);
    timers_note_asynchrony();
    add_marker(call, &record->work);
    return CALL_SUCCESS;
}

void stream_event_await(Call *call, Stream *stream, const StreamEvent *event)
{
    Work *work = work_new(call, stream, sizeof *work, NULL);
    work->awaited = event->serial;
    call->facts.awaited_stream = event->stream;
    call_record(call, 0, "later work%s waits for the event", stream->suffix);
    add_marker(call, work);
}

CallStatus stream_event_synchronise(Call *call, const StreamEvent *event)
{
    call_record(call, 0, "waits for the event");
    queue_wait(call->runtime, event->serial);
    return context_status(event->context);
}

CallStatus stream_event_query(Runtime *runtime, StreamEvent *event)
{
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
    if (!runtime->settings.is_rehearsal)
        send_note(runtime,
                  "The times between events are the simulator's, and say nothing of a GPU's.");
    /* It is not 0 between two events, because programs divide by it. */
    gint64 microseconds = end->time - start->time + (end->time == start->time && end != start);
    if (milliseconds == NULL)
        return call_refuse_null(call);
    *milliseconds = (float)microseconds / 1000;
    return CALL_SUCCESS;
}

#include "runtime/core/streams.h"

#include "runtime/core/hazard.h"
#include "runtime/core/timers.h"
#include "runtime/core/watch.h"

/* A destroyed stream is not freed: its work goes on, and its handle must not be given out again. */
struct Streams {
    GHashTable *live;
    guint count;
    /* Each is NULL until it is needed. */
    Stream *legacy[MOST_DEVICES], *internal[MOST_DEVICES], *of_graphs[MOST_DEVICES];
};

Streams *streams_new(void)
{
    Streams *streams = g_new0(Streams, 1);
    streams->live = g_hash_table_new(NULL, NULL);
    return streams;
}

void stream_set_suffix(Runtime *runtime, Stream *stream)
{
    g_autoptr(GString) suffix = g_string_new(stream->capture != NULL ? " captured" : "");
    if (stream->is_unordered)
        g_string_append(suffix, " in a graph");
    if (stream->number != 0)
        g_string_append_printf(suffix, " in stream %u", stream->number);
    if (runtime->settings.n_devices > 1)
        g_string_append_printf(suffix, " on device %d", stream->context->number);
    g_strlcpy(stream->suffix, suffix->str, sizeof stream->suffix);
}

/* On the current device, unless `fields` names one. */
static Stream *stream_new(Runtime *runtime, Stream fields)
{
    Stream *stream = g_memdup2(&fields, sizeof fields);
    if (stream->context == NULL)
        stream->context = context_current(runtime);
    stream_set_suffix(runtime, stream);
    return stream;
}

Stream *stream_create(Runtime *runtime, gboolean is_non_blocking, int priority)
{
    Stream *stream =
        stream_new(runtime, (Stream){is_non_blocking, priority, ++runtime->streams->count});
    g_hash_table_add(runtime->streams->live, stream);
    return stream;
}

gboolean stream_destroy(Runtime *runtime, const void *handle)
{
    return g_hash_table_remove(runtime->streams->live, handle);
}

Stream *streams_lookup(Runtime *runtime, const void *handle)
{
    return g_hash_table_lookup(runtime->streams->live, handle);
}

Stream *streams_legacy(Runtime *runtime)
{
    Stream **stream = &runtime->streams->legacy[context_current(runtime)->number];
    if (*stream == NULL)
        *stream = stream_new(runtime, (Stream){.is_legacy = TRUE});
    return *stream;
}

Stream *streams_internal(Runtime *runtime)
{
    Stream **stream = &runtime->streams->internal[context_current(runtime)->number];
    if (*stream == NULL)
        *stream = stream_new(runtime, (Stream){.is_non_blocking = TRUE});
    return *stream;
}

Stream *streams_of_graphs(Runtime *runtime, Context *context)
{
    Stream **stream = &runtime->streams->of_graphs[context->number];
    if (*stream == NULL)
        *stream = stream_new(
            runtime, (Stream){.is_non_blocking = TRUE, .is_unordered = TRUE, .context = context});
    return *stream;
}

Stream *streams_of_thread(Runtime *runtime)
{
    static _Thread_local Stream *own[MOST_DEVICES];
    Stream **stream = &own[context_current(runtime)->number];
    if (*stream == NULL)
        *stream = stream_new(runtime, (Stream){.number = ++runtime->streams->count});
    return *stream;
}

static gboolean is_on_device(gpointer stream, gpointer unused G_GNUC_UNUSED, gpointer context)
{
    return ((const Stream *)stream)->context == context;
}

void streams_reset(Runtime *runtime)
{
    g_hash_table_foreach_remove(runtime->streams->live, is_on_device, context_current(runtime));
}

CallStatus stream_query(Runtime *runtime, Stream *stream)
{
    timers_note_asynchrony();
    queue_try(runtime, stream->asked_about);
    stream->asked_about = queue_last_of(runtime, stream);
    return stream->asked_about != 0 && stream->context->sticky_error == CALL_SUCCESS
               ? CALL_NOT_READY
               : context_status(stream->context);
}

typedef struct {
    Work work;
    HostFunction function;
    void *data;
} HostWork;

static void run_on_host(Work *work)
{
    Runtime *runtime = work->runtime;
    const HostWork *self = (const HostWork *)work;
    g_autoptr(GPtrArray) uses = uses_new();
    watch_callback(runtime, work, uses);
    if (!queue_is_abandoned(runtime))
        self->function(self->data, runtime_error(runtime));
    watch_callback(runtime, NULL, NULL);
    hazards_check_and_report(work, uses);
}

static void clear_host_work(Work *work)
{
    g_free(((HostWork *)work)->data);
}

const void *host_work_data(const Work *work)
{
    return ((const HostWork *)work)->data;
}

void stream_add_host_work(Call *call, Stream *stream, HostFunction function, void *data)
{
    HostWork *self = work_new(call, stream, sizeof *self, run_on_host);
    self->work.wakes_host = self->work.may_use_any = TRUE;
    self->work.clear = clear_host_work;
    self->work.node_kind = NODE_HOST;
    self->function = function;
    self->data = data;
    call_record(call, 0, "a host function%s", stream->suffix);
    queue_add(call, &self->work);
}

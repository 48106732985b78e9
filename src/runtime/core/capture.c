#include "runtime/core/capture.h"

#include "base/words.h"
#include "runtime/core/streams.h"

static _Thread_local CaptureMode thread_mode;

static Stream *origin_of(const Capture *capture)
{
    return capture->streams->pdata[0];
}

static void capture_clear(gpointer pointer)
{
    Capture *capture = pointer;
    g_ptr_array_unref(capture->streams);
    g_ptr_array_unref(capture->replaced);
}

static void join(Capture *capture, Stream *stream)
{
    g_ptr_array_add(capture->streams, stream);
    stream->capture = capture;
    stream->last_nodes = g_ptr_array_new();
    stream_set_suffix(capture->graph->runtime, stream);
}

CallStatus capture_begin(Call *call, Stream *stream, CaptureMode mode, Graph *graph)
{
    Runtime *runtime = call->runtime;
    if (stream->is_legacy) {
        graphs_note_failure(runtime);
        return call_refuse_with(call, CALL_CAPTURE_UNSUPPORTED,
                                call_finding(call, CAUSE_CAPTURE_OF_DEFAULT_STREAM, (Details){0}));
    }
    if (stream->capture != NULL || (graph != NULL && graph->is_being_captured))
        return call_refuse(call, CALL_ILLEGAL_STATE, "a capture has already begun");
    call_record(call, 0, "later work%s goes into a graph", stream->suffix);
    Capture *capture = g_rc_box_new(Capture);
    *capture = (Capture){graph != NULL ? graph : graph_new(runtime),
                         graph == NULL,
                         call->number,
                         mode,
                         g_thread_self(),
                         call_place(call),
                         g_ptr_array_new(),
                         g_ptr_array_new()};
    capture->graph->is_captured = capture->graph->is_being_captured = TRUE;
    g_ptr_array_add(runtime->captures, capture);
    join(capture, stream);
    return CALL_SUCCESS;
}

/* Gives the graph, or NULL if the capture has failed. */
static Graph *finish(Runtime *runtime, Capture *capture)
{
    for (guint i = 0; i < capture->streams->len; i++) {
        Stream *stream = capture->streams->pdata[i];
        stream->capture = NULL;
        g_clear_pointer(&stream->last_nodes, g_ptr_array_unref);
        stream_set_suffix(runtime, stream);
    }
    Graph *graph = g_steal_pointer(&capture->graph);
    graph->is_being_captured = FALSE;
    if (capture->is_invalidated) {
        graphs_note_failure(runtime);
        if (capture->owns_graph)
            graph_free(graph);
        graph = NULL;
    }
    g_ptr_array_remove(runtime->captures, capture);
    g_rc_box_release_full(capture, capture_clear);
    return graph;
}

/* Only the first mistake in a capture is reported. */
static CallStatus refuse(Call *call, Capture *capture, CallStatus code, FindingCause cause)
{
    if (capture->is_invalidated)
        return call_refuse_quietly(call, code);
    capture->is_invalidated = TRUE;
    Finding *finding = call_finding(call, cause, (Details){0});
    finding->other = capture->place;
    return call_refuse_with(call, code, finding);
}

/* Whether the first stream has waited for the last work of every other. */
static gboolean is_joined(const Capture *capture)
{
    g_autofree gboolean *is_awaited = g_new0(gboolean, capture->graph->nodes->len + 1);
    g_autoptr(GPtrArray) unvisited = g_ptr_array_copy(capture->replaced, NULL, NULL);
    g_ptr_array_extend(unvisited, origin_of(capture)->last_nodes, NULL, NULL);
    while (unvisited->len > 0) {
        const GraphNode *node = g_ptr_array_steal_index(unvisited, unvisited->len - 1);
        if (!is_awaited[node->index])
            g_ptr_array_extend(unvisited, node->dependencies, NULL, NULL);
        is_awaited[node->index] = TRUE;
    }
    for (guint s = 1; s < capture->streams->len; s++) {
        const GPtrArray *last = ((const Stream *)capture->streams->pdata[s])->last_nodes;
        for (guint i = 0; i < last->len; i++)
            if (!is_awaited[((const GraphNode *)last->pdata[i])->index])
                return FALSE;
    }
    return TRUE;
}

CallStatus capture_end(Call *call, Stream *stream, Graph **graph)
{
    Capture *capture = stream->capture;
    *graph = NULL;
    if (capture == NULL && graphs_have_failed(call->runtime))
        return call_refuse_quietly(call, CALL_ILLEGAL_STATE);
    if (capture == NULL)
        return call_refuse(call, CALL_ILLEGAL_STATE, "the stream is not being captured");
    if (stream != origin_of(capture))
        return refuse(call, capture, CALL_CAPTURE_UNMATCHED, CAUSE_CAPTURE_ENDS_ELSEWHERE);
    CallStatus status = CALL_SUCCESS;
    if (capture->mode != CAPTURE_RELAXED && capture->thread != g_thread_self())
        status = refuse(call, capture, CALL_CAPTURE_WRONG_THREAD, CAUSE_CAPTURE_ENDS_ELSEWHERE);
    else if (capture->is_invalidated)
        status = call_refuse_quietly(call, CALL_CAPTURE_INVALIDATED);
    else if (!is_joined(capture))
        status = refuse(call, capture, CALL_CAPTURE_UNJOINED, CAUSE_CAPTURE_NOT_JOINED);
    *graph = finish(call->runtime, capture);
    if (*graph != NULL)
        call_record(call, 0, "a graph of %u node%s", (*graph)->nodes->len,
                    plural((*graph)->nodes->len));
    return status;
}

void captures_reset(Runtime *runtime)
{
    for (guint i = runtime->captures->len; i-- > 0;) {
        Capture *capture = runtime->captures->pdata[i];
        if (origin_of(capture)->context != context_current(runtime))
            continue;
        capture->is_invalidated = TRUE;
        finish(runtime, capture);
    }
}

void capture_add(Call *call, Work *work)
{
    Capture *capture = work->stream->capture;
    GPtrArray *last = work->stream->last_nodes, *nodes = capture->graph->nodes;
    if (call->number == 0 || call->number != capture->last_call) {
        NodeKind kind = work->action == ACTION_COPY     ? NODE_COPY
                        : work->action == ACTION_MEMSET ? NODE_MEMSET
                                                        : work->node_kind;
        GraphNode *node = graph_add_node(capture->graph, node_task_new(kind),
                                         (GraphNode **)last->pdata, last->len);
        g_ptr_array_set_size(last, 0);
        g_ptr_array_add(last, node);
    }
    capture->last_call = call->number;
    g_ptr_array_add(((GraphNode *)nodes->pdata[nodes->len - 1])->task->works, work);
}

void capture_depend_on(Stream *stream, GraphNode *const *nodes, gsize count, gboolean replace)
{
    /* The list may be the stream's own. */
    g_autofree GraphNode **wanted = g_memdup2(nodes, count * sizeof(GraphNode *));
    if (replace && stream == origin_of(stream->capture))
        g_ptr_array_extend(stream->capture->replaced, stream->last_nodes, NULL, NULL);
    if (replace)
        g_ptr_array_set_size(stream->last_nodes, 0);
    for (gsize i = 0; i < count; i++)
        if (!g_ptr_array_find(stream->last_nodes, wanted[i], NULL))
            g_ptr_array_add(stream->last_nodes, wanted[i]);
}

CapturePoint capture_mark(const Stream *stream)
{
    return (CapturePoint){g_rc_box_acquire(stream->capture),
                          g_ptr_array_copy(stream->last_nodes, NULL, NULL)};
}

void capture_point_clear(CapturePoint *point)
{
    if (point->capture == NULL)
        return;
    g_rc_box_release_full(point->capture, capture_clear);
    g_ptr_array_unref(point->nodes);
    *point = (CapturePoint){0};
}

static CallStatus refuse_ended(Call *call)
{
    return call_refuse_with(call, CALL_INVALID_VALUE,
                            call_finding(call, CAUSE_EVENT_OF_ENDED_CAPTURE, (Details){0}));
}

CallStatus capture_await(Call *call, Stream *stream, CapturePoint point)
{
    if (point.capture == NULL)
        return refuse(call, stream->capture, CALL_CAPTURE_ISOLATION, CAUSE_CAPTURE_AWAITS_OUTSIDE);
    if (point.capture->graph == NULL)
        return refuse_ended(call);
    if (stream->is_legacy)
        return refuse(call, point.capture, CALL_CAPTURE_IMPLICIT,
                      CAUSE_CAPTURE_USES_DEFAULT_STREAM);
    if (stream->capture != NULL && stream->capture != point.capture) {
        point.capture->is_invalidated = TRUE;
        return refuse(call, stream->capture, CALL_CAPTURE_MERGE, CAUSE_CAPTURE_AWAITS_OUTSIDE);
    }
    if (stream->capture == NULL)
        join(point.capture, stream);
    capture_depend_on(stream, (GraphNode **)point.nodes->pdata, point.nodes->len, FALSE);
    return CALL_SUCCESS;
}

CaptureMode capture_exchange_mode(CaptureMode mode)
{
    CaptureMode before = thread_mode;
    thread_mode = mode;
    return before;
}

/* A capture with a stream on that device; with `only_blocking`, one that is not non-blocking. */
static Capture *find_on_device(Runtime *runtime, const Context *context, gboolean only_blocking)
{
    for (guint c = 0; c < runtime->captures->len; c++) {
        Capture *capture = runtime->captures->pdata[c];
        for (guint i = 0; i < capture->streams->len; i++) {
            const Stream *stream = capture->streams->pdata[i];
            if (stream->context == context && !(only_blocking && stream->is_non_blocking))
                return capture;
        }
    }
    return NULL;
}

gboolean capture_blocks(Runtime *runtime, const Stream *stream)
{
    return stream->is_legacy && find_on_device(runtime, stream->context, TRUE) != NULL;
}

void capture_invalidate(Stream *stream)
{
    if (stream->capture != NULL)
        stream->capture->is_invalidated = TRUE;
}

CallStatus capture_admit(Call *call, Stream *stream)
{
    if (capture_blocks(call->runtime, stream))
        return refuse(call, find_on_device(call->runtime, stream->context, TRUE),
                      CALL_CAPTURE_IMPLICIT, CAUSE_CAPTURE_USES_DEFAULT_STREAM);
    call->is_for_graph = stream->capture != NULL;
    return stream->capture != NULL && stream->capture->is_invalidated
               ? call_refuse_quietly(call, CALL_CAPTURE_INVALIDATED)
               : CALL_SUCCESS;
}

CallStatus capture_forbid(Call *call, Stream *stream)
{
    return stream->capture != NULL
               ? refuse(call, stream->capture, CALL_CAPTURE_UNSUPPORTED, CAUSE_CAPTURE_FORBIDS)
               : CALL_SUCCESS;
}

CallStatus capture_check_wait(Call *call, Stream *stream)
{
    CallStatus status =
        stream->capture != NULL ? capture_forbid(call, stream) : capture_admit(call, stream);
    return status != CALL_SUCCESS ? status : capture_check_unsafe(call);
}

CallStatus capture_check_device_wait(Call *call)
{
    Capture *capture = find_on_device(call->runtime, context_current(call->runtime), FALSE);
    return capture != NULL ? refuse(call, capture, CALL_CAPTURE_UNSUPPORTED, CAUSE_CAPTURE_FORBIDS)
                           : CALL_SUCCESS;
}

CallStatus capture_check_event(Call *call, CapturePoint point, gboolean waits)
{
    if (point.capture == NULL)
        return waits ? capture_check_unsafe(call) : CALL_SUCCESS;
    if (point.capture->graph == NULL)
        return refuse_ended(call);
    return waits ? refuse(call, point.capture, CALL_CAPTURED_EVENT, CAUSE_CAPTURE_FORBIDS)
                 : call_refuse(call, CALL_CAPTURED_EVENT, "an event was recorded in a capture");
}

CallStatus capture_check_unsafe(Call *call)
{
    const GPtrArray *captures = call->runtime->captures;
    for (guint i = 0; thread_mode != CAPTURE_RELAXED && i < captures->len; i++) {
        Capture *capture = captures->pdata[i];
        if (capture->thread == g_thread_self()
                ? capture->mode != CAPTURE_RELAXED
                : capture->mode == CAPTURE_GLOBAL && thread_mode == CAPTURE_GLOBAL)
            return refuse(call, capture, CALL_CAPTURE_UNSUPPORTED, CAUSE_CAPTURE_FORBIDS);
    }
    return CALL_SUCCESS;
}

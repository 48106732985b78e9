/* Stream capture. */
#include "runtime/core/capture.h"
#include "runtime/api/graph-entry.h"

G_STATIC_ASSERT((int)CAPTURE_THREAD_LOCAL == (int)cudaStreamCaptureModeThreadLocal);
G_STATIC_ASSERT((int)CAPTURE_RELAXED == (int)cudaStreamCaptureModeRelaxed);

static cudaError_t check_mode(Call *call, enum cudaStreamCaptureMode mode)
{
    return mode <= cudaStreamCaptureModeRelaxed
               ? cudaSuccess
               : call_refuse(call, cudaErrorInvalidValue, "%u is not a mode of capture", mode);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, enum cudaStreamCaptureMode mode)
{
    ENTER_ABOUT_STREAM(handle);
    TRY(check_mode(&call, mode));
    return capture_begin(&call, stream, (CaptureMode)mode, NULL);
}

#if CUDART_VERSION >= 12030
cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t handle, cudaGraph_t graph_handle,
                                          const cudaGraphNode_t *dependencies,
                                          const cudaGraphEdgeData *edge_data G_GNUC_UNUSED,
                                          size_t count, enum cudaStreamCaptureMode mode)
{
    ENTER_ABOUT_STREAM(handle);
    FIND_GRAPH(graph, graph_handle);
    TRY(check_mode(&call, mode));
    TRY(graph_check_nodes(&call, graph, (void *const *)dependencies, count));
    TRY(capture_begin(&call, stream, (CaptureMode)mode, graph));
    capture_depend_on(stream, (GraphNode *const *)dependencies, count, FALSE);
    return cudaSuccess;
}
#endif

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *graph_handle)
{
    ENTER_ABOUT_STREAM(handle);
    Graph *graph;
    cudaError_t status = capture_end(&call, stream, &graph);
    if (graph_handle != NULL)
        *graph_handle = (cudaGraph_t)graph;
    return status;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
    ENTER();
    if (mode == NULL)
        return call_refuse_null(&call);
    TRY(check_mode(&call, *mode));
    *mode = (enum cudaStreamCaptureMode)capture_exchange_mode((CaptureMode)*mode);
    return cudaSuccess;
}

static cudaError_t find_status(Call *call, const Stream *stream,
                               enum cudaStreamCaptureStatus *status)
{
    if (status == NULL)
        return call_refuse_null(call);
    if (capture_blocks(call->runtime, stream))
        return call_refuse(call, cudaErrorStreamCaptureImplicit,
                           "the default stream cannot be used during this capture");
    *status = stream->capture == NULL           ? cudaStreamCaptureStatusNone
              : stream->capture->is_invalidated ? cudaStreamCaptureStatusInvalidated
                                                : cudaStreamCaptureStatusActive;
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, enum cudaStreamCaptureStatus *status)
{
    ENTER_ABOUT_STREAM(handle);
    return find_status(&call, stream, status);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t handle, enum cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **dependencies,
                                     IF_EDGE_DATA(const cudaGraphEdgeData **edge_data)
                                         size_t *count)
{
    ENTER_ABOUT_STREAM(handle);
    TRY(find_status(&call, stream, status));
    if (*status != cudaStreamCaptureStatusActive)
        return cudaSuccess;
    if (id != NULL)
        *id = stream->capture->id;
    if (graph != NULL)
        *graph = (cudaGraph_t)stream->capture->graph;
    if (dependencies != NULL)
        *dependencies = (const cudaGraphNode_t *)stream->last_nodes->pdata;
    if (count != NULL)
        *count = stream->last_nodes->len;
#if CUDART_VERSION >= 13000
    static GPrivate zeros = G_PRIVATE_INIT(g_free);
    if (edge_data != NULL) {
        g_private_replace(&zeros, g_new0(cudaGraphEdgeData, stream->last_nodes->len));
        *edge_data = g_private_get(&zeros);
    }
#endif
    return cudaSuccess;
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t handle, cudaGraphNode_t *dependencies,
                                                GIVEN_EDGE_DATA size_t count, unsigned flags)
{
    ENTER_STREAM(handle);
    if (stream->capture == NULL)
        return call_refuse(&call, cudaErrorIllegalState, "the stream is not being captured");
    if (flags > cudaStreamSetCaptureDependencies)
        return call_refuse(&call, cudaErrorInvalidValue, "%u is not one of its flags", flags);
    TRY(graph_check_nodes(&call, stream->capture->graph, (void **)dependencies, count));
    capture_depend_on(stream, (GraphNode **)dependencies, count,
                      flags == cudaStreamSetCaptureDependencies);
    return cudaSuccess;
}

/* Executable graphs. Changing one node of one is in graph-nodes.c. */
#include "runtime/api/graph-entry.h"
#include "runtime/core/capture.h"
#include "runtime/core/graph-launch.h"

G_STATIC_ASSERT((int)UPDATE_OTHER_EDGES == (int)cudaGraphExecUpdateErrorTopologyChanged);
G_STATIC_ASSERT((int)UPDATE_OTHER_KIND == (int)cudaGraphExecUpdateErrorNodeTypeChanged);
G_STATIC_ASSERT((int)UPDATE_OTHER_MEMORY == (int)cudaGraphExecUpdateErrorParametersChanged);

enum {
    PLAIN_FLAGS = cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagDeviceLaunch |
                  cudaGraphInstantiateFlagUseNodePriority
};

/* `result` is set unless it is the arguments that are wrong. */
static cudaError_t instantiate(Call *call, cudaGraphExec_t *handle, cudaGraph_t graph_handle,
                               guint64 flags, cudaGraphInstantiateResult *result)
{
    FIND_HANDLE(const Graph, graph, graph_find(call, graph_handle));
    if (handle == NULL)
        return call_refuse_null(call);
    if (flags & ~(guint64)PLAIN_FLAGS)
        return call_refuse(call, cudaErrorInvalidValue, "that is not one of its flags");
    TRY(capture_check_unsafe(call));
    GraphExec *exec = graph_exec_new(call, graph);
    if (exec == NULL) {
        *result = cudaGraphInstantiateInvalidStructure;
        return (cudaError_t)call->facts.status;
    }
    exec->flags = flags;
    exec->frees_first = (flags & cudaGraphInstantiateFlagAutoFreeOnLaunch) != 0;
    *handle = (cudaGraphExec_t)exec;
    *result = cudaGraphInstantiateSuccess;
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *handle, cudaGraph_t graph,
                                 unsigned long long flags)
{
    ENTER();
    return instantiate(&call, handle, graph, flags, &(cudaGraphInstantiateResult){0});
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *handle, cudaGraph_t graph,
                                          unsigned long long flags)
{
    ENTER();
    return instantiate(&call, handle, graph, flags, &(cudaGraphInstantiateResult){0});
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t *handle, cudaGraph_t graph,
                                           cudaGraphInstantiateParams *how)
{
    ENTER();
    if (how == NULL)
        return call_refuse_null(&call);
    how->errNode_out = NULL;
    how->result_out = cudaGraphInstantiateError;
    return instantiate(&call, handle, graph, how->flags & ~(guint64)cudaGraphInstantiateFlagUpload,
                       &how->result_out);
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t handle, unsigned long long *flags)
{
    ENTER();
    FIND_EXEC(exec, handle);
    return ANSWER(flags, exec->flags);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t handle)
{
    ENTER();
    FIND_EXEC(exec, handle);
    graph_exec_free(call.runtime, exec);
    return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t graph_handle,
                                cudaGraphExecUpdateResultInfo *info)
{
    ENTER();
    if (info != NULL)
        *info = (cudaGraphExecUpdateResultInfo){cudaGraphExecUpdateError};
    FIND_EXEC(exec, handle);
    FIND_GRAPH(graph, graph_handle);
    const GraphNode *culprit;
    UpdateResult result = graph_update(&call, exec->graph, graph, &culprit);
    if (info != NULL)
        *info = (cudaGraphExecUpdateResultInfo){(enum cudaGraphExecUpdateResult)result,
                                                (cudaGraphNode_t)culprit};
    return (cudaError_t)call.facts.status;
}

static GraphNode *find_switchable(Call *call, cudaGraphExec_t exec, cudaGraphNode_t handle)
{
    GraphNode *node = graph_exec_find_node(call, exec, handle);
    if (node == NULL || node->task->kind <= NODE_MEMSET)
        return node;
    call_refuse(call, cudaErrorInvalidValue, "only a kernel, a copy or a memset can be disabled");
    return NULL;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t handle,
                                    unsigned is_enabled)
{
    ENTER();
    FIND_HANDLE(GraphNode, node, find_switchable(&call, exec, handle));
    node->is_disabled = !is_enabled;
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t handle,
                                    unsigned *is_enabled)
{
    ENTER();
    FIND_HANDLE(const GraphNode, node, find_switchable(&call, exec, handle));
    return ANSWER(is_enabled, !node->is_disabled);
}

/* The simulator has nothing to upload. */
cudaError_t cudaGraphUpload(cudaGraphExec_t handle, cudaStream_t stream_handle)
{
    ENTER_STREAM(stream_handle);
    FIND_EXEC(exec, handle);
    return capture_forbid(&call, stream);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream_handle)
{
    ENTER_STREAM(stream_handle);
    FIND_EXEC(exec, handle);
    return graph_launch(&call, stream, exec);
}

/* The kinds of node. For each, a function makes the NodeTask, or refuses the call and gives NULL.
 * The program can then add it as a node, give it to a node, or give it to the node's copy in an
 * executable graph. */
#include "runtime/api/graph-entry.h"
#include "runtime/api/work.h"
#include "runtime/core/events.h"
#include "runtime/core/kernel.h"
#include "runtime/core/memory.h"
#include "runtime/core/pools.h"

static NodeTask *refuse(Call *call, const char *reason)
{
    call_refuse(call, cudaErrorInvalidValue, "%s", reason);
    return NULL;
}

static cudaError_t refuse_kind(Call *call)
{
    return call_refuse(call, cudaErrorInvalidValue, "the node is of another kind");
}

GraphNode *find_node_of_kind(Call *call, const void *handle, NodeKind kind)
{
    GraphNode *node = graph_find_node(call, handle);
    if (node == NULL || node->task->kind == kind)
        return node;
    refuse_kind(call);
    return NULL;
}

/* Returns a task with the work that `queueing` gives to `stream`. */
#define RETURN_TASK(kind, queueing)               \
    NodeTask *task = node_task_new(kind);         \
    Stream *stream = node_task_begin(call, task); \
    return node_task_end(call, task, queueing)

static dim3 to_dim3(Dim3 size)
{
    return (dim3){size.x, size.y, size.z};
}

KernelCall node_kernel_call(const NodeTask *task)
{
    return task->kind == NODE_KERNEL ? kernel_call_of_work(node_task_work(task)) : (KernelCall){0};
}

static NodeTask *launch_task(Call *call, const cudaLaunchConfig_t *config, const void *stub,
                             void **arguments)
{
    RETURN_TASK(NODE_KERNEL, launch_in(call, stream, config, stub, arguments));
}

NodeTask *regroup_blocks(Call *call, KernelCall old, gboolean is_cooperative, Dim3 cluster)
{
    cudaLaunchAttribute attributes[] = {
        {cudaLaunchAttributeCooperative, .val.cooperative = is_cooperative},
        {cudaLaunchAttributeClusterDimension, .val.clusterDim = {cluster.x, cluster.y, cluster.z}}};
    cudaLaunchConfig_t config = {to_dim3(old.launch->grid), to_dim3(old.launch->block),
                                 old.launch->shared_bytes, .attrs = attributes,
                                 .numAttrs = dim3_is_zero(cluster) ? 1 : 2};
    Context *callers = context_switch(call->runtime, old.kernel->module->context);
    NodeTask *task = launch_task(call, &config, old.kernel->stub, old.arguments);
    context_switch(call->runtime, callers);
    return task;
}

/* A kernel's node stays cooperative, and keeps its clusters. */
static cudaError_t replace_task(Call *call, GraphNode *node, const NodeTask *wanted)
{
    const Launch *old = node_kernel_call(node->task).launch;
    NodeTask *task =
        old != NULL && (old->is_cooperative || !dim3_is_zero(old->cluster))
            ? regroup_blocks(call, node_kernel_call(wanted), old->is_cooperative, old->cluster)
            : node_task_copy(wanted);
    if (task != NULL)
        graph_node_set_task(node, task);
    return (cudaError_t)call->facts.status;
}

/* These three take the task. */

static cudaError_t add_node(Call *call, cudaGraphNode_t *handle, cudaGraph_t graph_handle,
                            const cudaGraphNode_t *dependencies, gsize count, NodeTask *made)
{
    g_autoptr(NodeTask) task = made;
    if (task == NULL)
        return (cudaError_t)call->facts.status;
    FIND_HANDLE(Graph, graph, graph_find(call, graph_handle));
    if (handle == NULL)
        return call_refuse_null(call);
    TRY(graph_check_nodes(call, graph, (void *const *)dependencies, count));
    *handle = (cudaGraphNode_t)graph_add_node(graph, g_steal_pointer(&task),
                                              (GraphNode *const *)dependencies, count);
    return cudaSuccess;
}

static cudaError_t set_node(Call *call, cudaGraphNode_t handle, NodeTask *made)
{
    g_autoptr(NodeTask) task = made;
    if (task == NULL)
        return (cudaError_t)call->facts.status;
    FIND_HANDLE(GraphNode, node, find_node_of_kind(call, handle, task->kind));
    return replace_task(call, node, task);
}

static cudaError_t set_exec_node(Call *call, cudaGraphExec_t exec, cudaGraphNode_t handle,
                                 NodeTask *made)
{
    g_autoptr(NodeTask) task = made;
    if (task == NULL)
        return (cudaError_t)call->facts.status;
    FIND_HANDLE(GraphNode, node, graph_exec_find_node(call, exec, handle));
    if (node->task->kind != task->kind)
        return refuse_kind(call);
    if (task->child != NULL) {
        graph_update(call, node->task->child, task->child, &(const GraphNode *){NULL});
        return (cudaError_t)call->facts.status;
    }
    if (graph_check_task(node->task, task) != UPDATE_DONE)
        return call_refuse(call, cudaErrorInvalidValue,
                           "each side of the copy must stay in the same kind of memory");
    return replace_task(call, node, task);
}

/* Each defines an entry point. The arguments after `task` are the parameters that it needs. */

#define ADDER(name, task, ...)                                                                \
    cudaError_t name(cudaGraphNode_t *handle, cudaGraph_t graph,                              \
                     const cudaGraphNode_t *dependencies, size_t n_dependencies, __VA_ARGS__) \
    {                                                                                         \
        ENTER();                                                                              \
        return add_node(&call, handle, graph, dependencies, n_dependencies, task);            \
    }

#define SETTERS(name, exec_name, task, ...)                                          \
    cudaError_t name(cudaGraphNode_t handle, __VA_ARGS__)                            \
    {                                                                                \
        ENTER();                                                                     \
        return set_node(&call, handle, task);                                        \
    }                                                                                \
    cudaError_t exec_name(cudaGraphExec_t exec, cudaGraphNode_t handle, __VA_ARGS__) \
    {                                                                                \
        ENTER();                                                                     \
        return set_exec_node(&call, exec, handle, task);                             \
    }

#define ENTRY_POINTS(adder, setter, exec_setter, task, ...) \
    ADDER(adder, task, __VA_ARGS__)                         \
    SETTERS(setter, exec_setter, task, __VA_ARGS__)

/* Starts an entry point that reads a node, and declares `node`. */
#define ENTER_NODE(handle, kind) \
    ENTER();                     \
    FIND_HANDLE(const GraphNode, node, find_node_of_kind(&call, handle, kind))

static NodeTask *keep_parameters(NodeTask *task, const void *parameters, gsize bytes)
{
    if (task != NULL)
        task->parameters = g_bytes_new(parameters, bytes);
    return task;
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *handle, cudaGraph_t graph,
                                  const cudaGraphNode_t *dependencies, size_t n_dependencies)
{
    ENTER();
    return add_node(&call, handle, graph, dependencies, n_dependencies, node_task_new(NODE_EMPTY));
}

static NodeTask *kernel_task(Call *call, const struct cudaKernelNodeParams *launch)
{
    if (launch == NULL)
        return refuse(call, "it was given no parameters");
    if (launch->func == NULL) {
        call_refuse(call, cudaErrorInvalidDeviceFunction, "it was given no kernel");
        return NULL;
    }
    if (launch->extra != NULL)
        stop_unsupported(call->runtime, call_place(call),
                         "the simulator takes a node's arguments only from kernelParams");
    cudaLaunchConfig_t config = {launch->gridDim, launch->blockDim, launch->sharedMemBytes};
    return launch_task(call, &config, launch->func, launch->kernelParams);
}

ENTRY_POINTS(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
             kernel_task(&call, launch), const struct cudaKernelNodeParams *launch)

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t handle,
                                         struct cudaKernelNodeParams *answer)
{
    ENTER_NODE(handle, NODE_KERNEL);
    KernelCall found = node_kernel_call(node->task);
    if (found.kernel == NULL)
        return call_refuse(&call, cudaErrorInvalidDeviceFunction, "the kernel is a library's");
    struct cudaKernelNodeParams launch = {(void *)found.kernel->stub, to_dim3(found.launch->grid),
                                          to_dim3(found.launch->block), found.launch->shared_bytes,
                                          found.arguments};
    return ANSWER(answer, launch);
}

static NodeTask *box_task_alone(Call *call, const struct cudaMemcpy3DParms *box)
{
    RETURN_TASK(NODE_COPY, copy_box(call, stream, box, TRUE));
}

static NodeTask *box_task(Call *call, const struct cudaMemcpy3DParms *box)
{
    return keep_parameters(box_task_alone(call, box), box, sizeof *box);
}

static NodeTask *copy_task(Call *call, Transfer transfer)
{
    RETURN_TASK(NODE_COPY, transfer_copy(call, stream, transfer));
}

static NodeTask *symbol_task(Call *call, Transfer transfer, gsize offset, gboolean is_to)
{
    RETURN_TASK(NODE_COPY, copy_symbol(call, stream, transfer, offset, is_to));
}

ENTRY_POINTS(cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams,
             box_task(&call, box), const struct cudaMemcpy3DParms *box)
ENTRY_POINTS(cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D,
             cudaGraphExecMemcpyNodeSetParams1D,
             copy_task(&call, flat(to, from, bytes, kind, TRUE)), void *to, const void *from,
             size_t bytes, enum cudaMemcpyKind kind)
ENTRY_POINTS(cudaGraphAddMemcpyNodeToSymbol, cudaGraphMemcpyNodeSetParamsToSymbol,
             cudaGraphExecMemcpyNodeSetParamsToSymbol,
             symbol_task(&call, flat(symbol, from, bytes, kind, TRUE), offset, TRUE),
             const void *symbol, const void *from, size_t bytes, size_t offset,
             enum cudaMemcpyKind kind)
ENTRY_POINTS(cudaGraphAddMemcpyNodeFromSymbol, cudaGraphMemcpyNodeSetParamsFromSymbol,
             cudaGraphExecMemcpyNodeSetParamsFromSymbol,
             symbol_task(&call, flat(to, symbol, bytes, kind, TRUE), offset, FALSE), void *to,
             const void *symbol, size_t bytes, size_t offset, enum cudaMemcpyKind kind)

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t handle, struct cudaMemcpy3DParms *answer)
{
    ENTER_NODE(handle, NODE_COPY);
    const NodeTask *task = node->task;
    if (task->parameters != NULL)
        return ANSWER(answer,
                      *(const struct cudaMemcpy3DParms *)g_bytes_get_data(task->parameters, NULL));
    const Transfer *copy = transfer_of_work(node_task_work(task));
    if (copy == NULL || task->works->len > 1)
        stop_unsupported(call.runtime, call_place(&call),
                         "the simulator does not keep the parameters of such a captured copy");
    struct cudaMemcpy3DParms box = {
        .srcPtr = {(void *)copy->from, copy->from_pitch, copy->width, copy->rows},
        .dstPtr = {(void *)copy->to, copy->to_pitch, copy->width, copy->rows},
        .extent = {copy->width, copy->rows, 1},
        .kind = copy->kind};
    return ANSWER(answer, box);
}

static NodeTask *memset_task(Call *call, const struct cudaMemsetParams *set)
{
    guint size = set != NULL ? set->elementSize : 0;
    if ((size != 1 && size != 2 && size != 4) || GPOINTER_TO_SIZE(set->dst) % size != 0)
        return refuse(call, "its elements must have 1, 2 or 4 bytes, and must be aligned");
    gsize width = MIN(set->width, G_MAXSIZE / size) * size;
    Transfer transfer = {set->dst,
                         NULL,
                         width,
                         set->height,
                         set->height > 1 ? set->pitch : width,
                         .value = (int)set->value,
                         .is_async = TRUE,
                         .element_bytes = size};
    RETURN_TASK(NODE_MEMSET, transfer_set(call, stream, transfer));
}

ENTRY_POINTS(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
             memset_task(&call, set), const struct cudaMemsetParams *set)

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t handle, struct cudaMemsetParams *answer)
{
    ENTER_NODE(handle, NODE_MEMSET);
    const Transfer *transfer = transfer_of_work(node_task_work(node->task));
    guint size = MAX(transfer->element_bytes, 1);
    struct cudaMemsetParams set = {(void *)transfer->to,   transfer->to_pitch,
                                   (guint)transfer->value, size,
                                   transfer->width / size, transfer->rows};
    return ANSWER(answer, set);
}

static NodeTask *host_task(Call *call, const struct cudaHostNodeParams *host)
{
    if (host == NULL)
        return refuse(call, "it was given no parameters");
    HostCall wanted = {.function = host->fn, .data = host->userData};
    RETURN_TASK(NODE_HOST, add_host_call(call, stream, wanted));
}

ENTRY_POINTS(cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams,
             host_task(&call, host), const struct cudaHostNodeParams *host)

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t handle, struct cudaHostNodeParams *answer)
{
    ENTER_NODE(handle, NODE_HOST);
    const HostCall *host = host_work_data(node_task_work(node->task));
    return ANSWER(answer, ((struct cudaHostNodeParams){host->function, host->data}));
}

static NodeTask *child_task(Call *call, cudaGraph_t handle)
{
    const Graph *child = graph_find(call, handle);
    if (child != NULL && child->has_memory)
        call_refuse(call, cudaErrorNotSupported, "a child graph cannot allocate or free memory");
    if (child == NULL || child->has_memory)
        return NULL;
    NodeTask *task = node_task_new(NODE_CHILD);
    task->child = graph_clone(child);
    task->child->is_child = TRUE;
    return task;
}

ADDER(cudaGraphAddChildGraphNode, child_task(&call, child), cudaGraph_t child)

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t handle,
                                                 cudaGraph_t child)
{
    ENTER();
    return set_exec_node(&call, exec, handle, child_task(&call, child));
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t handle, cudaGraph_t *child)
{
    ENTER_NODE(handle, NODE_CHILD);
    return ANSWER(child, (cudaGraph_t)node->task->child);
}

static NodeTask *event_task(Call *call, NodeKind kind, cudaEvent_t handle)
{
    StreamEvent *event = stream_event_find(call, handle);
    if (event == NULL)
        return NULL;
    RETURN_TASK(kind, (kind == NODE_RECORD ? stream_event_record
                                           : stream_event_await)(call, stream, event, TRUE));
}

ENTRY_POINTS(cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent,
             cudaGraphExecEventRecordNodeSetEvent, event_task(&call, NODE_RECORD, event),
             cudaEvent_t event)
ENTRY_POINTS(cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent,
             cudaGraphExecEventWaitNodeSetEvent, event_task(&call, NODE_WAIT, event),
             cudaEvent_t event)

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t handle, cudaEvent_t *event)
{
    ENTER_NODE(handle, NODE_RECORD);
    return ANSWER(event, (cudaEvent_t)stream_event_of_work(node_task_work(node->task)));
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t handle, cudaEvent_t *event)
{
    ENTER_NODE(handle, NODE_WAIT);
    return ANSWER(event, (cudaEvent_t)stream_event_of_work(node_task_work(node->task)));
}

static cudaError_t allocate(Call *call, Stream *stream, struct cudaMemAllocNodeParams *wanted)
{
    Context *context;
    TRY(find_pool_device(call, &wanted->poolProps, &context));
    Pool *pool = pool_of_graphs(call->runtime, context);
    TRY(grant_access(call, pool, wanted->accessDescs, wanted->accessDescCount));
    return memory_allocate_in_stream(call, stream, pool, &wanted->dptr, wanted->bytesize);
}

static NodeTask *allocation_task(Call *call, struct cudaMemAllocNodeParams *wanted)
{
    if (wanted == NULL)
        return refuse(call, "it was given no parameters");
    RETURN_TASK(NODE_ALLOCATE, allocate(call, stream, wanted));
}

static NodeTask *free_task(Call *call, void *pointer)
{
    RETURN_TASK(NODE_FREE, memory_free_in_stream(call, stream, pointer));
}

ADDER(cudaGraphAddMemAllocNode, allocation_task(&call, wanted),
      struct cudaMemAllocNodeParams *wanted)
ADDER(cudaGraphAddMemFreeNode, free_task(&call, pointer), void *pointer)

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t handle,
                                           struct cudaMemAllocNodeParams *answer)
{
    ENTER_NODE(handle, NODE_ALLOCATE);
    const Allocation *allocation = node_task_allocation(node->task);
    struct cudaMemAllocNodeParams found = {
        {cudaMemAllocationTypePinned,
         .location = {cudaMemLocationTypeDevice, allocation->context->number}},
        .bytesize = allocation->bytes,
        .dptr = GSIZE_TO_POINTER(allocation->address)};
    return ANSWER(answer, found);
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t handle, void *answer)
{
    ENTER_NODE(handle, NODE_FREE);
    return ANSWER((void **)answer, GSIZE_TO_POINTER(node_task_allocation(node->task)->address));
}

#if CUDART_VERSION >= 12020
/* The second version of each struct has the fields of the first. */
static NodeTask *any_task(Call *call, struct cudaGraphNodeParams *any)
{
    switch (any != NULL ? any->type : cudaGraphNodeTypeCount) {
    case cudaGraphNodeTypeKernel:
        return kernel_task(call, (const void *)&any->kernel);
    case cudaGraphNodeTypeMemcpy:
        return box_task(call, &any->memcpy.copyParams);
    case cudaGraphNodeTypeMemset:
        return memset_task(call, (const void *)&any->memset);
    case cudaGraphNodeTypeHost:
        return host_task(call, (const void *)&any->host);
    case cudaGraphNodeTypeGraph:
        return child_task(call, any->graph.graph);
    case cudaGraphNodeTypeEmpty:
        return node_task_new(NODE_EMPTY);
    case cudaGraphNodeTypeWaitEvent:
        return event_task(call, NODE_WAIT, any->eventWait.event);
    case cudaGraphNodeTypeEventRecord:
        return event_task(call, NODE_RECORD, any->eventRecord.event);
    case cudaGraphNodeTypeMemAlloc:
        return allocation_task(call, (void *)&any->alloc);
    case cudaGraphNodeTypeMemFree:
        return free_task(call, any->free.dptr);
    default:
        if (any != NULL && any->type < cudaGraphNodeTypeCount)
            stop_unsupported(call->runtime, call_place(call),
                             "the simulator lacks conditional nodes and those of semaphores");
        return refuse(call, "there is no such kind of node");
    }
}

cudaError_t cudaGraphAddNode(cudaGraphNode_t *handle, cudaGraph_t graph,
                             const cudaGraphNode_t *dependencies,
                             GIVEN_EDGE_DATA size_t n_dependencies, struct cudaGraphNodeParams *any)
{
    ENTER();
    return add_node(&call, handle, graph, dependencies, n_dependencies, any_task(&call, any));
}

SETTERS(cudaGraphNodeSetParams, cudaGraphExecNodeSetParams, any_task(&call, any),
        struct cudaGraphNodeParams *any)
#endif

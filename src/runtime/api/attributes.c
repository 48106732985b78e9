/* The attributes of streams and of kernels' nodes. */
#include <string.h>

#include "runtime/api/graph-entry.h"

enum { LARGEST_WINDOW = 128 << 20 };

G_STATIC_ASSERT(sizeof(cudaLaunchAttributeValue) == ATTRIBUTE_BYTES);

static cudaLaunchAttributeValue read_value(const Attributes *attributes, cudaLaunchAttributeID id)
{
    cudaLaunchAttributeValue value = {0};
    if (attributes != NULL)
        memcpy(&value, attributes->values[id], sizeof value);
    return value;
}

static cudaError_t write_value(Call *call, Attributes **attributes, cudaLaunchAttributeID id,
                               const cudaLaunchAttributeValue *value)
{
    if (value == NULL)
        return call_refuse(call, cudaErrorInvalidValue, "it was given no value");
    const struct cudaAccessPolicyWindow *window = &value->accessPolicyWindow;
    if (id == cudaLaunchAttributeAccessPolicyWindow &&
        !(window->num_bytes <= LARGEST_WINDOW && window->hitRatio >= 0 && window->hitRatio <= 1))
        return call_refuse(call, cudaErrorInvalidValue,
                           "a window has at most %d bytes, and a hit ratio from 0 to 1",
                           LARGEST_WINDOW);
    if (*attributes == NULL)
        *attributes = g_new0(Attributes, 1);
    memcpy((*attributes)->values[id], value, sizeof *value);
    return cudaSuccess;
}

static void copy_values(Attributes **to, const Attributes *from)
{
    Attributes *copy = g_memdup2(from, sizeof *from);
    g_free(*to);
    *to = copy;
}

static cudaError_t check_for_stream(Call *call, cudaLaunchAttributeID id)
{
    return id == cudaLaunchAttributeAccessPolicyWindow ||
                   id == cudaLaunchAttributeSynchronizationPolicy ||
                   (id >= cudaLaunchAttributePriority && id <= cudaLaunchAttributeMemSyncDomain)
               ? cudaSuccess
               : call_refuse(call, cudaErrorInvalidValue, "a stream has no such attribute");
}

cudaError_t cudaStreamGetAttribute(cudaStream_t handle, cudaLaunchAttributeID id,
                                   cudaLaunchAttributeValue *answer)
{
    ENTER_ABOUT_STREAM(handle);
    TRY(check_for_stream(&call, id));
    cudaLaunchAttributeValue value = read_value(stream->attributes, id);
    if (id == cudaLaunchAttributePriority)
        value.priority = stream->priority;
    /* NVIDIA's runtime gives -1 until a policy has been set. */
    if (id == cudaLaunchAttributeSynchronizationPolicy && value.syncPolicy == 0)
        value.syncPolicy = (enum cudaSynchronizationPolicy)G_MAXUINT;
    return ANSWER(answer, value);
}

cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaLaunchAttributeID id,
                                   const cudaLaunchAttributeValue *value)
{
    ENTER_ABOUT_STREAM(handle);
    TRY(check_for_stream(&call, id));
    TRY(write_value(&call, &stream->attributes, id, value));
    if (id == cudaLaunchAttributePriority)
        stream->priority = value->priority;
    return cudaSuccess;
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t handle, cudaStream_t source_handle)
{
    ENTER_ABOUT_STREAM(handle);
    Stream *source;
    TRY(stream_look_up(&call, source_handle, &source));
    copy_values(&stream->attributes, source->attributes);
    return cudaSuccess;
}

#define FIND_KERNEL_NODE(name, handle) \
    FIND_HANDLE(GraphNode, name, find_node_of_kind(&call, handle, NODE_KERNEL))

static cudaError_t check_for_node(Call *call, cudaLaunchAttributeID id)
{
    return (guint)id < N_ATTRIBUTES && id != cudaLaunchAttributeSynchronizationPolicy
               ? cudaSuccess
               : call_refuse(call, cudaErrorInvalidValue, "a node has no such attribute");
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t handle, cudaLaunchAttributeID id,
                                            cudaLaunchAttributeValue *answer)
{
    ENTER();
    FIND_KERNEL_NODE(node, handle);
    TRY(check_for_node(&call, id));
    cudaLaunchAttributeValue value = read_value(node->attributes, id);
    const Launch *launch = node_kernel_call(node->task).launch;
    if (launch != NULL && id == cudaLaunchAttributeCooperative)
        value.cooperative = launch->is_cooperative;
    if (launch != NULL && id == cudaLaunchAttributeClusterDimension)
        memcpy(&value.clusterDim, &launch->cluster, sizeof value.clusterDim);
    return ANSWER(answer, value);
}

/* These two attributes are no hints: they change the launch. */
static cudaError_t set_grouping(Call *call, GraphNode *node, gboolean is_cooperative, Dim3 cluster)
{
    NodeTask *task = regroup_blocks(call, node_kernel_call(node->task), is_cooperative, cluster);
    if (task != NULL)
        graph_node_set_task(node, task);
    return (cudaError_t)call->facts.status;
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t handle, cudaLaunchAttributeID id,
                                            const cudaLaunchAttributeValue *value)
{
    ENTER();
    FIND_KERNEL_NODE(node, handle);
    TRY(check_for_node(&call, id));
    TRY(write_value(&call, &node->attributes, id, value));
    const Launch *launch = node_kernel_call(node->task).launch;
    if (launch != NULL && id == cudaLaunchAttributeCooperative)
        return set_grouping(&call, node, value->cooperative != 0, launch->cluster);
    if (launch != NULL && id == cudaLaunchAttributeClusterDimension)
        return set_grouping(&call, node, launch->is_cooperative,
                            (Dim3){value->clusterDim.x, value->clusterDim.y, value->clusterDim.z});
    return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t handle, cudaGraphNode_t source_handle)
{
    ENTER();
    FIND_KERNEL_NODE(node, handle);
    FIND_KERNEL_NODE(source, source_handle);
    copy_values(&node->attributes, source->attributes);
    const Launch *launch = node_kernel_call(source->task).launch;
    return launch != NULL && node_kernel_call(node->task).launch != NULL
               ? set_grouping(&call, node, launch->is_cooperative, launch->cluster)
               : cudaSuccess;
}

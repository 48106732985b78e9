/* Graphs and their edges. */
#include <errno.h>
#include <string.h>

#include "runtime/api/graph-entry.h"

cudaError_t cudaGraphCreate(cudaGraph_t *handle, unsigned flags)
{
    ENTER();
    if (flags != 0)
        return call_refuse(&call, cudaErrorInvalidValue, "its flags must be 0");
    return ANSWER(handle, (cudaGraph_t)graph_new(call.runtime));
}

static cudaError_t check_not_captured(Call *call, const Graph *graph)
{
    return graph->is_being_captured
               ? call_refuse(call, cudaErrorIllegalState, "the graph is still being captured")
               : cudaSuccess;
}

static cudaError_t check_no_memory(Call *call, const Graph *graph)
{
    return graph->has_memory
               ? call_refuse(call, cudaErrorNotSupported,
                             "that cannot be done to a graph that allocates or frees memory")
               : cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle)
{
    ENTER();
    FIND_GRAPH(graph, handle);
    TRY(check_not_captured(&call, graph));
    if (graph->is_child)
        return call_refuse(&call, cudaErrorInvalidValue, "a child graph belongs to its node");
    graph_free(graph);
    return cudaSuccess;
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t handle)
{
    ENTER();
    FIND_GRAPH(graph, handle);
    TRY(check_no_memory(&call, graph));
    return ANSWER(clone, (cudaGraph_t)graph_clone(graph));
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *found, cudaGraphNode_t handle,
                                     cudaGraph_t clone_handle)
{
    ENTER();
    FIND_NODE(original, handle);
    FIND_GRAPH(clone, clone_handle);
    GraphNode *node = graph_find_clone(clone, original);
    if (node == NULL)
        return call_refuse(&call, cudaErrorInvalidValue, "the graph has no clone of that node");
    return ANSWER(found, (cudaGraphNode_t)node);
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t handle)
{
    ENTER();
    FIND_NODE(node, handle);
    TRY(check_no_memory(&call, node->graph));
    TRY(check_not_captured(&call, node->graph));
    graph_remove_node(node);
    return cudaSuccess;
}

G_STATIC_ASSERT((int)NODE_CHILD == (int)cudaGraphNodeTypeGraph);
G_STATIC_ASSERT((int)NODE_RECORD == (int)cudaGraphNodeTypeEventRecord);
G_STATIC_ASSERT((int)NODE_FREE == (int)cudaGraphNodeTypeMemFree);

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t handle, enum cudaGraphNodeType *type)
{
    ENTER();
    FIND_NODE(node, handle);
    return ANSWER(type, (enum cudaGraphNodeType)node->task->kind);
}

static cudaError_t change_edge(Call *call, const Graph *graph, void *const *ends, gboolean adds)
{
    TRY(graph_check_nodes(call, graph, ends, 2));
    if (graph_has_edge(ends[0], ends[1]) == adds)
        return call_refuse(call, cudaErrorInvalidValue, "the graph has %s",
                           adds ? "that edge already" : "no such edge");
    (adds ? graph_add_edge : graph_remove_edge)(ends[0], ends[1]);
    return cudaSuccess;
}

static cudaError_t change_edges(Call *call, const Graph *graph, const cudaGraphNode_t *from,
                                const cudaGraphNode_t *to, gsize count, gboolean adds)
{
    if (count > 0 && (from == NULL || to == NULL))
        return call_refuse(call, cudaErrorInvalidValue, "a list of nodes is a null pointer");
    for (gsize i = 0; i < count; i++)
        TRY(change_edge(call, graph, (void *[]){from[i], to[i]}, adds));
    return cudaSuccess;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t handle, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, GIVEN_EDGE_DATA size_t count)
{
    ENTER();
    FIND_GRAPH(graph, handle);
    return change_edges(&call, graph, from, to, count, TRUE);
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t handle, const cudaGraphNode_t *from,
                                        const cudaGraphNode_t *to, GIVEN_EDGE_DATA size_t count)
{
    ENTER();
    FIND_GRAPH(graph, handle);
    TRY(check_no_memory(&call, graph));
    return change_edges(&call, graph, from, to, count, FALSE);
}

/* With no `list`, it only counts the nodes. Otherwise `*count` says how many the list has room for.
 */
static cudaError_t list_nodes(Call *call, const GPtrArray *nodes, cudaGraphNode_t *list,
                              size_t *count)
{
    if (count == NULL || (list != NULL && *count == 0))
        return call_refuse(call, cudaErrorInvalidValue, "it needs the length of its list");
    for (gsize i = 0; list != NULL && i < *count; i++)
        list[i] = i < nodes->len ? nodes->pdata[i] : NULL;
    *count = list != NULL ? MIN(*count, nodes->len) : nodes->len;
    return cudaSuccess;
}

#if CUDART_VERSION >= 13000
#define LIST_EDGE_DATA(count) \
    if (edge_data != NULL)    \
    memset(edge_data, 0, (count) * sizeof *edge_data)
#else
#define LIST_EDGE_DATA(count)
#endif
#define WANTED_EDGE_DATA IF_EDGE_DATA(cudaGraphEdgeData *edge_data)

cudaError_t cudaGraphGetNodes(cudaGraph_t handle, cudaGraphNode_t *list, size_t *count)
{
    ENTER();
    FIND_GRAPH(graph, handle);
    return list_nodes(&call, graph->nodes, list, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t handle, cudaGraphNode_t *list, size_t *count)
{
    ENTER();
    FIND_GRAPH(graph, handle);
    g_autoptr(GPtrArray) roots = g_ptr_array_new();
    for (guint i = 0; i < graph->nodes->len; i++)
        if (((const GraphNode *)graph->nodes->pdata[i])->dependencies->len == 0)
            g_ptr_array_add(roots, graph->nodes->pdata[i]);
    return list_nodes(&call, roots, list, count);
}

cudaError_t cudaGraphGetEdges(cudaGraph_t handle, cudaGraphNode_t *from, cudaGraphNode_t *to,
                              WANTED_EDGE_DATA size_t *count)
{
    ENTER();
    FIND_GRAPH(graph, handle);
    if ((from == NULL) != (to == NULL))
        return call_refuse(&call, cudaErrorInvalidValue, "it needs both lists, or neither");
    g_autoptr(GPtrArray) starts = g_ptr_array_new(), ends = g_ptr_array_new();
    for (guint i = 0; i < graph->nodes->len; i++) {
        GraphNode *node = graph->nodes->pdata[i];
        g_ptr_array_extend(ends, node->dependents, NULL, NULL);
        while (starts->len < ends->len)
            g_ptr_array_add(starts, node);
    }
    TRY(list_nodes(&call, starts, from, count != NULL ? &(size_t){*count} : NULL));
    TRY(list_nodes(&call, ends, to, count));
    LIST_EDGE_DATA(*count);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t handle, cudaGraphNode_t *list,
                                         WANTED_EDGE_DATA size_t *count)
{
    ENTER();
    FIND_NODE(node, handle);
    TRY(list_nodes(&call, node->dependencies, list, count));
    LIST_EDGE_DATA(*count);
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t handle, cudaGraphNode_t *list,
                                           WANTED_EDGE_DATA size_t *count)
{
    ENTER();
    FIND_NODE(node, handle);
    TRY(list_nodes(&call, node->dependents, list, count));
    LIST_EDGE_DATA(*count);
    return cudaSuccess;
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t handle, const char *path,
                                   unsigned flags G_GNUC_UNUSED)
{
    ENTER();
    FIND_GRAPH(graph, handle);
    if (path == NULL)
        return call_refuse(&call, cudaErrorInvalidValue, "it was given no file name");
    g_autofree char *text = graph_to_dot(graph);
    FILE *file = fopen(path, "we");
    gboolean is_written = file != NULL && fputs(text, file) != EOF;
    if (file == NULL || fclose(file) == EOF || !is_written)
        return call_refuse(&call, cudaErrorOperatingSystem, "cannot write %s: %s", path,
                           g_strerror(errno));
    return cudaSuccess;
}

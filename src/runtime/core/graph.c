#include "runtime/core/graph.h"

#include "runtime/core/streams.h"
#include "runtime/core/user-objects.h"

struct Graphs {
    GHashTable *graphs, *nodes;
    guint64 last_id;
    gboolean has_failed;
};

Graphs *graphs_new(void)
{
    Graphs *graphs = g_new0(Graphs, 1);
    graphs->graphs = g_hash_table_new(NULL, NULL);
    graphs->nodes = g_hash_table_new(NULL, NULL);
    return graphs;
}

NodeTask *node_task_new(NodeKind kind)
{
    NodeTask task = {kind, g_ptr_array_new_with_free_func((GDestroyNotify)work_unref)};
    return g_memdup2(&task, sizeof task);
}

NodeTask *node_task_copy(const NodeTask *task)
{
    NodeTask copy = {task->kind, g_ptr_array_ref(task->works),
                     task->child != NULL ? graph_clone(task->child) : NULL,
                     task->parameters != NULL ? g_bytes_ref(task->parameters) : NULL};
    if (copy.child != NULL)
        copy.child->is_child = TRUE;
    return g_memdup2(&copy, sizeof copy);
}

void node_task_free(NodeTask *task)
{
    g_ptr_array_unref(task->works);
    g_clear_pointer(&task->child, graph_free);
    g_bytes_unref(task->parameters);
    g_free(task);
}

Stream *node_task_begin(Call *call, NodeTask *task)
{
    Stream *stream = streams_of_graphs(call->runtime, context_current(call->runtime));
    stream->collected = task->works;
    call->is_for_graph = TRUE;
    return stream;
}

NodeTask *node_task_end(Call *call, NodeTask *task, CallStatus status)
{
    streams_of_graphs(call->runtime, context_current(call->runtime))->collected = NULL;
    if (status == CALL_SUCCESS && task->works->len > 0)
        return task;
    if (status == CALL_SUCCESS)
        call_refuse(call, CALL_INVALID_VALUE, "a node must have at least one byte to work on");
    node_task_free(task);
    return NULL;
}

const Work *node_task_work(const NodeTask *task)
{
    return task->works->len > 0 ? task->works->pdata[0] : NULL;
}

Allocation *node_task_allocation(const NodeTask *task)
{
    return g_array_index(node_task_work(task)->spans, Span, 0).allocation;
}

static void node_free(gpointer pointer)
{
    GraphNode *node = pointer;
    g_hash_table_remove(node->graph->runtime->graphs->nodes, node);
    node_task_free(node->task);
    g_ptr_array_unref(node->dependencies);
    g_ptr_array_unref(node->dependents);
    g_free(node->attributes);
    g_free(node);
}

Graph *graph_new(Runtime *runtime)
{
    Graph *graph = g_new(Graph, 1);
    *graph = (Graph){runtime, g_ptr_array_new_with_free_func(node_free),
                     g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                     g_hash_table_new(NULL, NULL), .id = ++runtime->graphs->last_id};
    g_hash_table_add(runtime->graphs->graphs, graph);
    return graph;
}

void graph_free(Graph *graph)
{
    g_hash_table_remove(graph->runtime->graphs->graphs, graph);
    g_ptr_array_unref(graph->nodes);
    g_hash_table_unref(graph->clones);
    user_objects_release_all(graph->runtime, graph->objects);
    g_free(graph);
}

Graph *graph_clone(const Graph *graph)
{
    Graph *clone = graph_new(graph->runtime);
    clone->is_captured = graph->is_captured;
    user_objects_retain_all(clone->objects, graph->objects);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const GraphNode *original = graph->nodes->pdata[i];
        GraphNode *node = graph_add_node(clone, node_task_copy(original->task), NULL, 0);
        node->attributes = g_memdup2(original->attributes, sizeof(Attributes));
        g_hash_table_insert(clone->clones, g_memdup2(&original->id, sizeof original->id), node);
    }
    for (guint i = 0; i < graph->nodes->len; i++) {
        const GPtrArray *dependencies = ((const GraphNode *)graph->nodes->pdata[i])->dependencies;
        for (guint k = 0; k < dependencies->len; k++)
            graph_add_edge(clone->nodes->pdata[((const GraphNode *)dependencies->pdata[k])->index],
                           clone->nodes->pdata[i]);
    }
    return clone;
}

void graphs_refuse_handle(Call *call, const char *what)
{
    if (graphs_have_failed(call->runtime))
        call_refuse_quietly(call, CALL_INVALID_VALUE);
    else
        call_refuse_with(call, CALL_INVALID_VALUE,
                         call_finding(call, CAUSE_NO_SUCH_GRAPH, (Details){.names = {NULL, what}}));
}

void graphs_note_failure(Runtime *runtime)
{
    runtime->graphs->has_failed = TRUE;
}

gboolean graphs_have_failed(Runtime *runtime)
{
    return runtime->graphs->has_failed;
}

Graph *graph_find(Call *call, const void *handle)
{
    Graph *graph = g_hash_table_lookup(call->runtime->graphs->graphs, handle);
    if (graph == NULL)
        graphs_refuse_handle(call, "a graph");
    return graph;
}

GraphNode *graph_find_node(Call *call, const void *handle)
{
    GraphNode *node = g_hash_table_lookup(call->runtime->graphs->nodes, handle);
    if (node == NULL)
        graphs_refuse_handle(call, "a node");
    return node;
}

CallStatus graph_check_nodes(Call *call, const Graph *graph, void *const *handles, gsize count)
{
    if (handles == NULL && count > 0)
        return call_refuse(call, CALL_INVALID_VALUE, "its list of nodes is a null pointer");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (gsize i = 0; i < count; i++) {
        GraphNode *node = graph_find_node(call, handles[i]);
        if (node == NULL)
            return CALL_INVALID_VALUE;
        if (node->graph != graph)
            return call_refuse(call, CALL_INVALID_VALUE, "a node belongs to another graph");
        if (!g_hash_table_add(seen, node))
            return call_refuse(call, CALL_INVALID_VALUE, "it was given the same node twice");
    }
    return CALL_SUCCESS;
}

GraphNode *graph_add_node(Graph *graph, NodeTask *task, GraphNode *const *dependencies, gsize count)
{
    Graphs *graphs = graph->runtime->graphs;
    GraphNode *node = g_new(GraphNode, 1);
    *node = (GraphNode){
        graph, task, graph->nodes->len, g_ptr_array_new(), g_ptr_array_new(), ++graphs->last_id};
    g_ptr_array_add(graph->nodes, node);
    g_hash_table_add(graphs->nodes, node);
    graph->has_memory |= task->kind == NODE_ALLOCATE || task->kind == NODE_FREE;
    for (gsize i = 0; i < count; i++)
        graph_add_edge(dependencies[i], node);
    return node;
}

static gboolean has_value(gpointer key G_GNUC_UNUSED, gpointer value, gpointer wanted)
{
    return value == wanted;
}

void graph_remove_node(GraphNode *node)
{
    GPtrArray *nodes = node->graph->nodes;
    while (node->dependencies->len > 0)
        graph_remove_edge(node->dependencies->pdata[0], node);
    while (node->dependents->len > 0)
        graph_remove_edge(node, node->dependents->pdata[0]);
    g_hash_table_foreach_remove(node->graph->clones, has_value, node);
    for (guint i = node->index + 1; i < nodes->len; i++)
        ((GraphNode *)nodes->pdata[i])->index--;
    g_ptr_array_remove_index(nodes, node->index);
}

void graph_node_set_task(GraphNode *node, NodeTask *task)
{
    node_task_free(node->task);
    node->task = task;
}

gboolean graph_has_edge(const GraphNode *from, const GraphNode *to)
{
    return from->dependents->len < to->dependencies->len
               ? g_ptr_array_find(from->dependents, to, NULL)
               : g_ptr_array_find(to->dependencies, from, NULL);
}

void graph_add_edge(GraphNode *from, GraphNode *to)
{
    g_ptr_array_add(from->dependents, to);
    g_ptr_array_add(to->dependencies, from);
}

void graph_remove_edge(GraphNode *from, GraphNode *to)
{
    g_ptr_array_remove(from->dependents, to);
    g_ptr_array_remove(to->dependencies, from);
}

GraphNode *graph_find_clone(const Graph *clone, const GraphNode *original)
{
    GraphNode *found = g_hash_table_lookup(clone->clones, &original->id);
    for (guint i = 0; found == NULL && i < clone->nodes->len; i++) {
        const Graph *child = ((const GraphNode *)clone->nodes->pdata[i])->task->child;
        found = child != NULL ? graph_find_clone(child, original) : NULL;
    }
    return found;
}

GPtrArray *graph_sort(const Graph *graph)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_autoptr(GTree) ready = g_tree_new_with_data(compare_addresses, NULL);
    g_autofree guint *n_done = g_new0(guint, graph->nodes->len);
    for (guint i = 0; i < graph->nodes->len; i++)
        if (((const GraphNode *)graph->nodes->pdata[i])->dependencies->len == 0)
            g_tree_insert(ready, GUINT_TO_POINTER(i), graph->nodes->pdata[i]);
    for (GTreeNode *first; (first = g_tree_node_first(ready)) != NULL;) {
        GraphNode *node = g_tree_node_value(first);
        g_tree_remove(ready, GUINT_TO_POINTER(node->index));
        g_ptr_array_add(sorted, node);
        for (guint i = 0; i < node->dependents->len; i++) {
            GraphNode *next = node->dependents->pdata[i];
            if (++n_done[next->index] == next->dependencies->len)
                g_tree_insert(ready, GUINT_TO_POINTER(next->index), next);
        }
    }
    return sorted->len == graph->nodes->len ? g_steal_pointer(&sorted) : NULL;
}

static void append_dot(GString *text, const Graph *graph)
{
    g_string_append_printf(text, "subgraph cluster_%" G_GUINT64_FORMAT " {\n", graph->id);
    for (guint i = 0; i < graph->nodes->len; i++) {
        const GraphNode *node = graph->nodes->pdata[i];
        const Work *work = node_task_work(node->task);
        g_autofree char *name = g_strescape(work != NULL                ? work->name
                                            : node->task->child != NULL ? "child graph"
                                                                        : "empty",
                                            NULL);
        g_string_append_printf(text, "  n%" G_GUINT64_FORMAT " [label=\"%u\\n%s\"];\n", node->id, i,
                               name);
        for (guint k = 0; k < node->dependencies->len; k++)
            g_string_append_printf(text, "  n%" G_GUINT64_FORMAT " -> n%" G_GUINT64_FORMAT ";\n",
                                   ((const GraphNode *)node->dependencies->pdata[k])->id, node->id);
        if (node->task->child != NULL)
            append_dot(text, node->task->child);
    }
    g_string_append(text, "}\n");
}

char *graph_to_dot(const Graph *graph)
{
    GString *text = g_string_new("digraph dot {\n");
    append_dot(text, graph);
    return g_string_free(g_string_append(text, "}\n"), FALSE);
}

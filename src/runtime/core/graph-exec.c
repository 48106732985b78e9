#include "runtime/core/graph-exec.h"

#include "runtime/core/user-objects.h"

static gboolean has_cycle(const Graph *graph)
{
    g_autoptr(GPtrArray) sorted = graph_sort(graph);
    for (guint i = 0; sorted != NULL && i < sorted->len; i++) {
        const Graph *child = ((const GraphNode *)sorted->pdata[i])->task->child;
        if (child != NULL && has_cycle(child))
            return TRUE;
    }
    return sorted == NULL;
}

static gboolean is_made_from(gpointer exec, gpointer unused G_GNUC_UNUSED, gpointer graph)
{
    return ((const GraphExec *)exec)->source_id == ((const Graph *)graph)->id;
}

GraphExec *graph_exec_new(Call *call, const Graph *graph)
{
    Runtime *runtime = call->runtime;
    if (has_cycle(graph)) {
        call_refuse_with(call, CALL_INVALID_VALUE,
                         call_finding(call, CAUSE_GRAPH_HAS_CYCLE, (Details){0}));
        graphs_note_failure(runtime);
        return NULL;
    }
    if (graph->has_memory &&
        g_hash_table_find(runtime->graph_execs, is_made_from, (gpointer)graph) != NULL) {
        call_refuse(call, CALL_NOT_SUPPORTED,
                    "a graph that allocates or frees memory can have only one executable graph");
        return NULL;
    }
    GraphExec *exec = g_new(GraphExec, 1);
    *exec = (GraphExec){graph_clone(graph), graph->id};
    g_hash_table_add(runtime->graph_execs, exec);
    return exec;
}

void graph_exec_free(Runtime *runtime, GraphExec *exec)
{
    g_hash_table_remove(runtime->graph_execs, exec);
    graph_free(exec->graph);
    g_free(exec);
}

GraphExec *graph_exec_find(Call *call, const void *handle)
{
    GraphExec *exec = g_hash_table_lookup(call->runtime->graph_execs, handle);
    if (exec == NULL)
        graphs_refuse_handle(call, "an executable graph");
    return exec;
}

GraphNode *graph_exec_find_node(Call *call, const void *exec_handle, const void *node_handle)
{
    const GraphExec *exec = graph_exec_find(call, exec_handle);
    const GraphNode *original = exec != NULL ? graph_find_node(call, node_handle) : NULL;
    GraphNode *node = original != NULL ? graph_find_clone(exec->graph, original) : NULL;
    if (original != NULL && node == NULL)
        call_refuse(call, CALL_INVALID_VALUE,
                    "the node was not in the graph from which the executable graph was made");
    return node;
}

/* The pairs of nodes of two graphs of one size. */
typedef struct {
    const GraphNode **of_own, **of_other; /* the counterparts, by index */
    GPtrArray *unchecked;                 /* own nodes whose dependencies have no pairs yet */
} Pairing;

static gboolean pair_lists(Pairing *pairing, const GPtrArray *own, const GPtrArray *other)
{
    for (guint i = 0; own->len == other->len && i < own->len; i++) {
        const GraphNode *a = own->pdata[i], *b = other->pdata[i];
        if (pairing->of_own[a->index] == b)
            continue;
        if (pairing->of_own[a->index] != NULL || pairing->of_other[b->index] != NULL)
            return FALSE;
        pairing->of_own[a->index] = b;
        pairing->of_other[b->index] = a;
        g_ptr_array_add(pairing->unchecked, own->pdata[i]);
    }
    return own->len == other->len;
}

static GPtrArray *list_leaves(const Graph *graph)
{
    GPtrArray *leaves = g_ptr_array_new();
    for (guint i = 0; i < graph->nodes->len; i++)
        if (((const GraphNode *)graph->nodes->pdata[i])->dependents->len == 0)
            g_ptr_array_add(leaves, graph->nodes->pdata[i]);
    return leaves;
}

/* As the programming guide says: the leaves in their order, and then the dependencies of each pair
 * in theirs. Gives the counterpart of each node of `own`, or NULL if the edges differ. */
static const GraphNode **pair_nodes(const Graph *own, const Graph *other)
{
    if (own->nodes->len != other->nodes->len)
        return NULL;
    g_autofree const GraphNode **of_own = g_new0(const GraphNode *, own->nodes->len + 1);
    g_autofree const GraphNode **of_other = g_new0(const GraphNode *, own->nodes->len + 1);
    g_autoptr(GPtrArray) unchecked = g_ptr_array_new();
    g_autoptr(GPtrArray) own_leaves = list_leaves(own), other_leaves = list_leaves(other);
    Pairing pairing = {of_own, of_other, unchecked};
    gboolean is_same = pair_lists(&pairing, own_leaves, other_leaves);
    for (guint i = 0; is_same && i < unchecked->len; i++) {
        const GraphNode *node = unchecked->pdata[i];
        is_same = pair_lists(&pairing, node->dependencies, of_own[node->index]->dependencies);
    }
    return is_same && unchecked->len == own->nodes->len ? g_steal_pointer(&of_own) : NULL;
}

static const GraphNode *find_other_edges(const Graph *own, const Graph *graph)
{
    for (guint i = 0; own->nodes->len == graph->nodes->len && i < own->nodes->len; i++) {
        const GraphNode *a = own->nodes->pdata[i], *b = graph->nodes->pdata[i];
        if (a->dependencies->len != b->dependencies->len)
            return b;
    }
    return NULL;
}

static UpdateResult check_update(const Graph *own, const Graph *graph, const GraphNode **culprit)
{
    g_autofree const GraphNode **pairs = pair_nodes(own, graph);
    *culprit = pairs == NULL ? find_other_edges(own, graph) : NULL;
    for (guint i = 0; pairs != NULL && i < own->nodes->len; i++) {
        UpdateResult result =
            graph_check_task(((const GraphNode *)own->nodes->pdata[i])->task, pairs[i]->task);
        if (result != UPDATE_DONE) {
            *culprit = pairs[i];
            return result;
        }
    }
    return pairs != NULL ? UPDATE_DONE : UPDATE_OTHER_EDGES;
}

static guint sides_on_device(const Work *copy)
{
    guint sides = 0;
    for (guint i = 0; i < copy->spans->len; i++) {
        const Span *span = &g_array_index(copy->spans, Span, i);
        sides |= (guint)!span_is_on_host(span) << span->writes;
    }
    return sides;
}

UpdateResult graph_check_task(const NodeTask *old, const NodeTask *task)
{
    if (old->kind != task->kind)
        return UPDATE_OTHER_KIND;
    if (old->kind == NODE_COPY &&
        sides_on_device(node_task_work(old)) != sides_on_device(node_task_work(task)))
        return UPDATE_OTHER_MEMORY;
    return old->child != NULL ? check_update(old->child, task->child, &(const GraphNode *){NULL})
                              : UPDATE_DONE;
}

static void take_tasks(Graph *own, const Graph *graph)
{
    g_autofree const GraphNode **pairs = pair_nodes(own, graph);
    for (guint i = 0; i < own->nodes->len; i++) {
        GraphNode *node = own->nodes->pdata[i];
        if (node->task->child != NULL)
            take_tasks(node->task->child, pairs[i]->task->child);
        else
            graph_node_set_task(node, node_task_copy(pairs[i]->task));
    }
    GHashTable *old_objects = own->objects;
    own->objects = g_hash_table_new(NULL, NULL);
    user_objects_retain_all(own->objects, graph->objects);
    user_objects_release_all(own->runtime, old_objects);
}

UpdateResult graph_update(Call *call, Graph *own, const Graph *graph, const GraphNode **culprit)
{
    UpdateResult result = check_update(own, graph, culprit);
    if (result == UPDATE_DONE)
        take_tasks(own, graph);
    else
        call_refuse(call, CALL_GRAPH_UPDATE_FAILURE, "%s",
                    result == UPDATE_OTHER_EDGES  ? "the new graph has other nodes or edges"
                    : result == UPDATE_OTHER_KIND ? "a node of the new graph is of another kind"
                                                  : "a copy has a side in another kind of memory");
    return result;
}

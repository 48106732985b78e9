/* A launch queues a copy of each node's work, which follows only its dependencies. Two markers in
 * the program's stream come before and after all of them. So the search for a missing synchronise
 * also finds a missing edge. */
#include "runtime/core/graph-launch.h"

#include "base/words.h"
#include "runtime/core/capture.h"
#include "runtime/core/graph-order.h"
#include "runtime/core/streams.h"
#include "runtime/core/timers.h"
#include "runtime/core/transfer.h"
#include "runtime/core/user-objects.h"

/* The marker at the end, which keeps what the launch needs. */
typedef struct {
    Work work;
    GHashTable *objects; /* see user-objects.h */
    GraphOrder *order;   /* may be NULL */
} EndMarker;

/* `from` is the smaller number. */
typedef struct {
    guint from, to;
} Edge;

/* The graph and its children, as one list of steps. */
typedef struct {
    Call *call;
    EndMarker *end;
    GPtrArray *steps; /* Work */
    GArray *edges;    /* Edge, in the order of `to` */
} Plan;

static void clear_end(Work *work)
{
    EndMarker *end = (EndMarker *)work;
    user_objects_release_all(work->runtime, end->objects);
    g_clear_pointer(&end->order, graph_order_free);
}

static guint last_step(const Plan *plan)
{
    return plan->steps->len - 1;
}

/* Makes the last step follow that one. */
static void add_edge(Plan *plan, guint from)
{
    Edge edge = {from, last_step(plan)};
    g_array_append_val(plan->edges, edge);
}

/* With no `original`, it only marks a point. */
static void add_step(Plan *plan, Work *original, gboolean is_captured)
{
    Runtime *runtime = plan->call->runtime;
    Stream *stream = streams_of_graphs(runtime, original != NULL ? original->stream->context
                                                                 : context_current(runtime));
    Work *work =
        original != NULL ? work_copy(original) : work_new(plan->call, stream, sizeof *work, NULL);
    work->stream = stream;
    work->graph_run.is_captured = is_captured;
    g_ptr_array_add(plan->steps, work);
}

static void add_graph(Plan *plan, const Graph *graph, Work *end);

/* `ends` has the last step of each node so far. */
static void add_node(Plan *plan, const GraphNode *node, guint start, const guint *ends)
{
    const GPtrArray *works = node->task->works;
    guint count = node->is_disabled ? 0 : works->len;
    add_step(plan, count > 0 ? works->pdata[0] : NULL, node->graph->is_captured);
    if (node->dependencies->len == 0)
        add_edge(plan, start);
    for (guint i = 0; i < node->dependencies->len; i++)
        add_edge(plan, ends[((const GraphNode *)node->dependencies->pdata[i])->index]);
    for (guint i = 1; i < count; i++) {
        add_step(plan, works->pdata[i], node->graph->is_captured);
        add_edge(plan, last_step(plan) - 1);
    }
    if (node->task->child != NULL)
        add_graph(plan, node->task->child, NULL);
}

/* Its nodes follow the last step so far. Then comes `end`, or a marker, which follows them all. */
static void add_graph(Plan *plan, const Graph *graph, Work *end)
{
    g_autoptr(GPtrArray) sorted = graph_sort(graph);
    g_autofree guint *ends = g_new0(guint, sorted->len);
    guint start = last_step(plan);
    user_objects_retain_all(plan->end->objects, graph->objects);
    for (guint i = 0; i < sorted->len; i++) {
        const GraphNode *node = sorted->pdata[i];
        add_node(plan, node, start, ends);
        ends[node->index] = last_step(plan);
    }
    if (end != NULL)
        g_ptr_array_add(plan->steps, end);
    else
        add_step(plan, NULL, FALSE);
    add_edge(plan, start);
    for (guint i = 0; i < sorted->len; i++)
        if (((const GraphNode *)graph->nodes->pdata[i])->dependents->len == 0)
            add_edge(plan, ends[i]);
}

static gboolean is_one_chain(const Plan *plan)
{
    guint n_links = 0;
    for (guint i = 0; i < plan->edges->len; i++) {
        Edge edge = g_array_index(plan->edges, Edge, i);
        n_links += edge.from == n_links && edge.to == n_links + 1;
    }
    return n_links == last_step(plan);
}

/* NULL if the queue knows enough by itself. */
static GraphOrder *find_order(const Plan *plan)
{
    Runtime *runtime = plan->call->runtime;
    if (!runtime->settings.checks || plan->steps->len < QUEUE_DEPTH / 2 || is_one_chain(plan))
        return NULL;
    if (plan->steps->len > GRAPH_ORDER_MOST_STEPS) {
        send_note(runtime, "This graph is so large that a missing edge is found only between "
                           "nodes that were added at about the same time.");
        return NULL;
    }
    GraphOrder *order = graph_order_new(plan->steps->len);
    for (guint i = 0; i < plan->edges->len; i++) {
        Edge edge = g_array_index(plan->edges, Edge, i);
        graph_order_add_edge(order, edge.from, edge.to);
    }
    graph_order_finish(order);
    return order;
}

/* Gives the serial of the last copy to pageable memory, or 0. */
static guint64 queue_steps(const Plan *plan)
{
    g_autofree guint64 *serials = g_new0(guint64, plan->steps->len);
    const GraphOrder *order = plan->end->order;
    guint64 pageable = 0;
    for (guint step = 0, e = 0; step < plan->steps->len; step++) {
        Work *work = plan->steps->pdata[step];
        for (; e < plan->edges->len && g_array_index(plan->edges, Edge, e).to == step; e++)
            work_await(work, serials[g_array_index(plan->edges, Edge, e).from]);
        work->graph_run =
            (GraphRun){serials[0], work->graph_run.is_captured, order, step, plan->steps->len};
        serials[step] = queue_enter(plan->call, work);
        pageable = transfer_writes_pageable(work) ? serials[step] : pageable;
    }
    return pageable;
}

static CallStatus refuse_memory(Call *call, FindingCause cause, const Allocation *allocation)
{
    Finding *finding = call_finding(call, cause, (Details){0});
    finding->other = allocation->freed;
    return call_refuse_with(call, CALL_INVALID_VALUE, allocation_describe(allocation, finding));
}

static CallStatus check_memory(Call *call, const GraphExec *exec)
{
    g_autoptr(GHashTable) own = g_hash_table_new(NULL, NULL);
    for (guint i = 0; exec->graph->has_memory && i < exec->graph->nodes->len; i++) {
        const NodeTask *task = ((const GraphNode *)exec->graph->nodes->pdata[i])->task;
        if (task->kind != NODE_ALLOCATE && task->kind != NODE_FREE)
            continue;
        Allocation *allocation = node_task_allocation(task);
        if (task->kind == NODE_FREE && allocation->is_freed &&
            !g_hash_table_contains(own, allocation))
            return refuse_memory(call, CAUSE_FREED_TWICE, allocation);
        if (task->kind == NODE_ALLOCATE && !allocation->is_freed && !exec->frees_first)
            return refuse_memory(call, CAUSE_GRAPH_ALLOCATES_AGAIN, allocation);
        g_hash_table_add(own, allocation);
    }
    return CALL_SUCCESS;
}

CallStatus graph_launch(Call *call, Stream *stream, GraphExec *exec)
{
    TRY(capture_forbid(call, stream));
    TRY(check_memory(call, exec));
    guint count = exec->graph->nodes->len;
    call_record(call, 0, "a graph of %u node%s%s", count, plural(count), stream->suffix);

    /* Launches of one executable graph never overlap. */
    Work *start = work_new(call, stream, sizeof *start, NULL);
    work_await(start, exec->last_serial);
    EndMarker *end = work_new(call, stream, sizeof *end, NULL);
    end->objects = g_hash_table_new(NULL, NULL);
    end->work.clear = clear_end;
    g_autoptr(GPtrArray) steps = g_ptr_array_new();
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    g_ptr_array_add(steps, start);
    Plan plan = {call, end, steps, edges};
    add_graph(&plan, exec->graph, &end->work);
    end->order = find_order(&plan);

    guint64 pageable = queue_steps(&plan);
    exec->last_serial = end->work.serial;
    timers_note_launch(&end->work);
    return pageable != 0 ? queue_wait(call->runtime, pageable) : CALL_SUCCESS;
}

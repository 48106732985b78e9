/* A graph of work, and the edges that order it. The handle of a graph or a node is its address. */
#pragma once

#include "runtime/core/queue.h"

Graphs *graphs_new(void);

typedef struct Graph Graph;

/* What a node does. It never changes, apart from its child; a node gets a new one instead. */
typedef struct {
    NodeKind kind;
    GPtrArray *works;   /* Work, to be run one after another; most kinds have one */
    Graph *child;       /* its own; NULL unless it is NODE_CHILD */
    GBytes *parameters; /* as the program gave them, if the works cannot tell; or NULL */
} NodeTask;

typedef struct {
    Graph *graph;
    NodeTask *task;
    guint index; /* in the graph's list */
    GPtrArray *dependencies,
        *dependents; /* GraphNode, in the order in which the edges were added */
    guint64 id;      /* no other node has had it */
    gboolean is_disabled;
    Attributes *attributes; /* of a kernel; may be NULL */
} GraphNode;

struct Graph {
    Runtime *runtime;
    GPtrArray *nodes;     /* GraphNode, the oldest first */
    GHashTable *clones;   /* in a clone: its nodes, by the `id` of their originals */
    GHashTable *objects;  /* how many references it has to each UserObject */
    gboolean is_child;    /* a node owns it */
    gboolean has_memory;  /* it has a node that allocates or frees */
    gboolean is_captured; /* so its edges came from streams and events */
    gboolean is_being_captured;
    guint64 id;
};

NodeTask *node_task_new(NodeKind kind);
NodeTask *node_task_copy(const NodeTask *task);
void node_task_free(NodeTask *task);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(NodeTask, node_task_free)

/* The work that is given to the stream that this returns becomes part of the task, until the second
 * function is called. That frees the task, and gives NULL, unless `status` is success and the task
 * has work. */
Stream *node_task_begin(Call *call, NodeTask *task);
NodeTask *node_task_end(Call *call, NodeTask *task, CallStatus status);

/* The first Work of the task, or NULL. */
const Work *node_task_work(const NodeTask *task);

/* What a task of NODE_ALLOCATE or NODE_FREE allocates or frees. */
Allocation *node_task_allocation(const NodeTask *task);

Graph *graph_new(Runtime *runtime);
Graph *graph_clone(const Graph *graph);
void graph_free(Graph *graph);

/* These refuse the call, and give NULL, if the handle is not valid. */
Graph *graph_find(Call *call, const void *handle);
GraphNode *graph_find_node(Call *call, const void *handle);

/* Refuses the call, because it was given no valid handle of `what`, such as "a graph". */
void graphs_refuse_handle(Call *call, const char *what);

/* A graph could not be made, and that has been reported. So its handles are not reported too. */
void graphs_note_failure(Runtime *runtime);
gboolean graphs_have_failed(Runtime *runtime);

/* Refuses the call unless these are the handles of different nodes of the graph. */
CallStatus graph_check_nodes(Call *call, const Graph *graph, void *const *handles, gsize count);

/* Takes the task. */
GraphNode *graph_add_node(Graph *graph, NodeTask *task, GraphNode *const *dependencies,
                          gsize count);
void graph_remove_node(GraphNode *node);
void graph_node_set_task(GraphNode *node, NodeTask *task);

gboolean graph_has_edge(const GraphNode *from, const GraphNode *to);
void graph_add_edge(GraphNode *from, GraphNode *to);
void graph_remove_edge(GraphNode *from, GraphNode *to);

/* The node of `clone`, or of one of its children, that was made from `original`; or NULL. */
GraphNode *graph_find_clone(const Graph *clone, const GraphNode *original);

/* Its nodes, each after its dependencies and otherwise the oldest first. NULL if it has a cycle. */
GPtrArray *graph_sort(const Graph *graph);

/* In the language of Graphviz. The caller frees it. */
char *graph_to_dot(const Graph *graph);

/* Executable graphs: making one, and updating it. Its handle is its address. */
#pragma once

#include "runtime/core/graph.h"

typedef struct {
    Graph *graph;         /* its own clone */
    guint64 source_id;    /* of the graph that it was made from */
    guint64 flags;        /* for the program to read back */
    gboolean frees_first; /* a launch frees what the last one allocated and left */
    guint64 last_serial;  /* the end of its last launch */
} GraphExec;

/* Refuses the call, and gives NULL, if the graph cannot be run. */
GraphExec *graph_exec_new(Call *call, const Graph *graph);
void graph_exec_free(Runtime *runtime, GraphExec *exec);

/* These refuse the call, and give NULL, if a handle is not valid. The second gives the executable
 * graph's own copy of the node. */
GraphExec *graph_exec_find(Call *call, const void *handle);
GraphNode *graph_exec_find_node(Call *call, const void *exec_handle, const void *node_handle);

/* They have the numbers of cudaGraphExecUpdateResult. */
typedef enum {
    UPDATE_DONE,
    UPDATE_OTHER_EDGES = 2,
    UPDATE_OTHER_KIND,
    UPDATE_OTHER_MEMORY = 5, /* a copy has a side in another kind of memory */
} UpdateResult;

/* Whether the task of a node in an executable graph may be replaced by `task`. */
UpdateResult graph_check_task(const NodeTask *old, const NodeTask *task);

/* Gives each node of `own` the task of its counterpart in `graph`, or refuses the call and changes
 * nothing. `*culprit` is then a node of `graph`, or NULL. */
UpdateResult graph_update(Call *call, Graph *own, const Graph *graph, const GraphNode **culprit);

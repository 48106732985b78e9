/* What the entry points for graphs share. */
#pragma once

#include "runtime/api/entry.h"
#include "runtime/core/graph-exec.h"
#include "runtime/core/kernel.h"

/* Each declares `name`, or refuses the call. */
#define FIND_HANDLE(Type, name, found) \
    Type *name = (found);              \
    if (name == NULL)                  \
    return cudaErrorInvalidValue
#define FIND_GRAPH(name, handle) FIND_HANDLE(Graph, name, graph_find(&call, handle))
#define FIND_NODE(name, handle) FIND_HANDLE(GraphNode, name, graph_find_node(&call, handle))
#define FIND_EXEC(name, handle) FIND_HANDLE(GraphExec, name, graph_exec_find(&call, handle))

/* Since CUDA 13, the calls that take edges also take their data. That can only let a kernel start
 * early, so the simulator treats every edge as an ordinary one. */
#if CUDART_VERSION >= 13000
#define IF_EDGE_DATA(...) __VA_ARGS__,
#else
#define IF_EDGE_DATA(...)
#endif
#define GIVEN_EDGE_DATA IF_EDGE_DATA(const cudaGraphEdgeData *edge_data G_GNUC_UNUSED)

/* Refuses the call, and gives NULL, unless the handle is that of a node of that kind. */
GraphNode *find_node_of_kind(Call *call, const void *handle, NodeKind kind);

/* All NULL unless the task launches one of the program's kernels. */
KernelCall node_kernel_call(const NodeTask *task);

/* A task for the same launch with these two attributes. It refuses the call, and gives NULL, if the
 * device would not accept that. */
NodeTask *regroup_blocks(Call *call, KernelCall old, gboolean is_cooperative, Dim3 cluster);

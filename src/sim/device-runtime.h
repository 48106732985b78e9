/* The CUDA runtime as one grid's threads see it: dynamic parallelism.
 *
 * A launch from a kernel is only queued here. CUDA does not promise that a child starts before its
 * parent ends, so simulation/children.c runs the children afterwards. */
#pragma once

#include "sim/run.h"

/* The arguments of a copy or a memset, which runs as a grid too. */
typedef struct {
    guint64 to, from; /* `from` is 0 for a memset */
    guint64 width, to_pitch, from_pitch, value;
} RowTransfer;

enum { TRANSFER_THREADS = 256 };

typedef struct {
    const KernelSignature *kernel; /* NULL for a RowTransfer */
    const char *name;
    Launch launch; /* it owns the parameters */
    Place place;
    guint64 block; /* that launched it */
    guint number;  /* among the work of its parent */
    gboolean is_tail;
    guint stream;
    GHashTable *awaited; /* a stream -> the work there that events put first: below this number */
} ChildGrid;

void child_grid_free(ChildGrid *child);

/* Whether streams and events order two children of one grid, neither of them a tail launch. */
gboolean child_grid_follows(const ChildGrid *later, const ChildGrid *earlier);

/* What all the grids that descend from one launch of the host share. */
typedef struct {
    /* Fails, with the reason, for a launch past the device's limits. */
    gboolean (*check_launch)(const KernelSignature *kernel, const Launch *launch, GError **error);
    guint n_grids;
    guint depth;     /* of the grid that is running; the host's is 0 */
    gsize n_pending; /* the waiting tail launches, and the other children that have not completed */
} Family;

DeviceRuntime *device_runtime_new(Family *family);
void device_runtime_free(DeviceRuntime *runtime);

/* ChildGrid, in the order of their numbers. The caller frees each. */
GPtrArray *device_runtime_take_children(DeviceRuntime *runtime);

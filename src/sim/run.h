/* One attempt at a launch on the simulator. */
#pragma once

#include <stdatomic.h>

#include "base/launch.h"
#include "base/properties.h"
#include "ptx/code.h"

typedef struct Op Op;
typedef struct Observer Observer;
typedef struct GridBarrier GridBarrier;
typedef struct DeviceRuntime DeviceRuntime;

/* The memory of one array or variable. */
typedef struct {
    MemorySpace space;
    const char *name; /* NULL for memory that the source does not name */
    guint32 bytes;
    Array *array;             /* global and constant memory */
    const Variable *variable; /* shared and local memory */
    guint32 offset;           /* in its block's shared memory, or its thread's frame */
    guint index;              /* among the run's regions */
    gboolean is_writable;     /* the caller has kept a copy of the array, or it needs none */
    gboolean is_watched;      /* observers are told of accesses to it */
    gboolean is_heap, is_freed;
    gboolean is_sparse;   /* the launch is likely to touch only a small part of it */
    guint64 shared_start; /* shared memory: its generic address in its own block */
} Region;

typedef enum {
    RUN_FINISHED,
    RUN_INTERRUPTED,
    RUN_OVER_LIMIT,
    RUN_OUT_OF_MEMORY,
    RUN_UNALIGNED_ROW, /* of a surface; the checkers need aligned accesses */
    RUN_SEEN_ENOUGH,   /* an observer does not need the rest of the launch */
    /* After these, undo the attempt and make another. */
    RUN_NEEDS_ORDER,  /* the order of blocks matters: run them on one thread */
    RUN_NEEDS_WRITE,  /* the kernel writes to `unexpected`, which is not writable */
    RUN_NEEDS_REPEAT, /* an observer has learnt something that it needs for the next attempt */
    RUN_HUNG,         /* it ended early, with a fault to say why */
} RunOutcome;

typedef struct {
    guint threads;
    guint64 schedule, budget, limit; /* see SimulationOptions */
    DeviceLimits limits;             /* run_new() fills in the defaults */
    gboolean (*wait_for_host)(void *host);
    void *host;
} RunSettings;

typedef struct Run {
    const KernelCode *code;
    const Launch *launch;
    RunSettings settings;
    GPtrArray *regions;    /* the shared variables, then the local ones, then the arrays */
    GHashTable *variables; /* symbol -> Array; the caller enters each that the code names */
    guint32 shared_bytes;
    guint32 n_threads, n_warps; /* of a block */
    guint64 n_blocks;
    Dim3 cluster; /* one block, unless the launch or the kernel gives a size */
    guint cluster_blocks;
    /* For a sample: if not 0, the indexes of clusters advance by this, modulo their number. */
    guint64 block_stride;
    guint n_workers;
    GPtrArray **observers; /* for each worker, the Observers that it calls; the run frees them */
    DeviceRuntime *device_runtime; /* the caller sets it if the code calls the runtime */
    guint64 first_rank; /* for a grid that a kernel launched: the blocks of the grids before it */

    _Atomic RunOutcome outcome;
    Region *_Atomic unexpected;
    GString *output;
    gboolean output_was_cut;
    gsize heap_bytes;
    gboolean trapped;
    gboolean has_waited_for_host; /* so it cannot be repeated */

    /* The remaining fields are private to the simulator. */
    Op *prologue, *ops;
    guint n_routes, n_region_caches;
    gboolean announces_collectives, announces_bad_values; /* some observer has that callback */
    guint max_depth;                                      /* for calls that were not inlined */
    Region **windows; /* a hash table, by the window of the address */
    guint window_mask;
    atomic_uint_fast64_t next_block, spent;
    struct AtomicLocks *locks;
    GridBarrier *grid_barrier; /* NULL unless the launch is cooperative */
} Run;

/* The properties of the device that the simulator models. */
const DeviceProperties *simulated_device(void);

/* Fails, with the line, if the kernel has a matrix instruction in a shape that the simulator does
 * not support, or if CUDALEARN_VECTORS names a set that the processor lacks. */
gboolean run_accepts(const KernelCode *code, GError **error);

/* Fails if the launch's clusters have more shared variables than there are addresses for. */
gboolean run_accepts_cluster(const KernelCode *code, const Launch *launch, GError **error);

/* Whether it has a loop that may wait for another block, or the host, to write memory. */
gboolean code_may_poll(const KernelCode *code);

Run *run_new(const KernelCode *code, const Launch *launch, RunSettings settings);
void run_free(Run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Run, run_free)

/* Makes an array reachable. */
Region *run_add_array(Run *run, Array *array, MemorySpace space);
Region *run_add_heap_block(Run *run, Array *array);

/* The region of the array whose window holds `address`, or NULL. */
static inline Region *run_find_array(const Run *run, guint64 address)
{
    for (guint64 slot = address_window(address);; slot++) {
        Region *region = run->windows[slot & run->window_mask];
        if (region == NULL || array_owns_address(region->array, address))
            return region;
    }
}

/* The bits of a VALUE_CONSTANT, VALUE_PARAMETER or VALUE_ADDRESS. */
guint64 run_fixed_bits(const Run *run, const Value *value);

/* Blocks run a cluster at a time. With no sample or shuffle, the clusters are in the grid's order.
 */
Dim3 run_count_clusters(const Run *run);
guint64 run_cluster_of(const Run *run, guint64 block);
guint64 run_block_in_cluster(const Run *run, guint64 cluster, guint rank);

/* Orders the blocks so that any consecutive ones are spread over the grid, for a sample. */
void run_spread_blocks(Run *run);

RunOutcome run_execute(Run *run);

/* Asks every worker to stop. If this is called several times, the first reason is kept. */
void run_stop(Run *run, RunOutcome reason);

static inline gboolean run_is_stopped(const Run *run)
{
    return atomic_load_explicit(&run->outcome, memory_order_relaxed) != RUN_FINISHED;
}

/* The pools that stream-ordered memory comes from. The simulator gives each allocation memory of
 * its own, so a pool only keeps the figures that a GPU's would. Its handle is its address. */
#pragma once

#include "runtime/core/call.h"

typedef struct {
    guint64 now, most;
} PoolFigure;

enum { N_REUSE_POLICIES = 3 };

struct Pool {
    Context *context;
    DeviceSet visible_to; /* peer access does not count for a pool's memory */
    guint64 most_bytes;   /* 0: no limit of its own */
    guint64 release_threshold;
    int reuse_policies[N_REUSE_POLICIES];
    PoolFigure used, reserved;
};

Pool *pool_new(Runtime *runtime, Context *context);

/* The struct stays, because the pool's allocations do. */
void pool_destroy(Runtime *runtime, Pool *pool);

/* Refuses the call, and gives NULL, if the handle is not that of a pool. */
Pool *pool_find(Call *call, const void *handle);

/* The device's pools: its default one, the one that cudaMallocAsync uses, and that of its graphs.
 */
Pool *pool_default(Runtime *runtime, Context *context);
Pool *pool_current(Runtime *runtime, Context *context);
Pool *pool_of_graphs(Runtime *runtime, Context *context);

gboolean pool_has_room(const Pool *pool, gsize bytes);
void pool_take(Pool *pool, gsize bytes);
void pool_give_back(Pool *pool, gsize bytes);

/* Releases what is not in use, but keeps at least that many bytes. */
void pool_trim(Pool *pool, guint64 kept_bytes);

/* The host has waited for the device, so each pool keeps no more than its release threshold. */
void pools_note_synchronise(Runtime *runtime);

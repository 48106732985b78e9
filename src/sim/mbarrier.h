/* An mbarrier is a barrier in shared memory. Each of its phases ends when enough threads have
 * arrived, and asynchronous copies have delivered all the bytes that were expected. */
#pragma once

#include "sim/machine.h"

/* Its 8 bytes, whose layout is opaque to kernels. */
typedef struct {
    gint64 pending : 21, expected : 21, bytes : 21;
    guint64 phase : 1;
} SharedBarrier;

G_STATIC_ASSERT(sizeof(SharedBarrier) == 8);

/* Counts arrivals and delivered bytes at the barrier at `address`. NULL after a fault. */
SharedBarrier *mbarrier_count(Warp *warp, const Op *op, guint lane, guint64 address,
                              gint64 arrivals, gint64 bytes);

/* async.c: a thread has passed a wait on the barrier, so the copies of cp.async that its finished
 * phases tracked count as awaited. */
void async_copies_retire(Block *block, const SharedBarrier *barrier);

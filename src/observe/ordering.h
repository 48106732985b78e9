/* Happens-before, as one resident block sees it. Each warp has a clock that ticks when it
 * synchronises, and an access is stamped with its thread and that clock. Threads are numbered
 * through the grid, with each block padded to whole warps. */
#pragma once

#include "observe/knowledge.h"
#include "sim/observer.h"

typedef struct {
    guint64 clock;
    guint64 synced;    /* what any lane did before this is over for all: __syncwarp() */
    guint64 exchanged; /* the same for reads alone: a value that was shuffled has been read */
    guint64 (*pairs)[2][WARP_SIZE]; /* those two from lane to lane, once part of the warp has met */
} WarpClocks;

typedef struct {
    Knowledge *acquired; /* through atomics and flags that it read */
    Knowledge *released; /* what its atomics and flags pass on: all before its last fence */
} ThreadKnowledge;

typedef struct {
    KnowledgeStore *store;
    guint32 first_thread, n_threads;
    guint64 barrier; /* what any thread of the block did before this is over for all */
    WarpClocks warps[WARP_SIZE];
    ThreadKnowledge *threads; /* NULL until one knows anything */
    ThreadKnowledge common;   /* what a barrier has spread to all */
    GHashTable *flags;        /* place in shared memory -> the Knowledge released there */
} Ordering;

void ordering_start(Ordering *ordering, KnowledgeStore *store, const Block *block);
void ordering_clear(Ordering *ordering);

void ordering_barrier(Ordering *ordering, guint32 warps);
void ordering_meeting(Ordering *ordering, const Warp *warp, const Meeting *meeting);
void ordering_fence(Ordering *ordering, const Warp *warp, guint32 lanes, gboolean within_block);

static inline gboolean ordering_has_fenced(const Ordering *ordering, guint32 self)
{
    return ordering->common.released != NULL ||
           (ordering->threads != NULL && ordering->threads[self].released != NULL);
}

/* For an atomic or volatile access, after it has been checked. `global_flags` is the worker's. */
void ordering_communicate(Ordering *ordering, GHashTable *global_flags, const Warp *warp,
                          const Access *access);

/* Whether barriers alone put what `thread` did at `clock` before what `self`, of this block, does
 * now. */
static inline gboolean ordering_by_barrier(const Ordering *ordering, guint32 self, guint32 thread,
                                           guint64 clock, gboolean was_read)
{
    guint32 other = thread - ordering->first_thread;
    if (other >= ordering->n_threads)
        return FALSE;
    if (clock < ordering->barrier || other == self)
        return TRUE;
    const WarpClocks *warp = &ordering->warps[self / WARP_SIZE];
    return other / WARP_SIZE == self / WARP_SIZE &&
           (clock < (was_read ? warp->exchanged : warp->synced) ||
            (warp->pairs != NULL &&
             clock < warp->pairs[self % WARP_SIZE][was_read][other % WARP_SIZE]));
}

/* The same, by a chain of fences and atomics. */
gboolean ordering_by_chain(Ordering *ordering, guint32 self, guint32 thread, guint64 clock);

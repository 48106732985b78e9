/* Happens-before, as one resident block sees it. Each warp has a clock that ticks when it
 * synchronises, and an access is stamped with its thread and that clock. Threads are numbered
 * through the grid, with each block padded to whole warps. */
#pragma once

#include "races/knowledge.h"
#include "races/sites.h"
#include "sim/observer.h"

typedef struct {
    guint64 clock;
    guint64 synced;    /* what any lane did before this is over for all: __syncwarp() */
    guint64 exchanged; /* the same for the reads that a shuffle or a vote had to wait for */
    guint64 (*pairs)[2][WARP_SIZE]; /* those two from lane to lane, once part of the warp has met */
} WarpClocks;

/* The first levels are those of Handover: what the thread has observed in that way. A fence turns
 * what it has observed into what it has acquired. */
enum {
    LEVEL_ACQUIRED = HANDOVER_COUNT,
    LEVEL_NEAR, /* observed from its own block, so that a fence for the block acquires it */
    LEVEL_RELEASED_TO_BLOCK, /* what its atomics and flags pass on: all before its last fence */
    LEVEL_RELEASED_TO_GRID,
    LEVEL_COUNT
};

typedef struct {
    Knowledge at[LEVEL_COUNT];
} ThreadKnowledge;

typedef struct {
    KnowledgeStore *store;
    /* For each block: what it did before this clock is over, by a grid barrier. NULL before one. */
    const guint64 *grid_barrier;
    guint32 first_thread, n_threads;
    gboolean is_pipelined; /* its kernel has clusters or transfers; see SEARCH_NEWEST_FIRST */
    guint64 barrier;       /* what any thread of the block did before this is over for all */
    WarpClocks warps[WARP_SIZE];
    ThreadKnowledge *threads; /* NULL until one knows anything */
    ThreadKnowledge common;   /* what a barrier has spread to all */
    ThreadKnowledge *arrived; /* for each barrier, from the warps that did not wait; or NULL */
} Ordering;

void ordering_start(Ordering *ordering, KnowledgeStore *store, const Block *block);
void ordering_clear(Ordering *ordering);

ThreadKnowledge *ordering_thread(Ordering *ordering, guint32 thread);

void ordering_barrier(Ordering *ordering, guint32 warps);
void ordering_collective(Ordering *ordering, const Warp *warp, const Collective *collective);

/* A warp arrives at a barrier and goes on. Those that wait there learn what it did until now. */
void ordering_pass_barrier(Ordering *ordering, const Warp *warp, guint id);
void ordering_open_barrier(Ordering *ordering, guint id, guint32 waiting);

/* The barrier of a cluster: what the lanes that arrive pass on is added to `released`. Without
 * `releases`, that is only what their earlier fences released. */
void ordering_arrive_in_cluster(Ordering *ordering, const Warp *warp, gboolean releases,
                                Knowledge *released);

/* The lanes acquire `known`, or one more fact. */
void ordering_learn_all(Ordering *ordering, const Warp *warp, guint32 lanes, Knowledge known);
void ordering_learn(Ordering *ordering, const Warp *warp, guint32 lanes, Fact fact);

/* Those of `lanes` that have acquired the fact. `*is_forgotten` is set if some others may have. */
guint32 ordering_lanes_knowing(Ordering *ordering, const Warp *warp, guint32 lanes, Fact fact,
                               gboolean *is_forgotten);

/* What came before one moment of a thread, kept for later questions. These count a forgotten fact
 * as known. */
typedef struct {
    Knowledge pair[2];
    guint32 thread; /* in the grid */
    guint64 barrier, synced;
} OrderingView;

OrderingView ordering_view(const Ordering *ordering, guint32 self);
gboolean ordering_view_holds(Ordering *ordering, const OrderingView *view, Fact fact);
gboolean ordering_view_covers(Ordering *ordering, const OrderingView *view, guint32 thread,
                              guint64 clock);

/* The two halves of a fence. */
void ordering_acquire(Ordering *ordering, const Warp *warp, guint32 lanes, gboolean within_block);
void ordering_release(Ordering *ordering, const Warp *warp, guint32 lanes, gboolean within_block);

/* Whether barriers alone put what `thread` did at `clock` before what `self`, of this block, does
 * now. */
static inline gboolean ordering_by_barrier(const Ordering *ordering, guint32 self, guint32 thread,
                                           guint64 clock, gboolean was_exchanged)
{
    guint32 other = thread - ordering->first_thread;
    if (other >= ordering->n_threads)
        return ordering->grid_barrier != NULL &&
               clock < ordering->grid_barrier[thread / ordering->n_threads];
    if (clock < ordering->barrier || other == self)
        return TRUE;
    const WarpClocks *warp = &ordering->warps[self / WARP_SIZE];
    return other / WARP_SIZE == self / WARP_SIZE &&
           (clock < (was_exchanged ? warp->exchanged : warp->synced) ||
            (warp->pairs != NULL &&
             clock < warp->pairs[self % WARP_SIZE][was_exchanged][other % WARP_SIZE]));
}

/* Whether `self` knows that to be over, at a level up to LEVEL_ACQUIRED. */
Answer ordering_knows(Ordering *ordering, guint level, guint32 self, guint32 thread, guint64 clock);

#include "races/ordering.h"

#include <string.h>

void ordering_clear(Ordering *ordering)
{
    for (guint w = 0; w < ordering->n_threads / WARP_SIZE; w++) {
        g_free(ordering->warps[w].pairs);
        ordering->warps[w] = (WarpClocks){0};
    }
    g_clear_pointer(&ordering->threads, g_free);
    g_clear_pointer(&ordering->arrived, g_free);
}

void ordering_start(Ordering *ordering, KnowledgeStore *store, const Block *block)
{
    ordering_clear(ordering);
    ordering->store = store;
    ordering->grid_barrier = NULL;
    ordering->n_threads = block->worker->run->n_warps * WARP_SIZE;
    ordering->first_thread = (guint32)block->index * ordering->n_threads;
    ordering->barrier = 0;
    ordering->common = (ThreadKnowledge){0};
}

ThreadKnowledge *ordering_thread(Ordering *ordering, guint32 thread)
{
    if (ordering->threads == NULL)
        ordering->threads = g_new0(ThreadKnowledge, ordering->n_threads);
    return &ordering->threads[thread];
}

static void absorb(Ordering *ordering, ThreadKnowledge *into, const ThreadKnowledge *from)
{
    for (guint level = 0; level < LEVEL_COUNT; level++)
        if (from->at[level] != 0)
            into->at[level] = knowledge_join(ordering->store, into->at[level], from->at[level]);
}

static void pool(Ordering *ordering, ThreadKnowledge *pooled, guint warp, guint32 lanes)
{
    FOR_LANES_IN (lane, ordering->threads != NULL ? lanes : 0)
        absorb(ordering, pooled, &ordering->threads[warp * WARP_SIZE + lane]);
}

/* The lanes are among those that were pooled. They take the first `n_levels`. */
static void hand_out(Ordering *ordering, const ThreadKnowledge *pooled, guint n_levels, guint warp,
                     guint32 lanes)
{
    FOR_LANES_IN (lane, lanes)
        memcpy(ordering_thread(ordering, warp * WARP_SIZE + lane), pooled,
               n_levels * sizeof(Knowledge));
}

static void add_arrival(Ordering *ordering, ThreadKnowledge *pooled, guint warp)
{
    pool(ordering, pooled, warp, ALL_LANES);
    Fact fact = {ordering->first_thread + warp * WARP_SIZE, GROUP_WARP,
                 ++ordering->warps[warp].clock};
    pooled->at[LEVEL_ACQUIRED] = knowledge_add(ordering->store, pooled->at[LEVEL_ACQUIRED], fact);
}

/* A named barrier, for some warps alone. */
static void partial_barrier(Ordering *ordering, guint32 warps, ThreadKnowledge pooled)
{
    FOR_LANES_IN (w, warps)
        add_arrival(ordering, &pooled, w);
    FOR_LANES_IN (w, warps)
        hand_out(ordering, &pooled, LEVEL_COUNT, w, ALL_LANES);
}

void ordering_pass_barrier(Ordering *ordering, const Warp *warp, guint id)
{
    if (ordering->arrived == NULL)
        ordering->arrived = g_new0(ThreadKnowledge, BLOCK_BARRIERS);
    add_arrival(ordering, &ordering->arrived[id], warp->index);
}

void ordering_open_barrier(Ordering *ordering, guint id, guint32 waiting)
{
    partial_barrier(ordering, waiting, ordering->arrived[id]);
    ordering->arrived[id] = (ThreadKnowledge){0};
}

void ordering_barrier(Ordering *ordering, guint32 warps)
{
    guint n_warps = ordering->n_threads / WARP_SIZE;
    if ((guint)__builtin_popcount(warps) < n_warps) {
        partial_barrier(ordering, warps, (ThreadKnowledge){0});
        return;
    }
    for (guint w = 0; w < n_warps; w++) {
        ordering->barrier = MAX(ordering->barrier, ordering->warps[w].clock + 1);
        pool(ordering, &ordering->common, w, ALL_LANES);
    }
    for (guint w = 0; w < n_warps; w++)
        ordering->warps[w].clock = ordering->barrier;
    g_clear_pointer(&ordering->threads, g_free);
}

/* Each of the lanes learns of the others, and of all that they had learnt. */
static void meet_in_part(WarpClocks *clocks, guint32 lanes, gboolean orders_writes)
{
    if (clocks->pairs == NULL)
        clocks->pairs = g_malloc0(WARP_SIZE * sizeof *clocks->pairs);
    for (int reads = orders_writes ? 0 : 1; reads < 2; reads++) {
        guint64 row[WARP_SIZE] = {0};
        FOR_LANES_IN (lane, lanes)
            FOR_LANES (other)
                row[other] = MAX(row[other], clocks->pairs[lane][reads][other]);
        FOR_LANES_IN (lane, lanes)
            row[lane] = clocks->clock;
        FOR_LANES_IN (lane, lanes)
            memcpy(clocks->pairs[lane][reads], row, sizeof row);
    }
}

void ordering_collective(Ordering *ordering, const Warp *warp, const Collective *collective)
{
    WarpClocks *clocks = &ordering->warps[warp->index];
    gboolean orders_writes = collective->opcode == OP_SYNCWARP;
    clocks->clock++;
    for (guint32 pending = collective->lanes, lanes; pending != 0; pending &= ~lanes) {
        guint leader = first_lane(pending);
        lanes = (collective->masks[leader] & pending) | 1u << leader;
        if (lanes != warp->live) {
            meet_in_part(clocks, lanes, orders_writes);
        } else {
            clocks->exchanged = clocks->clock;
            clocks->synced = orders_writes ? clocks->clock : clocks->synced;
        }
        if (ordering->threads == NULL)
            continue;
        /* A shuffle or a vote passes on what a lane has learnt, but is no fence for its writes. */
        ThreadKnowledge pooled = {0};
        pool(ordering, &pooled, warp->index, lanes);
        hand_out(ordering, &pooled, orders_writes ? LEVEL_COUNT : LEVEL_RELEASED_TO_BLOCK,
                 warp->index, lanes);
    }
}

void ordering_acquire(Ordering *ordering, const Warp *warp, guint32 lanes, gboolean within_block)
{
    KnowledgeStore *store = ordering->store;
    guint first = within_block ? LEVEL_NEAR : 0, end = within_block ? first + 1 : HANDOVER_COUNT;
    Knowledge common = 0;
    for (guint level = first; level < end; level++)
        common = knowledge_join(store, common, ordering->common.at[level]);
    FOR_LANES_IN (lane, common != 0 || ordering->threads != NULL ? lanes : 0) {
        Knowledge *own = ordering_thread(ordering, warp_thread(warp, lane))->at;
        own[LEVEL_ACQUIRED] = knowledge_join(store, own[LEVEL_ACQUIRED], common);
        for (guint level = first; level < end; level++) {
            own[LEVEL_ACQUIRED] = knowledge_join(store, own[LEVEL_ACQUIRED], own[level]);
            own[level] = 0;
        }
        own[LEVEL_NEAR] = 0;
    }
}

void ordering_release(Ordering *ordering, const Warp *warp, guint32 lanes, gboolean within_block)
{
    KnowledgeStore *store = ordering->store;
    WarpClocks *clocks = &ordering->warps[warp->index];
    guint32 first = ordering->first_thread + warp_thread(warp, 0);
    clocks->clock++;
    Knowledge shared =
        knowledge_add(store, ordering->common.at[LEVEL_ACQUIRED],
                      (Fact){ordering->first_thread, GROUP_BLOCK, ordering->barrier});
    shared = knowledge_add(store, shared, (Fact){first, GROUP_WARP, clocks->synced});
    FOR_LANES_IN (lane, lanes) {
        Knowledge *own = ordering_thread(ordering, warp_thread(warp, lane))->at;
        Knowledge released = knowledge_join(store, own[LEVEL_ACQUIRED], shared);
        for (guint other = 0; clocks->pairs != NULL && other < WARP_SIZE; other++)
            released =
                knowledge_add(store, released,
                              (Fact){first + other, GROUP_THREAD, clocks->pairs[lane][0][other]});
        released =
            knowledge_add(store, released, (Fact){first + lane, GROUP_THREAD, clocks->clock});
        own[LEVEL_RELEASED_TO_BLOCK] = released;
        if (!within_block)
            own[LEVEL_RELEASED_TO_GRID] = released;
    }
}

void ordering_arrive_in_cluster(Ordering *ordering, const Warp *warp, gboolean releases,
                                Knowledge *released)
{
    ThreadKnowledge pooled = ordering->common;
    guint level = LEVEL_RELEASED_TO_BLOCK;
    if (releases && warp->mask == warp->live) {
        level = LEVEL_ACQUIRED;
        add_arrival(ordering, &pooled, warp->index);
        pooled.at[level] =
            knowledge_add(ordering->store, pooled.at[level],
                          (Fact){ordering->first_thread, GROUP_BLOCK, ordering->barrier});
    } else {
        if (releases)
            ordering_release(ordering, warp, warp->mask, TRUE);
        pool(ordering, &pooled, warp->index, warp->mask);
    }
    *released = knowledge_join(ordering->store, *released, pooled.at[level]);
}

void ordering_learn_all(Ordering *ordering, const Warp *warp, guint32 lanes, Knowledge known)
{
    FOR_LANES_IN (lane, known != 0 ? lanes : 0) {
        Knowledge *own = &ordering_thread(ordering, warp_thread(warp, lane))->at[LEVEL_ACQUIRED];
        *own = knowledge_join(ordering->store, *own, known);
    }
}

void ordering_learn(Ordering *ordering, const Warp *warp, guint32 lanes, Fact fact)
{
    ordering_learn_all(ordering, warp, lanes, knowledge_add(ordering->store, 0, fact));
}

static void find_pair(const Ordering *ordering, guint level, guint32 self, Knowledge pair[2])
{
    pair[0] = ordering->common.at[level];
    pair[1] = ordering->threads != NULL ? ordering->threads[self].at[level] : 0;
}

guint32 ordering_lanes_knowing(Ordering *ordering, const Warp *warp, guint32 lanes, Fact fact,
                               gboolean *is_forgotten)
{
    guint32 knowing = 0;
    Knowledge pair[2], asked = G_MAXUINT64;
    Answer answer = ANSWER_NO;
    FOR_LANES_IN (lane, lanes) {
        find_pair(ordering, LEVEL_ACQUIRED, warp_thread(warp, lane), pair);
        if (pair[1] != asked)
            answer = knowledge_covers(ordering->store, SEARCH_NEWEST_FIRST, pair, &fact, 1);
        asked = pair[1];
        knowing |= (guint32)(answer == ANSWER_YES) << lane;
        *is_forgotten |= answer == ANSWER_FORGOTTEN;
    }
    return knowing;
}

static Answer covers_thread(Ordering *ordering, guint search, const Knowledge pair[2],
                            guint32 thread, guint64 clock)
{
    const Fact facts[] = {{thread, GROUP_THREAD, clock + 1},
                          {thread - thread % WARP_SIZE, GROUP_WARP, clock + 1},
                          {thread - thread % ordering->n_threads, GROUP_BLOCK, clock + 1}};
    return knowledge_covers(ordering->store, search, pair, facts, G_N_ELEMENTS(facts));
}

OrderingView ordering_view(const Ordering *ordering, guint32 self)
{
    OrderingView view = {.thread = ordering->first_thread + self,
                         .barrier = ordering->barrier,
                         .synced = ordering->warps[self / WARP_SIZE].synced};
    find_pair(ordering, LEVEL_ACQUIRED, self, view.pair);
    return view;
}

gboolean ordering_view_holds(Ordering *ordering, const OrderingView *view, Fact fact)
{
    return knowledge_covers(ordering->store, SEARCH_NEWEST_FIRST, view->pair, &fact, 1) !=
           ANSWER_NO;
}

gboolean ordering_view_covers(Ordering *ordering, const OrderingView *view, guint32 thread,
                              guint64 clock)
{
    return (thread - ordering->first_thread < ordering->n_threads && clock < view->barrier) ||
           (thread / WARP_SIZE == view->thread / WARP_SIZE && clock < view->synced) ||
           covers_thread(ordering, SEARCH_NEWEST_FIRST, view->pair, thread, clock) != ANSWER_NO;
}

Answer ordering_knows(Ordering *ordering, guint level, guint32 self, guint32 thread, guint64 clock)
{
    Knowledge pair[2];
    find_pair(ordering, level, self, pair);
    return covers_thread(
        ordering, level == LEVEL_ACQUIRED && ordering->is_pipelined ? SEARCH_NEWEST_FIRST : level,
        pair, thread, clock);
}

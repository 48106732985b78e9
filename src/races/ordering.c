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

Answer ordering_knows(Ordering *ordering, guint level, guint32 self, guint32 thread, guint64 clock)
{
    const Knowledge pair[] = {ordering->common.at[level],
                              ordering->threads != NULL ? ordering->threads[self].at[level] : 0};
    const Fact facts[] = {{thread, GROUP_THREAD, clock + 1},
                          {thread - thread % WARP_SIZE, GROUP_WARP, clock + 1},
                          {thread - thread % ordering->n_threads, GROUP_BLOCK, clock + 1}};
    return knowledge_covers(ordering->store, level, pair, facts, G_N_ELEMENTS(facts));
}

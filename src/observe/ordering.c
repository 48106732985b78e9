#include "observe/ordering.h"

#include <string.h>

void ordering_clear(Ordering *ordering)
{
    for (guint w = 0; w < ordering->n_threads / WARP_SIZE; w++) {
        g_free(ordering->warps[w].pairs);
        ordering->warps[w] = (WarpClocks){0};
    }
    g_clear_pointer(&ordering->threads, g_free);
    g_clear_pointer(&ordering->flags, g_hash_table_unref);
}

void ordering_start(Ordering *ordering, KnowledgeStore *store, const Block *block)
{
    ordering_clear(ordering);
    ordering->store = store;
    ordering->n_threads = block->worker->run->n_warps * WARP_SIZE;
    ordering->first_thread = (guint32)block->index * ordering->n_threads;
    ordering->barrier = 0;
    ordering->common = (ThreadKnowledge){0};
}

static ThreadKnowledge *knowledge_of(Ordering *ordering, guint32 thread)
{
    if (ordering->threads == NULL)
        ordering->threads = g_new0(ThreadKnowledge, ordering->n_threads);
    return &ordering->threads[thread];
}

static void absorb(Ordering *ordering, ThreadKnowledge *into, ThreadKnowledge from)
{
    into->acquired = knowledge_join(ordering->store, into->acquired, from.acquired);
    into->released = knowledge_join(ordering->store, into->released, from.released);
}

static void pool(Ordering *ordering, ThreadKnowledge *pooled, guint warp, guint32 lanes)
{
    FOR_LANES_IN (lane, ordering->threads != NULL ? lanes : 0)
        absorb(ordering, pooled, ordering->threads[warp * WARP_SIZE + lane]);
}

static void hand_out(Ordering *ordering, ThreadKnowledge pooled, guint warp, guint32 lanes)
{
    FOR_LANES_IN (lane, pooled.acquired != NULL || pooled.released != NULL ? lanes : 0)
        *knowledge_of(ordering, warp * WARP_SIZE + lane) = pooled;
}

/* A named barrier, for some warps alone. */
static void partial_barrier(Ordering *ordering, guint32 warps)
{
    ThreadKnowledge pooled = {0};
    FOR_LANES_IN (w, warps) {
        pool(ordering, &pooled, w, ALL_LANES);
        Fact fact = {ordering->first_thread + w * WARP_SIZE, GROUP_WARP, TRUE,
                     ++ordering->warps[w].clock};
        pooled.acquired = knowledge_add(ordering->store, pooled.acquired, fact);
    }
    FOR_LANES_IN (w, warps)
        hand_out(ordering, pooled, w, ALL_LANES);
}

void ordering_barrier(Ordering *ordering, guint32 warps)
{
    guint n_warps = ordering->n_threads / WARP_SIZE;
    if ((guint)__builtin_popcount(warps) < n_warps) {
        partial_barrier(ordering, warps);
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

void ordering_meeting(Ordering *ordering, const Warp *warp, const Meeting *meeting)
{
    WarpClocks *clocks = &ordering->warps[warp->index];
    gboolean orders_writes = meeting->opcode == OP_SYNCWARP;
    clocks->clock++;
    for (guint32 pending = meeting->lanes, lanes; pending != 0; pending &= ~lanes) {
        guint leader = first_lane(pending);
        lanes = (meeting->masks[leader] & pending) | 1u << leader;
        if (lanes != warp->live) {
            meet_in_part(clocks, lanes, orders_writes);
        } else {
            clocks->exchanged = clocks->clock;
            clocks->synced = orders_writes ? clocks->clock : clocks->synced;
        }
        ThreadKnowledge pooled = {0};
        pool(ordering, &pooled, warp->index, lanes);
        hand_out(ordering, pooled, warp->index, lanes);
    }
}

static Knowledge *all_acquired(Ordering *ordering, guint32 thread)
{
    return knowledge_join(ordering->store, ordering->common.acquired,
                          ordering->threads != NULL ? ordering->threads[thread].acquired : NULL);
}

void ordering_fence(Ordering *ordering, const Warp *warp, guint32 lanes, gboolean within_block)
{
    KnowledgeStore *store = ordering->store;
    WarpClocks *clocks = &ordering->warps[warp->index];
    guint32 first = ordering->first_thread + warp_thread(warp, 0);
    clocks->clock++;
    Knowledge *shared = knowledge_add(
        store, NULL, (Fact){ordering->first_thread, GROUP_BLOCK, within_block, ordering->barrier});
    shared = knowledge_add(store, shared, (Fact){first, GROUP_WARP, within_block, clocks->synced});
    FOR_LANES_IN (lane, lanes) {
        Knowledge *released =
            knowledge_join(store, all_acquired(ordering, warp_thread(warp, lane)), shared);
        for (guint other = 0; clocks->pairs != NULL && other < WARP_SIZE; other++)
            released = knowledge_add(
                store, released,
                (Fact){first + other, GROUP_THREAD, within_block, clocks->pairs[lane][0][other]});
        knowledge_of(ordering, warp_thread(warp, lane))->released = knowledge_add(
            store, released, (Fact){first + lane, GROUP_THREAD, within_block, clocks->clock});
    }
}

static gboolean has_own_fence(const Form *form)
{
    return form_has(form, MOD_RELEASE) || form_has(form, MOD_ACQ_REL) ||
           (form->opcode >= OP_CP_ARRIVE && form->opcode <= OP_MBARRIER_DROP);
}

/* A reader needs no fence of its own: NVIDIA's own last-block reduction has none. */
void ordering_communicate(Ordering *ordering, GHashTable *global_flags, const Warp *warp,
                          const Access *access)
{
    const Instruction *instruction = access->op->instruction;
    gboolean writes = access->kind != ACCESS_READ, reads = instruction->n_results > 0;
    gboolean is_shared = access->region->space == SPACE_SHARED;
    if (writes && has_own_fence(&instruction->form))
        ordering_fence(ordering, warp, access->lanes,
                       is_shared || form_has(&instruction->form, MOD_CTA));
    gboolean has_news = writes && (ordering->threads != NULL || ordering->common.released != NULL);
    if (is_shared && has_news && ordering->flags == NULL)
        ordering->flags = g_hash_table_new(NULL, NULL);
    GHashTable *flags = is_shared ? ordering->flags : global_flags;
    if (!has_news && (!reads || flags == NULL || g_hash_table_size(flags) == 0))
        return;

    FOR_LANES_IN (lane, access->lanes) {
        ThreadKnowledge *own = knowledge_of(ordering, warp_thread(warp, lane));
        gpointer place =
            GSIZE_TO_POINTER((gsize)access->region->index << 32 ^ access->offsets[lane] / 4);
        Knowledge *there = g_hash_table_lookup(flags, place);
        if (reads)
            own->acquired = knowledge_join(ordering->store, own->acquired, there);
        Knowledge *news =
            writes ? knowledge_join(ordering->store, ordering->common.released, own->released)
                   : NULL;
        if (news != NULL)
            g_hash_table_insert(flags, place, knowledge_join(ordering->store, there, news));
    }
}

gboolean ordering_by_chain(Ordering *ordering, guint32 self, guint32 thread, guint64 clock)
{
    Knowledge *known = all_acquired(ordering, self);
    if (known == NULL)
        return FALSE;
    guint32 block_start = thread - thread % ordering->n_threads;
    Fact facts[6];
    guint n_facts = 0;
    for (gboolean within_block = FALSE; within_block <= (block_start == ordering->first_thread);
         within_block++) {
        facts[n_facts++] = (Fact){thread, GROUP_THREAD, within_block, clock + 1};
        facts[n_facts++] = (Fact){thread - thread % WARP_SIZE, GROUP_WARP, within_block, clock + 1};
        facts[n_facts++] = (Fact){block_start, GROUP_BLOCK, within_block, clock + 1};
    }
    return knowledge_covers(ordering->store, known, facts, n_facts);
}

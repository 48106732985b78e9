#include "estimate/phases.h"

/* A barrier's name is the offset of an mbarrier, or one of these. */
enum { CLUSTER_BARRIER = 1 << 24, FIRST_BLOCK_BARRIER };

typedef struct {
    BlockTrace *trace;
    GHashTable *numbers; /* a barrier's name and how often it has ended -> the phase's number */
    guint32 arrived[BLOCK_BARRIERS], ended[BLOCK_BARRIERS];
    /* For each warp: its request that waits at an mbarrier, plus one, and the phase of its last
     * arrival at the cluster's barrier. */
    guint32 waits[WARP_SIZE], cluster_phases[WARP_SIZE];
} BlockPhases;

struct PhaseRecorder {
    GArray *blocks;    /* BlockPhases, by slot */
    GHashTable *ended; /* an mbarrier's bytes -> how many of its phases have ended */
};

static void clear_block(gpointer block)
{
    g_clear_pointer(&((BlockPhases *)block)->numbers, g_hash_table_unref);
}

PhaseRecorder *phase_recorder_new(void)
{
    PhaseRecorder *recorder = g_new(PhaseRecorder, 1);
    *recorder = (PhaseRecorder){g_array_new(FALSE, TRUE, sizeof(BlockPhases)),
                                g_hash_table_new(NULL, NULL)};
    g_array_set_clear_func(recorder->blocks, clear_block);
    return recorder;
}

void phase_recorder_free(PhaseRecorder *recorder)
{
    g_array_unref(recorder->blocks);
    g_hash_table_unref(recorder->ended);
    g_free(recorder);
}

static BlockPhases *phases_of(const PhaseRecorder *recorder, const Block *block)
{
    return &g_array_index(recorder->blocks, BlockPhases, block->slot);
}

static gboolean is_in_block(gpointer barrier, gpointer count G_GNUC_UNUSED, gpointer data)
{
    const Block *block = data;
    return (guintptr)barrier - (guintptr)block->shared < block->worker->run->shared_bytes;
}

void phases_start_block(PhaseRecorder *recorder, const Block *block, BlockTrace *trace)
{
    if (recorder->blocks->len <= block->slot)
        g_array_set_size(recorder->blocks, block->slot + 1);
    clear_block(phases_of(recorder, block));
    *phases_of(recorder, block) =
        (BlockPhases){trace, g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    g_hash_table_foreach_remove(recorder->ended, is_in_block, (gpointer)block);
}

static guint32 find_phase(BlockPhases *block, guint32 barrier, guint32 ended)
{
    guint64 key = (guint64)barrier << 32 | ended * 0x9e3779b1u;
    guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(block->numbers, &key));
    if (number != 0)
        return number;
    number = g_array_set_size(block->trace->signals, block->trace->signals->len + 1)->len;
    g_hash_table_insert(block->numbers, g_memdup2(&key, sizeof key), GUINT_TO_POINTER(number));
    return number;
}

static void signal_phase(BlockPhases *block, guint32 barrier, guint32 ended, TracedRequest *request)
{
    if (request->phase != 0)
        return;
    request->phase = find_phase(block, barrier, ended);
    g_array_index(block->trace->signals, guint32, request->phase - 1)++;
}

static guint32 count_ended(const PhaseRecorder *recorder, const void *barrier)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(recorder->ended, barrier));
}

void phases_signal_mbarrier(PhaseRecorder *recorder, const Warp *warp, const Block *owner,
                            const void *barrier, TracedRequest *request)
{
    signal_phase(phases_of(recorder, warp->block), (guint32)((guint8 *)barrier - owner->shared),
                 count_ended(recorder, barrier), request);
}

static void arrive_in_block(BlockPhases *block, const Warp *warp, const Op *op,
                            TracedRequest *request)
{
    guint lane = first_lane(warp->mask), id = source_get(warp, op, 0, lane) % BLOCK_BARRIERS;
    signal_phase(block, FIRST_BLOCK_BARRIER + id, block->ended[id], request);
    block->arrived[id] += WARP_SIZE;
    if (block->arrived[id] >= source_get(warp, op, 1, lane)) {
        block->arrived[id] = 0;
        block->ended[id]++;
    }
}

void phases_step(PhaseRecorder *recorder, const Warp *warp, const Op *op, TracedRequest *request)
{
    BlockPhases *block = phases_of(recorder, warp->block);
    switch (op->instruction->form.opcode) {
    case OP_MBARRIER_TEST:
        block->waits[warp->index] = block->trace->warps[warp->index].requests->len;
        break;
    case OP_CLUSTER_ARRIVE:
        signal_phase(block, CLUSTER_BARRIER, (guint32)warp->block->cluster->phase, request);
        block->cluster_phases[warp->index] = request->phase;
        break;
    case OP_CLUSTER_WAIT:
        request->phase = block->cluster_phases[warp->index];
        break;
    case OP_BAR_SYNC:
    case OP_BAR_ARRIVE:
        arrive_in_block(block, warp, op, request);
        break;
    default:
        break;
    }
}

void phases_end(PhaseRecorder *recorder, const void *barrier)
{
    g_hash_table_insert(recorder->ended, (gpointer)barrier,
                        GUINT_TO_POINTER(count_ended(recorder, barrier) + 1));
}

void phases_pass(PhaseRecorder *recorder, const Warp *warp, const void *barrier)
{
    BlockPhases *block = phases_of(recorder, warp->block);
    guint32 wait = block->waits[warp->index], ended = count_ended(recorder, barrier);
    block->waits[warp->index] = 0;
    if (wait != 0 && ended != 0)
        g_array_index(block->trace->warps[warp->index].requests, TracedRequest, wait - 1).phase =
            find_phase(block, (guint32)((guint8 *)barrier - warp->block->shared), ended - 1);
}

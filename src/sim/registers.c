/* Makes a block's memory. A worker reuses it from block to block, so whatever depends only on the
 * launch and on the thread's place in its block is computed once, and starting a block is cheap. */
#include <string.h>

#include "base/pages.h"
#include "sim/endless.h"
#include "sim/memory.h"

static guint32 lanes_of_warp(const Run *run, guint index)
{
    guint32 n_lanes = MIN(run->n_threads - index * WARP_SIZE, WARP_SIZE);
    return ALL_LANES >> (WARP_SIZE - n_lanes);
}

static guint32 coordinate(Dim3 position, guint axis)
{
    return axis == 0 ? position.x : axis == 1 ? position.y : position.z;
}

static guint32 special_bits(const Warp *warp, Special special, guint lane)
{
    const Launch *launch = warp->run->launch;
    guint32 own = 1u << lane;
    switch (special) {
    case SPECIAL_TID_X:
    case SPECIAL_TID_Y:
    case SPECIAL_TID_Z:
        return coordinate(dim3_position(launch->block, warp_thread(warp, lane)),
                          special - SPECIAL_TID_X);
    case SPECIAL_LANE:
        return lane;
    case SPECIAL_WARP:
        return warp->index;
    case SPECIAL_LANES_EQ:
        return own;
    case SPECIAL_LANES_LT:
        return own - 1;
    case SPECIAL_LANES_LE:
        return own | (own - 1);
    case SPECIAL_LANES_GT:
        return ~(own | (own - 1));
    case SPECIAL_LANES_GE:
        return ~(own - 1);
    case SPECIAL_NTID_X:
    case SPECIAL_NTID_Y:
    case SPECIAL_NTID_Z:
        return coordinate(launch->block, special - SPECIAL_NTID_X);
    case SPECIAL_NCTAID_X:
    case SPECIAL_NCTAID_Y:
    case SPECIAL_NCTAID_Z:
        return coordinate(launch->grid, special - SPECIAL_NCTAID_X);
    case SPECIAL_NCLUSTERID_X:
    case SPECIAL_NCLUSTERID_Y:
    case SPECIAL_NCLUSTERID_Z:
        return coordinate(run_count_clusters(warp->run), special - SPECIAL_NCLUSTERID_X);
    case SPECIAL_CLUSTER_NCTAID_X:
    case SPECIAL_CLUSTER_NCTAID_Y:
    case SPECIAL_CLUSTER_NCTAID_Z:
        return coordinate(warp->run->cluster, special - SPECIAL_CLUSTER_NCTAID_X);
    case SPECIAL_CLUSTER_NCTARANK:
        return warp->run->cluster_blocks;
    case SPECIAL_IS_EXPLICIT_CLUSTER:
        return !dim3_is_zero(launch->cluster) || !dim3_is_zero(warp->run->code->cluster);
    case SPECIAL_NSMID:
        return simulated_device()->multiprocessors;
    case SPECIAL_NWARPID:
        return simulated_device()->threads_per_multiprocessor / WARP_SIZE;
    case SPECIAL_GRID_WORKSPACE: /* half of an address that is only compared with NULL */
        return launch->is_cooperative != FALSE;
    case SPECIAL_DYNAMIC_SHARED:
        return launch->shared_bytes;
    default:
        return warp->run->shared_bytes;
    }
}

static void set_fixed_values(Warp *warp)
{
    const KernelCode *code = warp->run->code;
    for (ValueId id = 1; id < code->values->len; id++) {
        const Value *value = code_value(code, id);
        if (!value->is_used || value->kind < VALUE_SPECIAL || value->kind == VALUE_DERIVED)
            continue;
        guint64 bits = run_fixed_bits(warp->run, value);
        FOR_LANES (lane)
            lane_set(warp, id, lane,
                     value->kind == VALUE_SPECIAL ? special_bits(warp, bits, lane) : bits);
    }
    warp->mask = ALL_LANES;
    for (guint i = 0; i < code->prologue->len; i++)
        warp->run->prologue[i].run(&warp->run->prologue[i], warp, warp->registers);
}

static gsize local_bytes(const Run *run)
{
    return (gsize)WARP_SIZE * run->code->frame_bytes;
}

static gsize state_bytes(const Run *run)
{
    return run->code->state_end - run->code->state_start;
}

CallLevel *warp_level(Warp *warp, guint depth)
{
    while (warp->levels->len <= depth) {
        gsize saved_bytes = warp->levels->len > 0 ? state_bytes(warp->run) : 0;
        guint8 *memory = pages_new(local_bytes(warp->run) + saved_bytes);
        if (memory == NULL) {
            run_stop(warp->run, RUN_OUT_OF_MEMORY);
            return NULL;
        }
        CallLevel *level = g_new0(CallLevel, 1);
        level->local = memory;
        level->saved_registers = memory + local_bytes(warp->run);
        g_ptr_array_add(warp->levels, level);
    }
    return warp->levels->pdata[depth];
}

/* Each warp's registers, then its routes. An odd number of cache lines keeps the same register of
 * different warps out of the same cache set. */
static gsize warp_bytes(const Run *run)
{
    return round_up(run->code->register_bytes + run->n_routes * sizeof(Route), 64) | 64;
}

static gsize block_bytes(const Run *run)
{
    return round_up(run->shared_bytes, 64) + run->n_warps * warp_bytes(run);
}

Block *block_new(Worker *worker)
{
    Run *run = worker->run;
    guint8 *memory = pages_new(block_bytes(run));
    if (memory == NULL)
        return NULL;
    Block *block = g_new0(Block, 1);
    block->worker = worker;
    block->slot = worker->blocks->len;
    g_ptr_array_add(worker->blocks, block);
    block->shared = memory;
    block->warps = g_new0(Warp, run->n_warps);
    block->region_caches = g_new0(RegionCache, run->n_region_caches);
    for (guint i = 0; i < run->n_warps; i++) {
        Warp *warp = &block->warps[i];
        warp->registers = memory + round_up(run->shared_bytes, 64) + i * warp_bytes(run);
        warp->routes = (Route *)(warp->registers + run->code->register_bytes);
        warp->block = block;
        warp->run = run;
        warp->index = i;
        warp->levels = g_ptr_array_new();
        warp->iterations = g_malloc_n(run->code->counted_loops->len, sizeof *warp->iterations);
        set_fixed_values(warp);
    }
    return block;
}

void block_free(Block *block)
{
    const Run *run = block->worker->run;
    for (guint i = 0; i < run->n_warps; i++) {
        Warp *warp = &block->warps[i];
        for (guint depth = 0; depth < warp->levels->len; depth++) {
            CallLevel *level = warp->levels->pdata[depth];
            pages_free(level->local, local_bytes(run) + (depth > 0 ? state_bytes(run) : 0));
            g_free(level);
        }
        g_ptr_array_unref(warp->levels);
        g_free(warp->iterations);
        g_clear_pointer(&warp->copies, async_copies_free);
    }
    pages_free(block->shared, block_bytes(run));
    g_clear_pointer(&block->loop_check, loop_check_free);
    g_free(block->warps);
    g_free(block->region_caches);
    g_free(block);
}

static guint32 block_bits(const Block *block, Dim3 position, Special special)
{
    if (special <= SPECIAL_CTAID_Z)
        return coordinate(position, special - SPECIAL_CTAID_X);
    if (special == SPECIAL_SMID)
        return (guint32)(block->index % simulated_device()->multiprocessors);
    if (special == SPECIAL_CLUSTER_CTARANK)
        return block->cluster_rank;
    guint axis = (special - SPECIAL_CLUSTERID_X) % 3;
    guint32 at = coordinate(position, axis), size = coordinate(block->worker->run->cluster, axis);
    return special <= SPECIAL_CLUSTERID_Z ? at / size : at % size;
}

static void set_block_values(Block *block)
{
    const Run *run = block->worker->run;
    const GArray *ids = block->worker->block_values;
    Dim3 position = dim3_position(run->launch->grid, block->index);
    for (guint i = 0; i < ids->len; i++) {
        const Value *value = code_value(run->code, g_array_index(ids, ValueId, i));
        guint32 bits = block_bits(block, position, value->bits);
        for (guint w = 0; w < run->n_warps; w++) {
            guint32 *lanes = (guint32 *)(block->warps[w].registers + value->offset);
#pragma GCC unroll 8
            FOR_LANES (lane)
                lanes[lane] = bits;
        }
    }
}

/* Memory is cleared so that no result depends on which block a worker ran before. */
void block_start(Block *block, guint64 index, guint64 rank)
{
    const Run *run = block->worker->run;
    block->index = index;
    block->rank = rank;
    block->live_warps = block->ready_warps = ALL_LANES >> (WARP_SIZE - run->n_warps);
    block->is_stepped = run->settings.schedule != 0;
    block->state = BLOCK_RUNNING;
    block->spent = block->ticks = block->state_hash = block->idle_rounds = 0;
    block->finished_thread = 0;
    block->grid_arrivals = block->grid_phase = 0;
    block->loop_check_at = block->worker->has_stuck_block ? 0 : FIRST_LOOP_CHECK;
    memset(block->arrived, 0, sizeof block->arrived);
    memset(block->passing, 0, sizeof block->passing);
    memset(block->shared, 0, run->shared_bytes);
    set_block_values(block);
    const Op *end = run->ops + run->code->instructions->len;
    gboolean has_frames = run->code->frame_bytes > 0;
    for (guint i = 0; i < run->n_warps; i++) {
        Warp *warp = &block->warps[i];
        warp->live = warp->mask = lanes_of_warp(run, i);
        warp->inactive = warp->depth = warp->spins = warp->returned = 0;
        if (warp->iterations != NULL)
            memset(warp->iterations, 0, run->code->counted_loops->len * sizeof *warp->iterations);
        warp->cluster_arrived = warp->cluster_passed = warp->n_registers = 0;
        warp->product_groups = 0;
        warp->failed_test.op = NULL;
        warp->resume_at = run->ops;
        warp->next_path_at = end;
        g_clear_pointer(&warp->copies, async_copies_free);
        for (guint depth = 0; has_frames && depth < warp->levels->len; depth++)
            memset(((CallLevel *)warp->levels->pdata[depth])->local, 0, local_bytes(run));
    }
}

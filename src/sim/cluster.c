/* Thread block clusters: which blocks form one, their barrier, and the addresses of each other's
 * shared memory. */
#include "sim/memory.h"
#include "sim/waits.h"

Dim3 run_count_clusters(const Run *run)
{
    Dim3 grid = run->launch->grid, size = run->cluster;
    return (Dim3){grid.x / size.x, grid.y / size.y, grid.z / size.z};
}

guint64 run_block_in_cluster(const Run *run, guint64 cluster, guint rank)
{
    if (run->cluster_blocks == 1)
        return cluster;
    Dim3 grid = run->launch->grid, size = run->cluster;
    Dim3 outer = dim3_position(run_count_clusters(run), cluster), inner = dim3_position(size, rank);
    return ((guint64)(outer.z * size.z + inner.z) * grid.y + outer.y * size.y + inner.y) * grid.x +
           (guint64)outer.x * size.x + inner.x;
}

guint64 run_cluster_of(const Run *run, guint64 block)
{
    Dim3 at = dim3_position(run->launch->grid, block), size = run->cluster;
    Dim3 count = run_count_clusters(run);
    return ((guint64)(at.z / size.z) * count.y + at.y / size.y) * count.x + at.x / size.x;
}

/* A thread that has exited counts as arrived. */
static void open_if_complete(Block *block)
{
    Cluster *cluster = block->cluster;
    gboolean has_arrivals = FALSE;
    for (guint rank = 0; rank < cluster->n_blocks; rank++) {
        const Block *each = cluster->blocks[rank];
        FOR_LANES_IN (w, each->live_warps) {
            if (each->warps[w].live & ~each->warps[w].cluster_arrived)
                return;
            has_arrivals = TRUE;
        }
    }
    if (!has_arrivals)
        return;
    for (guint rank = 0; rank < cluster->n_blocks; rank++) {
        FOR_LANES_IN (w, cluster->blocks[rank]->live_warps) {
            Warp *warp = &cluster->blocks[rank]->warps[w];
            warp->cluster_passed = warp->cluster_arrived;
            warp->cluster_arrived = 0;
        }
    }
    cluster->phase++;
    block->worker->changes++;
    ANNOUNCE(block->worker, cluster_opened, cluster);
}

HANDLER(run_cluster_arrive)
{
    guint32 again = warp->mask & (warp->cluster_arrived | warp->cluster_passed);
    if (again != 0)
        warp_mistake(warp, op, again, CAUSE_CLUSTER_ARRIVES_TWICE, (Details){0});
    warp->cluster_arrived |= warp->mask;
    warp->cluster_passed &= ~warp->mask;
    warp->changes++;
    ANNOUNCE(warp->block->worker, cluster_arrived, warp, op);
    open_if_complete(warp->block);
    return warp_after_observers(warp, op);
}

gboolean cluster_try_wait(Warp *warp, const Op *op G_GNUC_UNUSED)
{
    if (warp->mask & warp->cluster_arrived)
        open_if_complete(warp->block);
    if (warp->mask & ~warp->cluster_passed)
        return FALSE;
    warp->cluster_passed &= ~warp->mask;
    ANNOUNCE(warp->block->worker, cluster_passed, warp);
    return TRUE;
}

/* The rank of the block that a shared address is in; `own` if it is not mapped. */
static guint rank_at(const Run *run, guint64 address, guint own)
{
    guint64 window = shared_variable_at(SHARED_BASE + (guint32)address);
    guint n_shared = run->code->shared->len;
    return window < n_shared || window >= MAX_SHARED_VARIABLES ? own : (guint)window / n_shared - 1;
}

guint64 cluster_map_address(const Run *run, guint64 address, guint rank, guint own)
{
    guint64 window = shared_variable_at(SHARED_BASE + (guint32)address);
    guint n_shared = run->code->shared->len;
    if (window >= (guint64)n_shared * (run->cluster_blocks + 1))
        return address;
    guint64 mapped = rank >= run->cluster_blocks ? NO_SUCH_BLOCK_WINDOW
                     : rank == own               ? window % n_shared
                                   : window % n_shared + (guint64)(rank + 1) * n_shared;
    return address + ((mapped - window) << SHARED_WINDOW_BITS);
}

Target memory_target_in_cluster(Warp *warp, guint64 address)
{
    const Run *run = warp->run;
    guint64 window = shared_variable_at(address);
    guint n_shared = run->code->shared->len;
    if (run->cluster_blocks == 1 || window >= (guint64)n_shared * (run->cluster_blocks + 1))
        return (Target){0};
    Block *owner = warp->block->cluster->blocks[window / n_shared - 1];
    Region *region = run->regions->pdata[window % n_shared];
    return (Target){region, owner->shared + region->offset, 0,
                    region->shared_start + ((window - region->index) << SHARED_WINDOW_BITS),
                    owner != warp->block ? owner : NULL};
}

/* The linker adds the block's own rank as the last source of these two. */
HANDLER(run_map_address)
{
    gboolean is_generic = !form_has(&op->instruction->form, MOD_SHARED);
    FOR_LANES_IN (lane, warp->mask) {
        guint64 address = source_get(warp, op, 0, lane);
        if (!is_generic || address_tag(address) == ADDRESS_SHARED)
            address = cluster_map_address(warp->run, address, (guint)source_get(warp, op, 1, lane),
                                          (guint)source_get(warp, op, 2, lane));
        lane_set(warp, op->instruction->results[0], lane, address);
    }
    return op + 1;
}

HANDLER(run_get_rank)
{
    FOR_LANES_IN (lane, warp->mask)
        lane_set(warp, op->instruction->results[0], lane,
                 rank_at(warp->run, source_get(warp, op, 0, lane),
                         (guint)source_get(warp, op, 1, lane)));
    return op + 1;
}

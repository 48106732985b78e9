#include "races/remote-access.h"

#include "observe/naming.h"

typedef struct {
    const Warp *warp; /* NULL if it has made none */
    const Op *op;
    const Region *region;
    AccessKind kind;
    guint32 lanes, offset, size;
    guint64 phase; /* of the cluster's barrier: the first that the access comes before */
    guint64 clock;
    Fact end;
} Visit;

void remote_accesses_start(RemoteAccesses *accesses)
{
    accesses->phase = 0;
    if (accesses->visits != NULL)
        g_array_set_size(accesses->visits, 0);
}

void remote_accesses_clear(RemoteAccesses *accesses)
{
    g_clear_pointer(&accesses->visits, g_array_unref);
}

static void report_visit(Report *report, const Visit *visit, const Block *owner, FindingCause cause)
{
    const Warp *warp = visit->warp;
    Finding *finding =
        report_note(report, warp->block, warp->index, visit->lanes,
                    (Mistake){cause, visit->op->instruction->place, .region = visit->region});
    if (finding == NULL)
        return;
    finding->spot = spot_at(warp->run, visit->region, visit->offset, visit->size);
    finding->first.access = visit->kind;
    finding->details = (Details){{owner->cluster_rank}};
}

static gboolean has_started(const RemoteAccesses *own, const RemoteAccess *access)
{
    const Warp *warp = access->warp;
    guint32 first_thread = (guint32)access->access->remote->index * access->ordering->n_threads;
    return own->phase > 0 || warp->block->grid_phase > 0 ||
           ordering_knows(access->ordering, LEVEL_ACQUIRED,
                          warp_thread(warp, first_lane(access->access->lanes)), first_thread,
                          0) != ANSWER_NO;
}

void remote_accesses_note(const RemoteAccesses *own, RemoteAccesses *owner, RemoteAccess access)
{
    const Warp *warp = access.warp;
    const Access *bytes = access.access;
    Visit visit = {warp,
                   bytes->op,
                   bytes->region,
                   bytes->kind,
                   bytes->lanes,
                   bytes->offsets[first_lane(bytes->lanes)],
                   bytes->size,
                   warp->block->cluster->phase + 1 + ((warp->cluster_arrived & bytes->lanes) != 0),
                   access.ordering->warps[warp->index].clock,
                   access.end};
    if (!has_started(own, &access))
        report_visit(access.report, &visit, bytes->remote, CAUSE_BLOCK_NOT_STARTED);
    else if (bytes->remote->live_warps == 0)
        report_visit(access.report, &visit, bytes->remote, CAUSE_BLOCK_HAS_EXITED);
    /* The owner may wait for a flag. That passes on nothing about the write of the flag itself. */
    if (access.end.clock == 0 && bytes->op->instruction->strength != STRENGTH_PLAIN)
        return;
    if (owner->visits == NULL)
        owner->visits = g_array_new(FALSE, TRUE, sizeof(Visit));
    guint at = warp->block->cluster_rank * warp->run->n_warps + warp->index;
    if (owner->visits->len <= at)
        g_array_set_size(owner->visits, at + 1);
    g_array_index(owner->visits, Visit, at) = visit;
}

static gboolean is_over(const Visit *visit, Ordering *ordering, const OrderingView *at_exit)
{
    if (visit->end.clock != 0)
        return ordering_view_holds(ordering, at_exit, visit->end);
    FOR_LANES_IN (lane, visit->lanes)
        if (!ordering_view_covers(ordering, at_exit,
                                  (guint32)visit->warp->block->index * ordering->n_threads +
                                      warp_thread(visit->warp, lane),
                                  visit->clock))
            return FALSE;
    return TRUE;
}

void remote_accesses_finish(const RemoteAccesses *owner, const Block *block, Ordering *ordering,
                            Report *report)
{
    if (owner->visits == NULL || block->grid_phase > 0)
        return;
    /* The block's memory lasts until its last thread exits, so what any of them knows counts. */
    ordering_barrier(ordering, ALL_LANES);
    OrderingView at_exit = ordering_view(ordering, 0);
    for (guint i = 0; i < owner->visits->len; i++) {
        const Visit *visit = &g_array_index(owner->visits, Visit, i);
        if (visit->warp != NULL && visit->phase > owner->phase &&
            !is_over(visit, ordering, &at_exit))
            report_visit(report, visit, block, CAUSE_BLOCK_HAS_EXITED);
    }
}

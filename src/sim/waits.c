#include "sim/waits.h"

#include "sim/observer.h"

static gboolean try_wait(Warp *warp, const Op *op)
{
    switch (op->instruction->form.opcode) {
    case OP_MBARRIER_TEST:
        return mbarrier_try_wait(warp, op);
    case OP_CLUSTER_WAIT:
        return cluster_try_wait(warp, op);
    case OP_SETMAXNREG:
        return warpgroup_try_registers(warp, op);
    default:
        return warpgroup_try_wait(warp, op);
    }
}

static gboolean lanes_may_come(const Warp *warp, const Op *op)
{
    guint32 coming = warp->sleeping.lanes | warp->ready.lanes;
    for (guint i = 0; i < warp->parked.count; i++)
        coming |= warp->parked.paths[i].op != op ? warp->parked.paths[i].lanes : 0;
    return (coming & ~warp->regrouping) != 0;
}

static void park(Warp *warp, const Op *op)
{
    path_set_add(&warp->parked, (Path){op, warp->mask, warp->depth});
}

gboolean warp_parks_for_lanes(Warp *warp, const Op *op)
{
    if (LIKELY(warp->mask == warp->live) || (warp->sleeping.lanes | warp->parked.lanes) == 0)
        return FALSE;
    warp->regrouping |= warp->mask;
    park(warp, op);
    return TRUE;
}

HANDLER(run_wait)
{
    if (opcode_class(op->instruction->form.opcode) == CLASS_WARPGROUP &&
        warp_parks_for_lanes(warp, op))
        return warp_resume(warp);
    if (try_wait(warp, op))
        return warp_after_observers(warp, op);
    park(warp, op);
    return warp_resume(warp);
}

void warp_unpark(Warp *warp)
{
    PathSet *parked = &warp->parked;
    warp->fuel--;
    for (guint i = 0; i < parked->count;) {
        Path path = parked->paths[i];
        gboolean regroups = (path.lanes & warp->regrouping) != 0;
        warp->mask = path.lanes;
        warp->depth = path.depth;
        if (regroups ? lanes_may_come(warp, path.op) : !try_wait(warp, path.op)) {
            i++;
            continue;
        }
        path_set_add(&warp->ready, (Path){path.op + !regroups, path.lanes, path.depth});
        parked->lanes &= ~path.lanes;
        parked->count--;
        for (guint k = i; k < parked->count; k++)
            parked->paths[k] = parked->paths[k + 1];
    }
    warp->regrouping &= parked->lanes;
}

gboolean code_waits_only_in_cluster(const KernelCode *code)
{
    gboolean waits = FALSE;
    for (guint32 at = 0; at < code->instructions->len; at++) {
        const Instruction *instruction = code_instruction(code, at);
        Opcode opcode = instruction->form.opcode;
        if (opcode_class(opcode) == CLASS_GRID ||
            (opcode_is_access(opcode) && instruction->n_results > 0 &&
             instruction->strength != STRENGTH_PLAIN && !form_has(&instruction->form, MOD_SHARED)))
            return FALSE;
        waits |= opcode == OP_MBARRIER_TEST;
    }
    return waits;
}

gboolean cluster_only_tests_mbarriers(const Cluster *cluster)
{
    gboolean tests = FALSE;
    for (guint rank = 0; rank < cluster->n_blocks; rank++) {
        FOR_LANES_IN (w, cluster->blocks[rank]->live_warps) {
            const Warp *warp = &cluster->blocks[rank]->warps[w];
            if (warp->failed_test.op == NULL &&
                (warp->ready.count > 0 || warp->sleeping.count > 0 || warp->resume_at != NULL))
                return FALSE;
            tests |= warp->failed_test.op != NULL;
        }
    }
    return tests;
}

static gboolean report_parked(Warp *warp, OpcodeClass class)
{
    for (guint i = 0; i < warp->parked.count; i++) {
        Path path = warp->parked.paths[i];
        if (opcode_class(path.op->instruction->form.opcode) != class ||
            (path.lanes & warp->regrouping))
            continue;
        if (class == CLASS_WARPGROUP)
            warpgroup_report_wait(warp, path);
        else
            warp_mistake(warp, path.op, path.lanes, CAUSE_CLUSTER_BARRIER_NEVER_OPENS,
                         (Details){0});
        return TRUE;
    }
    return FALSE;
}

/* Each kind of wait is often the result of one that is listed before it. */
typedef enum { WAIT_FOR_BYTES, WAIT_OF_WARPGROUP, WAIT_FOR_ARRIVALS, WAIT_FOR_CLUSTER } WaitKind;

static gboolean report_wait(Warp *warp, WaitKind kind)
{
    if (kind == WAIT_FOR_BYTES || kind == WAIT_FOR_ARRIVALS)
        return mbarrier_report_wait(warp, kind == WAIT_FOR_BYTES);
    return report_parked(warp, kind == WAIT_OF_WARPGROUP ? CLASS_WARPGROUP : CLASS_CLUSTER);
}

gboolean cluster_report_waits(Block *block)
{
    const Cluster *cluster = block->cluster;
    for (WaitKind kind = WAIT_FOR_BYTES; kind <= WAIT_FOR_CLUSTER; kind++) {
        gboolean reported = FALSE;
        for (guint rank = 0; rank < cluster->n_blocks; rank++)
            FOR_LANES_IN (w, cluster->blocks[rank]->live_warps)
                reported |= report_wait(&cluster->blocks[rank]->warps[w], kind);
        if (reported)
            return TRUE;
    }
    return FALSE;
}

/* Calls that were not inlined. A routine has one set of registers, so each lane saves its own part
 * of them on entry and restores it on return. The lanes may have come through different calls. */
#include <string.h>

#include "sim/observer.h"

static const Routine *routine_at(const KernelCode *code, guint64 address)
{
    for (guint i = 1; i < code->routines->len; i++)
        if (g_array_index(code->routines, Routine, i).address == address)
            return &g_array_index(code->routines, Routine, i);
    return NULL;
}

static void copy_lanes(const KernelCode *code, const Routine *routine, guint32 lanes, guint8 *to,
                       const guint8 *from)
{
    for (guint i = 0; i < routine->saved->len; i++) {
        const Value *value = code_value(code, g_array_index(routine->saved, ValueId, i));
        guint32 *target = (guint32 *)(to + value->offset - code->state_start);
        const guint32 *source = (const guint32 *)(from + value->offset - code->state_start);
        if (value->width == WIDTH_PREDICATE) {
            *target = (*target & ~lanes) | (*source & lanes);
            continue;
        }
        gsize n_words = value->width == WIDTH_64 ? 2 : 1;
        FOR_LANES_IN (lane, lanes)
            memcpy(target + lane * n_words, source + lane * n_words, n_words * sizeof *target);
    }
}

static void enter(Warp *warp, const Op *op, const Routine *routine, guint32 lanes, CallLevel *level)
{
    const KernelCode *code = warp->run->code;
    copy_lanes(code, routine, lanes, level->saved_registers, warp->registers + code->state_start);
    FOR_LANES_IN (lane, lanes) {
        level->calls[lane] = op;
        level->routines[lane] = routine;
        lane_set(warp, routine->arguments, lane, source_get(warp, op, 1, lane));
        lane_set(warp, routine->frame, lane, local_frame(warp->depth + 1));
    }
    path_set_add(&warp->ready, (Path){warp->run->ops + routine->entry, lanes, warp->depth + 1});
}

static guint64 stack_after(const Warp *warp, const Op *call, guint lane)
{
    const CallLevel *level = warp->depth > 0 ? warp->levels->pdata[warp->depth] : NULL;
    return (guint64)call->instruction->stack_bytes + (level != NULL ? level->stack_bytes[lane] : 0);
}

/* Only the optimised build has frames like a GPU's. An H200 allowed about an eighth more stack than
 * the limit. An overflow ends the launch, as on a GPU, because every other thread would take as
 * long to get this deep. */
static gboolean overflows(Warp *warp, const Op *op)
{
    Run *run = warp->run;
    gsize limit = run->settings.limits.stack_bytes;
    guint32 lanes = 0;
    FOR_LANES_IN (lane, run->code->module->is_debug ? 0 : warp->mask)
        lanes |= (guint32)(stack_after(warp, op, lane) > limit + limit / 8) << lane;
    if (lanes == 0 && warp->depth < run->max_depth)
        return FALSE;
    warp_end_lanes(warp, (Fault){FAULT_STACK_OVERFLOW, op, lanes != 0 ? lanes : warp->mask,
                                 .amounts = {warp->depth + 1, lanes != 0 ? limit : 0}});
    run_stop(run, run->n_workers > 1 ? RUN_NEEDS_ORDER : RUN_HUNG);
    return TRUE;
}

HANDLER(run_call)
{
    enum { CALL_COST = 16 };
    warp->fuel -= CALL_COST;
    if (overflows(warp, op))
        return NULL;
    for (guint32 pending = warp->mask, lanes; pending != 0; pending &= ~lanes) {
        guint64 address = source_get(warp, op, 0, first_lane(pending));
        lanes = 0;
        FOR_LANES_IN (lane, pending)
            lanes |= (guint32)(source_get(warp, op, 0, lane) == address) << lane;
        const Routine *routine = routine_at(warp->run->code, address);
        if (routine == NULL) {
            warp_end_lanes(warp, (Fault){FAULT_BAD_CALL, op, lanes, .address = address});
            continue;
        }
        CallLevel *level = warp_level(warp, warp->depth + 1);
        if (level == NULL)
            return NULL;
        FOR_LANES_IN (lane, lanes)
            level->stack_bytes[lane] = (guint32)MIN(stack_after(warp, op, lane), G_MAXUINT32);
        enter(warp, op, routine, lanes, level);
    }
    warp->yields = warp->fuel <= 0;
    return warp_resume(warp);
}

HANDLER(run_return)
{
    const KernelCode *code = warp->run->code;
    const CallLevel *level = warp->levels->pdata[warp->depth];
    warp->fuel -= op->cost;
    copy_lanes(code, level->routines[first_lane(warp->mask)], warp->mask,
               registers + code->state_start, level->saved_registers);
    FOR_LANES_IN (lane, warp->mask)
        path_set_add(&warp->ready, (Path){level->calls[lane] + 1, 1u << lane, warp->depth - 1});
    return warp_resume(warp);
}

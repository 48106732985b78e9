/* Calls that were not inlined. A routine has one set of registers, so each lane saves its share of
 * them on the way in and restores it on the way out; lanes need not agree on how they got there. */
#include <string.h>

#include "sim/observer.h"

static const Routine *routine_at(const Program *program, guint64 address)
{
    for (guint i = 1; i < program->routines->len; i++)
        if (g_array_index(program->routines, Routine, i).address == address)
            return &g_array_index(program->routines, Routine, i);
    return NULL;
}

static void copy_lanes(const Program *program, const Routine *routine, guint32 lanes, guint8 *to,
                       const guint8 *from)
{
    for (guint i = 0; i < routine->saved->len; i++) {
        const Value *value = program_value(program, g_array_index(routine->saved, ValueId, i));
        guint32 *target = (guint32 *)(to + value->offset - program->state_start);
        const guint32 *source = (const guint32 *)(from + value->offset - program->state_start);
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
    const Program *program = warp->run->program;
    copy_lanes(program, routine, lanes, level->saved_registers,
               warp->registers + program->state_start);
    FOR_LANES_IN (lane, lanes) {
        level->calls[lane] = op;
        level->routines[lane] = routine;
        lane_set(warp, routine->arguments, lane, source_get(warp, op, 1, lane));
        lane_set(warp, routine->frame, lane, local_frame(warp->depth + 1));
    }
    path_set_add(&warp->ready, (Path){warp->run->ops + routine->entry, lanes, warp->depth + 1});
}

static void refuse(Warp *warp, const Op *op, FaultKind kind, guint32 lanes, guint64 address)
{
    warp_fault(warp, (Fault){kind, op, lanes, .address = address});
    warp->block->worker->trapped = TRUE;
    warp_exit_lanes(warp, lanes);
}

HANDLER(run_call)
{
    enum { CALL_COST = 16 };
    warp->fuel -= CALL_COST;
    for (guint32 pending = warp->mask, lanes; pending != 0; pending &= ~lanes) {
        guint64 address = source_get(warp, op, 0, first_lane(pending));
        lanes = 0;
        FOR_LANES_IN (lane, pending)
            lanes |= (guint32)(source_get(warp, op, 0, lane) == address) << lane;
        const Routine *routine = routine_at(warp->run->program, address);
        if (routine == NULL || warp->depth + 1 == MAX_CALL_DEPTH) {
            refuse(warp, op, routine == NULL ? FAULT_BAD_CALL : FAULT_STACK_OVERFLOW, lanes,
                   address);
            continue;
        }
        CallLevel *level = warp_level(warp, warp->depth + 1);
        if (level == NULL)
            return NULL;
        enter(warp, op, routine, lanes, level);
    }
    warp->yields = warp->fuel <= 0;
    return warp_resume(warp);
}

HANDLER(run_return)
{
    const Program *program = warp->run->program;
    const CallLevel *level = warp->levels->pdata[warp->depth];
    warp->fuel -= op->cost;
    copy_lanes(program, level->routines[first_lane(warp->mask)], warp->mask,
               registers + program->state_start, level->saved_registers);
    FOR_LANES_IN (lane, warp->mask)
        path_set_add(&warp->ready, (Path){level->calls[lane] + 1, 1u << lane, warp->depth - 1});
    return warp_resume(warp);
}

/* Atomic operations of every type. */
#include <string.h>

#include "base/spinlock.h"
#include "sim/eval.h"
#include "sim/memory.h"

guint64 atomic_combine(const Form *form, gboolean flushes, guint64 old, guint64 operand,
                       guint64 swap)
{
    Modifier operation = form_pick(form, MOD_AND, MOD_EXCH);
    PtxType type = form->types[0];
    if (operation == MOD_EXCH)
        return operand;
    if (operation == MOD_CAS)
        return old == (operand & type_mask(type)) ? swap : old;
    if (!type_is_float(type))
        return combine_integers(operation, type, old, operand);

    Form arithmetic = {.opcode = operation == MOD_MIN   ? OP_MIN
                                 : operation == MOD_MAX ? OP_MAX
                                                        : OP_ADD,
                       .types = {type}};
    if (type == TYPE_F32 && flushes)
        form_add(&arithmetic, MOD_FTZ);
    guint64 result;
    eval_float(&arithmetic, (guint64[]){old, operand, 0}, &result);
    return result;
}

static void update_lane(Warp *warp, const Access *access, guint lane)
{
    const Instruction *instruction = access->op->instruction;
    guint size = type_bits(instruction->form.types[0]) / 8;
    guint64 swap = source_get(warp, access->op, instruction->n_sources - 1, lane);
    guint8 *at = access_bytes(access, lane);
    for (guint k = 0; k < form_vector_length(&instruction->form); k++, at += size) {
        guint64 old = 0;
        memcpy(&old, at, size);
        /* The hardware adds floats in global memory with a unit that has no subnormal numbers. */
        guint64 new = atomic_combine(&instruction->form, access->region->space == SPACE_GLOBAL, old,
                                     source_get(warp, access->op, SOURCE_DATA + k, lane), swap);
        if (memcmp(at, &new, size) != 0) {
            memcpy(at, &new, size);
            warp->changes++;
            warp->spins = 0;
        }
        if (k < instruction->n_results)
            lane_set(warp, instruction->results[k], lane, old);
    }
}

HANDLER(run_atomic)
{
    Request request;
    request_init_for_op(&request, warp, op, ACCESS_ATOMIC);
    guint32 faulted = warp->mask;
    while (request_next(&request)) {
        guint8 order[WARP_SIZE] = {0};
        guint count = memory_lane_order(warp, request.access.lanes, order);
        atomic_bool *held = NULL;
        for (guint i = 0; i < count; i++) {
            spin_switch(&held, atomic_lock_at(warp->run, request.access.region,
                                              request.access.offsets[order[i]]));
            update_lane(warp, &request.access, order[i]);
        }
        spin_switch(&held, NULL);
        faulted &= ~request.access.lanes;
    }
    for (guint k = 0; k < op->instruction->n_results; k++)
        FOR_LANES_IN (lane, faulted)
            lane_set(warp, op->instruction->results[k], lane, 0);
    return warp_after_observers(warp, op);
}

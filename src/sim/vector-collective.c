/* Vector handlers for a warp primitive that all 32 lanes call together, naming all 32. */
#include "sim/observer.h"
#include "sim/vector-types.h"

INLINE guint32 *predicate_or_lanes(const Warp *warp, ValueId id)
{
    return (guint32 *)(warp->registers + code_value(warp->run->code, id)->offset);
}

INLINE gboolean is_whole(const Op *op, const Warp *warp)
{
    const Instruction *instruction = op->instruction;
    const U32 *masks =
        (const U32 *)predicate_or_lanes(warp, instruction->sources[instruction->n_sources - 1]);
    U32 missing = {0};
    FOR_VECTORS (i, U32)
        missing |= ~masks[i];
    return warp->mask == ALL_LANES && is_zero(missing) && !warp->is_single_stepping;
}

static const Op *announce(const Op *op, Warp *warp, const gint32 *from)
{
    Collective collective;
    collective.opcode = op->instruction->form.opcode;
    collective.lanes = ALL_LANES;
    collective.without_source = 0;
    FOR_LANES (lane) {
        collective.ops[lane] = op;
        collective.masks[lane] = ALL_LANES;
        collective.from[lane] = (guint8)from[lane];
    }
    ANNOUNCE(warp->block->worker, collective, warp, &collective);
    return warp_after_observers(warp, op);
}

INLINE const Op *finish(const Op *op, Warp *warp, const gint32 *from)
{
    return warp->run->announces_collectives ? announce(op, warp, from) : op + 1;
}

static HANDLER(shuffle_32)
{
    if (!is_whole(op, warp))
        return run_collective(op, warp, registers);
    Modifier mode = op->detail;
    S32 from[WARP_SIZE / LANES_IN(S32)];
    U32 values[WARP_SIZE / LANES_IN(U32)];
    guint32 in_range = 0;
    FOR_VECTORS (i, S32) {
        S32 lane = ((const S32 *)lane_numbers)[i], distance = REGISTER(S32, op->b)[i] & 31;
        S32 packed = REGISTER(S32, op->c)[i], segment = packed >> 8 & 31;
        S32 bound = (lane & segment) | (packed & 31 & ~segment);
        S32 source = mode == MOD_UP     ? lane - distance
                     : mode == MOD_DOWN ? lane + distance
                     : mode == MOD_BFLY ? lane ^ distance
                                        : (lane & segment) | (distance & ~segment);
        S32 fits = mode == MOD_UP ? source >= bound : source <= bound;
        from[i] = PICK(S32, fits, source, lane);
        values[i] = values_from(REGISTER(U32, op->a), from[i]);
        in_range |= gather_32(fits) << i * LANES_IN(S32);
    }
    FOR_VECTORS (i, U32)
        REGISTER(U32, op->d)[i] = values[i];
    if (op->instruction->n_results > 1)
        *predicate_or_lanes(warp, op->instruction->results[1]) = in_range;
    return finish(op, warp, (const gint32 *)from);
}

static HANDLER(vote)
{
    if (!is_whole(op, warp))
        return run_collective(op, warp, registers);
    guint32 true_lanes = *REGISTER(guint32, op->a);
    if (op->detail == MOD_BALLOT)
        FOR_VECTORS (i, U32)
            REGISTER(U32, op->d)[i] = (U32){0} + true_lanes;
    else
        *REGISTER(guint32, op->d) = (op->detail != MOD_ANY && true_lanes == ALL_LANES) ||
                                            (op->detail == MOD_ANY && true_lanes != 0) ||
                                            (op->detail == MOD_UNI && true_lanes == 0)
                                        ? ALL_LANES
                                        : 0;
    return finish(op, warp, (const gint32 *)lane_numbers);
}

static HANDLER(synchronise)
{
    return is_whole(op, warp) ? finish(op, warp, (const gint32 *)lane_numbers)
                              : run_collective(op, warp, registers);
}

Handler IN_VECTOR_SET(choose_collective)(Run *run G_GNUC_UNUSED, Op *op)
{
    const Form *form = &op->instruction->form;
    switch (form->opcode) {
    case OP_SHFL:
        op->detail = form_pick(form, MOD_UP, MOD_IDX);
        return shuffle_32;
    case OP_VOTE:
        op->detail = form_pick(form, MOD_ALL, MOD_BALLOT);
        return vote;
    case OP_SYNCWARP:
        return synchronise;
    default:
        return NULL;
    }
}

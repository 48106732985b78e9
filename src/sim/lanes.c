/* Runs any instruction that has a lane function, a lane at a time. */
#include "sim/eval.h"
#include "sim/observer.h"

enum { MAX_OPERANDS = 4 };

static const LaneFunction functions[OPCODE_COUNT] = {
#define LANE_OP(id, mnemonic, operands, types, modifiers, function) [OP_##id] = function,
#define WARP_OP(...)
#include "ptx/opcodes.def"
};

static void apply(LaneFunction function, const Op *op, Warp *warp)
{
    const Instruction *instruction = op->instruction;
    guint64 in[WARP_SIZE][MAX_OPERANDS] = {0}, out[WARP_SIZE][MAX_OPERANDS];
    for (guint k = 0; k < MIN(instruction->n_sources, MAX_OPERANDS); k++)
        FOR_LANES_IN (lane, warp->mask)
            in[lane][k] = source_get(warp, op, k, lane);

    /* The call through a pointer keeps the compiler from moving arithmetic across these. */
    Modifier rounding = form_pick(&instruction->form, MOD_RZ, MOD_RP);
    if (rounding != MOD_NONE)
        float_set_rounding(rounding);
    FOR_LANES_IN (lane, warp->mask) {
        out[lane][1] = 0;
        function(&instruction->form, in[lane], out[lane]);
    }
    if (rounding != MOD_NONE)
        float_set_rounding(MOD_RN);

    for (guint k = 0; k < MIN(instruction->n_results, MAX_OPERANDS); k++)
        FOR_LANES_IN (lane, warp->mask)
            lane_set(warp, instruction->results[k], lane, out[lane][k]);
}

HANDLER(run_lanes)
{
    apply(functions[op->instruction->form.opcode], op, warp);
    return op + 1;
}

HANDLER(run_divide)
{
    PtxType type = op->instruction->form.types[0];
    guint32 by_zero = 0;
    FOR_LANES_IN (lane, type_is_float(type) ? 0 : warp->mask)
        by_zero |= (guint32)(extend(source_get(warp, op, 1, lane), type) == 0) << lane;
    if (by_zero != 0)
        warp_fault(warp, (Fault){FAULT_DIVIDE_BY_ZERO, op, by_zero});
    apply(eval_divide, op, warp);
    return op + 1;
}

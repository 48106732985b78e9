/* Recognises grid.sync(). cooperative_groups makes it from an atomic and a polling loop on a word
 * that the driver supplies, and traps if there is no such word. Those three instructions become the
 * simulator's own barrier, which is faster and knows why a block waits. */
#include "ptx/lowering.h"

static gboolean is_in_header(const PtxStatement *statement, const char *ending)
{
    return statement != NULL && !statement->is_learners && statement->innermost.file != NULL &&
           g_str_has_suffix(statement->innermost.file, ending);
}

Opcode grid_barrier_opcode(const PtxStatement *statement, const PtxStatement *call)
{
    const Form *form = statement->form;
    if (form->opcode == OP_TRAP)
        return is_in_header(statement, "cooperative_groups.h") ||
                       is_in_header(call, "cooperative_groups.h")
                   ? OP_GRID_ARRIVE
                   : OP_UNKNOWN;
    if (!form_has(form, MOD_GPU) || !is_in_header(statement, "cooperative_groups/details/sync.h"))
        return OP_UNKNOWN;
    return form->opcode == OP_ATOM ? OP_GRID_ARRIVE
           : form->opcode == OP_LD ? OP_GRID_WAIT
                                   : OP_UNKNOWN;
}

gboolean lower_grid_barrier(Lowering *lowering, const PtxStatement *statement, Opcode opcode)
{
    guint n_results = statement->n_operands > 0;
    Instruction *instruction = linker_instruction(lowering->linker, opcode, TYPE_U32, n_results, 0);
    lowering_emit(lowering, instruction)->is_in_ptx = TRUE;
    if (n_results == 0)
        return TRUE;
    instruction->results[0] = lowering_result(lowering, &statement->operands[0], TYPE_U32);
    return instruction->results[0] != NO_VALUE;
}

/* Finds out how a kernel uses memory: which loops may wait for another thread, which pointers each
 * address comes from, and so which arrays will be written. */
#include "ptx/graph.h"

/* Gives whether any value gained an origin. */
static gboolean follow_origins(const KernelCode *code, const GArray *instructions)
{
    gboolean changed = FALSE;
    for (guint at = 0; at < instructions->len; at++) {
        const Instruction *instruction = &g_array_index(instructions, Instruction, at);
        for (guint r = 0;
             opcode_passes_values(instruction->form.opcode) && r < instruction->n_results; r++) {
            Value *result = code_value(code, instruction->results[r]);
            for (guint k = 0; result->width == WIDTH_64 && k < instruction->n_sources; k++) {
                guint64 added = code_value(code, instruction->sources[k])->origins;
                changed |= (added & ~result->origins) != 0;
                result->origins |= added;
            }
        }
    }
    return changed;
}

static void guess_written_arrays(KernelCode *code)
{
    guint n_pointers = 0;
    for (ValueId id = 1; id < code->values->len; id++)
        if (value_may_be_pointer(code_value(code, id)))
            code_value(code, id)->origins = (guint64)1 << n_pointers++ % 64;
    follow_origins(code, code->prologue);
    while (follow_origins(code, code->instructions)) {
    }

    guint64 written = 0;
    for (guint at = 0; at < code->instructions->len; at++) {
        const Instruction *instruction = code_instruction(code, at);
        if (opcode_writes_memory(instruction->form.opcode) ||
            (instruction->form.opcode == OP_CP_BULK &&
             form_has(&instruction->form, MOD_BULK_GROUP)))
            written |= code_value(code, instruction->sources[SOURCE_BASE])->origins;
    }
    for (ValueId id = 1; id < code->values->len; id++) {
        Value *value = code_value(code, id);
        value->is_stored_through = value_may_be_pointer(value) && (value->origins & written) != 0;
    }
}

static Strength strength_of(const Form *form)
{
    if (opcode_is_transfer(form->opcode))
        return STRENGTH_PLAIN;
    if (form->opcode == OP_ATOM || form->opcode == OP_RED ||
        (opcode_class(form->opcode) == CLASS_MBARRIER && form->opcode != OP_MBARRIER_INIT) ||
        form_pick(form, MOD_RELAXED, MOD_ACQ_REL) != MOD_NONE)
        return STRENGTH_ATOMIC;
    return form_has(form, MOD_VOLATILE) ? STRENGTH_VOLATILE : STRENGTH_PLAIN;
}

static gboolean may_poll(const Instruction *instruction)
{
    return instruction->form.opcode == OP_NANOSLEEP ||
           (instruction->n_results > 0 && instruction->strength != STRENGTH_PLAIN);
}

void code_find_memory_use(KernelCode *code)
{
    guess_written_arrays(code);
    gint64 last_poll = -1;
    for (guint at = 0; at < code->instructions->len; at++) {
        Instruction *instruction = code_instruction(code, at);
        instruction->strength = strength_of(&instruction->form);
        if (may_poll(instruction))
            last_poll = at;
        for (guint k = 0; k < instruction->n_targets; k++)
            instruction->polls |= instruction->targets[k] <= last_poll;
    }
}

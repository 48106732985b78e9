/* Turns a program's instructions into ops: each gets the fastest handler that fits it. */
#include "base/error.h"
#include "sim/vector.h"

static const Handler general_handlers[OPCODE_COUNT] = {
#define LANE_OP(id, ...) [OP_##id] = run_lanes,
#define WARP_OP(id, mnemonic, operands, types, modifiers, effect, handler) [OP_##id] = handler,
#include "ptx/opcodes.def"
};

gboolean run_accepts(const Program *program, GError **error)
{
    for (guint i = 0; i < program->instructions->len; i++) {
        const Instruction *instruction = program_instruction(program, i);
        const Form *form = &instruction->form;
        if (general_handlers[form->opcode] == run_matrix && !matrix_is_supported(instruction))
            return fail_at(error, ERROR_UNSUPPORTED, instruction->place,
                           "the simulator lacks this matrix instruction in the shape m%un%uk%u",
                           form->m, form->n, form->k);
    }
    return TRUE;
}

static const VectorSet *best_vectors(void)
{
    static const VectorSet sets[] = {
#ifdef __x86_64__
        {"avx512", choose_arithmetic_avx512, choose_memory_avx512},
        {"avx2", choose_arithmetic_avx2, choose_memory_avx2},
#endif
        {"baseline", choose_arithmetic_baseline, choose_memory_baseline},
        {"none", NULL, NULL},
    };
    gsize best = 0;
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        best = 2;
    else if (!__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512dq") ||
             !__builtin_cpu_supports("avx512bw"))
        best = 1;
#endif
    for (gsize i = best; i < G_N_ELEMENTS(sets); i++)
        if (g_strcmp0(g_getenv("CUDALEARN_VECTORS"), sets[i].name) == 0)
            return &sets[i];
    return &sets[best];
}

const char *simulated_vectors(void)
{
    return best_vectors()->name;
}

static guint32 offset_of(const Program *program, const ValueId *ids, guint count, guint position)
{
    return position < count ? program_value(program, ids[position])->offset : 0;
}

static void bind_one(Run *run, const VectorSet *vectors, const Instruction *instruction, Op *op)
{
    const Program *program = run->program;
    op->instruction = instruction;
    op->d = offset_of(program, instruction->results, instruction->n_results, 0);
    op->a = offset_of(program, instruction->sources, instruction->n_sources, 0);
    op->b = offset_of(program, instruction->sources, instruction->n_sources, 1);
    op->c = offset_of(program, instruction->sources, instruction->n_sources, 2);
    for (guint k = 0; k < instruction->n_results; k++)
        op->spares_lanes |=
            program_value(program, instruction->results[k])->is_scratch ? 0 : ALL_LANES;
    if (instruction->n_targets > 0) {
        op->taken = run->ops + instruction->targets[0];
        op->other = run->ops + instruction->targets[instruction->n_targets - 1];
        op->polls = instruction->polls;
        op->detail = instruction->n_sources;
    }

    /* Only the general handlers shuffle the order of lanes. */
    if (vectors->choose_arithmetic != NULL && !opcode_is_access(instruction->form.opcode))
        op->run = vectors->choose_arithmetic(run, op);
    else if (vectors->choose_memory != NULL && run->settings.schedule == 0)
        op->run = vectors->choose_memory(run, op);
    if (op->run == NULL)
        op->run = general_handlers[instruction->form.opcode];
}

static void bind_all(Run *run, const VectorSet *vectors, const GArray *instructions, Op *ops)
{
    guint32 cost = 0;
    for (guint i = 0; i < instructions->len; i++) {
        const Instruction *instruction = &g_array_index(instructions, Instruction, i);
        Opcode opcode = instruction->form.opcode;
        bind_one(run, vectors, instruction, &ops[i]);
        ops[i].cost = ++cost;
        if (instruction->n_targets > 0 || opcode == OP_RET || opcode == OP_EXIT)
            cost = 0;
    }
}

void run_bind(Run *run)
{
    const VectorSet *vectors = best_vectors();
    run->prologue = g_new0(Op, run->program->prologue->len);
    run->ops = g_new0(Op, run->program->instructions->len);
    bind_all(run, vectors, run->program->prologue, run->prologue);
    bind_all(run, vectors, run->program->instructions, run->ops);
}

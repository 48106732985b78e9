/* Turns a kernel's instructions into ops: each gets the fastest handler that fits it. */
#include "base/error.h"
#include "sim/matrix.h"
#include "sim/transfer.h"
#include "sim/vector.h"

static const Handler general_handlers[OPCODE_COUNT] = {
#define LANE_OP(id, ...) [OP_##id] = run_lanes,
#define WARP_OP(id, mnemonic, operands, types, modifiers, class, handler) [OP_##id] = handler,
#include "ptx/opcodes.def"
};

/* The set that CUDALEARN_VECTORS names, or else the widest that the processor has. It never
 * replaces a named set by another, because tests rely on the name. */
static const VectorSet *choose_vectors(GError **error)
{
    static const VectorSet sets[] = {
#ifdef __x86_64__
        {"avx512", {CHOOSERS_OF(avx512)}},
        {"avx2", {CHOOSERS_OF(avx2)}},
#endif
        {"baseline", {CHOOSERS_OF(baseline)}},
        {"none", {NULL}},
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
    const char *wanted = g_getenv("CUDALEARN_VECTORS");
    for (gsize i = best; i < G_N_ELEMENTS(sets); i++)
        if (wanted == NULL || *wanted == '\0' || g_str_equal(wanted, sets[i].name))
            return &sets[i];
    fail(error, ERROR_UNSUPPORTED,
         "CUDALEARN_VECTORS is `%s`, and this processor has no such set of vector instructions",
         wanted);
    return NULL;
}

gboolean run_accepts(const KernelCode *code, GError **error)
{
    for (guint i = 0; i < code->instructions->len; i++) {
        const Instruction *instruction = code_instruction(code, i);
        const Form *form = &instruction->form;
        if ((opcode_class(form->opcode) == CLASS_MATRIX && !matrix_can_run(code, instruction)) ||
            (form->opcode == OP_WGMMA && !warpgroup_can_run(code, instruction)))
            return fail_at(error, ERROR_UNSUPPORTED, instruction->place,
                           "the simulator lacks this matrix instruction in the shape m%un%uk%u",
                           form->m, form->n, form->k);
        if (opcode_is_transfer(form->opcode) && form->opcode != OP_WGMMA &&
            !transfer_can_run(code, instruction))
            return fail_at(error, ERROR_UNSUPPORTED, instruction->place,
                           "the simulator lacks this asynchronous copy with these operands");
    }
    return choose_vectors(error) != NULL;
}

static guint32 offset_of(const KernelCode *code, const ValueId *ids, guint count, guint position)
{
    return position < count ? code_value(code, ids[position])->offset : 0;
}

static Handler choose_general(const KernelCode *code, Op *op)
{
    const Instruction *instruction = op->instruction;
    Opcode opcode = instruction->form.opcode;
    if (opcode == OP_BRA && instruction->n_sources == 0)
        return run_jump;
    if (opcode == OP_BAR_SYNC && instruction->n_sources == 1 &&
        code_value(code, instruction->sources[0])->kind == VALUE_CONSTANT) {
        op->detail = code_value(code, instruction->sources[0])->bits % BLOCK_BARRIERS;
        return run_plain_barrier;
    }
    return general_handlers[opcode];
}

static void bind_one(Run *run, const VectorSet *vectors, const Instruction *instruction, Op *op)
{
    const KernelCode *code = run->code;
    op->instruction = instruction;
    op->d = offset_of(code, instruction->results, instruction->n_results, 0);
    op->a = offset_of(code, instruction->sources, instruction->n_sources, 0);
    op->b = offset_of(code, instruction->sources, instruction->n_sources, 1);
    op->c = offset_of(code, instruction->sources, instruction->n_sources, 2);
    for (guint k = 0; k < instruction->n_results; k++)
        op->spares_lanes |= code_value(code, instruction->results[k])->is_scratch ? 0 : ALL_LANES;
    if (instruction->n_targets > 0) {
        op->taken = run->ops + instruction->targets[0];
        op->other = run->ops + instruction->targets[instruction->n_targets - 1];
        op->is_special = instruction->polls || instruction->counted_loop != 0;
    }

    for (gsize i = 0; i < G_N_ELEMENTS(vectors->choosers) && op->run == NULL; i++)
        op->run = vectors->choosers[i] != NULL ? vectors->choosers[i](run, op) : NULL;
    if (op->run == NULL)
        op->run = choose_general(code, op);
    if (run->announces_bad_values && instruction->cast_type != TYPE_NONE) {
        op->inner = op->run;
        op->run = run_checked_cast;
    }
}

static void bind_all(Run *run, const VectorSet *vectors, const GArray *instructions, Op *ops)
{
    guint32 cost = 0;
    for (guint i = 0; i < instructions->len; i++) {
        const Instruction *instruction = &g_array_index(instructions, Instruction, i);
        Opcode opcode = instruction->form.opcode;
        bind_one(run, vectors, instruction, &ops[i]);
        ops[i].next = run_pause;
        ops[i].cost = ++cost;
        if (instruction->n_targets > 0 || opcode == OP_RET || opcode == OP_EXIT)
            cost = 0;
    }
}

void run_bind(Run *run)
{
    const VectorSet *vectors = choose_vectors(NULL); /* run_accepts() has checked it */
    g_debug("vector instructions: %s", vectors->name);
    run->prologue = g_new0(Op, run->code->prologue->len);
    run->ops = g_new0(Op, run->code->instructions->len);
    bind_all(run, vectors, run->code->prologue, run->prologue);
    bind_all(run, vectors, run->code->instructions, run->ops);
    /* Without optimisation the compiler does not turn these calls into jumps, so a chain of
     * handlers must be short enough for the stack. */
    enum { LONGEST_CHAIN = 64 };
    for (guint i = 1; i < run->code->instructions->len; i++)
        if (i % LONGEST_CHAIN != 0)
            run->ops[i - 1].next = run->ops[i].run;
}

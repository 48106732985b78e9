/* The assembler's changes that involve several instructions. */
#include "estimate/assembly.h"

enum {
    MOST_PREDICATED = 10, /* instructions under one condition */
    MOST_UNROLLED = 56,   /* instructions in a loop */
    WIDEST_LOAD = 16,     /* bytes */
    MERGE_REACH = 2048,   /* instructions */
    ALL_BITS = 32,
};

static void count_mentions(Assembly *assembly)
{
    for (guint32 i = 0; i < assembly->count; i++) {
        const Instruction *instruction = assembly_source(assembly, i);
        for (guint k = 0; k < (guint)instruction->n_sources + instruction->n_results; k++) {
            gboolean reads = k < instruction->n_sources;
            ValueFacts *facts =
                &assembly->values[reads ? instruction->sources[k]
                                        : instruction->results[k - instruction->n_sources]];
            facts->first = facts->n_reads + facts->n_writes == 0 ? i : facts->first;
            facts->last = i;
            facts->n_reads += reads;
            facts->n_writes += !reads;
            facts->writer = reads ? facts->writer : i;
        }
    }
}

static guint zero_bits_of(guint64 bits)
{
    return (guint32)bits == 0 ? ALL_BITS : (guint)__builtin_ctzll(bits);
}

static guint result_zero_bits(const Assembly *assembly, const Instruction *instruction)
{
    guint bits[3] = {0};
    for (guint k = 0; k < MIN(instruction->n_sources, 3); k++)
        bits[k] = assembly->values[instruction->sources[k]].zero_bits;
    if (type_is_float(instruction->form.types[0]) || type_is_float(instruction->form.types[1]) ||
        form_has(&instruction->form, MOD_HI))
        return 0;
    switch (instruction->form.opcode) {
    case OP_MOV:
    case OP_CVT:
    case OP_CVTA:
        return bits[0];
    case OP_ADD:
    case OP_SUB:
    case OP_OR:
    case OP_XOR:
    case OP_SELP:
        return MIN(bits[0], bits[1]);
    case OP_AND:
        return MAX(bits[0], bits[1]);
    case OP_MUL:
    case OP_MUL_WIDE:
        return bits[0] + bits[1];
    case OP_MAD:
    case OP_MAD_WIDE:
        return MIN(bits[0] + bits[1], bits[2]);
    case OP_SHL: {
        const Value *shift = code_value(assembly->code, instruction->sources[1]);
        return bits[0] + (shift->kind == VALUE_CONSTANT ? (guint)(shift->bits % ALL_BITS) : 0);
    }
    default:
        return 0;
    }
}

/* Returns whether it learnt something. */
static gboolean propagate_facts(Assembly *assembly, const Instruction *instruction)
{
    Opcode opcode = instruction->form.opcode;
    gboolean is_varying = opcode == OP_ATOM, changed = FALSE;
    gboolean is_irregular = opcode_is_access(opcode) || opcode == OP_XOR;
    for (guint k = 0; k < instruction->n_sources; k++) {
        is_varying |= assembly->values[instruction->sources[k]].is_varying;
        is_irregular |= assembly->values[instruction->sources[k]].is_irregular;
    }
    guint zero_bits = result_zero_bits(assembly, instruction);
    for (guint k = 0; k < instruction->n_results; k++) {
        ValueFacts *facts = &assembly->values[instruction->results[k]];
        changed |= is_varying > facts->is_varying || is_irregular > facts->is_irregular ||
                   zero_bits < facts->zero_bits;
        facts->is_varying |= is_varying;
        facts->is_irregular |= is_irregular;
        facts->zero_bits = (guint8)MIN(facts->zero_bits, zero_bits);
    }
    return changed;
}

static void find_facts(Assembly *assembly)
{
    const KernelCode *code = assembly->code;
    count_mentions(assembly);
    for (ValueId id = 0; id < code->values->len; id++) {
        const Value *value = code_value(code, id);
        ValueFacts *facts = &assembly->values[id];
        facts->is_varying = value->kind == VALUE_SPECIAL && !value->is_uniform;
        if (value->kind == VALUE_CONSTANT)
            facts->zero_bits = (guint8)zero_bits_of(value->bits);
        else if (value->kind == VALUE_REGISTER || value->kind == VALUE_DERIVED)
            facts->zero_bits = ALL_BITS;
        else
            assembly->n_inputs += facts->n_reads > 0;
    }
    for (gboolean changed = TRUE; changed;) {
        changed = FALSE;
        for (guint32 i = 0; i < assembly->count; i++)
            changed |= propagate_facts(assembly, assembly_source(assembly, i));
    }
}

static gboolean is_logic(Opcode opcode)
{
    return opcode == OP_AND || opcode == OP_OR || opcode == OP_XOR || opcode == OP_NOT;
}

static gboolean can_fuse(const Instruction *first, const Instruction *second)
{
    Opcode opcode = first->form.opcode;
    if (type_is_float(second->form.types[0]) || type_is_float(first->form.types[0]) ||
        type_is_float(first->form.types[1]))
        return FALSE;
    if (is_logic(second->form.opcode))
        return is_logic(opcode);
    return (second->form.opcode == OP_ADD || second->form.opcode == OP_SUB) &&
           (opcode == OP_ADD || opcode == OP_SUB || opcode == OP_SHL || opcode == OP_MUL_WIDE ||
            opcode == OP_MUL);
}

/* An addition or a logic operation has three inputs, so it can do the work of one before it. */
static void fuse_pairs(Assembly *assembly)
{
    g_autofree gboolean *has_fused = g_new0(gboolean, assembly->count);
    for (guint32 i = 0; i < assembly->count; i++) {
        const Instruction *second = assembly_source(assembly, i);
        for (guint k = 0; k < second->n_sources && second->is_in_ptx && !has_fused[i]; k++) {
            const ValueFacts *facts = &assembly->values[second->sources[k]];
            if (facts->n_reads != 1 || facts->n_writes != 1 || facts->writer >= i ||
                has_fused[facts->writer] ||
                !can_fuse(assembly_source(assembly, facts->writer), second))
                continue;
            has_fused[i] = TRUE;
            Assembled *first = &assembly->instructions[facts->writer];
            if (first->action == ACTION_ARITHMETIC)
                assembly->instructions[i] = *first;
            *first = (Assembled){ACTION_NOTHING};
        }
    }
}

/* The PTX may calculate a shared address in 64 bits, which the linker then cuts to 32 for each
 * access. The assembler calculates only the low half. */
static void narrow_shared_addresses(Assembly *assembly)
{
    guint32 n_main = assembly->code->instructions->len;
    for (guint32 step = 0; step < assembly->count; step++) {
        guint32 i = step < n_main ? n_main - 1 - step : assembly->count - 1 - (step - n_main);
        const Instruction *instruction = assembly_source(assembly, i);
        Opcode opcode = instruction->form.opcode;
        if (opcode_is_access(opcode) && form_has(&instruction->form, MOD_SHARED))
            assembly->values[instruction->sources[SOURCE_INDEX]].n_narrow_reads++;
        if (instruction->n_results != 1 || opcode_class(opcode) != CLASS_COMPUTE)
            continue;
        ValueFacts *result = &assembly->values[instruction->results[0]];
        Assembled *assembled = &assembly->instructions[i];
        gboolean cuts = opcode == OP_CVT && !instruction->is_in_ptx && result->n_writes == 1 &&
                        type_bits(instruction->form.types[1]) == 64;
        gboolean is_wide = code_value(assembly->code, instruction->results[0])->width == WIDTH_64;
        if (result->n_narrow_reads < result->n_reads || (!cuts && !is_wide))
            continue;
        if (cuts)
            result->whole = instruction->sources[0];
        assembled->extra = opcode == OP_CVT ? 0 : MIN(assembled->extra, 1);
        assembled->repeat = MIN(assembled->repeat, 1);
        for (guint k = 0; k < instruction->n_sources; k++)
            assembly->values[instruction->sources[k]].n_narrow_reads++;
    }
}

static gboolean is_shared_load(const Instruction *instruction)
{
    const Form *form = &instruction->form;
    return form->opcode == OP_LD && form_has(form, MOD_SHARED) &&
           instruction->strength == STRENGTH_PLAIN && type_bits(form->types[0]) >= 32 &&
           form_vector_length(form) == 1;
}

static gboolean ends_merging(ValueId address, const Instruction *later)
{
    Opcode opcode = later->form.opcode;
    for (guint k = 0; k < later->n_results; k++)
        if (later->results[k] == address)
            return TRUE;
    return later->n_targets > 0 || opcode_class(opcode) == CLASS_CONTROL ||
           opcode_class(opcode) == CLASS_BARRIER ||
           (opcode_writes_memory(opcode) && !form_has(&later->form, MOD_GLOBAL));
}

/* Merges the loads that read one aligned piece of `bytes`, if they read most of it. */
static gboolean merge_piece(Assembly *assembly, guint32 index, guint bytes)
{
    const KernelCode *code = assembly->code;
    const Instruction *load = code_instruction(code, index);
    guint size = type_bits(load->form.types[0]) / 8, others[WIDEST_LOAD / 4], n_others = 0;
    guint known = MIN(assembly->values[load->sources[SOURCE_BASE]].zero_bits,
                      assembly->values[load->sources[SOURCE_INDEX]].zero_bits + load->shift);
    ValueId address = assembly_operand(assembly, load, SOURCE_INDEX);
    if (size >= bytes || known < zero_bits_of(bytes))
        return FALSE;
    for (guint32 i = index + 1;
         i < MIN(code->instructions->len, index + MERGE_REACH) && n_others + 1 < bytes / size;
         i++) {
        const Instruction *later = code_instruction(code, i);
        if (is_shared_load(later) && assembly->instructions[i].action == ACTION_MEMORY &&
            later->sources[SOURCE_BASE] == load->sources[SOURCE_BASE] &&
            assembly_operand(assembly, later, SOURCE_INDEX) == address &&
            (guint64)later->offset / bytes == (guint64)load->offset / bytes)
            others[n_others++] = i;
        if (ends_merging(address, later))
            break;
    }
    if ((n_others + 1) * size * 2 <= bytes)
        return FALSE;
    assembly->instructions[index].merged_bytes = (guint8)bytes;
    for (guint k = 0; k < n_others; k++)
        assembly->instructions[others[k]] = (Assembled){ACTION_NOTHING, .merged_into = index + 1};
    return TRUE;
}

static void study_access(Assembly *assembly, guint32 index)
{
    const Instruction *access = assembly_source(assembly, index);
    Assembled *assembled = &assembly->instructions[index];
    const ValueFacts *base = &assembly->values[access->sources[SOURCE_BASE]],
                     *offset = &assembly->values[access->sources[SOURCE_INDEX]];
    assembled->is_varying = base->is_varying || offset->is_varying;
    assembled->is_irregular = base->is_irregular || offset->is_irregular;
    if (access->form.opcode == OP_ATOM || access->form.opcode == OP_RED) {
        const Value *operand = code_value(assembly->code, access->sources[SOURCE_DATA]);
        gboolean counts = form_has(&access->form, MOD_SHARED) && access->n_results == 0 &&
                          operand->kind == VALUE_CONSTANT && operand->bits == 1;
        assembled->is_aggregated = !type_is_float(access->form.types[0]) &&
                                   form_pick(&access->form, MOD_CAS, MOD_EXCH) == MOD_NONE &&
                                   (counts || !assembled->is_varying);
    }
    if (is_shared_load(access) && !merge_piece(assembly, index, WIDEST_LOAD))
        merge_piece(assembly, index, WIDEST_LOAD / 2);
}

/* Whether the code from this branch to where its paths join is short and simple. */
static gboolean can_predicate(const Assembly *assembly, guint32 branch)
{
    guint32 end = branch + 1;
    double slots = 0;
    for (guint32 i = branch; i < end; i++) {
        const Instruction *instruction = code_instruction(assembly->code, i);
        const Assembled *assembled = &assembly->instructions[i];
        if (assembled->action == ACTION_BARRIER || assembled->action == ACTION_SIGNAL_AND_AWAIT ||
            (assembled->action == ACTION_BRANCH && instruction->form.opcode != OP_BRA))
            return FALSE;
        for (guint k = 0; k < instruction->n_targets; k++) {
            if (instruction->targets[k] <= i)
                return FALSE;
            end = MAX(end, instruction->targets[k]);
        }
        slots += instruction->n_targets == 0 ? assembled_slots(assembled) : 0;
        if (slots > MOST_PREDICATED)
            return FALSE;
    }
    return TRUE;
}

static gboolean is_written_in(const Assembly *assembly, ValueId id, guint32 first, guint32 last)
{
    const ValueFacts *facts = &assembly->values[id];
    return facts->n_writes > 0 && facts->writer >= first && facts->writer <= last;
}

static gboolean is_constant_step(const Assembly *assembly, const Instruction *instruction)
{
    return instruction->form.opcode == OP_ADD && !type_is_float(instruction->form.types[0]) &&
           instruction->results[0] == instruction->sources[0] &&
           code_value(assembly->code, instruction->sources[1])->kind == VALUE_CONSTANT;
}

/* Whether the loop ends on a counter that moves by a constant, towards a fixed limit. */
static gboolean is_counted(const Assembly *assembly, guint32 first, guint32 jump)
{
    const Instruction *branch = code_instruction(assembly->code, jump);
    if (branch->n_sources != 1 || !is_written_in(assembly, branch->sources[0], first, jump))
        return FALSE;
    const Instruction *test =
        assembly_source(assembly, assembly->values[branch->sources[0]].writer);
    for (guint k = 0; test->form.opcode == OP_SETP && k < 2; k++)
        if (is_written_in(assembly, test->sources[k], first, jump) &&
            !is_written_in(assembly, test->sources[1 - k], first, jump) &&
            is_constant_step(assembly,
                             assembly_source(assembly, assembly->values[test->sources[k]].writer)))
            return TRUE;
    return FALSE;
}

static void consider_unrolling(Assembly *assembly, guint32 first, guint32 jump)
{
    double slots = 0;
    for (guint32 i = first; i < jump && slots <= MOST_UNROLLED; i++) {
        const Assembled *assembled = &assembly->instructions[i];
        if (assembled->action == ACTION_BRANCH && !assembled->is_predicated)
            return;
        slots += assembled_slots(assembled);
    }
    const Instruction *branch = code_instruction(assembly->code, jump);
    if (slots > MOST_UNROLLED || !is_counted(assembly, first, jump))
        return;
    assembly->instructions[first].unrolled_end = jump + 1;
    assembly->instructions[assembly->values[branch->sources[0]].writer].is_loop_step = TRUE;
    for (guint32 i = first; i < jump; i++)
        assembly->instructions[i].is_loop_step |=
            is_constant_step(assembly, code_instruction(assembly->code, i));
}

static void study_branch(Assembly *assembly, guint32 index)
{
    const Instruction *branch = code_instruction(assembly->code, index);
    Assembled *assembled = &assembly->instructions[index];
    if (jump_first_target(branch) <= index) {
        consider_unrolling(assembly, jump_first_target(branch), index);
        return;
    }
    assembled->is_predicated = can_predicate(assembly, index);
    /* Lanes that may part need an instruction before the branch, and one where they join. */
    if (!assembled->is_predicated && branch->n_sources == 1 &&
        assembly->values[branch->sources[0]].is_varying)
        assembled->extra = 1;
}

static void find_loops(Assembly *assembly)
{
    guint32 loop_start = G_MAXUINT32;
    for (guint32 i = assembly->code->instructions->len; i-- > 0;) {
        const Instruction *instruction = code_instruction(assembly->code, i);
        Assembled *assembled = &assembly->instructions[i];
        if (instruction->n_targets > 0)
            loop_start = MIN(loop_start, jump_first_target(instruction));
        assembled->is_in_loop = i >= loop_start;
        assembled->position = assembly->lengths[assembled->is_in_loop]++;
    }
}

/* An instruction has room for the upper half of a double. A few other constants stay in registers,
 * but each of many takes two moves wherever it is used. */
static void load_wide_constants(Assembly *assembly)
{
    enum { KEPT_CONSTANTS = 8 };
    guint seen = 0;
    for (guint32 i = 0; i < assembly->code->instructions->len; i++) {
        const Instruction *instruction = code_instruction(assembly->code, i);
        Assembled *assembled = &assembly->instructions[i];
        for (guint k = 0; k < instruction->n_sources && instruction->form.types[0] == TYPE_F64;
             k++) {
            const Value *value = code_value(assembly->code, instruction->sources[k]);
            if (assembled->action == ACTION_ARITHMETIC && value->kind == VALUE_CONSTANT &&
                (guint32)value->bits != 0 && ++seen > KEPT_CONSTANTS)
                assembled->moves += 2;
        }
    }
}

Assembly *assembly_new(const KernelCode *code)
{
    Assembly *assembly = g_new0(Assembly, 1);
    assembly->code = code;
    assembly->count = code->instructions->len + code->prologue->len;
    assembly->instructions = g_new0(Assembled, assembly->count);
    assembly->values = g_new0(ValueFacts, code->values->len);
    find_facts(assembly);
    for (guint32 i = 0; i < assembly->count; i++) {
        const Instruction *instruction = assembly_source(assembly, i);
        assembly->instructions[i] = assembly_select(assembly, instruction);
        assembly->instructions[i].is_near =
            instruction->form.opcode != OP_CP_ASYNC &&
            (form_has(&instruction->form, MOD_SHARED) || form_has(&instruction->form, MOD_CONST));
    }
    fuse_pairs(assembly);
    narrow_shared_addresses(assembly);
    load_wide_constants(assembly);
    for (guint32 i = 0; i < code->instructions->len; i++)
        if (assembly->instructions[i].action == ACTION_MEMORY &&
            opcode_is_access(code_instruction(code, i)->form.opcode))
            study_access(assembly, i);
    for (guint32 i = 0; i < code->instructions->len; i++)
        if (code_instruction(code, i)->form.opcode == OP_BRA)
            study_branch(assembly, i);
    find_loops(assembly);
    return assembly;
}

void assembly_free(Assembly *assembly)
{
    g_free(assembly->instructions);
    g_free(assembly->values);
    g_free(assembly);
}

gboolean assembly_depends_on_data(const Assembly *assembly)
{
    const KernelCode *code = assembly->code;
    gboolean depends = code->routines->len > 1;
    for (guint32 i = 0; i < code->instructions->len && !depends; i++) {
        const Instruction *instruction = code_instruction(code, i);
        gboolean is_plain_access = opcode_is_access(instruction->form.opcode);
        gboolean sources_decide = instruction->n_targets > 1 ||
                                  (assembly->instructions[i].action == ACTION_MEMORY &&
                                   !is_plain_access && instruction->n_results > 0) ||
                                  instruction->form.opcode == OP_CP_ASYNC;
        depends = is_plain_access && assembly->instructions[i].is_irregular;
        for (guint k = 0; sources_decide && k < instruction->n_sources; k++)
            depends |= assembly->values[instruction->sources[k]].is_irregular;
    }
    return depends;
}

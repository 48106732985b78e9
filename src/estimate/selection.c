/* Which machine instructions each PTX instruction becomes. */
#include "estimate/sample.h"
#include "sim/transfer.h"

/* Without .ftz, a special function scales a subnormal argument and its result. */
enum { SUBNORMAL_INSTRUCTIONS = 3 };

static Assembled arithmetic(Arithmetic kind, float repeat, guint16 extra)
{
    return (Assembled){ACTION_ARITHMETIC, kind, repeat, extra};
}

/* Either the integer units or the FP32 units can do it, so only its issue slots count. */
static Assembled simple(guint16 count)
{
    return (Assembled){ACTION_NOTHING, .extra = count};
}

double assembled_slots(const Assembled *assembled)
{
    static const guint8 lengths[ARITHMETIC_COUNT] = {
        [ARITHMETIC_TENSOR] = 2,       [ARITHMETIC_FP32_DIVIDE] = 10,
        [ARITHMETIC_FP32_ROOT] = 10,   [ARITHMETIC_FP64_DIVIDE] = 16,
        [ARITHMETIC_FP64_ROOT] = 16,   [ARITHMETIC_INT32_DIVIDE] = 14,
        [ARITHMETIC_INT64_DIVIDE] = 24};
    if (assembled->action == ACTION_ARITHMETIC)
        return (double)assembled->repeat * MAX(lengths[assembled->arithmetic], 1) +
               assembled->extra + assembled->moves + assembled->stall;
    return (assembled->action != ACTION_NOTHING) + assembled->extra;
}

static Assembled select_conversion(const Instruction *instruction)
{
    PtxType to = instruction->form.types[0], from = instruction->form.types[1];
    if (!type_is_float(to) && !type_is_float(from))
        return simple(type_bits(to) > type_bits(from) && type_is_signed(from));
    gboolean rounds = form_pick(&instruction->form, MOD_RNI, MOD_RPI) != MOD_NONE;
    if (to == TYPE_F64 || from == TYPE_F64 || rounds || !type_is_float(to))
        return arithmetic(ARITHMETIC_CONVERT, 1, 0);
    return to == from ? simple(1) : arithmetic(ARITHMETIC_INTEGER, 1, 0);
}

static Assembled select_function(const Form *form)
{
    gboolean is_double = form->types[0] == TYPE_F64;
    gboolean is_root = form->opcode == OP_SQRT || form->opcode == OP_RSQRT;
    if (is_double)
        return arithmetic(is_root ? ARITHMETIC_FP64_ROOT : ARITHMETIC_FP64_DIVIDE, 1, 0);
    if (form_pick(form, MOD_APPROX, MOD_FULL) == MOD_NONE)
        return arithmetic(is_root ? ARITHMETIC_FP32_ROOT : ARITHMETIC_FP32_DIVIDE, 1, 0);
    if (form->opcode == OP_SIN || form->opcode == OP_COS)
        return arithmetic(ARITHMETIC_SPECIAL, 1, 1);
    gboolean scales = !form_has(form, MOD_FTZ) && form->opcode != OP_TANH;
    return arithmetic(ARITHMETIC_SPECIAL, 1,
                      (form->opcode == OP_DIV) + (scales ? SUBNORMAL_INSTRUCTIONS : 0));
}

static Assembled select_float(const Form *form)
{
    PtxType type = form->types[0];
    switch (form->opcode) {
    case OP_NEG:
    case OP_ABS:
        return simple(0);
    case OP_DIV:
    case OP_RCP:
    case OP_SQRT:
    case OP_RSQRT:
    case OP_SIN:
    case OP_COS:
    case OP_LG2:
    case OP_EX2:
    case OP_TANH:
        return select_function(form);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_MAD:
    case OP_FMA:
        return arithmetic(type == TYPE_F64   ? ARITHMETIC_FP64
                          : type == TYPE_F32 ? ARITHMETIC_FP32
                                             : ARITHMETIC_FP16,
                          1, 0);
    case OP_SELP:
        return arithmetic(ARITHMETIC_INTEGER, type == TYPE_F64 ? 2 : 1, 0);
    default:
        return arithmetic(type == TYPE_F64 ? ARITHMETIC_FP64 : ARITHMETIC_INTEGER, 1, 0);
    }
}

static Assembled select_division(const Assembly *assembly, const Instruction *instruction)
{
    enum { RECIPROCAL_INSTRUCTIONS = 8 };
    gboolean is_wide = type_bits(instruction->form.types[0]) == 64;
    ValueKind divisor = code_value(assembly->code, instruction->sources[1])->kind;
    if (divisor == VALUE_CONSTANT)
        return arithmetic(ARITHMETIC_MULTIPLY, is_wide ? 6 : 2, 2);
    /* A divisor that never changes needs its reciprocal only once. */
    return arithmetic(is_wide ? ARITHMETIC_INT64_DIVIDE : ARITHMETIC_INT32_DIVIDE, 1,
                      divisor == VALUE_REGISTER && !is_wide ? RECIPROCAL_INSTRUCTIONS : 0);
}

static Assembled select_integer(const Assembly *assembly, const Instruction *instruction)
{
    const Form *form = &instruction->form;
    guint16 words = type_bits(form->types[0]) == 64 ? 2 : 1;
    switch (form->opcode) {
    case OP_DIV:
    case OP_REM:
        return select_division(assembly, instruction);
    case OP_ADD:
    case OP_SUB:
    case OP_NEG:
    case OP_SHL:
        return simple(words);
    case OP_MUL:
    case OP_MAD:
    case OP_MUL_WIDE:
    case OP_MAD_WIDE:
    case OP_DP4A:
    case OP_DP2A:
        return arithmetic(ARITHMETIC_MULTIPLY,
                          (words == 2 ? 3.0F : 1.0F) * (form_has(form, MOD_HI) ? 2.0F : 1.0F), 0);
    case OP_POPC:
    case OP_CLZ:
    case OP_BFIND:
    case OP_BREV:
        return arithmetic(ARITHMETIC_CONVERT, words, 0);
    default:
        return form->types[0] == TYPE_PRED ? simple(0) : arithmetic(ARITHMETIC_INTEGER, words, 0);
    }
}

/* The model's tensor operation is 16 x 16 x 16, on elements of 16 bits. */
static Assembled select_product(const Form *form)
{
    guint bits = 16;
    for (guint i = 1; i < FORM_MAX_TYPES; i++) {
        PtxType type = form->types[i];
        if (type != TYPE_NONE && type != TYPE_F32 && type != TYPE_S32)
            bits = type_bits(type);
    }
    float size = (float)form->m * (float)form->n * (float)form->k / (16 * 16 * 16);
    return bits == 64 ? arithmetic(ARITHMETIC_FP64, size * 64, 0)
                      : arithmetic(ARITHMETIC_TENSOR, size * (float)bits / 16, 0);
}

/* A constant at an address that all threads share is an operand of the instruction that uses it. */
static gboolean is_constant_operand(const Assembly *assembly, const Instruction *load)
{
    if (form_pick(&load->form, MOD_CONST, MOD_PARAM) == MOD_NONE)
        return FALSE;
    for (guint k = 0; k < load->n_sources; k++) {
        const Value *value = code_value(assembly->code, load->sources[k]);
        if (load->sources[k] != NO_VALUE && (value->kind < VALUE_SPECIAL || !value->is_uniform))
            return FALSE;
    }
    return TRUE;
}

static Assembled await_groups(const Assembly *assembly, const Instruction *wait, GroupKind kind)
{
    return (Assembled){ACTION_AWAIT_GROUPS, .group_kind = (guint8)kind,
                       .pending_groups =
                           (guint8)code_value(assembly->code, wait->sources[0])->bits};
}

static Assembled select_asynchronous(const Assembly *assembly, const Instruction *instruction)
{
    switch (instruction->form.opcode) {
    case OP_CP_ASYNC:
        return (Assembled){ACTION_MEMORY};
    case OP_CP_BULK:
    case OP_CP_TENSOR:
    case OP_ST_ASYNC:
        return (Assembled){ACTION_TRANSFER};
    case OP_WGMMA:
        return (Assembled){ACTION_PRODUCT, ARITHMETIC_TENSOR, (float)instruction->form.n / 16,
                           .passes = (float)warpgroup_shared_bytes(assembly->code, instruction) /
                                     LINE_BYTES / WARPGROUP_WARPS};
    case OP_CP_COMMIT:
        return (Assembled){ACTION_COMMIT_GROUP, .group_kind = GROUP_OF_COPIES};
    case OP_CP_BULK_COMMIT:
        return (Assembled){ACTION_COMMIT_GROUP, .group_kind = GROUP_OF_BULK_COPIES};
    case OP_WGMMA_COMMIT:
        return (Assembled){ACTION_COMMIT_GROUP, .group_kind = GROUP_OF_PRODUCTS};
    case OP_CP_WAIT:
        return await_groups(assembly, instruction, GROUP_OF_COPIES);
    case OP_CP_BULK_WAIT:
        return await_groups(assembly, instruction, GROUP_OF_BULK_COPIES);
    case OP_WGMMA_WAIT:
        return await_groups(assembly, instruction, GROUP_OF_PRODUCTS);
    case OP_CP_WAIT_ALL:
        return (Assembled){ACTION_AWAIT_GROUPS, .group_kind = GROUP_OF_COPIES};
    case OP_MBARRIER_TEST:
    case OP_CLUSTER_WAIT:
        return (Assembled){ACTION_AWAIT_PHASE};
    case OP_CP_ARRIVE:
    case OP_MBARRIER_ARRIVE:
    case OP_MBARRIER_DROP:
    case OP_MBARRIER_COMPLETE:
    case OP_CLUSTER_ARRIVE:
        return (Assembled){ACTION_SIGNAL};
    default:
        return simple(1);
    }
}

static Assembled select_barrier(const Instruction *instruction)
{
    Opcode opcode = instruction->form.opcode;
    return (Assembled){opcode == OP_BAR_ARRIVE ? ACTION_SIGNAL
                       : opcode == OP_BAR_SYNC && instruction->n_sources > 1
                           ? ACTION_SIGNAL_AND_AWAIT
                           : ACTION_BARRIER};
}

static Assembled select_computation(const Assembly *assembly, const Instruction *instruction)
{
    Opcode opcode = instruction->form.opcode;
    if (!instruction->is_in_ptx || opcode == OP_MOV || opcode == OP_CVTA || opcode == OP_PACK ||
        opcode == OP_UNPACK)
        return simple(0);
    if (opcode == OP_CVT)
        return select_conversion(instruction);
    return type_is_float(instruction->form.types[0]) ? select_float(&instruction->form)
                                                     : select_integer(assembly, instruction);
}

Assembled assembly_select(const Assembly *assembly, const Instruction *instruction)
{
    const Form *form = &instruction->form;
    switch (opcode_class(form->opcode)) {
    case CLASS_COMPUTE:
    case CLASS_DIVISION:
        return select_computation(assembly, instruction);
    case CLASS_ACCESS:
        return is_constant_operand(assembly, instruction) ? simple(0) : (Assembled){ACTION_MEMORY};
    case CLASS_MATRIX:
        if (form->opcode == OP_WMMA || form->opcode == OP_MMA)
            return select_product(form);
        return form->opcode == OP_MOVMATRIX ? arithmetic(ARITHMETIC_SHUFFLE, 1, 0)
                                            : (Assembled){ACTION_MEMORY};
    case CLASS_COLLECTIVE:
        if (form->opcode == OP_SYNCWARP || form->opcode == OP_VOTE || form->opcode == OP_ELECT)
            return simple(1);
        return arithmetic(ARITHMETIC_SHUFFLE, 1, 0);
    case CLASS_COPY:
    case CLASS_MBARRIER:
    case CLASS_WARPGROUP:
    case CLASS_CLUSTER:
        return select_asynchronous(assembly, instruction);
    case CLASS_BARRIER:
        return select_barrier(instruction);
    case CLASS_FENCE:
        return form_has(form, MOD_GPU) ? (Assembled){ACTION_FENCE} : simple(1);
    case CLASS_TEXTURE: /* a surface's load or store is the next instruction */
        return instruction->is_in_ptx ? (Assembled){ACTION_MEMORY} : simple(0);
    case CLASS_GRID: /* a fence and an atomic, and then a load that polls */
        return (Assembled){ACTION_FENCE};
    case CLASS_CONTROL:
    case CLASS_CALL:
        return (Assembled){ACTION_BRANCH};
    default:
        return simple(instruction->is_in_ptx != FALSE);
    }
}

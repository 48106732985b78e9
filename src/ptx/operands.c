/* Operands as written become values of exactly the width that their instruction expects. */
#include <string.h>

#include "ptx/lowering.h"

Instruction *lowering_emit(Lowering *lowering, Instruction *instruction)
{
    instruction->place = lowering->place;
    instruction->note = lowering->note;
    if (lowering->statement != NULL) {
        instruction->is_learners = lowering->statement->is_learners;
        instruction->has_no_line = lowering->statement->has_no_line;
    }
    g_ptr_array_add(lowering->block->instructions, instruction);
    return instruction;
}

static Width width_of(const Lowering *lowering, ValueId id)
{
    return code_value(lowering->linker->code, id)->width;
}

/* `second` may be NO_VALUE. */
static ValueId compute(Lowering *lowering, Opcode opcode, PtxType type, ValueId first,
                       ValueId second)
{
    guint n_sources = (first != NO_VALUE) + (second != NO_VALUE);
    Instruction *instruction = linker_instruction(lowering->linker, opcode, type, 1, n_sources);
    memcpy(instruction->sources, (ValueId[]){first, second}, n_sources * sizeof(ValueId));
    instruction->results[0] = linker_register(lowering->linker, type_width(type));
    return lowering_emit(lowering, instruction)->results[0];
}

ValueId lowering_add(Lowering *lowering, ValueId base, guint64 offset)
{
    const Value *value = code_value(lowering->linker->code, base);
    if (value->kind == VALUE_CONSTANT)
        return linker_constant(lowering->linker, WIDTH_64, value->bits + offset);
    if (offset == 0)
        return base;
    return compute(lowering, OP_ADD, TYPE_U64, base,
                   linker_constant(lowering->linker, WIDTH_64, offset));
}

static PtxType integer_type(guint bits, gboolean is_signed)
{
    return (is_signed ? TYPE_S8 : TYPE_U8) + g_bit_nth_lsf(bits / 8, -1);
}

Instruction *lowering_convert(Lowering *lowering, ValueId result, ValueId source, PtxType type)
{
    guint to_bits = width_of(lowering, result) == WIDTH_64 ? 64 : 32;
    guint held_bits = width_of(lowering, source) == WIDTH_64 ? 64 : 32;
    guint from_bits = MIN(MAX(type_bits(type), 8), held_bits);
    gboolean is_copy = to_bits == from_bits && to_bits == held_bits;
    Instruction *instruction =
        linker_instruction(lowering->linker, is_copy ? OP_MOV : OP_CVT,
                           integer_type(to_bits, type_is_signed(type)), 1, 1);
    if (!is_copy) {
        guint read_bits = from_bits == 32 ? held_bits : from_bits;
        instruction->form.types[1] = integer_type(read_bits, type_is_signed(type));
    }
    instruction->results[0] = result;
    instruction->sources[0] = source;
    return lowering_emit(lowering, instruction);
}

static ValueId fit(Lowering *lowering, ValueId value, Width width)
{
    if (value == NO_VALUE || width_of(lowering, value) == width)
        return value;
    if (width == WIDTH_PREDICATE || width_of(lowering, value) == WIDTH_PREDICATE)
        return NO_VALUE;
    ValueId fitted = linker_register(lowering->linker, width);
    lowering_convert(lowering, fitted, value, TYPE_U64);
    return fitted;
}

static ValueId register_value(Lowering *lowering, const PtxSymbol *symbol)
{
    Binding *binding = &lowering->bindings[symbol->index];
    if (symbol->is_array || symbol->type == TYPE_NONE)
        return NO_VALUE;
    if (binding->value == NO_VALUE)
        binding->value = linker_register(lowering->linker, type_width(symbol->type));
    return binding->value;
}

static ValueId shared_value(Lowering *lowering, const PtxSymbol *variable, guint64 offset,
                            Width width)
{
    guint32 address = linker_shared_address(lowering->linker, variable, lowering->place);
    if (address == 0)
        lowering->unsupported = "more than 255 shared variables in one kernel";
    /* The symbol tells extern arrays apart; see aliases.c. */
    if (address != 0 && variable->is_extern)
        return linker_fixed(
            lowering->linker,
            (Value){VALUE_CONSTANT, width, .bits = (guint32)(address + offset), variable});
    return address != 0 ? linker_constant(lowering->linker, width, address + offset) : NO_VALUE;
}

static const struct {
    const char *prefix;
    guint32 bits;
} constant_specials[] = {
    {"WARP_SZ", WARP_SIZE},
    {"%envreg", 0},
    {"%gridid", 0},
};

static ValueId special_value(Lowering *lowering, const char *name, PtxType type)
{
    static const char *const names[] = {
#define X(id, text) text,
        SPECIALS(X)
#undef X
    };
    /* Cooperative groups keep their state in shared memory that the driver clears for them. */
    static const PtxSymbol reserved = {.kind = SYMBOL_SHARED,
                                       .name = "reserved shared memory",
                                       .bytes = 1024,
                                       .alignment = 16,
                                       .initial = (const guint8 *)""};

    for (Special special = 0; special < SPECIAL_COUNT; special++)
        if (strcmp(name, names[special]) == 0)
            return linker_fixed(
                lowering->linker,
                (Value){.kind = special >= FIRST_BLOCK_SPECIAL ? VALUE_BLOCK : VALUE_SPECIAL,
                        .width =
                            special == SPECIAL_IS_EXPLICIT_CLUSTER ? WIDTH_PREDICATE : WIDTH_32,
                        .bits = special});
    if (strcmp(name, "%clock") == 0 || strcmp(name, "%clock64") == 0 ||
        strcmp(name, "%globaltimer") == 0 || strcmp(name, "%globaltimer_lo") == 0)
        return compute(lowering, OP_CLOCK, type_bits(type) == 64 ? TYPE_U64 : TYPE_U32, 0, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(constant_specials); i++)
        if (g_str_has_prefix(name, constant_specials[i].prefix))
            return linker_constant(lowering->linker, type_width(type), constant_specials[i].bits);
    if (strcmp(name, "%reserved_smem_offset_1") == 0)
        return shared_value(lowering, &reserved, 0, WIDTH_32);
    lowering->unsupported = name;
    return NO_VALUE;
}

/* Where a symbol points: the value returned, plus what is added to `offset`. */
static ValueId locate(Lowering *lowering, const PtxSymbol *symbol, guint64 *offset)
{
    Linker *linker = lowering->linker;
    if (symbol == NULL)
        return linker_constant(linker, WIDTH_64, 0);
    switch (symbol->kind) {
    case SYMBOL_REGISTER: {
        const PtxSymbol *depot = lowering->bindings[symbol->index].depot;
        if (depot == NULL)
            return register_value(lowering, symbol);
        *offset = lowering_local_address(lowering, depot, *offset);
        return lowering->graph->routine.frame;
    }
    case SYMBOL_PARAMETER:
    case SYMBOL_LOCAL:
        *offset += lowering->bindings[symbol->index].offset;
        return lowering->bindings[symbol->index].base;
    case SYMBOL_SHARED:
        return shared_value(lowering, symbol, 0, WIDTH_64);
    case SYMBOL_GLOBAL:
    case SYMBOL_CONSTANT:
        return linker_fixed(linker, (Value){VALUE_ADDRESS, WIDTH_64, .symbol = symbol});
    case SYMBOL_FUNCTION:
        return linker_constant(linker, WIDTH_64, function_address(symbol->function->name));
    default:
        return NO_VALUE;
    }
}

static ValueId symbol_value(Lowering *lowering, const PtxOperand *operand, Width width)
{
    const PtxSymbol *symbol = operand->symbol;
    if (symbol->kind == SYMBOL_REGISTER)
        return operand->bits == 0 ? register_value(lowering, symbol) : NO_VALUE;
    if (symbol->kind == SYMBOL_SHARED)
        return shared_value(lowering, symbol, operand->bits, width);
    guint64 offset = operand->bits;
    ValueId base = locate(lowering, symbol, &offset);
    return base != NO_VALUE ? lowering_add(lowering, base, offset) : NO_VALUE;
}

ValueId lowering_source(Lowering *lowering, const PtxOperand *operand, PtxType type)
{
    Width width = type_width(type);
    ValueId value = NO_VALUE;
    if (operand->kind == OPERAND_SYMBOL)
        value = symbol_value(lowering, operand, width);
    else if (operand->kind == OPERAND_SPECIAL)
        value = special_value(lowering, operand->name, type);
    else if (operand->kind == OPERAND_INTEGER)
        value = linker_constant(lowering->linker, width, operand->bits);
    else if (operand->kind == OPERAND_FLOAT || operand->kind == OPERAND_DOUBLE)
        value = linker_constant(
            lowering->linker, width,
            ptx_float_literal(operand->bits, operand->kind == OPERAND_DOUBLE, type));
    value = fit(lowering, value, width);
    if (value == NO_VALUE || !operand->negated)
        return value;
    return type == TYPE_PRED ? compute(lowering, OP_NOT, TYPE_PRED, value, NO_VALUE) : NO_VALUE;
}

Width lowering_natural_width(const PtxOperand *operand)
{
    if (operand->symbol != NULL && operand->symbol->kind == SYMBOL_REGISTER)
        return type_width(operand->symbol->type);
    return operand->kind == OPERAND_DOUBLE ? WIDTH_64 : WIDTH_32;
}

ValueId lowering_result(Lowering *lowering, const PtxOperand *operand, PtxType type)
{
    Width width = type_width(type);
    if (operand->kind == OPERAND_SINK)
        return linker_register(lowering->linker, width);
    if (operand->kind != OPERAND_SYMBOL || operand->symbol->kind != SYMBOL_REGISTER)
        return NO_VALUE;
    ValueId target = register_value(lowering, operand->symbol);
    if (target == NO_VALUE || width_of(lowering, target) == width)
        return target;
    if (width == WIDTH_PREDICATE || width_of(lowering, target) == WIDTH_PREDICATE)
        return NO_VALUE;
    ValueId written = linker_register(lowering->linker, width);
    lowering_convert(lowering, target, written, type);
    return written;
}

gboolean lowering_access(Lowering *lowering, const PtxOperand *address, Instruction *access)
{
    if (address->kind != OPERAND_ADDRESS)
        return FALSE;
    guint64 offset = address->bits;
    ValueId base = locate(lowering, address->symbol, &offset);
    access->offset = (gint64)offset;
    if (form_has(&access->form, MOD_SHARED) ||
        (address->symbol != NULL && address->symbol->kind == SYMBOL_SHARED)) {
        access->sources[SOURCE_BASE] = linker_constant(lowering->linker, WIDTH_64, SHARED_BASE);
        access->sources[SOURCE_INDEX] = fit(lowering, base, WIDTH_32);
        return access->sources[SOURCE_INDEX] != NO_VALUE;
    }
    access->sources[SOURCE_BASE] = fit(lowering, base, WIDTH_64);
    return access->sources[SOURCE_BASE] != NO_VALUE;
}

ValueId lowering_address(Lowering *lowering, const PtxOperand *address, gboolean is_shared)
{
    guint64 offset = address->bits;
    ValueId base = address->kind == OPERAND_ADDRESS
                       ? fit(lowering, locate(lowering, address->symbol, &offset), WIDTH_64)
                       : NO_VALUE;
    if (base == NO_VALUE)
        return NO_VALUE;
    if (is_shared)
        base = compute(lowering, OP_AND, TYPE_B64, base,
                       linker_constant(lowering->linker, WIDTH_64, G_MAXUINT32));
    return lowering_add(lowering, base, offset + (is_shared ? SHARED_BASE : 0));
}

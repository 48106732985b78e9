/* Lowers one statement, by the operand letters of its row in opcodes.def. */
#include <string.h>

#include "ptx/lowering.h"

enum { MAX_OPERANDS = 144 };

typedef struct {
    ValueId values[MAX_OPERANDS];
    guint count;
} ValueList;

static gboolean push(ValueList *list, ValueId value)
{
    if (value == NO_VALUE || list->count == MAX_OPERANDS)
        return FALSE;
    list->values[list->count++] = value;
    return TRUE;
}

static PtxType natural_type(const PtxOperand *operand)
{
    static const PtxType types[] = {TYPE_PRED, TYPE_B32, TYPE_B64};
    return types[lowering_natural_width(operand)];
}

static PtxType role_type(char role, const Form *form, const PtxOperand *operand, gboolean is_alone)
{
    switch (role) {
    case 'b':
        return form->types[1];
    case 'D':
    case 'A':
        return form->types[0] + 1;
    case 'U':
    case 'u':
        return TYPE_U32;
    case 'L':
    case 'l':
        return TYPE_U64;
    case 'p':
    case 'q':
        return TYPE_PRED;
    case 'f':
        /* The descriptor of a wgmma may be a literal. */
        return form->opcode == OP_WGMMA && operand->kind == OPERAND_INTEGER && is_alone
                   ? TYPE_B64
                   : natural_type(operand);
    case '*':
    case 'o':
    case 'F':
        return natural_type(operand);
    default:
        return form->types[0];
    }
}

static gboolean is_result(char role)
{
    return strchr("dDULpVF", role) != NULL;
}

static gboolean lower_operand(Lowering *lowering, const Form *form, char role,
                              const PtxOperand *operand, ValueList *list)
{
    gboolean is_vector = g_ascii_tolower(role) == 'v';
    gboolean has_items =
        operand->kind == OPERAND_LIST && (is_vector || g_ascii_tolower(role) == 'f');
    gboolean is_pair = operand->kind == OPERAND_PAIR && is_result(role) &&
                       (form->opcode == OP_SETP || form->opcode == OP_SHFL ||
                        form->opcode == OP_MATCH || form->opcode == OP_ELECT);
    const PtxOperand *items = has_items || is_pair ? operand->items : operand;
    guint n_items = has_items || is_pair ? operand->n_items : 1;
    if (n_items == 0 || (is_vector && n_items != form_vector_length(form)))
        return FALSE;
    for (guint i = 0; i < n_items; i++) {
        PtxType type = is_pair && i == 1 ? TYPE_PRED : role_type(role, form, &items[i], !has_items);
        if (!push(list, is_result(role) ? lowering_result(lowering, &items[i], type)
                                        : lowering_source(lowering, &items[i], type)))
            return FALSE;
    }
    return TRUE;
}

static gboolean lower_address(Lowering *lowering, Instruction *instruction, guint position,
                              const PtxOperand *operand, ValueList *sources)
{
    const Form *form = &instruction->form;
    if (opcode_is_access(form->opcode)) {
        instruction->sources = sources->values;
        sources->count = SOURCE_DATA;
        return lowering_access(lowering, operand, instruction);
    }
    /* A copy that names both spaces comes from global memory, unless it is a bulk store. */
    guint global = form_has(form, MOD_BULK_GROUP) ? 0 : 1;
    gboolean is_shared =
        form_has(form, MOD_SHARED) && !(form_has(form, MOD_GLOBAL) && position == global);
    if (!push(sources, lowering_address(lowering, operand, is_shared)))
        return FALSE;
    for (guint i = 0; i < operand->n_items; i++)
        if (!push(sources, lowering_source(lowering, &operand->items[i], TYPE_S32)))
            return FALSE;
    return operand->n_items == (form->opcode == OP_CP_TENSOR && position == global ? form->n : 0u);
}

/* Lowers either the results or the sources. */
static gboolean lower_operands(Lowering *lowering, const PtxStatement *statement,
                               Instruction *instruction, gboolean results, ValueList *list)
{
    const char *roles = opcode_operands(instruction->form.opcode);
    for (guint i = 0; i < statement->n_operands; i++, roles++) {
        roles += *roles == '?';
        if (*roles == '\0')
            return FALSE;
        const PtxOperand *operand = &statement->operands[i];
        char role = *roles == 'C'                                       ? "fF"[results]
                    : *roles == 'o' && operand->kind == OPERAND_ADDRESS ? 'm'
                                                                        : *roles;
        if (role == 'x' || is_result(role) != results)
            continue;
        if (role == 'm' ? !lower_address(lowering, instruction, i, operand, list)
                        : !lower_operand(lowering, &instruction->form, role, operand, list))
            return FALSE;
    }
    return statement->n_operands >= strcspn(opcode_operands(instruction->form.opcode), "?");
}

static ValueId carry_flag(Lowering *lowering)
{
    Binding *binding = &lowering->bindings[lowering->function->n_symbols];
    if (binding->value == NO_VALUE)
        binding->value = linker_register(lowering->linker, WIDTH_PREDICATE);
    return binding->value;
}

/* Only `barrier` without .aligned may be reached from different places. Cooperative groups use that
 * form too, but promise no more than __syncthreads() does. So it counts only where the learner's
 * own code asks for it. */
static gboolean barrier_may_diverge(const Lowering *lowering, const PtxStatement *statement)
{
    const PtxStatement *call = lowering->caller != NULL ? lowering->caller->statement : NULL;
    return g_str_has_prefix(statement->mnemonic, "barrier.") &&
           strstr(statement->mnemonic, ".aligned") == NULL &&
           (statement->is_learners ||
            (call != NULL && call->is_learners &&
             strstr(lowering->function->name, "cooperative_groups") == NULL));
}

static gboolean lower_by_roles(Lowering *lowering, const PtxStatement *statement, Form form)
{
    Arena *arena = &lowering->linker->code->arena;
    Instruction *instruction = linker_instruction(lowering->linker, form.opcode, TYPE_NONE, 0, 0);
    instruction->form = form;
    instruction->is_in_ptx = TRUE;
    instruction->cast_type = lowering_cast_type(lowering);
    if (opcode_class(form.opcode) == CLASS_BARRIER) {
        instruction->may_diverge = barrier_may_diverge(lowering, statement);
        lowering->linker->has_barrier = TRUE;
    }

    ValueList sources = {0}, results = {0};
    gboolean lowered = lower_operands(lowering, statement, instruction, FALSE, &sources);
    if (form.opcode == OP_ADDC || form.opcode == OP_SUBC || form.opcode == OP_MADC)
        push(&sources, carry_flag(lowering));
    if (form.opcode == OP_MAPA || form.opcode == OP_GETCTARANK)
        push(&sources, linker_fixed(lowering->linker, (Value){VALUE_BLOCK, WIDTH_32,
                                                              .bits = SPECIAL_CLUSTER_CTARANK}));
    instruction->sources = arena_copy(arena, sources.values, sources.count * sizeof(ValueId));
    instruction->n_sources = sources.count;
    lowering_emit(lowering, instruction);

    lowered = lowered && lower_operands(lowering, statement, instruction, TRUE, &results);
    if (form_has(&form, MOD_CC))
        push(&results, carry_flag(lowering));
    instruction->results = arena_copy(arena, results.values, results.count * sizeof(ValueId));
    instruction->n_results = results.count;
    return lowered;
}

static gboolean lower_copy(Lowering *lowering, const PtxOperand *to, PtxType type, ValueId from)
{
    Instruction *copy = linker_instruction(lowering->linker, OP_MOV, type, 1, 1);
    copy->is_in_ptx = TRUE;
    copy->sources[0] = from;
    lowering_emit(lowering, copy);
    copy->results[0] = lowering_result(lowering, to, type);
    return copy->results[0] != NO_VALUE;
}

/* A kernel's parameters are the same for the whole launch. */
static gboolean lower_kernel_parameter(Lowering *lowering, const PtxStatement *statement)
{
    const PtxOperand *to = &statement->operands[0], *address = &statement->operands[1];
    PtxType type = statement->form->types[0];
    guint n_items = form_vector_length(statement->form), size = type_bits(type) / 8;
    if ((to->kind == OPERAND_LIST ? to->n_items : 1) != n_items ||
        address->bits > address->symbol->bytes ||
        address->bits + (guint64)n_items * size > address->symbol->bytes)
        return FALSE;
    guint64 offset = lowering->bindings[address->symbol->index].offset + address->bits;
    for (guint i = 0; i < n_items; i++, offset += size) {
        Value parameter = {VALUE_PARAMETER, type_width(type), type, .bits = offset};
        if (!lower_copy(lowering, to->kind == OPERAND_LIST ? &to->items[i] : to, type,
                        linker_fixed(lowering->linker, parameter)))
            return FALSE;
    }
    return TRUE;
}

static gboolean lower_parameter_in_register(Lowering *lowering, const PtxStatement *statement,
                                            ValueId parameter)
{
    PtxType type = statement->form->types[0];
    if (statement->form->opcode == OP_LD) {
        ValueId loaded = linker_register(lowering->linker, type_width(type));
        lowering_convert(lowering, loaded, parameter, type);
        return lower_copy(lowering, &statement->operands[0], type, loaded);
    }
    ValueId stored = lowering_source(lowering, &statement->operands[1], type);
    if (stored != NO_VALUE)
        lowering_convert(lowering, parameter, stored, type)->is_in_ptx = TRUE;
    return stored != NO_VALUE;
}

static gboolean lower_load_or_store(Lowering *lowering, const PtxStatement *statement)
{
    gboolean is_load = statement->form->opcode == OP_LD;
    const PtxOperand *address = statement->n_operands >= 2 ? &statement->operands[is_load] : NULL;
    const PtxSymbol *symbol =
        address != NULL && address->kind == OPERAND_ADDRESS ? address->symbol : NULL;
    if (symbol != NULL && symbol->kind == SYMBOL_PARAMETER) {
        ValueId in_register = lowering->bindings[symbol->index].value;
        if (in_register != NO_VALUE)
            return lower_parameter_in_register(lowering, statement, in_register);
        if (is_load && lowering->function->is_kernel &&
            symbol->index < lowering->function->n_parameters)
            return lower_kernel_parameter(lowering, statement);
    }
    return lower_by_roles(lowering, statement, *statement->form);
}

static const PtxSymbol *depot_in(const Lowering *lowering, const PtxOperand *operand)
{
    if (operand->kind != OPERAND_SYMBOL || operand->bits != 0)
        return NULL;
    if (operand->symbol->kind == SYMBOL_REGISTER)
        return lowering->bindings[operand->symbol->index].depot;
    return operand->symbol->kind == SYMBOL_LOCAL ? operand->symbol : NULL;
}

/* The compiler keeps the address of a function's locals in %SPL and %SP, and reaches each variable
 * by a constant from there. That constant is the only sign of which variable a pointer is into. */
static void note_stack_pointer(Lowering *lowering, const PtxStatement *statement)
{
    const PtxSymbol *target = statement->n_operands == 2 ? statement->operands[0].symbol : NULL;
    if (target != NULL && target->kind == SYMBOL_REGISTER &&
        (strcmp(target->name, "%SP") == 0 || strcmp(target->name, "%SPL") == 0))
        lowering->bindings[target->index].depot = depot_in(lowering, &statement->operands[1]);
}

static gboolean lower_add(Lowering *lowering, const PtxStatement *statement)
{
    const PtxOperand *operands = statement->operands;
    const PtxSymbol *depot = statement->n_operands == 3 && operands[2].kind == OPERAND_INTEGER
                                 ? depot_in(lowering, &operands[1])
                                 : NULL;
    if (depot == NULL)
        return lower_by_roles(lowering, statement, *statement->form);
    guint64 address = lowering_local_address(lowering, depot, operands[2].bits);
    return lower_copy(lowering, &operands[0], TYPE_U64,
                      lowering_add(lowering, lowering->graph->routine.frame, address));
}

static gboolean lower_move(Lowering *lowering, const PtxStatement *statement)
{
    Form form = *statement->form;
    for (guint i = 0; statement->n_operands == 2 && i < 2; i++) {
        const PtxOperand *operand = &statement->operands[i];
        if (operand->kind != OPERAND_LIST)
            continue;
        if (operand->n_items != 1 && operand->n_items != 2 && operand->n_items != 4)
            return FALSE;
        form.opcode = i == 0 ? OP_UNPACK : OP_PACK;
        form.n = operand->n_items;
    }
    /* Only a shared address differs from its generic one. */
    if (form.opcode == OP_CVTA && !form_has(&form, MOD_SHARED))
        form = (Form){.opcode = OP_MOV, .types = {TYPE_U64}};
    note_stack_pointer(lowering, statement);
    return lower_by_roles(lowering, statement, form);
}

gboolean lower_operation(Lowering *lowering, const PtxStatement *statement)
{
    Opcode of_grid = grid_barrier_opcode(
        statement, lowering->caller != NULL ? lowering->caller->statement : NULL);
    if (of_grid != OP_UNKNOWN)
        return lower_grid_barrier(lowering, statement, of_grid);
    if (opcode_class(statement->form->opcode) == CLASS_TEXTURE)
        return lower_texture_instruction(lowering, statement);
    switch (statement->form->opcode) {
    case OP_UNKNOWN:
        return FALSE;
    case OP_LD:
    case OP_ST:
        return lower_load_or_store(lowering, statement);
    case OP_MOV:
    case OP_CVTA:
        return lower_move(lowering, statement);
    case OP_ADD:
        return lower_add(lowering, statement);
    default:
        return lower_by_roles(lowering, statement, *statement->form);
    }
}

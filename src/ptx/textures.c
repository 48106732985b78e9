/* Lowers the instructions for textures and surfaces. Their sources are the handle, the layer if
 * there is one, a coordinate for each dimension, and then the level or the two gradients.
 *
 * A surface instruction only finds an address. An ordinary load or store follows it, so every
 * checker and probe understands the access. */
#include "ptx/lowering.h"

enum { MOST_SOURCES = 12 };

typedef struct {
    ValueId values[MOST_SOURCES];
    guint count;
    gboolean has_failed;
} Sources;

static void add_source(Lowering *lowering, Sources *sources, const PtxOperand *operand,
                       PtxType type)
{
    sources->values[sources->count] = lowering_source(lowering, operand, type);
    sources->has_failed |= sources->values[sources->count++] == NO_VALUE;
}

/* The first `count` items of an operand. One with no items is its own only item. */
static void add_items(Lowering *lowering, Sources *sources, const PtxOperand *list, guint count,
                      PtxType type)
{
    const PtxOperand *items = list->n_items > 0 ? list->items : list;
    sources->has_failed |= MAX(list->n_items, 1) < count;
    for (guint i = 0; i < count && !sources->has_failed; i++)
        add_source(lowering, sources, &items[i], type);
}

static Sources lower_position(Lowering *lowering, const Form *form, const PtxOperand *address,
                              PtxType type)
{
    Sources sources = {.has_failed = address->kind != OPERAND_ADDRESS || address->symbol == NULL ||
                                     address->n_items == 0 || form->n < 1 || form->n > 3};
    if (sources.has_failed)
        return sources;
    add_source(lowering, &sources, &(PtxOperand){OPERAND_SYMBOL, .symbol = address->symbol},
               TYPE_U64);
    add_items(lowering, &sources, address, form->n + (guint)form_has(form, MOD_LAYERED), type);
    return sources;
}

static Instruction *emit(Lowering *lowering, Form form, guint n_results, const Sources *sources)
{
    Instruction *instruction =
        linker_instruction(lowering->linker, form.opcode, TYPE_NONE, n_results, sources->count);
    instruction->form = form;
    for (guint i = 0; i < sources->count; i++)
        instruction->sources[i] = sources->values[i];
    return lowering_emit(lowering, instruction);
}

static gboolean lower_results(Lowering *lowering, Instruction *instruction, const PtxOperand *list)
{
    const PtxOperand *items = list->kind == OPERAND_LIST ? list->items : list;
    if ((list->kind == OPERAND_LIST ? list->n_items : 1) != instruction->n_results)
        return FALSE;
    for (guint i = 0; i < instruction->n_results; i++) {
        instruction->results[i] = lowering_result(lowering, &items[i], instruction->form.types[0]);
        if (instruction->results[i] == NO_VALUE)
            return FALSE;
    }
    return TRUE;
}

static gboolean lower_fetch(Lowering *lowering, const PtxStatement *statement)
{
    Form form = *statement->form;
    guint n_extras = form.opcode == OP_TEX_GRAD ? 2 : form.opcode == OP_TEX_LEVEL;
    if (statement->n_operands != 2 + n_extras || form.types[1] == TYPE_NONE)
        return FALSE;
    Sources sources = lower_position(lowering, &form, &statement->operands[1], form.types[1]);
    for (guint i = 0; i < n_extras; i++)
        add_items(lowering, &sources, &statement->operands[2 + i],
                  form.opcode == OP_TEX_GRAD ? form.n : 1, form.types[1]);
    form_add(&form, MOD_TEXTURE);
    form_add(&form, MOD_NC);
    Instruction *fetch = emit(lowering, form, 4, &sources);
    fetch->is_in_ptx = TRUE;
    return !sources.has_failed && lower_results(lowering, fetch, &statement->operands[0]);
}

/* What follows runs only where `condition` holds, until the block that this returns. */
static BasicBlock *begin_guard(Lowering *lowering, ValueId condition)
{
    BasicBlock *guarded = graph_new_block(lowering->graph),
               *rest = graph_new_block(lowering->graph);
    Instruction *branch = linker_instruction(lowering->linker, OP_BRA, TYPE_NONE, 0, 1);
    branch->sources[0] = condition;
    lowering_emit(lowering, branch);
    g_ptr_array_add(lowering->block->successors, guarded);
    g_ptr_array_add(lowering->block->successors, rest);
    lowering->block = guarded;
    return rest;
}

static gboolean clear_results(Lowering *lowering, const Form *form, const PtxOperand *list)
{
    const PtxOperand *items = list->kind == OPERAND_LIST ? list->items : list;
    for (guint i = 0; i < MAX(list->n_items, 1); i++) {
        ValueId zero = linker_constant(lowering->linker, type_width(form->types[0]), 0);
        Form move = {.opcode = OP_MOV,
                     .types = {type_bits(form->types[0]) == 64 ? TYPE_B64 : TYPE_B32}};
        if (!lower_results(lowering, emit(lowering, move, 1, &(Sources){{zero}, 1}), &items[i]))
            return FALSE;
    }
    return TRUE;
}

static gboolean lower_surface_access(Lowering *lowering, const Form *surface, ValueId address,
                                     const PtxOperand *data)
{
    gboolean loads = surface->opcode == OP_SULD;
    guint n_items = form_vector_length(surface);
    Form form = {.opcode = loads ? OP_LD : OP_ST, .types = {surface->types[0]}};
    form_add(&form, MOD_GLOBAL);
    form_add(&form, MOD_TEXTURE);
    if (n_items > 1)
        form_add(&form, form_pick(surface, MOD_V2, MOD_V4));
    if (loads)
        form_add(&form, MOD_NC);
    Sources sources = {{address, NO_VALUE}, SOURCE_DATA};
    if (!loads)
        add_items(lowering, &sources, data, n_items, form.types[0]);
    Instruction *access = emit(lowering, form, loads ? n_items : 0, &sources);
    access->is_in_ptx = TRUE;
    return !sources.has_failed && (!loads || lower_results(lowering, access, data));
}

static gboolean lower_surface(Lowering *lowering, const PtxStatement *statement)
{
    const Form *form = statement->form;
    gboolean loads = form->opcode == OP_SULD;
    if (statement->n_operands != 2)
        return FALSE;
    const PtxOperand *data = &statement->operands[!loads];
    Sources position = lower_position(lowering, form, &statement->operands[loads], TYPE_S32);
    Instruction *find = emit(lowering, *form, 2, &position);
    find->results[0] = linker_register(lowering->linker, WIDTH_64);
    find->results[1] = linker_register(lowering->linker, WIDTH_PREDICATE);
    if (position.has_failed)
        return FALSE;
    if (form_has(form, MOD_TRAP))
        return lower_surface_access(lowering, form, find->results[0], data);
    if (loads && !clear_results(lowering, form, data))
        return FALSE;
    BasicBlock *rest = begin_guard(lowering, find->results[1]);
    gboolean lowered = lower_surface_access(lowering, form, find->results[0], data);
    graph_jump(lowering->linker, lowering->block, rest, lowering->place);
    lowering->block = rest;
    return lowered;
}

gboolean lower_texture_instruction(Lowering *lowering, const PtxStatement *statement)
{
    Opcode opcode = statement->form->opcode;
    return opcode == OP_SULD || opcode == OP_SUST ? lower_surface(lowering, statement)
                                                  : lower_fetch(lowering, statement);
}

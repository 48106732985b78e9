/* Runs the linker's stages, and holds the tables that they share. */
#include <string.h>

#include "base/error.h"
#include "ptx/debug.h"
#include "ptx/graph.h"

static ValueId add_value(Linker *linker, Value value)
{
    g_array_append_val(linker->code->values, value);
    return linker->code->values->len - 1;
}

ValueId linker_register(Linker *linker, Width width)
{
    return add_value(linker, (Value){.kind = VALUE_REGISTER, .width = width});
}

static guint hash_value(gconstpointer pointer)
{
    const Value *value = pointer;
    return (guint)((value->bits * 0x9e3779b97f4a7c15u) >> 32) ^ g_direct_hash(value->symbol);
}

static gboolean same_value(gconstpointer first, gconstpointer second)
{
    const Value *a = first, *b = second;
    return a->kind == b->kind && a->width == b->width && a->type == b->type && a->bits == b->bits &&
           a->symbol == b->symbol;
}

ValueId linker_fixed(Linker *linker, Value value)
{
    ValueId id = GPOINTER_TO_UINT(g_hash_table_lookup(linker->fixed_values, &value));
    if (id != NO_VALUE)
        return id;
    value.is_uniform = value.kind != VALUE_SPECIAL || value.bits >= FIRST_UNIFORM_SPECIAL;
    id = add_value(linker, value);
    g_hash_table_insert(linker->fixed_values, g_memdup2(&value, sizeof value),
                        GUINT_TO_POINTER(id));
    return id;
}

ValueId linker_constant(Linker *linker, Width width, guint64 bits)
{
    bits = width == WIDTH_64 ? bits : width == WIDTH_32 ? (guint32)bits : bits != 0;
    return linker_fixed(linker, (Value){.kind = VALUE_CONSTANT, .width = width, .bits = bits});
}

Instruction *linker_instruction(Linker *linker, Opcode opcode, PtxType type, guint n_results,
                                guint n_sources)
{
    Arena *arena = &linker->code->arena;
    Instruction *instruction = arena_new(arena, Instruction, 1);
    *instruction = (Instruction){.form = {.opcode = opcode, .types = {type}},
                                 .results = arena_new(arena, ValueId, n_results),
                                 .sources = arena_new(arena, ValueId, n_sources),
                                 .n_results = n_results,
                                 .n_sources = n_sources};
    linker->n_instructions++;
    return instruction;
}

Instruction *linker_move(Linker *linker, ValueId result, ValueId source, Place place)
{
    static const PtxType types[] = {TYPE_PRED, TYPE_B32, TYPE_B64};
    Instruction *move =
        linker_instruction(linker, OP_MOV, types[code_value(linker->code, result)->width], 1, 1);
    move->results[0] = result;
    move->sources[0] = source;
    move->place = place;
    return move;
}

static void block_free(BasicBlock *block)
{
    g_ptr_array_unref(block->instructions);
    g_ptr_array_unref(block->successors);
    g_ptr_array_unref(block->predecessors);
    g_free(block);
}

BasicBlock *graph_new_block(Graph *graph)
{
    BasicBlock *block = g_new(BasicBlock, 1);
    *block = (BasicBlock){g_ptr_array_new(), g_ptr_array_new(), g_ptr_array_new(), 0, 0};
    g_ptr_array_add(graph->owned, block);
    return block;
}

Instruction *graph_jump(Linker *linker, BasicBlock *block, BasicBlock *target, Place place)
{
    Instruction *jump = linker_instruction(linker, OP_BRA, TYPE_NONE, 0, 0);
    jump->place = place;
    g_ptr_array_add(block->instructions, jump);
    g_ptr_array_add(block->successors, target);
    return jump;
}

gboolean graph_has_instruction(const Graph *graph, gboolean (*matches)(const Instruction *))
{
    for (guint b = 0; b < graph->blocks->len; b++) {
        const GPtrArray *instructions = ((const BasicBlock *)graph->blocks->pdata[b])->instructions;
        for (guint i = 0; i < instructions->len; i++)
            if (matches(instructions->pdata[i]))
                return TRUE;
    }
    return FALSE;
}

static void graph_free(Graph *graph)
{
    g_ptr_array_unref(graph->blocks);
    g_ptr_array_unref(graph->owned);
    g_array_unref(graph->learner_functions);
    g_ptr_array_unref(graph->returns);
    g_free(graph);
}

Graph *linker_require(Linker *linker, PtxFunction *function, Place place)
{
    for (guint i = 0; i < linker->graphs->len; i++)
        if (((Graph *)linker->graphs->pdata[i])->function == function)
            return linker->graphs->pdata[i];
    Graph *graph = g_new(Graph, 1);
    *graph = (Graph){function,
                     place,
                     {.address = function_address(function->name)},
                     g_ptr_array_new(),
                     g_ptr_array_new_with_free_func((GDestroyNotify)block_free),
                     g_array_new(FALSE, FALSE, sizeof(LearnerFunction)),
                     g_ptr_array_new()};
    if (function->is_kernel) {
        graph->routine.frame = linker_constant(linker, WIDTH_64, 0);
    } else {
        Value argument = {.kind = VALUE_ARGUMENT, .width = WIDTH_64};
        graph->routine.arguments = add_value(linker, argument);
        graph->routine.frame = add_value(linker, argument);
    }
    g_ptr_array_add(linker->graphs, graph);
    return graph;
}

static void require_if_function(Linker *linker, const PtxSymbol *symbol)
{
    if (symbol != NULL && symbol->function != NULL && symbol->function->body != NULL &&
        !symbol->function->is_kernel)
        linker_require(linker, symbol->function, linker->code->place);
}

static void require_if_address_taken(const PtxStatement *statement, PtxSymbol *symbol, void *linker)
{
    if (statement->form->opcode != OP_CALL)
        require_if_function(linker, symbol);
}

/* A function pointer may have been made by any kernel of the module. */
static void require_pointed_to_functions(Linker *linker)
{
    PtxModule *module = linker->code->module;
    for (guint i = 0; i < module->functions->len; i++)
        ptx_function_visit_symbols(module, module->functions->pdata[i], require_if_address_taken,
                                   linker);
    for (guint i = 0; i < module->variables->len; i++) {
        const PtxSymbol *variable = module->variables->pdata[i];
        for (guint k = 0; k < variable->n_relocations; k++)
            require_if_function(
                linker, g_hash_table_lookup(module->symbols, variable->relocations[k].target));
    }
}

static void append_routine(KernelCode *code, Graph *graph)
{
    guint32 start = graph->routine.entry = code->instructions->len;
    for (guint i = 0; i < graph->blocks->len; i++) {
        BasicBlock *block = graph->blocks->pdata[i];
        block->start = start;
        start += block->instructions->len;
    }
    for (guint i = 0; i < graph->blocks->len; i++) {
        const BasicBlock *block = graph->blocks->pdata[i];
        Instruction *last = block_last(block);
        last->n_targets = block->successors->len;
        last->targets = arena_new(&code->arena, guint32, last->n_targets);
        for (guint k = 0; k < last->n_targets; k++)
            last->targets[k] = ((BasicBlock *)block->successors->pdata[k])->start;
        for (guint k = 0; k < block->instructions->len; k++)
            g_array_append_vals(code->instructions, block->instructions->pdata[k], 1);
    }
    graph->routine.saved = g_array_new(FALSE, FALSE, sizeof(ValueId));
    g_array_append_val(code->routines, graph->routine);
}

static gboolean link_routines(Linker *linker, LinkStyle style, GError **error)
{
    gboolean has_all_targets = FALSE;
    for (guint i = 0; i < linker->graphs->len; i++) {
        Graph *graph = linker->graphs->pdata[i];
        if (!graph_lower(linker, graph, error))
            return FALSE;
        graph_mark_returns(linker, graph);
        graph_order(linker, graph, style);
        graph_check_registers(linker, graph);
        g_autofree guint8 *stable = graph_find_stable_values(linker, graph);
        if (graph_fuse(linker, graph, stable)) {
            g_free(stable);
            stable = graph_find_stable_values(linker, graph);
        }
        graph_drop_safe_checks(linker, graph, stable);
        graph_find_aliases(linker, graph);
        if (style == LINK_TIDY)
            graph_simplify(linker, graph, stable);
        graph_drop_declarations(linker, graph);
        append_routine(linker->code, graph);
        if (linker->has_indirect_call && !has_all_targets)
            require_pointed_to_functions(linker);
        has_all_targets = linker->has_indirect_call;
    }
    return TRUE;
}

static void routine_clear(gpointer routine)
{
    g_array_unref(((Routine *)routine)->saved);
}

static KernelCode *code_new(PtxModule *module, const char *kernel)
{
    KernelCode *code = g_new(KernelCode, 1);
    *code = (KernelCode){.module = ptx_module_ref(module),
                         .place = debug_function_place(module, kernel),
                         .values = g_array_new(FALSE, TRUE, sizeof(Value)),
                         .prologue = g_array_new(FALSE, FALSE, sizeof(Instruction)),
                         .instructions = g_array_new(FALSE, FALSE, sizeof(Instruction)),
                         .routines = g_array_new(FALSE, FALSE, sizeof(Routine)),
                         .shared = g_array_new(FALSE, FALSE, sizeof(Variable)),
                         .locals = g_array_new(FALSE, TRUE, sizeof(Variable)),
                         .counted_loops = g_array_new(FALSE, FALSE, sizeof(CountedLoop))};
    if (code->place.file == NULL)
        code->place.file = module->main_file;
    g_array_set_clear_func(code->routines, routine_clear);
    g_array_set_size(code->values, NO_VALUE + 1);
    g_array_set_size(code->locals, 1);
    return code;
}

KernelCode *code_link(PtxModule *module, const char *kernel, LinkStyle style, const Dim3 *block,
                      GError **error)
{
    PtxFunction *function = ptx_module_find_kernel(module, kernel);
    if (function == NULL) {
        fail(error, ERROR_INPUT, "%s has no kernel %s", module->main_file, kernel);
        return NULL;
    }
    g_autoptr(KernelCode) code = code_new(module, kernel);
    code->cluster = function->cluster.size;
    g_autoptr(GPtrArray) graphs = g_ptr_array_new_with_free_func((GDestroyNotify)graph_free);
    g_autoptr(GHashTable) fixed_values =
        g_hash_table_new_full(hash_value, same_value, g_free, NULL);
    g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
    Linker linker = {code, graphs, fixed_values, shared, 0, FALSE, style, .block = block};
    g_autoptr(GHashTable) device_addresses = linker.device_addresses =
        lay_out_shared(module, function);

    linker_require(&linker, function, code->place);
    if (!link_routines(&linker, style, error))
        return NULL;
    g_array_index(code->locals, Variable, 0).bytes = code->frame_bytes;
    code_count_loops(code);
    code_allocate_registers(code);
    code_find_memory_use(code);
    return g_steal_pointer(&code);
}

void code_free(KernelCode *code)
{
    g_array_unref(code->values);
    g_array_unref(code->prologue);
    g_array_unref(code->instructions);
    g_array_unref(code->routines);
    g_array_unref(code->shared);
    g_array_unref(code->locals);
    g_array_unref(code->counted_loops);
    ptx_module_unref(code->module);
    arena_clear(&code->arena);
    g_free(code);
}

gboolean code_has_opcode(const KernelCode *code, Opcode opcode)
{
    for (guint i = 0; i < code->instructions->len; i++)
        if (code_instruction(code, i)->form.opcode == opcode)
            return TRUE;
    return FALSE;
}

static gboolean is_in_frame(const KernelCode *code, const Instruction *access)
{
    const Value *base = code_value(code, access->sources[SOURCE_BASE]);
    return base->kind == VALUE_CONSTANT &&
           (base->bits + (guint64)access->offset) >> 56 == ADDRESS_LOCAL;
}

static gboolean are_neighbours(const Instruction *a, const Instruction *b)
{
    return a->form.opcode == b->form.opcode && a->place.line == b->place.line &&
           a->sources[SOURCE_BASE] == b->sources[SOURCE_BASE] &&
           a->sources[SOURCE_INDEX] == b->sources[SOURCE_INDEX] &&
           ABS(a->offset - b->offset) * 8 == type_bits(a->form.types[0]);
}

gboolean code_moves_pieces(const KernelCode *code)
{
    const Instruction *last = NULL;
    for (guint i = 0; i < code->instructions->len; i++) {
        const Instruction *access = code_instruction(code, i);
        if ((access->form.opcode != OP_LD && access->form.opcode != OP_ST) ||
            is_in_frame(code, access))
            continue;
        if (last != NULL && are_neighbours(last, access))
            return TRUE;
        last = access;
    }
    return FALSE;
}

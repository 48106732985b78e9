/* Turns a function's statements into basic blocks, inlining the functions that it calls.
 *
 * Under -G even atomicAdd and min are calls. Inlining makes them cheap, and lets every instruction
 * of a header's function carry the learner's line that called it. */
#include <string.h>

#include "base/error.h"
#include "ptx/lowering.h"
#include "ptx/names.h"
#include "ptx/subscripts.h"

enum {
    INLINING_LIMIT = 200000, /* instructions; past it, calls stay calls */
    INLINING_DEPTH = 200,
    ARGUMENT_ALIGNMENT = 16,
};

static gboolean lower_body(Lowering *lowering, GError **error);

/* call [(results),] target [, (parameters)] [, prototype] */
typedef struct {
    const PtxOperand *target;
    PtxFunction *callee;  /* NULL for a call through a pointer */
    GPtrArray *arguments; /* PtxSymbol: the results, then the parameters */
    guint n_results;
} Call;

static void call_clear(Call *call)
{
    g_ptr_array_unref(call->arguments);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

static gboolean read_call(const PtxStatement *statement, Call *call)
{
    *call = (Call){.arguments = g_ptr_array_new()};
    for (guint i = 0; i < statement->n_operands; i++) {
        const PtxOperand *operand = &statement->operands[i];
        if (operand->kind == OPERAND_SYMBOL && call->target == NULL) {
            call->target = operand;
            call->callee = operand->symbol->function;
            call->n_results = call->arguments->len;
        }
        for (guint k = 0; operand->kind == OPERAND_LIST && k < operand->n_items; k++) {
            PtxSymbol *argument = operand->items[k].symbol;
            if (argument == NULL || argument->kind != SYMBOL_PARAMETER)
                return FALSE;
            g_ptr_array_add(call->arguments, argument);
        }
    }
    return call->target != NULL &&
           (call->callee == NULL ||
            (call->callee->n_parameters == call->arguments->len && !call->callee->is_kernel));
}

static gboolean can_inline(const Lowering *lowering, const PtxFunction *callee)
{
    int depth = 0;
    for (const Lowering *each = lowering; each != NULL; each = each->caller)
        if (each->function == callee || ++depth > INLINING_DEPTH)
            return FALSE;
    return callee != NULL && lowering->linker->n_instructions < INLINING_LIMIT;
}

/* Decides where a call's arguments go. This is done in advance, because they are stored before the
 * call statement. The arguments of one call are dead before the next call's are stored, so all
 * calls share the same bytes. */
static void plan_call(Lowering *lowering, const PtxStatement *statement, gboolean *inlined)
{
    g_auto(Call) call;
    if (!read_call(statement, &call))
        return;
    gboolean is_builtin = call.callee != NULL && call.callee->body == NULL;
    *inlined = !is_builtin && can_inline(lowering, call.callee);
    if (*inlined)
        ptx_function_parse_body(lowering->linker->code->module, call.callee);
    for (guint i = 0; i < call.arguments->len; i++) {
        const PtxSymbol *argument = call.arguments->pdata[i];
        Binding *binding = &lowering->bindings[argument->index];
        if (!argument->needs_memory &&
            (is_builtin || (*inlined && !call.callee->parameters[i]->needs_memory))) {
            *binding =
                (Binding){.value = linker_register(lowering->linker, type_width(argument->type))};
        } else {
            gsize offset = lowering_reserve(lowering, argument->bytes, ARGUMENT_ALIGNMENT);
            *binding = (Binding){.base = lowering->graph->routine.frame,
                                 .offset = local_address(0) + offset};
        }
    }
}

static void place_local(const PtxStatement *statement G_GNUC_UNUSED, PtxSymbol *symbol, void *data)
{
    Lowering *lowering = data;
    if (symbol->kind == SYMBOL_LOCAL && lowering->bindings[symbol->index].base == NO_VALUE)
        lowering_place_local(lowering, symbol);
}

/* Gives, for each statement, whether it is a call to inline. */
static gboolean *plan_frame(Lowering *lowering)
{
    PtxFunction *function = lowering->function;
    ptx_function_visit_symbols(lowering->linker->code->module, function, place_local, lowering);
    gboolean *inlined = g_new0(gboolean, function->n_statements + 1);
    gsize arguments_start = lowering->frame_top, top = lowering->frame_top;
    for (guint i = 0; i < function->n_statements; i++) {
        const PtxStatement *statement = &function->statements[i];
        if (statement->label != NULL || statement->form->opcode != OP_CALL)
            continue;
        lowering->frame_top = arguments_start;
        plan_call(lowering, statement, &inlined[i]);
        top = MAX(top, lowering->frame_top);
    }
    lowering->frame_top = top;
    return inlined;
}

/* One more than the symbols, for the carry flag. */
static Binding *new_bindings(const PtxFunction *function)
{
    return g_new0(Binding, function->n_symbols + 1);
}

static gboolean inline_call(Lowering *lowering, const Call *call, GError **error)
{
    g_autofree Binding *bindings = new_bindings(call->callee);
    for (guint i = 0; i < call->arguments->len; i++)
        bindings[i] = lowering->bindings[((PtxSymbol *)call->arguments->pdata[i])->index];
    Lowering callee = *lowering;
    callee.function = call->callee;
    callee.caller = lowering;
    callee.bindings = bindings;
    callee.return_to = graph_new_block(lowering->graph);
    callee.call_place = lowering->place;
    lowering->block = callee.return_to;
    return lower_body(&callee, error);
}

static gboolean lower_builtin_call(Lowering *lowering, const Call *call)
{
    if (runtime_function_name(call->callee) != NULL)
        return lower_runtime_call(lowering, call->callee, call->arguments);
    Form form;
    g_autofree char *mnemonic = g_strconcat(call->callee->name, "()", NULL);
    if (!form_decode(mnemonic, &form) ||
        strlen(opcode_operands(form.opcode)) != call->arguments->len ||
        call->n_results != (guint)g_ascii_isupper(opcode_operands(form.opcode)[0])) {
        g_autofree char *name = source_name(call->callee->name);
        g_autofree char *unsupported = g_strconcat("the function ", name, NULL);
        lowering->unsupported = g_intern_string(unsupported);
        return FALSE;
    }
    Instruction *instruction =
        linker_instruction(lowering->linker, form.opcode, TYPE_NONE, call->n_results,
                           call->arguments->len - call->n_results);
    for (guint i = 0; i < call->arguments->len; i++) {
        ValueId value = lowering->bindings[((PtxSymbol *)call->arguments->pdata[i])->index].value;
        if (value == NO_VALUE)
            return FALSE;
        *(i < call->n_results ? &instruction->results[i]
                              : &instruction->sources[i - call->n_results]) = value;
    }
    lowering->linker->code->uses_heap |= opcode_class(form.opcode) == CLASS_HEAP;
    lowering_emit(lowering, instruction)->is_in_ptx = TRUE;
    return TRUE;
}

static gboolean lower_real_call(Lowering *lowering, const Call *call)
{
    Linker *linker = lowering->linker;
    Instruction *instruction = linker_instruction(linker, OP_CALL, TYPE_NONE, 0, 2);
    guint64 arguments =
        call->arguments->len > 0
            ? lowering->bindings[((PtxSymbol *)call->arguments->pdata[0])->index].offset
            : 0;
    instruction->sources[0] = lowering_source(lowering, call->target, TYPE_U64);
    instruction->sources[1] = lowering_add(lowering, lowering->graph->routine.frame, arguments);
    instruction->stack_bytes = lowering_stack_bytes(lowering, call->callee);
    linker->code->is_recursive |= instruction->stack_bytes != 0;
    if (call->callee != NULL)
        linker_require(linker, call->callee, lowering->place);
    else
        linker->has_indirect_call = TRUE;
    lowering_emit(lowering, instruction)->is_in_ptx = TRUE;
    return instruction->sources[0] != NO_VALUE;
}

static gboolean lower_call(Lowering *lowering, const PtxStatement *statement, gboolean inlined,
                           GError **error)
{
    g_auto(Call) call;
    if (!read_call(statement, &call))
        return FALSE;
    if (inlined)
        return inline_call(lowering, &call, error);
    if (call.callee != NULL && call.callee->body == NULL)
        return lower_builtin_call(lowering, &call);
    return lower_real_call(lowering, &call);
}

static BasicBlock *block_of_label(Lowering *lowering, const PtxSymbol *label)
{
    if (label == NULL || !label->is_placed)
        return NULL;
    Binding *binding = &lowering->bindings[label->index];
    if (binding->block == NULL)
        binding->block = graph_new_block(lowering->graph);
    return binding->block;
}

/* Ends the current block with `instruction`. What follows cannot run unless a label leads to it. */
static void end_block(Lowering *lowering, Instruction *instruction, gboolean is_in_ptx)
{
    lowering_emit(lowering, instruction)->is_in_ptx = is_in_ptx;
    lowering->block = graph_new_block(lowering->graph);
}

static void lower_return(Lowering *lowering, Opcode opcode, gboolean is_in_ptx)
{
    gboolean ends_kernel = opcode == OP_RET && lowering->function->is_kernel;
    if (opcode == OP_RET && lowering->return_to != NULL) {
        g_ptr_array_add(lowering->block->successors, lowering->return_to);
        opcode = OP_BRA;
    } else if (lowering->function->is_kernel) {
        opcode = OP_EXIT;
    }
    Instruction *instruction = linker_instruction(lowering->linker, opcode, TYPE_NONE, 0, 0);
    instruction->ends_kernel = ends_kernel && lowering->linker->code->module->is_debug;
    end_block(lowering, instruction, is_in_ptx);
}

/* Ends the block with a jump to `target` where the guard holds, and gives where the rest go. */
static BasicBlock *branch_on_guard(Lowering *lowering, const PtxStatement *statement,
                                   BasicBlock *target)
{
    PtxOperand guard = statement->guard;
    guard.negated = FALSE;
    Instruction *branch = linker_instruction(lowering->linker, OP_BRA, TYPE_NONE, 0, 1);
    branch->sources[0] = lowering_source(lowering, &guard, TYPE_PRED);
    GPtrArray *successors = lowering->block->successors;
    end_block(lowering, branch, statement->form->opcode == OP_BRA);
    g_ptr_array_add(successors, statement->guard.negated ? lowering->block : target);
    g_ptr_array_add(successors, statement->guard.negated ? target : lowering->block);
    return branch->sources[0] != NO_VALUE ? lowering->block : NULL;
}

static gboolean lower_branch(Lowering *lowering, const PtxStatement *statement)
{
    BasicBlock *target =
        statement->n_operands == 1 ? block_of_label(lowering, statement->operands[0].symbol) : NULL;
    if (target == NULL)
        return FALSE;
    if (statement->guard.symbol != NULL)
        return branch_on_guard(lowering, statement, target) != NULL;
    if (lowering_is_at_return(lowering))
        g_ptr_array_add(lowering->graph->returns, lowering->block);
    g_ptr_array_add(lowering->block->successors, target);
    end_block(lowering, linker_instruction(lowering->linker, OP_BRA, TYPE_NONE, 0, 0), TRUE);
    return TRUE;
}

static gboolean lower_branch_table(Lowering *lowering, const PtxStatement *statement)
{
    const PtxSymbol *table = statement->n_operands == 2 ? statement->operands[1].symbol : NULL;
    if (table == NULL || table->targets.n_items == 0)
        return FALSE;
    Instruction *branch = linker_instruction(lowering->linker, OP_BRX, TYPE_NONE, 0, 1);
    branch->sources[0] = lowering_source(lowering, &statement->operands[0], TYPE_U32);
    for (guint i = 0; i < table->targets.n_items; i++) {
        BasicBlock *target = block_of_label(lowering, table->targets.items[i].symbol);
        if (target == NULL)
            return FALSE;
        g_ptr_array_add(lowering->block->successors, target);
    }
    end_block(lowering, branch, TRUE);
    return branch->sources[0] != NO_VALUE;
}

static gboolean lower_unguarded(Lowering *lowering, const PtxStatement *statement, gboolean inlined,
                                GError **error)
{
    switch (statement->form->opcode) {
    case OP_BRX:
        return lower_branch_table(lowering, statement);
    case OP_CALL:
        return lower_call(lowering, statement, inlined, error);
    case OP_RET:
    case OP_EXIT:
        lower_return(lowering, statement->form->opcode, TRUE);
        return TRUE;
    default:
        lowering_check_subscripts(lowering, statement);
        return lower_operation(lowering, statement);
    }
}

static void continue_in(Lowering *lowering, BasicBlock *block)
{
    graph_jump(lowering->linker, lowering->block, block, lowering->place);
    lowering->block = block;
}

static gboolean lower_statement(Lowering *lowering, const PtxStatement *statement, gboolean inlined,
                                GError **error)
{
    if (statement->form->opcode == OP_BRA)
        return lower_branch(lowering, statement);
    if (statement->guard.symbol == NULL)
        return lower_unguarded(lowering, statement, inlined, error);

    BasicBlock *guarded = graph_new_block(lowering->graph);
    BasicBlock *after = branch_on_guard(lowering, statement, guarded);
    lowering->block = guarded;
    if (after == NULL || !lower_unguarded(lowering, statement, inlined, error))
        return FALSE;
    continue_in(lowering, after);
    return TRUE;
}

/* The innermost place that is in the learner's files, or in the one that holds the kernel. */
static Place place_of(const Lowering *lowering, const PtxStatement *statement)
{
    if (statement->in_own_file.file != NULL)
        return statement->in_own_file;
    if (statement->outermost.file != NULL &&
        (lowering->function->is_kernel ||
         statement->outermost.file == lowering->linker->code->place.file))
        return statement->outermost;
    return lowering->call_place;
}

static gboolean lower_body(Lowering *lowering, GError **error)
{
    const PtxFunction *function = lowering->function;
    g_autofree gboolean *inlined = plan_frame(lowering);
    function_find_subscripts(lowering->linker->code->module, lowering->function);
    g_autoptr(Declarations) declarations = declarations_new(lowering);
    g_autoptr(Locals) locals = locals_new(lowering);
    for (guint i = 0; i < function->n_statements; i++) {
        locals_reach(locals, i);
        const PtxStatement *statement = &function->statements[i];
        if (statement->label != NULL) {
            continue_in(lowering, block_of_label(lowering, statement->label));
            declarations_reach(declarations, statement);
            continue;
        }
        lowering->statement = statement;
        lowering->place = place_of(lowering, statement);
        declarations_reach(declarations, statement);
        if (lower_statement(lowering, statement, inlined[i], error))
            continue;
        if (*error != NULL)
            return FALSE;
        if (lowering->unsupported != NULL)
            return fail_at(error, ERROR_UNSUPPORTED, lowering->place, "the simulator lacks %s",
                           lowering->unsupported);
        return fail_at(error, ERROR_UNSUPPORTED, lowering->place,
                       statement->form->opcode == OP_UNKNOWN
                           ? "the simulator lacks the instruction `%s`"
                           : "the simulator lacks the instruction `%s` with these operands",
                       statement->mnemonic);
    }
    lower_return(lowering, OP_RET, FALSE);
    declarations_finish(declarations);
    return TRUE;
}

static void bind_own_parameters(Lowering *lowering)
{
    const PtxFunction *function = lowering->function;
    ValueId base = function->is_kernel
                       ? linker_fixed(lowering->linker, (Value){VALUE_ADDRESS, .width = WIDTH_64})
                       : lowering->graph->routine.arguments;
    gsize offset = 0;
    for (guint i = 0; i < function->n_parameters; i++) {
        const PtxSymbol *parameter = function->parameters[i];
        offset = round_up(offset, function->is_kernel ? parameter->alignment : ARGUMENT_ALIGNMENT);
        lowering->bindings[i] = (Binding){.base = base, .offset = offset};
        offset += parameter->bytes;
    }
}

gboolean graph_lower(Linker *linker, Graph *graph, GError **error)
{
    ptx_function_parse_body(linker->code->module, graph->function);
    g_autofree Binding *bindings = new_bindings(graph->function);
    Lowering lowering = {.linker = linker,
                         .graph = graph,
                         .function = graph->function,
                         .bindings = bindings,
                         .block = graph_new_block(graph),
                         .call_place = graph->place,
                         .place = graph->place};
    g_ptr_array_add(graph->blocks, lowering.block);
    bind_own_parameters(&lowering);

    GError *failure = NULL;
    if (!lower_body(&lowering, &failure)) {
        g_propagate_error(error, failure);
        return FALSE;
    }
    if (linker->code->frame_bytes > MAX_LOCAL_BYTES)
        return fail_at(
            error, ERROR_INPUT, graph->place,
            "a thread may have at most %d KiB of local memory, and this kernel needs more",
            MAX_LOCAL_BYTES / 1024);
    return TRUE;
}

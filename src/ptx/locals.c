#include "ptx/locals.h"

#include <string.h>

#include "ptx/debug.h"
#include "ptx/lowering.h"
#include "ptx/names.h"

/* A range of statements in which a variable is in one register, or at one address. */
typedef struct {
    SourceVariable *variable;
    const DwarfLocation *location;
    guint first, last;
} LocationRange;

struct Locals {
    Lowering *lowering;
    const Activation *activation;
    GHashTable *labels;  /* name -> its statement, plus one */
    GHashTable *symbols; /* name -> PtxSymbol */
    GArray *ranges;      /* LocationRange */
};

static void index_labels(Locals *locals)
{
    const PtxFunction *function = locals->lowering->function;
    for (guint i = 0; i < function->n_statements; i++) {
        const PtxStatement *statement = &function->statements[i];
        if (statement->label != NULL)
            g_hash_table_insert(locals->labels, (char *)statement->label->name,
                                GUINT_TO_POINTER(i + 1));
    }
}

/* The statement after a label. */
static guint statement_at(const Locals *locals, const char *label, guint otherwise)
{
    guint after = label != NULL ? GPOINTER_TO_UINT(g_hash_table_lookup(locals->labels, label)) : 0;
    return after != 0 ? after : otherwise;
}

static gboolean is_learners(const KernelCode *code, const char *file)
{
    return ptx_module_owns_file(code->module, file) || file == code->place.file;
}

static void list_variables(Locals *locals, Activation *activation)
{
    KernelCode *code = locals->lowering->linker->code;
    g_autoptr(GArray) all = debug_variables(code->module, locals->lowering->function->name);
    SourceVariable *variables = arena_new(&code->arena, SourceVariable, all->len);
    activation->variables = variables;
    for (guint i = 0; i < all->len; i++) {
        const DebugVariable *each = &g_array_index(all, DebugVariable, i);
        const PtxSymbol *symbol = each->locations->name != NULL
                                      ? g_hash_table_lookup(locals->symbols, each->locations->name)
                                      : NULL;
        /* A method's first parameter, `this`, has no place. */
        gboolean is_object = i == 0 && each->is_parameter && each->place.file == NULL;
        if ((!is_object && !is_learners(code, each->place.file)) ||
            (symbol != NULL && symbol->kind > SYMBOL_LOCAL))
            continue;
        SourceVariable *variable = &variables[activation->n_variables++];
        *variable = (SourceVariable){each->field.name,
                                     each->field.type,
                                     each->place,
                                     each->is_parameter,
                                     each->locations->next != NULL,
                                     statement_at(locals, each->from, 0),
                                     statement_at(locals, each->to, G_MAXUINT),
                                     G_MAXUINT,
                                     code->n_named++};
        for (const DwarfLocation *at = each->locations; at != NULL; at = at->next) {
            LocationRange range = {variable, at, statement_at(locals, at->from, 0),
                                   statement_at(locals, at->to, G_MAXUINT)};
            if (at->name != NULL)
                g_array_append_val(locals->ranges, range);
        }
    }
}

Locals *locals_new(Lowering *lowering)
{
    KernelCode *code = lowering->linker->code;
    const char *symbol = lowering->function->name;
    if (lowering->linker->style != LINK_NAMED ||
        !is_learners(code, debug_function_place(code->module, symbol).file))
        return NULL;
    g_autofree char *name = source_name(symbol);
    Activation *activation = arena_new(&code->arena, Activation, 1);
    activation->function = arena_strdup(&code->arena, name);
    activation->depth = lowering->note != NULL ? lowering->note->activation->depth + 1 : 0;
    Locals *locals = g_new(Locals, 1);
    *locals = (Locals){lowering, activation, g_hash_table_new(g_str_hash, g_str_equal),
                       ptx_function_index_symbols(lowering->function),
                       g_array_new(FALSE, FALSE, sizeof(LocationRange))};
    index_labels(locals);
    list_variables(locals, activation);
    return locals;
}

void locals_free(Locals *locals)
{
    g_hash_table_unref(locals->labels);
    g_hash_table_unref(locals->symbols);
    g_array_unref(locals->ranges);
    g_free(locals);
}

/* What holds the variable, or else its address. */
static ValueId find_value(Lowering *lowering, const DwarfLocation *location, PtxSymbol *symbol,
                          gboolean *by_address)
{
    const Binding *binding = &lowering->bindings[symbol->index];
    PtxOperand operand = {.kind = OPERAND_SYMBOL, .symbol = symbol};
    *by_address = location->is_address;
    if (symbol->kind == SYMBOL_PARAMETER && binding->value != NO_VALUE) {
        *by_address = FALSE;
        return binding->value;
    }
    if (symbol->kind == SYMBOL_LOCAL)
        return lowering_add(lowering, lowering->graph->routine.frame,
                            lowering_local_address(lowering, symbol, location->offset));
    if (!location->is_address)
        return lowering_source(lowering, &operand, symbol->type);
    operand = (PtxOperand){.kind = OPERAND_ADDRESS, .symbol = symbol, .bits = location->offset};
    return lowering_address(lowering, &operand, FALSE);
}

static void announce(Locals *locals, const LocationRange *range, guint statement)
{
    Lowering *lowering = locals->lowering;
    KernelCode *code = lowering->linker->code;
    PtxSymbol *symbol = g_hash_table_lookup(locals->symbols, range->location->name);
    SourceNote note = {locals->activation, statement, range->variable};
    lowering->note = NULL;
    ValueId value = symbol != NULL && symbol->kind <= SYMBOL_LOCAL
                        ? find_value(lowering, range->location, symbol, &note.by_address)
                        : NO_VALUE;
    if (value == NO_VALUE)
        return;
    range->variable->first_set = MIN(range->variable->first_set, statement);
    ValueId copy = linker_register(lowering->linker, code_value(code, value)->width);
    Instruction *move = linker_move(lowering->linker, copy, value, lowering->place);
    lowering_emit(lowering, move)->note = arena_copy(&code->arena, &note, sizeof note);
}

static gboolean names_register(const PtxOperand *operand, const char *name)
{
    for (guint i = 0; i < operand->n_items; i++)
        if (names_register(&operand->items[i], name))
            return TRUE;
    return operand->kind == OPERAND_SYMBOL && strcmp(operand->symbol->name, name) == 0;
}

/* A variable gets a value where one of its ranges starts, and where its register is written within
 * a range. */
static gboolean gets_value_at(const Locals *locals, const LocationRange *range, guint statement)
{
    const DwarfLocation *location = range->location;
    if (statement == range->first)
        return location->from != NULL || *location->name != '%';
    if (statement < range->first || statement >= range->last)
        return FALSE;
    const PtxStatement *before = &locals->lowering->function->statements[statement - 1];
    return before->n_operands > 1 && *location->name == '%' &&
           names_register(&before->operands[0], location->name);
}

void locals_reach(Locals *locals, guint statement)
{
    if (locals == NULL)
        return;
    for (guint i = 0; i < locals->ranges->len; i++)
        if (gets_value_at(locals, &g_array_index(locals->ranges, LocationRange, i), statement))
            announce(locals, &g_array_index(locals->ranges, LocationRange, i), statement);
    SourceNote note = {locals->activation, statement};
    locals->lowering->note = arena_copy(&locals->lowering->linker->code->arena, &note, sizeof note);
}

/* A function's body: statements whose names are resolved and whose places are known.
 *
 *   body      = "{" {body | declaration | ".loc" ... | label ":" | statement} "}"
 *   statement = ["@" ["!"] name] mnemonic [operand {"," operand}] ";"
 *
 * Inline assembly reuses names in nested braces, for labels too, so each pair is a scope. */
#include <string.h>

#include "ptx/debug.h"

typedef struct {
    PtxModule *module;
    PtxFunction *function;
    PtxLexer lexer;
    GArray *statements;
    GPtrArray *scopes;    /* name -> PtxSymbol; "%r<" stands for all of %r<N> */
    GPtrArray *awaited;   /* for each scope, the operands that name a label not seen yet */
    GHashTable *inlined;  /* a position -> the PtxStatement with the places last seen for it */
    PtxStatement located; /* the places of the last .loc */
    GArray *open_calls;   /* InlinedCall, the outermost first */
} Parser;

static GHashTable *innermost_scope(const Parser *parser)
{
    return parser->scopes->pdata[parser->scopes->len - 1];
}

static char *keep(Parser *parser, const char *text)
{
    return arena_strdup(&parser->module->arena, text);
}

static PtxSymbol *declare(Parser *parser, GHashTable *scope, PtxSymbol *symbol)
{
    symbol->index = parser->function->n_symbols++;
    g_hash_table_insert(scope, (char *)symbol->name, symbol);
    return symbol;
}

/* %r<500> declares many registers, which are made as they are met. */
static PtxSymbol *find_in_range(Parser *parser, GHashTable *scope, const char *name)
{
    gsize length = strlen(name);
    while (length > 0 && g_ascii_isdigit(name[length - 1]))
        length--;
    char key[64];
    if (name[length] == '\0' || length + 2 > sizeof key)
        return NULL;
    memcpy(key, name, length);
    key[length] = '<';
    key[length + 1] = '\0';
    const PtxSymbol *range = g_hash_table_lookup(scope, key);
    if (range == NULL || g_ascii_strtoull(name + length, NULL, 10) >= range->range)
        return NULL;
    PtxSymbol *symbol = arena_copy(&parser->module->arena, range, sizeof *range);
    symbol->name = keep(parser, name);
    return declare(parser, scope, symbol);
}

static PtxSymbol *find_symbol(Parser *parser, const char *name)
{
    for (guint depth = parser->scopes->len; depth-- > 0;) {
        PtxSymbol *symbol = g_hash_table_lookup(parser->scopes->pdata[depth], name);
        if (symbol == NULL)
            symbol = find_in_range(parser, parser->scopes->pdata[depth], name);
        if (symbol != NULL)
            return symbol;
    }
    return g_hash_table_lookup(parser->module->symbols, name);
}

static void open_scope(Parser *parser)
{
    g_ptr_array_add(parser->scopes, g_hash_table_new(g_str_hash, g_str_equal));
    g_ptr_array_add(parser->awaited, g_ptr_array_new());
}

/* A label that this scope does not place may still be placed in the one around it. */
static void close_scope(Parser *parser)
{
    guint depth = parser->scopes->len - 1;
    const GPtrArray *awaited = parser->awaited->pdata[depth];
    for (guint i = 0; i < awaited->len; i++) {
        PtxOperand *operand = awaited->pdata[i];
        operand->symbol = g_hash_table_lookup(innermost_scope(parser), operand->name);
        if (operand->symbol != NULL)
            operand->kind = OPERAND_SYMBOL;
        else if (depth > 0)
            g_ptr_array_add(parser->awaited->pdata[depth - 1], operand);
    }
    g_ptr_array_remove_index(parser->scopes, depth);
    g_ptr_array_remove_index(parser->awaited, depth);
}

static void await_label(Parser *parser, PtxOperand *operand)
{
    if (operand->kind == OPERAND_SPECIAL)
        g_ptr_array_add(parser->awaited->pdata[parser->awaited->len - 1], operand);
}

/* {("+" | "-") N}, added to `bits` */
static gboolean parse_offset(Parser *parser, guint64 *bits)
{
    for (;;) {
        gboolean plus = ptx_lexer_accept(&parser->lexer, "+");
        gboolean minus = ptx_lexer_accept(&parser->lexer, "-");
        guint64 number;
        if (!plus && !minus)
            return TRUE;
        if (!ptx_lexer_integer(&parser->lexer, &number))
            return FALSE;
        *bits += minus ? 0 - number : number;
    }
}

static gboolean parse_number(Parser *parser, PtxOperand *operand)
{
    PtxLexer *lexer = &parser->lexer;
    guint64 negative = (guint64)ptx_lexer_accept(lexer, "-");
    switch (lexer->kind) {
    case TOKEN_INTEGER:
        operand->kind = OPERAND_INTEGER;
        operand->bits = negative ? 0 - lexer->bits : lexer->bits;
        break;
    case TOKEN_FLOAT:
        operand->kind = OPERAND_FLOAT;
        operand->bits = lexer->bits ^ negative << 31;
        break;
    case TOKEN_DOUBLE:
        operand->kind = OPERAND_DOUBLE;
        operand->bits = lexer->bits ^ negative << 63;
        break;
    default:
        return FALSE;
    }
    ptx_lexer_next(lexer);
    return TRUE;
}

/* ["!"] name [offset] | number. A name that is not declared is special, or a label to come. */
static gboolean parse_simple_operand(Parser *parser, PtxOperand *operand)
{
    *operand = (PtxOperand){.negated = ptx_lexer_accept(&parser->lexer, "!")};
    const char *name = ptx_lexer_take(&parser->lexer, TOKEN_WORD);
    if (name == NULL)
        return parse_number(parser, operand) && parse_offset(parser, &operand->bits);
    operand->symbol = find_symbol(parser, name);
    if (operand->symbol == NULL) {
        operand->kind = strcmp(name, "_") == 0 ? OPERAND_SINK : OPERAND_SPECIAL;
        operand->name = keep(parser, name);
    }
    return parse_offset(parser, &operand->bits);
}

typedef gboolean (*OperandParser)(Parser *parser, PtxOperand *operand);

static gboolean parse_list(Parser *parser, PtxOperand *list, OperandParser parse_item,
                           const char *closer)
{
    g_autoptr(GArray) items = g_array_sized_new(FALSE, FALSE, sizeof(PtxOperand), 8);
    while (!ptx_lexer_accept(&parser->lexer, closer)) {
        PtxOperand item;
        if ((items->len > 0 && !ptx_lexer_accept(&parser->lexer, ",")) ||
            !parse_item(parser, &item))
            return FALSE;
        g_array_append_val(items, item);
    }
    *list = (PtxOperand){
        .kind = OPERAND_LIST,
        .items = arena_copy(&parser->module->arena, items->data, items->len * sizeof(PtxOperand)),
        .n_items = items->len};
    return TRUE;
}

/* "{" operand {"," operand} "}" */
static gboolean parse_coordinates(Parser *parser, PtxOperand *address)
{
    PtxOperand list;
    if (!ptx_lexer_accept(&parser->lexer, "{") ||
        !parse_list(parser, &list, parse_simple_operand, "}"))
        return FALSE;
    address->items = list.items;
    address->n_items = list.n_items;
    return TRUE;
}

static gboolean parse_operand(Parser *parser, PtxOperand *operand)
{
    PtxLexer *lexer = &parser->lexer;
    if (ptx_lexer_accept(lexer, "{"))
        return parse_list(parser, operand, parse_simple_operand, "}");
    if (ptx_lexer_accept(lexer, "("))
        return parse_list(parser, operand, parse_simple_operand, ")");
    gboolean is_address = ptx_lexer_accept(lexer, "[");
    if (!parse_simple_operand(parser, operand))
        return FALSE;
    if (is_address) {
        gboolean known = operand->kind == OPERAND_SYMBOL || operand->kind == OPERAND_INTEGER;
        operand->kind = OPERAND_ADDRESS;
        return known && (!ptx_lexer_accept(lexer, ",") || parse_coordinates(parser, operand)) &&
               ptx_lexer_accept(lexer, "]");
    }
    if (!ptx_lexer_accept(lexer, "|"))
        return TRUE;
    PtxOperand *both = arena_new(&parser->module->arena, PtxOperand, 2);
    both[0] = *operand;
    *operand = (PtxOperand){.kind = OPERAND_PAIR, .items = both, .n_items = 2};
    return parse_simple_operand(parser, &both[1]);
}

static void decode_mnemonic(Parser *parser, const char *mnemonic, PtxStatement *statement)
{
    PtxModule *module = parser->module;
    if (g_hash_table_lookup_extended(module->forms, mnemonic, (gpointer *)&statement->mnemonic,
                                     (gpointer *)&statement->form))
        return;
    Form *form = arena_new(&module->arena, Form, 1);
    form_decode(mnemonic, form);
    statement->mnemonic = keep(parser, mnemonic);
    statement->form = form;
    g_hash_table_insert(module->forms, (char *)statement->mnemonic, form);
}

/* A parameter can live in a register if it is only ever loaded or stored whole. */
static void note_parameter_uses(const PtxStatement *statement)
{
    for (guint i = 0; i < statement->n_operands; i++) {
        const PtxOperand *operand = &statement->operands[i];
        if (operand->symbol != NULL && operand->symbol->kind == SYMBOL_PARAMETER &&
            (operand->kind != OPERAND_ADDRESS || operand->bits != 0 ||
             form_vector_length(statement->form) > 1))
            operand->symbol->needs_memory = TRUE;
    }
}

static void pass_label(Parser *parser, const char *name)
{
    GArray *open = parser->open_calls;
    for (guint i = open->len; i-- > 0;)
        if (strcmp(g_array_index(open, InlinedCall, i).end_label, name) == 0)
            g_array_remove_index(open, i);
    const GArray *calls = debug_inlined_calls(parser->module, name);
    if (calls != NULL)
        g_array_append_vals(open, calls->data, calls->len);
}

/* A statement with only its source positions filled in. */
static PtxStatement new_statement(const Parser *parser)
{
    PtxStatement statement = parser->located;
    for (guint i = parser->open_calls->len; i-- > 0;) {
        statement.outermost = g_array_index(parser->open_calls, InlinedCall, i).place;
        if (statement.in_own_file.file == NULL &&
            ptx_module_owns_file(parser->module, statement.outermost.file))
            statement.in_own_file = statement.outermost;
    }
    return statement;
}

static void add_unreadable(Parser *parser, const char *start)
{
    static const Form unknown = {0};
    PtxStatement statement = new_statement(parser);
    statement.mnemonic =
        arena_string(&parser->module->arena, start, MIN(strcspn(start, ";\n"), 60));
    statement.form = &unknown;
    g_array_append_val(parser->statements, statement);
    ptx_lexer_skip_past(&parser->lexer, ";");
}

static gboolean parse_label(Parser *parser, const char *name)
{
    PtxSymbol *label = arena_new(&parser->module->arena, PtxSymbol, 1);
    *label = (PtxSymbol){.kind = SYMBOL_LABEL, .name = keep(parser, name)};
    declare(parser, innermost_scope(parser), label);
    if (ptx_lexer_accept(&parser->lexer, ".branchtargets")) {
        if (!parse_list(parser, &label->targets, parse_simple_operand, ";"))
            return FALSE;
        for (guint i = 0; i < label->targets.n_items; i++)
            await_label(parser, &label->targets.items[i]);
    } else if (ptx_lexer_at(&parser->lexer, ".callprototype") ||
               ptx_lexer_at(&parser->lexer, ".calltargets")) {
        ptx_lexer_skip_past(&parser->lexer, ";");
    } else {
        PtxStatement statement = {.label = label};
        label->is_placed = TRUE;
        pass_label(parser, label->name);
        g_array_append_val(parser->statements, statement);
    }
    return TRUE;
}

static gboolean parse_statement(Parser *parser)
{
    PtxLexer *lexer = &parser->lexer;
    PtxStatement statement = new_statement(parser);
    if (ptx_lexer_accept(lexer, "@") &&
        (!parse_simple_operand(parser, &statement.guard) || statement.guard.symbol == NULL))
        return FALSE;
    const char *word = ptx_lexer_take(lexer, TOKEN_WORD);
    if (word == NULL)
        return FALSE;
    if (ptx_lexer_accept(lexer, ":"))
        return parse_label(parser, word);

    decode_mnemonic(parser, word, &statement);
    PtxOperand operands;
    if (!parse_list(parser, &operands, parse_operand, ";"))
        return FALSE;
    statement.operands = operands.items;
    statement.n_operands = operands.n_items;
    if (statement.form->opcode == OP_BRA && statement.n_operands == 1)
        await_label(parser, &statement.operands[0]);
    note_parameter_uses(&statement);
    parser->located.starts_place = FALSE;
    g_array_append_val(parser->statements, statement);
    return TRUE;
}

static gboolean parse_declaration(Parser *parser, const PtxSymbol *head)
{
    PtxLexer *lexer = &parser->lexer;
    do {
        PtxSymbol *symbol = ptx_parse_declarator(parser->module, lexer, head);
        if (symbol == NULL || head->kind > SYMBOL_SHARED)
            return FALSE;
        if (ptx_lexer_accept(lexer, "<")) {
            if (!ptx_lexer_integer(lexer, &symbol->range) || !ptx_lexer_accept(lexer, ">"))
                return FALSE;
            g_autofree char *key = g_strconcat(symbol->name, "<", NULL);
            symbol->name = keep(parser, key);
        }
        declare(parser, innermost_scope(parser), symbol);
    } while (ptx_lexer_accept(lexer, ","));
    return ptx_lexer_accept(lexer, ";");
}

/* file line column; `key` is the three in one number. */
static Place parse_position(Parser *parser, guint64 *key)
{
    guint64 numbers[3] = {0};
    for (int i = 0; i < 3; i++)
        ptx_lexer_integer(&parser->lexer, &numbers[i]);
    *key = numbers[0] << 48 ^ numbers[1] << 20 ^ numbers[2];
    return (Place){g_hash_table_lookup(parser->module->files, GUINT_TO_POINTER(numbers[0])),
                   (int)(numbers[1] & G_MAXINT), (int)(numbers[2] & G_MAXINT)};
}

/* .loc position [, function_name label [+ N], inlined_at position] */
static void parse_location(Parser *parser)
{
    PtxLexer *lexer = &parser->lexer;
    guint64 key, caller_key;
    Place place = parse_position(parser, &key);
    PtxStatement located = {.outermost = place};
    if (ptx_lexer_accept(lexer, ",")) {
        ptx_lexer_skip_past(lexer, "inlined_at");
        Place call = parse_position(parser, &caller_key);
        const PtxStatement *caller = g_hash_table_lookup(parser->inlined, &caller_key);
        located = caller != NULL ? *caller : (PtxStatement){.outermost = call};
        if (ptx_module_owns_file(parser->module, call.file))
            located.in_own_file = call;
    }
    parser->located.has_no_line = place.line == 0;
    if (place.line == 0)
        return;
    located.has_no_line = FALSE;
    located.starts_place = TRUE;
    located.is_learners = ptx_module_owns_file(parser->module, place.file);
    if (located.is_learners)
        located.in_own_file = place;
    located.innermost = place;
    parser->located = located;
    g_hash_table_replace(parser->inlined, g_memdup2(&key, sizeof key),
                         g_memdup2(&located, sizeof located));
}

static void parse_item(Parser *parser)
{
    PtxLexer *lexer = &parser->lexer;
    const char *start = lexer->start;
    PtxSymbol head;
    parser->located.text = start;
    if (ptx_lexer_accept(lexer, "{"))
        open_scope(parser);
    else if (ptx_lexer_accept(lexer, "}"))
        close_scope(parser);
    else if (ptx_lexer_accept(lexer, ".loc"))
        parse_location(parser);
    else if (ptx_lexer_at(lexer, ".pragma") || ptx_lexer_at(lexer, ";"))
        ptx_lexer_skip_past(lexer, ";");
    else if (ptx_parse_declaration_head(lexer, &head) ? !parse_declaration(parser, &head)
                                                      : !parse_statement(parser))
        add_unreadable(parser, start);
}

void ptx_function_parse_body(PtxModule *module, PtxFunction *function)
{
    if (function->is_parsed || function->body == NULL)
        return;
    g_autoptr(GArray) statements = g_array_new(FALSE, FALSE, sizeof(PtxStatement));
    g_autoptr(GPtrArray) scopes =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    g_autoptr(GPtrArray) awaited =
        g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) inlined =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    g_autoptr(GArray) open_calls = g_array_new(FALSE, FALSE, sizeof(InlinedCall));
    Parser parser = {module, function,  .statements = statements, scopes, awaited, inlined,
                     {0},    open_calls};

    ptx_lexer_init(&parser.lexer, function->body + 1);
    open_scope(&parser);
    for (guint i = 0; i < function->n_parameters; i++)
        declare(&parser, innermost_scope(&parser), function->parameters[i]);
    while (scopes->len > 0 && parser.lexer.kind != TOKEN_END)
        parse_item(&parser);
    ptx_lexer_clear(&parser.lexer);

    function->statements =
        arena_copy(&module->arena, statements->data, statements->len * sizeof(PtxStatement));
    function->n_statements = statements->len;
    function->is_parsed = TRUE;
}

void ptx_function_visit_symbols(PtxModule *module, PtxFunction *function, PtxSymbolVisitor visit,
                                void *data)
{
    ptx_function_parse_body(module, function);
    for (guint i = 0; i < function->n_statements; i++) {
        const PtxStatement *statement = &function->statements[i];
        for (guint k = 0; k < statement->n_operands; k++)
            if (statement->operands[k].symbol != NULL)
                visit(statement, statement->operands[k].symbol, data);
    }
}

static void index_operand(GHashTable *symbols, const PtxOperand *operand)
{
    if (operand->symbol != NULL)
        g_hash_table_insert(symbols, (char *)operand->symbol->name, operand->symbol);
    for (guint i = 0; i < operand->n_items; i++)
        index_operand(symbols, &operand->items[i]);
}

GHashTable *ptx_function_index_symbols(const PtxFunction *function)
{
    GHashTable *symbols = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < function->n_parameters; i++)
        g_hash_table_insert(symbols, (char *)function->parameters[i]->name,
                            function->parameters[i]);
    for (guint i = 0; i < function->n_statements; i++)
        for (guint k = 0; k < function->statements[i].n_operands; k++)
            index_operand(symbols, &function->statements[i].operands[k]);
    return symbols;
}

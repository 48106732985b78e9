/* The top level of a module. Function bodies and debug sections are stepped over and noted, since
 * a library can bring megabytes of them that no launch needs. */
#include <string.h>

#include "base/error.h"
#include "ptx/syntax.h"

/* "(" [parameter {"," parameter}] ")" */
static gboolean parse_parameters(PtxModule *module, PtxLexer *lexer, GPtrArray *parameters)
{
    if (!ptx_lexer_accept(lexer, "("))
        return TRUE;
    while (!ptx_lexer_accept(lexer, ")")) {
        PtxSymbol head;
        PtxSymbol *parameter = ptx_parse_declaration_head(lexer, &head)
                                   ? ptx_parse_declarator(module, lexer, &head)
                                   : NULL;
        if (parameter == NULL)
            return FALSE;
        parameter->index = parameters->len;
        g_ptr_array_add(parameters, parameter);
        ptx_lexer_accept(lexer, ",");
    }
    return TRUE;
}

/* .maxntid 256, 1, 1 and its like */
static void parse_tuning(PtxLexer *lexer, PtxFunction *function)
{
    while (lexer->kind == TOKEN_DIRECTIVE) {
        if (ptx_lexer_at(lexer, ".pragma")) {
            ptx_lexer_skip_past(lexer, ";");
            continue;
        }
        gboolean bounds = ptx_lexer_at(lexer, ".maxntid") || ptx_lexer_at(lexer, ".reqntid");
        gboolean clusters = ptx_lexer_at(lexer, ".reqnctapercluster");
        gboolean bounds_cluster = ptx_lexer_at(lexer, ".maxclusterrank");
        function->cluster.is_needed |= ptx_lexer_at(lexer, ".explicitcluster");
        guint32 sides[3] = {1, 1, 1};
        guint64 number;
        ptx_lexer_next(lexer);
        for (guint i = 0; ptx_lexer_integer(lexer, &number); i++, ptx_lexer_accept(lexer, ","))
            sides[MIN(i, 2)] = (guint32)number;
        if (bounds)
            function->max_threads = sides[0] * sides[1] * sides[2];
        if (clusters)
            function->cluster.size = (Dim3){sides[0], sides[1], sides[2]};
        if (bounds_cluster)
            function->cluster.most_blocks = sides[0];
    }
}

static void declare_function(PtxModule *module, PtxFunction *function)
{
    PtxSymbol *symbol = g_hash_table_lookup(module->symbols, function->name);
    if (symbol == NULL || symbol->kind != SYMBOL_FUNCTION) {
        symbol = arena_new(&module->arena, PtxSymbol, 1);
        *symbol = (PtxSymbol){.kind = SYMBOL_FUNCTION, .name = function->name};
        g_hash_table_insert(module->symbols, (char *)symbol->name, symbol);
    }
    if (symbol->function == NULL || function->body != NULL)
        symbol->function = function;
    if (function->body != NULL)
        g_ptr_array_add(module->functions, function);
}

/* [results] name [parameters] {tuning} (";" | body) */
static gboolean parse_function(PtxModule *module, PtxLexer *lexer, gboolean is_kernel)
{
    PtxFunction *function = arena_new(&module->arena, PtxFunction, 1);
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    if (ptx_lexer_accept(lexer, ".attribute"))
        ptx_lexer_skip_past(lexer, ")");
    if (!parse_parameters(module, lexer, parameters))
        return FALSE;
    function->n_results = parameters->len;
    const char *name = ptx_lexer_take(lexer, TOKEN_WORD);
    if (name == NULL)
        return FALSE;
    function->name = arena_strdup(&module->arena, name);
    function->is_kernel = is_kernel;
    if (!parse_parameters(module, lexer, parameters))
        return FALSE;
    function->n_parameters = parameters->len;
    function->parameters =
        arena_copy(&module->arena, parameters->pdata, parameters->len * sizeof(gpointer));

    parse_tuning(lexer, function);
    if (ptx_lexer_at(lexer, "{")) {
        function->body = lexer->start;
        ptx_lexer_skip_braces(lexer);
    } else if (!ptx_lexer_accept(lexer, ";")) {
        return FALSE;
    }
    declare_function(module, function);
    return TRUE;
}

static gboolean parse_variables(PtxModule *module, PtxLexer *lexer, PtxSymbol *head)
{
    do {
        PtxSymbol *variable = ptx_parse_declarator(module, lexer, head);
        if (variable == NULL || variable->kind < SYMBOL_SHARED)
            return FALSE;
        g_ptr_array_remove(module->variables, g_hash_table_lookup(module->symbols, variable->name));
        g_hash_table_insert(module->symbols, (char *)variable->name, variable);
        g_ptr_array_add(module->variables, variable);
    } while (ptx_lexer_accept(lexer, ","));
    return ptx_lexer_accept(lexer, ";");
}

/* .file N "name" [, time, size] */
static gboolean parse_file(PtxModule *module, PtxLexer *lexer)
{
    guint64 number;
    const char *quoted =
        ptx_lexer_integer(lexer, &number) ? ptx_lexer_take(lexer, TOKEN_STRING) : NULL;
    if (quoted == NULL || strlen(quoted) < 2)
        return FALSE;
    g_autofree char *escaped = g_strndup(quoted + 1, strlen(quoted) - 2);
    g_autofree char *name = g_strcompress(escaped);
    g_hash_table_insert(module->files, GUINT_TO_POINTER(number), (char *)g_intern_string(name));
    while (ptx_lexer_accept(lexer, ","))
        ptx_lexer_next(lexer);
    return TRUE;
}

static gboolean parse_section(PtxModule *module, PtxLexer *lexer)
{
    const char **section = ptx_lexer_at(lexer, ".debug_info")     ? &module->debug_info
                           : ptx_lexer_at(lexer, ".debug_abbrev") ? &module->debug_abbrev
                           : ptx_lexer_at(lexer, ".debug_loc")    ? &module->debug_loc
                                                                  : NULL;
    ptx_lexer_next(lexer);
    if (!ptx_lexer_at(lexer, "{"))
        return FALSE;
    if (section != NULL)
        *section = lexer->start;
    ptx_lexer_skip_braces(lexer);
    return TRUE;
}

/* .alias name, function; */
static gboolean parse_alias(PtxModule *module, PtxLexer *lexer)
{
    PtxSymbol *sides[2];
    for (int side = 0; side < 2; side++) {
        const char *name = ptx_lexer_take(lexer, TOKEN_WORD);
        sides[side] = name != NULL ? g_hash_table_lookup(module->symbols, name) : NULL;
        if (sides[side] == NULL || sides[side]->kind != SYMBOL_FUNCTION)
            return FALSE;
        ptx_lexer_next(lexer);
    }
    sides[0]->function = sides[1]->function;
    return TRUE;
}

static gboolean parse_item(PtxModule *module, PtxLexer *lexer)
{
    if (ptx_lexer_accept(lexer, ".version") || ptx_lexer_accept(lexer, ".target") ||
        ptx_lexer_accept(lexer, ".address_size") || ptx_lexer_accept(lexer, ".pragma")) {
        for (; lexer->kind != TOKEN_DIRECTIVE && lexer->kind != TOKEN_END; ptx_lexer_next(lexer))
            module->is_debug |= ptx_lexer_at(lexer, "debug");
        return TRUE;
    }
    if (ptx_lexer_accept(lexer, ".file"))
        return parse_file(module, lexer);
    if (ptx_lexer_accept(lexer, ".section"))
        return parse_section(module, lexer);
    if (ptx_lexer_accept(lexer, ".alias"))
        return parse_alias(module, lexer);

    gboolean is_extern = ptx_lexer_accept(lexer, ".extern");
    if (ptx_lexer_at(lexer, ".visible") || ptx_lexer_at(lexer, ".weak") ||
        ptx_lexer_at(lexer, ".common"))
        ptx_lexer_next(lexer);
    gboolean is_kernel = ptx_lexer_accept(lexer, ".entry");
    if (is_kernel || ptx_lexer_accept(lexer, ".func"))
        return parse_function(module, lexer, is_kernel);

    PtxSymbol head;
    if (!ptx_parse_declaration_head(lexer, &head))
        return FALSE;
    head.is_extern = is_extern;
    return parse_variables(module, lexer, &head);
}

gboolean ptx_parse_outline(PtxModule *module, GError **error)
{
    g_auto(PtxLexer) lexer;
    ptx_lexer_init(&lexer, module->text);
    while (lexer.kind != TOKEN_END) {
        const char *item = lexer.start;
        if (!parse_item(module, &lexer))
            return fail(error, ERROR_UNSUPPORTED, "the PTX of %s cannot be read at `%.*s`",
                        module->main_file, (int)MIN(strcspn(item, "\n"), 60), item);
    }
    return TRUE;
}

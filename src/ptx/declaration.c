/* Declarations of registers, parameters and variables, in a module or a function alike.
 *
 *   declaration = space {".align" N | type | attribute} declarator {"," declarator} ";"
 *   declarator  = name {"[" [N] "]"} ["=" initial]
 *   initial     = number | address | mask "(" address ")" | "{" initial {"," initial} "}" */
#include <string.h>

#include "ptx/syntax.h"

static const struct {
    const char *directive;
    PtxSymbolKind kind;
} spaces[] = {
    {".reg", SYMBOL_REGISTER},  {".param", SYMBOL_PARAMETER}, {".local", SYMBOL_LOCAL},
    {".shared", SYMBOL_SHARED}, {".global", SYMBOL_GLOBAL},   {".const", SYMBOL_CONSTANT},
};

gboolean ptx_parse_declaration_head(PtxLexer *lexer, PtxSymbol *head)
{
    gsize space = 0;
    while (space < G_N_ELEMENTS(spaces) && !ptx_lexer_accept(lexer, spaces[space].directive))
        space++;
    if (space == G_N_ELEMENTS(spaces))
        return FALSE;

    *head = (PtxSymbol){.kind = spaces[space].kind};
    gsize length = 1;
    gboolean describes_target = FALSE;
    for (const char *word; (word = ptx_lexer_take(lexer, TOKEN_DIRECTIVE)) != NULL;) {
        guint64 alignment;
        if (strcmp(word, ".align") == 0 && ptx_lexer_integer(lexer, &alignment))
            head->alignment = describes_target ? head->alignment : MIN(alignment, 4096);
        else if (strcmp(word, ".attribute") == 0)
            ptx_lexer_skip_past(lexer, ")");
        else if (strcmp(word, ".ptr") == 0)
            describes_target = TRUE;
        else if (strcmp(word, ".v2") == 0 || strcmp(word, ".v4") == 0)
            length = (gsize)(word[2] - '0');
        else if (head->type == TYPE_NONE)
            head->type = type_named(word + 1);
    }
    head->bytes = length * MAX(type_bits(head->type) / 8, 1);
    head->alignment = MAX(head->alignment, head->bytes);
    head->is_array = length > 1;
    return TRUE;
}

typedef struct {
    PtxModule *module;
    PtxLexer *lexer;
    PtxType type;
    GByteArray *bytes;
    GArray *relocations;
} Initializer;

/* name [+ N], or generic(name) [+ N] */
static gboolean parse_address(Initializer *init, guint first_byte, guint n_bytes)
{
    gboolean generic = ptx_lexer_accept(init->lexer, "generic");
    if (generic && !ptx_lexer_accept(init->lexer, "("))
        return FALSE;
    const char *name = ptx_lexer_take(init->lexer, TOKEN_WORD);
    if (name == NULL || (generic && !ptx_lexer_accept(init->lexer, ")")))
        return FALSE;
    PtxRelocation relocation = {init->bytes->len, first_byte, n_bytes,
                                arena_strdup(&init->module->arena, name), 0};
    gboolean added = ptx_lexer_accept(init->lexer, "+");
    gboolean negative = ptx_lexer_accept(init->lexer, "-");
    guint64 addend = 0;
    if ((added || negative) && !ptx_lexer_integer(init->lexer, &addend))
        return FALSE;
    relocation.addend = (gint64)(negative ? 0 - addend : addend);
    g_array_append_val(init->relocations, relocation);
    return TRUE;
}

static guint64 number_bits(const PtxLexer *lexer, PtxType type, gboolean negative)
{
    if (lexer->kind == TOKEN_INTEGER)
        return negative ? 0 - lexer->bits : lexer->bits;
    guint64 bits = lexer->bits ^ (guint64)negative << (lexer->kind == TOKEN_FLOAT ? 31 : 63);
    return ptx_float_literal(bits, lexer->kind == TOKEN_DOUBLE, type);
}

static gboolean parse_element(Initializer *init)
{
    PtxLexer *lexer = init->lexer;
    guint size = MAX(type_bits(init->type) / 8, 1);
    guint64 bits = 0;
    if (lexer->kind == TOKEN_WORD) {
        if (!parse_address(init, 0, size))
            return FALSE;
    } else {
        gboolean negative = ptx_lexer_accept(lexer, "-");
        if (lexer->kind < TOKEN_INTEGER || lexer->kind > TOKEN_DOUBLE)
            return FALSE;
        bits = number_bits(lexer, init->type, negative);
        ptx_lexer_next(lexer);
    }
    if (bits != 0 && ptx_lexer_accept(lexer, "(")) {
        if (!parse_address(init, (guint)__builtin_ctzll(bits) / 8, 1) ||
            !ptx_lexer_accept(lexer, ")"))
            return FALSE;
        bits = 0;
    }
    g_byte_array_append(init->bytes, (const guint8 *)&bits, size);
    return TRUE;
}

static gboolean parse_initial_value(PtxModule *module, PtxLexer *lexer, PtxSymbol *symbol)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_autoptr(GArray) relocations = g_array_new(FALSE, FALSE, sizeof(PtxRelocation));
    Initializer init = {module, lexer, symbol->type, bytes, relocations};
    int depth = 0;
    do {
        while (ptx_lexer_accept(lexer, "{"))
            depth++;
        if (!ptx_lexer_at(lexer, "}") && !parse_element(&init))
            return FALSE;
        while (depth > 0 && ptx_lexer_accept(lexer, "}"))
            depth--;
    } while (depth > 0 && ptx_lexer_accept(lexer, ","));

    if (symbol->bytes == 0)
        symbol->bytes = bytes->len;
    symbol->initial = arena_copy(&module->arena, bytes->data, bytes->len);
    symbol->initial_bytes = bytes->len;
    symbol->relocations =
        arena_copy(&module->arena, relocations->data, relocations->len * sizeof(PtxRelocation));
    symbol->n_relocations = relocations->len;
    return depth == 0 && bytes->len <= symbol->bytes;
}

PtxSymbol *ptx_parse_declarator(PtxModule *module, PtxLexer *lexer, const PtxSymbol *head)
{
    const char *name = ptx_lexer_take(lexer, TOKEN_WORD);
    if (name == NULL)
        return NULL;
    PtxSymbol *symbol = arena_copy(&module->arena, head, sizeof *head);
    symbol->name = arena_strdup(&module->arena, name);
    symbol->text = lexer->start;
    while (ptx_lexer_accept(lexer, "[")) {
        guint64 length = 0;
        ptx_lexer_integer(lexer, &length);
        if (!g_size_checked_mul(&symbol->bytes, symbol->bytes, length) ||
            symbol->bytes > (gsize)1 << 48 || !ptx_lexer_accept(lexer, "]"))
            return NULL;
        symbol->is_array = TRUE;
    }
    symbol->needs_memory = symbol->is_array;
    if (ptx_lexer_accept(lexer, "=") && !parse_initial_value(module, lexer, symbol))
        return NULL;
    return symbol;
}

guint64 ptx_float_literal(guint64 bits, gboolean is_double, PtxType type)
{
    union {
        guint64 bits;
        double wide;
        float narrow;
    } from = {bits}, to = {0};
    if (is_double == (type_bits(type) == 64))
        return bits;
    if (is_double)
        to.narrow = (float)from.wide;
    else
        to.wide = from.narrow;
    return to.bits;
}

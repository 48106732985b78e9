/* The parser's smallest parts: signs, names, paths, types and literals. */
#include "cxx/literals.h"
#include "lang/parser.h"

#define INTEGER_WORDS "signed unsigned char short int long"

gboolean parse_fail(const Scanner *scanner, const char *what, GError **error)
{
    const Lexeme *token = &scanner->token;
    if (token->kind == LEX_OPEN_QUOTE)
        return fail_at(error, ERROR_INPUT, token->place, "this quote is never closed");
    if (token->kind == LEX_END || token->kind == LEX_NEWLINE)
        return fail_at(error, ERROR_INPUT, token->place, "expected %s, but the statement ends",
                       what);
    return fail_at(error, ERROR_INPUT, token->place, "expected %s, not `%.*s`", what,
                   (int)MIN(token->length, 40), token->text);
}

gboolean parse_sign(Scanner *scanner, const char *sign, GError **error)
{
    if (scanner_accept(scanner, sign))
        return TRUE;
    g_autofree char *what = g_strdup_printf("`%s`", sign);
    return parse_fail(scanner, what, error);
}

gboolean parse_end(const Scanner *scanner, GError **error)
{
    return scanner->token.kind == LEX_END || parse_fail(scanner, "the end of the statement", error);
}

char *parse_name(Scanner *scanner, const char *what, GError **error)
{
    g_autoptr(GString) name = g_string_new(NULL);
    scanner_accept(scanner, "::");
    do {
        if (scanner->token.kind != LEX_NAME) {
            parse_fail(scanner, what, error);
            return NULL;
        }
        g_string_append(name, name->len > 0 ? "::" : "");
        g_string_append_len(name, scanner->token.text, (gssize)scanner->token.length);
        scanner_advance(scanner);
    } while (scanner_accept(scanner, "::"));
    return g_strdup(name->str);
}

char *parse_field_name(Scanner *scanner, const char *what, GError **error)
{
    char *name = parse_name(scanner, what, error);
    while (name != NULL && scanner->token.text == scanner->taken && scanner_accept(scanner, ".")) {
        g_autofree char *whole = name, *field = parse_name(scanner, "a field, such as x", error);
        name = field != NULL ? g_strconcat(whole, ".", field, NULL) : NULL;
    }
    return name;
}

char *parse_word(Scanner *scanner, const char *what, GError **error)
{
    g_autoptr(GString) word = g_string_new(NULL);
    do {
        const Lexeme *token = &scanner->token;
        if (token->kind == LEX_END || token->kind == LEX_OPEN_QUOTE) {
            parse_fail(scanner, what, error);
            return NULL;
        }
        gssize quotes = token->kind == LEX_STRING || token->kind == LEX_CHARACTER;
        g_string_append_len(word, token->text + quotes, (gssize)token->length - 2 * quotes);
        scanner_advance(scanner);
    } while (scanner->token.kind != LEX_END && scanner->token.text == scanner->taken);
    return g_strdup(word->str);
}

static gboolean at_type_name(const Scanner *scanner, ElementType *type)
{
    return cxx_element_named(scanner->token.text, scanner->token.length, type);
}

gboolean at_type(const Scanner *scanner)
{
    ElementType type;
    return scanner_at_any(scanner, INTEGER_WORDS) || at_type_name(scanner, &type);
}

gboolean parse_type(Scanner *scanner, ElementType *type, GError **error)
{
    if (!at_type(scanner))
        return parse_fail(scanner, "an element type, such as char, int, unsigned, float or double",
                          error);
    if (at_type_name(scanner, type)) {
        scanner_advance(scanner);
        return TRUE;
    }
    Lexeme first = scanner->token;
    int signs = 0, ints = 0, chars = 0, shorts = 0, longs = 0, others = 0;
    gboolean is_unsigned = FALSE;
    for (; scanner_at_any(scanner, INTEGER_WORDS " float double"); scanner_advance(scanner)) {
        is_unsigned |= scanner_at(scanner, "unsigned");
        signs += scanner_at_any(scanner, "signed unsigned");
        ints += scanner_at(scanner, "int");
        chars += scanner_at(scanner, "char");
        shorts += scanner_at(scanner, "short");
        longs += scanner_at(scanner, "long");
        others += scanner_at_any(scanner, "float double");
    }
    if (others > 0 || signs > 1 || ints + chars > 1 || chars + shorts + (longs + 1) / 2 > 1)
        return fail_at(error, ERROR_INPUT, first.place, "`%.*s` is not an element type",
                       (int)(scanner->taken - first.text), first.text);
    *type = chars ? ELEMENT_CHAR : shorts ? ELEMENT_SHORT : longs ? ELEMENT_LLONG : ELEMENT_INT;
    /* Each unsigned type follows its signed one. */
    *type += is_unsigned;
    if (*type == ELEMENT_CHAR && signs > 0)
        *type = ELEMENT_SCHAR;
    return TRUE;
}

Expr *parse_literal(Scanner *scanner, GError **error)
{
    Lexeme token = scanner->token;
    g_autoptr(Expr) expr =
        expr_new(token.kind == LEX_STRING ? EXPR_STRING : EXPR_NUMBER, token.place);
    if (token.kind == LEX_STRING) {
        g_autofree char *text = g_strndup(token.text + 1, token.length - 2);
        expr->name = g_strcompress(text);
    } else if (!cxx_literal_value(token.text, token.length, &expr->value)) {
        fail_at(error, ERROR_INPUT, token.place, "%.*s is not %s", (int)MIN(token.length, 40),
                token.text,
                token.kind == LEX_NUMBER ? "a number that C can read" : "one character");
        return NULL;
    }
    scanner_advance(scanner);
    return g_steal_pointer(&expr);
}

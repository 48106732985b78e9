/* The parser's smallest parts: signs, names, paths, types and literals. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lang/parser.h"

static const struct {
    const char *names;
    ElementType type;
} type_names[] = {
    {"int8_t", ELEMENT_CHAR},      {"uint8_t uchar", ELEMENT_UCHAR},
    {"int16_t", ELEMENT_SHORT},    {"uint16_t ushort", ELEMENT_USHORT},
    {"int32_t", ELEMENT_INT},      {"uint32_t uint", ELEMENT_UINT},
    {"int64_t", ELEMENT_LLONG},    {"uint64_t size_t", ELEMENT_ULLONG},
    {"half __half", ELEMENT_HALF}, {"float", ELEMENT_FLOAT},
    {"double", ELEMENT_DOUBLE},
};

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
    for (gsize i = 0; i < G_N_ELEMENTS(type_names); i++) {
        if (scanner_at_any(scanner, type_names[i].names)) {
            *type = type_names[i].type;
            return TRUE;
        }
    }
    return FALSE;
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
    return TRUE;
}

/* Its type is the first that holds it, of those that its base and suffix allow. */
static gboolean read_integer(const char *text, Scalar *value)
{
    gboolean binary = text[0] == '0' && g_ascii_tolower(text[1]) == 'b' && text[2] != '\0';
    char *end;
    errno = 0;
    value->bytes = g_ascii_strtoull(binary ? text + 2 : text, &end, binary ? 2 : 0);
    static const char *const suffixes[] = {"", "u", "l", "ll", "ul", "lu", "ull", "llu", NULL};
    g_autofree char *suffix = g_ascii_strdown(end, -1);
    gboolean is_unsigned = strchr(suffix, 'u') != NULL, is_long = strchr(suffix, 'l') != NULL;
    if (!is_long && !is_unsigned && value->bytes <= G_MAXINT32)
        value->type = ELEMENT_INT;
    else if (!is_long && (is_unsigned || text[0] == '0') && value->bytes <= G_MAXUINT32)
        value->type = ELEMENT_UINT;
    else
        value->type = is_unsigned || value->bytes > G_MAXINT64 ? ELEMENT_ULLONG : ELEMENT_LLONG;
    return errno == 0 && g_strv_contains(suffixes, suffix);
}

static gboolean read_real(const char *text, Scalar *value)
{
    char *end;
    double real = g_ascii_strtod(text, &end);
    gboolean single = g_ascii_strcasecmp(end, "f") == 0;
    /* Rounding by way of a double could give the neighbouring float. */
    float narrow = strtof(text, NULL);
    *value = single ? scalar_from(ELEMENT_FLOAT, &narrow) : scalar_from(ELEMENT_DOUBLE, &real);
    return single || *end == '\0' || g_ascii_strcasecmp(end, "l") == 0;
}

static gboolean read_number(char *text, Scalar *value)
{
    char *out = text;
    for (const char *in = text; (*out = *in) != '\0'; in++)
        out += *in != '\'';
    gboolean hexadecimal = text[0] == '0' && g_ascii_tolower(text[1]) == 'x';
    return (strpbrk(text, hexadecimal ? ".pP" : ".eE") != NULL ? read_real : read_integer)(text,
                                                                                           value);
}

/* `text` is what stands between the quotes. */
static gboolean read_character(const char *text, Scalar *value)
{
    static const char escapes[] = "abfnrtv\\'\"?", meanings[] = "\a\b\f\n\r\t\v\\'\"?";
    const char *escape = text[0] == '\\' ? strchr(escapes, text[1]) : NULL;
    guint64 code = (guchar)(escape != NULL ? meanings[escape - escapes] : text[0]);
    *value = (Scalar){ELEMENT_CHAR, code};
    if (text[0] != '\\' || escape != NULL)
        return strlen(text) == (escape != NULL ? 2 : 1);
    gboolean hexadecimal = text[1] == 'x';
    return g_ascii_string_to_unsigned(text + 1 + hexadecimal, hexadecimal ? 16 : 8, 0, 255,
                                      &value->bytes, NULL);
}

Expr *parse_literal(Scanner *scanner, GError **error)
{
    Lexeme token = scanner->token;
    g_autoptr(Expr) expr =
        expr_new(token.kind == LEX_STRING ? EXPR_STRING : EXPR_NUMBER, token.place);
    gsize quotes = token.kind != LEX_NUMBER;
    g_autofree char *text = g_strndup(token.text + quotes, token.length - 2 * quotes);
    if (token.kind == LEX_STRING) {
        expr->name = g_strcompress(text);
    } else if (!(token.kind == LEX_NUMBER ? read_number(text, &expr->value)
                                          : read_character(text, &expr->value))) {
        fail_at(error, ERROR_INPUT, token.place, "%.*s is not %s", (int)MIN(token.length, 40),
                token.text,
                token.kind == LEX_NUMBER ? "a number that C can read" : "one character");
        return NULL;
    }
    scanner_advance(scanner);
    return g_steal_pointer(&expr);
}

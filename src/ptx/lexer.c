#include "ptx/lexer.h"

#include <string.h>

static gboolean is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$';
}

/* Returns `at` if no comment starts there. */
static const char *skip_comment(const char *at)
{
    if (at[0] != '/' || (at[1] != '/' && at[1] != '*'))
        return at;
    if (at[1] == '/')
        return strchrnul(at, '\n');
    const char *end = strstr(at + 2, "*/");
    return end != NULL ? end + 2 : strchr(at, '\0');
}

static const char *skip_space(const char *at)
{
    for (;;) {
        while (g_ascii_isspace(*at))
            at++;
        const char *after = skip_comment(at);
        if (after == at)
            return at;
        at = after;
    }
}

static const char *skip_string(const char *at)
{
    for (at++; *at != '\0' && *at != '"'; at++)
        if (at[0] == '\\' && at[1] != '\0')
            at++;
    return *at == '"' ? at + 1 : at;
}

static const char *skip_word(const char *at, gboolean with_dots)
{
    for (at++;; at++) {
        if (at[0] == ':' && at[1] == ':')
            at++;
        else if (!is_name_character(*at) && !(with_dots && *at == '.'))
            return at;
    }
}

static const char *read_number(PtxLexer *lexer, const char *at)
{
    char *end;
    char base = at[0] == '0' ? g_ascii_tolower(at[1]) : '\0';
    char after_digits = at[strspn(at, "0123456789")];
    if (base == 'f' || base == 'd') {
        lexer->kind = base == 'f' ? TOKEN_FLOAT : TOKEN_DOUBLE;
        lexer->bits = g_ascii_strtoull(at + 2, &end, 16);
    } else if (after_digits == '.' || g_ascii_tolower(after_digits) == 'e') {
        double value = g_ascii_strtod(at, &end);
        lexer->kind = TOKEN_DOUBLE;
        memcpy(&lexer->bits, &value, sizeof value);
    } else {
        lexer->kind = TOKEN_INTEGER;
        lexer->bits =
            base == 'b' ? g_ascii_strtoull(at + 2, &end, 2) : g_ascii_strtoull(at, &end, 0);
        end += *end == 'U';
    }
    return end;
}

void ptx_lexer_next(PtxLexer *lexer)
{
    const char *at = lexer->start = skip_space(lexer->end);
    if (*at == '\0') {
        lexer->kind = TOKEN_END;
        lexer->end = at;
    } else if (g_ascii_isdigit(*at)) {
        lexer->end = read_number(lexer, at);
    } else if (is_name_character(*at) || *at == '%' || *at == '.') {
        lexer->kind = *at == '.' ? TOKEN_DIRECTIVE : TOKEN_WORD;
        lexer->end = skip_word(at, *at != '.');
    } else if (*at == '"') {
        lexer->kind = TOKEN_STRING;
        lexer->end = skip_string(at);
    } else {
        lexer->kind = TOKEN_MARK;
        lexer->end = at + 1;
    }
}

void ptx_lexer_init(PtxLexer *lexer, const char *text)
{
    *lexer = (PtxLexer){.end = text, .word = g_string_new(NULL)};
    ptx_lexer_next(lexer);
}

void ptx_lexer_clear(PtxLexer *lexer)
{
    g_string_free(lexer->word, TRUE);
}

gboolean ptx_lexer_at(const PtxLexer *lexer, const char *text)
{
    gsize length = (gsize)(lexer->end - lexer->start);
    return *lexer->start == *text && strncmp(lexer->start, text, length) == 0 &&
           text[length] == '\0';
}

gboolean ptx_lexer_accept(PtxLexer *lexer, const char *text)
{
    if (!ptx_lexer_at(lexer, text))
        return FALSE;
    ptx_lexer_next(lexer);
    return TRUE;
}

gboolean ptx_lexer_integer(PtxLexer *lexer, guint64 *value)
{
    if (lexer->kind != TOKEN_INTEGER)
        return FALSE;
    *value = lexer->bits;
    ptx_lexer_next(lexer);
    return TRUE;
}

const char *ptx_lexer_take(PtxLexer *lexer, PtxTokenKind kind)
{
    if (lexer->kind != kind)
        return NULL;
    g_string_truncate(lexer->word, 0);
    g_string_append_len(lexer->word, lexer->start, lexer->end - lexer->start);
    ptx_lexer_next(lexer);
    return lexer->word->str;
}

void ptx_lexer_skip_past(PtxLexer *lexer, const char *mark)
{
    while (lexer->kind != TOKEN_END && !ptx_lexer_accept(lexer, mark))
        ptx_lexer_next(lexer);
}

void ptx_lexer_skip_braces(PtxLexer *lexer)
{
    const char *at = lexer->end;
    for (int depth = 1; depth > 0 && *(at += strcspn(at, "{}/\"")) != '\0';) {
        depth += (*at == '{') - (*at == '}');
        const char *after = *at == '"' ? skip_string(at) : skip_comment(at);
        at = MAX(after, at + 1);
    }
    lexer->end = at;
    ptx_lexer_next(lexer);
}

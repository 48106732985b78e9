#include "compile/tokens.h"

#include <string.h>

static gboolean is_word_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

static const char *past(const char *text, const char *terminator)
{
    const char *found = strstr(text, terminator);
    return found != NULL ? found + strlen(terminator) : text + strlen(text);
}

/* `c` itself when no comment starts there. */
static const char *past_comment(const char *c)
{
    if (c[0] == '/' && c[1] == '*')
        return past(c + 2, "*/");
    if (c[0] == '/' && c[1] == '/')
        while (*c != '\0' && (*c != '\n' || c[-1] == '\\'))
            c++;
    return c;
}

static const char *past_space(const char *c)
{
    for (const char *start = NULL; c != start;) {
        start = c;
        c = past_comment(c + strspn(c, " \t\n\r\f\v\\"));
    }
    return c;
}

/* An apostrophe in text that #if leaves out closes nothing, so the line's end does. */
static const char *past_quoted(const char *c)
{
    char quote = *c++;
    while (*c != '\0' && *c != '\n' && *c != quote)
        c += c[0] == '\\' && c[1] != '\0' ? 2 : 1;
    return *c == quote ? c + 1 : c;
}

/* `c` is at the quote of R"tag(...)tag". */
static const char *past_raw_string(const char *c)
{
    int tag = (int)strcspn(c + 1, "(\n");
    g_autofree char *terminator = g_strdup_printf(")%.*s\"", tag, c + 1);
    return past(c + 1 + tag, terminator);
}

static const char *past_directive(const char *c)
{
    while (*c != '\0' && *c != '\n') {
        const char *after = *c == '"' || *c == '\'' ? past_quoted(c) : past_comment(c);
        c = after != c ? after : c + (c[0] == '\\' && c[1] == '\n' ? 2 : 1);
    }
    return c;
}

static const char *past_token(const char *c, CxxTokenKind *kind)
{
    *kind = CXX_LITERAL;
    if (*c == '"' || *c == '\'')
        return past_quoted(c);
    if (c[0] == 'R' && c[1] == '"')
        return past_raw_string(c + 1);
    if (g_ascii_isdigit(*c)) {
        while (is_word_character(*c) || *c == '.' || (c[0] == '\'' && g_ascii_isalnum(c[1])))
            c++;
        return c;
    }
    if (is_word_character(*c)) {
        *kind = CXX_WORD;
        while (is_word_character(*c))
            c++;
        return c;
    }
    *kind = *c == '#' ? CXX_DIRECTIVE : *c == '\0' ? CXX_END : CXX_MARK;
    return *kind == CXX_DIRECTIVE ? past_directive(c) : c + (*kind == CXX_MARK);
}

CxxToken cxx_next_token(const char **cursor)
{
    CxxToken token = {.start = past_space(*cursor)};
    *cursor = past_token(token.start, &token.kind);
    token.length = (gsize)(*cursor - token.start);
    return token;
}

gboolean cxx_token_is(CxxToken token, const char *text)
{
    return strncmp(token.start, text, token.length) == 0 && text[token.length] == '\0';
}

const char *cxx_directive_operand(CxxToken token, const char *name)
{
    if (token.kind != CXX_DIRECTIVE)
        return NULL;
    const char *cursor = token.start + 1;
    if (!cxx_token_is(cxx_next_token(&cursor), name))
        return NULL;
    return MIN(past_space(cursor), token.start + token.length);
}

gboolean starts_with_any(const char *text, const char *const *prefixes)
{
    while (*prefixes != NULL && !g_str_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes != NULL;
}

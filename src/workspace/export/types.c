#include "workspace/export/types.h"

#include "compile/tokens.h"

enum { DEEPEST_SCOPE = 64 };

typedef struct {
    GHashTable *types;
    const char *cursor;
    CxxToken token, previous;
} Reader;

static void advance(Reader *reader)
{
    reader->previous = reader->token;
    while ((reader->token = cxx_next_token(&reader->cursor)).kind == CXX_DIRECTIVE)
        continue;
}

static gboolean at(const Reader *reader, const char *text)
{
    return cxx_token_is(reader->token, text);
}

static void source_type_free(gpointer type)
{
    g_free(((SourceType *)type)->qualified);
    g_free(type);
}

static void define(Reader *reader, const char *scope, CxxToken name, gboolean open)
{
    g_autofree char *plain = g_strndup(name.start, name.length);
    SourceType type = {g_strconcat(scope, plain, NULL), open};
    g_hash_table_insert(reader->types, (gpointer)g_intern_string(plain),
                        g_memdup2(&type, sizeof type));
}

static void skip_brackets(Reader *reader, const char *open, const char *close)
{
    for (int depth = 1; depth > 0 && reader->token.kind != CXX_END;) {
        advance(reader);
        depth += at(reader, open) - at(reader, close);
    }
}

/* What stands before a brace. */
typedef struct {
    enum { HEAD_OTHER, HEAD_NAMESPACE, HEAD_TYPE } kind;
    CxxToken name;
    gboolean closed; /* it is a class, or has a base */
} Head;

/* Stops at the first token that is no part of the head. */
static Head read_head(Reader *reader, GString *scope)
{
    Head head = {at(reader, "namespace") ? HEAD_NAMESPACE : HEAD_TYPE,
                 {CXX_END, "", 0},
                 at(reader, "class")};
    gboolean in_bases = FALSE;
    for (advance(reader); reader->token.kind != CXX_END && !at(reader, "{"); advance(reader)) {
        if (at(reader, "(") && (cxx_token_is(reader->previous, "alignas") ||
                                g_str_has_prefix(reader->previous.start, "__")))
            skip_brackets(reader, "(", ")");
        else if (at(reader, ":"))
            in_bases = head.closed = head.kind == HEAD_TYPE;
        else if (reader->token.kind != CXX_WORD && (!in_bases || at(reader, ";")))
            return (Head){HEAD_OTHER};
        else if (!in_bases && !at(reader, "final"))
            head.name = reader->token;
        if (head.kind == HEAD_NAMESPACE && reader->token.kind == CXX_WORD)
            g_string_append_printf(scope, "%.*s::", (int)head.name.length, head.name.start);
    }
    return head;
}

/* Reads up to the brace that closes the scope. Gives whether it is open, if it is the type `own`.
 */
static gboolean read_scope(Reader *reader, const char *scope, const char *own, int depth)
{
    gboolean open = TRUE, in_typedef = FALSE, last_was_open = FALSE;
    for (; reader->token.kind != CXX_END && !at(reader, "}"); advance(reader)) {
        g_autoptr(GString) inner = g_string_new(scope);
        Head head = {HEAD_OTHER};
        in_typedef |= at(reader, "typedef");
        if (cxx_token_is(reader->previous, "using") && reader->token.kind == CXX_WORD &&
            cxx_token_is(cxx_next_token(&(const char *){reader->cursor}), "="))
            define(reader, scope, reader->token, FALSE);
        if (at(reader, "namespace") || at(reader, "struct") || at(reader, "class") ||
            at(reader, "union") || at(reader, "enum"))
            head = read_head(reader, inner);
        open &= !at(reader, "private") && !at(reader, "protected") && !at(reader, "virtual") &&
                !(at(reader, "(") && cxx_token_is(reader->previous, own));
        if (at(reader, ";") && in_typedef && reader->previous.kind == CXX_WORD)
            define(reader, scope, reader->previous, last_was_open);
        if (at(reader, ";"))
            in_typedef = last_was_open = FALSE;
        if (!at(reader, "{"))
            continue;
        if (depth == DEEPEST_SCOPE ||
            (head.kind == HEAD_OTHER && reader->previous.kind != CXX_LITERAL)) {
            skip_brackets(reader, "{", "}");
            continue;
        }
        gboolean names_type = head.kind == HEAD_TYPE && head.name.length > 0;
        g_autofree char *name = g_strndup(head.name.start, head.name.length);
        if (names_type)
            g_string_append_printf(inner, "%s::", name);
        advance(reader);
        last_was_open =
            read_scope(reader, inner->str, names_type ? name : "", depth + 1) && !head.closed;
        if (names_type)
            define(reader, scope, head.name, last_was_open);
    }
    return open;
}

GHashTable *find_source_types(const char *text)
{
    Reader reader = {
        g_hash_table_new_full(NULL, NULL, NULL, source_type_free), text, {CXX_END, "", 0}};
    for (advance(&reader); reader.token.kind != CXX_END; advance(&reader))
        read_scope(&reader, "", "", 0);
    return reader.types;
}

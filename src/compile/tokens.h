/* Just enough of C++'s tokens to find a file's includes and the extent of its declarations. */
#pragma once

#include <glib.h>

typedef enum {
    CXX_WORD,
    CXX_LITERAL,
    CXX_MARK,      /* one character of punctuation */
    CXX_DIRECTIVE, /* from its # to the end of its last line */
    CXX_END,
} CxxTokenKind;

typedef struct {
    CxxTokenKind kind;
    const char *start;
    gsize length;
} CxxToken;

/* The token at `*cursor`, past any space and comments. Moves the cursor past it. */
CxxToken cxx_next_token(const char **cursor);

gboolean cxx_token_is(CxxToken token, const char *text);

/* What follows the directive's name, if that name is `name`; otherwise NULL. */
const char *cxx_directive_operand(CxxToken token, const char *name);

/* `prefixes` is NULL-terminated. */
gboolean starts_with_any(const char *text, const char *const *prefixes);

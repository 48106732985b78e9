/* Splits PTX text into tokens, one at a time. */
#pragma once

#include <glib.h>

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      /* ld.global.f32, %tid.x, $L__BB0_1 */
    TOKEN_DIRECTIVE, /* .reg */
    TOKEN_INTEGER,
    TOKEN_FLOAT,  /* 0f3F800000: `bits` are a float's */
    TOKEN_DOUBLE, /* 0d3FF0000000000000 or 1.5: `bits` are a double's */
    TOKEN_STRING,
    TOKEN_MARK, /* any other character */
} PtxTokenKind;

typedef struct {
    PtxTokenKind kind;
    const char *start, *end; /* the current token */
    guint64 bits;
    GString *word; /* the text of the word that was last taken */
} PtxLexer;

void ptx_lexer_init(PtxLexer *lexer, const char *text);
void ptx_lexer_clear(PtxLexer *lexer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PtxLexer, ptx_lexer_clear)

void ptx_lexer_next(PtxLexer *lexer);
gboolean ptx_lexer_at(const PtxLexer *lexer, const char *text);

/* These step over the token if it is what they ask for. */
gboolean ptx_lexer_accept(PtxLexer *lexer, const char *text);
gboolean ptx_lexer_integer(PtxLexer *lexer, guint64 *value);

/* The token's text, good until the next call; NULL if it is not of that kind. */
const char *ptx_lexer_take(PtxLexer *lexer, PtxTokenKind kind);

/* Steps past the next `mark`. */
void ptx_lexer_skip_past(PtxLexer *lexer, const char *mark);

/* Steps from a `{` to the token after its `}`. */
void ptx_lexer_skip_braces(PtxLexer *lexer);

/* Text -> the tokens of statements, one at a time. They are C++'s, with line ends and a few signs
 * of our own. It never fails: bad input becomes a token that no rule accepts. To look ahead,
 * advance a copy. */
#pragma once

#include "base/source.h"

typedef enum {
    LEX_END,
    LEX_NEWLINE,
    LEX_NAME,
    LEX_NUMBER,
    LEX_STRING,
    LEX_CHARACTER,
    LEX_RAW_STRING, /* only in code */
    LEX_SIGN,
    LEX_OPEN_QUOTE, /* with no partner on its line */
    LEX_OPEN_END,   /* the text stops inside a comment, or after a backslash */
} LexemeKind;

typedef struct {
    LexemeKind kind;
    const char *text;
    gsize length;
    Place place;
} Lexeme;

typedef struct {
    Lexeme token;
    const char *taken;     /* the end of the token before */
    const char *next;      /* the end of this one */
    Place place;           /* of `next` */
    gboolean newlines;     /* they are tokens, and not just space */
    gboolean has_pointers; /* the parser takes *p, p->x and (p + 1)[2], as a kernel has them */
} Scanner;

/* A scanner at the first token of `text`, which starts at `origin`. */
Scanner scanner_start(const char *text, Place origin, gboolean newlines);
void scanner_advance(Scanner *scanner);

/* Whether the token is this name or sign. */
gboolean scanner_at(const Scanner *scanner, const char *text);

/* Whether it is any of `words`, which have spaces between them. */
gboolean scanner_at_any(const Scanner *scanner, const char *words);

/* Advances past the token if it is `text`. */
gboolean scanner_accept(Scanner *scanner, const char *text);

/* The token's text. The caller frees it. */
char *scanner_text(const Scanner *scanner);

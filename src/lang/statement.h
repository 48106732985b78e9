/* Cuts a text into statements, and tells what kind each is without parsing it. */
#pragma once

#include "lang/command.h"
#include "lang/scanner.h"

typedef enum {
    STATEMENT_CODE,   /* CUDA C++ for the compiler: a kernel, a #define, a struct */
    STATEMENT_LAUNCH, /* also a { ... } or a `for` loop of them */
    STATEMENT_DECLARATION,
    STATEMENT_ASSIGNMENT,
    STATEMENT_OTHER, /* a command if its first word is one; otherwise an expression */
} StatementKind;

typedef struct {
    StatementKind kind;
    char *text; /* with no `;` at its end, unless it is code */
    Place place;
    gboolean unfinished; /* the text ended in the middle of it */
} Statement;

void statement_free(Statement *statement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Statement, statement_free)

/* The next one, or NULL at the end. `scanner` must see newlines. */
Statement *statement_next(Scanner *scanner);

/* What a piece of code defines, so that a new definition can replace it. The caller frees it. */
char *code_defined_name(const char *code);

/* Whether a piece of code is a function, not a variable or a type. */
gboolean code_is_function(const char *code);

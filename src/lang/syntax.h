/* Expressions and launches as trees. */
#pragma once

#include "base/convert.h"
#include "base/source.h"

/* The last column is the precedence. */
#define OPERATORS(X)        \
    X(MULTIPLY, "*", 10)    \
    X(DIVIDE, "/", 10)      \
    X(REMAINDER, "%", 10)   \
    X(ADD, "+", 9)          \
    X(SUBTRACT, "-", 9)     \
    X(SHIFT_LEFT, "<<", 8)  \
    X(SHIFT_RIGHT, ">>", 8) \
    X(LESS, "<", 7)         \
    X(AT_MOST, "<=", 7)     \
    X(GREATER, ">", 7)      \
    X(AT_LEAST, ">=", 7)    \
    X(EQUAL, "==", 6)       \
    X(UNEQUAL, "!=", 6)     \
    X(BIT_AND, "&", 5)      \
    X(BIT_XOR, "^", 4)      \
    X(BIT_OR, "|", 3)       \
    X(LOGICAL_AND, "&&", 2) \
    X(LOGICAL_OR, "||", 1)  \
    X(MINIMUM, "min", 0)    \
    X(MAXIMUM, "max", 0)    \
    X(ABSOLUTE, "abs", 0)

typedef enum {
#define X(id, sign, binding) OPERATOR_##id,
    OPERATORS(X)
#undef X
        OPERATOR_COUNT
} Operator;

typedef enum {
    EXPR_NUMBER,    /* value */
    EXPR_STRING,    /* name holds its text */
    EXPR_NAME,      /* name */
    EXPR_BINARY,    /* op, and two parts; -x, ~x and !x are spelled with these */
    EXPR_CHOICE,    /* parts[0] ? parts[1] : parts[2] */
    EXPR_CAST,      /* value.type, and one part */
    EXPR_RECAST,    /* (name *)parts[0] */
    EXPR_CALL,      /* name(parts) */
    EXPR_INDEX,     /* name[parts[0]][parts[1]] */
    EXPR_RANGE,     /* parts[0]..parts[1], as a subscript */
    EXPR_MEMBER,    /* parts[0].name, with any other parts as its subscripts; *p has the name "" */
    EXPR_ADDRESS,   /* &parts[0] */
    EXPR_LIST,      /* {parts} */
    EXPR_REDUCTION, /* op over the range name = parts[0]..parts[1], of the term parts[2] */
    EXPR_COUNTER,   /* name, which a reduction around it counts with */
    EXPR_AXIS, /* name, for the subscript on axis `value` of the element that is being filled */
} ExprKind;

typedef struct {
    ExprKind kind;
    Place place;
    Operator op;
    Scalar value;
    char *name;
    GPtrArray *parts; /* Expr */
    int height;
} Expr;

Expr *expr_new(ExprKind kind, Place place);
void expr_free(Expr *expr);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expr, expr_free)

/* Takes `part`. Returns FALSE if that is NULL, as it is after an error. */
gboolean expr_add(Expr *expr, Expr *part);

static inline const Expr *expr_part(const Expr *expr, guint index)
{
    return expr->parts->pdata[index];
}

Expr *expr_copy(const Expr *expr);

/* Changes each use of the plain name `name` into `kind`, with `value`. Returns whether there is
 * one. */
gboolean expr_bind(Expr *expr, const char *name, ExprKind kind, Scalar value);

/* `p[3]` for `p[3].corner.x`. Any other expression is its own root. */
const Expr *expr_root(const Expr *expr);

/* Whether it is a call of `name`. */
gboolean expr_calls(const Expr *expr, const char *name);

const char *operator_sign(Operator op);
int operator_binding(Operator op);

/* for (type start; test; step) body */
typedef struct {
    ElementType type;
    Expr *start, *step; /* lists of names, each with its new value as its one part */
    Expr *test;
    GPtrArray *body; /* LaunchSyntax */
} LoopSyntax;

typedef struct {
    char *kernel; /* with its namespaces and template arguments */
    Place place;
    /* A list: grid, block, and perhaps shared bytes and a stream. It is NULL for a `call`, whose
     * `kernel` is the host function. */
    Expr *configuration;
    Expr *arguments;       /* a list */
    LoopSyntax *loop;      /* NULL unless it is a loop, which has only this and a place */
    const char *iteration; /* see GroupMember */
    GPtrArray
        *rolled; /* in the first launch of an unrolled list: the list with its loops; or NULL */
    /* For a launch that has no text, the workspace's own description of it; otherwise NULL. */
    const void *recorded;
} LaunchSyntax;

static inline gboolean is_host_call(const LaunchSyntax *launch)
{
    return launch->configuration == NULL && launch->loop == NULL;
}

void launch_syntax_free(LaunchSyntax *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LaunchSyntax, launch_syntax_free)

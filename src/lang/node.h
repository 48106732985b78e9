/* An expression whose types are known. A node holds its value for one chunk of elements, so
 * the tree is walked once for each chunk and all the work is in the loops. */
#pragma once

#include "lang/builtins.h"
#include "lang/scope.h"

typedef enum {
    NODE_VALUE,    /* the same in every element */
    NODE_POSITION, /* index / stride % length */
    NODE_CONVERT,
    NODE_OPERATOR,
    NODE_FUNCTION,
    NODE_CHOICE,
    NODE_ELEMENT,   /* of `array`, at its inputs; with none, at the index itself */
    NODE_RANDOM,    /* from its first input up to its second */
    NODE_NORMAL,    /* random, with mean 0 and standard deviation 1 */
    NODE_REDUCTION, /* `op` over the range between its inputs */
    NODE_SUPPLIED,  /* a reduction's counter, or a value from outside it; the reduction sets it */
} NodeKind;

typedef union {
    gint32 ints[CHUNK];
    guint32 words[CHUNK];
    gint64 longs[CHUNK];
    guint64 bits[CHUNK];
    double reals[CHUNK];
    guint8 bytes[CHUNK * 8];
} Chunk;

typedef struct Reduction Reduction;
typedef struct Node Node;
struct Node {
    NodeKind kind;
    ElementType type;
    Place place;
    Node *inputs[ARRAY_MAX_RANK];
    int n_inputs;
    gboolean varies; /* from element to element */
    gboolean ready;  /* it does not vary, and `values` is already filled */
    Operator op;
    const MathsFunction *function;
    Array *array; /* a reference */
    Reduction *reduction;
    guint32 counters; /* a bit for each reduction around it whose counter it uses */
    gsize stride, length;
    guint64 stream;
    ElementType grain; /* NODE_RANDOM and NODE_REDUCTION give only values that this type holds */
    Chunk values;
};

/* `nodes` gets it, and must free its items with node_free. */
Node *node_new(NodeKind kind, ElementType type, Place place, GPtrArray *nodes);
void node_free(Node *node);

/* Makes the values of the chunk that starts at index `first`. Only the elements whose `wanted` is
 * not 0 count: errors in other elements are ignored, as in the arm of a ?: that is not taken. */
gboolean node_run(Node *node, gsize first, const gint32 *wanted, GError **error);

/* Sets all its values. */
void node_set(Node *node, Scalar value);

/* A mask of the first `count` elements. */
void want_first(gint32 *wanted, gsize count);

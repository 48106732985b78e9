/* Operators and functions over a chunk of elements, with one loop for each type. */
#pragma once

#include "lang/syntax.h"

/* Every loop has this length, which is what lets the compiler vectorise it. */
enum { CHUNK = 256 };

typedef void (*Loop)(void *restrict out, const void *restrict left, const void *restrict right);

/* For operands of a promoted `type`; NULL when C lacks the operator for it. A comparison gives
 * ints. No input is undefined: integers wrap, a shift past the width gives 0 or the sign, and a
 * zero divisor counts as 1, so the caller checks for that. */
Loop loop_for(Operator op, ElementType type);

typedef struct {
    const char *name;
    double (*of_one)(double);
    double (*of_two)(double, double);
} MathsFunction;

/* The function of that name, or NULL. A name with C's `f` after it sets *single. */
const MathsFunction *maths_function(const char *name, gboolean *single);

/* M_PI, INT_MAX and the like. */
gboolean named_constant(const char *name, Scalar *value);

/* 64 random bits for each of the positions from `first`. They depend on nothing but `stream`. */
void random_bits(guint64 *out, guint64 stream, guint64 first);

/* The same for normally distributed numbers. Their bits are the same on every machine. */
void random_normals(double *out, guint64 stream, guint64 first);

/* A stream of its own for each seed, name and use. */
guint64 random_stream(guint64 seed, const char *name, guint use);

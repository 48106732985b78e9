/* Handlers that do the common instructions for many lanes at once. Their files are compiled once
 * for each instruction set, which VECTOR_SET names. */
#pragma once

#include "sim/machine.h"

/* Gives NULL, and leaves the op as it was, when it has no handler for the instruction. */
typedef Handler Chooser(Run *run, Op *op);

#define CHOOSERS_OF(set)                                                                   \
    choose_integer_##set, choose_float_##set, choose_double_##set, choose_predicate_##set, \
        choose_collective_##set, choose_memory_##set, choose_matrix_##set

Chooser CHOOSERS_OF(baseline), CHOOSERS_OF(avx2), CHOOSERS_OF(avx512);

typedef struct {
    const char *name;
    Chooser *choosers[7];
} VectorSet;

/* Handlers that do the common instructions for many lanes at once. Their files are compiled once
 * for each instruction set, which VECTOR_SET names. */
#pragma once

#include "sim/machine.h"

/* Gives NULL, and leaves the op as it was, when it has no handler for the instruction. */
typedef Handler Chooser(Run *run, Op *op);

Chooser choose_arithmetic_baseline, choose_arithmetic_avx2, choose_arithmetic_avx512;
Chooser choose_memory_baseline, choose_memory_avx2, choose_memory_avx512;

typedef struct {
    const char *name;
    Chooser *choose_arithmetic, *choose_memory;
} VectorSet;

/* Recognises what the code around an access is doing, so that advice can fit it. These search the
 * program, so they are for putting a finding into words, and no verdict rests on them. */
#pragma once

#include "ptx/program.h"

/* Whether the load or store is half of an update: `x += y`, or `if (y > x) x = y`. */
gboolean idiom_is_update(const Program *program, const Instruction *access);

/* Whether the load's value goes into the address of a store. */
gboolean idiom_is_index(const Program *program, const Instruction *load);

typedef enum { LOOP_NONE, LOOP_WITHOUT_BARRIER, LOOP_WITH_BARRIER } Looping;

/* The loops around the instruction. */
Looping idiom_looping(const Program *program, const Instruction *instruction);

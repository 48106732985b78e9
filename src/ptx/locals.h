/* The source's variables in a kernel that was linked with LINK_NAMED.
 *
 * A variable moves from register to register, and registers are reused. So wherever one gets a
 * value, the linker adds a move whose note says so, and an observer keeps the value itself. */
#pragma once

#include "ptx/code.h"

typedef struct {
    const char *name;
    const CType *type;
    Place place;
    gboolean is_parameter;
    gboolean moves;    /* it changes registers, so an assignment may only be such a move */
    guint first, last; /* the statements of its function in which it exists */
    /* The first statement after it gets a value; before that, it holds a stale one. */
    guint first_set;
    guint number; /* its index among all of the kernel's variables */
} SourceVariable;

/* One copy of one of the learner's functions. A header's functions count as part of their caller.
 */
typedef struct {
    const char *function;
    guint depth;                     /* of inlined calls */
    const SourceVariable *variables; /* those of outer scopes first */
    guint n_variables;
} Activation;

struct SourceNote {
    const Activation *activation;
    guint statement;
    /* The variable that gets the instruction's source; may be NULL. */
    const SourceVariable *assigns;
    gboolean by_address; /* the source is the variable's address, not its value */
};

/* `variable` belongs to the note's activation. */
static inline gboolean variable_is_in_scope(const SourceVariable *variable, const SourceNote *note)
{
    return variable->first <= note->statement && note->statement < variable->last;
}

/* The variable that an instruction assigns, or NULL. */
static inline const SourceVariable *instruction_assigns(const Instruction *instruction)
{
    return instruction->note != NULL ? instruction->note->assigns : NULL;
}

/* Whether running this instruction means that a thread has reached its line. Plain jumps have the
 * line of the code before them, and the start of a function has no column, so those do not
 * count. */
static inline gboolean instruction_marks_line(const Instruction *instruction)
{
    return instruction->note != NULL && instruction->note->assigns == NULL &&
           instruction->place.column != 0 &&
           (instruction->form.opcode != OP_BRA || instruction->n_sources > 0);
}

/* Whether `next` starts a new visit to a line. `last` is the lanes' latest instruction, and `first`
 * is their earliest on the current line. A loop within one line starts a visit in each
 * iteration. */
static inline gboolean starts_line(const Instruction *first, const Instruction *last,
                                   const Instruction *next)
{
    return !same_line(next->place, last->place) ||
           next->note->activation != last->note->activation ||
           (next <= last && next >= first && next->note != last->note);
}

#include "observe/idiom.h"

enum { REACH = 100 /* instructions */, MAX_DEPTH = 8 };

static const Instruction *first_of(const Program *program)
{
    return program_instruction(program, 0);
}

static const Instruction *end_of(const Program *program)
{
    return first_of(program) + program->instructions->len;
}

/* The nearest instruction before `user` that writes the value, or NULL. */
static const Instruction *definition(const Program *program, const Instruction *user, ValueId id)
{
    for (gssize back = 1; back <= MIN(REACH, user - first_of(program)); back++)
        if (user[-back].n_results > 0 && user[-back].results[0] == id)
            return user - back;
    return NULL;
}

/* Whether the first `count` sources of two instructions are worked out in the same way. */
static gboolean same_sources(const Program *program, const Instruction *a, const Instruction *b,
                             guint count, guint depth)
{
    if (a->offset != b->offset || a->shift != b->shift || depth > MAX_DEPTH)
        return FALSE;
    for (guint k = 0; k < count; k++) {
        if (a->sources[k] == b->sources[k])
            continue;
        const Instruction *x = definition(program, a, a->sources[k]);
        const Instruction *y = definition(program, b, b->sources[k]);
        if (x == NULL || y == NULL || x->form.opcode != y->form.opcode ||
            x->n_sources != y->n_sources || !same_sources(program, x, y, x->n_sources, depth + 1))
            return FALSE;
    }
    return TRUE;
}

static gboolean comes_from(const Program *program, const Instruction *user, guint source,
                           const Instruction *load, guint depth)
{
    const Instruction *maker = definition(program, user, user->sources[source]);
    if (maker == NULL || maker <= load || depth > MAX_DEPTH)
        return maker == load;
    for (guint k = 0; k < maker->n_sources; k++)
        if (comes_from(program, maker, k, load, depth + 1))
            return TRUE;
    return FALSE;
}

/* Where `jump` goes, if that is back to `inside` or before it. */
static const Instruction *loop_start(const Program *program, const Instruction *jump,
                                     const Instruction *inside)
{
    for (guint k = 0; k < jump->n_targets; k++)
        if (program_instruction(program, jump->targets[k]) <= inside)
            return program_instruction(program, jump->targets[k]);
    return NULL;
}

static gboolean stores_back(const Program *program, const Instruction *load,
                            const Instruction *store)
{
    if (load->form.opcode != OP_LD || store->form.opcode != OP_ST ||
        !same_sources(program, load, store, SOURCE_DATA, 0))
        return FALSE;
    gboolean decides = FALSE;
    for (const Instruction *at = load + 1; at < store; at++) {
        if (loop_start(program, at, load) != NULL)
            return FALSE;
        decides |= at->n_targets > 1 && comes_from(program, at, 0, load, 0);
    }
    return decides || comes_from(program, store, SOURCE_DATA, load, 0);
}

gboolean idiom_is_update(const Program *program, const Instruction *access)
{
    for (gssize gap = 1; gap <= REACH; gap++)
        if ((gap < end_of(program) - access && stores_back(program, access, access + gap)) ||
            (gap <= access - first_of(program) && stores_back(program, access - gap, access)))
            return TRUE;
    return FALSE;
}

gboolean idiom_is_index(const Program *program, const Instruction *load)
{
    for (gssize gap = 1; gap < MIN(REACH, end_of(program) - load); gap++)
        if (load[gap].form.opcode == OP_ST &&
            (comes_from(program, load + gap, SOURCE_BASE, load, 0) ||
             comes_from(program, load + gap, SOURCE_INDEX, load, 0)))
            return TRUE;
    return FALSE;
}

Looping idiom_looping(const Program *program, const Instruction *instruction)
{
    Looping looping = LOOP_NONE;
    for (const Instruction *jump = instruction; jump < end_of(program); jump++) {
        const Instruction *at = loop_start(program, jump, instruction);
        for (; at != NULL && at < jump; at++) {
            if (at->form.opcode >= OP_BAR_SYNC && at->form.opcode <= OP_SYNCWARP)
                return LOOP_WITH_BARRIER;
            looping = LOOP_WITHOUT_BARRIER;
        }
    }
    return looping;
}

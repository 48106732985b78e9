/* Puts a race into words: both sides, and the barrier or atomic that is missing. */
#include "observe/naming.h"
#include "observe/races.h"

static gboolean has_opcode(const Program *program, Opcode opcode, Modifier modifier)
{
    for (guint i = 0; i < program->instructions->len; i++) {
        const Form *form = &program_instruction(program, i)->form;
        if (form->opcode == opcode && (modifier == MOD_NONE || form_has(form, modifier)))
            return TRUE;
    }
    return FALSE;
}

static gboolean same_address(const Instruction *a, const Instruction *b)
{
    return opcode_is_access(a->form.opcode) && opcode_is_access(b->form.opcode) &&
           a->offset == b->offset && a->sources[SOURCE_BASE] == b->sources[SOURCE_BASE] &&
           a->sources[SOURCE_INDEX] == b->sources[SOURCE_INDEX];
}

/* `x += y`: the line both reads and writes the element. */
static gboolean is_update(const Run *run, const Access *access)
{
    const Instruction *own = access->op->instruction;
    for (guint i = 0; i < run->program->instructions->len; i++) {
        const Instruction *other = program_instruction(run->program, i);
        if (other->place.line == own->place.line && other->form.opcode != own->form.opcode &&
            same_address(own, other))
            return TRUE;
    }
    return FALSE;
}

static gboolean has_barrier_between(const Program *program, int first_line, int last_line)
{
    for (guint i = 0; i < program->instructions->len; i++) {
        const Instruction *instruction = program_instruction(program, i);
        if (instruction->form.opcode >= OP_BAR_SYNC && instruction->form.opcode <= OP_BAR_RED &&
            instruction->place.line > first_line && instruction->place.line < last_line)
            return TRUE;
    }
    return FALSE;
}

static char *advise_within_block(const Run *run, RaceSide earlier, RaceSide later)
{
    int first = MIN(earlier.place.line, later.place.line);
    int last = MAX(earlier.place.line, later.place.line);
    const char *reason = earlier.thread / WARP_SIZE != later.thread / WARP_SIZE
                             ? "Without one, either thread may get there first."
                         : run->n_warps > 1
                             ? "Even the lanes of one warp do not run in step."
                             : "The lanes of a warp do not run in step; __syncwarp() will do here.";
    if (first == last)
        return g_strdup_printf("Read into a variable, call __syncthreads(), and then write; in a "
                               "loop, call it after the write too. %s",
                               reason);
    /* The barrier that is there guards this round of a loop, and not the next. */
    if (has_barrier_between(run->program, first, last))
        return g_strdup_printf("A __syncthreads() is missing after line %d, before the next round "
                               "reaches line %d. %s",
                               last, first, reason);
    return g_strdup_printf("A __syncthreads() is missing between lines %d and %d. %s", first, last,
                           reason);
}

static char *advise(const Run *run, const Access *access, RaceSide earlier, RaceSide later)
{
    const Program *program = run->program;
    gboolean one_line = earlier.place.line == later.place.line;
    gboolean has_lock =
        has_opcode(program, OP_ATOM, MOD_CAS) || has_opcode(program, OP_ATOM, MOD_EXCH);
    if (has_lock && !has_opcode(program, OP_FENCE, MOD_NONE) &&
        earlier.strength != STRENGTH_ATOMIC && later.strength != STRENGTH_ATOMIC)
        return g_strdup("A lock or a flag orders other memory only with a __threadfence() before "
                        "it is released.");
    if (one_line && is_update(run, access))
        return g_strdup("Another thread can come between this line's read and its write. Use an "
                        "atomic, such as "
                        "atomicAdd, or give each thread an element of its own.");
    if (one_line && earlier.kind == ACCESS_WRITE && later.kind == ACCESS_WRITE)
        return g_strdup(
            "Which value stays is left to chance. Give each element one writer: an index into the "
            "whole grid needs blockIdx as well as threadIdx.");
    if (one_line && access->region->space == SPACE_GLOBAL)
        return g_strdup("A thread may read its neighbour's old value or its new one. Read from one "
                        "array and write to another.");
    if (earlier.block != later.block)
        return g_strdup(
            "Blocks run in any order, and __syncthreads() does not reach across them. Do the two "
            "steps in separate launches, or make both accesses atomic.");
    return advise_within_block(run, earlier, later);
}

void describe_race(Finding *finding, const Run *run, const Access *access, guint lane,
                   RaceSide earlier, RaceSide later)
{
    static const char *const verbs[] = {"read", "wrote", "atomically updated"};
    g_auto(Spot) spot = name_spot(run, access->region, access->offsets[lane], access->size);
    g_autofree char *first = name_thread(run, earlier.block, earlier.thread);
    g_autofree char *second = name_thread(run, later.block, later.thread);
    g_autofree char *where = earlier.place.line == later.place.line
                                 ? g_strdup("on the same line")
                                 : g_strdup_printf("on line %d", earlier.place.line);
    finding_point_at(finding, &spot);
    finding->title = g_strdup_printf("race in %s memory", memory_space_name(finding->space));
    finding->message =
        g_strdup_printf("%s %s %s, and %s %s it %s, with nothing to order the two", second,
                        verbs[later.kind], spot.element, first, verbs[earlier.kind], where);
    finding->advice = advise(run, access, earlier, later);
}

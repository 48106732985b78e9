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

/* `x += y`: the store's own line has just read the same element. */
static gboolean is_update(const Run *run, const Access *access)
{
    const Instruction *store = access->op->instruction;
    const Instruction *first = program_instruction(run->program, 0);
    if (access->kind != ACCESS_WRITE)
        return FALSE;
    for (const Instruction *each = store; each-- > first && each->place.line == store->place.line;)
        if (each->form.opcode == OP_LD && each->offset == store->offset &&
            each->sources[SOURCE_BASE] == store->sources[SOURCE_BASE] &&
            each->sources[SOURCE_INDEX] == store->sources[SOURCE_INDEX])
            return TRUE;
    return FALSE;
}

static char *advise_within_block(RaceSide earlier, RaceSide later)
{
    const char *reason =
        earlier.thread / WARP_SIZE == later.thread / WARP_SIZE
            ? "Even the lanes of one warp do not run in step; within a warp, __syncwarp() will do."
            : "Without one, either thread may get there first.";
    if (earlier.place.line == later.place.line)
        return g_strdup_printf("Read into a variable, call __syncthreads(), and then write; in a "
                               "loop, call it after the write too. %s",
                               reason);
    if (earlier.place.line > later.place.line)
        return g_strdup_printf(
            "A __syncthreads() is missing after line %d, before line %d runs. %s",
            earlier.place.line, later.place.line, reason);
    return g_strdup_printf("A __syncthreads() is missing between lines %d and %d. %s",
                           earlier.place.line, later.place.line, reason);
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
    return advise_within_block(earlier, later);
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

/* Works out from the code around an access what it is for: whether it is meant to meet other
 * threads' accesses, which loops wait for another thread, and which arrays will be written. */
#include "ptx/graph.h"

/* Where a value ends up, through any arithmetic. */
enum { FEEDS_BRANCH = 1, FEEDS_DATA = 2, FEEDS_COMPARAND = 4, FEEDS_EQUALITY = 8 };

typedef struct {
    Program *program;
    guint8 *feeds;
    guint64 *origins; /* a bit for each pointer that a value may be computed from */
} Flow;

static gboolean passes_values_on(const Instruction *instruction)
{
    Opcode opcode = instruction->form.opcode;
    return opcode_effect(opcode) == EFFECT_PURE || opcode == OP_DIV || opcode == OP_REM ||
           (opcode >= OP_BAR_RED && opcode <= OP_REDUX);
}

static gboolean is_scalar(const Flow *flow, const Instruction *access)
{
    for (guint k = SOURCE_BASE; k < SOURCE_DATA; k++)
        if (access->sources[k] != NO_VALUE &&
            !program_value(flow->program, access->sources[k])->is_uniform)
            return FALSE;
    return TRUE;
}

static guint8 source_feeds(const Flow *flow, const Instruction *instruction, guint source)
{
    if (instruction->n_targets > 0)
        return FEEDS_BRANCH;
    if (form_has(&instruction->form, MOD_CAS) && source == SOURCE_DATA)
        return FEEDS_COMPARAND;
    /* One thread takes a ticket, and hands it to its block to test. */
    if (instruction->form.opcode == OP_ST && source >= SOURCE_DATA && is_scalar(flow, instruction))
        return FEEDS_DATA | FEEDS_EQUALITY;
    if (!passes_values_on(instruction))
        return FEEDS_DATA;
    guint8 feeds = form_pick(&instruction->form, MOD_EQ, MOD_NE) != MOD_NONE ? FEEDS_EQUALITY : 0;
    for (guint k = 0; k < instruction->n_results; k++)
        feeds |= flow->feeds[instruction->results[k]];
    return feeds;
}

static void follow_uses(Flow *flow)
{
    for (gboolean changed = TRUE; changed;) {
        changed = FALSE;
        for (guint at = flow->program->instructions->len; at-- > 0;) {
            const Instruction *instruction = program_instruction(flow->program, at);
            for (guint k = 0; k < instruction->n_sources; k++) {
                guint8 *feeds = &flow->feeds[instruction->sources[k]];
                guint8 added = source_feeds(flow, instruction, k) & ~*feeds;
                changed |= added != 0;
                *feeds |= added;
            }
        }
    }
}

static void follow_origins(Flow *flow, const GArray *instructions)
{
    for (guint at = 0; at < instructions->len; at++) {
        const Instruction *instruction = &g_array_index(instructions, Instruction, at);
        for (guint r = 0; passes_values_on(instruction) && r < instruction->n_results; r++)
            for (guint k = 0; k < instruction->n_sources; k++)
                if (program_value(flow->program, instruction->results[r])->width == WIDTH_64)
                    flow->origins[instruction->results[r]] |=
                        flow->origins[instruction->sources[k]];
    }
}

static gboolean may_be_pointer(const Value *value)
{
    return value->width == WIDTH_64 &&
           (value->kind == VALUE_PARAMETER || value->kind == VALUE_ADDRESS);
}

static gboolean writes_memory(const Instruction *instruction)
{
    Opcode opcode = instruction->form.opcode;
    return (opcode_is_access(opcode) && opcode != OP_LD) || opcode == OP_WMMA_STORE;
}

static void guess_written_arrays(Flow *flow)
{
    Program *program = flow->program;
    guint n_pointers = 0;
    for (ValueId id = 1; id < program->values->len; id++)
        if (may_be_pointer(program_value(program, id)))
            flow->origins[id] = (guint64)1 << n_pointers++ % 64;
    follow_origins(flow, program->prologue);
    /* The second pass carries pointers around loops. */
    follow_origins(flow, program->instructions);
    follow_origins(flow, program->instructions);

    guint64 written = 0;
    for (guint at = 0; at < program->instructions->len; at++)
        if (writes_memory(program_instruction(program, at)))
            written |= flow->origins[program_instruction(program, at)->sources[SOURCE_BASE]];
    for (ValueId id = 1; id < program->values->len; id++) {
        Value *value = program_value(program, id);
        value->is_stored_through = may_be_pointer(value) && (flow->origins[id] & written) != 0;
    }
}

/* `if (x > *largest) atomicMax(largest, x)` is right whatever the load gives. */
static gboolean spares_an_atomic(const Flow *flow, guint at)
{
    enum { REACH = 64 };
    guint64 origins = flow->origins[program_instruction(flow->program, at)->sources[SOURCE_BASE]];
    for (guint later = at; later < MIN(at + REACH, flow->program->instructions->len); later++) {
        const Instruction *atomic = program_instruction(flow->program, later);
        Modifier operation = form_pick(&atomic->form, MOD_AND, MOD_EXCH);
        if ((atomic->form.opcode == OP_ATOM || atomic->form.opcode == OP_RED) &&
            (operation <= MOD_OR || operation >= MOD_MIN) &&
            flow->origins[atomic->sources[SOURCE_BASE]] == origins)
            return TRUE;
    }
    return FALSE;
}

static guint8 load_feeds(const Flow *flow, const Instruction *load)
{
    guint8 feeds = 0;
    for (guint k = 0; k < load->n_results; k++)
        feeds |= flow->feeds[load->results[k]];
    return feeds;
}

static Strength strength_of(const Flow *flow, guint at)
{
    const Instruction *access = program_instruction(flow->program, at);
    const Form *form = &access->form;
    if (form->opcode == OP_ATOM || form->opcode == OP_RED ||
        (form->opcode >= OP_CP_ARRIVE && form->opcode <= OP_MBARRIER_TEST &&
         form->opcode != OP_CP_BULK) ||
        form_pick(form, MOD_RELAXED, MOD_ACQ_REL) != MOD_NONE)
        return STRENGTH_ATOMIC;
    guint8 feeds = form->opcode == OP_LD ? load_feeds(flow, access) & ~FEEDS_EQUALITY : 0;
    /* A volatile load that only decides where to go is reading a flag. */
    if (form_has(form, MOD_VOLATILE))
        return feeds == FEEDS_BRANCH ? STRENGTH_ATOMIC : STRENGTH_VOLATILE;
    if ((feeds & FEEDS_COMPARAND) || (feeds == FEEDS_BRANCH && spares_an_atomic(flow, at)))
        return STRENGTH_VOLATILE;
    return STRENGTH_PLAIN;
}

static gboolean may_poll(const Instruction *instruction)
{
    Opcode opcode = instruction->form.opcode;
    return opcode == OP_NANOSLEEP ||
           (instruction->n_results > 0 && (instruction->strength == STRENGTH_ATOMIC ||
                                           form_has(&instruction->form, MOD_VOLATILE)));
}

/* In a loop that only waits, a volatile load reads a flag even if the value is used afterwards. */
static void study_loop(const Flow *flow, guint first, guint last)
{
    Instruction *jump = program_instruction(flow->program, last);
    gboolean only_waits = TRUE;
    for (guint at = first; at < last; at++) {
        const Instruction *instruction = program_instruction(flow->program, at);
        jump->polls |= may_poll(instruction);
        only_waits &=
            !writes_memory(instruction) || address_tag(instruction->offset) == ADDRESS_LOCAL;
    }
    for (guint at = first; only_waits && at < last; at++) {
        Instruction *load = program_instruction(flow->program, at);
        if (form_has(&load->form, MOD_VOLATILE) && (load_feeds(flow, load) & FEEDS_BRANCH)) {
            load->strength = STRENGTH_ATOMIC;
            load->awaits = (load_feeds(flow, load) & FEEDS_EQUALITY) != 0;
        }
    }
}

void program_find_intent(Program *program)
{
    g_autofree guint8 *feeds = g_new0(guint8, program->values->len);
    g_autofree guint64 *origins = g_new0(guint64, program->values->len);
    Flow flow = {program, feeds, origins};
    follow_uses(&flow);
    guess_written_arrays(&flow);
    for (guint at = 0; at < program->instructions->len; at++) {
        Instruction *instruction = program_instruction(program, at);
        instruction->strength = strength_of(&flow, at);
        instruction->awaits = instruction->form.opcode == OP_ATOM &&
                              (load_feeds(&flow, instruction) & FEEDS_EQUALITY);
        for (guint k = 0; k < instruction->n_targets; k++)
            if (instruction->targets[k] <= at)
                study_loop(&flow, instruction->targets[k], at);
    }
}

/* Checks the registers of wgmma. Its results may not be used until a wait_group has waited for
 * them, and accumulators that other instructions have set need a wgmma.fence.
 *
 * Under -G the compiler copies each accumulator through other registers and the stack. That is not
 * the learner's doing, so a copy only passes the value's state on. */
#include <string.h>

#include "observe/observers.h"

enum { WORD = 4 };

/* The state of one register, or one word of the stack, in all lanes of a warp. */
typedef struct {
    const Op *product; /* the wgmma that made the value, or NULL */
    guint64 number;    /* its group; for a computed value, the fences before it, plus one */
} State;

typedef struct {
    State *registers, *stack;
    guint64 n_fences, n_awaited;
} WarpNotes;

typedef struct {
    WarpNotes warps[WARP_SIZE];
} BlockNotes;

typedef struct {
    Observer observer;
    Report *report;
    GPtrArray *blocks;
} AccumulatorObserver;

static WarpNotes *notes_of(Observer *observer, const Warp *warp)
{
    BlockNotes *notes =
        block_notes(((AccumulatorObserver *)observer)->blocks, warp->block, sizeof(BlockNotes));
    return &notes->warps[warp->index];
}

static State *state_of(const WarpNotes *notes, const Warp *warp, ValueId id)
{
    return &notes->registers[code_value(warp->run->code, id)->offset / REGISTER_BYTES];
}

static gboolean is_in_flight(const WarpNotes *notes, State state)
{
    return state.product != NULL && state.number > notes->n_awaited;
}

static void report_use(Observer *observer, const Warp *warp, const Op *op, State state,
                       AccessKind kind)
{
    Finding *finding =
        report_note(((AccumulatorObserver *)observer)->report, warp->block, warp->index, warp->mask,
                    (Mistake){CAUSE_ACCUMULATOR_IN_FLIGHT, op->instruction->place,
                              state.product->instruction->place});
    if (finding == NULL)
        return;
    finding->first.access = kind;
    finding->second = finding->first;
    finding->second.access = ACCESS_WRITE;
}

static void check_sources(Observer *observer, const WarpNotes *notes, const Warp *warp,
                          const Op *op, guint first, guint end)
{
    for (guint k = first; k < end; k++) {
        ValueId id = op->instruction->sources[k];
        if (id != NO_VALUE && is_in_flight(notes, *state_of(notes, warp, id))) {
            report_use(observer, warp, op, *state_of(notes, warp, id), ACCESS_READ);
            return;
        }
    }
}

static void check_fence(Observer *observer, const WarpNotes *notes, const Warp *warp, const Op *op)
{
    gboolean is_missing = notes->n_fences == 0;
    for (guint k = 0; k < op->instruction->n_results; k++) {
        State state = *state_of(notes, warp, op->instruction->sources[k]);
        is_missing |= state.product == NULL && state.number > notes->n_fences;
    }
    if (is_missing)
        report_note(((AccumulatorObserver *)observer)->report, warp->block, warp->index, warp->mask,
                    (Mistake){CAUSE_NO_PRODUCT_FENCE, op->instruction->place});
}

static gboolean only_copies(const Form *form)
{
    return form->opcode == OP_MOV || form->opcode == OP_CHECK_SET || form->opcode == OP_PACK ||
           form->opcode == OP_UNPACK ||
           (form->opcode == OP_CVT && !type_is_float(form->types[0]) &&
            !type_is_float(form->types[1]));
}

static void on_step(Observer *observer, Warp *warp, const Op *op)
{
    const WarpNotes *notes = notes_of(observer, warp);
    const Instruction *instruction = op->instruction;
    Opcode opcode = instruction->form.opcode;
    State made = {NULL, opcode == OP_LD ? 0 : notes->n_fences + 1};
    if (only_copies(&instruction->form)) {
        made = *state_of(notes, warp, instruction->sources[0]);
    } else if (opcode == OP_WGMMA) {
        check_fence(observer, notes, warp, op);
        check_sources(observer, notes, warp, op, instruction->n_results, instruction->n_sources);
        made = (State){op, warp->product_groups + 1};
    } else {
        check_sources(observer, notes, warp, op, 0,
                      opcode == OP_ST ? SOURCE_DATA : instruction->n_sources);
    }
    for (guint k = 0; k < instruction->n_results; k++)
        *state_of(notes, warp, instruction->results[k]) = made;
}

static void on_access(Observer *observer, Warp *warp, const Access *access)
{
    const WarpNotes *notes = notes_of(observer, warp);
    const Instruction *instruction = access->op->instruction;
    gboolean stores = instruction->form.opcode == OP_ST;
    if (access->region->space != SPACE_LOCAL) {
        if (stores)
            check_sources(observer, notes, warp, access->op, SOURCE_DATA, instruction->n_sources);
        return;
    }
    guint count = stores ? instruction->n_sources - (guint)SOURCE_DATA : instruction->n_results;
    if ((!stores && instruction->form.opcode != OP_LD) || warp->depth > 0)
        return;
    guint32 start = access->region->offset + access->offsets[first_lane(access->lanes)];
    guint size = access->size / count;
    for (guint k = 0; k < count; k++) {
        State *word = &notes->stack[(start + k * size) / WORD];
        if (!stores) {
            *state_of(notes, warp, instruction->results[k]) = *word;
            continue;
        }
        State stored = *state_of(notes, warp, instruction->sources[SOURCE_DATA + k]);
        /* Unnamed memory holds the arguments of one call after another. */
        if (is_in_flight(notes, *word) && stored.product == NULL && access->region->name != NULL)
            report_use(observer, warp, access->op, *word, ACCESS_WRITE);
        for (guint i = 0; i < (size + WORD - 1) / WORD; i++)
            word[i] = stored;
    }
}

static void on_declared(Observer *observer, Warp *warp, const Region *region)
{
    if (warp->depth == 0)
        memset(&notes_of(observer, warp)->stack[region->offset / WORD], 0,
               region->bytes / WORD * sizeof(State));
}

static void on_group(Observer *observer, Warp *warp, const Op *op)
{
    WarpNotes *notes = notes_of(observer, warp);
    Opcode opcode = op->instruction->form.opcode;
    notes->n_fences += opcode == OP_WGMMA_FENCE;
    guint64 kept =
        opcode == OP_WGMMA_WAIT ? source_get(warp, op, 0, first_lane(warp->mask)) : G_MAXUINT64;
    if (kept < warp->product_groups)
        notes->n_awaited = MAX(notes->n_awaited, warp->product_groups - kept);
}

static void on_block_started(Observer *observer, Block *block)
{
    const Run *run = block->worker->run;
    gsize n_registers = run->code->register_bytes / REGISTER_BYTES;
    for (guint w = 0; w < run->n_warps; w++) {
        WarpNotes *notes = notes_of(observer, &block->warps[w]);
        g_free(notes->registers);
        State *states = g_new0(State, n_registers + run->code->frame_bytes / WORD + 1);
        *notes = (WarpNotes){states, states + n_registers};
    }
    block->is_stepped = TRUE;
}

static void block_notes_free(gpointer notes)
{
    for (guint w = 0; w < WARP_SIZE; w++)
        g_free(((BlockNotes *)notes)->warps[w].registers);
    g_free(notes);
}

static void accumulator_observer_free(Observer *observer)
{
    g_ptr_array_unref(((AccumulatorObserver *)observer)->blocks);
    g_free(observer);
}

void add_accumulator_observer(Run *run, guint worker, Report *report)
{
    if (!code_has_opcode(run->code, OP_WGMMA))
        return;
    AccumulatorObserver self = {{.block_started = on_block_started,
                                 .step = on_step,
                                 .access = on_access,
                                 .declared = on_declared,
                                 .group = on_group,
                                 .free = accumulator_observer_free},
                                report,
                                g_ptr_array_new_with_free_func(block_notes_free)};
    g_ptr_array_add(run->observers[worker], g_memdup2(&self, sizeof self));
}

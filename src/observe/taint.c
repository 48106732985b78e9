#include "observe/taint.h"

#include "sim/eval.h"

enum { MAX_ORIGINS = 1 << 20 };

/* An Origin's index, plus one; 0 for a good value. */
typedef guint32 Mark;

/* In a Mark: the value may be a struct's padding, and has only been copied. That is no mistake. */
#define MARK_PADDING (1u << 29)

/* Only some of its bytes were written. Code that extracts bytes may be using only those. */
#define MARK_PARTIAL (1u << 30)

/* A cast has saturated. If the code tests or limits the result, that is no mistake. */
#define MARK_SATURATED (1u << 31)

#define MARK_FLAGS (MARK_PADDING | MARK_PARTIAL | MARK_SATURATED)

typedef struct {
    guint32 lanes;
    Mark marks[WARP_SIZE];
} Marks;

/* A lane that took a branch on an undefined value. It has no side effects until the paths join. */
typedef struct {
    Mark mark;
    const Op *join;
} TaintedBranch;

struct Taint {
    Block *block;
    const KernelCode *code;
    Report *report;
    GArray *origins;
    /* For each warp: NULL, or one Marks for each register that can change. */
    Marks *registers[WARP_SIZE];
    GHashTable *bytes;               /* a byte of shared or local memory -> its Mark */
    TaintedBranch *tainted_branches; /* for each thread; NULL until there is one */
};

Taint *taint_new(Block *block, Report *report)
{
    Taint *taint = g_new(Taint, 1);
    *taint =
        (Taint){block, block->worker->run->code, report, g_array_new(FALSE, FALSE, sizeof(Origin)),
                .bytes = g_hash_table_new(NULL, NULL)};
    block->is_stepped = TRUE;
    return taint;
}

void taint_free(Taint *taint)
{
    for (guint w = 0; w < WARP_SIZE; w++)
        g_free(taint->registers[w]);
    g_free(taint->tainted_branches);
    g_array_unref(taint->origins);
    g_hash_table_unref(taint->bytes);
    g_free(taint);
}

static const Origin *origin_of(const Taint *taint, Mark mark)
{
    return &g_array_index(taint->origins, Origin, (mark & ~MARK_FLAGS) - 1);
}

static void report_mark(Taint *taint, Mark mark)
{
    origin_report(taint->report, taint->block, origin_of(taint, mark));
}

static Marks *marks_of(const Taint *taint, const Warp *warp, ValueId id)
{
    const Value *value = code_value(taint->code, id);
    if (taint->registers[warp->index] == NULL || id == NO_VALUE ||
        value->offset < taint->code->state_start)
        return NULL;
    return &taint->registers[warp->index]
                            [(value->offset - taint->code->state_start) / REGISTER_BYTES];
}

static guint32 tainted_lanes(const Taint *taint, const Warp *warp, ValueId id)
{
    const Marks *marks = marks_of(taint, warp, id);
    return marks != NULL ? marks->lanes : 0;
}

static Mark mark_at(const Taint *taint, const Warp *warp, ValueId id, guint lane)
{
    return tainted_lanes(taint, warp, id) >> lane & 1 ? marks_of(taint, warp, id)->marks[lane] : 0;
}

static void set_mark(Taint *taint, const Warp *warp, ValueId id, guint lane, Mark mark)
{
    const KernelCode *code = taint->code;
    if (taint->registers[warp->index] == NULL && mark != 0)
        taint->registers[warp->index] =
            g_new0(Marks, (code->register_bytes - code->state_start) / REGISTER_BYTES);
    Marks *marks = marks_of(taint, warp, id);
    if (marks == NULL)
        return;
    marks->lanes = (marks->lanes & ~(1u << lane)) | (guint32)(mark != 0) << lane;
    marks->marks[lane] = mark;
}

void taint_register(Taint *taint, const Warp *warp, ValueId id, guint lane, Origin origin)
{
    if (taint->origins->len < MAX_ORIGINS)
        g_array_append_val(taint->origins, origin);
    set_mark(taint, warp, id, lane,
             taint->origins->len | (origin.may_be_padding ? MARK_PADDING : 0) |
                 (origin.is_partial ? MARK_PADDING | MARK_PARTIAL : 0) |
                 (origin.kind == ORIGIN_CAST ? MARK_SATURATED : 0));
}

static void report_source(Taint *taint, const Warp *warp, ValueId id)
{
    FOR_LANES_IN (lane, tainted_lanes(taint, warp, id) & warp->mask)
        report_mark(taint, mark_at(taint, warp, id, lane));
}

/* Whether the result depends on every bit of each source. */
static gboolean uses_whole_values(const Form *form)
{
    Opcode opcode = form->opcode;
    if (type_of_half(form->types[0]) != form->types[0])
        return FALSE;
    if (opcode == OP_CVT)
        return type_is_float(form->types[0]) || type_is_float(form->types[1]);
    return type_is_float(form->types[0]) || opcode == OP_ADD || opcode == OP_SUB ||
           opcode == OP_MUL || opcode == OP_MAD || opcode == OP_MIN || opcode == OP_MAX ||
           opcode == OP_SETP || opcode_class(opcode) == CLASS_DIVISION;
}

/* The mark that the result gets from a source with `mark`. */
static Mark mark_after(const Form *form, Mark mark)
{
    Opcode opcode = form->opcode;
    if (opcode == OP_MOV || opcode == OP_CHECK_SET)
        return mark;
    if (mark & MARK_SATURATED)
        return opcode == OP_MIN || opcode == OP_MAX || opcode == OP_SETP || opcode == OP_SET ? 0
                                                                                             : mark;
    if (mark & MARK_PARTIAL)
        return opcode == OP_SELP ? mark : uses_whole_values(form) ? mark & ~MARK_FLAGS : 0;
    return opcode == OP_CVT ? mark : mark & ~MARK_PADDING;
}

/* The oldest of its sources' marks. A selection passes on only the value that it chooses. */
static Mark mark_of_result(const Taint *taint, const Warp *warp, const Op *op, guint lane)
{
    const Instruction *instruction = op->instruction;
    guint ignored =
        instruction->form.opcode == OP_SELP ? (guint)source_get(warp, op, 2, lane) : G_MAXUINT;
    /* CUB computes an exclusive sum as the inclusive sum minus the thread's own value, so that
     * value cancels. */
    if (instruction->form.opcode == OP_SUB && !type_is_float(instruction->form.types[0]) &&
        !instruction->is_learners &&
        mark_at(taint, warp, instruction->sources[0], lane) ==
            mark_at(taint, warp, instruction->sources[1], lane))
        return 0;
    Mark oldest = 0;
    for (guint k = 0; k < instruction->n_sources; k++) {
        Mark mark = k != ignored ? mark_after(&instruction->form,
                                              mark_at(taint, warp, instruction->sources[k], lane))
                                 : 0;
        if (mark != 0 && (oldest == 0 || mark < oldest))
            oldest = mark;
    }
    return oldest;
}

/* Where the paths of a branch join. Returns NULL if they have a side effect or a loop before that.
 * Under -G, even `a > b ? a : b` is such a branch. */
static const Op *join_without_effects(const Op *branch)
{
    const Op *join = branch + 1;
    for (const Op *op = branch; op < join; op++) {
        Opcode opcode = op->instruction->form.opcode;
        if (opcode == OP_BRA && MIN(op->taken, op->other) > op)
            join = MAX(join, MAX(op->taken, op->other));
        else if (opcode != OP_LD && opcode != OP_DECLARE && opcode != OP_SUBSCRIPT &&
                 !opcode_only_computes(opcode))
            return NULL;
    }
    return join;
}

static void mark_results(Taint *taint, const Warp *warp, const Op *op, guint lane, Mark mark)
{
    for (guint k = 0; k < op->instruction->n_results; k++)
        set_mark(taint, warp, op->instruction->results[k], lane, mark);
}

/* After a branch on an undefined value, everything that either path sets is undefined, whichever
 * path the lane takes. */
static void step_branch(Taint *taint, const Warp *warp, const Op *branch)
{
    ValueId condition = branch->instruction->sources[0];
    guint32 lanes = tainted_lanes(taint, warp, condition) & warp->mask;
    const Op *join = lanes != 0 ? join_without_effects(branch) : NULL;
    if (join == NULL) {
        report_source(taint, warp, condition);
        return;
    }
    if (taint->tainted_branches == NULL)
        taint->tainted_branches = g_new0(TaintedBranch, (gsize)warp->run->n_warps * WARP_SIZE);
    FOR_LANES_IN (lane, lanes) {
        TaintedBranch *tainted = &taint->tainted_branches[warp_thread(warp, lane)];
        if (tainted->join == NULL || tainted->join < join)
            *tainted = (TaintedBranch){mark_at(taint, warp, condition, lane), join};
        for (const Op *op = branch + 1; op < join; op++)
            mark_results(taint, warp, op, lane, tainted->mark);
    }
}

static void follow_tainted_branches(Taint *taint, const Warp *warp, const Op *op)
{
    FOR_LANES_IN (lane, taint->tainted_branches != NULL ? warp->mask : 0) {
        TaintedBranch *tainted = &taint->tainted_branches[warp_thread(warp, lane)];
        if (tainted->join != NULL && op < tainted->join)
            mark_results(taint, warp, op, lane, tainted->mark);
        else
            tainted->join = NULL;
    }
}

/* The number of leading sources that have an effect other than on the result, such as an
 * address. */
static guint count_decisive_sources(const Instruction *instruction)
{
    Opcode opcode = instruction->form.opcode;
    if (opcode == OP_ST)
        return SOURCE_DATA;
    return opcode_only_computes(opcode) || opcode_class(opcode) == CLASS_MATRIX
               ? 0
               : instruction->n_sources;
}

/* Each accumulator of a wgmma depends only on its own old value, and only if it is added. */
static void step_product(Taint *taint, const Warp *warp, const Op *op)
{
    const Instruction *instruction = op->instruction;
    gboolean adds = FALSE;
    for (guint k = instruction->n_results; k < instruction->n_sources; k++) {
        report_source(taint, warp, instruction->sources[k]);
        if (code_value(taint->code, instruction->sources[k])->width == WIDTH_PREDICATE)
            adds = source_get(warp, op, k, first_lane(warp->mask)) != 0;
    }
    for (guint k = 0; k < instruction->n_results; k++) {
        ValueId old = instruction->sources[k], new = instruction->results[k];
        FOR_LANES_IN (lane, (tainted_lanes(taint, warp, old) | tainted_lanes(taint, warp, new)) &
                                warp->mask)
            set_mark(taint, warp, new, lane,
                     adds ? mark_at(taint, warp, old, lane) & ~MARK_FLAGS : 0);
    }
}

static void step_values(Taint *taint, const Warp *warp, const Op *op)
{
    const Instruction *instruction = op->instruction;
    Opcode opcode = instruction->form.opcode;
    if (opcode == OP_WGMMA) {
        step_product(taint, warp, op);
        return;
    }
    guint n_decisive = count_decisive_sources(instruction);
    guint32 lanes = 0;
    for (guint k = 0; k < instruction->n_sources; k++) {
        if (k < n_decisive)
            report_source(taint, warp, instruction->sources[k]);
        else
            lanes |= tainted_lanes(taint, warp, instruction->sources[k]) & warp->mask;
    }
    if (opcode_class(opcode) == CLASS_DIVISION && !type_is_float(instruction->form.types[0]))
        report_source(taint, warp, instruction->sources[1]);

    Mark marks[WARP_SIZE];
    FOR_LANES_IN (lane, lanes)
        marks[lane] = mark_of_result(taint, warp, op, lane);
    for (guint k = 0; k < instruction->n_results; k++) {
        Marks *result = marks_of(taint, warp, instruction->results[k]);
        result->lanes &= ~warp->mask;
        FOR_LANES_IN (lane, lanes)
            set_mark(taint, warp, instruction->results[k], lane, marks[lane]);
    }
}

void taint_step(Taint *taint, const Warp *warp, const Op *op)
{
    Opcode opcode = op->instruction->form.opcode;
    if (taint->registers[warp->index] == NULL)
        return;
    gboolean chooses = opcode == OP_BRA && op->instruction->n_sources > 0;
    if (!chooses && opcode_class(opcode) != CLASS_COLLECTIVE)
        step_values(taint, warp, op);
    follow_tainted_branches(taint, warp, op);
    if (chooses)
        step_branch(taint, warp, op);
}

static void store_marks(Taint *taint, const Warp *warp, const Access *access, guint lane)
{
    const Instruction *instruction = access->op->instruction;
    gboolean is_plain = instruction->form.opcode == OP_ST;
    guint n_parts = is_plain ? instruction->n_sources - (guint)SOURCE_DATA : 1,
          size = access->size / n_parts;
    guint8 *at = access_bytes(access, lane);
    Mark first = 0;
    guint n_marked = 0;
    for (guint k = 0; k < n_parts; k++) {
        Mark mark = is_plain ? mark_at(taint, warp, instruction->sources[SOURCE_DATA + k], lane)
                    : instruction->form.opcode == OP_WMMA_STORE
                        ? mark_of_result(taint, warp, access->op, lane)
                        : 0;
        if ((mark & MARK_PARTIAL) && origin_of(taint, mark)->size != size)
            mark = 0;
        first = first != 0 ? first : mark;
        n_marked += mark != 0 && !(mark & MARK_PADDING);
        for (guint i = 0; access->region->space != SPACE_GLOBAL && i < size; i++, at++) {
            if (mark != 0)
                g_hash_table_insert(taint->bytes, at, GUINT_TO_POINTER(mark));
            else if (g_hash_table_size(taint->bytes) > 0)
                g_hash_table_remove(taint->bytes, at);
        }
    }
    /* Part of a vector may be a struct's padding. */
    if (n_marked == n_parts && (access->region->space == SPACE_GLOBAL ||
                                (access->region->space == SPACE_SHARED &&
                                 origin_of(taint, first)->kind == ORIGIN_SHUFFLE)))
        report_mark(taint, first);
}

static void load_marks(Taint *taint, const Warp *warp, const Access *access, guint lane)
{
    const Instruction *instruction = access->op->instruction;
    gboolean is_plain = instruction->form.opcode == OP_LD;
    guint n_parts = is_plain ? instruction->n_results : 1, size = access->size / n_parts;
    for (guint k = 0; k < n_parts; k++) {
        Mark mark = GPOINTER_TO_UINT(
            g_hash_table_lookup(taint->bytes, access_bytes(access, lane) + (gsize)k * size));
        if ((mark & MARK_PARTIAL) && (!is_plain || origin_of(taint, mark)->size != size))
            continue;
        if (mark != 0 && is_plain)
            set_mark(taint, warp, instruction->results[k], lane, mark);
        else if (mark != 0)
            report_mark(taint, mark);
    }
}

void taint_access(Taint *taint, const Warp *warp, const Access *access)
{
    FOR_LANES_IN (lane, access->lanes) {
        if (access->kind == ACCESS_WRITE)
            store_marks(taint, warp, access, lane);
        else if (access->region->space != SPACE_GLOBAL && g_hash_table_size(taint->bytes) > 0)
            load_marks(taint, warp, access, lane);
    }
}

void taint_collective(Taint *taint, const Warp *warp, const Collective *collective)
{
    Mark given[WARP_SIZE] = {0}, any = 0;
    if (collective->opcode == OP_SYNCWARP)
        return;
    FOR_LANES_IN (lane, collective->lanes) {
        given[lane] = mark_at(taint, warp, collective->ops[lane]->instruction->sources[0], lane);
        any = any != 0 ? any : given[lane];
    }
    FOR_LANES_IN (lane, collective->lanes) {
        const Op *op = collective->ops[lane];
        const Instruction *instruction = op->instruction;
        Mark mark = collective->opcode == OP_SHFL ? given[collective->from[lane]]
                    : collective->opcode == OP_REDUX && collective->masks[lane] == ALL_LANES
                        ? any
                        : given[lane];
        for (guint k = 0; k < instruction->n_results; k++)
            set_mark(taint, warp, instruction->results[k], lane, k == 0 ? mark : 0);
        if (collective->without_source >> lane & 1)
            taint_register(taint, warp, instruction->results[0], lane,
                           (Origin){ORIGIN_SHUFFLE, op, warp_thread(warp, lane),
                                    .mask = collective->masks[lane],
                                    .from_lane = collective->from[lane]});
    }
}

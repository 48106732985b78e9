/* A backward slice from the jumps that leave the loops, over values, branches and memory. */
#include "sim/exit-slice.h"

#include "sim/waits.h"

#define ALL_REGIONS G_MAXUINT64

enum { ALL_BITS = 64 };
/* In instructions; finding what a branch controls takes quadratic time. */
enum { LONGEST_LOOP = 20000 };

struct PointsTo {
    RegionSet *values;                 /* for each value, the regions that it may point into */
    RegionSet global, written, polled; /* `polled`: by a volatile load or an atomic */
    const Run *run;
};

static RegionSet region_bit(guint64 index)
{
    return (RegionSet)1 << index % 64;
}

static RegionSet regions_at(const Run *run, guint64 address)
{
    guint n_shared = run->code->shared->len;
    guint64 shared = shared_variable_at(address <= G_MAXUINT32 ? SHARED_BASE + address : address);
    const Region *array = run_find_array(run, address);
    return shared < n_shared ? region_bit(shared)
           : address_tag(address) == ADDRESS_LOCAL
               ? region_bit(n_shared + local_variable_at(address))
           : array != NULL ? region_bit(array->index)
                           : 0;
}

static gboolean follow_pointers(PointsTo *points_to, const GArray *instructions)
{
    gboolean changed = FALSE;
    for (guint at = 0; at < instructions->len; at++) {
        const Instruction *instruction = &g_array_index(instructions, Instruction, at);
        RegionSet sources = 0;
        for (guint k = 0; k < instruction->n_sources; k++)
            sources |= points_to->values[instruction->sources[k]];
        for (guint k = 0; k < instruction->n_results; k++) {
            ValueId id = instruction->results[k];
            Width width = code_value(points_to->run->code, id)->width;
            RegionSet added = width == WIDTH_PREDICATE                         ? 0
                              : opcode_only_computes(instruction->form.opcode) ? sources
                              : width == WIDTH_64                              ? ALL_REGIONS
                                                                               : 0;
            changed |= (added & ~points_to->values[id]) != 0;
            points_to->values[id] |= added;
        }
    }
    return changed;
}

static RegionSet reach_of(const PointsTo *points_to, const Instruction *access)
{
    if (points_to == NULL || !opcode_is_access(access->form.opcode))
        return ALL_REGIONS;
    RegionSet set = points_to->values[access->sources[SOURCE_BASE]] |
                    points_to->values[access->sources[SOURCE_INDEX]] |
                    regions_at(points_to->run, (guint64)access->offset);
    return set != 0 ? set : ALL_REGIONS;
}

/* Whether the opcode writes memory without being a store or an atomic. */
static gboolean writes_unseen(Opcode opcode)
{
    OpcodeClass class = opcode_class(opcode);
    return class == CLASS_COPY || class == CLASS_MBARRIER || class == CLASS_HEAP ||
           class == CLASS_RUNTIME || opcode == OP_WMMA_STORE || opcode == OP_STMATRIX;
}

static gboolean writes_by_access(Opcode opcode)
{
    return opcode_is_access(opcode) && opcode != OP_LD;
}

PointsTo *points_to_new(const Run *run)
{
    const KernelCode *code = run->code;
    PointsTo *points_to = g_new(PointsTo, 1);
    *points_to = (PointsTo){g_new0(RegionSet, code->values->len), code->uses_heap ? ALL_REGIONS : 0,
                            .run = run};
    for (guint i = 0; i < run->regions->len; i++)
        points_to->global |=
            ((const Region *)run->regions->pdata[i])->space == SPACE_GLOBAL ? region_bit(i) : 0;
    for (ValueId id = 1; id < code->values->len; id++) {
        const Value *value = code_value(code, id);
        if (value->kind == VALUE_ARGUMENT)
            points_to->values[id] = ALL_REGIONS;
        else if (value->kind == VALUE_CONSTANT || value->kind == VALUE_PARAMETER ||
                 value->kind == VALUE_ADDRESS)
            points_to->values[id] = regions_at(run, run_fixed_bits(run, value));
    }
    follow_pointers(points_to, code->prologue);
    while (follow_pointers(points_to, code->instructions)) {
    }
    for (guint at = 0; at < code->instructions->len; at++) {
        const Instruction *instruction = code_instruction(code, at);
        Opcode opcode = instruction->form.opcode;
        if (writes_by_access(opcode) || writes_unseen(opcode))
            points_to->written |= reach_of(points_to, instruction);
        if (opcode_is_access(opcode) && instruction->n_results > 0 &&
            instruction->strength != STRENGTH_PLAIN)
            points_to->polled |= reach_of(points_to, instruction);
    }
    return points_to;
}

void points_to_free(PointsTo *points_to)
{
    g_free(points_to->values);
    g_free(points_to);
}

typedef struct {
    const KernelCode *code;
    const PointsTo *points_to;
    ExitSlice *exit_slice;
    LoopRange *controlled; /* for each branch: the instructions that it may skip or repeat */
    RegionSet read;
    gboolean
        needs_collectives; /* a lane gets a value from others, which may be at other instructions */
    gboolean has_unseen_writer, has_given_up, changed;
} Slicer;

static void need(Slicer *slicer, ValueId id, guint bits)
{
    const Value *value = code_value(slicer->code, id);
    guint8 *known = &slicer->exit_slice->bits[id];
    if (*known >= bits || id == NO_VALUE)
        return;
    if (*known == 0 && value->kind == VALUE_REGISTER && !value->is_scratch)
        g_array_append_val(slicer->exit_slice->registers, id);
    *known = (guint8)bits;
    slicer->changed = TRUE;
}

/* A narrow counter is held in a wider register, whose upper bits take far longer to repeat. */
static guint bits_of_sources(const Slicer *slicer, const Instruction *instruction)
{
    const Form *form = &instruction->form;
    if (instruction->n_results != 1 || type_is_float(form->types[0]) || form_has(form, MOD_SAT))
        return ALL_BITS;
    guint wanted = slicer->exit_slice->bits[instruction->results[0]];
    switch (form->opcode) {
    case OP_MOV:
    case OP_ADD:
    case OP_SUB:
        return wanted;
    case OP_AND: {
        const Value *mask = code_value(slicer->code, instruction->sources[1]);
        return mask->kind == VALUE_CONSTANT ? MIN(wanted, g_bit_storage(mask->bits)) : wanted;
    }
    case OP_CVT:
        return type_is_float(form->types[1]) ? ALL_BITS : MIN(wanted, type_bits(form->types[1]));
    case OP_SETP:
        return type_bits(form->types[0]);
    default:
        return ALL_BITS;
    }
}

static void give_role(Slicer *slicer, guint32 at, guint role)
{
    slicer->changed |= (role & ~slicer->exit_slice->roles[at]) != 0;
    slicer->exit_slice->roles[at] |= role;
}

/* The instructions from the branch to where its paths join, extended to cover any loop that they
 * overlap. */
static LoopRange find_controlled(const KernelCode *code, LoopRange loop, guint32 branch)
{
    LoopRange range = {branch, branch + 1};
    for (guint32 low = branch, high = branch; high < range.last || low > range.first;) {
        const Instruction *jump = code_instruction(code, high < range.last ? high++ : --low);
        for (guint k = 0; k < jump->n_targets && jump != code_instruction(code, loop.last); k++) {
            guint32 target = jump->targets[k];
            if (target >= loop.first && target <= loop.last)
                range = (LoopRange){MIN(range.first, target), MAX(range.last, target)};
        }
    }
    return range;
}

/* Gives an instruction its initial roles. A round of the block may end wherever lanes wait, so it
 * also matters whether those instructions run. */
static void seed(Slicer *slicer, LoopRange loop, guint32 at)
{
    const Instruction *instruction = code_instruction(slicer->code, at);
    Opcode opcode = instruction->form.opcode;
    give_role(slicer, at, ROLE_IN_LOOP | (at == loop.last ? ROLE_ENDS_ITERATION : 0));
    if (instruction->n_targets > 1)
        slicer->controlled[at] = find_controlled(slicer->code, loop, at);
    for (guint k = 0; k < instruction->n_targets; k++)
        if (instruction->targets[k] < loop.first || instruction->targets[k] > loop.last)
            give_role(slicer, at, ROLE_DECIDES);
    if (opcode_effect(opcode) == EFFECT_WAITS || instruction->polls || opcode == OP_TRAP ||
        opcode == OP_ASSERT)
        give_role(slicer, at, ROLE_RUNS);
    slicer->has_given_up |= opcode == OP_CALL;
    slicer->has_unseen_writer |= writes_unseen(opcode);
}

static gboolean controls_exit_slice(const Slicer *slicer, guint32 branch)
{
    for (guint32 at = slicer->controlled[branch].first; at < slicer->controlled[branch].last; at++)
        if (slicer->exit_slice->roles[at] & ROLE_RUNS)
            return TRUE;
    return FALSE;
}

/* Whether the comparison always has the same result, as `i >= 0` has for an unsigned i. */
static gboolean is_constant_test(const KernelCode *code, const Instruction *test)
{
    Modifier relation = form_pick(&test->form, MOD_EQ, MOD_UNORDERED);
    if (test->form.opcode != OP_SETP || test->n_sources != 2 ||
        type_is_signed(test->form.types[0]) || type_is_float(test->form.types[0]))
        return FALSE;
    const Value *bound = code_value(code, test->sources[1]);
    return bound->kind == VALUE_CONSTANT && bound->bits == 0 &&
           (relation == MOD_GE || relation == MOD_HS || relation == MOD_LT || relation == MOD_LO);
}

static void follow_result(Slicer *slicer, guint32 at)
{
    const Instruction *instruction = code_instruction(slicer->code, at);
    Opcode opcode = instruction->form.opcode;
    give_role(slicer, at, is_constant_test(slicer->code, instruction) ? ROLE_RUNS : ROLE_DECIDES);
    if (opcode_is_access(opcode)) {
        give_role(slicer, at, ROLE_READS);
        slicer->read |= reach_of(slicer->points_to, instruction);
        slicer->exit_slice->reads_flags |= instruction->strength != STRENGTH_PLAIN;
    } else if (opcode_class(opcode) == CLASS_COLLECTIVE || opcode == OP_BAR_RED) {
        slicer->needs_collectives = TRUE;
    } else if (!opcode_only_computes(opcode) && opcode != OP_ACTIVEMASK) {
        slicer->has_given_up = TRUE;
    }
}

static void follow_write(Slicer *slicer, guint32 at)
{
    const Instruction *access = code_instruction(slicer->code, at);
    const PointsTo *points_to = slicer->points_to;
    RegionSet reach = reach_of(points_to, access);
    if (reach & slicer->read) {
        give_role(slicer, at, ROLE_RUNS | ROLE_MAY_WRITE);
        need(slicer, access->sources[SOURCE_BASE], ALL_BITS);
        need(slicer, access->sources[SOURCE_INDEX], ALL_BITS);
    }
    if (points_to == NULL || points_to->run->n_blocks == 1)
        return;
    /* A stuck block no longer runs, so a write that other blocks may be waiting for must be part of
     * the slice. */
    if ((slicer->read & points_to->global) && access->strength != STRENGTH_PLAIN &&
        (reach & points_to->global & points_to->polled) &&
        (slicer->exit_slice->reads_flags || (slicer->read & points_to->written)))
        give_role(slicer, at, ROLE_DECIDES | ROLE_SIGNALS);
}

static void follow(Slicer *slicer, guint32 at)
{
    const Instruction *instruction = code_instruction(slicer->code, at);
    Opcode opcode = instruction->form.opcode;
    const guint8 *role = &slicer->exit_slice->roles[at];
    for (guint k = 0; k < instruction->n_results; k++)
        if (slicer->exit_slice->bits[instruction->results[k]] != 0)
            follow_result(slicer, at);
    if (writes_by_access(opcode))
        follow_write(slicer, at);
    if ((instruction->n_targets > 1 && !(*role & ROLE_DECIDES) &&
         controls_exit_slice(slicer, at)) ||
        (slicer->needs_collectives &&
         (opcode_class(opcode) == CLASS_COLLECTIVE || opcode == OP_BAR_RED)))
        give_role(slicer, at, ROLE_DECIDES);
    if (!(*role & ROLE_DECIDES))
        return;
    give_role(slicer, at, ROLE_RUNS);
    for (guint k = 0; k < instruction->n_sources; k++)
        need(slicer, instruction->sources[k], bits_of_sources(slicer, instruction));
}

ExitSlice *exit_slice_find(const KernelCode *code, const PointsTo *points_to, const GArray *loops,
                           const GArray *writers)
{
    guint n_instructions = code->instructions->len;
    g_autoptr(ExitSlice) exit_slice = g_new(ExitSlice, 1);
    *exit_slice = (ExitSlice){g_new0(guint8, n_instructions), g_new0(guint8, code->values->len),
                              g_array_new(FALSE, FALSE, sizeof(ValueId))};
    g_autofree LoopRange *controlled = g_new0(LoopRange, n_instructions);
    Slicer slicer = {code, points_to, exit_slice, controlled};
    for (guint i = 0; i < loops->len; i++) {
        LoopRange loop = g_array_index(loops, LoopRange, i);
        if (loop.last - loop.first > LONGEST_LOOP)
            return NULL;
        for (guint32 at = loop.first; at <= loop.last; at++)
            seed(&slicer, loop, at);
    }
    for (guint i = 0; writers != NULL && i < writers->len; i++)
        give_role(&slicer, g_array_index(writers, guint32, i), ROLE_DECIDES);
    while (slicer.changed && !slicer.has_given_up) {
        slicer.changed = FALSE;
        for (guint i = 0; i < loops->len; i++) {
            LoopRange loop = g_array_index(loops, LoopRange, i);
            for (guint32 at = loop.last + 1; at-- > loop.first;)
                follow(&slicer, at);
        }
    }
    if (slicer.has_given_up || (slicer.has_unseen_writer && slicer.read != 0))
        return NULL;
    exit_slice->depends_on_others =
        points_to == NULL || (slicer.read & points_to->global & points_to->written) != 0;
    return g_steal_pointer(&exit_slice);
}

void exit_slice_free(ExitSlice *exit_slice)
{
    g_free(exit_slice->roles);
    g_free(exit_slice->bits);
    g_array_unref(exit_slice->registers);
    g_free(exit_slice);
}

gboolean code_may_poll(const KernelCode *code)
{
    if (code_waits_only_in_cluster(code))
        return FALSE;
    g_autoptr(GArray) loops = g_array_new(FALSE, FALSE, sizeof(LoopRange));
    g_array_set_size(loops, 1);
    for (guint32 at = 0; at < code->instructions->len; at++) {
        const Instruction *jump = code_instruction(code, at);
        if (!jump->polls)
            continue;
        g_array_index(loops, LoopRange, 0) = (LoopRange){jump_first_target(jump), at};
        g_autoptr(ExitSlice) exit_slice = exit_slice_find(code, NULL, loops, NULL);
        if (exit_slice == NULL || exit_slice->reads_flags)
            return TRUE;
    }
    return FALSE;
}

/* Turns the simulator's faults into findings. */
#include "observe/naming.h"
#include "observe/observers.h"

typedef struct {
    Observer observer;
    Report *report;
    gboolean checks;
} FaultObserver;

static Advice overrun_advice(const Warp *warp, const Fault *fault, const Spot *spot)
{
    const Region *region = fault->region;
    const Run *run = warp->run;
    gint64 index = spot_index(spot), n_elements = spot_elements(spot);
    gboolean is_own = (guint64)index == warp->block->index * run->n_threads +
                                            warp_thread(warp, first_lane(fault->lanes));
    gboolean is_shared = region->space == SPACE_SHARED, is_global = region->space == SPACE_GLOBAL;
    if (index > G_MAXINT32 && index <= G_MAXUINT32)
        return ADVICE_UNSIGNED_WRAPS;
    if (index < 0)
        return spot->shape.rank > 1 ? ADVICE_NEGATIVE_FLAT_INDEX : ADVICE_NEGATIVE_INDEX;
    if (is_shared && region->variable->is_dynamic)
        return ADVICE_DYNAMIC_SHARED_SIZE;
    if (index < n_elements)
        return ADVICE_WIDE_ACCESS_TAIL;
    if (is_shared && warp->block->index != 0 && is_own)
        return ADVICE_INDEX_IN_BLOCK;
    if (is_global && is_own)
        return ADVICE_GUARD_THE_END;
    if (is_shared && (guint64)n_elements < run->n_threads && spot->shape.rank > 1)
        return ADVICE_TILE_TOO_SMALL;
    if (is_global && run->launch->block.y > 1)
        return ADVICE_GUARD_BOTH_EDGES;
    if (index == n_elements && n_elements > 0 && spot->shape.rank < 2)
        return ADVICE_LAST_INDEX;
    return ADVICE_WORK_OUT_INDEX;
}

static void describe_spot(const Warp *warp, const Fault *fault, Finding *finding)
{
    finding->spot = spot_at(warp->run, fault->region, fault->offset, fault->size);
}

static void describe_overrun(const Warp *warp, const Fault *fault, Finding *finding)
{
    describe_spot(warp, fault, finding);
    finding->advice = overrun_advice(warp, fault, &finding->spot);
    finding->advice_details.numbers[0] = finding->advice == ADVICE_TILE_TOO_SMALL
                                             ? warp->run->n_threads
                                             : spot_elements(&finding->spot) - 1;
}

static void describe_misalignment(const Warp *warp, const Fault *fault, Finding *finding)
{
    finding->spot = spot_at(warp->run, fault->region, fault->offset, 1);
    finding->spot.size = fault->size;
    if (opcode_class(fault->op->instruction->form.opcode) == CLASS_MATRIX)
        finding->advice = ADVICE_ALIGN_MATRIX_ROWS;
}

static void describe_stride(const Warp *warp, const Fault *fault, Finding *finding)
{
    gint64 stride = (gint64)fault->amounts[0], unit = (gint64)fault->amounts[1];
    describe_spot(warp, fault, finding);
    finding->details = (Details){{stride}};
    finding->advice_details = (Details){{unit, stride / unit * unit + unit}};
}

/* Adds the details for the faults that need no description of a memory location. */
static void add_details(const Warp *warp, const Fault *fault, Finding *finding)
{
    Details *details = &finding->details;
    switch (fault->kind) {
    case FAULT_NO_SUCH_ADDRESS:
        if (fault->op->instruction->form.opcode == OP_PRINTF)
            finding_set_cause(finding, CAUSE_PRINTF_ARGUMENTS);
        else if (fault->address + G_MAXINT32 <= 2 * (guint64)G_MAXINT32)
            finding_set_cause(finding, CAUSE_NULL_POINTER);
        else if (shared_variable_at(fault->address) == NO_SUCH_BLOCK_WINDOW)
            finding_set_cause(finding, CAUSE_NO_SUCH_RANK);
        details->numbers[0] = finding->cause == CAUSE_NO_SUCH_RANK ? warp->run->cluster_blocks : 0;
        break;
    case FAULT_FREED:
        details->names[0] = g_intern_string(fault->region->name);
        break;
    case FAULT_BAD_FREE:
        if (fault->region != NULL && fault->region->is_freed)
            finding_set_cause(finding, CAUSE_KERNEL_FREES_TWICE);
        break;
    case FAULT_STACK_OVERFLOW:
        finding->spot.space = SPACE_LOCAL;
        *details = (Details){{(gint64)fault->amounts[0], (gint64)fault->amounts[1]}};
        if (fault->amounts[1] != 0)
            finding_set_cause(finding, CAUSE_STACK_FULL);
        break;
    case FAULT_ASSERT:
        details->names[0] = g_intern_string(fault->text);
        break;
    case FAULT_DIFFERENT_BARRIERS:
        finding->second =
            thread_access_of(warp->run, warp->block->index, fault->other_thread, ACCESS_READ);
        if (same_line(finding->place, finding->other))
            finding_set_cause(finding, CAUSE_BARRIER_IN_OTHER_CALL);
        break;
    case FAULT_BARRIER_SKIPPED:
    case FAULT_BARRIER_IN_OTHER_ITERATION:
    case FAULT_MASKS_DIFFER:
        finding->second =
            thread_access_of(warp->run, warp->block->index, fault->other_thread, ACCESS_READ);
        *details = (Details){{(gint64)fault->amounts[0], (gint64)fault->amounts[1]}};
        break;
    case FAULT_NEVER_SET:
        finding->spot = (Spot){g_intern_string(fault->op->instruction->variable), SPACE_LOCAL};
        details->names[0] = finding->spot.name;
        break;
    case FAULT_NOT_IN_OWN_MASK:
        *details = (Details){{first_lane(fault->lanes), fault->mask}};
        break;
    case FAULT_MASK_NEVER_ARRIVES:
    case FAULT_PARTIAL_WARP:
        *details = (Details){{fault->missing, fault->mask}};
        break;
    case FAULT_ENDLESS_LOOP:
        if (fault->polls)
            finding->advice = ADVICE_WRITE_NEVER_COMES;
        break;
    case FAULT_OVER_BUDGET:
        details->numbers[0] = (gint64)warp->run->settings.budget;
        break;
    default:
        break;
    }
}

static void copy_description(const Warp *warp, const Fault *fault, Finding *finding)
{
    finding->details = fault->finding->details;
    finding->second = fault->finding->second;
    if (fault->region != NULL)
        describe_spot(warp, fault, finding);
}

static const struct {
    FindingCause cause;
    enum { ALWAYS, WHEN_CHECKED, ENDS_THREAD } policy;
    void (*describe)(const Warp *warp, const Fault *fault, Finding *finding);
} faults[] = {
    [FAULT_OUT_OF_BOUNDS] = {CAUSE_OVERRUN, ALWAYS, describe_overrun},
    [FAULT_SUBSCRIPT] = {CAUSE_SUBSCRIPT, WHEN_CHECKED, describe_subscript},
    [FAULT_MISALIGNED] = {CAUSE_MISALIGNED_ACCESS, ALWAYS, describe_misalignment},
    [FAULT_MATRIX_START] = {CAUSE_MISALIGNED_MATRIX, ALWAYS, describe_misalignment},
    [FAULT_MATRIX_STRIDE] = {CAUSE_MATRIX_STRIDE, ALWAYS, describe_stride},
    [FAULT_NO_SUCH_ADDRESS] = {CAUSE_WILD_POINTER, ALWAYS, add_details},
    [FAULT_FREED] = {CAUSE_FREED_IN_KERNEL, ALWAYS, add_details},
    [FAULT_READ_ONLY] = {CAUSE_WRITE_TO_CONSTANT, ALWAYS, describe_spot},
    [FAULT_BAD_FREE] = {CAUSE_KERNEL_FREES_OTHER, ALWAYS, add_details},
    [FAULT_BAD_CALL] = {CAUSE_BAD_CALL, ENDS_THREAD, add_details},
    [FAULT_STACK_OVERFLOW] = {CAUSE_STACK_OVERFLOW, ENDS_THREAD, add_details},
    [FAULT_ASSERT] = {CAUSE_FAILED_ASSERT, ENDS_THREAD, add_details},
    [FAULT_TRAP] = {CAUSE_TRAP, ENDS_THREAD, add_details},
    [FAULT_DIVIDE_BY_ZERO] = {CAUSE_ZERO_DIVISOR, WHEN_CHECKED, add_details},
    [FAULT_DIFFERENT_BARRIERS] = {CAUSE_DIFFERENT_BARRIERS, WHEN_CHECKED, add_details},
    [FAULT_BARRIER_SKIPPED] = {CAUSE_BARRIER_SKIPPED, WHEN_CHECKED, add_details},
    [FAULT_BARRIER_IN_OTHER_ITERATION] = {CAUSE_BARRIER_IN_OTHER_ITERATION, WHEN_CHECKED,
                                          add_details},
    [FAULT_MASKS_DIFFER] = {CAUSE_MASKS_DIFFER, WHEN_CHECKED, add_details},
    [FAULT_NEVER_SET] = {CAUSE_UNSET_VARIABLE, WHEN_CHECKED, add_details},
    [FAULT_BARRIER_NEVER_FILLS] = {CAUSE_BARRIER_NEVER_FILLS, ALWAYS, add_details},
    [FAULT_NOT_IN_OWN_MASK] = {CAUSE_NOT_IN_OWN_MASK, WHEN_CHECKED, add_details},
    [FAULT_MASK_NEVER_ARRIVES] = {CAUSE_MASK_NEVER_ARRIVES, ALWAYS, add_details},
    [FAULT_PARTIAL_WARP] = {CAUSE_PARTIAL_WARP, WHEN_CHECKED, add_details},
    [FAULT_ENDLESS_LOOP] = {CAUSE_ENDLESS_LOOP, ALWAYS, add_details},
    [FAULT_OVER_BUDGET] = {CAUSE_OVER_BUDGET, ALWAYS, add_details},
    [FAULT_DESCRIBED] = {.policy = ALWAYS, copy_description},
};

static gboolean tests_memory(const Op *ops, const Op *branch)
{
    for (const Op *op = branch; op-- > ops && op->taken == NULL;)
        if (op->instruction->form.opcode == OP_LD &&
            same_line(op->instruction->place, branch->instruction->place))
            return TRUE;
    return FALSE;
}

/* Finds the last branch on a loaded value that can take a thread past the barrier. It looks in the
 * outermost loop around the barrier, and in the branches around it. If that load is in a race, the
 * race is why the threads disagree. */
static Place find_deciding_test(const Run *run, const Op *barrier)
{
    const Op *end = run->ops + run->code->instructions->len, *last = barrier;
    for (const Op *op = barrier; op < end; op++)
        last = op->taken != NULL && MIN(op->taken, op->other) <= barrier ? op : last;
    for (const Op *op = last + 1; op-- > run->ops;)
        if (op->taken != op->other && MAX(op->taken, op->other) > (op < barrier ? barrier : last) &&
            tests_memory(run->ops, op))
            return op->instruction->place;
    return (Place){0};
}

static void on_fault(Observer *observer, Warp *warp, const Fault *fault)
{
    FaultObserver *self = (FaultObserver *)observer;
    if (faults[fault->kind].policy == WHEN_CHECKED && !self->checks)
        return;
    Mistake mistake = {
        .cause = fault->finding != NULL ? fault->finding->cause : faults[fault->kind].cause,
        .place = fault->op->instruction->place,
        .region = fault->region,
        .ends_thread = fault->ends_thread || faults[fault->kind].policy == ENDS_THREAD,
        .loses_write = fault->access != ACCESS_READ};
    if (cause_kind(mistake.cause) == FINDING_WARNING && !self->checks)
        return;
    if (fault->kind == FAULT_DIFFERENT_BARRIERS)
        mistake.other = fault->other->instruction->place;
    Finding *finding = report_note(self->report, warp->block, warp->index, fault->lanes, mistake);
    if (finding == NULL)
        return;
    if (fault->kind == FAULT_BARRIER_SKIPPED)
        report_latest(self->report)->decided_at = find_deciding_test(warp->run, fault->op);
    finding->first.access = fault->access;
    faults[fault->kind].describe(warp, fault, finding);
}

static void fault_observer_free(Observer *observer)
{
    g_free(observer);
}

Observer *fault_observer_new(Report *report, gboolean checks)
{
    FaultObserver *self = g_new(FaultObserver, 1);
    *self = (FaultObserver){{.fault = on_fault, .free = fault_observer_free}, report, checks};
    return &self->observer;
}

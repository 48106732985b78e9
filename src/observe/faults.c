/* Says what each of the simulator's faults means, in the learner's names. */
#include "observe/naming.h"
#include "observe/observers.h"

typedef struct {
    Observer observer;
    Report *report;
    gboolean checks;
} FaultObserver;

/* What a describer needs; it fills in the finding's words. */
typedef struct {
    const Warp *warp;
    const Fault *fault;
    const char *who; /* "thread 4 of block 3" */
    Finding *finding;
} Scene;

static const char *const access_nouns[] = {"read", "write", "atomic write"};
static const char *const access_verbs[] = {"read", "wrote", "updated"};

static char *overrun_advice(const Scene *scene, const Spot *spot)
{
    const Region *region = scene->fault->region;
    const Run *run = scene->warp->run;
    gboolean is_first_block = scene->warp->block->index == 0;
    guint64 own_index = scene->warp->block->index * run->n_threads +
                        warp_thread(scene->warp, first_lane(scene->fault->lanes));
    if (spot->index > G_MAXINT32 && spot->index <= G_MAXUINT32)
        return g_strdup("An unsigned number wraps round where it would go below zero, and "
                        "threadIdx and blockIdx are unsigned. Use an int, and test it first.");
    if (spot->index < 0 && spot->rank > 1)
        return g_strdup_printf("As a flat index, that is %" G_GINT64_FORMAT
                               ". Test the row and the column before using them.",
                               spot->index);
    if (spot->index < 0)
        return g_strdup("The first element has nothing before it: test the index before using it.");
    if (region->space == SPACE_SHARED && region->variable->is_dynamic)
        return g_strdup_printf("Its size is the launch's third number, in bytes, which is %u here.",
                               region->bytes);
    if (spot->index < spot->n_elements)
        return g_strdup("A wide access takes several elements at once. Handle those that are left "
                        "over one at a time.");
    if (region->space == SPACE_SHARED && !is_first_block && (guint64)spot->index == own_index)
        return g_strdup("Each block has its own shared memory: index it with threadIdx, not with "
                        "the index in the grid.");
    if (region->space == SPACE_GLOBAL && (guint64)spot->index == own_index)
        return g_strdup("Threads past the end of the data must do nothing.");
    if (region->space == SPACE_SHARED && (guint64)spot->n_elements < run->n_threads &&
        spot->rank > 1)
        return g_strdup_printf("A block has %u threads, which is more than the tile has elements.",
                               run->n_threads);
    if (region->space == SPACE_GLOBAL && run->launch->block.y > 1)
        return g_strdup("Threads past either edge must do nothing: test both the row and the "
                        "column. The flat index is row * width + column.");
    if (spot->index == spot->n_elements && spot->n_elements > 0 && spot->rank < 2)
        return g_strdup_printf("The last element has the index %" G_GINT64_FORMAT
                               ". Check the bound, and how the index is worked out.",
                               spot->n_elements - 1);
    return g_strdup(
        "Work out this thread's index by hand, and check it against the sizes that bound it.");
}

static void describe_overrun(const Scene *scene)
{
    const Fault *fault = scene->fault;
    g_auto(Spot) spot = name_spot(scene->warp->run, fault->region, fault->offset, fault->size);
    Finding *finding = scene->finding;
    finding_point_at(finding, &spot);
    finding->title = g_strconcat("out-of-bounds ", access_nouns[fault->access], NULL);
    finding->message =
        g_strdup_printf("%s %s %s, but %s has %s", scene->who, access_verbs[fault->access],
                        spot.element, spot.name, spot.extent);
    finding->advice = overrun_advice(scene, &spot);
}

static void describe_misalignment(const Scene *scene)
{
    const Fault *fault = scene->fault;
    g_auto(Spot) spot = name_spot(scene->warp->run, fault->region, fault->offset, 1);
    Finding *finding = scene->finding;
    finding_point_at(finding, &spot);
    finding->title = g_strconcat("misaligned ", access_nouns[fault->access], NULL);
    finding->message = g_strdup_printf(
        "%s %s %u bytes at once, starting at byte %" G_GINT64_FORMAT " of %s", scene->who,
        access_verbs[fault->access], fault->size, fault->offset, spot.name);
    finding->advice = g_strdup_printf(
        "An access of %u bytes must start at a multiple of %u bytes; casting a pointer "
        "does not make it so.",
        fault->size, fault->size);
}

static void say(const Scene *scene, const char *title, const char *advice, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* The message starts with the thread. */
static void say(const Scene *scene, const char *title, const char *advice, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *deed = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    scene->finding->title = g_strdup(title);
    scene->finding->message = g_strconcat(scene->who, " ", deed, NULL);
    scene->finding->advice = g_strdup(advice);
}

static void describe_wild_pointer(const Scene *scene)
{
    const char *verb = access_verbs[scene->fault->access];
    if (scene->fault->op->instruction->form.opcode == OP_PRINTF) {
        say(scene, "invalid pointer", "Each % of the format needs an argument, and %s a string.",
            "gave printf arguments that do not fit its format");
        return;
    }
    gboolean is_small = scene->fault->address + G_MAXINT32 <= 2 * (guint64)G_MAXINT32;
    scene->finding->stray = is_small ? STRAY_NULL : STRAY_NOWHERE;
    if (is_small)
        say(scene, "invalid pointer",
            "Pass an array for this pointer, or set the pointer before it is used.",
            "%s through a null pointer, or a small number used as a pointer", verb);
    else
        say(scene, "invalid pointer",
            "A kernel can follow only pointers into the device's memory. A flat array is not a "
            "table of "
            "pointers, and the host's pointers mean nothing there.",
            "%s through a pointer that points into no array", verb);
}

static void describe_freed(const Scene *scene)
{
    say(scene, "invalid pointer", "Free memory only after every thread has finished with it.",
        "%s %s, after it was freed", access_verbs[scene->fault->access],
        scene->fault->region->name);
}

static void describe_read_only(const Scene *scene)
{
    const Fault *fault = scene->fault;
    g_auto(Spot) spot = name_spot(scene->warp->run, fault->region, fault->offset, fault->size);
    finding_point_at(scene->finding, &spot);
    say(scene, "write to constant memory",
        "Only the host can set __constant__ memory. Use __device__ for a variable that kernels "
        "change.",
        "%s %s, which is constant", access_verbs[fault->access], spot.element);
}

static void describe_bad_free(const Scene *scene)
{
    const Region *region = scene->fault->region;
    say(scene, "invalid free", "Free each pointer that malloc gave once, in one thread.",
        "freed %s",
        region != NULL && region->is_freed ? "memory that was already free"
                                           : "a pointer that malloc did not give");
}

static void describe_bad_call(const Scene *scene)
{
    say(scene, "invalid call",
        "A function pointer, or an object with virtual functions, must be made on the device.",
        "called through a pointer that points to no function");
}

static void describe_stack_overflow(const Scene *scene)
{
    scene->finding->space = SPACE_LOCAL;
    say(scene, "stack overflow",
        "A thread's stack is small. See that the recursion reaches its base case, or use a loop.",
        "is more than %d calls deep", MAX_CALL_DEPTH - 1);
}

static void describe_assert(const Scene *scene)
{
    g_autofree char *text =
        g_utf8_make_valid(scene->fault->text != NULL ? scene->fault->text : "", -1);
    say(scene, "failed assert", "On a GPU this ends the launch, and its results are lost.",
        "found that `%s` is false", text);
}

static void describe_trap(const Scene *scene)
{
    say(scene, "trap",
        "A trap ends the launch. Libraries use it for what they cannot do, such as synchronising a "
        "whole grid here.",
        "stopped the kernel with a trap");
}

static void describe_division(const Scene *scene)
{
    say(scene, "division by zero",
        "A GPU does not stop here: it goes on with a meaningless number. Test the divisor first.",
        "divided an integer by zero");
}

static void describe_barriers(const Scene *scene)
{
    const Warp *warp = scene->warp;
    g_autofree char *other = name_thread(warp->run, warp->block->index, scene->fault->other_thread);
    int line = scene->finding->other.line;
    g_autofree char *where = line != scene->finding->place.line
                                 ? g_strdup_printf("the one on line %d", line)
                                 : g_strdup("it in another call");
    say(scene, "divergent barrier",
        "All threads of a block must reach the same __syncthreads(). Move it out of the branch or "
        "loop that only some of them take.",
        "waits at this barrier, while %s waits at %s", other, where);
}

static void describe_unfilled_barrier(const Scene *scene)
{
    say(scene, "barrier that never opens",
        "The barrier's count must be the number of threads that come to it.",
        "waits at this barrier for more threads than ever arrive");
}

static void describe_outsider(const Scene *scene)
{
    say(scene, "wrong warp mask",
        "The mask has a bit for each lane that makes the call; it is not a count. For a whole warp "
        "it is 0xffffffff.",
        "is lane %u of its warp, which its own mask 0x%x leaves out",
        first_lane(scene->fault->lanes), scene->fault->mask);
}

static void describe_absentees(const Scene *scene)
{
    g_autofree char *lanes = name_lanes(scene->fault->missing);
    say(scene, "wrong warp mask",
        "Every lane in the mask must make the call. Move it out of the branch, or get the mask "
        "from __ballot_sync before the branch.",
        "waits here in vain for %s of its mask 0x%x", lanes, scene->fault->mask);
}

static void describe_partial_warp(const Scene *scene)
{
    g_autofree char *lanes = name_lanes(scene->fault->missing);
    say(scene, "matrix operation in part of a warp",
        "All 32 lanes of a warp must make this call together.",
        "made this call without %s of its warp", lanes);
}

static void describe_endless_loop(const Scene *scene)
{
    say(scene, "endless loop",
        scene->fault->polls ? "It waits for a write that never comes. Release every lock that is "
                              "taken, and do not wait for a block that cannot start yet."
                            : "Nothing in the loop changes its condition.",
        "goes round this loop for ever");
}

static void describe_overrun_budget(const Scene *scene)
{
    say(scene, "hang",
        "See that the loop's condition becomes false. If the work really is that long, raise the "
        "limit with `set budget N`.",
        "was still here after its block had run %" G_GUINT64_FORMAT " instructions",
        scene->warp->run->settings.budget);
}

static const struct {
    void (*describe)(const Scene *scene);
    FindingKind kind;
    enum { ALWAYS, WHEN_CHECKED, ENDS_THREAD } manner;
} faults[] = {
    [FAULT_OUT_OF_BOUNDS] = {describe_overrun, FINDING_OUT_OF_BOUNDS, ALWAYS},
    [FAULT_MISALIGNED] = {describe_misalignment, FINDING_MISALIGNED, ALWAYS},
    [FAULT_NO_SUCH_ADDRESS] = {describe_wild_pointer, FINDING_INVALID_POINTER, ALWAYS},
    [FAULT_FREED] = {describe_freed, FINDING_INVALID_POINTER, ALWAYS},
    [FAULT_READ_ONLY] = {describe_read_only, FINDING_INVALID_POINTER, ALWAYS},
    [FAULT_BAD_FREE] = {describe_bad_free, FINDING_INVALID_POINTER, ALWAYS},
    [FAULT_BAD_CALL] = {describe_bad_call, FINDING_INVALID_POINTER, ENDS_THREAD},
    [FAULT_STACK_OVERFLOW] = {describe_stack_overflow, FINDING_OUT_OF_BOUNDS, ENDS_THREAD},
    [FAULT_ASSERT] = {describe_assert, FINDING_ASSERT, ENDS_THREAD},
    [FAULT_TRAP] = {describe_trap, FINDING_ASSERT, ENDS_THREAD},
    [FAULT_DIVIDE_BY_ZERO] = {describe_division, FINDING_DIVIDE_BY_ZERO, WHEN_CHECKED},
    [FAULT_DIFFERENT_BARRIERS] = {describe_barriers, FINDING_BARRIER_DIVERGENCE, WHEN_CHECKED},
    [FAULT_BARRIER_NEVER_FILLS] = {describe_unfilled_barrier, FINDING_HANG, ALWAYS},
    [FAULT_NOT_IN_OWN_MASK] = {describe_outsider, FINDING_WARP_MASK, WHEN_CHECKED},
    [FAULT_MASK_NEVER_ARRIVES] = {describe_absentees, FINDING_WARP_MASK, ALWAYS},
    [FAULT_PARTIAL_WARP] = {describe_partial_warp, FINDING_WARP_MASK, WHEN_CHECKED},
    [FAULT_ENDLESS_LOOP] = {describe_endless_loop, FINDING_HANG, ALWAYS},
    [FAULT_OVER_BUDGET] = {describe_overrun_budget, FINDING_HANG, ALWAYS},
};

static void on_fault(Observer *observer, Warp *warp, const Fault *fault)
{
    FaultObserver *self = (FaultObserver *)observer;
    if (faults[fault->kind].manner == WHEN_CHECKED && !self->checks)
        return;
    Mistake mistake = {.kind = faults[fault->kind].kind,
                       .place = fault->op->instruction->place,
                       .region = fault->region,
                       .ends_thread = faults[fault->kind].manner == ENDS_THREAD,
                       .loses_write = fault->access != ACCESS_READ};
    if (fault->kind == FAULT_DIFFERENT_BARRIERS)
        mistake.other = fault->other->instruction->place;
    Finding *finding = report_note(self->report, warp->block, warp->index, fault->lanes, mistake);
    if (finding == NULL)
        return;
    g_autofree char *who =
        name_thread(warp->run, warp->block->index, warp_thread(warp, first_lane(fault->lanes)));
    faults[fault->kind].describe(&(Scene){warp, fault, who, finding});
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

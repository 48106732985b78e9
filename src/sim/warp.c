/* Divergence. A warp's lanes are divided into paths, and the path that is furthest behind runs.
 * Paths that reach the same op join. ptx/code.h explains why this joins them as early as
 * possible. */
#include "sim/observer.h"
#include "sim/waits.h"

/* After this many iterations of a polling loop, the lanes that it may be waiting for get to run. */
enum { SPINS_BEFORE_SLEEP = 4 };

/* A path in a deeper call counts as further behind than its caller. */
static gboolean is_behind(Path a, Path b)
{
    return a.depth != b.depth ? a.depth > b.depth : a.op < b.op;
}

void path_set_add(PathSet *set, Path path)
{
    guint at = set->count;
    set->lanes |= path.lanes;
    while (at > 0 && is_behind(set->paths[at - 1], path))
        at--;
    if (at > 0 && !is_behind(path, set->paths[at - 1])) {
        set->paths[at - 1].lanes |= path.lanes;
        return;
    }
    for (guint i = set->count++; i > at; i--)
        set->paths[i] = set->paths[i - 1];
    set->paths[at] = path;
}

void warp_release(Warp *warp, PathSet *set, guint32 lanes)
{
    guint kept = 0;
    for (guint i = 0; i < set->count; i++) {
        Path path = set->paths[i];
        if (path.lanes & lanes)
            path_set_add(&warp->ready, (Path){path.op + 1, path.lanes & lanes, path.depth});
        path.lanes &= ~lanes;
        if (path.lanes != 0)
            set->paths[kept++] = path;
    }
    set->count = kept;
    set->lanes &= ~lanes;
    warp->block->ready_warps |= 1u << warp->index;
}

/* An observer may have begun stepping the block, which only the loop in block.c can do. */
static const Op *warp_continue_at(Warp *warp, const Op *op)
{
    if (LIKELY(!warp->block->is_stepped))
        return op;
    warp->resume_at = op;
    return NULL;
}

/* Runs the path that is furthest behind, together with `others` that are at the same op. */
static inline const Op *take_path(Warp *warp, guint32 others)
{
    PathSet *ready = &warp->ready;
    Path path = ready->paths[--ready->count];
    ready->lanes &= ~path.lanes;
    warp->mask = path.lanes | others;
    warp->inactive = warp->live & ~warp->mask;
    warp->depth = path.depth;
    gboolean has_other_path =
        ready->count > 0 && ready->paths[ready->count - 1].depth == path.depth;
    warp->next_path_at = has_other_path ? ready->paths[ready->count - 1].op
                                        : warp->run->ops + warp->run->code->instructions->len;
    return warp_continue_at(warp, path.op);
}

const Op *warp_resume(Warp *warp)
{
    return warp->ready.count == 0 || warp->yields ? NULL : take_path(warp, 0);
}

static gssize span(const Op *jump)
{
    return jump - MIN(jump->taken, jump->other);
}

/* Also resets the counts of the inner loops, which come just before this loop in the list. */
static void count_iteration(Warp *warp, guint loop, guint32 lanes)
{
    const CountedLoop *loops = (const CountedLoop *)warp->run->code->counted_loops->data;
    FOR_LANES_IN (lane, lanes)
        warp->iterations[loop][lane]++;
    for (guint inner = loop; inner-- > 0 && loops[inner].last >= loops[loop].first;)
        FOR_LANES_IN (lane, lanes)
            warp->iterations[inner][lane] = 0;
}

static void send(Warp *warp, const Op *op, const Op *target, guint32 lanes)
{
    PathSet *set = &warp->ready;
    if (lanes == 0)
        return;
    if (target <= op) {
        warp->yields = warp->fuel <= 0;
        if (op->instruction->counted_loop != 0)
            count_iteration(warp, op->instruction->counted_loop - 1, lanes);
        if (op->instruction->polls && ++warp->spins >= SPINS_BEFORE_SLEEP) {
            warp->spins = 0;
            set = &warp->sleeping;
        }
        if (warp->block->state == BLOCK_OVER_BUDGET &&
            (warp->loop == NULL || span(op) >= span(warp->loop))) {
            warp->loop = op;
            warp->loop_lanes = lanes;
        }
    }
    path_set_add(set, (Path){target, lanes, warp->depth});
}

const Op *warp_branch(Warp *warp, const Op *op, guint32 taken)
{
    send(warp, op, op->taken, taken);
    send(warp, op, op->other, warp->mask & ~taken);
    return warp_resume(warp);
}

/* Splits the active lanes. Those with the nearer target continue, and the others wait for them. */
static const Op *split(Warp *warp, const Op *op, guint32 taken)
{
    const Op *near = MIN(op->taken, op->other), *far = MAX(op->taken, op->other);
    if (near >= warp->next_path_at || near == far || far <= op)
        return warp_branch(warp, op, taken);
    guint32 leaving = far == op->taken ? taken : warp->mask & ~taken;
    path_set_add(&warp->ready, (Path){far, leaving, warp->depth});
    warp->mask &= ~leaving;
    warp->inactive |= leaving;
    warp->next_path_at = MIN(warp->next_path_at, far);
    return near;
}

static inline const Op *go_together(Warp *warp, const Op *op, const Op *target, guint32 taken)
{
    if (LIKELY(target < warp->next_path_at))
        return target;
    const Path *next_path = &warp->ready.paths[warp->ready.count - 1];
    if (next_path->op == target && next_path->depth == warp->depth)
        return take_path(warp, warp->mask);
    return warp_branch(warp, op, taken);
}

HANDLER(run_branch)
{
    guint32 taken = *(const guint32 *)(registers + op->a) & warp->mask;
    warp->fuel -= op->cost;
    if (UNLIKELY(warp->fuel <= 0 || op->is_special))
        return warp_branch(warp, op, taken);
    /* Two tests, so that the processor predicts the branch instead of waiting for the predicate. */
    if (taken == warp->mask)
        return go_together(warp, op, op->taken, taken);
    if (taken == 0)
        return go_together(warp, op, op->other, taken);
    return split(warp, op, taken);
}

HANDLER(run_jump)
{
    warp->fuel -= op->cost;
    if (UNLIKELY(warp->fuel <= 0 || op->is_special))
        return warp_branch(warp, op, warp->mask);
    return go_together(warp, op, op->taken, warp->mask);
}

HANDLER(run_branch_table)
{
    const Instruction *instruction = op->instruction;
    warp->fuel -= op->cost;
    FOR_LANES_IN (lane, warp->mask) {
        guint64 choice = MIN(source_get(warp, op, 0, lane), instruction->n_targets - 1);
        send(warp, op, warp->run->ops + instruction->targets[choice], 1u << lane);
    }
    return warp_resume(warp);
}

/* A thread that has exited counts as arrived, wherever the others wait for it. */
void warp_exit_lanes(Warp *warp, guint32 lanes)
{
    Block *block = warp->block;
    warp->live &= ~lanes;
    warp->mask &= ~lanes;
    if (warp->live == 0) {
        block->live_warps &= ~(1u << warp->index);
        block->ready_warps &= ~(1u << warp->index);
        if (block->live_warps & ~block->ready_warps & ~block->plain_barrier_warps)
            block_release_complete_barriers(block);
        return;
    }
    if (warp->at_collective.count > 0)
        warp_complete_collectives(warp);
    if (warp->at_barrier.lanes == warp->live)
        warp_reach_barrier(warp);
}

HANDLER(run_exit)
{
    guint32 finished = op->instruction->ends_kernel ? warp->mask & ~warp->returned : 0;
    if (finished != 0 && warp->block->finished_thread == 0)
        warp->block->finished_thread = warp_thread(warp, first_lane(finished)) + 1;
    warp->fuel -= op->cost;
    warp_exit_lanes(warp, warp->mask);
    return warp->live != 0 ? warp_resume(warp) : NULL;
}

HANDLER(run_pause)
{
    return op;
}

HANDLER(run_nothing)
{
    return op + 1;
}

HANDLER(run_active_mask)
{
    FOR_LANES_IN (lane, warp->mask)
        lane_set(warp, op->instruction->results[0], lane, warp->mask);
    return op + 1;
}

/* The clock is derived from the instructions that the block has run, so that every run reads the
 * same times. */
HANDLER(run_clock)
{
    enum { TICKS_PER_READING = 64 };
    warp->block->ticks += warp->failed_test.op != NULL && warp->block->idle_rounds > 0
                              ? TICKS_WHILE_WAITING
                              : TICKS_PER_READING;
    FOR_LANES_IN (lane, warp->mask)
        lane_set(warp, op->instruction->results[0], lane, warp->block->spent + warp->block->ticks);
    return op + 1;
}

const Op *warp_after_observers(Warp *warp, const Op *op)
{
    return run_is_stopped(warp->run) ? NULL : warp_continue_at(warp, op + 1);
}

void warp_fault(Warp *warp, Fault fault)
{
    ANNOUNCE(warp->block->worker, fault, warp, &fault);
}

void warp_mistake(Warp *warp, const Op *op, guint32 lanes, FindingCause cause, Details details)
{
    warp_fault(warp, (Fault){FAULT_DESCRIBED, op, lanes,
                             .finding = &(Finding){.cause = cause, .details = details}});
}

void warp_end_lanes(Warp *warp, Fault fault)
{
    fault.ends_thread = TRUE;
    warp_fault(warp, fault);
    warp->block->worker->trapped = TRUE;
    warp_exit_lanes(warp, fault.lanes);
}

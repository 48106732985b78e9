#include "sim/grid-barrier.h"

#include "base/interrupt.h"
#include "sim/observer.h"

/* cooperative_groups waits until the top bit of a word differs from what it saw on arrival. */
#define WORD_AFTER_WAIT 0x80000000u

struct GridBarrier {
    GMutex lock;
    GCond opened;
    guint64 n_blocks, n_waiting, n_done;
    guint64 phase;   /* how often it has opened */
    guint64 missing; /* the ended block with the fewest arrivals */
    guint64 missing_arrivals;
};

GridBarrier *grid_barrier_new(const Run *run)
{
    GridBarrier *barrier = g_new(GridBarrier, 1);
    *barrier = (GridBarrier){.n_blocks = run->n_blocks, .missing_arrivals = G_MAXUINT64};
    g_mutex_init(&barrier->lock);
    g_cond_init(&barrier->opened);
    return barrier;
}

void grid_barrier_free(GridBarrier *barrier)
{
    g_mutex_clear(&barrier->lock);
    g_cond_clear(&barrier->opened);
    g_free(barrier);
}

static void set_result(const Op *op, Warp *warp, guint32 bits)
{
    FOR_LANES_IN (lane, op->instruction->n_results > 0 ? warp->mask : 0)
        lane_set(warp, op->instruction->results[0], lane, bits);
}

static const Op *refuse_plain_launch(const Op *op, Warp *warp)
{
    warp_end_lanes(warp, (Fault){FAULT_DESCRIBED, op, warp->mask,
                                 .finding = &(Finding){.cause = CAUSE_PLAIN_LAUNCH}});
    return warp_resume(warp);
}

HANDLER(run_grid_arrive)
{
    if (warp->run->grid_barrier == NULL)
        return refuse_plain_launch(op, warp);
    set_result(op, warp, 0);
    warp->block->grid_arrivals++;
    warp->changes++;
    ANNOUNCE(warp->block->worker, grid_arrived, warp->block);
    return op + 1;
}

/* The lane belongs to no set of paths while it waits. */
HANDLER(run_grid_wait)
{
    if (warp->run->grid_barrier == NULL)
        return refuse_plain_launch(op, warp);
    set_result(op, warp, WORD_AFTER_WAIT);
    warp->block->at_grid_barrier = (Path){op, warp->mask, warp->depth};
    return warp_resume(warp);
}

void grid_barrier_note_stop(const Block *block)
{
    GridBarrier *barrier = block->worker->run->grid_barrier;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&barrier->lock);
    if (block->state == BLOCK_AT_GRID_BARRIER) {
        barrier->n_waiting++;
        return;
    }
    barrier->n_done++;
    if (block->grid_arrivals < barrier->missing_arrivals) {
        barrier->missing = block->index;
        barrier->missing_arrivals = block->grid_arrivals;
    }
}

/* FALSE if it never opens. A worker that ends, or stops the run, does not signal. */
static gboolean wait_for_workers(Run *run, guint64 phase)
{
    enum { PATIENCE_MICROSECONDS = 1000 };
    GridBarrier *barrier = run->grid_barrier;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&barrier->lock);
    while (barrier->phase == phase && barrier->n_waiting + barrier->n_done < barrier->n_blocks) {
        if (interrupt_pending())
            run_stop(run, RUN_INTERRUPTED);
        if (run_is_stopped(run))
            return FALSE;
        g_cond_wait_until(&barrier->opened, &barrier->lock,
                          g_get_monotonic_time() + PATIENCE_MICROSECONDS);
    }
    if (barrier->phase == phase && barrier->missing_arrivals > phase) {
        barrier->phase++;
        barrier->n_waiting = 0;
        g_cond_broadcast(&barrier->opened);
    }
    return barrier->phase != phase;
}

static void report_missing_block(Worker *worker)
{
    const Run *run = worker->run;
    const GridBarrier *barrier = run->grid_barrier;
    Finding finding = {.cause = CAUSE_GRID_BARRIER_SKIPPED,
                       .details = {{(gint64)barrier->missing_arrivals}},
                       .second.block = dim3_position(run->launch->grid, barrier->missing)};
    for (const GList *each = worker->at_grid_barrier.head; each != NULL; each = each->next) {
        Block *block = each->data;
        const Op *op = block->at_grid_barrier.op;
        FOR_LANES_IN (w, block->live_warps)
            warp_fault(&block->warps[w],
                       (Fault){FAULT_DESCRIBED, op, block->warps[w].live, .finding = &finding});
    }
}

/* No loop check sees past a grid barrier, and the blocks of an endless loop spend their budgets
 * side by side. So after many barriers they share one budget. */
static gboolean check_budget(Block *block)
{
    enum { MANY_PHASES = 1000 };
    Run *run = block->worker->run;
    if (block->grid_phase < MANY_PHASES || block->spent <= run->settings.budget / run->n_blocks)
        return TRUE;
    Finding finding = {.cause = CAUSE_GRID_OVER_BUDGET,
                       .details = {{(gint64)run->settings.budget, (gint64)block->grid_phase}}};
    if (run->n_workers == 1)
        warp_fault(block->warps, (Fault){FAULT_DESCRIBED, block->at_grid_barrier.op,
                                         block->at_grid_barrier.lanes, .finding = &finding});
    run_stop(run, run->n_workers > 1 ? RUN_NEEDS_ORDER : RUN_HUNG);
    return FALSE;
}

void grid_barrier_pass(Worker *worker)
{
    Run *run = worker->run;
    Block *first = g_queue_peek_head(&worker->at_grid_barrier);
    if (!check_budget(first))
        return;
    if (!wait_for_workers(run, first->grid_phase)) {
        if (run->n_workers == 1 && !run_is_stopped(run))
            report_missing_block(worker);
        run_stop(run, run->n_workers > 1 ? RUN_NEEDS_ORDER : RUN_HUNG);
        return;
    }
    for (Block *block; (block = g_queue_pop_head(&worker->at_grid_barrier)) != NULL;) {
        Path path = block->at_grid_barrier;
        path_set_add(&block->warps[0].ready, (Path){path.op + 1, path.lanes, path.depth});
        block->ready_warps |= 1;
        block->at_grid_barrier = (Path){0};
        block->state = BLOCK_RUNNING;
        block->grid_phase++;
        ANNOUNCE(worker, grid_passed, block);
        g_queue_push_tail(&worker->past_grid_barrier, block);
    }
}

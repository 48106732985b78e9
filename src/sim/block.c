/* Runs a block in rounds. In each round, every warp runs until it waits, ends or uses up its time
 * slice. */
#include "base/interrupt.h"
#include "sim/endless.h"
#include "sim/observer.h"
#include "sim/waits.h"

enum {
    TIME_SLICE = 1 << 16,              /* instructions */
    LONGEST_SHUFFLED_TURN = 8,         /* ops */
    MOST_POLLING_ROUNDS = 4096,        /* before the block yields to others */
    MOST_SHUFFLED_POLLING_ROUNDS = 64, /* the same, under a shuffled schedule */
    MOST_TIMED_ROUNDS = 64,            /* at an mbarrier, in a loop that reads the clock */
    IDLE_BEFORE_LOOP_CHECK = 64,       /* rounds */
    HANG_WATCH_INSTRUCTIONS = 1 << 21, /* to find the loop of a hung block */
};

/* A loop check turns shuffling off, because it needs every round to be the same. */
static gboolean is_shuffled(const Block *block)
{
    return block->worker->run->settings.schedule != 0 && !block->is_checking_loops;
}

/* Runs the warp one op at a time. Returns the op at which a shuffled schedule interrupted it, or
 * NULL. */
static const Op *step_through(Warp *warp, const Op *op)
{
    Worker *worker = warp->block->worker;
    const Block *block = warp->block;
    guint64 turn =
        is_shuffled(block) ? worker_random(worker) % LONGEST_SHUFFLED_TURN + 1 : G_MAXUINT64;
    warp->is_single_stepping = TRUE;
    for (; op != NULL && turn > 0; turn--) {
        if (block->is_stepped)
            ANNOUNCE(worker, step, warp, op);
        op = block->is_checking_loops ? loop_check_step(block->loop_check, warp, op)
                                      : op->run(op, warp, warp->registers);
        if (op == NULL)
            op = g_steal_pointer(&warp->resume_at);
    }
    warp->is_single_stepping = FALSE;
    return op;
}

static void wake(Warp *warp)
{
    for (guint i = 0; i < warp->sleeping.count; i++)
        path_set_add(&warp->ready, warp->sleeping.paths[i]);
    warp->sleeping.count = warp->sleeping.lanes = 0;
    if (UNLIKELY(warp->parked.count > 0))
        warp_unpark(warp);
}

/* Returns whether the warp yielded inside a loop, or has parked lanes. */
static inline gboolean run_warp(Warp *warp, gint64 fuel)
{
    Block *block = warp->block;
    guint8 *registers = warp->registers;
    const Op *op = NULL;
    warp->fuel = fuel;
    warp->yields = FALSE;
    if (warp->resume_at == NULL) {
        wake(warp);
        op = warp_resume(warp);
    }
    if (op == NULL)
        op = g_steal_pointer(&warp->resume_at);
    while (op != NULL && !block->is_stepped && !block->is_checking_loops) {
        do
            op = op->run(op, warp, registers);
        while (op != NULL);
        op = g_steal_pointer(&warp->resume_at);
    }
    if (op != NULL)
        warp->resume_at = step_through(warp, op);

    block->spent += (guint64)(fuel - warp->fuel);
    block->worker->changes += warp->changes;
    warp->changes = 0;
    if (!(block->ready_warps >> warp->index & 1))
        return FALSE;
    gboolean waits = warp->sleeping.count > 0 || warp->parked.count > 0;
    if (warp->ready.count == 0 && !waits && warp->resume_at == NULL)
        block->ready_warps &= ~(1u << warp->index);
    return warp->yields || waits;
}

/* Lanes wait for each other in a cycle. This reports the fault and releases them. */
static void break_deadlock(Block *block)
{
    FOR_LANES_IN (w, block->live_warps) {
        if (block->warps[w].at_collective.count > 0) {
            warp_break_collective_deadlock(&block->warps[w]);
            return;
        }
    }
    block_break_barrier_deadlock(block);
}

static gboolean waits_for_grid(const Block *block)
{
    return block->at_grid_barrier.op != NULL && block->ready_warps == 0;
}

static gboolean run_round(Block *block, gint64 fuel)
{
    const Run *run = block->worker->run;
    guint first = is_shuffled(block) ? (guint)(worker_random(block->worker) % run->n_warps) : 0;
    guint32 later = ALL_LANES << first;
    guint32 turns[] = {block->ready_warps & later, block->ready_warps & ~later};
    gboolean looped = FALSE;
    for (int half = 0; half < 2; half++)
        FOR_LANES_IN (w, turns[half])
            looped |= !run_is_stopped(run) && run_warp(&block->warps[w], fuel);
    if (block->plain_barrier_warps != 0)
        block_finish_plain_barrier(block);
    if (block->ready_warps == 0 && block->live_warps != 0 && !run_is_stopped(run) &&
        !waits_for_grid(block))
        break_deadlock(block);
    return looped;
}

guint64 hash_words(guint64 hash, const void *bytes, gsize size)
{
    const guint64 *words = bytes;
    for (gsize i = 0; i < size / sizeof *words; i++) {
        hash = (hash ^ words[i]) * 0x9e3779b97f4a7c15u;
        hash ^= hash >> 32;
    }
    return hash;
}

guint64 block_hash_positions(const Block *block, guint64 hash)
{
    hash = hash_words(hash ^ block->live_warps, block->arrived, sizeof block->arrived);
    FOR_LANES_IN (w, block->live_warps) {
        const Warp *warp = &block->warps[w];
        const PathSet *sets[] = {&warp->ready, &warp->sleeping, &warp->at_barrier,
                                 &warp->at_collective, &warp->parked};
        for (gsize i = 0; i < G_N_ELEMENTS(sets); i++)
            hash = hash_words(hash + i, sets[i]->paths, sets[i]->count * sizeof(Path));
        guint64 whole[] = {(guintptr)warp->resume_at, warp->live, warp->depth};
        hash = hash_words(hash, whole, sizeof whole);
    }
    return hash;
}

static guint64 hash_state(const Block *block)
{
    const KernelCode *code = block->worker->run->code;
    guint64 hash = block_hash_positions(block, block->ticks << 32);
    FOR_LANES_IN (w, block->live_warps) {
        const Warp *warp = &block->warps[w];
        hash = hash_words(hash, warp->registers + code->state_start,
                          code->state_end - code->state_start);
        for (guint depth = 0; depth < warp->levels->len; depth++) {
            const CallLevel *level = warp->levels->pdata[depth];
            hash = hash_words(hash, level->local, (gsize)WARP_SIZE * code->frame_bytes);
            hash = hash_words(hash, level->calls, sizeof level->calls);
            hash = hash_words(hash, level->saved_registers,
                              depth > 0 ? code->state_end - code->state_start : 0);
        }
    }
    return hash;
}

/* Decides the block's state after a round in which a warp yielded inside a loop. */
static BlockState judge_progress(Block *block)
{
    if (block->changes_seen != block->worker->changes) {
        block->changes_seen = block->worker->changes;
        block->state_hash = block->idle_rounds = 0;
        return BLOCK_RUNNING;
    }
    gboolean polls = FALSE;
    FOR_LANES_IN (w, block->live_warps)
        polls |= block->warps[w].sleeping.count > 0 || block->warps[w].parked.count > 0;
    guint idle = ++block->idle_rounds;
    if (polls && idle >= IDLE_BEFORE_LOOP_CHECK && (idle & (idle - 1)) == 0)
        block->loop_check_at = 0;
    /* Under a shuffled schedule, a repeated state does not prove an endless loop. */
    if (is_shuffled(block))
        return polls && idle >= MOST_SHUFFLED_POLLING_ROUNDS ? BLOCK_WAITING : BLOCK_RUNNING;
    /* cuda::barrier reads the clock while it waits, so its state never repeats. */
    if (polls && idle >= MOST_TIMED_ROUNDS && block->ticks >= (guint64)idle * TICKS_WHILE_WAITING &&
        cluster_only_tests_mbarriers(block->cluster))
        return BLOCK_STUCK;
    if (polls && idle % MOST_POLLING_ROUNDS == 0)
        return BLOCK_WAITING;
    /* Brent's cycle detection: compare each state with the one saved at the last power of two. */
    guint64 hash = hash_state(block);
    if (hash == block->state_hash)
        return BLOCK_STUCK;
    if ((block->idle_rounds & (block->idle_rounds - 1)) == 0)
        block->state_hash = hash;
    return BLOCK_RUNNING;
}

/* A loop check does not know what parked lanes wait for, or that other blocks may write this one's
 * shared memory. */
static gboolean loop_check_sees_all(const Block *block)
{
    FOR_LANES_IN (w, block->live_warps)
        if (block->warps[w].parked.count > 0)
            return FALSE;
    return block->cluster->n_running == 1;
}

/* A loop check is several times slower than normal running, so it gets only a small share of a
 * block's instructions. */
static BlockState check_for_endless_loop(Block *block)
{
    enum { SHARE = 32, LEAST_FOR_A_WARP = 1024, SPACING = 4 };
    guint64 n_warps = (guint64)__builtin_popcount(block->live_warps);
    guint64 allowed = MAX(block->spent / SHARE, LEAST_FOR_A_WARP * n_warps);
    guint64 end = block->spent + allowed;
    BlockState state = BLOCK_RUNNING;
    block->loop_check = loop_check_new(block);
    block->is_checking_loops = TRUE;
    while (state == BLOCK_RUNNING && block->spent < end && block->live_warps != 0 &&
           loop_check_sees_all(block) && loop_check_can_continue(block->loop_check) &&
           !run_is_stopped(block->worker->run)) {
        run_round(block, (gint64)MIN(allowed / n_warps, TIME_SLICE));
        state = waits_for_grid(block)        ? BLOCK_AT_GRID_BARRIER
                : loop_check_sees_all(block) ? loop_check_judge(block->loop_check)
                                             : BLOCK_RUNNING;
    }
    block->is_checking_loops = FALSE;
    block->loop_check_at = block->spent * SPACING;
    if (state == BLOCK_RUNNING || state == BLOCK_AT_GRID_BARRIER)
        g_clear_pointer(&block->loop_check, loop_check_free);
    return block->live_warps == 0 ? BLOCK_DONE : state;
}

static BlockState run_and_judge(Block *block)
{
    const Run *run = block->worker->run;
    if (UNLIKELY(block->spent >= block->loop_check_at) && loop_check_sees_all(block))
        return check_for_endless_loop(block);
    gboolean looped = run_round(block, TIME_SLICE);
    if (block->live_warps == 0)
        return BLOCK_DONE;
    if (block->spent > run->settings.budget)
        return BLOCK_OVER_BUDGET;
    if (waits_for_grid(block))
        return BLOCK_AT_GRID_BARRIER;
    if (looped)
        return judge_progress(block);
    /* A shuffled round is only a few ops, so most rounds end in the middle of a polling loop. */
    return is_shuffled(block) && block->state == BLOCK_WAITING &&
                   block->changes_seen == block->worker->changes
               ? BLOCK_WAITING
               : BLOCK_RUNNING;
}

void block_run(Block *block)
{
    Run *run = block->worker->run;
    guint64 pause_at = block->spent + (guint64)16 * TIME_SLICE;
    if (block->loop_check != NULL) {
        g_clear_pointer(&block->loop_check, loop_check_free);
        block->loop_check_at = 0;
    }
    /* An idle block of a cluster most likely waits for another one. */
    do
        block->state = run_and_judge(block);
    while (block->state == BLOCK_RUNNING && block->spent < pause_at &&
           (block->idle_rounds == 0 || run->cluster_blocks == 1) && run->settings.schedule == 0 &&
           !run_is_stopped(run) && !interrupt_pending());
}

gboolean block_may_continue(const Block *block)
{
    return block->loop_check != NULL ? loop_check_is_outdated(block->loop_check)
                                     : block->changes_seen != block->worker->changes;
}

/* The branch that would leave the loop. It is reported because it is on the line of the `while` or
 * `for`. */
static const Op *loop_test(const Op *jump)
{
    const Op *header = MIN(jump->taken, jump->other);
    for (const Op *op = header; op < jump; op++)
        if (op->taken != NULL && MAX(op->taken, op->other) > jump)
            return op;
    return jump;
}

/* Whether the warp's loop only waits for an mbarrier's phase. */
static gboolean loops_at_mbarrier(const Warp *warp)
{
    return warp->failed_test.op != NULL && warp->failed_test.op <= warp->loop &&
           warp->failed_test.op >= MIN(warp->loop->taken, warp->loop->other);
}

/* Gives whether any warp is in an endless loop of its own. */
static gboolean report_loops(Block *block, FaultKind kind)
{
    const Run *run = block->worker->run;
    gboolean may_wait = block->loop_check == NULL || loop_check_reads_flags(block->loop_check);
    guint64 end = block->spent + (kind == FAULT_ENDLESS_LOOP ? HANG_WATCH_INSTRUCTIONS / 16
                                                             : HANG_WATCH_INSTRUCTIONS);

    /* With no fuel, the warp yields at every backward jump. The longest such jump belongs to the
     * endless loop. */
    block->state = BLOCK_OVER_BUDGET;
    while (block->spent < end && block->live_warps != 0 && !waits_for_grid(block) &&
           !run_is_stopped(run))
        run_round(block, 0);
    gboolean named = FALSE;
    for (guint w = 0; w < run->n_warps; w++) {
        Warp *warp = &block->warps[w];
        if (warp->loop == NULL || loops_at_mbarrier(warp))
            continue;
        named = TRUE;
        warp_fault(warp, (Fault){kind, loop_test(warp->loop), warp->loop_lanes,
                                 .polls = may_wait && warp->loop->instruction->polls});
    }
    return named;
}

void block_report_hang(Block *block)
{
    const Run *run = block->worker->run;
    FaultKind kind = block->state == BLOCK_STUCK || block->state == BLOCK_ENDLESS
                         ? FAULT_ENDLESS_LOOP
                         : FAULT_OVER_BUDGET;
    for (guint i = 0; i < run->cluster_blocks; i++)
        if (report_loops(block->cluster->blocks[(block->cluster_rank + i) % run->cluster_blocks],
                         kind))
            return;
    if (!cluster_report_waits(block))
        warp_fault(block->warps,
                   (Fault){kind, waits_for_grid(block) ? block->at_grid_barrier.op : run->ops, 1});
}

/* Clusters run one after another, and most have only one block. If a block waits for one that has
 * not started, it stays resident while the next one starts. The limit is the number of blocks that
 * the real device holds at once. */
#include "sim/worker.h"

#include "base/busy.h"
#include "base/interrupt.h"
#include "sim/endless.h"
#include "sim/exit-slice.h"
#include "sim/grid-barrier.h"
#include "sim/observer.h"
#include "sim/waits.h"

/* Under a shuffled schedule this many blocks take turns, so that races between them show. */
enum { SHUFFLED_RESIDENTS = 4 };

static guint64 scramble(guint64 bits)
{
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

guint64 worker_random(Worker *worker)
{
    return scramble(worker->random += 0x9e3779b97f4a7c15u);
}

Worker *worker_new(Run *run, guint index)
{
    /* The padding keeps one worker's counters off the cache line of the next one's. */
    Worker *worker = g_malloc(sizeof(Worker) + 128);
    *worker = (Worker){.run = run,
                       .observers = run->observers[index],
                       .blocks = g_ptr_array_new_with_free_func((GDestroyNotify)block_free),
                       .resident = g_ptr_array_new(),
                       .spare = g_ptr_array_new(),
                       .block_values = g_array_new(FALSE, FALSE, sizeof(ValueId)),
                       .random = run->settings.schedule,
                       .output = g_string_new(NULL),
                       .output_pieces = g_array_new(FALSE, FALSE, sizeof(OutputPiece))};
    for (ValueId id = 1; id < run->code->values->len; id++)
        if (code_value(run->code, id)->kind == VALUE_BLOCK && code_value(run->code, id)->is_used)
            g_array_append_val(worker->block_values, id);
    return worker;
}

void worker_free(Worker *worker)
{
    g_queue_clear(&worker->at_grid_barrier);
    g_queue_clear(&worker->past_grid_barrier);
    g_ptr_array_unref(worker->blocks);
    g_ptr_array_unref(worker->resident);
    g_ptr_array_unref(worker->spare);
    g_array_unref(worker->block_values);
    g_string_free(worker->output, TRUE);
    g_array_unref(worker->output_pieces);
    g_clear_pointer(&worker->points_to, points_to_free);
    g_free(worker);
}

static guint64 resident_limit(const Run *run)
{
    const DeviceProperties *device = simulated_device();
    guint32 each = MIN(device->blocks_per_multiprocessor,
                       device->threads_per_multiprocessor / (run->n_warps * WARP_SIZE));
    each = MIN(each, device->shared_bytes_per_multiprocessor / MAX(run->shared_bytes, 1));
    return (guint64)device->multiprocessors * MAX(each, 1);
}

/* Shuffles each group of 64 clusters. As on a GPU, the order stays close to the grid's order. */
static guint64 scheduled_index(const Run *run, guint64 rank)
{
    guint64 n_clusters = run->n_blocks / run->cluster_blocks;
    if (run->block_stride != 0)
        return rank * run->block_stride % n_clusters;
    if (run->settings.schedule == 0)
        return rank;
    guint64 start = rank / 64 * 64, count = MIN(64, n_clusters - start);
    guint64 seed = scramble(scramble(run->settings.schedule) + start);
    static const guint64 primes[] = {67, 71, 73, 79, 83, 89, 97, 101};
    return start + ((rank - start) * primes[seed % G_N_ELEMENTS(primes)] + (seed >> 8)) % count;
}

/* Claims a range of blocks. Large ranges keep workers apart in memory, and the ranges shrink so
 * that all workers end together. */
static gboolean claim_blocks(Worker *worker)
{
    Run *run = worker->run;
    guint64 claimed = atomic_load(&run->next_block);
    guint64 left = run->n_blocks - MIN(claimed, run->n_blocks);
    guint64 count = round_up(MAX(left / ((guint64)run->n_workers * 8), 1), run->cluster_blocks);
    guint64 first = atomic_fetch_add(&run->next_block, count);
    worker->next_rank = MIN(first, run->n_blocks);
    worker->end_rank = MIN(worker->next_rank + count, run->n_blocks);
    return worker->next_rank < worker->end_rank;
}

static gboolean add_block(Worker *worker, Cluster **cluster, guint64 index)
{
    Block *block = worker->spare->len > 0
                       ? g_ptr_array_steal_index(worker->spare, worker->spare->len - 1)
                       : block_new(worker);
    if (block == NULL) {
        run_stop(worker->run, RUN_OUT_OF_MEMORY);
        return FALSE;
    }
    if (*cluster == NULL) {
        *cluster = &block->own_cluster;
        (*cluster)->phase = (*cluster)->n_blocks = (*cluster)->n_running = 0;
    }
    block->cluster = *cluster;
    block->cluster_rank = (*cluster)->n_blocks++;
    (*cluster)->blocks[(*cluster)->n_running++] = block;
    g_ptr_array_add(worker->resident, block);
    block_start(block, run_block_in_cluster(worker->run, index, block->cluster_rank),
                worker->next_rank++);
    ANNOUNCE(worker, block_started, block);
    return TRUE;
}

static gboolean start_cluster(Worker *worker)
{
    if (worker->past_grid_barrier.length > 0) {
        do
            g_ptr_array_add(worker->resident, g_queue_pop_head(&worker->past_grid_barrier));
        while (worker->past_grid_barrier.length > 0 && worker->run->cluster_blocks > 1);
        return TRUE;
    }
    if (worker->next_rank == worker->end_rank && !claim_blocks(worker))
        return FALSE;
    const Run *run = worker->run;
    guint64 index = scheduled_index(run, worker->next_rank / run->cluster_blocks);
    Cluster *cluster = NULL;
    for (guint rank = 0; rank < run->cluster_blocks; rank++)
        if (!add_block(worker, &cluster, index))
            return FALSE;
    return TRUE;
}

static void hang(Worker *worker, Block *block)
{
    if (worker->run->n_workers > 1) {
        run_stop(worker->run, RUN_NEEDS_ORDER);
        return;
    }
    block_report_hang(block);
    run_stop(worker->run, RUN_HUNG);
}

static void set_aside(Worker *worker, Block *block)
{
    if (worker->run->grid_barrier != NULL)
        grid_barrier_note_stop(block);
    if (block->state == BLOCK_AT_GRID_BARRIER) {
        g_queue_push_tail(&worker->at_grid_barrier, block);
        return;
    }
    ANNOUNCE(worker, block_finished, block);
    Cluster *cluster = block->cluster;
    if (--cluster->n_running == 0)
        for (guint rank = cluster->n_blocks; rank-- > 0;)
            g_ptr_array_add(worker->spare, cluster->blocks[rank]);
    /* The others may wait at a barrier that no longer needs this block's threads. */
    worker->changes += cluster->n_running > 0;
}

typedef struct {
    gboolean moved; /* some block can make progress by itself */
    gboolean all_stuck;
    guint64 spent;
} Pass;

static Pass run_residents(Worker *worker)
{
    Pass pass = {FALSE, TRUE, 0};
    guint64 changes = worker->changes;
    for (guint i = 0; i < worker->resident->len && !run_is_stopped(worker->run);) {
        Block *block = worker->resident->pdata[i];
        guint64 spent = block->spent;
        if (block->state != BLOCK_STUCK || block_may_continue(block))
            block_run(block);
        pass.spent += block->spent - spent;
        gboolean stops = block->state == BLOCK_DONE || block->state == BLOCK_AT_GRID_BARRIER;
        pass.moved |= block->state == BLOCK_RUNNING || stops;
        pass.all_stuck &= block->state == BLOCK_STUCK;
        worker->has_stuck_block |= block->state == BLOCK_STUCK && block->loop_check != NULL;
        if (block->state == BLOCK_OVER_BUDGET || block->state == BLOCK_ENDLESS)
            hang(worker, block);
        if (stops)
            set_aside(worker, g_ptr_array_steal_index(worker->resident, i));
        else
            i++;
    }
    pass.moved |= worker->changes != changes;
    return pass;
}

/* Whether the host may have written what the resident blocks wait for. */
static gboolean wait_for_host(Worker *worker)
{
    const RunSettings *settings = &worker->run->settings;
    gboolean polls = FALSE;
    for (guint i = 0; i < worker->resident->len; i++) {
        const Block *block = worker->resident->pdata[i];
        FOR_LANES_IN (w, block->live_warps)
            polls |= block->warps[w].sleeping.count > 0;
        polls |= block->loop_check != NULL && loop_check_reads_flags(block->loop_check);
    }
    if (!polls || settings->wait_for_host == NULL || !settings->wait_for_host(settings->host))
        return FALSE;
    worker->run->has_waited_for_host = TRUE;
    worker->changes++;
    return TRUE;
}

gpointer worker_run(gpointer data)
{
    Worker *worker = data;
    Run *run = worker->run;
    guint wanted = run->settings.schedule != 0 ? SHUFFLED_RESIDENTS : 1;
    guint64 spent_waiting = 0;
    while (!run_is_stopped(run)) {
        while (worker->resident->len < wanted && start_cluster(worker)) {
        }
        if (worker->resident->len == 0 && worker->at_grid_barrier.length > 0) {
            grid_barrier_pass(worker);
            continue;
        }
        if (worker->resident->len == 0)
            break;
        Pass pass = run_residents(worker);
        if (worker->observers == run->observers[0])
            busy_report(run->grid_barrier != NULL ? 0 : worker->next_rank - worker->resident->len,
                        run->n_blocks);
        if (interrupt_pending())
            run_stop(run, RUN_INTERRUPTED);
        if (run->settings.limit != 0 &&
            atomic_fetch_add(&run->spent, pass.spent) + pass.spent > run->settings.limit)
            run_stop(run, RUN_OVER_LIMIT);

        spent_waiting = pass.moved ? 0 : spent_waiting + pass.spent;
        if (pass.moved || run_is_stopped(run))
            continue;
        if (run->n_workers > 1)
            run_stop(run, RUN_NEEDS_ORDER);
        else if (worker->resident->len < resident_limit(run) &&
                 !cluster_only_tests_mbarriers(((Block *)worker->resident->pdata[0])->cluster) &&
                 start_cluster(worker))
            continue;
        else if (wait_for_host(worker))
            spent_waiting = 0;
        else if (pass.all_stuck || spent_waiting > run->settings.budget)
            hang(worker, worker->resident->pdata[0]);
    }
    return NULL;
}

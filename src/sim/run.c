/* Sets up a run's memory, spreads its blocks over the workers, and gathers what they printed. */
#include <string.h>

#include "base/error.h"
#include "base/pages.h"
#include "sim/eval.h"
#include "sim/grid-barrier.h"
#include "sim/memory.h"
#include "sim/worker.h"

static Region *add_region(Run *run, Region region)
{
    region.index = run->regions->len;
    g_ptr_array_add(run->regions, g_memdup2(&region, sizeof region));
    return run->regions->pdata[region.index];
}

static void region_free(Region *region)
{
    g_clear_pointer(&region->array, array_unref);
    g_free(region);
}

static void add_variables(Run *run, const GArray *variables, MemorySpace space)
{
    for (guint i = 0; i < variables->len; i++) {
        const Variable *variable = &g_array_index(variables, Variable, i);
        add_region(
            run,
            (Region){.space = space,
                     .name = variable->name,
                     .bytes = variable->is_dynamic ? run->launch->shared_bytes : variable->bytes,
                     .variable = variable,
                     .offset = variable->is_dynamic ? run->shared_bytes - run->launch->shared_bytes
                                                    : variable->offset,
                     .is_writable = TRUE,
                     .shared_start = space == SPACE_SHARED
                                         ? SHARED_BASE + shared_variable_address(variable, i)
                                         : 0});
    }
}

static void enter_window(Run *run, Region *region)
{
    guint64 slot = address_window(region->array->address);
    while (run->windows[slot & run->window_mask] != NULL)
        slot++;
    run->windows[slot & run->window_mask] = region;
}

static void grow_windows(Run *run)
{
    guint old_size = run->window_mask + 1;
    g_autofree Region **old = run->windows;
    run->window_mask = 4 * old_size - 1;
    run->windows = g_new0(Region *, run->window_mask + 1);
    for (guint i = 0; i < old_size; i++)
        if (old[i] != NULL)
            enter_window(run, old[i]);
}

Region *run_add_array(Run *run, Array *array, MemorySpace space)
{
    Region *region = run_find_array(run, array->address);
    if (region != NULL)
        return region;
    if (2 * run->regions->len > run->window_mask)
        grow_windows(run);
    region = add_region(run, (Region){.space = space,
                                      .name = array->name,
                                      .bytes = (guint32)array->bytes,
                                      .array = array_ref(array)});
    enter_window(run, region);
    return region;
}

static void observer_free(Observer *observer)
{
    observer->free(observer);
}

/* Whether the kernel passes data between blocks, or uses the heap, where the order of blocks
 * affects the result. */
static gboolean needs_one_thread(const KernelCode *code)
{
    for (guint i = 0; i < code->instructions->len; i++) {
        const Form *form = &code_instruction(code, i)->form;
        gboolean orders =
            form->opcode == OP_FENCE || form_pick(form, MOD_ACQUIRE, MOD_SC) != MOD_NONE;
        if (orders && form_has(form, MOD_GPU))
            return TRUE;
    }
    return code->uses_heap;
}

static DeviceLimits with_defaults(DeviceLimits limits)
{
    enum {
        STACK_BYTES = 1024,
        HEAP_BYTES = 8 << 20,
        PRINTF_BYTES = 1 << 20,
        MOST_PRINTF_BYTES = 1 << 28,
        PENDING_LAUNCHES = 2048
    };
    return (DeviceLimits){limits.stack_bytes != 0 ? limits.stack_bytes : STACK_BYTES,
                          limits.heap_bytes != 0 ? limits.heap_bytes : HEAP_BYTES,
                          CLAMP(limits.printf_bytes, PRINTF_BYTES, MOST_PRINTF_BYTES),
                          limits.pending_launches != 0 ? limits.pending_launches
                                                       : PENDING_LAUNCHES};
}

/* The limit on call depth. It is deeper than a real stack of that size allows, because the
 * optimiser turns some recursion into loops. It is low enough that a block's frames cannot take all
 * memory. */
static guint find_max_depth(const Run *run)
{
    enum {
        SMALLEST_FRAME = 8,
        USUAL_DEPTH = 2048,
        LEAST_DEPTH = 512,
        MOST_BYTES = 1 << 30,
        PAGE = 4096
    };
    const KernelCode *code = run->code;
    gsize level_bytes = (gsize)WARP_SIZE * code->frame_bytes + code->register_bytes + PAGE;
    gsize wanted = MAX(run->settings.limits.stack_bytes / SMALLEST_FRAME, USUAL_DEPTH);
    return (guint)CLAMP(MIN(wanted, MOST_BYTES / level_bytes / run->n_warps), LEAST_DEPTH,
                        MAX_CALL_DEPTH - 1);
}

static Dim3 find_cluster(const KernelCode *code, const Launch *launch)
{
    return !dim3_is_zero(launch->cluster) ? launch->cluster
           : !dim3_is_zero(code->cluster) ? code->cluster
                                          : (Dim3){1, 1, 1};
}

gboolean run_accepts_cluster(const KernelCode *code, const Launch *launch, GError **error)
{
    guint64 n_blocks = dim3_volume(find_cluster(code, launch));
    return n_blocks == 1 || code->shared->len * (n_blocks + 1) <= NO_SUCH_BLOCK_WINDOW ||
           fail_at(error, ERROR_UNSUPPORTED, code->place,
                   "in clusters of this size, the simulator takes at most %u shared variables in "
                   "one kernel",
                   (guint)(NO_SUCH_BLOCK_WINDOW / (n_blocks + 1)));
}

Run *run_new(const KernelCode *code, const Launch *launch, RunSettings settings)
{
    Run *run = g_new0(Run, 1);
    run->code = code;
    run->launch = launch;
    run->settings = settings;
    run->settings.limits = with_defaults(settings.limits);
    run->regions = g_ptr_array_new_with_free_func((GDestroyNotify)region_free);
    run->shared_bytes = round_up(code->shared_bytes, 16) + launch->shared_bytes;
    run->n_threads = (guint32)dim3_volume(launch->block);
    run->n_warps = (run->n_threads + WARP_SIZE - 1) / WARP_SIZE;
    run->max_depth = find_max_depth(run);
    run->n_blocks = dim3_volume(launch->grid);
    run->cluster = find_cluster(code, launch);
    run->cluster_blocks = (guint)dim3_volume(run->cluster);
    run->n_workers = settings.schedule != 0 || needs_one_thread(code)
                         ? 1
                         : (guint)MIN(settings.threads, run->n_blocks / run->cluster_blocks);
    run->observers = g_new(GPtrArray *, run->n_workers);
    for (guint i = 0; i < run->n_workers; i++)
        run->observers[i] = g_ptr_array_new_with_free_func((GDestroyNotify)observer_free);
    run->output = g_string_new(NULL);
    run->window_mask = 63;
    run->windows = g_new0(Region *, run->window_mask + 1);
    run->variables = g_hash_table_new(g_str_hash, g_str_equal);

    add_variables(run, code->shared, SPACE_SHARED);
    add_variables(run, code->locals, SPACE_LOCAL);
    run_add_array(run, (Array *)launch->parameters, SPACE_CONSTANT);
    return run;
}

void run_free(Run *run)
{
    for (guint i = 0; i < run->n_workers; i++)
        g_ptr_array_unref(run->observers[i]);
    g_free(run->observers);
    g_ptr_array_unref(run->regions);
    g_string_free(run->output, TRUE);
    g_free(run->windows);
    g_hash_table_unref(run->variables);
    g_free(run->prologue);
    g_free(run->ops);
    g_clear_pointer(&run->grid_barrier, grid_barrier_free);
    pages_free(run->locks, sizeof *run->locks);
    g_free(run);
}

guint64 run_fixed_bits(const Run *run, const Value *value)
{
    const Array *parameters = run->launch->parameters;
    if (value->kind == VALUE_ADDRESS) {
        const Array *array = value->symbol != NULL
                                 ? g_hash_table_lookup(run->variables, value->symbol->name)
                                 : parameters;
        return array != NULL ? array->address : 0;
    }
    if (value->kind != VALUE_PARAMETER)
        return value->bits;
    guint64 bits = 0;
    if (value->bits + type_bits(value->type) / 8 <= parameters->bytes)
        memcpy(&bits, parameters->data + value->bits, type_bits(value->type) / 8);
    return extend(bits, value->type);
}

static guint64 greatest_common_divisor(guint64 a, guint64 b)
{
    return b == 0 ? a : greatest_common_divisor(b, a % b);
}

void run_spread_blocks(Run *run)
{
    /* A stride in the golden ratio spreads the sample evenly, whatever the row length of the
     * grid. */
    guint64 n_clusters = run->n_blocks / run->cluster_blocks;
    run->block_stride = (guint64)((double)n_clusters * 0.6180339887);
    while (greatest_common_divisor(run->block_stride, n_clusters) != 1)
        run->block_stride++;
}

void run_stop(Run *run, RunOutcome reason)
{
    RunOutcome none = RUN_FINISHED;
    atomic_compare_exchange_strong(&run->outcome, &none, reason);
}

/* Merges the workers' output by the rank of the blocks, as one worker would have printed it. */
static void gather_output(Run *run, Worker **workers)
{
    g_autofree guint *taken = g_new0(guint, run->n_workers);
    while (run->output->len <= run->settings.limits.printf_bytes) {
        const OutputPiece *best = NULL;
        guint owner = 0;
        for (guint i = 0; i < run->n_workers; i++) {
            const GArray *pieces = workers[i]->output_pieces;
            if (taken[i] < pieces->len &&
                (best == NULL || g_array_index(pieces, OutputPiece, taken[i]).rank < best->rank)) {
                best = &g_array_index(pieces, OutputPiece, taken[i]);
                owner = i;
            }
        }
        if (best == NULL)
            return;
        gsize start = taken[owner]++ > 0 ? best[-1].end : 0;
        g_string_append_len(run->output, workers[owner]->output->str + start,
                            (gssize)(best->end - start));
    }
    g_string_truncate(run->output, run->settings.limits.printf_bytes);
    run->output_was_cut = TRUE;
}

RunOutcome run_execute(Run *run)
{
    run->locks = pages_new(sizeof *run->locks);
    if (run->locks == NULL)
        return RUN_OUT_OF_MEMORY;
    for (guint i = 0; i < run->observers[0]->len; i++) {
        const Observer *observer = run->observers[0]->pdata[i];
        run->announces_collectives |= observer->collective != NULL;
        run->announces_bad_values |= observer->bad_value != NULL;
    }
    run_bind(run);
    run->next_block -= run->next_block % run->cluster_blocks;
    if (run->launch->is_cooperative) {
        run->grid_barrier = grid_barrier_new(run);
        run->next_block = 0; /* even if a probe wants only one block */
    }

    g_autoptr(GPtrArray) workers = g_ptr_array_new_with_free_func((GDestroyNotify)worker_free);
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    for (guint i = 0; i < run->n_workers; i++)
        g_ptr_array_add(workers, worker_new(run, i));
    for (guint i = 1; i < run->n_workers; i++) {
        /* Workers claim blocks as they go, so the others do the work of a thread that fails to
         * start. */
        GThread *thread = g_thread_try_new("simulator", worker_run, workers->pdata[i], NULL);
        if (thread != NULL)
            g_ptr_array_add(threads, thread);
    }
    worker_run(workers->pdata[0]);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);

    for (guint i = 0; i < run->n_workers; i++)
        run->trapped |= ((Worker *)workers->pdata[i])->trapped;
    gather_output(run, (Worker **)workers->pdata);
    return run->outcome;
}

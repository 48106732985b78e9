/* A launch may take a few attempts. Each starts from optimistic guesses: that blocks can run in
 * parallel, that only the arrays which the code seems to write are written, that no access is
 * smaller than an element, that a barrier separates each shared variable's reads from its writes. A
 * wrong guess stops the attempt, mostly within its first warps; the arrays are then put back, and
 * the next attempt does not make that guess. */
#include "simulation/simulation.h"

#include "base/error.h"
#include "observe/index-overflow.h"
#include "observe/observers.h"
#include "ptx/pointer-use.h"
#include "races/checker.h"
#include "races/restrict.h"
#include "simulation/children.h"
#include "simulation/module-memory.h"
#include "simulation/undo-logging.h"

enum { DEFAULT_BUDGET = 200000000, WRONG_GUESSES_BEFORE_COPYING_ALL = 3 };

/* The checkers number threads in 32 bits. That many would take minutes in any case. */
#define MAX_THREADS ((guint64)1 << 32)

struct Simulation {
    GHashTable *linked; /* "kernel module style [block]" -> KernelCode */
    GHashTable *sites;  /* Program -> its SiteTable, once it has been checked */
    ModuleMemory *module_memory;
};

const DeviceProperties *simulation_properties(void)
{
    return simulated_device();
}

/* A warp gets registers 8 at a time for each thread, from one of four equal files. */
guint32 simulation_most_threads(guint32 registers)
{
    enum { REGISTER_UNIT = 8, FILES = 4 };
    const DeviceProperties *device = simulated_device();
    guint32 for_a_warp = (guint32)round_up(MAX(registers, 1), REGISTER_UNIT) * WARP_SIZE;
    return MIN(device->registers_per_block / FILES / for_a_warp * FILES * WARP_SIZE,
               device->threads_per_block);
}

Simulation *simulation_new(void)
{
    Simulation *simulation = g_new(Simulation, 1);
    simulation->linked =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)code_free);
    simulation->sites = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)site_table_free);
    simulation->module_memory = module_memory_new();
    return simulation;
}

void simulation_free(Simulation *simulation)
{
    g_hash_table_unref(simulation->sites);
    g_hash_table_unref(simulation->linked);
    module_memory_free(simulation->module_memory);
    g_free(simulation);
}

Array *simulation_variable(Simulation *simulation, PtxModule *build, const char *symbol,
                           GError **error)
{
    return module_memory_variable(simulation->module_memory, build, symbol, error);
}

static const KernelCode *find_code(Simulation *simulation, PtxModule *build, const char *kernel,
                                   LinkStyle style, Dim3 block, GError **error)
{
    g_autofree char *key = g_strdup_printf("%s %p %d", kernel, (void *)build, style);
    g_autofree char *sized = g_strdup_printf("%s %u %u %u", key, block.x, block.y, block.z);
    const KernelCode *known = g_hash_table_lookup(simulation->linked, key);
    if (known == NULL)
        known = g_hash_table_lookup(simulation->linked, sized);
    if (known != NULL)
        return known;
    g_autoptr(KernelCode) code = code_link(build, kernel, style, &block, error);
    if (code == NULL || !run_accepts(code, error))
        return NULL;
    g_hash_table_insert(simulation->linked, g_strdup(code->is_for_one_block ? sized : key), code);
    return g_steal_pointer(&code);
}

static const SiteTable *find_sites(Simulation *simulation, const KernelCode *code)
{
    if (!g_hash_table_contains(simulation->sites, code))
        g_hash_table_insert(simulation->sites, (gpointer)code, site_table_new(code));
    return g_hash_table_lookup(simulation->sites, code);
}

/* What lasts through all the attempts at one launch. */
typedef struct {
    Simulation *simulation;
    const KernelCode *code;
    const Launch *launch;
    const SimulationOptions *options;
    RunSettings settings;
    RaceChecker *races; /* NULL with checks off */
    LaunchResult *result;
    GHashTable *copied; /* the arrays that have a Change */
    guint n_wrong_guesses;
    OverflowSearch *overflows;
    Children *children; /* NULL unless the kernel calls the runtime */
} Attempts;

static gboolean keep_copy(Attempts *attempts, const Region *region, GError **error)
{
    if (region == NULL || region->space != SPACE_GLOBAL ||
        !g_hash_table_add(attempts->copied, region->array))
        return TRUE;
    if (attempts->options->may_log_writes && attempts->children == NULL &&
        undo_logging_is_cheaper(attempts->launch, region->array))
        return launch_result_add_undo_log(attempts->result, region->array) != NULL;
    return launch_result_add_change(attempts->result, region->array, error) != NULL;
}

static gboolean allow_writes(Attempts *attempts, Run *run, GError **error)
{
    const KernelCode *code = attempts->code;
    for (ValueId id = 1; id < code->values->len; id++) {
        const Value *value = code_value(code, id);
        if (value->is_stored_through &&
            !keep_copy(attempts, run_find_array(run, run_fixed_bits(run, value)), error))
            return FALSE;
    }
    for (guint i = 0; i < run->regions->len; i++) {
        Region *region = run->regions->pdata[i];
        if (region->array == NULL)
            continue;
        if ((region->is_heap || attempts->n_wrong_guesses >= WRONG_GUESSES_BEFORE_COPYING_ALL) &&
            !keep_copy(attempts, region, error))
            return FALSE;
        region->is_writable = g_hash_table_contains(attempts->copied, region->array);
        region->is_watched = attempts->options->checks && region->array->defined != NULL;
    }
    return TRUE;
}

static void add_observers(Attempts *attempts, Run *run, const AliasChecker *aliases,
                          GPtrArray *reports, GPtrArray *counts)
{
    const SimulationOptions *options = attempts->options;
    undo_logging_begin(run, attempts->result);
    if (options->checks)
        race_checker_begin(attempts->races, run);
    for (guint i = 0; i < run->n_workers; i++) {
        Report *report = report_new();
        Observer *races = options->checks ? race_observer_new(attempts->races, report) : NULL;
        g_ptr_array_add(reports, report);
        g_ptr_array_add(run->observers[i], fault_observer_new(report, options->checks));
        if (options->checks) {
            g_ptr_array_add(run->observers[i], races);
            g_ptr_array_add(run->observers[i], undefined_observer_new(report));
            g_ptr_array_add(run->observers[i], overflow_observer_new(attempts->overflows));
            add_alias_observer(run, i, report);
            add_accumulator_observer(run, i, report);
        }
        if (aliases != NULL)
            g_ptr_array_add(run->observers[i], alias_observer_new(aliases, report));
        if (options->profile) {
            g_ptr_array_add(
                counts, g_new0(guint64, (gsize)attempts->code->instructions->len * COUNTER_COUNT));
            g_ptr_array_add(run->observers[i], profile_observer_new(counts->pdata[i]));
        }
        if (attempts->children != NULL)
            children_begin(attempts->children, run, report, races);
    }
    if (options->probe != NULL && options->probe->begin != NULL)
        options->probe->begin(options->probe, run);
}

static gboolean is_real(const SimulationOptions *options)
{
    return options->probe == NULL || options->probe->is_real;
}

/* The result's `changes` list only the arrays that the caller gave. The others become hidden. */
static void settle_changes(Attempts *attempts, Run *run)
{
    for (guint i = 0; i < run->regions->len; i++) {
        const Region *region = run->regions->pdata[i];
        if (region->array == NULL || !region->is_writable || region->is_sparse)
            continue;
        if (attempts->options->checks)
            array_settle_defined(region->array);
        else
            array_infer_defined(region->array);
    }
    GPtrArray *changes = attempts->result->changes, *hidden = attempts->result->hidden.changes;
    for (guint i = changes->len; i-- > 0;) {
        Change *change = changes->pdata[i];
        if (is_real(attempts->options) &&
            !g_ptr_array_find(attempts->launch->arrays, change->array, NULL))
            g_ptr_array_add(hidden, g_ptr_array_steal_index(changes, i));
        else if (attempts->options->checks &&
                 (attempts->children == NULL || !children_have_run(attempts->children)))
            change->writers = race_checker_take_writers(
                attempts->races, run_find_array(run, change->array->address));
    }
}

/* A shared array that has an element for each block, and not for each thread. */
static void advise_if_swapped(Finding *finding)
{
    const Spot *spot = &finding->spot;
    guint64 blocks = dim3_volume(finding->grid), threads = dim3_volume(finding->block);
    /* A block may well have twice or half as many threads as its array has elements. */
    if ((finding->kind == FINDING_OUT_OF_BOUNDS || finding->kind == FINDING_UNINITIALIZED_READ) &&
        spot->space == SPACE_SHARED && blocks % WARP_SIZE == 0 &&
        (guint64)spot_elements(spot) == blocks && threads != blocks && threads != 2 * blocks &&
        2 * threads != blocks)
        finding_advise(finding, ADVICE_SWAPPED_LAUNCH,
                       (Details){{(gint64)blocks, (gint64)threads}});
}

static void conclude(Attempts *attempts, Run *run, const GPtrArray *reports,
                     const GPtrArray *counts)
{
    LaunchResult *result = attempts->result;
    result->checked = attempts->options->checks;
    result->cut_short = run->trapped || run->outcome != RUN_FINISHED;
    g_string_append_len(result->output, run->output->str, (gssize)run->output->len);
    if (run->output_was_cut)
        result->note = g_strdup_printf("the kernel printed more than %zu MiB; the rest is left out",
                                       run->settings.limits.printf_bytes >> 20);
    report_conclude(reports, result);
    overflow_search_advise(attempts->overflows, result->findings);
    for (guint i = 0; i < result->findings->len; i++)
        advise_if_swapped(result->findings->pdata[i]);
    const KernelCode *code = attempts->code;
    result->needs_optimised_run = result->checked && result->findings->len == 0 &&
                                  (code->is_recursive || code_moves_pieces(code));
    if (attempts->options->profile)
        result->profile = profile_from_counts(attempts->code, counts);
    if (attempts->options->profile && attempts->children != NULL)
        children_add_counts(attempts->children, result->profile);
    Probe *probe = attempts->options->probe;
    if (is_real(attempts->options))
        result->hidden = module_memory_keep_heap(attempts->simulation->module_memory, run);
    settle_changes(attempts, run);
    if (probe != NULL && probe->end != NULL)
        probe->end(probe, run, result);
}

static gboolean learn_from(Attempts *attempts, const Run *run, GError **error)
{
    switch (atomic_load(&run->outcome)) {
    case RUN_INTERRUPTED:
        return fail(error, ERROR_INTERRUPTED, "interrupted");
    case RUN_OVER_LIMIT:
        return fail(error, ERROR_UNSUPPORTED,
                    "the launch runs more than %" G_GUINT64_FORMAT " instructions",
                    attempts->settings.limit);
    case RUN_OUT_OF_MEMORY:
        return fail(error, ERROR_UNSUPPORTED, "there is not enough memory to simulate this launch");
    case RUN_UNALIGNED_ROW:
        return fail(error, ERROR_UNSUPPORTED,
                    "the simulator lacks accesses to a surface whose rows are not a multiple of "
                    "the size of the access; make the array wider");
    case RUN_NEEDS_ORDER:
        attempts->settings.threads = 1;
        return TRUE;
    case RUN_NEEDS_WRITE:
        attempts->n_wrong_guesses++;
        return keep_copy(attempts, run->unexpected, error);
    default:
        return TRUE;
    }
}

static gboolean attempt(Attempts *attempts, gboolean *is_over, GError **error)
{
    g_autoptr(Run) run = run_new(attempts->code, attempts->launch, attempts->settings);
    g_autoptr(GPtrArray) reports = g_ptr_array_new_with_free_func((GDestroyNotify)report_free);
    g_autoptr(GPtrArray) counts = g_ptr_array_new_with_free_func(g_free);
    if (!module_memory_prepare(attempts->simulation->module_memory, run, error) ||
        !allow_writes(attempts, run, error))
        return FALSE;

    gint64 start = g_get_monotonic_time();
    g_autoptr(AliasChecker) aliases = attempts->options->checks ? alias_checker_new(run) : NULL;
    add_observers(attempts, run, aliases, reports, counts);
    run_execute(run);
    if (attempts->children != NULL && !children_run(attempts->children, error)) {
        launch_result_undo(attempts->result);
        return FALSE;
    }
    RunOutcome outcome = run->outcome;
    attempts->result->seconds += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    *is_over = outcome == RUN_FINISHED || outcome == RUN_HUNG || outcome == RUN_SEEN_ENOUGH;
    if (outcome == RUN_FINISHED && is_real(attempts->options) && !run->has_waited_for_host &&
        overflow_search_needs_repeat(attempts->overflows))
        *is_over = FALSE;
    if (*is_over) {
        conclude(attempts, run, reports, counts);
        return TRUE;
    }
    launch_result_undo(attempts->result);
    return learn_from(attempts, run, error);
}

static gboolean check_size(const Launch *launch, const SimulationOptions *options, GError **error)
{
    guint64 n_warps = round_up(dim3_volume(launch->block), WARP_SIZE) / WARP_SIZE;
    guint64 n_blocks = dim3_volume(launch->grid);
    if (n_blocks > MAX_THREADS / WARP_SIZE / n_warps)
        return fail_too_large(
            error,
            "the simulator runs at most %" G_GUINT64_FORMAT
            " blocks of this size in one launch, and this one has %" G_GUINT64_FORMAT,
            MAX_THREADS / WARP_SIZE / n_warps, n_blocks);
    if (options->limit != 0 && n_blocks * n_warps > options->limit)
        return fail(error, ERROR_UNSUPPORTED,
                    "the launch runs more than %" G_GUINT64_FORMAT " instructions", options->limit);
    return TRUE;
}

static LinkStyle link_style(const SimulationOptions *options)
{
    const Probe *probe = options->probe;
    if (probe != NULL && probe->named)
        return LINK_NAMED;
    return options->profile || (probe != NULL && probe->plain) ? LINK_PLAIN : LINK_TIDY;
}

static const KernelCode *link_child(void *data, const Launch *launch, GError **error)
{
    const Attempts *attempts = data;
    return check_size(launch, attempts->options, error)
               ? find_code(attempts->simulation, attempts->code->module, launch->kernel,
                           link_style(attempts->options), launch->block, error)
               : NULL;
}

static const SiteTable *find_child_sites(void *data, const KernelCode *code)
{
    return find_sites(((Attempts *)data)->simulation, code);
}

LaunchResult *simulation_run(Simulation *simulation, PtxModule *build, const Launch *launch,
                             const SimulationOptions *options, GError **error)
{
    if (!check_size(launch, options, error))
        return NULL;
    const KernelCode *code =
        find_code(simulation, build, launch->kernel, link_style(options), launch->block, error);
    if (code == NULL || !run_accepts_cluster(code, launch, error))
        return NULL;

    g_autoptr(LaunchResult) result = launch_result_new();
    g_autoptr(RaceChecker) races =
        options->checks ? race_checker_new(find_sites(simulation, code)) : NULL;
    g_autoptr(GHashTable) copied = g_hash_table_new(NULL, NULL);
    g_autoptr(OverflowSearch) overflows = overflow_search_new();
    RunSettings settings = {MIN(options->threads != 0 ? options->threads : g_get_num_processors(),
                                SIMULATION_MAX_WORKERS),
                            options->schedule,
                            options->budget != 0 ? options->budget : DEFAULT_BUDGET,
                            options->limit,
                            options->limits,
                            options->wait_for_host,
                            options->host};
    Attempts attempts = {
        simulation, code, launch, options, settings, races, result, copied, .overflows = overflows};
    g_autoptr(Children) children = attempts.children =
        code->calls_runtime ? children_new((KernelSource){link_child, find_child_sites, &attempts},
                                           simulation->module_memory, options)
                            : NULL;
    for (gboolean is_over = FALSE; !is_over;)
        if (!attempt(&attempts, &is_over, error))
            return NULL;
    return g_steal_pointer(&result);
}

/* The assembler needs about a register for each word that the kernel keeps, and takes more where
 * that makes it faster. Asking it takes a compile, so it is not asked about a small kernel. */
gboolean simulation_may_lack_registers(Simulation *simulation, PtxModule *build,
                                       const Launch *launch)
{
    enum { MOST_REGISTERS = 255, SPARE_REGISTERS = 32 };
    guint64 threads = dim3_volume(launch->block);
    const PtxFunction *kernel = ptx_module_find_kernel(build, launch->kernel);
    /* With __launch_bounds__, the assembler keeps to what such a block has. */
    if (threads <= simulation_most_threads(MOST_REGISTERS) || kernel == NULL ||
        kernel->max_threads != 0)
        return FALSE;
    const KernelCode *code =
        find_code(simulation, build, launch->kernel, LINK_TIDY, launch->block, NULL);
    if (code == NULL)
        return FALSE;
    guint32 words =
        (code->register_bytes - code->state_start) / REGISTER_BYTES + code->frame_bytes / 4;
    return code->routines->len > 1 ||
           threads > simulation_most_threads(SPARE_REGISTERS + 2 * words);
}

guint64 simulation_plain_pointers(Simulation *simulation, PtxModule *build, const Launch *launch)
{
    const KernelCode *code =
        find_code(simulation, build, launch->kernel, LINK_TIDY, launch->block, NULL);
    return code != NULL ? code_find_plain_pointers(code) : 0;
}

gboolean simulation_may_poll(Simulation *simulation, PtxModule *build, const Launch *launch)
{
    const KernelCode *code =
        find_code(simulation, build, launch->kernel, LINK_TIDY, launch->block, NULL);
    return code != NULL && code_may_poll(code);
}

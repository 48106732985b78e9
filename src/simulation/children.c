#include "simulation/children.h"

#include "base/error.h"
#include "observe/observers.h"
#include "races/checker.h"
#include "races/family.h"
#include "races/restrict.h"
#include "simulation/row-transfer.h"

/* What is kept for each kernel that runs as a child. */
typedef struct {
    const KernelCode *code;
    const SiteTable *sites; /* NULL with checks off */
    RaceChecker *races;     /* the same, and for a RowTransfer */
    guint64 *counts;        /* of this attempt; NULL unless it is profiled */
} ChildKernel;

/* A grid that has run, but whose children have not all completed. */
typedef struct {
    Run *run;          /* NULL once only tail launches are left */
    GPtrArray *queued; /* ChildGrid, with the tail launches last */
    guint next;
    gboolean is_pending; /* it is a child, but not a tail launch */
} OpenGrid;

struct Children {
    KernelSource kernels;
    ModuleMemory *module_memory;
    const SimulationOptions *options;
    GHashTable *known; /* KernelCode -> ChildKernel */
    RowTransfers *transfers;

    /* For one attempt. */
    Run *root;
    guint first_probe_observer;
    Report *report;
    Family family;
    FamilyChecker *checker; /* NULL with checks off */
    GArray *open;           /* OpenGrid, the host's launch first */
    GPtrArray *reported;    /* Run: findings point to their regions */
    guint64 n_blocks;       /* of the grids so far */
};

static void child_kernel_free(gpointer pointer)
{
    ChildKernel *kernel = pointer;
    g_clear_pointer(&kernel->races, race_checker_free);
    g_free(kernel->counts);
    g_free(kernel);
}

Children *children_new(KernelSource kernels, ModuleMemory *module_memory,
                       const SimulationOptions *options)
{
    Children *children = g_new(Children, 1);
    *children = (Children){kernels,
                           module_memory,
                           options,
                           g_hash_table_new_full(NULL, NULL, NULL, child_kernel_free),
                           row_transfers_new(),
                           .open = g_array_new(FALSE, FALSE, sizeof(OpenGrid)),
                           .reported = g_ptr_array_new_with_free_func((GDestroyNotify)run_free)};
    return children;
}

void children_free(Children *children)
{
    g_clear_pointer(&children->checker, family_checker_free);
    g_ptr_array_unref(children->reported);
    g_array_unref(children->open);
    g_hash_table_unref(children->known);
    row_transfers_free(children->transfers);
    g_free(children);
}

static void forget_counts(gpointer code G_GNUC_UNUSED, gpointer kernel, gpointer data G_GNUC_UNUSED)
{
    g_clear_pointer(&((ChildKernel *)kernel)->counts, g_free);
}

void children_begin(Children *children, Run *parent, Report *report, Observer *races)
{
    g_hash_table_foreach(children->known, forget_counts, NULL);
    g_ptr_array_set_size(children->reported, 0);
    g_clear_pointer(&children->checker, family_checker_free);
    children->root = parent;
    children->report = report;
    children->family = (Family){children->options->check_child};
    children->n_blocks = parent->n_blocks;
    parent->device_runtime = device_runtime_new(&children->family);
    if (races != NULL) {
        children->checker = family_checker_new(report);
        family_checker_observe(children->checker, parent,
                               children->kernels.find_sites(children->kernels.data, parent->code),
                               races, NULL, 0);
    }
    children->first_probe_observer = parent->observers[0]->len;
}

static ChildKernel *find_kernel(Children *children, const ChildGrid *child, GError **error)
{
    KernelSource *kernels = &children->kernels;
    const KernelCode *code = child->kernel != NULL
                                 ? kernels->link(kernels->data, &child->launch, error)
                                 : row_transfers_code(children->transfers, child->place);
    ChildKernel *kernel = g_hash_table_lookup(children->known, code);
    if (code == NULL || kernel != NULL)
        return kernel;
    kernel = g_new(ChildKernel, 1);
    *kernel = (ChildKernel){code};
    if (children->options->checks && child->kernel != NULL) {
        kernel->sites = kernels->find_sites(kernels->data, code);
        kernel->races = race_checker_new(kernel->sites);
    } else if (children->options->checks) {
        kernel->sites = row_transfers_sites(children->transfers, child->place);
    }
    g_hash_table_insert(children->known, (gpointer)code, kernel);
    return kernel;
}

/* Gives `to` the arrays that may change, and the state of the heap, that `from` has. */
static void share_memory(Run *to, const Run *from)
{
    for (guint i = 0; i < from->regions->len; i++) {
        const Region *source = from->regions->pdata[i];
        Region *region = source->array != NULL ? run_find_array(to, source->array->address) : NULL;
        if (region == NULL && source->is_heap && !source->is_freed)
            region = run_add_heap_block(to, source->array);
        if (region == NULL)
            continue;
        region->is_freed = source->is_freed;
        region->is_writable = source->is_writable;
        region->is_watched = source->is_watched;
    }
    to->heap_bytes = from->heap_bytes;
}

/* Shows a child's accesses to the probe's observers, as if they were those of the host's launch. */
typedef struct {
    Observer observer;
    const Children *children;
} Relay;

#define FOR_PROBE_OBSERVERS(observer, children)                            \
    for (guint each = (children)->first_probe_observer;                    \
         each < (children)->root->observers[0]->len &&                     \
         ((observer) = (children)->root->observers[0]->pdata[each], TRUE); \
         each++)

static void relay_access(Observer *relay, Warp *warp, const Access *access)
{
    const Children *children = ((Relay *)relay)->children;
    const Array *array = access->region->array;
    Access relayed = *access;
    relayed.region = array != NULL ? run_find_array(children->root, array->address) : NULL;
    Observer *observer;
    FOR_PROBE_OBSERVERS(observer, children)
    if (relayed.region != NULL && observer->access != NULL)
        observer->access(observer, warp, &relayed);
}

static void relay_fault(Observer *relay, Warp *warp, const Fault *fault)
{
    Observer *observer;
    FOR_PROBE_OBSERVERS(observer, ((Relay *)relay)->children)
    if (observer->fault != NULL)
        observer->fault(observer, warp, fault);
}

static void relay_free(Observer *relay)
{
    g_free(relay);
}

/* A copy may move bytes that nothing has written, so what it says of those goes to `ignored`. */
static void add_observers(Children *children, Run *run, ChildKernel *kernel, const ChildGrid *child,
                          Report *ignored)
{
    const SimulationOptions *options = children->options;
    GPtrArray *observers = run->observers[0];
    Observer *races = NULL;
    g_ptr_array_add(observers, fault_observer_new(children->report, options->checks));
    if (kernel->races != NULL) {
        race_checker_begin(kernel->races, run);
        g_ptr_array_add(observers, races = race_observer_new(kernel->races, children->report));
        add_alias_observer(run, 0, children->report);
    }
    if (options->checks) {
        g_ptr_array_add(observers,
                        undefined_observer_new(child->kernel != NULL ? children->report : ignored));
        family_checker_observe(children->checker, run, kernel->sites, races, child,
                               children->open->len);
    }
    if (options->profile && child->kernel != NULL) {
        if (kernel->counts == NULL)
            kernel->counts = g_new0(guint64, (gsize)run->code->instructions->len * COUNTER_COUNT);
        g_ptr_array_add(observers, profile_observer_new(kernel->counts));
    }
    Relay relay = {{.access = relay_access, .fault = relay_fault, .free = relay_free}, children};
    g_ptr_array_add(observers, g_memdup2(&relay, sizeof relay));
}

static void add_to_root(Run *root, const Run *run)
{
    gsize room = root->settings.limits.printf_bytes - root->output->len;
    g_string_append_len(root->output, run->output->str, (gssize)MIN(run->output->len, room));
    root->output_was_cut |= run->output_was_cut || run->output->len > room;
    root->trapped |= run->trapped;
    root->spent = run->spent;
    root->unexpected = run->unexpected;
    share_memory(root, run);
    run_stop(root, run->outcome);
}

static gint compare_tails_last(gconstpointer a, gconstpointer b)
{
    return (*(ChildGrid *const *)a)->is_tail - (*(ChildGrid *const *)b)->is_tail;
}

static void open_grid(Children *children, Run *run, gboolean is_pending)
{
    OpenGrid grid = {run,
                     run->device_runtime != NULL ? device_runtime_take_children(run->device_runtime)
                                                 : g_ptr_array_new(),
                     .is_pending = is_pending};
    g_clear_pointer(&run->device_runtime, device_runtime_free);
    g_ptr_array_sort(grid.queued, compare_tails_last); /* it is stable */
    for (guint i = 0; i < grid.queued->len; i++)
        children->family.n_pending += (gsize)((const ChildGrid *)grid.queued->pdata[i])->is_tail;
    g_array_append_val(children->open, grid);
}

static void drop_run(const Children *children, OpenGrid *grid)
{
    Run *run = g_steal_pointer(&grid->run);
    if (run != NULL && run != children->root && !g_ptr_array_find(children->reported, run, NULL))
        run_free(run);
}

static void close_grid(Children *children)
{
    OpenGrid *grid = &g_array_index(children->open, OpenGrid, children->open->len - 1);
    children->family.n_pending -= (gsize)grid->is_pending;
    drop_run(children, grid);
    g_ptr_array_set_free_func(grid->queued, (GDestroyNotify)child_grid_free);
    g_ptr_array_unref(grid->queued);
    g_array_set_size(children->open, children->open->len - 1);
}

static gboolean run_child(Children *children, const ChildGrid *child, GError **error)
{
    Run *root = children->root;
    ChildKernel *kernel = find_kernel(children, child, error);
    if (kernel == NULL)
        return FALSE;
    RunSettings settings = root->settings;
    settings.threads = 1;
    g_autoptr(Run) run = run_new(kernel->code, &child->launch, settings);
    if (!module_memory_prepare(children->module_memory, run, error))
        return FALSE;
    share_memory(run, root);
    run->spent = root->spent;
    run->first_rank = children->n_blocks;
    children->n_blocks += run->n_blocks;
    children->family.depth = children->open->len;
    children->family.n_pending += (gsize)!child->is_tail;
    if (kernel->code->calls_runtime)
        run->device_runtime = device_runtime_new(&children->family);

    guint n_findings = report_count(children->report);
    Report *ignored = report_new();
    g_autoptr(AliasChecker) aliases = kernel->races != NULL ? alias_checker_new(run) : NULL;
    add_observers(children, run, kernel, child, ignored);
    if (aliases != NULL)
        g_ptr_array_add(run->observers[0], alias_observer_new(aliases, children->report));
    run_execute(run);
    report_free(ignored);
    add_to_root(root, run);
    if (report_count(children->report) > n_findings || run->unexpected != NULL)
        g_ptr_array_add(children->reported, run);
    open_grid(children, g_steal_pointer(&run), !child->is_tail);
    return TRUE;
}

/* Such a probe sees only the parent's code. A stepper that has stopped there misses nothing. */
static gboolean check_probe(const Children *children, const GPtrArray *queued, GError **error)
{
    const Probe *probe = children->options->probe;
    if (probe == NULL || probe->is_real || queued->len == 0 ||
        (children->root->outcome != RUN_FINISHED && !probe->optimised))
        return TRUE;
    const ChildGrid *child = queued->pdata[0];
    return fail_at(error, ERROR_UNSUPPORTED, child->place,
                   "this command cannot follow a launch from a kernel; to look into %s, launch it "
                   "by itself",
                   child->name);
}

gboolean children_run(Children *children, GError **error)
{
    Run *root = children->root;
    open_grid(children, root, FALSE);
    gboolean ran = check_probe(children, g_array_index(children->open, OpenGrid, 0).queued, error);
    while (children->open->len > 0) {
        OpenGrid *grid = &g_array_index(children->open, OpenGrid, children->open->len - 1);
        if (!ran || root->trapped || run_is_stopped(root) || grid->next == grid->queued->len) {
            close_grid(children);
            continue;
        }
        const ChildGrid *child = grid->queued->pdata[grid->next++];
        if (child->is_tail) {
            drop_run(children, grid);
            children->family.n_pending--;
        }
        ran = run_child(children, child, error);
    }
    return ran;
}

gboolean children_have_run(const Children *children)
{
    return children->n_blocks > children->root->n_blocks;
}

static void add_counts(gpointer code, gpointer pointer, gpointer all)
{
    const ChildKernel *kernel = pointer;
    if (kernel->counts == NULL)
        return;
    g_autoptr(GPtrArray) counts = g_ptr_array_new();
    g_ptr_array_add(counts, kernel->counts);
    Profile *profile = profile_from_counts(code, counts);
    profile_merge(all, profile);
    profile_free(profile);
}

void children_add_counts(const Children *children, Profile *profile)
{
    g_hash_table_foreach(children->known, add_counts, profile);
}

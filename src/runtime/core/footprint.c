#include "runtime/core/footprint.h"

#include "runtime/core/hazard.h"
#include "sim/observer.h"

typedef struct {
    Observer observer;
    Footprint *footprint;
} FootprintObserver;

static void add_access(ByteSet *set, const Access *access)
{
    if (access_is_one_run(access)) {
        byteset_add(set, access->offsets[0], (gsize)access->size * WARP_SIZE);
        return;
    }
    FOR_LANES_IN (lane, access->lanes)
        byteset_add(set, access->offsets[lane], access->size);
}

static void on_access(Observer *observer, Warp *warp G_GNUC_UNUSED, const Access *access)
{
    const Footprint *footprint = ((const FootprintObserver *)observer)->footprint;
    guint index = access->region->index;
    if (index >= footprint->by_region->len)
        return;
    Reached *reached = &g_array_index(footprint->by_region, Reached, index);
    if (access->kind != ACCESS_WRITE && !g_atomic_int_get(&reached->is_read))
        g_atomic_int_set(&reached->is_read, TRUE);
    Use *use = reached->use;
    if (use == NULL)
        return;
    Strength strength = access->op->instruction->strength;
    gboolean is_atomic = strength > STRENGTH_VOLATILE || access->kind == ACCESS_ATOMIC;
    Touch touch = access->kind == ACCESS_READ ? (is_atomic ? TOUCH_ATOMIC_READ : TOUCH_READ)
                                              : (is_atomic ? TOUCH_ATOMIC_WRITE : TOUCH_WRITE);
    add_access(&use->bytes[touch], access);
    if (footprint->may_poll && strength != STRENGTH_PLAIN && access->kind != ACCESS_WRITE)
        add_access(&use->polled, access);
}

static void add_array(Footprint *footprint, const Allocation *allocation)
{
    if (allocation->array != NULL &&
        allocation_is_visible_to(allocation, footprint->work->stream->context))
        g_ptr_array_add(footprint->arrays, allocation->array);
}

/* A variable counts only if something leads to it, because those of two files may have one symbol.
 */
static void add_other_arrays(Footprint *footprint)
{
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < footprint->arrays->len; i++)
        g_hash_table_add(known, footprint->arrays->pdata[i]);
    const GPtrArray *live = allocations_live(footprint->work->runtime);
    for (guint i = 0; i < live->len; i++) {
        const Allocation *allocation = live->pdata[i];
        if (!allocation->is_variable && !g_hash_table_contains(known, allocation->array))
            add_array(footprint, allocation);
    }
}

/* Nothing reads the list of arrays until the next attempt. */
static void on_fault(Observer *observer, Warp *warp, const Fault *fault)
{
    Footprint *footprint = ((FootprintObserver *)observer)->footprint;
    if (fault->kind != FAULT_NO_SUCH_ADDRESS)
        return;
    __atomic_store_n(&footprint->stray_address, fault->address, __ATOMIC_RELAXED);
    if (g_atomic_int_compare_and_exchange(&footprint->has_all_arrays, FALSE, TRUE)) {
        run_stop(warp->run, RUN_NEEDS_REPEAT);
        add_other_arrays(footprint);
    }
}

static void observer_free(Observer *observer)
{
    g_free(observer);
}

gboolean footprint_needs_use(const Footprint *footprint, const Allocation *allocation)
{
    return footprint->may_poll || hazard_is_possible(footprint->work, allocation);
}

static Reached watch_region(const Footprint *footprint, Region *region)
{
    const Work *work = footprint->work;
    Allocation *allocation =
        region->array != NULL ? allocation_near(work->runtime, region->array->address) : NULL;
    if (allocation == NULL)
        return (Reached){0};
    gboolean is_followed = (footprint->follows_writes && region->is_writable) ||
                           footprint_needs_use(footprint, allocation);
    region->is_watched |= is_followed;
    return (Reached){allocation, is_followed ? use_new(allocation, USE_ACCESSES, work) : NULL,
                     .is_read = !region->is_watched || region->space == SPACE_CONSTANT};
}

static void begin(Probe *probe, Run *run)
{
    Footprint *footprint = (Footprint *)probe;
    footprint->uses_heap = run->code->uses_heap;
    g_array_set_size(footprint->by_region, 0);
    for (guint i = 0; i < run->regions->len; i++) {
        Reached reached = watch_region(footprint, run->regions->pdata[i]);
        g_array_append_val(footprint->by_region, reached);
    }
    FootprintObserver observer = {{.access = on_access, .fault = on_fault, .free = observer_free},
                                  footprint};
    for (guint i = 0; i < run->n_workers; i++)
        g_ptr_array_add(run->observers[i], g_memdup2(&observer, sizeof observer));
}

static void reached_clear(gpointer reached)
{
    g_clear_pointer(&((Reached *)reached)->use, use_unref);
}

void footprint_init(Footprint *footprint, const Work *work, gboolean may_poll,
                    const GPtrArray *likely, const GPtrArray *variables)
{
    /* What the host writes while a kernel waits cannot be repeated. */
    *footprint = (Footprint){{.is_real = TRUE, .begin = begin},
                             work,
                             may_poll,
                             .arrays = g_ptr_array_new(),
                             .has_all_arrays = may_poll,
                             .by_region = g_array_new(FALSE, FALSE, sizeof(Reached))};
    g_array_set_clear_func(footprint->by_region, reached_clear);
    /* Of two variables with one symbol, the later one counts. */
    for (guint i = 0; i < likely->len; i++)
        if (!g_ptr_array_find((GPtrArray *)variables, likely->pdata[i], NULL))
            add_array(footprint, likely->pdata[i]);
    for (guint i = 0; i < variables->len; i++)
        add_array(footprint, variables->pdata[i]);
    if (may_poll)
        add_other_arrays(footprint);
}

void footprint_clear(Footprint *footprint)
{
    g_clear_pointer(&footprint->arrays, g_ptr_array_unref);
    g_clear_pointer(&footprint->by_region, g_array_unref);
}

guint64 footprint_hash_polled(const Footprint *footprint)
{
    const guint64 fnv_prime = 0x100000001b3;
    guint64 hash = 1;
    for (guint i = 0; i < footprint->by_region->len; i++) {
        const Use *use = g_array_index(footprint->by_region, Reached, i).use;
        for (gsize at = 0; use != NULL && use->allocation->array != NULL &&
                           byteset_find_common(&use->polled, &use->polled, &at);
             at++)
            hash =
                (hash ^ __atomic_load_n(&use->allocation->data[at], __ATOMIC_RELAXED)) * fnv_prime;
    }
    return hash;
}

void footprint_check(Footprint *footprint, LaunchResult *result)
{
    g_autoptr(GPtrArray) uses = g_ptr_array_new();
    for (guint i = 0; i < footprint->by_region->len; i++) {
        Use *use = g_array_index(footprint->by_region, Reached, i).use;
        if (use == NULL || use_is_empty(use))
            continue;
        /* If it had to wait, others wrote meanwhile. */
        const Change *change = use->allocation->array == NULL || footprint->work->has_waited
                                   ? NULL
                                   : launch_result_find_change(result, use->allocation->array);
        use->old = change != NULL && change->before != NULL ? change->before->data : NULL;
        use->undo_log = change != NULL ? change->undo_log : NULL;
        g_ptr_array_add(uses, use);
    }
    hazards_check(footprint->work, uses, result->findings);
}

/* Two launches are equal if they have one kernel, the same sizes and the same numbers. Their
 * pointers may differ, as in a loop that swaps two arrays. A loop that also passes its counter has
 * no equal launches, so its later iterations are estimated less and less often. */
#include "runtime/core/launch-times.h"

#include <string.h>

#include "device/estimate.h"

enum {
    ALWAYS_ESTIMATED = 32, /* different launches of one kernel with the same sizes */
};

typedef struct {
    LaunchTime time;
    gboolean is_known, depends_on_data;
    guint n_uses;
} Known;

struct LaunchTimes {
    GHashTable *by_sizes; /* Known: the latest estimate, and the number of different launches */
    GHashTable *by_arguments;
    GHashTable *n_estimates; /* by kernel */
};

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 g_free);
}

LaunchTimes *launch_times_new(void)
{
    LaunchTimes *times = g_new(LaunchTimes, 1);
    *times = (LaunchTimes){table_new(), table_new(), g_hash_table_new(NULL, NULL)};
    return times;
}

#define APPEND(key, value) g_byte_array_append(key, (const guint8 *)&(value), sizeof(value))

/* Of a pointer, only what decides its sectors counts. */
static void append_argument(GByteArray *key, const guint8 *bytes, const CType *type)
{
    guint64 address;
    if (type->kind == CTYPE_POINTER) {
        memcpy(&address, bytes, sizeof address);
        guint8 alignment = address == 0 ? SECTOR_BYTES : address % SECTOR_BYTES;
        APPEND(key, alignment);
    } else if (type->kind == CTYPE_STRUCT) {
        for (guint i = 0; i < type->n_fields; i++)
            if (type->fields[i].offset + type->fields[i].type->size <= type->size)
                append_argument(key, bytes + type->fields[i].offset, type->fields[i].type);
    } else {
        g_byte_array_append(key, bytes, (guint)type->size);
    }
}

static Known *find_known(GHashTable *table, const GByteArray *key)
{
    g_autoptr(GBytes) bytes = g_bytes_new(key->data, key->len);
    Known *known = g_hash_table_lookup(table, bytes);
    if (known == NULL)
        g_hash_table_insert(table, g_bytes_ref(bytes), known = g_new0(Known, 1));
    return known;
}

static GPtrArray *list_arrays(const Kernel *kernel)
{
    GPtrArray *arrays = g_ptr_array_new();
    g_autoptr(GPtrArray) variables = g_ptr_array_new();
    registry_make_variables(kernel->module);
    registry_list_variables(kernel->module, variables);
    const GPtrArray *live = allocations_live(kernel->module->runtime);
    for (guint i = 0; i < live->len; i++)
        if (!((const Allocation *)live->pdata[i])->is_variable)
            g_ptr_array_add(arrays, ((const Allocation *)live->pdata[i])->array);
    for (guint i = 0; i < variables->len; i++)
        g_ptr_array_add(arrays, ((const Allocation *)variables->pdata[i])->array);
    return arrays;
}

static double find_share(const Estimate *estimate)
{
    double share = estimate->waves;
    for (Bound bound = 0; bound < BOUND_RESOURCE_COUNT; bound++)
        share = MAX(share, estimate->busy[bound]);
    return MIN(share, 1);
}

static void estimate_launch(LaunchTimes *times, const Kernel *kernel, const Launch *launch,
                            const GpuModel *model, Known *known)
{
    ProgramModule *module = kernel->module;
    Runtime *runtime = module->runtime;
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(times->n_estimates, kernel)) + 1;
    g_hash_table_insert(times->n_estimates, (gpointer)kernel, GUINT_TO_POINTER(count));
    g_autoptr(GPtrArray) arrays = list_arrays(kernel);
    Launch sampled = *launch;
    sampled.arrays = arrays;
    Estimate estimate = {{kernel->name, launch->grid, launch->block, launch->shared_bytes}};
    module->is_being_estimated = TRUE;
    g_autoptr(LaunchResult) result =
        device_estimate(runtime->device, module->code, &sampled,
                        &(LaunchOptions){.budget = runtime->settings.budget, .group_size = count},
                        model, &estimate, NULL);
    module->is_being_estimated = FALSE;
    known->is_known = result != NULL && result->findings->len == 0;
    if (result == NULL)
        return;
    /* A rewind moves the arrays' data, and the host may hold its address. */
    launch_result_redo(result);
    launch_result_undo(result);
    known->time = (LaunchTime){estimate.member.seconds, find_share(&estimate), estimate.bound};
    known->depends_on_data = estimate.depends_on_data;
    estimate_clear(&estimate);
}

static gboolean is_power_of_two(guint count)
{
    return (count & (count - 1)) == 0;
}

/* Each doubling of the count brings the same number of new estimates. */
static gboolean is_due(guint count)
{
    return count <= ALWAYS_ESTIMATED ||
           count % (1u << (g_bit_storage(count / ALWAYS_ESTIMATED) + 1)) == 0;
}

gboolean launch_times_find(LaunchTimes *times, const Kernel *kernel, const Launch *launch,
                           const GpuModel *model, LaunchTime *time)
{
    g_autoptr(GByteArray) key = g_byte_array_new();
    guintptr identity = (guintptr)kernel;
    APPEND(key, identity);
    APPEND(key, launch->grid);
    APPEND(key, launch->block);
    APPEND(key, launch->shared_bytes);
    Known *latest = find_known(times->by_sizes, key);
    for (guint i = 0; i < kernel->signature->n_parameters; i++) {
        const CField *parameter = &kernel->signature->parameters[i];
        append_argument(key, launch->parameters->data + parameter->offset, parameter->type);
    }
    Known *known = find_known(times->by_arguments, key);
    guint n_uses = ++known->n_uses;
    if (n_uses == 1 && !is_due(++latest->n_uses)) {
        *known = *latest;
        known->n_uses = 1;
    } else if (n_uses == 1 || (known->depends_on_data && is_power_of_two(n_uses))) {
        estimate_launch(times, kernel, launch, model, known);
        *latest = (Known){known->time, known->is_known, known->depends_on_data, latest->n_uses};
    }
    *time = known->time;
    return known->is_known;
}

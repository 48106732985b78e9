#include "runtime/core/allocation.h"

#include <string.h>
#include <unistd.h>

#include "base/pages.h"
#include "cxx/allocations.h"
#include "runtime/core/garbage.h"
#include "runtime/core/lineage.h"
#include "runtime/core/pools.h"
#include "runtime/core/results.h"
#include "runtime/core/site.h"
#include "runtime/core/snapshot.h"

struct Allocations {
    GTree *by_address;  /* those that are freed too */
    GPtrArray *live;    /* a release leaves NULL there, until the list is next asked for */
    guint n_released;   /* how many of those it has */
    gsize device_bytes; /* on all devices */
};

Allocations *allocations_new(void)
{
    Allocations *allocations = g_new0(Allocations, 1);
    allocations->by_address = g_tree_new_full(compare_addresses, NULL, NULL, NULL);
    allocations->live = g_ptr_array_new();
    return allocations;
}

int compare_addresses(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    return (a > b) - (a < b);
}

GTreeNode *tree_find_floor(GTree *tree, guint64 address)
{
    GTreeNode *above = g_tree_upper_bound(tree, GSIZE_TO_POINTER(address));
    return above != NULL ? g_tree_node_previous(above) : g_tree_node_last(tree);
}

const GPtrArray *allocations_live(Runtime *runtime)
{
    GPtrArray *live = runtime->allocations->live;
    if (runtime->allocations->n_released == 0)
        return live;
    guint n_kept = 0;
    for (guint i = 0; i < live->len; i++) {
        Allocation *allocation = live->pdata[i];
        if (allocation != NULL)
            live->pdata[allocation->live_index = n_kept++] = allocation;
    }
    g_ptr_array_set_size(live, (int)n_kept);
    runtime->allocations->n_released = 0;
    return live;
}

gboolean allocation_is_visible_to(const Allocation *allocation, const Context *context)
{
    if (allocation->pool != NULL)
        return (allocation->pool->visible_to & context_bit(context)) != 0;
    return allocation->kind != MEMORY_DEVICE || allocation->context == context ||
           (context->peers & context_bit(allocation->context)) != 0;
}

static void count_bytes(Runtime *runtime, const Allocation *allocation, gssize change)
{
    if (allocation->kind != MEMORY_DEVICE)
        return;
    runtime->allocations->device_bytes += (gsize)change;
    allocation->context->used_bytes += (gsize)change;
}

static void make_live(Runtime *runtime, Allocation *allocation)
{
    allocation->live_index = runtime->allocations->live->len;
    g_ptr_array_add(runtime->allocations->live, allocation);
    count_bytes(runtime, allocation, (gssize)allocation->bytes);
}

static Allocation *enter(Runtime *runtime, Allocation fields)
{
    Allocations *allocations = runtime->allocations;
    Allocation *allocation = g_memdup2(&fields, sizeof fields);
    allocation->context = context_current(runtime);
    allocation->runtime = runtime;
    make_live(runtime, allocation);
    g_tree_replace(allocations->by_address, GSIZE_TO_POINTER(fields.address), allocation);
    if (fields.kind == MEMORY_REGISTERED)
        g_tree_replace(allocations->by_address, GSIZE_TO_POINTER(fields.array->address),
                       allocation);
    if (fields.kind != MEMORY_DEVICE)
        watch_add(runtime, fields.address, fields.bytes);
    return allocation;
}

/* Names it after the variable that will hold the pointer, or else from the source line. */
static void choose_name(Runtime *runtime, Allocation *allocation, void *const *holder)
{
    static const CType numbers[] = {[2] = {CTYPE_NUMBER, .size = 2},
                                    [4] = {CTYPE_NUMBER, .size = 4},
                                    [8] = {CTYPE_NUMBER, .size = 8}};
    HostBuffer variable;
    if (site_find_variable(runtime, GPOINTER_TO_SIZE(holder), &variable) &&
        variable.bytes == sizeof *holder) {
        allocation->name = g_strdup(variable.name);
        if (variable.target_bytes < G_N_ELEMENTS(numbers) &&
            numbers[variable.target_bytes].size > 0)
            allocation->type = &numbers[variable.target_bytes];
        return;
    }
    g_autofree char *line = source_store_line(runtime->texts, allocation->made);
    allocation->name = cxx_name_device_allocation(line);
    allocation->is_nameless = allocation->name == NULL;
    if (allocation->is_nameless)
        allocation->name = g_strdup_printf("the array of line %d", allocation->made.line);
}

/* Until a kernel gives it a type, it holds 32-bit words, for which the race checker needs least
 * memory. */
static Array *new_array(Call *call, const char *name, gsize bytes)
{
    g_autoptr(GError) error = NULL;
    ElementType type = bytes % 4 == 0 ? ELEMENT_UINT : ELEMENT_UCHAR;
    Array *array = array_new(name, type, 1, &(gsize){bytes / element_size(type)}, &error);
    if (array == NULL)
        stop_unsupported(call->runtime, call_place(call), "on the simulator, %s", error->message);
    return array;
}

static Array *new_mapped_array(Call *call, const char *name, gsize bytes)
{
    Runtime *runtime = call->runtime;
    Array *array = new_array(call, name, bytes);
    if (!host_mapping_add(runtime, array, FALSE))
        stop_unsupported(runtime, call_place(call),
                         "the simulator has no room for more managed or pinned memory");
    return array;
}

Allocation *allocation_new(Call *call, MemoryKind kind, gsize bytes, void *const *holder)
{
    Runtime *runtime = call->runtime;
    Allocations *allocations = runtime->allocations;
    if (bytes >
        device_properties(runtime->device)->memory_bytes - context_current(runtime)->used_bytes)
        return NULL;
    if (bytes + allocations->device_bytes > (gsize)sysconf(_SC_PHYS_PAGES) * (gsize)getpagesize())
        stop_unsupported(runtime, call_place(call),
                         "the program's device memory is more than this machine has");
    Allocation fields = {kind, .bytes = bytes, .made = call_place(call)};
    choose_name(runtime, &fields, holder);
    fields.array = (kind == MEMORY_DEVICE ? new_array : new_mapped_array)(call, fields.name, bytes);
    fields.address = fields.array->address;
    fields.data = fields.array->data;
    if (kind == MEMORY_DEVICE && runtime->settings.checks)
        array_undefine_all(fields.array);
    Allocation *allocation = enter(runtime, fields);
    if (kind == MEMORY_DEVICE)
        lineage_enter(runtime, allocation);
    return allocation;
}

Allocation *allocation_for_variable(Runtime *runtime, Array *array, MemoryKind kind)
{
    return enter(runtime, (Allocation){kind, g_strdup(array->name), .is_variable = TRUE,
                                       .address = array->address, .bytes = array->bytes,
                                       .array = array_ref(array), .data = array->data});
}

Allocation *allocation_adopt(Runtime *runtime, Array *array)
{
    return enter(runtime,
                 (Allocation){MEMORY_DEVICE, g_strdup(array->name), .address = array->address,
                              .bytes = array->bytes, .array = array, .data = array->data});
}

Allocation *allocation_register(Call *call, void *start, gsize bytes)
{
    Array *array = new_array(call, "the registered memory", bytes);
    pages_free(array->data, bytes);
    array->data = start;
    return enter(call->runtime,
                 (Allocation){MEMORY_REGISTERED, g_strdup(array->name), .is_nameless = TRUE,
                              .address = GPOINTER_TO_SIZE(start), .bytes = bytes, .array = array,
                              .data = start, .made = call_place(call)});
}

void allocation_renew(Runtime *runtime, Allocation *allocation)
{
    if (allocation->array != NULL)
        return;
    Array *array =
        new_array(&(Call){runtime, .place = allocation->made}, allocation->name, allocation->bytes);
    array->address = allocation->address;
    if (runtime->settings.checks)
        array_undefine_all(array);
    allocation->array = array;
    allocation->data = array->data;
    if (allocation->type != NULL)
        allocation_set_element(allocation, allocation->type, NULL);
    make_live(runtime, allocation);
}

void allocation_set_freed(Allocation *allocation, gboolean is_freed)
{
    if (allocation->pool != NULL && is_freed != allocation->is_freed)
        (is_freed ? pool_give_back : pool_take)(allocation->pool, allocation->bytes);
    allocation->is_freed = is_freed;
}

void allocation_release(Runtime *runtime, Allocation *allocation)
{
    Allocations *allocations = runtime->allocations;
    results_finish(runtime, allocation);
    snapshots_note_release(allocation);
    lineage_leave(allocation);
    if (allocation_is_mapped(allocation))
        garbage_release(runtime, allocation->address, allocation->bytes);
    if (allocation->kind != MEMORY_DEVICE)
        watch_remove(runtime, allocation->address, allocation->bytes);
    if (allocation->kind == MEMORY_REGISTERED) {
        allocation->array->data = NULL;
        g_tree_remove(allocations->by_address, GSIZE_TO_POINTER(allocation->address));
    } else if (allocation_is_mapped(allocation)) {
        host_mapping_remove(runtime, allocation->array);
    }
    count_bytes(runtime, allocation, -(gssize)allocation->bytes);
    /* A graph's next launch may have allocated it again already. */
    if (!allocation->is_of_graph)
        allocation_set_freed(allocation, TRUE);
    g_clear_pointer(&allocation->page_hints, g_free);
    g_clear_pointer(&allocation->array, array_unref);
    allocations->live->pdata[allocation->live_index] = NULL;
    allocations->n_released++;
}

static Allocation *if_near(Runtime *runtime, GTreeNode *node, guint64 address)
{
    if (node == NULL)
        return NULL;
    Allocation *allocation = g_tree_node_value(node);
    guint64 start = GPOINTER_TO_SIZE(g_tree_node_key(node));
    gboolean owns_window =
        is_cuda_address(runtime, start) && addresses_share_window(start, address);
    return owns_window || address - start < allocation->bytes ? allocation : NULL;
}

Allocation *allocation_near(Runtime *runtime, guint64 address)
{
    Allocations *allocations = runtime->allocations;
    Allocation *below =
        if_near(runtime, tree_find_floor(allocations->by_address, address), address);
    return below != NULL
               ? below
               : if_near(runtime,
                         g_tree_upper_bound(allocations->by_address, GSIZE_TO_POINTER(address)),
                         address);
}

const char *allocation_kind_name(const Allocation *allocation)
{
    static const char *const names[] = {"device memory", "managed memory", "pinned host memory",
                                        "registered host memory"};
    return names[allocation->kind];
}

void allocation_set_element(Allocation *allocation, const CType *element, const char *name)
{
    Array *array = allocation->array;
    if (array == NULL && element->size != 0)
        allocation->type = element;
    if (array == NULL || allocation->is_variable)
        return;
    if (allocation->is_nameless && name != NULL) {
        allocation->is_nameless = FALSE;
        g_free(allocation->name);
        g_free(array->name);
        allocation->name = g_strdup(name);
        array->name = g_strdup(name);
    }
    if (element->size == 0)
        return;
    allocation->type = element;
    array->record_bytes = element->size;
    if ((element->kind == CTYPE_NUMBER || element->kind == CTYPE_BOOL) &&
        array->bytes % element->size == 0) {
        array->type = element->element;
        array->shape[0] = array->count = array->bytes / element->size;
    }
}

static Shape shape_of(const Allocation *allocation)
{
    const Array *array = allocation->array;
    if (allocation->is_variable && array != NULL && array->type != ELEMENT_UCHAR && array->rank < 2)
        return (Shape){element_size(array->type), array->rank, {array->count}};
    gsize size = allocation->type != NULL ? allocation->type->size : 0;
    return size > 0 ? (Shape){size, 1, {allocation->bytes / size}} : (Shape){0};
}

Finding *allocation_describe_at(const Allocation *allocation, gint64 offset, Finding *finding)
{
    finding->spot.shape = shape_of(allocation);
    finding->spot.bytes = allocation->bytes;
    finding->spot.offset = offset;
    return allocation_describe(allocation, finding);
}

Finding *allocation_describe(const Allocation *allocation, Finding *finding)
{
    if (finding->spot.name == NULL)
        finding->spot.name = g_intern_string(allocation->name);
    if (finding->spot.space == SPACE_NONE)
        finding->spot.space = SPACE_GLOBAL;
    finding->allocated = allocation->made;
    return finding;
}

/* The first try runs on all cores, as the launch did. If blocks may have read each other's writes,
 * a second try runs them one at a time, in the same order as a recording does. */
#include "probe/element-writes.h"
#include "base/record.h"

#include <string.h>

typedef struct {
    ElementWrite element_write;
    guint64 rank, sequence;
} OrderedWrite;

/* Each worker has one. */
typedef struct {
    Observer observer;
    const Region *region;
    const RegionInfo *region_info;
    guint32 offset;
    guint member;
    gboolean in_order;
    guint64 counts[2]; /* stores, then atomics */
    OrderedWrite kept[2][KEPT_WRITES];
    guint32 distance, nearest;
    OrderedWrite nearest_write;
    gboolean reads_written;
} WriteObserver;

typedef struct {
    Probe probe;
    const ElementQuery *query;
    FoundWrites *found_writes;
    Arena *arena;
    GPtrArray *observers; /* the WriteObservers of the current attempt */
    GArray *ordered_writes;
    gboolean reads_written, communicates;
    GError *error;
} WriteSearchProbe;

static OrderedWrite describe_write(const WriteObserver *self, const Warp *warp,
                                   const Access *access, guint lane, guint32 skip)
{
    const Instruction *instruction = access->op->instruction;
    ElementType type = region_info_access_type(self->region_info, instruction, access->size);
    const char *atomic = atomic_name(instruction);
    guint8 bytes[ACCESS_MAX_SIZE] = {0};
    if (!access_stored_bytes(warp, access, lane, bytes) && atomic != NULL) {
        guint64 operand = source_get(
            warp, access->op, SOURCE_DATA + (guint)form_has(&instruction->form, MOD_CAS), lane);
        memcpy(bytes, &operand, sizeof operand);
    }
    skip = MIN(skip, ACCESS_MAX_SIZE - 8) / element_size(type) * element_size(type);
    return (OrderedWrite){{{self->member, warp->block->index, warp_thread(warp, lane)},
                           instruction->place,
                           atomic,
                           scalar_from(type, bytes + skip)},
                          self->in_order ? 0 : warp->block->rank,
                          self->counts[0] + self->counts[1]};
}

static void note_lane(WriteObserver *self, const Warp *warp, const Access *access, guint lane)
{
    guint32 size = (guint32)self->region_info->shape.element_bytes;
    guint32 first = access->offsets[lane] / size * size;
    guint32 last = (access->offsets[lane] + access->size - 1) / size * size;
    guint32 nearest = CLAMP(self->offset, first, last);
    guint32 distance = MAX(nearest, self->offset) - MIN(nearest, self->offset);
    if (distance == 0) {
        gboolean is_atomic = access->kind == ACCESS_ATOMIC;
        self->kept[is_atomic][self->counts[is_atomic] % KEPT_WRITES] =
            describe_write(self, warp, access, lane, self->offset - first);
        self->counts[is_atomic]++;
    }
    if (distance < self->distance) {
        self->distance = distance;
        self->nearest = nearest;
        self->nearest_write = describe_write(self, warp, access, lane, nearest - first);
    }
}

static void on_access(Observer *observer, Warp *warp, const Access *access)
{
    WriteObserver *self = (WriteObserver *)observer;
    self->reads_written |= access->kind != ACCESS_WRITE && access->region->array != NULL &&
                           access->region->is_writable;
    if (access->kind == ACCESS_READ || access->region != self->region)
        return;
    guint32 lanes = access->lanes;
    /* If a contiguous access misses the element, only its nearer end can be the nearest write. */
    if (access_is_one_run(access) && access->offsets[0] > self->offset + 8)
        lanes = 1;
    else if (access_is_one_run(access) &&
             access->offsets[WARP_SIZE - 1] + access->size <= self->offset)
        lanes = 1u << (WARP_SIZE - 1);
    FOR_LANES_IN (lane, lanes)
        note_lane(self, warp, access, lane);
}

static void write_observer_free(Observer *observer)
{
    g_free(observer);
}

static const Region *find_region(const ElementQuery *query, const Run *run)
{
    for (guint i = 0; i < run->regions->len; i++) {
        const Region *region = run->regions->pdata[i];
        if (query->array != NULL ? region->array == query->array
                                 : region->array != NULL && region->array->symbol != NULL &&
                                       g_strcmp0(region->name, query->name) == 0)
            return region;
    }
    return NULL;
}

/* Whether the kernel has a legal way for one block to see another block's writes. */
static gboolean communicates(const KernelCode *code)
{
    for (guint i = 0; i < code->instructions->len; i++) {
        const Instruction *instruction = code_instruction(code, i);
        if (instruction->strength != STRENGTH_PLAIN || instruction->form.opcode == OP_FENCE ||
            atomic_name(instruction) != NULL)
            return TRUE;
    }
    return code->uses_heap;
}

static void begin(Probe *probe, Run *run)
{
    WriteSearchProbe *search = (WriteSearchProbe *)probe;
    FoundWrites *found_writes = search->found_writes;
    const ElementQuery *query = search->query;
    const Region *region = find_region(query, run);
    g_ptr_array_set_size(search->observers, 0);
    search->communicates |= run->launch->is_cooperative;
    if (region != NULL && found_writes->region_info == NULL) {
        found_writes->region_info = region_info_new(search->arena, run, region, 1);
        if (!region_info_find(found_writes->region_info, query->subscripts, query->n_subscripts,
                              &found_writes->offset, &search->error))
            run_stop(run, RUN_SEEN_ENOUGH);
    }
    for (guint i = 0; i < run->regions->len; i++) {
        Region *each = run->regions->pdata[i];
        each->is_watched |= each->array != NULL && each->is_writable;
    }
    for (guint i = 0; i < run->n_workers; i++) {
        WriteObserver *self = g_new(WriteObserver, 1);
        *self = (WriteObserver){{.access = on_access, .free = write_observer_free},
                                region,
                                found_writes->region_info,
                                found_writes->offset,
                                probe->member,
                                run->n_workers == 1,
                                .distance = G_MAXUINT32};
        g_ptr_array_add(search->observers, self);
        g_ptr_array_add(run->observers[i], self);
    }
}

static guint32 distance_between(guint32 a, guint32 b)
{
    return MAX(a, b) - MIN(a, b);
}

static void gather(WriteSearchProbe *search, const WriteObserver *self)
{
    FoundWrites *found_writes = search->found_writes;
    search->reads_written |= self->reads_written;
    found_writes->n_stores += self->counts[0];
    found_writes->n_atomics += self->counts[1];
    for (int kind = 0; kind < 2; kind++)
        g_array_append_vals(search->ordered_writes, self->kept[kind],
                            (guint)MIN(self->counts[kind], KEPT_WRITES));
    guint32 known = distance_between(found_writes->nearest, found_writes->offset);
    if (self->distance == G_MAXUINT32 ||
        (found_writes->has_nearest &&
         (known < self->distance ||
          (known == self->distance &&
           found_writes->nearest_write.who.block < self->nearest_write.element_write.who.block))))
        return;
    found_writes->has_nearest = TRUE;
    found_writes->nearest = self->nearest;
    found_writes->nearest_write = self->nearest_write.element_write;
}

static void end(Probe *probe, Run *run, LaunchResult *result G_GNUC_UNUSED)
{
    WriteSearchProbe *search = (WriteSearchProbe *)probe;
    FoundWrites *found_writes = search->found_writes;
    for (guint i = 0; i < search->observers->len; i++)
        gather(search, search->observers->pdata[i]);
    search->communicates |= communicates(run->code);
    if (found_writes->region_info == NULL || search->error != NULL)
        return;
    const Array *array = found_writes->region_info->array;
    gsize index = found_writes->offset / element_size(array->type);
    found_writes->value = (NamedValue){
        region_info_element(search->arena, found_writes->region_info, found_writes->offset),
        array_still_unset(array, index) ? READING_UNSET : READING_NUMBER,
        array_get_number(array, index)};
}

static int compare_writes(gconstpointer first, gconstpointer second)
{
    const OrderedWrite *a = first, *b = second;
    if (a->element_write.who.member != b->element_write.who.member)
        return a->element_write.who.member < b->element_write.who.member ? -1 : 1;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

static void keep_last_writes(FoundWrites *found_writes, GArray *ordered_writes)
{
    guint counts[2] = {0};
    g_array_sort(ordered_writes, compare_writes);
    for (guint i = ordered_writes->len; i-- > 0;)
        if (counts[g_array_index(ordered_writes, OrderedWrite, i).element_write.atomic != NULL]++ >=
            KEPT_WRITES)
            g_array_remove_index(ordered_writes, i);
    for (guint i = 0; i < ordered_writes->len; i++)
        found_writes->writes[found_writes->n_writes++] =
            g_array_index(ordered_writes, OrderedWrite, i).element_write;
}

static gboolean is_known_race_free(const LaunchResult *result)
{
    return result->checked && result->findings->len == 0;
}

static gboolean try_search(const InspectedLaunch *inspected, const ElementQuery *query,
                           gboolean in_order, FoundWrites *found_writes, Arena *arena,
                           GError **error)
{
    g_autoptr(GPtrArray) observers = g_ptr_array_new();
    g_autoptr(GArray) ordered_writes = g_array_new(FALSE, FALSE, sizeof(OrderedWrite));
    WriteSearchProbe search = {
        {.named = in_order, .one_thread = in_order, .begin = begin, .end = end},
        query,
        found_writes,
        arena,
        observers,
        ordered_writes};
    *found_writes = (FoundWrites){0};
    gboolean ran = inspected->replay(inspected, &search.probe, error);
    if (search.error != NULL)
        g_propagate_error(ran ? error : NULL, search.error);
    keep_last_writes(found_writes, ordered_writes);
    found_writes->blocks_are_independent =
        !in_order && (!search.reads_written ||
                      (!search.communicates && is_known_race_free(inspected->launch->result)));
    return ran && search.error == NULL;
}

gboolean find_element_writes(const InspectedLaunch *inspected, const ElementQuery *query,
                             FoundWrites *found_writes, Arena *arena, GError **error)
{
    gboolean is_simple = inspected->launch->members->len == 1 && inspected->launch->schedule == 0 &&
                         !inspected->launch->result->cut_short;
    if (is_simple && !try_search(inspected, query, FALSE, found_writes, arena, error))
        return FALSE;
    return (is_simple &&
            (found_writes->blocks_are_independent || found_writes->region_info == NULL)) ||
           try_search(inspected, query, TRUE, found_writes, arena, error);
}

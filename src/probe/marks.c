#include "probe/marks.h"

#include "base/pages.h"
#include "base/record.h"
#include "base/spinlock.h"
#include "sim/observer.h"

enum { LOCK_BITS = 10 }; /* each lock covers 2^LOCK_BITS elements */

typedef struct {
    Observer observer;
    MarkProbe *probe;
    const Region *region; /* the array's region; NULL when the launch cannot access it */
    guint element_bits;
    gboolean has_marked;
    /* Some thread wrote to the array; some write was not at the thread's own position. */
    gboolean has_written, has_left_place;
} MarkObserver;

static void mark_map_clear(MarkMap *map)
{
    pages_free(map->marks, map->count * sizeof(MapMark));
    *map = (MarkMap){0};
}

static guint32 thread_number(const Warp *warp, guint lane)
{
    return (guint32)warp->block->index * warp->run->n_threads + warp_thread(warp, lane) + 1;
}

/* Whether thread `number`, which is another thread, is in the same warp or block as this one, when
 * the map is drawn by warp or by block. */
static gboolean shares_unit(const MarkProbe *probe, const Warp *warp, guint32 number)
{
    guint32 thread = number - 1 - (guint32)warp->block->index * warp->run->n_threads;
    return probe->kind == MAP_READS && probe->unit != BY_THREAD && thread < warp->run->n_threads &&
           (probe->unit == BY_BLOCK || thread / WARP_SIZE == warp->index);
}

/* Adds a thread to an element's mark. The mark keeps the lowest thread number, so that the result
 * does not depend on the order of blocks. */
static MapMark add_thread(const MarkProbe *probe, const Warp *warp, MapMark old, MapMark added)
{
    guint32 earlier = old & MARK_NUMBER, number = added & MARK_NUMBER;
    if (probe->unit == BY_COUNT)
        return MIN(old + 1, MARK_NUMBER);
    if (earlier == 0)
        return added;
    gboolean several = earlier != number && !shares_unit(probe, warp, earlier);
    return ((old | added) & ~(MapMark)MARK_NUMBER) | (several ? MARK_SEVERAL : 0) |
           MIN(earlier, number);
}

static atomic_bool *lock_of(MarkProbe *probe, gsize index)
{
    return &probe->locks[(index >> LOCK_BITS) % MARK_LOCKS].is_held;
}

/* The fast path for the most common access: the lanes access consecutive elements, and none of
 * those is marked yet. */
static gboolean mark_fresh_run(MarkObserver *self, const Access *access, MapMark first,
                               atomic_bool **held)
{
    gsize index = access->offsets[0] >> self->element_bits;
    if (access->size != 1u << self->element_bits || self->probe->unit == BY_COUNT ||
        (index ^ (index + WARP_SIZE - 1)) >> LOCK_BITS != 0 || !access_is_one_run(access))
        return FALSE;
    MapMark *marks = self->probe->current.marks + index, any = 0;
    spin_switch(held, lock_of(self->probe, index));
    /* Write first: reading a new page and then writing it would cause two page faults. */
    __atomic_fetch_or(marks, 0, __ATOMIC_RELAXED);
    FOR_LANES (lane)
        any |= marks[lane];
    if (any != 0)
        return FALSE;
    FOR_LANES (lane)
        marks[lane] = first + lane;
    return TRUE;
}

/* The map is of one field, which is only a part of what an access may touch. */
static void mark_field(MarkProbe *probe, const Warp *warp, const Access *access, MapMark first)
{
    const Array *array = probe->patch->array;
    gsize word = element_size(array->whole->type);
    atomic_bool *held = NULL;
    FOR_LANES_IN (lane, access->lanes) {
        gsize end = MIN((gsize)access->offsets[lane] + access->size, array->whole->bytes);
        for (gsize at = access->offsets[lane], i, last = G_MAXSIZE; at < end; at += word) {
            if (record_field_at(array->whole->record, at, &i) != array->field || i == last)
                continue;
            spin_switch(&held, lock_of(probe, i));
            probe->current.marks[i] =
                add_thread(probe, warp, probe->current.marks[i], first + lane);
            last = i;
        }
    }
    spin_switch(&held, NULL);
}

static void mark_elements(Observer *observer, Warp *warp, const Access *access)
{
    MarkObserver *self = (MarkObserver *)observer;
    MarkProbe *probe = self->probe;
    if (access->region != self->region ||
        access->kind == (probe->kind == MAP_READS ? ACCESS_WRITE : ACCESS_READ))
        return;
    self->has_marked = TRUE;
    MapMark first = thread_number(warp, 0) | (access->kind != ACCESS_ATOMIC ? MARK_PLAIN : 0);
    if (probe->patch->array->field != NULL) {
        mark_field(probe, warp, access, first);
        return;
    }
    MapMark *marks = probe->current.marks;
    atomic_bool *held = NULL;
    FOR_LANES_IN (lane, mark_fresh_run(self, access, first, &held) ? 0 : access->lanes) {
        gsize end = ((gsize)access->offsets[lane] + access->size - 1) >> self->element_bits;
        for (gsize i = access->offsets[lane] >> self->element_bits;
             i <= end && i < probe->current.count; i++) {
            spin_switch(&held, lock_of(probe, i));
            marks[i] = add_thread(probe, warp, marks[i], first + lane);
        }
    }
    spin_switch(&held, NULL);
}

/* Computes the column (`x`) and the row of each lane in the whole grid of threads. */
static void place_lanes(const Warp *warp, gsize *x, gsize *row)
{
    const Launch *launch = warp->run->launch;
    Dim3 size = launch->block, block = dim3_position(launch->grid, warp->block->index);
    Dim3 thread = dim3_position(size, warp_thread(warp, 0));
    FOR_LANES (lane) {
        x[lane] = (gsize)block.x * size.x + thread.x;
        row[lane] = ((gsize)block.z * size.z + thread.z) * launch->grid.y * size.y +
                    (gsize)block.y * size.y + thread.y;
        if (++thread.x < size.x)
            continue;
        thread.x = 0;
        if (++thread.y == size.y)
            thread = (Dim3){0, 0, thread.z + 1};
    }
}

/* If `checked` is not NULL, this also tests whether each thread accesses the element at its own
 * position in the grid. */
static void mark_lanes(MarkObserver *self, const Warp *warp, guint32 lanes, MapMark flags,
                       gboolean numbered, const Access *checked)
{
    const Launch *launch = warp->run->launch;
    const Patch *patch = self->probe->patch;
    gsize x[WARP_SIZE], row[WARP_SIZE], width = (gsize)launch->grid.x * launch->block.x;
    guint32 first = thread_number(warp, 0);
    place_lanes(warp, x, row);
    FOR_LANES_IN (lane, lanes) {
        self->probe->current.marks[row[lane] * width + x[lane]] |=
            flags | (numbered ? first + lane : 0);
        if (checked == NULL)
            continue;
        gsize place = (row[lane] * patch->width + x[lane]) * patch->channels;
        gsize index = patch->array->field != NULL
                          ? checked->offsets[lane] / patch->array->whole->record_bytes
                          : checked->offsets[lane] >> self->element_bits;
        self->has_left_place |= index - place >= patch->channels;
    }
    self->has_marked = TRUE;
    self->has_written |= checked != NULL;
}

static void mark_threads(Observer *observer, Warp *warp, const Access *access)
{
    MarkObserver *self = (MarkObserver *)observer;
    MemorySpace space = access->region->space;
    gboolean writes = space == SPACE_GLOBAL && access->kind != ACCESS_READ;
    if (space == SPACE_GLOBAL || space == SPACE_SHARED)
        mark_lanes(self, warp, access->lanes, MARK_BUSY, writes,
                   writes && access->region == self->region ? access : NULL);
}

static void mark_bad_accesses(Observer *observer, Warp *warp, const Fault *fault)
{
    if (fault->kind <= FAULT_READ_ONLY)
        mark_lanes((MarkObserver *)observer, warp, fault->lanes, MARK_STRAY, FALSE, NULL);
}

static void mark_observer_free(Observer *observer)
{
    g_free(observer);
}

/* Compares module variables by name, because a command holds only a copy of such a variable. */
static gboolean holds_array(const Region *region, const Array *array)
{
    return region->array == array || (region->array != NULL && region->array->symbol != NULL &&
                                      g_strcmp0(region->name, array->name) == 0);
}

static void begin(Probe *base, Run *run)
{
    MarkProbe *probe = (MarkProbe *)base;
    gboolean is_grid = probe->kind == MAP_GRID;
    mark_map_clear(&probe->current);
    if (probe->only_member >= 0 && base->member != (guint)probe->only_member)
        return;
    gsize count = is_grid ? run->n_blocks * run->n_threads : probe->patch->array->count;
    probe->current = (MarkMap){pages_new(count * sizeof(MapMark)), count, base->member};
    if (probe->current.marks == NULL) {
        run_stop(run, RUN_OUT_OF_MEMORY);
        return;
    }
    MarkObserver model = {{.access = is_grid ? mark_threads : mark_elements,
                           .fault = is_grid ? mark_bad_accesses : NULL,
                           .free = mark_observer_free},
                          probe};
    for (guint i = 0; i < run->regions->len; i++) {
        Region *region = run->regions->pdata[i];
        if (probe->patch != NULL && holds_array(region, array_whole(probe->patch->array))) {
            model.region = region;
            model.element_bits = g_bit_storage(element_size(probe->patch->array->type)) - 1;
        }
        region->is_watched |= region == model.region || (is_grid && region->space != SPACE_LOCAL);
    }
    for (guint i = 0; i < run->n_workers; i++)
        g_ptr_array_add(run->observers[i], g_memdup2(&model, sizeof model));
}

static void end(Probe *base, Run *run, LaunchResult *result G_GNUC_UNUSED)
{
    MarkProbe *probe = (MarkProbe *)base;
    gboolean has_marked = FALSE, has_written = FALSE, has_left_place = FALSE;
    if (probe->current.marks == NULL)
        return;
    for (guint i = 0; i < run->n_workers; i++) {
        const MarkObserver *observer = run->observers[i]->pdata[run->observers[i]->len - 1];
        has_marked |= observer->has_marked;
        has_written |= observer->has_written;
        has_left_place |= observer->has_left_place;
    }
    if (!has_marked && probe->result.marks != NULL)
        return;
    mark_map_clear(&probe->result);
    probe->result = probe->current;
    probe->result.is_aligned = has_written && !has_left_place;
    probe->current = (MarkMap){0};
}

void mark_probe_start(MarkProbe *probe)
{
    probe->probe.begin = begin;
    probe->probe.end = end;
}

void mark_probe_clear(MarkProbe *probe)
{
    mark_map_clear(&probe->current);
    mark_map_clear(&probe->result);
}

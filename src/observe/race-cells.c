#include "observe/race-cells.h"

#include <string.h>

#include "base/spinlock.h"
#include "observe/races.h"
#include "sim/memory.h"

/* One lane of the access. Only inlined functions get its address, so it stays in registers. */
typedef struct {
    const Scene *scene;
    Cell *planes[PLANE_COUNT];             /* good while the lock is held */
    Cell cell;                             /* this lane's own */
    Cell below_thread;                     /* a mask */
    Cell block_start, block_span, barrier; /* each in its own bits of a cell */
    gboolean warp_has_met;                 /* since that barrier */
} Check;

static guint32 cell_thread(const Scene *scene, Cell cell)
{
    return (guint32)(cell >> scene->thread_shift);
}

static guint32 thread_in_block(const Scene *scene, Cell cell)
{
    return cell_thread(scene, cell) - scene->ordering->first_thread;
}

static guint cell_lane(const Scene *scene, Cell cell)
{
    return cell_thread(scene, cell) % WARP_SIZE;
}

static guint64 cell_clock(const Scene *scene, Cell cell)
{
    return (cell & (((Cell)1 << scene->thread_shift) - 1)) >> CELL_CLOCK_SHIFT;
}

static const Site *site_of_cell(const Scene *scene, Cell cell)
{
    return &scene->sites[cell_site(cell) / 4];
}

INLINE gboolean is_own(const Check *check, Cell cell)
{
    return (cell ^ check->cell) <= check->below_thread;
}

INLINE gboolean in_own_block(const Check *check, Cell cell)
{
    return cell - check->block_start <= check->block_span;
}

static gboolean is_before_by_meeting(const Scene *scene, Cell own, Cell cell)
{
    return ordering_by_barrier(scene->ordering, thread_in_block(scene, own),
                               cell_thread(scene, cell), cell_clock(scene, cell),
                               cell_kind(cell) == ACCESS_READ);
}

/* Whether the cell is empty, or barriers alone put its access before this one. */
INLINE gboolean is_settled(const Check *check, Cell cell)
{
    return cell == 0 || is_own(check, cell) ||
           ((cell & check->below_thread) < check->barrier && in_own_block(check, cell)) ||
           (UNLIKELY(check->warp_has_met) && is_before_by_meeting(check->scene, check->cell, cell));
}

INLINE Cell peek(const Check *check, Plane plane, gsize granule)
{
    return check->planes[plane] != NULL ? check->planes[plane][granule] : 0;
}

INLINE void poke(Check *check, Plane plane, gsize granule, Cell cell)
{
    if (UNLIKELY(check->planes[plane] == NULL) &&
        (check->planes[plane] = shadow_plane(check->scene->shadow, plane)) == NULL)
        run_stop(check->scene->warp->run, RUN_OUT_OF_MEMORY);
    else
        check->planes[plane][granule] = cell;
}

/* Whether an earlier access, which is not settled, races with this one. */
static gboolean clashes(const Scene *scene, Cell own, Cell earlier)
{
    gboolean in_other_block = thread_in_block(scene, earlier) >= scene->ordering->n_threads;
    if (scene->warp->run->n_workers > 1 && in_other_block) {
        run_stop(scene->warp->run, RUN_NEEDS_ORDER);
        return FALSE;
    }
    const Site *first = site_of_cell(scene, earlier), *second = &scene->sites[scene->site];
    return (first->strength + second->strength < STRENGTH_SYNCHRONISED ||
            (in_other_block && (first->within_block || second->within_block))) &&
           !ordering_by_chain(scene->ordering, thread_in_block(scene, own),
                              cell_thread(scene, earlier), cell_clock(scene, earlier));
}

INLINE gboolean races_with(const Check *check, Cell earlier)
{
    return UNLIKELY(!is_settled(check, earlier)) && clashes(check->scene, check->cell, earlier);
}

static RaceSide side_of(const Scene *scene, Cell cell)
{
    guint32 thread = cell_thread(scene, cell), per_block = scene->ordering->n_threads;
    const Site *site = site_of_cell(scene, cell);
    return (RaceSide){thread / per_block, thread % per_block, cell_kind(cell),
                      site->strength,     site->within_block, site->place};
}

static void report_race(const Scene *scene, Cell own, Cell earlier)
{
    race_note(scene->report, scene->warp, scene->access, side_of(scene, earlier),
              side_of(scene, own));
}

INLINE gboolean check_one(const Check *check, Cell earlier)
{
    if (!races_with(check, earlier))
        return FALSE;
    report_race(check->scene, check->cell, earlier);
    return TRUE;
}

/* Whether either of a pair of planes holds a race. */
INLINE gboolean check_pair(const Check *check, Plane pair, gsize granule)
{
    return check->planes[pair] != NULL && (check_one(check, check->planes[pair][granule]) ||
                                           check_one(check, peek(check, pair + 1, granule)));
}

/* Keeps the least and the greatest thread of those that are not before this one. */
INLINE void remember_in_pair(Check *check, Plane pair, gsize granule, Cell flags)
{
    Cell least = peek(check, pair, granule), greatest = peek(check, pair + 1, granule);
    Cell own = check->cell;
    Cell first = is_settled(check, least) ? own : least;
    Cell second = is_settled(check, greatest) ? own : greatest;
    Cell low = MIN(own, MIN(first, second)), high = MAX(own, MAX(first, second));
    poke(check, pair, granule, low | flags);
    if (high != low || greatest != 0)
        poke(check, pair + 1, granule, high != low ? high : 0);
}

static gpointer store_key(const Scene *scene, Cell cell)
{
    return GUINT_TO_POINTER(cell_site(cell) * WARP_SIZE + scene->warp->index);
}

static guint32 twin_lanes(const Scene *scene, Cell write)
{
    return *scene->stores != NULL
               ? GPOINTER_TO_UINT(g_hash_table_lookup(*scene->stores, store_key(scene, write)))
               : 0;
}

INLINE void check_read(Check *check, gsize granule)
{
    const Scene *scene = check->scene;
    Cell last = check->planes[PLANE_LAST][granule];
    check_pair(check, PLANE_ATOMICS, granule);
    if (last == 0 || (cell_kind(last) == ACCESS_READ && is_own(check, last))) {
        check->planes[PLANE_LAST][granule] = check->cell;
        return;
    }
    if (cell_kind(last) == ACCESS_WRITE && races_with(check, last)) {
        /* Threads that all store the same value may each read it back. */
        if ((last & CELL_TWINS) && (twin_lanes(scene, last) >> cell_lane(scene, check->cell) & 1))
            return;
        report_race(scene, check->cell, last);
    }
    remember_in_pair(check, PLANE_READS, granule, 0);
}

/* Memory is not yet changed, so a value from an earlier lane of the same store is not in it. */
READS_DEVICE_MEMORY static gboolean stores_same_value(const Scene *scene, guint lane)
{
    const Access *access = scene->access;
    guint8 own[ACCESS_MAX_SIZE], there[ACCESS_MAX_SIZE];
    if (!access_stored_bytes(scene->warp, access, lane, own))
        return FALSE;
    FOR_LANES_IN (other, access->lanes & ((1u << lane) - 1))
        if (access->offsets[other] == access->offsets[lane])
            return access_stored_bytes(scene->warp, access, other, there) &&
                   memcmp(own, there, access->size) == 0;
    return memcmp(own, access_bytes(access, lane), access->size) == 0;
}

static void note_twin(const Scene *scene, guint lane, Cell *last)
{
    *last |= CELL_TWINS | CELL_SEVERAL;
    if (*scene->stores == NULL)
        *scene->stores = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(*scene->stores, store_key(scene, *last),
                        GUINT_TO_POINTER(twin_lanes(scene, *last) | 1u << lane));
}

/* Threads that pass a volatile flag round wait for each other's stores, fence, and make their own.
 * One that stores without the fence is taking a lock, which needs an atomic. */
static gboolean takes_turns(const Scene *scene, Cell own, Cell write, gsize granule)
{
    if (!ordering_has_fenced(scene->ordering, thread_in_block(scene, own)))
        return FALSE;
    gboolean is_awaited = FALSE;
    for (Plane plane = PLANE_READS; plane < PLANE_COUNT; plane++) {
        const Cell *cells = scene->shadow->planes[plane];
        is_awaited |= cells != NULL && site_of_cell(scene, cells[granule])->awaits;
    }
    return is_awaited && site_of_cell(scene, write)->strength != STRENGTH_PLAIN &&
           scene->sites[scene->site].strength != STRENGTH_PLAIN;
}

INLINE void check_write(Check *check, gsize granule)
{
    const Scene *scene = check->scene;
    Cell *place = &check->planes[PLANE_LAST][granule], last = *place;
    gboolean was_write = cell_kind(last) == ACCESS_WRITE, raced = races_with(check, last);
    if (raced && was_write && takes_turns(scene, check->cell, last, granule))
        raced = FALSE;
    if (raced && was_write && stores_same_value(scene, cell_lane(scene, check->cell))) {
        note_twin(scene, cell_lane(scene, check->cell), place);
        check_pair(check, PLANE_ATOMICS, granule);
        return;
    }
    if (raced)
        report_race(scene, check->cell, last);
    else
        raced =
            check_pair(check, PLANE_READS, granule) || check_pair(check, PLANE_ATOMICS, granule);
    /* Whatever comes after a plain write comes after the reads that were before it. */
    if (!raced && peek(check, PLANE_READS, granule) != 0 &&
        scene->sites[scene->site].strength == STRENGTH_PLAIN) {
        check->planes[PLANE_READS][granule] = 0;
        if (peek(check, PLANE_READS + 1, granule) != 0)
            check->planes[PLANE_READS + 1][granule] = 0;
    }
    *place = check->cell |
             (was_write && ((last & CELL_SEVERAL) || !is_own(check, last)) ? CELL_SEVERAL : 0);
}

INLINE void check_atomic(Check *check, gsize granule)
{
    const Scene *scene = check->scene;
    if (!check_one(check, check->planes[PLANE_LAST][granule]))
        check_pair(check, PLANE_READS, granule);

    Cell least = peek(check, PLANE_ATOMICS, granule);
    Cell greatest = peek(check, PLANE_ATOMICS + 1, granule);
    Cell flags = least & CELL_FLAGS;
    const Site *site = &scene->sites[scene->site];
    Modifier commutes_as = site->commutes_as;
    if (UNLIKELY(site->within_block || site_of_cell(scene, least)->within_block) &&
        scene->access->region->space == SPACE_GLOBAL)
        check_pair(check, PLANE_ATOMICS, granule);
    if (commutes_as == MOD_NONE ||
        (least != 0 && site_of_cell(scene, least)->commutes_as != commutes_as))
        flags |= CELL_MIXED;
    if (least != 0 && !is_own(check, least))
        flags |= CELL_SEVERAL;
    if ((flags & CELL_MIXED) && scene->warp->run->n_workers > 1 &&
        ((least != 0 && !in_own_block(check, least)) ||
         (greatest != 0 && !in_own_block(check, greatest))))
        run_stop(scene->warp->run, RUN_NEEDS_ORDER);
    /* A thread that tests what it gets has seen those before it: the last may reset the counter. */
    if (site->awaits && least != 0) {
        check->planes[PLANE_ATOMICS][granule] = 0;
        if (greatest != 0)
            check->planes[PLANE_ATOMICS + 1][granule] = 0;
    }
    remember_in_pair(check, PLANE_ATOMICS, granule, flags);
}

INLINE void find_planes(Check *check)
{
    _Pragma("GCC unroll 8") for (Plane plane = 0; plane < PLANE_COUNT; plane++)
        check->planes[plane] = check->scene->shadow->planes[plane];
}

/* A run of lanes that are the first to reach their granules, as most in global memory are. */
static gboolean enter_untouched_run(const Scene *scene, Cell stamp)
{
    const Access *access = scene->access;
    Shadow *shadow = scene->shadow;
    gsize first = access->offsets[0] >> shadow->granule_bits;
    if (access->lanes != ALL_LANES || access->size >> shadow->granule_bits != 1 ||
        (first ^ (first + WARP_SIZE - 1)) >> SHADOW_LOCK_BITS != 0 || !access_is_one_run(access))
        return FALSE;
    atomic_bool *held = NULL;
    spin_switch(&held, shadow->locks != NULL ? &shadow->locks[first >> SHADOW_LOCK_BITS] : NULL);
    Cell *cells = shadow->planes[PLANE_LAST] + first;
    Cell touched = shadow->planes[PLANE_ATOMICS] != NULL;
    FOR_LANES (lane)
        touched |= cells[lane];
    Cell step = (Cell)1 << scene->thread_shift;
    if (touched == 0)
        FOR_LANES (lane) {
            cells[lane] = stamp;
            stamp += step;
        }
    spin_switch(&held, NULL);
    return touched == 0;
}

INLINE void check_lanes(const Scene *scene, Cell stamp, void (*check_granule)(Check *, gsize))
{
    const Access *access = scene->access;
    const Ordering *ordering = scene->ordering;
    const WarpClocks *clocks = &ordering->warps[scene->warp->index];
    guint shift = scene->thread_shift, bits = scene->shadow->granule_bits;
    Check check = {scene,
                   .below_thread = ((Cell)1 << shift) - 1,
                   .block_start = (Cell)ordering->first_thread << shift,
                   .block_span = ((Cell)ordering->n_threads << shift) - 1,
                   .barrier = ordering->barrier << CELL_CLOCK_SHIFT,
                   .warp_has_met = clocks->clock != ordering->barrier};
    atomic_bool *locks = scene->shadow->locks, *held = NULL;
    gsize n_granules = access->size >> bits;
    find_planes(&check);
    FOR_LANES_IN (lane, access->lanes) {
        gsize granule = access->offsets[lane] >> bits, end = granule + n_granules;
        if (locks != NULL && held != &locks[granule >> SHADOW_LOCK_BITS]) {
            spin_switch(&held, &locks[granule >> SHADOW_LOCK_BITS]);
            find_planes(&check);
        }
        check.cell = stamp + ((Cell)lane << shift);
        do
            check_granule(&check, granule);
        while (UNLIKELY(++granule < end));
    }
    spin_switch(&held, NULL);
}

void check_cells(const Scene *scene)
{
    const Ordering *ordering = scene->ordering;
    AccessKind kind = scene->access->kind;
    /* A clock too large for its bits wraps, and then seems old: that can only hide a race. */
    Cell clock = ordering->warps[scene->warp->index].clock << CELL_CLOCK_SHIFT;
    Cell stamp = (Cell)(ordering->first_thread + warp_thread(scene->warp, 0))
                     << scene->thread_shift |
                 (clock & (((Cell)1 << scene->thread_shift) - 1)) |
                 (Cell)(scene->site * 4 + kind) << CELL_SITE_SHIFT;
    if (kind == ACCESS_ATOMIC)
        check_lanes(scene, stamp, check_atomic);
    else if (enter_untouched_run(scene, stamp))
        return;
    else if (kind == ACCESS_READ)
        check_lanes(scene, stamp, check_read);
    else
        check_lanes(scene, stamp, check_write);
}

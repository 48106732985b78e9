#include "races/cells.h"

#include <string.h>

#include "base/spinlock.h"
#include "sim/memory.h"

/* One lane of the access. Only inlined functions get its address, so it stays in registers. */
typedef struct {
    const CheckedAccess *checked;
    Cell *planes[PLANE_EQUAL_STORES];      /* the common ones; good while the lock is held */
    Cell cell;                             /* this lane's own */
    Cell below_thread;                     /* a mask */
    Cell block_start, block_span, barrier; /* each in its own bits of a cell */
    gboolean warp_has_met;                 /* since that barrier; or the whole grid has */
} LaneCheck;

static guint32 cell_thread(const CheckedAccess *checked, Cell cell)
{
    return (guint32)(cell >> checked->thread_shift);
}

static guint32 thread_in_block(const CheckedAccess *checked, Cell cell)
{
    return cell_thread(checked, cell) - checked->ordering->first_thread;
}

static guint cell_lane(const CheckedAccess *checked, Cell cell)
{
    return cell_thread(checked, cell) % WARP_SIZE;
}

static guint64 cell_clock(const CheckedAccess *checked, Cell cell)
{
    return (cell & (((Cell)1 << checked->thread_shift) - 1)) >> CELL_CLOCK_SHIFT;
}

static const Traits *traits_of(const CheckedAccess *checked, Cell cell)
{
    return &checked->sites[cell_site(cell) / 4].traits;
}

INLINE gboolean is_own(const LaneCheck *check, Cell cell)
{
    return (cell ^ check->cell) <= check->below_thread;
}

INLINE gboolean in_own_block(const LaneCheck *check, Cell cell)
{
    return cell - check->block_start <= check->block_span;
}

/* Cooperative groups keep their own data in the reserved memory, and count on any vote to order
 * their reads of it. */
static gboolean was_exchanged(const CheckedAccess *checked, Cell cell)
{
    const Variable *variable = checked->access->region->variable;
    return cell_kind(cell) == ACCESS_READ &&
           (traits_of(checked, cell)->is_exchanged || (variable != NULL && variable->is_cleared));
}

static gboolean is_before_by_collective(const CheckedAccess *checked, Cell own, Cell cell)
{
    return ordering_by_barrier(checked->ordering, thread_in_block(checked, own),
                               cell_thread(checked, cell), cell_clock(checked, cell),
                               was_exchanged(checked, cell));
}

/* An empty cell, and one of this thread's own, count too. */
INLINE gboolean is_before_barrier(const LaneCheck *check, Cell cell)
{
    return cell == 0 || is_own(check, cell) ||
           ((cell & check->below_thread) < check->barrier && in_own_block(check, cell));
}

/* Whether the cell is empty, or barriers alone put its access before this one. */
INLINE gboolean is_settled(const LaneCheck *check, Cell cell)
{
    return is_before_barrier(check, cell) ||
           (UNLIKELY(check->warp_has_met) &&
            is_before_by_collective(check->checked, check->cell, cell));
}

INLINE Cell *plane_of(const LaneCheck *check, Plane plane)
{
    return plane < PLANE_EQUAL_STORES ? check->planes[plane]
                                      : check->checked->shadow->planes[plane];
}

INLINE Cell peek(const LaneCheck *check, Plane plane, gsize granule)
{
    return plane_of(check, plane) != NULL ? plane_of(check, plane)[granule] : 0;
}

INLINE void poke(LaneCheck *check, Plane plane, gsize granule, Cell cell)
{
    Cell *cells = plane_of(check, plane);
    if (UNLIKELY(cells == NULL)) {
        cells = shadow_plane(check->checked->shadow, plane);
        if (cells == NULL) {
            run_stop(check->checked->warp->run, RUN_OUT_OF_MEMORY);
            return;
        }
        if (plane < PLANE_EQUAL_STORES)
            check->planes[plane] = cells;
    }
    cells[granule] = cell;
}

INLINE void clear_pair(const LaneCheck *check, Plane pair, gsize granule)
{
    if (peek(check, pair, granule) == 0)
        return;
    plane_of(check, pair)[granule] = 0;
    if (peek(check, pair + 1, granule) != 0)
        plane_of(check, pair + 1)[granule] = 0;
}

static gboolean in_own_cluster(const CheckedAccess *checked, Cell cell)
{
    const Block *block = checked->warp->block;
    for (guint rank = 0; rank < block->cluster->n_blocks; rank++)
        if (block->cluster->blocks[rank]->index ==
            cell_thread(checked, cell) / checked->ordering->n_threads)
            return TRUE;
    return FALSE;
}

/* With several workers, which cluster came first is chance. */
static gboolean needs_order(const CheckedAccess *checked, Cell earlier)
{
    if (checked->warp->run->n_workers == 1 || in_own_cluster(checked, earlier))
        return FALSE;
    run_stop(checked->warp->run, RUN_NEEDS_ORDER);
    return TRUE;
}

/* A thread that has waited for a flag's value comes after the stores and atomics that made it. */
static gboolean has_waited_for(const CheckedAccess *checked, Cell own, Cell earlier)
{
    gboolean is_same_request =
        cell_site(own) == cell_site(earlier) &&
        cell_thread(checked, own) / WARP_SIZE == cell_thread(checked, earlier) / WARP_SIZE &&
        checked->access->lanes >> cell_lane(checked, earlier) & 1;
    return cell_kind(earlier) != ACCESS_READ && !is_same_request &&
           traits_of(checked, earlier)->strength != STRENGTH_PLAIN &&
           signals_has_seen(checked->signals, thread_in_block(checked, own), checked->access);
}

/* For an earlier access that is not settled. */
static Conflict judge(const CheckedAccess *checked, Cell own, Cell earlier)
{
    if (needs_order(checked, earlier))
        return CONFLICT_NONE;
    const Traits *first = traits_of(checked, earlier), *second = traits_of(checked, own);
    gboolean is_out_of_scope =
        thread_in_block(checked, earlier) >= checked->ordering->n_threads &&
        (first->within_block || second->within_block ||
         ((first->within_cluster || second->within_cluster) && !in_own_cluster(checked, earlier)));
    if (!is_out_of_scope &&
        (roles_may_meet(first->role, second->role) || has_waited_for(checked, own, earlier)))
        return CONFLICT_NONE;
    Conflict conflict = signals_order(checked->signals, thread_in_block(checked, own),
                                      second->strength != STRENGTH_PLAIN,
                                      cell_thread(checked, earlier), cell_clock(checked, earlier));
    if (conflict != CONFLICT_UNKNOWN)
        return conflict;
    *checked->needs_history = TRUE;
    run_stop(checked->warp->run, RUN_NEEDS_REPEAT);
    return CONFLICT_NONE;
}

INLINE Conflict conflict_with(const LaneCheck *check, Cell earlier)
{
    return LIKELY(is_settled(check, earlier)) ? CONFLICT_NONE
                                              : judge(check->checked, check->cell, earlier);
}

static RaceSide side_of(const CheckedAccess *checked, Cell cell)
{
    guint32 thread = cell_thread(checked, cell), per_block = checked->ordering->n_threads;
    return (RaceSide){thread / per_block, thread % per_block, cell_kind(cell),
                      &checked->sites[cell_site(cell) / 4]};
}

/* Gives whether it is a race, and not only a warning. */
static gboolean report(const CheckedAccess *checked, Conflict conflict, Cell own, Cell earlier)
{
    race_note(checked->reporter, checked->warp, checked->access, conflict,
              side_of(checked, earlier), side_of(checked, own));
    return conflict != CONFLICT_NO_FENCE_AFTER_TICKET;
}

INLINE gboolean check_one(const LaneCheck *check, Cell earlier)
{
    Conflict conflict = conflict_with(check, earlier);
    return UNLIKELY(conflict != CONFLICT_NONE) &&
           report(check->checked, conflict, check->cell, earlier);
}

/* Whether either of a pair of planes holds a race. */
INLINE gboolean check_pair(const LaneCheck *check, Plane pair, gsize granule)
{
    return plane_of(check, pair) != NULL && (check_one(check, plane_of(check, pair)[granule]) ||
                                             check_one(check, peek(check, pair + 1, granule)));
}

/* Keeps the least and the greatest thread of those that are not before this one. */
INLINE void remember_in_pair(LaneCheck *check, Plane pair, gsize granule, Cell flags)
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

static gpointer equal_stores_key(const CheckedAccess *checked, gsize granule)
{
    return GSIZE_TO_POINTER((gsize)checked->access->region->index << 40 ^
                            (granule * WARP_SIZE + checked->warp->index));
}

/* Tells the stores that equal one write from those that equal the next. */
static guint32 equal_stores_tag(Cell write)
{
    return (guint32)((write & ~(Cell)CELL_FLAGS) * 0x9e3779b97f4a7c15u >> 32);
}

/* The lanes of this warp that have stored the same value as `write`. */
static guint32 lanes_with_equal_store(const CheckedAccess *checked, gsize granule, Cell write)
{
    gsize entry = *checked->equal_stores != NULL
                      ? GPOINTER_TO_SIZE(g_hash_table_lookup(*checked->equal_stores,
                                                             equal_stores_key(checked, granule)))
                      : 0;
    return entry >> 32 == equal_stores_tag(write) ? (guint32)entry : 0;
}

/* Of stores that are all equal, a reader need only come after one. */
INLINE gboolean follows_an_equal_store(const LaneCheck *check, gsize granule, Cell write)
{
    Cell least = peek(check, PLANE_EQUAL_STORES, granule),
         greatest = peek(check, PLANE_EQUAL_STORES + 1, granule);
    return (least != 0 && is_settled(check, least)) ||
           (greatest != 0 && is_settled(check, greatest)) ||
           lanes_with_equal_store(check->checked, granule, write) >>
                   cell_lane(check->checked, check->cell) &
               1;
}

INLINE void check_against_write(const LaneCheck *check, gsize granule, Cell write)
{
    Conflict conflict = conflict_with(check, write);
    if (UNLIKELY(conflict != CONFLICT_NONE) &&
        !((write & CELL_EQUAL_STORES) && follows_an_equal_store(check, granule, write)))
        report(check->checked, conflict, check->cell, write);
}

INLINE void check_read(LaneCheck *check, gsize granule)
{
    Cell last = check->planes[PLANE_LAST][granule];
    check_pair(check, PLANE_ATOMICS, granule);
    if (last == 0 || (cell_kind(last) == ACCESS_READ && is_own(check, last))) {
        check->planes[PLANE_LAST][granule] = check->cell;
        return;
    }
    if (cell_kind(last) == ACCESS_WRITE)
        check_against_write(check, granule, last);
    remember_in_pair(check, PLANE_READS, granule, 0);
}

/* A poll, a guess, or a read through the read-only cache. No order helps the last of these. */
INLINE void check_special_read(LaneCheck *check, gsize granule)
{
    const CheckedAccess *checked = check->checked;
    Cell last = check->planes[PLANE_LAST][granule];
    Cell change = cell_kind(last) == ACCESS_WRITE ? last : peek(check, PLANE_ATOMICS, granule);
    if (traits_of(checked, check->cell)->is_read_only && change != 0) {
        if (!needs_order(checked, change))
            report(checked, CONFLICT_READ_ONLY_PATH, check->cell, change);
    } else if (!check_pair(check, PLANE_ATOMICS, granule) && cell_kind(last) == ACCESS_WRITE) {
        check_against_write(check, granule, last);
    }
    remember_in_pair(check, PLANE_POLLS, granule, 0);
}

/* The compiler may put off a read through the read-only cache until after any barrier. A thread's
 * own write still follows it. A read of a texture or a surface stays where it is. */
INLINE gboolean check_polls(const LaneCheck *check, gsize granule)
{
    const CheckedAccess *checked = check->checked;
    if (LIKELY(check->planes[PLANE_POLLS] == NULL))
        return FALSE;
    for (Plane plane = PLANE_POLLS; plane < PLANE_POLLS + 2; plane++) {
        Cell read = peek(check, plane, granule);
        if (traits_of(checked, read)->is_read_only && !traits_of(checked, read)->is_texture &&
            !is_own(check, read))
            return needs_order(checked, read) ||
                   report(checked, CONFLICT_READ_ONLY_PATH, check->cell, read);
    }
    return check_pair(check, PLANE_POLLS, granule);
}

/* Memory is not yet changed, so a value from an earlier lane of the same store is not in it. */
static gboolean stores_same_value(const CheckedAccess *checked, guint lane)
{
    const Access *access = checked->access;
    guint8 own[ACCESS_MAX_SIZE], there[ACCESS_MAX_SIZE];
    if (!access_stored_bytes(checked->warp, access, lane, own))
        return FALSE;
    FOR_LANES_IN (other, access->lanes & ((1u << lane) - 1))
        if (access->offsets[other] == access->offsets[lane])
            return access_stored_bytes(checked->warp, access, other, there) &&
                   memcmp(own, there, access->size) == 0;
    access_read(access, lane, there, access->size);
    return memcmp(own, there, access->size) == 0;
}

INLINE void enter_equal_store(LaneCheck *check, gsize granule, Conflict conflict)
{
    const CheckedAccess *checked = check->checked;
    Cell *write = &check->planes[PLANE_LAST][granule];
    if (conflict != CONFLICT_NONE && (*write & CELL_AFTER_READ))
        report(checked, conflict == CONFLICT_UNORDERED ? CONFLICT_EQUAL_AFTER_READ : conflict,
               check->cell, *write);
    check_pair(check, PLANE_ATOMICS, granule);
    *write |= CELL_EQUAL_STORES | CELL_SEVERAL;
    remember_in_pair(check, PLANE_EQUAL_STORES, granule, 0);
    if (*checked->equal_stores == NULL)
        *checked->equal_stores = g_hash_table_new(NULL, NULL);
    guint32 lanes =
        lanes_with_equal_store(checked, granule, *write) | 1u << cell_lane(checked, check->cell);
    g_hash_table_insert(*checked->equal_stores, equal_stores_key(checked, granule),
                        GSIZE_TO_POINTER((gsize)equal_stores_tag(*write) << 32 | lanes));
}

INLINE gboolean is_own_recent_read(const LaneCheck *check, Cell cell)
{
    return (cell ^ check->cell) >> CELL_CLOCK_SHIFT == 0 && cell_kind(cell) == ACCESS_READ &&
           cell != 0;
}

/* The cell of a write that replaces `last`. `read` is the first of the readers. */
INLINE Cell written_cell(const LaneCheck *check, Cell last, Cell read)
{
    gboolean has_read = is_own_recent_read(check, last) || is_own_recent_read(check, read);
    gboolean is_shared =
        cell_kind(last) == ACCESS_WRITE && ((last & CELL_SEVERAL) || !is_own(check, last));
    return check->cell | (has_read ? CELL_AFTER_READ : 0) | (is_shared ? CELL_SEVERAL : 0);
}

INLINE void check_write(LaneCheck *check, gsize granule)
{
    const CheckedAccess *checked = check->checked;
    Cell *place = &check->planes[PLANE_LAST][granule], last = *place;
    gboolean was_write = cell_kind(last) == ACCESS_WRITE;
    Conflict conflict = conflict_with(check, last);
    gboolean raced = FALSE;
    if (UNLIKELY(conflict != CONFLICT_NONE || (last & CELL_EQUAL_STORES))) {
        if (was_write && stores_same_value(checked, cell_lane(checked, check->cell))) {
            enter_equal_store(check, granule, conflict);
            return;
        }
        raced = (conflict != CONFLICT_NONE && report(checked, conflict, check->cell, last)) ||
                check_pair(check, PLANE_EQUAL_STORES, granule);
        clear_pair(check, PLANE_EQUAL_STORES, granule);
    }
    *place = written_cell(check, last, peek(check, PLANE_READS, granule));
    /* Whatever comes after this write comes after the reads that were before it. */
    if (!raced && !check_pair(check, PLANE_READS, granule) &&
        !check_pair(check, PLANE_ATOMICS, granule) && !check_polls(check, granule))
        clear_pair(check, PLANE_READS, granule);
}

/* A thread that waits for a flag and then changes it must be the only one that waits for that
 * value. Otherwise it is taking a lock, which needs an atomic. */
INLINE void check_signal(LaneCheck *check, gsize granule)
{
    const CheckedAccess *checked = check->checked;
    Cell rival = signals_take_turn(checked->signals, thread_in_block(checked, check->cell),
                                   checked->access, checked->site, check->cell);
    if (!is_settled(check, rival) &&
        cell_thread(checked, rival) / WARP_SIZE != cell_thread(checked, check->cell) / WARP_SIZE)
        report(checked, CONFLICT_SAME_TURN, check->cell, rival);
    check_write(check, granule);
}

INLINE gboolean has_narrow_scope(const Traits *traits)
{
    return traits->within_block || traits->within_cluster;
}

INLINE void check_atomic(LaneCheck *check, gsize granule)
{
    const CheckedAccess *checked = check->checked;
    Cell last = check->planes[PLANE_LAST][granule];
    if (!check_one(check, last) && !check_pair(check, PLANE_READS, granule) &&
        !check_polls(check, granule) && UNLIKELY(last & CELL_EQUAL_STORES))
        check_pair(check, PLANE_EQUAL_STORES, granule);

    Cell least = peek(check, PLANE_ATOMICS, granule);
    Cell greatest = peek(check, PLANE_ATOMICS + 1, granule);
    Cell flags = least & CELL_FLAGS;
    const Traits *traits = &checked->sites[checked->site].traits;
    if ((checked->access->region->space == SPACE_GLOBAL ||
         checked->warp->run->cluster_blocks > 1) &&
        UNLIKELY(has_narrow_scope(traits) || has_narrow_scope(traits_of(checked, least)) ||
                 has_narrow_scope(traits_of(checked, greatest))))
        check_pair(check, PLANE_ATOMICS, granule);
    if (traits->commutes_as == 0 ||
        (least != 0 && traits_of(checked, least)->commutes_as != traits->commutes_as))
        flags |= CELL_MIXED;
    if (least != 0 && !is_own(check, least))
        flags |= CELL_SEVERAL;
    if ((flags & CELL_MIXED) && checked->warp->run->n_workers > 1 &&
        checked->access->region->space == SPACE_GLOBAL &&
        ((least != 0 && !in_own_block(check, least)) ||
         (greatest != 0 && !in_own_block(check, greatest))))
        run_stop(checked->warp->run, RUN_NEEDS_ORDER);
    /* A thread that tests what it gets has seen those before it: the last may reset the counter. */
    if (traits->sees_earlier)
        clear_pair(check, PLANE_ATOMICS, granule);
    remember_in_pair(check, PLANE_ATOMICS, granule, flags);
}

/* A transfer is compared with the ordinary accesses before it, but in-flight.c checks those after
 * it. So a read leaves no cell, and a write empties the cells. */
INLINE void check_transfer(LaneCheck *check, gsize granule)
{
    Cell last = check->planes[PLANE_LAST][granule];
    AccessKind kind = check->checked->access->kind;
    if (kind != ACCESS_ATOMIC)
        check_pair(check, PLANE_ATOMICS, granule);
    if (kind == ACCESS_READ) {
        if (cell_kind(last) == ACCESS_WRITE)
            check_against_write(check, granule, last);
        return;
    }
    if (!check_one(check, last) && !check_pair(check, PLANE_READS, granule))
        check_polls(check, granule);
    check->planes[PLANE_LAST][granule] = 0;
    for (Plane pair = PLANE_READS; pair < PLANE_IN_FLIGHT; pair += 2)
        clear_pair(check, pair, granule);
}

INLINE void check_in_flight(LaneCheck *check, gsize granule)
{
    Cell copy = peek(check, PLANE_IN_FLIGHT, granule);
    if (UNLIKELY(copy != 0))
        report(check->checked, CONFLICT_COPY_IN_FLIGHT, check->cell, copy);
}

INLINE void mark_in_flight(LaneCheck *check, gsize granule)
{
    poke(check, PLANE_IN_FLIGHT, granule, check->cell);
}

INLINE void find_planes(LaneCheck *check)
{
    _Pragma("GCC unroll 8") for (Plane plane = 0; plane < PLANE_EQUAL_STORES; plane++)
        check->planes[plane] = check->checked->shadow->planes[plane];
}

/* A run of lanes that are the first to reach their granules, as most in global memory are. */
static gboolean enter_untouched_run(const CheckedAccess *checked, Cell stamp)
{
    const Access *access = checked->access;
    Shadow *shadow = checked->shadow;
    gsize first = access->offsets[0] >> shadow->granule_bits;
    if (access->lanes != ALL_LANES || access->size >> shadow->granule_bits != 1 ||
        (first ^ (first + WARP_SIZE - 1)) >> SHADOW_LOCK_BITS != 0 || !access_is_one_run(access))
        return FALSE;
    atomic_bool *held = NULL;
    spin_switch(&held, shadow->locks != NULL ? &shadow->locks[first >> SHADOW_LOCK_BITS] : NULL);
    Cell *cells = shadow->planes[PLANE_LAST] + first;
    Cell touched = shadow->planes[PLANE_ATOMICS] != NULL || shadow->planes[PLANE_POLLS] != NULL;
    FOR_LANES (lane)
        touched |= cells[lane];
    Cell step = (Cell)1 << checked->thread_shift;
    if (touched == 0)
        FOR_LANES (lane) {
            cells[lane] = stamp;
            stamp += step;
        }
    spin_switch(&held, NULL);
    return touched == 0;
}

INLINE LaneCheck start_check(const CheckedAccess *checked)
{
    const Ordering *ordering = checked->ordering;
    guint shift = checked->thread_shift;
    LaneCheck check = {checked,
                       .below_thread = ((Cell)1 << shift) - 1,
                       .block_start = (Cell)ordering->first_thread << shift,
                       .block_span = ((Cell)ordering->n_threads << shift) - 1,
                       .barrier = ordering->barrier << CELL_CLOCK_SHIFT,
                       .warp_has_met =
                           ordering->warps[checked->warp->index].clock != ordering->barrier ||
                           ordering->grid_barrier != NULL};
    find_planes(&check);
    return check;
}

INLINE void check_lanes(const CheckedAccess *checked, Cell stamp, guint32 lanes,
                        void (*check_granule)(LaneCheck *, gsize))
{
    const Access *access = checked->access;
    guint shift = checked->thread_shift, bits = checked->shadow->granule_bits;
    LaneCheck check = start_check(checked);
    atomic_bool *locks = checked->shadow->locks, *held = NULL;
    gsize n_granules = access->size >> bits;
    FOR_LANES_IN (lane, lanes) {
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

/* The next three do what check_read, check_write and check_atomic do in their usual cases. They
 * call nothing, so their loops stay in registers. FALSE leaves the granule unchanged. */

INLINE gboolean try_read(const LaneCheck *check, gsize granule)
{
    Cell last = check->planes[PLANE_LAST][granule];
    Cell least = peek(check, PLANE_READS, granule),
         greatest = peek(check, PLANE_READS + 1, granule);
    if (check->planes[PLANE_READS] == NULL || check->planes[PLANE_ATOMICS] != NULL ||
        cell_kind(last) != ACCESS_WRITE || !is_before_barrier(check, last) ||
        !is_before_barrier(check, least) || greatest != 0)
        return FALSE;
    check->planes[PLANE_READS][granule] = check->cell;
    return TRUE;
}

INLINE gboolean try_write(const LaneCheck *check, gsize granule)
{
    Cell last = check->planes[PLANE_LAST][granule], read = peek(check, PLANE_READS, granule);
    if (check->planes[PLANE_POLLS] != NULL || (last & CELL_EQUAL_STORES) ||
        (peek(check, PLANE_ATOMICS, granule) | peek(check, PLANE_READS + 1, granule)) != 0 ||
        !is_before_barrier(check, last) || !is_before_barrier(check, read))
        return FALSE;
    if (read != 0)
        check->planes[PLANE_READS][granule] = 0;
    check->planes[PLANE_LAST][granule] = written_cell(check, last, read);
    return TRUE;
}

/* For an atomic that commutes, after others from its own site. */
INLINE gboolean try_atomic(const LaneCheck *check, gsize granule)
{
    enum { SITE = (MAX_SITES - 1) << CELL_SITE_SHIFT };
    if (check->planes[PLANE_ATOMICS] == NULL || check->planes[PLANE_READS] != NULL ||
        check->planes[PLANE_POLLS] != NULL)
        return FALSE;
    Cell last = check->planes[PLANE_LAST][granule], own = check->cell;
    Cell *least = &check->planes[PLANE_ATOMICS][granule];
    if ((last & CELL_EQUAL_STORES) || !is_before_barrier(check, last))
        return FALSE;
    if (*least == 0) {
        *least = own;
        return TRUE;
    }
    if (check->planes[PLANE_ATOMICS + 1] == NULL)
        return FALSE;
    /* Blocks and threads mostly come in order, so the least stays. */
    Cell *greatest = &check->planes[PLANE_ATOMICS + 1][granule];
    if (((*least ^ own) & (SITE | CELL_MIXED)) != 0 ||
        (*greatest != 0 && ((*greatest ^ own) & SITE) != 0) || own < *least ||
        check->warp_has_met || is_before_barrier(check, *least) ||
        (own < *greatest && in_own_block(check, *greatest)))
        return FALSE;
    *least |= CELL_SEVERAL;
    if (own > *greatest)
        *greatest = own;
    return TRUE;
}

/* Gives the lanes that are left for the full check: the first that fails, and those after it. */
INLINE guint32 try_lanes(const CheckedAccess *checked, Cell stamp,
                         gboolean (*try_granule)(const LaneCheck *, gsize))
{
    const Access *access = checked->access;
    guint shift = checked->thread_shift, bits = checked->shadow->granule_bits;
    if (access->size >> bits != 1)
        return access->lanes;
    /* The lanes go as far as the first one's lock reaches. */
    atomic_bool *locks = checked->shadow->locks, *held = NULL;
    gsize stripe = access->offsets[first_lane(access->lanes)] >> bits >> SHADOW_LOCK_BITS;
    spin_switch(&held, locks != NULL ? &locks[stripe] : NULL);
    LaneCheck check = start_check(checked);
    guint32 left = access->lanes;
    for (; left != 0; left &= left - 1) {
        gsize granule = access->offsets[first_lane(left)] >> bits;
        check.cell = stamp + ((Cell)first_lane(left) << shift);
        if ((locks != NULL && granule >> SHADOW_LOCK_BITS != stripe) ||
            !try_granule(&check, granule))
            break;
    }
    spin_switch(&held, NULL);
    return left;
}

/* The cell of the warp's lane 0. */
static Cell stamp_of(const CheckedAccess *checked)
{
    const Ordering *ordering = checked->ordering;
    guint64 clock = ordering->warps[checked->warp->index].clock;
    if (UNLIKELY(clock >> (checked->thread_shift - CELL_CLOCK_SHIFT) != 0))
        run_stop(checked->warp->run, RUN_OUT_OF_MEMORY);
    return (Cell)(ordering->first_thread + warp_thread(checked->warp, 0)) << checked->thread_shift |
           (clock << CELL_CLOCK_SHIFT & (((Cell)1 << checked->thread_shift) - 1)) |
           (Cell)(checked->site * 4 + checked->access->kind) << CELL_SITE_SHIFT;
}

#define OUT_OF_LINE static __attribute__((noinline))

OUT_OF_LINE guint32 try_usual_cases(const CheckedAccess *checked, Cell stamp, const Traits *traits)
{
    if (checked->access->kind == ACCESS_READ)
        return try_lanes(checked, stamp, try_read);
    if (checked->access->kind == ACCESS_WRITE)
        return try_lanes(checked, stamp, try_write);
    return traits->commutes_as != 0 && !has_narrow_scope(traits)
               ? try_lanes(checked, stamp, try_atomic)
               : checked->access->lanes;
}

OUT_OF_LINE void check_in_full(const CheckedAccess *checked, Cell stamp, guint32 lanes)
{
    if (checked->access->kind == ACCESS_READ)
        check_lanes(checked, stamp, lanes, check_read);
    else if (checked->access->kind == ACCESS_WRITE)
        check_lanes(checked, stamp, lanes, check_write);
    else
        check_lanes(checked, stamp, lanes, check_atomic);
}

void check_cells(const CheckedAccess *checked)
{
    const Traits *traits = &checked->sites[checked->site].traits;
    const Access *access = checked->access;
    Cell stamp = stamp_of(checked);
    if (access->kind == ACCESS_READ &&
        UNLIKELY(traits->role != ROLE_DATA || traits->is_read_only)) {
        check_lanes(checked, stamp, access->lanes, check_special_read);
    } else if (UNLIKELY(traits->role == ROLE_SIGNAL && checked->signals->seen != NULL)) {
        check_lanes(checked, stamp, access->lanes, check_signal);
    } else if (access->kind == ACCESS_ATOMIC || !enter_untouched_run(checked, stamp)) {
        guint32 lanes = try_usual_cases(checked, stamp, traits);
        if (lanes != 0)
            check_in_full(checked, stamp, lanes);
    }
}

void check_cells_before_transfer(const CheckedAccess *checked)
{
    check_lanes(checked, stamp_of(checked), checked->access->lanes, check_transfer);
}

void check_copies_in_flight(const CheckedAccess *checked)
{
    check_lanes(checked, stamp_of(checked), checked->access->lanes, check_in_flight);
}

void mark_copy_in_flight(const CheckedAccess *checked)
{
    check_lanes(checked, stamp_of(checked), checked->access->lanes, mark_in_flight);
}

void unmark_copy_in_flight(Shadow *shadow, guint32 offset, guint32 size)
{
    Cell *cells = shadow->planes[PLANE_IN_FLIGHT];
    if (cells != NULL)
        memset(cells + (offset >> shadow->granule_bits), 0,
               (size >> shadow->granule_bits) * sizeof(Cell));
}

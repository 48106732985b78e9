#include "observe/races.h"

#include <string.h>

#include "base/spinlock.h"
#include "observe/observers.h"
#include "observe/ordering.h"
#include "observe/shadow.h"
#include "sim/memory.h"

/* What the checker needs to know of a line's accesses. */
typedef struct {
    Place place;
    Strength strength;
    Modifier commutes_as; /* an atomic whose order cannot show; MOD_NONE for any other */
} Site;

struct RaceChecker {
    const Program *program;
    GArray *sites;
    guint16 *site_of; /* for each instruction */

    Run *run;
    guint thread_shift;
    GPtrArray *shadows; /* by region, for global memory */

    GMutex lock;
    GHashTable *granules; /* a region's identity -> its granule's bits, plus one, where it is not
                             the default */
};

typedef struct {
    Ordering ordering;
    Shadow *shadows[MAX_SHARED_VARIABLES];
    GHashTable
        *stores; /* site and warp -> the lanes that have stored a value that was already there */
} BlockNotes;

typedef struct {
    Observer observer;
    RaceChecker *checker;
    Report *report;
    KnowledgeStore *store;
    GHashTable *flags;
    GPtrArray *blocks; /* BlockNotes */
} RaceObserver;

static Site site_for(const Instruction *instruction)
{
    const Form *form = &instruction->form;
    Modifier operation = form_pick(form, MOD_AND, MOD_EXCH);
    gboolean commutes = instruction->n_results == 0 && !type_is_float(form->types[0]) &&
                        (operation <= MOD_ADD || operation == MOD_MIN || operation == MOD_MAX);
    /* Sums of different widths, and bounds of different signedness, do not commute. */
    return (Site){instruction->place, instruction->strength,
                  commutes && operation != MOD_NONE ? operation + MODIFIER_COUNT * form->types[0]
                                                    : MOD_NONE};
}

static guint16 number_site(GArray *sites, Site site)
{
    guint alike = 0;
    for (guint i = sites->len; i-- > 1;) {
        const Site *known = &g_array_index(sites, Site, i);
        if (known->strength != site.strength || known->commutes_as != site.commutes_as)
            continue;
        if (known->place.file == site.place.file && known->place.line == site.place.line)
            return i;
        alike = MAX(alike, i);
    }
    /* A kernel with too many lines still has its races found, on a line near the right one. */
    enum { RESERVE = 64 };
    if (alike != 0 && sites->len >= MAX_SITES / 4 - RESERVE)
        return alike;
    g_array_append_val(sites, site);
    return sites->len - 1;
}

RaceChecker *race_checker_new(const Program *program)
{
    RaceChecker *checker = g_new0(RaceChecker, 1);
    checker->program = program;
    checker->sites = g_array_new(FALSE, TRUE, sizeof(Site));
    g_array_set_size(checker->sites, 1);
    checker->site_of = g_new0(guint16, program->instructions->len);
    for (guint i = 0; i < program->instructions->len; i++)
        if (opcode_effect(program_instruction(program, i)->form.opcode) != EFFECT_PURE &&
            program_instruction(program, i)->n_targets == 0)
            checker->site_of[i] =
                number_site(checker->sites, site_for(program_instruction(program, i)));
    checker->shadows = g_ptr_array_new();
    checker->granules = g_hash_table_new(NULL, NULL);
    g_mutex_init(&checker->lock);
    return checker;
}

static void drop_shadows(RaceChecker *checker)
{
    for (guint i = 0; i < checker->shadows->len; i++)
        g_clear_pointer((Shadow **)&checker->shadows->pdata[i], shadow_free);
}

void race_checker_free(RaceChecker *checker)
{
    drop_shadows(checker);
    g_ptr_array_unref(checker->shadows);
    g_array_unref(checker->sites);
    g_free(checker->site_of);
    g_hash_table_unref(checker->granules);
    g_mutex_clear(&checker->lock);
    g_free(checker);
}

/* The same in every attempt. Blocks of the heap are made anew each time, so all go by one. */
static gconstpointer identity(const Region *region)
{
    return region->is_heap         ? NULL
           : region->array != NULL ? (gconstpointer)region->array
                                   : region->variable;
}

static Shadow *shadow_for(RaceChecker *checker, const Region *region)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&checker->lock);
    guint learnt = GPOINTER_TO_UINT(g_hash_table_lookup(checker->granules, identity(region)));
    gsize likely = region->is_heap         ? 4
                   : region->array != NULL ? element_size(region->array->type)
                                           : MIN(region->variable->alignment, 4);
    return shadow_new(region->bytes, learnt != 0 ? learnt - 1 : (guint)__builtin_ctzll(likely),
                      region->space == SPACE_GLOBAL && checker->run->n_workers > 1);
}

static void ask_for_finer_granules(RaceChecker *checker, const Access *access)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&checker->lock);
    guint learnt =
        GPOINTER_TO_UINT(g_hash_table_lookup(checker->granules, identity(access->region)));
    guint needed = (guint)__builtin_ctz(access->size) + 1;
    g_hash_table_insert(checker->granules, (gpointer)identity(access->region),
                        GUINT_TO_POINTER(learnt != 0 ? MIN(learnt, needed) : needed));
    run_stop(checker->run, RUN_NEEDS_REPEAT);
}

static Shadow *global_shadow(RaceChecker *checker, const Region *region)
{
    if (region->index >= checker->shadows->len)
        g_ptr_array_set_size(checker->shadows, (int)region->index + 1);
    if (checker->shadows->pdata[region->index] == NULL)
        checker->shadows->pdata[region->index] = shadow_for(checker, region);
    return checker->shadows->pdata[region->index];
}

void race_checker_begin(RaceChecker *checker, Run *run)
{
    drop_shadows(checker);
    checker->run = run;
    checker->thread_shift = 64 - g_bit_storage(run->n_blocks * run->n_warps * WARP_SIZE - 1);
    for (guint i = 0; i < run->regions->len; i++) {
        Region *region = run->regions->pdata[i];
        region->is_watched |= region->is_writable && region->space != SPACE_LOCAL;
        if (region->is_writable && region->space == SPACE_GLOBAL)
            global_shadow(checker, region);
    }
}

WriteMap *race_checker_take_writers(RaceChecker *checker, const Region *region)
{
    global_shadow(checker, region);
    return shadow_into_write_map(g_steal_pointer(&checker->shadows->pdata[region->index]),
                                 region->array, checker->thread_shift,
                                 checker->run->n_warps * WARP_SIZE);
}

/* One access, while its lanes are checked. */
typedef struct {
    RaceObserver *observer;
    BlockNotes *notes;
    Warp *warp;
    const Access *access;
    const Site *site;
    Shadow *shadow;
    Cell *planes[PLANE_COUNT]; /* good while the lock is held */
    guint thread_shift;
    Cell clock_mask;
    gboolean is_parallel;
    guint lane;
    Cell cell; /* this lane's own */
} Check;

static guint32 cell_thread(const Check *check, Cell cell)
{
    return (guint32)(cell >> check->thread_shift);
}

static guint64 cell_clock(const Check *check, Cell cell)
{
    return (cell & check->clock_mask) >> CELL_CLOCK_SHIFT;
}

static const Site *site_of_cell(const Check *check, Cell cell)
{
    return &g_array_index(check->observer->checker->sites, Site, cell_site(cell) / 4);
}

static gboolean is_own(const Check *check, Cell cell)
{
    return (cell ^ check->cell) >> check->thread_shift == 0;
}

static gboolean in_other_block(const Check *check, Cell cell)
{
    const Ordering *ordering = &check->notes->ordering;
    return cell_thread(check, cell) - ordering->first_thread >= ordering->n_threads;
}

static inline gboolean is_before(const Check *check, Cell cell)
{
    return ordering_by_barrier(&check->notes->ordering, warp_thread(check->warp, check->lane),
                               cell_thread(check, cell), cell_clock(check, cell),
                               cell_kind(cell) == ACCESS_READ);
}

static Cell *plane_cell(Check *check, Plane plane, gsize granule)
{
    static _Thread_local Cell nowhere;
    if (G_UNLIKELY(check->planes[plane] == NULL) &&
        (check->planes[plane] = shadow_plane(check->shadow, plane)) == NULL) {
        run_stop(check->warp->run, RUN_OUT_OF_MEMORY);
        return &nowhere;
    }
    return &check->planes[plane][granule];
}

static Cell peek(const Check *check, Plane plane, gsize granule)
{
    return check->planes[plane] != NULL ? check->planes[plane][granule] : 0;
}

/* Whether an earlier access, which barriers do not put before this one, races with it. */
static gboolean clashes(const Check *check, Cell earlier)
{
    if (check->is_parallel && in_other_block(check, earlier)) {
        run_stop(check->warp->run, RUN_NEEDS_ORDER);
        return FALSE;
    }
    return site_of_cell(check, earlier)->strength + check->site->strength < STRENGTH_SYNCHRONISED &&
           !ordering_by_chain(&check->notes->ordering, warp_thread(check->warp, check->lane),
                              cell_thread(check, earlier), cell_clock(check, earlier));
}

static inline gboolean races_with(const Check *check, Cell earlier)
{
    return earlier != 0 && !is_before(check, earlier) && clashes(check, earlier);
}

static RaceSide side_of(const Check *check, Cell cell)
{
    guint32 thread = cell_thread(check, cell), per_block = check->notes->ordering.n_threads;
    const Site *site = site_of_cell(check, cell);
    return (RaceSide){thread / per_block, thread % per_block, cell_kind(cell), site->strength,
                      site->place};
}

static void report_race(const Check *check, Cell earlier)
{
    Warp *warp = check->warp;
    Mistake mistake = {FINDING_RACE, check->access->op->instruction->place,
                       site_of_cell(check, earlier)->place, check->access->region};
    Finding *finding =
        report_note(check->observer->report, warp->block, warp->index, 1u << check->lane, mistake);
    if (finding != NULL)
        describe_race(finding, warp->run, check->access, check->lane, side_of(check, earlier),
                      side_of(check, check->cell));
}

/* Whether either of a pair of planes holds a race. */
static inline gboolean check_pair(const Check *check, Plane pair, gsize granule)
{
    for (Plane plane = pair; plane < pair + 2 && check->planes[plane] != NULL; plane++) {
        if (races_with(check, check->planes[plane][granule])) {
            report_race(check, check->planes[plane][granule]);
            return TRUE;
        }
    }
    return FALSE;
}

/* Keeps the least and the greatest thread of those that are not before this one. */
static inline void remember_in_pair(Check *check, Plane pair, gsize granule, Cell flags)
{
    Cell least = peek(check, pair, granule), greatest = peek(check, pair + 1, granule),
         own = check->cell;
    Cell first = least != 0 && !is_before(check, least) ? least : own;
    Cell second = greatest != 0 && !is_before(check, greatest) ? greatest : own;
    Cell low = MIN(own, MIN(first, second)), high = MAX(own, MAX(first, second));
    *plane_cell(check, pair, granule) = low | flags;
    if (high != low || greatest != 0)
        *plane_cell(check, pair + 1, granule) = high != low ? high : 0;
}

static gpointer store_key(const Check *check, Cell cell)
{
    return GUINT_TO_POINTER(cell_site(cell) * WARP_SIZE + check->warp->index);
}

/* Threads that all store the same value may each read it back. */
static gboolean stored_it_too(const Check *check, Cell write)
{
    return (write & CELL_TWINS) && check->notes->stores != NULL &&
           (GPOINTER_TO_UINT(g_hash_table_lookup(check->notes->stores, store_key(check, write))) >>
                check->lane &
            1);
}

static inline void check_read(Check *check, gsize granule)
{
    Cell *last = &check->planes[PLANE_LAST][granule];
    if (G_UNLIKELY(check->planes[PLANE_ATOMICS] != NULL))
        check_pair(check, PLANE_ATOMICS, granule);
    if (*last == 0 || (cell_kind(*last) == ACCESS_READ && is_own(check, *last))) {
        *last = check->cell;
        return;
    }
    if (cell_kind(*last) == ACCESS_WRITE && races_with(check, *last)) {
        if (stored_it_too(check, *last))
            return;
        report_race(check, *last);
    }
    remember_in_pair(check, PLANE_READS, granule, 0);
}

/* Memory is not yet changed, so a value from an earlier lane of the same store is not in it. */
READS_DEVICE_MEMORY static gboolean stores_same_value(const Check *check)
{
    const Access *access = check->access;
    guint8 own[ACCESS_MAX_SIZE], there[ACCESS_MAX_SIZE];
    if (!access_stored_bytes(check->warp, access, check->lane, own))
        return FALSE;
    FOR_LANES_IN (lane, access->lanes & ((1u << check->lane) - 1))
        if (access->offsets[lane] == access->offsets[check->lane])
            return access_stored_bytes(check->warp, access, lane, there) &&
                   memcmp(own, there, access->size) == 0;
    return memcmp(own, access_bytes(access, check->lane), access->size) == 0;
}

static void note_twin(Check *check, Cell *last)
{
    *last |= CELL_TWINS | CELL_SEVERAL;
    if (check->notes->stores == NULL)
        check->notes->stores = g_hash_table_new(NULL, NULL);
    guint32 lanes =
        GPOINTER_TO_UINT(g_hash_table_lookup(check->notes->stores, store_key(check, *last)));
    g_hash_table_insert(check->notes->stores, store_key(check, *last),
                        GUINT_TO_POINTER(lanes | 1u << check->lane));
}

static inline void check_write(Check *check, gsize granule)
{
    Cell *last = &check->planes[PLANE_LAST][granule];
    gboolean was_write = *last != 0 && cell_kind(*last) == ACCESS_WRITE;
    gboolean raced = races_with(check, *last);
    if (raced && was_write && stores_same_value(check)) {
        note_twin(check, last);
        check_pair(check, PLANE_ATOMICS, granule);
        return;
    }
    if (raced)
        report_race(check, *last);
    else
        raced =
            check_pair(check, PLANE_READS, granule) || check_pair(check, PLANE_ATOMICS, granule);
    /* Whatever comes after a plain write comes after the reads that were before it. */
    for (Plane plane = PLANE_READS;
         plane < PLANE_ATOMICS && check->site->strength == STRENGTH_PLAIN; plane++)
        if (!raced && peek(check, plane, granule) != 0)
            check->planes[plane][granule] = 0;
    *last = check->cell |
            (was_write && ((*last & CELL_SEVERAL) || !is_own(check, *last)) ? CELL_SEVERAL : 0);
}

static inline void check_atomic(Check *check, gsize granule)
{
    Cell last = check->planes[PLANE_LAST][granule];
    if (races_with(check, last))
        report_race(check, last);
    else
        check_pair(check, PLANE_READS, granule);

    Cell least = peek(check, PLANE_ATOMICS, granule),
         greatest = peek(check, PLANE_ATOMICS + 1, granule);
    Cell flags = least & CELL_FLAGS;
    if (check->site->commutes_as == MOD_NONE ||
        (least != 0 && site_of_cell(check, least)->commutes_as != check->site->commutes_as))
        flags |= CELL_MIXED;
    if (least != 0 && !is_own(check, least))
        flags |= CELL_SEVERAL;
    if ((flags & CELL_MIXED) && check->is_parallel &&
        ((least != 0 && in_other_block(check, least)) ||
         (greatest != 0 && in_other_block(check, greatest))))
        run_stop(check->warp->run, RUN_NEEDS_ORDER);
    remember_in_pair(check, PLANE_ATOMICS, granule, flags);
}

static inline __attribute__((always_inline)) void check_lanes(Check *check, Cell stamp,
                                                              void (*check_granule)(Check *, gsize))
{
    const Access *access = check->access;
    Shadow *shadow = check->shadow;
    guint bits = shadow->granule_bits;
    atomic_bool *held = NULL;
    for (Plane plane = 0; plane < PLANE_COUNT; plane++)
        check->planes[plane] = shadow->planes[plane];
    FOR_LANES_IN (lane, access->lanes) {
        gsize first = access->offsets[lane] >> bits;
        if (shadow->locks != NULL && held != &shadow->locks[first >> SHADOW_LOCK_BITS]) {
            spin_switch(&held, &shadow->locks[first >> SHADOW_LOCK_BITS]);
            for (Plane plane = 0; plane < PLANE_COUNT; plane++)
                check->planes[plane] = shadow->planes[plane];
        }
        check->lane = lane;
        check->cell = stamp + ((Cell)lane << check->thread_shift);
        for (gsize granule = first; granule < first + (access->size >> bits); granule++)
            check_granule(check, granule);
    }
    spin_switch(&held, NULL);
}

static Shadow *shadow_of(RaceObserver *self, BlockNotes *notes, const Region *region)
{
    if (region->space == SPACE_GLOBAL)
        return global_shadow(self->checker, region);
    if (notes->shadows[region->index] == NULL)
        notes->shadows[region->index] = shadow_for(self->checker, region);
    return notes->shadows[region->index];
}

static BlockNotes *notes_of(Observer *observer, const Block *block)
{
    return block_notes(((RaceObserver *)observer)->blocks, block, sizeof(BlockNotes));
}

static void on_access(Observer *observer, Warp *warp, const Access *access)
{
    RaceObserver *self = (RaceObserver *)observer;
    RaceChecker *checker = self->checker;
    if (!access->region->is_writable || access->region->space == SPACE_LOCAL)
        return;
    BlockNotes *notes = notes_of(observer, warp->block);
    Shadow *shadow = shadow_of(self, notes, access->region);
    if (access->size >> shadow->granule_bits == 0) {
        ask_for_finer_granules(checker, access);
        return;
    }
    if (shadow_plane(shadow, PLANE_LAST) == NULL) {
        run_stop(warp->run, RUN_OUT_OF_MEMORY);
        return;
    }

    guint site = checker->site_of[access->op - warp->run->ops];
    Check check = {self,
                   notes,
                   warp,
                   access,
                   &g_array_index(checker->sites, Site, site),
                   shadow,
                   .thread_shift = checker->thread_shift,
                   .clock_mask = ((Cell)1 << checker->thread_shift) - 1,
                   .is_parallel = warp->run->n_workers > 1};
    /* A clock too large for its bits wraps, and then seems old: that can only hide a race. */
    Cell stamp = (Cell)(notes->ordering.first_thread + warp_thread(warp, 0)) << check.thread_shift |
                 (notes->ordering.warps[warp->index].clock << CELL_CLOCK_SHIFT & check.clock_mask) |
                 (Cell)(site * 4 + access->kind) << CELL_SITE_SHIFT;
    if (access->kind == ACCESS_READ)
        check_lanes(&check, stamp, check_read);
    else if (access->kind == ACCESS_WRITE)
        check_lanes(&check, stamp, check_write);
    else
        check_lanes(&check, stamp, check_atomic);
    if (check.site->strength != STRENGTH_PLAIN)
        ordering_communicate(&notes->ordering, self->flags, warp, access);
}

static void on_block_started(Observer *observer, Block *block)
{
    BlockNotes *notes = notes_of(observer, block);
    ordering_start(&notes->ordering, ((RaceObserver *)observer)->store, block);
    g_clear_pointer(&notes->stores, g_hash_table_unref);
    for (guint i = 0; i < block->worker->run->program->shared->len; i++)
        if (notes->shadows[i] != NULL)
            shadow_wipe(notes->shadows[i]);
}

static void on_barrier(Observer *observer, Block *block, guint32 warps)
{
    ordering_barrier(&notes_of(observer, block)->ordering, warps);
}

static void on_meeting(Observer *observer, Warp *warp, const Meeting *meeting)
{
    ordering_meeting(&notes_of(observer, warp->block)->ordering, warp, meeting);
}

static void on_fence(Observer *observer, Warp *warp, const Op *op)
{
    ordering_fence(&notes_of(observer, warp->block)->ordering, warp, warp->mask,
                   !form_has(&op->instruction->form, MOD_GPU));
}

static void block_notes_free(BlockNotes *notes)
{
    ordering_clear(&notes->ordering);
    g_clear_pointer(&notes->stores, g_hash_table_unref);
    for (gsize i = 0; i < G_N_ELEMENTS(notes->shadows); i++)
        g_clear_pointer(&notes->shadows[i], shadow_free);
    g_free(notes);
}

static void race_observer_free(Observer *observer)
{
    RaceObserver *self = (RaceObserver *)observer;
    g_ptr_array_unref(self->blocks);
    g_hash_table_unref(self->flags);
    knowledge_store_free(self->store);
    g_free(self);
}

Observer *race_observer_new(RaceChecker *checker, Report *report)
{
    RaceObserver *self = g_new(RaceObserver, 1);
    *self = (RaceObserver){{.block_started = on_block_started,
                            .access = on_access,
                            .fence = on_fence,
                            .meeting = on_meeting,
                            .barrier = on_barrier,
                            .free = race_observer_free},
                           checker,
                           report,
                           knowledge_store_new(),
                           g_hash_table_new(NULL, NULL),
                           g_ptr_array_new_with_free_func((GDestroyNotify)block_notes_free)};
    return &self->observer;
}

#include "races/checker.h"

#include "observe/observers.h"
#include "races/cells.h"
#include "races/in-flight.h"
#include "races/remote-access.h"

enum { USUAL_HISTORY = 1 << 22, LONGEST_HISTORY = 1 << 26 };

struct RaceChecker {
    const SiteTable *table;
    gsize history; /* the nodes of each store of knowledge */
    atomic_bool needs_history;

    Run *run;
    guint thread_shift;
    GPtrArray *shadows; /* by region, for global memory */

    /* Each block's clock when it arrived at a grid barrier. Blocks read one barrier's while others
     * arrive at the next, so there are two lists, which take turns. */
    guint64 *grid_arrivals;

    /* Most shared variables are written, or read, but never both between two barriers. So their
     * reads are not checked, until an attempt shows that a variable has both. */
    atomic_bool is_mixed[MAX_SHARED_VARIABLES];

    GMutex lock;
    GHashTable *granules; /* a region's identity -> its granule's bits, plus one, where it is not
                             the default */
};

/* The last time between two barriers, counted from 1, in which these happened to a variable. */
typedef struct {
    guint64 read_unchecked, written;
} Phases;

typedef struct {
    Ordering ordering;
    Shadow *shadows[MAX_SHARED_VARIABLES];
    Phases phases[MAX_SHARED_VARIABLES];
    Signals signals;
    RaceReporter reporter;
    GHashTable *equal_stores; /* see CheckedAccess */
    gboolean has_copies;      /* it has started asynchronous ones */
    RemoteAccesses remote;
    /* In a cluster's first block: what has been released at its barrier, and by when it opened. */
    Knowledge arriving, opened;
} BlockNotes;

typedef struct {
    Observer observer;
    RaceChecker *checker;
    Report *report;
    KnowledgeStore *store;
    GridSignals *signals;
    GPtrArray *blocks;   /* BlockNotes */
    InFlight *in_flight; /* NULL unless the kernel has transfers or clusters */
} RaceObserver;

RaceChecker *race_checker_new(const SiteTable *table)
{
    RaceChecker *checker = g_new0(RaceChecker, 1);
    checker->table = table;
    checker->history = USUAL_HISTORY;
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
    g_hash_table_unref(checker->granules);
    g_free(checker->grid_arrivals);
    g_mutex_clear(&checker->lock);
    g_free(checker);
}

/* A key for the region that is the same in every attempt. Each attempt makes new blocks of the
 * heap, so those all share one key. */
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
    Shadow *shadow =
        shadow_new(region->bytes, learnt != 0 ? learnt - 1 : (guint)__builtin_ctzll(likely),
                   region->space == SPACE_GLOBAL && checker->run->n_workers > 1);
    shadow->is_sparse = region->is_sparse;
    return shadow;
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

static gboolean is_pipelined(const RaceChecker *checker)
{
    return checker->table->has_transfers || checker->run->cluster_blocks > 1;
}

void race_checker_begin(RaceChecker *checker, Run *run)
{
    drop_shadows(checker);
    checker->run = run;
    g_free(checker->grid_arrivals);
    checker->grid_arrivals = g_new0(guint64, run->launch->is_cooperative ? 2 * run->n_blocks : 0);
    if (atomic_exchange(&checker->needs_history, FALSE)) {
        if (checker->history == LONGEST_HISTORY)
            run_stop(run, RUN_OUT_OF_MEMORY);
        checker->history = LONGEST_HISTORY;
    }
    /* A block's own barriers say nothing of transfers, or of other blocks' accesses. */
    for (guint i = 0; i < run->code->shared->len; i++)
        checker->is_mixed[i] |= is_pipelined(checker);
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

Ordering *race_observer_ordering(Observer *observer, const Block *block)
{
    return &notes_of(observer, block)->ordering;
}

static gboolean is_remote(const Access *access)
{
    return access->region->space == SPACE_SHARED && access->remote != NULL;
}

/* Whether an access to shared memory needs no more checking. */
static gboolean may_skip(RaceChecker *checker, BlockNotes *notes, const Access *access)
{
    Phases *phases = &notes->phases[access->region->index];
    atomic_bool *is_mixed = &checker->is_mixed[access->region->index];
    guint64 now = notes->ordering.barrier + 1;
    if (access->kind == ACCESS_READ) {
        if (phases->written == now || access->op->instruction->strength != STRENGTH_PLAIN ||
            atomic_load_explicit(is_mixed, memory_order_relaxed))
            return FALSE;
        phases->read_unchecked = now;
        return TRUE;
    }
    phases->written = now;
    if (phases->read_unchecked != now)
        return FALSE;
    *is_mixed = TRUE;
    run_stop(checker->run, RUN_NEEDS_REPEAT);
    return TRUE;
}

/* FALSE when the access needs no more checking in this attempt. */
static gboolean prepare_access(RaceObserver *self, BlockNotes *notes, Warp *warp,
                               const Access *access, CheckedAccess *checked)
{
    RaceChecker *checker = self->checker;
    const SiteTable *table = checker->table;
    Shadow *shadow = shadow_of(
        self, UNLIKELY(is_remote(access)) ? notes_of(&self->observer, access->remote) : notes,
        access->region);
    if (access->size >> shadow->granule_bits == 0) {
        ask_for_finer_granules(checker, access);
        return FALSE;
    }
    if (shadow_plane(shadow, PLANE_LAST) == NULL) {
        run_stop(warp->run, RUN_OUT_OF_MEMORY);
        return FALSE;
    }
    gssize at = access->op - warp->run->ops;
    guint site = access->kind == ACCESS_ATOMIC && table->atomic_site_of[at] != 0
                     ? table->atomic_site_of[at]
                     : table->site_of[at];
    *checked = (CheckedAccess){warp,
                               access,
                               shadow,
                               &notes->ordering,
                               &notes->signals,
                               (const Site *)table->sites->data,
                               site,
                               checker->thread_shift,
                               &notes->reporter,
                               &notes->equal_stores,
                               &checker->needs_history};
    notes->reporter.warps_at[site] |= 1u << warp->index;
    return TRUE;
}

static void check_in_flight(RaceObserver *self, BlockNotes *notes, Warp *warp, const Access *access)
{
    const Shadow *shadow =
        notes_of(&self->observer, access_owner(warp, access))->shadows[access->region->index];
    CheckedAccess checked;
    if (shadow != NULL && shadow->planes[PLANE_IN_FLIGHT] != NULL &&
        prepare_access(self, notes, warp, access, &checked))
        check_copies_in_flight(&checked);
}

static void note_remote(RaceObserver *self, Warp *warp, const Access *access, const void *barrier)
{
    BlockNotes *notes = notes_of(&self->observer, warp->block);
    RemoteAccess remote = {self->report, warp, access, &notes->ordering};
    if (barrier != NULL)
        remote.end = in_flight_phase_fact(self->in_flight, barrier);
    remote_accesses_note(&notes->remote, &notes_of(&self->observer, access->remote)->remote,
                         remote);
}

static void check_pipelined(RaceObserver *self, Warp *warp, const Access *access)
{
    OpcodeClass class = opcode_class(access->op->instruction->form.opcode);
    if (is_remote(access))
        note_remote(self, warp, access,
                    class == CLASS_MBARRIER || class == CLASS_COPY
                        ? access_bytes(access, first_lane(access->lanes))
                        : NULL);
    if (self->checker->table->has_transfers)
        in_flight_access(self->in_flight, warp, access);
}

static void on_access(Observer *observer, Warp *warp, const Access *access)
{
    RaceObserver *self = (RaceObserver *)observer;
    if (!access->region->is_writable || access->region->space == SPACE_LOCAL)
        return;
    BlockNotes *notes = notes_of(observer, warp->block), *owner = notes;
    if (UNLIKELY(self->in_flight != NULL)) {
        check_pipelined(self, warp, access);
        owner = notes_of(observer, access_owner(warp, access));
    }
    if (access->region->space == SPACE_SHARED) {
        /* An access by a copy instruction is the copy arriving, so it is no race with itself. */
        if (UNLIKELY(owner->has_copies) &&
            opcode_class(access->op->instruction->form.opcode) != CLASS_COPY)
            check_in_flight(self, notes, warp, access);
        if (may_skip(self->checker, notes, access))
            return;
    }
    CheckedAccess checked;
    if (!prepare_access(self, notes, warp, access, &checked))
        return;
    check_cells(&checked);
    if (UNLIKELY(notes->signals.n_unfenced > 0))
        signals_note_unfenced(&notes->signals, warp, access);
    const Traits *traits = &checked.sites[checked.site].traits;
    if (traits->strength != STRENGTH_PLAIN)
        signals_communicate(&notes->signals, &owner->signals, warp, access, traits);
}

/* A copy may land at once, so it counts as an access now as well as at its wait. */
static void on_copy_started(Observer *observer, Warp *warp, const Access *access)
{
    RaceObserver *self = (RaceObserver *)observer;
    BlockNotes *notes = notes_of(observer, warp->block);
    gboolean fills_shared = access->kind == ACCESS_WRITE && access->region->space == SPACE_SHARED;
    if (fills_shared)
        check_in_flight(self, notes, warp, access);
    on_access(observer, warp, access);
    CheckedAccess checked;
    if (fills_shared && prepare_access(self, notes, warp, access, &checked)) {
        notes->has_copies = TRUE;
        mark_copy_in_flight(&checked);
    }
}

static void on_copy_awaited(Observer *observer, Block *block, const Region *region, guint32 offset,
                            guint32 size)
{
    Shadow *shadow = notes_of(observer, block)->shadows[region->index];
    if (shadow != NULL)
        unmark_copy_in_flight(shadow, offset, size);
}

static void check_part(void *observer, Warp *warp, const Access *access)
{
    CheckedAccess checked;
    if (!prepare_access(observer, notes_of(observer, warp->block), warp, access, &checked))
        return;
    if (access->region->space == SPACE_GLOBAL) {
        check_cells(&checked);
        return;
    }
    if (checked.shadow->planes[PLANE_IN_FLIGHT] != NULL)
        check_copies_in_flight(&checked);
    check_cells_before_transfer(&checked);
}

static void on_transfer(Observer *observer, Warp *warp, const Transfer *transfer)
{
    RaceObserver *self = (RaceObserver *)observer;
    if (transfer->target.remote != NULL && transfer->n_pieces > 0) {
        Access access;
        transfer_access_init(&access, transfer, &transfer->target, transfer->kind,
                             transfer->pieces[0].to, 1);
        note_remote(self, warp, &access, transfer->barrier);
    }
    in_flight_transfer(self->in_flight, warp, transfer, FALSE, check_part, observer);
    in_flight_transfer(self->in_flight, warp, transfer, TRUE, check_part, observer);
}

static void on_group(Observer *observer, Warp *warp, const Op *op)
{
    in_flight_group(((RaceObserver *)observer)->in_flight, warp, op);
}

static void on_phase_ended(Observer *observer, const void *barrier)
{
    in_flight_phase_ended(((RaceObserver *)observer)->in_flight, barrier);
}

static void on_phase_seen(Observer *observer, Warp *warp, guint32 lanes, const void *barrier)
{
    in_flight_phase_seen(((RaceObserver *)observer)->in_flight, warp, lanes, barrier);
}

static void on_cluster_arrived(Observer *observer, Warp *warp, const Op *op)
{
    ordering_arrive_in_cluster(&notes_of(observer, warp->block)->ordering, warp,
                               !form_has(&op->instruction->form, MOD_RELAXED),
                               &notes_of(observer, warp->block->cluster->blocks[0])->arriving);
}

static void on_cluster_opened(Observer *observer, Cluster *cluster)
{
    BlockNotes *first = notes_of(observer, cluster->blocks[0]);
    first->opened = first->arriving;
}

static void on_cluster_passed(Observer *observer, Warp *warp)
{
    const Cluster *cluster = warp->block->cluster;
    BlockNotes *notes = notes_of(observer, warp->block);
    notes->remote.phase = cluster->phase;
    ordering_learn_all(&notes->ordering, warp, warp->mask,
                       notes_of(observer, cluster->blocks[0])->opened);
}

static void on_block_started(Observer *observer, Block *block)
{
    RaceObserver *self = (RaceObserver *)observer;
    BlockNotes *notes = notes_of(observer, block);
    ordering_start(&notes->ordering, self->store, block);
    signals_start(&notes->signals, self->signals, &notes->ordering);
    race_reporter_start(&notes->reporter, self->report, self->checker->table);
    g_clear_pointer(&notes->equal_stores, g_hash_table_unref);
    notes->has_copies = FALSE;
    notes->arriving = notes->opened = 0;
    notes->ordering.is_pipelined = self->in_flight != NULL;
    remote_accesses_start(&notes->remote);
    if (self->in_flight != NULL)
        in_flight_start_block(self->in_flight, block, &notes->ordering);
    for (guint i = 0; i < block->worker->run->code->shared->len; i++) {
        notes->phases[i] = (Phases){0};
        if (notes->shadows[i] != NULL)
            shadow_wipe(notes->shadows[i]);
    }
}

static void on_block_finished(Observer *observer, Block *block)
{
    RaceObserver *self = (RaceObserver *)observer;
    BlockNotes *notes = notes_of(observer, block);
    race_reporter_finish_block(&notes->reporter);
    remote_accesses_finish(&notes->remote, block, &notes->ordering, self->report);
    if (self->in_flight != NULL)
        in_flight_finish_block(self->in_flight, block);
}

static void on_barrier_passed(Observer *observer, Warp *warp, guint id)
{
    ordering_pass_barrier(&notes_of(observer, warp->block)->ordering, warp, id);
}

static void on_barrier_opened(Observer *observer, Block *block, guint id, guint32 waiting)
{
    ordering_open_barrier(&notes_of(observer, block)->ordering, id, waiting);
}

static void on_barrier(Observer *observer, Block *block, guint32 warps)
{
    ordering_barrier(&notes_of(observer, block)->ordering, warps);
}

static guint64 *arrivals_at(Observer *observer, guint64 grid_barrier)
{
    const RaceChecker *checker = ((RaceObserver *)observer)->checker;
    return checker->grid_arrivals + grid_barrier % 2 * checker->run->n_blocks;
}

/* A barrier of the block comes just before. */
static void on_grid_arrived(Observer *observer, Block *block)
{
    arrivals_at(observer, block->grid_phase + 1)[block->index] =
        notes_of(observer, block)->ordering.barrier;
}

static void on_grid_passed(Observer *observer, Block *block)
{
    notes_of(observer, block)->ordering.grid_barrier = arrivals_at(observer, block->grid_phase);
}

static void on_collective(Observer *observer, Warp *warp, const Collective *collective)
{
    ordering_collective(&notes_of(observer, warp->block)->ordering, warp, collective);
}

static void on_fence(Observer *observer, Warp *warp, const Op *op)
{
    RaceObserver *self = (RaceObserver *)observer;
    const Form *form = &op->instruction->form;
    if (!form_has(form, MOD_ASYNC) || form_pick(form, MOD_ACQUIRE, MOD_RELEASE) != MOD_NONE)
        signals_fence(&notes_of(observer, warp->block)->signals, warp, form);
    if (form_has(form, MOD_ASYNC) && !form_has(form, MOD_GLOBAL) && self->in_flight != NULL)
        in_flight_proxy_fence(self->in_flight, warp);
}

static void block_notes_free(BlockNotes *notes)
{
    ordering_clear(&notes->ordering);
    signals_clear(&notes->signals);
    race_reporter_clear(&notes->reporter);
    remote_accesses_clear(&notes->remote);
    g_clear_pointer(&notes->equal_stores, g_hash_table_unref);
    for (gsize i = 0; i < G_N_ELEMENTS(notes->shadows); i++)
        g_clear_pointer(&notes->shadows[i], shadow_free);
    g_free(notes);
}

static void race_observer_free(Observer *observer)
{
    RaceObserver *self = (RaceObserver *)observer;
    g_ptr_array_unref(self->blocks);
    g_clear_pointer(&self->in_flight, in_flight_free);
    grid_signals_free(self->signals);
    knowledge_store_free(self->store);
    g_free(self);
}

Observer *race_observer_new(RaceChecker *checker, Report *report)
{
    RaceObserver *self = g_new(RaceObserver, 1);
    *self = (RaceObserver){{.block_started = on_block_started,
                            .block_finished = on_block_finished,
                            .access = on_access,
                            .copy_started = on_copy_started,
                            .copy_awaited = on_copy_awaited,
                            .fence = on_fence,
                            .collective = on_collective,
                            .barrier = on_barrier,
                            .barrier_passed = on_barrier_passed,
                            .barrier_opened = on_barrier_opened,
                            .grid_arrived = on_grid_arrived,
                            .grid_passed = on_grid_passed,
                            .cluster_arrived = on_cluster_arrived,
                            .cluster_opened = on_cluster_opened,
                            .cluster_passed = on_cluster_passed,
                            .free = race_observer_free},
                           checker,
                           report,
                           knowledge_store_new(checker->history),
                           grid_signals_new(),
                           g_ptr_array_new_with_free_func((GDestroyNotify)block_notes_free)};
    if (is_pipelined(checker)) {
        self->in_flight = in_flight_new(checker->run, report, &checker->needs_history);
        self->observer.transfer = on_transfer;
        self->observer.group = on_group;
        self->observer.phase_ended = on_phase_ended;
        self->observer.phase_seen = on_phase_seen;
    }
    return &self->observer;
}

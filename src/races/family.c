#include "races/family.h"

#include <string.h>

#include "base/pages.h"
#include "observe/naming.h"
#include "ptx/names.h"
#include "races/checker.h"
#include "sim/memory.h"

enum { WORD = 4 };

typedef struct {
    guint32 number; /* from 1, in the order in which the grids run */
    const ChildGrid *child;
    const char *name;
    Dim3 grid, block;
    guint32 n_threads; /* of a block, padded to whole warps */
    const SiteTable *sites;
    GPtrArray *children; /* Grid: those that have started */
    KnowledgeStore *store;
    GArray *launches; /* the Knowledge of the thread that queued each child */
} Grid;

/* One access to a word. */
typedef struct {
    guint32 grid; /* 0 if there was none */
    guint32 thread, clock;
    guint16 site;
    guint8 bytes; /* a mask */
    guint8 kind;
} Mark;

/* Of the reads, and of the atomics, it keeps the oldest that may still race, and the newest. */
enum { SLOT_WRITE, SLOT_READS, SLOT_ATOMICS = SLOT_READS + 2, SLOT_COUNT = SLOT_ATOMICS + 2 };

typedef struct {
    gsize n_words;
    Mark *slots[SLOT_COUNT]; /* each is made when it is needed */
} History;

struct FamilyChecker {
    Report *report;
    GPtrArray *grids;      /* by their numbers, minus one */
    GPtrArray *ancestors;  /* from the host's launch to the running grid */
    GHashTable *histories; /* by the address of the array */
};

typedef struct {
    Observer observer;
    FamilyChecker *checker;
    Grid *grid;
    Observer *races;
    guint n_regions; /* at the start */
} FamilyObserver;

static void grid_free(gpointer pointer)
{
    Grid *grid = pointer;
    g_ptr_array_unref(grid->children);
    g_array_unref(grid->launches);
    g_free(grid);
}

static void history_free(gpointer pointer)
{
    History *history = pointer;
    for (guint slot = 0; slot < SLOT_COUNT; slot++)
        pages_free(history->slots[slot], history->n_words * sizeof(Mark));
    g_free(history);
}

FamilyChecker *family_checker_new(Report *report)
{
    FamilyChecker *checker = g_new(FamilyChecker, 1);
    *checker = (FamilyChecker){report, g_ptr_array_new_with_free_func(grid_free), g_ptr_array_new(),
                               g_hash_table_new_full(NULL, NULL, NULL, history_free)};
    return checker;
}

void family_checker_free(FamilyChecker *checker)
{
    g_ptr_array_unref(checker->grids);
    g_ptr_array_unref(checker->ancestors);
    g_hash_table_unref(checker->histories);
    g_free(checker);
}

/* The position of the last of these grids that started no later than grid `number`. */
static guint find_latest(const GPtrArray *grids, guint32 number)
{
    guint low = 0, high = grids->len;
    while (high - low > 1) {
        guint middle = (low + high) / 2;
        *(((const Grid *)grids->pdata[middle])->number <= number ? &low : &high) = middle;
    }
    return low;
}

/* Where an earlier grid and the running one meet: their nearest common ancestor, which may be the
 * earlier grid itself, and its child that leads to the running grid. */
typedef struct {
    const Grid *ancestor;
    const ChildGrid *branch;
} Fork;

static Fork find_fork(const FamilyChecker *checker, guint32 earlier)
{
    guint depth = find_latest(checker->ancestors, earlier);
    return (Fork){checker->ancestors->pdata[depth],
                  ((const Grid *)checker->ancestors->pdata[depth + 1])->child};
}

static gboolean launch_has_seen(Fork fork, const Mark *mark)
{
    guint32 thread = mark->thread;
    guint64 after = (guint64)mark->clock + 1;
    const Knowledge pair[] = {
        g_array_index(fork.ancestor->launches, Knowledge, fork.branch->number), 0};
    const Fact facts[] = {{thread, GROUP_THREAD, after},
                          {thread - thread % WARP_SIZE, GROUP_WARP, after},
                          {thread - thread % fork.ancestor->n_threads, GROUP_BLOCK, after}};
    return knowledge_covers(fork.ancestor->store, 0, pair, facts, G_N_ELEMENTS(facts)) != ANSWER_NO;
}

/* For an access of another grid than the running one. */
static gboolean is_before(const FamilyChecker *checker, const Mark *mark)
{
    Fork fork = find_fork(checker, mark->grid);
    if (fork.branch->is_tail)
        return TRUE;
    if (fork.ancestor->number == mark->grid)
        return launch_has_seen(fork, mark);
    const GPtrArray *children = fork.ancestor->children;
    return child_grid_follows(
        fork.branch, ((const Grid *)children->pdata[find_latest(children, mark->grid)])->child);
}

static const Grid *grid_of(const FamilyChecker *checker, const Mark *mark)
{
    return checker->grids->pdata[mark->grid - 1];
}

static const Site *site_of(const FamilyChecker *checker, const Mark *mark)
{
    return &g_array_index(grid_of(checker, mark)->sites->sites, Site, mark->site);
}

static gboolean stores_same_value(const Warp *warp, const Access *access, guint lane)
{
    guint8 own[ACCESS_MAX_SIZE];
    return access_stored_bytes(warp, access, lane, own) &&
           memcmp(own, access_bytes(access, lane), access->size) == 0;
}

static void advise_parent(Fork fork, const Mark *earlier, Finding *finding)
{
    finding->details.numbers[0] = fork.branch->place.line;
    if (earlier->thread / fork.ancestor->n_threads != fork.branch->block)
        finding->advice = ADVICE_CHILD_AFTER_ALL_BLOCKS;
    else if (finding->other.line < fork.branch->place.line)
        finding->advice = ADVICE_BARRIER_BEFORE_CHILD;
}

static void report_race(const FamilyObserver *self, const Warp *warp, const Access *access,
                        guint lane, const Mark *earlier)
{
    const FamilyChecker *checker = self->checker;
    const Grid *other = grid_of(checker, earlier);
    Fork fork = find_fork(checker, earlier->grid);
    Mistake mistake = {fork.ancestor == other ? CAUSE_RACE_WITH_PARENT
                                              : CAUSE_RACE_BETWEEN_CHILDREN,
                       access->op->instruction->place,
                       site_of(checker, earlier)->instruction->place, access->region};
    Finding *finding = report_note(checker->report, warp->block, warp->index, 1u << lane, mistake);
    if (finding == NULL)
        return;
    finding->spot = spot_at(warp->run, access->region, access->offsets[lane], access->size);
    finding->first.access = access->kind;
    finding->second = (ThreadAccess){
        dim3_position(other->grid, earlier->thread / other->n_threads),
        dim3_position(other->block, earlier->thread % other->n_threads), earlier->kind};
    finding->details = (Details){.names = {self->grid->name, other->name}};
    if (fork.ancestor == other)
        advise_parent(fork, earlier, finding);
}

static gboolean conflicts(const FamilyChecker *checker, const Mark *own, const Mark *earlier)
{
    return earlier->grid != 0 && earlier->grid != own->grid && (earlier->bytes & own->bytes) != 0 &&
           (own->kind != ACCESS_READ || earlier->kind != ACCESS_READ) &&
           !roles_may_meet(site_of(checker, own)->traits.role,
                           site_of(checker, earlier)->traits.role) &&
           !is_before(checker, earlier);
}

static Mark *mark_at(History *history, guint slot, gsize word)
{
    if (history->slots[slot] == NULL)
        history->slots[slot] = pages_new(history->n_words * sizeof(Mark));
    return history->slots[slot] != NULL ? &history->slots[slot][word] : NULL;
}

static gboolean remember(const FamilyChecker *checker, History *history, gsize word, Mark own)
{
    guint slot = own.kind == ACCESS_WRITE  ? SLOT_WRITE
                 : own.kind == ACCESS_READ ? SLOT_READS
                                           : SLOT_ATOMICS;
    Mark *place = mark_at(history, slot, word);
    if (place != NULL && slot != SLOT_WRITE && place->grid != 0 &&
        (place->grid == own.grid ? place->thread != own.thread : !is_before(checker, place)))
        place = mark_at(history, slot + 1, word);
    if (place == NULL)
        return FALSE;
    if (place->grid == own.grid && place->thread == own.thread && place->clock == own.clock)
        own.bytes |= place->bytes;
    *place = own;
    return TRUE;
}

static void check_word(const FamilyObserver *self, Warp *warp, const Access *access, guint lane,
                       History *history, gsize word, Mark own)
{
    for (guint slot = 0; slot < SLOT_COUNT; slot++) {
        const Mark *earlier = history->slots[slot] != NULL ? &history->slots[slot][word] : NULL;
        if (earlier != NULL && conflicts(self->checker, &own, earlier) &&
            !(slot == SLOT_WRITE && stores_same_value(warp, access, lane))) {
            report_race(self, warp, access, lane, earlier);
            break;
        }
    }
    if (!remember(self->checker, history, word, own))
        run_stop(warp->run, RUN_OUT_OF_MEMORY);
}

static History *history_of(FamilyChecker *checker, const Array *array)
{
    History *history = g_hash_table_lookup(checker->histories, GSIZE_TO_POINTER(array->address));
    if (history == NULL) {
        history = g_new(History, 1);
        *history = (History){array->bytes / WORD + 1};
        g_hash_table_insert(checker->histories, GSIZE_TO_POINTER(array->address), history);
    }
    return history;
}

/* The only other regions that a run adds to itself are the parameter buffers of its children. */
static void on_access(Observer *observer, Warp *warp, const Access *access)
{
    FamilyObserver *self = (FamilyObserver *)observer;
    const Region *region = access->region;
    if (region->space != SPACE_GLOBAL || !region->is_writable ||
        (region->index >= self->n_regions && !region->is_heap))
        return;
    History *history = history_of(self->checker, region->array);
    guint64 clock = self->races != NULL
                        ? race_observer_ordering(self->races, warp->block)->warps[warp->index].clock
                        : 0;
    Mark own = {self->grid->number, .clock = (guint32)clock,
                self->grid->sites->site_of[access->op - warp->run->ops],
                .kind = (guint8)access->kind};
    FOR_LANES_IN (lane, access->lanes) {
        guint32 offset = access->offsets[lane];
        own.thread = (guint32)warp->block->index * self->grid->n_threads + warp_thread(warp, lane);
        own.bytes = (guint8)(((1u << MIN(access->size, WORD)) - 1) << offset % WORD);
        for (gsize word = offset / WORD; word <= (offset + access->size - 1) / WORD; word++)
            check_word(self, warp, access, lane, history, word, own);
    }
}

/* A launch is a fence. */
static void on_work_queued(Observer *observer, Warp *warp, guint lane, guint number)
{
    FamilyObserver *self = (FamilyObserver *)observer;
    Ordering *ordering = race_observer_ordering(self->races, warp->block);
    ordering_acquire(ordering, warp, 1u << lane, FALSE);
    ordering_release(ordering, warp, 1u << lane, FALSE);
    self->grid->store = ordering->store;
    g_array_insert_val(
        self->grid->launches, number,
        ordering_thread(ordering, warp_thread(warp, lane))->at[LEVEL_RELEASED_TO_GRID]);
}

static void family_observer_free(Observer *observer)
{
    g_free(observer);
}

void family_checker_observe(FamilyChecker *checker, Run *run, const SiteTable *sites,
                            Observer *races, const ChildGrid *child, guint depth)
{
    g_autofree char *name =
        child != NULL ? g_strdup(child->name) : source_name(run->launch->kernel);
    Grid *grid = g_new(Grid, 1);
    *grid = (Grid){checker->grids->len + 1,
                   child,
                   g_intern_string(name),
                   run->launch->grid,
                   run->launch->block,
                   run->n_warps * WARP_SIZE,
                   sites,
                   g_ptr_array_new(),
                   .launches = g_array_new(FALSE, FALSE, sizeof(Knowledge))};
    g_ptr_array_add(checker->grids, grid);
    g_ptr_array_set_size(checker->ancestors, (int)depth);
    if (depth > 0)
        g_ptr_array_add(((Grid *)checker->ancestors->pdata[depth - 1])->children, grid);
    g_ptr_array_add(checker->ancestors, grid);

    FamilyObserver *self = g_new(FamilyObserver, 1);
    *self = (FamilyObserver){
        {.access = on_access, .work_queued = on_work_queued, .free = family_observer_free},
        checker,
        grid,
        races,
        run->regions->len};
    g_ptr_array_add(run->observers[0], self);
}

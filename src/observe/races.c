#include "observe/races.h"

#include "observe/observers.h"
#include "observe/race-cells.h"

struct RaceChecker {
    const Program *program;
    GArray *sites;
    guint16 *site_of; /* for each instruction */

    Run *run;
    guint thread_shift;
    GPtrArray *shadows; /* by region, for global memory */

    /* Most shared variables are written, or read, but never both between two barriers. So their
     * reads are only skimmed, until an attempt shows otherwise. */
    atomic_bool is_mixed[MAX_SHARED_VARIABLES];

    GMutex lock;
    GHashTable *granules; /* a region's identity -> its granule's bits, plus one, where it is not
                             the default */
};

/* The last time between two barriers, counted from 1, in which these happened to a variable. */
typedef struct {
    guint64 skimmed, written;
} Phases;

typedef struct {
    Ordering ordering;
    Shadow *shadows[MAX_SHARED_VARIABLES];
    Phases phases[MAX_SHARED_VARIABLES];
    GHashTable *stores; /* see Scene */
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
                                                    : MOD_NONE,
                  instruction->awaits,
                  (form->opcode == OP_ATOM || form->opcode == OP_RED) && form_has(form, MOD_CTA)};
}

static guint16 number_site(GArray *sites, Site site)
{
    guint alike = 0;
    for (guint i = sites->len; i-- > 1;) {
        const Site *known = &g_array_index(sites, Site, i);
        if (known->strength != site.strength || known->commutes_as != site.commutes_as ||
            known->awaits != site.awaits || known->within_block != site.within_block)
            continue;
        if (same_line(known->place, site.place))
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

/* Whether an access to shared memory needs no more checking. */
static gboolean skim(RaceChecker *checker, BlockNotes *notes, const Access *access)
{
    Phases *phases = &notes->phases[access->region->index];
    atomic_bool *is_mixed = &checker->is_mixed[access->region->index];
    guint64 now = notes->ordering.barrier + 1;
    if (access->kind == ACCESS_READ) {
        if (phases->written == now || access->op->instruction->strength != STRENGTH_PLAIN ||
            atomic_load_explicit(is_mixed, memory_order_relaxed))
            return FALSE;
        phases->skimmed = now;
        return TRUE;
    }
    phases->written = now;
    if (phases->skimmed != now)
        return FALSE;
    *is_mixed = TRUE;
    run_stop(checker->run, RUN_NEEDS_REPEAT);
    return TRUE;
}

static void on_access(Observer *observer, Warp *warp, const Access *access)
{
    RaceObserver *self = (RaceObserver *)observer;
    RaceChecker *checker = self->checker;
    if (!access->region->is_writable || access->region->space == SPACE_LOCAL)
        return;
    BlockNotes *notes = notes_of(observer, warp->block);
    if (access->region->space == SPACE_SHARED && skim(checker, notes, access))
        return;
    Shadow *shadow = shadow_of(self, notes, access->region);
    if (access->size >> shadow->granule_bits == 0) {
        ask_for_finer_granules(checker, access);
        return;
    }
    if (shadow_plane(shadow, PLANE_LAST) == NULL) {
        run_stop(warp->run, RUN_OUT_OF_MEMORY);
        return;
    }

    Scene scene = {warp,
                   access,
                   shadow,
                   &notes->ordering,
                   (const Site *)checker->sites->data,
                   checker->site_of[access->op - warp->run->ops],
                   checker->thread_shift,
                   self->report,
                   &notes->stores};
    check_cells(&scene);
    if (scene.sites[scene.site].strength != STRENGTH_PLAIN)
        ordering_communicate(&notes->ordering, self->flags, warp, access);
}

static void on_block_started(Observer *observer, Block *block)
{
    BlockNotes *notes = notes_of(observer, block);
    ordering_start(&notes->ordering, ((RaceObserver *)observer)->store, block);
    g_clear_pointer(&notes->stores, g_hash_table_unref);
    for (guint i = 0; i < block->worker->run->program->shared->len; i++) {
        notes->phases[i] = (Phases){0};
        if (notes->shadows[i] != NULL)
            shadow_wipe(notes->shadows[i]);
    }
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

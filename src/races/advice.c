#include "races/advice.h"

#include <stdlib.h>
#include <string.h>

#include "observe/naming.h"
#include "races/idiom.h"

typedef struct {
    RaceReporter *reporter;
    const Run *run;
    const Access *access; /* the later one */
    RaceSide earlier, later;
    Finding *finding;
} Race;

typedef struct {
    Race race; /* its access is gone */
    Advice barrier, reason;
} InOneWarp;

void race_reporter_start(RaceReporter *reporter, Report *report, const SiteTable *table)
{
    if (reporter->warps_at == NULL)
        *reporter = (RaceReporter){report, table, g_new(guint32, table->sites->len),
                                   g_array_new(FALSE, FALSE, sizeof(InOneWarp))};
    memset(reporter->warps_at, 0, table->sites->len * sizeof(guint32));
}

void race_reporter_clear(RaceReporter *reporter)
{
    g_free(reporter->warps_at);
    g_clear_pointer(&reporter->in_one_warp, g_array_unref);
}

static gboolean is_in_one_warp(const Race *race)
{
    const Site *sites = (const Site *)race->reporter->table->sites->data;
    const guint32 *warps_at = race->reporter->warps_at;
    return __builtin_popcount(warps_at[race->earlier.site - sites] |
                              warps_at[race->later.site - sites]) == 1;
}

static void advise_outside_branch(Finding *finding, Advice barrier, Advice reason)
{
    finding->advice = barrier;
    finding->more_advice[0] = ADVICE_BARRIER_OUTSIDE_BRANCH;
    finding->more_advice[1] = reason;
}

void race_reporter_finish_block(RaceReporter *reporter)
{
    for (guint i = 0; i < reporter->in_one_warp->len; i++) {
        const InOneWarp *each = &g_array_index(reporter->in_one_warp, InOneWarp, i);
        if (!is_in_one_warp(&each->race))
            advise_outside_branch(each->race.finding, each->barrier, each->reason);
    }
    g_array_set_size(reporter->in_one_warp, 0);
}

/* Whether threads signal to each other with atomics or flags, and no fence goes as far as needed.
 */
static gboolean lacks_fence(const Race *race)
{
    const KernelCode *code = race->run->code;
    for (guint i = 0; i < code->instructions->len; i++) {
        const Form *form = &code_instruction(code, i)->form;
        if (form->opcode == OP_FENCE &&
            (race->earlier.block == race->later.block || form_has(form, MOD_GPU)))
            return FALSE;
    }
    const GArray *sites = race->reporter->table->sites;
    gboolean signals = FALSE;
    for (guint i = 0; i < sites->len; i++) {
        const Traits *traits = &g_array_index(sites, Site, i).traits;
        signals |= traits->waits || traits->sees_earlier;
    }
    return signals && race->earlier.site->traits.role < ROLE_POLL &&
           race->later.site->traits.role < ROLE_POLL;
}

/* Two threads each read the element, and write it back changed. */
static gboolean loses_update(const Race *race)
{
    const Access *access = race->access;
    guint own = race->later.thread % WARP_SIZE;
    gboolean has_two_writers = race->earlier.kind == ACCESS_WRITE;
    FOR_LANES_IN (lane, access->kind == ACCESS_WRITE ? access->lanes & ~(1u << own) : 0)
        has_two_writers |= access->offsets[lane] == access->offsets[own];
    return has_two_writers && abs(race->finding->other.line - race->finding->place.line) <= 2 &&
           idiom_is_update(race->reporter->table->dependence, access->op->instruction);
}

static gboolean has_barrier_between(const KernelCode *code, int first_line, int last_line)
{
    for (guint i = 0; i < code->instructions->len; i++) {
        const Instruction *instruction = code_instruction(code, i);
        if ((opcode_class(instruction->form.opcode) == CLASS_BARRIER ||
             instruction->form.opcode == OP_CLUSTER_WAIT) &&
            instruction->place.line > first_line && instruction->place.line < last_line)
            return TRUE;
    }
    return FALSE;
}

static Advice choose_barrier(const Race *race, int first, int last)
{
    const KernelCode *code = race->run->code;
    Looping looping = idiom_looping(code, race->access->op->instruction);
    if (first == last)
        return looping == LOOP_WITHOUT_BARRIER ? ADVICE_BARRIER_EACH_ITERATION
                                               : ADVICE_BARRIER_BEFORE_WRITE;
    if (!has_barrier_between(code, first, last))
        return ADVICE_BARRIER_BETWEEN;
    /* The barrier that is there guards this round of a loop, and not the next. */
    return looping == LOOP_WITH_BARRIER ? ADVICE_BARRIER_BEFORE_NEXT_ITERATION
                                        : ADVICE_BARRIER_IS_SKIPPED;
}

static void advise_barrier(const Race *race)
{
    Finding *finding = race->finding;
    int first = MIN(finding->other.line, finding->place.line);
    int last = MAX(finding->other.line, finding->place.line);
    gboolean one_warp = race->earlier.thread / WARP_SIZE == race->later.thread / WARP_SIZE;
    Advice barrier = choose_barrier(race, first, last);
    Advice reason = race->access->region->space == SPACE_GLOBAL && race->run->n_blocks > 1
                        ? ADVICE_BLOCKS_SHARE_IT
                    : one_warp ? ADVICE_LANES_ARE_NOT_IN_STEP
                               : ADVICE_EITHER_MAY_BE_FIRST;
    finding_advise(finding, barrier, (Details){{first, last}});
    if (barrier == ADVICE_BARRIER_IS_SKIPPED)
        return;
    if (!idiom_share_a_branch(race->reporter->table->dependence, race->earlier.site->instruction,
                              race->later.site->instruction)) {
        finding->more_advice[0] = reason;
    } else if (one_warp && is_in_one_warp(race) && race->run->n_warps > 1) {
        finding->advice = ADVICE_SYNCWARP_IN_BRANCH;
        g_array_append_val(race->reporter->in_one_warp, ((InOneWarp){*race, barrier, reason}));
    } else {
        advise_outside_branch(finding, barrier, reason);
    }
}

static Advice advise_two_writers(const Race *race)
{
    const Region *region = race->access->region;
    if (region->space == SPACE_SHARED && region->bytes == race->access->size)
        return ADVICE_SHARED_IS_ONE_COPY;
    return race->earlier.thread == race->later.thread ? ADVICE_INDEX_NEEDS_BLOCK
                                                      : ADVICE_ONE_WRITER_EACH;
}

/* NULL if neither side is of that kind. */
static const Site *site_that(const Race *race, AccessKind kind)
{
    return race->later.kind == kind     ? race->later.site
           : race->earlier.kind == kind ? race->earlier.site
                                        : NULL;
}

static gboolean may_be_harmless(const Race *race)
{
    const Site *read = site_that(race, ACCESS_READ), *write = site_that(race, ACCESS_WRITE);
    return write != NULL && race->access->region->space == SPACE_GLOBAL &&
           (read != NULL ? read->traits.is_only_tested
                         : race->finding->cause == CAUSE_EQUAL_AFTER_READ) &&
           idiom_only_marks(race->reporter->table->dependence, write->instruction);
}

/* ADVICE_NONE unless one side is an atomic, and the other is not. */
static Advice advise_beside_atomic(const Race *race)
{
    const Site *read = site_that(race, ACCESS_READ), *atomic = site_that(race, ACCESS_ATOMIC);
    if (atomic == NULL)
        return ADVICE_NONE;
    if (read == NULL)
        return race->earlier.block != race->later.block ? ADVICE_SET_BEFORE_LAUNCH : ADVICE_NONE;
    if (read->instruction < atomic->instruction &&
        (read->traits.is_only_tested || form_has(&atomic->instruction->form, MOD_CAS)))
        return ADVICE_TEST_THEN_ACT;
    return race->later.kind == ACCESS_READ &&
                   idiom_is_index(race->reporter->table->dependence, race->access->op->instruction)
               ? ADVICE_USE_ATOMIC_RESULT
               : ADVICE_NONE;
}

/* ADVICE_NONE where a barrier is what is missing. */
static Advice advise_otherwise(const Race *race, gboolean update_is_lost)
{
    const RaceSide *earlier = &race->earlier, *later = &race->later;
    const Region *region = race->access->region;
    gboolean one_line = same_line(race->finding->place, race->finding->other);
    if (earlier->block != later->block &&
        (earlier->site->traits.within_block || later->site->traits.within_block))
        return ADVICE_ATOMIC_SCOPE;
    gboolean in_one_cluster =
        run_cluster_of(race->run, earlier->block) == run_cluster_of(race->run, later->block);
    if (!in_one_cluster &&
        (earlier->site->traits.within_cluster || later->site->traits.within_cluster))
        return ADVICE_ATOMIC_CLUSTER_SCOPE;
    if (earlier->block != later->block && region->space == SPACE_SHARED && !update_is_lost &&
        !one_line)
        return ADVICE_CLUSTER_BARRIER_BETWEEN;
    if (lacks_fence(race))
        return ADVICE_FENCE_BEFORE_SIGNAL;
    if (may_be_harmless(race))
        return ADVICE_MAY_BE_HARMLESS;
    if (update_is_lost)
        return ADVICE_USE_AN_ATOMIC;
    Advice beside_atomic = advise_beside_atomic(race);
    if (beside_atomic != ADVICE_NONE)
        return beside_atomic;
    if (region->space == SPACE_SHARED && region->variable->has_aliases && !one_line)
        return ADVICE_EXTERN_ARRAYS_OVERLAP;
    if (one_line && earlier->kind == ACCESS_WRITE && later->kind == ACCESS_WRITE &&
        race->finding->cause == CAUSE_UNORDERED)
        return advise_two_writers(race);
    if (race->run->launch->is_cooperative && earlier->block != later->block)
        return one_line ? ADVICE_GRID_BARRIER_BEFORE_WRITE : ADVICE_GRID_BARRIER_BETWEEN;
    if (earlier->block != later->block && in_one_cluster &&
        (!one_line || region->space == SPACE_SHARED))
        return ADVICE_CLUSTER_BARRIER_BETWEEN;
    if (one_line && region->space == SPACE_GLOBAL)
        return ADVICE_TWO_ARRAYS;
    return earlier->block != later->block ? ADVICE_SEPARATE_LAUNCHES : ADVICE_NONE;
}

void race_note(RaceReporter *reporter, const Warp *warp, const Access *access, Conflict conflict,
               RaceSide earlier, RaceSide later)
{
    static const FindingCause causes[] = {
        [CONFLICT_NO_FENCE_AFTER_TICKET] = CAUSE_NO_FENCE_AFTER_TICKET,
        [CONFLICT_NO_FENCE_AFTER_FLAG] = CAUSE_NO_FENCE_AFTER_FLAG,
        [CONFLICT_NO_FENCE_AFTER_LOCK] = CAUSE_NO_FENCE_AFTER_LOCK,
        [CONFLICT_EARLIER_HOLDER] = CAUSE_EARLIER_HOLDER,
        [CONFLICT_UNORDERED] = CAUSE_UNORDERED,
        [CONFLICT_EQUAL_AFTER_READ] = CAUSE_EQUAL_AFTER_READ,
        [CONFLICT_SAME_TURN] = CAUSE_SAME_TURN,
        [CONFLICT_READ_ONLY_PATH] = CAUSE_READ_ONLY_PATH,
        [CONFLICT_COPY_IN_FLIGHT] = CAUSE_COPY_IN_FLIGHT};
    const Run *run = warp->run;
    guint lane = later.thread % WARP_SIZE;
    Mistake mistake = {causes[conflict], access->op->instruction->place,
                       earlier.site->instruction->place, access->region,
                       .has_two_writers =
                           earlier.kind == ACCESS_WRITE && later.kind == ACCESS_WRITE};
    if (conflict == CONFLICT_READ_ONLY_PATH && later.site->traits.is_texture &&
        later.kind == ACCESS_READ)
        mistake.cause = CAUSE_TEXTURE_AFTER_WRITE;
    Finding *finding = report_note(reporter->report, warp->block, warp->index, 1u << lane, mistake);
    if (finding == NULL)
        return;
    finding->spot = spot_at(run, access->region, access->offsets[lane], access->size);
    finding->first.access = later.kind;
    finding->second = thread_access_of(run, earlier.block, earlier.thread, earlier.kind);
    if (finding->advice != ADVICE_NONE)
        return;
    Race race = {reporter, run, access, earlier, later, finding};
    gboolean update_is_lost = report_latest(reporter->report)->loses_update = loses_update(&race);
    finding->advice = advise_otherwise(&race, update_is_lost);
    if (finding->advice == ADVICE_NONE)
        advise_barrier(&race);
}

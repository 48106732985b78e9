#include "observe/report.h"

#include <string.h>

#include "observe/naming.h"

enum { MAX_FINDINGS = 8 };

/* The threads of a resident block that have already been counted for a finding. */
typedef struct {
    guint64 rank; /* plus one */
    guint32 lanes[WARP_SIZE];
} Counted;

typedef struct {
    Mistake mistake;
    FindingKind kind;
    Finding *finding;
    guint64 rank;
    guint sequence;
    GArray *counted; /* by the block's slot */
} Entry;

struct Report {
    GPtrArray *entries;
};

static void entry_free(Entry *entry)
{
    g_free(entry->finding);
    g_array_unref(entry->counted);
    g_free(entry);
}

Report *report_new(void)
{
    Report *report = g_new(Report, 1);
    report->entries = g_ptr_array_new_with_free_func((GDestroyNotify)entry_free);
    return report;
}

void report_free(Report *report)
{
    g_ptr_array_unref(report->entries);
    g_free(report);
}

static Entry *find_entry(const GPtrArray *entries, const Mistake *mistake)
{
    FindingKind kind = cause_kind(mistake->cause);
    for (guint i = entries->len; i-- > 0;) {
        Entry *entry = entries->pdata[i];
        const Mistake *known = &entry->mistake;
        if (entry->kind == kind && (kind != FINDING_WARNING || known->cause == mistake->cause) &&
            known->is_from_absent_lane == mistake->is_from_absent_lane &&
            ((same_line(known->place, mistake->place) && same_line(known->other, mistake->other)) ||
             (same_line(known->place, mistake->other) && same_line(known->other, mistake->place))))
            return entry;
    }
    return NULL;
}

static void count_threads(Entry *entry, const Block *block, guint warp, guint32 lanes)
{
    if (block->slot >= entry->counted->len)
        g_array_set_size(entry->counted, block->slot + 1);
    Counted *counted = &g_array_index(entry->counted, Counted, block->slot);
    guint64 rank = block->worker->run->first_rank + block->rank + 1;
    if (counted->rank != rank)
        *counted = (Counted){.rank = rank};
    entry->finding->threads += (guint64)__builtin_popcount(lanes & ~counted->lanes[warp]);
    counted->lanes[warp] |= lanes;
}

Finding *report_note(Report *report, const Block *block, guint warp, guint32 lanes, Mistake mistake)
{
    Entry *entry = find_entry(report->entries, &mistake);
    if (entry != NULL) {
        count_threads(entry, block, warp, lanes);
        return NULL;
    }
    const Run *run = block->worker->run;
    Finding *finding = finding_new(mistake.cause, mistake.place);
    finding->other = mistake.other;
    finding->spot.space = mistake.region != NULL ? mistake.region->space : SPACE_NONE;
    finding->grid = run->launch->grid;
    finding->block = run->launch->block;
    finding->first =
        thread_access_of(run, block->index, warp * WARP_SIZE + first_lane(lanes), ACCESS_READ);
    /* The blocks of a cluster take turns, so their mistakes keep the order in which they came. */
    guint64 turn = block_turn(block) - block->cluster_rank;
    entry = g_new(Entry, 1);
    *entry = (Entry){mistake, finding->kind,        finding,
                     turn,    report->entries->len, g_array_new(FALSE, TRUE, sizeof(Counted))};
    g_ptr_array_add(report->entries, entry);
    count_threads(entry, block, warp, lanes);
    if (finding->kind != FINDING_WARNING)
        ANNOUNCE(block->worker, finding, &block->warps[warp], lanes, finding);
    return finding;
}

guint report_count(const Report *report)
{
    return report->entries->len;
}

Mistake *report_latest(Report *report)
{
    return &((Entry *)report->entries->pdata[report->entries->len - 1])->mistake;
}

static gint compare_times(gconstpointer first, gconstpointer second)
{
    const Entry *a = *(Entry *const *)first, *b = *(Entry *const *)second;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (gint)a->sequence - (gint)b->sequence;
}

static gboolean is_bad_address(FindingKind kind)
{
    return kind == FINDING_OUT_OF_BOUNDS || kind == FINDING_MISALIGNED ||
           kind == FINDING_INVALID_POINTER;
}

static gboolean same_first_thread(const Finding *a, const Finding *b)
{
    return memcmp(&a->first.block, &b->first.block, sizeof a->first.block) == 0 &&
           memcmp(&a->first.thread, &b->first.thread, sizeof a->first.thread) == 0;
}

/* A grid that a kernel launched has its own regions for the same arrays. */
static gboolean same_region(const Mistake *a, const Mistake *b)
{
    return a->region == b->region ||
           (a->region != NULL && b->region != NULL && a->region->array != NULL &&
            a->region->array == b->region->array);
}

static gboolean share_a_line(const Mistake *a, const Mistake *b)
{
    return same_line(a->place, b->place) || same_line(a->place, b->other) ||
           same_line(a->other, b->place) || same_line(a->other, b->other);
}

static gboolean is_race_at(const Entry *entry, Place place)
{
    return entry->kind == FINDING_RACE && place.line != 0 &&
           (same_line(entry->mistake.place, place) || same_line(entry->mistake.other, place));
}

/* Whether `cause` explains `effect`, no matter which was seen first. */
static gboolean explains(const Entry *cause, const Entry *effect)
{
    const Mistake *a = &cause->mistake, *b = &effect->mistake;
    if (is_race_at(cause, b->decided_at) || is_race_at(effect, a->decided_at))
        return cause->kind == FINDING_RACE;
    if (effect->kind == FINDING_UNINITIALIZED_READ && same_region(a, b))
        return cause->kind == FINDING_RACE || a->loses_write;
    /* An index that leaves its row causes races with other threads before it leaves the array. */
    if (cause->kind == FINDING_OUT_OF_BOUNDS && effect->kind == FINDING_RACE)
        return same_region(a, b);
    /* When an update of a counter is lost, two threads write to the same position in a list. */
    if (a->loses_update && b->has_two_writers)
        return !same_region(a, b) && !b->loses_update;
    return cause->kind == FINDING_BARRIER_DIVERGENCE && b->region != NULL &&
           b->region->space == SPACE_SHARED &&
           (effect->kind == FINDING_RACE || effect->kind == FINDING_UNINITIALIZED_READ);
}

/* Whether `effect`, which was seen later, is likely to go away when `cause` is fixed. */
static gboolean leads_to(const Entry *cause, const Entry *effect)
{
    const Mistake *a = &cause->mistake, *b = &effect->mistake;
    gboolean same_thread = same_first_thread(cause->finding, effect->finding);
    gboolean is_bad_value = effect->kind == FINDING_UNINITIALIZED_READ || b->is_from_absent_lane;
    if (a->ends_thread)
        return is_bad_value || effect->kind == FINDING_HANG;
    switch (cause->kind) {
    case FINDING_OUT_OF_BOUNDS:
    case FINDING_MISALIGNED:
    case FINDING_INVALID_POINTER:
        /* The access was skipped, and a read gave zero. */
        if (effect->kind == cause->kind)
            return same_region(a, b) || same_thread;
        return same_thread || effect->kind == FINDING_HANG;
    case FINDING_UNINITIALIZED_READ:
        return effect->kind == cause->kind ? same_region(a, b)
                                           : effect->kind == FINDING_DIVIDE_BY_ZERO ||
                                                 (same_thread && is_bad_address(effect->kind));
    case FINDING_RACE:
        return effect->kind == FINDING_RACE
                   ? same_region(a, b) || share_a_line(a, b)
                   : effect->kind == FINDING_DIVIDE_BY_ZERO || b->cause == CAUSE_PHASE_NEVER_STARTS;
    case FINDING_DIVIDE_BY_ZERO:
        return same_thread && (is_bad_address(effect->kind) || effect->kind == FINDING_HANG);
    case FINDING_BARRIER_DIVERGENCE:
        return effect->kind == cause->kind || effect->kind == FINDING_RACE ||
               effect->kind == FINDING_WARP_MASK;
    case FINDING_WARP_MASK:
        return effect->kind == cause->kind || effect->kind == FINDING_BARRIER_DIVERGENCE;
    default:
        return effect->kind == FINDING_HANG && cause->kind == FINDING_HANG;
    }
}

static gboolean is_explained(const GPtrArray *entries, const Entry *effect)
{
    for (guint i = 0; i < entries->len; i++)
        if (entries->pdata[i] != effect && explains(entries->pdata[i], effect))
            return TRUE;
    return FALSE;
}

/* Whether an earlier mistake leads to `effect`. An uninitialized read counts even if a race
 * explains it, because its value can still cause bad addresses. */
static gboolean follows_from_earlier(const GPtrArray *entries, const GPtrArray *causes,
                                     const Entry *effect)
{
    for (guint i = 0; entries->pdata[i] != effect; i++) {
        const Entry *earlier = entries->pdata[i];
        gboolean counts = g_ptr_array_find((GPtrArray *)causes, earlier, NULL) ||
                          earlier->kind == FINDING_UNINITIALIZED_READ;
        if (counts && leads_to(earlier, effect))
            return TRUE;
    }
    return FALSE;
}

/* Keeps the earliest entry of each mistake, and adds the thread counts of all workers to it. */
static GPtrArray *merge(const GPtrArray *reports)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (guint i = 0; i < reports->len; i++)
        g_ptr_array_extend(all, ((Report *)reports->pdata[i])->entries, NULL, NULL);
    g_ptr_array_sort(all, compare_times);

    GPtrArray *merged = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++) {
        Entry *entry = all->pdata[i], *earlier = find_entry(merged, &entry->mistake);
        if (earlier != NULL)
            earlier->finding->threads += entry->finding->threads;
        else
            g_ptr_array_add(merged, entry);
    }
    return merged;
}

void report_conclude(const GPtrArray *reports, LaunchResult *result)
{
    g_autoptr(GPtrArray) entries = merge(reports);
    for (guint i = 0; i < entries->len;) {
        Entry *entry = entries->pdata[i];
        if (entry->kind != FINDING_WARNING) {
            i++;
            continue;
        }
        if (result->warnings->len < MAX_FINDINGS)
            g_ptr_array_add(result->warnings, g_steal_pointer(&entry->finding));
        g_ptr_array_remove_index(entries, i);
    }
    g_autoptr(GPtrArray) causes = g_ptr_array_new();
    for (guint i = 0; i < entries->len && causes->len < MAX_FINDINGS; i++)
        if (!is_explained(entries, entries->pdata[i]) &&
            !follows_from_earlier(entries, causes, entries->pdata[i]))
            g_ptr_array_add(causes, entries->pdata[i]);
    /* If the mistakes explain each other in a cycle, report the first. */
    if (causes->len == 0 && entries->len > 0)
        g_ptr_array_add(causes, entries->pdata[0]);

    for (guint i = 0; i < causes->len; i++)
        g_ptr_array_add(result->findings, g_steal_pointer(&((Entry *)causes->pdata[i])->finding));
}

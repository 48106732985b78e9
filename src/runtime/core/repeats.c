/* Most launches are never repeated, so the first run of one copies nothing: it is repeated only
 * while its memory stays untouched. If it comes again and cannot be skipped, it gets copies of its
 * memory and a list of the bytes that it writes. Then it is also skipped after its input has been
 * uploaded again, or its output has been overwritten. A launch that keeps coming with new data
 * gets those less and less often. */
#include "runtime/core/repeats.h"

#include <string.h>
#include <unistd.h>

#include "findings/finding.h"
#include "runtime/core/lineage.h"
#include "runtime/core/snapshot.h"
#include "runtime/core/written.h"

enum { MOST_RECORDS = 4096, SHARE_OF_MEMORY = 8, MOST_COPIED_BYTES = 1 << 30 };

/* A launch that took this long gets its copies at once. */
#define LONG_SECONDS 0.5

/* Managed and pinned memory is compared each time, so the launch must take longer than that. */
#define COMPARED_BYTES_PER_SECOND 2e9

typedef struct {
    Reached reached;
    Snapshot *before;
    Snapshot *after; /* NULL if the launch changed nothing in it */
    gboolean is_writable;
} Operand;

typedef struct {
    GBytes *key;
    GList link;
    guint n_misses;       /* in a row */
    GArray *operands;     /* Operand */
    LaunchResult *result; /* without changes; NULL if the launch cannot be skipped */
} Record;

struct Repeats {
    GHashTable *records; /* by key */
    GQueue by_age;       /* the one that was used longest ago comes first */
    gsize most_bytes;
    GHashTable *plain_pointers; /* by Kernel; see ptx/pointer-use.h */
};

static void record_empty(Record *record)
{
    g_array_set_size(record->operands, 0);
    g_clear_pointer(&record->result, launch_result_free);
}

static void record_free(gpointer pointer)
{
    Record *record = pointer;
    record_empty(record);
    g_array_unref(record->operands);
    g_bytes_unref(record->key);
    g_free(record);
}

Repeats *repeats_new(void)
{
    Repeats *repeats = g_new0(Repeats, 1);
    repeats->records = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, NULL, record_free);
    repeats->plain_pointers = g_hash_table_new(NULL, NULL);
    repeats->most_bytes = MIN(
        (gsize)sysconf(_SC_PHYS_PAGES) / SHARE_OF_MEMORY * (gsize)getpagesize(), MOST_COPIED_BYTES);
    return repeats;
}

static void forget_oldest(Repeats *repeats)
{
    const Record *record = g_queue_pop_head_link(&repeats->by_age)->data;
    g_hash_table_remove(repeats->records, record->key);
}

void repeats_forget(Runtime *runtime)
{
    while (runtime->repeats->by_age.length > 0)
        forget_oldest(runtime->repeats);
}

static guint64 find_plain_pointers(const Kernel *kernel, const Launch *launch)
{
    GHashTable *known = kernel->module->runtime->repeats->plain_pointers;
    gpointer words;
    if (!g_hash_table_lookup_extended(known, kernel, NULL, &words)) {
        words = GSIZE_TO_POINTER(device_launch_plain_pointers(kernel->module->code, launch));
        g_hash_table_insert(known, (gpointer)kernel, words);
    }
    return GPOINTER_TO_SIZE(words);
}

/* What stands in a key for the start of any allocation of the lineage. No pointer has that bit. */
static guint64 lineage_name(const Lineage *lineage)
{
    return lineage->first_address | (guint64)1 << 63;
}

/* Replaces each pointer to an allocation of which the kernel cannot see the address. */
static void name_lineages(const Kernel *kernel, const Launch *launch, guint64 *words)
{
    const guint64 *given = (const guint64 *)launch->parameters->data;
    gsize count = launch->parameters->bytes / sizeof *words;
    guint64 plain = find_plain_pointers(kernel, launch);
    for (gsize i = 0; i < MIN(count, 64); i++) {
        const Allocation *allocation =
            plain >> i & 1 ? allocation_near(kernel->module->runtime, given[i]) : NULL;
        gboolean is_hidden = allocation != NULL && allocation->lineage != NULL &&
                             allocation->lineage->live == allocation;
        for (gsize k = 0; is_hidden && k < count; k++)
            is_hidden = (k < 64 && (plain >> k & 1)) ||
                        !addresses_share_window(allocation->address, given[k]);
        if (is_hidden)
            words[i] += lineage_name(allocation->lineage) - allocation->address;
    }
}

static gboolean names_lineage(GBytes *key, const Lineage *lineage)
{
    gsize bytes;
    const guint64 *words = g_bytes_get_data(key, &bytes);
    for (gsize i = 0; i < bytes / sizeof *words; i++)
        if (addresses_share_window(lineage_name(lineage), words[i]))
            return TRUE;
    return FALSE;
}

#define APPEND(key, value) g_byte_array_append(key, (const guint8 *)&(value), sizeof(value))

GBytes *repeat_key(const Kernel *kernel, const Launch *launch, DeviceLimits limits)
{
    GByteArray *key = g_byte_array_new();
    g_byte_array_append(key, launch->parameters->data, (guint)launch->parameters->bytes);
    name_lineages(kernel, launch, (guint64 *)key->data);
    guintptr identity = (guintptr)kernel;
    APPEND(key, identity);
    APPEND(key, limits);
    APPEND(key, launch->grid);
    APPEND(key, launch->block);
    APPEND(key, launch->shared_bytes);
    APPEND(key, launch->cluster);
    APPEND(key, launch->is_cooperative);
    guint64 textures = launch->textures != NULL ? launch->textures->address : 0;
    APPEND(key, textures);
    return g_byte_array_free_to_bytes(key);
}

static void copy_findings(GPtrArray *to, const GPtrArray *from)
{
    for (guint i = 0; i < from->len; i++)
        g_ptr_array_add(to, g_memdup2(from->pdata[i], sizeof(Finding)));
}

static gboolean has_findings(const LaunchResult *result)
{
    return result->findings->len + result->warnings->len > 0;
}

/* All but its changes and its time. */
static LaunchResult *copy_result(const LaunchResult *result)
{
    LaunchResult *copy = launch_result_new();
    copy->checked = result->checked;
    copy->note = g_strdup(result->note);
    g_string_append_len(copy->output, result->output->str, (gssize)result->output->len);
    copy_findings(copy->findings, result->findings);
    copy_findings(copy->warnings, result->warnings);
    if (result->profile != NULL) {
        copy->profile = g_memdup2(result->profile, sizeof *result->profile);
        copy->profile->lines = g_array_copy(result->profile->lines);
    }
    return copy;
}

typedef enum {
    REPLAY_IMPOSSIBLE,
    REPLAY_NOTHING, /* the allocation holds the result already */
    REPLAY_ALL,     /* it is as it was before the launch, and becomes as it was after */
    REPLAY_WRITTEN, /* only the bytes that the launch wrote do */
} Replay;

/* What the allocation held after the launch. */
static Snapshot **outcome_of(Operand *operand)
{
    return operand->after != NULL ? &operand->after : &operand->before;
}

static Replay choose_replay(const Footprint *footprint, Operand *operand)
{
    const Allocation *allocation = operand->reached.allocation;
    gboolean has_use = operand->reached.use != NULL;
    if (allocation->array == NULL ||
        !allocation_is_visible_to(allocation, footprint->work->stream->context) ||
        (!has_use && footprint_needs_use(footprint, allocation)))
        return REPLAY_IMPOSSIBLE;
    if ((!operand->reached.is_read || operand->after == NULL) &&
        snapshot_matches(outcome_of(operand)))
        return REPLAY_NOTHING;
    if (!operand->is_writable || snapshot_copy(*outcome_of(operand)) == NULL)
        return REPLAY_IMPOSSIBLE;
    gboolean is_as_before = operand->after != NULL && snapshot_matches(&operand->before);
    /* Another thread of the host may be writing other bytes of its own memory. */
    if (is_as_before && allocation->kind == MEMORY_DEVICE)
        return REPLAY_ALL;
    return has_use && (is_as_before || !operand->reached.is_read) ? REPLAY_WRITTEN
                                                                  : REPLAY_IMPOSSIBLE;
}

static void copy_written(Allocation *allocation, const Array *from, const ByteSet *written)
{
    for (gsize at = 0, count; byteset_find_common(written, written, &at); at += count) {
        count = byteset_run_length(written, at);
        memcpy(allocation->data + at, from->data + at, count);
        written_mark(allocation, at, count);
    }
}

static void replay(Runtime *runtime, Operand *operand, Replay how, LaunchResult *result)
{
    Allocation *allocation = operand->reached.allocation;
    Array *known = how == REPLAY_ALL ? snapshot_copy(operand->before) : NULL;
    if (how == REPLAY_NOTHING) {
        if (operand->is_writable)
            launch_result_add_undo_log(result, allocation->array);
        return;
    }
    Change change = {array_ref(allocation->array),
                     known != NULL ? array_ref(known) : array_copy(allocation->array, NULL)};
    if (change.before == NULL)
        stop_unsupported(runtime, allocation->made, "there is not enough memory for %s",
                         allocation->name);
    g_ptr_array_add(result->changes, g_memdup2(&change, sizeof change));
    snapshots_note_change(allocation, &change);
    if (how == REPLAY_ALL) {
        snapshot_restore(operand->after);
        return;
    }
    const Array *outcome = snapshot_copy(*outcome_of(operand));
    copy_written(allocation, outcome, &operand->reached.use->bytes[TOUCH_WRITE]);
    copy_written(allocation, outcome, &operand->reached.use->bytes[TOUCH_ATOMIC_WRITE]);
    array_settle_defined(allocation->array);
}

/* Moves the operand on to the allocation that has taken the place of its own. */
static void follow_lineage(const Record *record, Operand *operand)
{
    const Lineage *lineage = operand->reached.allocation->lineage;
    if (operand->reached.allocation->array != NULL || lineage == NULL || lineage->live == NULL ||
        has_findings(record->result) || !names_lineage(record->key, lineage))
        return;
    operand->reached.allocation = lineage->live;
    snapshot_move(&operand->before, lineage->live);
    if (operand->after != NULL)
        snapshot_move(&operand->after, lineage->live);
}

static LaunchResult *replay_launch(Footprint *footprint, const Record *record)
{
    guint count = record->operands->len;
    Operand *operands = (Operand *)record->operands->data;
    g_autofree Replay *ways = g_new(Replay, count);
    for (guint i = 0; i < count; i++)
        follow_lineage(record, &operands[i]);
    for (guint i = 0; i < count; i++)
        if ((ways[i] = choose_replay(footprint, &operands[i])) == REPLAY_IMPOSSIBLE)
            return NULL;
    LaunchResult *result = copy_result(record->result);
    for (guint i = 0; i < count; i++) {
        Reached reached = operands[i].reached;
        replay(footprint->work->runtime, &operands[i], ways[i], result);
        reached.use = reached.use != NULL
                          ? use_repeat(reached.use, reached.allocation, footprint->work)
                          : NULL;
        g_array_append_val(footprint->by_region, reached);
    }
    return result;
}

static void make_newest(Repeats *repeats, Record *record)
{
    g_queue_unlink(&repeats->by_age, &record->link);
    g_queue_push_tail_link(&repeats->by_age, &record->link);
}

LaunchResult *repeats_skip(Footprint *footprint, GBytes *key)
{
    Repeats *repeats = footprint->work->runtime->repeats;
    Record *record = g_hash_table_lookup(repeats->records, key);
    if (record == NULL)
        return NULL;
    make_newest(repeats, record);
    LaunchResult *result = record->result != NULL ? replay_launch(footprint, record) : NULL;
    record->n_misses = result != NULL ? 0 : record->n_misses + 1;
    footprint->follows_writes = result == NULL && (record->n_misses & (record->n_misses - 1)) == 0;
    return result;
}

static void operand_clear(gpointer pointer)
{
    Operand *operand = pointer;
    g_clear_pointer(&operand->reached.use, use_unref);
    g_clear_pointer(&operand->before, snapshot_unref);
    g_clear_pointer(&operand->after, snapshot_unref);
}

static Record *find_record(Repeats *repeats, GBytes *key)
{
    Record *record = g_hash_table_lookup(repeats->records, key);
    if (record != NULL)
        return record;
    record = g_new(Record, 1);
    *record = (Record){
        g_bytes_ref(key), {record}, .operands = g_array_new(FALSE, FALSE, sizeof(Operand))};
    g_array_set_clear_func(record->operands, operand_clear);
    g_hash_table_insert(repeats->records, key, record);
    g_queue_push_tail_link(&repeats->by_age, &record->link);
    return record;
}

static gboolean may_be_touched(const Reached *reached)
{
    return reached->allocation != NULL &&
           (reached->is_read || reached->use == NULL || !use_is_empty(reached->use));
}

static gboolean is_worth_recording(const Footprint *footprint, const LaunchResult *result,
                                   gboolean keeps_copies)
{
    gsize compared_bytes = 0;
    for (guint i = 0; i < footprint->by_region->len; i++) {
        const Reached *reached = &g_array_index(footprint->by_region, Reached, i);
        if (may_be_touched(reached) && reached->allocation->kind != MEMORY_DEVICE)
            compared_bytes += reached->allocation->bytes;
    }
    return compared_bytes == 0 ||
           (keeps_copies && (double)compared_bytes <= result->seconds * COMPARED_BYTES_PER_SECOND);
}

/* `change` is NULL if the launch could not write the allocation. */
static Operand record_operand(Runtime *runtime, Reached reached, const Change *change,
                              gboolean keeps_copies)
{
    Allocation *allocation = reached.allocation;
    Operand operand = {reached, .is_writable = change != NULL};
    if (reached.use != NULL)
        use_ref(reached.use);
    if (change == NULL || change_is_empty(change)) {
        operand.before = snapshot_take(runtime, allocation, keeps_copies);
        return operand;
    }
    operand.before = snapshot_take_before(runtime, allocation, change, keeps_copies);
    snapshots_note_change(allocation, change);
    operand.after = snapshot_take(runtime, allocation, keeps_copies);
    return operand;
}

static void record_launch(Record *record, const Footprint *footprint, const LaunchResult *result,
                          gboolean keeps_copies)
{
    record->result = copy_result(result);
    for (guint i = 0; i < footprint->by_region->len; i++) {
        Reached reached = g_array_index(footprint->by_region, Reached, i);
        if (!may_be_touched(&reached))
            continue;
        /* What a checker says may depend on the values that were overwritten. */
        reached.is_read |= has_findings(result);
        Operand operand = record_operand(
            footprint->work->runtime, reached,
            launch_result_find_change(result, reached.allocation->array), keeps_copies);
        g_array_append_val(record->operands, operand);
    }
}

static void note_changes(const Work *work, const LaunchResult *result)
{
    for (guint i = 0; i < result->changes->len; i++) {
        const Change *change = result->changes->pdata[i];
        Allocation *allocation = allocation_near(work->runtime, change->array->address);
        if (allocation->snapshot != NULL && !change_is_empty(change))
            snapshots_note_change(allocation, change);
    }
}

/* The heap, and the variables that the compiler makes, are in no allocation. */
static gboolean has_hidden_changes(const LaunchResult *result)
{
    const GPtrArray *heap = result->hidden.heap, *old_heap = result->hidden.other_heap;
    for (guint i = 0; i < MAX(heap->len, old_heap->len); i++)
        if (heap->len != old_heap->len || heap->pdata[i] != old_heap->pdata[i])
            return TRUE;
    for (guint i = 0; i < result->hidden.changes->len; i++)
        if (!change_is_empty(result->hidden.changes->pdata[i]))
            return TRUE;
    return FALSE;
}

void repeats_note_launch(const Footprint *footprint, GBytes *key, const LaunchResult *result)
{
    Runtime *runtime = footprint->work->runtime;
    Repeats *repeats = runtime->repeats;
    if (footprint->uses_heap || footprint->work->has_waited || has_hidden_changes(result)) {
        repeats_forget(runtime);
        return;
    }
    Record *record = find_record(repeats, key);
    record_empty(record);
    gboolean keeps_copies = footprint->follows_writes || result->seconds > LONG_SECONDS;
    if (!result->cut_short && is_worth_recording(footprint, result, keeps_copies))
        record_launch(record, footprint, result, keeps_copies);
    else
        note_changes(footprint->work, result);
    while (repeats->by_age.length > MOST_RECORDS ||
           (repeats->by_age.length > 0 && runtime->snapshot_bytes > repeats->most_bytes))
        forget_oldest(repeats);
}

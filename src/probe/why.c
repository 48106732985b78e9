/* The tree of causes is built breadth first, within the limits below. A write from a block that is
 * not recorded yet waits for the next replay, which records several such blocks at once. */
#include "probe/why.h"

#include <math.h>
#include <string.h>

#include "base/busy.h"
#include "findings/finding.h"
#include "probe/element-writes.h"
#include "probe/loop-reads.h"
#include "probe/non-finite.h"
#include "probe/slice.h"
#include "probe/thinning.h"
#include "ptx/locals.h"

enum {
    MOST_CAUSES = 2000,
    MOST_INPUTS = 128, /* for one write; the first half and the last half are kept */
    MOST_RECORDINGS = 24,
    RECORDINGS_AT_ONCE = 4,
    MOST_REPLAYS = 6,
    MOST_WORK = 20000000, /* entries visited */
    RECORDING_BYTES = 512 << 20,
    LATER_RECORDING_BYTES = 32 << 20,
};

/* One number within one lane's access. */
typedef struct {
    const Recording *recording;
    guint32 entry;
    guint lane;
    guint32 skip;
} LaneAccess;

/* A cause whose write has not been followed yet. If `write` has no recording, the cause waits until
 * its block is recorded. */
typedef struct {
    Cause *cause;
    LaneAccess write;
    const RegionInfo *region_info;
    gint64 offset;
} PendingCause;

typedef struct {
    const InspectedLaunch *inspected;
    Arena *arena;
    RecordMode mode;
    GPtrArray *recordings;
    GArray *ready, *waiting; /* PendingCause */
    guint n_causes;
    gsize work;
    gboolean is_whole; /* it may take more memory to go further */
} CauseSearch;

static const RecordedValues *recorded_at(LaneAccess access)
{
    return recording_entry(access.recording, access.entry)->recorded;
}

static Place locate(const CauseSearch *search, Place place)
{
    place = search->inspected->locate(search->inspected, place);
    place.column = 0;
    return place;
}

static ThreadId thread_at(LaneAccess access)
{
    return (ThreadId){access.recording->member, access.recording->block,
                      recording_entry(access.recording, access.entry)->warp * (guint32)WARP_SIZE +
                          access.lane};
}

static ElementWrite element_write_at(const CauseSearch *search, LaneAccess access)
{
    const RecordEntry *entry = recording_entry(access.recording, access.entry);
    return (ElementWrite){thread_at(access), locate(search, entry->instruction->place),
                          atomic_name(entry->instruction),
                          access_value(search->arena, entry, access.lane, access.skip).value};
}

/* Finds the last of `lanes` whose write in entry `index` covers the byte at `offset`. */
static gboolean covers(const Recording *recording, guint32 index, guint32 lanes,
                       const RegionInfo *region_info, gint64 offset, LaneAccess *write)
{
    const RecordEntry *entry = recording_entry(recording, index);
    const RecordedValues *recorded = entry->recorded;
    gboolean found = FALSE;
    FOR_LANES_IN (
        lane, region_infos_match(recorded->region_info, region_info) ? entry->lanes & lanes : 0) {
        if ((guint64)(offset - recorded->offsets[lane]) >= recorded->size)
            continue;
        gsize part = element_size(
            region_info_access_type(recorded->region_info, entry->instruction, recorded->size));
        *write = (LaneAccess){recording, index, lane,
                              (guint32)((gsize)(offset - recorded->offsets[lane]) / part * part)};
        found = TRUE;
    }
    return found;
}

static guint32 write_at(const Recording *recording, guint position)
{
    return g_array_index(recording->writes, guint32, position);
}

static guint count_writes_before(const Recording *recording, guint32 entry)
{
    guint low = 0, high = recording->writes->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (write_at(recording, middle) < entry)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Finds the last write to the byte before the access `end`. The lanes of one atomic count as
 * separate writes, in lane order. */
static gboolean find_write(CauseSearch *search, LaneAccess end, const RegionInfo *region_info,
                           gint64 offset, LaneAccess *write)
{
    const Recording *recording = end.recording;
    if (end.entry < recording->entries->len && recorded_at(end)->kind == ACCESS_ATOMIC &&
        covers(recording, end.entry, (1u << end.lane) - 1, region_info, offset, write))
        return TRUE;
    for (guint i = count_writes_before(recording, end.entry); i-- > 0; search->work++)
        if (covers(recording, write_at(recording, i), ALL_LANES, region_info, offset, write))
            return TRUE;
    return FALSE;
}

/* Whether two accesses of one block are ordered: a barrier or __syncwarp is between them, or they
 * need none. */
static gboolean are_ordered(LaneAccess first, LaneAccess second, Place *barrier)
{
    const Recording *recording = first.recording;
    const RecordEntry *early = recording_entry(recording, first.entry),
                      *late = recording_entry(recording, second.entry);
    if (early->warp == late->warp && first.lane == second.lane)
        return TRUE;
    if (early->recorded->n_barriers < late->recorded->n_barriers) {
        *barrier = g_array_index(recording->barriers, Place, early->recorded->n_barriers);
        return TRUE;
    }
    for (const RecordEntry *at = late; early->warp == late->warp && at > early;
         at = recording_entry(recording, at->previous)) {
        if (at->instruction->form.opcode == OP_SYNCWARP) {
            *barrier = at->instruction->place;
            return TRUE;
        }
    }
    Opcode opcode = early->instruction->form.opcode;
    return early->instruction->strength + late->instruction->strength > STRENGTH_ATOMIC ||
           opcode_copies_memory(opcode);
}

static const ElementWrite *find_racing_write(CauseSearch *search, LaneAccess read, gint64 offset)
{
    const Recording *recording = read.recording;
    const RecordedValues *recorded = recorded_at(read);
    for (guint i = count_writes_before(recording, read.entry + 1);
         i < recording->writes->len &&
         recording_entry(recording, write_at(recording, i))->recorded->n_barriers ==
             recorded->n_barriers;
         i++, search->work++) {
        LaneAccess write;
        Place barrier;
        if (covers(recording, write_at(recording, i), ALL_LANES, recorded->region_info, offset,
                   &write) &&
            !are_ordered(read, write, &barrier)) {
            ElementWrite element_write = element_write_at(search, write);
            return arena_copy(search->arena, &element_write, sizeof element_write);
        }
    }
    return NULL;
}

static Cause *cause_new(CauseSearch *search, CauseKind kind, NamedValue reading)
{
    Cause *cause = arena_new(search->arena, Cause, 1);
    *cause = (Cause){kind, reading};
    search->n_causes++;
    return cause;
}

static void set_writer(CauseSearch *search, Cause *cause, LaneAccess write)
{
    cause->kind = CAUSE_WRITE;
    cause->write = element_write_at(search, write);
    g_array_append_val(search->ready, ((PendingCause){cause, write}));
}

static void await_recording(CauseSearch *search, Cause *cause, ThreadId who,
                            const RegionInfo *region_info, gint64 offset)
{
    cause->kind = CAUSE_WRITE;
    cause->write.who = who;
    g_array_append_val(search->waiting,
                       ((PendingCause){cause, .region_info = region_info, .offset = offset}));
}

static gboolean has_race(const LaunchResult *result)
{
    for (guint i = 0; i < result->findings->len; i++)
        if (((const Finding *)result->findings->pdata[i])->kind == FINDING_RACE)
            return TRUE;
    return FALSE;
}

/* Flags and fences can order accesses without a barrier. Only the race checker understands those,
 * so its result decides. */
static gboolean may_race(const CauseSearch *search)
{
    const LaunchResult *result = search->inspected->launch->result;
    return !result->checked || has_race(result);
}

static Cause *explain_load(CauseSearch *search, LaneAccess read)
{
    const RecordEntry *entry = recording_entry(read.recording, read.entry);
    const RecordedValues *recorded = entry->recorded;
    gint64 offset = recorded->offsets[read.lane] + read.skip;
    Cause *cause = cause_new(search, recorded->unset >> read.lane & 1 ? CAUSE_UNSET : CAUSE_INPUT,
                             access_value(search->arena, entry, read.lane, read.skip));
    if (recorded->is_out_of_bounds) {
        cause->kind = CAUSE_OUTSIDE;
        cause->extent = region_info_extent(search->arena, recorded->region_info);
        return cause;
    }
    if (recorded->returned != NULL)
        cause->reading.value =
            scalar_from(cause->reading.value.type, &recorded->returned[read.lane]);
    WriterBlock writer =
        recorded->last_writers != NULL ? recorded->last_writers[read.lane] : (WriterBlock){0};
    LaneAccess write;
    gboolean is_found = find_write(search, read, recorded->region_info, offset, &write);
    Place barrier = {0};
    if (writer.block != 0 &&
        (writer.member != read.recording->member || writer.block - 1 != read.recording->block)) {
        await_recording(search, cause, (ThreadId){writer.member, writer.block - 1, 0},
                        recorded->region_info, offset);
        cause->is_racing = writer.member == read.recording->member && may_race(search) &&
                           entry->instruction->strength == STRENGTH_PLAIN;
    } else if (recording_may_lack_write(read.recording, recorded->region_info, offset,
                                        is_found ? recorded_at(write)->step : 0, recorded->step) &&
               cause->kind != CAUSE_UNSET) {
        cause->kind = CAUSE_WRITE;
        cause->write.who = thread_at(read);
        if (recorded->region_info->array != NULL)
            await_recording(search, cause, thread_at(read), recorded->region_info, offset);
    } else if (is_found) {
        set_writer(search, cause, write);
        cause->is_racing = !are_ordered(write, read, &barrier) && may_race(search);
        cause->barrier = barrier.file != NULL ? locate(search, barrier) : barrier;
    }
    cause->rival = may_race(search) ? find_racing_write(search, read, offset) : NULL;
    return cause;
}

static Cause *explain_shuffle(CauseSearch *search, LaneAccess got)
{
    const RecordEntry *entry = recording_entry(got.recording, got.entry);
    gboolean is_absent = (entry->recorded->unset >> got.lane & 1) != 0;
    Cause *cause = cause_new(search, is_absent ? CAUSE_ABSENT_LANE : CAUSE_SHUFFLE,
                             shuffle_value(search->arena, got.recording, entry, got.lane));
    LaneAccess given = {got.recording, got.entry, (guint)entry->recorded->offsets[got.lane], 0};
    cause->write = (ElementWrite){thread_at(given), locate(search, entry->instruction->place), NULL,
                                  cause->reading.value};
    if (!is_absent)
        g_array_append_val(search->ready, ((PendingCause){cause, given}));
    return cause;
}

/* Explains the value that an element of shared memory held before a sequence of atomics. */
static Cause *explain_start(CauseSearch *search, Cause *cause, LaneAccess last)
{
    const RegionInfo *region_info = recorded_at(last)->region_info;
    gint64 offset = recorded_at(last)->offsets[last.lane];
    LaneAccess write = last;
    gboolean found = TRUE;
    for (; found && recorded_at(write)->kind == ACCESS_ATOMIC; cause->n_updates++) {
        last = write;
        found = find_write(search, last, region_info, offset, &write);
    }
    Cause *start = explain_load(search, last);
    start->reading.kind = found ? READING_NUMBER : READING_UNSET;
    start->reading.place = element_write_at(search, last).place;
    return start;
}

/* Leaves out the variables that are not in scope, `this`, and the kernel's pointer parameters. */
static gboolean is_worth_naming(const Instruction *assignment, const Instruction *write)
{
    const SourceNote *note = assignment->note;
    if (note->assigns->place.file == NULL)
        return FALSE;
    if (note->assigns->is_parameter && note->activation->depth == 0 &&
        note->assigns->type->kind == CTYPE_POINTER && !note->assigns->moves)
        return FALSE;
    if (write->note != NULL && note->activation == write->note->activation)
        return variable_is_in_scope(note->assigns, write->note);
    return write->note == NULL || note->activation->depth < write->note->activation->depth;
}

static void list_variables(CauseSearch *search, Cause *cause, LaneAccess write,
                           const GArray *entries)
{
    NamedValue *variables = arena_new(search->arena, NamedValue, entries->len);
    cause->variables = variables;
    for (guint i = entries->len; i-- > 0;) {
        const RecordEntry *entry =
            recording_entry(write.recording, g_array_index(entries, guint32, i));
        if (!is_worth_naming(entry->instruction,
                             recording_entry(write.recording, write.entry)->instruction))
            continue;
        NamedValue *variable = &variables[cause->n_variables++];
        *variable = variable_value(search->arena, entry, write.lane);
        variable->place = locate(search, entry->instruction->place);
    }
}

static void follow(CauseSearch *search, Cause *cause, LaneAccess write)
{
    g_auto(Slice) slice = slice_find(write.recording, write.entry, write.lane, write.skip);
    guint count = slice.sources->len;
    search->work += slice.n_walked;
    cause->is_followed = TRUE;
    cause->by_branch = slice.by_branch;
    cause->has_gaps = slice.has_gaps;
    list_variables(search, cause, write, slice.variables);
    summarise_loops(search->inspected, write.recording, &slice, write.lane, cause, search->arena);
    cause->inputs = arena_new(search->arena, Cause *, MIN(count, MOST_INPUTS) + 1);
    if (cause->write.atomic != NULL && recorded_at(write)->region_info->space == SPACE_SHARED &&
        !recording_may_lack_write(write.recording, recorded_at(write)->region_info,
                                  recorded_at(write)->offsets[write.lane], 0,
                                  recorded_at(write)->step))
        cause->inputs[cause->n_inputs++] = explain_start(search, cause, write);
    for (guint i = count; i-- > 0;) {
        Source source = g_array_index(slice.sources, Source, i);
        cause->n_left_out += source.n_dropped;
        if (i >= MOST_INPUTS / 2 && count - i > MOST_INPUTS / 2) {
            cause->n_left_out++;
            continue;
        }
        const RecordEntry *entry = recording_entry(write.recording, source.entry);
        LaneAccess read = {write.recording, source.entry, write.lane, source.skip};
        Cause *input = entry->kind == ENTRY_COLLECTIVE ? explain_shuffle(search, read)
                                                       : explain_load(search, read);
        input->reading.place = locate(search, entry->instruction->place);
        cause->inputs[cause->n_inputs++] = input;
    }
}

static gboolean has_room(const CauseSearch *search)
{
    return search->n_causes < MOST_CAUSES && search->work < MOST_WORK;
}

/* A recording of the writer's block that has kept its last write to the element. */
static Recording *find_recording(const CauseSearch *search, const PendingCause *pending)
{
    ThreadId who = pending->cause->write.who;
    for (guint i = 0; i < search->recordings->len; i++) {
        Recording *recording = search->recordings->pdata[i];
        gboolean is_anchored = recording->anchor.array == pending->region_info->array &&
                               recording->anchor.offset == pending->offset;
        if (recording->member == who.member && recording->block == who.block &&
            (is_anchored || (recording->anchor.step == 0 &&
                             !recording_may_lack_write(recording, pending->region_info,
                                                       pending->offset, 0, G_MAXUINT64))))
            return recording;
    }
    return NULL;
}

/* Finds the write for a cause whose block is now recorded. A block may write an element several
 * times, so this takes the write that stored the value that was read, or else the last one. */
static void resolve_pending(CauseSearch *search, const PendingCause *pending,
                            const Recording *recording)
{
    LaneAccess end = {recording, recording->entries->len}, last, write;
    if (recording->is_full ||
        !find_write(search, end, pending->region_info, pending->offset, &last) ||
        recording_may_lack_write(recording, pending->region_info, pending->offset,
                                 recorded_at(last)->step, G_MAXUINT64))
        return;
    gboolean found = TRUE;
    for (write = last;
         found && recorded_at(write)->kind == ACCESS_WRITE &&
         element_write_at(search, write).value.bytes != pending->cause->reading.value.bytes;)
        found = find_write(search, write, pending->region_info, pending->offset, &write);
    set_writer(search, pending->cause, found ? write : last);
}

static Recording *add_recording(CauseSearch *search, ThreadId who, Anchor anchor)
{
    Recording *recording =
        recording_new(who.member, who.block, ALL_LANES,
                      search->recordings->len == 0 ? RECORDING_BYTES : LATER_RECORDING_BYTES);
    recording->is_thinned = TRUE;
    recording->anchor = anchor;
    recording->anchor.warp = who.thread / WARP_SIZE;
    g_ptr_array_add(search->recordings, recording);
    return recording;
}

/* How many more blocks fit in memory, if they are as large as those that are recorded. */
static guint count_affordable(const CauseSearch *search)
{
    gsize used = 1, allowed = 0;
    guint known = search->recordings->len;
    for (guint i = 0; i < known; i++) {
        used += ((const Recording *)search->recordings->pdata[i])->used;
        allowed = MAX(allowed, 2 * ((const Recording *)search->recordings->pdata[i])->ample);
    }
    if (known == 0 || search->is_whole)
        return RECORDINGS_AT_ONCE;
    return used < allowed ? (guint)CLAMP((allowed - used) * known / used, 1, RECORDINGS_AT_ONCE)
                          : 0;
}

static gboolean record_more(CauseSearch *search, GError **error)
{
    GPtrArray *recordings = search->recordings;
    guint known = recordings->len, most = MIN(known + count_affordable(search), MOST_RECORDINGS);
    for (guint i = 0; i < search->waiting->len && recordings->len < most; i++) {
        const PendingCause *pending = &g_array_index(search->waiting, PendingCause, i);
        if (find_recording(search, pending) == NULL)
            add_recording(
                search, pending->cause->write.who,
                (Anchor){pending->region_info->array, .offset = (guint32)pending->offset});
    }
    return known == recordings->len ||
           recordings_make(search->inspected, (Recording **)recordings->pdata + known,
                           recordings->len - known, search->mode, error);
}

static gboolean follow_pending(CauseSearch *search, GError **error)
{
    for (guint replays = 0; replays < MOST_REPLAYS && has_room(search); replays++) {
        if (!record_more(search, error))
            return FALSE;
        guint kept = 0;
        for (guint i = 0; i < search->waiting->len; i++) {
            PendingCause pending = g_array_index(search->waiting, PendingCause, i);
            const Recording *recording = find_recording(search, &pending);
            if (recording != NULL)
                resolve_pending(search, &pending, recording);
            else
                g_array_index(search->waiting, PendingCause, kept++) = pending;
        }
        g_array_set_size(search->waiting, kept);
        for (guint i = 0; i < search->ready->len && has_room(search); i++) {
            PendingCause pending = g_array_index(search->ready, PendingCause, i);
            follow(search, pending.cause, pending.write);
        }
        g_array_set_size(search->ready, 0);
    }
    return TRUE;
}

static void start_in_global(CauseSearch *search, const FoundWrites *found_writes, WhyEvent *event)
{
    gboolean is_unset = found_writes->value.kind == READING_UNSET;
    Cause *cause = cause_new(search, is_unset ? CAUSE_UNSET : CAUSE_INPUT, found_writes->value);
    ElementWrite *writes =
        arena_copy(search->arena, found_writes->writes, sizeof found_writes->writes);
    for (guint i = 0; i < found_writes->n_writes; i++)
        writes[i].place = locate(search, writes[i].place);
    search->mode = found_writes->blocks_are_independent ? RECORD_ALONE : RECORD_WITH_WRITERS;
    event->cause = cause;
    event->n_stores = found_writes->n_stores;
    event->n_atomics = found_writes->n_atomics;
    if (found_writes->n_writes > 0) {
        event->earlier = writes;
        event->n_earlier = found_writes->n_writes - 1;
        cause->write = writes[event->n_earlier];
        await_recording(search, cause, cause->write.who, found_writes->region_info,
                        found_writes->offset);
    } else if (found_writes->has_nearest) {
        event->nearest =
            region_info_element(search->arena, found_writes->region_info, found_writes->nearest);
        event->nearest_write = found_writes->nearest_write;
        event->nearest_write.place = locate(search, found_writes->nearest_write.place);
    }
}

static const RegionInfo *find_shared(const Recording *recording, const char *name)
{
    for (guint i = 0; i < recording->region_infos->len; i++) {
        const RegionInfo *region_info = recording->region_infos->pdata[i];
        if (region_info != NULL && region_info->space == SPACE_SHARED &&
            g_strcmp0(region_info->name, name) == 0)
            return region_info;
    }
    return NULL;
}

/* Gives the variable's RegionInfo in the search's only recording. */
static const RegionInfo *record_shared(CauseSearch *search, ThreadId block, Anchor anchor,
                                       GError **error)
{
    g_ptr_array_set_size(search->recordings, 0);
    Recording *recording = add_recording(search, block, anchor);
    if (!recordings_make(search->inspected, &recording, 1, search->mode, error))
        return NULL;
    const RegionInfo *region_info =
        recording->is_full ? NULL : find_shared(recording, anchor.shared);
    if (recording->is_full)
        fail(error, ERROR_UNSUPPORTED, "this block runs too long to be followed");
    else if (region_info == NULL)
        fail(error, ERROR_INPUT, "the last launch used no array or shared variable `%s`",
             anchor.shared);
    return region_info;
}

/* The first recording shows where the element is, and the second is anchored to it. */
static gboolean start_in_shared(CauseSearch *search, const ElementQuery *query, Anchor *anchor,
                                WhyEvent *event, GError **error)
{
    search->mode = RECORD_WITH_WRITERS;
    *anchor = (Anchor){.shared = query->name};
    const RegionInfo *region_info = record_shared(search, query->block, *anchor, error);
    if (region_info == NULL ||
        !region_info_find(region_info, query->subscripts, query->n_subscripts, &anchor->offset,
                          error) ||
        (anchor->offset != 0 &&
         (region_info = record_shared(search, query->block, *anchor, error)) == NULL))
        return FALSE;
    const Recording *recording = search->recordings->pdata[0];
    guint32 offset = anchor->offset;
    event->n_stores = recording->n_anchor_writes[0];
    event->n_atomics = recording->n_anchor_writes[1];
    Cause *cause = cause_new(
        search, CAUSE_UNSET,
        (NamedValue){region_info_element(search->arena, region_info, offset), READING_UNSET});
    event->cause = cause;
    ElementWrite *earlier = arena_new(search->arena, ElementWrite, KEPT_WRITES);
    LaneAccess write = {recording, recording->entries->len};
    while (find_write(search, write, region_info, offset, &write)) {
        if (cause->kind != CAUSE_WRITE) {
            set_writer(search, cause, write);
            cause->reading.kind = READING_NUMBER;
            cause->reading.value =
                cause->write.atomic == NULL
                    ? cause->write.value
                    : scalar_from(cause->write.value.type, &recorded_at(write)->left[write.lane]);
        } else if (event->n_earlier < KEPT_WRITES) {
            earlier[KEPT_WRITES - ++event->n_earlier] = element_write_at(search, write);
        }
    }
    event->earlier = earlier + KEPT_WRITES - event->n_earlier;
    return TRUE;
}

static Cause *explain_origin(CauseSearch *search, const Origin *origin)
{
    static const CauseKind kinds[] = {[ORIGIN_OPERATION] = CAUSE_OPERATION,
                                      [ORIGIN_CONSTANT] = CAUSE_CONSTANT,
                                      [ORIGIN_ARGUMENT] = CAUSE_ARGUMENT,
                                      [ORIGIN_INPUT] = CAUSE_INPUT,
                                      [ORIGIN_UNSET] = CAUSE_UNSET};
    /* A function such as logf returns a constant for some arguments. */
    CauseKind kind = origin->kind == ORIGIN_CONSTANT && !origin->is_learners ? CAUSE_OPERATION
                                                                             : kinds[origin->kind];
    Cause *cause = cause_new(search, kind, (NamedValue){NULL, READING_NUMBER, origin->value});
    cause->write = (ElementWrite){origin->who, locate(search, origin->place), NULL, origin->value};
    g_autofree char *spelling = origin->kind == ORIGIN_OPERATION ? origin_spell(origin) : NULL;
    if (spelling != NULL)
        cause->reading.name = arena_strdup(search->arena, spelling);
    else if (kind == CAUSE_INPUT || kind == CAUSE_UNSET)
        cause->reading.name =
            region_info_element(search->arena, origin->region_info, origin->offset);
    return cause;
}

/* Finds the variables and inputs of the operation, from a recording that ends with it. */
static gboolean follow_operation(CauseSearch *search, Cause *cause, const Origin *origin,
                                 GError **error)
{
    g_ptr_array_set_size(search->recordings, 0);
    g_array_set_size(search->waiting, 0);
    Recording *recording = add_recording(search, origin->who, (Anchor){.step = origin->step});
    if (!recordings_make(search->inspected, &recording, 1, search->mode, error))
        return FALSE;
    search->n_causes = 0;
    search->work = 0;
    if (recording->anchor_entry != NO_ENTRY)
        follow(search, cause,
               (LaneAccess){recording, recording->anchor_entry, origin->who.thread % WARP_SIZE});
    return follow_pending(search, error);
}

static gboolean add_origins(CauseSearch *search, Anchor element, WhyEvent *event,
                            NonFiniteInput *input, GError **error)
{
    const Cause *cause = event->cause;
    if (cause->reading.kind != READING_NUMBER || isfinite(scalar_to_double(cause->reading.value)))
        return TRUE;
    if (cause->kind == CAUSE_INPUT)
        *input = (NonFiniteInput){element.array, element.offset, cause->reading.value};
    if (cause->kind != CAUSE_WRITE)
        return TRUE;
    g_ptr_array_set_size(search->recordings, 0);
    Origin origins[MOST_ORIGINS];
    if (!find_origins(search->inspected, element, cause->write.who, search->mode == RECORD_ALONE,
                      origins, &event->n_origins, search->arena, error))
        return FALSE;
    /* An infinity inside the same call of a library function is one of its own steps. */
    if (event->n_origins > 1 && !origins[0].is_learners && !origins[1].is_learners &&
        origins[1].region_info == NULL && same_line(origins[0].place, origins[1].place) &&
        origins[0].place.column == origins[1].place.column)
        event->n_origins = 1;
    for (guint i = 0; i < event->n_origins; i++) {
        Cause *origin = explain_origin(search, &origins[i]);
        event->origins[i] = origin;
        if (origin->kind == CAUSE_INPUT)
            *input = (NonFiniteInput){origins[i].region_info->array, origins[i].offset,
                                      origins[i].value};
        if (origin->kind == CAUSE_OPERATION &&
            !follow_operation(search, origin, &origins[i], error))
            return FALSE;
    }
    return TRUE;
}

gboolean why_answer(const InspectedLaunch *inspected, const ElementQuery *query, WhyEvent *event,
                    NonFiniteInput *input, Arena *arena, GError **error)
{
    *input = (NonFiniteInput){0};
    BUSY busy = busy_begin("following the value back");
    g_autoptr(GPtrArray) recordings =
        g_ptr_array_new_with_free_func((GDestroyNotify)recording_free);
    g_autoptr(GArray) ready = g_array_new(FALSE, FALSE, sizeof(PendingCause));
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(PendingCause));
    CauseSearch search = {
        inspected, arena, RECORD_ALONE, recordings, ready, waiting, .is_whole = event->is_whole};
    FoundWrites found_writes;
    if (!find_element_writes(inspected, query, &found_writes, arena, error))
        return FALSE;
    Anchor element = {found_writes.region_info != NULL ? found_writes.region_info->array : NULL,
                      .offset = found_writes.offset};
    if (found_writes.region_info != NULL)
        start_in_global(&search, &found_writes, event);
    else if (query->array != NULL)
        return fail(error, ERROR_INPUT, "the last launch was not given %s", query->name);
    else if (!start_in_shared(&search, query, &element, event, error))
        return FALSE;
    return follow_pending(&search, error) && add_origins(&search, element, event, input, error);
}

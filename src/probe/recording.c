#include "probe/recording.h"

#include <string.h>

#include "probe/thinning.h"
#include "ptx/locals.h"
#include "sim/memory.h"

/* A recording may take this much before it is thinned, or a quarter of the arrays' size if that is
 * more. */
enum { AMPLE_BYTES = 3 << 20 };

typedef struct {
    Probe probe;
    Recording **recordings;
    guint n_recordings;
    RecordMode mode;
    LastWriters *last_writers; /* NULL unless the mode is RECORD_WITH_WRITERS */
} RecordProbe;

typedef struct {
    Observer observer;
    const RecordProbe *record_probe;
    Recording *recording;
    gsize thins_at; /* bytes */
    guint64 step;
    guint32 latest[WARP_SIZE]; /* the index of each warp's last entry */
    Place barrier;             /* the last barrier that a warp reached */
    guint8 *is_written;        /* for each byte of shared memory */
    guint32 pending_write; /* the entry of a write whose values can be read only after it has run */
    const Warp *pending_warp;
} Recorder;

Recording *recording_new(guint member, guint64 block, guint32 warps, gsize limit)
{
    Recording *recording = g_new(Recording, 1);
    *recording =
        (Recording){member,
                    block,
                    warps,
                    limit,
                    .dropped_writes = g_hash_table_new_full(NULL, NULL, NULL, dropped_writes_free),
                    .entries = g_array_new(FALSE, FALSE, sizeof(RecordEntry)),
                    .writes = g_array_new(FALSE, FALSE, sizeof(guint32)),
                    .barriers = g_array_new(FALSE, FALSE, sizeof(Place)),
                    .region_infos = g_ptr_array_new()};
    return recording;
}

void recording_release(Recording *recording, const RecordEntry *entry)
{
    RecordedValues *recorded = entry->recorded;
    recording->used -= sizeof *entry;
    if (recorded == NULL)
        return;
    recording->used -= recorded->allocated;
    g_free(recorded->offsets);
    g_free(recorded->last_writers);
    g_free(recorded->returned);
    g_free(recorded->left);
    g_free(recorded);
}

static void reset_recording(Recording *recording)
{
    for (guint i = 0; i < recording->entries->len; i++)
        recording_release(recording, recording_entry(recording, i));
    g_hash_table_remove_all(recording->dropped_writes);
    recording->anchor_entry = NO_ENTRY;
    recording->n_anchor_writes[0] = recording->n_anchor_writes[1] = 0;
    arena_clear(&recording->arena);
    recording->arena = (Arena){0};
    g_array_set_size(recording->entries, 0);
    g_array_set_size(recording->writes, 0);
    g_array_set_size(recording->barriers, 0);
    g_ptr_array_set_size(recording->region_infos, 0);
    recording->is_started = recording->is_finished = recording->is_full = FALSE;
}

void recording_free(Recording *recording)
{
    reset_recording(recording);
    g_hash_table_unref(recording->dropped_writes);
    g_array_unref(recording->entries);
    g_array_unref(recording->writes);
    g_array_unref(recording->barriers);
    g_ptr_array_unref(recording->region_infos);
    g_free(recording);
}

static void *allocate(Recorder *recorder, RecordedValues *owner, gsize bytes)
{
    recorder->recording->used += bytes;
    owner->allocated += bytes;
    return g_malloc0(bytes);
}

static const RegionInfo *region_info_of(Recording *recording, const Run *run, const Region *region,
                                        guint32 size)
{
    if (recording->region_infos->len <= region->index)
        g_ptr_array_set_size(recording->region_infos, (int)region->index + 1);
    if (recording->region_infos->pdata[region->index] == NULL)
        recording->region_infos->pdata[region->index] =
            (gpointer)region_info_new(&recording->arena, run, region, size);
    return recording->region_infos->pdata[region->index];
}

static void stop_if_all_done(const RecordProbe *record_probe, Run *run)
{
    for (guint i = 0; i < record_probe->n_recordings; i++)
        if (!record_probe->recordings[i]->is_finished && !record_probe->recordings[i]->is_full)
            return;
    run_stop(run, RUN_SEEN_ENOUGH);
}

static void finish_pending_write(Recorder *recorder)
{
    if (recorder->pending_write == NO_ENTRY)
        return;
    const RecordEntry *entry = recording_entry(recorder->recording, recorder->pending_write);
    RecordedValues *recorded = entry->recorded;
    FOR_LANES_IN (lane, entry->lanes) {
        const guint8 *at =
            recorded->start + (gsize)lane * recorded->stride + recorded->offsets[lane];
        if (recorded->left == NULL) {
            memcpy(recorded->bytes + (gsize)lane * recorded->size, at, recorded->size);
            continue;
        }
        memcpy(&recorded->left[lane], at, MIN(recorded->size, sizeof(guint64)));
        if (entry->instruction->n_results > 0)
            recorded->returned[lane] =
                lane_get(recorder->pending_warp, entry->instruction->results[0], lane);
    }
    recorder->pending_write = NO_ENTRY;
}

static gboolean is_recorded(const Recorder *recorder, const Warp *warp)
{
    const Recording *recording = recorder->recording;
    return warp->block->index == recording->block && (recording->warps >> warp->index & 1) &&
           !recording->is_full && !recording->is_finished;
}

static RecordEntry *add_entry(Recorder *recorder, Warp *warp, const Op *op, EntryKind kind,
                              guint32 lanes)
{
    GArray *entries = recorder->recording->entries;
    RecordEntry entry = {op->instruction, NULL,       lanes, recorder->latest[warp->index], kind,
                         warp->index,     warp->depth};
    finish_pending_write(recorder);
    recorder->latest[warp->index] = entries->len;
    g_array_append_val(entries, entry);
    recorder->recording->used += sizeof entry;
    if (recorder->recording->used > recorder->recording->limit) {
        recorder->recording->is_full = TRUE;
        stop_if_all_done(recorder->record_probe, warp->run);
    }
    return &g_array_index(entries, RecordEntry, entries->len - 1);
}

static RecordedValues *add_recorded(Recorder *recorder, RecordEntry *entry, guint32 size,
                                    gboolean has_offsets)
{
    gsize bytes = sizeof(RecordedValues) + (gsize)WARP_SIZE * size;
    RecordedValues *recorded = entry->recorded = g_malloc0(bytes);
    recorder->recording->used += recorded->allocated = bytes;
    recorded->step = recorder->step;
    recorded->size = size;
    recorded->n_barriers = recorder->recording->barriers->len;
    recorded->offsets =
        has_offsets ? allocate(recorder, recorded, WARP_SIZE * sizeof(gint64)) : NULL;
    return recorded;
}

static void record_variable(Recorder *recorder, Warp *warp, const Op *op, RecordEntry *entry)
{
    const CType *type = op->instruction->note->assigns->type;
    gboolean is_pointer = type->kind == CTYPE_POINTER;
    if (op->instruction->note->by_address ||
        (type->kind != CTYPE_NUMBER && type->kind != CTYPE_BOOL && !is_pointer))
        return;
    RecordedValues *recorded = add_recorded(recorder, entry, (guint32)type->size, is_pointer);
    const Region *region = NULL;
    FOR_LANES_IN (lane, warp->mask) {
        guint64 bits = source_get(warp, op, 0, lane);
        memcpy(recorded->bytes + (gsize)lane * recorded->size, &bits, recorded->size);
        Target target = is_pointer ? memory_target(warp, bits) : (Target){0};
        region = region != NULL ? region : target.region;
        if (is_pointer)
            recorded->offsets[lane] = (gint64)(bits - target.start);
        recorded->unset |= (guint32)(is_pointer && (region == NULL || target.region != region))
                           << lane;
    }
    if (region != NULL)
        recorded->region_info = region_info_of(recorder->recording, warp->run, region,
                                               MAX((guint32)type->target->size, 1));
}

static void on_step(Observer *observer, Warp *warp, const Op *op)
{
    Recorder *recorder = (Recorder *)observer;
    finish_pending_write(recorder);
    if (!is_recorded(recorder, warp))
        return;
    Opcode opcode = op->instruction->form.opcode;
    Recording *recording = recorder->recording;
    if (recording->is_thinned && recording->used > recorder->thins_at) {
        recording_thin(recording, recorder->latest);
        recorder->thins_at = MAX(recording->ample, recording->used + recording->used / 2);
    }
    RecordEntry *entry = add_entry(recorder, warp, op, ENTRY_OP, warp->mask);
    if (++recorder->step == recording->anchor.step) {
        recording->anchor_entry = recording->entries->len - 1;
        recording->is_finished = TRUE;
        stop_if_all_done(recorder->record_probe, warp->run);
    }
    if (instruction_assigns(op->instruction) != NULL)
        record_variable(recorder, warp, op, entry);
    if (opcode_class(opcode) == CLASS_BARRIER)
        recorder->barrier = op->instruction->place;
}

static void note_read(Recorder *recorder, const Access *access, RecordedValues *recorded)
{
    const Region *region = access->region;
    const Array *array = recorded->region_info->array;
    const LastWriters *last_writers = recorder->record_probe->last_writers;
    if (last_writers != NULL && region->array != NULL)
        recorded->last_writers = allocate(recorder, recorded, WARP_SIZE * sizeof(WriterBlock));
    FOR_LANES_IN (lane, access->lanes) {
        guint32 offset = access->offsets[lane];
        if (recorded->last_writers != NULL)
            recorded->last_writers[lane] = last_writers_find(last_writers, region->array, offset);
        if (region->space == SPACE_SHARED
                ? access->remote == NULL && !recorder->is_written[region->offset + offset] &&
                      !region->variable->is_cleared
                : array != NULL && array_still_unset(array, offset / element_size(array->type)))
            recorded->unset |= 1u << lane;
    }
}

static void note_anchor_writes(Recording *recording, const Access *access, guint32 index)
{
    FOR_LANES_IN (lane, access->lanes) {
        if (recording->anchor.offset - access->offsets[lane] >= access->size)
            continue;
        recording->anchor_entry = index;
        recording->n_anchor_writes[access->kind == ACCESS_ATOMIC]++;
    }
}

static void record_access(Recorder *recorder, Warp *warp, const Access *access)
{
    Recording *recording = recorder->recording;
    const Instruction *instruction = access->op->instruction;
    gboolean is_atomic = atomic_name(instruction) != NULL;
    RecordEntry *entry = add_entry(recorder, warp, access->op, ENTRY_ACCESS, access->lanes);
    guint32 index = recording->entries->len - 1;
    RecordedValues *recorded = add_recorded(recorder, entry, access->size, TRUE);
    recorded->region_info = region_info_of(recording, warp->run, access->region, access->size);
    recorded->kind = access->kind;
    recorded->start = access->data;
    recorded->stride = access->stride;
    FOR_LANES_IN (lane, access->lanes) {
        guint8 *bytes = recorded->bytes + (gsize)lane * access->size;
        recorded->offsets[lane] = access->offsets[lane];
        if (access->kind == ACCESS_READ) {
            memcpy(bytes, access_bytes(access, lane), access->size);
        } else if (is_atomic) {
            gboolean swaps = form_has(&instruction->form, MOD_CAS);
            guint64 operand = source_get(warp, access->op, SOURCE_DATA + (guint)swaps, lane);
            memcpy(bytes, &operand, MIN(access->size, sizeof operand));
        } else if (!access_stored_bytes(warp, access, lane, bytes)) {
            recorder->pending_write = index;
        }
    }
    if (is_atomic) {
        recorded->returned = allocate(recorder, recorded, WARP_SIZE * sizeof(guint64));
        recorded->left = allocate(recorder, recorded, WARP_SIZE * sizeof(guint64));
        recorder->pending_write = index;
        recorder->pending_warp = warp;
    }
    if (access->kind != ACCESS_WRITE)
        note_read(recorder, access, recorded);
    if (access->kind != ACCESS_READ && access->region->space != SPACE_LOCAL)
        g_array_append_val(recording->writes, index);
    if (access->kind != ACCESS_READ && anchor_is_in(&recording->anchor, access->region))
        note_anchor_writes(recording, access, index);
}

static void on_access(Observer *observer, Warp *warp, const Access *access)
{
    Recorder *recorder = (Recorder *)observer;
    if (opcode_is_transfer(access->op->instruction->form.opcode))
        finish_pending_write(recorder);
    if (is_recorded(recorder, warp))
        record_access(recorder, warp, access);
    if (access_owner(warp, access)->index == recorder->recording->block &&
        access->kind != ACCESS_READ && access->region->space == SPACE_SHARED)
        FOR_LANES_IN (lane, access->lanes)
            memset(recorder->is_written + access->region->offset + access->offsets[lane], 1,
                   access->size);
}

static void on_fault(Observer *observer, Warp *warp, const Fault *fault)
{
    Recorder *recorder = (Recorder *)observer;
    if (!is_recorded(recorder, warp) || fault->kind != FAULT_OUT_OF_BOUNDS ||
        !opcode_is_access(fault->op->instruction->form.opcode))
        return;
    Request request;
    request_init_for_op(&request, warp, fault->op, fault->access);
    RecordedValues *recorded =
        add_recorded(recorder, add_entry(recorder, warp, fault->op, ENTRY_ACCESS, fault->lanes),
                     fault->size, TRUE);
    recorded->region_info =
        region_info_of(recorder->recording, warp->run, fault->region, fault->size);
    recorded->kind = fault->access;
    recorded->is_out_of_bounds = TRUE;
    FOR_LANES_IN (lane, fault->lanes)
        recorded->offsets[lane] =
            fault->offset + (gint64)(request.addresses[lane] - fault->address);
}

static void on_collective(Observer *observer, Warp *warp, const Collective *collective)
{
    Recorder *recorder = (Recorder *)observer;
    if (!is_recorded(recorder, warp) ||
        (collective->opcode != OP_SHFL && collective->opcode != OP_SYNCWARP))
        return;
    for (guint32 left = collective->lanes, lanes; left != 0; left &= ~lanes) {
        const Op *op = collective->ops[first_lane(left)];
        lanes = 0;
        FOR_LANES_IN (lane, left)
            lanes |= (guint32)(collective->ops[lane] == op) << lane;
        RecordEntry *entry = add_entry(recorder, warp, op, ENTRY_COLLECTIVE, lanes);
        if (collective->opcode == OP_SYNCWARP)
            continue;
        RecordedValues *recorded = add_recorded(recorder, entry, sizeof(guint32), TRUE);
        recorded->unset = collective->without_source;
        FOR_LANES_IN (lane, lanes) {
            guint32 bits = (guint32)lane_get(warp, op->instruction->results[0], lane);
            memcpy(recorded->bytes + lane * sizeof bits, &bits, sizeof bits);
            recorded->offsets[lane] = collective->from[lane];
        }
    }
}

static void on_barrier(Observer *observer, Block *block, guint32 warps G_GNUC_UNUSED)
{
    Recorder *recorder = (Recorder *)observer;
    if (block->index == recorder->recording->block && !recorder->recording->is_full)
        g_array_append_val(recorder->recording->barriers, recorder->barrier);
}

static void on_block_started(Observer *observer, Block *block)
{
    Recording *recording = ((Recorder *)observer)->recording;
    if (block->index == recording->block)
        block->is_stepped = recording->is_started = TRUE;
}

static void on_block_finished(Observer *observer, Block *block)
{
    Recorder *recorder = (Recorder *)observer;
    if (block->index != recorder->recording->block)
        return;
    finish_pending_write(recorder);
    recorder->recording->is_finished = TRUE;
    stop_if_all_done(recorder->record_probe, block->worker->run);
}

static void recorder_free(Observer *observer)
{
    g_free(((Recorder *)observer)->is_written);
    g_free(observer);
}

static gsize ample_bytes(const Run *run)
{
    gsize bytes = 0;
    for (guint i = 0; i < run->regions->len; i++)
        bytes += ((const Region *)run->regions->pdata[i])->bytes;
    return MAX(AMPLE_BYTES, bytes / 4);
}

static void begin(Probe *probe, Run *run)
{
    static const Observer callbacks = {.block_started = on_block_started,
                                       .block_finished = on_block_finished,
                                       .step = on_step,
                                       .access = on_access,
                                       .collective = on_collective,
                                       .barrier = on_barrier,
                                       .fault = on_fault,
                                       .free = recorder_free};
    const RecordProbe *record_probe = (RecordProbe *)probe;
    for (guint i = 0; i < record_probe->n_recordings; i++) {
        Recording *recording = record_probe->recordings[i];
        if (recording->member != probe->member)
            continue;
        reset_recording(recording);
        recording->code = run->code;
        recording->ample = ample_bytes(run);
        Recorder *recorder = g_new(Recorder, 1);
        *recorder = (Recorder){callbacks,
                               record_probe,
                               recording,
                               recording->ample,
                               .pending_write = NO_ENTRY,
                               .is_written = g_malloc0(run->shared_bytes)};
        memset(recorder->latest, 0xff, sizeof recorder->latest);
        g_ptr_array_add(run->observers[0], recorder);
        if (record_probe->mode == RECORD_ALONE)
            run->next_block = run_cluster_of(run, recording->block) * run->cluster_blocks;
    }
    if (record_probe->last_writers != NULL)
        g_ptr_array_add(run->observers[0],
                        last_writers_observer_new(record_probe->last_writers, run, probe->member));
}

gboolean recordings_make(const InspectedLaunch *inspected, Recording **recordings,
                         guint n_recordings, RecordMode mode, GError **error)
{
    g_autoptr(LastWriters) last_writers = mode == RECORD_WITH_WRITERS ? last_writers_new() : NULL;
    RecordProbe record_probe = {{.named = TRUE, .one_thread = TRUE, .begin = begin},
                                recordings,
                                n_recordings,
                                mode,
                                last_writers};
    return inspected->replay(inspected, &record_probe.probe, error);
}

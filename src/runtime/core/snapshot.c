#include "runtime/core/snapshot.h"

#include <string.h>

#include "base/undo-log.h"
#include "runtime/core/watch.h"

/* All of an allocation is copied only if it is small, or if a fair part of it changes. */
enum { ALWAYS_COPIED_BYTES = 128 << 10, COPIED_PER_CHANGED_BYTE = 16 };

/* Counted by reference. An allocation's `snapshot` is that of its present contents, and holds none.
 */
struct Snapshot {
    Runtime *runtime;
    Allocation *allocation;
    Array *copy;
    gboolean keeps_copy;
    guint64 version; /* the watch_version() at which it was last known to match */
};

static void set_copy(Snapshot *snapshot, Array *copy)
{
    snapshot->copy = copy;
    snapshot->runtime->snapshot_bytes += copy != NULL ? copy->bytes : 0;
}

static void snapshot_clear(gpointer pointer)
{
    Snapshot *snapshot = pointer;
    if (snapshot->allocation->snapshot == snapshot)
        snapshot->allocation->snapshot = NULL;
    snapshot->runtime->snapshot_bytes -= snapshot->copy != NULL ? snapshot->copy->bytes : 0;
    g_clear_pointer(&snapshot->copy, array_unref);
}

void snapshot_unref(Snapshot *snapshot)
{
    g_rc_box_release_full(snapshot, snapshot_clear);
}

static gboolean are_equal(const Array *a, const Array *b)
{
    return (a->defined == NULL) == (b->defined == NULL) &&
           memcmp(a->data, b->data, a->bytes) == 0 &&
           (a->defined == NULL || memcmp(a->defined, b->defined, (a->bytes + 7) / 8) == 0);
}

static void make_current(Snapshot *snapshot)
{
    snapshot->allocation->snapshot = snapshot;
    snapshot->version = watch_version(snapshot->runtime);
}

/* The host does not run while queued work does, so until then its memory stays as it was. */
static gboolean is_known_to_match(const Snapshot *snapshot)
{
    return snapshot->allocation->snapshot == snapshot &&
           (snapshot->allocation->kind == MEMORY_DEVICE ||
            snapshot->version == watch_version(snapshot->runtime));
}

gboolean snapshot_matches(Snapshot **snapshot)
{
    Snapshot *own = *snapshot, *current = own->allocation->snapshot;
    if (is_known_to_match(own))
        return TRUE;
    if (own->copy == NULL || !are_equal(own->copy, own->allocation->array))
        return FALSE;
    if (current == NULL || !is_known_to_match(current)) {
        make_current(own);
        return TRUE;
    }
    if (current->copy == NULL)
        set_copy(current, array_ref(own->copy));
    *snapshot = g_rc_box_acquire(current);
    snapshot_unref(own);
    return TRUE;
}

static Snapshot *snapshot_new(Runtime *runtime, Allocation *allocation)
{
    Snapshot fields = {runtime, allocation};
    return g_rc_box_dup(sizeof fields, &fields);
}

Snapshot *snapshot_take(Runtime *runtime, Allocation *allocation, gboolean keeps_copy)
{
    Snapshot *snapshot = allocation->snapshot;
    if (snapshot != NULL && snapshot_matches(&snapshot)) {
        g_rc_box_acquire(snapshot);
    } else {
        snapshot = snapshot_new(runtime, allocation);
        if (allocation->kind != MEMORY_DEVICE)
            set_copy(snapshot, array_copy(allocation->array, NULL));
    }
    snapshot->keeps_copy |= keeps_copy && allocation->kind == MEMORY_DEVICE;
    make_current(snapshot);
    return snapshot;
}

static gboolean is_worth_copying(const Array *array, gsize changed_bytes)
{
    return array->bytes <= MAX(ALWAYS_COPIED_BYTES, changed_bytes * COPIED_PER_CHANGED_BYTE);
}

static Array *copy_before(const Change *change)
{
    if (change->undo_log == NULL)
        return array_ref(change->before);
    Array *copy = is_worth_copying(change->array, undo_log_saved_bytes(change->undo_log))
                      ? array_copy(change->array, NULL)
                      : NULL;
    if (copy != NULL)
        undo_log_restore(change->undo_log, copy);
    return copy;
}

Snapshot *snapshot_take_before(Runtime *runtime, Allocation *allocation, const Change *change,
                               gboolean keeps_copy)
{
    Snapshot *snapshot = allocation->snapshot != NULL && is_known_to_match(allocation->snapshot)
                             ? g_rc_box_acquire(allocation->snapshot)
                             : snapshot_new(runtime, allocation);
    if (keeps_copy && snapshot->copy == NULL)
        set_copy(snapshot, copy_before(change));
    return snapshot;
}

void snapshot_move(Snapshot **snapshot, Allocation *allocation)
{
    g_autoptr(Snapshot) old = *snapshot;
    *snapshot = snapshot_new(old->runtime, allocation);
    set_copy(*snapshot, old->copy != NULL ? array_ref(old->copy) : NULL);
}

Array *snapshot_copy(const Snapshot *snapshot)
{
    return snapshot->copy;
}

void snapshot_restore(Snapshot *snapshot)
{
    array_assign(snapshot->allocation->array, snapshot->copy);
    make_current(snapshot);
}

/* The allocation's snapshot, if that is waiting for its copy. Either way, it is the current one no
 * more. */
static Snapshot *detach(Allocation *allocation)
{
    Snapshot *snapshot = g_steal_pointer(&allocation->snapshot);
    return snapshot != NULL && snapshot->keeps_copy && snapshot->copy == NULL ? snapshot : NULL;
}

void snapshots_prepare_write(Allocation *allocation, gsize bytes)
{
    Snapshot *snapshot = detach(allocation);
    if (snapshot != NULL && is_worth_copying(allocation->array, bytes))
        set_copy(snapshot, array_copy(allocation->array, NULL));
}

void snapshots_note_change(Allocation *allocation, const Change *change)
{
    Snapshot *snapshot = detach(allocation);
    if (snapshot != NULL)
        set_copy(snapshot, copy_before(change));
}

void snapshots_note_release(Allocation *allocation)
{
    Snapshot *snapshot = detach(allocation);
    if (snapshot != NULL)
        set_copy(snapshot, array_ref(allocation->array));
}

void snapshots_note_write(Allocation *allocation)
{
    if (allocation != NULL)
        allocation->snapshot = NULL;
}

gboolean change_is_empty(const Change *change)
{
    return change->undo_log != NULL ? undo_log_is_unchanged(change->undo_log)
                                    : are_equal(change->before, change->array);
}

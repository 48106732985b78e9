/* What an allocation held at one moment, to be compared with what it holds later. A snapshot costs
 * nothing until the allocation changes. It then either gets a copy, or matches nothing any more.
 * The host may change managed and pinned memory unseen, so a snapshot of that always has a copy. */
#pragma once

#include "runtime/core/allocation.h"

/* Of what it holds now. `keeps_copy`: it is to be of use after a change too. */
Snapshot *snapshot_take(Runtime *runtime, Allocation *allocation, gboolean keeps_copy);

/* Of what it held before the launch that has just made the change. */
Snapshot *snapshot_take_before(Runtime *runtime, Allocation *allocation, const Change *change,
                               gboolean keeps_copy);
void snapshot_unref(Snapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Snapshot, snapshot_unref)

/* Whether its allocation holds just that now, with the same bytes written. It may put an equal
 * snapshot in its place. */
gboolean snapshot_matches(Snapshot **snapshot);

/* Puts one of the same contents in its place, for another allocation of the same size. */
void snapshot_move(Snapshot **snapshot, Allocation *allocation);

/* NULL unless it has a copy. */
Array *snapshot_copy(const Snapshot *snapshot);

/* Gives its allocation those contents. It must have a copy. */
void snapshot_restore(Snapshot *snapshot);

/* One of these must be told of every change but the host's own. With the last, a snapshot cannot
 * get its copy. */
void snapshots_prepare_write(Allocation *allocation, gsize bytes);
void snapshots_note_change(Allocation *allocation, const Change *change);
void snapshots_note_release(Allocation *allocation);
void snapshots_note_write(Allocation *allocation);

/* Whether the launch has left every byte as it was, written or not. */
gboolean change_is_empty(const Change *change);

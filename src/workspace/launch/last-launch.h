/* The last launch that ran: undoing it, and running it again to look inside. */
#pragma once

#include "exec/history.h"
#include "workspace/code/prepared-launch.h"

LastLaunch *last_launch_new(void);
void last_launch_free(LastLaunch *last);

/* Takes all three. `members` (PreparedLaunch) are the launches that gave `event`. `history` is NULL
 * unless a `call` made them. */
void set_last_launch(Workspace *workspace, LaunchEvent *event, GPtrArray *members,
                     History *history);

/* Changes the serial, as if another launch had run. */
void renew_last_launch(Workspace *workspace);

/* Gives the workspace `*other` in place of its own, which goes there. The serial stays. */
void exchange_last_launch(Workspace *workspace, LastLaunch **other);

/* It changes whenever another launch becomes the last one. */
guint64 last_launch_serial(const Workspace *workspace);

/* PreparedLaunch: one, or each member of a { } group. Before the first launch, the list is empty.
 */
const GPtrArray *last_launch_members(const Workspace *workspace);

/* The CUDA calls that it made. It must be a `call` that ran on the simulator. */
const RunRecord *last_call_record(const Workspace *workspace);

/* Fails before the first launch, and after a `call` that has no launches to show. */
gboolean require_last_launch(const Workspace *workspace, GError **error);

/* Fails if the learner has assigned to one of its arrays since it ran. */
gboolean require_unedited_launch(const Workspace *workspace, GError **error);

/* For an element whose value differs from what a replay left there. If the last launch is a call,
 * whose host code explains that, it says so and returns TRUE. */
gboolean note_value_from_host(const Workspace *workspace, const Array *array, gsize index);

/* The result that `run` undoes first; NULL when there is none. */
const LaunchResult *result_to_undo(const Workspace *workspace);

/* Makes the results of the last launch permanent, so that `run` no longer undoes them. */
void commit_last_launch(Workspace *workspace);

/* A statement has assigned to `count` elements from `first`. They keep their new values when the
 * last launch is undone. */
void keep_edit(Workspace *workspace, const Array *array, gsize first, gsize count);

/* Runs the last launch again on the simulator, with the same schedule and the arrays as they were
 * before it. Afterwards every array, every variable and the last launch are unchanged. It fails if
 * the learner has assigned to one of the launch's arrays since it ran.
 * The places that a probe sees are the compiler's: pass them through typed_origin(). */
gboolean replay_last_launch(Workspace *workspace, Probe *probe, GError **error);

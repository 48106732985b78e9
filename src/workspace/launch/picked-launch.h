/* One launch of a call, a program or a group, run again by itself from the memory that it had. */
#pragma once

#include "base/arena.h"
#include "exec/history.h"
#include "workspace/core/handler.h"

typedef struct PickedLaunch PickedLaunch;

/* `history` is NULL for a member of the last group. `index` counts from 0. The workspace is left as
 * it was. */
PickedLaunch *picked_launch_new(Workspace *workspace, History *history, guint index,
                                GError **error);
void picked_launch_free(PickedLaunch *picked);

/* Between these two, it is the last launch and the next one, and the names and the reference are
 * its own. */
gboolean picked_launch_enter(Workspace *workspace, PickedLaunch *picked, GError **error);
void picked_launch_leave(Workspace *workspace, PickedLaunch *picked);

/* PickedArgument, with its strings in `arena`. */
GArray *picked_launch_arguments(const PickedLaunch *picked, Arena *arena);

/* Explains the names that both an array and a parameter have; or NULL. */
const char *picked_launch_names_note(const PickedLaunch *picked);

/* These two are for a launch that is not in place. The prompt's names do not count. */
gboolean picked_launch_has_array(const PickedLaunch *picked, const char *name);
gboolean picked_launch_has_reference(const PickedLaunch *picked);

/* These two carry the reference over to a new PickedLaunch of the same launch. Neither is in place.
 * The second takes `reference`, and compares the launch with it silently. */
Reference *picked_launch_take_reference(PickedLaunch *picked);
gboolean picked_launch_restore_reference(Workspace *workspace, PickedLaunch *picked,
                                         Reference *reference, GError **error);

/* Runs the launch that is in place again, and reports how it compares with its reference, if it has
 * one. */
gboolean compare_picked_launch(Workspace *workspace, GError **error);

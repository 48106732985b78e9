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

/* Between these two, it is the last launch and the next one, the names are its own, and there is no
 * reference. */
gboolean picked_launch_enter(Workspace *workspace, PickedLaunch *picked, GError **error);
void picked_launch_leave(Workspace *workspace, PickedLaunch *picked);

/* PickedArgument, with its strings in `arena`. */
GArray *picked_launch_arguments(const PickedLaunch *picked, Arena *arena);

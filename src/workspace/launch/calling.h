/* Runs a `call`, and gathers its launches as those of one group. */
#pragma once

#include "workspace/code/prepared-call.h"

/* Runs the reference and the call. `members` gets a PreparedLaunch for each launch, which lists
 * only the prompt's arrays. `*history` gets their history, or NULL if it ran only on a GPU. It must
 * outlive the members. After an error the arrays are as they were. */
LaunchEvent *launch_call(PreparedCall *prepared, const LaunchOptions *options, GPtrArray *members,
                         History **history, GError **error);

/* Runs the call on the simulator only for its history, and leaves the arrays as they were. */
History *record_call(Workspace *workspace, const LaunchSyntax *syntax, GError **error);

/* The handler of a `call` that names no function. Any other is a launch statement. */
COMMAND(call);

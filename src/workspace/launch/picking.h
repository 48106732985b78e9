/* `launches` and `pick`. A picked launch takes the place of the last launch only while a command
 * looks at it, so all other statements see the workspace as it was. */
#pragma once

#include "exec/history.h"
#include "workspace/core/handler.h"

Picking *picking_new(void);
void picking_free(Picking *picking);

/* The last launch has changed, so `launches` is now about that. `history` is that of a call, or
 * NULL. */
void list_last_launch(Workspace *workspace, History *history);

/* The same for a whole program that has run. `history` is NULL if it ran only on a GPU. */
void list_program(Workspace *workspace, const char *file, History *history);

/* The history of the program that `launches` is about, while no launch has taken its place; or
 * NULL.
 */
History *listed_program(const Workspace *workspace);

/* Says which launch a finding has picked, if there were several. */
void announce_finding_pick(const Workspace *workspace);

/* Picks and shows the launch that has the first finding, or else the last one, if there is any. */
gboolean pick_likeliest(Workspace *workspace, GError **error);

/* Runs a command, with the picked launch in place if the command looks at a launch. */
gboolean run_with_pick(Workspace *workspace, const Command *command, const Invocation *call,
                       GError **error);

COMMAND(launches);
COMMAND(pick);

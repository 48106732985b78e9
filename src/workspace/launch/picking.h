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

/* The same for a program that could not be built or started. */
void list_failed_program(Workspace *workspace, const char *file);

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

typedef struct {
    guint number;             /* 0 if the running command is not about a picked launch */
    gboolean was_asked_for;   /* by `pick`, and not by a finding */
    History *history;         /* NULL for a member of a group */
    const LaunchEvent *whole; /* the call or group that it is part of; NULL in a program */
} PickInPlace;

PickInPlace pick_in_place(const Workspace *workspace);

/* The rest of the running command sees the workspace as it is without the pick. */
void leave_pick(Workspace *workspace);

/* The same, and the command may then replay the history. The launch stays picked, and runs again
 * when it is next needed. */
void release_pick(Workspace *workspace);

/* Runs `expect`, `reference` or `ignore`, with the picked launch in place if the statement names
 * that launch's arrays and not the prompt's. */
gboolean run_comparison(Workspace *workspace, const Command *command, const Invocation *call,
                        GError **error);

COMMAND(launches);
COMMAND(pick);

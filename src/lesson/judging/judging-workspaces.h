/* The workspaces that judging and verifying use. There is always one on the simulator, which finds
 * mistakes that a GPU does not report, and which tries every launch before a GPU gets it. */
#pragma once

#include "workspace/workspace.h"

typedef struct {
    Workspace *simulator;
    Workspace *gpu;               /* NULL unless the device is a GPU */
    Device *own_device;           /* under `simulator`, when there is a GPU too */
    guint64 seed;                 /* of rand() in an exercise */
    GHashTable *solution_figures; /* "FILE:LINE" of a case -> the SpeedFigures of the solution */
} JudgingWorkspaces;

/* Borrows `workspace`, which runs on `device`, as one of the two. `threads` are the simulator's. */
JudgingWorkspaces *workspaces_new(Device *device, Workspace *workspace, guint threads,
                                  GError **error);
void workspaces_free(JudgingWorkspaces *workspaces);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(JudgingWorkspaces, workspaces_free)

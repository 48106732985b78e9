/* `timeline`: the estimated times of all the kernels and copies of a program or a call. */
#pragma once

#include "workspace/core/handler.h"

/* Runs the current program or the last call again, on the simulator, and changes nothing. */
gboolean show_timeline(Workspace *workspace, gboolean shows_lanes, GError **error);
COMMAND(timeline);

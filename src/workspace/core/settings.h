/* The settings that `set` changes. */
#pragma once

#include "estimate/model.h"
#include "workspace/core/handler.h"

Settings *settings_new(void);
void settings_free(Settings *settings);

/* The checks, schedule, budget and time limit that the user has chosen. */
LaunchOptions settings_launch_options(const Workspace *workspace);

/* Whether kernels have opted in to more shared memory than the usual limit. */
gboolean settings_large_shared(const Workspace *workspace);

/* For a kernel with no __cluster_dims__; all zero for none. */
Dim3 settings_cluster(const Workspace *workspace);

/* The GPU that estimates are for. The settings own it. */
const GpuModel *settings_model(Workspace *workspace, GError **error);

/* Whether the user has set a tolerance. */
gboolean settings_has_tolerance(const Workspace *workspace);

/* Only if settings_has_tolerance(). */
Tolerance settings_tolerance(const Workspace *workspace);
COMMAND(set);

/* Runs a launch or a group of launches, and repeats it. */
#pragma once

#include "workspace/core/handler.h"

gboolean run_launches(Workspace *workspace, const Invocation *call, GError **error);

/* Undoes the last launch and runs it again, with `options`. It emits nothing. After an error, the
 * arrays and the last launch are as they were. */
gboolean relaunch(Workspace *workspace, const LaunchOptions *options, GError **error);

/* Launches `text`, which is a launch or a group. It emits nothing. */
gboolean launch_silently(Workspace *workspace, const char *text, Place place,
                         const LaunchOptions *options, GError **error);

/* Makes `text` what `run` launches, and does not run it. */
gboolean choose_launches(Workspace *workspace, const char *text, Place place, GError **error);

/* Emits the launch and its warnings. */
void report_launch(const Workspace *workspace, const LaunchEvent *event);

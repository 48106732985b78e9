/* What the commands about speed share. */
#pragma once

#include "workspace/code/recorded-launch.h"
#include "workspace/core/handler.h"

/* trial.c */

/* Launches that are run only to be measured. After trial_clear, every array and the last launch are
 * as they were. */
typedef struct {
    Workspace *workspace;
    GPtrArray *launches; /* LaunchSyntax */
    Overrides overrides;
    GPtrArray *results;       /* LaunchResult, of the launches made and not yet undone */
    const LaunchResult *last; /* the learner's last result, which is rewound during the trial */
    const char *current;

    /* For a `call` or a whole program; otherwise NULL. Each launch is then prepared with the memory
     * that it had, whether or not the trial has made those before it. */
    HistoryCursor *cursor;

    /* May be NULL. It changes the sizes of each launch that is prepared. */
    gboolean (*adjust)(Launch *launch, gconstpointer data, GError **error);
    gconstpointer adjust_data;
} Trial;

/* `text` is a launch or a group; if it is empty, the trial is of what `run` would launch. */
gboolean trial_begin(Trial *trial, Workspace *workspace, const char *text, Place place,
                     GError **error);

/* The same, but a `call` stays the trial's only launch, and does not run. */
gboolean trial_choose(Trial *trial, Workspace *workspace, const char *text, Place place,
                      GError **error);
void trial_clear(Trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)

/* The trial's launch of that index, with its names looked up in the arrays as they are now. */
PreparedLaunch *trial_prepare(const Trial *trial, guint index, GError **error);

/* The trial owns the result. */
const LaunchResult *trial_launch(Trial *trial, const PreparedLaunch *prepared,
                                 const LaunchOptions *options, GError **error);
void trial_undo(const Trial *trial);

/* "out-of-bounds read at add.cu:4", or NULL for a result with no finding. The caller frees it. */
char *describe_first_finding(const Workspace *workspace, const LaunchResult *result);

/* sweep-chart.c */

enum { MOST_SWEEP_VALUES = 64 };

void chart_sweep(Workspace *workspace, const SweepEvent *sweep);

/* time-call.c: times and reports the `call` that trial_choose has found. */
gboolean time_call(Trial *trial, GError **error);

void workspace_add_speed_commands(Workspace *workspace);
COMMAND(profile);
COMMAND(roofline);
COMMAND(occupancy);
COMMAND(estimate);
COMMAND(time);
COMMAND(sweep);
COMMAND(ptx);

/* The stepper does not keep a launch suspended. Each command replays the launch up to the cursor,
 * continues to its goal, and reads the state there. So stepping back costs no more than stepping
 * forward. */
#pragma once

#include "probe/paused-warp.h"

typedef struct {
    guint member;
    guint64 block;
    guint64 tick; /* the number of instructions and barriers that the block has run */
    guint warp;
    int lane; /* -1 when the whole warp is in focus */
    StopReason reason;
    const Finding *finding; /* STOP_FINDING: one of the findings in the launch's result */
} Cursor;

typedef enum {
    GOAL_STAY,
    GOAL_STEP,   /* the next line of the focused warp or lane, or of any warp once that has ended */
    GOAL_NEXT,   /* the same, but without stopping inside called functions */
    GOAL_UNTIL,  /* as GOAL_NEXT, but only at `line`; or without that, only at a later line */
    GOAL_FINISH, /* the first line after the current function has returned */
    GOAL_BARRIER, /* the block's next barrier */
    GOAL_CONTINUE,
} Goal;

/* What one command asks the stepper to do. The stepper also stops early at any finding. */
typedef struct StepRequest StepRequest;
struct StepRequest {
    Goal goal;

    /* `lanes` are about to start the line. Returns those that a breakpoint stops. May be NULL. */
    guint32 (*breaks)(StepRequest *request, PausedWarp *paused, Place place, guint32 lanes);

    /* Called when the stepper stops, with the cursor at that position. */
    void (*arrive)(StepRequest *request, PausedWarp *paused, const Cursor *cursor);

    int line; /* GOAL_UNTIL; may be 0 */
};

/* Moves the cursor. If the launch ends before the goal, the cursor's reason is STOP_END and
 * `arrive` is not called. */
gboolean stepping_run(const InspectedLaunch *inspected, Cursor *cursor, StepRequest *request,
                      GError **error);

/* The first line from `line` on at which a warp can stop; 0 when there is none. If `name` is not
 * NULL, the line must be in a function or a file of that name. */
gboolean stepping_find_line(const InspectedLaunch *inspected, const char *name, int line,
                            int *found, GError **error);

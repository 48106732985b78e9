/* The program's side of timing: how often a launch is run again, and what the times come to. */
#pragma once

#include "base/channel.h"
#include "base/timing.h"

/* For a worker that has just sent the changes of a timed launch. A lap may take `patience`
 * seconds. After an error the worker is of no more use. */
gboolean laps_take(Channel *channel, double patience, Timing *timing, GError **error);

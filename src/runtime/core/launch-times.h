/* Estimates the launches of a program, and reuses the estimates of equal ones. */
#pragma once

#include "estimate/model.h"
#include "runtime/core/registry.h"

typedef struct LaunchTimes LaunchTimes;
LaunchTimes *launch_times_new(void);

typedef struct {
    double seconds;
    double share; /* of the GPU that it takes, from 0 to 1 */
    Bound bound;
} LaunchTime;

/* The launch is about to run. FALSE if it has no estimate, as when it has a mistake, or waits for
 * blocks that a sample leaves out. Memory is left as it was. */
gboolean launch_times_find(LaunchTimes *times, const Kernel *kernel, const Launch *launch,
                           const GpuModel *model, LaunchTime *time);

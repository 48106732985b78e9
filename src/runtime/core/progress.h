/* Tells cudalearn how a long run is going. */
#pragma once

#include "runtime/core/queue.h"
#include "runtime/core/registry.h"

/* Call them around each stretch of time in which the simulator works on a launch. */
void progress_begin(const Work *work, const Kernel *kernel, const Launch *launch);
void progress_end(void);

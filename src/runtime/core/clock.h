/* The time that a GPU would show, which events measure. It depends only on the program and on the
 * GPU's model. Host code takes none of it: the host's clock moves only when queued work has run.
 * All times are seconds since the program's start. */
#pragma once

#include "runtime/core/operation.h"
#include "runtime/core/registry.h"

Clock *clock_new(const RuntimeSettings *settings);

double clock_now(Runtime *runtime);

/* Work has ended at this time, so whatever the host issues next comes later. */
void clock_reach(Runtime *runtime, double time);

/* The program has recorded an event that keeps a time. Nothing before that needs an estimate. */
void clock_note_timed_event(Runtime *runtime);

/* The program asks for the time between two events. Tells the user what kind of time that is. */
void clock_note_reading(Runtime *runtime);

/* The `run` of a piece of work calls one of these. It moves the work's `start` to when the GPU has
 * room for it, and sets its `end`. The first must be called before the launch has changed memory;
 * `reached` has each Allocation that its arguments lead to. A memset has no `from`. */
void clock_time_launch(Work *work, const Kernel *kernel, const Launch *launch,
                       const GPtrArray *reached);
void clock_time_transfer(Work *work, const Span *to, const Span *from);
void clock_time_operation(Operation *operation, double bytes);

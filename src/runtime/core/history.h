/* Sends the program's history (runtime/history-entry.h), if the experiment asks for it. Otherwise
 * these functions do nothing. */
#pragma once

#include "runtime/core/queue.h"
#include "runtime/core/registry.h"

HistorySender *history_sender_new(const RuntimeSettings *settings);

/* Something other than a kernel has written `to`. `from` is what it copied, or NULL. */
void history_note_write(const Span *to, const Span *from);

/* The launch is about to run. `reached` has each Allocation that its arguments lead to. Returns the
 * launch's number, from 1. */
guint history_begin_launch(const Work *work, const Kernel *kernel, const Launch *launch,
                           DeviceLimits limits, const GPtrArray *reached);

void history_end_launch(const Work *work, guint number, const LaunchResult *result);

/* How many launches, copies and memsets have written the allocation, which is device memory. */
guint64 history_count_writes(Allocation *allocation);

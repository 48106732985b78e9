/* Protects the host's view of mapped memory while queued work may use it, so that a touch shows. */
#pragma once

#include "runtime/span.h"

/* Guards against the host's writes, and if the span is written, against its reads too. */
void guard_raise(const Span *span);
void guards_drop_all(void);

typedef enum { FAULT_NOT_GUARDED, FAULT_MAY_READ, FAULT_WRITES } GuardFault;

/* For a fault at `offset`: lets the page go one step more open. A write to a closed page therefore
 * faults twice. */
GuardFault guard_yield(Allocation *allocation, gsize offset);

/* Closes the pages that this thread has opened with guard_yield since it last called either. */
void guards_restore(void);
void guards_leave_open(void);

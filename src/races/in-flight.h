/* Checks accesses against the bulk copies and wgmmas that may still be using the same memory.
 *
 * Such operations finish in the steps of a timeline: the phases of an mbarrier, the bulk groups of
 * a thread, or the wgmma groups of a warpgroup. A thread that waits learns a Fact about the
 * timeline, and barriers pass that on like any other. An access is safe if its thread knows that
 * the step of each operation on those bytes is over. */
#pragma once

#include "observe/report.h"
#include "races/ordering.h"

/* One worker's. */
typedef struct InFlight InFlight;

InFlight *in_flight_new(const Run *run, Report *report, atomic_bool *needs_history);
void in_flight_free(InFlight *checker);

/* `ordering` is the block's, and must last until it finishes. */
void in_flight_start_block(InFlight *checker, Block *block, Ordering *ordering);
void in_flight_finish_block(InFlight *checker, Block *block);

/* An ordinary access. */
void in_flight_access(InFlight *checker, Warp *warp, const Access *access);

/* Checks one side of a transfer, and remembers it. `check_ordinary` is called for the parts of it
 * that must also be compared with earlier ordinary accesses. */
typedef void (*OrdinaryCheck)(void *data, Warp *warp, const Access *access);
void in_flight_transfer(InFlight *checker, Warp *warp, const Transfer *transfer, gboolean is_target,
                        OrdinaryCheck check_ordinary, void *data);

void in_flight_proxy_fence(InFlight *checker, const Warp *warp);

/* The observer's events of these names. */
void in_flight_group(InFlight *checker, const Warp *warp, const Op *op);
void in_flight_phase_ended(InFlight *checker, const void *barrier);
void in_flight_phase_seen(InFlight *checker, const Warp *warp, guint32 lanes, const void *barrier);

/* What a thread knows once it has waited for the barrier's current phase. */
Fact in_flight_phase_fact(InFlight *checker, const void *barrier);

/* The observers of a launch. Each constructor makes the observer for one worker. */
#pragma once

#include "observe/report.h"

/* Reports the simulator's faults. Without `checks`, only those that a GPU might not
 * survive. */
Observer *fault_observer_new(Report *report, gboolean checks);

/* Reports undefined values when they have an effect: values from memory or variables that nothing
 * wrote, and values shuffled from a lane that took no part. It also updates each array's
 * `defined`. */
Observer *undefined_observer_new(Report *report);

/* Fills in the finding of a FAULT_SUBSCRIPT. */
void describe_subscript(const Warp *warp, const Fault *fault, Finding *finding);

/* Gives a worker an observer of extern __shared__ arrays, if the kernel has several. */
void add_alias_observer(Run *run, guint worker, Report *report);

/* Gives a worker an observer of the registers of wgmma, if the kernel has that instruction. */
void add_accumulator_observer(Run *run, guint worker, Report *report);

/* Adds its counts to `counts`, which has COUNTER_COUNT of them for each instruction. */
Observer *profile_observer_new(guint64 *counts);

/* Sums the counts of each worker by line. */
Profile *profile_from_counts(const KernelCode *code, const GPtrArray *counts);

/* An observer's own data for one of its worker's resident blocks. It is zeroed when first used. */
static inline void *block_notes(GPtrArray *notes, const Block *block, gsize size)
{
    while (UNLIKELY(notes->len <= block->slot))
        g_ptr_array_add(notes, g_malloc0(size));
    return notes->pdata[block->slot];
}

/* The floating-point operations of one step of a warp. A multiply-add counts as two. */
guint64 count_flops(const Warp *warp, const Op *op);

/* Skips a launch that can only do what an earlier one did, as in a benchmark's loop: it has the
 * same kernel, sizes and arguments, and all the memory that it may read holds the same bytes. The
 * earlier launch's writes, output and findings are then made again. The simulator's clocks count
 * instructions, so they are no exception. A kernel that uses the heap is never skipped. An argument
 * also counts as the same if it points to the next allocation of a lineage (lineage.h), and the
 * kernel cannot see the address. */
#pragma once

#include "runtime/core/footprint.h"
#include "runtime/core/registry.h"

Repeats *repeats_new(void);

/* What decides a launch's result, apart from memory. */
GBytes *repeat_key(const Kernel *kernel, const Launch *launch, DeviceLimits limits);

/* If the launch is such a repeat, this does its work, fills in the footprint and gives the result.
 * Otherwise it gives NULL, and tells the footprint what to find out for the next time. */
LaunchResult *repeats_skip(Footprint *footprint, GBytes *key);

/* Every launch that was not skipped must come here, with the result as the simulator gave it. */
void repeats_note_launch(const Footprint *footprint, GBytes *key, const LaunchResult *result);

/* Something has changed that kernels can see, but that is not in an allocation. */
void repeats_forget(Runtime *runtime);

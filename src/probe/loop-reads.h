/* Summarises the inputs that a loop read, which are too many to list. */
#pragma once

#include "probe/slice.h"

/* Sets the `loops` of the cause that `slice` belongs to. */
void summarise_loops(const InspectedLaunch *inspected, const Recording *recording,
                     const Slice *slice, guint lane, Cause *cause, Arena *arena);

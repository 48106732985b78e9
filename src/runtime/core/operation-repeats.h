/* Recognises an operation that can only do what a recent one did, as in a benchmark's loop: it has
 * the same arguments, and none of the allocations that the earlier one used has changed since. */
#pragma once

#include "runtime/core/allocation.h"

gboolean operation_repeats_find(Runtime *runtime, GBytes *key);

/* For an operation that has just run, and that read none of the allocations that it wrote. The
 * allocations are the keys of the table. */
void operation_repeats_add(Runtime *runtime, GBytes *key, GHashTable *allocations);

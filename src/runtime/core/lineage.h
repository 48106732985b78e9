/* A loop may allocate and free the same array in each iteration. A GPU would give it the same
 * address each time. The simulator gives it a new one, to find a use after free. So device memory
 * that one line allocates with one size, each time after the last has been freed, shares a Lineage.
 */
#pragma once

#include "runtime/core/allocation.h"

struct Lineage {
    guint64 first_address;
    Allocation *live; /* NULL between two of them */
    GTree *vacant;    /* private */
};

Lineages *lineages_new(void);

void lineage_enter(Runtime *runtime, Allocation *allocation);

/* For any allocation that is released. */
void lineage_leave(Allocation *allocation);

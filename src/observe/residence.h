/* The memory that a module keeps on the simulator from launch to launch, beside the learner's
 * arrays: the variables that the workspace does not hold, and the heap. */
#pragma once

#include "sim/run.h"

typedef struct Residence Residence;

Residence *residence_new(void);
void residence_free(Residence *residence);

/* The variable that the PTX calls `name`, which is given its initial value when first asked for. */
Array *residence_variable(Residence *residence, PtxModule *module, const char *name,
                          GError **error);

/* Makes the launch's arrays, the variables that the program names and the heap reachable. */
gboolean residence_furnish(Residence *residence, Run *run, GError **error);

/* Keeps what a finished run has left on the heap, and gives the means to undo that. */
HiddenChanges residence_keep_heap(Residence *residence, const Run *run);

/* Lets a small launch on a large array cost only what it touches: the array's old values are saved
 * as they are overwritten, and not all at the start. */
#pragma once

#include "sim/run.h"

/* Whether the array is far larger than what the launch's threads are likely to write. */
gboolean undo_logging_is_cheaper(const Launch *launch, const Array *array);

/* Watches the arrays whose Change has an undo log. Call it before any other observer is added,
 * because those change the arrays' `defined`. */
void undo_logging_begin(Run *run, const LaunchResult *result);

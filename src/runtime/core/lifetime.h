/* The start, the reset and the end of a Runtime. */
#pragma once

#include "runtime/core/call.h"

/* Takes the strings of `settings`. It is never freed: the program's threads may use it to the end.
 */
Runtime *runtime_new(const RuntimeSettings *settings);

/* Waits for all work, and frees the current device's memory, streams and events. */
void runtime_reset(Call *call);

/* The program ends with this exit status. If that is not 0, or a device has failed, leaks are not
 * reported. */
void runtime_finish(Runtime *runtime, int status);

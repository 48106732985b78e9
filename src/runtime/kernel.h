/* A launch as a stream's work: what it can reach, running it, and its findings in the host's terms.
 */
#pragma once

#include "runtime/queue.h"
#include "runtime/registry.h"

/* `launch` has its sizes, which the device accepts. The arguments are copied now. */
Work *kernel_work_new(Call *call, Stream *stream, const Kernel *kernel, Launch launch,
                      void *const *arguments);

/* A launch as a stream's work: what it can reach, running it, and its findings in the host's terms.
 */
#pragma once

#include "runtime/core/queue.h"
#include "runtime/core/registry.h"

/* The device must accept `launch`, which has neither arguments nor arrays yet. */
Work *kernel_work_new(Call *call, Stream *stream, const Kernel *kernel, Launch launch,
                      void *const *arguments);

typedef struct {
    const Kernel *kernel;
    const Launch *launch;
    void **arguments; /* they point into the work's own copy */
} KernelCall;

/* All NULL unless the work is a launch of one of the program's kernels. */
KernelCall kernel_call_of_work(const Work *work);

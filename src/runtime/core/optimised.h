/* The code that a GPU would run, which says how many registers a kernel has. cudalearn builds it
 * when it is first asked for. */
#pragma once

#include "runtime/core/registry.h"

/* The OptimisedBuildFinder of a ProgramModule. A library's kernels are trusted and get none, unless
 * their time is needed, so
 * that a program that uses Thrust is not compiled twice. */
const Build *optimised_build_find(void *data, const KernelSignature *kernel, BuildKind kind);

/* Finds the arguments whose value a kernel cannot see, because it only reaches memory through them.
 * It would do just the same with another array of the same size and contents. */
#pragma once

#include "ptx/code.h"

/* A bit for each of the first 8-byte words of the arguments that is such a pointer, or is not used.
 * There is none if the kernel may also follow a pointer that it finds in memory. */
guint64 code_find_plain_pointers(const KernelCode *code);

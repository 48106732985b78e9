/* The part of a .cu file that one host function needs, for the host's own C++ compiler.
 *
 * Kernels, device functions, `main` and whatever else the function does not use are replaced by
 * spaces. So the rest of the file may launch kernels, or need libraries that are not installed. */
#pragma once

#include "compile/unit.h"

/* The unit's text, with its headers pasted in, and with what the words of `call` need. */
char *host_slice(const Unit *unit, const char *call);

/* The named numbers of CUDA source: `#define TILE 16` and `constexpr int TILE = 16`. */
#pragma once

#include "lang/scanner.h"
#include "lang/scope.h"

/* If such a definition stands at `scanner`, gives its name, which the caller frees, and its value.
 * The value may use the names of `scope`. */
char *constant_read(const Scope *scope, Scanner scanner, Scalar *value);

/* Those outside any braces in `source`, and those of the -D `flags` (NULL-terminated; may be NULL),
 * which come first. A source that defines a name twice gives none, since an #if may choose. */
Scope *constants_of_source(const char *source, const char *const *flags);

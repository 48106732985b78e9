/* "Did you mean". */
#pragma once

#include <glib.h>

/* "; did you mean `block`?" for the one of `names` (strings) that is nearest to `word`, or "" when
 * none is near. The caller frees it. */
char *suggest(const char *word, const GPtrArray *names);

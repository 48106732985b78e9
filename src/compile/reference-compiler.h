/* Compiles the text of a host reference into a shared object, and caches that. */
#pragma once

#include "compile/unit.h"

/* `text` is the unit's, perhaps with a wrapper. A compile error is ERROR_INPUT. */
GBytes *reference_compile(const Unit *unit, const char *text, gboolean is_cpp, GError **error);

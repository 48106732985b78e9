/* Finds the functions that a text defines, from its tokens alone. */
#pragma once

#include <glib.h>

typedef enum { CXX_HOST_FUNCTION = 1, CXX_KERNEL, CXX_DEVICE_FUNCTION } CxxFunctionKind;

/* Maps the name of each (a string that the table takes, with no class or namespace) to its kind.
 * Where one name has several kinds, a host function counts. */
void cxx_list_functions(const char *text, GHashTable *functions);

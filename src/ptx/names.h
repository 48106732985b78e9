/* A symbol's name as the learner wrote it. */
#pragma once

#include <glib.h>

/* "Device::scale<float>": without return type, parameters, or the namespaces that the compiler
 * made up. A variable inside a function has its own name alone. The caller frees it. */
char *source_name(const char *symbol);

/* The function in which a static or __shared__ variable is declared; otherwise NULL. */
char *source_function_of(const char *symbol);

/* With -rdc=true, a static symbol starts with __nv_static_, a length, and a mark of that length,
 * which differs between builds. Returns the rest. */
const char *symbol_without_file_mark(const char *symbol);

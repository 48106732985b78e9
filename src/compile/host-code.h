/* Checks that a file's host code, such as its `main`, compiles. The builds of build.h leave that
 * code out. */
#pragma once

#include <glib.h>

/* Compiles the whole .cu file at `path` with nvcc, if the file has host code and the toolkit has
 * nvcc. A PyTorch extension is not checked. A compile error is ERROR_INPUT at the learner's line.
 */
gboolean host_code_check(const char *path, GError **error);

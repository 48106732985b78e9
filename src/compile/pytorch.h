/* The .cu file of a PyTorch extension. Its kernels are compiled with headers/pytorch.h in place of
 * PyTorch's own headers, and its host code is left out like any other. */
#pragma once

#include "compile/unit.h"

/* Whether the header belongs to PyTorch, pybind11 or Python. */
gboolean pytorch_owns_header(const char *name);

/* Whether it is one of the large headers that only host code needs, such as torch/extension.h. */
gboolean pytorch_header_is_for_host(const char *name);

/* Whether the unit includes such a header, or uses PyTorch's names. A source for `load_inline` has
 * no #include, because that function adds them. */
gboolean pytorch_is_used(const Unit *unit);

/* Whether `text` has a name such as at::Half, in a namespace that it does not define itself. */
gboolean pytorch_is_named(const char *text);

/* Whether the declaration names a part of PyTorch that the replacement lacks, as `Tensor` is. */
gboolean pytorch_is_needed(const char *declaration);

/* The macros that enable the optional parts of the replacement which the unit's includes ask for.
 */
GStrv pytorch_optional_parts(const Unit *unit);

/* The path of the replacement. The caller frees it. */
char *pytorch_replacement_header(void);

/* The types that a declaration can name: CUDA's vector types, and those of the loaded files. */
#pragma once

#include "base/arena.h"
#include "base/ctype.h"
#include "workspace/core/handler.h"

/* A struct or a number; NULL when there is none of that name. It lasts until `arena` is cleared or
 * a file is compiled. */
const CType *find_named_type(Workspace *workspace, const char *name, Arena *arena);

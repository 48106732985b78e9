/* file("x.npy") as the value of an array. */
#pragma once

#include "workspace/core/handler.h"

/* A new array like `form`, with the values of the file that `call` names. Where a size of `form` is
 * 0, it is the file's. The same goes for the whole shape if its rank is 0, and for its type if that
 * is TYPE_OF_FILE. */
Array *array_from_file(Workspace *workspace, const Array *form, const Expr *call,
                       const char *folder, GError **error);

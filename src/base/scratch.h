/* A temporary folder, as its path. */
#pragma once

#include <glib.h>

typedef char Scratch;

/* Failure is ERROR_UNSUPPORTED. */
Scratch *scratch_new(GError **error);

/* Removes the folder and all that is in it. */
void scratch_free(Scratch *scratch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_free)

#include "compile/scratch.h"

#include <glib/gstdio.h>

#include "base/error.h"

Scratch *scratch_new(GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *folder = g_dir_make_tmp("cudalearn-XXXXXX", &cause);
    if (folder == NULL) {
        fail(error, ERROR_UNSUPPORTED, "cannot make a temporary folder: %s", cause->message);
        return NULL;
    }
    return g_canonicalize_filename(folder, NULL);
}

void scratch_free(Scratch *scratch)
{
    g_autoptr(GDir) listing = g_dir_open(scratch, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(scratch, name, NULL);
        g_unlink(path);
    }
    g_rmdir(scratch);
    g_free(scratch);
}

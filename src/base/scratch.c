#include "base/scratch.h"

#include <ftw.h>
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

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *position G_GNUC_UNUSED)
{
    g_remove(path);
    return 0;
}

void scratch_free(Scratch *scratch)
{
    enum { OPEN_FOLDERS = 16 };
    nftw(scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    g_free(scratch);
}

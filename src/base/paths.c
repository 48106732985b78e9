#include "base/paths.h"

#include <string.h>

#include <glib.h>

/* The unit tests are built this many folders below the top. */
enum { DEEPEST_PROGRAM = 2 };

typedef struct {
    char *data, *helpers;
} Folders;

/* configure leaves the path of the source tree at the top of the build folder. */
static gboolean find_build_folder(const char *start, Folders *folders)
{
    g_autofree char *folder = g_strdup(start);
    for (int depth = 0; depth <= DEEPEST_PROGRAM; depth++) {
        g_autofree char *marker = g_build_filename(folder, "source-folder", NULL);
        g_autofree char *source = NULL;
        if (g_file_get_contents(marker, &source, NULL, NULL)) {
            folders->data = g_canonicalize_filename(source, folder);
            folders->helpers = g_steal_pointer(&folder);
            return TRUE;
        }
        g_autofree char *child = folder;
        folder = g_path_get_dirname(child);
    }
    return FALSE;
}

static gpointer find_folders(gpointer unused G_GNUC_UNUSED)
{
    static Folders folders;
    g_autofree char *link = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *executable = g_canonicalize_filename(link != NULL ? link : "cudalearn", NULL);
    g_autofree char *bindir = g_path_get_dirname(executable);
    if (!find_build_folder(bindir, &folders)) {
        folders.data = g_canonicalize_filename(DATA_FROM_BINDIR, bindir);
        folders.helpers = g_canonicalize_filename(HELPERS_FROM_BINDIR, bindir);
    }
    return &folders;
}

static const Folders *own_folders(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, find_folders, NULL);
}

char *paths_data(const char *relative)
{
    return g_build_filename(own_folders()->data, relative, NULL);
}

char *paths_helper(const char *name)
{
    return g_build_filename(own_folders()->helpers, name, NULL);
}

char *paths_abbreviate(const char *given)
{
    g_autofree char *path =
        g_path_is_absolute(given) ? g_canonicalize_filename(given, NULL) : g_strdup(given);
    const char *home = g_get_home_dir();
    if (g_str_has_prefix(path, home) && path[strlen(home)] == '/')
        return g_strconcat("~", path + strlen(home), NULL);
    return g_steal_pointer(&path);
}

gboolean path_is_within(const char *path, const char *folder)
{
    gsize length = strlen(folder);
    return strncmp(path, folder, length) == 0 &&
           (path[length] == '\0' || path[length] == '/' || g_str_equal(folder, "/"));
}

gboolean path_has_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    return dot != NULL && g_ascii_strcasecmp(dot, ending) == 0;
}

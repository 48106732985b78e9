/* The order of the search is that of build-aux/find-cuda. */
#include "compile/toolkit.h"

#include <glob.h>
#include <stdlib.h>

#include "base/error.h"
#include "config.h"

#define NVRTC_LIBRARY "libnvrtc.so." CUDA_MAJOR

/* The first file that `pattern` matches under `root`. */
static char *find_under(const char *root, const char *pattern)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    for (const char *c = root; *c != '\0'; c++)
        g_string_append_printf(whole, *c == '/' ? "%c" : "\\%c", *c);
    g_string_append_printf(whole, "/%s", pattern);
    glob_t matches;
    if (glob(whole->str, GLOB_BRACE, NULL, &matches) != 0)
        return NULL;
    char *path = g_strdup(matches.gl_pathv[0]);
    globfree(&matches);
    return path;
}

static Toolkit *look_in(const char *folder)
{
    if (folder == NULL || folder[0] == '\0')
        return NULL;
    g_autofree char *root = g_canonicalize_filename(folder, NULL);
    g_autofree char *header = find_under(root, "{include,targets/*/include}/cuda.h");
    g_autofree char *nvrtc =
        find_under(root, "{lib64,lib,targets/*/lib,lib/*-linux-gnu}/" NVRTC_LIBRARY);
    if (header == NULL || nvrtc == NULL)
        return NULL;
    Toolkit *toolkit = g_new(Toolkit, 1);
    toolkit->include = g_path_get_dirname(header);
    toolkit->nvrtc = g_steal_pointer(&nvrtc);
    toolkit->nvcc = find_under(root, "bin/nvcc");
    toolkit->root = g_steal_pointer(&root);
    return toolkit;
}

static Toolkit *look_beside_nvcc(void)
{
    g_autofree char *nvcc = g_find_program_in_path("nvcc");
    g_autofree char *real = nvcc != NULL ? realpath(nvcc, NULL) : NULL;
    g_autofree char *root = real != NULL ? g_build_filename(real, "..", "..", NULL) : NULL;
    return look_in(root);
}

static gpointer search(gpointer unused G_GNUC_UNUSED)
{
    const char *named[] = {CUDA_ROOT, g_getenv("CUDA_HOME"), g_getenv("CUDA_PATH")};
    Toolkit *toolkit = NULL;
    for (gsize i = 0; toolkit == NULL && i < G_N_ELEMENTS(named); i++)
        toolkit = look_in(named[i]);
    if (toolkit == NULL)
        toolkit = look_beside_nvcc();

    g_autofree char *own = g_build_filename(g_get_user_data_dir(), "cudalearn", "cuda", NULL);
    const char *versioned = "/usr/local/cuda-" CUDA_MAJOR;
    const char *usual[] = {own,         "/usr/local/cuda",        versioned,
                           "/opt/cuda", g_getenv("CONDA_PREFIX"), "/usr"};
    for (gsize i = 0; toolkit == NULL && i < G_N_ELEMENTS(usual); i++)
        toolkit = look_in(usual[i]);
    return toolkit;
}

const Toolkit *toolkit_find(GError **error)
{
    static GOnce once = G_ONCE_INIT;
    const Toolkit *toolkit = g_once(&once, search, NULL);
    if (toolkit == NULL)
        fail(error, ERROR_UNSUPPORTED,
             "no CUDA Toolkit " CUDA_MAJOR " was found; set CUDA_HOME to its folder, or run "
             "./quickstart in cudalearn's source to get one");
    return toolkit;
}

int toolkit_major(void)
{
    return (int)g_ascii_strtoll(CUDA_MAJOR, NULL, 10);
}

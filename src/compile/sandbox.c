#include "compile/sandbox.h"

#include <glob.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/child.h"
#include "base/paths.h"
#include "base/words.h"
#include "compile/toolkit.h"
#include "compile/unit.h"

#define HELPER "cudalearn-confine"

enum { PROBE_SECONDS = 60, LANDLOCK_ASK_VERSION = 1 };

static gboolean is_covered(const GPtrArray *paths, const char *path)
{
    for (guint i = 0; i < paths->len; i++)
        if (path_is_within(path, paths->pdata[i]))
            return TRUE;
    return FALSE;
}

/* Adds the real path, and also the given path if that goes through links. */
static void add_path(GPtrArray *paths, const char *path)
{
    g_autofree char *real = path != NULL ? realpath(path, NULL) : NULL;
    if (real == NULL)
        return;
    g_autofree char *given = g_canonicalize_filename(path, NULL);
    if (!is_covered(paths, real))
        g_ptr_array_add(paths, g_steal_pointer(&real));
    if (!is_covered(paths, given))
        g_ptr_array_add(paths, g_steal_pointer(&given));
}

/* Adds only some subfolders of a prefix, because its share/ may hold the lessons with their
 * solutions. */
static void add_prefix(GPtrArray *paths, const char *prefix)
{
    g_autoptr(GDir) listing = g_dir_open(prefix, 0, NULL);
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename(prefix, name, NULL);
        if (g_regex_match_simple("^(bin|lib(32|64|exec)?|include|nvvm|targets|.*-linux-gnu)$", name,
                                 G_REGEX_RAW, 0))
            add_path(paths, path);
    }
}

static int add_loaded_library(struct dl_phdr_info *object, size_t size G_GNUC_UNUSED, void *paths)
{
    if (object->dlpi_name[0] == '/')
        add_path(paths, object->dlpi_name);
    return 0;
}

static gpointer list_system(gpointer unused G_GNUC_UNUSED)
{
    static const char *const helpers[] = {HELPER, "cudalearn-nvrtc", "libcudart.so"};
    GPtrArray *paths = g_ptr_array_new();
    add_prefix(paths, "/usr");
    add_prefix(paths, "/");
    add_path(paths, "/usr/local/include");
    add_path(paths, "/etc/alternatives");
    add_path(paths, "/etc/ld.so.cache");
    const Toolkit *toolkit = toolkit_find(NULL);
    if (toolkit != NULL)
        add_prefix(paths, toolkit->root);
    g_autofree char *gcc = g_find_program_in_path("gcc");
    g_autofree char *beside_gcc = gcc != NULL ? g_canonicalize_filename("../..", gcc) : NULL;
    if (beside_gcc != NULL)
        add_prefix(paths, beside_gcc);
    dl_iterate_phdr(add_loaded_library, paths);
    g_autofree char *headers = paths_data("headers");
    add_path(paths, headers);
    for (gsize i = 0; i < G_N_ELEMENTS(helpers); i++) {
        g_autofree char *helper = paths_helper(helpers[i]);
        add_path(paths, helper);
    }
    return paths;
}

static const GPtrArray *system_paths(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, list_system, NULL);
}

gboolean sandbox_always_shows(const char *path)
{
    return is_covered(system_paths(), path);
}

typedef enum { ACCESS_READ, ACCESS_WRITE, ACCESS_DEVICE } Access;

static void allow(GStrvBuilder *command, SandboxKind kind, Access access, const char *path)
{
    static const char *const binds[] = {"--ro-bind", "--bind", "--dev-bind"};
    if (kind == SANDBOX_BUBBLEWRAP)
        g_strv_builder_add(command, binds[access]);
    g_strv_builder_add(command, kind == SANDBOX_BUBBLEWRAP ? path
                                : access == ACCESS_READ    ? "--read"
                                                           : "--write");
    g_strv_builder_add(command, path);
}

static void allow_matches(GStrvBuilder *command, SandboxKind kind, Access access,
                          const char *pattern)
{
    glob_t matches;
    if (glob(pattern, GLOB_BRACE, NULL, &matches) != 0)
        return;
    for (gsize i = 0; i < matches.gl_pathc; i++)
        allow(command, kind, access, matches.gl_pathv[i]);
    globfree(&matches);
}

static void allow_all(GStrvBuilder *command, const Sandbox *sandbox)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < system_paths()->len; i++)
        g_ptr_array_add(paths, g_strdup(system_paths()->pdata[i]));
    for (guint u = 0; sandbox->units != NULL && u < sandbox->units->len; u++) {
        const GPtrArray *files = ((const Unit *)sandbox->units->pdata[u])->files;
        for (guint i = 0; i < files->len; i++)
            add_path(paths, ((const UnitFile *)files->pdata[i])->path);
    }
    for (guint i = 0; i < paths->len; i++)
        allow(command, sandbox->kind, ACCESS_READ, paths->pdata[i]);
    if (sandbox->scratch != NULL)
        allow(command, sandbox->kind, ACCESS_WRITE, sandbox->scratch);
    allow_matches(command, sandbox->kind, ACCESS_DEVICE, "/dev/{null,zero,random,urandom}");
    if (sandbox->kind == SANDBOX_LANDLOCK)
        allow(command, sandbox->kind, ACCESS_READ, "/proc/self");
    if (!sandbox->gpu)
        return;
    allow_matches(command, sandbox->kind, ACCESS_DEVICE, "/dev/{nvidia*,dxg}");
    allow_matches(command, sandbox->kind, ACCESS_READ,
                  sandbox->kind == SANDBOX_LANDLOCK ? "/{sys,proc}" : "/sys");
    /* For the same reason as in protect_proc. */
    if (sandbox->kind == SANDBOX_LANDLOCK)
        allow(command, sandbox->kind, ACCESS_WRITE, "/proc/self/task");
}

/* Makes /proc read-only. A GPU's driver does not start unless it can write the names of its own
 * threads, so for it the folders of the sandbox's own processes stay writable. */
static void protect_proc(GStrvBuilder *command, const Sandbox *sandbox)
{
    g_autoptr(GDir) listing = sandbox->gpu ? g_dir_open("/proc", 0, NULL) : NULL;
    if (listing == NULL)
        strv_builder_add_all(command, (const char *[]){"--remount-ro", "/proc", NULL});
    for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
        g_autofree char *path = g_build_filename("/proc", name, NULL);
        if (!g_ascii_isdigit(name[0]) && !g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            allow(command, SANDBOX_BUBBLEWRAP, ACCESS_READ, path);
    }
}

GStrv sandbox_command(const Sandbox *sandbox, const char *const *argv)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    if (sandbox->kind == SANDBOX_BUBBLEWRAP) {
        strv_builder_add_all(command, (const char *[]){"bwrap", "--unshare-all", "--new-session",
                                                       "--cap-drop", "ALL", "--proc", "/proc",
                                                       "--dir", sandbox->folder, NULL});
        protect_proc(command, sandbox);
        /* Only for a process that runs once: the "parent" is the starting thread, and a reused
         * compiler outlives that thread. */
        if (sandbox->alone)
            g_strv_builder_add(command, "--die-with-parent");
        allow_all(command, sandbox);
        strv_builder_add_all(
            command, (const char *[]){"--remount-ro", "/", "--chdir", sandbox->folder, NULL});
    }
    g_autofree char *helper = paths_helper(HELPER);
    g_strv_builder_add(command, helper);
    if (sandbox->kind == SANDBOX_LANDLOCK)
        allow_all(command, sandbox);
    if (sandbox->alone)
        g_strv_builder_add(command, "--alone");
    g_strv_builder_add(command, "--");
    strv_builder_add_all(command, argv);
    return g_strv_builder_end(command);
}

/* A path such as bin/../lib does not work where the sandbox shows lib but not bin. */
static GStrv resolve_library_path(GStrv environment)
{
    const char *given = g_environ_getenv(environment, "LD_LIBRARY_PATH");
    if (given == NULL)
        return environment;
    g_auto(GStrv) folders = g_strsplit(given, ":", -1);
    for (char **folder = folders; *folder != NULL; folder++) {
        char *real = realpath(*folder, NULL);
        if (real == NULL)
            continue;
        g_free(*folder);
        *folder = real;
    }
    g_autofree char *resolved = g_strjoinv(":", folders);
    return g_environ_setenv(environment, "LD_LIBRARY_PATH", resolved, TRUE);
}

GStrv sandbox_environment(GStrv environment)
{
    static const char *const kept[] = {"PATH=",         "LD_LIBRARY_PATH=",
                                       "LD_PRELOAD=",   "LANG=",
                                       "LC_",           "TMPDIR=",
                                       "CUDA_",         "NVCC_",
                                       "NVRTC_",        "CUDALEARN_RUNTIME=",
                                       "ASAN_OPTIONS=", "UBSAN_OPTIONS=",
                                       "TSAN_OPTIONS=", NULL};
    g_autoptr(GStrvBuilder) few = g_strv_builder_new();
    for (char **each = environment; *each != NULL; each++)
        if (starts_with_any(*each, kept))
            g_strv_builder_add(few, *each);
    /* On some systems gcc is ccache, whose folder the sandbox does not show. */
    g_strv_builder_add(few, "CCACHE_DISABLE=1");
    g_strfreev(environment);
    return resolve_library_path(g_strv_builder_end(few));
}

/* Runs bwrap once, because a container may have bwrap but forbid its namespaces or mounts. */
static gpointer try_bubblewrap(gpointer unused G_GNUC_UNUSED)
{
    g_auto(GStrv) argv = sandbox_command(&(Sandbox){.kind = SANDBOX_BUBBLEWRAP, .folder = "/"},
                                         (const char *[]){"/bin/true", NULL});
    g_autoptr(Child) child = child_start((const char *const *)argv, NULL, NULL, NULL);
    if (child == NULL)
        return NULL;
    g_autoptr(GString) log = g_string_new(NULL);
    channel_allow(&child->channel, PROBE_SECONDS);
    return GINT_TO_POINTER(child_wait(child, log, NULL) && child->status == 0);
}

gboolean sandbox_works(SandboxKind kind)
{
    static const char *const names[] = {"none", "landlock", "bubblewrap"};
    static GOnce bubblewrap = G_ONCE_INIT;
    const char *only = g_getenv("CUDALEARN_SANDBOX");
    if (kind == SANDBOX_NONE)
        return TRUE;
    for (SandboxKind other = 0; only != NULL && other < G_N_ELEMENTS(names); other++)
        if (other != kind && g_ascii_strcasecmp(only, names[other]) == 0)
            return FALSE;
    if (kind == SANDBOX_LANDLOCK)
        return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_ASK_VERSION) >= 1;
    return g_once(&bubblewrap, try_bubblewrap, NULL) != NULL;
}

static SandboxKind first_that_works(SandboxKind best, SandboxKind next)
{
    return sandbox_works(best) ? best : sandbox_works(next) ? next : SANDBOX_NONE;
}

SandboxKind sandbox_for_compilers(void)
{
    return first_that_works(SANDBOX_LANDLOCK, SANDBOX_BUBBLEWRAP);
}

SandboxKind sandbox_for_programs(void)
{
    return first_that_works(SANDBOX_BUBBLEWRAP, SANDBOX_LANDLOCK);
}

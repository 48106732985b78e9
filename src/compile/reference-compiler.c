#include "compile/reference-compiler.h"

#include "base/error.h"
#include "base/paths.h"
#include "base/words.h"
#include "compile/cache.h"
#include "compile/compiler.h"
#include "compile/diagnostics.h"
#include "compile/toolkit.h"

/* These options make arithmetic behave as in a kernel: char is signed, integers wrap, and only an
 * explicit fma is fused. Each call is linked to the file's own function, even if the C library has
 * one of that name. */
static const char *const common_options[] = {"-O2",
                                             "-g",
                                             "-gdwarf-4",
                                             "-pipe",
                                             "-shared",
                                             "-fPIC",
                                             "-fsigned-char",
                                             "-fwrapv",
                                             "-ffp-contract=off",
                                             "-fno-strict-aliasing",
                                             "-fno-math-errno",
                                             "-ftabstop=1",
                                             "-Wl,-z,defs,-Bsymbolic,--no-as-needed",
                                             "-lm",
                                             NULL};

/* The linker drops what the wrapper does not reach, such as a `main` that needs other libraries. */
static const char *const cpp_options[] = {"-std=gnu++17",        "-w",
                                          "-Wno-narrowing",      "-fvisibility=hidden",
                                          "-ffunction-sections", "-fdata-sections",
                                          "-Wl,--gc-sections",   NULL};

static GStrv make_command(gboolean is_cpp)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add(command, is_cpp ? "c++" : "cc");
    strv_builder_add_all(command, common_options);
    if (!is_cpp) {
        g_strv_builder_add(command, "-Werror=implicit-function-declaration");
        return g_strv_builder_end(command);
    }
    strv_builder_add_all(command, cpp_options);
    g_autofree char *own = paths_data("headers");
    strv_builder_add_all(command, (const char *[]){"-idirafter", own, NULL});
    const Toolkit *toolkit = toolkit_find(NULL);
    if (toolkit != NULL) {
        g_autofree char *cccl = g_build_filename(toolkit->include, "cccl", NULL);
        strv_builder_add_all(
            command, (const char *[]){"-idirafter", toolkit->include, "-idirafter", cccl, NULL});
    }
    return g_strv_builder_end(command);
}

/* A .cu file may have flags for nvcc alone, and a wrapper needs at least C++17. */
static GPtrArray *flags_for_cpp(const Unit *unit)
{
    static const char *const kept[] = {"-D", "-U", "-I", "-O", "-std=c++2", "-std=gnu++2", NULL};
    GPtrArray *flags = g_ptr_array_new();
    for (guint i = 0; i < unit->flags->len; i++)
        if (starts_with_any(unit->flags->pdata[i], kept))
            g_ptr_array_add(flags, unit->flags->pdata[i]);
    return flags;
}

static GBytes *compile(const Unit *unit, char **command, const char *text, gboolean is_cpp,
                       GError **error)
{
    g_autoptr(GPtrArray) flags = is_cpp ? flags_for_cpp(unit) : g_ptr_array_ref(unit->flags);
    Unit for_host = *unit;
    for_host.flags = flags;
    g_autoptr(Compilation) made =
        compiler_run(&for_host, (const char *const *)command,
                     is_cpp ? "cudalearn.cc" : "cudalearn.c", text, error);
    if (made != NULL && !made->succeeded)
        diagnostics_fail(unit, made->log, error);
    return made != NULL ? g_steal_pointer(&made->binary) : NULL;
}

GBytes *reference_compile(const Unit *unit, const char *text, gboolean is_cpp, GError **error)
{
    g_auto(GStrv) command = make_command(is_cpp);
    g_autofree char *program = g_find_program_in_path(command[0]);
    if (program == NULL) {
        fail(error, ERROR_UNSUPPORTED,
             is_cpp ? "this reference needs a C++ compiler, c++; install g++"
                    : "a host reference needs a C compiler, cc; install gcc");
        return NULL;
    }
    g_autoptr(GChecksum) key = unit_key(unit);
    g_autofree char *options = g_strjoinv(" ", command);
    g_autofree char *header = paths_data("headers/cudalearn-reference.h");
    cache_key_add(key, options);
    cache_key_add(key, text);
    cache_key_add_version(key, program);
    cache_key_add_version(key, header);
    /* If a HostPrecompile is compiling this file, other callers wait here and then find it in the
     * cache. */
    static GMutex compiling;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&compiling);
    g_autoptr(GVariant) entry = cache_fetch(key, "ay");
    if (entry != NULL)
        return g_variant_get_data_as_bytes(entry);
    GBytes *image = compile(unit, command, text, is_cpp, error);
    if (image != NULL) {
        entry = g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE("ay"), image, TRUE));
        unit_cache(unit, key, entry);
    }
    return image;
}

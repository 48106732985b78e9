#include "compile/reference-library.h"

#include <string.h>

#include "base/busy.h"
#include "base/error.h"
#include "base/paths.h"
#include "base/words.h"
#include "compile/reference-compiler.h"
#include "compile/unit-text.h"
#include "cxx/tokens.h"

static GBytes *fetch_or_compile(const Unit *unit, GError **error)
{
    g_autofree char *text = unit_text(unit);
    return reference_compile(unit, text, FALSE, error);
}

static gpointer fill_cache(gpointer unit)
{
    g_autoptr(GBytes) image = fetch_or_compile(unit, NULL);
    unit_free(unit);
    return NULL;
}

HostPrecompile *host_precompile_start(const char *path)
{
    Unit *unit = unit_read(path, NULL, NULL, NULL, NULL);
    return unit != NULL ? g_thread_new("cc", fill_cache, unit) : NULL;
}

void host_precompile_finish(HostPrecompile *start)
{
    g_thread_join(start);
}

static gboolean has_cpp_ending(const char *path)
{
    return path_has_ending(path, ".cpp") || path_has_ending(path, ".cc") ||
           path_has_ending(path, ".cxx");
}

gboolean is_host_source(const char *path, const char *const *flags)
{
    g_autoptr(Unit) unit = has_cpp_ending(path) ? unit_read(path, NULL, flags, NULL, NULL) : NULL;
    for (guint i = 0; unit != NULL && i < unit->files->len; i++) {
        const char *text = ((const UnitFile *)unit->files->pdata[i])->text;
        if (strstr(text, "__global__") != NULL || cxx_mentions(text, "__device__"))
            return FALSE;
    }
    return unit != NULL || path_has_ending(path, ".c");
}

static HostLibrary *library_new(const Unit *unit, HostLanguage language)
{
    HostLibrary *library = g_new(HostLibrary, 1);
    *library = (HostLibrary){.unit = unit,
                             .language = language,
                             .prototypes = g_ptr_array_new(),
                             .wrappers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                               (GDestroyNotify)prototype_free)};
    return library;
}

static gboolean compile_c(HostLibrary *library, GError **error)
{
    g_autoptr(GBytes) image = fetch_or_compile(library->unit, error);
    if (image == NULL)
        return FALSE;
    g_ptr_array_unref(library->prototypes);
    library->prototypes = host_prototypes(image);
    return TRUE;
}

HostLibrary *host_library_load(const char *path, const char *const *flags, SourceStore *sources,
                               GError **error)
{
    BUSY busy = busy_begin("compiling %s", path);
    static const char *const known_flags[] = {"-std=", "-O", NULL};
    g_autoptr(Unit) unit = unit_read(path, NULL, flags, sources, error);
    if (unit == NULL || !unit_check_flags(unit, known_flags, error))
        return NULL;
    g_autoptr(HostLibrary) library = library_new(unit, has_cpp_ending(path) ? HOST_CPP : HOST_C);
    library->own_unit = g_steal_pointer(&unit);
    return library->language == HOST_CPP || compile_c(library, error) ? g_steal_pointer(&library)
                                                                      : NULL;
}

HostLibrary *host_library_of_cuda(const Unit *unit)
{
    return library_new(unit, HOST_CUDA);
}

void host_library_free(HostLibrary *library)
{
    g_clear_pointer(&library->own_unit, unit_free);
    g_ptr_array_unref(library->prototypes);
    g_hash_table_unref(library->wrappers);
    g_clear_pointer(&library->names, g_ptr_array_unref);
    g_free(library);
}

gboolean host_library_is_stale(HostLibrary *library)
{
    return unit_is_stale(library->unit);
}

static void add_name(GPtrArray *names, const char *name)
{
    if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
        g_ptr_array_add(names, (char *)name);
}

const char *const *host_library_functions(HostLibrary *library)
{
    if (library->names != NULL)
        return (const char *const *)library->names->pdata;
    library->names = g_ptr_array_new();
    for (guint i = 0; i < library->prototypes->len; i++)
        add_name(library->names, ((const Prototype *)library->prototypes->pdata[i])->name);
    g_autoptr(GArray) declared = cxx_host_functions(library->unit->cxx);
    for (guint i = 0; i < declared->len; i++) {
        const CxxFunction *function = &g_array_index(declared, CxxFunction, i);
        if (library->language != HOST_C || function->is_static)
            add_name(library->names, function->name);
    }
    g_ptr_array_add(library->names, NULL);
    return (const char *const *)library->names->pdata;
}

const char *host_library_symbol(HostLibrary *library, const char *function)
{
    g_autofree char *name = g_strchomp(g_strndup(function, strcspn(function, "<")));
    g_autofree char *ending = g_strconcat("::", name, NULL);
    const char *inner = NULL;
    for (const char *const *each = host_library_functions(library); *each != NULL; each++) {
        if (g_str_equal(*each, name))
            return *each;
        if (inner == NULL && g_str_has_suffix(*each, ending))
            inner = *each;
    }
    return inner;
}

#include "compile/reference-library.h"

#include <string.h>

#include "base/busy.h"
#include "base/error.h"
#include "base/suggest.h"
#include "base/words.h"
#include "compile/cache.h"
#include "compile/compiler.h"
#include "compile/diagnostics.h"
#include "compile/unit-text.h"

/* These options make arithmetic behave as in a kernel: char is signed, integers wrap, and only an
 * explicit fma is fused. Each call is linked to the file's own function, even if the C library has
 * one of that name. */
static const char *const cc_command[] = {"cc",
                                         "-O2",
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
                                         "-Werror=implicit-function-declaration",
                                         "-Wl,-z,defs,-Bsymbolic,--no-as-needed",
                                         "-lm",
                                         NULL};

static GBytes *compile(const Unit *unit, GError **error)
{
    g_autofree char *text = unit_text(unit);
    g_autoptr(Compilation) made = compiler_run(unit, cc_command, "cudalearn.c", text, error);
    if (made != NULL && !made->succeeded)
        diagnostics_fail(unit, made->log, error);
    return made != NULL ? g_steal_pointer(&made->binary) : NULL;
}

static GBytes *fetch_or_compile(const Unit *unit, GError **error)
{
    g_autofree char *cc = g_find_program_in_path(cc_command[0]);
    if (cc == NULL) {
        fail(error, ERROR_UNSUPPORTED, "a host reference needs a C compiler, cc; install gcc");
        return NULL;
    }
    g_autoptr(GChecksum) key = unit_key(unit);
    g_autofree char *command = g_strjoinv(" ", (char **)cc_command);
    cache_key_add(key, command);
    cache_key_add_version(key, cc);
    /* If a HostPrecompile is compiling this file, other callers wait here and then find it in the
     * cache. */
    static GMutex compiling;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&compiling);
    g_autoptr(GVariant) entry = cache_fetch(key, "ay");
    if (entry != NULL)
        return g_variant_get_data_as_bytes(entry);
    GBytes *image = compile(unit, error);
    if (image != NULL) {
        entry = g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE("ay"), image, TRUE));
        unit_cache(unit, key, entry);
    }
    return image;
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

HostLibrary *host_library_load(const char *path, const char *const *flags, SourceStore *sources,
                               GError **error)
{
    BUSY busy = busy_begin("compiling %s", path);
    static const char *const known_flags[] = {"-std=", "-O", NULL};
    g_autoptr(Unit) unit = unit_read(path, NULL, flags, sources, error);
    if (unit == NULL || !unit_check_flags(unit, known_flags, error))
        return NULL;
    GBytes *image = fetch_or_compile(unit, error);
    if (image == NULL)
        return NULL;
    HostLibrary *library = g_new0(HostLibrary, 1);
    library->unit = g_steal_pointer(&unit);
    library->image = image;
    /* A file that defines nothing has no debug information. */
    g_autoptr(HostDebug) info = host_debug_open(image);
    library->prototypes = info != NULL ? host_debug_prototypes(info) : g_ptr_array_new();
    library->functions = g_new0(const char *, library->prototypes->len + 1);
    for (guint i = 0; i < library->prototypes->len; i++)
        library->functions[i] = ((const Prototype *)library->prototypes->pdata[i])->name;
    return library;
}

void host_library_free(HostLibrary *library)
{
    unit_free(library->unit);
    g_bytes_unref(library->image);
    g_ptr_array_unref(library->prototypes);
    g_free(library->functions);
    g_free(library);
}

gboolean host_library_is_stale(HostLibrary *library)
{
    return unit_is_stale(library->unit);
}

const char *const *host_library_functions(HostLibrary *library)
{
    return library->functions;
}

/* C has no narrow floating-point types, so a reference may hold their bits in integers. */
static gboolean may_point_to(const HostParameter *parameter, ElementType type)
{
    if (parameter->target == CTYPE_BOOL)
        return element_size(type) == 1;
    if (parameter->target == CTYPE_NUMBER)
        return elements_alike(parameter->element, type) ||
               (element_is_narrow(type) && parameter->element == element_bits_type(type));
    return parameter->target == CTYPE_VOID || parameter->target == CTYPE_STRUCT;
}

/* What is wrong with the argument, or NULL. */
static char *describe_mismatch(const HostParameter *parameter, const HostArgument *argument)
{
    const Array *array = argument->kind == HOST_POINTER ? argument->array : NULL;
    if (parameter->kind == CTYPE_OPAQUE)
        return g_strdup("a reference takes only numbers and pointers");
    if (parameter->kind != CTYPE_POINTER)
        return array != NULL ? g_strdup_printf("%s is an array", array->name) : NULL;
    if (array != NULL && !may_point_to(parameter, array->type))
        return g_strdup_printf("%s is an array of %s", array->name, element_name(array->type));
    gboolean is_null = argument->kind != HOST_FLOATING && argument->integer == 0;
    return argument->kind == HOST_POINTER || is_null ? NULL : g_strdup("it was given a number");
}

static const Prototype *find_prototype(HostLibrary *library, const char *function, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < library->prototypes->len; i++) {
        const Prototype *prototype = library->prototypes->pdata[i];
        if (strcmp(prototype->name, function) == 0)
            return prototype;
        g_ptr_array_add(names, prototype->name);
    }
    g_autofree char *suggestion = suggest(function, names);
    fail(error, ERROR_INPUT, "%s has no function %s that is not static%s",
         unit_main(library->unit)->name, function, suggestion);
    return NULL;
}

static gboolean check_arguments(const Prototype *prototype, const HostArgument *arguments,
                                guint n_arguments, GError **error)
{
    guint wanted = prototype->parameters->len;
    if (!prototype->is_callable)
        return fail(error, ERROR_INPUT,
                    "%s cannot be a reference: it takes `...` or returns a struct",
                    prototype->name);
    if (n_arguments != wanted)
        return fail(error, ERROR_INPUT, "%s takes %u argument%s, not %u", prototype->name, wanted,
                    plural(wanted), n_arguments);
    for (guint i = 0; i < wanted; i++) {
        const HostParameter *parameter = &g_array_index(prototype->parameters, HostParameter, i);
        g_autofree char *problem = describe_mismatch(parameter, &arguments[i]);
        if (problem != NULL)
            return fail(error, ERROR_INPUT, "argument %u of %s is `%s%s%s`, but %s", i + 1,
                        prototype->name, parameter->spelling,
                        g_str_has_suffix(parameter->spelling, "*") ? "" : " ", parameter->name,
                        problem);
    }
    return TRUE;
}

const Prototype *host_library_match(HostLibrary *library, const char *function,
                                    const HostArgument *arguments, guint n_arguments,
                                    GError **error)
{
    const Prototype *prototype = find_prototype(library, function, error);
    return prototype != NULL && check_arguments(prototype, arguments, n_arguments, error)
               ? prototype
               : NULL;
}

gboolean host_library_check_call(HostLibrary *library, const char *function,
                                 const HostArgument *arguments, guint n_arguments, GError **error)
{
    return host_library_match(library, function, arguments, n_arguments, error) != NULL;
}

#include "exec/failure.h"

#include <string.h>

#include "base/error.h"
#include "compile/diagnostics.h"
#include "compile/toolkit.h"
#include "exec/missing-calls.h"
#include "ptx/names.h"

/* The first group of the first match, or NULL. */
static char *find(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* The first error that any of the units can place; `*message` stays NULL if there is no error. */
static Place first_error(const GPtrArray *units, const char *log, char **message)
{
    for (guint u = 0; u < units->len; u++) {
        g_autoptr(GPtrArray) diagnostics = diagnostics_parse(units->pdata[u], log);
        for (guint i = 0; i < diagnostics->len; i++) {
            const Diagnostic *diagnostic = diagnostics->pdata[i];
            if (!diagnostic->is_error)
                continue;
            if (*message == NULL)
                *message = g_strdup(diagnostic->message);
            if (diagnostic->place.file != NULL)
                return diagnostic->place;
            break;
        }
    }
    return (Place){0};
}

/* For a call that a header's wrapper makes, which the linker places in that header. */
static Place find_mention(const GPtrArray *units, const char *name)
{
    for (guint u = 0; u < units->len; u++) {
        const UnitFile *file = unit_main(units->pdata[u]);
        const char *found = strstr(file->text, name);
        Place place = {file->name, 1, 0};
        for (const char *c = file->text; found != NULL && c < found; c++)
            place.line += *c == '\n';
        if (found != NULL)
            return place;
    }
    return (Place){0};
}

static gboolean fail_to_link(const GPtrArray *units, char *const *symbols, Place place,
                             gboolean on_gpu, GError **error)
{
    if (g_strv_contains((const char *const *)symbols, "main"))
        return fail(error, ERROR_INPUT,
                    "the program has no main function; `cudalearn FILE.cu` loads kernels alone");
    /* On the simulator, only the program's own functions keep it from linking. */
    guint first = 0;
    while (!on_gpu && symbols[first + 1] != NULL && gpu_library_of(symbols[first]) != NULL)
        first++;
    const GpuLibrary *library = gpu_library_of(symbols[first]);
    g_autofree char *name =
        library != NULL ? function_source_name(symbols[first]) : g_strdup(symbols[first]);
    if (place.file == NULL || first > 0) {
        g_autofree char *bare = g_strndup(name, strcspn(name, "("));
        place = find_mention(units, bare);
    }
    if (library != NULL && on_gpu)
        return fail_at(error, ERROR_INPUT, place, "%s is part of %s: name its library with -l",
                       name, library->name);
    return fail_at(error, ERROR_INPUT, place,
                   "%s is declared, but none of the files defines it; name every source file of "
                   "the program",
                   name);
}

static gboolean fail_to_include(const char *header, const GpuLibrary *library, Place place,
                                GError **error)
{
    if (library->pip_package == NULL)
        return fail_at(error, ERROR_UNSUPPORTED, place,
                       "%s is part of %s, which the simulator lacks" ON_A_GPU, header,
                       library->name);
    return fail_at(error, ERROR_UNSUPPORTED, place,
                   "%s is not installed. It is part of %s, in NVIDIA's %s for pip, or %s for apt, "
                   "of CUDA %d. If it is outside the toolkit, name its folder with -I",
                   header, library->name, library->pip_package, library->apt_package,
                   toolkit_major());
}

gboolean build_fail(const GPtrArray *units, const char *log, gboolean on_gpu, GError **error)
{
    g_autofree char *message = NULL;
    Place place = first_error(units, log, &message);
    g_auto(GStrv) undefined = undefined_functions(log);
    g_autofree char *header = find("fatal error: (.*): No such file", log);
    g_autofree char *device_function = find("Unresolved extern function '(.*)'", log);
    g_autofree char *linker =
        find("\\bld: (?:.*: )?((?:multiple definition|cannot find) [^;\n]*)", log);
    if (undefined[0] != NULL)
        return fail_to_link(units, undefined, place, on_gpu, error);
    const GpuLibrary *library = header != NULL ? gpu_library_of(header) : NULL;
    if (library != NULL &&
        (library->pip_package != NULL || (!on_gpu && library->support == LIBRARY_IS_LACKING)))
        return fail_to_include(header, library, place, error);
    if (strstr(log, "requires separate compilation mode") != NULL ||
        (device_function != NULL &&
         g_regex_match_simple("^_*cuda", device_function, G_REGEX_RAW, 0)))
        return fail_at(error, ERROR_INPUT, place,
                       "a kernel that launches kernels or calls the runtime needs -rdc=true; add "
                       "that flag");
    if (device_function != NULL) {
        g_autofree char *name = source_name(device_function);
        return fail_at(error, ERROR_INPUT, find_mention(units, name),
                       "the __device__ function %s is not defined in the file that calls it; to "
                       "call into another file, add -rdc=true",
                       name);
    }
    if (linker != NULL)
        return fail(error, ERROR_INPUT, "cannot link the program: %s", linker);
    if (place.file != NULL)
        return fail_at(error, ERROR_INPUT, place, "%s%s", message,
                       diagnostics_explain_removal(message));
    return diagnostics_fail(units->pdata[0], log, error);
}

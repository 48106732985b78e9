/* The host reference: C or C++, compiled by the system's compiler and run in a child process. */
#pragma once

#include "base/array.h"
#include "compile/unit.h"

typedef struct HostLibrary HostLibrary;

/* One argument: a pointer to element `offset` of an array, the null pointer, or a number. A list
 * in braces gives one for each of its items. */
typedef struct {
    enum { HOST_POINTER, HOST_SIGNED, HOST_UNSIGNED, HOST_FLOATING } kind;
    Array *array; /* HOST_POINTER; NULL for the null pointer */
    gint64 offset;
    gint64 integer;      /* HOST_SIGNED, and the bits of HOST_UNSIGNED */
    double real;         /* HOST_FLOATING */
    ElementType type;    /* of a number */
    guint opens, closes; /* the braces before it and after it */
} HostArgument;

/* Whether the file is C, or is C++ with no device code. */
gboolean is_host_source(const char *path, const char *const *flags);

/* The host functions of a .cu file. `unit` must outlive the library. */
HostLibrary *host_library_of_cuda(const Unit *unit);

/* Loads the C or C++ file at `path`, with `flags` (NULL-terminated; may be NULL). A compile error
 * is ERROR_INPUT at its line and column. */
HostLibrary *host_library_load(const char *path, const char *const *flags, SourceStore *sources,
                               GError **error);
void host_library_free(HostLibrary *library);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostLibrary, host_library_free)

/* Compiles the file at `path` into the cache in the background, for a later host_library_load()
 * with no flags. Returns NULL if the file cannot be read. That later load reports any errors. */
typedef GThread HostPrecompile;
HostPrecompile *host_precompile_start(const char *path);
void host_precompile_finish(HostPrecompile *start);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostPrecompile, host_precompile_finish)

gboolean host_library_is_stale(HostLibrary *library);

/* The names of the functions that it defines, NULL-terminated. */
const char *const *host_library_functions(HostLibrary *library);

/* The one of those names that `function` means, or NULL. It may lack namespaces, and it may have
 * template arguments. */
const char *host_library_symbol(HostLibrary *library, const char *function);

/* Fails, naming the parameter, unless its language would accept the arguments for the function. */
gboolean host_library_check_call(HostLibrary *library, const char *function,
                                 const HostArgument *arguments, guint n_arguments, GError **error);

/* Calls the function on copies of the arrays. Returns a new Array, with the same name and address,
 * for each array that it changed. What it printed is added to `output`. A crash, an overrun or an
 * endless loop is ERROR_INPUT. */
GPtrArray *host_library_call(HostLibrary *library, const char *function,
                             const HostArgument *arguments, guint n_arguments, GString *output,
                             GError **error);

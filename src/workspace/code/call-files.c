#include "workspace/code/call-files.h"

#include <string.h>

#include "base/call-failure.h"
#include "base/suggest.h"
#include "cxx/definitions.h"
#include "cxx/tokens.h"

typedef struct {
    const LoadedFile *loaded;
    Unit *unit;
    GHashTable *functions; /* see cxx_list_functions() */
    gboolean is_chosen;
} Candidate;

static void candidate_free(gpointer data)
{
    Candidate *candidate = data;
    g_clear_pointer(&candidate->unit, unit_free);
    g_hash_table_unref(candidate->functions);
    g_free(candidate);
}

/* The newest first. A file that cannot be read any more is left out. */
static GPtrArray *read_candidates(const Workspace *workspace)
{
    GPtrArray *candidates = g_ptr_array_new_with_free_func(candidate_free);
    for (guint i = loaded_files(workspace)->len; i-- > 0;) {
        const LoadedFile *loaded = loaded_files(workspace)->pdata[i];
        Unit *unit = loaded->is_typed ? NULL
                                      : unit_read(loaded->path, NULL,
                                                  (const char *const *)loaded->flags, NULL, NULL);
        if (unit == NULL)
            continue;
        Candidate *candidate = g_new(Candidate, 1);
        *candidate =
            (Candidate){loaded, unit, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
        for (guint f = 0; f < unit->files->len; f++)
            cxx_list_functions(((const UnitFile *)unit->files->pdata[f])->text,
                               candidate->functions);
        g_ptr_array_add(candidates, candidate);
    }
    return candidates;
}

static CxxFunctionKind kind_of(const Candidate *candidate, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(candidate->functions, name));
}

static gboolean is_c(const Candidate *candidate)
{
    return g_str_has_suffix(candidate->loaded->path, ".c");
}

static void list_callable(const GPtrArray *candidates, GPtrArray *names)
{
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = candidates->pdata[i];
        GHashTableIter each;
        g_hash_table_iter_init(&each, candidate->functions);
        for (gpointer name; !is_c(candidate) && g_hash_table_iter_next(&each, &name, NULL);)
            if (kind_of(candidate, name) == CXX_HOST_FUNCTION && !g_str_equal(name, "main"))
                g_ptr_array_add(names, g_strdup(name));
    }
}

void list_callable_functions(const Workspace *workspace, GPtrArray *names)
{
    g_autoptr(GPtrArray) candidates = read_candidates(workspace);
    list_callable(candidates, names);
}

gboolean unit_mentions(const Unit *unit, const char *word)
{
    for (guint f = 0; f < unit->files->len; f++)
        if (cxx_mentions(((const UnitFile *)unit->files->pdata[f])->text, word))
            return TRUE;
    return FALSE;
}

static gboolean fail_to_find(const GPtrArray *candidates, const char *name, Place place,
                             GError **error)
{
    for (guint i = 0; i < candidates->len; i++) {
        CxxFunctionKind kind = kind_of(candidates->pdata[i], name);
        if (kind == CXX_KERNEL)
            return fail_at(error, ERROR_INPUT, place,
                           "`%s` is a kernel; launch it as %s<<<grid, block>>>(arguments)", name,
                           name);
        if (kind == CXX_DEVICE_FUNCTION)
            return fail_at(error, ERROR_INPUT, place,
                           "`%s` is a __device__ function, which only a kernel can call", name);
        if (kind == CXX_HOST_FUNCTION)
            return fail_at(error, ERROR_INPUT, place,
                           "`%s` is in a .c file, and `call` needs a .cu or .cpp file; to compare "
                           "with it, use `reference %s(arguments)`",
                           name, name);
    }
    if (candidates->len == 0)
        return fail_at(error, ERROR_INPUT, place,
                       "`call` runs a host function of a file, and none is loaded; type, for "
                       "example, load \"solve.cu\"");
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    list_callable(candidates, names);
    g_autofree char *hint = suggest(name, names);
    return fail_at(error, ERROR_INPUT, place, "no loaded file defines a host function `%s`%s", name,
                   hint);
}

static Candidate *find_first(const GPtrArray *candidates, const char *name)
{
    gboolean is_defined = FALSE;
    for (guint i = 0; i < candidates->len; i++) {
        if (kind_of(candidates->pdata[i], name) == CXX_HOST_FUNCTION && !is_c(candidates->pdata[i]))
            return candidates->pdata[i];
        is_defined |= kind_of(candidates->pdata[i], name) != 0;
    }
    /* A macro may define it. The compiler then decides. */
    for (guint i = 0; !is_defined && i < candidates->len; i++)
        if (!is_c(candidates->pdata[i]) &&
            unit_mentions(((const Candidate *)candidates->pdata[i])->unit, name))
            return candidates->pdata[i];
    return NULL;
}

/* Whether it defines a function that the chosen files use and do not define. */
static gboolean is_needed(const Candidate *candidate, const GPtrArray *chosen)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, candidate->functions);
    for (gpointer name; g_hash_table_iter_next(&each, &name, NULL);) {
        gboolean is_used = FALSE, is_defined = g_str_equal(name, "main");
        for (guint i = 0; i < chosen->len && !is_defined; i++) {
            is_defined = kind_of(chosen->pdata[i], name) != 0;
            is_used |=
                !is_defined && unit_mentions(((const Candidate *)chosen->pdata[i])->unit, name);
        }
        if (is_used && !is_defined)
            return TRUE;
    }
    return FALSE;
}

/* "solve" for "blas::solve<float>". */
static char *plain_name(const char *name)
{
    g_autofree char *bare = g_strndup(name, strcspn(name, "< "));
    const char *colon = strrchr(bare, ':');
    return g_strdup(colon != NULL ? colon + 1 : bare);
}

GPtrArray *choose_call_files(Workspace *workspace, const LaunchSyntax *call, Unit **first,
                             GError **error)
{
    g_autofree char *name = plain_name(call->kernel);
    if (g_str_equal(name, "main")) {
        fail_at(error, ERROR_INPUT, call->place, "`exec \"FILE\"` runs a program's main");
        return NULL;
    }
    g_autoptr(GPtrArray) candidates = read_candidates(workspace), chosen = g_ptr_array_new();
    Candidate *next = find_first(candidates, name);
    if (next == NULL) {
        fail_to_find(candidates, name, call->place, error);
        error_set_call_failure(error, CALL_FAILURE_MISSING);
        return NULL;
    }
    GPtrArray *files = g_ptr_array_new();
    while (next != NULL) {
        next->is_chosen = TRUE;
        g_ptr_array_add(chosen, next);
        g_ptr_array_add(files, (gpointer)next->loaded);
        next = NULL;
        for (guint i = 0; next == NULL && i < candidates->len; i++) {
            Candidate *candidate = candidates->pdata[i];
            next = !candidate->is_chosen && is_needed(candidate, chosen) ? candidate : NULL;
        }
    }
    *first = g_steal_pointer(&((Candidate *)chosen->pdata[0])->unit);
    return files;
}

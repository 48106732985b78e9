#include "compile/confinement.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/paths.h"
#include "compile/cache.h"
#include "compile/sandbox.h"

#define RULE "an answer may include only its own headers, the toolkit's and the system's"

static struct {
    GHashTable *answers; /* absolute paths, in the form that a Unit uses */
    char *folder;        /* a real path */
    gboolean only_headers;
    atomic_bool has_refused;
    gboolean skips_cache;
    char *salt;
} state;

void confinement_begin(const char *answer, const char *folder)
{
    g_autofree char *beside = g_path_get_dirname(answer);
    g_clear_pointer(&state.answers, g_hash_table_unref);
    free(state.folder);
    state.answers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    confinement_add_file(answer);
    state.folder = realpath(folder != NULL ? folder : beside, NULL);
    state.only_headers = folder == NULL;
    state.has_refused = FALSE;
}

void confinement_add_file(const char *path)
{
    g_autofree char *here = realpath(".", NULL);
    g_hash_table_add(state.answers, g_canonicalize_filename(path, here != NULL ? here : "/"));
}

gboolean confinement_is_on(void)
{
    return state.answers != NULL;
}

gboolean confinement_has_refused(void)
{
    return state.has_refused;
}

/* Whether the file comes from the system or from an -I folder, which the lesson chose. */
static gboolean is_provided(const Unit *unit, const char *real)
{
    for (guint i = 0; i < unit->flags->len; i++) {
        const char *flag = unit->flags->pdata[i];
        g_autofree char *folder = g_str_has_prefix(flag, "-I") ? realpath(flag + 2, NULL) : NULL;
        if (folder != NULL && path_is_within(real, folder))
            return TRUE;
    }
    return sandbox_always_shows(real);
}

/* Whether the file belongs to the answer. If the answer is a single file, only headers count,
 * because the .cu files beside it may be other students' answers. */
static gboolean is_own(const char *real)
{
    return state.folder != NULL && path_is_within(real, state.folder) &&
           (!state.only_headers || g_regex_match_simple("\\.(h|hh|hpp|hxx|cuh|inc|inl)$", real,
                                                        G_REGEX_RAW | G_REGEX_CASELESS, 0));
}

static gboolean may_include(const Unit *unit, const char *name, const char *found)
{
    gboolean absolute = g_path_is_absolute(name);
    if (found == NULL && !absolute)
        return strstr(name, "../") == NULL;
    /* Check the path that the unit will read. The unit resolves .. before links, and a compiler
     * resolves it after them. */
    g_autofree char *read = g_canonicalize_filename(found != NULL ? found : name, unit->folder);
    g_autofree char *real = realpath(read, NULL);
    return real != NULL && (is_provided(unit, real) || (!absolute && is_own(real)));
}

gboolean confinement_check_include(const Unit *unit, const char *name, const char *found,
                                   Place place, GError **error)
{
    if (!confinement_is_on() || !g_hash_table_contains(state.answers, unit_main(unit)->path) ||
        (name != NULL && may_include(unit, name, found)))
        return TRUE;
    state.has_refused = TRUE;
    if (name == NULL)
        return fail_at(error, ERROR_INPUT, place,
                       "an answer must name each header directly, not through a macro");
    return fail_at(error, ERROR_INPUT, place, "%s is outside the submission; " RULE, name);
}

void confinement_mark_key(GChecksum *key)
{
    if (confinement_is_on())
        cache_key_add(key, sandbox_for_compilers() != SANDBOX_NONE ? "sandboxed" : "audited");
    if (state.skips_cache)
        cache_key_add(key, state.salt);
}

void confinement_skip_cache(gboolean skips_cache)
{
    if (state.salt == NULL)
        state.salt = g_uuid_string_random();
    state.skips_cache = skips_cache;
}

Child *confinement_start(const char *const *argv, const char *folder, char **environment,
                         const GPtrArray *units, const char *scratch, GError **error)
{
    if (!confinement_is_on())
        return child_start(argv, folder, environment, error);
    Sandbox sandbox = {sandbox_for_compilers(), units, scratch, folder != NULL ? folder : "/"};
    g_auto(GStrv) command = sandbox_command(&sandbox, argv);
    g_auto(GStrv) kept_environment = sandbox_environment(g_strdupv(environment));
    /* The preprocessor then lists each file as it opens it. */
    if (sandbox.kind == SANDBOX_NONE)
        kept_environment =
            g_environ_setenv(kept_environment, "NVCC_APPEND_FLAGS", "-Xcompiler=-H", TRUE);
    return child_start((const char *const *)command, folder, kept_environment, error);
}

static gboolean may_have_read(const GPtrArray *units, const char *scratch, const char *name)
{
    g_autofree char *real = realpath(name, NULL), *own = realpath(scratch, NULL);
    if (real == NULL)
        return path_is_within(name, scratch) && strstr(name, "..") == NULL;
    gboolean allowed = sandbox_always_shows(real) || path_is_within(real, own);
    for (guint u = 0; u < units->len && !allowed; u++) {
        const GPtrArray *files = ((const Unit *)units->pdata[u])->files;
        for (guint i = 0; i < files->len && !allowed; i++) {
            g_autofree char *known = realpath(((const UnitFile *)files->pdata[i])->path, NULL);
            allowed = g_strcmp0(known, real) == 0;
        }
    }
    return allowed;
}

/* Each file is a line such as "... /usr/include/stdio.h", with a dot for each level. */
gboolean confinement_audit(const Child *nvcc, const GPtrArray *units, const char *scratch,
                           GString *log, GError **error)
{
    if (!confinement_is_on() || sandbox_for_compilers() != SANDBOX_NONE)
        return TRUE;
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", nvcc->log), *whole = NULL;
    gsize length;
    if (!g_file_get_contents(path, &whole, &length, NULL))
        return fail(error, ERROR_UNSUPPORTED, "cannot read what nvcc printed");
    g_string_truncate(log, 0);
    for (char *line = whole, *end; line < whole + length; line = end + 1) {
        end = memchr(line, '\n', (gsize)(whole + length - line));
        end = end != NULL ? end : whole + length;
        *end = '\0';
        gsize dots = strspn(line, ".");
        if (dots == 0 || line[dots] != ' ') {
            g_string_append_printf(log, "%s\n", line);
        } else if (!may_have_read(units, scratch, line + dots + 1)) {
            state.has_refused = TRUE;
            return fail(error, ERROR_INPUT, "a file outside the submission was included; " RULE);
        }
    }
    return TRUE;
}

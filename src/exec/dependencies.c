#include "exec/dependencies.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "base/paths.h"
#include "compile/cache.h"
#include "compile/unit.h"

#define COMPILER_LIST "compiler.d"
#define LINKER_LIST "linker.d"

/* Those that nvcc, gcc or ld take flags or folders from. */
static const char *const variables[] = {
    "NVCC_APPEND_FLAGS",  "NVCC_PREPEND_FLAGS", "NVCC_CCBIN",   "INCLUDES",
    "SYSTEM_INCLUDES",    "LIBRARIES",          "CUDAFE_FLAGS", "PTXAS_FLAGS",
    "NVVM_FLAGS",         "OPENCC_FLAGS",       "CPATH",        "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH", "LIBRARY_PATH",       "LD_RUN_PATH",  "COMPILER_PATH",
    "GCC_EXEC_PREFIX",    "SOURCE_DATE_EPOCH"};

static void add_if_there(GPtrArray *paths, const char *word, GFileTest test)
{
    static const char *const prefixes[] = {"-I",       "-L",      "-B",        "@",
                                           "-isystem", "-iquote", "-idirafter"};
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
        word += g_str_has_prefix(word, prefixes[i]) ? strlen(prefixes[i]) : 0;
    if (g_file_test(word, test))
        g_ptr_array_add(paths, g_strdup(word));
}

static void add_named_in(GPtrArray *paths, const char *text, GFileTest test)
{
    if (text == NULL || g_str_has_prefix(text, "-D"))
        return;
    add_if_there(paths, text, test);
    g_auto(GStrv) words = g_strsplit_set(text, " \t,:=\"'", -1);
    for (char **word = words; *word != NULL; word++)
        add_if_there(paths, *word, test);
}

/* The files, or the folders, that a word of the flags or the variables names. */
static GPtrArray *list_named(const GPtrArray *flags, GFileTest test)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < flags->len; i++)
        add_named_in(paths, flags->pdata[i], test);
    for (gsize i = 0; i < G_N_ELEMENTS(variables); i++)
        add_named_in(paths, g_getenv(variables[i]), test);
    return paths;
}

void dependencies_mark_key(GChecksum *key, const GPtrArray *flags)
{
    static const char *const tools[] = {"gcc", "g++"};
    for (gsize i = 0; i < G_N_ELEMENTS(variables); i++)
        cache_key_add(key, g_getenv(variables[i]));
    for (gsize i = 0; i < G_N_ELEMENTS(tools); i++) {
        g_autofree char *path = g_find_program_in_path(tools[i]);
        cache_key_add_version(key, path);
    }
    g_autoptr(GPtrArray) files = list_named(flags, G_FILE_TEST_IS_REGULAR);
    for (guint i = 0; i < files->len; i++)
        cache_key_add_version(key, files->pdata[i]);
    g_autoptr(GPtrArray) folders = list_named(flags, G_FILE_TEST_IS_DIR);
    for (guint i = 0; i < folders->len; i++) {
        g_autofree char *absolute = g_canonicalize_filename(folders->pdata[i], NULL);
        cache_key_add(key, absolute);
    }
}

/* With that variable, each run of gcc's preprocessor adds a rule to the one file. */
void dependencies_request(GPtrArray *command, const char *folder)
{
    g_ptr_array_insert(command, 0, g_strdup("env"));
    g_ptr_array_insert(command, 1,
                       g_strconcat("SUNPRO_DEPENDENCIES=", folder, "/" COMPILER_LIST, NULL));
    g_ptr_array_add(command,
                    g_strconcat("-Xlinker=--dependency-file=", folder, "/" LINKER_LIST, NULL));
}

void dependencies_add_linked(const char *folder, const char *path)
{
    g_autofree char *list = g_build_filename(folder, LINKER_LIST, NULL);
    FILE *file = g_file_test(list, G_FILE_TEST_IS_REGULAR) ? fopen(list, "ae") : NULL;
    if (file == NULL)
        return;
    fprintf(file, "\n%s:\n", path);
    fclose(file);
}

/* Removes a list, so that the next build in the folder starts its own. */
static char *take_list(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    char *text = NULL;
    g_file_get_contents(path, &text, NULL, NULL);
    g_unlink(path);
    return text;
}

/* Rules as make reads them. */
static void read_compiler_list(const char *text, GHashTable *paths)
{
    g_autoptr(GString) word = g_string_new(NULL);
    for (const char *c = text; *c != '\0'; c++) {
        if ((c[0] == '\\' && (c[1] == ' ' || c[1] == '#')) || (c[0] == '$' && c[1] == '$')) {
            g_string_append_c(word, *++c);
        } else if (!g_ascii_isspace(*c) && (c[0] != '\\' || c[1] != '\n')) {
            g_string_append_c(word, *c);
        } else if (word->len > 0) {
            if (word->str[word->len - 1] != ':')
                g_hash_table_add(paths, g_strdup(word->str));
            g_string_truncate(word, 0);
        }
    }
}

/* ld escapes nothing, but gives each file an empty rule on a line of its own. */
static void read_linker_list(const char *text, GHashTable *paths)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line != NULL; line++)
        if (g_str_has_suffix(*line, ":"))
            g_hash_table_add(paths, g_strndup(*line, strlen(*line) - 1));
}

static void add_presence(GChecksum *digest, const char *folder, const char *name,
                         const char *ending)
{
    g_autofree char *path = g_strconcat(folder, "/", name, ending, NULL);
    cache_key_add(digest, g_access(path, F_OK) == 0 ? "there" : NULL);
}

/* Whether the folder has a file that a search for this one could find. */
static void add_namesakes(GChecksum *digest, const char *folder, const char *path)
{
    enum { DEEPEST_INCLUDE = 4 };
    int depth = 0;
    for (const char *c = path + strlen(path); c >= path && depth < DEEPEST_INCLUDE; c--) {
        if (c > path && c[-1] != '/')
            continue;
        add_presence(digest, folder, c, "");
        if (depth++ == 0 && (g_str_has_suffix(c, ".a") || g_str_has_suffix(c, ".so"))) {
            g_autofree char *stem = g_strndup(c, (gsize)(strrchr(c, '.') - c));
            add_presence(digest, folder, stem, ".a");
            add_presence(digest, folder, stem, ".so");
        }
    }
}

static char *digest_files(const char *const *paths, const GPtrArray *flags)
{
    g_autoptr(GChecksum) digest = cache_key_new();
    g_autoptr(GPtrArray) folders = list_named(flags, G_FILE_TEST_IS_DIR);
    for (; *paths != NULL; paths++) {
        cache_key_add_version(digest, *paths);
        for (guint i = 0; i < folders->len; i++)
            add_namesakes(digest, folders->pdata[i], *paths);
    }
    return g_strdup(g_checksum_get_string(digest));
}

static gboolean is_in_units(const GPtrArray *units, const char *path)
{
    for (guint i = 0; i < units->len; i++)
        if (unit_find(units->pdata[i], path) != NULL)
            return TRUE;
    return FALSE;
}

static gboolean is_older(const char *path, gint64 time)
{
    GStatBuf status;
    return g_stat(path, &status) == 0 &&
           status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 < time;
}

GVariant *dependencies_collect(const char *folder, const GPtrArray *units, const GPtrArray *flags,
                               gboolean was_linked, gint64 began)
{
    g_autofree char *compiled = take_list(folder, COMPILER_LIST);
    g_autofree char *linked = take_list(folder, LINKER_LIST);
    if (compiled == NULL || (was_linked && linked == NULL))
        return NULL;
    g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    read_compiler_list(compiled, listed);
    read_linker_list(linked != NULL ? linked : "", listed);

    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, listed);
    for (gpointer path; g_hash_table_iter_next(&iterator, &path, NULL);) {
        /* nvcc's temporary files are in the folder, and it also includes some by their bare names.
         */
        if (path_is_within(path, folder) || g_str_has_prefix(path, "tmpxft_") ||
            is_in_units(units, path))
            continue;
        if (!is_older(path, began))
            return NULL;
        g_strv_builder_add(kept, path);
    }
    g_auto(GStrv) paths = g_strv_builder_end(kept);
    g_autofree char *digest = digest_files((const char **)paths, flags);
    return g_variant_new("(^aays)", paths, digest);
}

gboolean dependencies_hold(GVariant *collected, const GPtrArray *flags)
{
    g_autofree const char **paths = NULL;
    const char *then;
    g_variant_get(collected, "(^a&ay&s)", &paths, &then);
    g_autofree char *now = digest_files(paths, flags);
    return g_str_equal(now, then);
}

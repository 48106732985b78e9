#include "cli/options.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "base/suggest.h"
#include "cli/option-table.h"
#include "exec/flags.h"

/* Adds each word of `list` that `words` lacks, between two of `quote`. */
static void add_alternatives(GPtrArray *words, const char *list, const char *quote)
{
    g_auto(GStrv) parts = split_alternatives(list);
    for (GStrv part = parts; *part != NULL; part++) {
        g_autofree char *word = g_strconcat(quote, *part, quote, NULL);
        if (!g_ptr_array_find_with_equal_func(words, word, g_str_equal, NULL))
            g_ptr_array_add(words, g_steal_pointer(&word));
    }
}

/* As in "a, b or c". */
static char *join_list(const GPtrArray *words, const char *before_last)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < words->len; i++) {
        if (i > 0)
            g_string_append(text, i + 1 < words->len ? ", " : before_last);
        g_string_append(text, words->pdata[i]);
    }
    return g_string_free(text, FALSE);
}

static gboolean accepts_value(const OptionRow *row, const char *lower_case)
{
    g_auto(GStrv) choices = split_alternatives(row->choices);
    return row->choices == NULL || g_strv_contains((const char *const *)choices, lower_case);
}

/* GOption calls this for every option. If no row fits the subcommand and the value, the error says
 * which subcommands or values would fit. */
static gboolean read_option(const char *word, const char *value, gpointer data, GError **error)
{
    Options *options = data;
    g_autofree char *lower_case = g_ascii_strdown(value != NULL ? value : "", -1);
    g_autoptr(GPtrArray) subcommands = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) choices = g_ptr_array_new_with_free_func(g_free);
    FOR_OPTIONS (row) {
        if (!option_is_named(row, word))
            continue;
        gboolean applies = option_applies(row, options->subcommand);
        gboolean accepts = accepts_value(row, lower_case);
        if (applies && accepts)
            return row->read(row, row->choices != NULL ? lower_case : value, options, error);
        if (applies)
            add_alternatives(choices, row->choices, "");
        if (accepts)
            add_alternatives(subcommands, row->subcommands, "`");
    }
    if (subcommands->len == 0) {
        g_autofree char *list = join_list(choices, " or ");
        return fail(error, ERROR_INPUT, "%s is %s, not `%s`", word, list, value);
    }
    g_autofree char *list = join_list(subcommands, " and ");
    if (choices->len > 0)
        return fail(error, ERROR_INPUT, "%s %s is only for %s", word, value, list);
    return fail(error, ERROR_INPUT, "%s is only for %s", word, list);
}

/* Reads the option called `only` and takes it out of *words. With NULL, it reads every option. */
static gboolean read_options(Options *options, const char *only, GStrv *words, GError **error)
{
    GOptionGroup *group = g_option_group_new(NULL, NULL, NULL, options, NULL);
    g_autoptr(GHashTable) added = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_OPTIONS (row) {
        if (row->is_nvcc || (only != NULL && !g_str_equal(row->name, only)) ||
            !g_hash_table_add(added, (gpointer)row->name))
            continue;
        /* A "filename" is passed on as it is, with no change of encoding. */
        int flags = option_takes_value(row) ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG;
        const GOptionEntry entries[] = {
            {row->name, row->letter, flags, G_OPTION_ARG_CALLBACK, read_option}, {0}};
        g_option_group_add_entries(group, entries);
    }
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_main_group(context, group);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_set_ignore_unknown_options(context, only != NULL);
    return g_option_context_parse_strv(context, words, error);
}

static gboolean takes_nvcc_flags(const Subcommand *subcommand)
{
    FOR_OPTIONS (row)
        if (row->is_nvcc && option_applies(row, subcommand))
            return TRUE;
    return FALSE;
}

/* Moves nvcc's flags, and the program's arguments after `--`, from `words` to `options`. */
static void take_program_words(ExecOptions *options, GStrv words)
{
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    GStrv from = words, to = words;
    while (*from != NULL && !g_str_equal(*from, "--")) {
        guint length = nvcc_flag_length((const char **)from);
        if (length == 0)
            *to++ = *from++;
        for (; length > 0; length--) {
            g_strv_builder_add(flags, *from);
            g_free(*from++);
        }
    }
    options->flags = g_strv_builder_end(flags);
    options->arguments = *from != NULL ? g_strdupv(from + 1) : NULL;
    while (*from != NULL)
        g_free(*from++);
    *to = NULL;
}

guint options_length(char **words)
{
    const char *word = words[0];
    if (word == NULL || word[0] != '-' || word[1] == '\0' || g_str_equal(word, "--"))
        return 0;
    FOR_OPTIONS (row)
        if (option_is_named(row, word))
            return option_takes_value(row) && words[1] != NULL ? 2 : 1;
    return MAX(nvcc_flag_length((const char **)words), 1);
}

/* Skips the options at the start of `words`, and returns the next word or NULL. */
static const char *first_argument(char **words)
{
    while (options_length(words) > 0)
        words += options_length(words);
    return *words;
}

static gboolean folder_has(const char *folder, const char *relative)
{
    g_autofree char *path = g_build_filename(folder, relative, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* The course that the current folder is in, or NULL. A course runs code, so a course in a parent
 * folder counts only if the user owns it. The course in cudalearn's source tree is the built-in
 * one. */
static char *find_surrounding_course(void)
{
    g_autofree char *folder = g_get_current_dir();
    for (gboolean is_here = TRUE;; is_here = FALSE) {
        g_autofree char *index = g_build_filename(folder, "lessons", "course.md", NULL);
        GStatBuf status;
        if (g_stat(index, &status) == 0 && (is_here || status.st_uid == getuid()))
            return folder_has(folder, "src/cli/options.c") ? NULL
                                                           : g_strdup(is_here ? "." : folder);
        g_autofree char *inner = folder;
        folder = g_path_get_dirname(inner);
        if (g_str_equal(folder, inner))
            return NULL;
    }
}

char *options_choose_course(const char *given)
{
    if (given == NULL)
        return find_surrounding_course();
    gboolean is_built_in = g_str_equal(given, "built-in") && !folder_has(given, "");
    return is_built_in ? NULL : g_strdup(given);
}

/* `words` are the program's name and all that is not an option. Returns FALSE if they do not fit
 * the subcommand. */
static gboolean take_arguments(Options *options, char **words)
{
    const char *name = options->subcommand->name;
    GStrv rest = words + 1 + (name != NULL && words[1] != NULL);
    const Subcommand *chosen = options->subcommand = subcommand_find(name, *rest);
    if (chosen->form != NULL && g_strcmp0(chosen->form, *rest++) != 0)
        return FALSE;
    g_autoptr(GStrvBuilder) arguments = g_strv_builder_new();
    for (; *rest != NULL; rest++)
        if (!g_str_equal(*rest, "--"))
            g_strv_builder_add(arguments, *rest);
    options->arguments = g_strv_builder_end(arguments);
    int count = (int)g_strv_length(options->arguments);
    return count >= chosen->least && count <= chosen->most;
}

static gboolean fail_with_usage(const char *name, GError **error)
{
    g_autoptr(GPtrArray) usages = g_ptr_array_new_with_free_func(g_free);
    FOR_SUBCOMMANDS (row)
        if (g_strcmp0(row->name, name) == 0)
            g_ptr_array_add(usages, subcommand_usage(row));
    g_autofree char *list = join_list(usages, ", or cudalearn ");
    return fail(error, ERROR_INPUT, "usage: cudalearn %s", list);
}

gboolean options_parse(Options *options, char **argv, GError **error)
{
    *options = (Options){.subcommand = subcommand_find(first_argument(argv + 1), NULL),
                         .gpu_via = g_strdup(g_getenv("CUDALEARN_GPU_VIA")),
                         .present.pause = DEFAULT_PAUSE_SECONDS};
    g_auto(GStrv) words = g_strdupv(argv);
    if (takes_nvcc_flags(options->subcommand))
        take_program_words(&options->exec, words);
    /* The format is read first, because it decides how a mistake in the others is reported. */
    if (!read_options(options, "format", &words, error) ||
        !read_options(options, NULL, &words, error))
        return FALSE;
    /* An empty command means this machine's GPU. */
    if (g_strcmp0(options->gpu_via, "") == 0)
        g_clear_pointer(&options->gpu_via, g_free);
    g_autofree char *given_course = options->course;
    options->course = options_choose_course(given_course);
    options->help |= g_strcmp0(words[1], "help") == 0;
    if (take_arguments(options, words) || options->help || options->version)
        return TRUE;
    if (options->subcommand->name != NULL)
        return fail_with_usage(options->subcommand->name, error);
    g_autoptr(GPtrArray) names = subcommand_names();
    g_autofree char *near = suggest(words[1], names);
    return fail(error, ERROR_INPUT, "there is no subcommand `%s`%s", words[1],
                *near != '\0' ? near : "; `cudalearn --help` lists them");
}

void options_clear(Options *options)
{
    g_strfreev(options->arguments);
    g_free(options->gpu_via);
    g_free(options->course);
    g_free(options->model_output);
    g_free(options->handout.output);
    g_free(options->grading.source);
    g_strfreev(options->exec.flags);
    g_strfreev(options->exec.libraries);
    g_strfreev(options->exec.arguments);
    g_free(options->exec.report);
    g_free(options->exec.model);
    g_free(options->exec.svg);
}

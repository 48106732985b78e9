#include "author/named-files.h"

#include <string.h>

#include "author/files.h"

static gboolean is_in_name(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '-';
}

static gboolean has_word(const GString *text, const char *name)
{
    for (const char *at = text->str; (at = strstr(at, name)) != NULL; at++) {
        const char *after = at + strlen(name);
        if ((at == text->str || !is_in_name(at[-1])) && !is_in_name(after[*after == '.']))
            return TRUE;
    }
    return FALSE;
}

/* `file` and `kernels` are relative to the course. A mistake, or a source of another lesson, must
 * be named with its folder, as a step that runs it does. A file with a bare word for a name is
 * never taken: the text would be bound to hold some such word by chance. */
static gboolean is_needed(const char *file, const char *kernels, const GString *text)
{
    const char *name = strrchr(file, '/') + 1;
    if (strchr(name, '.') == NULL)
        return FALSE;
    if (!g_str_has_prefix(file, "kernels/"))
        return !g_str_has_suffix(file, ".md") && !g_str_has_suffix(file, ".cu") &&
               has_word(text, name);
    if (!g_str_has_prefix(file, kernels))
        return has_word(text, file);
    const char *own = file + strlen(kernels);
    return g_str_equal(own, "starter.cu") || g_str_equal(own, "reference.c") ||
           has_word(text, g_str_has_prefix(own, "mistakes/") ? own : name);
}

/* Those under lessons/, kernels/ and data/. The rest of a teacher's folder is no part of a course.
 */
static GPtrArray *list_course(const char *top)
{
    static const char *const parts[] = {"lessons", "kernels", "data"};
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    for (gsize p = 0; p < G_N_ELEMENTS(parts); p++) {
        g_autofree char *folder = g_build_filename(top, parts[p], NULL);
        g_autoptr(GPtrArray) inner = files_below(folder);
        for (guint i = 0; i < inner->len; i++)
            g_ptr_array_add(files, g_build_filename(parts[p], inner->pdata[i], NULL));
    }
    return files;
}

gboolean named_files_copy(const Lesson *lesson, GString *text, gboolean with_solutions,
                          const char *folder, GError **error)
{
    g_autofree char *top = g_path_get_dirname(lesson->folder);
    g_autofree char *kernels = g_strdup_printf("kernels/%s/", lesson->id);
    g_autoptr(GPtrArray) files = list_course(top);
    for (guint i = 0; i < files->len;) {
        if ((!with_solutions && g_str_has_suffix(files->pdata[i], "/solution.cu")) ||
            !is_needed(files->pdata[i], kernels, text)) {
            i++;
            continue;
        }
        g_autofree char *from = g_build_filename(top, files->pdata[i], NULL), *contents = NULL;
        g_autofree char *to = g_build_filename(folder, files->pdata[i], NULL);
        if (!files_copy(from, to, error) || !g_file_get_contents(from, &contents, NULL, error))
            return FALSE;
        /* It may name a file that has been passed over. */
        g_string_append_printf(text, "\n%s", contents);
        g_ptr_array_remove_index(files, i);
        i = 0;
    }
    return TRUE;
}

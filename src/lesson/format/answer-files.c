#include "lesson/format/answer-files.h"

#include <string.h>

#include "base/paths.h"

gboolean answer_is_other_file(const Lesson *lesson, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    for (guint i = 0; i < lesson->exercise->files->len; i++)
        if (g_ascii_strcasecmp(((const Passage *)lesson->exercise->files->pdata[i])->text, name) ==
            0)
            return TRUE;
    return FALSE;
}

static char *other_path(const char *main_path, const char *name)
{
    gsize length = strlen(main_path) - (path_has_ending(main_path, ".cu") ? strlen(".cu") : 0);
    return g_strdup_printf("%.*s/%s", (int)length, main_path, name);
}

GPtrArray *answer_file_names(const Lesson *lesson, const char *main_path)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(paths, g_strdup(main_path));
    for (guint i = 0; i < lesson->exercise->files->len; i++)
        g_ptr_array_add(
            paths,
            other_path(main_path, ((const Passage *)lesson->exercise->files->pdata[i])->text));
    return paths;
}

/* `wanted`, or else a file in its folder whose name differs only in case; NULL if there is none. */
static char *find_file(const char *wanted)
{
    if (g_file_test(wanted, G_FILE_TEST_EXISTS))
        return g_strdup(wanted);
    g_autofree char *folder = g_path_get_dirname(wanted), *name = g_path_get_basename(wanted);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *each; listing != NULL && (each = g_dir_read_name(listing)) != NULL;)
        if (g_ascii_strcasecmp(each, name) == 0)
            return g_build_filename(folder, each, NULL);
    return NULL;
}

static gboolean is_variant_of_solution(const Lesson *lesson, const char *main_path)
{
    g_autofree char *whole = g_canonicalize_filename(main_path, NULL);
    g_autofree char *mistakes = lesson_file(lesson, LESSON_MISTAKES);
    g_autofree char *alternatives = lesson_file(lesson, LESSON_ALTERNATIVES);
    return path_is_within(whole, mistakes) || path_is_within(whole, alternatives);
}

static char *find_other_file(const Lesson *lesson, const char *main_path, const char *name)
{
    g_autofree char *own = other_path(main_path, name);
    g_autofree char *folder = g_path_get_dirname(main_path);
    g_autofree char *second = is_variant_of_solution(lesson, main_path)
                                  ? g_build_filename(lesson->kernels, "solution", name, NULL)
                                  : g_build_filename(folder, name, NULL);
    char *found = find_file(own);
    return found != NULL ? found : find_file(second);
}

GPtrArray *answer_other_files(const Lesson *lesson, const char *main_path)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < lesson->exercise->files->len; i++) {
        const Passage *name = lesson->exercise->files->pdata[i];
        char *path = find_other_file(lesson, main_path, name->text);
        if (path != NULL)
            g_ptr_array_add(paths, path);
    }
    return paths;
}

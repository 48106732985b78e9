#include "author/gradescope.h"

#include "author/files.h"
#include "author/named-files.h"
#include "author/solution-figures.h"
#include "base/child.h"
#include "base/paths.h"
#include "base/scratch.h"
#include "config.h"

static gboolean copy_part(const char *from, const char *to, const char *part, GError **error)
{
    g_autofree char *source = g_build_filename(from, part, NULL);
    g_autofree char *copy = g_build_filename(to, part, NULL);
    if (!g_file_test(source, G_FILE_TEST_IS_DIR))
        return files_copy(source, copy, error);
    /* A build in the source tree leaves objects there, and make would not rebuild them. */
    g_autoptr(GPtrArray) files = files_below(source);
    for (guint i = 0; i < files->len; i++)
        if (!g_str_has_suffix(files->pdata[i], ".o") &&
            !copy_part(source, copy, files->pdata[i], error))
            return FALSE;
    return TRUE;
}

/* What `quickstart --build` needs. The built-in lessons are not among it. */
static gboolean copy_source(const char *given, const char *folder, GError **error)
{
    static const char *const parts[] = {
        "LICENSE",   "README",     "Makefile.am", "configure.ac",      "quickstart",
        "build-aux", "m4",         "src",         "headers",           "models",
        "explain",   "completion", "docs",        "tests/Makefile.inc"};
    g_autofree char *own = paths_data("");
    const char *source = given != NULL ? given : own;
    g_autofree char *marker = g_build_filename(source, "src", "grade", NULL);
    if (!g_file_test(marker, G_FILE_TEST_IS_DIR))
        return fail(error, ERROR_INPUT,
                    "the archive must hold cudalearn's source, which is not in %s; name a clone or "
                    "an unpacked release with --source FOLDER",
                    source);
    g_autofree char *to = g_build_filename(folder, "cudalearn", NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        if (!copy_part(source, to, parts[i], error))
            return FALSE;
    return TRUE;
}

static gboolean copy_course(const Lesson *lesson, guint64 seed, const char *folder, GError **error)
{
    g_autofree char *course = g_build_filename(folder, "course", NULL);
    g_autofree char *index = g_build_filename(course, "lessons", "course.md", NULL);
    g_autofree char *copy = g_strdup_printf("%s/lessons/%s.md", course, lesson->id);
    g_autofree char *kernels = g_build_filename(course, "kernels", lesson->id, NULL);
    g_autoptr(GRegex) mark = g_regex_new("[[:punct:]]", 0, 0, NULL);
    g_autofree char *title = g_regex_replace(mark, lesson->title, -1, 0, "\\\\\\0", 0, NULL);
    g_autofree char *list = g_strdup_printf("1. [%s](%s.md)\n", title, lesson->id);
    g_autoptr(Document) document = document_load(lesson->path, error);
    if (document == NULL || !solution_figures_record(lesson, document, seed, error))
        return FALSE;
    g_autofree char *contents = g_strjoinv("\n", document->lines);
    g_autofree char *top = g_path_get_dirname(lesson->folder);
    g_autoptr(NamedFiles) files = named_files_new(top);
    named_files_add_public(files, lesson, "");
    named_files_add_secret(files, lesson, contents);
    return files_write(index, list, error) && files_write(copy, contents, error) &&
           named_files_copy(files, TRUE, course, error) &&
           files_copy_tree(lesson->kernels, kernels, error);
}

static gboolean write_settings(const Lesson *lesson, const GradescopeOptions *options,
                               const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "settings", NULL);
    g_autofree char *id = g_shell_quote(lesson->id);
    g_autofree char *text = g_strdup_printf(
        "version='" PACKAGE_STRING "'\nlesson=%s\nseed=%" G_GUINT64_FORMAT "\nunsandboxed=%s\n", id,
        options->seed, options->allow_unsandboxed ? "yes" : "");
    return files_write(path, text, error);
}

/* zip would add .zip to a name that lacks it, so the archive is made under one of ours. */
static gboolean zip_folder(const char *scratch, const char *folder, const char *path,
                           GError **error)
{
    g_autofree char *archive = g_build_filename(scratch, "archive.zip", NULL);
    g_autoptr(Child) zip =
        child_start((const char *[]){"zip", "-qrX", archive, ".", NULL}, folder, NULL, error);
    g_autoptr(GString) log = g_string_new(NULL);
    if (zip == NULL || !child_wait(zip, log, error))
        return FALSE;
    if (zip->status != 0)
        return fail(error, ERROR_UNSUPPORTED, "zip failed: %s", g_strstrip(log->str));
    return files_copy(archive, path, error);
}

gboolean gradescope_write(const Lesson *lesson, const GradescopeOptions *options, const char *path,
                          GError **error)
{
    if (!lesson_require_exercise(lesson, error))
        return FALSE;
    if (exercise_runs_host_code(lesson->exercise) && !options->allow_unsandboxed)
        return fail(error, ERROR_INPUT,
                    "the answers to this lesson have host code, and bubblewrap rarely works in "
                    "a container. Add --allow-unsandboxed if you accept that an answer may then "
                    "read the hidden cases, or change its own score");
    g_autoptr(Scratch) scratch = files_check_absent(path, error) ? scratch_new(error) : NULL;
    if (scratch == NULL)
        return FALSE;
    g_autofree char *folder = g_build_filename(scratch, "contents", NULL);
    g_autofree char *scripts = paths_data("templates/gradescope");
    return copy_source(options->source, folder, error) && files_copy_tree(scripts, folder, error) &&
           copy_course(lesson, options->seed, folder, error) &&
           write_settings(lesson, options, folder, error) &&
           zip_folder(scratch, folder, path, error);
}

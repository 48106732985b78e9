#include "grade/roster.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/paths.h"
#include "base/textfile.h"
#include "base/words.h"
#include "compile/sandbox.h"
#include "lesson/reason.h"

enum { DEEPEST = 8 };

static void submission_free(gpointer data)
{
    Submission *submission = data;
    g_free(submission->student);
    g_free(submission->folder);
    g_free(submission->file);
    g_free(submission->message);
    g_clear_error(&submission->trouble);
    g_free(submission);
}

static Submission *add_submission(GPtrArray *roster, const char *file)
{
    Submission *submission = g_new0(Submission, 1);
    submission->file = g_strdup(file);
    g_ptr_array_add(roster, submission);
    return submission;
}

/* The paths in a folder, less what editors and archivers leave there. */
static GPtrArray *list_folder(const char *folder, GError **error)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    if (listing == NULL) {
        fail(error, ERROR_INPUT, "cannot read %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing)) != NULL;)
        if (name[0] != '.' && !g_str_equal(name, "__MACOSX"))
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_names);
    return paths;
}

static gboolean is_source(const char *path)
{
    return path_has_ending(path, ".cu") && g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

static gboolean find_sources(const char *folder, int depth, GPtrArray *found, GError **error)
{
    g_autoptr(GPtrArray) paths = list_folder(folder, error);
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (is_source(path))
            g_ptr_array_add(found, g_strdup(path));
        else if (depth < DEEPEST && g_file_test(path, G_FILE_TEST_IS_DIR) &&
                 !g_file_test(path, G_FILE_TEST_IS_SYMLINK) &&
                 !find_sources(path, depth + 1, found, error))
            return FALSE;
    }
    return paths != NULL;
}

/* The only one, or else the nearest to the top that has the name. */
static const char *choose_source(const GPtrArray *sources, const char *wanted)
{
    const char *best = sources->len == 1 ? sources->pdata[0] : NULL;
    for (guint i = 0; i < sources->len; i++) {
        const char *path = sources->pdata[i];
        if (g_ascii_strcasecmp(strrchr(path, '/') + 1, wanted) == 0 &&
            (best == NULL || strlen(path) < strlen(best)))
            best = path;
    }
    return best;
}

static void refuse_link(Submission *submission)
{
    submission->reason = REASON_INCLUDE;
    submission->message = g_strdup("the answer is a link to a file outside the submission");
}

static void add_student(GPtrArray *roster, const char *lesson, const char *folder)
{
    Submission *submission = add_submission(roster, folder);
    submission->student = g_path_get_basename(folder);
    submission->folder = g_strdup(folder);
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    if (!find_sources(folder, 0, sources, &submission->trouble))
        return;
    g_autofree char *wanted = g_strconcat(lesson, ".cu", NULL);
    const char *file = choose_source(sources, wanted);
    if (file == NULL) {
        submission->reason = REASON_MISSING;
        submission->message = sources->len == 0
                                  ? g_strdup("there is no .cu file in this folder")
                                  : g_strdup_printf("there are %u .cu files, and none is called %s",
                                                    sources->len, wanted);
        return;
    }
    g_free(submission->file);
    submission->file = g_strdup(file);
    file_check_readable(submission->file, &submission->trouble);
    g_autofree char *real = realpath(file, NULL), *home = realpath(folder, NULL);
    if (real != NULL && home != NULL && !path_is_within(real, home))
        refuse_link(submission);
}

static void add_file(GPtrArray *roster, const char *path)
{
    file_check_readable(path, &add_submission(roster, path)->trouble);
}

static void add_class(GPtrArray *roster, const char *lesson, const char *folder)
{
    guint earlier = roster->len;
    GError *trouble = NULL;
    g_autoptr(GPtrArray) paths = list_folder(folder, &trouble);
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            add_student(roster, lesson, path);
        else if (is_source(path) && g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            refuse_link(add_submission(roster, path));
        else if (is_source(path))
            add_file(roster, path);
    }
    if (paths != NULL && roster->len == earlier)
        fail(&trouble, ERROR_INPUT, "%s has no subfolder for a student, and no .cu file", folder);
    if (trouble != NULL)
        add_submission(roster, folder)->trouble = trouble;
}

/* Whether the lesson's file is the one source at its top. */
static gboolean is_students_folder(const char *lesson, const char *folder)
{
    g_autofree char *wanted = g_strconcat(lesson, ".cu", NULL);
    g_autoptr(GPtrArray) paths = list_folder(folder, NULL);
    gboolean has_answer = FALSE;
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (is_source(path) && g_ascii_strcasecmp(strrchr(path, '/') + 1, wanted) != 0)
            return FALSE;
        has_answer |= is_source(path);
    }
    return has_answer;
}

/* A solution may lie at the top of a class's folder, beside the students' own. */
static gboolean has_students(const char *lesson, const char *folder)
{
    g_autoptr(GPtrArray) paths = list_folder(folder, NULL);
    guint count = 0;
    for (guint i = 0; paths != NULL && i < paths->len; i++)
        count += is_students_folder(lesson, paths->pdata[i]);
    return count > 1;
}

GPtrArray *roster_read(const char *lesson, const char *const *arguments)
{
    GPtrArray *roster = g_ptr_array_new_with_free_func(submission_free);
    gboolean are_several = arguments[0] != NULL && arguments[1] != NULL;
    for (; *arguments != NULL; arguments++) {
        if (!g_file_test(*arguments, G_FILE_TEST_IS_DIR))
            add_file(roster, *arguments);
        else if ((are_several || is_students_folder(lesson, *arguments)) &&
                 !has_students(lesson, *arguments))
            add_student(roster, lesson, *arguments);
        else
            add_class(roster, lesson, *arguments);
    }
    return roster;
}

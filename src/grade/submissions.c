#include "grade/submissions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/paths.h"
#include "compile/sandbox.h"
#include "compile/unit.h"
#include "formats/textfile.h"
#include "grade/student-files.h"
#include "lesson/format/answer-files.h"
#include "lesson/format/reason.h"

enum { MOST_NAMED = 3 };

static void submission_free(gpointer data)
{
    Submission *submission = data;
    g_free(submission->student);
    g_free(submission->folder);
    g_free(submission->file);
    g_free(submission->message);
    g_clear_error(&submission->tool_error);
    g_free(submission);
}

static Submission *add_submission(GPtrArray *submissions, const char *file)
{
    Submission *submission = g_new0(Submission, 1);
    submission->file = g_strdup(file);
    g_ptr_array_add(submissions, submission);
    return submission;
}

/* "a.pdf, b.zip, c.txt and 2 more", relative to `folder`. */
static char *list_names(const GPtrArray *paths, const char *folder)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(paths->len, MOST_NAMED); i++) {
        const char *inner = (const char *)paths->pdata[i] + strlen(folder);
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", inner + strspn(inner, "/"));
    }
    if (paths->len > MOST_NAMED)
        g_string_append_printf(text, " and %u more", paths->len - MOST_NAMED);
    return g_string_free(text, FALSE);
}

static void refuse_link(Submission *submission)
{
    submission->reason = REASON_INCLUDE;
    submission->message = g_strdup("the answer is a link to a file outside the submission");
}

static void refuse_others(Submission *submission, const char *names)
{
    fail(&submission->tool_error, ERROR_INPUT, "there is no .cu file, only %s; %s", names,
         g_regex_match_simple("\\.(zip|rar|7z|tar|t?gz)\\b", names, G_REGEX_RAW | G_REGEX_CASELESS,
                              0)
             ? "unpack the archive, and grade again"
             : "look at it yourself");
}

/* Returns the answer. If there is not exactly one candidate, it returns NULL and sets the
 * submission's failure. */
static const char *choose_answer(Submission *submission, const Lesson *lesson,
                                 const Contents *contents)
{
    const char *folder = submission->folder;
    g_autoptr(GPtrArray) candidates = list_candidates(lesson->id, folder, contents->sources);
    const GPtrArray *others = contents->others;
    if (candidates->len == 1)
        return candidates->pdata[0];
    if (candidates->len == 0 && others->len == 1 && may_be_code(others->pdata[0]))
        return others->pdata[0];
    g_autofree char *names = list_names(candidates->len > 0 ? candidates : others, folder);
    if (candidates->len > 0) {
        fail(&submission->tool_error, ERROR_INPUT,
             "there are %u .cu files that could be the answer: %s. Keep one, or name one to "
             "`check`; "
             "if they are by different students, give `check` this folder alone",
             candidates->len, names);
    } else if (others->len > 0) {
        refuse_others(submission, names);
    } else {
        submission->reason = REASON_MISSING;
        submission->message = g_strdup("there is no .cu file in this folder");
    }
    return NULL;
}

/* Whether no file of the answer is a link that leads out of `folder`. */
static gboolean stays_within(const Lesson *lesson, const char *file, const char *folder)
{
    g_autoptr(GPtrArray) paths = answer_other_files(lesson, file);
    g_ptr_array_add(paths, g_strdup(file));
    g_autofree char *home = realpath(folder, NULL);
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *real = realpath(paths->pdata[i], NULL);
        if (real != NULL && home != NULL && !path_is_within(real, home))
            return FALSE;
    }
    return TRUE;
}

static void add_student(GPtrArray *submissions, const Lesson *lesson, const char *folder)
{
    Submission *submission = add_submission(submissions, folder);
    g_autofree char *whole = g_canonicalize_filename(folder, NULL);
    submission->student = g_path_get_basename(whole);
    submission->folder = g_strdup(folder);
    g_auto(Contents) contents = read_contents(folder, &submission->tool_error);
    for (guint i = contents.sources->len; i-- > 0 && contents.sources->len > 1;)
        if (answer_is_other_file(lesson, contents.sources->pdata[i]))
            g_ptr_array_remove_index(contents.sources, i);
    const char *file =
        submission->tool_error == NULL ? choose_answer(submission, lesson, &contents) : NULL;
    if (file == NULL)
        return;
    g_free(submission->file);
    submission->file = g_strdup(file);
    file_check_readable(submission->file, &submission->tool_error);
    if (!stays_within(lesson, file, folder))
        refuse_link(submission);
}

static void add_file(GPtrArray *submissions, const char *path)
{
    Submission *submission = add_submission(submissions, path);
    if (file_check_readable(path, &submission->tool_error) && !may_be_code(path) &&
        strchr(name_of(path), '.') != NULL)
        refuse_others(submission, name_of(path));
}

/* The shell has made the report's file before we start. */
static gboolean is_our_output(const char *path)
{
    struct stat file, stream;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (stat(path, &file) == 0 && fstat(descriptor, &stream) == 0 &&
            file.st_dev == stream.st_dev && file.st_ino == stream.st_ino)
            return TRUE;
    return FALSE;
}

/* The names of the files that the lone answers among `paths` include, and that these include. */
static GHashTable *list_included(const char *const *paths, guint count)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < count; i++) {
        g_autoptr(Unit) unit =
            is_source(paths[i]) ? unit_read(paths[i], NULL, NULL, NULL, NULL) : NULL;
        for (guint k = 1; unit != NULL && k < unit->files->len; k++)
            g_hash_table_add(names, g_strdup(name_of(((UnitFile *)unit->files->pdata[k])->path)));
    }
    return names;
}

static gboolean is_someones_work(const Lesson *lesson, const char *path, GHashTable *included)
{
    if (answer_is_other_file(lesson, path))
        return FALSE;
    return is_source(path) ||
           (!g_hash_table_contains(included, name_of(path)) && !is_our_output(path));
}

/* The folder's only subfolder, if no source lies beside it; otherwise NULL. */
static char *only_subfolder(const char *folder)
{
    g_autoptr(GPtrArray) paths = list_folder(folder, NULL);
    const char *only = NULL;
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        if (is_source(paths->pdata[i]) || (only != NULL && is_folder(paths->pdata[i])))
            return NULL;
        only = is_folder(paths->pdata[i]) ? paths->pdata[i] : only;
    }
    return only != NULL && !g_file_test(only, G_FILE_TEST_IS_SYMLINK) ? g_strdup(only) : NULL;
}

/* What stands at the top of a folder. */
typedef struct {
    guint students;       /* subfolders that may be named for one */
    guint with_sources;   /* those of them that hold a source */
    guint with_answers;   /* those in which one has the lesson's name */
    guint sources, named; /* sources, and those with the lesson's name */
    guint versions;       /* other sources that are versions of those */
    guint renamed;        /* sources with more in their name, as an LMS adds a student's */
} FolderCounts;

static FolderCounts count_folder(const Lesson *lesson, const char *folder)
{
    FolderCounts found = {0};
    g_autoptr(GPtrArray) paths = list_folder(folder, NULL);
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (is_source(path) && !answer_is_other_file(lesson, path)) {
            found.sources++;
            found.named += has_lessons_name(lesson->id, path);
            found.versions += is_version(lesson->id, path) && !has_lessons_name(lesson->id, path);
            found.renamed +=
                strstr(name_of(path), lesson->id) != NULL && !is_version(lesson->id, path);
        } else if (is_folder(path) && may_be_a_student(lesson->id, name_of(path))) {
            g_auto(Contents) contents = read_contents(path, NULL);
            gboolean has_answer = FALSE;
            for (guint k = 0; k < contents.sources->len; k++)
                has_answer |= has_lessons_name(lesson->id, contents.sources->pdata[k]);
            found.students++;
            found.with_sources += contents.sources->len > 0;
            found.with_answers += has_answer;
        }
    }
    return found;
}

/* A solution may lie at the top of a class's folder, beside the students' own. */
static gboolean has_students(FolderCounts found)
{
    return found.students > 1 && found.with_sources > 0;
}

/* An archive unpacks into a folder of its own, and perhaps into another inside that. */
static gboolean wraps_class(const Lesson *lesson, const char *folder)
{
    g_autofree char *inner = only_subfolder(folder);
    FolderCounts found = count_folder(lesson, folder);
    return has_students(found) || (found.named == 0 && (found.renamed > 1 || found.sources > 2)) ||
           (inner != NULL && wraps_class(lesson, inner));
}

static void add_class(GPtrArray *submissions, const Lesson *lesson, const char *folder)
{
    guint earlier = submissions->len;
    GError *tool_error = NULL;
    g_autoptr(GPtrArray) paths = list_folder(folder, &tool_error);
    g_autofree char *only = only_subfolder(folder);
    g_autoptr(GHashTable) included =
        paths != NULL ? list_included((const char *const *)paths->pdata, paths->len) : NULL;
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        const char *path = paths->pdata[i];
        if (is_folder(path) && (only != NULL ? wraps_class(lesson, path)
                                             : count_folder(lesson, path).with_answers > 2 &&
                                                   !g_file_test(path, G_FILE_TEST_IS_SYMLINK)))
            add_class(submissions, lesson, path);
        else if (is_folder(path))
            add_student(submissions, lesson, path);
        else if (may_be_code(path) && g_file_test(path, G_FILE_TEST_IS_SYMLINK))
            refuse_link(add_submission(submissions, path));
        else if (is_someones_work(lesson, path, included))
            add_file(submissions, path);
    }
    if (paths != NULL && submissions->len == earlier)
        fail(&tool_error, ERROR_INPUT, "%s has no subfolder for a student, and no .cu file",
             folder);
    if (tool_error != NULL)
        add_submission(submissions, folder)->tool_error = tool_error;
}

/* Among several arguments a folder is more likely a student's, and alone a class's. */
static gboolean is_one_student(const Lesson *lesson, const char *folder, gboolean are_several)
{
    FolderCounts found = count_folder(lesson, folder);
    if (are_several)
        return found.with_answers < 2;
    return found.named > 0 && found.sources == found.named + found.versions && !has_students(found);
}

GPtrArray *submissions_find(const Lesson *lesson, const char *const *arguments,
                            gboolean one_student)
{
    GPtrArray *submissions = g_ptr_array_new_with_free_func(submission_free);
    guint count = g_strv_length((char **)arguments);
    g_autoptr(GHashTable) included = list_included(arguments, count);
    for (guint i = 0; i < count; i++) {
        if (!is_folder(arguments[i])) {
            if (count == 1 || is_someones_work(lesson, arguments[i], included))
                add_file(submissions, arguments[i]);
        } else if (one_student || is_one_student(lesson, arguments[i], count > 1)) {
            add_student(submissions, lesson, arguments[i]);
        } else {
            add_class(submissions, lesson, arguments[i]);
        }
    }
    return submissions;
}

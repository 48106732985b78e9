#include "lesson/playback/learner-files.h"

#include <string.h>

#include "formats/savefile.h"
#include "lesson/format/answer-files.h"

enum { DIGEST_DIGITS = 12 };

static char *digest(const char *text)
{
    char *digits = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    digits[DIGEST_DIGITS] = '\0';
    return digits;
}

char *learner_state_path(const char *name)
{
    const char *state = g_getenv("XDG_STATE_HOME");
    if (state != NULL && *state != '\0')
        return g_build_filename(state, "cudalearn", name, NULL);
    return g_build_filename(g_get_home_dir(), ".local", "state", "cudalearn", name, NULL);
}

/* `lessons` is the folder of a teacher's lesson files. */
static char *state_folder_of(const WorkOwner *owner, const char *lessons)
{
    const char *room = owner->in_class ? "classroom" : NULL;
    if (owner->course->built_in && g_str_equal(lessons, owner->course->folder))
        return learner_state_path(room);
    g_autofree char *top = g_path_get_dirname(lessons);
    g_autofree char *name = g_path_get_basename(top);
    g_autofree char *digits = digest(lessons);
    g_autofree char *folder = g_strdup_printf("%s-%s", name, digits);
    g_autofree char *relative = g_build_filename("courses", folder, room, NULL);
    return learner_state_path(relative);
}

char *learner_course_folder(const WorkOwner *owner)
{
    return state_folder_of(owner, owner->course->folder);
}

static gboolean write_file(const char *path, const char *text, gssize length, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    return g_file_set_contents(path, text, length, error);
}

/* Gives the path of `name` in the lesson's work folder, which is a copy of `original` unless it
 * was there already. */
static char *work_file(const WorkOwner *owner, const Lesson *lesson, const char *name,
                       const char *original, GError **error)
{
    g_autofree char *home = state_folder_of(owner, lesson->folder);
    g_autofree char *relative = g_build_filename(home, "work", name, NULL);
    g_autofree char *path = g_canonicalize_filename(relative, NULL);
    if (g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
        return g_steal_pointer(&path);
    g_autofree char *text = NULL;
    gsize length;
    if (!g_file_get_contents(original, &text, &length, error) ||
        !write_file(path, text, (gssize)length, error))
        return NULL;
    return g_steal_pointer(&path);
}

GPtrArray *learner_answer_paths(const WorkOwner *owner, const Lesson *lesson, GError **error)
{
    g_autoptr(GPtrArray) starters = answer_file_names(lesson, "starter.cu");
    g_autofree char *main_name = g_strconcat(lesson->id, ".cu", NULL);
    g_autoptr(GPtrArray) names = answer_file_names(lesson, main_name);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *starter = lesson_file(lesson, starters->pdata[i]);
        char *path = work_file(owner, lesson, names->pdata[i], starter, error);
        if (path == NULL)
            return NULL;
        g_ptr_array_add(paths, path);
    }
    return g_steal_pointer(&paths);
}

char *learner_answer_path(const WorkOwner *owner, const Lesson *lesson, GError **error)
{
    g_autoptr(GPtrArray) paths = learner_answer_paths(owner, lesson, error);
    return paths != NULL ? g_strdup(paths->pdata[0]) : NULL;
}

/* work/add.1.cu for work/add.cu, or the first such name that is free. */
static char *name_for_copy(const char *answer)
{
    for (guint number = 1;; number++) {
        g_autofree char *path =
            g_strdup_printf("%.*s.%u.cu", (int)(strlen(answer) - strlen(".cu")), answer, number);
        if (!g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
            return g_steal_pointer(&path);
    }
}

static gboolean restart_file(const char *answer, const char *starter, GPtrArray *kept,
                             GError **error)
{
    g_autofree char *work = NULL, *fresh = NULL;
    gsize work_length, fresh_length;
    if (!g_file_get_contents(answer, &work, &work_length, error) ||
        !g_file_get_contents(starter, &fresh, &fresh_length, error))
        return FALSE;
    if (work_length == fresh_length && memcmp(work, fresh, work_length) == 0)
        return TRUE;
    /* The copy is on the disk before the answer changes. */
    char *copy = name_for_copy(answer);
    g_ptr_array_add(kept, copy);
    return g_file_set_contents_full(copy, work, (gssize)work_length,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0666, error) &&
           savefile_write(answer, fresh, fresh_length, error);
}

gboolean learner_restart_answer(const WorkOwner *owner, const Lesson *lesson, GPtrArray *kept,
                                GError **error)
{
    g_autoptr(GPtrArray) starters = answer_file_names(lesson, "starter.cu");
    g_autoptr(GPtrArray) paths = learner_answer_paths(owner, lesson, error);
    for (guint i = 0; paths != NULL && i < paths->len; i++) {
        g_autofree char *starter = lesson_file(lesson, starters->pdata[i]);
        if (!restart_file(paths->pdata[i], starter, kept, error))
            return FALSE;
    }
    return paths != NULL;
}

static char *examples_folder(void)
{
    g_autofree char *folder =
        g_build_filename(g_get_user_cache_dir(), "cudalearn", "examples", NULL);
    return g_canonicalize_filename(folder, NULL);
}

char *learner_example_path(const Part *example, GError **error)
{
    g_autofree char *folder = examples_folder();
    g_autofree char *digits = digest(example->body.text);
    g_autofree char *path = g_build_filename(folder, digits, example->file, NULL);
    g_autofree char *text = NULL;
    if (g_file_get_contents(path, &text, NULL, NULL) && g_str_equal(text, example->body.text))
        return g_steal_pointer(&path);
    return write_file(path, example->body.text, -1, error) ? g_steal_pointer(&path) : NULL;
}

char *learner_editable_path(const WorkOwner *owner, const Lesson *lesson, const char *path,
                            GError **error)
{
    g_autofree char *examples = examples_folder();
    if (!g_str_has_prefix(path, examples) && !g_str_has_prefix(path, lesson->kernels))
        return g_strdup(path);
    g_autofree char *file = g_path_get_basename(path);
    g_autofree char *name = g_build_filename("examples", lesson->id, file, NULL);
    return work_file(owner, lesson, name, path, error);
}

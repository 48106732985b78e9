#include "lesson/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <sys/file.h>
#include <unistd.h>

enum { PROGRESS_VERSION = 1 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

struct Progress {
    char *folder, *path;
    Sink *sink;
    json_t *root;       /* always an object with an object "lessons" */
    gboolean in_memory; /* the file cannot be used, and the learner has been told */
};

static void warn(Progress *progress, const char *message)
{
    emit_warning(progress->sink, &(ProblemEvent){.message = message});
}

static void give_up_file(Progress *progress, const char *cause)
{
    g_autofree char *message =
        g_strdup_printf("progress is not being saved in %s: %s", progress->path, cause);
    warn(progress, message);
    progress->in_memory = TRUE;
}

static void set_aside(Progress *progress)
{
    g_autofree char *kept = g_strconcat(progress->path, ".damaged-XXXXXX", NULL);
    int placeholder = g_mkstemp(kept);
    if (placeholder < 0 || close(placeholder) != 0 || g_rename(progress->path, kept) != 0) {
        give_up_file(progress, g_strerror(errno));
        return;
    }
    g_autofree char *message = g_strdup_printf(
        "the progress file was damaged, so it was moved to %s. Your answers are untouched.", kept);
    warn(progress, message);
}

/* The caller holds the lock. */
static void read_file(Progress *progress)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    gsize length;
    if (!g_file_get_contents(progress->path, &text, &length, &error)) {
        if (!g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
            give_up_file(progress, error->message);
        return;
    }
    gsize mark = g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;
    g_autoptr(json_t) root = json_loadb(text + mark, length - mark, 0, NULL);
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version > PROGRESS_VERSION) {
        give_up_file(progress, "a newer cudalearn wrote that file");
    } else if (version < 1 || !json_is_object(json_object_get(root, "lessons"))) {
        set_aside(progress);
    } else {
        json_decref(progress->root);
        progress->root = g_steal_pointer(&root);
    }
}

/* Locks the file and reads it. Gives the descriptor that holds the lock, or -1. */
static int begin(Progress *progress)
{
    if (progress->in_memory)
        return -1;
    g_autofree char *path = g_build_filename(progress->folder, "progress.lock", NULL);
    g_mkdir_with_parents(progress->folder, 0700);
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    /* Where the file system has no locks, each write is still whole. */
    while (lock >= 0 && flock(lock, LOCK_EX) != 0 && errno == EINTR)
        continue;
    read_file(progress);
    return lock;
}

static void unlock(int lock)
{
    if (lock >= 0)
        close(lock);
}

static void commit(Progress *progress, int lock)
{
    g_autoptr(GError) error = NULL;
    char *json = json_dumps(progress->root, JSON_INDENT(2));
    g_autofree char *text = g_strconcat(json, "\n", NULL);
    free(json);
    if (!progress->in_memory && !g_file_set_contents(progress->path, text, -1, &error))
        give_up_file(progress, error->message);
    unlock(lock);
}

void progress_refresh(Progress *progress)
{
    if (g_file_test(progress->path, G_FILE_TEST_EXISTS))
        unlock(begin(progress));
}

Progress *progress_open(const char *folder, Sink *sink)
{
    Progress *progress = g_new0(Progress, 1);
    progress->folder = g_strdup(folder);
    progress->path = g_build_filename(folder, "progress.json", NULL);
    progress->sink = sink;
    progress->root = json_pack("{s:i, s:{}}", "version", PROGRESS_VERSION, "lessons");
    progress_refresh(progress);
    return progress;
}

void progress_free(Progress *progress)
{
    json_decref(progress->root);
    g_free(progress->folder);
    g_free(progress->path);
    g_free(progress);
}

static json_t *find_record(const Progress *progress, const char *lesson)
{
    return json_object_get(json_object_get(progress->root, "lessons"), lesson);
}

static void set_field(Progress *progress, const char *lesson, const char *key, json_t *value)
{
    if (!json_is_object(find_record(progress, lesson)))
        json_object_set_new(json_object_get(progress->root, "lessons"), lesson, json_object());
    json_object_set_new(find_record(progress, lesson), key, value);
}

const char *progress_current(const Progress *progress)
{
    return json_string_value(json_object_get(progress->root, "current"));
}

gboolean progress_is_done(const Progress *progress, const char *lesson)
{
    return json_is_true(json_object_get(find_record(progress, lesson), "done"));
}

guint progress_step(const Progress *progress, const char *lesson)
{
    json_int_t step = json_integer_value(json_object_get(find_record(progress, lesson), "step"));
    return (guint)CLAMP(step, 0, G_MAXINT);
}

void progress_set_step(Progress *progress, const char *lesson, guint step)
{
    int lock = begin(progress);
    json_object_set_new(progress->root, "current", json_string(lesson));
    set_field(progress, lesson, "step", json_integer(step));
    commit(progress, lock);
}

void progress_set_done(Progress *progress, const char *lesson)
{
    int lock = begin(progress);
    set_field(progress, lesson, "done", json_true());
    commit(progress, lock);
}

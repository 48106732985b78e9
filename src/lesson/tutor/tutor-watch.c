/* Judges a file whenever it is saved. It reads the file at intervals and compares, since change
 * events do not arrive from WSL's and other shared folders, and their times can be too coarse. */
#include <sys/stat.h>

#include "base/interrupt.h"
#include "base/paths.h"
#include "formats/textfile.h"
#include "lesson/format/answer-files.h"
#include "lesson/judging/judge.h"
#include "lesson/tutor/tutor-private.h"

enum { INTERVAL_US = 150000, POLLS_BEFORE_MISSING = 10, LARGEST_COMPARED = 1 << 20 };

typedef struct {
    Tutor *tutor;
    JudgingWorkspaces *workspaces;
    char *path;      /* NULL while the lesson has no exercise */
    gboolean is_own; /* the learner's answer, so that a pass counts */
    char *seen;      /* the file's time and text at the last poll; NULL when it was not there */
    char *judged;    /* its state at the last verdict */
    guint absences;  /* polls in a row that did not find it */
    char *current;   /* the lesson that a prompt had open last */
} Watch;

static void watch_clear(Watch *watch)
{
    g_clear_pointer(&watch->workspaces, workspaces_free);
    g_free(watch->path);
    g_free(watch->seen);
    g_free(watch->judged);
    g_free(watch->current);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Watch, watch_clear)

static char *state_of(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    g_autofree char *text = textfile_read(path, LARGEST_COMPARED, NULL);
    return g_strdup_printf("%lld.%ld %s", (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                           text != NULL ? text : "");
}

/* The states of all the answer's files; NULL when its main file is not there. */
static char *state_of_answer(const Watch *watch)
{
    char *state = state_of(watch->path);
    g_autoptr(GPtrArray) others = answer_other_files(watch->tutor->lesson, watch->path);
    for (guint i = 0; state != NULL && i < others->len; i++) {
        g_autofree char *earlier = state, *other = state_of(others->pdata[i]);
        state = g_strconcat(earlier, other, NULL);
    }
    return state;
}

static void judge(Watch *watch)
{
    Tutor *tutor = watch->tutor;
    Sink *view = tutor->options.view;
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *heading = g_date_time_format(now, "**Judging at %T**");
    emit_page(view, &(PageEvent){tutor->lesson->id, heading});
    g_autoptr(GError) error = NULL;
    g_auto(Verdict) verdict = {0};
    if (!judge_answer(watch->workspaces, tutor->lesson, watch->path, &verdict, &error)) {
        if (!interrupt_pending())
            sink_error(view, error);
        return;
    }
    verdict_emit(&verdict, view, tutor->lesson->id, watch->is_own ? NULL : watch->path);
    if (verdict.reason != NULL || !watch->is_own)
        return;
    tutor_mark_done(tutor);
    sink_note(view,
              "At the prompt, `solution` compares your answer with ours, and `next` goes on.");
}

/* The file must be the same in two polls, so that a file is not judged half written. */
static void poll_file(Watch *watch)
{
    char *state = state_of_answer(watch);
    gboolean settled = state != NULL && g_strcmp0(state, watch->seen) == 0;
    g_free(watch->seen);
    watch->seen = state;
    watch->absences = state == NULL ? watch->absences + 1 : 0;
    if (watch->absences == POLLS_BEFORE_MISSING)
        sink_note(watch->tutor->options.view, "The file is gone. It is judged when it comes back.");
    if (settled && g_strcmp0(state, watch->judged) != 0) {
        g_free(watch->judged);
        watch->judged = g_strdup(state);
        judge(watch);
    }
}

/* `file` is NULL for the learner's answer. */
static gboolean switch_lesson(Watch *watch, const char *name, const char *file, GError **error)
{
    Tutor *tutor = watch->tutor;
    if (!tutor_load(tutor, name, error))
        return FALSE;
    const Lesson *lesson = tutor->lesson;
    tutor_show_heading(tutor);
    g_clear_pointer(&watch->path, g_free);
    g_clear_pointer(&watch->judged, g_free);
    if (lesson->exercise == NULL)
        return TRUE;
    watch->is_own = file == NULL;
    watch->path = file != NULL ? g_strdup(file) : learner_answer_path(&tutor->owner, lesson, error);
    if (watch->path == NULL)
        return FALSE;
    g_autofree char *shown = paths_abbreviate(watch->path);
    sink_note(tutor->options.view, "Watching %s", shown);
    sink_note(tutor->options.view, "Each save is judged. Ctrl-C stops.");
    return TRUE;
}

static gboolean follow_prompt(Watch *watch, GError **error)
{
    Tutor *tutor = watch->tutor;
    progress_refresh(tutor->progress);
    const char *id = progress_current(tutor->progress);
    if (id == NULL || g_strcmp0(id, watch->current) == 0)
        return TRUE;
    g_free(watch->current);
    watch->current = g_strdup(id);
    return g_str_equal(id, tutor->lesson->id) || course_find(tutor->course, id) == NULL ||
           switch_lesson(watch, watch->current, NULL, error);
}

gboolean tutor_watch(Tutor *tutor, const char *name, const char *file, GError **error)
{
    const TutorOptions *options = &tutor->options;
    if (tutor_course(tutor, error) == NULL)
        return FALSE;
    const CourseEntry *next = tutor_next_unfinished(tutor);
    if (name == NULL && next == NULL)
        return fail(error, ERROR_INPUT, "you have finished every lesson; name the one to watch");
    if (file != NULL && !g_file_test(file, G_FILE_TEST_IS_REGULAR))
        return fail(error, ERROR_INPUT, "there is no file %s", file);
    g_auto(Watch) watch = {tutor, .current = g_strdup(progress_current(tutor->progress))};
    watch.workspaces = workspaces_new(options->device, options->workspace, options->threads, error);
    if (watch.workspaces == NULL ||
        !switch_lesson(&watch, name != NULL ? name : next->id, file, error))
        return FALSE;
    if (watch.path == NULL && name != NULL)
        return fail(error, ERROR_INPUT, "this lesson has no exercise");
    if (watch.path == NULL)
        sink_note(options->view, "This lesson has no exercise. Waiting for the next lesson.");
    for (; !interrupt_pending(); g_usleep(INTERVAL_US)) {
        if (name == NULL && !follow_prompt(&watch, error))
            return FALSE;
        if (watch.path != NULL)
            poll_file(&watch);
    }
    return TRUE;
}

/* `verify` and `check`. Each goes on past a lesson or file that it cannot judge, and ends with the
 * worst status. */
#include <errno.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "cli/subcommands.h"
#include "lesson/judge.h"
#include "lesson/verify.h"

typedef struct {
    Sink *view;
    Device *device;
    Workspace *workspace;
    Bench *bench;
    Course *course;
    Status status;
} Grader;

static void grader_clear(Grader *grader)
{
    g_clear_pointer(&grader->course, course_free);
    g_clear_pointer(&grader->bench, bench_free);
    g_clear_pointer(&grader->workspace, workspace_free);
    g_clear_pointer(&grader->device, device_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grader, grader_clear)

static gboolean grader_open(Grader *grader, const Options *options, GError **error)
{
    grader->course = course_load(options->course, error);
    if (grader->course == NULL)
        return FALSE;
    grader->device = device_open(options->backend, options->threads, error);
    if (grader->device == NULL)
        return FALSE;
    grader->workspace = workspace_new(grader->device, NULL);
    grader->bench = bench_new(grader->device, grader->workspace, options->threads, error);
    return grader->bench != NULL;
}

/* With an error, `passed` means nothing. */
static void tally(Grader *grader, gboolean passed, const GError *error)
{
    Status status = error != NULL ? report(grader->view, error)
                    : passed      ? STATUS_OK
                                  : STATUS_FAILED;
    grader->status = MAX(grader->status, status);
}

static void verify_file(Grader *grader, const Course *course, const char *path)
{
    g_autoptr(GError) error = NULL;
    gboolean passed = FALSE;
    verify_lesson(grader->bench, path, course_entry_of(course, path), grader->view, &passed,
                  &error);
    tally(grader, passed, error);
}

static void verify_course(Grader *grader, const Course *course)
{
    verify_listing(course, grader->view);
    for (guint i = 0; i < course->entries->len && !interrupt_pending(); i++)
        verify_file(grader, course, ((const CourseEntry *)course->entries->pdata[i])->path);
}

static gboolean check_readable(const char *path, GError **error)
{
    if (access(path, R_OK) != 0)
        return fail(error, ERROR_INPUT, "cannot read %s: %s", path, g_strerror(errno));
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
           fail(error, ERROR_INPUT, "%s is not a file", path);
}

/* A lesson's id wins over a folder of the same name, which ./NAME still reaches. */
static gboolean verify_argument(Grader *grader, const char *name, GError **error)
{
    if (course_find(grader->course, name) == NULL && g_file_test(name, G_FILE_TEST_IS_DIR)) {
        g_autoptr(Course) course = course_load(name, error);
        if (course != NULL)
            verify_course(grader, course);
        return course != NULL;
    }
    const char *path = course_resolve(grader->course, name, error);
    if (path == NULL || !check_readable(path, error))
        return FALSE;
    verify_file(grader, grader->course, path);
    return TRUE;
}

Status subcommand_verify(const Options *options, Sink *view)
{
    g_auto(Grader) grader = {.view = view};
    g_autoptr(GError) error = NULL;
    if (!grader_open(&grader, options, &error))
        return report(view, error);
    if (options->arguments[0] == NULL)
        verify_course(&grader, grader.course);
    for (GStrv name = options->arguments; *name != NULL && !interrupt_pending(); name++) {
        if (!verify_argument(&grader, *name, &error))
            tally(&grader, FALSE, error);
        g_clear_error(&error);
    }
    return grader.status;
}

static void check_file(Grader *grader, const Lesson *lesson, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_auto(Verdict) verdict = {0};
    if (check_readable(path, &error) && judge_answer(grader->bench, lesson, path, &verdict, &error))
        verdict_emit(&verdict, grader->view, lesson->id, path);
    else
        error_locate(&error, (Place){g_intern_string(path), 0, 0});
    tally(grader, verdict.reason == NULL, error);
}

Status subcommand_check(const Options *options, Sink *view)
{
    g_auto(Grader) grader = {.view = view};
    g_autoptr(GError) error = NULL;
    if (!grader_open(&grader, options, &error))
        return report(view, error);
    const char *path = course_resolve(grader.course, options->arguments[0], &error);
    g_autoptr(Lesson) lesson = path != NULL ? lesson_load(path, &error) : NULL;
    if (lesson == NULL)
        return report(view, error);
    for (GStrv file = options->arguments + 1; *file != NULL && !interrupt_pending(); file++)
        check_file(&grader, lesson, *file);
    return grader.status;
}

/* The commands about a lesson's exercise. */
#include "base/paths.h"
#include "formats/textfile.h"
#include "lesson/format/answer-files.h"
#include "lesson/format/listing.h"
#include "lesson/judging/judge.h"
#include "lesson/playback/player.h"
#include "lesson/tutor/tutor-private.h"

enum { LARGEST_COMPARED = 1 << 16 };

static gboolean need_exercise(const Tutor *tutor, GError **error)
{
    return tutor_need_lesson(tutor, error) &&
           (tutor->lesson->exercise != NULL ||
            fail(error, ERROR_INPUT, "this lesson has no exercise"));
}

static char *answer_path(const Tutor *tutor, GError **error)
{
    return need_exercise(tutor, error) ? learner_answer_path(&tutor->owner, tutor->lesson, error)
                                       : NULL;
}

gboolean tutor_start_exercise(Tutor *tutor, GError **error)
{
    g_autoptr(GPtrArray) paths = need_exercise(tutor, error)
                                     ? learner_answer_paths(&tutor->owner, tutor->lesson, error)
                                     : NULL;
    if (paths == NULL)
        return FALSE;
    const char *path = paths->pdata[0];
    g_autoptr(GString) page = g_string_new(paths->len > 1 ? "Your files are" : "Your file is");
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *shown = paths_abbreviate(paths->pdata[i]);
        g_string_append_printf(page, "%s `` %s ``", i > 0 ? "," : "", shown);
    }
    emit_page(tutor->options.view, &(PageEvent){tutor->lesson->id, page->str});
    /* The exercise opens even if the answer does not compile yet. */
    g_autoptr(GError) load_error = NULL;
    if (!judge_prepare_exercise(tutor->options.workspace, tutor->lesson, path, &load_error))
        sink_error(tutor->options.view, load_error);
    return TRUE;
}

char *tutor_file_to_edit(Tutor *tutor, GError **error)
{
    if (tutor_at_exercise(tutor))
        return answer_path(tutor, error);
    const char *path = workspace_source_file(tutor->options.workspace);
    if (path == NULL) {
        fail(error, ERROR_INPUT, "there is no file to edit; name one, as in `edit \"mine.cu\"`");
        return NULL;
    }
    return tutor->lesson != NULL ? learner_editable_path(&tutor->owner, tutor->lesson, path, error)
                                 : g_strdup(path);
}

char *tutor_other_answer_file(Tutor *tutor, const char *name)
{
    g_autoptr(GPtrArray) paths =
        tutor_at_exercise(tutor) ? learner_answer_paths(&tutor->owner, tutor->lesson, NULL) : NULL;
    for (guint i = 1; paths != NULL && i < paths->len; i++)
        if (g_str_equal(((const Passage *)tutor->lesson->exercise->files->pdata[i - 1])->text,
                        name))
            return g_strdup(paths->pdata[i]);
    return NULL;
}

static gboolean run_exercise(gpointer data, const Invocation *call G_GNUC_UNUSED, GError **error)
{
    Tutor *tutor = data;
    return need_exercise(tutor, error) &&
           tutor_show_step(tutor, tutor->lesson->steps->len - 1, error);
}

static gboolean run_check(gpointer data, const Invocation *call G_GNUC_UNUSED, GError **error)
{
    Tutor *tutor = data;
    const TutorOptions *options = &tutor->options;
    g_autofree char *path = answer_path(tutor, error);
    if (path == NULL)
        return FALSE;
    g_autoptr(JudgingWorkspaces) workspaces =
        workspaces_new(options->device, options->workspace, options->threads, error);
    g_auto(Verdict) verdict = {0};
    if (exercise_runs_host_code(tutor->lesson->exercise))
        sink_note(options->view, "Building your file with nvcc, and running each case...");
    if (workspaces == NULL || !judge_answer(workspaces, tutor->lesson, path, &verdict, error))
        return FALSE;
    /* The workspace now holds the answer, so `edit` and `next` must take it from there. */
    tutor->step = tutor->lesson->steps->len - 1;
    verdict_emit(&verdict, options->view, tutor->lesson->id, NULL);
    if (verdict.reason != NULL) {
        tutor->failed_checks++;
        return TRUE;
    }
    tutor_mark_done(tutor);
    sink_note(options->view,
              "`solution` compares your answer with ours. `next` opens the next lesson.");
    return judge_prepare_exercise(options->workspace, tutor->lesson, path, error);
}

static gboolean run_hint(gpointer data, const Invocation *call G_GNUC_UNUSED, GError **error)
{
    Tutor *tutor = data;
    if (!need_exercise(tutor, error))
        return FALSE;
    const GPtrArray *hints = tutor->lesson->exercise->hints;
    if (tutor->hints_given == hints->len) {
        tutor->hints_given = 0;
        sink_note(tutor->options.view, "There are no more hints. `solution` shows an answer.");
        return TRUE;
    }
    player_show_hint(tutor->options.view, tutor->lesson, tutor->hints_given++);
    return TRUE;
}

/* `name` is a file of the solution, and `path` is the learner's version of it, or NULL. */
static gboolean compare_file(const Tutor *tutor, const char *name, const char *path, GError **error)
{
    g_autofree char *ours = listing_read(tutor->lesson, name, error);
    if (ours == NULL)
        return FALSE;
    g_autofree char *theirs = path != NULL ? textfile_read(path, LARGEST_COMPARED, NULL) : NULL;
    g_autofree char *changes = theirs != NULL ? listing_of_changes(theirs, ours) : NULL;
    g_autofree char *whole = listing_of_code("cuda", ours);
    const char *lead =
        changes != NULL  ? "Lines with `-` are only in your file, and those with `+` only in ours."
        : theirs != NULL ? "Your file is the same as ours."
                         : "Your file cannot be compared, so only ours is shown.";
    g_autofree char *page = g_strconcat(lead, "\n", changes != NULL ? changes : whole, NULL);
    emit_page(tutor->options.view, &(PageEvent){tutor->lesson->id, page});
    return TRUE;
}

static gboolean run_solution(gpointer data, const Invocation *call G_GNUC_UNUSED, GError **error)
{
    Tutor *tutor = data;
    if (!need_exercise(tutor, error))
        return FALSE;
    g_autoptr(GPtrArray) names = answer_file_names(tutor->lesson, "solution.cu");
    g_autoptr(GPtrArray) paths = learner_answer_paths(&tutor->owner, tutor->lesson, NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name = g_path_get_basename(names->pdata[i]);
        if (i > 0)
            sink_note(tutor->options.view, "%s:", name);
        if (!compare_file(tutor, names->pdata[i], paths != NULL ? paths->pdata[i] : NULL, error))
            return FALSE;
    }
    return TRUE;
}

gboolean tutor_restart_answer(Tutor *tutor, GError **error)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    if (!learner_restart_answer(&tutor->owner, tutor->lesson, kept, error))
        return FALSE;
    for (guint i = 0; i < kept->len; i++) {
        g_autofree char *shown = paths_abbreviate(kept->pdata[i]);
        sink_note(tutor->options.view, "You have the starter again. Your work is kept in %s",
                  shown);
    }
    return TRUE;
}

/* Only a `reset` that the learner types replaces their answer. In a lesson or a script it changes
 * no file. */
static gboolean run_reset(gpointer data, const Invocation *call, GError **error)
{
    Tutor *tutor = data;
    if (tutor_at_exercise(tutor) && is_typed_in(call->place))
        return tutor_restart_answer(tutor, error) && tutor_start_exercise(tutor, error);
    workspace_reset(tutor->options.workspace);
    return TRUE;
}

static const Command commands[] = {
    {.help = {"exercise", "exercise", "skip to the exercise", NULL, "exercise"},
     .run = run_exercise,
     .bare = TRUE},
    {.help = {"check", "check", "judge your answer",
              "It runs your file on each of the lesson's cases, and stops at the first that fails. "
              "That case stays loaded, so you can `show` its arrays and `run` it again.",
              "check"},
     .run = run_check,
     .bare = TRUE},
    {.help = {"hint", "hint", "get a hint", "Each hint says more than the one before.", "hint"},
     .run = run_hint,
     .bare = TRUE},
    {.help = {"solution", "solution", "compare with our answer",
              "It marks the lines in which your file and ours differ. Your file is not changed.",
              "solution"},
     .run = run_solution,
     .bare = TRUE},
    {.help = {"reset", "reset", "start again",
              "It forgets the kernels, arrays, reference and settings. Typed at an exercise, it "
              "gives you the starter again, and keeps your file under a new name.",
              "reset"},
     .run = run_reset,
     .bare = TRUE},
};

void tutor_add_exercise_commands(Tutor *tutor)
{
    command_table_add(workspace_commands(tutor->options.workspace), "course", commands,
                      G_N_ELEMENTS(commands), tutor);
}

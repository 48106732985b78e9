/* The commands about a lesson's exercise. */
#include "base/paths.h"
#include "lesson/home.h"
#include "lesson/judge.h"
#include "lesson/tutor-private.h"

static gboolean need_exercise(const Tutor *tutor, GError **error)
{
    return tutor_need_lesson(tutor, error) &&
           (tutor->lesson->exercise != NULL ||
            fail(error, ERROR_INPUT, "this lesson has no exercise"));
}

static char *answer_path(const Tutor *tutor, GError **error)
{
    return need_exercise(tutor, error) ? home_answer(tutor->course, tutor->lesson, error) : NULL;
}

gboolean tutor_start_exercise(Tutor *tutor, GError **error)
{
    g_autofree char *path = answer_path(tutor, error);
    if (path == NULL)
        return FALSE;
    g_autofree char *shown = paths_abbreviate(path);
    g_autofree char *page = g_strdup_printf("Your file is `` %s ``", shown);
    emit_page(tutor->options.view, &(PageEvent){tutor->lesson->id, page});
    /* A half-written answer is no reason to withhold the exercise. */
    g_autoptr(GError) trouble = NULL;
    if (!judge_lay_out(tutor->options.workspace, tutor->lesson, path, &trouble))
        sink_error(tutor->options.view, trouble);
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
    return tutor->lesson != NULL ? home_editable(tutor->course, tutor->lesson, path, error)
                                 : g_strdup(path);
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
    g_autoptr(Bench) bench =
        bench_new(options->device, options->workspace, options->threads, error);
    g_auto(Verdict) verdict = {0};
    if (tutor->lesson->exercise->is_program)
        sink_note(options->view, "Building your file with nvcc, and running each case...");
    if (bench == NULL || !judge_answer(bench, tutor->lesson, path, &verdict, error))
        return FALSE;
    /* The workspace now holds the answer, so `edit` and `next` must take it from there. */
    tutor->step = tutor->lesson->steps->len - 1;
    verdict_emit(&verdict, options->view, tutor->lesson->id, NULL);
    if (verdict.reason != NULL) {
        tutor->failed = TRUE;
        return TRUE;
    }
    tutor_mark_done(tutor);
    sink_note(options->view, "`solution` shows ours, to compare with yours. `next` goes on.");
    return judge_lay_out(options->workspace, tutor->lesson, path, error);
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
    const Passage *hint = hints->pdata[tutor->hints_given++];
    g_autofree char *page =
        g_strdup_printf("**Hint %u of %u:** %s", tutor->hints_given, hints->len, hint->text);
    emit_page(tutor->options.view, &(PageEvent){tutor->lesson->id, page});
    return TRUE;
}

static gboolean run_solution(gpointer data, const Invocation *call G_GNUC_UNUSED, GError **error)
{
    Tutor *tutor = data;
    if (!need_exercise(tutor, error))
        return FALSE;
    g_autofree char *path = lesson_file(tutor->lesson, "solution.cu");
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return fail(error, ERROR_INPUT, "this lesson comes without its solution");
    emit_source(tutor->options.view, &(SourceEvent){"solution.cu", text});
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
    {.help = {"hint", "hint", "get a hint", "Each says more than the last.", "hint"},
     .run = run_hint,
     .bare = TRUE},
    {.help = {"solution", "solution", "show an answer", "Your own file is left as it is.",
              "solution"},
     .run = run_solution,
     .bare = TRUE},
};

void tutor_add_exercise_commands(Tutor *tutor)
{
    command_table_add(workspace_commands(tutor->options.workspace), commands,
                      G_N_ELEMENTS(commands), tutor);
}

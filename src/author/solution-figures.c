#include "author/solution-figures.h"

#include <string.h>

#include "lesson/judging/judge.h"

static gboolean uses_solution(const Exercise *exercise)
{
    for (guint i = 0; exercise != NULL && i < exercise->cases->len; i++)
        if (speed_uses_solution(exercise, exercise->cases->pdata[i]))
            return TRUE;
    return FALSE;
}

/* A case with no comment is named after its statements, so a comment keeps its name. */
static void record_case(Document *document, const TestCase *test, const SpeedFigures *figures)
{
    char **line = &document->lines[test->statements.place.line - 1];
    g_autofree char *variables = speed_declare_solution(figures);
    gboolean is_named = strstr(test->statements.text, "//") != NULL;
    g_free(*line);
    *line =
        g_strconcat(variables, test->statements.text, is_named ? NULL : " // ", test->name, NULL);
}

gboolean solution_figures_record(const Lesson *lesson, Document *document, guint64 seed,
                                 GError **error)
{
    if (!uses_solution(lesson->exercise))
        return TRUE;
    g_autoptr(Device) device = device_open(BACKEND_SIM, NULL, 0, error);
    if (device == NULL)
        return FALSE;
    g_autoptr(Workspace) workspace = workspace_new(device, NULL);
    g_autoptr(JudgingWorkspaces) workspaces = workspaces_new(device, workspace, 0, error);
    if (workspaces == NULL)
        return FALSE;
    workspaces->seed = seed;
    for (guint i = 0; i < lesson->exercise->cases->len; i++) {
        const TestCase *test = lesson->exercise->cases->pdata[i];
        const SpeedFigures *figures;
        if (!judge_solution_figures(workspaces, lesson, test, &figures, error))
            return FALSE;
        if (figures != NULL)
            record_case(document, test, figures);
    }
    return TRUE;
}

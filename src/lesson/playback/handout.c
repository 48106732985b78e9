#include "lesson/playback/handout.h"

#include "lesson/format/answer-files.h"
#include "lesson/format/listing.h"
#include "view/sink/html.h"

static gboolean add_step(Html *html, StepPlayback playback, guint index, GError **error)
{
    if (!player_restore(playback.workspace, playback.lesson, index, error))
        return FALSE;
    playback.runs_try_blocks = TRUE;
    const LessonStep *step = playback.lesson->steps->pdata[index];
    for (guint i = 0; i < step->parts->len; i++) {
        const Part *part = step->parts->pdata[i];
        if (part->kind == PART_QUESTION)
            html_begin_box(html);
        if (!player_show_part(&playback, html_sink(html), part, error))
            return FALSE;
        if (part->kind == PART_QUESTION)
            html_end_box(html);
    }
    return TRUE;
}

static gboolean add_answer(Html *html, const Lesson *lesson, const char *heading, const char *name,
                           GError **error)
{
    g_autoptr(GPtrArray) names = answer_file_names(lesson, name);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *code = listing_read(lesson, names->pdata[i], error);
        if (code == NULL)
            return FALSE;
        g_autofree char *listing = listing_of_code("cuda", code);
        g_autofree char *file = g_path_get_basename(names->pdata[i]);
        g_autofree char *label = g_strdup_printf("`%s`:\n", file);
        player_show_markdown(html_sink(html), lesson, i == 0 ? heading : label, listing);
    }
    return TRUE;
}

static gboolean add_exercise(Html *html, const Lesson *lesson, gboolean with_solution,
                             GError **error)
{
    if (!add_answer(html, lesson, "### The starter\n", "starter.cu", error))
        return FALSE;
    /* The last hint is nearly the answer, so hints go with the solution. */
    if (!with_solution)
        return TRUE;
    const GPtrArray *hints = lesson->exercise->hints;
    for (guint i = 0; i < hints->len; i++) {
        html_begin_box(html);
        player_show_hint(html_sink(html), lesson, i);
        html_end_box(html);
    }
    return add_answer(html, lesson, "## A solution\n", "solution.cu", error);
}

char *handout_make(StepPlayback playback, const HeadingEvent *heading, gboolean with_solution,
                   GError **error)
{
    const Lesson *lesson = playback.lesson;
    g_autoptr(Html) html = html_new(heading, lesson->folder);
    for (guint i = 0; i < lesson->steps->len; i++)
        if (!add_step(html, playback, i, error))
            return NULL;
    if (lesson->exercise != NULL && !add_exercise(html, lesson, with_solution, error))
        return NULL;
    return g_strdup(html_finish(html));
}

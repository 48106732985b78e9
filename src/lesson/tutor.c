#include "lesson/tutor-private.h"

#include "lesson/home.h"
#include "lesson/player.h"

const Course *tutor_course(Tutor *tutor, GError **error)
{
    if (tutor->course == NULL)
        tutor->course = course_load(tutor->options.course_folder, error);
    if (tutor->course != NULL && tutor->progress == NULL) {
        g_autofree char *folder = home_of_course(tutor->course);
        tutor->progress = progress_open(folder, tutor->options.view);
    }
    return tutor->course;
}

gboolean tutor_need_lesson(const Tutor *tutor, GError **error)
{
    return tutor->lesson != NULL ||
           fail(error, ERROR_INPUT,
                "no lesson is open; `lessons` lists them, and `lesson 1` opens one");
}

static gboolean at_last_step(const Tutor *tutor)
{
    return tutor->step + 1 == tutor->lesson->steps->len;
}

gboolean tutor_at_exercise(const Tutor *tutor)
{
    return tutor->lesson != NULL && tutor->lesson->exercise != NULL && at_last_step(tutor);
}

void tutor_mark_done(Tutor *tutor)
{
    if (tutor->entry != NULL)
        progress_set_done(tutor->progress, tutor->entry->id);
}

static const char *advice(const Tutor *tutor)
{
    const Step *step = tutor->lesson->steps->pdata[tutor->step];
    const Part *last = step->parts->pdata[step->parts->len - 1];
    if (tutor_at_exercise(tutor))
        return "`edit` opens your file, `run` tries it, `check` judges it, `hint` helps.";
    if (at_last_step(tutor))
        return "That ends this lesson. `next` opens the one after it.";
    if (last->kind == PART_QUESTION)
        return "Make your prediction, then type `next` to find out.";
    return tutor->step == 0 ? "Type `next` to go on, or `help` for all the commands."
                            : "`next` goes on, and `back` goes back.";
}

gboolean tutor_show_step(Tutor *tutor, guint step, GError **error)
{
    const TutorOptions *options = &tutor->options;
    const Lesson *lesson = tutor->lesson;
    tutor->step = step;
    if (tutor->entry != NULL)
        progress_set_step(tutor->progress, tutor->entry->id, step + 1);
    if (!player_show(options->workspace, options->view, lesson, step,
                     !device_properties(options->device)->simulated, error))
        return FALSE;
    if (tutor_at_exercise(tutor) && !tutor_start_exercise(tutor, error))
        return FALSE;
    if (at_last_step(tutor) && lesson->exercise == NULL)
        tutor_mark_done(tutor);
    emit_step(options->view, &(StepEvent){lesson->id, step + 1, lesson->steps->len, advice(tutor)});
    return TRUE;
}

static void show_heading(const Tutor *tutor)
{
    HeadingEvent heading = {tutor->lesson->id, tutor->lesson->title, 0, 0,
                            device_summary(tutor->options.device)};
    if (tutor->entry != NULL) {
        heading.number = tutor->entry->number;
        heading.total = tutor->course->entries->len;
    }
    emit_heading(tutor->options.view, &heading);
}

void tutor_adopt(Tutor *tutor, Lesson *lesson)
{
    g_clear_pointer(&tutor->lesson, lesson_free);
    tutor->lesson = lesson;
    tutor->entry = course_entry_of(tutor->course, lesson->path);
    tutor->hints_given = 0;
    show_heading(tutor);
}

/* `step` is from 1. One that the lesson lacks, as after an edit to it, is the nearest it has. */
static gboolean open_at(Tutor *tutor, const char *path, guint step, GError **error)
{
    Lesson *lesson = lesson_load(path, error);
    if (lesson == NULL)
        return FALSE;
    tutor_adopt(tutor, lesson);
    return tutor_show_step(tutor, CLAMP(step, 1, lesson->steps->len) - 1, error);
}

static const char *resolve(Tutor *tutor, const char *name, GError **error)
{
    const Course *course = tutor_course(tutor, error);
    return course != NULL ? course_resolve(course, name, error) : NULL;
}

gboolean tutor_open(Tutor *tutor, const char *name, GError **error)
{
    const char *path = resolve(tutor, name, error);
    return path != NULL && open_at(tutor, path, 1, error);
}

const CourseEntry *tutor_next_unfinished(const Tutor *tutor)
{
    const GPtrArray *entries = tutor->course->entries;
    const char *id = progress_current(tutor->progress);
    const CourseEntry *current = id != NULL ? course_find(tutor->course, id) : NULL;
    guint start = current != NULL ? current->number - 1 : 0;
    for (guint i = 0; i < entries->len; i++) {
        const CourseEntry *entry = entries->pdata[(start + i) % entries->len];
        if (!progress_is_done(tutor->progress, entry->id))
            return entry;
    }
    return NULL;
}

gboolean tutor_resume(Tutor *tutor, GError **error)
{
    if (tutor_course(tutor, error) == NULL)
        return FALSE;
    const CourseEntry *entry = tutor_next_unfinished(tutor);
    if (entry != NULL)
        return open_at(tutor, entry->path, progress_step(tutor->progress, entry->id), error);
    sink_note(tutor->options.view,
              "You have finished every lesson. `lessons` lists them, `lesson NAME` opens one "
              "again, and `help` shows how to run kernels of your own.");
    return TRUE;
}

gboolean tutor_list(Tutor *tutor, GError **error)
{
    const Course *course = tutor_course(tutor, error);
    if (course == NULL)
        return FALSE;
    progress_refresh(tutor->progress);
    const CourseEntry *current = tutor->entry != NULL ? tutor->entry : tutor_next_unfinished(tutor);
    const char *part = NULL;
    for (guint i = 0; i < course->entries->len; i++) {
        const CourseEntry *entry = course->entries->pdata[i];
        emit_lesson(tutor->options.view,
                    &(LessonEvent){.id = entry->id,
                                   .title = entry->title,
                                   .part = entry->part,
                                   .first_of_part = g_strcmp0(part, entry->part) != 0,
                                   .number = entry->number,
                                   .done = progress_is_done(tutor->progress, entry->id),
                                   .current = entry == current});
        part = entry->part;
    }
    return TRUE;
}

static gboolean run_lessons(gpointer tutor, const Invocation *call G_GNUC_UNUSED, GError **error)
{
    return tutor_list(tutor, error);
}

/* lesson [NAME [STEP]] */
static gboolean run_lesson(gpointer data, const Invocation *call, GError **error)
{
    Tutor *tutor = data;
    if (*call->text == '\0' && tutor->lesson == NULL)
        return tutor_resume(tutor, error);
    if (*call->text == '\0') {
        show_heading(tutor);
        return tutor_show_step(tutor, tutor->step, error);
    }
    g_auto(GStrv) words = NULL;
    int n_words;
    guint64 step = 1;
    if (!g_shell_parse_argv(call->text, &n_words, &words, NULL) || n_words > 2 ||
        (n_words == 2 && !g_ascii_string_to_unsigned(words[1], 10, 1, G_MAXINT, &step, NULL)))
        return fail(error, ERROR_INPUT, "expected a lesson and perhaps a step, as in `lesson 8 3`");
    g_autofree char *folder =
        g_canonicalize_filename(call->folder != NULL ? call->folder : ".", NULL);
    g_autofree char *file = g_canonicalize_filename(words[0], folder);
    const char *path = resolve(tutor, g_str_has_suffix(file, ".md") ? file : words[0], error);
    return path != NULL && open_at(tutor, path, (guint)step, error);
}

static gboolean run_next(gpointer data, const Invocation *call G_GNUC_UNUSED, GError **error)
{
    Tutor *tutor = data;
    if (!tutor_need_lesson(tutor, error))
        return FALSE;
    if (!at_last_step(tutor))
        return tutor_show_step(tutor, tutor->step + 1, error);
    const GPtrArray *entries = tutor->course->entries;
    if (tutor->entry == NULL || tutor->entry->number == entries->len) {
        sink_note(tutor->options.view, "No lesson follows this one. `lessons` lists them all.");
        return TRUE;
    }
    return open_at(tutor, ((CourseEntry *)entries->pdata[tutor->entry->number])->path, 1, error);
}

static gboolean run_back(gpointer data, const Invocation *call G_GNUC_UNUSED, GError **error)
{
    Tutor *tutor = data;
    if (!tutor_need_lesson(tutor, error))
        return FALSE;
    if (tutor->step <= 1)
        show_heading(tutor);
    return tutor_show_step(tutor, MAX(tutor->step, 1) - 1, error);
}

static const Command commands[] = {
    {.help = {"lessons", "lessons", "list the course", "It marks the lessons that you have done.",
              "lessons"},
     .run = run_lessons,
     .bare = TRUE},
    {.help =
         {"lesson", "lesson [NAME [STEP]]", "open a lesson",
          "NAME is a lesson's id, its number, or the path of its Markdown file. Alone, `lesson` "
          "shows the current step again, and puts its arrays back.",
          "lesson increment\nlesson 8 3"},
     .run = run_lesson,
     .completes = COMPLETE_LESSONS},
    {.help = {"next", "next", "go to the next step",
              "Each step starts from the lesson's own kernels and arrays, so no experiment can "
              "spoil it. After the last step, `next` opens the next lesson. While `debug` is open, "
              "it steps the kernel over one line instead.",
              "next"},
     .run = run_next,
     .bare = TRUE},
    {.help = {"back", "back", "go back a step",
              "The arrays are again as they were there. While `debug` is open, it returns to the "
              "stepper's stop before instead.",
              "back"},
     .run = run_back,
     .bare = TRUE},
};

Tutor *tutor_new(const TutorOptions *options)
{
    Tutor *tutor = g_new0(Tutor, 1);
    tutor->options = *options;
    command_table_add(workspace_commands(options->workspace), "course", commands,
                      G_N_ELEMENTS(commands), tutor);
    tutor_add_exercise_commands(tutor);
    return tutor;
}

void tutor_free(Tutor *tutor)
{
    g_clear_pointer(&tutor->lesson, lesson_free);
    g_clear_pointer(&tutor->progress, progress_free);
    g_clear_pointer(&tutor->course, course_free);
    g_free(tutor);
}

gboolean tutor_has_lesson(const Tutor *tutor)
{
    return tutor->lesson != NULL;
}

gboolean tutor_has_failed(const Tutor *tutor)
{
    return tutor->failed;
}

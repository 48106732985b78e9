/* `new` and `pack`. */
#include "author/gradescope.h"
#include "author/scaffold.h"
#include "author/student-copy.h"
#include "cli/subcommands.h"

Status subcommand_new(const Options *options, Sink *view)
{
    const char *id = options->arguments[0];
    g_autofree char *own = g_build_filename(".", id, NULL);
    const char *folder = options->course != NULL                                ? options->course
                         : g_file_test("lessons/course.md", G_FILE_TEST_EXISTS) ? "."
                                                                                : own;
    g_autoptr(GError) error = NULL;
    if (!scaffold_lesson(folder, id, &error))
        return report(view, error);
    g_autofree char *kernels = g_build_filename(folder, "kernels", id, NULL);
    g_autofree char *lessons = g_build_filename(folder, "lessons", id, NULL);
    sink_note(view,
              "The lesson is %s.md, and its sources are in %s.\n"
              "To prove it:  cudalearn verify --course %s %s\n"
              "To take it:   cudalearn --course %s %s",
              lessons, kernels, folder, id, folder, id);
    return STATUS_OK;
}

static gboolean pack_for_gradescope(const Options *options, const Course *course, GError **error)
{
    const GradingOptions *given = &options->grading;
    g_autoptr(Lesson) lesson = course_load_lesson(course, options->arguments[1], error);
    /* Students know the data of the usual seed. */
    GradescopeOptions how = {given->source, given->has_seed ? given->seed : g_random_int(),
                             given->allow_unsandboxed};
    return lesson != NULL && gradescope_write(lesson, &how, options->arguments[2], error);
}

Status subcommand_pack(const Options *options, Sink *view)
{
    GStrv words = options->arguments;
    guint count = g_strv_length(words);
    gboolean for_students = g_str_equal(words[0], "student") && count == 2;
    g_autoptr(GError) error = NULL;
    if (!for_students && !(g_str_equal(words[0], "gradescope") && count == 3)) {
        fail(&error, ERROR_INPUT,
             "usage: cudalearn pack student FOLDER, or cudalearn pack gradescope LESSON FILE.zip");
        return report(view, error);
    }
    g_autoptr(Course) course = course_load(options->course, &error);
    if (course == NULL || !(for_students ? student_copy_write(course, words[1], view, &error)
                                         : pack_for_gradescope(options, course, &error)))
        return report(view, error);
    if (for_students)
        sink_note(view, "Students open it with: cudalearn --course %s", words[1]);
    else
        sink_note(view, "Upload %s as the assignment's autograder.", words[2]);
    return STATUS_OK;
}

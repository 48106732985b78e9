/* A file is copied only if something that students get names it. So a draft of a solution, an
 * editor's backup and the data of a hidden case all stay behind. */
#include "author/student-copy.h"

#include <string.h>

#include "author/files.h"
#include "author/named-files.h"
#include "base/scratch.h"

static gboolean is_hidden_cases(const Lesson *lesson, int first_line, int lines)
{
    for (guint i = 0; lesson->exercise != NULL && i < lesson->exercise->cases->len; i++) {
        const TestCase *test = lesson->exercise->cases->pdata[i];
        int line = test->statements.place.line;
        if (test->rules->hidden && line >= first_line && line < first_line + lines)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_for_students(const Lesson *lesson, cmark_node *node, gboolean in_notes)
{
    const char *info = cmark_node_get_fence_info(node);
    g_autofree char *lower = g_ascii_strdown(info != NULL ? info : "", -1);
    const char *tag = g_strstrip(lower);
    int first = cmark_node_get_start_line(node);
    if (g_str_equal(tag, "cases"))
        return !is_hidden_cases(lesson, first, cmark_node_get_end_line(node) - first + 1);
    if (g_str_equal(tag, "exercise") || g_str_equal(tag, "hint"))
        return TRUE;
    return !in_notes && !g_str_equal(tag, "mistakes") &&
           !g_regex_match_simple("^cudalearn\\s(.*\\s)?verify\\b", tag, G_REGEX_RAW, 0) &&
           cmark_node_get_type(node) != CMARK_NODE_HTML_BLOCK;
}

static GString *students_text(const Lesson *lesson, GError **error)
{
    if (lesson->exercise != NULL && exercise_visible_case(lesson->exercise) == NULL) {
        fail_at(error, ERROR_INPUT, lesson->exercise->place,
                "expected a case that is not hidden, for students to check their answers on");
        return NULL;
    }
    g_autoptr(Document) document = document_load(lesson->path, error);
    if (document == NULL)
        return NULL;
    GString *text = g_string_new(NULL);
    gboolean in_notes = FALSE, has_dropped = FALSE;
    FOR_CHILDREN (node, document->root) {
        /* An `output` block goes with the block whose output it is. */
        const char *info = cmark_node_get_fence_info(node);
        gboolean is_output = info != NULL && g_ascii_strncasecmp(info, "output", 6) == 0;
        gboolean keep = is_output ? !has_dropped : is_for_students(lesson, node, in_notes);
        if (info != NULL && g_ascii_strncasecmp(info, "cudalearn", 9) == 0)
            has_dropped = !keep;
        g_autofree char *source = document_source(document, node);
        g_string_append(text, keep ? source : "");
        in_notes |= cmark_node_get_type(node) == CMARK_NODE_THEMATIC_BREAK;
    }
    return text;
}

static gboolean pack_lesson(const CourseEntry *entry, const char *folder, Sink *sink,
                            GError **error)
{
    g_autoptr(Lesson) lesson = lesson_load(entry->path, error);
    g_autoptr(GString) text = lesson != NULL ? students_text(lesson, error) : NULL;
    g_autofree char *path = g_strdup_printf("%s/lessons/%s.md", folder, entry->id);
    if (text == NULL || !files_write(path, text->str, error) ||
        !named_files_copy(lesson, text, FALSE, folder, error))
        return FALSE;
    if (strstr(text->str, "solution.cu\"") != NULL)
        emit_warning(
            sink,
            &(ProblemEvent){
                {lesson->path},
                "a step uses a solution.cu, which students do not get; give it a file of its own"});
    return TRUE;
}

gboolean student_copy_write(const Course *course, const char *folder, Sink *sink, GError **error)
{
    if (!files_check_absent(folder, error))
        return FALSE;
    g_autofree char *index = g_build_filename(course->folder, "course.md", NULL);
    g_autofree char *copy = g_build_filename(folder, "lessons", "course.md", NULL);
    gboolean written = files_copy(index, copy, error);
    for (guint i = 0; written && i < course->entries->len; i++)
        written = pack_lesson(course->entries->pdata[i], folder, sink, error);
    if (!written)
        scratch_free(g_strdup(folder));
    return written;
}

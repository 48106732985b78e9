/* A file is copied only if something that students get gives its path. So a draft of a solution, an
 * editor's backup and the data of a hidden case all stay behind. */
#include "author/student-copy.h"

#include <string.h>

#include "author/files.h"
#include "author/named-files.h"
#include "author/solution-figures.h"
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

static gboolean has_html(cmark_node *parent)
{
    FOR_CHILDREN (node, parent)
        if (cmark_node_get_type(node) == CMARK_NODE_HTML_INLINE ||
            cmark_node_get_type(node) == CMARK_NODE_HTML_BLOCK || has_html(node))
            return TRUE;
    return FALSE;
}

/* Comments may stand inside a paragraph or a list, or be written as a link: [//]: # (text). */
static void split_comments(const Document *document, cmark_node *node, GString *public,
                           GString *secret)
{
    g_autofree char *source = document_source(document, node);
    g_autofree char *pattern =
        g_strconcat("(`++|~{3,}+)(?s:.*?)\\1(*SKIP)(*F)|^ {0,3}\\[[^]\\n]*\\]: *(#|<>)\\s.*\\n",
                    has_html(node) ? "|<!--(?s:.*?)(-->|\\z)" : "", NULL);
    g_autoptr(GRegex) comment = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int done = 0, start, end;
    for (g_regex_match(comment, source, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL), done = end) {
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_string_append_len(public, source + done, start - done);
        g_string_append_printf(secret, "%.*s\n\n", end - start, source + start);
    }
    g_string_append(public, source + done);
}

static gboolean split_lesson(const Lesson *lesson, GString *public, GString *secret, GError **error)
{
    if (lesson->exercise != NULL && exercise_visible_case(lesson->exercise) == NULL)
        return fail_at(
            error, ERROR_INPUT, lesson->exercise->place,
            "expected a case that is not hidden, for students to check their answers on");
    g_autoptr(Document) document = document_load(lesson->path, error);
    if (document == NULL || !solution_figures_record(lesson, document, 0, error))
        return FALSE;
    gboolean in_notes = FALSE, has_dropped = FALSE;
    FOR_CHILDREN (node, document->root) {
        /* An `output` block goes with the block whose output it is. */
        const char *info = cmark_node_get_fence_info(node);
        gboolean is_output = info != NULL && g_ascii_strncasecmp(info, "output", 6) == 0;
        gboolean keep = is_output ? !has_dropped : is_for_students(lesson, node, in_notes);
        if (info != NULL && g_ascii_strncasecmp(info, "cudalearn", 9) == 0)
            has_dropped = !keep;
        g_autofree char *source = keep ? NULL : document_source(document, node);
        if (keep)
            split_comments(document, node, public, secret);
        else
            g_string_append(secret, source);
        in_notes |= cmark_node_get_type(node) == CMARK_NODE_THEMATIC_BREAK;
    }
    return TRUE;
}

static gboolean pack_lesson(const CourseEntry *entry, NamedFiles *files, const char *folder,
                            GError **error)
{
    g_autoptr(Lesson) lesson = lesson_load(entry->path, error);
    g_autoptr(GString) public = g_string_new(NULL), secret = g_string_new(NULL);
    if (lesson == NULL || !split_lesson(lesson, public, secret, error))
        return FALSE;
    named_files_add_public(files, lesson, public->str);
    named_files_add_secret(files, lesson, secret->str);
    g_autofree char *path = g_strdup_printf("%s/lessons/%s.md", folder, entry->id);
    return files_write(path, public->str, error);
}

/* Copies a page that is not a lesson, without its comments and notes. The notes are what follows a
 * --- below the last list. */
static gboolean pack_page(const Course *course, const char *name, const char *folder,
                          GError **error)
{
    g_autofree char *page = g_build_filename(course->folder, name, NULL);
    g_autofree char *copy = g_build_filename(folder, "lessons", name, NULL);
    g_autoptr(Document) document = document_load(page, error);
    if (document == NULL)
        return FALSE;
    g_autoptr(GString) public = g_string_new(NULL), secret = g_string_new(NULL);
    gsize end = G_MAXSIZE;
    FOR_CHILDREN (node, document->root) {
        cmark_node_type type = cmark_node_get_type(node);
        end = type == CMARK_NODE_LIST             ? G_MAXSIZE
              : type == CMARK_NODE_THEMATIC_BREAK ? MIN(end, public->len)
                                                  : end;
        if (type != CMARK_NODE_HTML_BLOCK)
            split_comments(document, node, public, secret);
    }
    return files_write(copy, g_string_truncate(public, end)->str, error);
}

gboolean student_copy_write(const Course *course, const char *folder, Sink *sink, GError **error)
{
    if (!files_check_absent(folder, error))
        return FALSE;
    g_autofree char *top = g_path_get_dirname(course->folder);
    g_autoptr(NamedFiles) files = named_files_new(top);
    g_autofree char *glossary = g_build_filename(course->folder, "glossary.md", NULL);
    gboolean written = pack_page(course, "course.md", folder, error) &&
                       (!g_file_test(glossary, G_FILE_TEST_EXISTS) ||
                        pack_page(course, "glossary.md", folder, error));
    for (guint i = 0; written && i < course->entries->len; i++)
        written = pack_lesson(course->entries->pdata[i], files, folder, error);
    if (!written || !named_files_copy(files, FALSE, folder, error)) {
        scratch_free(g_strdup(folder));
        return FALSE;
    }
    const char *withheld = named_files_withheld(files);
    if (withheld != NULL) {
        g_autofree char *message = g_strdup_printf(
            "a step uses a solution.cu or another right answer, %s, which students do not get; "
            "give the step a file of its own",
            withheld);
        emit_warning(sink, &(ProblemEvent){.message = message});
    }
    return TRUE;
}

/* Walks the top-level nodes of a lesson file. A fenced block whose tag is in `tags` is read by that
 * tag's function; everything else is text, kept as Markdown for the view. */
#include "lesson/format/lesson.h"

#include <string.h>

#include "base/suggest.h"
#include "base/words.h"
#include "formats/textfile.h"
#include "lesson/format/reason.h"

static void part_free(gpointer data)
{
    Part *part = data;
    passage_clear(&part->body);
    passage_clear(&part->output);
    g_free(part->file);
    g_free(part->fails);
    g_free(part);
}

static void step_free(gpointer step)
{
    g_ptr_array_unref(((LessonStep *)step)->parts);
    g_free(step);
}

void lesson_free(Lesson *lesson)
{
    g_free(lesson->id);
    g_free(lesson->title);
    g_free(lesson->folder);
    g_free(lesson->kernels);
    g_ptr_array_unref(lesson->steps);
    g_clear_pointer(&lesson->exercise, exercise_free);
    source_store_unref(lesson->sources);
    g_free(lesson);
}

char *lesson_file(const Lesson *lesson, const char *name)
{
    return g_build_filename(lesson->kernels, name, NULL);
}

/* A missing file is the lesson's mistake, so it must be found before any answer is blamed. */
static gboolean find_files(const GPtrArray *names, const char *folder, GPtrArray *paths,
                           GError **error)
{
    for (guint i = 0; i < names->len; i++) {
        const Passage *name = names->pdata[i];
        char *path = g_canonicalize_filename(name->text, folder);
        g_ptr_array_add(paths, path);
        if (!file_check_readable(path, error)) {
            error_locate(error, name->place);
            return FALSE;
        }
    }
    return TRUE;
}

GPtrArray *lesson_data_files(const Lesson *lesson, const TestCase *test, GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free),
                         provided = g_ptr_array_new_with_free_func(g_free);
    return find_files(lesson->exercise->provided, lesson->kernels, provided, error) &&
                   find_files(lesson->exercise->rules->data, lesson->folder, paths, error) &&
                   find_files(test->rules->data, lesson->folder, paths, error)
               ? g_steal_pointer(&paths)
               : NULL;
}

GPtrArray *lesson_sources(const Lesson *lesson, const char *subfolder)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = lesson_file(lesson, subfolder);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;)
        if (g_str_has_suffix(name, ".cu") && name[0] != '.')
            g_ptr_array_add(files, g_build_filename(subfolder, name, NULL));
    g_ptr_array_sort(files, compare_names);
    return files;
}

gboolean part_runs_at_prompt(const Part *part)
{
    return (part->kind == PART_EXAMPLE || part->kind == PART_STATEMENTS) &&
           part->mode != PART_MODE_TRY && part->mode != PART_MODE_VERIFY;
}

char *lesson_id_of_path(const char *path)
{
    char *id = g_path_get_basename(path);
    char *dot = strrchr(id, '.');
    if (dot != NULL && dot != id)
        *dot = '\0';
    return id;
}

typedef struct {
    Lesson *lesson;
    const Document *document;
    LessonStep *step; /* being filled; NULL when the next part starts a new one */
    Part *statements; /* the block that an `output` block would belong to */
    gboolean tried;   /* this step has had a block that the prompt does not run */
    int appendix;     /* the line of the --- after which nothing is shown; 0 before it */
    Place first_exercise_block;
} Reader;

typedef struct {
    Place place;   /* of its opening fence */
    GStrv options; /* the words after its tag */
    Passage body;
} Block;

static Part *add_part(Reader *reader, PartKind kind, const Passage *body)
{
    if (reader->step == NULL) {
        reader->step = g_new(LessonStep, 1);
        reader->step->parts = g_ptr_array_new_with_free_func(part_free);
        g_ptr_array_add(reader->lesson->steps, reader->step);
        reader->tried = FALSE;
        reader->statements = NULL;
    }
    Part *part = g_new0(Part, 1);
    part->kind = kind;
    part->body = (Passage){g_strdup(body->text), body->place};
    g_ptr_array_add(reader->step->parts, part);
    return part;
}

static gboolean refuse_option(const Block *block, const char *expected, const char *found,
                              GError **error)
{
    return fail_at(error, ERROR_INPUT, block->place, "expected %s after the tag, but found `%s`",
                   expected, found);
}

/* The prompt does not run `try` and `verify` blocks, so no block that it runs may depend on them.
 */
static gboolean check_order(Reader *reader, const Part *part, const Block *block, GError **error)
{
    if (part_runs_at_prompt(part) && reader->tried)
        return fail_at(
            error, ERROR_INPUT, block->place,
            "expected a new step here: `try` and `verify` blocks come last in their step");
    reader->tried |= !part_runs_at_prompt(part);
    return TRUE;
}

static gboolean read_statements(Reader *reader, const Block *block, GError **error)
{
    Part *part = add_part(reader, PART_STATEMENTS, &block->body);
    reader->statements = part;
    for (GStrv option = block->options; *option != NULL; option++) {
        if (g_str_has_prefix(*option, "fails=") && part->fails == NULL)
            part->fails = g_strdup(*option + strlen("fails="));
        else if (g_str_equal(*option, "quiet") && part->mode == PART_MODE_SHOWN)
            part->mode = PART_MODE_QUIET;
        else if (g_str_equal(*option, "brief") && part->mode == PART_MODE_SHOWN)
            part->mode = PART_MODE_BRIEF;
        else if (g_str_equal(*option, "try") && part->mode == PART_MODE_SHOWN)
            part->mode = PART_MODE_TRY;
        else if (g_str_equal(*option, "verify") && part->mode == PART_MODE_SHOWN)
            part->mode = PART_MODE_VERIFY;
        else if (g_str_equal(*option, "once"))
            part->once = TRUE;
        else
            return refuse_option(block,
                                 "one of brief, quiet, try and verify, once, or fails=REASON",
                                 *option, error);
    }
    return (part->fails == NULL || reason_check_for_step(part->fails, block->place, error)) &&
           check_order(reader, part, block, error);
}

static gboolean read_example(Reader *reader, const Block *block, GError **error)
{
    const char *file = block->options[0];
    if (g_str_has_prefix(file, "from=")) {
        add_part(reader, PART_EXCERPT, &block->body)->file = g_strdup(file + strlen("from="));
        return block->options[1] == NULL ||
               refuse_option(block, "only from=FILE", block->options[1], error);
    }
    if (!g_regex_match_simple("^\\w[\\w.-]*\\.cu$", file, 0, 0))
        return refuse_option(block, "a file's name, such as add.cu,", file, error);
    Part *part = add_part(reader, PART_EXAMPLE, &block->body);
    part->file = g_strdup(file);
    for (GStrv option = block->options + 1; *option != NULL; option++) {
        if (!g_str_equal(*option, "quiet"))
            return refuse_option(block, "only a file's name and quiet", *option, error);
        part->mode = PART_MODE_QUIET;
    }
    return check_order(reader, part, block, error);
}

static gboolean read_output(Reader *reader, const Block *block, GError **error)
{
    Part *part = g_steal_pointer(&reader->statements);
    if (part == NULL || reader->step == NULL)
        return fail_at(error, ERROR_INPUT, block->place,
                       "expected a `cudalearn` block before this output, in the same step");
    part->output = (Passage){g_strdup(block->body.text), block->body.place};
    for (GStrv option = block->options; *option != NULL; option++) {
        if (!g_str_equal(*option, "any-order"))
            return refuse_option(block, "any-order or nothing", *option, error);
        part->any_order = TRUE;
    }
    return TRUE;
}

static gboolean read_question(Reader *reader, const Block *block, GError **error G_GNUC_UNUSED)
{
    add_part(reader, PART_QUESTION, &block->body);
    reader->step = NULL;
    return TRUE;
}

typedef struct {
    const char *name;
    gboolean has_options;
    gboolean (*read_step)(Reader *reader, const Block *block, GError **error);
    gboolean (*read_exercise)(Exercise *exercise, const Passage *body, GError **error);
} Tag;

static const Tag tags[] = {
    {"cudalearn", TRUE, read_statements, NULL},
    {"cuda", TRUE, read_example, NULL},
    {"output", TRUE, read_output, NULL},
    {"question", FALSE, read_question, NULL},
    {"exercise", FALSE, NULL, exercise_read_exercise},
    {"cases", FALSE, NULL, exercise_read_cases},
    {"hint", FALSE, NULL, exercise_read_hint},
    {"mistakes", FALSE, NULL, exercise_read_mistakes},
};

/* The words of a fenced block's first line; none for any other node. */
static GStrv fence_words(cmark_node *node)
{
    const char *info = cmark_node_get_fence_info(node);
    return split_words(info != NULL ? info : "");
}

/* NULL for code that is only shown. */
static const Tag *find_tag(GStrv words)
{
    for (gsize i = 0; words[0] != NULL && i < G_N_ELEMENTS(tags); i++)
        if (g_ascii_strcasecmp(words[0], tags[i].name) == 0)
            return tags[i].read_step == read_example && words[1] == NULL ? NULL : &tags[i];
    return NULL;
}

/* A misspelt tag would turn a block into text, which `verify` would never run. */
static gboolean check_spelling(const char *word, Place place, GError **error)
{
    if (word == NULL || strlen(word) < 4 || g_ascii_strcasecmp(word, "cuda") == 0)
        return TRUE;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (gsize i = 0; i < G_N_ELEMENTS(tags); i++)
        g_ptr_array_add(names, (gpointer)tags[i].name);
    g_autofree char *near = suggest(word, names);
    return *near == '\0' ||
           fail_at(error, ERROR_INPUT, place, "no block is tagged `%s`%s", word, near);
}

static gboolean check_nothing_nested(const Reader *reader, cmark_node *top, GError **error)
{
    g_autoptr(cmark_iter) walk = cmark_iter_new(top);
    while (cmark_iter_next(walk) != CMARK_EVENT_DONE) {
        cmark_node *node = cmark_iter_get_node(walk);
        g_auto(GStrv) words = fence_words(node);
        if (find_tag(words) != NULL)
            return fail_at(error, ERROR_INPUT, document_place(reader->document, node),
                           "expected this block outside the list or quotation");
    }
    return TRUE;
}

static gboolean read_block(Reader *reader, const Tag *tag, const Block *block, GError **error)
{
    if (!tag->has_options && block->options[0] != NULL)
        return refuse_option(block, "nothing", block->options[0], error);
    if (block->body.text[strspn(block->body.text, " \t\n")] == '\0')
        return fail_at(error, ERROR_INPUT, block->place, "expected something in this block");
    if (tag->read_step != NULL && reader->appendix != 0)
        return fail_at(error, ERROR_INPUT, block->place,
                       "expected this block before the --- at line %d, which ends the steps",
                       reader->appendix);
    if (tag->read_step != NULL)
        return tag->read_step(reader, block, error);
    if (reader->lesson->exercise == NULL) {
        reader->lesson->exercise = exercise_new();
        reader->first_exercise_block = block->place;
    }
    return tag->read_exercise(reader->lesson->exercise, &block->body, error);
}

/* A fence that is never closed would make the following blocks part of its text. */
static gboolean check_closed(const Reader *reader, cmark_node *node, GError **error)
{
    int length, offset;
    char character;
    if (!cmark_node_get_fenced(node, &length, &offset, &character))
        return TRUE;
    g_autofree char *fence = g_strnfill(length, character);
    g_autofree char *source = document_source(reader->document, node);
    const char *second = strstr(source + strcspn(source, "\n"), fence);
    g_autofree char *inner = g_strconcat("\n", fence, NULL);
    g_autofree char *body = g_strconcat("\n", cmark_node_get_literal(node), NULL);
    if (second != NULL && strstr(body, inner) == NULL)
        return TRUE;
    return fail_at(error, ERROR_INPUT, document_place(reader->document, node),
                   "expected %s to close this block", fence);
}

static gboolean read_node(Reader *reader, cmark_node *node, GError **error)
{
    Place place = document_place(reader->document, node);
    g_auto(GStrv) words = fence_words(node);
    const Tag *tag = find_tag(words);
    if (!check_closed(reader, node, error))
        return FALSE;
    if (tag != NULL) {
        Passage body = {(char *)cmark_node_get_literal(node), {place.file, place.line + 1, 1}};
        return read_block(reader, tag, &(Block){place, words + 1, body}, error);
    }
    if (!check_spelling(words[0], place, error) || !check_nothing_nested(reader, node, error))
        return FALSE;

    cmark_node_type type = cmark_node_get_type(node);
    if (type == CMARK_NODE_THEMATIC_BREAK && reader->appendix == 0)
        reader->appendix = place.line;
    if (reader->appendix != 0 || type == CMARK_NODE_HTML_BLOCK)
        return TRUE;
    if (cmark_node_get_heading_level(node) == 2)
        reader->step = NULL;
    g_autofree char *source = document_source(reader->document, node);
    add_part(reader, PART_TEXT, &(Passage){source, place});
    return TRUE;
}

static gboolean read_document(Lesson *lesson, const Document *document, GError **error)
{
    cmark_node *title = cmark_node_first_child(document->root);
    while (title != NULL && cmark_node_get_type(title) == CMARK_NODE_HTML_BLOCK)
        title = cmark_node_next(title);
    Place top = document_place(document, title);
    if (title == NULL || cmark_node_get_heading_level(title) != 1)
        return fail_at(error, ERROR_INPUT, top, "expected the lesson's title first: # Title");
    lesson->title = markdown_plain_text(title);

    Reader reader = {.lesson = lesson, .document = document};
    for (cmark_node *node = cmark_node_next(title); node != NULL; node = cmark_node_next(node))
        if (!read_node(&reader, node, error))
            return FALSE;
    if (lesson->steps->len == 0)
        return fail_at(error, ERROR_INPUT, top, "expected some text after the title");
    return lesson->exercise == NULL ||
           exercise_check_complete(lesson->exercise, reader.first_exercise_block, error);
}

Lesson *lesson_load(const char *path, GError **error)
{
    g_autoptr(Document) document = document_load(path, error);
    if (document == NULL)
        return NULL;
    g_autoptr(Lesson) lesson = g_new0(Lesson, 1);
    lesson->id = lesson_id_of_path(path);
    lesson->path = document->path;
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    lesson->folder = g_path_get_dirname(absolute);
    g_autofree char *course = g_path_get_dirname(lesson->folder);
    lesson->kernels = g_build_filename(course, "kernels", lesson->id, NULL);
    lesson->steps = g_ptr_array_new_with_free_func(step_free);
    lesson->sources = source_store_ref(document->sources);
    if (read_document(lesson, document, error))
        return g_steal_pointer(&lesson);
    error_attach_sources(error, lesson->sources);
    return NULL;
}

gboolean lesson_require_exercise(const Lesson *lesson, GError **error)
{
    return lesson->exercise != NULL ||
           fail(error, ERROR_INPUT, "the lesson `%s` has no exercise", lesson->id);
}

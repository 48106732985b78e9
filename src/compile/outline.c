#include "compile/outline.h"

#include <string.h>

#include "compile/tokens.h"

/* What a word says about the declaration that it stands in. A macro says all that its body does. */
enum { SAYS_DEVICE = 1, SAYS_KERNEL = 2, SAYS_SHARED_BY_BOTH = 4, SAYS_TYPE = 8, IS_MACRO = 16 };

enum { DEEPEST_NAMESPACE = 64 };

typedef struct {
    Outline *outline;
    GHashTable *words;    /* word -> what it says */
    GPtrArray *templates; /* names */
    const char *text;     /* the file being read */
    char *device_text;    /* its copy, to be blanked */
    const char *cursor;
    CxxToken token;
} Reader;

typedef struct {
    const char *start, *end;
    guint says;
    gboolean is_template, is_function, is_complete;
    CxxToken name; /* the word before its parameters */
} Declaration;

static void teach(GHashTable *words, const char *list, guint says)
{
    g_auto(GStrv) each = g_strsplit(list, " ", -1);
    for (char **word = each; *word != NULL; word++)
        g_hash_table_insert(words, g_strdup(*word), GUINT_TO_POINTER(says));
}

static guint what_it_says(const Reader *reader, CxxToken token)
{
    if (token.kind != CXX_WORD)
        return 0;
    g_autofree char *word = g_strndup(token.start, token.length);
    return GPOINTER_TO_UINT(g_hash_table_lookup(reader->words, word));
}

/* `definition` is the macro's name and body. Gives whether that told us anything new. */
static gboolean learn_macro(Reader *reader, const char *definition, gsize length)
{
    g_autofree char *text = g_strdelimit(g_strndup(definition, length), "#", ' ');
    const char *cursor = text;
    CxxToken name = cxx_next_token(&cursor);
    guint before = what_it_says(reader, name), says = before | IS_MACRO;
    for (CxxToken token; (token = cxx_next_token(&cursor)).kind != CXX_END;)
        says |= what_it_says(reader, token);
    g_hash_table_insert(reader->words, g_strndup(name.start, name.length), GUINT_TO_POINTER(says));
    return name.kind == CXX_WORD && says != before;
}

static gboolean learn_macros(Reader *reader, const Unit *unit)
{
    gboolean learned = FALSE;
    for (guint i = 0; i < unit->flags->len; i++) {
        const char *flag = unit->flags->pdata[i];
        if (g_str_has_prefix(flag, "-D"))
            learned |= learn_macro(reader, flag + 2, strlen(flag + 2));
    }
    for (guint i = 0; i < unit->files->len; i++) {
        const char *cursor = ((const UnitFile *)unit->files->pdata[i])->text;
        for (CxxToken token; (token = cxx_next_token(&cursor)).kind != CXX_END;) {
            const char *definition = cxx_directive_operand(token, "define");
            if (definition != NULL)
                learned |= learn_macro(reader, definition, (gsize)(cursor - definition));
        }
    }
    return learned;
}

static void advance(Reader *reader)
{
    do
        reader->token = cxx_next_token(&reader->cursor);
    while (reader->token.kind == CXX_DIRECTIVE);
}

static gboolean at(const Reader *reader, const char *text)
{
    return cxx_token_is(reader->token, text);
}

static gboolean accept(Reader *reader, const char *text)
{
    if (!at(reader, text))
        return FALSE;
    advance(reader);
    return TRUE;
}

static void blank(Reader *reader, const char *start, gsize length)
{
    char *copy = reader->device_text + (start - reader->text);
    for (gsize i = 0; i < length; i++)
        if (copy[i] != '\n')
            copy[i] = ' ';
}

/* Moves from an opening bracket to the one that closes it. Gives what the words between say. */
static guint skip_to_closing(Reader *reader, const char *open, const char *close)
{
    guint says = 0;
    for (int depth = 1; depth > 0 && reader->token.kind != CXX_END;) {
        advance(reader);
        depth += at(reader, open) - at(reader, close);
        says |= what_it_says(reader, reader->token);
    }
    return says;
}

static void read_template_head(Reader *reader, Declaration *declaration)
{
    if (!accept(reader, "template") || !at(reader, "<"))
        return;
    const char *ahead = reader->cursor;
    declaration->is_template = !cxx_token_is(cxx_next_token(&ahead), ">");
    for (int depth = 1; depth > 0 && reader->token.kind != CXX_END;) {
        advance(reader);
        if (at(reader, "("))
            skip_to_closing(reader, "(", ")");
        depth += at(reader, "<") - at(reader, ">");
    }
}

/* As opposed to __launch_bounds__(...), alignas(...) or a macro. */
static gboolean may_name_a_function(const Reader *reader, CxxToken token)
{
    return token.kind == CXX_WORD && !g_str_has_prefix(token.start, "__") &&
           !cxx_token_is(token, "alignas") && !(what_it_says(reader, token) & IS_MACRO);
}

/* Reads up to a semicolon, or to the brace that closes a function. */
static Declaration read_declaration(Reader *reader)
{
    Declaration declaration = {.start = reader->token.start, .name = {CXX_END, "", 0}};
    read_template_head(reader, &declaration);
    gboolean has_parameters = FALSE, has_initializer = FALSE, is_operator = FALSE;
    CxxToken previous = {CXX_END, "", 0};
    while (!declaration.is_complete && reader->token.kind != CXX_END && !at(reader, "}")) {
        declaration.says |= what_it_says(reader, reader->token);
        is_operator |= at(reader, "operator");
        has_initializer |= at(reader, "=") && !is_operator;
        if (at(reader, "(")) {
            if (declaration.name.length == 0 && may_name_a_function(reader, previous))
                declaration.name = previous;
            has_parameters = TRUE;
            skip_to_closing(reader, "(", ")");
        } else if (at(reader, "{")) {
            declaration.is_function =
                has_parameters && !has_initializer &&
                (!(declaration.says & SAYS_TYPE) ||
                 (declaration.name.length > 0 && cxx_token_is(previous, ")")));
            /* A kernel inside braces means that #if has hidden where they close. */
            if (skip_to_closing(reader, "{", "}") & SAYS_KERNEL)
                declaration.says |= SAYS_DEVICE;
        }
        declaration.is_complete = at(reader, declaration.is_function ? "}" : ";");
        declaration.end = reader->cursor;
        previous = reader->token;
        advance(reader);
    }
    return declaration;
}

static gboolean is_host_code(const Declaration *declaration)
{
    if (!declaration->is_complete || (declaration->says & SAYS_DEVICE) ||
        *declaration->start == ';')
        return FALSE;
    return declaration->is_function || !(declaration->says & (SAYS_SHARED_BY_BOTH | SAYS_TYPE));
}

/* Directives stay, since later device code may need the macros that they define. */
static void blank_declaration(Reader *reader, const Declaration *declaration)
{
    for (const char *cursor = declaration->start; cursor < declaration->end;) {
        CxxToken token = cxx_next_token(&cursor);
        if (token.kind != CXX_DIRECTIVE)
            blank(reader, token.start, token.length);
    }
    reader->outline->has_host_code = TRUE;
}

static void note_template(Reader *reader, const char *scope, CxxToken name)
{
    g_autofree char *whole = g_strdup_printf("%s%.*s", scope, (int)name.length, name.start);
    if (!g_ptr_array_find_with_equal_func(reader->templates, whole, g_str_equal, NULL))
        g_ptr_array_add(reader->templates, g_steal_pointer(&whole));
}

/* Moves past `namespace a::b {` or `extern "C" {`, and gives the scope inside it; else NULL. */
static char *open_scope(Reader *reader, const char *outer)
{
    Reader ahead = *reader;
    g_autoptr(GString) scope = g_string_new(outer);
    accept(&ahead, "inline");
    if (accept(&ahead, "namespace")) {
        for (; ahead.token.kind == CXX_WORD || at(&ahead, ":"); advance(&ahead))
            if (ahead.token.kind == CXX_WORD)
                g_string_append_printf(scope, "%.*s::", (int)ahead.token.length, ahead.token.start);
    } else if (!accept(&ahead, "extern") ||
               !(accept(&ahead, "\"C\"") || accept(&ahead, "\"C++\""))) {
        return NULL;
    }
    if (!accept(&ahead, "{"))
        return NULL;
    *reader = ahead;
    return g_strdup(scope->str);
}

static void read_scope(Reader *reader, const char *scope, int depth)
{
    while (reader->token.kind != CXX_END && !accept(reader, "}")) {
        g_autofree char *inner = depth < DEEPEST_NAMESPACE ? open_scope(reader, scope) : NULL;
        if (inner != NULL) {
            read_scope(reader, inner, depth + 1);
            continue;
        }
        Declaration declaration = read_declaration(reader);
        if (is_host_code(&declaration))
            blank_declaration(reader, &declaration);
        else if (declaration.is_template && (declaration.says & SAYS_KERNEL) &&
                 declaration.name.length > 0)
            note_template(reader, scope, declaration.name);
    }
}

static void read_include(Reader *reader, const Include *include)
{
    static const char *const for_the_device[] = {"cooperative_groups",
                                                 "cub/",
                                                 "cuda/",
                                                 "nv/",
                                                 "cuda_fp",
                                                 "cuda_bf",
                                                 "cuda_pipeline",
                                                 "cuda_awbarrier",
                                                 "mma.h",
                                                 "math_constants.h",
                                                 "cuComplex.h",
                                                 "curand_kernel.h",
                                                 NULL};
    /* Any other name in quotes is a header of the learner's that is missing, which is an error. */
    static const char *const often_quoted[] = {"cuda.h",   "cuda_runtime", "device_", "stdio.h",
                                               "stdlib.h", "math.h",       NULL};
    if (include->file != NULL)
        return;
    if (starts_with_any(include->name, for_the_device)) {
        reader->outline->has_device_includes = TRUE;
    } else if (!include->quoted || starts_with_any(include->name, often_quoted)) {
        blank(reader, reader->text + include->offset, include->length);
        reader->outline->has_host_includes = TRUE;
    }
}

static void read_file(Reader *reader, const UnitFile *file)
{
    reader->text = reader->cursor = file->text;
    reader->device_text = g_strdup(file->text);
    g_ptr_array_add(reader->outline->device_texts, reader->device_text);
    for (guint i = 0; i < file->includes->len; i++)
        read_include(reader, &g_array_index(file->includes, Include, i));
    for (advance(reader); reader->token.kind != CXX_END;)
        read_scope(reader, "", 0);
}

Outline *outline_read(const Unit *unit)
{
    Outline *outline = g_new0(Outline, 1);
    outline->device_texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    teach(words, "__global__", SAYS_DEVICE | SAYS_KERNEL);
    teach(words, "__device__ __constant__ __shared__ __managed__ constexpr", SAYS_DEVICE);
    teach(words, "const using namespace static_assert concept", SAYS_SHARED_BY_BOTH);
    teach(words, "typedef struct class union enum", SAYS_TYPE);

    Reader reader = {.outline = outline, .words = words, .templates = g_ptr_array_new()};
    /* A macro may use one that is defined after it. */
    for (int pass = 0; pass < 8 && learn_macros(&reader, unit); pass++)
        continue;
    for (guint i = 0; i < unit->files->len; i++)
        read_file(&reader, unit->files->pdata[i]);
    g_ptr_array_add(reader.templates, NULL);
    outline->templates = (char **)g_ptr_array_free(reader.templates, FALSE);
    return outline;
}

void outline_free(Outline *outline)
{
    g_strfreev(outline->templates);
    g_ptr_array_unref(outline->device_texts);
    g_free(outline);
}

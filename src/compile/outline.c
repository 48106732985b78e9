#include "compile/outline.h"

#include <string.h>

#include "compile/pytorch.h"
#include "compile/toolkit.h"
#include "cxx/tokens.h"

/* What a word tells us about the declaration that contains it. A macro has the flags of all the
 * words in its body. */
enum {
    SAYS_DEVICE = 1 << 0,
    SAYS_KERNEL = 1 << 1,
    SAYS_SHARED_BY_BOTH = 1 << 2,
    SAYS_CONSTEXPR = 1 << 3,
    SAYS_TYPE = 1 << 4,
    SAYS_VIRTUAL = 1 << 5,
    IS_MACRO = 1 << 6,
    ENDS_A_DECLARATION = 1 << 7, /* a macro whose body ends in a brace or a semicolon */
    SAYS_HOST = 1 << 8,
};

enum { DEEPEST_SCOPE = 64 };

typedef struct {
    Outline *outline;
    GHashTable *words;    /* word -> its SAYS_ flags */
    GPtrArray *templates; /* names */
    const char *text;     /* the file being read */
    char *device_text;    /* its copy, to be blanked */
    const char *cursor;
    CxxToken token;
    const char *before; /* the end of the token or directive before that */
} Reader;

typedef struct {
    const char *start, *end;
    guint says, body_says;
    gboolean is_template, is_specialisation, is_complete;
    gboolean has_parameters, has_initializer, has_member_initializers;
    gboolean is_function, is_prototype;
    CxxToken name;       /* the word before its parameters */
    const char *members; /* just inside the brace of a class */
} Declaration;

static void add_words(GHashTable *words, const char *list, guint says)
{
    g_auto(GStrv) each = g_strsplit(list, " ", -1);
    for (char **word = each; *word != NULL; word++)
        g_hash_table_insert(words, g_strdup(*word), GUINT_TO_POINTER(says));
}

static guint meaning_of(const Reader *reader, CxxToken token)
{
    if (token.kind != CXX_WORD)
        return 0;
    g_autofree char *word = g_strndup(token.start, token.length);
    return GPOINTER_TO_UINT(g_hash_table_lookup(reader->words, word));
}

/* `definition` is the macro's name and body. Returns whether the macro's flags changed. */
static gboolean learn_macro(Reader *reader, const char *definition, gsize length)
{
    g_autofree char *text = g_strdelimit(g_strndup(definition, length), "#", ' ');
    const char *cursor = text;
    CxxToken name = cxx_next_token(&cursor);
    guint before = meaning_of(reader, name), says = before | IS_MACRO;
    gboolean ends = FALSE;
    for (CxxToken token; (token = cxx_next_token(&cursor)).kind != CXX_END;) {
        says |= meaning_of(reader, token) & ~(guint)ENDS_A_DECLARATION;
        ends = cxx_token_is(token, "}") || cxx_token_is(token, ";");
    }
    says |= ends ? ENDS_A_DECLARATION : 0;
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

static gboolean is_directive(CxxToken token, const char *name)
{
    return cxx_directive_operand(token, name) != NULL;
}

/* Skips the text under `#if 0`, which need not be code or have balanced brackets. */
static void skip_if_disabled(Reader *reader, CxxToken directive)
{
    const char *condition = cxx_directive_operand(directive, "if");
    if (condition == NULL || !cxx_token_is(cxx_next_token(&condition), "0") ||
        cxx_token_is(cxx_next_token(&condition), "|"))
        return;
    CxxToken token;
    for (int depth = 1; depth > 0 && (token = cxx_next_token(&reader->cursor)).kind != CXX_END;)
        if (is_directive(token, "if") || is_directive(token, "ifdef") ||
            is_directive(token, "ifndef"))
            depth++;
        else if (is_directive(token, "endif") ||
                 (depth == 1 && (is_directive(token, "else") || is_directive(token, "elif"))))
            depth--;
}

static void advance(Reader *reader)
{
    for (reader->before = reader->cursor;
         (reader->token = cxx_next_token(&reader->cursor)).kind == CXX_DIRECTIVE;
         reader->before = reader->cursor)
        skip_if_disabled(reader, reader->token);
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

static void blank(char *text, gsize length)
{
    for (gsize i = 0; i < length; i++)
        if (text[i] != '\n')
            text[i] = ' ';
}

void outline_blank(char *text, gsize start, gsize end)
{
    for (const char *cursor = text + start; cursor < text + end;) {
        CxxToken token = cxx_next_token(&cursor);
        if (token.kind != CXX_DIRECTIVE && token.start < text + end)
            blank(text + (token.start - text), token.length);
    }
}

/* Moves from an opening bracket to the one that closes it. Returns the flags of the words between
 * them. */
static guint skip_to_closing(Reader *reader, const char *open, const char *close)
{
    guint says = 0;
    for (int depth = 1; depth > 0 && reader->token.kind != CXX_END;) {
        advance(reader);
        depth += at(reader, open) - at(reader, close);
        says |= meaning_of(reader, reader->token);
    }
    return says;
}

static void read_template_head(Reader *reader, Declaration *declaration)
{
    if (!accept(reader, "template") || !at(reader, "<"))
        return;
    const char *ahead = reader->cursor;
    declaration->is_specialisation = cxx_token_is(cxx_next_token(&ahead), ">");
    declaration->is_template = !declaration->is_specialisation;
    for (int depth = 1; depth > 0 && reader->token.kind != CXX_END;) {
        advance(reader);
        if (at(reader, "("))
            skip_to_closing(reader, "(", ")");
        depth += at(reader, "<") - at(reader, ">");
    }
}

/* FALSE for __launch_bounds__(...), alignas(...) and macros. */
static gboolean may_name_a_function(const Reader *reader, CxxToken token)
{
    return token.kind == CXX_WORD && !g_str_has_prefix(token.start, "__") &&
           !cxx_token_is(token, "alignas") && !(meaning_of(reader, token) & IS_MACRO);
}

static void read_parentheses(Reader *reader, Declaration *declaration, CxxToken previous)
{
    if (declaration->name.length == 0 && may_name_a_function(reader, previous))
        declaration->name = previous;
    const char *ahead = reader->cursor;
    /* int (*f)(int) is a variable. */
    if (!declaration->has_parameters)
        declaration->is_prototype = !cxx_token_is(cxx_next_token(&ahead), "*");
    declaration->has_parameters = TRUE;
    skip_to_closing(reader, "(", ")");
}

static void read_braces(Reader *reader, Declaration *declaration, CxxToken previous)
{
    gboolean after_call = cxx_token_is(previous, ")"), is_type = declaration->says & SAYS_TYPE;
    if (declaration->has_member_initializers)
        declaration->is_function = after_call || cxx_token_is(previous, "}");
    else
        declaration->is_function = declaration->has_parameters && !declaration->has_initializer &&
                                   (!is_type || (declaration->name.length > 0 && after_call));
    if (is_type && !declaration->is_function && !declaration->has_initializer)
        declaration->members = reader->cursor;
    declaration->body_says |= skip_to_closing(reader, "{", "}");
    /* A kernel inside braces means that #if has hidden where they close. */
    if (declaration->body_says & SAYS_KERNEL)
        declaration->says |= SAYS_DEVICE;
}

static gboolean may_end_a_prototype(CxxToken token)
{
    return cxx_token_is(token, ")") || cxx_token_is(token, "const") ||
           cxx_token_is(token, "noexcept");
}

/* Reads up to a semicolon, to the brace that closes a function, or past a macro that has either. */
static Declaration read_declaration(Reader *reader)
{
    Declaration declaration = {.start = reader->token.start, .name = {CXX_END, "", 0}};
    read_template_head(reader, &declaration);
    gboolean is_operator = FALSE;
    CxxToken previous = {CXX_END, "", 0};
    while (!declaration.is_complete && reader->token.kind != CXX_END && !at(reader, "}")) {
        declaration.says |= meaning_of(reader, reader->token);
        is_operator |= at(reader, "operator");
        declaration.has_initializer |= at(reader, "=") && !is_operator;
        declaration.has_member_initializers |= at(reader, ":") && cxx_token_is(previous, ")") &&
                                               declaration.name.length > 0 &&
                                               !declaration.has_initializer;
        declaration.is_specialisation |= at(reader, "<") && declaration.is_template &&
                                         (declaration.says & SAYS_TYPE) && !declaration.members;
        gboolean is_whole_macro = at(reader, "(") && previous.start == declaration.start &&
                                  (declaration.says & ENDS_A_DECLARATION);
        if (at(reader, "("))
            read_parentheses(reader, &declaration, previous);
        else if (at(reader, "{"))
            read_braces(reader, &declaration, previous);
        else if (at(reader, ";"))
            declaration.is_prototype &=
                !declaration.has_initializer && may_end_a_prototype(previous);
        declaration.is_complete = is_whole_macro || at(reader, declaration.is_function ? "}" : ";");
        declaration.end = reader->cursor;
        previous = reader->token;
        advance(reader);
    }
    return declaration;
}

static gboolean is_host_code(const Declaration *declaration)
{
    if (!declaration->is_complete || (declaration->says & (SAYS_DEVICE | SAYS_CONSTEXPR)) ||
        *declaration->start == ';')
        return FALSE;
    return declaration->is_function || !(declaration->says & (SAYS_SHARED_BY_BOTH | SAYS_TYPE));
}

/* A specialisation is never ambiguous: without it, device code would still compile but mean
 * something else. */
static void note_ambiguous(Reader *reader, const Declaration *declaration)
{
    if (!declaration->is_complete || declaration->is_specialisation ||
        ((declaration->says | declaration->body_says) & SAYS_DEVICE))
        return;
    AmbiguousDeclaration ambiguous = {reader->outline->device_texts->len - 1,
                                      (gsize)(declaration->start - reader->text),
                                      (gsize)(declaration->end - reader->text)};
    g_array_append_val(reader->outline->ambiguous_declarations, ambiguous);
}

static void note_declaration(Reader *reader, const Declaration *declaration, gboolean is_member)
{
    OutlineDeclaration noted = {reader->outline->device_texts->len - 1,
                                (gsize)(declaration->start - reader->text),
                                (gsize)(declaration->end - reader->text),
                                declaration->name,
                                declaration->is_function || declaration->is_prototype,
                                is_member,
                                (declaration->says & (SAYS_DEVICE | SAYS_HOST)) == SAYS_DEVICE};
    if (declaration->is_complete)
        g_array_append_val(reader->outline->declarations, noted);
}

/* Data members and virtual methods are never ambiguous, because the class's layout depends on
 * them. */
static void note_ambiguous_methods(const Reader *outer, const Declaration *class, int depth)
{
    if (class->members == NULL || depth >= DEEPEST_SCOPE)
        return;
    Reader reader = *outer;
    reader.cursor = class->members;
    for (advance(&reader); reader.token.kind != CXX_END && !at(&reader, "}");) {
        if (accept(&reader, "public") || accept(&reader, "protected") ||
            accept(&reader, "private") || accept(&reader, ":"))
            continue;
        Declaration member = read_declaration(&reader);
        note_ambiguous_methods(&reader, &member, depth + 1);
        note_declaration(&reader, &member, TRUE);
        if ((member.is_function || member.is_prototype) && !(member.says & SAYS_VIRTUAL))
            note_ambiguous(&reader, &member);
    }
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
        g_autofree char *inner = depth < DEEPEST_SCOPE ? open_scope(reader, scope) : NULL;
        if (inner != NULL) {
            read_scope(reader, inner, depth + 1);
            continue;
        }
        gsize after = (gsize)(reader->before - reader->text);
        Declaration declaration = read_declaration(reader);
        if (is_host_code(&declaration)) {
            HostDeclaration host = {reader->outline->device_texts->len - 1, after,
                                    (gsize)(declaration.start - reader->text),
                                    (gsize)(declaration.end - reader->text)};
            outline_blank(reader->device_text, host.start, host.end);
            g_array_append_val(reader->outline->host_code, host);
        } else if (!(declaration.says & SAYS_KERNEL)) {
            note_ambiguous_methods(reader, &declaration, depth);
            note_ambiguous(reader, &declaration);
        } else if (declaration.is_template && declaration.name.length > 0) {
            note_template(reader, scope, declaration.name);
        }
        note_declaration(reader, &declaration, FALSE);
    }
}

/* Any other name in quotes is a missing header of the learner's, which is an error. */
static gboolean is_system_header(const char *name)
{
    const Toolkit *toolkit = toolkit_find(NULL);
    g_autofree char *in_c = g_build_filename("/usr/include", name, NULL);
    g_autofree char *in_cuda = toolkit ? g_build_filename(toolkit->include, name, NULL) : NULL;
    return strchr(name, '.') == NULL || g_file_test(in_c, G_FILE_TEST_EXISTS) ||
           (in_cuda != NULL && g_file_test(in_cuda, G_FILE_TEST_EXISTS));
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
    if (include->file != NULL)
        return;
    if (starts_with_any(include->name, for_the_device)) {
        g_string_append_printf(reader->outline->device_includes, "<%s>", include->name);
    } else if (!include->quoted || is_system_header(include->name) ||
               pytorch_owns_header(include->name)) {
        blank(reader->device_text + include->offset, include->length);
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
    outline->device_includes = g_string_new(NULL);
    outline->ambiguous_declarations = g_array_new(FALSE, FALSE, sizeof(AmbiguousDeclaration));
    outline->declarations = g_array_new(FALSE, FALSE, sizeof(OutlineDeclaration));
    outline->host_code = g_array_new(FALSE, FALSE, sizeof(HostDeclaration));
    outline->device_texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_words(words, "__global__", SAYS_DEVICE | SAYS_KERNEL);
    add_words(words, "__device__ __constant__ __shared__ __managed__", SAYS_DEVICE);
    add_words(words, "__host__", SAYS_HOST);
    add_words(words, "constexpr consteval", SAYS_CONSTEXPR);
    add_words(words, "virtual override final", SAYS_VIRTUAL);
    add_words(words, "const using namespace static_assert concept", SAYS_SHARED_BY_BOTH);
    add_words(words, "typedef struct class union enum", SAYS_TYPE);
    if (pytorch_is_used(unit)) {
        outline->uses_pytorch = outline->has_host_includes = TRUE;
        g_string_append(outline->device_includes, "<pytorch.h>");
        add_words(words, "C10_DEVICE", SAYS_DEVICE | IS_MACRO);
        add_words(words, "C10_HOST_DEVICE", SAYS_HOST | SAYS_DEVICE | IS_MACRO);
        add_words(words, "C10_LAUNCH_BOUNDS_1 C10_LAUNCH_BOUNDS_2", IS_MACRO);
    }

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
    g_array_unref(outline->ambiguous_declarations);
    g_array_unref(outline->declarations);
    g_array_unref(outline->host_code);
    g_string_free(outline->device_includes, TRUE);
    g_strfreev(outline->templates);
    g_ptr_array_unref(outline->device_texts);
    g_free(outline);
}

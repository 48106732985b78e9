#include "workspace/export/source.h"

#include <string.h>

#include "base/error.h"
#include "compile/outline.h"
#include "compile/pytorch.h"
#include "cxx/tokens.h"

/* A function or variable of the host's. */
typedef struct {
    guint file;
    gsize start, end; /* with the comment above it */
    GPtrArray *names; /* interned: those that it may define */
    gboolean kept;
} HostCode;

typedef struct {
    const Unit *unit;
    GArray *host_code;  /* HostCode, in the order of the text */
    GHashTable *pasted; /* see paste_kernels */
    GPtrArray *open;    /* UnitFile: those that are being pasted */
    GString *includes;  /* gets the #includes of other headers; NULL leaves them in place */
    gboolean (*drops_header)(const char *name); /* may be NULL */
} PasteState;

static const char *intern_token(CxxToken token)
{
    g_autofree char *word = g_strndup(token.start, token.length);
    return g_intern_string(word);
}

void list_words(const char *text, GHashTable *words, GHashTable *macros)
{
    for (CxxToken token; (token = cxx_next_token(&text)).kind != CXX_END;) {
        const char *definition = cxx_directive_operand(token, "define");
        if (token.kind == CXX_WORD && words != NULL)
            g_hash_table_add(words, (gpointer)intern_token(token));
        if (definition == NULL)
            continue;
        g_autofree char *body =
            g_strdelimit(g_strndup(definition, (gsize)(text - definition)), "#", ' ');
        list_words(body, words, NULL);
        if (macros != NULL)
            g_hash_table_add(macros, (gpointer)intern_token(cxx_next_token(&definition)));
    }
}

static void host_code_clear(gpointer code)
{
    g_ptr_array_unref(((HostCode *)code)->names);
}

static gboolean is_one_of(CxxToken token, const char *marks)
{
    return token.kind == CXX_MARK && strchr(marks, *token.start) != NULL;
}

/* Where the line of `from` ends, if only space or a comment is left on it; otherwise `from`. */
static gsize past_line(const char *text, gsize from)
{
    const char *rest = text + from + strspn(text + from, " \t");
    return from > 0 && text[from - 1] != '\n' && (*rest == '\n' || g_str_has_prefix(rest, "//"))
               ? (gsize)(rest - text) + strcspn(rest, "\n") + 1
               : from;
}

static HostCode read_host_code(const char *text, const HostDeclaration *declaration)
{
    HostCode code = {declaration->file, past_line(text, declaration->after),
                     past_line(text, declaration->end), g_ptr_array_new()};
    CxxToken previous = {CXX_END, text, 0};
    int depth = 0;
    for (const char *cursor = text + declaration->start; cursor < text + declaration->end;) {
        CxxToken token = cxx_next_token(&cursor);
        if (depth == 0 && previous.kind == CXX_WORD && is_one_of(token, "(=;[,{<"))
            g_ptr_array_add(code.names, (gpointer)intern_token(previous));
        code.kept |= depth == 0 && cxx_token_is(token, "operator");
        depth += is_one_of(token, "([{") - is_one_of(token, ")]}");
        previous = token;
    }
    return code;
}

static gboolean is_mentioned(const HostCode *code, GHashTable *words)
{
    gboolean mentioned = FALSE;
    for (guint i = 0; i < code->names->len; i++) {
        if (g_str_equal(code->names->pdata[i], "main"))
            return FALSE;
        mentioned |= g_hash_table_contains(words, code->names->pdata[i]);
    }
    return mentioned;
}

static int by_position(gconstpointer one, gconstpointer other)
{
    const HostDeclaration *a = one, *b = other;
    return a->file != b->file ? (int)a->file - (int)b->file : (int)a->start - (int)b->start;
}

/* Counts the types and aliases that need PyTorch itself as host code. A class is seen before its
 * methods, which are blank by then. */
static void add_pytorch_declarations(Outline *outline)
{
    for (guint i = outline->ambiguous_declarations->len; i-- > 0;) {
        AmbiguousDeclaration each =
            g_array_index(outline->ambiguous_declarations, AmbiguousDeclaration, i);
        char *text = outline->device_texts->pdata[each.file];
        g_autofree char *own = g_strndup(text + each.start, each.end - each.start);
        if (!pytorch_is_needed(own))
            continue;
        outline_blank(text, each.start, each.end);
        g_array_append_val(outline->host_code,
                           ((HostDeclaration){each.file, each.start, each.start, each.end}));
    }
    g_array_sort(outline->host_code, by_position);
}

/* A class's method or a constant may need a host function, and that may need another. */
static GArray *sort_host_code(const Unit *unit, gboolean uses_pytorch)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(HostCode));
    g_array_set_clear_func(all, host_code_clear);
    g_autoptr(GHashTable) words = g_hash_table_new(NULL, NULL);
    Outline *outline = outline_read(unit);
    if (uses_pytorch)
        add_pytorch_declarations(outline);
    for (guint i = 0; i < outline->host_code->len; i++) {
        const HostDeclaration *each = &g_array_index(outline->host_code, HostDeclaration, i);
        HostCode code =
            read_host_code(((const UnitFile *)unit->files->pdata[each->file])->text, each);
        g_array_append_val(all, code);
    }
    for (guint f = 0; f < unit->files->len; f++)
        list_words(outline->device_texts->pdata[f], words, NULL);
    outline_free(outline);
    for (guint known = 0; known != g_hash_table_size(words);) {
        known = g_hash_table_size(words);
        for (guint i = 0; i < all->len; i++) {
            HostCode *code = &g_array_index(all, HostCode, i);
            code->kept |= is_mentioned(code, words);
            const char *text = ((const UnitFile *)unit->files->pdata[code->file])->text;
            g_autofree char *own =
                g_strndup(text + code->start, code->kept ? code->end - code->start : 0);
            list_words(own, words, NULL);
        }
    }
    return all;
}

static gboolean is_pragma_once(CxxToken token)
{
    const char *operand = cxx_directive_operand(token, "pragma");
    return operand != NULL && cxx_token_is(cxx_next_token(&operand), "once");
}

static gboolean has_guard(const UnitFile *file)
{
    const char *cursor = file->text;
    CxxToken first = cxx_next_token(&cursor);
    return is_pragma_once(first) || cxx_directive_operand(first, "ifndef") != NULL ||
           strstr(file->text, "\n#pragma once") != NULL;
}

static void paste_file(const PasteState *state, GString *out, const UnitFile *file);

static void paste_header(const PasteState *state, GString *out, const UnitFile *header)
{
    gboolean is_new = g_hash_table_add(state->pasted, (gpointer)g_intern_string(header->path));
    if ((!is_new && has_guard(header)) || g_ptr_array_find(state->open, header, NULL))
        return;
    g_autofree char *base = g_path_get_basename(header->path);
    g_autofree char *name = g_strescape(base, NULL);
    g_string_append_printf(out, "// From \"%s\":\n", name);
    paste_file(state, out, header);
    g_string_append_printf(out, "// The end of \"%s\".", name);
}

static void paste_directive(const PasteState *state, GString *out, const UnitFile *file,
                            CxxToken token)
{
    const Include *include = NULL;
    for (guint i = 0; i < file->includes->len; i++)
        if (file->text + g_array_index(file->includes, Include, i).offset == token.start)
            include = &g_array_index(file->includes, Include, i);
    if (include != NULL && include->file != NULL)
        paste_header(state, out, include->file);
    else if (include != NULL && state->drops_header != NULL && state->drops_header(include->name))
        return;
    else if (include != NULL && state->includes != NULL)
        g_string_append_printf(state->includes, "%.*s\n", (int)token.length, token.start);
    else if (!is_pragma_once(token))
        g_string_append_len(out, token.start, (gssize)token.length);
}

/* When code is dropped, its directives stay: they may define macros, or close an #if. */
static void paste_part(const PasteState *state, GString *out, const UnitFile *file, gsize start,
                       gsize end, gboolean dropped)
{
    const char *done = file->text + start, *stop = file->text + MAX(start, end);
    const char *cursor = done;
    for (CxxToken token; (token = cxx_next_token(&cursor)).kind != CXX_END && token.start < stop;) {
        if (token.kind != CXX_DIRECTIVE)
            continue;
        g_string_append_len(out, done, dropped ? 0 : token.start - done);
        paste_directive(state, out, file, token);
        g_string_append(out, dropped ? "\n" : "");
        done = MIN(cursor, stop);
    }
    g_string_append_len(out, done, dropped ? 0 : stop - done);
}

static void paste_file(const PasteState *state, GString *out, const UnitFile *file)
{
    g_ptr_array_add(state->open, (gpointer)file);
    gsize done = 0;
    for (guint i = 0; state->host_code != NULL && i < state->host_code->len; i++) {
        const HostCode *code = &g_array_index(state->host_code, HostCode, i);
        if (code->kept || state->unit->files->pdata[code->file] != file)
            continue;
        paste_part(state, out, file, done, code->start, FALSE);
        paste_part(state, out, file, code->start, code->end, TRUE);
        done = code->end;
    }
    paste_part(state, out, file, done, strlen(file->text), FALSE);
    g_ptr_array_remove(state->open, (gpointer)file);
}

static void paste_flags(GString *out, const Unit *unit)
{
    for (guint i = 0; i < unit->flags->len; i++) {
        const char *flag = unit->flags->pdata[i], *equals = strchr(flag, '=');
        if (g_str_has_prefix(flag, "-U"))
            g_string_append_printf(out, "#undef %s\n", flag + 2);
        else if (g_str_has_prefix(flag, "-D"))
            g_string_append_printf(out, "#define %.*s %s\n", (int)strcspn(flag + 2, "="), flag + 2,
                                   equals != NULL ? equals + 1 : "1");
    }
}

/* Repeated empty lines are removed. They come from dropped code and from a script's typed code. */
static char *paste_with_headers(PasteState state)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    state.open = open;
    paste_flags(text, state.unit);
    paste_file(&state, text, unit_main(state.unit));
    g_autoptr(GRegex) gap = g_regex_new("\\n([ \\t]*\\n){2,}", G_REGEX_RAW, 0, NULL);
    return g_strstrip(g_regex_replace_literal(gap, text->str, -1, 0, "\n\n", 0, NULL));
}

static gboolean paste_pytorch_replacement(GString *out, const Unit *unit, GHashTable *pasted,
                                          GError **error)
{
    g_autofree char *path = pytorch_replacement_header(), *text = NULL;
    if (!g_hash_table_add(pasted, (gpointer)g_intern_string(path)))
        return TRUE;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return fail(error, ERROR_UNSUPPORTED, "cannot read %s", path);
    g_auto(GStrv) macros = pytorch_optional_parts(unit);
    for (char **macro = macros; *macro != NULL; macro++)
        g_string_append_printf(out, "#define %s\n", *macro);
    g_string_append_printf(out, "%s\n", text);
    return TRUE;
}

gboolean paste_kernels(GString *out, const char *path, const char *text, char **flags,
                       gboolean has_pytorch, GHashTable *pasted, GError **error)
{
    g_autoptr(Unit) unit = unit_read(path, text, (const char *const *)flags, NULL, error);
    if (unit == NULL)
        return FALSE;
    gboolean uses_pytorch = pytorch_is_used(unit);
    g_autoptr(GArray) host_code = sort_host_code(unit, uses_pytorch);
    if (uses_pytorch && has_pytorch)
        g_string_append(out, "#include <algorithm>\n#include <limits>\n#include "
                             "<ATen/AccumulateType.h>\n#include <ATen/OpMathType.h>\n"
                             "namespace torch { using namespace at; }\n\n");
    else if (uses_pytorch && !paste_pytorch_replacement(out, unit, pasted, error))
        return FALSE;
    g_autofree char *whole = paste_with_headers((PasteState){
        unit, host_code, pasted,
        .drops_header = has_pytorch ? pytorch_header_is_for_host : pytorch_owns_header});
    g_string_append_printf(out, "%s\n\n", whole);
    return TRUE;
}

gboolean paste_in_namespace(GString *out, const char *path, char **flags, const char *name,
                            GError **error)
{
    g_autoptr(Unit) unit = unit_read(path, NULL, (const char *const *)flags, NULL, error);
    if (unit == NULL)
        return FALSE;
    g_autoptr(GHashTable) pasted = g_hash_table_new(NULL, NULL);
    g_autofree char *whole = paste_with_headers((PasteState){unit, NULL, pasted, .includes = out});
    g_string_append_printf(out, "namespace %s {\n%s\n}\n", name, whole);
    g_autoptr(GHashTable) macros = g_hash_table_new(NULL, NULL);
    list_words(whole, NULL, macros);
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(macros), (GCompareFunc)strcmp);
    for (const GList *each = names; each != NULL; each = each->next)
        g_string_append_printf(out, "#undef %s\n", (const char *)each->data);
    return TRUE;
}

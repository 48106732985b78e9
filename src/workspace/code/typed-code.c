#include "workspace/code/typed-code.h"

#include <math.h>
#include <string.h>

#include "cxx/tokens.h"
#include "lang/constants.h"
#include "lang/statement.h"
#include "workspace/code/loaded-files.h"

typedef struct {
    char *name; /* of what it defines */
    char *text;
    char *folder; /* where its #include looks */
    Place origin;
    gboolean implied; /* by a `const` declaration; it is dropped if CUDA already uses the name */
} Snippet;

static void snippet_clear(gpointer pointer)
{
    Snippet *snippet = pointer;
    g_free(snippet->name);
    g_free(snippet->text);
    g_free(snippet->folder);
}

static void snippet_free(gpointer snippet)
{
    g_rc_box_release_full(snippet, snippet_clear);
}

struct TypedCode {
    GPtrArray *snippets; /* Snippet: the pieces of TYPED_FILE, in order */
};

TypedCode *typed_code_new(void)
{
    TypedCode *code = g_new0(TypedCode, 1);
    code->snippets = g_ptr_array_new_with_free_func(snippet_free);
    return code;
}

void typed_code_free(TypedCode *code)
{
    g_ptr_array_unref(code->snippets);
    g_free(code);
}

static Snippet *snippet_new(const Invocation *call)
{
    const char *text = call->text;
    /* The `;` after a variable or a type may be left out, like any other at the prompt. */
    gboolean closed = text[0] == '#' || g_str_has_suffix(text, ";") ||
                      (g_str_has_suffix(text, "}") && code_is_function(text));
    Snippet *snippet = g_rc_box_new(Snippet);
    *snippet = (Snippet){code_defined_name(text), g_strconcat(text, closed ? "" : ";", NULL),
                         g_strdup(call->folder != NULL ? call->folder : "."), call->place};
    return snippet;
}

static int count_lines(const char *text)
{
    int lines = 1;
    for (; (text = strchr(text, '\n')) != NULL; text++)
        lines++;
    return lines;
}

/* A piece from a script keeps its line number where it can, so that messages agree with the script.
 */
static int first_line(const Snippet *snippet, int free_line)
{
    return is_typed_in(snippet->origin) ? free_line : MAX(free_line, snippet->origin.line);
}

static char *join(const GPtrArray *snippets)
{
    GString *text = g_string_new(NULL);
    for (int i = 0, line = 1; i < (int)snippets->len; i++) {
        const Snippet *snippet = snippets->pdata[i];
        for (int first = first_line(snippet, line); line < first; line++)
            g_string_append_c(text, '\n');
        g_string_append_printf(text, "%*s%s\n", snippet->origin.column - 1, "", snippet->text);
        line += count_lines(snippet->text);
    }
    return g_string_free(text, FALSE);
}

static Place origin_in(const GPtrArray *snippets, Place place, gboolean also_typed_in)
{
    for (int i = 0, line = 1; g_strcmp0(place.file, TYPED_FILE) == 0 && i < (int)snippets->len;
         i++) {
        const Snippet *snippet = snippets->pdata[i];
        int first = first_line(snippet, line);
        line = first + count_lines(snippet->text);
        if (place.line >= first && place.line < line &&
            (also_typed_in || !is_typed_in(snippet->origin)))
            return (Place){snippet->origin.file, snippet->origin.line + place.line - first,
                           place.column};
    }
    return place;
}

Place typed_origin(const Workspace *workspace, Place place)
{
    return origin_in(workspace->typed_code->snippets, place, FALSE);
}

static gboolean mentions_any(const Snippet *snippet, const GPtrArray *others)
{
    for (guint i = 0; i < others->len; i++)
        if (cxx_mentions(snippet->text, ((const Snippet *)others->pdata[i])->name))
            return TRUE;
    return FALSE;
}

/* The new piece goes last, so that it can use all the others; those that used the piece that it
 * replaces follow it. */
static GPtrArray *with_snippet(const GPtrArray *snippets, Snippet *added, gboolean *replaced)
{
    GPtrArray *kept = g_ptr_array_new_with_free_func(snippet_free), *moved = g_ptr_array_new();
    g_ptr_array_add(moved, added);
    *replaced = FALSE;
    for (guint i = 0; i < snippets->len; i++) {
        Snippet *snippet = snippets->pdata[i];
        if (g_str_equal(snippet->name, added->name))
            *replaced = TRUE;
        else
            g_ptr_array_add(*replaced && mentions_any(snippet, moved) ? moved : kept,
                            g_rc_box_acquire(snippet));
    }
    g_ptr_array_extend_and_steal(kept, moved);
    return kept;
}

static gboolean drop_implied_at(GPtrArray *snippets, Place place)
{
    for (int i = 0, line = 1; g_strcmp0(place.file, TYPED_FILE) == 0 && i < (int)snippets->len;
         i++) {
        const Snippet *snippet = snippets->pdata[i];
        int first = first_line(snippet, line);
        line = first + count_lines(snippet->text);
        if (snippet->implied && place.line == first) {
            g_ptr_array_remove_index(snippets, (guint)i);
            return TRUE;
        }
    }
    return FALSE;
}

static DeviceModule *compile_snippets(Workspace *workspace, GPtrArray *snippets, GError **error)
{
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < snippets->len; i++) {
        const Snippet *snippet = snippets->pdata[i];
        if (snippet->text[0] == '#' && strchr(snippet->text, '"') != NULL)
            g_ptr_array_add(flags, g_strconcat("-I", snippet->folder, NULL));
    }
    g_ptr_array_add(flags, NULL);
    g_autofree char *text = join(snippets);
    g_autoptr(GError) problem = NULL;
    DeviceModule *module =
        device_module_load(workspace->device, TYPED_FILE, text, (const char *const *)flags->pdata,
                           workspace->sources, &problem);
    if (module == NULL && drop_implied_at(snippets, error_place(problem)))
        return compile_snippets(workspace, snippets, error);
    if (module == NULL) {
        fail_at(error, (ErrorCode)problem->code, origin_in(snippets, error_place(problem), TRUE),
                "%s", problem->message);
        g_free(text);
        text = join(workspace->typed_code->snippets);
    }
    source_store_add(workspace->sources, TYPED_FILE, text);
    return module;
}

/* Emits only the warnings about the new piece, because the others were shown earlier. */
static void emit_warnings(Workspace *workspace, DeviceModule *module, const Snippet *added)
{
    const GPtrArray *warnings = device_module_warnings(module);
    for (guint i = 0; i < warnings->len; i++) {
        const CompilerWarning *warning = warnings->pdata[i];
        Place place = origin_in(workspace->typed_code->snippets, warning->place, TRUE);
        if (place.file == added->origin.file && place.line >= added->origin.line)
            emit_warning(workspace->sink, &(ProblemEvent){place, warning->message});
    }
}

/* After `#define N 512` or `constexpr int N = 512`, statements can use N too. */
static gboolean share_constant(Scope *scope, const Snippet *snippet)
{
    if (cxx_mentions(snippet->text, "__constant__") || cxx_mentions(snippet->text, "__device__") ||
        cxx_mentions(snippet->text, "__global__"))
        return FALSE;
    g_autoptr(CxxSource) source = cxx_source_of_text(snippet->text);
    return constants_define(scope, source) > 0;
}

static gboolean check_directive(const Invocation *call, GError **error)
{
    Scanner scanner = scan_arguments(call);
    if (!scanner_accept(&scanner, "#") ||
        scanner_at_any(&scanner, "include define undef pragma if ifdef ifndef"))
        return TRUE;
    return fail(error, ERROR_INPUT,
                "a comment starts with //, as in C; # starts #include or #define");
}

static void warn_of_host_code(Workspace *workspace, const Snippet *snippet)
{
    if (!code_is_function(snippet->text) || !g_str_has_suffix(snippet->text, "}") ||
        cxx_mentions(snippet->text, "__device__"))
        return;
    g_autofree char *message = g_strdup_printf("%.40s is neither __global__ nor __device__, so it "
                                               "is host code, which only `reference` can call",
                                               snippet->name);
    Place place = {snippet->origin.file, snippet->origin.line, 0};
    emit_warning(workspace->sink, &(ProblemEvent){place, message});
}

/* Compiles `snippets`, and makes them the workspace's typed code. */
static DeviceModule *adopt_snippets(Workspace *workspace, GPtrArray *snippets, GError **error)
{
    DeviceModule *module = compile_snippets(workspace, snippets, error);
    if (module == NULL)
        return NULL;
    g_ptr_array_unref(workspace->typed_code->snippets);
    workspace->typed_code->snippets = g_ptr_array_ref(snippets);
    LoadedFile *loaded = make_file_newest(workspace, TYPED_FILE);
    loaded->is_typed = TRUE;
    loaded_file_set_module(workspace, loaded, module);
    return module;
}

static gboolean names_code(const GPtrArray *snippets, const char *name)
{
    for (guint i = 0; i < snippets->len; i++) {
        const Snippet *snippet = snippets->pdata[i];
        if (!snippet->implied && g_str_equal(snippet->name, name))
            return TRUE;
    }
    return FALSE;
}

gboolean share_with_code(Workspace *workspace, const Variable *constant, Place place,
                         GError **error)
{
    if (!isfinite(scalar_to_double(constant->number)) || element_is_narrow(constant->number.type) ||
        names_code(workspace->typed_code->snippets, constant->name))
        return TRUE;
    g_autofree char *digits = scalar_format(constant->number, 0);
    g_autofree char *text = g_strdup_printf(
        "constexpr %s %s = %s;", element_name(constant->number.type), constant->name, digits);
    Snippet *added = snippet_new(&(Invocation){text, {place.file, place.line, 1}, NULL});
    added->implied = TRUE;
    gboolean replaced;
    g_autoptr(GPtrArray) snippets = with_snippet(workspace->typed_code->snippets, added, &replaced);
    /* We must compile now only if some code used the constant's earlier value. */
    if (snippets->pdata[snippets->len - 1] != added)
        return adopt_snippets(workspace, snippets, error) != NULL;
    g_ptr_array_unref(workspace->typed_code->snippets);
    workspace->typed_code->snippets = g_steal_pointer(&snippets);
    return TRUE;
}

gboolean run_code(Workspace *workspace, const Invocation *call, GError **error)
{
    if (!check_directive(call, error))
        return FALSE;
    Snippet *added = snippet_new(call);
    gboolean replaced;
    g_autoptr(GPtrArray) snippets = with_snippet(workspace->typed_code->snippets, added, &replaced);
    DeviceModule *module = adopt_snippets(workspace, snippets, error);
    if (module == NULL)
        return FALSE;
    /* The compiler warns that a new constant is not used yet. */
    if (!share_constant(workspace->scope, added))
        emit_warnings(workspace, module, added);
    if (!cxx_mentions(added->text, "__global__")) {
        warn_of_host_code(workspace, added);
        return TRUE;
    }
    set_current_path(workspace, g_intern_static_string(TYPED_FILE));
    if (is_typed_in(call->place) && strpbrk(added->name, " \n") == NULL)
        sink_note(workspace->sink,
                  replaced ? "Replaced the kernel `%s`." : "Compiled the kernel `%s`.",
                  added->name);
    return TRUE;
}

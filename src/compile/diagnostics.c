/* The logs hold three forms:
 *
 *     add.cu(4): error: identifier "j" is undefined      NVRTC and nvcc; then the line, a caret,
 *                                                        and the templates that led there
 *     add.c:4:9: error: 'j' undeclared                   cc, its linker, and nvcc's preprocessor
 *     ptxas error   : Entry function uses too much ...   the assembler
 */
#include "compile/diagnostics.h"

#include <string.h>

#include "base/error.h"
#include "cxx/tokens.h"

enum { MOST_DIAGNOSTICS = 100, LONGEST_MESSAGE = 600 };

#define END_OF_SOURCE "At end of source"

static const char headline_pattern[] =
    "^(?|(.+?)\\((\\d+)\\)(): (?:catastrophic |internal )?(?i)(error|warning)[^:]*: (.*)"
    "|(.+?):(\\d+):(?:(\\d+):)? (?:fatal )?(error|warning): (.*)"
    "|(?:\\S*ld: )?(.+?):(\\d+):()\\S* ()(undefined reference .*)"
    "|(" END_OF_SOURCE ")()(): (error): (.*)"
    "|()()()(?:\\w+:? |.*, line \\d+; )?(?:command-line )?(?i)(error|fatal) *: (.*))";

static const char origin_pattern[] = "^ .* at line (\\d+) of (.+?) *$";

static void diagnostic_free(gpointer pointer)
{
    Diagnostic *diagnostic = pointer;
    g_free(diagnostic->message);
    g_free(diagnostic);
}

static int fetch_number(const GMatchInfo *match, int group)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return (int)g_ascii_strtoll(digits, NULL, 10);
}

static Place learners_place(const Unit *unit, const GMatchInfo *match, int file, int line)
{
    g_autofree char *name = g_match_info_fetch(match, file);
    const UnitFile *found = unit_find(unit, name);
    return found != NULL ? (Place){found->name, fetch_number(match, line), 0} : (Place){0};
}

static char *line_at(const Unit *unit, Place place)
{
    const UnitFile *file = place.file != NULL ? unit_find(unit, place.file) : NULL;
    return file != NULL ? text_line(file->text, place.line) : NULL;
}

/* The token of `line` that ends after `at`, and how many like it come before. */
static CxxToken token_at(const char *line, const char *at, int *earlier)
{
    const char *cursor = line;
    CxxToken wanted;
    do
        wanted = cxx_next_token(&cursor);
    while (wanted.kind != CXX_END && cursor <= at);
    g_autofree char *text = g_strndup(wanted.start, wanted.length);
    *earlier = 0;
    for (cursor = line; cursor < wanted.start;) {
        CxxToken token = cxx_next_token(&cursor);
        *earlier += token.start < wanted.start && cxx_token_is(token, text);
    }
    return wanted;
}

/* nvcc echoes a line after preprocessing it, so the token under the caret is looked up in the real
 * line. */
static int caret_column(const Unit *unit, Place place, const char *echo, const char *caret)
{
    gsize indent = strspn(caret, " \t");
    g_autofree char *line = line_at(unit, place);
    if (line == NULL || strcmp(caret + indent, "^") != 0)
        return 0;
    const char *at = echo + MIN(indent, strlen(echo));
    if (g_str_has_prefix(echo, "  ") && strcmp(echo + 2, line) == 0)
        return (int)MAX(at - echo - 1, 0);

    int earlier;
    CxxToken wanted = token_at(echo, at, &earlier);
    g_autofree char *text = g_strndup(wanted.start, wanted.length);
    const char *cursor = line;
    for (CxxToken token; (token = cxx_next_token(&cursor)).kind != CXX_END;)
        if (cxx_token_is(token, text) && earlier-- == 0)
            return (int)(token.start - line) + 1;
    return 0;
}

/* For an error inside a header of the toolkit: the learner's line that instantiated it. */
static Place find_origin(const Unit *unit, char **lines)
{
    g_autoptr(GRegex) origin = g_regex_new(origin_pattern, G_REGEX_RAW, 0, NULL);
    Place place = {0};
    for (; place.file == NULL && *lines != NULL && (*lines)[0] == ' '; lines++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(origin, *lines, 0, &match))
            place = learners_place(unit, match, 2, 1);
    }
    return place;
}

/* A message continues on lines with more indentation, until the copy of the source line. */
static char *read_message(const GMatchInfo *match, char ***lines)
{
    g_autofree char *first = g_match_info_fetch(match, 5);
    g_autoptr(GString) message = g_string_new(g_strchomp(first));
    for (; **lines != NULL && g_str_has_prefix(**lines, "            "); (*lines)++) {
        const char *more = **lines + strspn(**lines, " "), *next = (*lines)[1];
        if (next == NULL || strcmp(next + strspn(next, " \t"), "^") == 0)
            break;
        if (g_str_has_prefix(more, "argument types are"))
            g_string_append_printf(message, "; %s", more);
    }
    char *option = strstr(message->str, " [-W");
    g_string_truncate(message, option != NULL ? (gsize)(option - message->str) : LONGEST_MESSAGE);
    return g_utf8_make_valid(message->str, -1);
}

/* The place just after the last token before `place`. If `place` has no line, after the file's last
 * token. */
static Place end_of_previous_token(const Unit *unit, Place place)
{
    const char *text = unit_find(unit, place.file)->text, *cursor = text, *walked = text;
    Place here = {place.file, 1, 1}, end = place;
    for (CxxToken token; (token = cxx_next_token(&cursor)).kind != CXX_END;) {
        for (; walked < cursor; walked++)
            here = *walked == '\n' ? (Place){here.file, here.line + 1, 1}
                                   : (Place){here.file, here.line, here.column + 1};
        if (place.line > 0 &&
            (here.line > place.line || (here.line == place.line && here.column > place.column)))
            break;
        if (token.kind != CXX_DIRECTIVE)
            end = here;
    }
    return end;
}

/* Moves an error about a missing token to the end of the previous token, which is often on an
 * earlier line. */
static Place place_what_is_missing(const Unit *unit, const GMatchInfo *match,
                                   const Diagnostic *diagnostic)
{
    if (g_str_has_prefix(g_match_info_get_string(match), END_OF_SOURCE))
        return end_of_previous_token(unit, (Place){unit_main(unit)->name, 0, 0});
    if (diagnostic->place.column > 0 && strcmp(diagnostic->message, "expected a \";\"") == 0)
        return end_of_previous_token(unit, diagnostic->place);
    return diagnostic->place;
}

/* Quotes, dashes and spaces from a word processor or a web page look just like the right ones. */
static void name_look_alike(const Unit *unit, Diagnostic *diagnostic)
{
    static const char extended[] = "extended character ";
    g_autofree char *line = line_at(unit, diagnostic->place);
    gsize column = (gsize)diagnostic->place.column;
    const char *at = "";
    if (g_str_has_prefix(diagnostic->message, extended))
        at = diagnostic->message + strlen(extended);
    else if (line != NULL && column > 0 && column <= strlen(line))
        at = line + column - 1;
    gunichar found = g_utf8_get_char_validated(at, -1);
    if (found < 0x80 || !g_unichar_validate(found) || g_unichar_isalnum(found))
        return;
    g_free(diagnostic->message);
    diagnostic->message = g_strdup_printf(
        "the character U+%04X is not part of C; web pages and word processors change quotes, "
        "dashes and spaces, so type it again",
        found);
}

static Diagnostic *read_diagnostic(const Unit *unit, const GMatchInfo *match, char **rest)
{
    g_autofree char *severity = g_match_info_fetch(match, 4);
    Diagnostic *diagnostic = g_new(Diagnostic, 1);
    diagnostic->is_error = g_ascii_strcasecmp(severity, "warning") != 0;
    diagnostic->message = read_message(match, &rest);
    Place place = learners_place(unit, match, 1, 2);
    if (place.file != NULL)
        place.column = fetch_number(match, 3);
    if (place.file != NULL && place.column == 0 && rest[0] != NULL && rest[1] != NULL)
        place.column = caret_column(unit, place, rest[0], rest[1]);
    diagnostic->place =
        place.file == NULL && diagnostic->is_error ? find_origin(unit, rest) : place;
    diagnostic->place = place_what_is_missing(unit, match, diagnostic);
    if (diagnostic->is_error)
        name_look_alike(unit, diagnostic);
    return diagnostic;
}

GPtrArray *diagnostics_parse(const Unit *unit, const char *log)
{
    GPtrArray *diagnostics = g_ptr_array_new_with_free_func(diagnostic_free);
    if (log[0] == '\0')
        return diagnostics;
    g_autoptr(GRegex) headline = g_regex_new(headline_pattern, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        g_autoptr(GMatchInfo) match = NULL;
        if ((*line)[0] == ' ' || !g_regex_match(headline, *line, 0, &match))
            continue;
        Diagnostic *diagnostic = read_diagnostic(unit, match, line + 1);
        if (diagnostic->is_error || diagnostics->len < MOST_DIAGNOSTICS)
            g_ptr_array_add(diagnostics, diagnostic);
        else
            diagnostic_free(diagnostic);
    }
    return diagnostics;
}

char *diagnostic_unset_variable(const Diagnostic *diagnostic)
{
    const char *name = strchr(diagnostic->message, '"');
    if (diagnostic->place.file == NULL || name == NULL ||
        !g_str_has_suffix(diagnostic->message, "\" is used before its value is set"))
        return NULL;
    return g_strndup(name + 1, strcspn(name + 1, "\""));
}

static const Diagnostic *first_error(const GPtrArray *diagnostics)
{
    for (guint i = 0; i < diagnostics->len; i++)
        if (((const Diagnostic *)diagnostics->pdata[i])->is_error)
            return diagnostics->pdata[i];
    return NULL;
}

gboolean diagnostics_repeat(const Unit *unit, const char *log, const char *earlier)
{
    g_autoptr(GPtrArray) now = diagnostics_parse(unit, log);
    g_autoptr(GPtrArray) before = diagnostics_parse(unit, earlier);
    const Diagnostic *first = first_error(now);
    for (guint i = 0; first != NULL && i < before->len; i++) {
        const Diagnostic *each = before->pdata[i];
        if (each->is_error && same_line(each->place, first->place))
            return TRUE;
    }
    return FALSE;
}

/* The errors of nvcc and of the host's compiler for a name that does not exist. */
#define NO_FUNCTION(name) "^(identifier )?\\W+" name "\\W+(is undefined|was not declared)"
#define NO_PROPERTY(name) "\\bcudaDeviceProp\\b.* has no member (named )?\\W+" name "\\b"
#define NO_THRUST(name) "^namespace \"thrust\" has no member (class )?\"" name "\""
#define REMOVED "; CUDA 13 removed it, so "
#define NOW_DEVICE(old, now)                                        \
    {                                                               \
        NO_FUNCTION("cudaThread" old), REMOVED "use cudaDevice" now \
    }
#define NOW_ATTRIBUTE(old, now)                                                                    \
    {                                                                                              \
        NO_PROPERTY(old), REMOVED "use cudaDeviceGetAttribute(&value, cudaDevAttr" now ", device)" \
    }

static const struct {
    const char *pattern, *advice;
} removed_names[] = {
    NOW_DEVICE("Synchronize", "Synchronize"),
    NOW_DEVICE("Exit", "Reset"),
    NOW_DEVICE("SetLimit", "SetLimit"),
    NOW_DEVICE("GetLimit", "GetLimit"),
    NOW_DEVICE("SetCacheConfig", "SetCacheConfig"),
    NOW_DEVICE("GetCacheConfig", "GetCacheConfig"),
    NOW_ATTRIBUTE("clockRate", "ClockRate"),
    NOW_ATTRIBUTE("memoryClockRate", "MemoryClockRate"),
    NOW_ATTRIBUTE("computeMode", "ComputeMode"),
    NOW_ATTRIBUTE("kernelExecTimeoutEnabled", "KernelExecTimeout"),
    NOW_ATTRIBUTE("maxTexture1DLinear", "MaxTexture1DLinearWidth"),
    NOW_ATTRIBUTE("singleToDoublePrecisionPerfRatio", "SingleToDoublePrecisionPerfRatio"),
    {NO_PROPERTY("deviceOverlap"), REMOVED "use asyncEngineCount > 0"},
    {NO_PROPERTY("cooperativeMultiDeviceLaunch"),
     REMOVED "launch on each device separately, and check cooperativeLaunch"},
    {NO_THRUST("(unary|binary)_function"),
     REMOVED "delete this base class: a functor needs only its operator()"},
    {NO_THRUST("identity"), REMOVED "use cuda::std::identity, from <cuda/std/functional>"},
};

const char *diagnostics_explain_removal(const char *message)
{
    if (g_regex_match_simple("\"cudaDeviceSynchronize\"\\) from a __(global|device)__", message,
                             G_REGEX_RAW, 0))
        return "; since CUDA 12, a kernel cannot wait for its children, so move the rest of its "
               "work into a kernel that it launches into cudaStreamTailLaunch";
    if (g_regex_match_simple("^(texture|surface) is not a template", message, G_REGEX_RAW, 0))
        return "; CUDA 12 removed these references, so use a texture object or a surface object";
    for (gsize i = 0; i < G_N_ELEMENTS(removed_names); i++)
        if (g_regex_match_simple(removed_names[i].pattern, message, G_REGEX_RAW, 0))
            return removed_names[i].advice;
    return "";
}

gboolean diagnostics_fail(const Unit *unit, const char *log, GError **error)
{
    const char *name = unit_main(unit)->name;
    g_autoptr(GPtrArray) diagnostics = diagnostics_parse(unit, log);
    const Diagnostic *first = first_error(diagnostics);
    if (first != NULL && first->place.file != NULL)
        return fail_at(error, ERROR_INPUT, first->place, "%s%s", first->message,
                       diagnostics_explain_removal(first->message));
    if (first != NULL)
        return fail(error, ERROR_INPUT, "cannot compile %s: %s", name, first->message);
    g_autofree char *text = g_utf8_make_valid(log, (gssize)strnlen(log, LONGEST_MESSAGE));
    return fail(error, ERROR_INPUT, "cannot compile %s: %s", name, g_strstrip(text));
}

gboolean diagnostics_need_relocatable_code(const char *log)
{
    return g_regex_match_simple("requires separate compilation mode|device-side kernel launch|"
                                "Unresolved extern function '_*cuda|"
                                "identifier \"cuda[A-Z]\\w*\" is undefined",
                                log, G_REGEX_RAW, 0);
}

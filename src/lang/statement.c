#include "lang/statement.h"

#include <string.h>

#include "lang/parser.h"

#define CUDA_WORDS "__global__ __device__ __constant__ __managed__ __host__ __shared__"
#define TYPE_DEFINERS "struct class union enum typedef using"
#define CODE_STARTERS "template extern static inline namespace constexpr void " TYPE_DEFINERS
#define QUALIFIERS \
    CUDA_WORDS " __forceinline__ __noinline__ static inline const constexpr volatile extern"
#define BUILT_IN_TYPES "void bool char short int long signed unsigned float double"

void statement_free(Statement *statement)
{
    g_free(statement->text);
    g_free(statement);
}

static gboolean at_line_end(const Scanner *scanner)
{
    return scanner->token.kind == LEX_NEWLINE || scanner->token.kind == LEX_END;
}

static int depth_change(const Scanner *scanner)
{
    if (scanner->token.kind != LEX_SIGN)
        return 0;
    return (strchr("([{", scanner->token.text[0]) != NULL) -
           (strchr(")]}", scanner->token.text[0]) != NULL);
}

/* `struct Point p[10]` declares an array, as `Point p[10]` does. */
static gboolean starts_struct_declaration(Scanner scanner)
{
    if (!scanner_accept(&scanner, "struct"))
        return FALSE;
    for (int words = 0; words < 2; words++, scanner_advance(&scanner))
        if (scanner.token.kind != LEX_NAME)
            return FALSE;
    return scanner_at_any(&scanner, "[ =");
}

static gboolean starts_code(Scanner scanner)
{
    if (starts_struct_declaration(scanner))
        return FALSE;
    if (scanner_at(&scanner, "#") || scanner_at_any(&scanner, CODE_STARTERS))
        return TRUE;
    /* `explain __global__` asks about the keyword. */
    Scanner command = scanner;
    scanner_accept(&command, "try");
    if (scanner_at_any(&command, "help explain"))
        return FALSE;
    gboolean typed = scanner_at_any(&scanner, BUILT_IN_TYPES), named = FALSE;
    for (; scanner.token.kind == LEX_NAME || scanner_at(&scanner, "*"); scanner_advance(&scanner)) {
        if (scanner_at_any(&scanner, CUDA_WORDS))
            return TRUE;
        named = !scanner_at_any(&scanner, BUILT_IN_TYPES);
    }
    /* A host function, such as the `main` of a pasted program. */
    return typed && named && scanner_at(&scanner, "(");
}

/* Each skip_ function moves past one statement, and returns FALSE if the text ends first. */

/* One line, or all from an #if to its #endif. */
static gboolean skip_directive(Scanner *scanner)
{
    for (int depth = 0;; scanner_advance(scanner)) {
        if (scanner_accept(scanner, "#"))
            depth += scanner_at_any(scanner, "if ifdef ifndef") - scanner_at(scanner, "endif");
        for (; !at_line_end(scanner); scanner_advance(scanner))
            if (scanner->token.kind == LEX_OPEN_END)
                return FALSE;
        if (depth <= 0 || scanner->token.kind == LEX_END)
            return depth <= 0;
    }
}

/* A function ends with its body. A variable or a type ends with `;`, or with its line if it is
 * complete there. */
static gboolean skip_code(Scanner *scanner)
{
    gboolean is_function = FALSE, is_data = FALSE, needs_body = FALSE, whole = FALSE;
    for (int depth = 0, names = 0; scanner->token.kind != LEX_OPEN_END; scanner_advance(scanner)) {
        if (depth == 0 && at_line_end(scanner) && whole)
            return TRUE;
        if (scanner->token.kind == LEX_END)
            return FALSE;
        if (depth == 0 && scanner_accept(scanner, ";"))
            return TRUE;
        if (depth == 0) {
            needs_body |=
                scanner_at_any(scanner, "__global__ template namespace struct class union enum");
            is_data |= scanner_at_any(scanner, "__constant__ __managed__ using typedef");
            is_function |= !is_data && scanner_at(scanner, "(");
            is_data |= !is_function && !needs_body && scanner_at(scanner, "=");
            names += scanner->token.kind == LEX_NAME && !scanner_at_any(scanner, QUALIFIERS);
        }
        depth += depth_change(scanner);
        if (depth < 0 || (depth == 0 && is_function && scanner_at(scanner, "}"))) {
            scanner_advance(scanner);
            scanner_accept(scanner, ";");
            return TRUE;
        }
        if (scanner->token.kind != LEX_NEWLINE)
            whole = scanner_at(scanner, "}") ||
                    (names >= 2 && (is_data || (!is_function && !needs_body)) &&
                     !scanner_at_any(scanner, "= , * & " BUILT_IN_TYPES));
    }
    return FALSE;
}

/* Whether a list in braces comes next, or may yet be typed. */
static gboolean list_may_follow(Scanner scanner)
{
    do
        scanner_advance(&scanner);
    while (scanner.token.kind == LEX_NEWLINE);
    return scanner.token.kind == LEX_END || scanner_at(&scanner, "{");
}

/* Moves from `for` to the `)` that ends the loop's header. */
static void skip_loop_header(Scanner *scanner)
{
    Scanner ahead = *scanner;
    scanner_advance(&ahead);
    if (!scanner_at(&ahead, "("))
        return;
    for (int depth = 0; (depth += depth_change(&ahead)) > 0 && ahead.token.kind != LEX_END;)
        scanner_advance(&ahead);
    *scanner = ahead;
}

/* A statement continues past the end of a line inside brackets, after a comma, between `=` and a
 * list, and after the header of a loop. */
static gboolean skip_plain(Scanner *scanner)
{
    gboolean is_group = scanner_at(scanner, "{"), goes_on = FALSE;
    for (int depth = 0, braces = 0; scanner->token.kind != LEX_OPEN_END; scanner_advance(scanner)) {
        if ((at_line_end(scanner) && depth <= 0 && !goes_on) ||
            (braces <= 0 && scanner_at(scanner, ";")))
            return TRUE;
        if (scanner->token.kind == LEX_END)
            return FALSE;
        if (scanner_at(scanner, "for")) {
            skip_loop_header(scanner);
            goes_on = !scanner_at(scanner, "for");
            continue;
        }
        if (scanner->token.kind == LEX_OPEN_QUOTE)
            depth = G_MININT / 2;
        if (scanner->token.kind != LEX_NEWLINE)
            goes_on = scanner_at_any(scanner, ", <<<") ||
                      (scanner_at(scanner, "=") && list_may_follow(*scanner));
        depth += depth_change(scanner);
        braces += scanner_at(scanner, "{") - scanner_at(scanner, "}");
        if (is_group && braces == 0) {
            scanner_advance(scanner);
            return TRUE;
        }
    }
    return FALSE;
}

/* A name with its namespaces and template arguments, then <<<. */
static gboolean starts_launch(Scanner scanner)
{
    scanner_accept(&scanner, "::");
    do {
        if (scanner.token.kind != LEX_NAME)
            return FALSE;
        scanner_advance(&scanner);
    } while (scanner_accept(&scanner, "::"));
    if (scanner_at(&scanner, "<"))
        while (scanner.token.kind != LEX_END && !scanner_at(&scanner, "<<<"))
            scanner_advance(&scanner);
    return scanner_at(&scanner, "<<<");
}

static gboolean starts_assignment(Scanner scanner)
{
    if (scanner.token.kind != LEX_NAME)
        return FALSE;
    scanner_advance(&scanner);
    for (int depth = 0;
         scanner.token.kind != LEX_END && (depth > 0 || scanner_at_any(&scanner, "[ ."));
         scanner_advance(&scanner)) {
        scanner_accept(&scanner, ".");
        depth += depth_change(&scanner);
    }
    /* `n--` is one, but `exec --timeline` is not. */
    if (scanner_accept(&scanner, "--"))
        return scanner.token.kind == LEX_END;
    return scanner_at_any(&scanner, ASSIGNMENT_SIGNS);
}

static StatementKind classify(const char *text)
{
    Scanner scanner = scanner_start(text, (Place){0}, FALSE), second = scanner;
    scanner_advance(&second);
    if (scanner_at_any(&scanner, "{ for") || starts_launch(scanner) || at_host_call(&scanner))
        return STATEMENT_LAUNCH;
    if (starts_assignment(scanner))
        return STATEMENT_ASSIGNMENT;
    /* `half` and `dim3` are types only before a name. */
    if (scanner_at_any(&scanner, "const struct " BUILT_IN_TYPES) ||
        (second.token.kind == LEX_NAME && (at_type(&scanner) || scanner_at(&scanner, "dim3"))))
        return STATEMENT_DECLARATION;
    return STATEMENT_OTHER;
}

Statement *statement_next(Scanner *scanner)
{
    if (g_str_has_prefix(scanner->token.text, "#!"))
        skip_directive(scanner);
    while (scanner->token.kind == LEX_NEWLINE || scanner_at(scanner, ";"))
        scanner_advance(scanner);
    if (scanner->token.kind == LEX_END)
        return NULL;
    Lexeme first = scanner->token;
    gboolean is_code = starts_code(*scanner);
    gboolean finished = scanner_at(scanner, "#") ? skip_directive(scanner)
                        : is_code                ? skip_code(scanner)
                                                 : skip_plain(scanner);
    while (!finished && scanner->token.kind != LEX_END)
        scanner_advance(scanner);
    Statement *statement = g_new(Statement, 1);
    *statement = (Statement){.text = g_strndup(first.text, (gsize)(scanner->taken - first.text)),
                             .place = first.place,
                             .unfinished = !finished};
    statement->kind = is_code ? STATEMENT_CODE : classify(statement->text);
    return statement;
}

static void skip_brackets(Scanner *scanner, const char *open, const char *close)
{
    int depth = 0;
    do {
        depth += scanner_at(scanner, open) - scanner_at(scanner, close);
        depth -= *close == '>' && scanner_at(scanner, ">>") ? 2 : 0;
        scanner_advance(scanner);
    } while (depth > 0 && scanner->token.kind != LEX_END);
}

char *code_defined_name(const char *code)
{
    Scanner scanner = scanner_start(code, (Place){0}, FALSE);
    if (scanner_accept(&scanner, "#"))
        return scanner_accept(&scanner, "define") ? scanner_text(&scanner) : g_strdup(code);
    if (scanner_accept(&scanner, "template"))
        skip_brackets(&scanner, "<", ">");
    gboolean is_typedef = scanner_at(&scanner, "typedef"), named = FALSE;
    Scanner name = scanner;
    while (scanner.token.kind != LEX_END && !scanner_at_any(&scanner, "( [ = ; :") &&
           (is_typedef || !scanner_at(&scanner, "{"))) {
        if (scanner_accept(&scanner, "__launch_bounds__") ||
            scanner_accept(&scanner, "__align__")) {
            skip_brackets(&scanner, "(", ")");
            continue;
        }
        named = scanner.token.kind == LEX_NAME && !scanner_at_any(&scanner, CODE_STARTERS);
        name = scanner;
        skip_brackets(&scanner, "{", "}");
    }
    /* A namespace is opened again, not replaced. A specialisation does not replace its template. */
    if (g_str_has_prefix(code, "namespace") || (!named && !scanner_at(&scanner, "(")))
        return g_strdup(code);
    return named ? scanner_text(&name) : g_strndup(code, (gsize)(scanner.taken - code));
}

gboolean code_is_function(const char *code)
{
    Scanner scanner = scanner_start(code, (Place){0}, FALSE);
    while (scanner.token.kind != LEX_END && !scanner_at_any(&scanner, "( { ="))
        scanner_advance(&scanner);
    return scanner_at(&scanner, "(");
}

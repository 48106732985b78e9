#include "lang/constants.h"

#include <string.h>

#include "lang/formula.h"
#include "lang/parser.h"

static char *read_macro(const Scope *scope, Scanner scanner, Scalar *value)
{
    if (!scanner_accept(&scanner, "#") || !scanner_accept(&scanner, "define"))
        return NULL;
    g_autofree char *name = parse_name(&scanner, "", NULL);
    /* A bracket straight after the name starts a macro's parameters. */
    if (name == NULL || scanner.token.text == scanner.taken)
        return NULL;
    g_autoptr(Expr) body = parse_expression(&scanner, NULL);
    gboolean whole = scanner.token.kind == LEX_END || scanner.token.kind == LEX_NEWLINE;
    return body != NULL && whole && evaluate(scope, body, value, NULL) ? g_steal_pointer(&name)
                                                                       : NULL;
}

static char *read_variable(const Scope *scope, Scanner scanner, Scalar *value)
{
    ElementType type;
    scanner_accept(&scanner, "static");
    if (!(scanner_accept(&scanner, "constexpr") || scanner_accept(&scanner, "const")) ||
        !parse_type(&scanner, &type, NULL))
        return NULL;
    g_autofree char *name = parse_name(&scanner, "", NULL);
    g_autoptr(Expr) body =
        name != NULL && scanner_accept(&scanner, "=") ? parse_expression(&scanner, NULL) : NULL;
    gboolean whole = scanner_at_any(&scanner, "; ,");
    return body != NULL && whole && evaluate_for(scope, body, name, type, value, NULL)
               ? g_steal_pointer(&name)
               : NULL;
}

char *constant_read(const Scope *scope, Scanner scanner, Scalar *value)
{
    return (scanner_at(&scanner, "#") ? read_macro : read_variable)(scope, scanner, value);
}

static void define_flag(Scope *scope, const char *flag)
{
    const char *equals = strchr(flag, '=');
    if (!g_str_has_prefix(flag, "-D") || equals == NULL)
        return;
    g_autofree char *name = g_strndup(flag + 2, (gsize)(equals - flag - 2));
    g_autoptr(Expr) body = parse_whole_expression(equals + 1, (Place){0}, NULL);
    Variable variable = {.kind = VARIABLE_NUMBER};
    if (body != NULL && evaluate(scope, body, &variable.number, NULL))
        scope_define(scope, name, variable);
}

static Scope *constants_of_flags(const char *const *flags)
{
    Scope *scope = scope_new();
    for (; flags != NULL && *flags != NULL; flags++)
        define_flag(scope, *flags);
    return scope;
}

Scope *constants_of_source(const char *source, const char *const *flags)
{
    g_autoptr(Scope) given = constants_of_flags(flags), scope = constants_of_flags(flags);
    int depth = 0;
    for (Scanner scanner = scanner_start(source, (Place){0}, TRUE); scanner.token.kind != LEX_END;
         scanner_advance(&scanner)) {
        depth += scanner_at_any(&scanner, "{ (") - scanner_at_any(&scanner, "} )");
        if (depth != 0 || !scanner_at_any(&scanner, "# const constexpr"))
            continue;
        Variable variable = {.kind = VARIABLE_NUMBER};
        g_autofree char *name = constant_read(scope, scanner, &variable.number);
        if (name == NULL || scope_find(given, name) != NULL)
            continue;
        if (scope_find(scope, name) != NULL)
            return g_steal_pointer(&given);
        scope_define(scope, name, variable);
    }
    return g_steal_pointer(&scope);
}

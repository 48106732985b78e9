#include "ptx/names.h"

#include <stdlib.h>
#include <string.h>

/* The C++ runtime's demangler. It is declared here because its header works only in C++. */
char *demangle(const char *name, char *buffer, size_t *length,
               int *status) __asm__("__cxa_demangle");

static void erase_made_up_namespaces(GString *name)
{
    g_string_replace(name, "(anonymous namespace)::", "", 0);
    for (const char *start; (start = strstr(name->str, "_INTERNAL_")) != NULL;) {
        const char *end = strstr(start, "::");
        if (end == NULL)
            return;
        g_string_erase(name, start - name->str, end + 2 - start);
    }
}

/* Keeps what follows the last space, and precedes the parameters, outside angle brackets. */
static char *without_signature(const char *name)
{
    const char *start = name, *at = name;
    for (int depth = 0; *at != '\0' && (depth > 0 || *at != '('); at++) {
        depth += (*at == '<') - (*at == '>');
        if (depth == 0 && *at == ' ')
            start = at + 1;
    }
    return g_strndup(start, at - start);
}

const char *symbol_without_file_mark(const char *symbol)
{
    static const char prefix[] = "__nv_static_";
    if (!g_str_has_prefix(symbol, prefix))
        return symbol;
    char *mark;
    guint64 length = g_ascii_strtoull(symbol + strlen(prefix), &mark, 10);
    return length < G_MAXINT && length + 2 < strlen(mark) ? mark + length + 2 : symbol;
}

static char *demangled_part(const char *symbol, gboolean of_variable)
{
    symbol = symbol_without_file_mark(symbol);
    char *demangled = g_str_has_prefix(symbol, "_Z") ? demangle(symbol, NULL, NULL, NULL) : NULL;
    if (demangled == NULL)
        return g_strdup(symbol);
    g_autoptr(GString) name = g_string_new(demangled);
    free(demangled);
    erase_made_up_namespaces(name);
    const char *last_part = g_strrstr(name->str, "::");
    if (of_variable && g_str_has_prefix(symbol, "_ZZ") && last_part != NULL)
        return g_strdup(last_part + 2);
    return without_signature(name->str);
}

char *source_name(const char *symbol)
{
    return demangled_part(symbol, TRUE);
}

char *source_function_of(const char *symbol)
{
    return g_str_has_prefix(symbol, "_ZZ") ? demangled_part(symbol, FALSE) : NULL;
}

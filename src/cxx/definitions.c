#include "cxx/definitions.h"

#include "cxx/tokens.h"

/* The cursor is just after the opening bracket. */
static void skip_to(const char **cursor, const char *open, const char *close)
{
    CxxToken token;
    for (int depth = 1; depth > 0 && (token = cxx_next_token(cursor)).kind != CXX_END;)
        depth += cxx_token_is(token, open) - cxx_token_is(token, close);
}

static gboolean is_attribute(CxxToken word)
{
    return cxx_token_is(word, "noexcept") || cxx_token_is(word, "decltype") ||
           (word.length > 2 && word.start[0] == '_' && word.start[1] == '_');
}

/* What is known of the declaration that is being read. */
typedef struct {
    CxxToken name; /* the word before its parameters; CXX_END until there is one */
    gboolean is_kernel, is_device, is_host;
} Declaration;

static void add_function(const Declaration *declaration, GHashTable *functions)
{
    char *name = g_strndup(declaration->name.start, declaration->name.length);
    CxxFunctionKind kind = declaration->is_kernel                            ? CXX_KERNEL
                           : declaration->is_device && !declaration->is_host ? CXX_DEVICE_FUNCTION
                                                                             : CXX_HOST_FUNCTION;
    if (kind == CXX_HOST_FUNCTION || !g_hash_table_contains(functions, name))
        g_hash_table_insert(functions, name, GUINT_TO_POINTER(kind));
    else
        g_free(name);
}

void cxx_list_functions(const char *text, GHashTable *functions)
{
    const Declaration none = {{CXX_END}};
    Declaration declaration = none;
    CxxToken before = {CXX_END};
    for (CxxToken token; (token = cxx_next_token(&text)).kind != CXX_END; before = token) {
        declaration.is_kernel |= cxx_token_is(token, "__global__");
        declaration.is_device |= cxx_token_is(token, "__device__");
        declaration.is_host |= cxx_token_is(token, "__host__");
        if (cxx_token_is(token, "(")) {
            /* After a macro with arguments, such as an attribute, the later name counts. */
            if (before.kind == CXX_WORD && !is_attribute(before))
                declaration.name = before;
            skip_to(&text, "(", ")");
        } else if (cxx_token_is(token, "{") && declaration.name.kind == CXX_WORD) {
            add_function(&declaration, functions);
            skip_to(&text, "{", "}");
            declaration = none;
        } else if (cxx_token_is(token, "{") || cxx_token_is(token, "}") ||
                   cxx_token_is(token, ";")) {
            declaration = none;
        }
    }
}

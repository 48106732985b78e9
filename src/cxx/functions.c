/* The functions of a source that host code can call. */
#include "cxx/syntax.h"

static gboolean is_host_function(const Declaration *each)
{
    guint flags = each->specifiers.flags;
    if (each->kind != DECLARES_FUNCTION || each->name->kind != CXX_WORD ||
        cxx_is_any(each->name, "main operator") || token_is(each->name - 1, "::") ||
        (flags & IS_KERNEL) || (flags & (IS_DEVICE | IS_HOST)) == IS_DEVICE)
        return FALSE;
    const Declaration *owner = each->scope->owner;
    return owner == NULL || owner->kind == DECLARES_NAMESPACE ||
           (owner->kind == DECLARES_STRUCT && owner->head == NULL && (flags & IS_STATIC));
}

static CxxFunction describe(const Declaration *function)
{
    g_autofree char *name = cxx_qualified_name(function);
    CxxFunction described = {g_intern_string(name), (function->specifiers.flags & IS_STATIC) != 0};
    for (const Declaration *each = function->inner->first;
         each != NULL && (each->specifiers.flags & IS_PARAMETER); each = each->next) {
        if ((each->specifiers.flags & IS_CONST) && described.n_parameters < 64)
            described.const_parameters |= (guint64)1 << described.n_parameters;
        described.n_parameters++;
    }
    return described;
}

GArray *cxx_host_functions(CxxSource *source)
{
    cxx_source_read(source);
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(CxxFunction));
    for (guint i = 0; i < source->declarations->len; i++) {
        if (!is_host_function(source->declarations->pdata[i]))
            continue;
        CxxFunction function = describe(source->declarations->pdata[i]);
        g_array_append_val(functions, function);
    }
    return functions;
}

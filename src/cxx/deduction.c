/* Which of a function template's parameters would give each of its template arguments. */
#include "cxx/syntax.h"

/* The kinds of parameter that mention a type T, the most reliable last. */
typedef enum {
    MENTION_NONE,
    MENTION_VALUE,   /* T scale */
    MENTION_INSIDE,  /* Accessor<T, 2> a */
    MENTION_POINTER, /* const T *a */
} Mention;

static Mention find_mention(const Declaration *parameter, const Token *type)
{
    Range name = parameter->specifiers.name;
    gboolean is_pointer = FALSE;
    for (const Token *each = parameter->declarator.at; each < parameter->declarator.end; each++)
        is_pointer |= cxx_is_any(each, "* [");
    if (name.end - name.at == 1 && token_is(name.at, type->text))
        return is_pointer ? MENTION_POINTER : MENTION_VALUE;
    for (; name.at != NULL && name.at < name.end && !is_pointer; name.at++)
        if (token_is(name.at, "<") && token_is(name.at + 1, type->text))
            return MENTION_INSIDE;
    return MENTION_NONE;
}

static CxxDeduction find_deduction(const Declaration *function, const Declaration *wanted)
{
    CxxDeduction found = {-1, wanted->value.at != NULL};
    Mention best = MENTION_NONE;
    int index = 0;
    for (const Declaration *parameter = function->inner->first;
         wanted->kind == DECLARES_ALIAS && parameter != NULL &&
         (parameter->specifiers.flags & IS_PARAMETER);
         parameter = parameter->next, index++) {
        Mention mention = find_mention(parameter, wanted->name);
        if (mention > best) {
            best = mention;
            found.parameter = index;
        }
    }
    return found;
}

GArray *cxx_kernel_deductions(CxxSource *source, const char *name)
{
    cxx_source_read(source);
    const char *colon = strrchr(name, ':');
    GArray *deductions = g_array_new(FALSE, FALSE, sizeof(CxxDeduction));
    for (guint i = 0; i < source->declarations->len && deductions->len == 0; i++) {
        const Declaration *each = source->declarations->pdata[i];
        if (each->kind != DECLARES_FUNCTION || each->head == NULL ||
            !(each->specifiers.flags & IS_KERNEL) ||
            !token_is(each->name, colon != NULL ? colon + 1 : name))
            continue;
        for (const Declaration *wanted = each->head->first; wanted != NULL; wanted = wanted->next) {
            CxxDeduction deduction = find_deduction(each, wanted);
            g_array_append_val(deductions, deduction);
        }
    }
    return deductions;
}

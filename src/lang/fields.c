#include "lang/fields.h"

#include <string.h>

#include "base/error.h"
#include "lang/inner-pointers.h"

gboolean is_field(const Scope *scope, const Expr *expr)
{
    const char *name = expr_root(expr)->name;
    return expr->kind == EXPR_MEMBER && name != NULL && scope_find_array(scope, name) != NULL;
}

Expr *flatten_field(const Expr *expr)
{
    if (expr->kind != EXPR_MEMBER)
        return expr_copy(expr);
    Expr *flat = flatten_field(expr_part(expr, 0));
    g_autofree char *whole = flat->name;
    flat->name = g_strconcat(whole, ".", expr->name, NULL);
    for (guint i = 1; i < expr->parts->len; i++)
        expr_add(flat, expr_copy(expr_part(expr, i)));
    flat->kind = flat->parts->len > 0 ? EXPR_INDEX : EXPR_NAME;
    return flat;
}

Array *array_named_part(Array *array, const char *name, Place place, GError **error)
{
    const char *dot = strchr(name, '.');
    if (dot == NULL)
        return array_ref(array);
    if (array->record == NULL) {
        fail_at(error, ERROR_INPUT, place,
                "`%s` has no `%s`: its elements are numbers, not structs", array->name, dot + 1);
        return NULL;
    }
    const RecordField *field = record_find_field(array->record, dot + 1);
    if (field != NULL)
        return array_copy_field(array, field, error);
    g_autofree char *names = record_list_fields(array->record);
    fail_at(error, ERROR_INPUT, place, "`%s` is not a field of %s, which has %s", dot + 1,
            array_type_name(array), names);
    return NULL;
}

Array *scope_need_values(const Scope *scope, const char *name, Place place, GError **error)
{
    /* A pointer in a struct may have a variable of its own, such as "image.data". */
    g_autofree char *path = g_strdup(name);
    while (scope_find_array(scope, path) == NULL && strchr(path, '.') != NULL)
        *strrchr(path, '.') = '\0';
    if (scope_need_array(scope, path, place, error) == NULL)
        return NULL;
    g_autoptr(Array) array = variable_values(scope_find(scope, path), place, error);
    return array != NULL ? array_named_part(array, name + strlen(path), place, error) : NULL;
}

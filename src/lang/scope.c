#include "lang/scope.h"

#include "base/error.h"
#include "base/suggest.h"

static void variable_free(Variable *variable)
{
    g_clear_pointer(&variable->array, array_unref);
    g_free(variable);
}

Scope *scope_new(void)
{
    Scope *scope = g_new0(Scope, 1);
    scope->variables = g_ptr_array_new_with_free_func((GDestroyNotify)variable_free);
    scope->by_name = g_hash_table_new(g_str_hash, g_str_equal);
    return scope;
}

void scope_free(Scope *scope)
{
    g_ptr_array_unref(scope->variables);
    g_hash_table_unref(scope->by_name);
    g_free(scope);
}

void scope_define(Scope *scope, const char *name, Variable variable)
{
    variable.name = g_intern_string(name);
    Variable *slot = g_hash_table_lookup(scope->by_name, name);
    if (slot == NULL) {
        slot = g_new0(Variable, 1);
        g_ptr_array_add(scope->variables, slot);
        g_hash_table_insert(scope->by_name, (gpointer)variable.name, slot);
    }
    scope->bytes -= slot->array != NULL ? slot->array->bytes : 0;
    scope->bytes += variable.array != NULL ? variable.array->bytes : 0;
    g_clear_pointer(&slot->array, array_unref);
    *slot = variable;
}

Variable *scope_find(const Scope *scope, const char *name)
{
    Variable *variable = g_hash_table_lookup(scope->by_name, name);
    return variable != NULL || scope->outer == NULL ? variable : scope_find(scope->outer, name);
}

Array *scope_find_array(const Scope *scope, const char *name)
{
    const Variable *variable = scope_find(scope, name);
    return variable != NULL ? variable->array : NULL;
}

Array *scope_find_address(const Scope *scope, guint64 address)
{
    for (guint i = 0; i < scope->variables->len; i++) {
        Array *array = ((const Variable *)scope->variables->pdata[i])->array;
        if (array != NULL && array_owns_address(array, address))
            return array;
    }
    return NULL;
}

Variable *scope_need(const Scope *scope, const char *name, Place place, GError **error)
{
    Variable *variable = scope_find(scope, name);
    if (variable != NULL)
        return variable;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < scope->variables->len; i++)
        g_ptr_array_add(names, (gpointer)((Variable *)scope->variables->pdata[i])->name);
    g_autofree char *hint = suggest(name, names);
    fail_at(error, ERROR_INPUT, place, "`%s` is not declared%s", name, hint);
    return NULL;
}

Array *scope_need_array(const Scope *scope, const char *name, Place place, GError **error)
{
    const Variable *variable = scope_need(scope, name, place, error);
    if (variable != NULL && variable->array == NULL)
        fail_at(error, ERROR_INPUT, place, "`%s` is not an array", name);
    return variable != NULL ? variable->array : NULL;
}

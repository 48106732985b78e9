/* The __constant__ and __device__ variables of the loaded files. */
#include <string.h>

#include "base/suggest.h"
#include "workspace/core/state.h"

static const ModuleVariable *variable_named(const LoadedUnit *unit, const char *name)
{
    const GPtrArray *variables = device_module_variables(unit->module);
    const ModuleVariable *found = NULL;
    for (guint i = 0; i < variables->len; i++) {
        const ModuleVariable *variable = variables->pdata[i];
        if (g_str_equal(variable->name, name))
            return variable;
        if (name_matches(variable->name, name))
            found = variable;
    }
    return found;
}

static gboolean has_variable(const LoadedUnit *unit, const char *name)
{
    return variable_named(unit, name) != NULL;
}

gboolean variable_form(const ModuleVariable *variable, Array *form)
{
    const CType *element = innermost_type(variable->type);
    *form = (Array){.name = (char *)variable->name,
                    .type = element->kind == CTYPE_BOOL ? ELEMENT_UCHAR : element->element};
    for (const CType *type = variable->type; type->kind == CTYPE_ARRAY; type = type->target) {
        if (form->rank < ARRAY_MAX_RANK)
            form->shape[form->rank++] = type->length;
        else
            form->shape[ARRAY_MAX_RANK - 1] *= type->length;
    }
    return element->kind == CTYPE_NUMBER || element->kind == CTYPE_BOOL;
}

const char *variable_pointing_to(DeviceModule *module, const Array *array)
{
    const GPtrArray *variables = device_module_variables(module);
    for (guint i = 0; i < variables->len; i++) {
        const Array *storage = device_module_storage(module, variables->pdata[i]);
        for (guint k = 0; storage->pointers != NULL && k < storage->pointers->len; k++) {
            guint64 address;
            memcpy(&address, storage->data + g_array_index(storage->pointers, gsize, k),
                   sizeof address);
            if (array_owns_address(array, address))
                return ((const ModuleVariable *)variables->pdata[i])->name;
        }
    }
    return NULL;
}

Array *find_values(Workspace *workspace, const char *name, Place place, GError **error)
{
    for (guint i = workspace->now.units->len;
         scope_find(workspace->now.scope, name) == NULL && i-- > 0;) {
        const LoadedUnit *unit = workspace->now.units->pdata[i];
        const ModuleVariable *variable = unit->module != NULL ? variable_named(unit, name) : NULL;
        Array form;
        if (variable == NULL)
            continue;
        if (!variable_form(variable, &form)) {
            fail_at(error, ERROR_INPUT, place, "%s is a %s, and only numbers can be shown or saved",
                    name, variable->type->name);
            return NULL;
        }
        const Array *storage = device_module_storage(unit->module, variable);
        Array *copy = array_new(form.name, form.type, form.rank, form.shape, error);
        if (copy != NULL)
            memcpy(copy->data, storage->data, MIN(copy->bytes, storage->bytes));
        return copy;
    }
    Array *array = scope_need_array(workspace->now.scope, name, place, error);
    return array != NULL ? array_ref(array) : NULL;
}

/* An array of numbers is filled like a declared one, unless another array is copied into it. */
static gboolean fill_variable(Workspace *workspace, const ModuleVariable *variable, Array *bytes,
                              const Expr *value, const char *folder, GError **error)
{
    const Scope *scope = workspace->now.scope;
    Store store = {scope, bytes, NULL};
    CField field = {variable->name, variable->type, 0};
    const Array *source = value->kind == EXPR_NAME ? scope_find_array(scope, value->name) : NULL;
    if (source != NULL && !type_holds_pointer(variable->type))
        return store_copy(&store, &field, source, value, error);
    Array form;
    if (!variable_form(variable, &form) || form.rank == 0)
        return store_value(&store, &field, value, error);
    g_autoptr(Array) filled = array_from_initialiser(workspace, &form, value, folder, error);
    if (filled != NULL)
        memcpy(bytes->data, filled->data, MIN(bytes->bytes, filled->bytes));
    return filled != NULL;
}

static LoadedUnit *need_owner(Workspace *workspace, const char *name, Place place, GError **error)
{
    GError *broken = NULL;
    LoadedUnit *unit = find_fresh_unit(workspace, FALSE, has_variable, name, &broken);
    if (broken != NULL) {
        g_propagate_error(error, broken);
    } else if (unit == NULL) {
        g_autoptr(GPtrArray) names = workspace_names(workspace, COMPLETE_SYMBOLS);
        g_autofree char *hint = suggest(name, names);
        fail_at(error, ERROR_INPUT, place,
                "no loaded file has a __constant__ or __device__ variable `%s`%s", name, hint);
    }
    return unit;
}

COMMAND(symbol)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    g_autofree char *name = parse_name(&scanner, "a variable, as in symbol weights = w", error);
    Scanner rest = scanner;
    if (name == NULL || !parse_sign(&scanner, "=", error))
        return FALSE;
    g_autoptr(Expr) value = parse_whole_expression(scanner.token.text, scanner.token.place, error);
    LoadedUnit *unit = value != NULL ? need_owner(workspace, name, call->place, error) : NULL;
    if (unit == NULL)
        return FALSE;
    const ModuleVariable *variable = variable_named(unit, name);
    Array *storage = device_module_storage(unit->module, variable);
    g_autoptr(Array) draft = array_copy(storage, error);
    if (draft == NULL || !fill_variable(workspace, variable, draft, value, call->folder, error))
        return FALSE;
    array_assign(storage, draft);
    keep_edit(workspace, storage, 0, storage->count);
    g_autofree char *key = g_strconcat("symbol ", variable->name, NULL);
    remember_origin(workspace, key, rest);
    g_hash_table_add(unit->assigned, (gpointer)g_intern_string(variable->name));
    return TRUE;
}

#include "workspace/code/symbols.h"

#include <string.h>

#include "lang/fields.h"
#include "workspace/code/loaded-files.h"
#include "workspace/values/arguments.h"

const ModuleVariable *variable_named(const LoadedFile *loaded, const char *name)
{
    const GPtrArray *variables = device_module_variables(loaded->module);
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

gboolean variable_form(const ModuleVariable *variable, Array *form)
{
    const CType *element = innermost_type(variable->type);
    *form = (Array){.name = (char *)variable->name, .type = element->element};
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

/* A copy of the variable's values. */
static Array *copy_variable(const LoadedFile *loaded, const ModuleVariable *variable, Place place,
                            GError **error)
{
    const CType *element = innermost_type(variable->type);
    Array form;
    gboolean has_numbers = variable_form(variable, &form);
    g_autoptr(RecordType) record = element->kind == CTYPE_STRUCT ? record_new(element, NULL) : NULL;
    if (!has_numbers && (record == NULL || form.rank + MAX(record->deepest, 1) > ARRAY_MAX_RANK)) {
        fail_at(error, ERROR_INPUT, place,
                "%s is a %s, and only numbers and structs can be shown or saved", variable->name,
                variable->type->name);
        return NULL;
    }
    if (record != NULL) {
        form.record = record;
        form.type = record->word;
        form.shape[form.rank++] = element->size / element_size(record->word);
    }
    const Array *storage = device_module_storage(loaded->module, variable);
    Array *copy = array_new_like(&form, error);
    if (copy != NULL)
        memcpy(copy->data, storage->data, MIN(copy->bytes, storage->bytes));
    return copy;
}

Array *find_values(Workspace *workspace, const char *name, Place place, GError **error)
{
    g_autofree char *stem = g_strndup(name, strcspn(name, "."));
    for (guint i = loaded_files(workspace)->len;
         scope_find(workspace->scope, stem) == NULL && i-- > 0;) {
        const LoadedFile *loaded = loaded_files(workspace)->pdata[i];
        const ModuleVariable *variable =
            loaded->module != NULL ? variable_named(loaded, stem) : NULL;
        if (variable == NULL)
            continue;
        g_autoptr(Array) copy = copy_variable(loaded, variable, place, error);
        return copy != NULL ? array_named_part(copy, name, place, error) : NULL;
    }
    return scope_need_values(workspace->scope, name, place, error);
}

#include "workspace/code/prepared-launch.h"

#include <string.h>

#include "lang/constants.h"
#include "workspace/code/kernels.h"
#include "workspace/code/loaded-files.h"
#include "workspace/code/symbols.h"
#include "workspace/core/settings.h"
#include "workspace/values/arguments.h"
#include "workspace/values/pointers.h"

void prepared_launch_free(PreparedLaunch *prepared)
{
    device_module_unref(prepared->module);
    if (prepared->launch.parameters != NULL)
        array_unref((Array *)prepared->launch.parameters);
    g_ptr_array_unref(prepared->launch.arrays);
    g_ptr_array_unref(prepared->passed);
    g_free(prepared);
}

GroupMember member_of_launch(const PreparedLaunch *prepared)
{
    return (GroupMember){g_intern_string(prepared->kernel->name), prepared->launch.grid,
                         prepared->launch.block, prepared->launch.shared_bytes,
                         .iteration = prepared->iteration};
}

static gboolean configure(const Scope *scope, const Expr *list, const Overrides *overrides,
                          Launch *launch, GError **error)
{
    gint64 bytes = 0, stream = 0;
    launch->grid = overrides->grid;
    launch->block = overrides->block;
    if ((!overrides->has_grid && !evaluate_dim3(scope, expr_part(list, 0), &launch->grid, error)) ||
        (!overrides->has_block &&
         !evaluate_dim3(scope, expr_part(list, 1), &launch->block, error)) ||
        (list->parts->len > 2 &&
         !evaluate_integer(scope, expr_part(list, 2), "the bytes of shared memory", 0, G_MAXUINT32,
                           &bytes, error)) ||
        (list->parts->len > 3 && !is_null(scope, expr_part(list, 3)) &&
         !evaluate_integer(scope, expr_part(list, 3), "the stream", 0, 0, &stream, error)))
        return FALSE;
    launch->shared_bytes = (guint32)bytes;
    return TRUE;
}

/* Whether the kernel could find a pointer that is not among its arguments. */
static gboolean may_hold_pointers(const PreparedLaunch *prepared)
{
    const GPtrArray *variables = device_module_variables(prepared->module);
    for (guint i = 0; i < variables->len; i++)
        if (type_holds_pointer(((const ModuleVariable *)variables->pdata[i])->type))
            return TRUE;
    for (guint i = 0; i < prepared->kernel->n_parameters; i++) {
        const CType *type = prepared->kernel->parameters[i].type;
        if (type->kind == CTYPE_POINTER && type_holds_pointer(type->target))
            return TRUE;
    }
    return FALSE;
}

static void list_reachable(const Scope *scope, PreparedLaunch *prepared)
{
    GPtrArray *reachable = prepared->launch.arrays;
    for (guint i = 0; i < prepared->passed->len; i++)
        g_ptr_array_add(reachable, array_ref(prepared->passed->pdata[i]));
    for (guint i = 0; i < scope->variables->len && may_hold_pointers(prepared); i++) {
        Array *array = ((const Variable *)scope->variables->pdata[i])->array;
        if (array == NULL || g_ptr_array_find(reachable, array, NULL))
            continue;
        g_ptr_array_add(reachable, array_ref(array));
        if (variable_pointing_to(prepared->module, array) != NULL)
            g_ptr_array_add(prepared->passed, array);
    }
}

PreparedLaunch *prepared_launch_copy(const PreparedLaunch *prepared, GError **error)
{
    Array *parameters = array_copy(prepared->launch.parameters, error);
    if (parameters == NULL)
        return NULL;
    PreparedLaunch *copy = g_memdup2(prepared, sizeof *prepared);
    device_module_ref(copy->module);
    copy->launch.parameters = parameters;
    g_ptr_array_ref(copy->launch.arrays);
    g_ptr_array_ref(copy->passed);
    return copy;
}

/* Its numbers are variables with the names of the parameters, so that `sweep` can vary them. */
static PreparedLaunch *prepare_picked(const Scope *scope, const PreparedLaunch *picked,
                                      GError **error)
{
    PreparedLaunch *prepared = prepared_launch_copy(picked, error);
    for (guint i = 0; prepared != NULL && i < prepared->kernel->n_parameters; i++) {
        const CField *parameter = &prepared->kernel->parameters[i];
        const Variable *variable =
            parameter->name != NULL ? scope_find(scope, parameter->name) : NULL;
        if (parameter->type->kind == CTYPE_NUMBER && variable != NULL &&
            variable->kind == VARIABLE_NUMBER && variable->number.type == parameter->type->element)
            memcpy(prepared->launch.parameters->data + parameter->offset, &variable->number.bytes,
                   element_size(variable->number.type));
    }
    return prepared;
}

PreparedLaunch *prepare_launch(Workspace *workspace, const LaunchSyntax *syntax,
                               const Overrides *overrides, GError **error)
{
    if (syntax->recorded != NULL)
        return prepare_picked(workspace->scope, syntax->recorded, error);
    if (is_host_call(syntax)) {
        fail(error, ERROR_INPUT, "this needs a launch of a kernel, and %s is a host function",
             syntax->kernel);
        return NULL;
    }
    LoadedFile *loaded;
    g_autoptr(GPtrArray) kernels = find_kernel(workspace, syntax, &loaded, error);
    if (kernels == NULL)
        return NULL;
    g_autoptr(PreparedLaunch) prepared = g_new(PreparedLaunch, 1);
    *prepared = (PreparedLaunch){.module = device_module_ref(loaded->module),
                                 .launch.arrays =
                                     g_ptr_array_new_with_free_func((GDestroyNotify)array_unref),
                                 .passed = g_ptr_array_new(),
                                 .place = {syntax->place.file, syntax->place.line, 0},
                                 .iteration = syntax->iteration};
    /* A launch may use the constants of its kernel's file. */
    g_autoptr(Scope) constants = constants_of_source(device_module_source(loaded->module));
    Scope scope = *workspace->scope;
    scope.outer = constants;
    if (!configure(&scope, syntax->configuration, overrides, &prepared->launch, error))
        return NULL;
    /* The first overload that accepts the arguments is used. If none does, the last gives the
     * error. */
    for (guint i = 0; i < kernels->len && prepared->launch.parameters == NULL; i++) {
        prepared->kernel = kernels->pdata[i];
        g_ptr_array_set_size(prepared->passed, 0);
        prepared->launch.parameters =
            bind_arguments(&scope, prepared->kernel, syntax, prepared->passed,
                           i + 1 == kernels->len ? error : NULL);
    }
    if (prepared->launch.parameters == NULL)
        return NULL;
    list_reachable(&scope, prepared);
    prepared->launch.kernel = prepared->kernel->symbol;
    prepared->launch.has_opted_in = settings_large_shared(workspace);
    prepared->launch.allows_large_cluster = TRUE;
    if (dim3_is_zero(prepared->kernel->cluster.size))
        prepared->launch.cluster = settings_cluster(workspace);
    prepared->launch.opted_in_bytes = G_MAXUINT32;
    set_current_path(workspace, loaded->path);
    return g_steal_pointer(&prepared);
}

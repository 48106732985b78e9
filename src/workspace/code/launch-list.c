#include "workspace/code/launch-list.h"

#include "lang/constants.h"
#include "lang/loops.h"
#include "workspace/code/kernels.h"

/* A loop may use the constants of its first kernel's file. */
static GPtrArray *unroll(Workspace *workspace, GPtrArray *launches, GError **error)
{
    LoadedFile *loaded;
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) kernels = find_kernel(workspace, first_launch(launches), &loaded, &cause);
    /* A template's type may depend on arguments that cannot be read until the loop is unrolled. */
    if (kernels == NULL && loaded == NULL) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    g_autoptr(Scope) constants = constants_of_source(device_module_source(loaded->module));
    Scope scope = *workspace->scope;
    scope.outer = constants;
    return unroll_loops(&scope, launches, error);
}

GPtrArray *read_launches(Workspace *workspace, const char *text, Place place, GError **error)
{
    g_autoptr(GPtrArray) launches = parse_launches(text, place, TRUE, error);
    return launches != NULL && has_loop(launches) ? unroll(workspace, launches, error)
                                                  : g_steal_pointer(&launches);
}

gboolean refresh_launches(Workspace *workspace, GPtrArray **launches, GError **error)
{
    GPtrArray *rolled = has_loop(*launches) ? *launches : first_launch(*launches)->rolled;
    GPtrArray *fresh = rolled != NULL ? unroll(workspace, rolled, error) : NULL;
    if (fresh != NULL) {
        g_ptr_array_unref(*launches);
        *launches = fresh;
    }
    return rolled == NULL || fresh != NULL;
}

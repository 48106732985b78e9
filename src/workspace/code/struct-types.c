#include "workspace/code/struct-types.h"

#include "cxx/source.h"
#include "workspace/code/loaded-files.h"

/* `seen` stops the search at a struct that points to itself. */
static const CType *find_inside(const CType *type, const char *name, GHashTable *seen)
{
    if (type == NULL || !g_hash_table_add(seen, (gpointer)type))
        return NULL;
    const char *own = type->name + (g_str_has_prefix(type->name, "const ") ? strlen("const ") : 0);
    if (type->kind == CTYPE_STRUCT && type->size > 0 && name_matches(name, own))
        return type;
    const CType *found = find_inside(type->target, name, seen);
    for (guint i = 0; found == NULL && i < type->n_fields; i++)
        found = find_inside(type->fields[i].type, name, seen);
    return found;
}

/* The compiler's own layout is the surest, but it describes only the types that kernels use. */
static const CType *find_in_file(const LoadedFile *loaded, const char *name, Arena *arena)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    const GPtrArray *kernels = device_module_kernels(loaded->module);
    const CType *found = NULL;
    for (guint i = 0; i < kernels->len; i++) {
        const KernelSignature *kernel = kernels->pdata[i];
        for (guint k = 0; found == NULL && k < kernel->n_parameters; k++)
            found = find_inside(kernel->parameters[k].type, name, seen);
    }
    return found != NULL ? found
                         : cxx_type_named(device_module_source(loaded->module), name, arena);
}

static gboolean has_type(const LoadedFile *loaded, const char *name)
{
    g_auto(Arena) arena = {0};
    return find_in_file(loaded, name, &arena) != NULL;
}

const CType *find_named_type(Workspace *workspace, const char *name, Arena *arena)
{
    const LoadedFile *loaded = find_compiled_file(workspace, FALSE, has_type, name, NULL);
    const CType *type =
        loaded != NULL ? find_in_file(loaded, name, arena) : cxx_library_type(name, arena);
    return type != NULL && (type->kind == CTYPE_STRUCT || type->kind == CTYPE_NUMBER ||
                            type->kind == CTYPE_BOOL)
               ? type
               : NULL;
}

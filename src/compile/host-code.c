#include "compile/host-code.h"

#include "compile/cache.h"
#include "compile/confinement.h"
#include "compile/cuda-compilers.h"
#include "compile/diagnostics.h"
#include "compile/toolkit.h"

/* nvcc can also fail for other reasons, for example when it finds no host compiler. */
static gboolean has_error_in_source(const Unit *unit, const char *log)
{
    g_autoptr(GPtrArray) diagnostics = diagnostics_parse(unit, log);
    for (guint i = 0; i < diagnostics->len; i++) {
        const Diagnostic *each = diagnostics->pdata[i];
        if (each->is_error && each->place.file != NULL)
            return TRUE;
    }
    return FALSE;
}

static gboolean check_unit(const Unit *unit, const Toolkit *toolkit, GError **error)
{
    g_autoptr(GChecksum) key = unit_key(unit);
    cache_key_add(key, "host code");
    cache_key_add_version(key, toolkit->nvcc);
    confinement_mark_key(key);
    g_autoptr(GVariant) known = cache_fetch(key, "b");
    if (known != NULL)
        return TRUE;
    g_autoptr(Compilation) made = nvcc_whole_file(unit, &(BuildTarget){BUILD_OPTIMISED}, error);
    if (made == NULL)
        return FALSE;
    if (!made->succeeded)
        return !has_error_in_source(unit, made->log) || diagnostics_fail(unit, made->log, error);
    g_autoptr(GVariant) entry = g_variant_ref_sink(g_variant_new_boolean(TRUE));
    unit_cache(unit, key, entry);
    return TRUE;
}

gboolean host_code_check(const char *path, GError **error)
{
    const Toolkit *toolkit = toolkit_find(error);
    CudaSource *source = toolkit != NULL ? cuda_source_read(path, NULL, NULL, NULL, error) : NULL;
    if (source == NULL)
        return FALSE;
    gboolean compiles = source->outline->host_code->len == 0 || source->outline->uses_pytorch ||
                        toolkit->nvcc == NULL || check_unit(source->unit, toolkit, error);
    cuda_source_free(source);
    return compiles;
}

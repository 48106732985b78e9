#include "runtime/core/optimised.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/site.h"
#include "runtime/fatbin.h"

static void *request_fatbin(const ProgramModule *module, gboolean for_checks)
{
    Runtime *runtime = module->runtime;
    send_message(runtime, &(Message){for_checks ? MESSAGE_REQUEST_FOR_CHECKS : MESSAGE_REQUEST,
                                     .code = (int)registry_source_index(module)});
    struct stat status;
    if (fstat(runtime->settings.reply_file, &status) != 0 || status.st_size == 0)
        return NULL;
    g_autofree char *fatbin = g_malloc0((gsize)status.st_size + 1);
    return pread(runtime->settings.reply_file, fatbin, (gsize)status.st_size, 0) == status.st_size
               ? g_steal_pointer(&fatbin)
               : NULL;
}

/* Its `module` is NULL if it could not be built. */
static Build *request_build(const ProgramModule *module, gboolean for_checks)
{
    Runtime *runtime = module->runtime;
    Build *build = g_new0(Build, 1);
    g_autofree void *fatbin = request_fatbin(module, for_checks);
    gsize bytes;
    const char *cubin = fatbin != NULL ? fatbin_find(fatbin, FATBIN_CUBIN, &bytes) : NULL;
    if (cubin != NULL) {
        build->cubin = g_bytes_new(cubin, bytes);
        build->module = registry_parse(runtime, fatbin_ptx(fatbin), module->main_file, NULL);
    }
    if (build->module == NULL)
        send_note(runtime,
                  "The optimised build failed, so registers, the stack and the alignment of "
                  "vectors are not checked.");
    return build;
}

static gboolean has_faster_curand(const ProgramModule *module)
{
    const GPtrArray *variables = ptx_module_variables(module->ptx);
    for (guint i = 0; i < variables->len; i++)
        if (strstr(((const ModuleVariable *)variables->pdata[i])->symbol, CURAND_TABLE) != NULL)
            return TRUE;
    return FALSE;
}

const Build *optimised_build_find(void *data, const KernelSignature *kernel, BuildKind kind)
{
    ProgramModule *module = data;
    if (!module->is_being_estimated && !site_is_learners(module->runtime, kernel->place.file))
        return NULL;
    ProgramModule *first = module_on_first_device(module);
    gboolean for_checks = kind == BUILD_FOR_CHECKS && has_faster_curand(first);
    Build **build = for_checks ? &first->for_checks : &first->optimised;
    if (*build == NULL)
        *build = request_build(module, for_checks);
    return (*build)->module != NULL ? *build : NULL;
}

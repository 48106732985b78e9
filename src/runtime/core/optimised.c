#include "runtime/core/optimised.h"

#include <sys/stat.h>
#include <unistd.h>

#include "runtime/core/site.h"
#include "runtime/fatbin.h"

static void *request_fatbin(const ProgramModule *module)
{
    Runtime *runtime = module->runtime;
    send_message(runtime, &(Message){MESSAGE_REQUEST, .code = (int)registry_source_index(module)});
    struct stat status;
    if (fstat(runtime->settings.reply_file, &status) != 0 || status.st_size == 0)
        return NULL;
    g_autofree char *fatbin = g_malloc0((gsize)status.st_size + 1);
    return pread(runtime->settings.reply_file, fatbin, (gsize)status.st_size, 0) == status.st_size
               ? g_steal_pointer(&fatbin)
               : NULL;
}

/* Its `module` is NULL if it could not be built. */
static Build *request_build(const ProgramModule *module)
{
    Runtime *runtime = module->runtime;
    Build *build = g_new0(Build, 1);
    g_autofree void *fatbin = request_fatbin(module);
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

const Build *optimised_build_find(void *data, const KernelSignature *kernel)
{
    ProgramModule *module = data;
    if (!module->is_being_estimated && !site_is_learners(module->runtime, kernel->place.file))
        return NULL;
    Build **build = &module_on_first_device(module)->optimised;
    if (*build == NULL)
        *build = request_build(module);
    return (*build)->module != NULL ? *build : NULL;
}

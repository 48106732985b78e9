#include <stdatomic.h>
#include <string.h>

#include "base/error.h"
#include "base/interrupt.h"
#include "base/quota.h"
#include "compile/cubin.h"
#include "compile/device-text.h"
#include "compile/diagnostics.h"
#include "compile/reference.h"
#include "device/internal.h"
#include "device/occupancy.h"
#include "device/program-module.h"
#include "device/variant.h"

struct DeviceModule {
    guint64 serial;
    CudaSource *source;   /* NULL for a whole program's PTX */
    int architecture;     /* of the GPU, or of the one that the simulator stands for */
    BuildKind next_build; /* the one that a launch is likely to need besides the -G build */
    GPtrArray *variants;  /* Variant: the source as it stands, then each instance */
    const Build *debug;   /* the -G build of the first one, or of the program */
    GPtrArray *storage;   /* Array, for the variables of every build */
    GPtrArray *warnings;
    GHashTable *resources; /* KernelSignature -> Resources, once the assembler has been asked */
    Simulation *simulation;

    /* For a whole program's PTX. */
    Build given;
    OptimisedBuildFinder find_optimised;
    void *finder_data;
    CxxSource *recorded_source; /* NULL while the program is running */
    DeviceLimits limits;
    guint64 budget;
};

static void warning_free(gpointer pointer)
{
    CompilerWarning *warning = pointer;
    g_free(warning->message);
    g_free(warning);
}

/* The compiler sees neither the launch of a static kernel nor the host code that uses a constant.
 */
static gboolean is_worth_showing(const CudaSource *source, const Diagnostic *diagnostic)
{
    if (diagnostic->place.file == NULL)
        return FALSE;
    if (!g_str_has_suffix(diagnostic->message, "never referenced"))
        return TRUE;
    return !g_str_has_prefix(diagnostic->message, "function ") &&
           device_text_find_ambiguous(source->unit, source->outline, diagnostic->place) == NULL;
}

static void collect_warnings(DeviceModule *module)
{
    g_autoptr(GPtrArray) diagnostics = diagnostics_parse(module->source->unit, module->debug->log);
    for (guint i = 0; i < diagnostics->len; i++) {
        Diagnostic *diagnostic = diagnostics->pdata[i];
        if (!is_worth_showing(module->source, diagnostic))
            continue;
        CompilerWarning *warning = g_new(CompilerWarning, 1);
        *warning = (CompilerWarning){diagnostic->place, g_steal_pointer(&diagnostic->message)};
        g_ptr_array_add(module->warnings, warning);
    }
}

Array *device_module_storage(DeviceModule *module, const ModuleVariable *variable)
{
    for (guint i = 0; i < module->storage->len; i++) {
        Array *array = module->storage->pdata[i];
        if (build_symbols_match(array->symbol, variable->symbol))
            return array;
    }
    return NULL;
}

static gboolean provide_storage(DeviceModule *module, const Build *build, GError **error)
{
    const GPtrArray *variables = ptx_module_variables(build->module);
    guint64 total = 0;
    for (guint i = 0; i < variables->len; i++) {
        const ModuleVariable *variable = variables->pdata[i];
        total += variable->type->size;
        if (device_module_storage(module, variable) != NULL)
            continue;
        Array *array = ptx_module_instantiate(build->module, variable, error);
        if (array == NULL)
            return FALSE;
        g_ptr_array_add(module->storage, array);
    }
    return total <= quota_array_bytes() ||
           fail(error, ERROR_INPUT,
                "the file's variables would take %zu MiB; the limit on this machine is %zu MiB",
                (gsize)(total >> 20), (gsize)(quota_array_bytes() >> 20));
}

/* Gives its -G build. */
static const Build *add_variant(DeviceModule *module, const char *instance, GError **error)
{
    g_autoptr(Variant) variant = variant_new(module->source, instance, module->architecture);
    gboolean will_launch = instance != NULL || module->source->outline->templates[0] == NULL;
    if (will_launch && module->next_build != BUILD_DEBUG)
        variant_anticipate(variant, module->next_build);
    const Build *build = variant_build(variant, BUILD_DEBUG, error);
    if (build == NULL || !provide_storage(module, build, error))
        return NULL;
    g_ptr_array_add(module->variants, g_steal_pointer(&variant));
    return build;
}

static void module_clear(gpointer pointer)
{
    DeviceModule *module = pointer;
    g_clear_pointer(&module->simulation, simulation_free);
    g_ptr_array_unref(module->variants);
    g_ptr_array_unref(module->storage);
    g_ptr_array_unref(module->warnings);
    g_hash_table_unref(module->resources);
    g_clear_pointer(&module->given.module, ptx_module_unref);
    g_clear_pointer(&module->source, cuda_source_free);
}

static DeviceModule *module_new(Device *device)
{
    static atomic_uint_fast64_t next_serial;
    DeviceModule *module = g_atomic_rc_box_new0(DeviceModule);
    module->serial = atomic_fetch_add(&next_serial, 1);
    module->variants = g_ptr_array_new_with_free_func((GDestroyNotify)variant_free);
    module->storage = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    module->warnings = g_ptr_array_new_with_free_func(warning_free);
    module->resources = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    module->architecture = device_properties(device)->major * 10 + device_properties(device)->minor;
    return module;
}

DeviceModule *device_module_from_ptx(Device *device, PtxModule *ptx, OptimisedBuildFinder find,
                                     void *data)
{
    DeviceModule *module = module_new(device);
    module->given.module = ptx;
    module->debug = &module->given;
    module->find_optimised = find;
    module->finder_data = data;
    return module;
}

gboolean module_is_from_program(const DeviceModule *module)
{
    return module->source == NULL;
}

gboolean module_is_live(const DeviceModule *module)
{
    return module_is_from_program(module) && module->recorded_source == NULL;
}

void device_module_set_recorded(DeviceModule *module, CxxSource *source)
{
    module->recorded_source = source;
}

void device_module_set_limits(DeviceModule *module, DeviceLimits limits, guint64 budget)
{
    module->budget = budget;
    module->limits = limits;
}

void module_supply_limits(const DeviceModule *module, SimulationOptions *options)
{
    if (options->limits.stack_bytes + options->limits.heap_bytes + options->limits.printf_bytes +
            options->limits.pending_launches ==
        0)
        options->limits = module->limits;
    if (options->budget == 0)
        options->budget = module->budget;
}

DeviceModule *device_module_load(Device *device, const char *path, const char *text,
                                 const char *const *flags, SourceStore *sources, GError **error)
{
    CudaSource *source = cuda_source_read(path, text, flags, sources, error);
    if (source == NULL)
        return NULL;
    g_autoptr(DeviceModule) module = module_new(device);
    module->source = source;
    module->next_build = device->ran_unchecked ? BUILD_OPTIMISED : BUILD_DEBUG;
    if (device_gpu(device) != NULL)
        module->next_build = BUILD_GPU;
    module->debug = interrupt_check(error) ? add_variant(module, NULL, error) : NULL;
    if (module->debug == NULL)
        return NULL;
    collect_warnings(module);
    return g_steal_pointer(&module);
}

DeviceModule *device_module_ref(DeviceModule *module)
{
    return g_atomic_rc_box_acquire(module);
}

void device_module_unref(DeviceModule *module)
{
    g_atomic_rc_box_release_full(module, module_clear);
}

gboolean device_module_is_stale(DeviceModule *module)
{
    return unit_is_stale(module->source->unit);
}

CxxSource *device_module_source(DeviceModule *module)
{
    return module_is_from_program(module) ? module->recorded_source : module->source->unit->cxx;
}

const GPtrArray *device_module_warnings(DeviceModule *module)
{
    return module->warnings;
}

const GPtrArray *device_module_kernels(DeviceModule *module)
{
    return ptx_module_kernels(module->debug->module);
}

const char *const *device_module_templates(DeviceModule *module)
{
    return (const char *const *)module->source->outline->templates;
}

HostLibrary *device_module_host_code(DeviceModule *module)
{
    return host_library_of_cuda(module->source->unit);
}

gboolean device_module_uses_pytorch(DeviceModule *module)
{
    return module->source->outline->uses_pytorch;
}

const GPtrArray *device_module_variables(DeviceModule *module)
{
    return ptx_module_variables(module->debug->module);
}

Array *device_module_first_value(DeviceModule *module, const ModuleVariable *variable,
                                 GError **error)
{
    return ptx_module_instantiate(module->debug->module, variable, error);
}

static const KernelSignature *find_in_build(const Build *build, const char *symbol)
{
    const GPtrArray *kernels = ptx_module_kernels(build->module);
    for (guint i = 0; i < kernels->len; i++)
        if (build_symbols_match(((const KernelSignature *)kernels->pdata[i])->symbol, symbol))
            return kernels->pdata[i];
    return NULL;
}

const KernelSignature *device_module_instantiate(DeviceModule *module, const char *name,
                                                 GError **error)
{
    const Build *build = NULL;
    for (guint i = 0; build == NULL && i < module->variants->len; i++)
        if (g_strcmp0(variant_instance(module->variants->pdata[i]), name) == 0)
            build = variant_build(module->variants->pdata[i], BUILD_DEBUG, NULL);
    if (build == NULL)
        build = add_variant(module, name, error);
    const KernelSignature *kernel = build != NULL ? find_in_build(build, build->instance) : NULL;
    if (build != NULL && kernel == NULL)
        fail(error, ERROR_INPUT, "%s is not a kernel", name);
    return kernel;
}

/* The first variant that has the kernel. */
static Variant *find_variant(DeviceModule *module, const char *symbol, GError **error)
{
    for (guint i = 0; i < module->variants->len; i++)
        if (find_in_build(variant_build(module->variants->pdata[i], BUILD_DEBUG, NULL), symbol))
            return module->variants->pdata[i];
    fail(error, ERROR_INPUT, "%s has no such kernel", unit_main(module->source->unit)->name);
    return NULL;
}

const KernelSignature *module_find_kernel(DeviceModule *module, const char *symbol, GError **error)
{
    if (module_is_from_program(module)) {
        const KernelSignature *kernel = find_in_build(module->debug, symbol);
        if (kernel == NULL)
            fail(error, ERROR_INPUT, "the program has no such kernel");
        return kernel;
    }
    Variant *variant = find_variant(module, symbol, error);
    return variant != NULL ? find_in_build(variant_build(variant, BUILD_DEBUG, NULL), symbol)
                           : NULL;
}

gboolean launch_is_cooperative(DeviceModule *module, const Launch *launch)
{
    return launch->is_cooperative || (!module_is_from_program(module) &&
                                      module_find_kernel(module, launch->kernel, NULL)->syncs_grid);
}

void module_anticipate(DeviceModule *module, BuildKind kind, const Launch *launch)
{
    if (!module_is_from_program(module))
        variant_anticipate(find_variant(module, launch->kernel, NULL), kind);
}

static void bind_variables(DeviceModule *module, BoundLaunch *bound)
{
    const GPtrArray *variables = ptx_module_variables(bound->build->module);
    for (guint i = 0; i < variables->len; i++) {
        const ModuleVariable *variable = variables->pdata[i];
        Array *array = device_module_storage(module, variable);
        if (strcmp(array->symbol, variable->symbol) != 0) {
            g_free(array->symbol);
            array->symbol = g_strdup(variable->symbol);
        }
        if (!g_ptr_array_find(bound->launch.arrays, array, NULL))
            g_ptr_array_add(bound->launch.arrays, array);
    }
}

static const Build *find_program_build(DeviceModule *module, BuildKind kind, const char *symbol,
                                       GError **error)
{
    if (kind == BUILD_DEBUG)
        return module->debug;
    const KernelSignature *kernel = module_find_kernel(module, symbol, error);
    const Build *build =
        kernel != NULL ? module->find_optimised(module->finder_data, kernel, kind) : NULL;
    if (kernel != NULL && build == NULL)
        fail(error, ERROR_UNSUPPORTED, "there is no optimised build of %s", kernel->name);
    return build;
}

static const Build *find_source_build(DeviceModule *module, BuildKind kind, const char *symbol,
                                      GError **error)
{
    Variant *variant = find_variant(module, symbol, error);
    const Build *build =
        variant != NULL
            ? variant_build(variant, kind == BUILD_FOR_CHECKS ? BUILD_OPTIMISED : kind, error)
            : NULL;
    return build != NULL && provide_storage(module, build, error) ? build : NULL;
}

gboolean module_bind(DeviceModule *module, BuildKind kind, const Launch *launch, BoundLaunch *bound,
                     GError **error)
{
    const Build *build = module_is_from_program(module)
                             ? find_program_build(module, kind, launch->kernel, error)
                             : find_source_build(module, kind, launch->kernel, error);
    if (build == NULL)
        return FALSE;
    const KernelSignature *kernel = find_in_build(build, launch->kernel);
    if (kernel == NULL)
        return fail(error, ERROR_INPUT, "#if leaves this kernel out of the build for this launch");
    *bound = (BoundLaunch){.build = build, .launch = *launch};
    bound->launch.kernel = kernel->symbol;
    if (module_is_from_program(module)) {
        bound->launch.arrays =
            launch->arrays != NULL ? g_ptr_array_ref(launch->arrays) : g_ptr_array_new();
        return TRUE;
    }
    bound->launch.arrays = g_ptr_array_new();
    bound->launch.is_cooperative = launch_is_cooperative(module, launch);
    for (guint i = 0; launch->arrays != NULL && i < launch->arrays->len; i++)
        if (!g_ptr_array_find(bound->launch.arrays, launch->arrays->pdata[i], NULL))
            g_ptr_array_add(bound->launch.arrays, launch->arrays->pdata[i]);
    bind_variables(module, bound);
    return TRUE;
}

gboolean device_module_resources(DeviceModule *module, const KernelSignature *kernel,
                                 Resources *resources, GError **error)
{
    const Resources *known = g_hash_table_lookup(module->resources, kernel);
    if (known != NULL) {
        *resources = *known;
        return TRUE;
    }
    g_auto(BoundLaunch) bound = {0};
    if (!module_bind(module, BUILD_GPU, &(Launch){.kernel = kernel->symbol}, &bound, error) ||
        !cubin_resources(bound.build->cubin, module->architecture, bound.launch.kernel, resources,
                         error))
        return FALSE;
    g_hash_table_insert(module->resources, (gpointer)kernel,
                        g_memdup2(resources, sizeof *resources));
    return TRUE;
}

/* A program's code is assembled only for the simulated device. */
static const Build *find_build_for(DeviceModule *module, int architecture, const char *symbol,
                                   GError **error)
{
    if (module_is_from_program(module))
        return find_program_build(module, BUILD_GPU, symbol, error);
    Variant *variant = find_variant(module, symbol, error);
    return variant != NULL ? variant_build_for(variant, architecture, error) : NULL;
}

GBytes *module_assemble_for(DeviceModule *module, int architecture, const char **symbol,
                            GError **error)
{
    const Build *build = find_build_for(module, architecture, *symbol, error);
    const KernelSignature *kernel = build != NULL ? find_in_build(build, *symbol) : NULL;
    if (build != NULL && kernel == NULL)
        fail(error, ERROR_INPUT, "#if leaves this kernel out of the build for this GPU");
    if (kernel == NULL)
        return NULL;
    *symbol = kernel->symbol;
    return build->cubin;
}

void bound_launch_clear(BoundLaunch *bound)
{
    g_clear_pointer(&bound->launch.arrays, g_ptr_array_unref);
}

Simulation *module_simulation(DeviceModule *module)
{
    if (module->simulation == NULL)
        module->simulation = simulation_new();
    return module->simulation;
}

const Unit *module_unit(const DeviceModule *module)
{
    return module->source->unit;
}

Array *device_module_find_variable(DeviceModule *module, const char *symbol, GError **error)
{
    return simulation_variable(module_simulation(module), module->debug->module, symbol, error);
}

void device_module_reset(DeviceModule *module)
{
    g_clear_pointer(&module->simulation, simulation_free);
}

guint64 device_launch_plain_pointers(DeviceModule *module, const Launch *launch)
{
    return simulation_plain_pointers(module_simulation(module), module->debug->module, launch);
}

gboolean device_launch_may_poll(DeviceModule *module, const Launch *launch)
{
    return simulation_may_poll(module_simulation(module), module->debug->module, launch);
}

guint64 module_serial(const DeviceModule *module)
{
    return module->serial;
}

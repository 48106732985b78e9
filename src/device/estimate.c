#include "device/estimate.h"

#include "compile/cubin.h"
#include "device/internal.h"
#include "estimate/estimate.h"

/* The model's file has only the limits that differ between GPUs. */
static DeviceProperties modelled_device(const GpuModel *model)
{
    DeviceProperties device = model->device;
    device.max_block = simulation_properties()->max_block;
    device.max_grid = simulation_properties()->max_grid;
    device.constant_bytes = simulation_properties()->constant_bytes;
    return device;
}

static gboolean assemble(DeviceModule *module, const Launch *launch, const GpuModel *model,
                         Occupancy *occupancy, MachineCode *code, GError **error)
{
    DeviceProperties device = modelled_device(model);
    int architecture = device.major * 10 + device.minor;
    const KernelSignature *kernel = module_find_kernel(module, launch->kernel, error);
    if (kernel == NULL || !limits_check(&device, kernel, device_module_variables(module), launch,
                                        &(Refusal){0}, error))
        return FALSE;
    module_anticipate(module, BUILD_OPTIMISED, launch);
    const char *symbol = launch->kernel;
    GBytes *cubin = module_assemble_for(module, architecture, &symbol, error);
    if (cubin == NULL ||
        !cubin_resources(cubin, architecture, symbol, &occupancy->resources, error) ||
        !fit_blocks(&device, launch, occupancy, error))
        return FALSE;
    if (occupancy->blocks > 0 && launch_is_cooperative(module, launch) &&
        !check_residency(&device, launch, occupancy, &(Refusal){0}, error))
        return FALSE;
    *code = cubin_machine_code(cubin, architecture, symbol);
    return occupancy->blocks > 0 ||
           fail(error, ERROR_INPUT,
                "too many resources requested for launch: each thread of %s needs %u registers, so "
                "no block of this size fits on %s; use a smaller block",
                kernel->name, occupancy->resources.registers, device.name);
}

LaunchResult *device_estimate(Device *device, DeviceModule *module, const Launch *launch,
                              const LaunchOptions *options, const GpuModel *model,
                              Estimate *estimate, GError **error)
{
    MachineCode code = {0};
    const Occupancy *occupancy = &estimate->occupancy;
    if (!assemble(module, launch, model, &estimate->occupancy, &code, error))
        return NULL;
    guint resident = (guint)MIN(occupancy->blocks, estimate_blocks_of_busiest(model, launch->grid));
    g_auto(Sample) sample = sample_prepare(resident, occupancy->warps / occupancy->blocks,
                                           sample_share(options->group_size));
    LaunchResult *result = device_replay(
        device, module, launch, &(LaunchOptions){.budget = options->budget}, &sample.probe, error);
    if (result == NULL)
        return NULL;
    launch_result_rewind(result);
    if (result->findings->len == 0)
        estimate_from_sample(estimate, model, &sample, &code);
    return result;
}

#include "device/occupancy.h"

#include <cuda_occupancy.h>

#include "base/error.h"
#include "device/internal.h"
#include "ptx/listing.h"

static cudaOccDeviceProp describe_device(const DeviceProperties *device)
{
    /* The driver reserves some shared memory for each block. It is the part of a multiprocessor's
     * shared memory that even the largest block cannot ask for. */
    size_t reserved = device->major >= 8 ? device->shared_bytes_per_multiprocessor -
                                               device->shared_bytes_per_block_opt_in
                                         : 0;
    return (cudaOccDeviceProp){
        .computeMajor = device->major,
        .computeMinor = device->minor,
        .maxThreadsPerBlock = (int)device->threads_per_block,
        .maxThreadsPerMultiprocessor = (int)device->threads_per_multiprocessor,
        .regsPerBlock = (int)device->registers_per_block,
        .regsPerMultiprocessor = (int)device->registers_per_multiprocessor,
        .warpSize = (int)device->warp_size,
        .sharedMemPerBlock = device->shared_bytes_per_block,
        .sharedMemPerMultiprocessor = device->shared_bytes_per_multiprocessor,
        .numSms = (int)device->multiprocessors,
        .sharedMemPerBlockOptin = device->shared_bytes_per_block_opt_in,
        .reservedSharedMemPerBlock = reserved};
}

static void set_limit(Occupancy *occupancy, OccupancyLimit limit, guint32 per_block,
                      guint32 per_multiprocessor, int blocks)
{
    occupancy->limits[limit].per_block = per_block;
    occupancy->limits[limit].per_multiprocessor = per_multiprocessor;
    occupancy->limits[limit].blocks = (guint32)blocks;
}

gboolean fit_blocks(const DeviceProperties *limits, const Launch *launch, Occupancy *occupancy,
                    GError **error)
{
    const Resources *resources = &occupancy->resources;
    cudaOccDeviceProp properties = describe_device(limits);
    cudaOccFuncAttributes kernel = {.maxThreadsPerBlock = properties.maxThreadsPerBlock,
                                    .numRegs = (int)resources->registers,
                                    .sharedSizeBytes = resources->shared_bytes,
                                    .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                    .maxDynamicSharedSizeBytes = launch->shared_bytes,
                                    .numBlockBarriers = (int)resources->barriers};
    cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult fit = {0};
    guint32 threads = (guint32)dim3_volume(launch->block);
    if (cudaOccMaxActiveBlocksPerMultiprocessor(&fit, &properties, &kernel, &state, (int)threads,
                                                launch->shared_bytes) != CUDA_OCC_SUCCESS)
        return fail(error, ERROR_UNSUPPORTED,
                    "the toolkit that cudalearn was built with has no occupancy rules for compute "
                    "capability %d.%d",
                    limits->major, limits->minor);
    guint32 warps = (threads + limits->warp_size - 1) / limits->warp_size;
    occupancy->blocks = (guint32)fit.activeBlocksPerMultiprocessor;
    occupancy->warps = occupancy->blocks * warps;
    occupancy->most_warps = limits->threads_per_multiprocessor / limits->warp_size;
    set_limit(occupancy, OCCUPANCY_WARPS, warps, occupancy->most_warps, fit.blockLimitWarps);
    set_limit(occupancy, OCCUPANCY_REGISTERS, (guint32)fit.allocatedRegistersPerBlock,
              limits->registers_per_multiprocessor, fit.blockLimitRegs);
    set_limit(occupancy, OCCUPANCY_SHARED, (guint32)fit.allocatedSharedMemPerBlock,
              limits->shared_bytes_per_multiprocessor, fit.blockLimitSharedMem);
    set_limit(occupancy, OCCUPANCY_BLOCKS, 1, (guint32)fit.blockLimitBlocks, fit.blockLimitBlocks);
    /* A kernel that uses one barrier is never limited by barriers. The number of such blocks that
     * fit tells how many barriers a multiprocessor has.
     */
    cudaOccResult with_one = {0};
    kernel.numBlockBarriers = 1;
    if (resources->barriers > 1)
        cudaOccMaxActiveBlocksPerMultiprocessor(&with_one, &properties, &kernel, &state,
                                                (int)threads, launch->shared_bytes);
    set_limit(occupancy, OCCUPANCY_BARRIERS, resources->barriers,
              (guint32)with_one.blockLimitBarriers,
              resources->barriers > 1 ? fit.blockLimitBarriers : G_MAXINT);
    return TRUE;
}

gboolean check_residency(const DeviceProperties *limits, const Launch *launch,
                         const Occupancy *occupancy, Refusal *refusal, GError **error)
{
    guint32 most = occupancy->blocks * limits->multiprocessors;
    if (dim3_volume(launch->grid) <= most)
        return TRUE;
    *refusal = (Refusal){REFUSAL_NOT_RESIDENT, most};
    return fail(error, ERROR_INPUT,
                "too many blocks in cooperative launch: grid.sync() needs all %" G_GUINT64_FORMAT
                " blocks to run at once, but only %u fit, %u on each of %u multiprocessors; launch "
                "fewer, and use a grid-stride loop",
                dim3_volume(launch->grid), most, occupancy->blocks, limits->multiprocessors);
}

gboolean device_fit_blocks(Device *device, const Launch *launch, Occupancy *occupancy,
                           GError **error)
{
    return fit_blocks(device_properties(device), launch, occupancy, error);
}

gboolean device_occupancy(Device *device, DeviceModule *module, const Launch *launch,
                          Occupancy *occupancy, GError **error)
{
    const DeviceProperties *properties = device_properties(device);
    const KernelSignature *kernel = module_find_kernel(module, launch->kernel, error);
    return kernel != NULL &&
           limits_check(properties, kernel, device_module_variables(module), launch, &(Refusal){0},
                        error) &&
           device_module_resources(module, kernel, &occupancy->resources, error) &&
           device_fit_blocks(device, launch, occupancy, error);
}

GArray *device_list_ptx(DeviceModule *module, const KernelSignature *kernel, GError **error)
{
    g_auto(BoundLaunch) bound = {0};
    if (!module_bind(module, BUILD_OPTIMISED, &(Launch){.kernel = kernel->symbol}, &bound, error))
        return NULL;
    return ptx_list_kernel(bound.build->module, bound.launch.kernel, kernel);
}

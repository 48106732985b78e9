#include "gpu/driver.h"

#include <dlfcn.h>

#include "base/error.h"
#include "base/properties.h"
#include "gpu/protocol.h"

Driver driver;

gboolean driver_load(GError **error)
{
    void *library = dlopen(DRIVER_LIBRARY, RTLD_NOW);
    if (library == NULL)
        return fail(error, ERROR_UNSUPPORTED, "%s", dlerror());
    const struct {
        const char *name;
        void *slot;
    } functions[] = {
#define X(name) {G_STRINGIFY(name), &driver.name},
        DRIVER_FUNCTIONS(X)
#undef X
    };
    for (gsize i = 0; i < G_N_ELEMENTS(functions); i++) {
        void *address = dlsym(library, functions[i].name);
        if (address == NULL)
            return fail(error, ERROR_UNSUPPORTED, "the NVIDIA driver is too old: it lacks %s",
                        functions[i].name);
        memcpy(functions[i].slot, &address, sizeof address);
    }
    void *optional = dlsym(library, "cuTensorMapEncodeTiled");
    memcpy(&driver.cuTensorMapEncodeTiled, &optional, sizeof optional);
    CUresult result = driver.cuInit(0);
    if (result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_STUB_LIBRARY)
        return fail(error, ERROR_UNSUPPORTED, NO_GPU);
    return driver_check(result, "start the NVIDIA driver", error);
}

const char *driver_describe(CUresult result)
{
    const char *text = NULL;
    driver.cuGetErrorString(result, &text);
    return text != NULL ? text : "an unknown error";
}

gboolean driver_check(CUresult result, const char *action, GError **error)
{
    return result == CUDA_SUCCESS ||
           fail(error, ERROR_UNSUPPORTED, "cannot %s: %s", action, driver_describe(result));
}

static guint32 attribute(CUdevice device, CUdevice_attribute which)
{
    int value = 0;
    driver.cuDeviceGetAttribute(&value, which, device);
    return (guint32)value;
}

static void read_properties(CUdevice device, DeviceProperties *properties)
{
#define GET(name) attribute(device, CU_DEVICE_ATTRIBUTE_##name)
    size_t memory = 0;
    driver.cuDeviceTotalMem(&memory, device);
    driver.cuDeviceGetName(properties->name, sizeof properties->name - 1, device);
    properties->memory_bytes = memory;
    properties->major = (int)GET(COMPUTE_CAPABILITY_MAJOR);
    properties->minor = (int)GET(COMPUTE_CAPABILITY_MINOR);
    properties->multiprocessors = GET(MULTIPROCESSOR_COUNT);
    properties->warp_size = GET(WARP_SIZE);
    properties->threads_per_block = GET(MAX_THREADS_PER_BLOCK);
    properties->threads_per_multiprocessor = GET(MAX_THREADS_PER_MULTIPROCESSOR);
    properties->blocks_per_multiprocessor = GET(MAX_BLOCKS_PER_MULTIPROCESSOR);
    properties->max_block =
        (Dim3){GET(MAX_BLOCK_DIM_X), GET(MAX_BLOCK_DIM_Y), GET(MAX_BLOCK_DIM_Z)};
    properties->max_grid = (Dim3){GET(MAX_GRID_DIM_X), GET(MAX_GRID_DIM_Y), GET(MAX_GRID_DIM_Z)};
    properties->shared_bytes_per_block = GET(MAX_SHARED_MEMORY_PER_BLOCK);
    properties->shared_bytes_per_block_opt_in = GET(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    properties->shared_bytes_per_multiprocessor = GET(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    properties->constant_bytes = GET(TOTAL_CONSTANT_MEMORY);
    properties->registers_per_block = GET(MAX_REGISTERS_PER_BLOCK);
    properties->registers_per_multiprocessor = GET(MAX_REGISTERS_PER_MULTIPROCESSOR);
#undef GET
}

GArray *driver_list_devices(GError **error)
{
    int count = 0;
    if (!driver_check(driver.cuDeviceGetCount(&count), "count the GPUs", error))
        return NULL;
    if (count == 0) {
        fail(error, ERROR_UNSUPPORTED, NO_GPU);
        return NULL;
    }
    GArray *devices = g_array_new(FALSE, TRUE, sizeof(DeviceProperties));
    g_array_set_size(devices, (guint)count);
    for (int i = 0; i < count; i++) {
        CUdevice device = 0;
        driver.cuDeviceGet(&device, i);
        read_properties(device, &g_array_index(devices, DeviceProperties, i));
    }
    return devices;
}

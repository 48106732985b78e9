/* The calls of the driver API that only ask about the devices. Programs that otherwise use the
 * runtime API often make them. The two APIs have the same numbers for these errors and attributes.
 */
#include "runtime/api/entry.h"

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

/* The driver has no last error. */
static CUresult from_runtime(cudaError_t status)
{
    if (status != cudaSuccess)
        cudaGetLastError();
    return (CUresult)status;
}

CUresult cuInit(unsigned flags)
{
    return flags == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int *version)
{
    return from_runtime(cudaDriverGetVersion(version));
}

CUresult cuDeviceGetCount(int *count)
{
    return from_runtime(cudaGetDeviceCount(count));
}

CUresult cuDeviceGet(CUdevice *device, int number)
{
    if (device == NULL)
        return CUDA_ERROR_INVALID_VALUE;
    if (number < 0 || (guint)number >= process_runtime->settings.n_devices)
        return CUDA_ERROR_INVALID_DEVICE;
    *device = number;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    return from_runtime(cudaDeviceGetAttribute(value, (enum cudaDeviceAttr)attribute, device));
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device)
{
    struct cudaDeviceProp properties;
    if (name == NULL || length <= 0)
        return CUDA_ERROR_INVALID_VALUE;
    CUresult status = from_runtime(cudaGetDeviceProperties(&properties, device));
    if (status == CUDA_SUCCESS)
        g_strlcpy(name, properties.name, (gsize)length);
    return status;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    struct cudaDeviceProp properties;
    if (bytes == NULL)
        return CUDA_ERROR_INVALID_VALUE;
    CUresult status = from_runtime(cudaGetDeviceProperties(&properties, device));
    if (status == CUDA_SUCCESS)
        *bytes = properties.totalGlobalMem;
    return status;
}

#define ERROR_ROW(name, text) \
    {                         \
        name, #name, text     \
    }
static const struct {
    CUresult status;
    const char *name, *text;
} errors[] = {
    ERROR_ROW(CUDA_SUCCESS, "no error"),
    ERROR_ROW(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    ERROR_ROW(CUDA_ERROR_INVALID_DEVICE, "invalid device ordinal"),
    ERROR_ROW(CUDA_ERROR_NOT_FOUND, "named symbol not found"),
    ERROR_ROW(CUDA_ERROR_ILLEGAL_ADDRESS, "an illegal memory access was encountered"),
    ERROR_ROW(CUDA_ERROR_NOT_SUPPORTED, "operation not supported"),
};

/* It knows the errors that the simulator's own calls of the driver API give. */
static CUresult describe_error(CUresult status, gboolean by_name, const char **answer)
{
    *answer = NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(errors); i++)
        if (errors[i].status == status)
            *answer = by_name ? errors[i].name : errors[i].text;
    return *answer != NULL ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorName(CUresult status, const char **name)
{
    return describe_error(status, TRUE, name);
}

CUresult cuGetErrorString(CUresult status, const char **text)
{
    return describe_error(status, FALSE, text);
}

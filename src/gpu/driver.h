/* The CUDA driver's functions, found at run time. */
#pragma once

#include <cuda.h>
#include <glib.h>

/* Drivers before 12.8 lack the version that newer headers choose. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);

/* cuda.h turns some of these names into those of later versions, such as cuMemAlloc_v2. */
#define DRIVER_FUNCTIONS(X)        \
    X(cuInit)                      \
    X(cuDriverGetVersion)          \
    X(cuGetErrorString)            \
    X(cuDeviceGetCount)            \
    X(cuDeviceGet)                 \
    X(cuDeviceGetName)             \
    X(cuDeviceGetAttribute)        \
    X(cuDeviceTotalMem)            \
    X(cuDevicePrimaryCtxRetain)    \
    X(cuCtxSetCurrent)             \
    X(cuCtxSynchronize)            \
    X(cuModuleLoadData)            \
    X(cuModuleUnload)              \
    X(cuModuleGetFunction)         \
    X(cuModuleGetGlobal)           \
    X(cuFuncGetAttribute)          \
    X(cuFuncSetAttribute)          \
    X(cuMemAlloc)                  \
    X(cuMemFree)                   \
    X(cuMemcpyHtoD)                \
    X(cuMemcpyDtoH)                \
    X(cuMemcpyDtoDAsync)           \
    X(cuStreamCreate)              \
    X(cuStreamBeginCapture)        \
    X(cuStreamEndCapture)          \
    X(cuGraphInstantiateWithFlags) \
    X(cuGraphUpload)               \
    X(cuGraphLaunch)               \
    X(cuGraphExecDestroy)          \
    X(cuGraphDestroy)              \
    X(cuEventCreate)               \
    X(cuEventDestroy)              \
    X(cuEventRecordWithFlags)      \
    X(cuEventElapsedTime)          \
    X(cuLaunchKernelEx)

typedef struct {
#define X(name) __typeof__(name) *name;
    DRIVER_FUNCTIONS(X)
#undef X
    __typeof__(cuTensorMapEncodeTiled) *cuTensorMapEncodeTiled; /* NULL if the driver lacks it */
} Driver;

extern Driver driver;

/* Fills `driver`, and initialises it. */
gboolean driver_load(GError **error);

/* FALSE, with ERROR_UNSUPPORTED "cannot `action`: the driver's message", unless it is a success. */
gboolean driver_check(CUresult result, const char *action, GError **error);

const char *driver_describe(CUresult result);

/* DeviceProperties of each GPU. */
GArray *driver_list_devices(GError **error);

/* A mock of NVIDIA's driver, for tests/gpu/gpu.bats. It ignores the CUBIN, and runs a C function
 * of the kernel's name. MOCK_CUDA can make it a machine with "no-device", an "old-driver", an
 * "old-gpu", a GPU that is nearly "full", or a "large" one on which any kernel runs. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "gpu/driver.h"

typedef struct {
    float *a;
    int n;
} Arguments;

enum { LARGE_BYTES = 1 << 28 };

typedef CUresult Kernel(Arguments arguments);

/* The file's one variable. */
static Arguments view;

static struct {
    Kernel *kernel;
    Arguments arguments;
    int shared_allowed;
    unsigned threads, runs; /* of the kernel that was last launched */
    double clock;           /* in milliseconds */
    double *captured[2];    /* the events before and after the kernel in its graph */
    CUresult status;        /* sticky, as a real context's is */
} state;

static int is_mocking(const char *machine)
{
    const char *chosen = getenv("MOCK_CUDA");
    return chosen != NULL && strcmp(chosen, machine) == 0;
}

/* It adds 100, so that a test can tell its values from the simulator's. */
static CUresult increment(Arguments arguments)
{
    if (arguments.a == NULL)
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    for (int i = 0; i < arguments.n; i++)
        arguments.a[i] += 100;
    return CUDA_SUCCESS;
}

static CUresult fill(Arguments arguments)
{
    for (int i = 0; i < arguments.n; i++)
        arguments.a[i] = 7;
    printf("filled %d\n", arguments.n);
    return CUDA_SUCCESS;
}

static CUresult aim_view(Arguments arguments)
{
    view = (Arguments){arguments.a + 1, arguments.n};
    return CUDA_SUCCESS;
}

static CUresult through_view(Arguments arguments G_GNUC_UNUSED)
{
    return increment(view);
}

static CUresult spin(Arguments arguments G_GNUC_UNUSED)
{
    pause();
    return CUDA_SUCCESS;
}

static CUresult insist(Arguments arguments G_GNUC_UNUSED)
{
    fputs("k.cu:12: void insist(float *, int): block: [3,0,0], thread: [1,0,0] Assertion `n < 0` "
          "failed.\n",
          stderr);
    return CUDA_ERROR_ASSERT;
}

static CUresult skew(Arguments arguments G_GNUC_UNUSED)
{
    return CUDA_ERROR_MISALIGNED_ADDRESS;
}

static CUresult crash(Arguments arguments G_GNUC_UNUSED)
{
    raise(SIGKILL);
    return CUDA_SUCCESS;
}

static CUresult idle(Arguments arguments G_GNUC_UNUSED)
{
    return CUDA_SUCCESS;
}

/* It takes 1 ms, and 1 us more for each thread that its block is away from 128. Every tenth run is
 * held up for 5 ms. It faults if it finds what an earlier run wrote. */
static CUresult paced(Arguments arguments)
{
    state.clock += 1 + abs((int)state.threads - 128) / 1000.0 + (++state.runs % 10 == 0 ? 5 : 0);
    return arguments.a[0]++ == 0 ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS;
}

static const struct {
    const char *name;
    Kernel *kernel;
} kernels[] = {{"increment", increment}, {"fill", fill},
               {"aim_view", aim_view},   {"through_view", through_view},
               {"spin", spin},           {"insist", insist},
               {"crash", crash},         {"skew", skew},
               {"paced", paced}};

#define SUCCEED(name, ...)     \
    CUresult name(__VA_ARGS__) \
    {                          \
        return CUDA_SUCCESS;   \
    }

#define UNUSED G_GNUC_UNUSED

SUCCEED(cuDevicePrimaryCtxRetain, CUcontext *pctx UNUSED, CUdevice dev UNUSED)
SUCCEED(cuCtxSetCurrent, CUcontext ctx UNUSED)
SUCCEED(cuDeviceGet, CUdevice *device UNUSED, int ordinal UNUSED)
SUCCEED(cuModuleLoadData, CUmodule *module UNUSED, const void *image UNUSED)
SUCCEED(cuModuleUnload, CUmodule hmod UNUSED)
SUCCEED(cuStreamCreate, CUstream *phStream UNUSED, unsigned Flags UNUSED)
SUCCEED(cuStreamBeginCapture, CUstream hStream UNUSED, CUstreamCaptureMode mode UNUSED)
SUCCEED(cuStreamEndCapture, CUstream hStream UNUSED, CUgraph *phGraph UNUSED)
SUCCEED(cuGraphInstantiateWithFlags, CUgraphExec *phGraphExec UNUSED, CUgraph hGraph UNUSED,
        unsigned long long flags UNUSED)
SUCCEED(cuGraphUpload, CUgraphExec hGraphExec UNUSED, CUstream hStream UNUSED)
SUCCEED(cuGraphExecDestroy, CUgraphExec hGraphExec UNUSED)
SUCCEED(cuGraphDestroy, CUgraph hGraph UNUSED)

/* An event is the time at which it was last recorded. */
CUresult cuEventCreate(CUevent *phEvent, unsigned Flags UNUSED)
{
    *phEvent = calloc(1, sizeof(double));
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent)
{
    free(hEvent);
    return CUDA_SUCCESS;
}

CUresult cuEventRecordWithFlags(CUevent hEvent, CUstream hStream UNUSED, unsigned flags)
{
    *(double *)hEvent = state.clock;
    if (flags == CU_EVENT_RECORD_EXTERNAL) {
        state.captured[0] = state.captured[1];
        state.captured[1] = (double *)hEvent;
    }
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned Flags UNUSED)
{
    return is_mocking("no-device") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    *driverVersion = is_mocking("old-driver") ? 11040 : 13000;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **pStr)
{
    *pStr = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "an illegal memory access" : "a mock error";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev UNUSED)
{
    snprintf(name, (size_t)len, "Mock GPU");
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev UNUSED)
{
    *bytes = (size_t)8 << 30;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev UNUSED)
{
    static const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 8,
        [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 512,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK] = 49152,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = 101376,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 102400,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 1536,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = G_MAXINT,
    };
    *pi = values[attrib] != 0 || attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR
              ? values[attrib]
              : 65535;
    if (attrib == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR && is_mocking("old-gpu"))
        *pi = 3;
    static const int large[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 20,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR] = 16,
    };
    if (is_mocking("large") && large[attrib] != 0)
        *pi = large[attrib];
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *hfunc UNUSED, CUmodule hmod UNUSED, const char *name)
{
    state.shared_allowed = 49152;
    for (size_t i = 0; i < G_N_ELEMENTS(kernels); i++) {
        if (strcmp(kernels[i].name, name) == 0) {
            state.kernel = kernels[i].kernel;
            return state.status;
        }
    }
    state.kernel = idle;
    return is_mocking("large") ? state.status : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleGetGlobal(CUdeviceptr *dptr, size_t *bytes, CUmodule hmod UNUSED, const char *name)
{
    *dptr = (CUdeviceptr)&view;
    *bytes = strcmp(name, "view") == 0 ? sizeof view : 0;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc UNUSED)
{
    *pi = attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ? state.shared_allowed
          : attrib == CU_FUNC_ATTRIBUTE_NUM_REGS                    ? 255
          : is_mocking("large")                                     ? 1024
                                                                    : 256;
    return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction hfunc UNUSED, CUfunction_attribute attrib, int value)
{
    if (attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        state.shared_allowed = value;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    if (is_mocking("full") && bytesize >= LARGE_BYTES)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *dptr = (CUdeviceptr)malloc(bytesize);
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    free(GSIZE_TO_POINTER(dptr));
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    memcpy(GSIZE_TO_POINTER(dstDevice), srcHost, ByteCount);
    return state.status;
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
    memcpy(dstHost, GSIZE_TO_POINTER(srcDevice), ByteCount);
    return state.status;
}

/* It reads and writes 1000 GB in a second. A large copy takes its time, but moves nothing. */
CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream UNUSED)
{
    if (ByteCount < LARGE_BYTES)
        memcpy(GSIZE_TO_POINTER(dstDevice), GSIZE_TO_POINTER(srcDevice), ByteCount);
    state.clock += 2.0 * (double)ByteCount / 1e9;
    return state.status;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f UNUSED, void **kernelParams,
                          void **extra)
{
    state.threads = config->blockDimX;
    /* As on an H200, a cooperative launch takes no buffer. */
    if (config->numAttrs > 0 && extra != NULL)
        return CUDA_ERROR_INVALID_VALUE;
    if (kernelParams != NULL)
        memcpy(&state.arguments.a, kernelParams[0], sizeof state.arguments.a);
    if (kernelParams != NULL && kernelParams[1] != NULL)
        memcpy(&state.arguments.n, kernelParams[1], sizeof state.arguments.n);
    if (extra != NULL)
        memcpy(&state.arguments, extra[1], MIN(*(size_t *)extra[3], sizeof state.arguments));
    return config->sharedMemBytes <= (unsigned)state.shared_allowed ? CUDA_SUCCESS
                                                                    : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec UNUSED, CUstream hStream UNUSED)
{
    *state.captured[0] = state.clock;
    state.status = state.kernel(state.arguments);
    state.clock += state.kernel != paced ? 250 : 0;
    *state.captured[1] = state.clock;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    return state.status;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    *milliseconds = (float)(*(double *)end - *(double *)start);
    return CUDA_SUCCESS;
}

// Prints the status of many calls of the runtime, and the answers that do not vary from run to run.
// statuses.out is what an H100 printed with CUDA 13.0: one run for each section of main, in order.
#include <cassert>
#include <cstdlib>

#include "include/statuses.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#pragma nv_diag_suppress 1215, 1444

__constant__ int table[4] = {1, 2, 3, 4};
__device__ int counter = 7;

__global__ void nothing() {}
__global__ void __launch_bounds__(128) bounded() {}
__global__ void store(int *p, int value) { *p = value; }
__global__ void insist(int value) { assert(value); }
__global__ void trap() { __trap(); }
__global__ void greet() { printf("hello from the device\n"); }

__global__ void tiled(int *p)
{
    __shared__ int tile[1024];
    tile[threadIdx.x] = 1;
    __syncthreads();
    *p = tile[blockDim.x - 1 - threadIdx.x];
}

// Long enough on a GPU for the host to ask about it.
__global__ void dawdle(int *p)
{
    for (int i = 0; i < 2000; i++)
        __nanosleep(100000);
    *p = 1;
}

static void device()
{
    int n = -1, m = -1;
    unsigned flags;
    size_t size;
    cudaDeviceProp p;
    SHOW(cudaGetDeviceCount(nullptr));
    SHOW(cudaGetDevice(nullptr));
    SHOW(cudaSetDevice(0));
    SHOW(cudaSetDevice(99));
    SHOW(cudaSetDevice(-1));
    SHOW(cudaGetDeviceProperties(&p, 99));
    SHOW(cudaGetDeviceProperties(nullptr, 0));
    SHOW(cudaGetDeviceProperties(&p, 0));
    printf("%d.%d %d %d %d %d %zu %zu %zu %zu\n", p.major, p.minor, p.multiProcessorCount,
           p.maxThreadsPerBlock, p.maxThreadsDim[2], p.maxGridSize[1], p.sharedMemPerBlock,
           p.sharedMemPerBlockOptin, p.totalConstMem, p.memPitch);
    printf("%d %d %d %d %d %d\n", p.warpSize, p.regsPerBlock, p.managedMemory,
           p.concurrentManagedAccess, p.canMapHostMemory, p.maxThreadsPerMultiProcessor);
    SHOW(cudaDeviceGetAttribute(&n, cudaDevAttrMaxBlocksPerMultiprocessor, 0));
    VALUE(n);
    SHOW(cudaDeviceGetAttribute(&n, cudaDevAttrWarpSize, 99));
    SHOW(cudaDeviceGetAttribute(&n, (cudaDeviceAttr)9999, 0));
    SHOW(cudaDeviceCanAccessPeer(&n, 0, 0));
    VALUE(n);
    SHOW(cudaDeviceCanAccessPeer(&n, 0, 99));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceEnablePeerAccess(99, 0));
    SHOW(cudaDeviceDisablePeerAccess(0));
    SHOW(cudaDeviceDisablePeerAccess(99));
    SHOW(cudaDeviceGetStreamPriorityRange(&n, &m));
    VALUE(n), VALUE(m);
    SHOW(cudaGetDeviceFlags(&flags));
    VALUE(flags);
    SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync));
    SHOW(cudaGetDeviceFlags(&flags));
    VALUE(flags);
    SHOW(cudaSetDeviceFlags(1 << 20));
    for (int limit = 0; limit <= cudaLimitMaxL2FetchGranularity; limit++) {
        size = 0;
        SHOW(cudaDeviceGetLimit(&size, (cudaLimit)limit));
        VALUE(size);
    }
    SHOW(cudaDeviceGetLimit(&size, (cudaLimit)99));
    SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20));
    SHOW(cudaDeviceGetLimit(&size, cudaLimitMallocHeapSize));
    VALUE(size);
    cudaSharedMemConfig banks;
    SHOW(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte));
    SHOW(cudaDeviceGetSharedMemConfig(&banks));
    VALUE(banks);
    cudaFuncCache cache;
    SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
    SHOW(cudaDeviceGetCacheConfig(&cache));
    VALUE(cache);
    puts(cudaGetErrorString(cudaSuccess));
    puts(cudaGetErrorString((cudaError_t)12345));
    cudaSetDevice(99);
    cudaSetDevice(0);
    VALUE(cudaPeekAtLastError()), VALUE(cudaGetLastError()), VALUE(cudaGetLastError());
}

static void describe(const void *pointer)
{
    cudaPointerAttributes a;
    SHOW(cudaPointerGetAttributes(&a, pointer));
    printf("type %d, device %d, %d %d\n", a.type, a.device, a.devicePointer == pointer,
           a.hostPointer == pointer);
}

static void memory()
{
    alignas(4096) static int ordinary[1024];
    int *d, *pinned, *managed, *p = ordinary;
    size_t pitch;
    unsigned flags;
    SHOW(cudaMalloc((void **)nullptr, 4));
    SHOW(cudaMalloc(&p, 0));
    VALUE(p == nullptr), p = ordinary;
    SHOW(cudaMalloc(&p, (size_t)1 << 50));
    VALUE(p == nullptr), p = ordinary;
    SHOW(cudaMallocManaged(&p, 0));
    SHOW(cudaMallocManaged(&p, 4, 0));
    SHOW(cudaMallocHost(&p, 0));
    SHOW(cudaHostAlloc(&p, 4, 256));
    SHOW(cudaMalloc(&d, 400));
    VALUE((size_t)d % 256);
    SHOW(cudaHostAlloc(&pinned, 400, cudaHostAllocPortable));
    SHOW(cudaMallocManaged(&managed, 400));
    describe(d + 3), describe(pinned), describe(managed), describe(ordinary);
    SHOW(cudaHostGetDevicePointer(&p, pinned + 1, 0));
    VALUE(p == pinned + 1);
    SHOW(cudaHostGetDevicePointer(&p, ordinary, 0));
    SHOW(cudaHostGetFlags(&flags, pinned));
    VALUE(flags);
    SHOW(cudaHostUnregister(ordinary));
    SHOW(cudaHostRegister(ordinary, sizeof ordinary, 0));
    SHOW(cudaHostRegister(ordinary, sizeof ordinary, 0));
    SHOW(cudaHostGetDevicePointer(&p, ordinary, 0));
    LAUNCH(store<<<1, 1>>>(p + 2, 5));
    SHOW(cudaDeviceSynchronize());
    VALUE(ordinary[2]);
    SHOW(cudaHostUnregister(ordinary));
#if CUDART_VERSION >= 13000
    cudaMemLocation gpu = {cudaMemLocationTypeDevice, 0};
    SHOW(cudaMemPrefetchAsync(managed, 400, gpu, 0));
    SHOW(cudaMemPrefetchAsync(d, 400, gpu, 0));
    SHOW(cudaMemAdvise(managed, 400, cudaMemAdviseSetReadMostly, gpu));
#endif
    SHOW(cudaFree(nullptr));
    SHOW(cudaFree(ordinary));
    SHOW(cudaFree(d + 1));
    SHOW(cudaFree(pinned));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaFreeHost(ordinary));
    SHOW(cudaFreeHost(d));
    SHOW(cudaFreeHost(managed));
    SHOW(cudaFree(managed));
    SHOW(cudaFree(managed));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaFreeHost(pinned));
    SHOW(cudaFree(d));
    SHOW(cudaFree(d));
    for (size_t width : {1, 512, 513, 5000}) {
        SHOW(cudaMallocPitch(&d, &pitch, width, 3));
        VALUE(pitch);
        cudaFree(d);
    }
    SHOW(cudaMallocAsync(&d, 400, 0));
    SHOW(cudaFreeAsync(d, 0));
    SHOW(cudaDeviceSynchronize());
}

static void copies()
{
    int host[200] = {}, other[200], *d, *e, *pinned, *managed;
    size_t size;
    void *address;
    cudaMalloc(&d, 400), cudaMalloc(&e, 400);
    cudaMallocHost(&pinned, 400), cudaMallocManaged(&managed, 400);
    SHOW(cudaMemset(d, 0, 400));
    SHOW(cudaMemset(e, 0, 400));
    SHOW(cudaMemset(d, 0, 404));
    SHOW(cudaMemset(host, 0, 4));
    SHOW(cudaMemset(nullptr, 0, 4));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset(pinned, 0, 400));
    SHOW(cudaMemset(managed, 0, 400));
    SHOW(cudaMemcpy(d, host, 404, h2d));
    SHOW(cudaMemcpy(host, d + 1, 400, d2h));
    SHOW(cudaMemcpy(pinned, host, 404, h2d));
    SHOW(cudaMemcpy(managed, host, 404, h2d));
    SHOW(cudaMemcpy(nullptr, host, 4, h2d));
    SHOW(cudaMemcpy(d, nullptr, 4, h2d));
    SHOW(cudaMemcpy(nullptr, d, 4, d2h));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, d2h));
    SHOW(cudaMemcpy(d, host, 4, (cudaMemcpyKind)7));
    SHOW(cudaMemcpyPeer(d, 0, e, 0, 4));
    SHOW(cudaMemcpyPeer(d, 0, e, 99, 4));
    SHOW(cudaMemcpy2D(d, 40, host, 40, 40, 10, h2d));
    SHOW(cudaMemcpy2D(d, 40, host, 40, 40, 11, h2d));
    SHOW(cudaMemcpy2D(d, 20, host, 40, 40, 2, h2d));
    SHOW(cudaMemcpy2D(d, 20, host, 40, 40, 1, h2d));
    SHOW(cudaMemset2D(d, 20, 0, 40, 2));
    SHOW(cudaMemcpyToSymbol(table, host, 16));
    SHOW(cudaMemcpyToSymbol(table, host, 20));
    SHOW(cudaMemcpyToSymbol(table, host, 16, 4));
    SHOW(cudaMemcpyToSymbol(table, host, 4, 0, d2h));
    SHOW(cudaMemcpyToSymbol(table, d, 4, 0, d2d));
    SHOW(cudaMemcpyToSymbol("table", host, 4));
    SHOW(cudaMemcpyToSymbol(d, host, 4));
    SHOW(cudaMemcpyFromSymbol(host, counter, 4, 0, h2d));
    SHOW(cudaMemcpyFromSymbol(host, counter, 4));
    VALUE(host[0]);
    SHOW(cudaGetSymbolSize(&size, table));
    VALUE(size);
    SHOW(cudaGetSymbolAddress(&address, counter));
    SHOW(cudaFree(address));
    SHOW(cudaGetSymbolAddress(&address, other));
    cudaFree(e);
    SHOW(cudaMemcpy(e, host, 4, h2d));
    SHOW(cudaMemcpy(host, e, 4, d2h));
    SHOW(cudaMemset(e, 0, 4));
    cudaFree(d), cudaFreeHost(pinned), cudaFree(managed);
}

// Every direction between every two kinds of memory.
static void directions()
{
    const char *names[] = {"host", "device", "pinned", "managed"};
    int host[2] = {}, *memory[4] = {host};
    cudaMalloc(&memory[1], 8), cudaMallocHost(&memory[2], 8), cudaMallocManaged(&memory[3], 8);
    cudaMemset(memory[1], 0, 8);
    for (int from = 0; from < 4; from++)
        for (int to = 0; to < 4; to++) {
            printf("%s to %s:", names[from], names[to]);
            for (cudaMemcpyKind kind : {h2h, h2d, d2h, d2d, cudaMemcpyDefault})
                printf(" %d", cudaMemcpy(memory[to] + 1, memory[from], 4, kind)), cudaGetLastError();
            printf("\n");
        }
    SHOW(cudaDeviceReset());
    SHOW(cudaFree(memory[1]));
}

static void launches()
{
    int *d, blocks, grid, block;
    cudaFuncAttributes a;
    cudaMalloc(&d, 4);
    LAUNCH(nothing<<<1, 1024>>>());
    LAUNCH(nothing<<<1, 1025>>>());
    LAUNCH(nothing<<<1, dim3(32, 33)>>>());
    LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
    LAUNCH(nothing<<<0, 1>>>());
    LAUNCH(nothing<<<1, 0>>>());
    LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
    LAUNCH(bounded<<<1, 129>>>());
    LAUNCH(nothing<<<1, 1, 49152>>>());
    LAUNCH(nothing<<<1, 1, 49153>>>());
    LAUNCH(tiled<<<1, 1, 49152>>>(d));
    nothing<<<1, 1025>>>();
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaLaunchKernel((void *)launches, 1, 1, nullptr, 0, 0));
    SHOW(cudaFuncGetAttributes(&a, launches));
    SHOW(cudaFuncGetAttributes(&a, tiled));
    VALUE(a.sharedSizeBytes), VALUE(a.maxDynamicSharedSizeBytes), VALUE(a.maxThreadsPerBlock);
    SHOW(cudaFuncGetAttributes(&a, bounded));
    VALUE(a.maxThreadsPerBlock);
    for (int threads : {0, 1, 96, 256, 1000, 1025})
        for (size_t shared : {0, 10000, 60000}) {
            blocks = -1;
            cudaError_t status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, threads, shared);
            printf("occupancy %d, %zu: %s %d\n", threads, shared, cudaGetErrorName(status), blocks);
            cudaGetLastError();
        }
    SHOW(cudaOccupancyMaxPotentialBlockSize(&grid, &block, tiled));
    VALUE(grid), VALUE(block);
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 232449));
    SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000));
    LAUNCH(nothing<<<1, 1, 100000>>>());
    LAUNCH(nothing<<<1, 1, 100001>>>());
    SHOW(cudaFuncSetCacheConfig(nothing, cudaFuncCachePreferShared));
    cudaFree(d);
}

static void streams()
{
    int *d, priority;
    unsigned flags;
    float time;
    cudaStream_t s, t;
    cudaEvent_t first, second, untimed;
    cudaMalloc(&d, 4);
    SHOW(cudaStreamCreate(nullptr));
    SHOW(cudaStreamCreateWithFlags(&s, 8));
    SHOW(cudaStreamCreate(&s));
    SHOW(cudaStreamCreateWithPriority(&t, cudaStreamNonBlocking, -100));
    cudaStreamGetPriority(t, &priority), cudaStreamGetFlags(t, &flags);
    VALUE(priority), VALUE(flags);
    SHOW(cudaStreamDestroy(0));
    SHOW(cudaStreamQuery(s));
    SHOW(cudaEventCreateWithFlags(&first, 64));
    SHOW(cudaEventCreate(&first));
    SHOW(cudaEventCreate(&second));
    SHOW(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaEventQuery(first));
    SHOW(cudaEventSynchronize(first));
    SHOW(cudaStreamWaitEvent(s, first));
    SHOW(cudaEventElapsedTime(&time, first, second));
    SHOW(cudaEventRecord(first, s));
    LAUNCH(dawdle<<<1, 1, 0, s>>>(d));
    SHOW(cudaEventRecord(second, s));
    SHOW(cudaEventRecord(untimed, s));
    SHOW(cudaEventQuery(second));
    SHOW(cudaStreamQuery(s));
    SHOW(cudaStreamQuery(0));
    SHOW(cudaStreamQuery(t));
    SHOW(cudaEventElapsedTime(&time, first, second));
    SHOW(cudaStreamSynchronize(s));
    SHOW(cudaEventQuery(second));
    SHOW(cudaEventElapsedTime(&time, first, second));
    VALUE(time > 0);
    SHOW(cudaEventElapsedTime(&time, first, untimed));
    SHOW(cudaEventElapsedTime(nullptr, first, second));
    SHOW(cudaStreamAddCallback(s, nullptr, nullptr, 0));
    SHOW(cudaEventDestroy(first));
    SHOW(cudaStreamDestroy(s));
    cudaFree(d);
}

// What a failed kernel does to the calls that follow.
static void after_failure()
{
    int n, *d;
    cudaDeviceProp p;
    cudaStream_t s;
    cudaEvent_t event;
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaMalloc(&d, 4));
    SHOW(cudaFree(nullptr));
    LAUNCH(nothing<<<1, 1>>>());
    SHOW(cudaStreamCreate(&s));
    SHOW(cudaEventCreate(&event));
    SHOW(cudaGetDeviceCount(&n));
    SHOW(cudaGetDevice(&n));
    SHOW(cudaGetDeviceProperties(&p, 0));
    SHOW(cudaSetDevice(0));
    SHOW(cudaDeviceReset());
    SHOW(cudaMalloc(&d, 4));
    SHOW(cudaDeviceReset());
}

static void misaligned()
{
    char *d;
    cudaMalloc(&d, 8);
    store<<<1, 1>>>((int *)(d + 1), 1);
    SHOW(cudaDeviceSynchronize());
}

int main(int, char **argv)
{
    run_section(argv[1], {
        {"device", device},
        {"memory", memory},
        {"copies", copies},
        {"directions", directions},
        {"launches", launches},
        {"streams", streams},
        {"null", [] { store<<<1, 1>>>(nullptr, 1), after_failure(); }},
        {"misaligned", misaligned},
        {"assert", [] { insist<<<1, 1>>>(0), SHOW(cudaDeviceSynchronize()); }},
        {"trap", [] { trap<<<1, 1>>>(), SHOW(cudaDeviceSynchronize()); }},
        {"unheard", [] { greet<<<1, 1>>>(), puts("the host ends"); }},
        {"reset", [] { greet<<<1, 1>>>(), puts("the host resets"), SHOW(cudaDeviceReset()); }},
    });
}

// Cooperative launches, and launches from a kernel. grids.out is what the cases that print gave on
// an H200 with CUDA 13.0, in order. The rules of order are in tests/observe/checkers.
#include <cooperative_groups.h>
#include <cstdio>

#include "include/cases.h"

#define SHOW(...) printf("%s: %d\n", #__VA_ARGS__, (__VA_ARGS__))
// A refusal that the program notices is no finding.
#define REFUSED(...) (printf("%s: %d\n", #__VA_ARGS__, (__VA_ARGS__)), noticed = cudaGetLastError())
cudaError_t noticed;

__managed__ int data[n];

__global__ void rotate(bool waits)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    if (!waits)
        return;
    int next = data[(grid.thread_rank() + 1) % n];
    grid.sync(); // plain_launch: invalid-launch
    data[grid.thread_rank()] = next + grid.is_valid();
}

__global__ void say(int number) { printf("%d\n", number); }

__global__ void say_both(int number)
{
    say<<<1, 1, 0, cudaStreamTailLaunch>>>(number + 1);
    say<<<1, 1, 0, cudaStreamFireAndForget>>>(number);
}

CASE(prints_cooperative_launches)
{
    bool waits = false;
    void *arguments[] = {&waits};
    SHOW(cudaLaunchCooperativeKernel(rotate, 132 * 32, 1, arguments));
    REFUSED(cudaLaunchCooperativeKernel(rotate, 132 * 32 + 1, 1, arguments));
    REFUSED(cudaLaunchCooperativeKernel(rotate, 132 * 4 + 1, 1, arguments, 49152));
    REFUSED(cudaLaunchCooperativeKernel(say_both, 1, 1, arguments));
    SHOW(cudaDeviceSynchronize());
    data[0] = 7;
    cudaLaunchAttribute attribute = {cudaLaunchAttributeCooperative};
    attribute.val.cooperative = 1;
    cudaLaunchConfig_t launch = {4, n / 4, 0, nullptr, &attribute, 1};
    SHOW(cudaLaunchKernelEx(&launch, rotate, true));
    SHOW(cudaDeviceSynchronize());
    SHOW(data[n - 1]);
}

CASE(plain_launch)
{
    rotate<<<4, n / 4>>>(true);
}

__global__ void order()
{
    say<<<1, 1, 0, cudaStreamTailLaunch>>>(4);
    say_both<<<1, 1, 0, cudaStreamTailLaunch>>>(5);
    say<<<1, 1, 0, cudaStreamTailLaunch>>>(7);
    say_both<<<1, 1>>>(1);
    say<<<1, 1>>>(3);
}

CASE(prints_the_order_of_children)
{
    order<<<1, 1>>>();
    cudaDeviceSynchronize();
}

__global__ void calls()
{
    cudaStream_t stream;
    cudaEvent_t event;
    void *memory;
    int number;
    SHOW(cudaStreamCreateWithFlags(&stream, 7));
    SHOW(cudaGetLastError());
    SHOW(cudaGetLastError());
    SHOW(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    SHOW(cudaEventCreateWithFlags(&event, 0));
    SHOW(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    SHOW(cudaEventRecord(event, cudaStreamTailLaunch));
    SHOW(cudaStreamWaitEvent(cudaStreamFireAndForget, event, 0));
    SHOW(cudaStreamDestroy(0)); // prints_calls_in_a_kernel: invalid-pointer
    SHOW(cudaMalloc(&memory, 1 << 30));
    SHOW(cudaMemcpyAsync(data, data + 1, 4, cudaMemcpyHostToDevice, 0));
    SHOW((cudaGetDeviceCount(&number), number));
    printf("%s\n", cudaGetErrorString(cudaErrorLaunchPendingCountExceeded));
}

CASE(prints_calls_in_a_kernel)
{
    calls<<<1, 1>>>();
    cudaDeviceSynchronize();
}

__global__ void descend(int depth, cudaStream_t stream)
{
    data[0] = depth;
    if (depth < 100)
        descend<<<1, 1, 0, stream>>>(depth + 1, stream); // prints_too_deep: invalid-launch
    if (cudaError_t status = cudaGetLastError())
        data[1] = status;
}

static void print_depth(cudaStream_t stream)
{
    cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, 40);
    descend<<<1, 1>>>(0, stream);
    cudaDeviceSynchronize();
    printf("depth %d, status %d\n", data[0], data[1]);
}

CASE(prints_too_deep)
{
    print_depth(nullptr);
}

// A tail launch starts when its parent is complete, so they do not pile up.
CASE(prints_a_chain_of_tails)
{
    print_depth((cudaStream_t)3);
}

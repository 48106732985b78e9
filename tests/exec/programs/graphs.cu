// Right and wrong programs with graphs.
#include <cassert>
#include <cstdlib>
#include <sys/mman.h>

#include "include/cases.h"

__global__ void fill(int *v, int value) { v[threadIdx.x] = value; }
__global__ void twice(int *to, const int *from) { to[threadIdx.x] = 2 * from[threadIdx.x]; }

__global__ void step(int *v)
{
    v[threadIdx.x]++; // kernel_uses_freed: use-after-free
}

__global__ void clear(int *v)
{
    v[threadIdx.x] = 0; // used_after_its_free_node: use-after-free
}

__global__ void store_cluster_size(int *v)
{
    if (blockIdx.x == 0)
        v[threadIdx.x] = __clusterSizeInBlocks();
}

static cudaStream_t s, t;
static cudaEvent_t forked, joined;
static cudaGraph_t graph;
static cudaGraphExec_t exec;
static cudaGraphNode_t first, second;
static int *a, *b, *pinned;

static void prepare()
{
    cudaStreamCreate(&s), cudaStreamCreate(&t), cudaEventCreate(&forked), cudaEventCreate(&joined);
    cudaMalloc(&a, bytes);
    cudaMalloc(&b, bytes);
    cudaMallocHost(&pinned, bytes);
    cudaGraphCreate(&graph, 0);
}

static void begin() { cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal); }
static void fork_stream() { cudaEventRecord(forked, s), cudaStreamWaitEvent(t, forked); }
static void join_stream() { cudaEventRecord(joined, t), cudaStreamWaitEvent(s, joined); }
static void end() { cudaStreamEndCapture(s, &graph); }
static void launch() { cudaGraphInstantiate(&exec, graph, 0), cudaGraphLaunch(exec, s); }

static void expect(const int *v, int value)
{
    int found = -1;
    cudaMemcpy(&found, v + 5, sizeof found, d2h);
    assert(found == value);
    cudaDeviceReset();
}

static int three = 3;
static void *fill_arguments[] = {&a, &three}, *twice_arguments[] = {&b, &a};
static const cudaKernelNodeParams fill_a = {(void *)fill, 1, n, 0, fill_arguments},
                                  twice_a = {(void *)twice, 1, n, 0, twice_arguments};

CASE(a_path_of_edges_is_enough)
{
    cudaGraphNode_t between;
    prepare();
    cudaGraphAddKernelNode(&second, graph, nullptr, 0, &twice_a);
    cudaGraphAddKernelNode(&first, graph, nullptr, 0, &fill_a);
    cudaGraphAddEmptyNode(&between, graph, &first, 1);
#if CUDART_VERSION >= 13000
    cudaGraphAddDependencies(graph, &between, &second, nullptr, 1);
#else
    cudaGraphAddDependencies(graph, &between, &second, 1);
#endif
    launch(), expect(b, 6);
}

CASE(missing_edge)
{
    prepare();
    cudaGraphAddKernelNode(&first, graph, nullptr, 0, &fill_a);
    cudaGraphAddKernelNode(&second, graph, nullptr, 0, &twice_a); // missing_edge: missing-sync
    launch(), cudaDeviceReset();
}

CASE(reader_comes_first)
{
    prepare();
    cudaGraphAddKernelNode(&second, graph, nullptr, 0, &twice_a);
    cudaGraphAddKernelNode(&first, graph, nullptr, 0, &fill_a); // reader_comes_first: missing-sync
    launch(), cudaDeviceReset();
}

CASE(a_child_follows_its_dependencies)
{
    cudaGraph_t child;
    prepare(), cudaGraphCreate(&child, 0);
    cudaGraphAddKernelNode(&second, child, nullptr, 0, &twice_a);
    cudaGraphAddKernelNode(&first, graph, nullptr, 0, &fill_a);
    cudaGraphAddChildGraphNode(&second, graph, &first, 1, child);
    cudaGraphAddMemcpyNode1D(&first, graph, &second, 1, a, b, bytes, cudaMemcpyDeviceToDevice);
    launch(), expect(a, 6);
}

CASE(missing_edge_to_a_child)
{
    cudaGraph_t child;
    prepare(), cudaGraphCreate(&child, 0);
    cudaGraphAddKernelNode(&first, child, nullptr, 0, &fill_a);
    cudaGraphAddChildGraphNode(&first, graph, nullptr, 0, child);
    cudaGraphAddMemcpyNode1D(&second, graph, 0, 0, pinned, a, bytes, d2h); // missing_edge_to_a_child: missing-sync
    launch(), cudaDeviceReset();
}

CASE(captured_branches)
{
    prepare(), begin();
    fill<<<1, n, 0, s>>>(a, 4), fork_stream();
    twice<<<1, n, 0, t>>>(b, a), twice<<<1, n, 0, s>>>(pinned, a);
    join_stream(), step<<<1, n, 0, s>>>(b);
    end(), launch(), expect(b, 9);
}

CASE(forked_too_early)
{
    prepare(), begin(), fork_stream();
    fill<<<1, n, 0, s>>>(a, 4);
    twice<<<1, n, 0, t>>>(b, a); // forked_too_early: missing-sync
    join_stream(), end(), launch(), cudaDeviceReset();
}

CASE(never_joined)
{
    prepare(), begin(), fork_stream();
    fill<<<1, n, 0, t>>>(a, 4);
    cudaStreamEndCapture(s, &graph); // never_joined: missing-sync
    launch(), cudaDeviceReset();
}

CASE(default_stream_in_a_capture)
{
    prepare(), begin();
    fill<<<1, n>>>(a, 4); // default_stream_in_a_capture: invalid-launch
    twice<<<1, n, 0, s>>>(b, a);
    end(), launch(), cudaDeviceReset();
}

CASE(wait_in_a_capture)
{
    prepare(), begin();
    cudaStreamSynchronize(s); // wait_in_a_capture: invalid-launch
    end(), launch(), cudaDeviceReset();
}

CASE(host_does_not_wait)
{
    prepare(), begin(), fill<<<1, n, 0, s>>>(pinned, 4), end(), launch();
    three = pinned[5]; // host_does_not_wait: missing-sync
    cudaDeviceReset();
}

CASE(a_copy_to_pageable_memory_waits)
{
    int values[n];
    prepare(), begin(), fill<<<1, n, 0, s>>>(a, 4);
    cudaMemcpyAsync(values, a, bytes, d2h, s);
    end(), launch();
    assert(values[5] == 4);
    cudaDeviceReset();
}

CASE(launches_of_one_graph_never_overlap)
{
    prepare(), cudaMemset(a, 0, bytes), begin();
    for (int i = 0; i < 300; i++)
        step<<<1, n, 0, s>>>(a);
    end(), launch(), cudaGraphLaunch(exec, t), cudaGraphExecDestroy(exec), cudaGraphDestroy(graph);
    expect(a, 600);
}

// The fork and the join have far more nodes between them than the queue holds.
static void capture_long_branch(bool joins)
{
    prepare(), cudaMemset(b, 0, bytes), begin(), fork_stream();
    fill<<<1, n, 0, t>>>(a, 4);
    for (int i = 0; i < 600; i++)
        step<<<1, n, 0, s>>>(b);
    if (joins)
        join_stream();
    twice<<<1, n, 0, s>>>(b, a); // missing_edge_in_a_large_graph: missing-sync
    join_stream(), end(), launch(), cudaGraphLaunch(exec, s);
}

CASE(a_large_graph)
{
    capture_long_branch(true), expect(b, 8);
}

CASE(missing_edge_in_a_large_graph)
{
    capture_long_branch(false), cudaDeviceReset();
}

CASE(a_node_keeps_its_clusters)
{
    void *arguments[] = {&a};
    cudaKernelNodeParams sizes = {(void *)store_cluster_size, 4, n, 0, arguments};
    cudaKernelNodeAttrValue pairs = {};
    pairs.clusterDim = {2, 1, 1};
    prepare(), cudaGraphAddKernelNode(&first, graph, nullptr, 0, &sizes);
    cudaGraphKernelNodeSetAttribute(first, cudaLaunchAttributeClusterDimension, &pairs);
    arguments[0] = &b, cudaGraphKernelNodeSetParams(first, &sizes);
    launch(), expect(b, 2);
}

CASE(copy_uses_freed)
{
    prepare(), begin();
    cudaMemcpyAsync(a, pinned, bytes, h2d, s); // copy_uses_freed: use-after-free
    end(), cudaFreeHost(pinned), launch(), cudaDeviceReset();
}

CASE(copy_uses_freed_host_memory)
{
    int *large = (int *)mmap(NULL, 64 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    prepare(), begin();
    cudaMemcpyAsync(a, large, bytes, h2d, s); // copy_uses_freed_host_memory: use-after-free
    end(), munmap(large, 64 << 20), launch(), cudaDeviceReset();
}

CASE(kernel_uses_freed)
{
    prepare(), begin(), step<<<1, n, 0, s>>>(a), end();
    cudaFree(a), launch(), cudaDeviceSynchronize();
}

CASE(destroyed_too_early)
{
    prepare(), launch(), cudaGraphExecDestroy(exec);
    cudaGraphLaunch(exec, s); // destroyed_too_early: invalid-pointer
    cudaDeviceReset();
}

CASE(memory_of_the_graph)
{
    int *scratch;
    prepare(), begin(), cudaMallocAsync(&scratch, bytes, s);
    fill<<<1, n, 0, s>>>(scratch, 4), twice<<<1, n, 0, s>>>(b, scratch);
    cudaFreeAsync(scratch, s), end(), launch();
    for (int i = 0; i < 3; i++)
        cudaGraphLaunch(exec, s);
    expect(b, 8);
}

CASE(freed_in_another_branch)
{
    int *scratch;
    prepare(), begin(), cudaMallocAsync(&scratch, bytes, s), fork_stream();
    fill<<<1, n, 0, t>>>(scratch, 4);
    cudaFreeAsync(scratch, s); // freed_in_another_branch: missing-sync
    join_stream(), end(), launch(), cudaDeviceReset();
}

CASE(used_after_its_free_node)
{
    int *scratch;
    prepare(), begin(), cudaMallocAsync(&scratch, bytes, s), cudaFreeAsync(scratch, s), end();
    launch(), clear<<<1, n, 0, s>>>(scratch), cudaDeviceSynchronize();
}

CASE(freed_by_the_host_between_launches)
{
    int *scratch;
    prepare(), begin(), cudaMallocAsync(&scratch, bytes, s), fill<<<1, n, 0, s>>>(scratch, 4), end();
    fill<<<1, n, 0, t>>>(a, 1), launch(), cudaStreamSynchronize(s), cudaFree(scratch);
    cudaGraphLaunch(exec, s), cudaStreamSynchronize(s), cudaDeviceSynchronize();
    expect(scratch, 4);
}

CASE(an_upload_has_arrived_after_a_later_wait)
{
    int values[n] = {0, 0, 0, 0, 0, 21};
    prepare(), cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);
    cudaMemcpy(a, values, bytes, h2d);
    fill<<<1, n, 0, s>>>(b, 1), cudaStreamSynchronize(s);
    twice<<<1, n, 0, s>>>(b, a), cudaStreamSynchronize(s);
    expect(b, 42);
}

CASE(allocated_twice)
{
    int *scratch;
    prepare(), begin(), cudaMallocAsync(&scratch, bytes, s), end(), launch();
    cudaGraphLaunch(exec, s); // allocated_twice: invalid-launch
    cudaDeviceReset();
}

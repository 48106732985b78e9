// Right and wrong programs for two devices. The rules are those of NVIDIA's programming guide.
#include <cassert>
#include <thread>

#include "include/cases.h"

__constant__ int factor = 1;
__managed__ int total;

__global__ void fill(int *v, int value) { v[threadIdx.x] = value * factor; }
__global__ void add_up(const int *v) { atomicAdd_system(&total, v[threadIdx.x]); }

__global__ void copy(int *to, const int *from)
{
    to[threadIdx.x] = from[threadIdx.x]; // no_peer_access: invalid-pointer
}

__global__ void clear(int *v)
{
    v[threadIdx.x] = 0; // access_is_one_way: invalid-pointer
}

static int *on_device(int device)
{
    int *v;
    cudaSetDevice(device);
    cudaMalloc(&v, bytes);
    return v;
}

static int first_of(const int *v)
{
    int value = -1;
    cudaMemcpy(&value, v, sizeof value, d2h);
    return value;
}

static void reset_both()
{
    for (int device : {0, 1})
        cudaSetDevice(device), cudaDeviceReset();
}

static cudaError_t noticed(cudaError_t) { return cudaGetLastError(); }

CASE(each_has_its_own_variables)
{
    int *a = on_device(0), *b = on_device(1), ten = 10;
    cudaMemcpyToSymbol(factor, &ten, sizeof ten);
    fill<<<1, n>>>(b, 2), add_up<<<1, 1>>>(b);
    cudaSetDevice(0);
    fill<<<1, n>>>(a, 2), add_up<<<1, 1>>>(a);
    assert(first_of(a) == 2 && first_of(b) == 20 && total == 22);
    reset_both();
}

CASE(each_has_its_own_memory_and_errors)
{
    size_t room[2], all;
    int *b = on_device(1);
    cudaPointerAttributes where;
    cudaMemGetInfo(&room[1], &all), cudaSetDevice(0), cudaMemGetInfo(&room[0], &all);
    cudaPointerGetAttributes(&where, b);
    assert(room[0] - room[1] == bytes && where.device == 1 && where.devicePointer == nullptr);
    cudaDeviceReset();
    assert(cudaFree(b) == cudaSuccess);
    assert(noticed(cudaSetDevice(2)) == cudaErrorInvalidDevice);
}

CASE(each_thread_has_a_current_device)
{
    int device;
    cudaSetDevice(1);
    std::thread([&] { cudaGetDevice(&device); }).join();
    assert(device == 0);
    cudaGetDevice(&device);
    assert(device == 1);
}

CASE(peer_access)
{
    int *a = on_device(0), *b = on_device(1), can;
    cudaEvent_t filled;
    cudaEventCreate(&filled);
    fill<<<1, n>>>(b, 7);
    cudaEventRecord(filled);
    cudaSetDevice(0), cudaDeviceCanAccessPeer(&can, 0, 1);
    assert(can && cudaDeviceEnablePeerAccess(1, 0) == cudaSuccess);
    assert(noticed(cudaDeviceEnablePeerAccess(1, 0)) == cudaErrorPeerAccessAlreadyEnabled);
    cudaStreamWaitEvent(0, filled);
    copy<<<1, n>>>(a, b);
    assert(cudaDeviceDisablePeerAccess(1) == cudaSuccess && first_of(a) == 7);
    assert(noticed(cudaDeviceDisablePeerAccess(1)) == cudaErrorPeerAccessNotEnabled);
    reset_both();
}

CASE(a_peer_copy_is_in_order_with_both)
{
    int *a = on_device(0), *b = on_device(1);
    fill<<<1, n>>>(b, 7);
    cudaSetDevice(0), cudaMemcpyPeer(a, 0, b, 1, bytes);
    cudaSetDevice(1), fill<<<1, n>>>(b, 8);
    assert(first_of(a) == 7 && first_of(b) == 8);
    reset_both();
}

CASE(no_peer_access)
{
    int *a = on_device(0), *b = on_device(1);
    copy<<<1, n>>>(b, a);
    assert(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
    cudaSetDevice(0);
    assert(cudaDeviceSynchronize() == cudaSuccess);
}

CASE(access_is_one_way)
{
    int *b = on_device(1);
    cudaDeviceEnablePeerAccess(0, 0), cudaSetDevice(0);
    clear<<<1, n>>>(b);
    cudaDeviceSynchronize();
}

CASE(asynchronous_peer_copy)
{
    int *a = on_device(0), *b = on_device(1);
    cudaMemset(b, 0, bytes), cudaDeviceSynchronize();
    fill<<<1, n>>>(b, 7);
    cudaSetDevice(0);
    cudaMemcpyPeerAsync(a, 0, b, 1, bytes); // asynchronous_peer_copy: missing-sync
    reset_both();
}

CASE(waits_for_one_device)
{
    int *v;
    cudaMallocManaged(&v, bytes);
    fill<<<1, n>>>(v, 7);
    cudaSetDevice(1), cudaDeviceSynchronize();
    total = v[0]; // waits_for_one_device: missing-sync
    cudaFree(v);
}

CASE(stream_of_other_device)
{
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    int *b = on_device(1);
    fill<<<1, n, 0, stream>>>(b, 1); // stream_of_other_device: invalid-launch
    cudaFree(b);
}

CASE(event_of_other_device)
{
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaSetDevice(1);
    cudaEventRecord(event); // event_of_other_device: invalid-pointer
}

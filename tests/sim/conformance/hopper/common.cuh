// What the sections of hopper.cu share. Each case prints one line: its name, and a hash or a status.
#pragma once
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda.h>

enum { BUFFER_BYTES = 1 << 16 };

static int cases_to_skip;
static unsigned char host[BUFFER_BYTES], *source, *target;

static bool is_skipped() { return cases_to_skip-- > 0; }

static uint32_t noise(uint32_t seed)
{
    seed = (seed ^ seed >> 16) * 0x7feb352d + 1;
    seed = (seed ^ seed >> 15) * 0x846ca68b;
    return seed ^ seed >> 16;
}

template <class Word, class Maker> static void fill(unsigned char *buffer, Maker make)
{
    for (uint32_t i = 0; i < BUFFER_BYTES / sizeof(Word); i++)
        ((Word *)host)[i] = (Word)make(i);
    cudaMemcpy(buffer, host, BUFFER_BYTES, cudaMemcpyHostToDevice);
}

// Prints a hash of the first bytes of `target`. If $DUMP names a folder, the bytes are saved there.
static void report(size_t bytes, const char *format, ...)
{
    char name[200], path[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    cudaError_t status = cudaGetLastError();
    if (status == cudaSuccess)
        status = cudaMemcpy(host, target, bytes, cudaMemcpyDeviceToHost);
    if (status != cudaSuccess) {
        printf("%s: %s\n", name, cudaGetErrorName(status));
        exit(1);
    }
    uint32_t hash = 0;
    for (size_t i = 0; i < bytes / 4; i++)
        hash = noise(hash + ((uint32_t *)host)[i]);
    printf("%s: %08x\n", name, hash);
    if (getenv("DUMP") != nullptr) {
        snprintf(path, sizeof path, "%s/%s", getenv("DUMP"), name);
        FILE *file = fopen(path, "wb");
        fwrite(host, 1, bytes, file);
        fclose(file);
    }
}

#define PTX(...) asm volatile(__VA_ARGS__ : "memory")

__device__ inline uint32_t shared_address(const void *pointer)
{
    return (uint32_t)__cvta_generic_to_shared(pointer);
}

// Dynamic shared memory, from its first multiple of 1024.
__device__ inline unsigned char *aligned_shared()
{
    extern __shared__ uint4 dynamic[];
    return (unsigned char *)dynamic + (0 - shared_address(dynamic)) % 1024;
}

__device__ inline void copy_together(void *to, const void *from, int bytes)
{
    for (int i = threadIdx.x; i < bytes / 16; i += blockDim.x)
        ((uint4 *)to)[i] = ((const uint4 *)from)[i];
}

__device__ inline void fence_proxy() { PTX("fence.proxy.async;" ::); }

__device__ inline void cluster_sync()
{
    PTX("barrier.cluster.arrive.aligned; barrier.cluster.wait.aligned;" ::);
}

__device__ inline uint32_t in_block(uint32_t address, uint32_t rank)
{
    asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
    return address;
}

__device__ inline void barrier_init(uint32_t barrier, uint32_t count)
{
    PTX("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(count));
}

__device__ inline void barrier_expect(uint32_t barrier, uint32_t bytes)
{
    PTX("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes));
}

__device__ inline uint32_t barrier_test(uint32_t barrier, uint32_t parity)
{
    uint32_t is_over;
    PTX("{ .reg .pred p; mbarrier.test_wait.parity.acquire.cluster.shared::cta.b64 p, [%1], %2;"
        "selp.u32 %0, 1, 0, p; }"
        : "=r"(is_over)
        : "r"(barrier), "r"(parity));
    return is_over;
}

// It gives up after a time, so that a wrong count of bytes cannot hang a GPU.
__device__ inline uint32_t barrier_wait(uint32_t barrier, uint32_t parity)
{
    for (int tries = 0; tries < 100000; tries++)
        if (barrier_test(barrier, parity))
            return 1;
    return 0;
}

__device__ inline void finish_bulk_copies()
{
    PTX("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::);
}

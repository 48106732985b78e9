// The blocks of a cluster use each other's shared memory.
#include "../../../tests/races/hopper/helpers.cuh"

__global__ void pass_on(float *out, int rounds, int words)
{
    __shared__ float own[4096];
    for (int i = threadIdx.x; i < words; i += blockDim.x)
        own[i] = i;
    const float *next = in_block(own, (rank() + 1) % __clusterSizeInBlocks());
    float sum = 0;
    for (int round = 0; round < rounds; round++) {
        cluster_sync();
        for (int i = threadIdx.x; i < words; i += blockDim.x)
            sum += next[i];
    }
    cluster_sync();
    out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void count(const int *keys, int *totals, int n)
{
    __shared__ int bins[1024];
    for (int i = threadIdx.x; i < 1024; i += blockDim.x)
        bins[i] = 0;
    cluster_sync();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(in_block(bins, keys[i] / 1024 % __clusterSizeInBlocks()) + keys[i] % 1024, 1);
    cluster_sync();
    for (int i = threadIdx.x; i < 1024; i += blockDim.x)
        atomicAdd(&totals[rank() * 1024 + i], bins[i]);
}

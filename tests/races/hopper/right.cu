// Correct kernels that come close to those in wrong.cu.
#include "helpers.cuh"

#define PAIR __cluster_dims__(2, 1, 1)
#define MAP const __grid_constant__ CUtensorMap
#define T threadIdx.x

//> set cluster dim3(2, 2); rotate<<<dim3(4, 2), 40>>>(out); set cluster off
//= out[:320:40] == [1, 4, 3, 6, 5, 0, 7, 2]
__global__ void rotate(int *out)
{
    __shared__ int own[40];
    int block = blockIdx.y * gridDim.x + blockIdx.x;
    own[T] = block;
    cluster_sync();
    out[block * 40 + T] = in_block(own, (rank() + 1) % 4)[39 - T];
    relaxed_cluster_sync();
}

// The receiver's own wait keeps it running, so no barrier is needed at the end.
//> signals_receiver<<<2, 32>>>(out)
//= out[:32] == list(range(32))
__global__ void PAIR signals_receiver(int *out)
{
    __shared__ int inbox[32];
    __shared__ Barrier full;
    if (T == 0)
        init(&full, 32);
    PTX("fence.mbarrier_init.release.cluster;" ::);
    relaxed_cluster_sync();
    if (rank() == 1) {
        in_block(inbox, 0)[T] = T;
        arrive(in_block(&full, 0));
    } else {
        wait(&full, 0);
        out[T] = inbox[T];
    }
}

//> polls_remote_flag<<<2, 1>>>(out)
//= out[0] == 7
__global__ void PAIR polls_remote_flag(int *out)
{
    __shared__ int flag, value;
    flag = 0;
    cluster_sync();
    if (rank() == 0) {
        for (volatile int delay = 0; delay < 100000; delay++) {
        }
        *in_block(&value, 1) = 7;
        __threadfence();
        atomicExch(in_block(&flag, 1), 1);
    } else {
        while (atomicAdd(&flag, 0) == 0) {
        }
        __threadfence();
        *out = value;
    }
}

//> some_threads_exit<<<4, 64>>>(out)
//= out[:4] == [0, 0, 0, 0] and out[4:8] == [1, 0, 3, 2]
__global__ void PAIR some_threads_exit(int *out)
{
    if (T >= 5 + rank())
        return;
    if (T == 0)
        out[8 + blockIdx.x] = blockIdx.x;
    cluster_sync();
    if (T == 1)
        out[4 + blockIdx.x] = out[8 + (blockIdx.x ^ 1)];
}

//> one_thread_waits_for_all<<<2, 64>>>(in, out)
//= out[:64] == src[:64]
__global__ void one_thread_waits_for_all(const int *in, int *out)
{
    __shared__ alignas(16) int tile[64];
    __shared__ Barrier full;
    if (T == 0)
        init(&full, 1), expect(&full, 256), load(tile, in, 256, &full), wait(&full, 0);
    __syncthreads();
    out[blockIdx.x * 64 + T] = tile[T];
}

// The fence is the copying thread's, after the barrier. The other buffer is being written meanwhile.
//> two_buffers<<<1, 64>>>(out)
//= out[:256] == [i // 64 for i in range(256)]
__global__ void two_buffers(int *out)
{
    __shared__ alignas(16) int tiles[2][64];
    for (int round = 0; round < 4; round++) {
        tiles[round % 2][T] = round;
        if (T == 63)
            wait_for_reads();
        __syncthreads();
        if (T == 63)
            proxy_fence(), store(out + 64 * round, tiles[round % 2], 256);
    }
    wait_for_reads();
}

//> reads_result_after_wait<<<1, 1>>>(out)
//= out[8] == 1
__global__ void reads_result_after_wait(int *out)
{
    __shared__ int4 tile;
    tile = int4{1, 2, 3, 4};
    proxy_fence(), store(out, &tile, 16), wait_for_writes();
    out[8] = out[0];
}

//> blocks_add_to_one_place<<<5, 4>>>(out)
//= out[:5] == [0, 10, 20, 30, 0]
__global__ void blocks_add_to_one_place(int *out)
{
    __shared__ alignas(16) int tile[4];
    tile[T] = T;
    proxy_fence();
    __syncthreads();
    if (T == 0)
        add_bulk(out, tile, 16), add_bulk(out, tile, 16), wait_for_reads();
}

// With nothing added, the accumulators need no value. The first group is used while the second runs.
//> two_groups<<<1, 256>>>(out)
//= out[:256] == [32 + 64] * 256
__global__ void two_groups(int *out)
{
    __shared__ alignas(128) int tile[512];
    unsigned long long ones = stage_ones(tile);
    int first[4], second[4] = {};
    product_fence();
    multiply(first, ones, ones, 0), commit_products();
    multiply(second, ones, ones), multiply(second, ones, ones), commit_products();
    wait_for_products<1>();
    out[T] = first[2];
    wait_for_products();
    out[T] += second[1];
    __syncthreads();
    tile[T] = 0;
}

// One lane waits alone, while the rest of its warp goes ahead to the product.
//> lane_waits_alone<<<1, 160>>>(out)
//= out[:128] == [32] * 128
__global__ void lane_waits_alone(int *out)
{
    __shared__ alignas(128) int tile[512];
    __shared__ Barrier go;
    init_for_block(&go, 32);
    unsigned long long ones = stage_ones(tile);
    if (T >= 128)
        return arrive(&go);
    if (T == 0)
        wait(&go, 0);
    int d[4] = {};
    product_fence(), multiply(d, ones, ones), commit_products(), wait_for_products();
    out[T] = d[0];
}

//> enough_registers<<<1, 384>>>()
__global__ void enough_registers()
{
    if (T >= 256)
        PTX("setmaxnreg.dec.sync.aligned.u32 24;" ::);
    else
        PTX("setmaxnreg.inc.sync.aligned.u32 240;" ::);
    __syncthreads();
}

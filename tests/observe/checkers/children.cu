// Launches from a kernel. Each wrong kernel has a right one beside it.
#include "helpers.cuh"

__global__ void fill(int *a, int value) { a[global_index()] = value + global_index(); }
__global__ void copy(int *to, const int *from) { to[global_index()] = from[global_index()]; }

//> reads_result_in_tail<<<1, 4>>>(flags, out)
//= out[:32] == [100 * (i // 8) + i % 8 for i in range(32)]
__global__ void reads_result_in_tail(int *a, int *out)
{
    if (threadIdx.x == 0)
        copy<<<2, 16, 0, cudaStreamTailLaunch>>>(out, a);
    fill<<<2, 4, 0, cudaStreamFireAndForget>>>(a + 8 * threadIdx.x, 100 * threadIdx.x);
}

//> reads_result_at_once<<<1, 1>>>(fresh, out)
__global__ void sets_one(int *a)
{
    *a = 1; // finds race global "a parent cannot wait for it"
}
__global__ void reads_result_at_once(int *a, int *out)
{
    sets_one<<<1, 1>>>(a);
    __syncthreads();
    *out = *a;
}

//> barrier_before_launch<<<2, 64>>>(flags, out)
//= out[:128] == list(range(128))
__global__ void barrier_before_launch(int *a, int *out)
{
    a[global_index()] = global_index();
    __syncthreads();
    if (threadIdx.x == 5)
        copy<<<1, 64>>>(out + 64 * blockIdx.x, a + 64 * blockIdx.x);
}

//> no_barrier_before_launch<<<1, 64>>>(flags, out)
__global__ void reads_block(int *out, const int *a)
{
    out[threadIdx.x] = a[threadIdx.x]; // finds race global "Call __syncthreads() between"
}
__global__ void no_barrier_before_launch(int *a, int *out)
{
    a[threadIdx.x] = 1;
    if (threadIdx.x == 0)
        reads_block<<<1, 64>>>(out, a);
}

//> last_block_launches<<<4, 32>>>(flags, out)
//= out[:128] == list(range(128))
__global__ void last_block_launches(int *a, int *out)
{
    a[global_index()] = global_index();
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0 && atomicAdd(a + 1000, 1) == gridDim.x - 1)
        copy<<<1, 128>>>(out, a);
}

//> first_block_launches<<<4, 32>>>(flags, out)
__global__ void reads_grid(int *out, const int *a)
{
    out[threadIdx.x] = a[threadIdx.x]; // finds race global "another block of the parent"
}
__global__ void first_block_launches(int *a, int *out)
{
    a[global_index()] = 1;
    __syncthreads();
    if (global_index() == 0)
        reads_grid<<<1, 128>>>(out, a);
}

// A grid is complete only when its own children are.
//> one_stream<<<1, 1>>>(flags, out)
//= out[:8] == list(range(7, 15))
__global__ void delegates(int *a) { fill<<<1, 8, 0, cudaStreamFireAndForget>>>(a, 7); }
__global__ void one_stream(int *a, int *out)
{
    delegates<<<1, 1>>>(a);
    copy<<<1, 8>>>(out, a);
}

//> two_streams_and_an_event<<<1, 1>>>(flags, out)
//= out[:8] == list(range(7, 15))
__global__ void two_streams_and_an_event(int *a, int *out)
{
    cudaStream_t first, second;
    cudaEvent_t filled;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&filled, cudaEventDisableTiming);
    fill<<<1, 8, 0, first>>>(a, 7);
    cudaEventRecord(filled, first);
    cudaStreamWaitEvent(second, filled, 0);
    copy<<<1, 8, 0, second>>>(out, a);
    cudaStreamDestroy(first);
}

//> event_too_early<<<1, 1>>>(flags, out)
__global__ void reads_other_stream(int *out, const int *a)
{
    *out = *a; // finds race global "another grid, of fill, wrote it"
}
__global__ void event_too_early(int *a, int *out)
{
    cudaStream_t first;
    cudaEvent_t filled;
    cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking);
    cudaEventCreateWithFlags(&filled, cudaEventDisableTiming);
    cudaEventRecord(filled, first);
    fill<<<1, 8, 0, first>>>(a, 7);
    cudaStreamWaitEvent(0, filled, 0);
    reads_other_stream<<<1, 1>>>(out, a);
}

//> atomics_from_all_blocks<<<3, 2>>>(out)
//= out[0] == 24
__global__ void counts(int *total) { atomicAdd(total, 1); }
__global__ void atomics_from_all_blocks(int *total) { counts<<<1, 4>>>(total); }

//> each_block_has_a_stream<<<2, 2>>>(out)
__global__ void increments(int *total)
{
    *total += 1; // finds race global "each block has its own default stream"
}
__global__ void each_block_has_a_stream(int *total) { increments<<<1, 1>>>(total); }

//> halves<<<1, 32>>>(in, 64)
//> copy<<<1, 1>>>(out, in)
//= out[0] == 2016
__global__ void halves(int *a, int n)
{
    a[threadIdx.x] += a[threadIdx.x + n / 2];
    __syncthreads();
    if (threadIdx.x == 0 && n > 2)
        halves<<<1, n / 4>>>(a, n / 2);
}

//> passes_shared<<<1, 1>>>(out)
__global__ void passes_shared(int *out)
{
    __shared__ int tile[4];
    fill<<<1, 4>>>(tile, 1); // finds invalid-pointer shared "with `a` pointing to tile"
}

//> passes_local<<<1, 1>>>(out)
__global__ void passes_local(int *out)
{
    int own[4] = {};
    copy<<<1, 4>>>(out, own); // finds invalid-pointer local "with `from` pointing to own"
}

//> passes_heap<<<1, 1>>>(out)
//= out[:4] == [3, 4, 5, 6]
__global__ void frees(int *p) { cudaFree(p); }
__global__ void passes_heap(int *out)
{
    int *p;
    cudaMalloc(&p, 4 * sizeof(int));
    fill<<<1, 4>>>(p, 3);
    cudaMemcpyAsync(out, p, 4 * sizeof(int), cudaMemcpyDeviceToDevice, 0);
    frees<<<1, 1, 0, cudaStreamTailLaunch>>>(p);
}

//> memset_too_long<<<1, 1>>>(out)
__global__ void memset_too_long(int *out)
{
    cudaMemsetAsync(out + 4095, 1, 8, 0); // finds out-of-bounds global
}

//> child_overruns<<<1, 3>>>(out)
__global__ void overruns(int *a)
{
    a[4094 + threadIdx.x] = 0; // finds out-of-bounds global "3 threads in all"
}
__global__ void child_overruns(int *out) { overruns<<<1, 3>>>(out); }

//> too_many_threads<<<1, 1>>>(out)
//= out[:2] == [9, 0]
__global__ void too_many_threads(int *out)
{
    fill<<<1, 2048>>>(out, 1); // finds invalid-launch "the block has 2048 threads"
    out[0] = cudaGetLastError();
    out[1] = cudaGetLastError();
}

//> gives_stream<<<1, 1>>>(out)
__global__ void takes_stream(int *out, cudaStream_t stream)
{
    fill<<<1, 1, 0, stream>>>(out, 1); // finds invalid-pointer "did not create"
}
__global__ void gives_stream(int *out)
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    takes_stream<<<1, 1>>>(out, stream);
}

//> profile counted<<<1, 3>>>(out)
//= counters["child_launches"] == 3 and counters["global_store_requests"] >= 6
static __global__ void counted(int *out) { fill<<<2, 32>>>(out + 64 * threadIdx.x, 0); }

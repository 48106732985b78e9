// Mistakes with clusters, bulk copies and wgmma. tests/observe/checkers/judge explains the notes.
#include "helpers.cuh"

#define PAIR __cluster_dims__(2, 1, 1)
#define MAP const __grid_constant__ CUtensorMap
#define T threadIdx.x

//> reads_before_start<<<4, 32>>>(out)
__global__ void PAIR reads_before_start(int *out)
{
    __shared__ int inbox[32];
    in_block(inbox, rank() ^ 1)[T] = T; // finds race shared "may not have started"
    cluster_sync();
    out[blockIdx.x * 32 + T] = inbox[T];
}

//> reads_after_exit<<<4, 32>>>(out)
__global__ void PAIR reads_after_exit(int *out)
{
    __shared__ int own[32];
    own[T] = T;
    cluster_sync();
    out[blockIdx.x * 32 + T] = in_block(own, rank() ^ 1)[T]; // finds race shared "may have exited"
}

// Here the owner is still running, but nothing makes it wait.
//> owner_does_not_wait<<<2, 32>>>(out)
__global__ void PAIR owner_does_not_wait(int *out)
{
    __shared__ int own[32];
    own[T] = T;
    cluster_sync();
    if (rank() == 1)
        out[T] = in_block(own, 0)[T]; // finds race shared "may have exited"
}

//> block_barrier_for_cluster<<<2, 64>>>(out)
__global__ void PAIR block_barrier_for_cluster(int *out)
{
    __shared__ int own[64];
    cluster_sync();
    own[T] = T;
    __syncthreads();
    out[blockIdx.x * 64 + T] = in_block(own, rank() ^ 1)[T]; // finds race shared "cluster.sync() between"
    cluster_sync();
}

//> relaxed_barrier_for_data<<<2, 32>>>(out)
__global__ void PAIR relaxed_barrier_for_data(int *out)
{
    __shared__ int own[32];
    own[T] = T;
    relaxed_cluster_sync();
    out[blockIdx.x * 32 + T] = in_block(own, rank() ^ 1)[T]; // finds race shared
    cluster_sync();
}

//> writes_between_arrive_and_wait<<<2, 32>>>(out)
__global__ void PAIR writes_between_arrive_and_wait(int *out)
{
    __shared__ int own[32];
    cluster_arrive();
    own[T] = T;
    cluster_wait();
    out[blockIdx.x * 32 + T] = in_block(own, rank() ^ 1)[T]; // finds race shared
    cluster_sync();
}

//> block_atomic_in_cluster<<<2, 32>>>()
__global__ void PAIR block_atomic_in_cluster()
{
    __shared__ int count;
    if (T == 0)
        count = 0;
    cluster_sync();
    atomicAdd_block(in_block(&count, 0), 1); // finds race shared "_block"
    cluster_sync();
}

//> cluster_atomic_in_grid<<<4, 1>>>(out)
__global__ void PAIR cluster_atomic_in_grid(int *out)
{
    PTX("red.relaxed.cluster.add.s32 [%0], 1;" ::"l"(out)); // finds race global "scope of a cluster"
}

//> reads_unwritten_remote<<<2, 32>>>(out)
__global__ void PAIR reads_unwritten_remote(int *out)
{
    __shared__ int own[32];
    if (rank() == 0)
        own[T] = T;
    cluster_sync();
    if (rank() == 0)
        out[T] = in_block(own, 1)[T]; // finds uninitialized-read shared
    cluster_sync();
}

//> overruns_remote<<<2, 32>>>()
__global__ void PAIR overruns_remote()
{
    __shared__ int own[32];
    cluster_sync();
    in_block(own, rank() ^ 1)[T + 1] = 0; // finds out-of-bounds shared "own[32]"
    cluster_sync();
}

//> block_index_as_rank<<<4, 32>>>()
__global__ void PAIR block_index_as_rank()
{
    __shared__ int own[32];
    cluster_sync();
    in_block(own, blockIdx.x)[T] = 0; // finds invalid-pointer "its cluster has 2 blocks"
    cluster_sync();
}

//> two_kinds_of_barrier<<<2, 64>>>()
__global__ void PAIR two_kinds_of_barrier()
{
    if (T < 32)
        cluster_sync(); // finds hang "some threads of its cluster never arrive"
    __syncthreads();
}

//> endless_beside_barrier<<<2, 32>>>(flags)
__global__ void PAIR endless_beside_barrier(volatile int *flags)
{
    while (rank() == 1 && *flags == 0) { // finds hang "repeats this loop"
    }
    cluster_sync();
}

//> waits_on_remote_barrier<<<2, 1>>>()
__global__ void PAIR waits_on_remote_barrier()
{
    __shared__ Barrier done;
    init(&done, 1);
    cluster_sync();
    wait(in_block(&done, rank() ^ 1), 0); // finds invalid-pointer "only its own"
    cluster_sync();
}

// Thread 0 waits, and runs first. That does not help the others.
//> only_one_thread_waits<<<1, 64>>>(in, out)
__global__ void only_one_thread_waits(const int *in, int *out)
{
    __shared__ int4 tile[16];
    __shared__ Barrier full;
    init_for_block(&full, 1);
    if (T == 0)
        expect(&full, 256), load(tile, in, 256, &full);
    __syncthreads();
    if (T == 0)
        wait(&full, 0);
    out[T] = ((int *)tile)[T]; // finds race shared "may still be filling it"
}

//> waits_on_other_stage<<<1, 32>>>(in, out)
__global__ void waits_on_other_stage(const int *in, int *out)
{
    __shared__ alignas(16) int tiles[2][32];
    __shared__ Barrier full[2];
    for (int stage = 0; stage < 2; stage++) {
        init_for_block(&full[stage], 1);
        if (T == 0)
            expect(&full[stage], 128), load(tiles[stage], in, 128, &full[stage]);
    }
    wait(&full[0], 0);
    out[T] = tiles[1][T]; // finds race shared "may still be filling it"
    wait(&full[1], 0);
}

//> refills_too_early<<<1, 64>>>(in, out)
__global__ void refills_too_early(const int *in, int *out)
{
    __shared__ alignas(16) int tile[64];
    __shared__ Barrier full;
    init_for_block(&full, 1);
    for (int round = 0; round < 2; round++) {
        if (T == 32)
            expect(&full, 256), load(tile, in, 256, &full); // finds race shared
        wait(&full, round);
        out[T] += tile[T];
        if (T < 32)
            break;
    }
}

//> counts_elements<<<1, 32>>>(in)
__global__ void counts_elements(const int *in)
{
    __shared__ int4 tile[8];
    __shared__ Barrier full;
    init_for_block(&full, 1);
    if (T == 0)
        expect(&full, 32), load(tile, in, 128, &full);
    wait(&full, 0); // finds hang "delivered 96 more bytes"
}

//> expects_in_every_thread<<<1, 2>>>(in)
__global__ void expects_in_every_thread(const int *in)
{
    __shared__ int4 tile[8];
    __shared__ Barrier full;
    init_for_block(&full, 2);
    expect(&full, 128);
    if (T == 0)
        load(tile, in, 128, &full);
    wait(&full, 0); // finds hang "expects 128 more bytes"
}

//> counts_waiting_threads<<<1, 32>>>()
__global__ void counts_waiting_threads()
{
    __shared__ Barrier full;
    init_for_block(&full, 32);
    if (T == 0)
        arrive(&full);
    wait(&full, 0); // finds hang "31 of its 32 arrivals"
}

//> keeps_parity<<<1, 1>>>()
__global__ void keeps_parity()
{
    __shared__ Barrier full;
    init(&full, 1);
    for (int round = 0; round < 2; round++) {
        arrive(&full);
        wait(&full, 0); // finds hang "parity"
    }
}

//> stores_without_proxy_fence<<<1, 64>>>(out)
__global__ void stores_without_proxy_fence(int *out)
{
    __shared__ alignas(16) int tile[64];
    tile[T] = T;
    __syncthreads();
    if (T == 0)
        store(out, tile, 256), wait_for_reads(); // finds race shared "no proxy fence"
}

//> fences_before_writing<<<1, 64>>>(out)
__global__ void fences_before_writing(int *out)
{
    __shared__ alignas(16) int tile[64];
    proxy_fence();
    tile[T] = T;
    __syncthreads();
    if (T == 0)
        store(out, tile, 256), wait_for_reads(); // finds race shared "no proxy fence"
}

//> stores_without_barrier<<<1, 64>>>(out)
__global__ void stores_without_barrier(int *out)
{
    __shared__ alignas(16) int tile[64];
    tile[T] = T;
    proxy_fence();
    if (T == 63)
        store(out, tile, 256), wait_for_reads(); // finds race shared "__syncthreads"
}

//> overwrites_source<<<1, 32>>>(out)
__global__ void overwrites_source(int *out)
{
    __shared__ alignas(16) int tile[32];
    for (int round = 0; round < 2; round++) {
        tile[T] = round; // finds race shared "may still be reading it"
        proxy_fence();
        __syncthreads();
        if (T == 0)
            store(out + 32 * round, tile, 128), wait_for_reads<1>();
        __syncthreads();
    }
    wait_for_reads();
}

//> reads_result_too_early<<<1, 1>>>(out)
__global__ void reads_result_too_early(int *out)
{
    __shared__ int4 tile;
    tile = int4{1, 2, 3, 4};
    proxy_fence();
    store(out, &tile, 16);
    wait_for_reads();
    out[8] = out[0]; // finds race global "With .read"
}

//> blocks_store_to_one_place<<<2, 1>>>(out)
__global__ void blocks_store_to_one_place(int *out)
{
    __shared__ int4 tile;
    tile = int4{1, 2, 3, 4};
    proxy_fence();
    store(out, &tile, 16); // finds race global
    wait_for_writes();
}

//> bad_copy<<<1, 1>>>(in, 16, 0, 144)
//> bad_copy<<<1, 1>>>(in, 0, 2, 64)
//> bad_copy<<<1, 1>>>(in, 0, 0, 24)
__global__ void bad_copy(const int *in, int to, int from, int bytes)
{
    __shared__ alignas(16) char tile[128];
    __shared__ Barrier full;
    init(&full, 1);
    expect(&full, bytes);
    if (bytes > 128)
        load(tile + to, in + from, bytes, &full); // finds out-of-bounds shared "144 bytes from byte 16"
    else if (from != 0)
        load(tile + to, in + from, bytes, &full); // finds misaligned global "from byte 8"
    else
        load(tile + to, in + from, bytes, &full); // finds misaligned "24 bytes"
    wait(&full, 0);
}

//> int m[8][32] = i
//> bad_box<<<1, 1>>>(tensor_map(m, {2, 16}), 0)
//> bad_box<<<1, 1>>>(tensor_map(m, {2, 16}), 1)
//> bad_box<<<1, 1>>>(tensor_map(m, {8, 32}), 2)
//> bad_box<<<1, 1>>>(tensor_map(in, {32}), 3)
//> bad_box<<<1, 1>>>(tensor_map(m, {2, 16}), 4)
//> bad_box<<<1, 1>>>(tensor_map(m, {2, 16}), 5)
//> bad_box<<<1, 1>>>(tensor_map(m, {2, 16}), 6)
__global__ void bad_box(MAP map, int which)
{
    __shared__ alignas(128) int tile[64];
    __shared__ Barrier full;
    CUtensorMap copy = map;
    init(&full, 1);
    if (which == 0)
        load_box(tile + 4, &map, 0, 0, &full); // finds misaligned shared "multiple of 128"
    if (which == 1)
        load_box(tile, &map, 2, 0, &full); // finds misaligned "which is byte 8"
    if (which == 2)
        load_box(tile, &map, 0, 0, &full); // finds out-of-bounds shared "1024 bytes"
    if (which == 3)
        load_box(tile, &map, 0, 0, &full); // finds invalid-pointer "the tensor map is 1D"
    if (which == 4)
        load_box(tile, &copy, 0, 0, &full); // finds invalid-pointer "__grid_constant__"
    if (which == 5)
        store_box(&map, 0, -1, tile); // finds out-of-bounds "a store may not"
    if (which == 6)
        multicast_box(tile, &map, 0, 0, &full, 2); // finds invalid-pointer "its cluster has 1 block"
}

//> sends_with_own_barrier<<<2, 1>>>()
__global__ void PAIR sends_with_own_barrier()
{
    __shared__ int4 outbox, inbox;
    __shared__ Barrier full;
    cluster_sync();
    send(in_block(&inbox, rank() ^ 1), &outbox, 16, &full); // finds invalid-pointer "different blocks"
    cluster_sync();
}

//> uses_product_early<<<1, 128>>>(out, 0)
//> uses_product_early<<<1, 128>>>(out, 1)
//> uses_product_early<<<1, 128>>>(out, 2)
__global__ void uses_product_early(int *out, int which)
{
    __shared__ alignas(128) int tile[512];
    unsigned long long ones = stage_ones(tile);
    int d[4] = {};
    product_fence();
    multiply(d, ones, ones);
    if (which == 0) {
        wait_for_products();
        out[T] = d[0]; // finds race "may still be writing it"
    }
    commit_products();
    wait_for_products<1>();
    if (which == 1)
        out[T] = 2 * d[3]; // finds race "reads an accumulator"
    if (which == 2)
        d[1] = 0; // finds race "writes an accumulator"
    wait_for_products();
}

//> lacks_product_fence<<<1, 128>>>(out, 0)
//> lacks_product_fence<<<1, 128>>>(out, 1)
__global__ void lacks_product_fence(int *out, int which)
{
    __shared__ alignas(128) int tile[512];
    unsigned long long ones = stage_ones(tile);
    int d[4] = {};
    if (which == 1)
        product_fence();
    multiply(d, ones, ones); // finds race "no wgmma.fence"
    commit_products(), wait_for_products();
    d[0] *= 3;
    if (which == 0)
        product_fence();
    multiply(d, ones, ones); // finds race "no wgmma.fence"
    commit_products(), wait_for_products();
    out[T] = d[0];
}

//> replaces_operand<<<1, 128>>>()
__global__ void replaces_operand()
{
    __shared__ alignas(128) int tile[512];
    unsigned long long ones = stage_ones(tile);
    int d[4] = {};
    product_fence(), multiply(d, ones, ones), commit_products();
    __syncthreads();
    tile[T] = 0; // finds race shared "while the wgmma"
    wait_for_products();
}

//> product_without_proxy_fence<<<1, 128>>>()
__global__ void product_without_proxy_fence()
{
    __shared__ alignas(128) int tile[512];
    unsigned long long ones = stage_ones(tile);
    tile[T] = 0;
    __syncthreads();
    int d[4] = {};
    product_fence(), multiply(d, ones, ones); // finds race shared "the wgmma that thread 0 started reads"
    commit_products(), wait_for_products();
}

//> part_of_warpgroup<<<1, 64>>>(64)
//> part_of_warpgroup<<<1, 128>>>(32)
__global__ void part_of_warpgroup(int threads)
{
    __shared__ alignas(128) int tile[512];
    unsigned long long ones = stage_ones(tile);
    int d[4] = {};
    if (T < threads) {
        product_fence(), multiply(d, ones, ones); // finds warp-mask "without warp 2"
        commit_products(), wait_for_products(); // finds warp-mask "without warp 1"
    }
    __syncthreads();
}

//> bad_descriptor<<<1, 128>>>(0)
//> bad_descriptor<<<1, 128>>>(1)
__global__ void bad_descriptor(int which)
{
    __shared__ alignas(128) int tile[512];
    unsigned long long ones = stage_ones(tile);
    int d[4] = {};
    product_fence();
    if (which == 0)
        multiply(d, describe(tile, 128, 512), ones); // finds out-of-bounds shared "stride byte offset of 512"
    else
        multiply(d, ones, ones + (at(tile) & 0x3fff)); // finds invalid-pointer "no variable"
    commit_products(), wait_for_products();
}

//> adds_to_unset<<<1, 128>>>(out)
__global__ void adds_to_unset(int *out)
{
    __shared__ alignas(128) int tile[512];
    unsigned long long ones = stage_ones(tile);
    int d[4];
    product_fence(), multiply(d, ones, ones); // finds uninitialized-read
    commit_products(), wait_for_products();
    out[T] = d[0];
}

//> too_many_registers<<<1, 384>>>()
__global__ void too_many_registers()
{
    if (T < 128)
        PTX("setmaxnreg.dec.sync.aligned.u32 40;" ::);
    else
        PTX("setmaxnreg.inc.sync.aligned.u32 240;" ::); // finds hang "waits for 240 registers"
    __syncthreads();
}

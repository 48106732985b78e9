// grid.sync(). The prompt launches these kernels cooperatively.
#include <cooperative_groups.h>

#include "helpers.cuh"

namespace cg = cooperative_groups;

//> smooth<<<16, 64>>>(in, out, flags, 3)
//= out[:1024] == [sum((i + d) % 1024 % 97 * w for d, w in enumerate([1, 6, 15, 20, 15, 6, 1])) for i in range(1024)]
__global__ void smooth(const int *in, int *a, int *b, int rounds)
{
    cg::grid_group grid = cg::this_grid();
    int i = grid.thread_rank(), next = (i + 1) % grid.size();
    a[i] = in[i];
    for (int round = 0; round < rounds; round++) {
        grid.sync();
        b[i] = a[i] + a[next];
        cg::sync(grid);
        a[i] = b[i] + b[next];
    }
}

//> second_barrier_missing<<<4, 32>>>(out, flags)
__global__ void second_barrier_missing(int *a, int *b)
{
    int i = global_index();
    for (int round = 0; round < 2; round++) {
        a[i] = round + i + 1; // finds race global "Put a grid.sync() between"
        cg::this_grid().sync();
        b[i] += a[127 - i];
    }
}

// Readers from before a barrier must not hide one from after it.
//> old_readers<<<4, 32>>>(out, flags)
__global__ void old_readers(int *a, int *b)
{
    int i = global_index();
    b[i] = a[0];
    cg::this_grid().sync();
    if (i == 40)
        b[i] += a[0];
    if (i == 70)
        a[0] = 5; // finds race global
}

//> all_divide_by_the_sum<<<dim3(3, 2), dim3(8, 6)>>>(flags, out)
//= out[:288] == [288] * 288
__global__ void all_divide_by_the_sum(int *sum, int *out)
{
    __shared__ int kept[48];
    cg::grid_group grid = cg::this_grid();
    int t = cg::this_thread_block().thread_rank();
    kept[t] = 1;
    atomicAdd(sum, 1);
    grid.sync();
    out[grid.thread_rank()] = *sum / kept[47 - t];
}

//> split_barrier<<<4, 64>>>(flags, out)
//= out[:256] == [255 - i for i in range(256)]
__global__ void split_barrier(int *a, int *out)
{
    cg::grid_group grid = cg::this_grid();
    int i = global_index();
    a[i] = i;
    auto token = grid.barrier_arrive();
    out[i] = 0;
    grid.barrier_wait(static_cast<decltype(token) &&>(token));
    out[i] += a[255 - i];
}

//> write_after_arriving<<<4, 64>>>(flags, out)
__global__ void write_after_arriving(int *a, int *out)
{
    cg::grid_group grid = cg::this_grid();
    auto token = grid.barrier_arrive();
    a[global_index()] = 1;
    grid.barrier_wait(static_cast<decltype(token) &&>(token));
    out[global_index()] = a[255 - global_index()]; // finds race global
}

// Only the first thread of a block arrives for it, so the others may leave.
//> some_threads_return<<<2, 64>>>(out, 100)
//= out[:101] == [1] * 100 + [0]
__global__ void some_threads_return(int *out, int n)
{
    if (global_index() >= n)
        return;
    cg::this_grid().sync();
    out[global_index()] = 1;
}

//> a_block_returns<<<3, 64>>>(out, 100)
__global__ void a_block_returns(int *out, int n)
{
    if (global_index() >= n)
        return;
    cg::this_grid().sync(); // finds hang "thread 0 of block 2 ended after 0 calls"
    out[global_index()] = 1;
}

//> blocks_count_differently<<<4, 32>>>()
__global__ void blocks_count_differently()
{
    for (int round = 0; round < 5 - blockIdx.x / 3; round++)
        cg::this_grid().sync(); // finds hang "block 3 ended after 4 calls"
}

// this_grid() alone needs no cooperative launch, so this grid is not too large.
//> only_ranks<<<5000, 1>>>(out)
//= out[0] == 5000
__global__ void only_ranks(int *out)
{
    atomicMax(out, cg::this_grid().thread_rank() + 1);
}

//> profile counted<<<3, 64>>>()
//= counters["grid_barriers"] == 6 and counters["global_atomic_requests"] == 0
__global__ void counted()
{
    cg::this_grid().sync();
    cg::this_grid().sync();
}

//> set budget 1000000
//> never_converges<<<4, 1>>>(out)
__global__ void never_converges(int *out)
{
    while (*out == 0)
        cg::this_grid().sync(); // finds hang "calls of grid.sync(), when its grid had run"
}

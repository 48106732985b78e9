// Launches that are repeated, and small launches on a large allocation. Each case checks its own
// values, and prints how many of its launches must really run.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "include/cases.h"

__constant__ int factor = 1;

__global__ void scale(int *out, const int *in)
{
    out[threadIdx.x] = in[threadIdx.x] * factor; // input_is_no_longer_written: uninitialized-read
}

__global__ void set_even(int *out) { out[2 * threadIdx.x] = 7; }
__global__ void increment(int *v) { v[threadIdx.x]++; }
__global__ void add_up(int *total, const int *in) { atomicAdd(total, in[threadIdx.x]); }
__global__ void greet(const int *v) { printf("hello %d\n", *v); }
__global__ void follow(int *out, int *const *table) { *out = *table[4000]; }
__global__ void allocate(int **p) { *p = (int *)malloc(4), **p = 0; }
__global__ void step_heap(int *const *p) { ++**p; }
__global__ void read_heap(int *out, int *const *p) { *out = **p; }

__global__ void store_address(int **where) { *where = (int *)where; }

__global__ void read_both(int *out, const int *a, const int *b)
{
    *out = *a + *b; // a_stale_pointer_is_still_found: use-after-free
}

__global__ void count_calls(int *out)
{
    static int calls;
    *out = ++calls;
}

__global__ void spill(int *v)
{
    v[threadIdx.x + 1] = 1; // a_mistake_is_still_found: out-of-bounds
}

// Its second attempt must start from the old values, after the first has met a narrow store.
__global__ void increment_and_mark(int *v)
{
    v[threadIdx.x]++;
    ((char *)(v + 32))[threadIdx.x] = 1;
}

// It runs again from the optimised build, which must leave no trace.
__global__ void increment_vectors(int4 *v)
{
    int4 own = v[threadIdx.x];
    v[threadIdx.x] = {own.x + 1, own.y, own.z, own.w};
}

static int *filled(int value, size_t count = n)
{
    int *v;
    std::vector<int> values(count, value);
    cudaMalloc(&v, count * sizeof(int));
    cudaMemcpy(v, values.data(), count * sizeof(int), h2d);
    return v;
}

static int at(const int *element)
{
    int value = -1;
    cudaMemcpy(&value, element, sizeof value, d2h);
    return value;
}

static void put(int *element, int value) { cudaMemcpy(element, &value, sizeof value, h2d); }
static void runs(int count) { cudaDeviceReset(), printf("runs %d\n", count); }

#define REPEAT for (int i = 1; i <= 10; i++)

CASE(nothing_changes)
{
    int *in = filled(3), *out = filled(0);
    REPEAT scale<<<1, n>>>(out, in), assert(at(out + 5) == 3);
    runs(1);
}

CASE(input_changes)
{
    int *in = filled(3), *out = filled(0);
    REPEAT put(in + 63, i), scale<<<1, n>>>(out, in), assert(at(out + 63) == i);
    runs(10);
}

CASE(constant_changes)
{
    int *in = filled(3), *out = filled(0);
    REPEAT {
        cudaMemcpyToSymbol(factor, &i, sizeof i);
        scale<<<1, n>>>(out, in), assert(at(out) == 3 * i);
    }
    runs(10);
}

CASE(another_kernel_changes_the_input)
{
    int *in = filled(0), *out = filled(0);
    REPEAT increment<<<1, n>>>(in), scale<<<1, n>>>(out, in), assert(at(out) == i);
    runs(20);
}

CASE(input_is_uploaded_again)
{
    int *v = filled(0);
    REPEAT put(v, 4), increment<<<1, 1>>>(v), assert(at(v) == 5);
    runs(2);
}

CASE(output_is_overwritten)
{
    int *out = filled(0);
    REPEAT {
        cudaMemset(out, i, bytes), set_even<<<1, n / 2>>>(out);
        assert(at(out + 2) == 7 && at(out + 3) == i * 0x01010101);
    }
    runs(2);
}

CASE(atomics_accumulate)
{
    int *in = filled(1), *total = filled(0);
    REPEAT add_up<<<1, n>>>(total, in), assert(at(total) == i * n);
    runs(10);
}

CASE(total_is_cleared)
{
    int *in = filled(1), *total = filled(9);
    REPEAT cudaMemset(total, 0, 4), add_up<<<1, n>>>(total, in), assert(at(total) == n);
    runs(2);
}

CASE(total_is_allocated_again)
{
    int *in = filled(1);
    REPEAT {
        int *total = filled(i < 9 ? 0 : i);
        add_up<<<1, n>>>(total, in), assert(at(total) == n + (i < 9 ? 0 : i));
        cudaFree(total);
    }
    runs(4);
}

CASE(all_is_allocated_again)
{
    REPEAT {
        int *in = filled(3), *out = filled(0);
        scale<<<1, n>>>(out, in), assert(at(out + 5) == 3);
        cudaFree(out), cudaFree(in);
    }
    runs(2);
}

CASE(the_kernel_sees_the_new_address)
{
    REPEAT {
        int *v = filled(0), *found;
        store_address<<<1, 1>>>((int **)v), cudaMemcpy(&found, v, sizeof found, d2h);
        assert(found == v);
        cudaFree(v);
    }
    runs(10);
}

CASE(a_stale_pointer_is_still_found)
{
    int *out = filled(0), *last = nullptr;
    REPEAT {
        int *v = filled(1);
        read_both<<<1, 1>>>(out, v, i < 10 ? v : last);
        cudaFree(last = v);
    }
    runs(3);
}

CASE(host_writes_managed_memory_unseen)
{
    int *in, *out;
    cudaMallocManaged(&in, bytes), cudaMallocManaged(&out, bytes);
    REPEAT {
        sscanf(i < 8 ? "1" : "2", "%d", in), out[0] = -i;
        scale<<<1, 1>>>(out, in), cudaDeviceSynchronize();
        assert(out[0] == (i < 8 ? 1 : 2));
    }
    runs(3);
}

CASE(output_is_printed_each_time)
{
    int *v = filled(4);
    REPEAT greet<<<1, 1>>>(v);
    runs(1);
}

CASE(hidden_memory_changes)
{
    int *out = filled(0), **p;
    cudaMalloc(&p, sizeof *p), allocate<<<1, 1>>>(p);
    REPEAT step_heap<<<1, 1>>>(p), read_heap<<<1, 1>>>(out, p), assert(at(out) == i);
    REPEAT count_calls<<<1, 1>>>(out), assert(at(out) == i);
    runs(31);
}

CASE(memory_behind_a_large_table_changes)
{
    int *out = filled(0), *row = filled(0), **table;
    cudaMalloc(&table, 5000 * sizeof row);
    cudaMemcpy(table + 4000, &row, sizeof row, h2d);
    REPEAT put(row, i), follow<<<1, 1>>>(out, table), assert(at(out) == i);
    runs(10);
}

CASE(input_is_no_longer_written)
{
    int *in = filled(0), *out = filled(0), *unwritten;
    cudaMalloc(&unwritten, bytes);
    REPEAT put(in, 0), scale<<<1, n>>>(out, in);
    cudaMemcpy(in, unwritten, bytes, cudaMemcpyDeviceToDevice);
    scale<<<1, n>>>(out, in);
    runs(3);
}

CASE(a_mistake_is_still_found)
{
    int *v = filled(1);
    REPEAT spill<<<1, n>>>(v);
    runs(1);
}

CASE(a_skipped_launch_still_needs_order)
{
    int *in = filled(3), *out = filled(0), *other = filled(0);
    cudaStream_t a, b;
    cudaStreamCreate(&a), cudaStreamCreate(&b);
    REPEAT {
        scale<<<1, n, 0, a>>>(out, in);
        increment<<<1, n, 0, b>>>(i < 10 ? other : out); // a_skipped_launch_still_needs_order: missing-sync
        cudaDeviceSynchronize();
    }
    runs(11);
}

CASE(small_launches_on_a_large_allocation)
{
    int *v = filled(5, 1 << 20);
    for (int *part : {v, v + 1000, v + (1 << 20) - 128}) {
        increment_and_mark<<<1, 32>>>(part);
        assert(at(part + 31) == 6 && at(part + 32) == 0x01010101 && at(part + 40) == 5);
        increment_vectors<<<1, 32>>>((int4 *)part);
        assert(at(part) == 7 && at(part + 124) == 6);
    }
    runs(6);
}

CASE(streams_on_a_large_allocation)
{
    int *v = filled(5, 1 << 20), *a = filled(1), *b = filled(2);
    cudaStream_t s, t;
    cudaStreamCreate(&s), cudaStreamCreate(&t);
    scale<<<1, n, 0, s>>>(v + 500000, a);
    scale<<<1, n, 0, t>>>(v + 500000, a);
    cudaDeviceSynchronize();
    scale<<<1, n, 0, s>>>(v + 900000, a);
    scale<<<1, n, 0, t>>>(v + 900000, b); // streams_on_a_large_allocation: missing-sync
    runs(3);
}

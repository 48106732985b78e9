// Its PTX seeds the fuzzer: debug information of many types, recursion, a table of jumps, printf.
struct Cell {
    float value[2];
    enum Kind { EMPTY, FULL } kind;
    union { int whole; bool flag; };
    Cell *next;
};

__constant__ Cell first = {{1, 2}, Cell::FULL};
__device__ int counts[2][3] = {{1, 2, 3}};

namespace maths {
__device__ int depth(const Cell *cell) { return cell ? 1 + depth(cell->next) : 0; }
}

template <class T> __global__ void kernel(T *out, Cell cell, int n)
{
    __shared__ T tile[32];
    int i = threadIdx.x;
    switch (i % 4) {
    case 0: tile[i] = first.value[i & 1]; break;
    case 1: tile[i] = maths::depth(&cell); break;
    default: printf("%d\n", counts[1][i % 3]);
    }
    __syncthreads();
    for (int k = i; k < n; k += 32)
        out[k] = tile[k % 32];
}

template __global__ void kernel<float>(float *, Cell, int);

__device__ inline int read_at(const int *values, int index)
{
    return values[index];
}

__device__ __forceinline__ int read_inlined(const int *values, int index)
{
    return index != 0 ? read_at(values, index) + values[index + 1] : 0;
}

__device__ __forceinline__ int read_twice_inlined(const int *values, int index)
{
    return read_inlined(values, index - 1);
}

__device__ inline int global_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline int warp_sum(int value, unsigned mask = 0xffffffff)
{
    for (int step = 16; step > 0; step /= 2)
        value += __shfl_down_sync(mask, value, step);
    return value;
}

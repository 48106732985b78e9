__device__ inline int read_at(const int *values, int index)
{
    return values[index];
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

// Each earlier block holds blockDim.x threads. With gridDim.x, the blocks overlap.
// launch: increment<<<(n + 31) / 32, 32>>>(a, n)
__global__ void increment(float *a, int n)
{
    int i = blockIdx.x * gridDim.x + threadIdx.x;
    if (i < n)
        a[i] = a[i] + 1.0f;
}

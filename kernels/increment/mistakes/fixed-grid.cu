// A million threads are enough only until there are more elements than that.
// launch: increment<<<1024, 1024>>>(a, n)
__global__ void increment(float *a, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        a[i] = a[i] + 1.0f;
}

// launch: increment<<<n / 32, 32>>>(a, n)
__global__ void increment(float *a, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = a[i] + 1.0f;
}

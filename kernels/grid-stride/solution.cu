__global__ void scale(float *a, float factor, int n)
{
    int stride = gridDim.x * blockDim.x;
    int start = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = start; i < n; i += stride)
        a[i] = factor * a[i];
}

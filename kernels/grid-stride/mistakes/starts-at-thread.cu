// Every block starts at the same elements.
__global__ void scale(float *a, float factor, int n)
{
    int stride = gridDim.x * blockDim.x;
    for (int i = threadIdx.x; i < n; i += stride)
        a[i] = factor * a[i];
}

// Launched as scale<<<blocks, threads>>>(a, factor, n).
__global__ void scale(float *a, float factor, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        a[i] = factor * a[i];
}

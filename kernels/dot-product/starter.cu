// Launched as dot<<<blocks, 256>>>(a, b, result, n).
__global__ void dot(const float *a, const float *b, float *result, int n)
{
    int t = threadIdx.x, stride = gridDim.x * blockDim.x;
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + t; i < n; i += stride)
        sum += a[i] * b[i];

    *result += sum;
}

__global__ void drift(float *position, const float *velocity, int n)
{
    int stride = gridDim.x * blockDim.x;
    int start = blockIdx.x * blockDim.x + threadIdx.x;
    for (int i = start; i < 3 * n; i += stride)
        position[i] += velocity[i];
}

// Launched as drift<<<blocks, threads>>>(position, velocity, n).
__global__ void drift(float *position, const float *velocity, int n)
{
    int stride = gridDim.x * blockDim.x;
    int start = blockIdx.x * blockDim.x + threadIdx.x;
    for (int p = start; p < n; p += stride)
        for (int axis = 0; axis < 3; axis++)
            position[3 * p + axis] += velocity[3 * p + axis];
}

// The kernels and variables that the examples of `help` use. The example of `break` needs `i` at line 7.
__global__ void add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    __syncthreads();
    if (i < n)
        c[i] = a[i] + b[i];
}

template <typename T> __global__ void scale(T *m, T factor, int rows, int cols)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols)
        m[row * cols + col] *= factor;
}

__constant__ float weights[1000];

namespace Device {
struct View {
    float *data;
    int rows, cols;
};
__device__ View view;
}

void solve(const float *a, const float *b, float *c, int n)
{
    add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}

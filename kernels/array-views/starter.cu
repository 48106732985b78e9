struct View1D {
    double *data;
    int size;
    __device__ double &operator()(int i) const { return data[i]; }
};

struct View2D {
    double *data;
    int rows, cols;
    __device__ double &operator()(int row, int col) const
    {
        return data[row * cols + col];
    }
};

namespace Device {
__constant__ View1D vector;
__constant__ View2D matrix;
}

// Launched with enough blocks of dim3(10, 10) to cover the matrix.
__global__ void scale()
{
    int col = threadIdx.x;
    int row = threadIdx.y;
    if (row == 0)
        Device::vector(col) *= 2;
    Device::matrix(row, col) *= 5;
}

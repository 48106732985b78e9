// launch: matrix_add<<<dim3((cols + 15) / 16, 1), dim3(16, 16)>>>(a, b, c, rows, cols)
__global__ void matrix_add(const int *a, const int *b, int *c,
                           int rows, int cols)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col < cols) {
        int i = col;
        c[i] = a[i] + b[i];
    }
}

// a is m x k, b is k x n, and c is m x n.
// launch: matmul<<<dim3((n+15)/16,(n+15)/16),dim3(16,16)>>>(a,b,c,m,n,k)
__global__ void matmul(const float *a, const float *b, float *c,
                       int m, int n, int k)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || col >= n)
        return;
    float sum = 0;
    for (int j = 0; j < n; j++)
        sum += a[row * n + j] * b[j * n + col];
    c[row * n + col] = sum;
}

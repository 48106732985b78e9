// launch: matmul<<<dim3((n+15)/16, (m+15)/16), dim3(16, 16)>>>(a,b,c,m,n,k)
const int TILE = 16;

__global__ void matmul(const float *a, const float *b, float *c,
                       int m, int n, int k)
{
    int x = threadIdx.x, col = blockIdx.x * TILE + x;
    int y = threadIdx.y, row = blockIdx.y * TILE + y;
    if (row >= m || col >= n)
        return;
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += a[row * k + i] * b[i * n + col];
    c[row * n + col] = sum;
}

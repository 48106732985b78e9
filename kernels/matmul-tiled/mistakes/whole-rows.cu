// Whole rows and columns fit in shared memory only while k is small.
// launch: matmul<<<dim3((n+15)/16, (m+15)/16), dim3(16, 16)>>>(a,b,c,m,n,k)
const int TILE = 16, LONGEST = 256;

__global__ void matmul(const float *a, const float *b, float *c,
                       int m, int n, int k)
{
    __shared__ float as[TILE][LONGEST], bs[LONGEST][TILE];
    int x = threadIdx.x, col = blockIdx.x * TILE + x;
    int y = threadIdx.y, row = blockIdx.y * TILE + y;
    for (int i = x; i < k; i += TILE)
        as[y][i] = row < m ? a[row * k + i] : 0;
    for (int i = y; i < k; i += TILE)
        bs[i][x] = col < n ? b[i * n + col] : 0;
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < k; i++)
        sum += as[y][i] * bs[i][x];
    if (row < m && col < n)
        c[row * n + col] = sum;
}

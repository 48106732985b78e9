// launch: matmul<<<dim3((n+15)/16, (m+15)/16), dim3(16, 16)>>>(a,b,c,m,n,k)
const int TILE = 16;

__global__ void matmul(const float *a, const float *b, float *c,
                       int m, int n, int k)
{
    __shared__ float as[TILE][TILE], bs[TILE][TILE];
    int x = threadIdx.x, col = blockIdx.x * TILE + x;
    int y = threadIdx.y, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (int t = 0; t < k; t += TILE) {
        as[y][x] = row < m && t + x < k ? a[row * k + t + x] : 0;
        bs[y][x] = t + y < k && col < n ? b[(t + y) * n + col] : 0;
        __syncthreads();
        for (int i = 0; i < TILE; i++)
            sum += as[y][i] * bs[i][x];
        __syncthreads();
    }
    if (row < m && col < n)
        c[row * n + col] = sum;
}

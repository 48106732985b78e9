// launch: matmul<<<dim3((n+127)/128, (m+127)/128), 256>>>(a, b, c, m, n, k)
// A block computes 128 x 128 elements of c, and each thread 8 x 8 of those.
const int TILE = 128, DEPTH = 8, THREADS = 256;

// An element of a matrix, or 0 outside it.
__device__ float load(const float *p, int row, int col, int rows, int cols)
{
    return row < rows && col < cols ? p[row * cols + col] : 0;
}

__global__ void __launch_bounds__(THREADS, 2)
matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ float as[TILE][DEPTH], bs[DEPTH][TILE];
    int t = threadIdx.x, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    int y = t / 16, x = t % 16;
    float sum[8][8] = {};

    for (int z = 0; z < k; z += DEPTH) {
        #pragma unroll
        for (int turn = 0; turn < TILE * DEPTH / THREADS; turn++) {
            int e = t + turn * THREADS;
            int a_row = e / DEPTH, a_col = e % DEPTH;
            int b_row = e / TILE, b_col = e % TILE;
            as[a_row][a_col] = load(a, top + a_row, z + a_col, m, k);
            bs[b_row][b_col] = load(b, z + b_row, left + b_col, k, n);
        }
        __syncthreads();
        #pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            float u[8], v[8];
            for (int i = 0; i < 8; i++) {
                u[i] = as[y + 16 * i][d];
                v[i] = bs[d][x + 16 * i];
            }
            for (int i = 0; i < 8; i++)
                for (int j = 0; j < 8; j++)
                    sum[i][j] += u[i] * v[j];
        }
        __syncthreads();
    }

    #pragma unroll
    for (int i = 0; i < 8; i++) {
        for (int j = 0; j < 8; j++) {
            int row = top + y + 16 * i, col = left + x + 16 * j;
            if (row < m && col < n)
                c[row * n + col] = sum[i][j];
        }
    }
}

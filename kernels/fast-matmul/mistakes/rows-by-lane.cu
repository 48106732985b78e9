// The lanes of a warp go down a column, so no access is coalesced.
// launch: matmul<<<dim3((n+63)/64, (m+63)/64), dim3(16, 16)>>>(a,b,c,m,n,k)
// A block has SIDE x SIDE threads, and a thread has EACH x EACH sums.
const int SIDE = 16, EACH = 4, TILE = SIDE * EACH;

__global__ void matmul(const float *a, const float *b, float *c,
                       int m, int n, int k)
{
    __shared__ float as[TILE][SIDE], bs[SIDE][TILE];
    int x = threadIdx.y, left = blockIdx.x * TILE;
    int y = threadIdx.x, top = blockIdx.y * TILE;
    float sum[EACH][EACH] = {};
    for (int t = 0; t < k; t += SIDE) {
        for (int i = 0; i < EACH; i++) {
            int row = top + y + SIDE * i, col = left + x + SIDE * i;
            as[y + SIDE * i][x] = row < m && t + x < k ? a[row * k + t + x] : 0;
            bs[y][x + SIDE * i] =
                t + y < k && col < n ? b[(t + y) * n + col] : 0;
        }
        __syncthreads();
        for (int d = 0; d < SIDE; d++) {
            float u[EACH], v[EACH];
            for (int i = 0; i < EACH; i++) {
                u[i] = as[y + SIDE * i][d];
                v[i] = bs[d][x + SIDE * i];
            }
            for (int i = 0; i < EACH; i++)
                for (int j = 0; j < EACH; j++)
                    sum[i][j] += u[i] * v[j];
        }
        __syncthreads();
    }
    for (int i = 0; i < EACH; i++) {
        for (int j = 0; j < EACH; j++) {
            int row = top + y + SIDE * i, col = left + x + SIDE * j;
            if (row < m && col < n)
                c[row * n + col] = sum[i][j];
        }
    }
}

// launch: matmul<<<dim3((n+127)/128, (m+127)/128), 256>>>(a, b, c, m, n, k)
const int TILE = 128, DEPTH = 8, THREADS = 256;

// Loads 4 elements of a row, or 0 outside the matrix. `col` is a multiple of 4.
__device__ float4 load4(const float *p, int row, int col, int rows, int cols)
{
    float4 v = {0, 0, 0, 0};
    if (row >= rows || col >= cols)
        return v;
    p += row * cols + col;
    if (cols % 4 == 0) {
        v = *(const float4 *)p;
    } else {
        v.x = p[0];
        if (col + 1 < cols) v.y = p[1];
        if (col + 2 < cols) v.z = p[2];
        if (col + 3 < cols) v.w = p[3];
    }
    return v;
}

__device__ void store4(float *p, int row, int col, int rows, int cols, float4 v)
{
    if (row >= rows || col >= cols)
        return;
    p += row * cols + col;
    if (cols % 4 == 0) {
        *(float4 *)p = v;
    } else {
        p[0] = v.x;
        if (col + 1 < cols) p[1] = v.y;
        if (col + 2 < cols) p[2] = v.z;
        if (col + 3 < cols) p[3] = v.w;
    }
}

// The tile of a is transposed, so that a thread's 4 rows are adjacent. Its
// padding prevents bank conflicts in the stores that transpose it.
struct __align__(16) Tiles {
    float a[DEPTH][TILE + 4], b[DEPTH][TILE];
};

__device__ void put(Tiles &tiles, int t, float4 from_a, float4 from_b)
{
    tiles.a[t % 2 * 4 + 0][t / 2] = from_a.x;
    tiles.a[t % 2 * 4 + 1][t / 2] = from_a.y;
    tiles.a[t % 2 * 4 + 2][t / 2] = from_a.z;
    tiles.a[t % 2 * 4 + 3][t / 2] = from_a.w;
    *(float4 *)&tiles.b[t / 32][t % 32 * 4] = from_b;
}

// A thread has four patches of 4 x 4, half a tile apart. The first is at y, x.
__device__ void multiply(const Tiles &tiles, int y, int x, float sum[8][8])
{
    #pragma unroll
    for (int d = 0; d < DEPTH; d++) {
        __align__(16) float u[8], v[8];
        for (int i = 0; i < 8; i += 4) {
            *(float4 *)&u[i] = *(const float4 *)&tiles.a[d][y + 16 * i];
            *(float4 *)&v[i] = *(const float4 *)&tiles.b[d][x + 16 * i];
        }
        for (int i = 0; i < 8; i++)
            for (int j = 0; j < 8; j++)
                sum[i][j] += u[i] * v[j];
    }
}

__global__ void __launch_bounds__(THREADS, 2)
matmul(const float *a, const float *b, float *c, int m, int n, int k)
{
    __shared__ Tiles tiles;
    int t = threadIdx.x, top = blockIdx.y * TILE, left = blockIdx.x * TILE;
    int y = t / 16 * 4, x = t % 16 * 4;
    int a_row = top + t / 2, a_col = t % 2 * 4;
    int b_row = t / 32, b_col = left + t % 32 * 4;
    float sum[8][8] = {};

    for (int z = 0; z < k; z += DEPTH) {
        float4 from_a = load4(a, a_row, z + a_col, m, k);
        float4 from_b = load4(b, z + b_row, b_col, k, n);
        put(tiles, t, from_a, from_b);
        __syncthreads();
        multiply(tiles, y, x, sum);
        __syncthreads();
    }

    #pragma unroll
    for (int i = 0; i < 8; i++) {
        for (int j = 0; j < 8; j += 4) {
            const float *s = &sum[i][j];
            store4(c, top + y + i / 4 * 64 + i % 4, left + x + 16 * j, m, n,
                   make_float4(s[0], s[1], s[2], s[3]));
        }
    }
}

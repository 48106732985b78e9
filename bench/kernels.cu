// The benchmark's kernels. With the definitions at the top, they are OpenCL kernels too.
#ifdef __OPENCL_VERSION__
#define KERNEL __kernel void
#define GLOBAL __global
#define __shared__ __local
#define __syncthreads() barrier(CLK_LOCAL_MEM_FENCE)
#define atomicAdd atomic_add
#define sqrtf sqrt
#define expf exp
#define THREAD(axis, n) ((int)get_local_id(n))
#define BLOCK(axis, n) ((int)get_group_id(n))
#define WIDTH(axis, n) ((int)get_local_size(n))
#define BLOCKS ((int)get_num_groups(0))
#else
#define KERNEL __global__ void
#define GLOBAL
#define THREAD(axis, n) ((int)threadIdx.axis)
#define BLOCK(axis, n) ((int)blockIdx.axis)
#define WIDTH(axis, n) ((int)blockDim.axis)
#define BLOCKS ((int)gridDim.x)
#endif

#define TX THREAD(x, 0)
#define TY THREAD(y, 1)
#define X (BLOCK(x, 0) * WIDTH(x, 0) + TX)
#define Y (BLOCK(y, 1) * WIDTH(y, 1) + TY)

KERNEL vector_add(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    int i = X;
    if (i < n)
        out[i] = a[i] + b[i];
}

KERNEL grid_stride(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    for (int i = X; i < n; i += BLOCKS * WIDTH(x, 0))
        out[i] += 3 * a[i] - b[i];
}

KERNEL stencil(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    __shared__ float tile[256 + 6];
    int i = X;
    tile[TX + 3] = a[i];
    if (TX < 3) {
        tile[TX] = i >= 3 ? a[i - 3] : 0;
        tile[TX + 259] = i + 256 < n ? a[i + 256] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 7; k++)
        sum += tile[TX + k];
    out[i] = sum;
}

KERNEL transpose(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    __shared__ float tile[16][17];
    tile[TY][TX] = a[Y * n + X];
    __syncthreads();
    out[(BLOCK(x, 0) * 16 + TY) * n + BLOCK(y, 1) * 16 + TX] = tile[TX][TY];
}

KERNEL blur(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    float sum = 0;
    for (int y = Y - 1; y <= Y + 1; y++)
        for (int x = X - 1; x <= X + 1; x++)
            if (x >= 0 && x < n && y >= 0 && y < n)
                sum += a[y * n + x];
    out[Y * n + X] = sum / 9;
}

KERNEL matmul_naive(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    int row = Y, col = X;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    out[row * n + col] = sum;
}

KERNEL matmul_tiled(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    __shared__ float left[16][16], right[16][16];
    int row = Y, col = X;
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[TY][TX] = a[row * n + start + TX];
        right[TY][TX] = b[(start + TY) * n + col];
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += left[TY][k] * right[k][TX];
        __syncthreads();
    }
    out[row * n + col] = sum;
}

KERNEL dot_tree(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    __shared__ float sums[256];
    sums[TX] = a[X] * b[X];
    for (int half_width = WIDTH(x, 0) / 2; half_width > 0; half_width >>= 1) {
        __syncthreads();
        if (TX < half_width)
            sums[TX] += sums[TX + half_width];
    }
    if (TX == 0)
        out[BLOCK(x, 0)] = sums[0];
}

KERNEL scan(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    __shared__ float sums[256];
    sums[TX] = a[X];
    for (int step = 1; step < WIDTH(x, 0); step *= 2) {
        __syncthreads();
        float before = TX >= step ? sums[TX - step] : 0;
        __syncthreads();
        sums[TX] += before;
    }
    out[X] = sums[TX];
}

KERNEL histogram(GLOBAL const float *a, GLOBAL const float *b, GLOBAL int *out, int n)
{
    __shared__ int bins[256];
    bins[TX] = 0;
    __syncthreads();
    atomicAdd(&bins[(int)(a[X] * 13 + b[X])], 1);
    __syncthreads();
    atomicAdd(&out[TX], bins[TX]);
}

KERNEL julia(GLOBAL const float *a, GLOBAL const float *b, GLOBAL int *out, int n)
{
    float re = 3.0f * X / n - 1.5f, im = 2.0f * Y / n - 1.0f;
    int steps = 0;
    for (; steps < 200 && re * re + im * im < 4; steps++) {
        float next = re * re - im * im - 0.123f;
        im = 2 * re * im + 0.745f;
        re = next;
    }
    out[Y * n + X] = steps;
}

KERNEL n_body(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    float x = a[X], y = b[X], potential = 0;
    for (int other = 0; other < n; other++) {
        float dx = a[other] - x, dy = b[other] - y;
        potential += 1 / sqrtf(dx * dx + dy * dy + 0.5f);
    }
    out[X] = potential;
}

KERNEL sigmoid(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *out, int n)
{
    out[X] = 1 / (1 + expf(a[X] - b[X]));
}

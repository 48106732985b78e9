#include <cuda_bf16.h>
#include <cuda_fp8.h>
#include <stdint.h>

struct Particle {
    float3 position;
    double mass;
    int id;
    bool alive;
    float history[3];
};
struct Csr {
    const int *starts, *columns;
    const float *values;
    int rows;
};
typedef __nv_bfloat16 bf16;

// One warp for each row. `mistake` 1 drops the last column, and 2 scales by 1.04.
__global__ void rmsnorm(const bf16 *x, const bf16 *w, bf16 *y, int d, int mistake)
{
    float squares = 0;
    for (int k = threadIdx.x; k < d; k += 32)
        squares += (float)x[blockIdx.x * d + k] * (float)x[blockIdx.x * d + k];
    for (int gap = 16; gap > 0; gap /= 2)
        squares += __shfl_xor_sync(~0u, squares, gap);
    float scale = rsqrtf(squares / d + 1e-5f) * (mistake == 2 ? 1.04f : 1);
    for (int k = threadIdx.x; k < d - (mistake == 1); k += 32)
        y[blockIdx.x * d + k] = bf16((float)x[blockIdx.x * d + k] * scale) * w[k];
}

// Causal. The weights are rounded to bfloat16, as on tensor cores. `mistake` looks one key ahead.
__global__ void attend(const bf16 *q, const bf16 *k, const bf16 *v, bf16 *o, int d, int mistake)
{
    int t = gridDim.x, row = blockIdx.x, head = blockIdx.y * t * d;
    float total = 0, weights = 0;
    for (int j = 0; j <= min(row + mistake, t - 1); j++) {
        float score = 0;
        for (int c = 0; c < d; c++)
            score += (float)q[head + row * d + c] * (float)k[head + j * d + c];
        float weight = __expf(score * rsqrtf(d));
        weights += weight;
        total += (float)bf16(weight) * (float)v[head + j * d + threadIdx.x];
    }
    o[head + row * d + threadIdx.x] = total / weights;
}

__global__ void multiply(const __nv_fp8_e4m3 *a, const __nv_fp8_e5m2 *b, float *c, int depth,
                         int used)
{
    float total = 0;
    for (int k = used - 1; k >= 0; k--)
        total += (float)a[blockIdx.x * depth + k] * (float)b[k * blockDim.x + threadIdx.x];
    c[blockIdx.x * blockDim.x + threadIdx.x] = total;
}

__global__ void quantise(const float *x, __nv_fp8_e4m3 *y, float scale)
{
    y[threadIdx.x] = __nv_fp8_e4m3((float)bf16(x[threadIdx.x] * scale));
}

__global__ void narrow(const double *x, bf16 *b, __nv_fp8_e4m3 *e4, __nv_fp8_e5m2 *e5, bool *flags)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    b[i] = (float)x[i];
    e4[i] = __nv_fp8_e4m3((float)x[i]);
    e5[i] = __nv_fp8_e5m2((float)x[i]);
    flags[i] = x[i];
}

__global__ void negate(int8_t *a)
{
    a[threadIdx.x] = -a[threadIdx.x];
}

__global__ void spmv(Csr m, const float *x, float *y)
{
    if (threadIdx.x >= m.rows)
        return;
    float total = 0;
    for (int k = m.starts[threadIdx.x]; k < m.starts[threadIdx.x + 1]; k++)
        total += m.values[k] * x[m.columns[k]];
    y[threadIdx.x] = total;
}

void spmv_host(const Csr &m, const float *x, float *y)
{
    for (int row = 0; row < m.rows; row++) {
        y[row] = 0;
        for (int k = m.starts[row]; k < m.starts[row + 1]; k++)
            y[row] += m.values[k] * x[m.columns[k]];
    }
}

__global__ void drift(Particle *p, float4 step)
{
    p[threadIdx.x].position.x += step.x * p[threadIdx.x].mass;
    p[threadIdx.x].id += step.w;
}

__global__ void add4(const float4 *a, const float4 *b, float4 *c)
{
    float4 u = a[threadIdx.x], v = b[threadIdx.x];
    c[threadIdx.x] = make_float4(u.x + v.x, u.y + v.y, u.z + v.z, u.w + v.w);
}

__global__ void bitonic(int *a, int gap, int length)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x, other = i ^ gap;
    if (other > i && (a[i] > a[other]) == ((i & length) == 0)) {
        int held = a[i];
        a[i] = a[other];
        a[other] = held;
    }
}

__global__ void scan_step(const int *from, int *to, int gap)
{
    int i = threadIdx.x;
    to[i] = from[i] + (i >= gap ? from[i - gap] : 0);
}

__global__ void softmax(const float *x, float *y, int n, int used)
{
    float largest = -INFINITY, total = 0;
    for (int k = 0; k < n; k++)
        largest = fmaxf(largest, x[threadIdx.x * n + k]);
    for (int k = used - 1; k >= 0; k--)
        total += __expf(x[threadIdx.x * n + k] - largest);
    for (int k = 0; k < n; k++)
        y[threadIdx.x * n + k] = __expf(x[threadIdx.x * n + k] - largest) / total;
}

// As a tensor core does: after each 16 terms, the sum is rounded towards zero.
__global__ void dot_truncated(const bf16 *a, const bf16 *b, float *c, int n)
{
    float total = 0;
    for (int k = 0; k < n; k += 16) {
        double part = total;
        for (int j = k; j < min(k + 16, n); j++)
            part += (float)a[j] * (float)b[j];
        total = __double2float_rz(part);
    }
    *c = total;
}

#define WIDTH 8

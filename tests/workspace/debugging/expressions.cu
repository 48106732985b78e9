#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;

struct Rows {
    const int *ptr;
    float scale[2];
    __device__ int length(int r) const
    {
        int next = ptr[r + 1]; // method
        return next - ptr[r];
    }
};

__device__ void add_length(const Rows &rows, int r, int &total)
{
    total += rows.length(r); // inner call
}

__global__ void lengths(Rows a, const half *h, int *out)
{
    int r = threadIdx.x, total = 0;
    half own = h[r];
    half2 pair = __halves2half2(own, h[0]);
    const Rows *view = &a;
    const int *p = a.ptr + r;
    for (int k = 0; k < 3; k++)
        add_length(a, r, total); // outer call
    out[r] = total + *p + view->scale[1] + __low2float(pair); // store
}

__global__ void product(const half *h, float *out)
{
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
    wmma::fill_fragment(c, 1.0f);
    wmma::load_matrix_sync(a, h, 16);
    wmma::load_matrix_sync(b, h, 16);
    wmma::mma_sync(c, a, b, c);
    wmma::store_matrix_sync(out, c, 16, wmma::mem_row_major); // tile
}

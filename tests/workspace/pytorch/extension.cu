// An extension as people write them: the kernels, then host code that needs PyTorch.
#include <ATen/AccumulateType.h>
#include <ATen/cuda/Atomic.cuh>
#include <ATen/cuda/detail/KernelUtils.h>
#include <torch/extension.h>
#include "c10/cuda/CUDAStream.h"
#include <vector>

#define CHECK_INPUT(x) TORCH_CHECK(x.is_cuda(), #x " must be on a GPU")

template <typename T> using Matrix = torch::PackedTensorAccessor32<T, 2, torch::RestrictPtrTraits>;

namespace {
template <typename T> C10_HOST_DEVICE T twice(T value) { return value * 2; }

template <typename scalar_t>
__global__ void row_sums(const Matrix<scalar_t> in, at::PackedTensorAccessor64<scalar_t, 1> sums)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row > in.size(0) - 1)
        return;
    at::acc_type<scalar_t, true> sum = 0;
    for (int col = 0; col < in.size(1); col++)
        sum += in[row][col];
    sums[row] = sum;
}

template <int STEP, typename index_t, typename scalar_t>
__global__ void C10_LAUNCH_BOUNDS_1(256)
    scatter(int n, const scalar_t *values, const index_t *bins, scalar_t *out)
{
    CUDA_KERNEL_LOOP(i, n)
        gpuAtomicAdd(&out[bins[i] * STEP], twice(values[i]));
}
} // namespace

__global__ void clip(at::Half *a, at::Half limit, const int64_t *count)
{
    at::Half own = threadIdx.x < *count ? a[threadIdx.x] : std::numeric_limits<at::Half>::lowest();
    at::Half next = __shfl_xor_sync(~0u, (float)own, 1);
    if (threadIdx.x < *count)
        a[threadIdx.x] = std::min(next > own ? next : own, limit) + 0.5f;
}

__global__ void unguarded(torch::PackedTensorAccessor32<float, 2> a)
{
    a[threadIdx.x][0] = std::fmax(1.0f, 0.5) * sqrt(1);
}

torch::Tensor sum_rows(torch::Tensor in)
{
    CHECK_INPUT(in);
    auto sums = torch::empty({in.size(0)}, in.options());
    AT_DISPATCH_FLOATING_TYPES_AND_HALF(in.scalar_type(), "sum_rows", ([&] {
        row_sums<scalar_t><<<1, 32>>>(in.packed_accessor32<scalar_t, 2, torch::RestrictPtrTraits>(),
                                      sums.packed_accessor64<scalar_t, 1>());
    }));
    return sums;
}

namespace py = pybind11;
using torch::autograd::AutogradContext;

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("sum_rows", &sum_rows, py::arg("in")); }

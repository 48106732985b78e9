// A whole program, whose references stand between its kernels and its main.
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <vector>

namespace cg = cooperative_groups;
using namespace cooperative_groups;
#define TWICE(x) twice(x)

struct Affine {
    float gain, bias;
    __host__ __device__ float of(float x) const { return gain * x + bias; }
    __device__ float of_thread() const { return of(threadIdx.x); }
};

__global__ void fill(float *out, Affine f) { out[this_thread_block().thread_rank()] = f.of_thread(); }

static float twice(float x) { return max(2 * x, 0.0f); }

static void fill_host(float *out, Affine f, int n = 4)
{
    for (int i = 0; i < n; i++)
        out[i] = TWICE(f.of(i)) / 2;
}

namespace cpu {
template <typename T, int STEP = 1> void scale(const T *in, float *out, T gain, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = (float)gain * (float)in[i] * STEP;
}
}

void mixed(const std::vector<float> &in, std::vector<float> &out, const int64_t *last, float2 by)
{
    for (size_t i = 0; i < in.size(); i++)
        out[i] = in[i] * by.x + by.y + *last;
}

void launch(float *out) { fill<<<1, 4>>>(out, {1, 1}); }
void from_library_that_is_not_linked();

int main()
{
    float *out;
    cudaMalloc(&out, 16);
    launch(out);
    from_library_that_is_not_linked();
}

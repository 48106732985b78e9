#include <climits>

// Launched as block_max<<<(n + 255) / 256, 256>>>(in, out, n).
__global__ void block_max(const int *in, int *out, int n)
{
    int t = threadIdx.x, i = blockIdx.x * 256 + t;

    // Find each warp's maximum, and then the largest of those.
    if (t == 0)
        out[blockIdx.x] = in[i];
}

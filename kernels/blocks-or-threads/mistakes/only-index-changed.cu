// In a grid of one block, blockIdx.x is always 0.
// launch: reverse<<<1, n>>>(in, out, n)
__global__ void reverse(const int *in, int *out, int n)
{
    int i = blockIdx.x;
    out[i] = in[n - 1 - i];
}

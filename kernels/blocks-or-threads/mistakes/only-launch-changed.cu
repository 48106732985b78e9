// In a block of one thread, threadIdx.x is always 0.
// launch: reverse<<<n, 1>>>(in, out, n)
__global__ void reverse(const int *in, int *out, int n)
{
    int i = threadIdx.x;
    out[i] = in[n - 1 - i];
}

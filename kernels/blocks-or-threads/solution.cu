// launch: reverse<<<n, 1>>>(in, out, n)
__global__ void reverse(const int *in, int *out, int n)
{
    int i = blockIdx.x;
    out[i] = in[n - 1 - i];
}

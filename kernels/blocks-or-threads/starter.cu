// launch: reverse<<<1, n>>>(in, out, n)
__global__ void reverse(const int *in, int *out, int n)
{
    int i = threadIdx.x;
    out[i] = in[n - 1 - i];
}

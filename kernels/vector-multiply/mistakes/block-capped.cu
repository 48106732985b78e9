// The launch is legal, and the elements past 1023 are never computed.
// launch: multiply<<<1, 1024>>>(a, b, c, n)
__global__ void multiply(const float *a, const float *b, float *c, int n)
{
    int i = threadIdx.x;
    if (i < n)
        c[i] = a[i] * b[i];
}

// n is even, and at most 2048.
// launch: multiply<<<1, n>>>(a, b, c, n)
__global__ void multiply(const float *a, const float *b, float *c, int n)
{
    int i = threadIdx.x;
    c[i] = a[i] * b[i];
}

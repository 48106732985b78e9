// launch: subtract<<<1, n>>>(a, b, c, n)
__global__ void subtract(const int *a, const int *b, int *c, int n)
{
    int i = threadIdx.x;
    c[i] = a[i] - b[i];
}

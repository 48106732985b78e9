// The loop is gone, and nothing has taken its place.
// launch: subtract<<<1, 1>>>(a, b, c, n)
__global__ void subtract(const int *a, const int *b, int *c, int n)
{
    int i = threadIdx.x;
    c[i] = a[i] - b[i];
}

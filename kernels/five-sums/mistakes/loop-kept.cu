// The values are right, but every thread computes all of them.
// launch: subtract<<<1, n>>>(a, b, c, n)
__global__ void subtract(const int *a, const int *b, int *c, int n)
{
    for (int i = 0; i < n; i++)
        c[i] = a[i] - b[i];
}

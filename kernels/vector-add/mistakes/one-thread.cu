// Right sums, at the speed of one thread.
// launch: vector_add<<<1, 1>>>(a, b, c, n)
__global__ void vector_add(const int *a, const int *b, int *c, int n)
{
    for (int i = 0; i < n; i++)
        c[i] = a[i] + b[i];
}

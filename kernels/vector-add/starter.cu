// launch: vector_add<<<1, 1>>>(a, b, c, n)
__global__ void vector_add(const int *a, const int *b, int *c, int n)
{
    // Find this thread's element, and compute it if it exists.
}

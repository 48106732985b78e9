// Neighbouring threads start one element apart, so their pairs overlap.
// launch: multiply<<<1, n / 2>>>(a, b, c, n)
__global__ void multiply(const float *a, const float *b, float *c, int n)
{
    int i = threadIdx.x;
    c[i] = a[i] * b[i];
    c[i + 1] = a[i + 1] * b[i + 1];
}

// This changes the kernel's copy of each pointer, not what it points to.
__global__ void sum_and_product(int a, int b, int *sum, int *product)
{
    int s = a + b;
    int p = a * b;
    sum = &s;
    product = &p;
}

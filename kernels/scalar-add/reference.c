void add_host(const int *a, const int *b, int *c)
{
    *c = *a + *b;
}

void sum_and_product_host(int a, int b, int *sum, int *product)
{
    *sum = a + b;
    *product = a * b;
}

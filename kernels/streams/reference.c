void sum_of_squares_host(const int *a, const int *b, int *c, int n)
{
    for (int i = 0; i < n; i++)
        c[i] = a[i] * a[i] + b[i] * b[i];
}

void add_twice_host(const int *x, int *y, int n)
{
    for (int i = 0; i < n; i++)
        y[i] += x[i];
    y[0] = 0;
    for (int i = 0; i < n; i++)
        y[i] += x[i];
}

void twice_host(int *a, int n)
{
    for (int i = 0; i < n; i++)
        a[i] = 2 * a[i];
}

void scale_host(float *a, float factor, int n)
{
    for (int i = 0; i < n; i++)
        a[i] = factor * a[i];
}

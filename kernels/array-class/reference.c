void twice_host(int *first, int n, int *second, int m)
{
    for (int i = 0; i < n; i++)
        first[i] *= 2;
    for (int i = 0; i < m; i++)
        second[i] *= 2;
}

void square_host(const int *a, int *squares, int kept)
{
    for (int i = 0; i < kept; i++)
        squares[i] = a[i] * a[i];
}

void square_host(const int *in, int *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[i] * in[i];
}

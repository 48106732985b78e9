void block_max_host(const int *in, int *out, int n)
{
    for (int i = 0; i < n; i++)
        if (i % 256 == 0 || in[i] > out[i / 256])
            out[i / 256] = in[i];
}

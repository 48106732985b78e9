void block_offsets_host(const int *in, int *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = i % 256 == 0 ? 0 : out[i - 1] + in[i - 1];
}

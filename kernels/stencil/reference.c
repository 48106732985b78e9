void window_host(const int *in, int *out, int n, int radius)
{
    for (int i = 0; i < n; i++) {
        out[i] = 0;
        for (int j = i - radius; j <= i + radius; j++)
            if (j >= 0 && j < n)
                out[i] += in[j];
    }
}

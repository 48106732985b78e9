void block_sums_host(const float *in, float *sums, int n)
{
    for (int start = 0; start < n; start += 256) {
        double sum = 0;
        for (int i = start; i < start + 256 && i < n; i++)
            sum += in[i];
        sums[start / 256] = (float)sum;
    }
}

void sum_host(const float *in, float *total, int n)
{
    double sum = *total;
    for (int i = 0; i < n; i++)
        sum += in[i];
    *total = (float)sum;
}

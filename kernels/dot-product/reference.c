void dot_host(const float *a, const float *b, float *result, int n)
{
    double sum = *result;
    for (int i = 0; i < n; i++)
        sum += (double)a[i] * b[i];
    *result = (float)sum;
}

void matmul_host(const float *a, const float *b, float *c, int m, int n, int k)
{
    for (int row = 0; row < m; row++)
        for (int col = 0; col < n; col++) {
            double sum = 0;
            for (int j = 0; j < k; j++)
                sum += (double)a[row * k + j] * b[j * n + col];
            c[row * n + col] = sum;
        }
}

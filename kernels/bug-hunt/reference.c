void block_max_host(const int *in, int *out, int n, int block)
{
    for (int i = 0; i < n; i++)
        if (i % block == 0 || in[i] > out[i / block])
            out[i / block] = in[i];
}

void centre_host(const int *in, int *out, int rows, int cols)
{
    for (int row = 0; row < rows; row++) {
        int sum = 0;
        for (int col = 0; col < cols; col++)
            sum += in[row * cols + col];
        for (int col = 0; col < cols; col++)
            out[row * cols + col] = in[row * cols + col] - sum / cols;
    }
}

void keep_positive_host(const int *in, int *out, int *counts, int rows, int cols)
{
    for (int row = 0; row < rows; row++) {
        counts[row] = 0;
        for (int col = 0; col < cols; col++)
            if (in[row * cols + col] > 0)
                out[row * cols + counts[row]++] = in[row * cols + col];
    }
}

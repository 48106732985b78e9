void convolve_host(const float *in, const float *w, float *out, int rows, int cols)
{
    for (int row = 0; row < rows; row++)
        for (int col = 0; col < cols; col++) {
            float sum = 0;
            for (int y = row - 2; y <= row + 2; y++)
                for (int x = col - 2; x <= col + 2; x++)
                    if (y >= 0 && y < rows && x >= 0 && x < cols)
                        sum += w[(y - row + 2) * 5 + x - col + 2] * in[y * cols + x];
            out[row * cols + col] = sum;
        }
}

/* The mean of the pixels that lie up to `down` rows and `across` columns away. */
static void mean_host(const int *in, int *out, int rows, int cols, int down, int across)
{
    for (int row = 0; row < rows; row++)
        for (int col = 0; col < cols; col++) {
            int sum = 0, count = 0;
            for (int r = row - down; r <= row + down; r++)
                for (int c = col - across; c <= col + across; c++)
                    if (r >= 0 && r < rows && c >= 0 && c < cols) {
                        sum += in[r * cols + c];
                        count++;
                    }
            out[row * cols + col] = sum / count;
        }
}

void smear_host(const int *in, int *out, int rows, int cols)
{
    mean_host(in, out, rows, cols, 0, 1);
}

void blur_host(const int *in, int *out, int rows, int cols)
{
    mean_host(in, out, rows, cols, 1, 1);
}

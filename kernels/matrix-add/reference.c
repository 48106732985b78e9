void matrix_add_host(const int *a, const int *b, int *c, int rows, int cols)
{
    for (int row = 0; row < rows; row++)
        for (int col = 0; col < cols; col++)
            c[row * cols + col] = a[row * cols + col] + b[row * cols + col];
}

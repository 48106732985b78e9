void scale_host(double *v, double *m, int rows, int cols)
{
    for (int col = 0; col < cols; col++)
        v[col] *= 2;
    for (int i = 0; i < rows * cols; i++)
        m[i] *= 5;
}

// Launched as keep_positive<<<rows, 32>>>(in, out, counts, cols).
__global__ void keep_positive(const int *in, int *out, int *counts, int cols)
{
    int row = blockIdx.x, lane = threadIdx.x;
    int kept = 0;
    for (int start = 0; start < cols; start += 32) {
        int col = start + lane;
        int v = col < cols ? in[row * cols + col] : 0;
        if (v > 0)
            out[row * cols + col] = v;
    }
    if (lane == 0)
        counts[row] = kept;
}

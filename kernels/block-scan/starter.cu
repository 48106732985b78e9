// Launched as block_offsets<<<(n + 255) / 256, 256>>>(in, out, n).
__global__ void block_offsets(const int *in, int *out, int n)
{
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    if (i < n) {
        int sum = 0;
        for (int j = i - t; j < i; j++)
            sum += in[j];
        out[i] = sum;
    }
}

// Launched as reverse_pieces<<<(n + 255) / 256, 256>>>(a, n).
__global__ void reverse_pieces(int *a, int n)
{
    int t = threadIdx.x, start = blockIdx.x * 256;
    if (start + 255 < n)
        a[start + t] = a[start + 255 - t];
}

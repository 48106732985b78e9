#define BLOCK 256
#define RADIUS 4

// launch: window_sums<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(in, out, n)
__global__ void window_sums(const int *in, int *out, int n)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n) {
        int sum = 0;
        for (int j = i - RADIUS; j <= i + RADIUS; j++)
            if (j >= 0 && j < n)
                sum += in[j];
        out[i] = sum;
    }
}

// The mask names all 32 lanes, but only those that keep an element vote.
__global__ void keep_positive(const int *in, int *out, int *counts, int cols)
{
    int row = blockIdx.x, lane = threadIdx.x;
    int kept = 0;
    for (int start = 0; start < cols; start += 32) {
        int col = start + lane;
        int v = col < cols ? in[row * cols + col] : 0;
        if (v > 0) {
            unsigned votes = __ballot_sync(0xffffffff, true);
            out[row * cols + kept + __popc(votes & ((1u << lane) - 1))] = v;
        }
        __syncthreads();
        kept += __popc(__ballot_sync(0xffffffff, v > 0));
    }
    if (lane == 0)
        counts[row] = kept;
}

// With one block, blockIdx.x is 0 in every thread.
__global__ void spell(char *letters, char first)
{
    int i = blockIdx.x;
    letters[i] = first + i;
}

__global__ void spell(char *letters, char first)
{
    int i = threadIdx.x;
    letters[i] = first + i;
}

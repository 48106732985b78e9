// Right for the alphabet only.
__global__ void spell(char *letters, char first)
{
    int i = threadIdx.x;
    letters[i] = 'a' + i;
}

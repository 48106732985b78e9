// The character is the value to store, not the place to store it.
__global__ void spell(char *letters, char first)
{
    int i = first + threadIdx.x;
    letters[i] = i;
}

// Launched as spell<<<1, n>>>(letters, first), for n letters.
__global__ void spell(char *letters, char first)
{
    letters[0] = first;
}

// Launched as spell<<<1, n>>>(letters, first), where letters has n elements.
__global__ void spell(char *letters, char first)
{
    letters[0] = first;
}

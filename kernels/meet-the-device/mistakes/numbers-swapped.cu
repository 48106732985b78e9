// The number of blocks comes first.
// launch: roll_call<<<1024, 2>>>(count)
__global__ void roll_call(int *count)
{
    atomicAdd(count, 1);
}

// No block can have 2048 threads.
// launch: roll_call<<<1, 2048>>>(count)
__global__ void roll_call(int *count)
{
    atomicAdd(count, 1);
}

// The two numbers are multiplied, not added.
// launch: roll_call<<<1024, 1024>>>(count)
__global__ void roll_call(int *count)
{
    atomicAdd(count, 1);
}

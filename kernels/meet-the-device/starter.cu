// Change the two numbers on the next line.
// launch: roll_call<<<1, 1>>>(count)
__global__ void roll_call(int *count)
{
    atomicAdd(count, 1);
}

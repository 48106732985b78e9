// launch: roll_call<<<2, 1024>>>(count)
__global__ void roll_call(int *count)
{
    atomicAdd(count, 1);
}

// Each thread should print a line such as: thread 2 of 3 in block 1 of 2
// launch: introduce<<<1, 1>>>()
__global__ void introduce()
{
    printf("thread %d\n", threadIdx.x);
}

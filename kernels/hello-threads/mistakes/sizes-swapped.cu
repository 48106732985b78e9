// blockDim counts the threads of a block, not the blocks.
// launch: introduce<<<2, 3>>>()
__global__ void introduce()
{
    printf("thread %d of %d in block %d of %d\n",
           threadIdx.x, gridDim.x, blockIdx.x, blockDim.x);
}

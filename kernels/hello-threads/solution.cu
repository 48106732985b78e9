// launch: introduce<<<2, 3>>>()
__global__ void introduce()
{
    printf("thread %d of %d in block %d of %d\n",
           threadIdx.x, blockDim.x, blockIdx.x, gridDim.x);
}

#include <stdio.h>

void introduce_host(int blocks, int threads)
{
    for (int block = 0; block < blocks; block++)
        for (int thread = 0; thread < threads; thread++)
            printf("thread %d of %d in block %d of %d\n", thread, threads, block, blocks);
}

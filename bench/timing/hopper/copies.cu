// One thread of each block copies `pieces` of `bytes` through shared memory, with `ahead` of them on their way.
#include "../../../tests/races/hopper/helpers.cuh"

__global__ void copy(const char *in, char *out, int bytes, int pieces, int ahead)
{
    extern __shared__ uint4 memory[];
    __shared__ Barrier full[8];
    size_t start = (size_t)blockIdx.x * pieces * bytes;
    for (int i = 0; i < ahead; i++)
        init(&full[i], 1);
    for (int i = 0; i < pieces + ahead; i++) {
        char *stage = (char *)memory + i % ahead * bytes;
        if (i >= ahead) {
            wait(&full[i % ahead], (i / ahead - 1) % 2);
            store(out + start + (i - ahead) * bytes, stage, bytes);
            wait_for_reads();
        }
        if (i < pieces) {
            expect(&full[i % ahead], bytes);
            load(stage, in + start + i * bytes, bytes, &full[i % ahead]);
        }
    }
}

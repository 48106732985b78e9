// One function with many behaviours, so that the tests compile it once.
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <unistd.h>

enum Mode { RIGHT, OVERRUN, CRASH, LOOP, EXIT, HOST_READ, FREE, NOTHING, RANDOM, MANY, READ, LEAK };

__constant__ float factor = 2;

template <class T> __global__ void scale(const T *in, T *out, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = factor * in[i];
}

__global__ void add_one(float *values, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] += 1;
}

float offset_of_file(const char *path); // in helper.cu
void add(float *values, float amount, int n, cudaStream_t stream);

// b = 2 * a + 1
extern "C" int solve(const float *a, float *b, int n, int mode)
{
    if (mode == NOTHING)
        return 0;
    if (mode == CRASH)
        *(volatile int *)0 = 1;
    while (mode == LOOP)
        sleep(1);
    if (mode == EXIT) {
        fprintf(stderr, "giving up\n");
        exit(4);
    }
    if (mode == HOST_READ)
        return (int)a[1];
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    float *scratch;
    cudaMalloc(&scratch, n * sizeof(float));
    scale<<<(n + 63) / 64, 64, 0, stream>>>(a, scratch, n);
    add_one<<<(n + 63) / 64, 64, 0, stream>>>(scratch, mode == OVERRUN ? n + 1 : n);
    for (int i = 0; mode == MANY && i < 1000; i++) {
        add_one<<<1, 32, 0, stream>>>(scratch + 4, 1);
        add(scratch + 4, -1, 1, stream);
    }
    if (mode == RANDOM)
        add(scratch, (float)(getpid() % 1000), n, stream);
    if (mode == READ)
        add(scratch, offset_of_file("offset.txt"), n, stream);
    cudaMemcpyAsync(b, scratch, n * sizeof(float), cudaMemcpyDeviceToDevice, stream);
    cudaStreamSynchronize(stream);
    if (mode != LEAK)
        cudaFree(mode == FREE ? b : scratch);
    cudaStreamDestroy(stream);
    return 7;
}

int main()
{
    puts("main must not run");
}

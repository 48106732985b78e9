// Programs that time themselves, and programs to look into. The first argument chooses one.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <vector>

__constant__ int weights[2];
__device__ int calls;

__global__ void copy(float *to, const float *from, int stride)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i * stride];
}

__global__ void spin(float *out, int rounds)
{
    float x = threadIdx.x;
    for (int i = 0; i < rounds; i++)
        x = x * 0.5f + 1;
    out[threadIdx.x] = x;
}

struct Table {
    int **rows;
    int width;
};

__global__ void weigh(Table table, int *sums)
{
    sums[threadIdx.x] += weights[1] * table.rows[threadIdx.x][table.width - 1];
    atomicAdd(&calls, 1);
}

__global__ void step(int *next, const int *last, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        next[i] = last[i] + 1;
}

template <class Work> static float microseconds(Work work)
{
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    work();
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start, stop);
    return 1000 * milliseconds;
}

static void events()
{
    const int n = 1 << 15, bytes = 32 * n * sizeof(float);
    float *from, *to, *pinned, *managed;
    cudaMalloc(&from, bytes);
    cudaMalloc(&to, bytes);
    cudaMallocHost(&pinned, bytes);
    cudaMallocManaged(&managed, 4 * sizeof(float));
    std::vector<float> pageable(32 * n);
    cudaStream_t one, two;
    cudaStreamCreate(&one);
    cudaStreamCreate(&two);
    auto show = [](const char *name, float time) { printf("\"%s\": %g,\n", name, time); };
    puts("{");
    show("pinned", microseconds([&] { cudaMemcpy(from, pinned, bytes, cudaMemcpyDefault); }));
    show("pageable", microseconds([&] { cudaMemcpy(to, &pageable[0], bytes, cudaMemcpyDefault); }));
    show("dense", microseconds([&] { copy<<<n / 256, 256>>>(to, from, 1); }));
    show("strided", microseconds([&] { copy<<<n / 256, 256>>>(to, from, 32); }));
    show("repeated", microseconds([&] {
             for (int i = 0; i < 300; i++)
                 copy<<<n / 256, 256>>>(to, from, 1);
         }));
    for (cudaStream_t other : {one, two}) {
        show(other == one ? "small_in_order" : "small_side_by_side", microseconds([&] {
                 spin<<<1, 32, 0, one>>>(to, 20000);
                 spin<<<1, 32, 0, other>>>(to + 32, 20000);
             }));
        show(other == one ? "copies_in_order" : "copies_both_ways", microseconds([&] {
                 cudaMemcpyAsync(from, pinned, bytes / 2, cudaMemcpyDefault, one);
                 cudaMemcpyAsync(pinned + 16 * n, to, bytes / 2, cudaMemcpyDefault, other);
             }));
    }
    show("copies_one_way", microseconds([&] {
             cudaMemcpyAsync(from, pinned, bytes / 2, cudaMemcpyDefault, one);
             cudaMemcpyAsync(to, pinned, bytes / 2, cudaMemcpyDefault, two);
         }));
    // The sample that gives the estimate must leave no trace in memory.
    managed[0] = 0;
    microseconds([&] { step<<<1, 1>>>((int *)managed, (int *)managed, 1); });
    printf("\"steps\": %d}\n", *(int *)managed);
    cudaDeviceReset();
}

// It reads its input from the keyboard, so no second run could repeat it.
static void tables()
{
    int first = 0, *sums, **rows;
    scanf("%d", &first);
    cudaMallocManaged(&sums, 2 * sizeof(int));
    cudaMallocManaged(&rows, 2 * sizeof(int *));
    for (int r = 0; r < 2; r++)
        cudaMalloc(&rows[r], 3 * sizeof(int));
    for (int round = 1; round <= 3; round++) {
        int row[] = {0, 0, first + round}, own[] = {0, round};
        cudaMemcpy(rows[0], row, sizeof row, cudaMemcpyDefault);
        cudaMemcpy(rows[1], rows[0], sizeof row, cudaMemcpyDefault);
        cudaMemcpyToSymbol(weights, own, sizeof own);
        sums[0] = 1000 * round;
        weigh<<<1, 2>>>({rows, round == 2 && first < 0 ? 4 : 3}, sums);
        cudaDeviceSynchronize();
        printf("round %d\n", round);
    }
    cudaDeviceReset();
}

// Its results are too many to keep, so the later launches have to run again to be picked.
static void steps()
{
    const int n = 1 << 20;
    int *even, *odd;
    cudaMalloc(&even, n * sizeof(int));
    cudaMalloc(&odd, n * sizeof(int));
    cudaMemset(even, 0, n * sizeof(int));
    cudaMemset(odd, 0, n * sizeof(int));
    for (int i = 0; i < 40; i++) {
        step<<<1, 32>>>(odd, even, 32);
        cudaMemcpy(even, odd, n * sizeof(int), cudaMemcpyDefault);
    }
    cudaDeviceReset();
}

// The same in managed memory, which the host also writes: between waits, and while launches are queued.
static void managed()
{
    int *values;
    cudaMallocManaged(&values, 1 << 24);
    for (int round = 0; round < 2; round++) {
        values[0] = 0;
        for (int i = 0; i < 300; i++) {
            values[1 + i] = round + i;
            step<<<1, 1>>>(values, values, 1);
        }
        cudaDeviceSynchronize();
    }
    cudaDeviceReset();
}

// The loop ends when this thread has used 20 ms, however fast the machine is.
static void host()
{
    float busy = microseconds([] {
        timespec start, now;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
        do
            clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
        while ((now.tv_sec - start.tv_sec) * 1e9 + (now.tv_nsec - start.tv_nsec) < 20e6);
    });
    printf("{\"busy\": %g, \"idle\": %g}\n", busy, microseconds([] {}));
}

int main(int, char **words)
{
    auto is = [&](const char *name) { return strcmp(words[1], name) == 0; };
    (is("events") ? events : is("host") ? host : is("tables") ? tables : is("managed") ? managed : steps)();
}

// The whole programs that bench/programs times. Its arguments are a case and a size.
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

__global__ void multiply(float *c, const float *a, const float *b, int n)
{
    int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}

__global__ void add(float *c, const float *a, const float *b)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    c[i] = a[i] + b[i];
}

__global__ void count_values(int *bins, const int *values)
{
    atomicAdd(&bins[values[blockIdx.x * blockDim.x + threadIdx.x] & 255], 1);
}

__global__ void increment(int *v) { v[threadIdx.x]++; }

template <class T> static T *zeros(size_t count, bool managed = false)
{
    T *v;
    managed ? cudaMallocManaged(&v, count * sizeof(T)) : cudaMalloc(&v, count * sizeof(T));
    cudaMemset(v, 0, count * sizeof(T));
    return v;
}

static void repeat_product(int repeats, bool managed)
{
    const int n = 512;
    float *a = zeros<float>(n * n, managed), *b = zeros<float>(n * n, managed);
    float *c = zeros<float>(n * n, managed);
    for (int i = 0; i < repeats; i++) {
        multiply<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(c, a, b, n);
        cudaDeviceSynchronize();
    }
}

static void repeat_add(int repeats)
{
    const int n = 1 << 23;
    float *a = zeros<float>(n), *b = zeros<float>(n), *c = zeros<float>(n);
    for (int i = 0; i < repeats; i++)
        add<<<n / 256, 256>>>(c, a, b);
}

static void repeat_histogram(int repeats)
{
    const int n = 1 << 22;
    int *values = zeros<int>(n), *bins = zeros<int>(256);
    for (int i = 0; i < repeats; i++) {
        cudaMemset(bins, 0, 256 * sizeof(int));
        count_values<<<n / 256, 256>>>(bins, values);
    }
}

// Only the part that the launches use is written, so that the memset costs the same.
static void launch_on_part(int mebibytes)
{
    const int launches = 4000;
    int *v;
    cudaMalloc(&v, (size_t)mebibytes << 20);
    cudaMemset(v, 0, launches * 32 * sizeof(int));
    for (int i = 0; i < launches; i++)
        increment<<<1, 32>>>(v + 32 * i);
}

static void keep_allocations(int count, bool managed)
{
    std::vector<int *> all(count);
    for (int *&v : all)
        v = zeros<int>(32, managed);
    for (int *v : all)
        increment<<<1, 32>>>(v);
    for (int i = 0; i < count; i++)
        cudaFree(all[i * 7919L % count]);
}

static void keep_streams(int count)
{
    std::vector<cudaStream_t> all(count);
    int *v = zeros<int>(32 * count);
    for (cudaStream_t &stream : all)
        cudaStreamCreate(&stream);
    for (int i = 0; i < count; i++)
        increment<<<1, 32, 0, all[i]>>>(v + 32 * i);
    for (cudaStream_t stream : all)
        cudaStreamSynchronize(stream), cudaStreamDestroy(stream);
}

int main(int, char **argv)
{
    const std::map<std::string, void (*)(int)> cases = {
        {"nothing", [](int) { increment<<<1, 32>>>(zeros<int>(32)); }},
        {"product", [](int repeats) { repeat_product(repeats, false); }},
        {"managed-product", [](int repeats) { repeat_product(repeats, true); }},
        {"add", repeat_add},
        {"histogram", repeat_histogram},
        {"part", launch_on_part},
        {"allocations", [](int count) { keep_allocations(count, false); }},
        {"managed", [](int count) { keep_allocations(count, true); }},
        {"streams", keep_streams},
    };
    cases.at(argv[1])(atoi(argv[2]));
    cudaDeviceReset();
}

// Checks and times the versions that bench/ladders links with it. With the argument `check`, it
// only checks the awkward sizes, which suits compute-sanitizer. With `record FILE`, it also
// writes the times to that file.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include <cub/device/device_reduce.cuh>
#include <cublas_v2.h>

#include "ladders.cuh"

#define MUST(call) must((call), #call)

const int ROUNDS = 21;

static FILE *table; // may be null
static cudaDeviceProp device;

struct Size {
    int m, n, k;
};

// An element is right within absolute + relative * |expected|.
struct Bound {
    double absolute, relative;
};

enum Kind { TRANSPOSE, SOFTMAX, REDUCE, MATMUL };

struct Ladder {
    const char *name;
    Kind kind;
    std::vector<Version> peers; // the first is the baseline
    std::vector<Size> awkward, timed;
};

static void must(int status, const char *call)
{
    if (status != 0) {
        fprintf(stderr, "%s failed with status %d\n", call, status);
        exit(2);
    }
}

static std::vector<Version> &versions_of(const char *ladder)
{
    static std::map<std::string, std::vector<Version>> versions;
    return versions[ladder];
}

bool add_version(const char *ladder, Version version)
{
    versions_of(ladder).push_back(version);
    return true;
}

template <typename T> struct Buffer {
    T *data;
    size_t count;

    explicit Buffer(size_t elements) : count(elements)
    {
        MUST(cudaMalloc(&data, count * sizeof(T)));
    }
    Buffer(const Buffer &) = delete;
    ~Buffer()
    {
        cudaFree(data);
    }
};

// The peers

static void copy(const float *a, const float *, float *c, int m, int n, int)
{
    MUST(cudaMemcpyAsync(c, a, sizeof(float) * m * n, cudaMemcpyDeviceToDevice));
}

static void cub_sum(const float *a, const float *, float *c, int, int n, int)
{
    static Buffer<char> scratch(1 << 20);
    size_t bytes = scratch.count;
    MUST(cub::DeviceReduce::Sum(scratch.data, bytes, a, c, n));
}

// cuBLAS is column-major, so it is asked for the transpose of c: b's times a's.
template <cublasMath_t MODE>
static void cublas_product(const float *a, const float *b, float *c, int m, int n, int k)
{
    static cublasHandle_t handle;
    if (handle == nullptr) {
        MUST(cublasCreate(&handle));
        MUST(cublasSetMathMode(handle, MODE));
    }
    const float one = 1, zero = 0;
    MUST(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, n, a, k, &zero, c, n));
}

// Inputs, and the expected results in double precision

#define FOR_EACH(i, count) \
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < (count); i += gridDim.x * blockDim.x)

__global__ void fill(float *values, size_t count, Kind kind, unsigned seed)
{
    FOR_EACH(i, count)
    {
        unsigned long long bits = (i + seed) * 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
        bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
        float x = ((bits >> 40) + 0.5) / (1 << 23) - 1;
        if (kind == SOFTMAX)
            x = 100 + 10 * x; // expf of any of these overflows
        if (kind == REDUCE)
            x = copysignf(ceilf(3 * fabsf(x)), x); // sums are exact, and a lost element shows
        values[i] = x;
    }
}

__global__ void expect_transpose(const float *a, double *c, Size size)
{
    FOR_EACH(i, (size_t)size.m * size.n)
    c[i % size.n * size.m + i / size.n] = a[i];
}

__global__ void expect_softmax(const float *a, double *c, Size size)
{
    FOR_EACH(row, size.m)
    {
        double sum = 0;
        for (size_t i = row * size.n; i < (row + 1) * size.n; i++)
            sum += exp((double)a[i]);
        for (size_t i = row * size.n; i < (row + 1) * size.n; i++)
            c[i] = exp((double)a[i]) / sum;
    }
}

__global__ void expect_sum(const float *a, double *c, Size size)
{
    double sum = 0;
    FOR_EACH(i, size.n)
    sum += a[i];
    atomicAdd(c, sum);
}

__global__ void expect_product(const float *a, const float *b, double *c, Size size)
{
    FOR_EACH(i, (size_t)size.m * size.n)
    {
        const float *row = a + i / size.n * size.k, *column = b + i % size.n;
        double sum = 0;
        for (int j = 0; j < size.k; j++)
            sum += (double)row[j] * column[(size_t)j * size.n];
        c[i] = sum;
    }
}

__global__ void count_wrong(const float *c, const double *expected, size_t count, Bound bound,
                            unsigned *wrong)
{
    FOR_EACH(i, count)
    if (!(fabs(c[i] - expected[i]) <= bound.absolute + bound.relative * fabs(expected[i])))
        atomicAdd(wrong, 1);
}

struct Problem {
    Kind kind;
    Size size;
    Buffer<float> a, b, c;
    Buffer<double> expected;

    Problem(Kind kind, Size size)
        : kind(kind), size(size), a((size_t)size.m * (kind == MATMUL ? size.k : size.n)),
          b(kind == MATMUL ? (size_t)size.k * size.n : 1),
          c(kind == REDUCE ? 1 : (size_t)size.m * size.n), expected(c.count)
    {
        fill<<<1024, 256>>>(a.data, a.count, kind, 1);
        fill<<<1024, 256>>>(b.data, b.count, kind, 1 << 30);
        MUST(cudaMemset(expected.data, 0, expected.count * sizeof(double)));
        if (kind == TRANSPOSE)
            expect_transpose<<<1024, 256>>>(a.data, expected.data, size);
        else if (kind == SOFTMAX)
            expect_softmax<<<1024, 32>>>(a.data, expected.data, size);
        else if (kind == REDUCE)
            expect_sum<<<1024, 256>>>(a.data, expected.data, size);
        else
            expect_product<<<1024, 256>>>(a.data, b.data, expected.data, size);
    }

    // A version adds to its total, so clearing that is part of its time.
    void run(const Version &version) const
    {
        if (kind == REDUCE && version.launch != cub_sum)
            MUST(cudaMemsetAsync(c.data, 0, sizeof(float)));
        version.launch(a.data, b.data, c.data, size.m, size.n, size.k);
        MUST(cudaGetLastError());
    }

    Bound bound(const Version &version) const
    {
        if (kind == MATMUL)
            return {version.tensor_cores ? 2e-3 * sqrt(size.k) : 1e-6 + 2e-7 * size.k, 0};
        return {0, kind == SOFTMAX ? 1e-5 : 0};
    }

    bool check(const Version &version) const
    {
        Buffer<unsigned> counter(1);
        unsigned wrong;
        MUST(cudaMemset(counter.data, 0, sizeof wrong));
        MUST(cudaMemset(c.data, 0xff, c.count * sizeof(float))); // NaN
        run(version);
        count_wrong<<<1024, 256>>>(c.data, expected.data, c.count, bound(version), counter.data);
        MUST(cudaMemcpy(&wrong, counter.data, sizeof wrong, cudaMemcpyDeviceToHost));
        if (wrong > 0)
            printf("WRONG: %s, in %u of %zu elements with m = %d, n = %d, k = %d\n", version.name,
                   wrong, c.count, size.m, size.n, size.k);
        return wrong == 0;
    }

    // Operations for a product; otherwise the bytes that must be read and written.
    double work() const
    {
        return kind == MATMUL ? 2.0 * c.count * size.k : sizeof(float) * (a.count + c.count);
    }
};

// Timing

static float milliseconds(const Problem &problem, const Version &version)
{
    cudaEvent_t start, end;
    float elapsed;
    MUST(cudaEventCreate(&start));
    MUST(cudaEventCreate(&end));
    problem.run(version); // keeps the GPU busy while the timed launch is queued
    MUST(cudaEventRecord(start));
    problem.run(version);
    MUST(cudaEventRecord(end));
    MUST(cudaEventSynchronize(end));
    MUST(cudaEventElapsedTime(&elapsed, start, end));
    MUST(cudaEventDestroy(start));
    MUST(cudaEventDestroy(end));
    return elapsed;
}

// The versions are timed alternately, so that a drift in the GPU's clock affects all equally.
static void report(const char *ladder, const Problem &problem, const std::vector<Version> &versions)
{
    std::vector<std::vector<float>> times(versions.size());
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < versions.size(); i++)
            times[i].push_back(milliseconds(problem, versions[i]));

    printf("\n%s, %d x %d", ladder, problem.size.m, problem.size.n);
    if (problem.kind == MATMUL)
        printf(" x %d", problem.size.k);
    printf("\n%-31s %9s %9s %9s %9s\n", "", "ms", "quartiles",
           problem.kind == MATMUL ? "GFLOP/s" : "GB/s", "of peer");
    for (size_t i = 0; i < versions.size(); i++) {
        std::sort(times[i].begin(), times[i].end());
        double median = times[i][ROUNDS / 2];
        double spread = times[i][ROUNDS * 3 / 4] - times[i][ROUNDS / 4];
        printf("%-31s %9.4f %8.1f%% %9.0f %8.1f%%\n", versions[i].name, median,
               100 * spread / median, problem.work() / median / 1e6,
               100 * times[0][ROUNDS / 2] / median);
        if (table != nullptr)
            fprintf(table, "%s\t%s\t%d\t%d\t%d\t%s\t%.4g\n", device.name, ladder, problem.size.m,
                    problem.size.n, problem.size.k, versions[i].name, median / 1e3);
    }
    fflush(stdout);
}

static bool climb(const Ladder &ladder, bool timed)
{
    std::vector<Version> versions = versions_of(ladder.name);
    bool right = true;
    for (Size size : ladder.awkward) {
        Problem problem(ladder.kind, size);
        for (const Version &version : versions)
            right &= problem.check(version);
    }
    if (!timed)
        return right;
    versions.insert(versions.begin(), ladder.peers.begin(), ladder.peers.end());
    for (Size size : ladder.timed) {
        Problem problem(ladder.kind, size);
        for (const Version &version : versions)
            right &= version.launch == copy || problem.check(version);
        report(ladder.name, problem, versions);
    }
    return right;
}

int main(int argc, char **argv)
{
    const Ladder ladders[] = {
        {"transpose",
         TRANSPOSE,
         {{"copy", copy}},
         {{1, 1}, {31, 33}, {1, 1000}, {1000, 1}, {132, 68}, {257, 1023}},
         {{8192, 8192}, {8191, 8193}}},
        {"softmax",
         SOFTMAX,
         {{"copy", copy}},
         {{1, 1}, {33, 31}, {5, 1000}, {3, 4097}, {2, 4100}, {3, 50257}},
         {{8192, 4096}, {8191, 4095}}},
        {"fast-reduce",
         REDUCE,
         {{"CUB", cub_sum}},
         {{1, 1}, {1, 31}, {1, 1000}, {1, 4098}, {1, 5000003}},
         {{1, 1 << 28}}},
        {"fast-matmul",
         MATMUL,
         {{"cuBLAS", cublas_product<CUBLAS_DEFAULT_MATH>},
          {"cuBLAS with TF32", cublas_product<CUBLAS_TF32_TENSOR_OP_MATH>, true}},
         {{1, 1, 1}, {31, 33, 35}, {260, 264, 64}, {257, 260, 36}, {256, 257, 32}, {300, 520, 101}},
         {{4096, 4096, 4096}, {4095, 4095, 4095}}},
    };
    bool timed = argc < 2 || strcmp(argv[1], "check") != 0, right = true;
    if (argc == 3 && strcmp(argv[1], "record") == 0) {
        table = fopen(argv[2], "w");
        MUST(table == nullptr);
        fputs("gpu\tladder\tm\tn\tk\tversion\tseconds\n", table);
    }
    MUST(cudaGetDeviceProperties(&device, 0));
    puts(device.name);
    for (const Ladder &ladder : ladders)
        right &= climb(ladder, timed);
    puts(right ? "\nEvery result is right." : "\nSome results are WRONG.");
    return !right;
}

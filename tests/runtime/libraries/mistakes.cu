// Wrong calls of the libraries, and right ones that come close. Each line that must be reported
// ends in `// CASE: KIND`. A case whose name starts with `right` has no finding.
#include <cublas_v2.h>
#include <cuda.h>
#include <cufft.h>
#include <curand.h>
#include <curand_kernel.h>

#include "common.h"

static cublasHandle_t blas;
static float *a, *b, *c, *unset, host[64];
static cudaStream_t stream, other;
const float one = 1, zero = 0;
const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;

// a is 4 x 6, b is 6 x 2, and c and unset are 4 x 2.
static void start()
{
    cublasCreate(&blas);
    cudaMalloc(&a, 24 * sizeof(float));
    cudaMalloc(&b, 12 * sizeof(float));
    cudaMalloc(&c, 8 * sizeof(float));
    cudaMalloc(&unset, 8 * sizeof(float));
    cudaMemset(a, 0, 24 * sizeof(float));
    cudaMemset(b, 0, 12 * sizeof(float));
    cudaMemset(c, 0, 8 * sizeof(float));
    cudaStreamCreate(&stream);
    cudaStreamCreate(&other);
}

#define STARTED(name)            \
    static void name##_();       \
    CASE(name)                   \
    {                            \
        start();                 \
        name##_();               \
        cudaDeviceSynchronize(); \
    }                            \
    static void name##_()

static __global__ void fill(float *to)
{
    to[threadIdx.x] = threadIdx.x + 1;
}

STARTED(ld_too_large)
{
    cublasSgemm(blas, N, N, 4, 2, 6, &one, a, 6, b, 6, &zero, c, 4); // ld_too_large: out-of-bounds
}

STARTED(ld_too_small)
{
    cublasSgemm(blas, N, N, 4, 2, 6, &one, a, 4, b, 2, &zero, unset, 4); // ld_too_small: invalid-launch
    copy(host, unset, 8);
    printf("%d\n", host[0] > 0);
}

STARTED(ld_of_copy)
{
    cublasGetMatrix(4, 2, sizeof(float), c, 2, host, 4); // ld_of_copy: invalid-launch
}

STARTED(right_last_column_is_short)
{
    cublasSgemm(blas, N, N, 3, 2, 4, &one, a, 7, b, 8, &zero, c, 5);
}

STARTED(increment)
{
    cublasSaxpy(blas, 5, &one, a, 1, c, -2); // increment: out-of-bounds
}

STARTED(stride_in_bytes)
{
    cublasSgemmStridedBatched(blas, N, N, 2, 2, 2, &one, a, 2, 4, b, 2, 16, &zero, c, 2, 4, 2); // stride_in_bytes: out-of-bounds
}

STARTED(same_output_for_batch)
{
    cublasSgemmStridedBatched(blas, N, N, 2, 2, 2, &one, a, 2, 4, b, 2, 4, &zero, c, 2, 0, 2); // same_output_for_batch: race
}

STARTED(right_interleaved_batch)
{
    cublasSgemmStridedBatched(blas, N, N, 2, 2, 2, &one, a, 2, 0, b, 2, 4, &zero, unset, 4, 2, 2);
    cublasSasum(blas, 8, unset, 1, host);
}

STARTED(product_in_place)
{
    cublasSgemm(blas, N, N, 2, 2, 2, &one, a, 2, b, 2, &zero, a, 2); // product_in_place: race
}

STARTED(right_blocks_of_one_matrix)
{
    cublasSgemm(blas, N, N, 2, 2, 2, &one, a + 2, 4, a + 8, 4, &one, a + 10, 4);
    cublasSaxpy(blas, 8, &one, c, 1, c, 1);
    cublasSgeam(blas, N, T, 4, 2, &one, c, 4, &one, b, 2, c, 4);
}

STARTED(host_matrix)
{
    cublasSgemm(blas, N, N, 4, 2, 6, &one, host, 4, b, 6, &zero, c, 4); // host_matrix: invalid-pointer
    SHOW(cudaDeviceSynchronize());
}

STARTED(host_table)
{
    float *as[] = {a}, *bs[] = {b}, *cs[] = {c};
    cublasSgemmBatched(blas, N, N, 4, 2, 6, &one, as, 4, bs, 6, &zero, cs, 4, 1); // host_table: invalid-pointer
}

STARTED(host_scalar)
{
    cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
    cublasSscal(blas, 8, &one, c, 1); // host_scalar: invalid-pointer
}

STARTED(device_scalar)
{
    cublasSscal(blas, 8, a, c, 1); // device_scalar: invalid-pointer
}

STARTED(right_scalar_is_read_at_once)
{
    float factor = 2;
    fill<<<1, 8>>>(c);
    cublasSscal(blas, 8, &factor, c, 1);
    factor = 5;
    cublasSasum(blas, 8, c, 1, host);
    printf("%g\n", host[0]);
}

STARTED(no_handle)
{
    cublasDestroy(blas);
    cublasSscal(blas, 8, &one, c, 1); // no_handle: invalid-pointer
}

STARTED(freed)
{
    cudaFree(b);
    cublasScopy(blas, 8, b, 1, c, 1); // freed: use-after-free
}

STARTED(misaligned)
{
    cublasDscal(blas, 2, (double *)host, (double *)(a + 1), 1); // misaligned: misaligned
}

STARTED(beta_reads)
{
    cublasSgemm(blas, N, N, 4, 2, 6, &one, a, 4, b, 6, &one, unset, 4); // beta_reads: uninitialized-read
}

STARTED(other_triangle)
{
    cublasSsyrk(blas, CUBLAS_FILL_MODE_LOWER, N, 2, 6, &one, b, 2, &zero, unset, 2);
    cublasSsymv(blas, CUBLAS_FILL_MODE_LOWER, 2, &one, unset, 2, a, 1, &zero, c, 1);
    cublasStrsv(blas, CUBLAS_FILL_MODE_UPPER, N, CUBLAS_DIAG_UNIT, 2, unset + 3, 2, c, 1); // other_triangle: uninitialized-read
}

STARTED(right_unused_elements)
{
    cublasSgemm(blas, N, N, 4, 2, 2, &zero, unset, 4, NULL, 2, &one, c, 4);
    cudaMemset(unset + 1, 0, sizeof(float));
    cublasStrsv(blas, CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_UNIT, 2, unset, 2, c, 1);
    cublasStbmv(blas, CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_UNIT, 2, 1, unset, 2, c, 1);
    cublasStpmv(blas, CUBLAS_FILL_MODE_UPPER, N, CUBLAS_DIAG_UNIT, 2, unset, c, 1);
}

STARTED(copy_keeps_unset)
{
    cudaMemset(unset, 0, 4 * sizeof(float));
    cublasScopy(blas, 8, unset, -1, c, 1);
    cublasSasum(blas, 4, c + 4, 1, host);
    cublasSasum(blas, 4, c, 1, host); // copy_keeps_unset: uninitialized-read
}

STARTED(other_stream)
{
    cublasSetStream(blas, other);
    fill<<<1, 8, 0, stream>>>(c);
    cublasSaxpy(blas, 8, &one, c, 1, b, 1); // other_stream: missing-sync
}

STARTED(unset_in_other_stream)
{
    cublasSetStream(blas, stream);
    cublasScopy(blas, 8, c, 1, unset, 1);
    cublasSetStream(blas, other);
    cublasSnrm2(blas, 8, unset, 1, host); // unset_in_other_stream: missing-sync
}

STARTED(right_streams_share_an_array)
{
    for (int i = 0; i < 2; i++) {
        cublasSetStream(blas, i == 0 ? stream : other);
        cublasSgemv(blas, N, 4, 6, &one, a, 4, b, 1, &zero, unset + i, 2);
    }
}

STARTED(host_does_not_wait)
{
    float *sum;
    cudaMallocManaged(&sum, sizeof *sum);
    cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
    cublasSasum(blas, 8, c, 1, sum);
    printf("%g\n", *sum); // host_does_not_wait: missing-sync
}

// These products are large enough for a repeat to be skipped.
STARTED(right_repeats_see_each_change)
{
    const int n = 256;
    float *in = on_device<float>(n * n), *out = on_device<float>(n * n), *managed;
    cudaMallocManaged(&managed, n * n * sizeof(float));
    memset(managed, 0, n * n * sizeof(float));
    auto product = [&](float alpha, float beta) {
        cublasSgemm(blas, N, N, n, n, n, &alpha, in, n, managed, n, &beta, out, n);
        copy(host, out, 1);
        printf("%g ", host[0]);
    };
    product(1, 0), product(1, 0);
    managed[0] = 3, fill<<<1, 1>>>(in);
    product(1, 0), product(1, 0), product(2, 0), product(1, 0);
    managed[0] = 4;
    product(1, 0);
    cudaMemset(out, 0, sizeof(float));
    product(1, 0), product(1, 1), product(1, 1);
    cublasSscal(blas, 1, host, in, 1);
    product(1, 0);
}

static curandGenerator_t make_generator(bool on_host = false)
{
    curandGenerator_t generator;
    (on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator,
                                                                  CURAND_RNG_PSEUDO_DEFAULT);
    return generator;
}

STARTED(count_in_bytes)
{
    curandGenerateUniform(make_generator(), unset, 32); // count_in_bytes: out-of-bounds
    cublasSasum(blas, 8, unset, 1, host);
}

STARTED(odd_count)
{
    curandGenerateNormal(make_generator(), c, 7, 0, 1); // odd_count: invalid-launch
}

STARTED(odd_start)
{
    curandGenerateNormal(make_generator(), c + 1, 6, 0, 1); // odd_start: misaligned
}

STARTED(generator_on_device)
{
    curandGenerateUniform(make_generator(), host, 8); // generator_on_device: invalid-pointer
}

STARTED(generator_on_host)
{
    curandGenerateUniform(make_generator(true), c, 8); // generator_on_host: invalid-pointer
}

STARTED(host_array_too_small)
{
    float few[8];
    curandGenerateUniform(make_generator(true), few, sizeof few); // host_array_too_small: copy-size
}

static cufftHandle make_plan(int n, cufftType type)
{
    cufftHandle plan;
    cufftPlan1d(&plan, n, type, 1);
    return plan;
}

STARTED(no_room_for_spectrum)
{
    cufftExecR2C(make_plan(8, CUFFT_R2C), c, (cufftComplex *)c); // no_room_for_spectrum: out-of-bounds
}

STARTED(right_padding_is_unset)
{
    cudaMemset(unset, 0, 6 * sizeof(float));
    cufftExecR2C(make_plan(6, CUFFT_R2C), unset, (cufftComplex *)unset);
    cublasSasum(blas, 8, unset, 1, host);
}

STARTED(plan_of_other_type)
{
    cufftExecC2R(make_plan(4, CUFFT_R2C), (cufftComplex *)a, c); // plan_of_other_type: invalid-launch
}

// Each launch of the graph draws new numbers, transforms them and adds them up.
CASE(captured)
{
    start();
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    curandGenerator_t generator = make_generator();
    cufftHandle plan = make_plan(4, CUFFT_C2C);
    cublasSetStream(blas, stream), curandSetStream(generator, stream), cufftSetStream(plan, stream);
    curandGenerateSeeds(generator);
    cudaDeviceSynchronize();
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(curandGenerateUniform(generator, unset, 8));
    SHOW(cufftExecC2C(plan, (cufftComplex *)unset, (cufftComplex *)a, CUFFT_FORWARD));
    SHOW(cublasSaxpy(blas, 8, &one, a, 1, c, 1));
    SHOW(cudaStreamEndCapture(stream, &graph));
    cudaGraphInstantiate(&ready, graph, 0);
    for (int i = 0; i < 3; i++) {
        cudaGraphLaunch(ready, stream);
        copy(host, c, 8);
        printf("%.3f %.3f\n", host[0], host[7]);
    }
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    SHOW(cublasSdot(blas, 8, a, 1, c, 1, host));
    SHOW(cudaStreamEndCapture(stream, &graph));
}

CASE(driver_queries)
{
    CUdevice device = 5;
    int value = 0;
    const char *name, *text;
    SHOW(cuInit(1));
    SHOW(cuInit(0));
    SHOW(cuDeviceGet(&device, 99));
    SHOW(cuDeviceGet(&device, 0) + device);
    SHOW(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, device) + value);
    SHOW(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 99));
    SHOW(cudaGetLastError());
    for (int status : {0, 1, 101, 500, 700, 801, 12345})
        if (cuGetErrorName((CUresult)status, &name) + cuGetErrorString((CUresult)status, &text) ==
            0)
            printf("%s: %s\n", name, text);
}

// Each thread has its own power of two as a distance, and a few more steps.
static __global__ void first_draws(unsigned *draws)
{
    unsigned long long far = (1ull << threadIdx.x) + threadIdx.x * 77;
    curandState state;
    curand_init(threadIdx.x, blockIdx.x == 1 ? 0 : far, blockIdx.x == 0 ? 0 : far / 3, &state);
    unsigned first = curand(&state);
    skipahead(1023 + threadIdx.x, &state);
    skipahead_sequence(threadIdx.x, &state);
    draws[blockIdx.x * 64 + threadIdx.x] = first ^ curand(&state);
}

CASE(rand_in_kernel)
{
    unsigned *draws = on_device<unsigned>(192), got[192];
    first_draws<<<3, 64>>>(draws);
    copy(got, draws, 192);
    for (int i = 0; i < 192; i++)
        printf("%08x%s", got[i], i % 8 == 7 ? "\n" : " ");
}

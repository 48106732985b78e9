// Calls each routine of cuBLAS, and prints what blas-*.out holds for a GPU. The values are small
// powers of two, so the results are exact whatever the order of the sums.
#include <cublasLt.h>
#include <cublasXt.h>
#include <cublas_v2.h>
#include <initializer_list>

#include "common.h"

enum { LENGTH = 176, STRIDE = 44, BUFFERS = 3 };
typedef cudaDataType Type;
const Type R16 = CUDA_R_16F, B16 = CUDA_R_16BF, R32 = CUDA_R_32F, R64 = CUDA_R_64F,
           C32 = CUDA_C_32F, C64 = CUDA_C_64F, I8 = CUDA_R_8I, I32 = CUDA_R_32I;

static int parts(Type type)
{
    return type == C32 || type == C64 ? 2 : 1;
}

static int part_size(Type type)
{
    return type == I8 ? 1 : type == R16 || type == B16 ? 2 : type == R64 || type == C64 ? 8 : 4;
}

static void put(void *to, int i, Type type, double value)
{
    if (type == R16)
        ((__half *)to)[i] = __float2half(value);
    else if (type == B16)
        ((__nv_bfloat16 *)to)[i] = __float2bfloat16(value);
    else if (type == I8)
        ((signed char *)to)[i] = value;
    else if (type == I32)
        ((int *)to)[i] = value;
    else if (part_size(type) == 4)
        ((float *)to)[i] = value;
    else
        ((double *)to)[i] = value;
}

static double get(const void *from, int i, Type type)
{
    return type == R16            ? __half2float(((__half *)from)[i])
           : type == B16          ? __bfloat162float(((__nv_bfloat16 *)from)[i])
           : type == I8           ? ((signed char *)from)[i]
           : type == I32          ? ((int *)from)[i]
           : part_size(type) == 4 ? ((float *)from)[i]
                                  : ((double *)from)[i];
}

static cublasHandle_t blas;
static char *pool, *scalars, start[BUFFERS][LENGTH * 16];
static void **tables;
static Type types[BUFFERS], scalar_type, result_type;

// Every argument is passed as 64 bits, with a letter for its kind.
struct Argument {
    char kind;
    long long value;
    Argument(int value) : kind('i'), value(value)
    {
    }
    Argument(long long value) : kind('-'), value(value)
    {
    }
    Argument(void *value) : kind('-'), value((long long)value)
    {
    }
    Argument(cublasOperation_t value) : kind('3'), value(value)
    {
    }
    Argument(cublasFillMode_t value) : kind('2'), value(value)
    {
    }
    Argument(cublasDiagType_t value) : kind('2'), value(value)
    {
    }
    Argument(cublasSideMode_t value) : kind('2'), value(value)
    {
    }
    Argument(Type value) : kind('-'), value(value)
    {
    }
    Argument(cublasComputeType_t value) : kind('-'), value(value)
    {
    }
    Argument(cublasGemmAlgo_t value) : kind('-'), value(value)
    {
    }
    Argument(char kind, int value) : kind(kind), value(value)
    {
    }
    Argument() : kind(0), value(0)
    {
    }
};
struct Arguments {
    Argument at[24];
};

#define A (pool)
#define B (pool + sizeof start[0])
#define C (pool + 2 * sizeof start[0])
#define AS (tables)
#define BS (tables + 4)
#define CS (tables + 8)
#define ALPHA (scalars)
#define BETA (scalars + 64)
#define RESULT (scalars + 128)

static void use_types(Type a, Type b, Type c, Type scalar, Type result)
{
    types[0] = a, types[1] = b, types[2] = c, scalar_type = scalar, result_type = result;
    static const double values[] = {1, -2, 2, -1, 1, 2, -1};
    void *pointers[4 * BUFFERS];
    for (int k = 0; k < BUFFERS; k++) {
        int n = parts(types[k]);
        for (int i = 0; i < LENGTH * n; i++) {
            int pick = i / n * (i / n + 3 + k) / 2 + k;
            put(start[k], i, types[k], n == 2 && pick % 3 == i % 2 ? 0 : values[pick % 7]);
        }
        for (int i = 0; i < 4; i++)
            pointers[4 * k + i] =
                pool + k * sizeof start[0] + (3 - i) * STRIDE * n * part_size(types[k]);
    }
    copy(tables, pointers, 4 * BUFFERS);
    put(ALPHA, 0, scalar, 2), put(ALPHA, 1, scalar, 1);
    put(BETA, 0, scalar, -1), put(BETA, 1, scalar, 2);
    for (int i = 0; i < 5; i++)
        put(ALPHA + 16, i, scalar, i == 0 ? -1 : i);
}

static int call(void *function, const Arguments &arguments)
{
    typedef long long L;
    const Argument *a = arguments.at;
    return ((int (*)(void *, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L, L,
                     L))function)(blas, a[0].value, a[1].value, a[2].value, a[3].value, a[4].value,
                                  a[5].value, a[6].value, a[7].value, a[8].value, a[9].value,
                                  a[10].value, a[11].value, a[12].value, a[13].value, a[14].value,
                                  a[15].value, a[16].value, a[17].value, a[18].value, a[19].value,
                                  a[20].value, a[21].value, a[22].value);
}

// A weighted sum of what the call changes.
static double effect(void *function, const Arguments &arguments)
{
    static char end[BUFFERS][LENGTH * 16];
    copy(pool, start[0], sizeof start);
    memset(RESULT, 0, 16);
    if (call(function, arguments) != 0)
        return 0;
    copy(end[0], pool, sizeof end);
    double sum =
        get(RESULT, 0, result_type) + (parts(result_type) - 1) * 3 * get(RESULT, 1, result_type);
    for (int k = 0; k < BUFFERS; k++)
        for (int i = 0, same = memcmp(start[k], end[k], sizeof end[k]) == 0;
             !same && i < LENGTH * parts(types[k]); i++)
            sum += (get(end[k], i, types[k]) - get(start[k], i, types[k])) * (i % 23 + k + 1);
    return sum;
}

// Over each value of each enum, from the argument `i` on.
static double all_effects(void *function, Arguments &arguments, int i)
{
    Argument &argument = arguments.at[i];
    if (argument.kind == 0)
        return effect(function, arguments);
    if (argument.kind != '2' && argument.kind != '3')
        return all_effects(function, arguments, i + 1);
    double sum = 0;
    for (argument.value = 0; argument.value < argument.kind - '0'; argument.value++)
        sum += all_effects(function, arguments, i + 1) * (1 + argument.value * (i + 1));
    return sum;
}

// The status for each of -1 to 4 in place of each size and enum: first with the first value of
// every enum, and then with the second.
static void print_statuses(void *function, Arguments arguments)
{
    for (int other = 0, has_enum = 0; other <= has_enum; other++) {
        for (Argument &argument : arguments.at)
            if (argument.kind == '2' || argument.kind == '3')
                argument.value = other, has_enum = 1;
        printf(other ? " |" : "");
        for (Argument &argument : arguments.at) {
            if (argument.kind == 0 || argument.kind == '-')
                continue;
            Argument kept = argument;
            printf(" ");
            for (int value : {-1, 0, 1, 2, 3, 4}) {
                argument.value = value;
                if ((kept.kind != '+' || value >= 0) && (kept.kind != '3' || value != 3))
                    printf("%x", call(function, arguments));
            }
            argument = kept;
        }
    }
}

static enum { RESULTS, STATUSES } wanted;

static void test(const char *name, void *function, Arguments arguments)
{
    printf("%s", name + strlen("cublas"));
    if (wanted == RESULTS) {
        printf(" %.6g", all_effects(function, arguments, 0));
    } else {
        copy(pool, start[0], sizeof start);
        print_statuses(function, arguments);
        cudaDeviceSynchronize();
    }
    printf("\n");
}

#define TEST(name, ...) test(#name, (void *)name, {{__VA_ARGS__}})
#define AS_TYPE(type, scalar, result, name, ...) \
    use_types(type, type, type, scalar, result), TEST(name, __VA_ARGS__)
#define REAL(name, ...)                                 \
    AS_TYPE(R32, R32, R32, cublasS##name, __VA_ARGS__), \
        AS_TYPE(R64, R64, R64, cublasD##name, __VA_ARGS__)
#define COMPLEX(name, ...)                              \
    AS_TYPE(C32, C32, C32, cublasC##name, __VA_ARGS__), \
        AS_TYPE(C64, C64, C64, cublasZ##name, __VA_ARGS__)
#define ALL(name, ...) REAL(name, __VA_ARGS__), COMPLEX(name, __VA_ARGS__)
#define HALF(name, ...) AS_TYPE(R16, R16, R16, cublasH##name, __VA_ARGS__)
#define INDEX(name)                                              \
    AS_TYPE(R32, R32, I32, cublasIs##name, 9, C, 2, RESULT),     \
        AS_TYPE(R64, R64, I32, cublasId##name, 9, C, 2, RESULT), \
        AS_TYPE(C32, R32, I32, cublasIc##name, 9, C, 2, RESULT), \
        AS_TYPE(C64, R64, I32, cublasIz##name, 9, C, 2, RESULT)
#define NORM(name)                                                                        \
    REAL(name, 9, A, 2, RESULT), AS_TYPE(C32, R32, R32, cublasSc##name, 9, A, 2, RESULT), \
        AS_TYPE(C64, R64, R64, cublasDz##name, 9, A, 2, RESULT)

static void start_blas()
{
    cublasCreate(&blas);
    pool = on_device<char>(sizeof start);
    tables = on_device<void *>(4 * BUFFERS);
    cudaMallocHost(&scalars, 256);
    memset(scalars, 0, 256);
}

const cublasOperation_t op = CUBLAS_OP_N;
const cublasFillMode_t uplo = CUBLAS_FILL_MODE_LOWER;
const cublasDiagType_t diag = CUBLAS_DIAG_NON_UNIT;
const cublasSideMode_t side = CUBLAS_SIDE_LEFT;
const long long stride = STRIDE;
const Argument items('+', 2); // A negative count would make the device fail.

static void test_gemm_ex(Type in, Type out, Type scalar, cublasComputeType_t compute)
{
    use_types(in, in, out, scalar, R32);
    TEST(cublasGemmEx_64, op, op, 4, 4, 4, ALPHA, A, in, 4, B, in, 8, BETA, C, out, 8, compute,
         CUBLAS_GEMM_DEFAULT);
}

static void test_all()
{
    INDEX(amax), INDEX(amin), NORM(asum), NORM(nrm2);
    ALL(axpy, 5, ALPHA, A, 2, B, -3);
    ALL(copy, 5, A, -2, B, 3);
    ALL(swap, 5, A, 2, B, 1);
    ALL(scal, 5, ALPHA, A, 2);
    AS_TYPE(C32, R32, R32, cublasCsscal, 5, ALPHA, A, 2);
    AS_TYPE(C64, R64, R64, cublasZdscal, 5, ALPHA, A, 2);
    REAL(dot, 5, A, 2, B, -1, RESULT);
    COMPLEX(dotu, 5, A, 2, B, -1, RESULT), COMPLEX(dotc, 5, A, 2, B, -1, RESULT);
    REAL(rot, 5, A, 2, B, 1, ALPHA, BETA);
    AS_TYPE(C32, R32, R32, cublasCsrot, 5, A, 2, B, 1, ALPHA, BETA);
    AS_TYPE(C64, R64, R64, cublasZdrot, 5, A, 2, B, 1, ALPHA, BETA);
    REAL(rotm, 5, A, 2, B, 1, ALPHA + 16);

    ALL(gemv, op, 3, 4, ALPHA, A, 5, B, 2, BETA, C, -1);
    ALL(gbmv, op, 3, 4, 1, 2, ALPHA, A, 5, B, 2, BETA, C, 1);
    ALL(trmv, uplo, op, diag, 3, A, 5, B, 2), ALL(trsv, uplo, op, diag, 3, A, 5, B, 2);
    ALL(tbmv, uplo, op, diag, 3, 1, A, 4, B, 2), ALL(tbsv, uplo, op, diag, 3, 1, A, 4, B, 2);
    ALL(tpmv, uplo, op, diag, 3, A, B, 2), ALL(tpsv, uplo, op, diag, 3, A, B, 2);
    REAL(symv, uplo, 3, ALPHA, A, 5, B, 2, BETA, C, 1);
    COMPLEX(hemv, uplo, 3, ALPHA, A, 5, B, 2, BETA, C, 1);
    REAL(sbmv, uplo, 3, 1, ALPHA, A, 4, B, 2, BETA, C, 1);
    COMPLEX(hbmv, uplo, 3, 1, ALPHA, A, 4, B, 2, BETA, C, 1);
    REAL(spmv, uplo, 3, ALPHA, A, B, 2, BETA, C, 1),
        COMPLEX(hpmv, uplo, 3, ALPHA, A, B, 2, BETA, C, 1);
    REAL(ger, 3, 4, ALPHA, A, 2, B, 1, C, 5);
    COMPLEX(geru, 3, 4, ALPHA, A, 2, B, 1, C, 5), COMPLEX(gerc, 3, 4, ALPHA, A, 2, B, 1, C, 5);
    REAL(syr, uplo, 3, ALPHA, A, 2, C, 5), COMPLEX(her, uplo, 3, ALPHA, A, 2, C, 5);
    REAL(spr, uplo, 3, ALPHA, A, 2, C), COMPLEX(hpr, uplo, 3, ALPHA, A, 2, C);
    REAL(syr2, uplo, 3, ALPHA, A, 2, B, 1, C, 5), COMPLEX(her2, uplo, 3, ALPHA, A, 2, B, 1, C, 5);
    REAL(spr2, uplo, 3, ALPHA, A, 2, B, 1, C), COMPLEX(hpr2, uplo, 3, ALPHA, A, 2, B, 1, C);
    ALL(gemvBatched, op, 3, 4, ALPHA, AS, 5, BS, 2, BETA, CS, 1, items);
    ALL(gemvStridedBatched, op, 3, 4, ALPHA, A, 5, stride, B, 2, stride, BETA, C, 1, stride, items);

#define GEMM op, op, 3, 4, 2, ALPHA, A, 5, B, 6, BETA, C, 7
#define BATCHED op, op, 3, 4, 2, ALPHA, AS, 5, BS, 6, BETA, CS, 7, items
#define STRIDED op, op, 3, 4, 2, ALPHA, A, 5, 0LL, B, 6, stride, BETA, C, 7, stride, items
    ALL(gemm, GEMM), HALF(gemm, GEMM), COMPLEX(gemm3m, GEMM);
    ALL(gemmBatched, BATCHED), HALF(gemmBatched, BATCHED);
    ALL(gemmStridedBatched, STRIDED), HALF(gemmStridedBatched, STRIDED);
    ALL(symm, side, uplo, 3, 4, ALPHA, A, 5, B, 6, BETA, C, 7);
    COMPLEX(hemm, side, uplo, 3, 4, ALPHA, A, 5, B, 6, BETA, C, 7);
    ALL(syrk, uplo, op, 3, 2, ALPHA, A, 5, BETA, C, 7),
        COMPLEX(herk, uplo, op, 3, 2, ALPHA, A, 5, BETA, C, 7);
    ALL(syr2k, uplo, op, 3, 2, ALPHA, A, 5, B, 6, BETA, C, 7);
    COMPLEX(her2k, uplo, op, 3, 2, ALPHA, A, 5, B, 6, BETA, C, 7);
    ALL(trsm, side, uplo, op, diag, 3, 2, ALPHA, A, 5, B, 6);
    ALL(trsmBatched, side, uplo, op, diag, 3, 2, ALPHA, AS, 5, BS, 6, items);
    ALL(trmm, side, uplo, op, diag, 3, 2, ALPHA, A, 5, B, 6, C, 7);
    ALL(geam, op, op, 3, 4, ALPHA, A, 5, BETA, B, 6, C, 7);
    ALL(dgmm, side, 3, 4, A, 5, B, 2, C, 7);

    test_gemm_ex(R16, R16, R16, CUBLAS_COMPUTE_16F),
        test_gemm_ex(R16, R16, R32, CUBLAS_COMPUTE_32F);
    test_gemm_ex(R16, R32, R32, CUBLAS_COMPUTE_32F),
        test_gemm_ex(B16, B16, R32, CUBLAS_COMPUTE_32F);
    test_gemm_ex(I8, R32, R32, CUBLAS_COMPUTE_32F);
    if (wanted == RESULTS) // A GPU refuses some sizes that are not multiples of 4.
        test_gemm_ex(I8, I32, I32, CUBLAS_COMPUTE_32I);
    test_gemm_ex(R32, R32, R32, CUBLAS_COMPUTE_32F_FAST_TF32),
        test_gemm_ex(R64, R64, R64, CUBLAS_COMPUTE_64F);
    test_gemm_ex(C32, C32, C32, CUBLAS_COMPUTE_32F),
        test_gemm_ex(C64, C64, C64, CUBLAS_COMPUTE_64F);
    use_types(R16, R16, R32, R32, R32);
    TEST(cublasSgemmEx, op, op, 3, 4, 2, ALPHA, A, R16, 5, B, R16, 6, BETA, C, R32, 7);
    test("cublasGemmBatchedEx",
         (void *)(cublasStatus_t(*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                    int, const void *, const void *const *, Type, int,
                                    const void *const *, Type, int, const void *, void *const *,
                                    Type, int, int, cublasComputeType_t,
                                    cublasGemmAlgo_t))cublasGemmBatchedEx,
         {{op, op, 3, 4, 2, ALPHA, AS, R16, 5, BS, R16, 6, BETA, CS, R32, 7, items,
           CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT}});
    TEST(cublasGemmStridedBatchedEx_64, op, op, 3, 4, 2, ALPHA, A, R16, 5, stride, B, R16, 6,
         stride, BETA, C, R32, 7, stride, items, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    use_types(R16, R16, R16, R32, R16);
    TEST(cublasAxpyEx, 5, ALPHA, R32, A, R16, 2, B, R16, 1, R32);
    TEST(cublasScalEx, 5, ALPHA, R32, A, R16, 2, R32);
    TEST(cublasDotEx, 5, A, R16, 2, B, R16, 1, RESULT, R16, R32);
    TEST(cublasNrm2Ex, 5, A, R16, 2, RESULT, R16, R32);
    AS_TYPE(R32, R32, R32, cublasSgemm_64, GEMM);
    AS_TYPE(R64, R64, R64, cublasDaxpy_64, 5, ALPHA, A, 2, B, -3);
}

CASE(blas_results)
{
    start_blas();
    test_all();
}

CASE(blas_results_by_device_pointers)
{
    start_blas();
    cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
    test_all();
}

CASE(blas_statuses)
{
    start_blas();
    wanted = STATUSES;
    test_all();
}

// Vectors of no elements, and increments that are not positive.
CASE(blas_edges)
{
    start_blas();
    for (int n : {-1, 0, 3}) {
        for (int step : {-2, 0, 1}) {
            AS_TYPE(R32, R32, I32, cublasIsamax, n, A, step, RESULT);
            AS_TYPE(R32, R32, R32, cublasSasum, n, A, step, RESULT);
            TEST(cublasSnrm2, n, A, step, RESULT);
            TEST(cublasSdot, n, A, step, B, 1, RESULT);
            TEST(cublasSscal, n, ALPHA, A, step);
            TEST(cublasSaxpy, n, ALPHA, A, step, B, 1);
            TEST(cublasScopy, n, A, step, B, 1);
            TEST(cublasSdgmm, side, n + 1, 2, A, 5, B, step, C, 7);
        }
    }
    TEST(cublasSgemv, op, 3, 0, ALPHA, A, 5, B, 1, BETA, C, 1);
    TEST(cublasSgemm, op, op, 3, 2, 0, ALPHA, A, 5, B, 5, BETA, C, 5);
    TEST(cublasSsyrk, uplo, op, 3, 0, ALPHA, A, 5, BETA, C, 5);
    TEST(cublasStrmm, side, uplo, op, diag, 3, 2, ALPHA, A, 5, B, 6, B, 6);
    AS_TYPE(C32, C32, C32, cublasCrot, 5, A, 2, B, 1, ALPHA, BETA);
    for (char *zero : {ALPHA, BETA}) {
        use_types(R32, R32, R32, R32, R32);
        put(zero, 0, R32, 0);
        TEST(cublasSgemm, GEMM);
        TEST(cublasSgeam, op, op, 3, 4, ALPHA, A, 5, BETA, B, 6, C, 7);
        TEST(cublasStrsm, side, uplo, op, diag, 3, 2, ALPHA, A, 5, B, 6);
        TEST(cublasStrmm, side, uplo, op, diag, 3, 2, ALPHA, A, 5, B, 6, C, 7);
        TEST(cublasSger, 3, 4, ALPHA, A, 2, B, 1, C, 5);
    }
}

// For each type of A and B, and each type of C: the status with each compute type.
CASE(blas_types)
{
    start_blas();
    const Type all[] = {R16, B16, R32, R64, C32, C64, I8, I32};
    for (Type in : all) {
        for (Type out : all) {
            printf("%d %d: ", in, out);
            for (int compute : {0, 1, 2, 4, 5, 10, 64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77, 99})
                printf("%x",
                       cublasGemmEx(blas, op, op, 4, 4, 4, ALPHA, A, in, 4, B, in, 4, BETA, C, out,
                                    4, (cublasComputeType_t)compute, CUBLAS_GEMM_DEFAULT));
            printf(" %x ", cublasSgemmEx(blas, op, op, 4, 4, 4, (float *)ALPHA, A, in, 4, B, in, 4,
                                         (float *)BETA, C, out, 4));
            for (Type compute : all)
                printf("%x", cublasAxpyEx(blas, 4, ALPHA, out, A, in, 1, B, in, 1, compute));
            printf(" ");
            for (Type compute : all)
                printf("%x", cublasScalEx(blas, 4, ALPHA, out, A, in, 1, compute));
            printf(" ");
            for (Type compute : all)
                printf("%x", cublasDotEx(blas, 4, A, in, 1, B, in, 1, RESULT, out, compute));
            printf(" ");
            for (Type compute : all)
                printf("%x", cublasNrm2Ex(blas, 4, A, in, 1, RESULT, out, compute));
            printf("\n");
        }
    }
    SHOW(cublasGemmEx(blas, op, op, 4, 4, 4, ALPHA, A, R16, 4, B, R32, 4, BETA, C, R32, 4,
                      CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
    for (int algo : {-2, 0, 23, 24, 99, 115, 116, 999})
        SHOW(cublasGemmEx(blas, op, op, 4, 4, 4, ALPHA, A, R32, 4, B, R32, 4, BETA, C, R32, 4,
                          CUBLAS_COMPUTE_32F, (cublasGemmAlgo_t)algo));
}

CASE(blas_calls)
{
    start_blas();
    use_types(R32, R32, R32, R32, R32);
    copy(pool, start[0], sizeof start);
    float *a = (float *)A, *b = (float *)B, *c = (float *)C, host[64] = {}, one = 1, zero = 0;
    int index = 7;
    cudaStream_t stream, got;
    cublasPointerMode_t pointers;
    cublasMath_t math;
    cublasAtomicsMode_t atomics;
    cudaStreamCreate(&stream);
    SHOW(cublasDestroy(NULL));
    SHOW(cublasSetStream(NULL, stream));
    SHOW(cublasSscal(NULL, 4, &one, a, 1));
    SHOW(cublasSgemm(NULL, op, op, 2, 2, 2, &one, a, 2, b, 2, &one, c, 2));
    SHOW(cublasGetStream(blas, &got) + 100 * (got == 0));
    SHOW(cublasSetStream(blas, stream) + cublasGetStream(blas, &got) + 100 * (got == stream));
    SHOW(cublasSetStream(blas, 0));
    SHOW(cublasGetStream(blas, NULL));
    SHOW(cublasGetPointerMode(blas, &pointers) + 100 * pointers);
    SHOW(cublasSetPointerMode(blas, (cublasPointerMode_t)2));
    SHOW(cublasGetMathMode(blas, &math) + 100 * math);
    for (int mode : {1, 2, 3, 4, 5, 8, 9, 16, 19, 32, 0})
        printf("math %d: %d\n", mode, cublasSetMathMode(blas, (cublasMath_t)mode));
    SHOW(cublasGetAtomicsMode(blas, &atomics) + 100 * atomics);
    SHOW(cublasSetAtomicsMode(blas, CUBLAS_ATOMICS_ALLOWED));
    SHOW(cublasSetAtomicsMode(blas, (cublasAtomicsMode_t)2));
    SHOW(cublasSetSmCountTarget(blas, -1));
    SHOW(cublasSetSmCountTarget(blas, 8) + cublasGetSmCountTarget(blas, &index) + 100 * index);
    SHOW(cublasSetWorkspace(blas, A + 4, 256));
    SHOW(cublasSetWorkspace(blas, NULL, 0));
    SHOW(cublasSetStream(blas, 0));
    SHOW(cublasGetProperty((libraryPropertyType)9, &index));
    for (int status : {0, 1, 2, 3, 7, 8, 11, 13, 14, 15, 16})
        printf("%s: %s\n", cublasGetStatusName((cublasStatus_t)status),
               cublasGetStatusString((cublasStatus_t)status));

    SHOW(cublasGetMatrix(3, 2, 4, b, 5, host, 4));
    SHOW(cublasSetVectorAsync(3, 4, host, 2, a, 3, stream));
    SHOW(cublasGetVectorAsync(3, 4, a, 3, host + 8, 1, stream));
    SHOW(cublasSetMatrixAsync(2, 2, 4, host, 4, a, 2, stream));
    SHOW(cublasGetMatrixAsync(2, 2, 4, a, 2, host + 11, 2, stream));
    cudaStreamSynchronize(stream);
    for (int i = 0; i < 16; i++)
        printf("%g%s", host[i], i == 15 ? "\n" : " ");

    SHOW(cublasSetVector(-1, 4, host, 1, a, 1));
    SHOW(cublasSetVector(0, 4, host, 0, a, 1));
    SHOW(cublasSetVector(4, 0, host, 1, a, 1));
    SHOW(cublasSetVector(4, 4, host, 0, a, 1));
    SHOW(cublasSetVector(4, 4, host, 1, a, -1));
    SHOW(cublasSetVector(4, 4, host, 1, NULL, 1));
    SHOW(cublasSetVector(4, 4, host, 1, host + 8, 1));
    SHOW(cublasSetVector(4, 4, b, 1, a, 1));
    SHOW(cublasGetVector(4, 4, host, 1, a, 1));
    SHOW(cudaGetLastError());
    SHOW(cublasSetMatrix(-1, 2, 4, host, 4, a, 4));
    SHOW(cublasSetMatrix(0, 2, 4, host, 0, a, 4));
    SHOW(cublasSetMatrix(4, 2, 4, host, 0, a, 4));
    SHOW(cublasSetMatrix(4, 2, 4, host, 3, a, 4));
    SHOW(cublasSetMatrix(4, 1, 4, host, 3, a, 4));
    SHOW(cublasGetMatrix(4, 2, 4, a, 4, host, 3));
    SHOW(cudaGetLastError());

    SHOW(cublasSgemm(blas, op, op, 2, 2, 2, NULL, a, 2, b, 2, &one, c, 2));
    SHOW(cublasSgemm(blas, op, op, 2, 2, 2, &one, NULL, 2, b, 2, &one, c, 2));
    SHOW(cublasSgemm(blas, op, op, 2, 2, 2, &one, a, 2, b, 2, &one, NULL, 2));
    SHOW(cublasSdot(blas, 2, a, 1, b, 1, c));
    SHOW(cublasSgemm(blas, op, op, 2, 2, 2, &one, a, 1, b, 2, &one, c, 2));
    SHOW(cudaGetLastError());
    SHOW(cublasSgemm(blas, op, op, 2, 2, 2, &zero, NULL, 2, NULL, 2, &one, c, 2));
    SHOW(cublasSgemm(blas, op, op, 0, 0, 0, &one, NULL, 0, NULL, 0, &one, NULL, 0));
    SHOW(cublasSgemm(blas, op, op, 0, 0, 0, &one, NULL, 1, NULL, 1, &one, NULL, 1));
    SHOW(cublasSgeam(blas, op, op, 2, 2, &one, a, 2, &zero, NULL, 2, c, 2));
    SHOW(cublasSgeam(blas, CUBLAS_OP_T, op, 2, 3, &one, a, 3, &zero, NULL, 1, c, 2));
    SHOW(cublasSgeam(blas, op, op, 2, 2, &one, c, 2, &one, b, 2, c, 2));
    SHOW(cublasSgeam(blas, op, op, 2, 2, &one, c, 3, &one, b, 2, c, 2));
    SHOW(cublasSgeam(blas, CUBLAS_OP_T, op, 2, 2, &one, c, 2, &one, b, 2, c, 2));
    SHOW(cublasSgeam(blas, op, CUBLAS_OP_T, 2, 2, &one, a, 2, &zero, c, 2, c, 2));
    SHOW(cublasSgeam(blas, op, op, 2, 2, &one, a, 2, &zero, c, 3, c, 2));
    SHOW(cublasIsamax(blas, 0, a, 1, &index) + 100 * index);
    SHOW(cudaDeviceSynchronize());

    float g[4] = {3, -4}, d[4] = {2, 1, 3, 1}, param[5] = {};
    SHOW(cublasSrotg(blas, g, g + 1, g + 2, g + 3));
    SHOW(cublasSrotmg(blas, d, d + 1, d + 2, d + 3, param));
    printf("%.4f %.4f %.4f %.4f\n", g[0], g[1], g[2], g[3]);
    printf("%.4f %.4f %.4f %.4f %.4f %.4f\n", d[0], d[1], d[2], param[0], param[2], param[3]);
    SHOW(cublasDestroy(blas));
}

// A batch of two small matrices, of which the second is singular.
CASE(blas_factors)
{
    start_blas();
    double host[2][12] = {{1, 4, 2, 0, 2, 1, -1, 0, 3, 0, 2, 0},
                          {1, 2, 1, 0, 2, 4, 2, 0, 1, 1, 3, 0}},
           out[24];
    double *a = (double *)A, *c = (double *)C, *pointers[] = {a, a + 12, c, c + 12};
    double **as = (double **)tables, **cs = as + 2;
    int *pivots = on_device<int>(8), *info = pivots + 6, numbers[8], status = 5;
    copy(as, pointers, 4);
    auto print = [&](double *from, int count) {
        copy(out, from, 24), copy(numbers, pivots, 8);
        for (int i = 0; i < count; i++)
            printf("%.4f ", out[i] + 1e-9);
        for (int number : numbers)
            printf(" %d", number);
        printf("\n");
    };
    copy(a, host[0], 24);
    SHOW(cublasDgetrfBatched(blas, 3, as, 4, NULL, info, 2));
    print(a, 12);
    copy(a, host[0], 24);
    SHOW(cublasDgetrfBatched(blas, 3, as, 4, pivots, info, 2));
    print(a, 24);
    SHOW(cublasDgetriBatched(blas, 3, as, 4, pivots, cs, 3, info, 2));
    print(c, 9);
    for (cublasOperation_t trans : {CUBLAS_OP_N, CUBLAS_OP_T}) {
        copy(c, host[1], 12);
        SHOW(cublasDgetrsBatched(blas, trans, 3, 2, as, 4, pivots, cs, 4, &status, 1) +
             100 * status);
        print(c, 8);
    }
    SHOW(cublasDgetrfBatched(blas, 3, as, 2, pivots, info, 2));
    SHOW(cublasDgetrfBatched(blas, -1, as, 4, pivots, info, 2));
    SHOW(cublasDgetriBatched(blas, 3, as, 4, pivots, cs, 2, info, 2));
}

// D goes to the second half of C's buffer. With `depth` other than 4, the sizes do not agree.
static void test_matmul(Type type, int order, int transa, int epilogue, int depth = 4, int ld = 8)
{
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t layouts[3];
    cublasLtMatmulPreference_t preference;
    cublasLtMatmulHeuristicResult_t chosen;
    cublasLtHandle_t light;
    int sizes[3][2] = {{transa ? 4 : 8, transa ? 8 : 4}, {depth, 2}, {8, 2}}, count = 0;
    char end[sizeof start[0]], *bias = B + 256, *d = C + 256;
    use_types(type, type, type, R32, R32);
    put(ALPHA, 0, R32, 0.25);
    copy(pool, start[0], sizeof start);
    cublasLtCreate(&light);
    cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, R32);
    cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSA, &transa, 4);
    cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue, 4);
    if (epilogue != CUBLASLT_EPILOGUE_DEFAULT)
        cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias, 8);
    for (int i = 0; i < 3; i++) {
        cublasLtMatrixLayoutCreate(&layouts[i], type, sizes[i][0], sizes[i][1], ld);
        cublasLtMatrixLayoutSetAttribute(layouts[i], CUBLASLT_MATRIX_LAYOUT_ORDER, &order, 4);
    }
    cublasLtMatmulPreferenceCreate(&preference);
    bool is_right = depth == 4 && ld == 8;
    if (is_right)
        cublasLtMatmulAlgoGetHeuristic(light, product, layouts[0], layouts[1], layouts[2],
                                       layouts[2], preference, 1, &chosen, &count);
    int status =
        cublasLtMatmul(light, product, ALPHA, A, layouts[0], B, layouts[1], BETA, C, layouts[2], d,
                       layouts[2], count > 0 ? &chosen.algo : NULL, NULL, 0, 0);
    copy(end, d, sizeof end - 256);
    double sum = 0;
    for (int i = 0; i < 64; i++)
        sum += get(end, i, type) * (i % 5 + 1);
    printf("%d %d %d %d: %d %d %.1f\n", type, order, transa, epilogue, count, status, sum);
    for (cublasLtMatrixLayout_t layout : layouts)
        cublasLtMatrixLayoutDestroy(layout);
    cublasLtMatmulPreferenceDestroy(preference);
    cublasLtMatmulDescDestroy(product);
    cublasLtDestroy(light);
}

CASE(blas_variants)
{
    start_blas();
    for (Type type : {R32, R16}) {
        for (int i = 0; i < 4; i++)
            test_matmul(type, i / 2, i % 2, CUBLASLT_EPILOGUE_DEFAULT);
        test_matmul(type, 0, 0, CUBLASLT_EPILOGUE_RELU_BIAS);
    }
    test_matmul(R32, 0, 1, CUBLASLT_EPILOGUE_GELU_BIAS);
    test_matmul(R32, 0, 0, CUBLASLT_EPILOGUE_RELU);
    test_matmul(R32, 0, 0, CUBLASLT_EPILOGUE_DEFAULT, 3);
    test_matmul(R32, 0, 0, CUBLASLT_EPILOGUE_DEFAULT, 4, 7);

    cublasXtHandle_t xt;
    int device = 0;
    float a[] = {1, 2, 3, 4, 5, 6}, c[] = {1, 1, 1, 1}, one = 1;
    SHOW(cublasXtCreate(&xt));
    SHOW(cublasXtDeviceSelect(xt, 1, &device));
    SHOW(cublasXtSgemm(xt, op, op, 2, 2, 3, &one, a, 2, (float *)B, 3, &one, c, 2));
    printf("%g %g %g %g\n", c[0], c[1], c[2], c[3]);
    SHOW(cublasXtDestroy(xt));
}

// Runs transforms with cuFFT, and prints what fft-*.out holds for a GPU.
#include <cufftXt.h>
#include <initializer_list>

#include "common.h"

enum { LENGTH = 2048 };

struct Layout {
    int embed[3], stride, distance;
};

// Prints a weighted sum of all of the output array, so a value in the wrong place changes it.
template <class Real> static void transform(cufftHandle plan, int type, bool in_place, int row)
{
    static Real host[LENGTH], *in = on_device<Real>(LENGTH), *other = on_device<Real>(LENGTH);
    int direction = in_place ? CUFFT_INVERSE : CUFFT_FORWARD;
    Real *out = in_place ? in : other;
    for (int i = 0; i < LENGTH; i++)
        host[i] = i * (i + 3) / 2 % 7 - 3;
    copy(in, host, LENGTH), copy(other, host, LENGTH);
    auto run = [&](int type, void *from, void *to) {
        switch (type) {
        case CUFFT_C2C:
            return cufftExecC2C(plan, (cufftComplex *)from, (cufftComplex *)to, direction);
        case CUFFT_R2C:
            return cufftExecR2C(plan, (float *)from, (cufftComplex *)to);
        case CUFFT_C2R:
            return cufftExecC2R(plan, (cufftComplex *)from, (float *)to);
        case CUFFT_Z2Z:
            return cufftExecZ2Z(plan, (cufftDoubleComplex *)from, (cufftDoubleComplex *)to,
                                direction);
        case CUFFT_D2Z:
            return cufftExecD2Z(plan, (double *)from, (cufftDoubleComplex *)to);
        default:
            return cufftExecZ2D(plan, (cufftDoubleComplex *)from, (double *)to);
        }
    };
    int status = run(type, in, out);
    copy(host, out, LENGTH);
    double sum = 0;
    // A GPU leaves its own intermediate values in the padding of real rows.
    bool is_padded = in_place && (type == CUFFT_C2R || type == CUFFT_Z2D);
    for (int i = 0; i < LENGTH; i++)
        if (!is_padded || i % (row / 2 * 2 + 2) < row)
            sum += host[i] * (i % 13 - 6) / 16;
    printf(status != 0 ? " !%.0f" : " %.1f", status != 0 ? status : sum + 0.0123);
}

static void test(const char *name, int rank, int x, int y, int z, int batch, Layout *from = NULL,
                 Layout *to = NULL)
{
    int n[] = {x, y, z};
    printf("%s:", name);
    for (cufftType type : {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D}) {
        cufftHandle plan;
        int status =
            from != NULL ? cufftPlanMany(&plan, rank, n, from->embed, from->stride, from->distance,
                                         to->embed, to->stride, to->distance, type, batch)
            : rank == 1  ? cufftPlan1d(&plan, x, type, batch)
            : batch > 1  ? cufftPlanMany(&plan, rank, n, NULL, 7, 7, NULL, 7, 7, type, batch)
            : rank == 2  ? cufftPlan2d(&plan, x, y, type)
                         : cufftPlan3d(&plan, x, y, z, type);
        printf(" |");
        if (status != 0) {
            printf(" plan!%d", status);
            continue;
        }
        for (int in_place = 0; in_place <= (from == NULL); in_place++)
            (type < CUFFT_Z2Z ? transform<float> : transform<double>)(plan, type, in_place,
                                                                      n[rank - 1]);
        cufftDestroy(plan);
    }
    printf("\n");
}

CASE(fft_results)
{
    test("1", 1, 1, 0, 0, 3);
    test("16", 1, 16, 0, 0, 1);
    test("15 by 3", 1, 15, 0, 0, 3);
    test("12 by 3", 1, 12, 0, 0, 3);
    test("131", 1, 131, 0, 0, 2);
    test("4 x 6", 2, 4, 6, 0, 1);
    test("5 x 7 by 2", 2, 5, 7, 0, 2);
    test("3 x 4 x 6", 3, 3, 4, 6, 1);
    test("2 x 3 x 5 by 2", 3, 2, 3, 5, 2);
    Layout columns = {{8}, 5, 1}, rows = {{8}, 1, 10}, wide = {{5, 9}, 2, 100},
           tall = {{7, 8}, 1, 60};
    Layout box = {{3, 5, 7}, 1, 120}, unset = {{0}, 1, 10};
    test("columns", 1, 8, 0, 0, 5, &columns, &rows);
    test("rows", 1, 8, 0, 0, 5, &unset, &columns);
    test("embedded", 2, 4, 6, 0, 2, &wide, &tall);
    test("box", 3, 2, 3, 4, 2, &box, &box);
}

CASE(fft_by_data_types)
{
    cufftHandle plan;
    long long n = 6;
    size_t size;
    cufftCreate(&plan);
    SHOW(cufftXtMakePlanMany(plan, 1, &n, NULL, 1, 1, CUDA_R_64F, NULL, 1, 1, CUDA_C_64F, 2, &size,
                             CUDA_C_64F));
    transform<double>(plan, CUFFT_D2Z, false, 6);
    SHOW(cufftXtExec(plan, on_device<double>(12), on_device<double>(16), CUFFT_FORWARD));
}

CASE(fft_calls)
{
    cufftHandle plan, empty;
    cufftComplex *data = on_device<cufftComplex>(256);
    int n[] = {4, 4, 4, 4}, narrow[] = {4, 2}, value;
    size_t size;
    SHOW(cufftPlan1d(NULL, 8, CUFFT_C2C, 1));
    SHOW(cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
    SHOW(cufftPlan1d(&plan, -1, CUFFT_C2C, 1));
    SHOW(cufftPlan1d(&plan, 8, CUFFT_C2C, 0));
    SHOW(cufftPlan1d(&plan, 8, CUFFT_C2C, -1));
    SHOW(cufftPlan1d(&plan, 8, (cufftType)5, 1));
    SHOW(cufftPlanMany(&plan, 0, n, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1));
    SHOW(cufftPlanMany(&plan, 4, n, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1));
    SHOW(cufftPlanMany(&plan, 1, NULL, NULL, 1, 0, NULL, 1, 0, CUFFT_C2C, 1));
    SHOW(cufftPlanMany(&plan, 1, n, NULL, 0, 0, NULL, 0, 0, CUFFT_C2C, 2));
    SHOW(cufftPlanMany(&plan, 1, n, n, 0, 4, n, 1, 4, CUFFT_C2C, 2));
    SHOW(cufftPlanMany(&plan, 1, n, n, -1, 4, n, 1, 4, CUFFT_C2C, 2));
    SHOW(cufftPlanMany(&plan, 1, n, n, 1, 0, n, 1, 4, CUFFT_C2C, 2));
    SHOW(cufftPlanMany(&plan, 1, n, n, 1, 0, n, 1, 0, CUFFT_C2C, 1));
    SHOW(cufftPlanMany(&plan, 1, n, n, 1, -4, n, 1, 4, CUFFT_C2C, 2));
    SHOW(cufftPlanMany(&plan, 2, n, narrow, 1, 16, n, 1, 16, CUFFT_C2C, 1));
    SHOW(cufftPlanMany(&plan, 2, n, n, 1, 16, narrow, 1, 16, CUFFT_R2C, 1));
    SHOW(cufftEstimate1d(0, CUFFT_C2C, 1, &size));
    SHOW(cufftEstimate2d(8, 8, CUFFT_C2C, &size));
    SHOW(cufftCreate(NULL));
    SHOW(cufftCreate(&empty));
    SHOW(cufftExecC2C(empty, data, data, CUFFT_FORWARD));
    SHOW(cufftSetStream(empty, 0));
    SHOW(cufftSetAutoAllocation(empty, 0));
    SHOW(cufftGetSize1d(empty, 8, CUFFT_C2C, 1, &size));
    SHOW(cufftMakePlan1d(empty, 8, CUFFT_C2C, 1, &size));
    SHOW(cufftMakePlan1d(empty, 16, CUFFT_C2C, 1, &size));
    SHOW(cufftGetSize(empty, &size));
    SHOW(cufftSetWorkArea(empty, data + 128));
    SHOW(cufftExecC2C(empty, data, data, CUFFT_FORWARD));
    SHOW(cufftPlan1d(&plan, 8, CUFFT_C2C, 1));
    SHOW(cufftExecC2C(plan, data, data, 0));
    SHOW(cufftExecC2C(plan, data, data, 2));
    SHOW(cufftExecC2C(plan, (cufftComplex *)((float *)data + 1), data + 16, CUFFT_FORWARD));
    SHOW(cufftExecR2C(plan, (float *)data, data + 16));
    SHOW(cufftExecC2R(plan, data, (float *)(data + 16)));
    SHOW(cufftExecZ2Z(plan, (cufftDoubleComplex *)data, (cufftDoubleComplex *)data, CUFFT_FORWARD));
    SHOW(cufftDestroy(plan));
    SHOW(cufftDestroy(plan));
    SHOW(cufftExecC2C(plan, data, data, CUFFT_FORWARD));
    SHOW(cufftSetStream(12345, 0));
    SHOW(cufftGetProperty((libraryPropertyType)9, &value));
    SHOW(cufftPlan1d(&plan, 8, CUFFT_R2C, 1));
    SHOW(cufftExecR2C(plan, (float *)data + 1, data + 16));
    SHOW(cufftExecC2C(plan, data, data + 16, CUFFT_FORWARD));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
}

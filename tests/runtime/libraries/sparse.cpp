// Multiplies a sparse matrix and a vector with cuSPARSE.
#include <cusparse.h>
#include <initializer_list>

#include "common.h"

// The matrix is 3 x 4, its indexes count from 1, and `last` is the column of its last entry.
static void multiply(cusparseOperation_t op, int x_length, int y_length, int last = 4)
{
    int indexes[] = {1, 3, 3, 6, 1, 3, 1, 2, last}, *d_indexes = on_device<int>(9);
    float values[] = {1, 2, 3, 4, 5, 1, -1, 2, 8, 7, 7, 7, 7, 2, -1}, *d = on_device<float>(15);
    copy(d_indexes, indexes, 9), copy(d, values, 15);
    cusparseHandle_t sparse;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t x, y;
    cusparseCreate(&sparse);
    cusparseCreateCsr(&a, 3, 4, 5, d_indexes, d_indexes + 4, d, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ONE, CUDA_R_32F);
    cusparseCreateDnVec(&x, x_length, d + 5, CUDA_R_32F);
    cusparseCreateDnVec(&y, y_length, d + 9, CUDA_R_32F);
    for (float *factors : {values + 13, d + 13}) {
        size_t bytes = 0;
        cusparseSpMV_bufferSize(sparse, op, factors, a, x, factors + 1, y, CUDA_R_32F,
                                CUSPARSE_SPMV_ALG_DEFAULT, &bytes);
        int status = cusparseSpMV(sparse, op, factors, a, x, factors + 1, y, CUDA_R_32F,
                                  CUSPARSE_SPMV_ALG_DEFAULT, on_device<char>(bytes + 1));
        copy(values, d, 13);
        printf("%d: %g %g %g %g\n", status, values[9], values[10], values[11], values[12]);
        cusparseSetPointerMode(sparse, CUSPARSE_POINTER_MODE_DEVICE);
    }
    cusparseDestroyDnVec(x), cusparseDestroyDnVec(y), cusparseDestroySpMat(a);
    cusparseDestroy(sparse);
}

CASE(sparse_results)
{
    multiply(CUSPARSE_OPERATION_NON_TRANSPOSE, 4, 3);
    multiply(CUSPARSE_OPERATION_TRANSPOSE, 3, 4);
    multiply(CUSPARSE_OPERATION_NON_TRANSPOSE, 3, 3);
    SHOW(cusparseSetStream(NULL, 0));
}

// Not for a GPU.
static Case wrong("sparse_column", [] { multiply(CUSPARSE_OPERATION_NON_TRANSPOSE, 4, 3, 5); });

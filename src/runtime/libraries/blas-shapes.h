/* Each of these says what a family of routines does with its arrays, from the other arguments. */
#pragma once

#include "runtime/libraries/blas.h"

typedef void BlasShape(BlasCall *call);

BlasShape shape_index, shape_norm, shape_dot, shape_axpy, shape_scal, shape_scal_by_real,
    shape_copy, shape_swap, shape_rot, shape_rot_by_real, shape_rotg, shape_rotm, shape_rotmg;
BlasShape shape_gemv, shape_gbmv, shape_symv, shape_sbmv, shape_trmv, shape_tbmv, shape_ger,
    shape_syr, shape_her;
BlasShape shape_gemm, shape_symm, shape_syrk, shape_herk, shape_her2k, shape_trsm, shape_trmm;
BlasShape shape_geam, shape_dgmm, shape_getrf, shape_getri, shape_getrs;

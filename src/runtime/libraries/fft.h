/* A plan of cuFFT: fft-plans.c makes it, and fft-transforms.c runs it. */
#pragma once

#include "runtime/libraries/numbers.h"

/* NVIDIA's numbers. */
enum {
    FFT_INVALID_PLAN = 1,
    FFT_INVALID_TYPE = 3,
    FFT_INVALID_VALUE = 4,
    FFT_INTERNAL_ERROR = 5,
    FFT_EXEC_FAILED = 6,
    FFT_INVALID_SIZE = 8,
};
enum { FFT_C2C = 0x29, FFT_R2C = 0x2a, FFT_C2R = 0x2c, FFT_DOUBLE = 0x40 };
enum { FFT_MOST_AXES = 3 };

/* As cufftPlanMany takes it. All count elements of the array's own type. */
typedef struct {
    gint64 embed[FFT_MOST_AXES], stride, distance;
} FftLayout;

typedef struct {
    int type; /* 0 until the plan is made */
    int rank;
    gint64 sizes[FFT_MOST_AXES], batch;
    gboolean has_layouts; /* or else the arrays are dense */
    FftLayout input, output;
} FftShape;

typedef struct {
    FftShape shape;
    cudaStream_t stream;
} FftPlan;

extern const HandleKind fft_plan_kind;

static inline gboolean fft_is_real(const FftShape *shape, gboolean of_output)
{
    return (shape->type & ~FFT_DOUBLE) == (of_output ? FFT_C2R : FFT_R2C);
}

/* The spectrum of real numbers is symmetric, so only half of its last axis is stored. */
static inline gint64 fft_size(const FftShape *shape, gboolean of_output, int axis)
{
    return axis == shape->rank - 1 && fft_is_real(shape, !of_output) ? shape->sizes[axis] / 2 + 1
                                                                     : shape->sizes[axis];
}

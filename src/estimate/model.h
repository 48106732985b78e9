/* A GPU's model: the properties of its hardware that decide how long a launch takes. Each model is
 * a text file, which `cudalearn calibrate` writes. */
#pragma once

#include "events/estimate.h"

/* The kinds of arithmetic. Each has a latency, and an interval for one warp scheduler. */
/* clang-format off */
#define ARITHMETIC(X) \
    X(FP32, fp32) X(FP64, fp64) X(FP16, fp16) X(INTEGER, integer) X(MULTIPLY, multiply) \
    X(SPECIAL, special) X(CONVERT, convert) X(SHUFFLE, shuffle) X(TENSOR, tensor) \
    X(FP32_DIVIDE, fp32_divide) X(FP32_ROOT, fp32_root) \
    X(FP64_DIVIDE, fp64_divide) X(FP64_ROOT, fp64_root) \
    X(INT32_DIVIDE, int32_divide) X(INT64_DIVIDE, int64_divide)
/* clang-format on */

typedef enum {
#define X(id, name) ARITHMETIC_##id,
    ARITHMETIC(X)
#undef X
        ARITHMETIC_COUNT
} Arithmetic;

/* Every GPU that the toolkit supports has four warp schedulers in a multiprocessor. */
enum { SCHEDULERS = 4 };

typedef struct {
    char *name; /* as `set model` gave it */
    DeviceProperties device;
    double typical_error; /* of estimates against this GPU's times; 0 if nobody has compared them */
#define NUMBER(name, meaning) double name;
#include "estimate/model.def"
    /* Of the link to the host, in cycles and in bytes for each cycle. All three are 0 if
     * `calibrate` could not run a whole program on the GPU. */
    double copy_latency, pinned_copy_bytes, pageable_copy_bytes;
    double latency[ARITHMETIC_COUNT], interval[ARITHMETIC_COUNT];
} GpuModel;

/* One of the models that come with cudalearn; NULL is the default one. */
GpuModel *gpu_model_open(const char *name, GError **error);

/* A fault in the file is ERROR_INPUT, which names its line. */
GpuModel *gpu_model_read(const char *path, const char *name, GError **error);

/* The same for the text of such a file. */
GpuModel *gpu_model_parse(const char *text, const char *name, GError **error);

/* A copy that has the default model's figures where this one lacks any: its typical error, and
 * those of its link to the host. */
GpuModel *gpu_model_complete(const GpuModel *model, GError **error);

/* The GPU's limits, for each second: the bytes that DRAM can read, and the operations of a unit. */
double gpu_model_bandwidth(const GpuModel *model);
double gpu_model_peak_flops(const GpuModel *model, Precision precision);

/* The interval of the fastest 16 x 16 x 16 product that the GPU has. */
double gpu_model_product_interval(const GpuModel *model);

/* The text of its file. The caller frees it. */
char *gpu_model_format(const GpuModel *model);

/* How each such text starts. */
#define GPU_MODEL_HEADING "# A GPU's model for cudalearn"

void gpu_model_free(GpuModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GpuModel, gpu_model_free)

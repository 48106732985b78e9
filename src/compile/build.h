/* Builds a .cu file with the fastest compiler that accepts it, and caches the result. */
#pragma once

#include "compile/outline.h"
#include "ptx/module.h"

/* A loaded .cu file. It never changes, so several threads may build it at once. */
typedef struct {
    Unit *unit;
    Outline *outline;
} CudaSource;

CudaSource *cuda_source_read(const char *path, const char *text, const char *const *flags,
                             SourceStore *sources, GError **error);
void cuda_source_free(CudaSource *source);

typedef enum {
    BUILD_DEBUG,      /* -G PTX for the simulator: checks, names and types */
    BUILD_OPTIMISED,  /* optimised PTX with line numbers, for the simulator */
    BUILD_GPU,        /* a CUBIN */
    BUILD_FOR_CHECKS, /* BUILD_OPTIMISED, or one that makes the same accesses but runs faster */
    BUILD_KIND_COUNT,
} BuildKind;

typedef struct {
    BuildKind kind;
    int architecture;        /* BUILD_GPU: 90 for sm_90 */
    const char *instance;    /* a kernel template to instantiate too, "scale<float>"; or NULL */
    gboolean is_relocatable; /* -rdc=true; the compilers set it for kernels that call the runtime */
} BuildTarget;

typedef struct {
    PtxModule *module; /* for BUILD_GPU, the PTX that the CUBIN came from */
    GBytes *cubin;
    char *instance; /* the symbol of the target's instance */
    char *log;      /* the compiler's warnings */
} Build;

/* A compile error is ERROR_INPUT at the learner's line and column. */
Build *build_make(const CudaSource *source, const BuildTarget *target, GError **error);
void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

/* Whether these symbols, from two builds of one source, name the same thing. A static symbol, or
 * one in an anonymous namespace, has a part that changes with each compile. */
gboolean build_symbols_match(const char *a, const char *b);

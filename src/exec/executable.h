/* Builds a whole CUDA program with nvcc, through the cache. execution.h runs it:
 *
 *     g_autoptr(Executable) built = executable_build(&(Recipe){.files = files}, NULL, error);
 *     g_autoptr(Execution) ran = executable_run(built, &(RunOptions){.capture = TRUE}, NULL,
 * error);
 */
#pragma once

#include "exec/target.h"

/* The lists end with NULL. */
typedef struct {
    const char *const *files; /* .cu, .cpp, .cc, .cxx and .c */
    const char *const *flags; /* for nvcc (docs/learner/whole-programs.md); may be NULL */
    /* Sources that are each built into a library of their own, which the program can load:
     * blur.cu becomes what dlopen("libblur.so") finds. May be NULL. */
    const char *const *libraries;
    const DeviceProperties *gpu; /* the one to run on; NULL for the simulator */
    SourceStore *sources;        /* gets the text of each file; may be NULL */
    const Harness *harness;      /* may be NULL */
} Recipe;

/* Counted by reference. */
typedef struct {
    Scratch *folder; /* holds the program and its libraries */
    char *path;
    gboolean on_gpu;
    gboolean reads_times; /* it or one of its libraries asks for the time between events */
    NvccFlags flags;
    GPtrArray *units;      /* Unit, for each source */
    guint n_own_units;     /* those that are not libraries come first */
    GPtrArray *unset_uses; /* see RuntimeSettings; ends with NULL */
    Harness harness;       /* all NULL if it has none */
} Executable;

/* `progress`, which may be NULL, is told when nvcc has to run, and gets its warnings. A compile
 * error is ERROR_INPUT at the learner's line. A call or a library that the simulator lacks is
 * ERROR_UNSUPPORTED, and so is a toolkit without nvcc. */
Executable *executable_build(const Recipe *recipe, Sink *progress, GError **error);

/* A fatbin with the optimised PTX and the CUBIN of the unit at the index `source`. One
 * that is `for_checks` has the faster code of curand-header.h, so it is not what a GPU runs. */
GBytes *executable_build_device_code(const Executable *executable, guint source,
                                     gboolean for_checks, GError **error);

Executable *executable_ref(const Executable *executable);
void executable_free(Executable *executable);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Executable, executable_free)

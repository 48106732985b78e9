/* One run of nvcc, through the cache. */
#pragma once

#include "base/scratch.h"
#include "events/event.h"
#include "exec/flags.h"

typedef enum {
    TARGET_PROGRAM,
    TARGET_LIBRARY,
    TARGET_DEVICE_CODE, /* a fatbin with optimised PTX, and a CUBIN for the simulated device */
} TargetKind;

/* C++ of our own, which goes before and after the text of the first source, and has the program's
 * entry point. Compilers give its places this file. */
#define HARNESS_FILE "<call>"
typedef struct {
    char *before, *after;
} Harness;

typedef struct {
    TargetKind kind;
    const DeviceProperties *gpu; /* the one to run on; NULL for the simulator */
    const NvccFlags *flags;
    const char *folder;      /* from target_folder_new(), for whatever nvcc needs and makes */
    const GPtrArray *units;  /* Unit */
    GPtrArray *unset_uses;   /* gets strings as RuntimeSettings has them; may be NULL */
    gboolean is_for_checks;  /* see executable_build_device_code() */
    const char *more_source; /* target.c's own */
    const Harness *harness;  /* may be NULL */
} Target;

#define REPLACEMENT_RUNTIME "libcudart.so"

/* A temporary folder whose path nvcc can take. */
Scratch *target_folder_new(GError **error);

/* The contents of the file that nvcc makes. `progress` may be NULL. */
GBytes *target_make(const Target *target, Sink *progress, GError **error);

gboolean target_write_file(const char *path, const char *data, gssize bytes, GError **error);

/* Builds the device code of each CUDA source, to show what the assembler says of its kernels. */
void target_show_resources(const Target *target, Sink *progress);

/* The functions of CUDA and of other GPU libraries that the simulator lacks. A program may name any
 * of them. Each gets a definition that refuses the call when it is made. */
#pragma once

#include <glib.h>

typedef enum {
    LIBRARY_IS_LACKING,
    LIBRARY_IS_PARTIAL,
    LIBRARY_DOES_NOTHING, /* its calls only tell a profiler something, so they succeed */
} LibrarySupport;

typedef struct {
    const char *pattern; /* for the names of its functions, and of its headers */
    const char *name;
    LibrarySupport support;
    const char *pip_package, *apt_package; /* NVIDIA's, with the headers; or NULL */
} GpuLibrary;

/* NULL if it is not known. */
const GpuLibrary *gpu_library_of(const char *function_or_header);

/* Whether -l with that name is left out for the simulator. */
gboolean library_is_replaced(const char *name);

/* Each function that the linker's log says is undefined, once, in order. */
GStrv undefined_functions(const char *log);

/* The function's name in the source, without an ending such as "_v2". The caller frees it. */
char *function_source_name(const char *symbol);

/* A source file, for C or C++, that defines all of those functions. NULL if there are none, or if
 * one of them is not a library's. The caller frees it. */
char *missing_calls_define(const char *log);

#define ON_A_GPU "; it needs a GPU, and --backend gpu"

/* The CUDA Toolkit on this machine: the one that configure found or, for a program that has been
 * moved, another of the same major version. */
#pragma once

#include <glib.h>

typedef struct {
    char *root;
    char *include;
    char *nvrtc; /* the library's path */
    char *nvcc;  /* NULL when the toolkit has none */
} Toolkit;

/* Failure is ERROR_UNSUPPORTED. */
const Toolkit *toolkit_find(GError **error);

/* The major version that the program was built for. */
int toolkit_major(void);

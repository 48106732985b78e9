/* The images of device code in what nvcc calls a fatbin. They must not be compressed. */
#pragma once

#include <glib.h>

typedef enum { FATBIN_PTX = 1, FATBIN_CUBIN = 2 } FatbinKind;

/* The first image of that kind, or NULL. */
const char *fatbin_find(const void *fatbin, FatbinKind kind, gsize *bytes);

/* "" if it has none. */
const char *fatbin_ptx(const void *fatbin);

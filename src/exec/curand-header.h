/* A curand_kernel.h for the simulator's build. It includes NVIDIA's, and gives XORWOW a faster way
 * to skip ahead, with the same results. NVIDIA's multiplies by up to three matrices for every two
 * bits of the distance, which is some 200,000 instructions for each thread's curand_init. */
#pragma once

#define CURAND_HEADER "curand_kernel.h"

/* The caller frees it. */
char *curand_header_text(void);

/* The part of that text which is not computed, for the cache's key. */
extern const char curand_header_code[];

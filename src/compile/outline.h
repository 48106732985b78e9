/* What a .cu file declares, read without compiling it: its kernel templates, and its host code.
 *
 * NVRTC refuses host code, so that is blanked out, with lines and columns kept. Macros are not
 * expanded, and whatever may be device code stays. A wrong guess therefore gives a compile error,
 * after which nvcc gets the file as it was written. */
#pragma once

#include "compile/unit.h"

typedef struct {
    char **templates;             /* "scale", "Device::fill" */
    GPtrArray *device_texts;      /* for each of the unit's files, its text less the host code */
    gboolean has_host_code;       /* a host function or variable was blanked */
    gboolean has_host_includes;   /* so was an #include of a header that NVRTC cannot take */
    gboolean has_device_includes; /* it includes a header of the toolkit's, such as cuda_fp16.h */
} Outline;

Outline *outline_read(const Unit *unit);
void outline_free(Outline *outline);

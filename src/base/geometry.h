/* Sizes of grids and blocks, and positions in them. */
#pragma once

#include <glib.h>

typedef struct {
    guint32 x, y, z;
} Dim3;

enum { PORTABLE_CLUSTER_BLOCKS = 8, MAX_CLUSTER_BLOCKS = 16 };

static inline gboolean dim3_is_zero(Dim3 size)
{
    return (size.x | size.y | size.z) == 0;
}

/* x * y * z, or G_MAXUINT64 if that overflows. */
guint64 dim3_volume(Dim3 size);

/* The position of flat index `index` in `size`; x varies fastest. */
Dim3 dim3_position(Dim3 size, guint64 index);

/* "4", "(4, 2)" or "(4, 2, 1)": as many coordinates as `size` uses. The caller frees it. */
char *dim3_describe_position(Dim3 size, Dim3 position);

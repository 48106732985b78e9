/* Texture and surface objects, as plain data. The runtime makes them, and the simulator reads them.
 *
 * A CUDA array is stored level after level. A level is a series of slices, which are its layers,
 * cubemap faces or planes, and a slice is a series of rows with no padding. */
#pragma once

#include <glib.h>

/* These three have the numbers of CUDA's enums. */
typedef enum { TEXELS_SIGNED, TEXELS_UNSIGNED, TEXELS_FLOAT } TexelKind;
typedef enum { EDGE_WRAP, EDGE_CLAMP, EDGE_MIRROR, EDGE_BORDER } EdgeMode;
typedef enum { RESOURCE_ARRAY, RESOURCE_MIPMAP, RESOURCE_LINEAR, RESOURCE_PITCHED } ResourceKind;

enum { CUBE_FACES = 6, TEXEL_MAX_BYTES = 16 };

typedef struct {
    TexelKind kind;
    guint32 n_channels, channel_bytes;
    gboolean is_normalised; /* its integers are read as floats */
} TexelFormat;

static inline guint32 texel_bytes(const TexelFormat *format)
{
    return format->n_channels * format->channel_bytes;
}

typedef struct {
    TexelFormat format;
    guint32 rank;     /* 1 to 3; layers and faces do not count */
    guint32 sides[3]; /* texels in a row, rows and slices of the first level; each at least 1 */
    guint32 n_levels;
    gboolean is_layered, is_cubemap;
} TextureLayout;

typedef struct {
    guint32 sides[3];
    gsize offset;
} TextureLevel;

/* The offset of level `n_levels` is the size of the whole. */
static inline TextureLevel texture_level(const TextureLayout *layout, guint number)
{
    TextureLevel level = {{layout->sides[0], layout->sides[1], layout->sides[2]}, 0};
    for (; number > 0; number--) {
        level.offset +=
            (gsize)level.sides[0] * level.sides[1] * level.sides[2] * texel_bytes(&layout->format);
        for (guint axis = 0; axis < layout->rank; axis++)
            level.sides[axis] = MAX(level.sides[axis] / 2, 1);
    }
    return level;
}

/* What a cudaTextureDesc says. */
typedef struct {
    EdgeMode edges[3];
    gboolean is_filtered, has_unit_coordinates, is_srgb, is_seamless;
    guint32 border[4]; /* the bits of floats */
    gboolean blends_levels;
    float level_bias, least_level, most_level;
} Sampler;

typedef struct {
    guint64 handle;
    gboolean is_surface;
    ResourceKind resource;
    guint64 address;
    guint32 pitch; /* for RESOURCE_PITCHED */
    TextureLayout layout;
    Sampler sampler;
} TextureObject;

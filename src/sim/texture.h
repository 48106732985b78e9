/* What the files for textures and surfaces share. A fetch has three stages: its coordinates give a
 * list of texels with weights, the checkers see those reads, and the texels are blended. */
#pragma once

#include "base/texture.h"
#include "sim/memory.h"

/* An object, with its memory in this run. */
typedef struct {
    const TextureObject *object;
    Region *region;
    guint32 start; /* of the object's texels, in the region */
    guint32 lanes; /* those that use it */
} BoundTexture;

/* texture-objects.c: takes the next object that some of `*pending` lanes use. Lanes with a bad
 * handle are reported and ended. FALSE when no lane is left. */
gboolean texture_bind_next(Warp *warp, const Op *op, guint32 *pending, BoundTexture *bound);

/* Goes on after an instruction that may have ended some lanes. `lanes` began it. */
const Op *texture_continue(Warp *warp, const Op *op, guint32 lanes);

/* What one lane asks of a texture. */
typedef struct {
    float position[3];
    guint32 layer;
    float level;
    float gradients[2][3];
} TexturePoint;

enum { FULL_WEIGHT = 256, MOST_TAPS = 16 };
#define BORDER_TEXEL G_MAXUINT32

/* The texels that make one result. A gather has four, and no weights. Otherwise the weights add up
 * to FULL_WEIGHT. A fraction of 0 leaves a texel out, but a product that rounds to 0 does not. */
typedef struct {
    guint count;
    guint32 offsets[MOST_TAPS]; /* from the first texel, or BORDER_TEXEL */
    guint16 weights[MOST_TAPS];
    guint32 group_starts; /* a bit for each tap that is the first of its slice and level */
} Taps;

/* texture-coordinates.c. `form` is the instruction's. */
void texture_find_taps(const TextureObject *object, const Form *form, const TexturePoint *point,
                       Taps *taps);

/* The same but faster, for several lanes, with one level of one slice and no gather. */
void texture_find_flat_taps(const TextureObject *object, const float *x, const float *y,
                            guint32 lanes, Taps *taps);

/* texture-filter.c. `texels` is the object's first texel. */
void texture_blend(const TextureObject *object, const guint8 *texels, const Taps *taps,
                   guint32 *results);
void texture_gather(const TextureObject *object, const guint8 *texels, const Taps *taps,
                    guint channel, guint32 *results);

/* Such as "a layered 2D array". */
const char *texture_name_shape(guint rank, gboolean is_layered, gboolean is_cubemap);

/* From a fetch's coordinates to its texels and their weights, as an H200 finds them.
 *
 * The hardware works in fixed point. A position has 8 bits after the point, and so has each weight,
 * also one that is the product of two or three fractions. A 1D array with no layers is a 2D array
 * of one row, read at y = 0. */
#include <math.h>

#include "sim/texture.h"

enum { FRACTION_BITS = 8, OUTSIDE = -1 };

/* The one or two texels along an axis, and the weight of the second. */
typedef struct {
    gint32 texels[2];
    guint fraction;
} AxisTaps;

INLINE gint64 round_down(double value)
{
    gint64 whole = (gint64)value;
    return whole - (value < (double)whole);
}

/* In half steps of a fraction, rounded down. A coordinate from 0 to 1 is cut to fixed point before
 * it is multiplied by the size. */
INLINE gint64 find_position(float coordinate, guint32 size, gboolean is_unit, EdgeMode edge)
{
    enum { FAR = 1 << 25, LARGE_SIZE = 8192, HUGE_SIZE = 65536, UNIT_BITS = 21 };
    double value = fabsf(coordinate) >= FLT_MIN ? CLAMP((double)coordinate, -FAR, FAR) : 0;
    if (!is_unit)
        return round_down(value * (2 << FRACTION_BITS));
    guint bits = UNIT_BITS + (size > LARGE_SIZE) + (size > HUGE_SIZE);
    gint64 one = (gint64)1 << bits, fixed = round_down(value * (double)one);
    fixed = edge == EDGE_WRAP || edge == EDGE_MIRROR ? fixed & (2 * one - 1)
                                                     : CLAMP(fixed, -one, 2 * one);
    return fixed * size >> (bits - FRACTION_BITS - 1);
}

static gint32 find_texel_outside(gint64 index, gint64 size, EdgeMode edge)
{
    if (edge == EDGE_BORDER)
        return OUTSIDE;
    if (edge == EDGE_CLAMP)
        return index < 0 ? 0 : (gint32)size - 1;
    gint64 period = edge == EDGE_WRAP ? size : 2 * size, within = (index + period) % period;
    return (gint32)(within < size ? within : period - 1 - within);
}

INLINE gint32 find_texel(gint64 index, guint32 size, EdgeMode edge)
{
    return LIKELY((guint64)index < size) ? (gint32)index : find_texel_outside(index, size, edge);
}

/* How one fetch samples each level. */
typedef struct {
    const TextureObject *object;
    float position[3];
    guint32 slice; /* unless the texture is 3D */
    EdgeMode edges[3];
    gboolean is_unit, is_filtered, gathers, is_seamless;
} Sampling;

INLINE AxisTaps find_axis(const Sampling *sampling, guint axis, guint32 size)
{
    EdgeMode edge = sampling->edges[axis];
    gint64 position = find_position(sampling->position[axis], size, sampling->is_unit, edge);
    if (!sampling->is_filtered)
        return (AxisTaps){{find_texel(position >> (FRACTION_BITS + 1), size, edge)}, 0};
    position = ((position + 1) >> 1) - FULL_WEIGHT / 2;
    if (edge == EDGE_CLAMP && !sampling->gathers && !sampling->is_seamless)
        position = CLAMP(position, 0, (gint64)(size - 1) * FULL_WEIGHT);
    gint64 first = position >> FRACTION_BITS;
    guint fraction = position & (FULL_WEIGHT - 1);
    if (sampling->is_seamless)
        return (AxisTaps){{(gint32)first, (gint32)first + 1}, fraction};
    return (AxisTaps){{find_texel(first, size, edge), find_texel(first + 1, size, edge)}, fraction};
}

/* For each face, the axis and the sign of the direction that its x and y follow. */
static const struct {
    guint8 axis;
    gint8 sign;
} face_axes[CUBE_FACES][2] = {{{2, -1}, {1, -1}}, {{2, 1}, {1, -1}}, {{0, 1}, {2, 1}},
                              {{0, 1}, {2, -1}},  {{0, 1}, {1, -1}}, {{0, -1}, {1, -1}}};

/* Gives the face that `direction` points to, and the position on it, from 0 to 1. */
static guint project_on_cube(const float *direction, float *position)
{
    guint major = 2;
    for (guint axis = 2; axis-- > 0;)
        major = fabsf(direction[axis]) > fabsf(direction[major]) ? axis : major;
    guint face = 2 * major + (direction[major] < 0);
    float scale = direction[major] != 0 ? 1 / fabsf(direction[major]) : 0;
    for (guint i = 0; i < 2; i++)
        position[i] =
            (float)face_axes[face][i].sign * (direction[face_axes[face][i].axis] * scale) * 0.5F +
            0.5F;
    return face;
}

/* Moves a texel that is just past one edge of its face to the next face. */
static void cross_seam(guint32 size, gint32 *x, gint32 *y, guint32 *slice)
{
    guint face = *slice % CUBE_FACES;
    float direction[3], position[2];
    direction[face / 2] = face % 2 != 0 ? -(float)size : (float)size;
    direction[face_axes[face][0].axis] =
        (float)(face_axes[face][0].sign * (2 * *x + 1 - (gint32)size));
    direction[face_axes[face][1].axis] =
        (float)(face_axes[face][1].sign * (2 * *y + 1 - (gint32)size));
    *slice += project_on_cube(direction, position) - face;
    *x = (gint32)(position[0] * (float)size);
    *y = (gint32)(position[1] * (float)size);
}

INLINE void add_tap(const Sampling *sampling, const TextureLevel *level, gint32 x, gint32 y,
                    gint32 slice, guint weight, Taps *taps)
{
    const TextureObject *object = sampling->object;
    guint32 size = texel_bytes(&object->layout.format);
    guint32 pitch = object->resource == RESOURCE_PITCHED ? object->pitch : level->sides[0] * size;
    guint64 offset =
        level->offset + ((guint64)slice * level->sides[1] + (guint64)y) * pitch + (guint64)x * size;
    taps->offsets[taps->count] =
        (x | y | slice) < 0 ? BORDER_TEXEL : (guint32)MIN(offset, BORDER_TEXEL - 1);
    taps->weights[taps->count++] = (guint16)weight;
}

INLINE guint share_of(guint weight, guint fraction)
{
    return (weight * fraction + FULL_WEIGHT / 2) >> FRACTION_BITS;
}

/* A corner of the cube has only three texels, which share the weight of the fourth. */
static void add_seamless(const Sampling *sampling, const TextureLevel *level, const AxisTaps *axes,
                         guint *weights, Taps *taps)
{
    guint32 size = level->sides[0];
    for (guint i = 0; i < 4; i++) {
        if ((guint32)axes[0].texels[i % 2] < size || (guint32)axes[1].texels[i / 2] < size)
            continue;
        guint third = (weights[i] + 1) / 3;
        weights[i ^ 1] += third;
        weights[i ^ 2] += third;
        weights[i ^ 3] += weights[i] - 2 * third;
        weights[i] = 0;
    }
    for (guint i = 0; i < 4; i++) {
        gint32 x = axes[0].texels[i % 2], y = axes[1].texels[i / 2];
        guint32 slice = sampling->slice;
        if (weights[i] == 0)
            continue;
        if ((guint32)x >= size || (guint32)y >= size)
            cross_seam(size, &x, &y, &slice);
        add_tap(sampling, level, x, y, (gint32)slice, weights[i], taps);
    }
}

/* The hardware rounds the weights of the first and the last texel, and the others get the rest. */
INLINE void add_slice(const Sampling *sampling, const TextureLevel *level, const AxisTaps *axes,
                      gint32 slice, guint weight, Taps *taps)
{
    guint right = share_of(weight, axes[0].fraction), left = weight - right;
    guint first = share_of(left, FULL_WEIGHT - axes[1].fraction),
          last = share_of(right, axes[1].fraction);
    guint weights[] = {first, right - last, left - first, last};
    taps->group_starts |= 1u << taps->count;
    if (UNLIKELY(sampling->is_seamless)) {
        add_seamless(sampling, level, axes, weights, taps);
        return;
    }
#pragma GCC unroll 4
    for (guint i = 0; i < 4; i++)
        if ((i % 2 == 0 || axes[0].fraction != 0) && (i < 2 || axes[1].fraction != 0))
            add_tap(sampling, level, axes[0].texels[i % 2], axes[1].texels[i / 2], slice,
                    weights[i], taps);
}

INLINE void add_level(const Sampling *sampling, guint number, guint weight, Taps *taps)
{
    const TextureLayout *layout = &sampling->object->layout;
    TextureLevel level = texture_level(layout, number);
    AxisTaps axes[] = {find_axis(sampling, 0, level.sides[0]),
                       find_axis(sampling, 1, level.sides[1])};
    if (UNLIKELY(sampling->gathers)) {
        static const guint8 corners[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
        for (guint i = 0; i < 4; i++)
            add_tap(sampling, &level, axes[0].texels[corners[i][0]], axes[1].texels[corners[i][1]],
                    (gint32)sampling->slice, 1, taps);
        return;
    }
    if (layout->rank < 3) {
        add_slice(sampling, &level, axes, (gint32)sampling->slice, weight, taps);
        return;
    }
    AxisTaps depth = find_axis(sampling, 2, level.sides[2]);
    guint near = share_of(weight, FULL_WEIGHT - depth.fraction);
    for (guint i = 0; i < 1u + (depth.fraction != 0); i++)
        add_slice(sampling, &level, axes, depth.texels[i], i == 0 ? near : weight - near, taps);
}

/* The hardware takes no square root: it adds parts of the smaller sides to the largest. */
static double rough_length(const double *sides)
{
    double a = fabs(sides[0]), b = fabs(sides[1]), c = fabs(sides[2]);
    double most = MAX(a, MAX(b, c)), least = MIN(a, MIN(b, c));
    return most + (a + b + c - most - least) * 11 / 32 + least / 4;
}

/* In texels. On a cubemap, it is the change of the position on the face. */
static void scale_gradient(const TextureLayout *layout, const TexturePoint *point,
                           const float *gradient, double *scaled)
{
    for (guint axis = 0; axis < layout->rank; axis++)
        scaled[axis] = (double)gradient[axis] * layout->sides[axis];
    if (!layout->is_cubemap)
        return;
    guint face = project_on_cube(point->position, (float[2]){0}), major = face / 2;
    double distance = point->position[major];
    for (guint i = 0; i < 2; i++) {
        guint axis = face_axes[face][i].axis;
        scaled[i] = (gradient[axis] - point->position[axis] * gradient[major] / distance) /
                    distance * layout->sides[0] / 2;
    }
}

/* By the longest of the two gradients and of the two diagonals between them. */
static double level_for_gradients(const TextureLayout *layout, const TexturePoint *point)
{
    double vectors[4][3] = {{0}}, longest = 0;
    for (guint i = 0; i < 2; i++)
        scale_gradient(layout, point, point->gradients[i], vectors[i]);
    for (guint axis = 0; axis < 3; axis++) {
        vectors[2][axis] = (vectors[0][axis] + vectors[1][axis]) * 11 / 16;
        vectors[3][axis] = (vectors[0][axis] - vectors[1][axis]) * 11 / 16;
    }
    for (guint i = 0; i < 4; i++)
        longest = MAX(longest, rough_length(vectors[i]));
    return round(log2(longest) * FULL_WEIGHT) / FULL_WEIGHT;
}

static gint32 to_fixed_level(double level)
{
    enum { FAR = 64 };
    return isnan(level) ? 0 : (gint32)(CLAMP(level, -FAR, FAR) * FULL_WEIGHT);
}

static void add_levels(const Sampling *sampling, const Form *form, const TexturePoint *point,
                       Taps *taps)
{
    const Sampler *sampler = &sampling->object->sampler;
    const TextureLayout *layout = &sampling->object->layout;
    gint32 level = form->opcode == OP_TEX_GRAD ? to_fixed_level(level_for_gradients(layout, point))
                                               : to_fixed_level(point->level);
    if (form->opcode == OP_TEX_GRAD || form->opcode == OP_TEX_LEVEL)
        level += to_fixed_level(sampler->level_bias);
    level =
        MAX(MIN(level, to_fixed_level(sampler->most_level)), to_fixed_level(sampler->least_level));
    level = CLAMP(level, 0, (gint32)(layout->n_levels - 1) * FULL_WEIGHT);
    if (!sampler->blends_levels || sampling->gathers)
        level = (level + FULL_WEIGHT / 2) & -FULL_WEIGHT;
    guint fraction = (guint)level % FULL_WEIGHT;
    for (guint i = 0; i < 1u + (fraction != 0); i++)
        add_level(sampling, (guint)level / FULL_WEIGHT + i,
                  i == 0 ? FULL_WEIGHT - fraction : fraction, taps);
}

void texture_find_taps(const TextureObject *object, const Form *form, const TexturePoint *point,
                       Taps *taps)
{
    const Sampler *sampler = &object->sampler;
    const TextureLayout *layout = &object->layout;
    gboolean gathers = form->opcode == OP_TLD4;
    Sampling sampling = {object,
                         {point->position[0], point->position[1], point->position[2]},
                         .edges = {sampler->edges[0], sampler->edges[1], sampler->edges[2]},
                         sampler->has_unit_coordinates,
                         sampler->is_filtered || gathers,
                         gathers};
    guint32 n_faces = layout->is_cubemap ? CUBE_FACES : 1;
    if (layout->is_layered && layout->rank == 1)
        sampling.edges[1] = EDGE_CLAMP;
    if (layout->is_layered)
        sampling.slice = MIN(point->layer, layout->sides[2] / n_faces - 1) * n_faces;
    if (layout->is_cubemap) {
        sampling.slice += project_on_cube(point->position, sampling.position);
        sampling.is_seamless = sampler->is_seamless && sampler->is_filtered;
        if (sampler->is_seamless)
            sampling.edges[0] = sampling.edges[1] = EDGE_CLAMP;
    }
    taps->count = taps->group_starts = 0;
    if (layout->n_levels > 1)
        add_levels(&sampling, form, point, taps);
    else
        add_level(&sampling, 0, FULL_WEIGHT, taps);
}

void texture_find_flat_taps(const TextureObject *object, const float *x, const float *y,
                            guint32 lanes, Taps *taps)
{
    /* The compiler knows that the taps do not overwrite a copy. */
    const TextureObject flat = *object;
    const Sampler *sampler = &flat.sampler;
    const TextureLevel level = texture_level(&flat.layout, 0);
    FOR_LANES_IN (lane, lanes) {
        Sampling sampling = {&flat,
                             {x[lane], y[lane]},
                             .edges = {sampler->edges[0], sampler->edges[1]},
                             sampler->has_unit_coordinates,
                             sampler->is_filtered};
        AxisTaps axes[] = {find_axis(&sampling, 0, level.sides[0]),
                           find_axis(&sampling, 1, level.sides[1])};
        taps[lane].count = 0;
        taps[lane].group_starts = 1;
        if (sampling.is_filtered)
            add_slice(&sampling, &level, axes, 0, FULL_WEIGHT, &taps[lane]);
        else
            add_tap(&sampling, &level, axes[0].texels[0], axes[1].texels[0], 0, FULL_WEIGHT,
                    &taps[lane]);
    }
}

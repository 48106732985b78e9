/* The instructions that read a texture. */
#include "sim/texture.h"

static gboolean takes_integers(const Form *form)
{
    return form->types[1] != TYPE_F32;
}

static guint gathered_channel(const Form *form)
{
    return form_has(form, MOD_R) ? 0 : form_pick(form, MOD_G, MOD_A) - MOD_G + 1;
}

static void warn(Warp *warp, const Op *op, const BoundTexture *bound, guint32 lanes,
                 FindingCause cause, Details details)
{
    warp_fault(warp, (Fault){FAULT_DESCRIBED, op, lanes, ACCESS_READ,
                             texel_bytes(&bound->object->layout.format), bound->region,
                             .finding = &(Finding){.cause = cause, .details = details}});
}

/* The hardware tells apart only these. Any other mix of instruction and texture has a result. */
typedef enum { SHAPE_LINEAR, SHAPE_FLAT, SHAPE_VOLUME, SHAPE_CUBE } TextureShape;

static TextureShape shape_of(guint rank, gboolean is_layered, gboolean is_cubemap)
{
    return is_cubemap                ? SHAPE_CUBE
           : rank == 3               ? SHAPE_VOLUME
           : rank == 1 && is_layered ? SHAPE_LINEAR
                                     : SHAPE_FLAT;
}

const char *texture_name_shape(guint rank, gboolean is_layered, gboolean is_cubemap)
{
    static const char *const names[][2] = {{"a cubemap", "a layered cubemap"},
                                           {"a 1D array", "a layered 1D array"},
                                           {"a 2D array", "a layered 2D array"},
                                           {"a 3D array", "a 3D array"}};
    return names[is_cubemap ? 0 : rank][is_layered != FALSE];
}

/* FALSE, after a warning, if every result is zero. */
static gboolean check_shape(Warp *warp, const Op *op, const BoundTexture *bound)
{
    const Form *form = &op->instruction->form;
    const TextureLayout *layout = &bound->object->layout;
    gboolean asks_layer = form_has(form, MOD_LAYERED), asks_cube = form_has(form, MOD_CUBE);
    gboolean is_linear = bound->object->resource == RESOURCE_LINEAR;
    TextureShape made = shape_of(layout->rank, layout->is_layered, layout->is_cubemap);
    if (takes_integers(form) ? is_linear || made == SHAPE_LINEAR
                             : !is_linear && made == shape_of(form->n, asks_layer, asks_cube))
        return TRUE;
    const char *resource =
        is_linear ? "linear memory"
        : bound->object->resource == RESOURCE_PITCHED
            ? "pitched memory"
            : texture_name_shape(layout->rank, layout->is_layered, layout->is_cubemap);
    warn(warp, op, bound, bound->lanes, CAUSE_TEXTURE_SHAPE,
         (Details){.names = {takes_integers(form)
                                 ? "linear memory"
                                 : texture_name_shape(form->n, asks_layer, asks_cube),
                             resource}});
    return FALSE;
}

static void check_type(Warp *warp, const Op *op, const BoundTexture *bound)
{
    const TexelFormat *format = &bound->object->layout.format;
    gboolean gives_floats = format->kind == TEXELS_FLOAT || format->is_normalised;
    if (gives_floats != (op->instruction->form.types[0] == TYPE_F32))
        warn(warp, op, bound, bound->lanes, CAUSE_TEXTURE_TYPE,
             (Details){.names = {gives_floats ? "integers" : "floats",
                                 gives_floats ? "floats" : "integers"}});
}

/* The registers of the sources after the handle. */
typedef struct {
    const guint32 *layer;
    const float *position[3], *level, *gradients[2][3];
} PointRegisters;

static PointRegisters find_registers(const Warp *warp, const Instruction *instruction)
{
    static const union {
        guint32 words[WARP_SIZE];
        float floats[WARP_SIZE];
    } zeros;
    const Form *form = &instruction->form;
    guint next = 1;
#define TAKE(condition)                                                                      \
    ((condition)                                                                             \
         ? (const void *)(warp->registers +                                                  \
                          code_value(warp->run->code, instruction->sources[next++])->offset) \
         : &zeros)
    PointRegisters found = {TAKE(form_has(form, MOD_LAYERED))};
    for (guint axis = 0; axis < 3; axis++)
        found.position[axis] = TAKE(axis < form->n);
    found.level = TAKE(form->opcode == OP_TEX_LEVEL);
    for (guint i = 0; i < 6; i++)
        found.gradients[i / 3][i % 3] = TAKE(form->opcode == OP_TEX_GRAD && i % 3 < form->n);
#undef TAKE
    return found;
}

static void find_filtered_taps(const Warp *warp, const Op *op, const BoundTexture *bound,
                               Taps *taps)
{
    PointRegisters from = find_registers(warp, op->instruction);
    const TextureLayout *layout = &bound->object->layout;
    if (layout->rank < 3 && layout->n_levels == 1 && !layout->is_layered && !layout->is_cubemap &&
        op->instruction->form.opcode != OP_TLD4) {
        texture_find_flat_taps(bound->object, from.position[0], from.position[1], bound->lanes,
                               taps);
        return;
    }
    gboolean has_gradients = op->instruction->form.opcode == OP_TEX_GRAD;
    TexturePoint point = {0};
    FOR_LANES_IN (lane, bound->lanes) {
        for (guint axis = 0; axis < 3; axis++)
            point.position[axis] = from.position[axis][lane];
        point.layer = from.layer[lane];
        point.level = from.level[lane];
        for (guint i = 0; has_gradients && i < 6; i++)
            point.gradients[i / 3][i % 3] = from.gradients[i / 3][i % 3][lane];
        texture_find_taps(bound->object, &op->instruction->form, &point, &taps[lane]);
    }
}

/* tex1Dfetch. A lane outside the texture gets no tap. */
static void find_indexed_taps(Warp *warp, const Op *op, const BoundTexture *bound, Taps *taps)
{
    const TextureLayout *layout = &bound->object->layout;
    const guint32 *indexes = (const guint32 *)(warp->registers + op->b);
    guint32 outside = 0;
    FOR_LANES_IN (lane, bound->lanes) {
        taps[lane].count = indexes[lane] < layout->sides[0];
        taps[lane].offsets[0] = indexes[lane] * texel_bytes(&layout->format);
        taps[lane].weights[0] = FULL_WEIGHT;
        taps[lane].group_starts = 1;
        outside |= (guint32)(taps[lane].count == 0) << lane;
    }
    if (outside != 0)
        warn(warp, op, bound, outside, CAUSE_FETCH_OUTSIDE,
             (Details){{(gint32)indexes[first_lane(outside)], layout->sides[0]}});
}

/* A texture may be larger than its memory. Such a texel is reported, and read as the border. */
static void check_bounds(Warp *warp, const Op *op, const BoundTexture *bound, Taps *taps)
{
    guint32 size = texel_bytes(&bound->object->layout.format);
    FOR_LANES_IN (lane, bound->lanes) {
        for (guint i = 0; i < taps[lane].count; i++) {
            guint64 offset = (guint64)bound->start + taps[lane].offsets[i];
            if (taps[lane].offsets[i] == BORDER_TEXEL || offset + size <= bound->region->bytes)
                continue;
            warp_fault(warp, (Fault){FAULT_OUT_OF_BOUNDS, op, 1u << lane, ACCESS_READ, size,
                                     bound->region, (gint64)offset});
            taps[lane].offsets[i] = BORDER_TEXEL;
        }
    }
}

static gboolean fits_in_region(const BoundTexture *bound)
{
    const TextureObject *object = bound->object;
    const TextureLayout *layout = &object->layout;
    return object->resource < RESOURCE_LINEAR ||
           bound->start + (guint64)(layout->sides[1] - 1) * object->pitch +
                   (guint64)layout->sides[0] * texel_bytes(&layout->format) <=
               bound->region->bytes;
}

/* The first tap of every lane is one access, and so on. */
static void announce_reads(Warp *warp, const Op *op, const BoundTexture *bound, const Taps *taps)
{
    const Form *form = &op->instruction->form;
    const TexelFormat *format = &bound->object->layout.format;
    gboolean gathers = form->opcode == OP_TLD4;
    if (gathers && gathered_channel(form) >= format->n_channels)
        return;
    Access access = {op,
                     bound->region,
                     bound->region->array->data,
                     .kind = ACCESS_READ,
                     .size = gathers ? format->channel_bytes : texel_bytes(format),
                     .n_channels = gathers ? 1 : (guint8)format->n_channels};
    guint32 start = bound->start + (gathers ? gathered_channel(form) * format->channel_bytes : 0);
    for (guint32 i = 0, left = bound->lanes; left != 0 && !run_is_stopped(warp->run); i++) {
        access.lanes = 0;
        access.first_result = gathers ? (guint8)i : 0;
        FOR_LANES_IN (lane, left) {
            left &= ~((guint32)(taps[lane].count <= i + 1) << lane);
            if (i < taps[lane].count && taps[lane].offsets[i] != BORDER_TEXEL) {
                access.offsets[lane] = start + taps[lane].offsets[i];
                access.lanes |= 1u << lane;
            }
        }
        if (access.lanes != 0)
            ANNOUNCE(warp->block->worker, access, warp, &access);
    }
}

static void fetch(Warp *warp, const Op *op, const BoundTexture *bound)
{
    const Instruction *instruction = op->instruction;
    Taps taps[WARP_SIZE];
    check_type(warp, op, bound);
    if (!check_shape(warp, op, bound))
        FOR_LANES (lane)
            taps[lane].count = 0;
    else if (takes_integers(&instruction->form))
        find_indexed_taps(warp, op, bound, taps);
    else
        find_filtered_taps(warp, op, bound, taps);
    if (!fits_in_region(bound))
        check_bounds(warp, op, bound, taps);
    if (bound->region->is_watched || warp->block->is_stepped)
        announce_reads(warp, op, bound, taps);

    const guint8 *texels = bound->region->array->data + bound->start;
    guint32 *registers[4];
    for (guint k = 0; k < 4; k++)
        registers[k] = (guint32 *)(warp->registers +
                                   code_value(warp->run->code, instruction->results[k])->offset);
    FOR_LANES_IN (lane, bound->lanes) {
        guint32 results[4];
        if (instruction->form.opcode == OP_TLD4)
            texture_gather(bound->object, texels, &taps[lane], gathered_channel(&instruction->form),
                           results);
        else
            texture_blend(bound->object, texels, &taps[lane], results);
        for (guint k = 0; k < 4; k++)
            registers[k][lane] = results[k];
    }
}

HANDLER(run_texture)
{
    guint32 lanes = warp->mask, pending = lanes;
    for (BoundTexture bound; texture_bind_next(warp, op, &pending, &bound);)
        fetch(warp, op, &bound);
    return texture_continue(warp, op, lanes);
}

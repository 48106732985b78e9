/* Finds the address of a surface's bytes; ptx/textures.c puts the load or the store after it. */
#include "sim/texture.h"

typedef struct {
    gint64 at[3];    /* bytes, rows and slices */
    gint64 sides[3]; /* in the same units */
} SurfacePlace;

static SurfacePlace find_place(const Warp *warp, const Op *op, const TextureLayout *layout,
                               guint lane)
{
    const Form *form = &op->instruction->form;
    guint first = form_has(form, MOD_LAYERED) ? 2 : 1;
    SurfacePlace place = {.sides = {(gint64)layout->sides[0] * texel_bytes(&layout->format),
                                    layout->sides[1], layout->sides[2]}};
    for (guint axis = 0; axis < form->n; axis++)
        place.at[axis] = (gint32)source_get(warp, op, first + axis, lane);
    if (form_has(form, MOD_LAYERED) && layout->rank < 3)
        place.at[2] = (guint16)source_get(warp, op, 1, lane);
    return place;
}

static void describe_outside(const Form *form, const SurfacePlace *place, Finding *finding)
{
    g_autoptr(GString) at = g_string_new(NULL), sides = g_string_new(NULL);
    gboolean has_rows = form->n > 1, has_layers = form_has(form, MOD_LAYERED);
    g_string_printf(at, "x = %d", (int)place->at[0]);
    g_string_printf(sides, "%d bytes in a row", (int)place->sides[0]);
    if (has_rows) {
        g_string_append_printf(at, ", y = %d", (int)place->at[1]);
        g_string_append_printf(sides, form->n == 3 || has_layers ? ", %d row%s" : " and %d row%s",
                               (int)place->sides[1], place->sides[1] == 1 ? "" : "s");
    }
    if (form->n == 3 || has_layers) {
        g_string_append_printf(at, has_layers ? ", layer %d" : ", z = %d", (int)place->at[2]);
        g_string_append_printf(sides, " and %d %s%s", (int)place->sides[2],
                               has_layers ? "layer" : "plane", place->sides[2] == 1 ? "" : "s");
    }
    finding->details.names[0] = g_intern_string(at->str);
    finding->details.names[1] = g_intern_string(sides->str);
}

static guint32 access_size(const Form *form)
{
    return type_bits(form->types[0]) / 8 * form_vector_length(form);
}

static void refuse(Warp *warp, const Op *op, const BoundTexture *bound, FindingCause cause,
                   guint32 lanes)
{
    if (lanes == 0)
        return;
    const Form *form = &op->instruction->form;
    SurfacePlace place = find_place(warp, op, &bound->object->layout, first_lane(lanes));
    Finding finding = {.cause = cause, .details = {{place.at[0]}}};
    if (cause == CAUSE_OUTSIDE_SURFACE)
        describe_outside(form, &place, &finding);
    gint64 offset = (place.at[2] * place.sides[1] + place.at[1]) * place.sides[0] + place.at[0];
    warp_end_lanes(warp, (Fault){FAULT_DESCRIBED, op, lanes,
                                 form->opcode == OP_SUST ? ACCESS_WRITE : ACCESS_READ,
                                 access_size(form), bound->region, offset, .finding = &finding});
}

/* Gives whether the access is inside the surface, after any clamping. */
static gboolean bring_inside(SurfacePlace *place, guint32 size, gboolean clamps)
{
    const gint64 last[] = {place->sides[0] / size * size - size, place->sides[1] - 1,
                           place->sides[2] - 1};
    gboolean is_inside = TRUE;
    for (guint axis = 0; axis < 3; axis++) {
        if (clamps)
            place->at[axis] = MAX(MIN(place->at[axis], last[axis]), 0);
        is_inside &= place->at[axis] >= 0 && place->at[axis] <= last[axis];
    }
    return is_inside;
}

static void find_addresses(Warp *warp, const Op *op, const BoundTexture *bound)
{
    const Instruction *instruction = op->instruction;
    guint32 size = access_size(&instruction->form), misaligned = 0, outside = 0;
    FOR_LANES_IN (lane, bound->lanes) {
        SurfacePlace place = find_place(warp, op, &bound->object->layout, lane);
        misaligned |= (guint32)((place.at[0] & (size - 1)) != 0) << lane;
        gboolean is_inside = bring_inside(&place, size, form_has(&instruction->form, MOD_CLAMP));
        outside |= (guint32)!is_inside << lane;
        gint64 offset = (place.at[2] * place.sides[1] + place.at[1]) * place.sides[0] + place.at[0];
        lane_set(warp, instruction->results[0], lane, bound->object->address + (guint64)offset);
        lane_set(warp, instruction->results[1], lane, (guint64)is_inside);
        if (is_inside && ((offset - place.at[0]) & (size - 1)) != 0)
            run_stop(warp->run, RUN_UNALIGNED_ROW);
    }
    refuse(warp, op, bound, CAUSE_MISALIGNED_SURFACE, misaligned);
    if (form_has(&instruction->form, MOD_TRAP))
        refuse(warp, op, bound, CAUSE_OUTSIDE_SURFACE, outside & ~misaligned);
}

/* A GPU finds no element with the wrong number of coordinates, except two for a volume. */
static gboolean check_shape(Warp *warp, const Op *op, const BoundTexture *bound)
{
    const Form *form = &op->instruction->form;
    const TextureLayout *layout = &bound->object->layout;
    if (form->n == layout->rank || (form->n == 2 && layout->rank == 3))
        return TRUE;
    Finding finding = {
        .cause = CAUSE_SURFACE_SHAPE,
        .details.names = {
            texture_name_shape(form->n, form_has(form, MOD_LAYERED), FALSE),
            texture_name_shape(layout->rank, layout->is_layered, layout->is_cubemap)}};
    Fault fault = {FAULT_DESCRIBED,    op,
                   bound->lanes,       form->opcode == OP_SUST ? ACCESS_WRITE : ACCESS_READ,
                   access_size(form),  bound->region,
                   .finding = &finding};
    if (form_has(form, MOD_TRAP)) {
        finding.cause = CAUSE_TRAPPING_SURFACE_SHAPE;
        warp_end_lanes(warp, fault);
        return FALSE;
    }
    warp_fault(warp, fault);
    FOR_LANES_IN (lane, bound->lanes)
        lane_set(warp, op->instruction->results[1], lane, FALSE);
    return FALSE;
}

HANDLER(run_surface)
{
    guint32 lanes = warp->mask, pending = lanes;
    for (BoundTexture bound; texture_bind_next(warp, op, &pending, &bound);)
        if (check_shape(warp, op, &bound))
            find_addresses(warp, op, &bound);
    return texture_continue(warp, op, lanes);
}

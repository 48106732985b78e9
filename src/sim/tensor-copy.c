/* cp.async.bulk.tensor, which moves a box of a tensor between global and shared memory. In shared
 * memory the rows of the box follow each other, and may be swizzled. Where the box leaves the
 * tensor, a load fills it in, and a store leaves that part out. */
#include <string.h>

#include "base/tensor-map.h"
#include "sim/transfer.h"

enum { TILE_ALIGNMENT = 128 };

/* The box of one copy. Its elements are those of the tensor, or the groups of an interleave. */
typedef struct {
    TensorMap map;
    gint64 corner[TENSOR_MAX_RANK];
    guint32 element_bytes, row_bytes, pitch, n_rows;
} Box;

/* Without an interleave, axis 0 has no step. */
static guint32 step_along(const TensorMap *map, guint axis)
{
    return axis == 0 && map->interleave == 0 ? 1 : map->steps[axis];
}

/* With an interleave, the last axis but one counts groups of channels, and a box has one group. */
static guint32 count_along(const TensorMap *map, guint axis)
{
    if (map->interleave != 0 && axis == map->rank - 2)
        return 1;
    return (map->box[axis] + step_along(map, axis) - 1) / step_along(map, axis);
}

static gboolean read_map(Warp *warp, const Op *op, guint lane, guint64 address, TensorMap *map)
{
    Target target = memory_target(warp, address);
    Finding finding = {.cause = CAUSE_NOT_A_TENSOR_MAP};
    guint8 bytes[TENSOR_MAP_BYTES];
    if (target.region != NULL && target.region->array == NULL) {
        finding.cause = CAUSE_TENSOR_MAP_COPIED;
    } else {
        for (guint at = 0; at < TENSOR_MAP_BYTES; at += TENSOR_MAP_ALIGNMENT) {
            const guint8 *half =
                memory_access_lane(warp, op, lane, ACCESS_READ, address + at, TENSOR_MAP_ALIGNMENT);
            if (half == NULL)
                return FALSE;
            memcpy(bytes + at, half, TENSOR_MAP_ALIGNMENT);
        }
        if (tensor_map_unpack(bytes, map) && tensor_map_check(map, NULL))
            return TRUE;
    }
    warp_fault(warp, (Fault){FAULT_DESCRIBED, op, 1u << lane, .finding = &finding});
    return FALSE;
}

static gboolean describe_box(Warp *warp, const Op *op, guint lane, guint map_source, Box *box)
{
    const TensorMap *map = &box->map;
    const Form *form = &op->instruction->form;
    if (!read_map(warp, op, lane, source_get(warp, op, map_source, lane), &box->map))
        return FALSE;
    if (map->rank != form->n) {
        warp_mistake(warp, op, 1u << lane, CAUSE_TENSOR_RANK, (Details){{form->n, map->rank}});
        return FALSE;
    }
    box->element_bytes =
        map->interleave != 0 ? 8u << map->interleave : tensor_type_bytes(map->type);
    box->row_bytes = count_along(map, 0) * box->element_bytes;
    box->pitch = map->interleave == 0 && map->swizzle != 0 ? 16u << map->swizzle : box->row_bytes;
    box->n_rows = 1;
    for (guint axis = 0; axis < map->rank; axis++) {
        box->corner[axis] = (gint32)source_get(warp, op, map_source + 1 + axis, lane);
        box->n_rows *= axis > 0 ? count_along(map, axis) : 1;
        if (box->corner[axis] < 0 && form_has(form, MOD_BULK_GROUP)) {
            warp_mistake(warp, op, 1u << lane, CAUSE_TENSOR_STORE_NEGATIVE,
                         (Details){{box->corner[axis]}});
            return FALSE;
        }
    }
    gint64 start = box->corner[0] * box->element_bytes;
    if (start % BULK_ALIGNMENT != 0)
        warp_mistake(warp, op, 1u << lane, CAUSE_TENSOR_CORNER, (Details){{box->corner[0], start}});
    return start % BULK_ALIGNMENT == 0;
}

/* The offset of a row's element 0 in the tensor; -1 for a row that is outside it. */
static gint64 find_row(const Box *box, guint32 row)
{
    const TensorMap *map = &box->map;
    guint64 offset = 0;
    for (guint axis = 1; axis < map->rank; axis++) {
        guint32 count = count_along(map, axis);
        guint64 at = (guint64)(box->corner[axis] + (gint64)(row % count) * map->steps[axis]), step;
        if (at >= map->sizes[axis])
            return -1;
        /* An offset that is too large for any array need not be exact. */
        offset += g_uint64_checked_mul(&step, at, map->strides[axis - 1])
                      ? MIN(step, (guint64)1 << 56)
                      : (guint64)1 << 56;
        row /= count;
    }
    return (gint64)offset;
}

/* The pieces of a copy, with the tensor as their source. */
typedef struct {
    GArray *pieces;
    guint32 tile, device_tile; /* the box's offset in its variable, and its address on a GPU */
    guint64 end;               /* of the furthest piece in the tensor */
} PieceList;

static void add_run(PieceList *list, const Box *box, gint64 from, guint32 to, guint32 size)
{
    for (guint32 done = 0, part; done < size; done += part) {
        guint32 address = list->device_tile + to + done;
        part = box->map.swizzle == 0 ? size
                                     : MIN(size - done, BULK_ALIGNMENT - address % BULK_ALIGNMENT);
        TransferPiece piece = {
            from >= 0 ? (guint32)from + done : NO_SOURCE,
            swizzle_address(address, box->map.swizzle) - list->device_tile + list->tile, part};
        g_array_append_val(list->pieces, piece);
    }
}

/* A GPU stores 16 bytes at a time, so it also writes the padding after a row that ends sooner. */
static void add_row(PieceList *list, const Box *box, guint32 row, gboolean stores)
{
    gint64 start = find_row(box, row), size = box->element_bytes, count = box->row_bytes / size;
    gint64 step = step_along(&box->map, 0), corner = box->corner[0];
    guint32 to = row * box->pitch;
    gint64 first = start < 0 ? count : CLAMP((step - 1 - corner) / step, 0, count);
    gint64 end = CLAMP(((gint64)box->map.sizes[0] - corner + step - 1) / step, first, count);
    if (end > first)
        list->end = MAX(list->end, (guint64)(start + (corner + (end - 1) * step + 1) * size));
    if (stores)
        end = (gint64)round_up((gsize)end, MAX(BULK_ALIGNMENT / size, 1));
    add_run(list, box, -1, to, (guint32)(first * size));
    for (gint64 at = first, length = step == 1 ? end - first : 1; at < end; at += length)
        add_run(list, box, start + (corner + at * step) * size, to + (guint32)(at * size),
                (guint32)(length * size));
    add_run(list, box, -1, to + (guint32)(end * size), (guint32)((count - end) * size));
}

static gboolean find_rule(Warp *warp, const Op *op, guint lane, const TensorMap *map,
                          TransferRule *rule)
{
    static const PtxType types[TENSOR_TYPE_COUNT] = {
        TYPE_U8,  TYPE_U16, TYPE_U32,  TYPE_S32, TYPE_U64, TYPE_S64, TYPE_F16,
        TYPE_F32, TYPE_F64, TYPE_BF16, TYPE_F32, TYPE_F32, TYPE_F32};
    const Form *form = &op->instruction->form;
    PtxType type = types[map->type];
    *rule = transfer_rule(form, type);
    rule->flushes = map->type == TENSOR_F32_FTZ || map->type == TENSOR_TF32_FTZ;
    rule->rounds_to_tf32 = map->type >= TENSOR_TF32 && !form_has(form, MOD_BULK_GROUP);
    rule->fill = map->fills_with_nan ? 0x7ff77ff77ff77ff7u : 0;
    Modifier operation = form_pick(form, MOD_AND, MOD_MAX);
    gboolean is_word = !type_is_float(type) && type_bits(type) >= 32;
    gboolean exists = operation == MOD_NONE  ? TRUE
                      : operation == MOD_ADD ? type_is_float(type) || (is_word && type != TYPE_S64)
                      : operation >= MOD_MIN ? is_word || type == TYPE_F16 || type == TYPE_BF16
                      : operation >= MOD_INC ? type == TYPE_U32
                                             : is_word && type != TYPE_S64;
    if (!exists)
        warp_mistake(warp, op, 1u << lane, CAUSE_TENSOR_REDUCTION, (Details){0});
    return exists;
}

/* Makes the tensor's offsets those of its array. A store also turns each piece round. */
static void place_pieces(GArray *pieces, guint32 start, guint32 array_bytes, gboolean stores)
{
    guint kept = 0;
    for (guint i = 0; i < pieces->len; i++) {
        TransferPiece piece = g_array_index(pieces, TransferPiece, i);
        if (stores && piece.from == NO_SOURCE)
            continue;
        if (piece.from != NO_SOURCE) {
            piece.from += start;
            piece.size = MIN(piece.size, array_bytes - piece.from);
        }
        g_array_index(pieces, TransferPiece, kept++) =
            stores ? (TransferPiece){piece.to, piece.from, piece.size} : piece;
    }
    g_array_set_size(pieces, kept);
}

static gboolean find_tensor(Warp *warp, const Transfer *transfer, AccessKind kind, const Box *box,
                            guint64 end, TransferSide *side, guint32 *start)
{
    Target target = memory_target(warp, box->map.address);
    guint64 offset = box->map.address - target.start;
    if (!target_holds(target, box->map.address, ACCESS_READ, 0) ||
        target_holds(target, box->map.address, ACCESS_READ, end))
        return transfer_find(warp, transfer, kind, SPACE_GLOBAL, box->map.address, end,
                             BULK_ALIGNMENT, side, start);
    warp_fault(warp, (Fault){FAULT_DESCRIBED, transfer->op, transfer->lanes, kind, 1, target.region,
                             (gint64)(offset + end - 1),
                             .finding = &(Finding){.cause = CAUSE_TENSOR_LARGER_THAN_ARRAY}});
    return FALSE;
}

/* A load is [tile], [map, corner], [barrier] [, ranks], and a store is [map, corner], [tile]. */
static void copy_box(Warp *warp, const Op *op, guint lane)
{
    const Form *form = &op->instruction->form;
    gboolean stores = form_has(form, MOD_BULK_GROUP);
    guint64 tile = source_get(warp, op, stores ? 1u + form->n : 0, lane);
    Box box;
    TransferRule rule;
    if (!describe_box(warp, op, lane, stores ? 0 : 1, &box) ||
        !find_rule(warp, op, lane, &box.map, &rule))
        return;
    Transfer transfer = {op, 1u << lane,
                         rule.reduction.opcode != OP_UNKNOWN ? ACCESS_ATOMIC : ACCESS_WRITE};
    TransferSide *in_shared = stores ? &transfer.source : &transfer.target;
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(TransferPiece));
    PieceList list = {pieces};
    guint64 tile_bytes = (guint64)box.n_rows * box.pitch;
    if (!transfer_find(warp, &transfer, stores ? ACCESS_READ : ACCESS_WRITE, SPACE_SHARED, tile,
                       box.map.swizzle != 0 ? round_up(tile_bytes, 16u << box.map.swizzle)
                                            : tile_bytes,
                       TILE_ALIGNMENT, in_shared, &list.tile))
        return;
    list.device_tile = in_shared->region->variable->device_address + list.tile;
    for (guint32 row = 0; row < box.n_rows; row++)
        add_row(&list, &box, row, stores);
    guint32 start, ranks;
    TransferSide *tensor = stores ? &transfer.target : &transfer.source;
    if (!find_tensor(warp, &transfer, stores ? transfer.kind : ACCESS_READ, &box, list.end, tensor,
                     &start))
        return;
    place_pieces(pieces, start, tensor->region->bytes, stores);
    transfer.pieces = (const TransferPiece *)pieces->data;
    transfer.n_pieces = pieces->len;
    if (stores)
        transfer_run(warp, &transfer, &rule);
    else
        transfer_deliver(warp, &transfer, &rule, tile, source_get(warp, op, 2u + form->n, lane),
                         transfer_receivers(warp, op, 3u + form->n, lane, &ranks));
}

HANDLER(run_copy_tensor)
{
    FOR_LANES_IN (lane, warp->mask)
        copy_box(warp, op, lane);
    return warp_after_observers(warp, op);
}

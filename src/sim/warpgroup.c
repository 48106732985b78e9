/* The instructions of a warpgroup, which is four consecutive warps: wgmma and setmaxnreg. Each warp
 * computes its 16 rows of a product as soon as it starts it. The warps meet when they wait for it,
 * so no operand is replaced before all four have read it. */
#include <string.h>

#include "sim/matrix.h"
#include "sim/transfer.h"
#include "sim/waits.h"

enum { WARP_ROWS = 16, TILES_ALONG_K = 2, MOST_ROWS = 256 * TILES_ALONG_K };

/* The operands after the accumulators are A, B's descriptor, whether to add D, the signs of A and
 * B, and whether they are transposed. */
static guint count_a_sources(const KernelCode *code, const Instruction *instruction)
{
    return code_value(code, instruction->sources[instruction->n_results])->width == WIDTH_64 ? 1
                                                                                             : 4;
}

guint warpgroup_shared_bytes(const KernelCode *code, const Instruction *instruction)
{
    const Form *form = &instruction->form;
    guint rows = form->n + (count_a_sources(code, instruction) == 1 ? form->m : 0u);
    return rows * TILES_ALONG_K * TILE_ROW_BYTES;
}

gboolean warpgroup_can_run(const KernelCode *code, const Instruction *instruction)
{
    const Form *form = &instruction->form;
    PtxType d = form->types[0], a = form->types[1], b = form->types[2];
    if (form->m != 64 || form->n == 0 || form->n > 256 || form->n % TILE_ROWS != 0 ||
        (d != TYPE_F16 && d != TYPE_F32 && d != TYPE_S32) || type_bits(a) != type_bits(b) ||
        form->k * type_bits(a) != 8 * TILES_ALONG_K * TILE_ROW_BYTES ||
        type_is_float(a) != type_is_float(d) || type_is_float(b) != type_is_float(d) ||
        instruction->n_results != form->n * type_bits(d) / 64 ||
        instruction->n_sources < instruction->n_results + 3)
        return FALSE;
    guint n_a = count_a_sources(code, instruction);
    guint n_flags = !type_is_float(a) ? 0 : type_bits(a) != 16 ? 2 : n_a == 1 ? 4 : 3;
    return instruction->n_sources == instruction->n_results + n_a + 2 + n_flags &&
           matrix_registers_fit(code, d, instruction->results, instruction->n_results) &&
           matrix_registers_fit(code, d, instruction->sources, instruction->n_results) &&
           (n_a == 1 ||
            matrix_registers_fit(code, a, instruction->sources + instruction->n_results, n_a));
}

typedef struct {
    guint32 start, leading, stride; /* in bytes */
    guint base, swizzle;            /* as in swizzle_address() */
    gboolean is_transposed, is_b;
} Descriptor;

static Descriptor decode_descriptor(guint64 bits, gboolean is_transposed, gboolean is_b)
{
    return (Descriptor){(guint32)(bits & 0x3fff) << 4,
                        (guint32)(bits >> 16 & 0x3fff) << 4,
                        (guint32)(bits >> 32 & 0x3fff) << 4,
                        bits >> 49 & 7,
                        (4 - (guint)(bits >> 62)) % 4,
                        is_transposed,
                        is_b};
}

/* The address on a GPU of one row of the tile that is `down` tiles along M or N and `across` tiles
 * along K. In a transposed tile, the rows are along K. */
static guint32 find_row(const Descriptor *matrix, guint down, guint across, guint row)
{
    guint swizzle = matrix->swizzle, tiles_in_span = 1u << swizzle;
    guint32 address = matrix->start + row * (TILE_ROW_BYTES << swizzle);
    if (swizzle == 0)
        address += down * matrix->stride + across * matrix->leading;
    else if (!matrix->is_transposed)
        address += down * matrix->stride + across * TILE_ROW_BYTES;
    else
        address += down / tiles_in_span * matrix->leading + down % tiles_in_span * TILE_ROW_BYTES +
                   across * matrix->stride;
    return (swizzle_address(address - (matrix->base << 7), swizzle) + (matrix->base << 7)) %
           DEVICE_SHARED_SPAN;
}

/* The lanes whose results depend on a row of a tile. */
static guint32 find_users(const Descriptor *matrix, guint row)
{
    return matrix->is_transposed ? ALL_LANES
           : matrix->is_b        ? 0x11111111u << row / 2
                                 : 0xfu << 4 * row;
}

static Region *find_variable(const Run *run, guint32 address)
{
    for (guint i = 0; i < run->code->shared->len; i++) {
        Region *region = run->regions->pdata[i];
        if (address - region->variable->device_address < region->bytes)
            return region;
    }
    return NULL;
}

/* The rows of the tiles, numbered as registers are. FALSE after a fault. */
static gboolean find_rows(Warp *warp, const Descriptor *matrix, guint first_tile, guint tiles_down,
                          Transfer *transfer, TransferPiece *rows)
{
    Region *region = find_variable(warp->run, matrix->start);
    if (region == NULL) {
        warp_mistake(warp, transfer->op, warp->mask, CAUSE_DESCRIPTOR_START,
                     (Details){{matrix->start}});
        return FALSE;
    }
    transfer->source = (TransferSide){region, warp->block->shared + region->offset};
    for (guint i = 0; i < transfer->n_pieces; i++) {
        guint tile = i / TILE_ROWS;
        guint32 offset =
            find_row(matrix, first_tile + tile % tiles_down, tile / tiles_down, i % TILE_ROWS) -
            region->variable->device_address;
        rows[i] = (TransferPiece){offset, find_users(matrix, i % TILE_ROWS), TILE_ROW_BYTES};
        if (offset % TILE_ROW_BYTES == 0 && (guint64)offset + TILE_ROW_BYTES <= region->bytes)
            continue;
        Finding finding = {.cause = offset % TILE_ROW_BYTES != 0 ? CAUSE_DESCRIPTOR_MISALIGNED
                                                                 : CAUSE_DESCRIPTOR_OVERRUN,
                           .details = {{matrix->leading, matrix->stride}}};
        warp_fault(warp, (Fault){FAULT_DESCRIBED, transfer->op, warp->mask, ACCESS_READ, 1, region,
                                 (gint32)offset, .finding = &finding});
        return FALSE;
    }
    return TRUE;
}

typedef struct {
    _Alignas(64) guint16 elements[TILE_ROWS][TILE_ROWS];
} Tile;

/* Copies an operand's tiles out of shared memory. They are zeros after a fault. */
static void load_tiles(Warp *warp, const Op *op, Descriptor matrix, guint first_tile,
                       guint tiles_down, Tile *storage, Tiles *tiles)
{
    TransferPiece rows[MOST_ROWS];
    guint n_tiles = tiles_down * TILES_ALONG_K;
    Transfer transfer = {op, warp->mask, ACCESS_READ, .pieces = rows,
                         .n_pieces = n_tiles * TILE_ROWS};
    for (guint i = 0; i < n_tiles; i++)
        tiles->registers[i] = (guint8 *)&storage[i];
    if (!find_rows(warp, &matrix, first_tile, tiles_down, &transfer, rows)) {
        memset(storage, 0, n_tiles * sizeof *storage);
        return;
    }
    transfer_run(warp, &transfer, NULL);
    for (guint i = 0; i < transfer.n_pieces; i++) {
        const guint16 *row = (const guint16 *)(transfer.source.data + rows[i].from);
        Tile *tile = &storage[i / TILE_ROWS];
        if (!matrix.is_transposed)
            memcpy(tile->elements[i % TILE_ROWS], row, TILE_ROW_BYTES);
        for (guint k = 0; matrix.is_transposed && k < TILE_ROWS; k++)
            tile->elements[k][i % TILE_ROWS] = row[k];
    }
}

static guint32 warps_of_group(const Warp *warp)
{
    return ((1u << WARPGROUP_WARPS) - 1) << (warp->index - warp->index % WARPGROUP_WARPS);
}

static void report_missing_warp(Warp *warp, const Op *op, guint32 lanes, guint32 missing)
{
    guint first = first_lane(warps_of_group(warp)) * WARP_SIZE;
    warp_mistake(warp, op, lanes, CAUSE_PARTIAL_WARPGROUP,
                 (Details){{first_lane(missing), first, first + WARPGROUP_WARPS * WARP_SIZE - 1}});
}

const Op *run_warpgroup_product(const Op *op, Warp *warp, Multiplier *multiply)
{
    if (warp_parks_for_lanes(warp, op))
        return warp_resume(warp);
    const Instruction *instruction = op->instruction;
    const Form *form = &instruction->form;
    guint lane = first_lane(warp->mask), n_d = instruction->n_results;
    guint n_a = count_a_sources(warp->run->code, instruction), b = n_d + n_a;
    guint32 absent = warps_of_group(warp) & ~(ALL_LANES >> (WARP_SIZE - warp->run->n_warps));
    if (absent != 0)
        report_missing_warp(warp, op, warp->mask, absent);
    matrix_begin(warp, op);

    gint32 flags[4] = {1, 1, 0, 0};
    for (guint k = b + 2; k < instruction->n_sources; k++)
        flags[k - b - 2] = (gint32)source_get(warp, op, k, lane);
    Product product = {form, WARP_ROWS, warp->mask, (flags[0] < 0) != (flags[1] < 0),
                       source_get(warp, op, b + 1, lane) != 0};
    Tile a_tiles[WARP_ROWS / TILE_ROWS * TILES_ALONG_K], b_tiles[MOST_ROWS / TILE_ROWS];
    tiles_take(&product.a, warp, form->types[1], instruction->sources + n_d, n_a);
    if (n_a == 1)
        load_tiles(warp, op, decode_descriptor(source_get(warp, op, n_d, lane), flags[2], FALSE),
                   warp->index % WARPGROUP_WARPS * WARP_ROWS / TILE_ROWS, WARP_ROWS / TILE_ROWS,
                   a_tiles, &product.a);
    product.b.type = form->types[2];
    load_tiles(warp, op,
               decode_descriptor(source_get(warp, op, b, lane), flags[n_a == 1 ? 3 : 2], TRUE), 0,
               form->n / TILE_ROWS, b_tiles, &product.b);
    tiles_take(&product.c, warp, form->types[0], instruction->sources, n_d);
    tiles_take(&product.d, warp, form->types[0], instruction->results, n_d);
    multiply(&product);
    return matrix_finish(warp, op);
}

HANDLER(run_wgmma)
{
    return run_warpgroup_product(op, warp, multiply_by_element);
}

/* wgmma.fence and wgmma.commit_group */
HANDLER(run_wgmma_mark)
{
    if (warp_parks_for_lanes(warp, op))
        return warp_resume(warp);
    matrix_begin(warp, op);
    if (op->instruction->form.opcode == OP_WGMMA_COMMIT) {
        warp->product_groups++;
        warp->changes++;
    }
    ANNOUNCE(warp->block->worker, group, warp, op);
    return warp_after_observers(warp, op);
}

/* The warps that have not committed all the groups that `lanes` wait for at `op`. */
static guint32 find_late_warps(const Warp *warp, const Op *op, guint32 lanes)
{
    guint64 kept = source_get(warp, op, 0, first_lane(lanes));
    guint32 late = 0;
    FOR_LANES_IN (w, warps_of_group(warp) & ALL_LANES >> (WARP_SIZE - warp->run->n_warps))
        late |= (guint32)(warp->block->warps[w].product_groups + kept < warp->product_groups) << w;
    return late;
}

gboolean warpgroup_try_wait(Warp *warp, const Op *op)
{
    guint32 late = find_late_warps(warp, op, warp->mask);
    if (late & warp->block->live_warps)
        return FALSE;
    if (late != 0)
        report_missing_warp(warp, op, warp->mask, late);
    ANNOUNCE(warp->block->worker, group, warp, op);
    return TRUE;
}

/* The most registers that each thread of the block can have at its start. */
static guint32 count_first_registers(const Run *run)
{
    enum { REGISTER_UNIT = 8 };
    return simulated_device()->registers_per_block / (run->n_warps * WARP_SIZE) / REGISTER_UNIT *
           REGISTER_UNIT;
}

/* A warp that asks for more registers waits until others have given enough back. */
gboolean warpgroup_try_registers(Warp *warp, const Op *op)
{
    guint32 wanted = (guint32)source_get(warp, op, 0, first_lane(warp->mask));
    guint32 first = count_first_registers(warp->run);
    guint64 taken = wanted;
    FOR_LANES_IN (w, warp->block->live_warps & ~(1u << warp->index))
        taken += warp->block->warps[w].n_registers != 0 ? warp->block->warps[w].n_registers : first;
    if (form_has(&op->instruction->form, MOD_INC) && taken > (guint64)first * warp->run->n_warps)
        return FALSE;
    warp->n_registers = form_has(&op->instruction->form, MOD_INC) ? wanted : MIN(wanted, first);
    warp->changes++;
    return TRUE;
}

void warpgroup_report_wait(Warp *warp, Path path)
{
    if (path.op->instruction->form.opcode == OP_WGMMA_WAIT)
        report_missing_warp(warp, path.op, path.lanes, find_late_warps(warp, path.op, path.lanes));
    else
        warp_mistake(warp, path.op, path.lanes, CAUSE_REGISTERS_NEVER_COME,
                     (Details){{(gint64)source_get(warp, path.op, 0, first_lane(path.lanes)),
                                count_first_registers(warp->run)}});
}

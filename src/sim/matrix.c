/* Tensor cores: wmma, mma and the moves of tiles. A fragment spreads a matrix over a warp's lanes.
 * For mma the PTX ISA fixes how; wmma's layout is opaque, and is made here of the same pieces. */
#include "sim/matrix.h"

#include <string.h>

#include "sim/eval.h"
#include "sim/memory.h"
#include "sim/waits.h"

enum { MAX_CELLS = 16 * 256, MAX_SIDE = 256 };

typedef enum { MATRIX_A, MATRIX_B, MATRIX_C, MATRIX_D } Role;

/* See matrix.h for the layout. */
typedef struct {
    const ValueId *registers;
    PtxType type;
    guint rows, columns;
    guint run;        /* the consecutive elements that a lane holds in a tile */
    guint n_elements; /* for each lane; wmma repeats a matrix to fill its fragment */
    gboolean is_transposed;
} Fragment;

static guint count_registers(const Form *form, Role role, PtxType type, guint n_values)
{
    if (form->opcode != OP_MMA && role != MATRIX_C && type == TYPE_F16)
        return 8;
    return n_values / WARP_SIZE / elements_in_register(type);
}

/* Takes its registers from the front of a list; FALSE if the shape or the list does not fit. */
static gboolean take_fragment(const Form *form, Role role, PtxType type, const ValueId **registers,
                              const ValueId *end, Fragment *fragment)
{
    if (type == TYPE_NONE)
        return FALSE;
    guint rows = role == MATRIX_B ? form->n : form->m,
          columns = role == MATRIX_C ? form->n : form->k;
    guint run = role == MATRIX_C ? 2 : elements_in_register(type);
    guint n_registers = count_registers(form, role, type, rows * columns);
    *fragment = (Fragment){*registers,      type, rows,
                           columns,         run,  n_registers * elements_in_register(type),
                           role == MATRIX_B};
    if (rows == 0 || rows % TILE_ROWS != 0 || columns == 0 || columns > MAX_SIDE ||
        rows * columns > MAX_CELLS || columns % (4 * run) != 0 ||
        n_registers > (guint)(end - *registers))
        return FALSE;
    *registers += n_registers;
    return TRUE;
}

typedef struct {
    guint row, column;
} Cell;

static Cell cell_of(const Fragment *fragment, guint lane, guint element)
{
    element %= fragment->rows * fragment->columns / WARP_SIZE;
    guint tile = element / fragment->run, tiles_down = fragment->rows / TILE_ROWS;
    guint row = tile % tiles_down * TILE_ROWS + lane / 4;
    guint column = (tile / tiles_down * 4 + lane % 4) * fragment->run + element % fragment->run;
    return fragment->is_transposed ? (Cell){column, row} : (Cell){row, column};
}

static guint64 element_get(const Warp *warp, const Fragment *fragment, guint lane, guint element)
{
    guint packed = elements_in_register(fragment->type);
    return lane_get(warp, fragment->registers[element / packed], lane) >>
           element % packed * type_bits(fragment->type);
}

static void element_set(Warp *warp, const Fragment *fragment, guint lane, guint element,
                        guint64 bits)
{
    guint packed = elements_in_register(fragment->type),
          shift = element % packed * type_bits(fragment->type);
    ValueId id = fragment->registers[element / packed];
    guint64 field = type_mask(fragment->type) << shift;
    lane_set(warp, id, lane, (lane_get(warp, id, lane) & ~field) | (bits << shift & field));
}

static guint count_distinct_registers(const Fragment *fragment)
{
    return fragment->rows * fragment->columns / WARP_SIZE / elements_in_register(fragment->type);
}

gboolean matrix_registers_fit(const KernelCode *code, PtxType type, const ValueId *values,
                              guint count)
{
    for (guint i = 0; i < count; i++)
        if (code_value(code, values[i])->width != type_width(type))
            return FALSE;
    return count <= MOST_TILES;
}

/* The types are those of D, A, B and C, or of D and C alone where A and B are halves. */
static void find_operand_types(const Form *form, PtxType types[4])
{
    gboolean is_short = form->types[2] == TYPE_NONE;
    types[MATRIX_A] = is_short ? TYPE_F16 : form->types[1];
    types[MATRIX_B] = is_short ? TYPE_F16 : form->types[2];
    types[MATRIX_C] = form->types[is_short ? 1 : 3];
    types[MATRIX_D] = form->types[0];
}

static gboolean product_is_supported(const KernelCode *code, const Instruction *instruction)
{
    const ValueId *sources = instruction->sources, *end = sources + instruction->n_sources;
    const ValueId *results = instruction->results;
    PtxType types[4];
    find_operand_types(&instruction->form, types);
    for (Role role = MATRIX_A; role <= MATRIX_D; role++) {
        Fragment fragment;
        if (!(role == MATRIX_D ? take_fragment(&instruction->form, MATRIX_C, types[role], &results,
                                               results + instruction->n_results, &fragment)
                               : take_fragment(&instruction->form, role, types[role], &sources, end,
                                               &fragment)) ||
            type_is_float(types[role]) != type_is_float(types[MATRIX_D]) ||
            (role >= MATRIX_C && type_bits(types[role]) < 16) ||
            !matrix_registers_fit(code, types[role], fragment.registers,
                                  count_distinct_registers(&fragment)))
            return FALSE;
    }
    return sources == end;
}

const Op *run_warp_product(const Op *op, Warp *warp, Multiplier *multiply)
{
    if (warp_parks_for_lanes(warp, op))
        return warp_resume(warp);
    const Instruction *instruction = op->instruction;
    const Form *form = &instruction->form;
    const guint sizes[] = {form->m * form->k, form->n * form->k, form->m * form->n,
                           form->m * form->n};
    PtxType types[4];
    find_operand_types(form, types);
    Product product;
    product.form = form;
    product.rows = form->m;
    product.lanes = warp->mask;
    product.negates = FALSE;
    product.has_c = TRUE;
    Tiles *operands[] = {&product.a, &product.b, &product.c, &product.d};
    const ValueId *values = instruction->sources;
    for (Role role = MATRIX_A; role <= MATRIX_D; role++) {
        guint count = count_registers(form, MIN(role, MATRIX_C), types[role], sizes[role]);
        tiles_take(
            operands[role], warp, types[role], role == MATRIX_D ? instruction->results : values,
            sizes[role] * type_bits(types[role]) / WARP_SIZE / MAX(type_bits(types[role]), 32));
        values += count;
    }
    matrix_begin(warp, op);
    multiply(&product);
    return matrix_finish(warp, op);
}

/* Where a fragment's matrix is in memory. */
typedef struct {
    Access access;                 /* with no offsets */
    guint32 start, size;           /* of an element */
    guint32 row_step, column_step; /* in bytes; B's rows are those of its transpose */
} Placement;

/* FALSE unless the whole warp may move the whole matrix with no fault. */
static gboolean place_matrix(Warp *warp, const Op *op, const Fragment *fragment, guint64 stride,
                             AccessKind kind, Placement *placement)
{
    const guint64 *addresses = (const guint64 *)(warp->registers + op->a);
    guint64 difference = 0;
    FOR_LANES (lane)
        difference |= addresses[lane] ^ addresses[0];
    guint32 size = type_bits(fragment->type) / 8;
    gboolean by_rows = (op->instruction->form.column_major & 1) == fragment->is_transposed;
    guint64 row_step = by_rows ? stride * size : size, column_step = by_rows ? size : stride * size;
    Target target = memory_target(warp, addresses[0]);
    guint64 start = addresses[0] - target.start;
    if (warp->mask != ALL_LANES || difference != 0 || target.stride != 0 || target.remote != NULL ||
        start % size != 0 ||
        !target_holds(target, addresses[0], kind,
                      (fragment->rows - 1) * row_step + (fragment->columns - 1) * column_step +
                          size))
        return FALSE;
    access_init(&placement->access, op, target, kind, size, ALL_LANES);
    placement->start = (guint32)start;
    placement->size = size;
    placement->row_step = (guint32)row_step;
    placement->column_step = (guint32)column_step;
    return TRUE;
}

/* The offset of one element of lane 0. */
static guint32 offset_of_element(const Fragment *fragment, const Placement *placement,
                                 guint element)
{
    element %= fragment->rows * fragment->columns / WARP_SIZE;
    guint tile = element / fragment->run, tiles_down = fragment->rows / TILE_ROWS;
    return placement->start + tile % tiles_down * TILE_ROWS * placement->row_step +
           (tile / tiles_down * 4 * fragment->run + element % fragment->run) *
               placement->column_step;
}

INLINE void move_element(guint8 *memory, const guint32 *offsets, guint8 *held, gsize size,
                         gboolean stores)
{
    FOR_LANES (lane) {
        guint8 *in_register = held + lane * MAX(size, 4);
        memcpy(stores ? memory + offsets[lane] : in_register,
               stores ? in_register : memory + offsets[lane], size);
    }
}

READS_DEVICE_MEMORY static void transfer_placed(Warp *warp, const Fragment *fragment,
                                                Placement *placement)
{
    Access *access = &placement->access;
    gboolean stores = access->kind == ACCESS_WRITE;
    gboolean is_watched = access->region->is_watched || warp->block->is_stepped;
    guint packed = elements_in_register(fragment->type);
    /* The elements of a register move together if they are neighbours in memory. */
    guint together = !is_watched && placement->column_step == placement->size ? packed : 1;
    guint32 offsets[WARP_SIZE];
    FOR_LANES (lane)
        offsets[lane] =
            lane / 4 * placement->row_step + lane % 4 * fragment->run * placement->column_step;
    warp->changes += stores;
    for (guint e = 0; e < fragment->n_elements; e += together) {
        guint32 first = offset_of_element(fragment, placement, e);
        if (is_watched) {
            FOR_LANES (lane)
                access->offsets[lane] = first + offsets[lane];
            ANNOUNCE(warp->block->worker, access, warp, access);
        }
        guint8 *held = warp->registers + (gsize)(e % packed) * placement->size +
                       code_value(warp->run->code, fragment->registers[e / packed])->offset;
        if (placement->size * together == 4)
            move_element(access->data + first, offsets, held, 4, stores);
        else if (placement->size * together == 2)
            move_element(access->data + first, offsets, held, 2, stores);
        else
            move_element(access->data + first, offsets, held, placement->size, stores);
    }
}

static void transfer_element(Warp *warp, const Op *op, const Fragment *fragment, guint element,
                             guint64 stride, AccessKind kind)
{
    guint size = type_bits(fragment->type) / 8;
    gboolean by_columns = op->instruction->form.column_major & 1;
    Request request;
    request_init(&request, warp, op, kind, size, warp->mask);
    FOR_LANES_IN (lane, warp->mask) {
        Cell cell = cell_of(fragment, lane, element);
        guint64 index =
            by_columns ? cell.column * stride + cell.row : cell.row * stride + cell.column;
        request.addresses[lane] = source_get(warp, op, 0, lane) + index * size;
        if (kind == ACCESS_READ)
            element_set(warp, fragment, lane, element, 0);
    }
    while (request_next(&request)) {
        FOR_LANES_IN (lane, request.access.lanes) {
            guint64 bits = element_get(warp, fragment, lane, element);
            guint8 *at = access_bytes(&request.access, lane);
            if (kind == ACCESS_WRITE) {
                memcpy(at, &bits, size);
            } else {
                memcpy(&bits, at, size);
                element_set(warp, fragment, lane, element, bits);
            }
        }
    }
}

/* Each row of a tile must start at a multiple of 16 bytes, or of its own length if that is less.
 * The programming guide asks for 32 for the first row, but a GPU does not need that. */
static void check_alignment(Warp *warp, const Op *op, PtxType type, guint64 row_length,
                            guint64 stride)
{
    guint64 address = source_get(warp, op, 0, first_lane(warp->mask));
    guint64 unit = MIN(16 * 8 / type_bits(type), row_length);
    guint32 unit_bytes = MAX((guint32)unit * type_bits(type) / 8, 1);
    Target target = memory_target(warp, address);
    gint64 offset = (gint64)(address - target.start);
    if (target.region != NULL && (stride % unit != 0 || offset % unit_bytes != 0))
        warp_fault(
            warp,
            (Fault){stride % unit != 0 ? FAULT_MATRIX_STRIDE : FAULT_MATRIX_START, op, warp->mask,
                    op->instruction->form.opcode == OP_WMMA_STORE ? ACCESS_WRITE : ACCESS_READ,
                    unit_bytes, target.region, offset, address,
                    .amounts = {(guint32)stride, unit}});
}

/* wmma.load fragment, [address] [, stride] and wmma.store [address], fragment [, stride] */
static gboolean transfer(const KernelCode *code, Warp *warp, const Op *op,
                         const Instruction *instruction)
{
    const Form *form = &instruction->form;
    gboolean stores = form->opcode == OP_WMMA_STORE;
    Role role = form->opcode == OP_WMMA_LOAD_A   ? MATRIX_A
                : form->opcode == OP_WMMA_LOAD_B ? MATRIX_B
                                                 : MATRIX_C;
    const ValueId *registers = stores ? instruction->sources + 1 : instruction->results;
    const ValueId *end =
        stores ? instruction->sources + instruction->n_sources : registers + instruction->n_results;
    Fragment fragment;
    if (!take_fragment(form, role, form->types[0], &registers, end, &fragment))
        return FALSE;
    if (warp == NULL)
        return matrix_registers_fit(code, fragment.type, fragment.registers,
                                    fragment.n_elements / elements_in_register(fragment.type));

    gboolean has_stride = stores ? registers != end : instruction->n_sources > 1;
    guint64 row_length =
        (form->column_major & 1) != fragment.is_transposed ? fragment.rows : fragment.columns;
    guint64 stride = has_stride
                         ? source_get(warp, op, instruction->n_sources - 1, first_lane(warp->mask))
                         : row_length;
    check_alignment(warp, op, fragment.type, row_length, stride);
    /* Elements smaller than a byte move a register at a time. */
    if (type_bits(fragment.type) < 8) {
        stride /= fragment.run;
        fragment.columns /= fragment.run;
        fragment.n_elements /= fragment.run;
        fragment.run = 1;
        fragment.type = TYPE_B32;
    }
    AccessKind kind = stores ? ACCESS_WRITE : ACCESS_READ;
    Placement placement;
    if (place_matrix(warp, op, &fragment, stride, kind, &placement))
        transfer_placed(warp, &fragment, &placement);
    else
        for (guint e = 0; e < fragment.n_elements; e++)
            transfer_element(warp, op, &fragment, e, stride, kind);
    return TRUE;
}

/* Moves one row of a tile between memory and the lanes that hold it. */
static void move_row(guint16 *row, guint16 *tile, guint number, gboolean transposes,
                     gboolean stores, guint32 lanes)
{
    if (!transposes && lanes == ALL_LANES) {
        guint16 *held = tile + (gsize)number * TILE_ROWS;
        memcpy(stores ? row : held, stores ? held : row, TILE_ROW_BYTES);
        return;
    }
    for (guint column = 0; column < TILE_ROWS; column++) {
        guint at = transposes ? column * TILE_ROWS + number : number * TILE_ROWS + column;
        if (stores)
            row[column] = tile[at];
        else if (lanes >> at / 2 & 1)
            tile[at] = row[column];
    }
}

/* ldmatrix and stmatrix: each of the first lanes gives the address of a row of an 8 x 8 tile. */
static gboolean transfer_tiles(const KernelCode *code, Warp *warp, const Op *op,
                               const Instruction *instruction)
{
    gboolean stores = instruction->form.opcode == OP_STMATRIX;
    const ValueId *values = stores ? instruction->sources + 1 : instruction->results;
    guint n_tiles = stores ? instruction->n_sources - 1u : instruction->n_results;
    if (warp == NULL)
        return n_tiles <= 4 && instruction->form.m == 8 && instruction->form.n == 8 &&
               matrix_registers_fit(code, TYPE_B16, values, n_tiles);

    Tiles tiles;
    tiles_take(&tiles, warp, TYPE_B16, values, n_tiles);
    Request request;
    request_init(&request, warp, op, stores ? ACCESS_WRITE : ACCESS_READ, TILE_ROW_BYTES,
                 warp->mask & low_bits(TILE_ROWS * n_tiles));
    memcpy(request.addresses, warp->registers + op->a, sizeof request.addresses);
    gboolean transposes = form_has(&instruction->form, MOD_TRANS);
    while (request_next(&request))
        FOR_LANES_IN (giver, request.access.lanes)
            move_row((guint16 *)access_bytes(&request.access, giver),
                     (guint16 *)tiles.registers[giver / TILE_ROWS], giver % TILE_ROWS, transposes,
                     stores, warp->mask);
    return TRUE;
}

/* movmatrix: each lane holds two neighbours of an 8 x 8 tile. */
static gboolean transpose_tile(Warp *warp, const Instruction *instruction)
{
    if (warp == NULL)
        return TRUE;
    guint16 tile[TILE_ROWS][TILE_ROWS];
    FOR_LANES (lane)
        for (guint half = 0; half < 2; half++)
            tile[lane / 4][lane % 4 * 2 + half] =
                (guint16)(lane_get(warp, instruction->sources[0], lane) >> 16 * half);
    FOR_LANES_IN (lane, warp->mask) {
        guint row = lane % 4 * 2;
        lane_set(warp, instruction->results[0], lane,
                 tile[row][lane / 4] | (guint32)tile[row + 1][lane / 4] << 16);
    }
    return TRUE;
}

/* With no warp, it only says whether the instruction is one that it can run. */
static gboolean move_tiles(const KernelCode *code, Warp *warp, const Op *op,
                           const Instruction *instruction)
{
    Opcode opcode = instruction->form.opcode;
    if (opcode == OP_MOVMATRIX)
        return transpose_tile(warp, instruction);
    if (opcode == OP_LDMATRIX || opcode == OP_STMATRIX)
        return transfer_tiles(code, warp, op, instruction);
    return transfer(code, warp, op, instruction);
}

static gboolean is_product(const Instruction *instruction)
{
    return instruction->form.opcode == OP_WMMA || instruction->form.opcode == OP_MMA;
}

gboolean matrix_can_run(const KernelCode *code, const Instruction *instruction)
{
    return is_product(instruction) ? product_is_supported(code, instruction)
                                   : move_tiles(code, NULL, NULL, instruction);
}

static void announce_meeting(Warp *warp, const Op *op)
{
    if (!warp->run->announces_collectives)
        return;
    Collective collective = {.opcode = OP_SYNCWARP, .lanes = warp->mask};
    FOR_LANES (lane) {
        collective.ops[lane] = op;
        collective.masks[lane] = ALL_LANES;
    }
    ANNOUNCE(warp->block->worker, collective, warp, &collective);
}

void matrix_begin(Warp *warp, const Op *op)
{
    enum { MATRIX_COST = 64 };
    if (warp->mask != ALL_LANES)
        warp_fault(warp, (Fault){FAULT_PARTIAL_WARP, op, warp->mask, .missing = ~warp->mask});
    warp->fuel -= MATRIX_COST;
    announce_meeting(warp, op);
}

const Op *matrix_finish(Warp *warp, const Op *op)
{
    announce_meeting(warp, op);
    return warp_after_observers(warp, op);
}

HANDLER(run_matrix)
{
    if (is_product(op->instruction))
        return run_warp_product(op, warp, multiply_by_element);
    if (warp_parks_for_lanes(warp, op))
        return warp_resume(warp);
    matrix_begin(warp, op);
    move_tiles(warp->run->code, warp, op, op->instruction);
    return matrix_finish(warp, op);
}

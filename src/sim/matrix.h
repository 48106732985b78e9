/* The product that every tensor-core instruction computes, for one warp.
 *
 * A matrix is divided into tiles of 8 rows, which are numbered down the columns first. In a tile,
 * each group of 4 lanes holds one row, and each lane holds consecutive elements of it. A tile of A
 * or B is one register. A tile of C or D has 8 columns, so it takes two registers unless it holds
 * halves. B is held transposed. */
#pragma once

#include "sim/machine.h"

enum { TILE_ROWS = 8, TILE_ROW_BYTES = 16, MOST_TILES = 128 };

typedef struct {
    PtxType type;
    guint8 *registers[MOST_TILES];
} Tiles;

/* D = A * B + C. D may have the same registers as any of the others. */
typedef struct {
    const Form *form; /* the shape, and the modifiers for rounding, saturation and .xor */
    guint rows;       /* the warp's part of the shape's m */
    guint32 lanes;    /* those of D that are written */
    gboolean negates; /* the product, before C is added */
    gboolean has_c;
    Tiles a, b, c, d;
} Product;

typedef void Multiplier(const Product *product);

/* The definition: each sum is made in double, in the order of k, and is rounded once. */
Multiplier multiply_by_element;

gboolean matrix_can_run(const KernelCode *code, const Instruction *instruction);
gboolean warpgroup_can_run(const KernelCode *code, const Instruction *instruction);

/* The handler of mma and wmma.mma, and that of wgmma. */
const Op *run_warp_product(const Op *op, Warp *warp, Multiplier *multiply);
const Op *run_warpgroup_product(const Op *op, Warp *warp, Multiplier *multiply);

static inline guint elements_in_register(PtxType type)
{
    return MAX(32 / type_bits(type), 1);
}

/* Takes the registers of `count` values. */
static inline void tiles_take(Tiles *tiles, const Warp *warp, PtxType type, const ValueId *values,
                              guint count)
{
    tiles->type = type;
    for (guint i = 0; i < count; i++)
        tiles->registers[i] = warp->registers + code_value(warp->run->code, values[i])->offset;
}

/* Whether the values are as wide as the registers of a matrix of that type. */
gboolean matrix_registers_fit(const KernelCode *code, PtxType type, const ValueId *values,
                              guint count);

/* The lanes work together, so a warp is synchronised before and after each matrix instruction. */
void matrix_begin(Warp *warp, const Op *op);
const Op *matrix_finish(Warp *warp, const Op *op);

/* A piece is 8 rows of memory. Four lanes share each of its rows, and take a word or a pair of
 * floats each. From shared memory, one ldmatrix instruction loads up to four pieces. */
#include "observe/fragment-accesses.h"

enum { PIECE_ROWS = 8, LANES_IN_ROW = 4, PIECES_IN_LDMATRIX = 4, LDMATRIX_ROW_BYTES = 16 };

/* The matrix as it lies in memory. */
typedef struct {
    guint rows, row_bytes;
    guint32 start, stride; /* in bytes */
} Tile;

static Tile find_tile(const Warp *warp, const Access *first)
{
    const Instruction *instruction = first->op->instruction;
    const Form *form = &instruction->form;
    guint rows = form->opcode == OP_WMMA_LOAD_B ? form->k : form->m;
    guint columns = form->opcode == OP_WMMA_LOAD_A ? form->k : form->n;
    gboolean by_columns = form->column_major & 1;
    guint bits = type_bits(form->types[0]);
    Tile tile = {by_columns ? columns : rows, (by_columns ? rows : columns) * bits / 8,
                 first->offsets[first_lane(first->lanes)]};
    guint n_data = form->opcode == OP_WMMA_STORE ? rows * columns * bits / 32 / MAX(bits, 32) : 0;
    tile.stride =
        instruction->n_sources > 1 + n_data
            ? (guint32)source_get(warp, first->op, instruction->n_sources - 1U, 0) * bits / 8
            : tile.row_bytes;
    return tile;
}

static guint32 piece_start(Tile tile, guint piece, guint piece_row_bytes)
{
    guint down = tile.rows / PIECE_ROWS;
    return tile.start + piece % down * PIECE_ROWS * tile.stride + piece / down * piece_row_bytes;
}

static guint load_with_ldmatrix(Tile tile, const Access *first, Access *accesses)
{
    guint n_pieces = tile.rows / PIECE_ROWS * (tile.row_bytes / LDMATRIX_ROW_BYTES), count = 0;
    for (guint done = 0; done < n_pieces; done += PIECES_IN_LDMATRIX) {
        Access *access = &accesses[count++];
        *access = *first;
        access->size = LDMATRIX_ROW_BYTES;
        access->lanes =
            ALL_LANES >> (WARP_SIZE - PIECE_ROWS * MIN(n_pieces - done, PIECES_IN_LDMATRIX));
        FOR_LANES_IN (lane, access->lanes)
            access->offsets[lane] =
                piece_start(tile, done + lane / PIECE_ROWS, LDMATRIX_ROW_BYTES) +
                lane % PIECE_ROWS * tile.stride;
    }
    return count;
}

guint find_fragment_accesses(const Warp *warp, const Access *first, Access *accesses)
{
    const Form *form = &first->op->instruction->form;
    gboolean is_factor = form->opcode == OP_WMMA_LOAD_A || form->opcode == OP_WMMA_LOAD_B;
    if (!is_factor && form->opcode != OP_WMMA_LOAD_C && form->opcode != OP_WMMA_STORE)
        return 0;
    /* A lane's elements are neighbours in memory, or have 16 bits and are transposed afterwards. */
    guint bits = type_bits(form->types[0]);
    if ((form->column_major & 1) != (form->opcode == OP_WMMA_LOAD_B) && bits != 16)
        return 0;
    Tile tile = find_tile(warp, first);
    if (is_factor && first->region->space == SPACE_SHARED &&
        (bits <= 8 || form->types[0] == TYPE_F16))
        return load_with_ldmatrix(tile, first, accesses);
    guint size = MAX((is_factor ? 1 : 2) * bits / 8, 4);
    guint count = tile.rows / PIECE_ROWS * (tile.row_bytes / (LANES_IN_ROW * size));
    for (guint piece = 0; piece < count; piece++) {
        accesses[piece] = *first;
        accesses[piece].size = size;
        accesses[piece].lanes = ALL_LANES;
        FOR_LANES (lane)
            accesses[piece].offsets[lane] = piece_start(tile, piece, LANES_IN_ROW * size) +
                                            lane / LANES_IN_ROW * tile.stride +
                                            lane % LANES_IN_ROW * size;
    }
    return count;
}

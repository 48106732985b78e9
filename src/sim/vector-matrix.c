/* The tensor cores' product with vector instructions, for every type but double. A product of two
 * elements is exact in double, so it makes no difference whether it is fused with its sum.
 *
 * D is computed a tile at a time. A row of that tile is 8 doubles: first its even columns, and
 * then its odd ones, as the two registers of the tile hold them. */
#include "sim/matrix.h"
#include "sim/vector-types.h"

enum {
    ROW_VECTORS = TILE_ROWS / LANES_IN(F64),
    MOST_A_CELLS = 16 * 256,
    MOST_B_CELLS = TILE_ROWS * 256,
    HALF_NAN = 0x7fff,
    FLOAT_NAN = 0x7fffffff,
};

typedef union {
    U32 vectors[WARP_SIZE / LANES_IN(U32)];
    HalfU32 halves[WARP_SIZE / LANES_IN(HalfU32)];
    guint32 lanes[WARP_SIZE];
} Words;

/* Of the low 16 bits of each lane. */
INLINE F32 decode_half(U32 bits)
{
#if VECTOR_BYTES == 64
    return _mm512_cvtph_ps(_mm512_cvtepi32_epi16((Native)bits));
#else
    enum { BIAS = (127 - 15) << 23, TOP_EXPONENT = 31 << 23 };
    U32 size = (bits & 0x7fff) << 13, exponent = size & TOP_EXPONENT;
    U32 normal = size + BIAS + ((U32)(exponent == TOP_EXPONENT) & BIAS);
    F32 subnormal = (F32)(size + BIAS + (1 << 23)) - 0x1p-14F;
    return (F32)(PICK(U32, exponent == 0, subnormal, normal) | (bits & 0x8000) << 16);
#endif
}

/* Of a float that is a half exactly, or that is too large for one. */
INLINE U32 encode_half(F32 value)
{
    U32 size = (U32)value & FLOAT_NAN;
    U32 subnormal = (U32)((F32)size + 0.5F) & 0x3ff, normal = (size >> 13) - ((127 - 15) << 10);
    U32 bits = PICK(U32, (F32)size < 0x1p-14F, subnormal,
                    PICK(U32, (F32)size < 0x1p16F, normal, (U32){0} + 0x7c00));
    return PICK(U32, size > 0x7f800000, (U32){0} + HALF_NAN, bits | (U32)value >> 31 << 15);
}

/* Rounds to the precision of a half, by adding a number whose last bit has the half's weight. */
INLINE F64 round_to_half(F64 value)
{
    U64 sign = (U64)value & (guint64)1 << 63;
    F64 size = (F64)((U64)value ^ sign), power = (F64)((U64)size & (guint64)0x7ff << 52);
    F64 least = (F64){0} + 0x1p-14;
    F64 large = (F64)PICK(U64, power < least, least, power) * 0x1p42;
    return (F64)(PICK(U64, size < 0x1p16, size + large - large, size) | sign);
}

/* The element that is in the lowest bits of each lane. */
INLINE F32 decode(PtxType type, U32 bits)
{
    guint unused = 32 - type_bits(type);
    switch (type) {
    case TYPE_F16:
        return decode_half(bits);
    case TYPE_BF16:
        return (F32)(bits << 16);
    case TYPE_TF32:
        return (F32)(bits >> 13 << 13);
    case TYPE_E5M2:
        return decode_half(bits << 8);
    case TYPE_E4M3:
        return decode_half((bits & 0x80) << 8 | (bits & 0x7f) << 7 |
                           ((U32)((bits & 0x7f) == 0x7f) & HALF_NAN)) *
               256.0F;
    default:
        return CONVERT(type_is_signed(type) ? (S32)(bits << unused) >> unused
                                            : (S32)(bits << unused >> unused),
                       F32);
    }
}

/* Gives the first element of every lane, then the second of every lane, and so on. */
INLINE void decode_as(PtxType type, const Words *words, F64 *values)
{
    for (guint shift = 0; shift < 32; shift += type_bits(type)) {
        Words floats;
        FOR_VECTORS (i, U32)
            floats.vectors[i] = (U32)decode(type, words->vectors[i] >> shift);
        FOR_VECTORS (i, F64)
            *values++ = to_double((HalfF32)floats.halves[i]);
    }
}

static void decode_register(PtxType type, const Words *words, F64 *values)
{
    if (type == TYPE_F16)
        decode_as(TYPE_F16, words, values);
    else
        decode_as(type, words, values);
}

/* Transposes a tile of B, so that each run of 8 lanes is like a row of D. */
INLINE Words transpose_words(const Words *words)
{
    Words transposed;
    FOR_VECTORS (i, U32) {
        S32 lane = ((const S32 *)lane_numbers)[i];
        transposed.vectors[i] =
            values_from(words->vectors, ((lane & 3) * 2 + (lane >> 2 & 1)) * 4 + (lane >> 3));
    }
    return transposed;
}

/* `pair` is the two registers of a tile of C or D. Each has 4 words of a row. */
INLINE HalfU32 get_row_part(const Words *pair, guint row, guint part G_GNUC_UNUSED)
{
#if VECTOR_BYTES == 64
    return (HalfU32)_mm256_loadu2_m128i((const __m128i *)&pair[1].lanes[row * 4],
                                        (const __m128i *)&pair[0].lanes[row * 4]);
#else
    return pair[part * 2 / ROW_VECTORS].halves[row * ROW_VECTORS / 2 + part % (ROW_VECTORS / 2)];
#endif
}

INLINE void set_row_part(Words *pair, guint row, guint part G_GNUC_UNUSED, HalfU32 words)
{
#if VECTOR_BYTES == 64
    _mm256_storeu2_m128i((__m128i *)&pair[1].lanes[row * 4], (__m128i *)&pair[0].lanes[row * 4],
                         (__m256i)words);
#else
    pair[part * 2 / ROW_VECTORS].halves[row * ROW_VECTORS / 2 + part % (ROW_VECTORS / 2)] = words;
#endif
}

/* Gives floats, or integers. */
INLINE void load_c(const Product *product, guint tile, Words *pair)
{
    const Tiles *c = &product->c;
    for (guint odd = 0; odd < 2; odd++)
        FOR_VECTORS (i, U32)
            pair[odd].vectors[i] =
                !product->has_c ? (U32){0}
                : c->type == TYPE_F16
                    ? (U32)decode_half(((const U32 *)c->registers[tile])[i] >> 16 * odd)
                    : ((const U32 *)c->registers[2 * tile + odd])[i];
}

INLINE HalfU32 round_sums(const Product *product, F64 sums)
{
    if (product->d.type != TYPE_S32)
        return (HalfU32)CONVERT(product->d.type == TYPE_F16 ? round_to_half(sums) : sums, HalfF32);
    if (form_has(product->form, MOD_SATFINITE)) {
        F64 least = (F64){0} + G_MININT32, most = (F64){0} + G_MAXINT32;
        sums = (F64)PICK(U64, sums < least, least, PICK(U64, sums > most, most, sums));
    }
    /* After this addition, the low bits of a double are those of its whole number. */
    return CONVERT((U64)(sums + 0x1.8p52), HalfU32);
}

/* `a` holds the decoded tiles of 8 rows of A, `a_step` doubles apart. */
INLINE void multiply_tile(const Product *product, const double *a, gsize a_step, const F64 *b,
                          Words *pair)
{
    guint run = elements_in_register(product->a.type), n_tiles = product->form->k / (4 * run);
    for (guint part = 0; part < ROW_VECTORS; part++) {
        F64 sums[TILE_ROWS];
        _Pragma("GCC unroll 8") for (guint row = 0; row < TILE_ROWS; row++)
        {
            HalfU32 words = get_row_part(pair, row, part);
            sums[row] = product->c.type == TYPE_S32 ? CONVERT((HalfS32)words, F64)
                                                    : to_double((HalfF32)words);
        }
        for (gsize tile = 0; tile < n_tiles; tile++)
            for (gsize holder = 0; holder < 4; holder++)
                for (gsize e = 0; e < run; e++) {
                    const double *column = a + tile * a_step + e * WARP_SIZE + holder;
                    F64 right = b[((tile * run + e) * 4 + holder) * ROW_VECTORS + part];
                    /* To subtract zero fills a vector, and keeps the sign of -0. */
                    _Pragma("GCC unroll 8") for (gsize row = 0; row < TILE_ROWS; row++) sums[row] =
                        roughly_fused(column[4 * row] - (F64){0}, right, sums[row]);
                }
        _Pragma("GCC unroll 8") for (guint row = 0; row < TILE_ROWS; row++)
            set_row_part(pair, row, part, round_sums(product, sums[row]));
    }
}

static void store_d(const Tiles *d, const Words *results, guint n_tiles)
{
    for (gsize tile = 0; tile < n_tiles; tile++) {
        const Words *pair = &results[2 * tile];
        FOR_VECTORS (i, U32) {
            if (d->type == TYPE_F16) {
                ((U32 *)d->registers[tile])[i] = encode_half((F32)pair[0].vectors[i]) |
                                                 encode_half((F32)pair[1].vectors[i]) << 16;
                continue;
            }
            for (guint odd = 0; odd < 2; odd++) {
                U32 bits = pair[odd].vectors[i];
                if (d->type == TYPE_F32)
                    bits = PICK(U32, (bits & FLOAT_NAN) > 0x7f800000, (U32){0} + FLOAT_NAN, bits);
                ((U32 *)d->registers[2 * tile + odd])[i] = bits;
            }
        }
    }
}

static gboolean is_usual(const Product *product)
{
    PtxType c = product->c.type, d = product->d.type;
    return product->lanes == ALL_LANES && product->a.type < TYPE_F32 &&
           product->a.type != TYPE_S32 &&
           type_bits(product->a.type) == type_bits(product->b.type) &&
           product->b.type != TYPE_F32 && (c == TYPE_F16 || c == TYPE_F32 || c == TYPE_S32) &&
           (d == TYPE_F16 || d == TYPE_F32 || d == TYPE_S32) &&
           product->rows * product->form->n <= MOST_TILES * WARP_SIZE &&
           !form_has(product->form, MOD_XOR) &&
           form_pick(product->form, MOD_RZ, MOD_RP) == MOD_NONE;
}

static void multiply(const Product *product)
{
    if (!is_usual(product)) {
        multiply_by_element(product);
        return;
    }
    guint run = elements_in_register(product->a.type), across = product->form->k / (4 * run);
    guint down = product->rows / TILE_ROWS, b_down = product->form->n / TILE_ROWS;
    gsize tile_vectors = (gsize)run * WARP_SIZE / LANES_IN(F64);
    F64 a[MOST_A_CELLS / LANES_IN(F64)], b[MOST_B_CELLS / LANES_IN(F64)];
    Words results[MOST_TILES];
    for (guint tile = 0; tile < down * across; tile++)
        decode_register(product->a.type, (const Words *)product->a.registers[tile],
                        a + tile * tile_vectors);
    for (gsize i = 0; product->negates && i < tile_vectors * down * across; i++)
        a[i] = -a[i];
    for (guint column = 0; column < b_down; column++) {
        for (guint tile = 0; tile < across; tile++) {
            Words words = transpose_words((Words *)product->b.registers[tile * b_down + column]);
            decode_register(product->b.type, &words, b + tile * tile_vectors);
        }
        for (guint row = 0; row < down; row++) {
            guint tile = column * down + row;
            load_c(product, tile, &results[2 * (gsize)tile]);
            multiply_tile(product, (const double *)(a + row * tile_vectors),
                          (gsize)down * run * WARP_SIZE, b, &results[2 * (gsize)tile]);
        }
    }
    store_d(&product->d, results, down * b_down);
}

static HANDLER(warp_product)
{
    return run_warp_product(op, warp, multiply);
}

static HANDLER(warpgroup_product)
{
    return run_warpgroup_product(op, warp, multiply);
}

Handler IN_VECTOR_SET(choose_matrix)(Run *run G_GNUC_UNUSED, Op *op)
{
    Opcode opcode = op->instruction->form.opcode;
    return opcode == OP_MMA || opcode == OP_WMMA ? warp_product
           : opcode == OP_WGMMA                  ? warpgroup_product
                                                 : NULL;
}

/* Defines the tensor cores' product, an element at a time. vector-matrix.c must give the same
 * bits. */
#include <math.h>
#include <string.h>

#include "sim/eval.h"
#include "sim/matrix.h"

enum { MOST_CELLS = MOST_TILES * WARP_SIZE * 2, MOST_K = 256 };

/* Where an element is: a word or a double of a register, and some bits of that. */
typedef struct {
    guint8 *word;
    guint size, shift, lane;
} Field;

/* `run` is the number of consecutive elements that a lane holds in a tile. */
static Field field_of(const Tiles *tiles, guint rows, guint run, guint row, guint column)
{
    guint tile = column / (4 * run) * (rows / TILE_ROWS) + row / TILE_ROWS;
    guint lane = row % TILE_ROWS * 4 + column / run % 4, element = tile * run + column % run;
    guint packed = elements_in_register(tiles->type), size = MAX(type_bits(tiles->type) / 8, 4);
    return (Field){tiles->registers[element / packed] + (gsize)lane * size, size,
                   element % packed * type_bits(tiles->type), lane};
}

static double read_field(Field field, PtxType type)
{
    guint64 bits = 0;
    memcpy(&bits, field.word, field.size);
    bits >>= field.shift;
    return type_is_float(type) ? float_decode(type, bits) : (double)(gint64)extend(bits, type);
}

static void write_field(Field field, PtxType type, guint64 bits)
{
    guint64 word = 0, mask = type_mask(type) << field.shift;
    memcpy(&word, field.word, field.size);
    word = (word & ~mask) | (bits << field.shift & mask);
    memcpy(field.word, &word, field.size);
}

static void read_row(const Tiles *tiles, guint rows, guint row, guint length, double *values)
{
    guint run = elements_in_register(tiles->type);
    for (guint k = 0; k < length; k++)
        values[k] = read_field(field_of(tiles, rows, run, row, k), tiles->type);
}

static double add_products(const Product *product, const double *row, const double *column,
                           double sum)
{
    gboolean differs = form_has(product->form, MOD_XOR);
    for (guint k = 0; k < product->form->k; k++)
        sum = differs ? sum + (row[k] != column[k])
                      : fma(product->negates ? -row[k] : row[k], column[k], sum);
    return sum;
}

static guint64 encode_sum(const Form *form, PtxType type, double sum)
{
    if (type_is_float(type))
        return float_encode(type, sum, MOD_RN);
    return (guint64)(gint64)(form_has(form, MOD_SATFINITE) ? CLAMP(sum, G_MININT32, G_MAXINT32)
                                                           : sum);
}

void multiply_by_element(const Product *product)
{
    const Form *form = product->form;
    guint m = product->rows;
    double a[MOST_CELLS], column[MOST_K], sums[MOST_CELLS];
    for (guint row = 0; row < m; row++)
        read_row(&product->a, m, row, form->k, a + (gsize)row * form->k);
    float_set_rounding(form_pick(form, MOD_RZ, MOD_RP));
    for (guint n = 0; n < form->n; n++) {
        read_row(&product->b, form->n, n, form->k, column);
        for (guint row = 0; row < m; row++) {
            double start = product->has_c
                               ? read_field(field_of(&product->c, m, 2, row, n), product->c.type)
                               : 0;
            sums[n * m + row] = add_products(product, a + (gsize)row * form->k, column, start);
        }
    }
    float_set_rounding(MOD_RN);
    for (guint i = 0; i < m * form->n; i++) {
        Field field = field_of(&product->d, m, 2, i % m, i / m);
        if (product->lanes >> field.lane & 1)
            write_field(field, product->d.type, encode_sum(form, product->d.type, sums[i]));
    }
}

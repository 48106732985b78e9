#include "runtime/core/written.h"

#include <string.h>

#include "runtime/core/history.h"
#include "runtime/core/snapshot.h"

/* With no type to go by, a hole is padding if it could be there to align what follows it. */
enum { WIDEST_ALIGNMENT = 16, LARGEST_STRUCT = 128 };

static guint8 *bits_of(const Span *span)
{
    return span->allocation != NULL && span->allocation->array != NULL
               ? span->allocation->array->defined
               : NULL;
}

static gboolean get_bit(const guint8 *bits, gsize at)
{
    return bits[at / 8] >> at % 8 & 1;
}

static void put_bit(guint8 *bits, gsize at, gboolean value)
{
    bits[at / 8] = (guint8)((bits[at / 8] & ~(1u << at % 8)) | (guint)value << at % 8);
}

static void set_bits(guint8 *bits, gsize at, gsize count)
{
    gsize end = at + count;
    for (; at < end && at % 8 != 0; at++)
        put_bit(bits, at, TRUE);
    memset(bits + at / 8, 0xff, (end - at) / 8);
    for (at += (end - at) / 8 * 8; at < end; at++)
        put_bit(bits, at, TRUE);
}

void written_mark(Allocation *allocation, gsize offset, gsize bytes)
{
    if (allocation->array->defined != NULL)
        set_bits(allocation->array->defined, offset, bytes);
}

static void start_tracking(Allocation *allocation)
{
    if (allocation->array->defined != NULL)
        return;
    array_undefine_all(allocation->array);
    set_bits(allocation->array->defined, 0, allocation->bytes);
}

static void set_span(const Span *span)
{
    snapshots_note_write(span->allocation);
    guint8 *bits = bits_of(span);
    if (bits != NULL && span->width == span->allocation->bytes)
        array_define_all(span->allocation->array);
    else
        for (gsize row = 0; bits != NULL && row < span->rows; row++)
            set_bits(bits, span_row_offset(span, row), span->width);
}

void written_set(const Span *span)
{
    history_note_write(span, NULL);
    set_span(span);
}

void written_copy(const Span *to, const Span *from)
{
    snapshots_note_write(to->allocation);
    history_note_write(to, from);
    /* All of the memory that the host can reach counts as written. */
    if (bits_of(from) == NULL || to->allocation == NULL || to->allocation->kind != MEMORY_DEVICE) {
        set_span(to);
        return;
    }
    start_tracking(to->allocation);
    if (to->allocation->type == NULL)
        to->allocation->type = from->allocation->type;
    guint8 *target = bits_of(to);
    const guint8 *source = bits_of(from);
    for (gsize row = 0; row < to->rows; row++) {
        gsize into = span_row_offset(to, row), out_of = span_row_offset(from, row);
        gsize whole = into % 8 == 0 && out_of % 8 == 0 ? to->width / 8 : 0;
        memmove(target + into / 8, source + out_of / 8, whole);
        for (gsize i = whole * 8; i < to->width; i++)
            put_bit(target, into + i, get_bit(source, out_of + i));
    }
}

static gboolean any_written(const guint8 *bits, gsize start, gsize end)
{
    while (start < end && !get_bit(bits, start))
        start++;
    return start < end;
}

/* Whether the byte at `offset` of a `type` can go unwritten in a value that has been written. */
static gboolean may_stay_unwritten(const CType *type, gsize offset)
{
    if (type->kind == CTYPE_ARRAY && type->target->size > 0)
        return may_stay_unwritten(type->target, offset % type->target->size);
    if (type->kind != CTYPE_STRUCT)
        return type->kind == CTYPE_OPAQUE;
    const CField *holder = NULL;
    for (const CField *field = type->fields; field < type->fields + type->n_fields; field++) {
        if (field > type->fields && field->offset == field[-1].offset &&
            field[-1].type->n_fields + (field[-1].type->kind != CTYPE_STRUCT) > 0)
            return TRUE; /* a union, or bit fields */
        if (offset - field->offset < field->type->size)
            holder = field;
    }
    return holder == NULL || may_stay_unwritten(holder->type, offset - holder->offset);
}

/* Padding comes back in each element of an array. */
static gboolean has_another_hole(const guint8 *bits, gsize bytes, gsize at)
{
    gsize start = at - at % WIDEST_ALIGNMENT, end = MIN(start + LARGEST_STRUCT, bytes);
    for (gsize other = start - MIN(start, LARGEST_STRUCT); other < end; other++)
        if (other - start >= WIDEST_ALIGNMENT && !get_bit(bits, other))
            return TRUE;
    return FALSE;
}

static gboolean is_struct_padding(const Allocation *allocation, const guint8 *bits, gsize at)
{
    const CType *type = allocation->type;
    if (allocation_is_padding(allocation, at))
        return FALSE;
    if (type == NULL)
        return (bits[at / 8] | bits[at / 8 ^ 1]) != 0 &&
               any_written(bits, at - at % WIDEST_ALIGNMENT, at) &&
               (allocation->bytes < LARGEST_STRUCT ||
                has_another_hole(bits, allocation->bytes, at));
    gsize within = (allocation->pitch != 0 ? at % allocation->pitch : at) % type->size;
    return may_stay_unwritten(type, within) &&
           any_written(bits, at - within, MIN(at - within + type->size, allocation->bytes));
}

gboolean written_find_missing(const Allocation *allocation, gsize *at, gsize end)
{
    const guint8 *bits = allocation->array->defined;
    for (; bits != NULL && *at < end; ++*at) {
        if (*at % 8 == 0 && bits[*at / 8] == 0xff)
            *at += 7;
        else if (!get_bit(bits, *at) && !is_struct_padding(allocation, bits, *at))
            return TRUE;
    }
    return FALSE;
}

static gboolean has_written_padding(const Allocation *allocation)
{
    const guint8 *bits = allocation->array != NULL ? allocation->array->defined : NULL;
    return bits != NULL && allocation->pitch != 0 &&
           any_written(bits, allocation->width, allocation->pitch);
}

void written_advise(const Allocation *allocation, Finding *finding)
{
    gsize offset = (gsize)finding->spot.offset;
    Details rows = {{(gint64)(offset / MAX(allocation->pitch, 1)), (gint64)allocation->width,
                     (gint64)allocation->pitch}};
    if (allocation->is_cuda_array)
        finding->advice = ADVICE_FILL_ARRAY;
    else if (allocation_is_padding(allocation, offset))
        finding_advise(finding, ADVICE_ROW_PADDING, rows);
    else if (has_written_padding(allocation))
        finding_advise(finding, ADVICE_PADDING_WRITTEN, rows);
    else if (allocation->empty_memset.line != 0)
        finding_advise(finding, ADVICE_EMPTY_MEMSET, (Details){{allocation->empty_memset.line}});
}

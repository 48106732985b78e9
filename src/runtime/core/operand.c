#include "runtime/core/operand.h"

gint64 operand_count_runs(const Operand *operand)
{
    gint64 count = operand->length > 0;
    for (guint i = 0; i < operand->n_axes; i++)
        count *= operand->axes[i].count;
    return count;
}

static ElementRun column_of_part(const Operand *operand, gint64 column)
{
    gint64 first = MAX(0, column - operand->above);
    gint64 end = MIN(operand->length, column + operand->below + 1);
    gint64 start = operand->part == PART_BAND ? operand->origin + column * operand->axes[0].step
                   : operand->above > 0       ? column * (column + 1) / 2
                                              : column * (2 * operand->length - column - 1) / 2;
    return (ElementRun){start + first, MAX(0, end - first)};
}

ElementRun operand_run(const Operand *operand, gint64 index)
{
    if (operand->part != PART_ALL)
        return column_of_part(operand, index);
    gint64 start = 0;
    for (guint i = 0; i < operand->n_axes; i++) {
        start += index % operand->axes[i].count * operand->axes[i].step;
        index /= operand->axes[i].count;
    }
    return (ElementRun){start, operand->length};
}

double operand_extent(const Operand *operand)
{
    double extent = (double)operand->length;
    for (guint i = 0; i < operand->n_axes; i++) {
        if (operand->axes[i].count == 0)
            return 0;
        extent += (double)(operand->axes[i].count - 1) * (double)operand->axes[i].step;
    }
    if (operand->length == 0 || operand->part == PART_ALL || extent > 0x1p60)
        return operand->length == 0 ? 0 : extent;
    gint64 last = MIN(operand->axes[0].count - 1, operand->length - 1 + operand->above);
    ElementRun run = last >= 0 ? column_of_part(operand, last) : (ElementRun){0};
    return run.count > 0 ? (double)(run.start + run.count) : 0;
}

static guint64 address_of(const Operand *operand, gint64 element)
{
    return GPOINTER_TO_SIZE(operand->pointer) + (guint64)element * operand->element->size;
}

guint64 operands_find_overlap(const Operand *a, const Operand *b)
{
    if (address_of(a, 0) >= address_of(b, (gint64)operand_extent(b)) ||
        address_of(b, 0) >= address_of(a, (gint64)operand_extent(a)))
        return 0;
    for (gint64 i = 0, k = 0; i < operand_count_runs(a) && k < operand_count_runs(b);) {
        ElementRun of_a = operand_run(a, i), of_b = operand_run(b, k);
        guint64 start = MAX(address_of(a, of_a.start), address_of(b, of_b.start));
        guint64 a_end = address_of(a, of_a.start + of_a.count);
        guint64 b_end = address_of(b, of_b.start + of_b.count);
        if (start < MIN(a_end, b_end))
            return start;
        if (of_a.count == 0 || (of_b.count != 0 && a_end <= b_end))
            i++;
        else
            k++;
    }
    return 0;
}

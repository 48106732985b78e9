/* printf and assert in a kernel. */
#include <string.h>

#include "sim/memory.h"

enum { MAX_FIELD = 4096, PRINTF_COST = 128 };

typedef struct {
    Warp *warp;
    const Op *op;
    guint lane;
    guint64 next; /* the address of the next argument */
    int n_taken;
    GString *output;
} Printer;

static guint64 take_argument(Printer *printer, guint32 size)
{
    guint64 bits = 0, address = round_up(printer->next, size);
    const guint8 *at =
        memory_access_lane(printer->warp, printer->op, printer->lane, ACCESS_READ, address, size);
    if (at != NULL)
        memcpy(&bits, at, size);
    printer->next = address + size;
    printer->n_taken++;
    return bits;
}

/* A width or a precision: digits, or `*` for an argument. */
static int read_amount(Printer *printer, const char **format)
{
    gint64 amount = 0;
    if (**format == '*') {
        ++*format;
        amount = (gint32)take_argument(printer, 4);
    } else if (g_ascii_isdigit(**format)) {
        amount = g_ascii_strtoll(*format, (char **)format, 10);
    }
    return (int)CLAMP(amount, -MAX_FIELD, MAX_FIELD);
}

typedef struct {
    char flags[8];
    int width, precision;
    guint size; /* of an integer, in bytes */
} Field;

static void print_integer(Printer *printer, const Field *field, char conversion)
{
    char format[24];
    g_snprintf(format, sizeof format, "%%%s*.*ll%c", field->flags, conversion);
    guint unused = 64 - 8 * field->size;
    guint64 bits = take_argument(printer, MAX(field->size, 4)) << unused;
    g_string_append_printf(printer->output, format, field->width, field->precision,
                           conversion == 'd' || conversion == 'i' ? (long long)bits >> unused
                                                                  : (long long)(bits >> unused));
}

static void print_real(Printer *printer, const Field *field, char conversion)
{
    char format[24];
    g_snprintf(format, sizeof format, "%%%s*.*%c", field->flags, conversion);
    guint64 bits = take_argument(printer, 8);
    double value;
    memcpy(&value, &bits, sizeof value);
    g_string_append_printf(printer->output, format, field->width, field->precision, value);
}

static void print_text(Printer *printer, const Field *field, char conversion)
{
    int width = strchr(field->flags, '-') != NULL ? -ABS(field->width) : field->width;
    guint64 bits = take_argument(printer, conversion == 'c' ? 4 : 8);
    if (conversion == 'c') {
        g_string_append_printf(printer->output, "%*c", width, (int)(guint8)bits);
    } else if (conversion == 'p') {
        g_autofree char *text =
            bits != 0 ? g_strdup_printf("0x%" G_GINT64_MODIFIER "x", bits) : g_strdup("(nil)");
        g_string_append_printf(printer->output, "%*s", width, text);
    } else {
        g_autofree char *text =
            bits != 0 ? memory_read_string(printer->warp, printer->op, printer->lane, bits) : NULL;
        g_string_append_printf(printer->output, "%*.*s", width, field->precision,
                               text != NULL ? text : "(null)");
    }
}

/* Prints the field that starts at `start`, and gives what follows it. */
static const char *print_field(Printer *printer, const char *start)
{
    const char *at = start + 1;
    Field field = {.precision = -1, .size = 4};
    gsize n_flags = strspn(at, "#0- +");
    memcpy(field.flags, at, MIN(n_flags, sizeof field.flags - 1));
    at += n_flags;
    field.width = read_amount(printer, &at);
    if (*at == '.') {
        at++;
        field.precision = read_amount(printer, &at);
    }
    for (; *at == 'h' || *at == 'l'; at++)
        field.size = *at == 'l' ? 8 : MAX(field.size / 2, 1);

    if (*at == '%')
        g_string_append_c(printer->output, '%');
    else if (*at != '\0' && strchr("diouxX", *at) != NULL)
        print_integer(printer, &field, *at);
    else if (*at != '\0' && strchr("eEfFgGaA", *at) != NULL)
        print_real(printer, &field, *at);
    else if (*at != '\0' && strchr("csp", *at) != NULL)
        print_text(printer, &field, *at);
    else
        g_string_append_len(printer->output, start, at - start + (*at != '\0'));
    return at + (*at != '\0');
}

/* Gives the number of arguments, as a GPU's printf does. */
static int print_lane(Warp *warp, const Op *op, guint lane)
{
    GString *output = warp->block->worker->output;
    Printer printer = {warp, op, lane, source_get(warp, op, 1, lane), 0, output};
    g_autofree char *format = memory_read_string(warp, op, lane, source_get(warp, op, 0, lane));
    if (format == NULL)
        return -1;
    /* Past the limit the text is dropped, but the arguments are still read, and so checked. */
    gsize length = output->len, most = warp->run->settings.limits.printf_bytes;
    for (const char *at = format; *at != '\0';) {
        gsize plain = strcspn(at, "%");
        g_string_append_len(output, at, (gssize)plain);
        at = at[plain] != '\0' ? print_field(&printer, at + plain) : at + plain;
        if (output->len > most)
            g_string_truncate(output, MAX(length, most + 1));
    }
    return printer.n_taken;
}

static void note_output(Block *block)
{
    GArray *pieces = block->worker->output_pieces;
    OutputPiece piece = {block_turn(block), block->worker->output->len};
    OutputPiece *last =
        pieces->len > 0 ? &g_array_index(pieces, OutputPiece, pieces->len - 1) : NULL;
    if (last != NULL && (last->rank == piece.rank || last->end == piece.end))
        last->end = piece.end;
    else
        g_array_append_val(pieces, piece);
}

HANDLER(run_printf)
{
    FOR_LANES_IN (lane, warp->mask) {
        lane_set(warp, op->instruction->results[0], lane, (guint64)print_lane(warp, op, lane));
        warp->fuel -= PRINTF_COST;
    }
    warp->changes++;
    note_output(warp->block);
    return warp_after_observers(warp, op);
}

/* A GPU would end the launch. Only these threads end here, so that all who fail are counted. */
HANDLER(run_trap)
{
    guint lane = first_lane(warp->mask);
    gboolean is_assert = op->instruction->form.opcode == OP_ASSERT;
    g_autofree char *text =
        is_assert ? memory_read_string(warp, op, lane, source_get(warp, op, 0, lane)) : NULL;
    warp_fault(warp, (Fault){is_assert ? FAULT_ASSERT : FAULT_TRAP, op, warp->mask, .text = text});
    warp->block->worker->trapped = TRUE;
    warp_exit_lanes(warp, warp->mask);
    return warp_resume(warp);
}

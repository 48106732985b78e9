/* An operation that made a NaN or an infinity, as C would write it. */
#include "probe/non-finite.h"

enum { DIGITS = 6 };

static const char *pattern_of(const Origin *origin)
{
    switch (origin->form.opcode) {
    case OP_ADD:
        return "$1 + $2";
    case OP_SUB:
        return "$1 - $2";
    case OP_MUL:
        return "$1 * $2";
    case OP_DIV:
        return "$1 / $2";
    case OP_FMA:
    case OP_MAD:
        return "$1 * $2 + $3";
    case OP_RCP:
        return "1 / $1";
    case OP_SQRT:
        return "sqrt($1)";
    case OP_RSQRT:
        return "rsqrt($1)";
    case OP_CVT:
        return origin->n_operands == 1 ? "($0)$1" : "($0){$2, $1}";
    case OP_ATOM:
    case OP_RED:
        return "atomicAdd of $2 to $1";
    default:
        return opcode_class(origin->form.opcode) == CLASS_MATRIX ? "a matrix product" : NULL;
    }
}

/* Inside a function such as expf, a product or a sum is only one step, which the learner never
 * wrote. The operators of the 16-bit types are library functions too, but are a single step. */
static gboolean is_whole_operation(const Origin *origin)
{
    Opcode opcode = origin->form.opcode;
    return origin->is_learners || element_is_narrow(origin->value.type) || opcode == OP_SQRT ||
           opcode == OP_RSQRT || opcode == OP_ATOM || opcode == OP_RED ||
           opcode_class(opcode) == CLASS_MATRIX;
}

char *origin_spell(const Origin *origin)
{
    const char *pattern = is_whole_operation(origin) ? pattern_of(origin) : NULL;
    if (pattern == NULL)
        return NULL;
    GString *text = g_string_new(pattern);
    g_string_replace(text, "$0", element_name(origin->value.type), 0);
    for (guint i = 0; i < origin->n_operands; i++) {
        g_autofree char *value = scalar_format(origin->operands[i], DIGITS);
        g_string_replace(text, (char[]){'$', (char)('1' + i), '\0'}, value, 0);
    }
    return g_string_free(text, FALSE);
}

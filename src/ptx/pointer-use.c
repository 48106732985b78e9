#include "ptx/pointer-use.h"

/* What a value may be made from: a bit for each word of the arguments, and one for loads. */
enum { N_WORDS = 63 };
#define FROM_MEMORY ((guint64)1 << N_WORDS)

typedef struct {
    const KernelCode *code;
    guint64 *origins; /* by ValueId */
    guint64 seen;     /* the words that the kernel uses in other ways */
    gboolean has_changed;
} Search;

/* Whether the result is that source, plus something or nothing. */
static gboolean passes_address(const Instruction *instruction, guint source)
{
    if (type_is_float(instruction->form.types[0]))
        return FALSE;
    switch (instruction->form.opcode) {
    case OP_MOV:
    case OP_CVTA:
    case OP_CHECK_SET:
    case OP_SUB:
        return source == 0;
    case OP_ADD:
    case OP_SELP:
        return source < 2;
    case OP_MAD:
    case OP_MAD_WIDE:
        return source == 2;
    default:
        return FALSE;
    }
}

static void add_origins(Search *search, const Instruction *instruction, guint64 origins)
{
    for (guint r = 0; r < instruction->n_results; r++) {
        ValueId result = instruction->results[r];
        if (result == NO_VALUE || code_value(search->code, result)->width != WIDTH_64) {
            search->seen |= origins & ~FROM_MEMORY;
            continue;
        }
        search->has_changed |= (origins & ~search->origins[result]) != 0;
        search->origins[result] |= origins;
    }
}

static void follow(Search *search, const Instruction *instruction)
{
    Opcode opcode = instruction->form.opcode;
    gboolean is_access = opcode_is_access(opcode);
    gboolean has_addresses =
        opcode_class(opcode) == CLASS_COPY || opcode_class(opcode) == CLASS_MATRIX;
    guint64 passed = is_access && !type_is_float(instruction->form.types[0]) ? FROM_MEMORY : 0;
    for (guint k = 0; k < instruction->n_sources; k++) {
        guint64 origins = search->origins[instruction->sources[k]], words = origins & ~FROM_MEMORY;
        gboolean is_base = is_access && k == SOURCE_BASE;
        if ((is_base || has_addresses) && (origins & FROM_MEMORY))
            search->seen = G_MAXUINT64;
        if (is_base || opcode == OP_ISSPACEP)
            continue;
        gboolean adds_two = opcode == OP_ADD && words != 0 && (passed & ~FROM_MEMORY) != 0;
        if (!passes_address(instruction, k) || adds_two)
            search->seen |= words | (adds_two ? passed & ~FROM_MEMORY : 0);
        passed |= is_access ? 0 : origins;
    }
    add_origins(search, instruction, passed);
}

static void mark_arguments(Search *search)
{
    for (ValueId id = 1; id < search->code->values->len; id++) {
        const Value *value = code_value(search->code, id);
        if (value->kind == VALUE_ADDRESS && value->symbol == NULL && value->is_used)
            search->seen = G_MAXUINT64;
        if (value->kind != VALUE_PARAMETER || value->bits / 8 >= N_WORDS)
            continue;
        guint64 word = (guint64)1 << value->bits / 8;
        if (type_bits(value->type) == 64 && value->bits % 8 == 0)
            search->origins[id] = word;
        else
            search->seen |= word;
    }
}

guint64 code_find_plain_pointers(const KernelCode *code)
{
    if (code->routines->len > 1 || code->calls_runtime)
        return 0;
    g_autofree guint64 *origins = g_new0(guint64, code->values->len);
    Search search = {code, origins, FROM_MEMORY};
    mark_arguments(&search);
    do {
        search.has_changed = FALSE;
        for (guint i = 0; i < code->prologue->len; i++)
            follow(&search, &g_array_index(code->prologue, Instruction, i));
        for (guint i = 0; i < code->instructions->len; i++)
            follow(&search, code_instruction(code, i));
    } while (search.has_changed && search.seen != G_MAXUINT64);
    return ~search.seen;
}

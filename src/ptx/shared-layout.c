/* Where a GPU would put a kernel's shared variables. The simulator gives each variable a window of
 * addresses, so this matters only to instructions that use the low bits of an address themselves:
 * a swizzle, and the descriptor of a wgmma. */
#include "ptx/graph.h"

/* The driver keeps the start of shared memory for itself. */
enum { RESERVED_BYTES = 1024, DYNAMIC_ALIGNMENT = 16 };

typedef struct {
    GHashTable *seen;
    GPtrArray *functions, *variables;
} Search;

static void note_symbol(const PtxStatement *statement G_GNUC_UNUSED, PtxSymbol *symbol, void *data)
{
    Search *search = data;
    if (symbol->kind == SYMBOL_FUNCTION && !symbol->function->is_kernel &&
        g_hash_table_add(search->seen, symbol))
        g_ptr_array_add(search->functions, symbol->function);
    else if (symbol->kind == SYMBOL_SHARED && g_hash_table_add(search->seen, symbol))
        g_ptr_array_add(search->variables, symbol);
}

static gboolean uses_low_bits(const GPtrArray *functions)
{
    for (guint i = 0; i < functions->len; i++) {
        const PtxFunction *function = functions->pdata[i];
        for (guint k = 0; k < function->n_statements; k++) {
            const Form *form = function->statements[k].form;
            if (form != NULL && (form->opcode == OP_WGMMA || form->opcode == OP_CP_TENSOR))
                return TRUE;
        }
    }
    return FALSE;
}

static gint compare_declarations(gconstpointer first, gconstpointer second)
{
    const PtxSymbol *a = *(PtxSymbol *const *)first, *b = *(PtxSymbol *const *)second;
    if (a->is_extern != b->is_extern)
        return a->is_extern - b->is_extern;
    return (a->text > b->text) - (a->text < b->text);
}

GHashTable *lay_out_shared(PtxModule *module, PtxFunction *kernel)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) functions = g_ptr_array_new(), variables = g_ptr_array_new();
    Search search = {seen, functions, variables};
    g_ptr_array_add(functions, kernel);
    for (guint i = 0; i < functions->len; i++)
        ptx_function_visit_symbols(module, functions->pdata[i], note_symbol, &search);
    GHashTable *addresses = g_hash_table_new(NULL, NULL);
    if (!uses_low_bits(functions))
        return addresses;

    g_ptr_array_sort(variables, compare_declarations);
    gsize end = RESERVED_BYTES, dynamic_alignment = DYNAMIC_ALIGNMENT;
    for (guint i = 0; i < variables->len; i++) {
        const PtxSymbol *variable = variables->pdata[i];
        if (variable->is_extern)
            dynamic_alignment = MAX(dynamic_alignment, variable->alignment);
    }
    for (guint i = 0; i < variables->len; i++) {
        PtxSymbol *variable = variables->pdata[i];
        gsize start = round_up(end, variable->is_extern ? dynamic_alignment : variable->alignment);
        g_hash_table_insert(addresses, variable, GSIZE_TO_POINTER(start % DEVICE_SHARED_SPAN));
        end = start + (variable->is_extern ? 0 : variable->bytes);
    }
    return addresses;
}

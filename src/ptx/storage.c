/* Assigns offsets and address windows to shared and local variables. */
#include <string.h>

#include "cxx/source.h"
#include "ptx/debug.h"
#include "ptx/lowering.h"
#include "ptx/names.h"

/* Past any limit of the device, and small enough that sums of sizes cannot overflow. */
enum { HUGE_BYTES = 1 << 22 };

gsize lowering_reserve(Lowering *lowering, gsize bytes, gsize alignment)
{
    KernelCode *code = lowering->linker->code;
    gsize offset = round_up(lowering->frame_top, alignment);
    lowering->frame_top = MIN(offset + bytes, HUGE_BYTES);
    code->frame_bytes = MAX(code->frame_bytes, round_up(lowering->frame_top, 16));
    return offset;
}

void lowering_place_local(Lowering *lowering, const PtxSymbol *depot)
{
    KernelCode *code = lowering->linker->code;
    Binding *binding = &lowering->bindings[depot->index];
    gsize start = lowering_reserve(lowering, depot->bytes, depot->alignment);
    *binding = (Binding){.base = lowering->graph->routine.frame,
                         .offset = local_address(0) + start,
                         .first_local = code->locals->len};

    const GArray *named = debug_locals(code->module, depot->name);
    for (guint i = 0; named != NULL && i < named->len; i++) {
        const CField *field = &g_array_index(named, CField, i);
        if (code->locals->len == MAX_LOCAL_VARIABLES || field->offset > depot->bytes ||
            field->type->size > depot->bytes - field->offset)
            continue;
        Variable local = {field->name,       field->type, start + field->offset,
                          field->type->size, 1,           FALSE};
        g_array_append_val(code->locals, local);
        binding->n_locals++;
    }
}

guint64 lowering_local_address(const Lowering *lowering, const PtxSymbol *depot, guint64 offset)
{
    const Binding *binding = &lowering->bindings[depot->index];
    guint64 in_frame = binding->offset - local_address(0) + offset;
    for (guint i = binding->first_local; i < binding->first_local + binding->n_locals; i++) {
        const Variable *local = &g_array_index(lowering->linker->code->locals, Variable, i);
        if (in_frame - local->offset < local->bytes)
            return local_address(i) + in_frame - local->offset;
    }
    return binding->offset + offset;
}

static guint find_dynamic(const KernelCode *code)
{
    guint index = 0;
    while (index < code->shared->len && !g_array_index(code->shared, Variable, index).is_dynamic)
        index++;
    return index;
}

const CType *symbol_type(PtxModule *module, const PtxSymbol *variable, Place near, Arena *arena)
{
    /* An extern array may have another type in each function, and has no length. */
    const CType *type = variable->is_extern ? NULL : debug_variable_type(module, variable->name);
    if (type != NULL || variable->kind != SYMBOL_SHARED || module->source == NULL)
        return type;
    g_autofree char *name = source_name(variable->name);
    g_autofree char *function = source_function_of(variable->name);
    const char *colon = strrchr(name, ':');
    CxxSharedVariable shared = {colon != NULL ? colon + 1 : name, function, near,
                                variable->is_extern ? 0 : variable->bytes};
    return cxx_shared_type(module->source, shared, arena);
}

static void add_shared(Linker *linker, const PtxSymbol *symbol, Place use)
{
    KernelCode *code = linker->code;
    g_autofree char *name = source_name(symbol->name);
    Variable variable = {arena_strdup(&code->arena, name),
                         symbol_type(code->module, symbol, use, &code->arena),
                         round_up(code->shared_bytes, symbol->alignment),
                         MIN(symbol->bytes, HUGE_BYTES),
                         symbol->alignment,
                         symbol->is_extern,
                         symbol->initial != NULL};
    variable.device_address =
        GPOINTER_TO_UINT(g_hash_table_lookup(linker->device_addresses, symbol));
    if (!variable.is_dynamic)
        code->shared_bytes = variable.offset + variable.bytes;
    g_array_append_val(code->shared, variable);
}

guint32 linker_shared_address(Linker *linker, const PtxSymbol *variable, Place use)
{
    KernelCode *code = linker->code;
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(linker->shared, variable));
    if (number != 0)
        return shared_variable_address(&g_array_index(code->shared, Variable, number - 1),
                                       number - 1);

    /* Every extern __shared__ array starts at the same byte. */
    guint index = variable->is_extern ? find_dynamic(code) : code->shared->len;
    if (index == MAX_SHARED_VARIABLES)
        return 0;
    if (index == code->shared->len)
        add_shared(linker, variable, use);
    else
        g_array_index(code->shared, Variable, index).has_aliases = TRUE;
    g_hash_table_insert(linker->shared, (gpointer)variable, GUINT_TO_POINTER(index + 1));
    return shared_variable_address(&g_array_index(code->shared, Variable, index), index);
}

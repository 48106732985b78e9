#include <string.h>

#include "base/tensor-map.h"
#include "cxx/source.h"
#include "ptx/debug.h"
#include "ptx/names.h"

static void module_clear(gpointer pointer)
{
    PtxModule *module = pointer;
    g_clear_pointer(&module->kernel_signatures, g_ptr_array_unref);
    g_clear_pointer(&module->module_variables, g_ptr_array_unref);
    g_clear_pointer(&module->debug, debug_info_free);
    g_ptr_array_unref(module->variables);
    g_ptr_array_unref(module->functions);
    g_hash_table_unref(module->forms);
    g_hash_table_unref(module->symbols);
    g_hash_table_unref(module->files);
    g_clear_pointer(&module->source, cxx_source_unref);
    g_hash_table_unref(module->own_files);
    g_array_unref(module->unset_uses);
    g_free(module->text);
    arena_clear(&module->arena);
}

PtxModule *ptx_module_parse(const char *text, const char *main_file, GError **error)
{
    g_autoptr(PtxModule) module = g_atomic_rc_box_new0(PtxModule);
    module->text = g_strdup(text);
    module->main_file = g_intern_string(main_file);
    module->files = g_hash_table_new(NULL, NULL);
    module->own_files = g_hash_table_new(NULL, NULL);
    g_hash_table_add(module->own_files, (char *)module->main_file);
    module->unset_uses = g_array_new(FALSE, FALSE, sizeof(UnsetUse));
    module->symbols = g_hash_table_new(g_str_hash, g_str_equal);
    module->forms = g_hash_table_new(g_str_hash, g_str_equal);
    module->functions = g_ptr_array_new();
    module->variables = g_ptr_array_new();
    return ptx_parse_outline(module, error) ? g_steal_pointer(&module) : NULL;
}

void ptx_module_set_source(PtxModule *module, CxxSource *source)
{
    module->source = cxx_source_ref(source);
}

PtxModule *ptx_module_ref(PtxModule *module)
{
    return g_atomic_rc_box_acquire(module);
}

void ptx_module_unref(PtxModule *module)
{
    g_atomic_rc_box_release_full(module, module_clear);
}

void ptx_module_choose_own_files(PtxModule *module,
                                 gboolean (*is_own)(const char *file, void *data), void *data)
{
    GHashTableIter files;
    g_hash_table_iter_init(&files, module->files);
    for (gpointer name; g_hash_table_iter_next(&files, NULL, &name);)
        if (is_own(name, data))
            g_hash_table_add(module->own_files, name);
}

void ptx_module_note_unset_use(PtxModule *module, Place place, const char *variable)
{
    UnsetUse use = {{g_intern_string(place.file), place.line, place.column},
                    g_intern_string(variable)};
    g_array_append_val(module->unset_uses, use);
}

PtxFunction *ptx_module_find_kernel(PtxModule *module, const char *symbol)
{
    const PtxSymbol *found = g_hash_table_lookup(module->symbols, symbol);
    PtxFunction *function = found != NULL ? found->function : NULL;
    return function != NULL && function->is_kernel && function->body != NULL ? function : NULL;
}

static const char *keep_source_name(PtxModule *module, const char *symbol)
{
    g_autofree char *name = source_name(symbol);
    return arena_strdup(&module->arena, name);
}

static const CType *opaque_type(PtxModule *module, gsize size)
{
    CType *type = arena_new(&module->arena, CType, 1);
    *type = (CType){.kind = CTYPE_OPAQUE, .name = "bytes", .size = size};
    return type;
}

typedef struct {
    GHashTable *seen;
    GPtrArray *pending; /* PtxFunction */
    gsize bytes;
} SharedTally;

static void tally_symbol(const PtxStatement *statement G_GNUC_UNUSED, PtxSymbol *symbol, void *data)
{
    SharedTally *tally = data;
    if (symbol->kind == SYMBOL_FUNCTION && !symbol->function->is_kernel &&
        g_hash_table_add(tally->seen, symbol))
        g_ptr_array_add(tally->pending, symbol->function);
    else if (symbol->kind == SYMBOL_SHARED && g_hash_table_add(tally->seen, symbol))
        tally->bytes =
            round_up(tally->bytes, symbol->is_extern ? 1 : symbol->alignment) + symbol->bytes;
}

static gboolean reads_grid_workspace(const PtxStatement *statement)
{
    return statement->n_operands == 2 && g_strcmp0(statement->operands[1].name, "%envreg1") == 0;
}

/* Under -G, sync() of a plain thread_group has code for every kind of group. So a kernel needs the
 * grid's barrier only if it calls this_grid() too. */
static gboolean syncs_grid(const GPtrArray *functions)
{
    gboolean has_grid = FALSE, has_wait = FALSE;
    for (guint i = 0; i < functions->len; i++) {
        const PtxFunction *function = functions->pdata[i];
        for (guint k = 0; k < function->n_statements; k++) {
            const PtxStatement *statement = &function->statements[k];
            has_grid |= reads_grid_workspace(statement);
            has_wait |=
                statement->label == NULL && grid_barrier_opcode(statement, NULL) == OP_GRID_WAIT;
        }
    }
    return has_grid && has_wait;
}

static gboolean uses_warpgroups(const PtxFunction *function)
{
    for (guint k = 0; k < function->n_statements; k++) {
        const char *mnemonic = function->statements[k].mnemonic;
        if (mnemonic != NULL &&
            (g_str_has_prefix(mnemonic, "wgmma.") || g_str_has_prefix(mnemonic, "setmaxnreg.")))
            return TRUE;
    }
    return FALSE;
}

/* Fills in what depends on the functions that the kernel calls. */
static void describe_code(PtxModule *module, PtxFunction *kernel, KernelSignature *signature)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    SharedTally tally = {seen, pending, 0};
    g_ptr_array_add(pending, kernel);
    for (guint i = 0; i < pending->len; i++)
        ptx_function_visit_symbols(module, pending->pdata[i], tally_symbol, &tally);
    signature->shared_bytes = tally.bytes;
    signature->syncs_grid = syncs_grid(pending);
    for (guint i = 0; i < pending->len; i++) {
        signature->calls_runtime |= runtime_function_name(pending->pdata[i]) != NULL;
        signature->uses_warpgroups |= uses_warpgroups(pending->pdata[i]);
    }
}

/* For a parameter that the debug information lacks. The kernel's symbol names its types. */
static const CType *guess_type(PtxModule *module, const PtxFunction *kernel, gsize size)
{
    if (size != TENSOR_MAP_BYTES || strstr(kernel->name, "14CUtensorMap_st") == NULL)
        return opaque_type(module, size);
    CField *field = arena_new(&module->arena, CField, 1);
    CType *type = arena_new(&module->arena, CType, 1);
    *field = (CField){"opaque", opaque_type(module, size)};
    *type = (CType){
        .kind = CTYPE_STRUCT, .name = "CUtensorMap", .size = size, .fields = field, .n_fields = 1};
    return type;
}

/* The debug information leaves out a __grid_constant__ parameter that is never used. */
static void describe_parameters(PtxModule *module, const PtxFunction *kernel,
                                KernelSignature *signature)
{
    g_autoptr(GArray) described = debug_parameters(module, kernel->name);
    CField *parameters = arena_new(&module->arena, CField, kernel->n_parameters);
    for (guint i = 0, next = 0; i < kernel->n_parameters; i++) {
        const PtxSymbol *symbol = kernel->parameters[i];
        guint left = described->len <= kernel->n_parameters ? described->len - next : 0;
        const CType *type = left > 0 ? g_array_index(described, CField, next).type : NULL;
        if (left == kernel->n_parameters - i || (type != NULL && type->size == symbol->bytes))
            parameters[i] = g_array_index(described, CField, next++);
        if (parameters[i].type == NULL || parameters[i].type->size != symbol->bytes)
            parameters[i].type = guess_type(module, kernel, symbol->bytes);
        if (parameters[i].name == NULL) {
            g_autofree char *name = g_strdup_printf("parameter %u", i + 1);
            parameters[i].name = arena_strdup(&module->arena, name);
        }
        parameters[i].offset = round_up(signature->parameter_bytes, symbol->alignment);
        signature->parameter_bytes = parameters[i].offset + symbol->bytes;
    }
    signature->parameters = parameters;
    signature->n_parameters = kernel->n_parameters;
}

const GPtrArray *ptx_module_kernels(PtxModule *module)
{
    if (module->kernel_signatures != NULL)
        return module->kernel_signatures;
    module->kernel_signatures = g_ptr_array_new();
    for (guint i = 0; i < module->functions->len; i++) {
        PtxFunction *kernel = module->functions->pdata[i];
        if (!kernel->is_kernel)
            continue;
        KernelSignature *signature = arena_new(&module->arena, KernelSignature, 1);
        *signature = (KernelSignature){.symbol = kernel->name,
                                       .name = keep_source_name(module, kernel->name),
                                       .place = debug_function_place(module, kernel->name),
                                       .max_threads = kernel->max_threads,
                                       .cluster = kernel->cluster};
        describe_code(module, kernel, signature);
        describe_parameters(module, kernel, signature);
        g_ptr_array_add(module->kernel_signatures, signature);
    }
    return module->kernel_signatures;
}

static gboolean is_learners_variable(const PtxSymbol *symbol)
{
    if (symbol->kind == SYMBOL_SHARED || symbol->is_extern || symbol->n_relocations > 0 ||
        strchr(symbol->name, '$') != NULL)
        return FALSE;
    /* The maths library's tables, type information and the headers' own objects. */
    static const char *const prefixes[] = {
        "__", "_ZT", "_ZG", "cuda::", "thrust::", "cub::", "cooperative_groups::"};
    g_autofree char *name = source_name(symbol->name);
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(symbol->name, prefixes[i]) || g_str_has_prefix(name, prefixes[i]))
            return FALSE;
    return TRUE;
}

const GPtrArray *ptx_module_variables(PtxModule *module)
{
    if (module->module_variables != NULL)
        return module->module_variables;
    module->module_variables = g_ptr_array_new();
    for (guint i = 0; i < module->variables->len; i++) {
        const PtxSymbol *symbol = module->variables->pdata[i];
        if (!is_learners_variable(symbol))
            continue;
        const CType *type = debug_variable_type(module, symbol->name);
        ModuleVariable *variable = arena_new(&module->arena, ModuleVariable, 1);
        *variable = (ModuleVariable){
            symbol->name, keep_source_name(module, symbol->name),
            symbol->kind == SYMBOL_CONSTANT ? SPACE_CONSTANT : SPACE_GLOBAL,
            type != NULL && type->size == symbol->bytes ? type
                                                        : opaque_type(module, symbol->bytes)};
        g_ptr_array_add(module->module_variables, variable);
    }
    return module->module_variables;
}

Array *ptx_variable_instantiate(PtxModule *module, const PtxSymbol *variable, GError **error)
{
    const CType *type = debug_variable_type(module, variable->name);
    gboolean typed = type != NULL && type->size == variable->bytes;
    gsize shape[ARRAY_MAX_RANK] = {0};
    int rank = 0;
    for (; typed && type->kind == CTYPE_ARRAY && rank < ARRAY_MAX_RANK; type = type->target)
        shape[rank++] = type->length;
    typed = typed && (type->kind == CTYPE_NUMBER || type->kind == CTYPE_BOOL);

    g_autofree char *name = source_name(variable->name);
    Array *array = typed ? array_new(name, type->element, rank, shape, error)
                         : array_new(name, ELEMENT_UCHAR, 1, &variable->bytes, error);
    if (array == NULL)
        return NULL;
    array->symbol = g_strdup(variable->name);
    if (variable->initial_bytes > 0)
        memcpy(array->data, variable->initial, variable->initial_bytes);
    return array;
}

Array *ptx_module_instantiate(PtxModule *module, const ModuleVariable *variable, GError **error)
{
    return ptx_variable_instantiate(module, g_hash_table_lookup(module->symbols, variable->symbol),
                                    error);
}

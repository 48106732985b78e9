/* Lowers a kernel's calls of the CUDA runtime. Each becomes an OP_RUNTIME_CALL whose form has the
 * function's row in `m`. An argument that is a struct is passed by its address. */
#include <string.h>

#include "ptx/lowering.h"

static const char prefix[] = "__cudaCDP2";

static const struct {
    const char *name;
    guint n_parameters;
} functions[] = {
#define FUNCTION(name, n_parameters, handler) {#name, n_parameters},
#include "ptx/device-runtime.def"
};

const char *runtime_function_name(const PtxFunction *function)
{
    return g_str_has_prefix(function->name, prefix) ? function->name + strlen(prefix) : NULL;
}

/* -1 if it is not supported. The ending _ptsz only changes what the default stream means. */
static int find_row(const PtxFunction *function)
{
    const char *name = runtime_function_name(function);
    gsize length = strcspn(name, "_");
    for (int i = 0; i < (int)G_N_ELEMENTS(functions); i++)
        if (strlen(functions[i].name) == length && strncmp(functions[i].name, name, length) == 0)
            return function->n_results == 1 &&
                           function->n_parameters == functions[i].n_parameters + 1
                       ? i
                       : -1;
    return -1;
}

gboolean lower_runtime_call(Lowering *lowering, const PtxFunction *callee,
                            const GPtrArray *arguments)
{
    int row = find_row(callee);
    if (row < 0) {
        g_autofree char *unsupported =
            g_strdup_printf("cuda%s in a kernel", runtime_function_name(callee));
        lowering->unsupported = g_intern_string(unsupported);
        return FALSE;
    }
    Instruction *call =
        linker_instruction(lowering->linker, OP_RUNTIME_CALL, TYPE_NONE, 1, arguments->len - 1);
    call->form.m = (guint16)row;
    for (guint i = 0; i < arguments->len; i++) {
        const Binding *binding = &lowering->bindings[((PtxSymbol *)arguments->pdata[i])->index];
        if (i == 0)
            call->results[0] = binding->value;
        else
            call->sources[i - 1] = binding->value != NO_VALUE
                                       ? binding->value
                                       : lowering_add(lowering, binding->base, binding->offset);
    }
    /* A child may use the heap. */
    lowering->linker->code->calls_runtime = lowering->linker->code->uses_heap = TRUE;
    lowering_emit(lowering, call)->is_in_ptx = TRUE;
    return call->results[0] != NO_VALUE;
}

#include "compile/pytorch.h"

#include "base/paths.h"
#include "cxx/tokens.h"

gboolean pytorch_owns_header(const char *name)
{
    static const char *const prefixes[] = {"torch/",    "ATen/",    "c10/", "THC/",
                                           "pybind11/", "Python.h", NULL};
    return starts_with_any(name, prefixes);
}

gboolean pytorch_header_is_for_host(const char *name)
{
    static const char *const prefixes[] = {
        "torch/",   "ATen/ATen.h", "ATen/Operators.h", "ATen/Functions.h", "pybind11/",
        "Python.h", NULL};
    return starts_with_any(name, prefixes) && !g_str_has_prefix(name, "torch/headeronly/");
}

static gboolean is_pytorch_namespace(CxxToken token)
{
    return cxx_token_is(token, "torch") || cxx_token_is(token, "at") || cxx_token_is(token, "c10");
}

gboolean pytorch_is_named(const char *text)
{
    gboolean is_named = FALSE;
    CxxToken previous = {CXX_END, "", 0};
    for (CxxToken token; (token = cxx_next_token(&text)).kind != CXX_END; previous = token) {
        if (!is_pytorch_namespace(token))
            continue;
        const char *ahead = text;
        CxxToken next = cxx_next_token(&ahead);
        if (cxx_token_is(next, "{") &&
            (cxx_token_is(previous, "namespace") || cxx_token_is(previous, "struct")))
            return FALSE;
        is_named |= g_str_has_prefix(next.start, "::");
    }
    return is_named;
}

gboolean pytorch_is_needed(const char *declaration)
{
    static const char *const names[] = {"Tensor",     "autograd", "pybind11",
                                        "ScalarType", "nn",       "indexing"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        if (cxx_mentions(declaration, names[i]))
            return TRUE;
    return FALSE;
}

/* Whether the unit includes a header of PyTorch's whose name ends in `ending`. */
static gboolean includes(const Unit *unit, const char *ending)
{
    for (guint f = 0; f < unit->files->len; f++) {
        const GArray *list = ((const UnitFile *)unit->files->pdata[f])->includes;
        for (guint i = 0; i < list->len; i++) {
            const Include *include = &g_array_index(list, Include, i);
            if (include->file == NULL && pytorch_owns_header(include->name) &&
                g_str_has_suffix(include->name, ending))
                return TRUE;
        }
    }
    return FALSE;
}

gboolean pytorch_is_used(const Unit *unit)
{
    if (includes(unit, ""))
        return TRUE;
    g_autoptr(GString) whole = g_string_new(NULL);
    for (guint f = 0; f < unit->files->len; f++)
        g_string_append_printf(whole, "%s\n", ((const UnitFile *)unit->files->pdata[f])->text);
    return pytorch_is_named(whole->str);
}

GStrv pytorch_optional_parts(const Unit *unit)
{
    static const struct {
        const char *header, *macro;
    } parts[] = {{"/Atomic.cuh", "CUDALEARN_ATOMICS"},
                 {"/THCAtomics.cuh", "CUDALEARN_ATOMICS"},
                 {"/CUDAApplyUtils.cuh", "CUDALEARN_ATOMICS"},
                 {"/KernelUtils.cuh", "CUDALEARN_ATOMICS"},
                 {"/KernelUtils.h", "CUDALEARN_KERNEL_UTILS"},
                 {"DeviceUtils.cuh", "CUDALEARN_DEVICE_UTILS"}};
    g_autoptr(GStrvBuilder) macros = g_strv_builder_new();
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        if (includes(unit, parts[i].header))
            g_strv_builder_add(macros, parts[i].macro);
    return g_strv_builder_end(macros);
}

char *pytorch_replacement_header(void)
{
    return paths_data("headers/pytorch.h");
}

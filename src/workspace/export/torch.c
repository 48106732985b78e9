/* `export torch`: the launch as a PyTorch operator, in a Python file that builds it with
 * `load_inline`. Each array is a tensor, and a number that is the size of an axis comes from that
 * tensor. The operator includes few of PyTorch's headers, because they take most of its build time.
 */
#include <string.h>

#include "cxx/tokens.h"
#include "workspace/export/export.h"

/* Its name in at::ScalarType, and in Python. */
typedef struct {
    const char *cpp, *python;
} Dtype;

static const Dtype dtypes[ELEMENT_TYPE_COUNT] = {
    [ELEMENT_CHAR] = {"Char", "int8"},
    [ELEMENT_SCHAR] = {"Char", "int8"},
    [ELEMENT_UCHAR] = {"Byte", "uint8"},
    [ELEMENT_BOOL] = {"Bool", "bool"},
    [ELEMENT_SHORT] = {"Short", "int16"},
    [ELEMENT_USHORT] = {"UInt16", "uint16"},
    [ELEMENT_INT] = {"Int", "int32"},
    [ELEMENT_UINT] = {"UInt32", "uint32"},
    [ELEMENT_LLONG] = {"Long", "int64"},
    [ELEMENT_ULLONG] = {"UInt64", "uint64"},
    [ELEMENT_E4M3] = {"Float8_e4m3fn", "float8_e4m3fn"},
    [ELEMENT_E5M2] = {"Float8_e5m2", "float8_e5m2"},
    [ELEMENT_BF16] = {"BFloat16", "bfloat16"},
    [ELEMENT_HALF] = {"Half", "float16"},
    [ELEMENT_FLOAT] = {"Float", "float32"},
    [ELEMENT_DOUBLE] = {"Double", "float64"},
};

/* The parts of the operator that depend on its parameters. */
typedef struct {
    GString *parameters, *schema, *names; /* lists that start with ", " */
    GString *checks, *documentation;
} Interface;

static void add_tensor(Export *export, Interface *interface, const Buffer *buffer, guint index)
{
    const Buffer *first = export->buffers->pdata[0];
    const Dtype *dtype = &dtypes[buffer->array->type];
    g_string_append_printf(interface->parameters, ", const at::Tensor &%s", buffer->host);
    g_string_append_printf(interface->schema, ", Tensor%s %s",
                           buffer->writable ? export_text(export, "(a%u!)", index) : "",
                           buffer->host);
    g_string_append_printf(interface->names, ", %s", buffer->host);
    export_line(interface->checks, "%s(%s, \"%s\", at::ScalarType::%s, %d, %s.device());",
                export_helper(export, HELPER_CHECK_TENSOR), buffer->host, buffer->host, dtype->cpp,
                buffer->array->rank, first->host);
    g_string_append_printf(interface->documentation, "    %s: torch.%s ", buffer->host,
                           dtype->python);
    for (int axis = 0; axis < buffer->array->rank; axis++)
        g_string_append_printf(interface->documentation, "[%s]", buffer->sides[axis]);
    g_string_append_printf(interface->documentation, ", %s\n",
                           buffer->writable ? "which the call may change" : "only read");
}

/* The size of the first axis that was declared with this number, or NULL. */
static const char *size_from_tensor(Export *export, const char *number)
{
    for (guint i = 0; i < export->buffers->len; i++) {
        const Buffer *buffer = export->buffers->pdata[i];
        for (int axis = 0; axis < buffer->array->rank; axis++)
            if (g_str_equal(buffer->sides[axis], number))
                return export_text(export, "%s.size(%d)", buffer->host, axis);
    }
    return NULL;
}

/* PyTorch passes every number as an int64_t or a double. */
static void add_number(Export *export, Interface *interface, const Variable *variable)
{
    const char *name = export_number(export, variable);
    /* PyTorch's flags may turn off the conversions of CUDA's 16-bit types. */
    ElementType element = variable->number.type;
    const char *type = export_type(export, element_is_narrow(element) ? ELEMENT_FLOAT : element);
    gboolean is_real = element_is_floating(element);
    const char *given = is_real ? NULL : size_from_tensor(export, name);
    if (given == NULL) {
        given = export_local(export, "given_", variable->name);
        g_string_append_printf(interface->parameters, ", %s %s", is_real ? "double" : "int64_t",
                               given);
        g_string_append_printf(interface->schema, ", %s %s", is_real ? "float" : "int", name);
        g_string_append_printf(interface->names, ", %s", name);
        g_autofree char *value = scalar_format(variable->number, 0);
        g_string_append_printf(interface->documentation,
                               "    %s: it was %s when this was exported\n", name, value);
    }
    export_line(interface->checks, "const %s %s = (%s)%s;", type, name, type, given);
    if (!is_real)
        export_line(interface->checks, "TORCH_CHECK((int64_t)%s == %s, \"%s does not fit in %s\");",
                    name, given, name, type);
}

static void check_shapes(Export *export)
{
    for (guint i = 0; i < export->buffers->len; i++) {
        const Buffer *buffer = export->buffers->pdata[i];
        g_autoptr(GString) sides = g_string_new(NULL);
        for (int axis = 0; axis < buffer->array->rank; axis++)
            g_string_append_printf(sides, ", %s", buffer->sides[axis]);
        export_line(export->data, "%s(%s, \"%s\"%s);", export_helper(export, HELPER_CHECK_SHAPE),
                    buffer->host, buffer->host, sides->str);
    }
}

static const char *past_comma(const GString *list)
{
    return list->len > 0 ? list->str + 2 : "";
}

static char *cuda_text(Export *export, Interface *interface, const char *name)
{
    check_shapes(export);
    const char *function = export_global(export, export_text(export, "%s_operator", name));
    if (export->buffers->len > 0)
        export_line(interface->checks, "const c10::cuda::CUDAGuard %s(%s.device());",
                    export_local(export, "", "guard"),
                    ((const Buffer *)export->buffers->pdata[0])->host);
    export_line(interface->checks, "const cudaStream_t %s = c10::cuda::getCurrentCUDAStream();",
                export->stream);
    g_string_prepend(export->data, interface->checks->str);

    GString *out = g_string_new("#include <ATen/core/Tensor.h>\n"
                                "#include <c10/cuda/CUDAException.h>\n"
                                "#include <c10/cuda/CUDAGuard.h>\n"
                                "#include <c10/cuda/CUDAStream.h>\n"
                                "#include <torch/library.h>\n");
    export_add_prelude(export, out);
    g_string_append_printf(out, "static void %s(%s)\n", function,
                           past_comma(interface->parameters));
    export_add_body(export, out);
    g_string_append_printf(out,
                           "\nTORCH_LIBRARY_FRAGMENT(cudalearn, library_)\n"
                           "{\n"
                           "    library_.def(\"%s(%s) -> ()\",\n"
                           "                 torch::dispatch(c10::DispatchKey::"
                           "%s, &%s));\n"
                           "}\n",
                           name, past_comma(interface->schema),
                           export->buffers->len > 0 ? "CUDA" : "CompositeExplicitAutograd",
                           function);
    return g_string_free(out, FALSE);
}

/* A raw string is the easiest to edit, but it cannot hold its own quotes. `text` ends a line. */
static void add_python_string(GString *out, const char *text)
{
    g_autoptr(GString) inside = g_string_new(text);
    gboolean is_raw = strstr(text, "\"\"\"") == NULL;
    if (!is_raw) {
        g_string_replace(inside, "\\", "\\\\", 0);
        g_string_replace(inside, "\"", "\\\"", 0);
    }
    g_string_append_printf(out, "%s\"\"\"\n%s\"\"\"", is_raw ? "r" : "", inside->str);
}

static gboolean mentions_pytorch_floats(const GString *text)
{
    return cxx_mentions(text->str, "Half") || cxx_mentions(text->str, "BFloat16");
}

/* PyTorch turns off the operators of CUDA's 16-bit types, because they conflict with its own. */
static void add_flags(Export *export, GString *out, const char *flags)
{
    static const char *const turned_off[] = {"HALF_OPERATORS", "HALF_CONVERSIONS",
                                             "HALF2_OPERATORS", "BFLOAT16_CONVERSIONS"};
    gboolean keeps_off =
        mentions_pytorch_floats(export->kernels) || mentions_pytorch_floats(export->launches);
    g_string_append(out, "CUDA_FLAGS = [\n");
    for (gsize i = 0; i < G_N_ELEMENTS(turned_off) && !keeps_off; i++)
        g_string_append_printf(out, "    \"-U__CUDA_NO_%s__\",\n", turned_off[i]);
    if (export->uses_warpgroups)
        g_string_append(out, "    \"-gencode=arch=compute_90a,code=sm_90a\",\n");
    g_auto(GStrv) words = g_strsplit(flags, " ", -1);
    for (char **word = words; *word != NULL; word++) {
        g_autofree char *escaped = g_strescape(*word, NULL);
        if (**word != '\0')
            g_string_append_printf(out, "    \"%s\",\n", escaped);
    }
    g_string_append(out, "]\n");
}

char *export_operator_text(Export *export, const char *name, const char *flags, const char **call)
{
    g_autoptr(GString) parameters = g_string_new(NULL), schema = g_string_new(NULL),
                       names = g_string_new(NULL), checks = g_string_new(NULL),
                       documentation = g_string_new(NULL);
    Interface interface = {parameters, schema, names, checks, documentation};
    for (guint i = 0; i < export->buffers->len; i++)
        add_tensor(export, &interface, export->buffers->pdata[i], i);
    for (guint i = 0; i < export->parameters->len; i++)
        add_number(export, &interface, export->parameters->pdata[i]);
    *call = export_text(export, "%s.run(%s)", name, past_comma(names));
    g_autofree char *cuda = cuda_text(export, &interface, name);

    GString *out = g_string_new(NULL);
    g_autofree char *summary =
        g_strdup_printf("The operator torch.ops.cudalearn.%s. The first import builds it.\n\n"
                        "%s launches on PyTorch's current stream, and returns nothing.\n"
                        "Each tensor must be contiguous, and all must be on the same GPU.\n\n%s",
                        name, *call, documentation->str);
    add_python_string(out, summary);
    g_string_append(out, "\nimport inspect\n\n"
                         "import torch\n"
                         "from torch.utils.cpp_extension import load_inline\n\n"
                         "CUDA_SOURCE = ");
    add_python_string(out, cuda);
    g_string_append(out, "\n\n");
    add_flags(export, out, flags);
    g_string_append_printf(
        out,
        "\n# Newer versions of PyTorch can leave out their large headers, which saves build time.\n"
        "OPTIONS = {}\n"
        "if \"no_implicit_headers\" in inspect.signature(load_inline).parameters:\n"
        "    OPTIONS[\"no_implicit_headers\"] = True\n\n"
        "load_inline(\"cudalearn_%s\", cpp_sources=\"\", cuda_sources=CUDA_SOURCE,\n"
        "            extra_cuda_cflags=CUDA_FLAGS, is_python_module=False, **OPTIONS)\n"
        "run = torch.ops.cudalearn.%s\n",
        name, name);
    return g_string_free(out, FALSE);
}

#include "compile/reference-wrapper.h"

#include <string.h>

#include "base/record.h"
#include "compile/host-slice.h"
#include "compile/pytorch.h"
#include "compile/unit-text.h"
#include "cxx/tokens.h"

typedef struct {
    const HostArgument *arguments;
    guint n_arguments;
    GHashTable *types; /* see cxx_named_types */
    gboolean has_vectors, uses_pytorch;
} CppCall;

/* The ways to pass the arguments, in the order in which they are tried. */
typedef enum {
    PASS_AS_TYPED,  /* with the types that they have at the prompt */
    PASS_ONE_FLOAT, /* real numbers get the type of the first floating-point array, for a template
                     */
    PASS_CONVERTED, /* through the classes of headers/cudalearn-reference.h */
    PASS_COUNT,
} Passing;

HostParameter wrapper_parameter(const HostArgument *argument, gboolean is_read_only)
{
    return (HostParameter){.kind = argument->kind == HOST_POINTER ? CTYPE_POINTER : CTYPE_NUMBER,
                           .target = CTYPE_VOID,
                           .element = argument->kind == HOST_FLOATING   ? ELEMENT_DOUBLE
                                      : argument->kind == HOST_UNSIGNED ? ELEMENT_ULLONG
                                                                        : ELEMENT_LLONG,
                           .read_only = is_read_only};
}

gboolean ends_parameter(const HostArgument *argument, guint *depth)
{
    *depth += argument->opens - argument->closes;
    return *depth == 0;
}

static void add_signature(GString *out, const HostArgument *arguments, guint n_arguments)
{
    g_string_append(out, "__attribute__((visibility(\"default\"))) void " WRAPPER_NAME "(");
    for (guint i = 0; i < n_arguments; i++) {
        HostParameter parameter = wrapper_parameter(&arguments[i], FALSE);
        g_string_append_printf(
            out, "%s%s cudalearn_%u", i > 0 ? ", " : "",
            parameter.kind == CTYPE_POINTER ? "void *" : element_name(parameter.element), i);
    }
    g_string_append(out, ")\n");
}

static void add_in_braces(GString *out, const HostArgument *argument, guint index)
{
    for (guint k = 0; k < argument->opens; k++)
        g_string_append_c(out, '{');
    g_string_append_printf(out, "cudalearn_%u", index);
    for (guint k = 0; k < argument->closes; k++)
        g_string_append_c(out, '}');
}

char *wrapper_for_c(const Unit *unit, const Prototype *prototype, const HostArgument *arguments,
                    guint n_arguments)
{
    g_autofree char *text = unit_text(unit);
    GString *out = g_string_new(text);
    g_string_append(out, "\n#line 1 \"the call\"\n");
    add_signature(out, arguments, n_arguments);
    g_string_append_printf(out, "{ %s(", prototype->name);
    for (guint i = 0, depth = 0, index = 0; i < n_arguments; i++) {
        const HostParameter *parameter =
            &g_array_index(prototype->parameters, HostParameter, index);
        g_string_append(out, i > 0 ? ", " : "");
        if (depth == 0 && parameter->kind == CTYPE_STRUCT)
            g_string_append_printf(out, arguments[i].opens > 0 ? "(%s)" : "*(%s *)",
                                   parameter->spelling);
        add_in_braces(out, &arguments[i], i);
        index += (guint)ends_parameter(&arguments[i], &depth);
    }
    return g_string_free(g_string_append(out, "); }\n"), FALSE);
}

static const char *cpp_name(ElementType type)
{
    return type == ELEMENT_HALF ? "__half" : element_name(type);
}

static gboolean is_vector_type(const char *name)
{
    return g_regex_match_simple("^(u?(char|short|int|long|longlong)|float|double)[1-4]$", name,
                                G_REGEX_RAW, 0);
}

/* "void" for structs that the reference's file does not define. */
static const char *element_type(const CppCall *call, const Array *array)
{
    if (array->record == NULL)
        return cpp_name(array->type);
    const char *name = array_type_name(array);
    const CxxNamedType *known = g_hash_table_lookup(call->types, g_intern_string(name));
    return known != NULL ? known->qualified : is_vector_type(name) ? name : "void";
}

static ElementType first_real_type(const CppCall *call, ElementType otherwise)
{
    for (guint i = 0; i < call->n_arguments; i++) {
        const Array *array = call->arguments[i].array;
        if (array != NULL && element_is_floating(array->type))
            return array->type;
    }
    return otherwise;
}

static void add_array(GString *out, const CppCall *call, guint index, Passing passing)
{
    const HostArgument *argument = &call->arguments[index];
    const Array *array = argument->array;
    const char *type = element_type(call, array);
    gboolean is_known = strcmp(type, "void") != 0;
    if (array_axes(array) == 0 && array->record != NULL && (passing == PASS_CONVERTED || !is_known))
        g_string_append_printf(out, "cudalearn::Struct<%zu>{{cudalearn_%u}}", array->bytes, index);
    else if (passing != PASS_CONVERTED && is_known)
        g_string_append_printf(out, "%s(%s *)cudalearn_%u",
                               array_axes(array) == 0 && array->record != NULL ? "*" : "", type,
                               index);
    else if (call->has_vectors && is_known && argument->offset == 0)
        g_string_append_printf(out, "cudalearn::Vector<%s>{{cudalearn_%u}, %zu, {}}", type, index,
                               array_length(array));
    else
        g_string_append_printf(out, "cudalearn::Pointer<%s>{cudalearn_%u}", type, index);
}

static void add_arguments(GString *out, const CppCall *call, Passing passing)
{
    for (guint i = 0; i < call->n_arguments; i++) {
        const HostArgument *argument = &call->arguments[i];
        ElementType type = argument->type;
        if (passing == PASS_ONE_FLOAT && argument->kind == HOST_FLOATING)
            type = first_real_type(call, type);
        g_string_append(out, ", ");
        if (argument->kind == HOST_POINTER && argument->array == NULL)
            g_string_append(out, "nullptr");
        else if (argument->kind == HOST_POINTER)
            add_array(out, call, i, passing);
        else if (passing == PASS_CONVERTED)
            g_string_append_printf(out, "cudalearn::Number<decltype(cudalearn_%u)>{cudalearn_%u}",
                                   i, i);
        else
            g_string_append_printf(out, "(%s)cudalearn_%u", cpp_name(type), i);
    }
}

/* If no way fits, the last line makes the compiler say why the first does not. */
static char *cpp_body(const CppCall *call, const char *function)
{
    g_autoptr(GString) parameters = g_string_new(NULL), use = g_string_new(function);
    g_string_append_c(use, '(');
    for (guint i = 0; i < call->n_arguments; i++) {
        g_string_append_printf(parameters, ", auto &&cudalearn_%u", i);
        g_string_append(use, i > 0 ? ", " : "");
        add_in_braces(use, &call->arguments[i], i);
    }
    g_string_append_c(use, ')');
    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    "{\n"
                    "auto cudalearn_call = [](auto%s) -> decltype((void)%s) { %s; };\n"
                    "auto cudalearn_force = [](auto%s) { %s; };\n"
                    "[&](auto cudalearn_tag) {\n",
                    parameters->str, use->str, use->str, parameters->str, use->str);
    for (Passing passing = 0; passing < PASS_COUNT; passing++) {
        g_autoptr(GString) attempt =
            g_string_new("cudalearn::attempt(cudalearn_call, cudalearn_tag");
        add_arguments(attempt, call, passing);
        g_string_append_printf(out, "if constexpr (decltype(%s))::value) %s); else\n", attempt->str,
                               attempt->str);
    }
    g_string_append(out, "cudalearn_force(cudalearn_tag");
    add_arguments(out, call, PASS_AS_TYPED);
    return g_string_free(g_string_append(out, ");\n}(0);\n}\n"), FALSE);
}

static void add_headers(GString *out, const CppCall *call, gboolean is_cuda)
{
    g_string_append(out, is_cuda ? "#define CUDALEARN_CUDA_FILE\n" : "");
    g_string_append(out, call->has_vectors ? "#define CUDALEARN_VECTORS\n" : "");
    g_string_append(out, "#include <cudalearn-reference.h>\n");
    g_string_append(out, call->uses_pytorch ? "#include <pytorch.h>\n" : "");
    for (guint i = 0; i < call->n_arguments; i++) {
        const Array *array = call->arguments[i].array;
        ElementType type = array != NULL ? array->type : call->arguments[i].type;
        if (element_is_narrow(type))
            g_string_append_printf(out, "#include <%s>\n", element_header(type));
        if (array != NULL && is_vector_type(array_type_name(array)) &&
            !g_hash_table_contains(call->types, g_intern_string(array_type_name(array))))
            g_string_append(out, "#include <vector_types.h>\n");
    }
}

char *wrapper_for_cpp(const Unit *unit, gboolean is_cuda, const char *function,
                      const HostArgument *arguments, guint n_arguments)
{
    g_autoptr(GHashTable) types = cxx_named_types(unit->cxx);
    CppCall call = {arguments, n_arguments, types, FALSE, is_cuda && pytorch_is_used(unit)};
    g_autofree char *names = cpp_body(&call, function);
    g_autofree char *text = is_cuda ? host_slice(unit, names) : unit_text(unit);
    call.has_vectors = cxx_mentions(text, "vector");
    g_autofree char *body = cpp_body(&call, function);

    GString *out = g_string_new(NULL);
    add_headers(out, &call, is_cuda);
    g_string_append_printf(out, "%s\n#line 1 \"the call\"\nextern \"C\" ", text);
    add_signature(out, arguments, n_arguments);
    return g_string_free(g_string_append(out, body), FALSE);
}

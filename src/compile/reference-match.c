/* Finds the compiled code that makes a call of the reference, and checks the call's arguments. */
#include <string.h>

#include "base/busy.h"
#include "base/error.h"
#include "base/record.h"
#include "base/suggest.h"
#include "base/words.h"
#include "compile/reference-compiler.h"
#include "compile/reference-library.h"
#include "compile/reference-wrapper.h"
#include "compile/unit-text.h"

/* C has no narrow floating-point types, so a reference may hold their bits in integers. */
static gboolean may_point_to(const HostParameter *parameter, ElementType type)
{
    if (parameter->target == CTYPE_BOOL)
        return element_size(type) == 1;
    if (parameter->target == CTYPE_NUMBER)
        return elements_alike(parameter->element, type) ||
               (element_is_narrow(type) && parameter->element == element_bits_type(type));
    return parameter->target == CTYPE_VOID || parameter->target == CTYPE_STRUCT;
}

/* What is wrong with the argument, or NULL. */
static char *describe_mismatch(const HostParameter *parameter, const HostArgument *argument)
{
    const Array *array = argument->kind == HOST_POINTER ? argument->array : NULL;
    if (parameter->kind == CTYPE_OPAQUE)
        return g_strdup("a reference takes only numbers, structs and pointers");
    if (parameter->kind == CTYPE_STRUCT)
        return argument->opens > 0 ||
                       (array != NULL && array_axes(array) == 0 && array->bytes == parameter->size)
                   ? NULL
                   : g_strdup("it was not given such a struct, or its fields in braces");
    if (argument->opens > 0)
        return g_strdup("it was given a list");
    if (parameter->kind != CTYPE_POINTER)
        return array != NULL ? g_strdup_printf("%s is an array", array->name) : NULL;
    if (array != NULL && !may_point_to(parameter, array->type))
        return g_strdup_printf("%s is an array of %s", array->name, element_name(array->type));
    gboolean is_null = argument->kind != HOST_FLOATING && argument->integer == 0;
    return argument->kind == HOST_POINTER || is_null ? NULL : g_strdup("it was given a number");
}

static guint count_parameters(const HostArgument *arguments, guint n_arguments)
{
    guint count = 0;
    for (guint i = 0, depth = 0; i < n_arguments; i++)
        count += (guint)ends_parameter(&arguments[i], &depth);
    return count;
}

static gboolean check_arguments(const Prototype *prototype, const HostArgument *arguments,
                                guint n_arguments, GError **error)
{
    guint wanted = prototype->parameters->len, given = count_parameters(arguments, n_arguments);
    if (prototype->is_variadic)
        return fail(error, ERROR_INPUT, "%s cannot be a reference: it takes `...`",
                    prototype->name);
    if (given != wanted)
        return fail(error, ERROR_INPUT, "%s takes %u argument%s, not %u", prototype->name, wanted,
                    plural(wanted), given);
    for (guint i = 0, depth = 0, index = 0; i < n_arguments; i++) {
        const HostParameter *parameter =
            &g_array_index(prototype->parameters, HostParameter, index);
        g_autofree char *problem = depth == 0 ? describe_mismatch(parameter, &arguments[i]) : NULL;
        if (problem != NULL)
            return fail(error, ERROR_INPUT, "argument %u of %s is `%s%s%s`, but %s", index + 1,
                        prototype->name, parameter->spelling,
                        g_str_has_suffix(parameter->spelling, "*") ? "" : " ", parameter->name,
                        problem);
        index += (guint)ends_parameter(&arguments[i], &depth);
    }
    return TRUE;
}

/* `read_only` has a bit for each parameter whose array the function cannot change. Takes `text`. */
static const Prototype *find_wrapper(HostLibrary *library, const char *function, char *text,
                                     guint64 read_only, const HostArgument *arguments,
                                     guint n_arguments, GError **error)
{
    g_autofree char *key = text;
    Prototype *wrapper = g_hash_table_lookup(library->wrappers, key);
    if (wrapper != NULL)
        return wrapper;
    BUSY busy = busy_begin("compiling %s", function);
    g_autoptr(GBytes) image =
        reference_compile(library->unit, text, library->language != HOST_C, error);
    if (image == NULL)
        return NULL;
    wrapper = prototype_new(function, image);
    wrapper->symbol = WRAPPER_NAME;
    for (guint i = 0, depth = 0, index = 0; i < n_arguments; i++) {
        gboolean is_whole = depth == 0 && arguments[i].opens == 0;
        HostParameter parameter =
            wrapper_parameter(&arguments[i], is_whole && index < 64 && (read_only >> index & 1));
        g_array_append_val(wrapper->parameters, parameter);
        index += (guint)ends_parameter(&arguments[i], &depth);
    }
    g_hash_table_insert(library->wrappers, g_steal_pointer(&key), wrapper);
    return wrapper;
}

static const Prototype *find_named(const GPtrArray *prototypes, const char *name)
{
    for (guint i = 0; i < prototypes->len; i++)
        if (strcmp(((const Prototype *)prototypes->pdata[i])->name, name) == 0)
            return prototypes->pdata[i];
    return NULL;
}

/* The compiler keeps a static function, and describes it, only if something uses it. */
static const Prototype *describe_static(HostLibrary *library, const char *name, GError **error)
{
    g_autofree char *own = unit_text(library->unit);
    g_autofree char *text = g_strdup_printf("%s\nvoid *cudalearn_kept = (void *)%s;\n", own, name);
    g_autoptr(GBytes) image = reference_compile(library->unit, text, FALSE, error);
    Prototype *prototype = image != NULL ? host_static_prototype(image, name) : NULL;
    if (prototype != NULL)
        g_ptr_array_add(library->prototypes, prototype);
    else if (image != NULL)
        fail(error, ERROR_INPUT, "%s is declared, but not defined", name);
    return prototype;
}

static const Prototype *match_c(HostLibrary *library, const char *name,
                                const HostArgument *arguments, guint n_arguments, GError **error)
{
    const Prototype *prototype = find_named(library->prototypes, name);
    if (prototype == NULL)
        prototype = describe_static(library, name, error);
    if (prototype == NULL || !check_arguments(prototype, arguments, n_arguments, error))
        return NULL;
    if (!prototype->needs_wrapper)
        return prototype;
    guint64 read_only = 0;
    for (guint i = 0; i < MIN(prototype->parameters->len, 64); i++)
        read_only |= (guint64)g_array_index(prototype->parameters, HostParameter, i).read_only << i;
    return find_wrapper(library, name,
                        wrapper_for_c(library->unit, prototype, arguments, n_arguments), read_only,
                        arguments, n_arguments, error);
}

/* The parameters that are const in every overload that has enough of them. */
static guint64 find_const_parameters(const HostLibrary *library, const char *name, guint given)
{
    g_autoptr(GArray) functions = cxx_host_functions(library->unit->cxx);
    guint64 common = G_MAXUINT64;
    for (guint i = 0; i < functions->len; i++) {
        const CxxFunction *each = &g_array_index(functions, CxxFunction, i);
        if (g_str_equal(each->name, name))
            common &= each->n_parameters >= given ? each->const_parameters : common;
    }
    return common != G_MAXUINT64 ? common : 0;
}

static const Prototype *match_cpp(HostLibrary *library, const char *name, const char *function,
                                  const HostArgument *arguments, guint n_arguments, GError **error)
{
    g_autofree char *whole = g_strconcat("::", name, function + strcspn(function, "<"), NULL);
    return find_wrapper(
        library, function,
        wrapper_for_cpp(library->unit, library->language == HOST_CUDA, whole, arguments,
                        n_arguments),
        find_const_parameters(library, name, count_parameters(arguments, n_arguments)), arguments,
        n_arguments, error);
}

const Prototype *host_library_match(HostLibrary *library, const char *function,
                                    const HostArgument *arguments, guint n_arguments,
                                    GError **error)
{
    const char *name = host_library_symbol(library, function);
    if (name != NULL && library->language != HOST_C)
        return match_cpp(library, name, function, arguments, n_arguments, error);
    if (name != NULL)
        return match_c(library, name, arguments, n_arguments, error);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const char *const *each = host_library_functions(library); *each != NULL; each++)
        g_ptr_array_add(names, (char *)*each);
    g_autofree char *suggestion = suggest(function, names);
    fail(error, ERROR_INPUT, "%s has no function %s%s", unit_main(library->unit)->name, function,
         suggestion);
    return NULL;
}

gboolean host_library_check_call(HostLibrary *library, const char *function,
                                 const HostArgument *arguments, guint n_arguments, GError **error)
{
    return host_library_match(library, function, arguments, n_arguments, error) != NULL;
}

#include "workspace/code/instances.h"

#include <string.h>

#include "base/interrupt.h"
#include "base/record.h"
#include "cxx/source.h"
#include "workspace/values/pointers.h"

/* Adds the launch's own template arguments with no closing bracket, and returns their number. The
 * compiler does not know the workspace's numbers, so their names are replaced by their values. */
static guint add_given(GString *text, const Scope *scope, const char *arguments)
{
    g_autofree char *inside = g_strstrip(g_strdup(arguments + 1));
    if (g_str_has_suffix(inside, ">"))
        inside[strlen(inside) - 1] = '\0';
    guint count = 0;
    int depth = 0;
    for (Scanner scanner = scanner_start(inside, (Place){0}, FALSE); scanner.token.kind != LEX_END;
         scanner_advance(&scanner)) {
        g_autofree char *word = scanner_text(&scanner);
        const Variable *variable = scope_find(scope, word);
        gboolean known = variable != NULL && variable->kind == VARIABLE_NUMBER &&
                         !at_type(&scanner) && !g_str_has_suffix(text->str, "::");
        g_autofree char *value = known ? scalar_format(variable->number, 0) : NULL;
        g_string_append_printf(text, "%s%s",
                               count > 0 && scanner.token.text != scanner.taken ? " " : "",
                               known ? value : word);
        depth += scanner_at_any(&scanner, "( <") - scanner_at_any(&scanner, ") >") -
                 2 * scanner_at(&scanner, ">>");
        count += count == 0 || (depth == 0 && scanner_at(&scanner, ","));
    }
    return count;
}

/* PyTorch's AT_DISPATCH macros give a kernel these types, and not CUDA's own. */
static const char *type_for_file(const LoadedFile *loaded, const char *type)
{
    if (!device_module_uses_pytorch(loaded->module))
        return type;
    return g_str_equal(type, "half")            ? "at::Half"
           : g_str_equal(type, "__nv_bfloat16") ? "at::BFloat16"
           : g_str_equal(type, "long long")     ? "int64_t"
                                                : type;
}

/* The type of the array's elements, or NULL if `argument` is no array. */
static const char *element_type_of(const Scope *scope, const Expr *argument)
{
    Pointer pointer;
    if (!is_pointer(scope, argument) || !evaluate_pointer(scope, argument, &pointer, NULL) ||
        pointer.array == NULL)
        return NULL;
    return argument->kind == EXPR_RECAST ? argument->name : array_type_name(pointer.array);
}

static const char *deduce_type(const Scope *scope, const LaunchSyntax *launch, int parameter)
{
    if (parameter < 0 || parameter >= (int)launch->arguments->parts->len)
        return NULL;
    const Expr *argument = expr_part(launch->arguments, (guint)parameter);
    Scalar number;
    if (is_pointer(scope, argument))
        return element_type_of(scope, argument);
    return evaluate(scope, argument, &number, NULL) ? element_name(number.type) : NULL;
}

/* Most templates have the element type as their first parameter. This guess is used when the
 * declaration does not show where that type comes from. */
static const char *guess_type(const Scope *scope, const LaunchSyntax *launch)
{
    const char *type = NULL;
    for (guint i = 0; type == NULL && i < launch->arguments->parts->len; i++)
        type = element_type_of(scope, expr_part(launch->arguments, i));
    return type;
}

const KernelSignature *instantiate_kernel(const Scope *scope, const LoadedFile *loaded,
                                          const char *template, const LaunchSyntax *launch,
                                          GError **error)
{
    const char *arguments = strchr(launch->kernel, '<');
    g_autoptr(GString) name = g_string_new(template);
    g_string_append_c(name, '<');
    guint count = arguments != NULL ? add_given(name, scope, arguments) : 0;
    g_autoptr(GArray) deductions =
        cxx_kernel_deductions(device_module_source(loaded->module), template);
    gboolean is_complete = deductions->len > 0;
    for (; count < deductions->len; count++) {
        CxxDeduction deduction = g_array_index(deductions, CxxDeduction, count);
        const char *type = deduce_type(scope, launch, deduction.parameter);
        if (type == NULL) {
            is_complete = deduction.has_default;
            break;
        }
        g_string_append_printf(name, "%s%s", count > 0 ? ", " : "", type_for_file(loaded, type));
    }
    const char *guess = count == 0 && !is_complete ? guess_type(scope, launch) : NULL;
    if (guess != NULL)
        g_string_append(name, type_for_file(loaded, guess));
    g_string_append_c(name, '>');
    if (arguments != NULL || is_complete)
        return device_module_instantiate(loaded->module, name->str, error);
    const KernelSignature *guessed =
        guess != NULL ? device_module_instantiate(loaded->module, name->str, NULL) : NULL;
    if (guessed == NULL && interrupt_check(error))
        fail_at(error, ERROR_INPUT, launch->place,
                "%s is a template; give its arguments, as in %s<float><<<...>>>", launch->kernel,
                launch->kernel);
    return guessed;
}

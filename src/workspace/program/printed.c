/* The numbers that a whole program reads, and those that it prints. */
#include <math.h>
#include <string.h>

#include "base/words.h"
#include "workspace/program/program.h"

static void add_number(GString *text, Scalar value, char separator)
{
    g_autofree char *number = scalar_format(value, 0);
    g_string_append_printf(text, "%s%c", number, separator);
}

static gboolean add_line(GString *text, const Scope *scope, const Expr *item, GError **error)
{
    const Array *array = item->kind == EXPR_NAME ? scope_find_array(scope, item->name) : NULL;
    Scalar value;
    if (item->kind == EXPR_STRING) {
        g_string_append_printf(text, "%s\n", item->name);
    } else if (array == NULL) {
        if (!evaluate(scope, item, &value, error))
            return FALSE;
        add_number(text, value, '\n');
    }
    for (gsize i = 0; array != NULL && i < array->count; i++) {
        if (!array_element_defined(array, i))
            return fail_at(error, ERROR_INPUT, item->place, "%s[%zu] has no value yet", array->name,
                           i);
        add_number(text, array_get(array, i), i + 1 < array->count ? ' ' : '\n');
    }
    return TRUE;
}

char *format_input(const Scope *scope, const Expr *list, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; list != NULL && i < list->parts->len; i++)
        if (!add_line(text, scope, expr_part(list, i), error))
            return NULL;
    return g_string_free(g_steal_pointer(&text), FALSE);
}

/* The words that are numbers, less a comma or the like after each. A label may touch its number, as
 * in "sum=5". */
static GPtrArray *numbers_in(const char *text)
{
    static const char gaps[] = " \t\r\n=";
    GPtrArray *numbers = g_ptr_array_new_with_free_func(g_free);
    for (gsize length; *(text += strspn(text, gaps)) != '\0'; text += length) {
        length = strcspn(text, gaps);
        char *end;
        g_ascii_strtod(text, &end);
        if (end > text && end + strspn(end, ",;.") == text + length)
            g_ptr_array_add(numbers, g_strndup(text, (gsize)(end - text)));
    }
    return numbers;
}

static gboolean number_matches(const char *number, Scalar wanted, Tolerance tolerance)
{
    g_autofree char *exact = scalar_format(wanted, 0);
    double found = g_ascii_strtod(number, NULL), real = scalar_to_double(wanted);
    /* A double cannot tell large integers apart. */
    if (!element_is_floating(wanted.type))
        return g_str_equal(number, exact) || (found == real && fabs(real) < 0x1p53);
    found = scalar_to_double(scalar_convert(scalar_from(ELEMENT_DOUBLE, &found), wanted.type));
    if (!isfinite(found) || !isfinite(real))
        return found == real || (isnan(found) && isnan(real));
    return fabs(found - real) <= tolerance.absolute + tolerance.relative * fabs(real);
}

static char *describe_first(const char *number, const Array *expected, gsize index)
{
    g_autofree char *element =
        expected->count > 1 ? array_describe_element(expected, index) : g_strdup(expected->name);
    g_autofree char *wanted = scalar_format(array_get(expected, index), 0);
    return g_strdup_printf("it printed %.40s for %s, which should be %s", number, element, wanted);
}

gboolean workspace_compare_printed(Workspace *workspace, const char *printed,
                                   const GPtrArray *arrays, char **difference, GError **error)
{
    g_auto(HostResult) host = {0};
    if (!run_reference(workspace, &host, error))
        return FALSE;
    if (host.arrays == NULL)
        return fail(error, ERROR_INPUT,
                    "expected a `reference` or `expect` statement, to judge the outputs by");
    g_autoptr(GPtrArray) numbers = numbers_in(printed);
    g_autofree char *first = NULL;
    gsize total = 0, wrong = 0;
    for (guint a = 0; a < arrays->len; a++) {
        const Array *expected = find_copy(host.arrays, arrays->pdata[a]);
        expected = expected != NULL ? expected : arrays->pdata[a];
        Tolerance tolerance = tolerance_for(workspace, expected->type);
        for (gsize i = 0; i < expected->count && total + i < numbers->len; i++) {
            const char *number = numbers->pdata[total + i];
            if (!number_matches(number, array_get(expected, i), tolerance) && wrong++ == 0)
                first = describe_first(number, expected, i);
        }
        total += expected->count;
    }
    if (numbers->len != total)
        *difference = g_strdup_printf("it printed %u number%s, but should print %zu", numbers->len,
                                      plural(numbers->len), total);
    else if (wrong > 0)
        *difference = g_strdup_printf("%s (wrong: %zu of %zu)", first, wrong, total);
    return TRUE;
}

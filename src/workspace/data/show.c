#include "workspace/data/show.h"

#include <string.h>

#include "formats/datafile.h"
#include "formats/pngfile.h"
#include "lang/fields.h"
#include "workspace/code/symbols.h"

/* A range that was asked for is shown whole up to this many elements. */
enum { MOST_UNFOLDED = 10000 };

gboolean read_range(const Scope *scope, const Expr *subscript, gsize length, gsize *first,
                    gsize *count, GError **error)
{
    gboolean is_range = subscript->kind == EXPR_RANGE;
    gint64 start, end;
    if (!evaluate_integer(scope, is_range ? expr_part(subscript, 0) : subscript, "the index", 0,
                          (gint64)length - 1, &start, error) ||
        !evaluate_integer(scope, is_range ? expr_part(subscript, 1) : subscript, "the last index",
                          start, (gint64)length - 1, &end, error))
        return FALSE;
    *first = (gsize)start;
    *count = (gsize)(end - start + 1);
    return TRUE;
}

gboolean show_part(Workspace *workspace, const Array *array, const Expr *expr, GError **error)
{
    if (expr->parts->len > (guint)array_axes(array))
        return fail_at(error, ERROR_INPUT, expr->place, "%s does not take %u subscripts",
                       expr->name, expr->parts->len);
    ShowEvent event = {.array = array};
    gsize total = 1;
    for (guint axis = 0; axis < (guint)array_axes(array); axis++) {
        event.count[axis] = array->shape[axis];
        if (axis < expr->parts->len &&
            !read_range(workspace->scope, expr_part(expr, axis), array->shape[axis],
                        &event.first[axis], &event.count[axis], error))
            return FALSE;
        total *= event.count[axis];
    }
    event.fold = expr->parts->len == 0 || total > MOST_UNFOLDED;
    emit_show(workspace->sink, &event);
    return TRUE;
}

static gboolean show_array(Workspace *workspace, const Expr *expr, GError **error)
{
    g_autoptr(Array) array = find_values(workspace, expr->name, expr->place, error);
    return array != NULL && show_part(workspace, array, expr, error);
}

gboolean show_expression(Workspace *workspace, const Expr *expr, const char *label, GError **error)
{
    const Scope *scope = workspace->scope;
    const Variable *variable = expr->kind == EXPR_NAME ? scope_find(scope, expr->name) : NULL;
    if (variable != NULL && variable->kind == VARIABLE_DIM3) {
        Dim3 size = variable->size;
        Array sides = {.name = expr->name,
                       .type = ELEMENT_UINT,
                       .rank = 1,
                       .shape = {3},
                       .count = 3,
                       .data = (guint8 *)&size};
        emit_show(workspace->sink, &(ShowEvent){.array = &sides, .count = {3}});
        return TRUE;
    }
    /* It may also be the field of a __device__ variable. */
    if (is_field(scope, expr) ||
        (expr->kind == EXPR_MEMBER && scope_find(scope, expr_root(expr)->name) == NULL)) {
        g_autoptr(Expr) flat = flatten_field(expr);
        return show_array(workspace, flat, error);
    }
    Scalar value;
    if (expr->kind == EXPR_INDEX ||
        (expr->kind == EXPR_NAME && !evaluate(scope, expr, &value, NULL)))
        return show_array(workspace, expr, error);
    if (!evaluate(scope, expr, &value, error))
        return FALSE;
    Array single = {
        .name = (char *)label, .type = value.type, .count = 1, .data = (guint8 *)&value.bytes};
    emit_show(workspace->sink, &(ShowEvent){.array = &single});
    return TRUE;
}

COMMAND(show)
{
    Scanner scanner = scan_arguments(call);
    do {
        const char *start = scanner.token.text;
        g_autoptr(Expr) expr = parse_expression(&scanner, error);
        if (expr == NULL || (!scanner_at(&scanner, ",") && !parse_end(&scanner, error)))
            return FALSE;
        g_autofree char *label = g_strndup(start, (gsize)(scanner.taken - start));
        if (!show_expression(data, expr, label, error))
            return FALSE;
    } while (scanner_accept(&scanner, ","));
    return TRUE;
}

static gsize count_unset(const Array *array)
{
    gsize unset = 0, size = element_size(array->type);
    gsize words = array->count / array_length(array), index;
    for (gsize i = 0; array->defined != NULL && i < array->count; i++) {
        if (array->defined[i * size / 8] == 0xff || array_element_defined(array, i) ||
            (array->record != NULL && record_field_at(array->record, i * size, &index) == NULL))
            continue;
        unset++;
        /* A struct counts once, however many of its fields are unset. */
        i += words - 1 - i % words;
    }
    return unset;
}

static void note_stretching(Workspace *workspace, const Array *array, const char *path)
{
    Interval span = pngfile_span(array);
    if (span.low != 0 || span.high != 255)
        sink_note(workspace->sink, "In %s, black stands for %g and white for %g.", path, span.low,
                  span.high);
}

/* arrays: name {"," name}, where a name may have fields. Each gets a copy or a reference. */
static gboolean read_saved(Workspace *workspace, Scanner *scanner, GPtrArray *arrays,
                           GError **error)
{
    do {
        Place place = scanner->token.place;
        g_autofree char *name =
            parse_field_name(scanner, "an array, as in save c \"c.npy\"", error);
        g_autoptr(Array) array = name != NULL ? find_values(workspace, name, place, error) : NULL;
        if (array == NULL)
            return FALSE;
        if (array->record == NULL || array->record->is_uniform)
            g_ptr_array_add(arrays, g_steal_pointer(&array));
        else if (!array_list_fields(array, arrays, error))
            return FALSE;
    } while (scanner_accept(scanner, ","));
    return TRUE;
}

static void report_saved(Workspace *workspace, const GPtrArray *arrays, const char *path,
                         Place place)
{
    gsize saved = 0, all_unset = 0;
    gboolean widened = FALSE;
    for (guint i = 0; i < arrays->len; i++) {
        const Array *array = arrays->pdata[i];
        gsize unset = count_unset(array);
        g_autofree char *message = g_strdup_printf(
            "%zu of the %zu elements of %s were never written, and mean nothing in %s", unset,
            array_length(array), array->name, path);
        if (is_png_name(path))
            note_stretching(workspace, array, path);
        if (unset > 0)
            emit_warning(workspace->sink, &(ProblemEvent){{place.file, place.line, 0}, message});
        widened |= is_numpy_name(path) && npy_saved_type(array->type) != array->type;
        saved += array_length(array);
        all_unset += unset;
    }
    g_autofree char *several =
        arrays->len > 1 ? g_strdup_printf(" of %u arrays", arrays->len) : g_strdup("");
    if (all_unset == 0 && is_typed_in(place))
        sink_note(workspace->sink, "Saved %zu elements%s to %s.%s", saved, several, path,
                  widened ? " NumPy has no bfloat16 or fp8, so those are float32 there." : "");
}

COMMAND(save_values)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    g_autofree char *word = read_saved(workspace, &scanner, arrays, error)
                                ? parse_word(&scanner, "a file, as in save c \"c.npy\"", error)
                                : NULL;
    if (word == NULL || !parse_end(&scanner, error))
        return FALSE;
    g_autofree char *path = resolve_path(call->folder, word);
    if (!datafile_save(path, arrays, error))
        return FALSE;
    report_saved(workspace, arrays, path, call->place);
    return TRUE;
}

static char *describe_variable(const Variable *variable)
{
    if (variable->kind == VARIABLE_ARRAY)
        return array_describe(variable->array);
    if (variable->kind == VARIABLE_DIM3)
        return g_strdup_printf("dim3 %s(%u, %u, %u)", variable->name, variable->size.x,
                               variable->size.y, variable->size.z);
    g_autofree char *value = scalar_format(variable->number, 0);
    return g_strdup_printf("%s %s = %s", element_name(variable->number.type), variable->name,
                           value);
}

static char *describe_contents(const Array *array)
{
    gsize unset = count_unset(array);
    g_autofree char *size = g_format_size_full(array->bytes, G_FORMAT_SIZE_IEC_UNITS);
    if (unset == 0 || unset == array_length(array))
        return g_strconcat(size, unset > 0 ? ", unset" : "", NULL);
    return g_strdup_printf("%s, %zu unset", size, unset);
}

COMMAND(arrays)
{
    Workspace *workspace = data;
    const GPtrArray *variables = workspace->scope->variables;
    g_autofree Entry *entries = g_new(Entry, variables->len);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < variables->len; i++) {
        const Variable *variable = variables->pdata[i];
        char *declaration = describe_variable(variable);
        char *detail = variable->array != NULL ? describe_contents(variable->array) : NULL;
        entries[i] = (Entry){variable->name, declaration, detail};
        g_ptr_array_add(texts, declaration);
        g_ptr_array_add(texts, detail);
    }
    emit_arrays(workspace->sink, &(ListEvent){entries, variables->len});
    return TRUE;
}

COMMAND(devices)
{
    Workspace *workspace = data;
    g_autoptr(GArray) devices = device_list(workspace->device);
    emit_devices(workspace->sink,
                 &(DevicesEvent){(const DeviceProperties *)devices->data, devices->len,
                                 device_properties(workspace->device)->name});
    return TRUE;
}

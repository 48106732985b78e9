#include "workspace/values/arguments.h"

#include <string.h>

#include "base/record.h"
#include "base/words.h"
#include "workspace/values/accessors.h"
#include "workspace/values/pointers.h"
#include "workspace/values/tensor-map-argument.h"

const CType *innermost_type(const CType *type)
{
    while (type->kind == CTYPE_ARRAY)
        type = type->target;
    return type;
}

gboolean type_holds_pointer(const CType *type)
{
    type = innermost_type(type);
    for (guint i = 0; i < type->n_fields; i++)
        if (type_holds_pointer(type->fields[i].type))
            return TRUE;
    return type->kind == CTYPE_POINTER;
}

static char *describe_field(const CField *field)
{
    const char *type = field->type->name, *name = field->name != NULL ? field->name : "";
    return g_strconcat(type, g_str_has_suffix(type, "*") || *name == '\0' ? "" : " ", name, NULL);
}

char *describe_kernel(const KernelSignature *kernel)
{
    GString *text = g_string_new(kernel->name);
    g_string_append_c(text, '(');
    for (guint i = 0; i < kernel->n_parameters; i++) {
        g_autofree char *parameter = describe_field(&kernel->parameters[i]);
        g_string_append_printf(text, "%s%s", i > 0 ? ", " : "", parameter);
    }
    g_string_append_c(text, ')');
    return g_string_free(text, FALSE);
}

static G_GNUC_PRINTF(4, 5) gboolean
    fail_for_field(const CField *field, const Expr *expr, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *wanted = describe_field(field);
    return fail_at(error, ERROR_INPUT, expr->place, "`%s` %s", wanted, reason);
}

/* NVIDIA's packed fp8 types, and its fp6 and fp4 types, are structs that keep their bits in `__x`.
 */
static gboolean is_small_float(const CType *type)
{
    return type->n_fields == 1 && g_str_equal(type->fields[0].name, "__x");
}

/* Whether `type` has a floating-point field of type `element`. It sets *others if there is a
 * floating-point field of another type.
 */
static gboolean holds_floats_of(const CType *type, ElementType element, gboolean *others)
{
    type = innermost_type(type);
    gboolean is_floating = type->kind == CTYPE_NUMBER && element_is_floating(type->element);
    gboolean holds = is_floating && type->element == element;
    *others |= is_small_float(type) || (is_floating && !holds);
    /* __nv_fp8x4_e4m3 holds four of __nv_fp8_e4m3. */
    if (is_small_float(type) && element_is_fp8(element))
        return g_str_has_suffix(type->name, strrchr(element_name(element), '_'));
    for (guint i = 0; i < type->n_fields; i++)
        holds |= holds_floats_of(type->fields[i].type, element, others);
    return holds;
}

static gboolean check_elements(const CField *field, const CType *target, const Array *array,
                               const Expr *expr, GError **error)
{
    target = innermost_type(target);
    const RecordType *record = array->record;
    if (record != NULL && target->kind == CTYPE_STRUCT && record_has_layout(record, target))
        return TRUE;
    if (record != NULL && target->kind != CTYPE_VOID &&
        (!record->is_uniform || target->kind == CTYPE_STRUCT))
        return fail_for_field(
            field, expr, error,
            "cannot take %s, which was declared with a %s that has other fields; declare it again",
            array->name, array_type_name(array));
    gboolean others = FALSE;
    if (target->kind == CTYPE_STRUCT && element_is_floating(array->type) &&
        !holds_floats_of(target, array->type, &others) && others)
        return fail_for_field(field, expr, error,
                              "cannot take %s, an array of %s: it would read those bits as another "
                              "floating-point type",
                              array->name, element_name(array->type));
    gboolean fits = target->kind == CTYPE_NUMBER || target->kind == CTYPE_BOOL
                        ? elements_alike(target->element, array->type)
                    : target->kind == CTYPE_POINTER ? array->type == ELEMENT_ULLONG
                                                    : TRUE;
    if (fits)
        return TRUE;
    g_autofree char *declaration = array_describe(array);
    if (target->kind == CTYPE_POINTER)
        return fail_for_field(field, expr, error,
                              "needs a table of pointers, but %s holds numbers, row after row",
                              declaration);
    return fail_for_field(field, expr, error, "needs an array of %s, not `%s`",
                          element_name(target->element), declaration);
}

/* Only a cast to another element type is known to be wrong: any other name may be a typedef. */
static gboolean check_cast(const CField *field, const Expr *cast, GError **error)
{
    const CType *target = innermost_type(field->type->target);
    Scanner scanner = scanner_start(cast->name, cast->place, FALSE);
    ElementType type;
    return target->kind != CTYPE_NUMBER || !parse_type(&scanner, &type, NULL) ||
           elements_alike(target->element, type) ||
           fail_for_field(field, cast, error, "cannot take `%s *`", cast->name);
}

static gboolean store_pointer(const ValueStore *store, const CField *field, const Expr *expr,
                              GError **error)
{
    Pointer pointer = {0};
    Scalar number;
    if (!is_pointer(store->scope, expr) && !is_zero(expr))
        return evaluate(store->scope, expr, &number, error) &&
               fail_for_field(field, expr, error,
                              "is a pointer, so it needs an array, not a number");
    if (!evaluate_pointer(store->scope, expr, &pointer, error))
        return FALSE;
    guint64 address = 0;
    if (pointer.array != NULL) {
        if (expr->kind == EXPR_RECAST
                ? !check_cast(field, expr, error)
                : !check_elements(field, field->type->target, pointer.array, expr, error))
            return FALSE;
        address =
            pointer.array->address + (guint64)pointer.offset * element_size(pointer.array->type);
        if (store->passed != NULL && !g_ptr_array_find(store->passed, pointer.array, NULL))
            g_ptr_array_add(store->passed, pointer.array);
    }
    array_store_pointer(store->bytes, field->offset, address);
    return TRUE;
}

static gboolean store_number(const ValueStore *store, const CField *field, const Expr *expr,
                             GError **error)
{
    if (is_pointer(store->scope, expr))
        return fail_for_field(field, expr, error, "needs a number, not an array");
    Scalar value;
    if (!evaluate_for(store->scope, expr, "", field->type->element, &value, error))
        return FALSE;
    memcpy(store->bytes->data + field->offset, &value.bytes, element_size(value.type));
    return TRUE;
}

gboolean store_copy(const ValueStore *store, const CField *field, const Array *array,
                    const Expr *expr, GError **error)
{
    if (!check_elements(field, field->type, array, expr, error))
        return FALSE;
    if (array->bytes > field->type->size)
        return fail_for_field(field, expr, error, "has room for %zu bytes, and %s has %zu",
                              field->type->size, array->name, array->bytes);
    for (gsize i = 0, index; array->defined != NULL && i < array->count; i++)
        if (!array_element_defined(array, i) &&
            (array->record == NULL ||
             record_field_at(array->record, i * element_size(array->type), &index) != NULL))
            return fail_at(error, ERROR_INPUT, expr->place, "%s[%zu] has no value yet", array->name,
                           i);
    memcpy(store->bytes->data + field->offset, array->data, array->bytes);
    array_copy_pointers(store->bytes, field->offset, array, 0, array->bytes);
    return TRUE;
}

gboolean is_aggregate(const CType *type, const Expr *expr)
{
    return expr->kind == EXPR_LIST ||
           (expr->kind == EXPR_CALL && type->kind == CTYPE_STRUCT &&
            (g_str_has_prefix(expr->name, "make_") || g_str_has_suffix(type->name, expr->name)));
}

gboolean is_one_struct(const Scope *scope, const Expr *expr)
{
    const Array *array = expr->kind == EXPR_NAME || expr->kind == EXPR_INDEX
                             ? scope_find_array(scope, expr->name)
                             : NULL;
    return array != NULL && array->record != NULL && expr->parts->len == (guint)array_axes(array);
}

/* Checks that the struct is inside its array, and that all its fields have values. */
static gboolean find_struct(const Scope *scope, const Expr *expr, Pointer *start, GError **error)
{
    if (!evaluate_pointer(scope, expr, start, error))
        return FALSE;
    const Array *array = start->array;
    gsize word = element_size(array->type), first = (gsize)start->offset, index;
    if (first >= array->count)
        return fail_at(error, ERROR_INPUT, expr->place, "this element is outside %s", array->name);
    for (gsize i = first; i < first + array->record_bytes / word; i++) {
        if (array_element_defined(array, i) ||
            record_field_at(array->record, i * word, &index) == NULL)
            continue;
        g_autofree char *part = array_describe_element(array, i);
        return fail_at(error, ERROR_INPUT, expr->place, "%s has no value yet", part);
    }
    return TRUE;
}

/* `a + 5`, or 0 for an address that is in no array. */
static Expr *pointer_expression(const Scope *scope, guint64 address, Place place)
{
    const Array *array = scope_find_address(scope, address);
    g_autofree char *text = array == NULL
                                ? g_strdup("0")
                                : g_strdup_printf("%s + %" G_GINT64_FORMAT, array->name,
                                                  (gint64)(address - array->address) /
                                                      (gint64)(array->bytes / array_length(array)));
    return parse_whole_expression(text, place, NULL);
}

Expr *expand_struct(const Scope *scope, const Expr *expr, GError **error)
{
    Pointer start;
    if (!is_one_struct(scope, expr))
        return expr_copy(expr);
    if (!find_struct(scope, expr, &start, error))
        return NULL;
    const Array *array = start.array;
    Expr *list = expr_new(EXPR_LIST, expr->place);
    for (gsize at = 0, word = element_size(array->type), index; at < array->record_bytes;
         at += word) {
        const RecordField *field = record_field_at(array->record, at, &index);
        if (field == NULL || record_offset(array->record, field, index) != at)
            continue;
        Scalar value = array_get_number(array, (gsize)start.offset + at / word);
        Expr *item = field->declared->kind == CTYPE_POINTER
                         ? pointer_expression(scope, value.bytes, expr->place)
                         : expr_new(EXPR_NUMBER, expr->place);
        if (field->declared->kind != CTYPE_POINTER)
            item->value = value;
        expr_add(list, item);
    }
    return list;
}

/* The arrays that a struct points to are passed with it. */
static gboolean pass_targets(const ValueStore *store, const CField *field, const Expr *expr,
                             GError **error)
{
    const GArray *pointers = store->bytes->pointers;
    for (guint i = 0; store->passed != NULL && pointers != NULL && i < pointers->len; i++) {
        gsize offset = g_array_index(pointers, gsize, i);
        guint64 address = scalar_from(ELEMENT_ULLONG, store->bytes->data + offset).bytes;
        if (offset - field->offset >= field->type->size || address == 0)
            continue;
        Array *target = scope_find_address(store->scope, address);
        if (target == NULL)
            return fail_at(
                error, ERROR_INPUT, expr->place,
                "%s points to an array that has been declared again since; give it the new one",
                expr->name);
        if (!g_ptr_array_find(store->passed, target, NULL))
            g_ptr_array_add(store->passed, target);
    }
    return TRUE;
}

static gboolean copy_struct(const ValueStore *store, const CField *field, const Expr *expr,
                            GError **error)
{
    Pointer source;
    if (!find_struct(store->scope, expr, &source, error) ||
        !check_elements(field, field->type, source.array, expr, error))
        return FALSE;
    const Array *array = source.array;
    gsize start = (gsize)source.offset * element_size(array->type), size = array->record_bytes;
    memcpy(store->bytes->data + field->offset, array->data + start, size);
    array_copy_pointers(store->bytes, field->offset, array, start, size);
    /* No expression describes its parts. */
    if (store->given != NULL)
        g_hash_table_remove(store->given, GSIZE_TO_POINTER(field->offset));
    return pass_targets(store, field, expr, error);
}

static gsize count_parts(const CType *type)
{
    return type->kind == CTYPE_ARRAY ? type->length : type->n_fields;
}

/* Takes items from *next on. As in C, an inner array or struct needs no braces of its own. */
static gboolean store_parts(const ValueStore *store, const CField *whole, const Expr *list,
                            guint *next, GError **error)
{
    const CType *type = whole->type;
    for (gsize i = 0; i < count_parts(type) && *next < list->parts->len; i++) {
        CField part = type->kind == CTYPE_ARRAY
                          ? (CField){whole->name, type->target, i * type->target->size}
                          : type->fields[i];
        part.offset += whole->offset;
        const Expr *item = expr_part(list, *next);
        gboolean unbraced =
            count_parts(part.type) > 0 && !is_aggregate(part.type, item) &&
            !(part.type->kind == CTYPE_STRUCT && is_one_struct(store->scope, item)) &&
            !(part.type->kind == CTYPE_ARRAY && innermost_type(part.type)->kind == CTYPE_NUMBER &&
              is_pointer(store->scope, item));
        *next += !unbraced;
        if (unbraced ? !store_parts(store, &part, list, next, error)
                     : !store_value(store, &part, item, error))
            return FALSE;
    }
    return TRUE;
}

static gboolean store_aggregate(const ValueStore *store, const CField *field, const Expr *expr,
                                GError **error)
{
    guint8 *bytes = store->bytes->data + field->offset;
    if (accessor_rank(field->type) > 0 && expr->kind != EXPR_LIST)
        return store_accessor(store, field, expr, error);
    if (field->type->kind == CTYPE_STRUCT && is_one_struct(store->scope, expr))
        return copy_struct(store, field, expr, error);
    Dim3 size;
    if (field->type->kind == CTYPE_STRUCT && g_str_has_suffix(field->type->name, "dim3") &&
        field->type->size == sizeof size) {
        if (!evaluate_dim3(store->scope, expr, &size, error))
            return FALSE;
        memcpy(bytes, &size, sizeof size);
        return TRUE;
    }
    const Array *array =
        expr->kind == EXPR_NAME ? scope_find_array(store->scope, expr->name) : NULL;
    if (array != NULL && field->type->kind == CTYPE_ARRAY)
        return store_copy(store, field, array, expr, error);
    if (!is_aggregate(field->type, expr)) {
        g_autoptr(GString) fields = g_string_new(NULL);
        for (guint i = 0; i < field->type->n_fields; i++)
            g_string_append_printf(fields, "%s%s", i > 0 ? ", " : "", field->type->fields[i].name);
        return fail_for_field(field, expr, error, "needs its parts in braces: {%s}",
                              fields->len > 0 ? fields->str : "...");
    }
    guint next = 0;
    memset(bytes, 0, field->type->size);
    return store_parts(store, field, expr, &next, error) &&
           (next == expr->parts->len ||
            fail_for_field(field, expr_part(expr, next), error, "takes at most %u values", next));
}

gboolean store_value(const ValueStore *store, const CField *field, const Expr *expr, GError **error)
{
    if (store->given != NULL)
        g_hash_table_insert(store->given, GSIZE_TO_POINTER(field->offset),
                            g_memdup2(&(StoredValue){field->type, expr}, sizeof(StoredValue)));
    if (is_tensor_map_type(field->type))
        return store_tensor_map(store, field, expr, error);
    if (expr->kind == EXPR_CALL && g_str_equal(expr->name, "tensor_map"))
        return fail_for_field(
            field, expr, error,
            "cannot take a tensor map, which needs a parameter of the type `const "
            "__grid_constant__ CUtensorMap`");
    switch (field->type->kind) {
    case CTYPE_POINTER:
        return store_pointer(store, field, expr, error);
    case CTYPE_BOOL:
    case CTYPE_NUMBER:
        return store_number(store, field, expr, error);
    case CTYPE_ARRAY:
    case CTYPE_STRUCT:
        return store_aggregate(store, field, expr, error);
    default:
        return fail_for_field(field, expr, error,
                              "has a type that cannot be given a value at the prompt");
    }
}

Array *bind_arguments(const Scope *scope, const KernelSignature *kernel, const LaunchSyntax *launch,
                      GPtrArray *passed, GError **error)
{
    guint given = launch->arguments->parts->len, wanted = kernel->n_parameters;
    if (given != wanted) {
        g_autofree char *signature = describe_kernel(kernel);
        fail_at(error, ERROR_INPUT,
                given > wanted ? expr_part(launch->arguments, wanted)->place
                               : launch->arguments->place,
                "%s takes %u argument%s, not %u", signature, wanted, plural(wanted), given);
        return NULL;
    }
    g_autoptr(Array) bytes =
        array_new("arguments", ELEMENT_UCHAR, 1, &kernel->parameter_bytes, error);
    ValueStore store = {scope, bytes, passed};
    for (guint i = 0; bytes != NULL && i < given; i++) {
        if (!store_value(&store, &kernel->parameters[i], expr_part(launch->arguments, i), error)) {
            g_prefix_error(error, "argument %u of %s: ", i + 1, kernel->name);
            return NULL;
        }
    }
    return g_steal_pointer(&bytes);
}

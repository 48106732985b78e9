#include "workspace/compare/reference.h"

#include <string.h>

#include "base/busy.h"
#include "base/suggest.h"
#include "compile/confinement.h"
#include "compile/reference-library.h"
#include "lang/fields.h"
#include "lang/inner-pointers.h"
#include "workspace/code/loaded-files.h"
#include "workspace/code/names.h"
#include "workspace/values/arguments.h"
#include "workspace/values/initialise.h"
#include "workspace/values/pointers.h"

/* One `expect` statement. */
typedef struct {
    char *name;           /* of the array, or of a field: "p.x" */
    const char *own_name; /* interned; the same by the array's own name, if `name` is a pointer's */
    gsize offset;         /* of that pointer, in bytes */
    gsize length;         /* on the first axis, if a range gave it; otherwise 0 */
    Expr *formula;
    char *folder; /* where file() looks */
    Place place;
} Expectation;

static void expectation_free(Expectation *expectation)
{
    g_free(expectation->name);
    g_clear_pointer(&expectation->formula, expr_free);
    g_free(expectation->folder);
    g_free(expectation);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expectation, expectation_free)

struct Reference {
    Expr *call;              /* may be NULL */
    GPtrArray *expectations; /* Expectation; empty while there is a call */
    GHashTable *ignored;     /* the names (interned) of arrays that are not compared */
    gboolean is_for_pick;
    GPtrArray *own_code; /* see reference_for_pick */
};

Reference *reference_new(void)
{
    Reference *reference = g_new0(Reference, 1);
    reference->expectations = g_ptr_array_new_with_free_func((GDestroyNotify)expectation_free);
    reference->ignored = g_hash_table_new(g_str_hash, g_str_equal);
    return reference;
}

Reference *reference_for_pick(GPtrArray *own_code)
{
    Reference *reference = reference_new();
    reference->is_for_pick = TRUE;
    reference->own_code = own_code;
    return reference;
}

void reference_free(Reference *reference)
{
    g_clear_pointer(&reference->own_code, g_ptr_array_unref);
    g_clear_pointer(&reference->call, expr_free);
    g_ptr_array_unref(reference->expectations);
    g_hash_table_unref(reference->ignored);
    g_free(reference);
}

gboolean reference_is_set(const Reference *reference)
{
    return reference->call != NULL || reference->expectations->len > 0;
}

gboolean has_reference(const Workspace *workspace)
{
    return reference_is_set(workspace->reference);
}

const Expr *reference_call(const Workspace *workspace)
{
    return workspace->reference->call;
}

static Expectation *find_expectation(const Workspace *workspace, const char *name)
{
    const GPtrArray *expectations = workspace->reference->expectations;
    for (guint i = 0; i < expectations->len; i++)
        if (g_str_equal(((const Expectation *)expectations->pdata[i])->own_name, name))
            return expectations->pdata[i];
    return NULL;
}

const Expr *expected_formula(const Workspace *workspace, const char *name)
{
    const Expectation *expectation = find_expectation(workspace, name);
    return expectation != NULL ? expectation->formula : NULL;
}

gboolean is_expected(const Workspace *workspace, const Array *array)
{
    return find_expectation(workspace, array->name) != NULL ||
           find_expectation(workspace, array_whole(array)->name) != NULL;
}

gboolean array_is_ignored(const Workspace *workspace, const Array *array)
{
    return g_hash_table_contains(workspace->reference->ignored, array->name) ||
           g_hash_table_contains(workspace->reference->ignored, array_whole(array)->name);
}

gboolean lacks_formula(const Workspace *workspace, const Array *array)
{
    const Reference *reference = workspace->reference;
    if (!reference->is_for_pick || reference->expectations->len == 0 ||
        is_expected(workspace, array))
        return FALSE;
    g_autofree char *fields = g_strconcat(array->name, ".", NULL);
    for (guint i = 0; i < reference->expectations->len; i++)
        if (g_str_has_prefix(((const Expectation *)reference->expectations->pdata[i])->own_name,
                             fields))
            return FALSE;
    return TRUE;
}

/* The name of `values` in the array that holds them, and their offset there in bytes. */
static const char *find_own_name(const Scope *scope, const Array *values, gsize *offset)
{
    const Array *outer = find_outer_array(scope, values, offset);
    if (outer == NULL)
        return g_intern_string(values->name);
    g_autofree char *name = g_strconcat(outer->name, values->field != NULL ? "." : NULL,
                                        values->field != NULL ? values->field->name : NULL, NULL);
    return g_intern_string(name);
}

typedef struct {
    HostLibrary *library;
    const char *function;
    GArray *arguments; /* HostArgument */
} HostCall;

static void host_call_clear(HostCall *call)
{
    g_clear_pointer(&call->arguments, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HostCall, host_call_clear)

void host_result_clear(HostResult *host)
{
    g_clear_pointer(&host->arrays, g_ptr_array_unref);
    if (host->output != NULL)
        g_string_free(host->output, TRUE);
}

static gboolean has_function(const LoadedFile *loaded, const char *name)
{
    return host_library_symbol(loaded->library, name) != NULL;
}

/* An answer must not replace the reference that judges it. So files of host code come first, and no
 * .cu file is searched while an answer is graded. */
const LoadedFile *find_reference_file(Workspace *workspace, const char *function, GError **error)
{
    g_autoptr(GError) broken = NULL;
    const LoadedFile *loaded = find_compiled_file(workspace, TRUE, has_function, function, &broken);
    if (loaded == NULL && broken == NULL && !confinement_is_on())
        loaded = find_compiled_file(workspace, FALSE, has_function, function, &broken);
    if (broken != NULL)
        g_propagate_error(error, g_steal_pointer(&broken));
    return loaded;
}

static gboolean read_argument(const Scope *scope, const Expr *expr, HostArgument *argument,
                              GError **error)
{
    Pointer pointer;
    Scalar value;
    if (is_pointer(scope, expr)) {
        if (!evaluate_pointer(scope, expr, &pointer, error))
            return FALSE;
        if (pointer.array != NULL && pointer.array->record != NULL &&
            type_holds_pointer(pointer.array->record->type))
            return fail_at(error, ERROR_INPUT, expr->place,
                           "%s holds pointers to the device's memory, so a reference can take its "
                           "structs only by value",
                           pointer.array->name);
        *argument =
            (HostArgument){.kind = HOST_POINTER, .array = pointer.array, .offset = pointer.offset};
        return TRUE;
    }
    if (!evaluate(scope, expr, &value, error))
        return FALSE;
    *argument = (HostArgument){.kind = element_is_floating(value.type) ? HOST_FLOATING
                                       : element_is_signed(value.type) ? HOST_SIGNED
                                                                       : HOST_UNSIGNED,
                               .integer = scalar_to_integer(value),
                               .real = scalar_to_double(value),
                               .type = value.type};
    return TRUE;
}

gboolean is_struct_value(const Expr *expr)
{
    return expr->kind == EXPR_LIST ||
           (expr->kind == EXPR_CALL &&
            (g_str_has_prefix(expr->name, "make_") || g_str_equal(expr->name, "dim3") ||
             g_ascii_isupper(*expr->name)));
}

static gboolean read_arguments(const Scope *scope, const Expr *list, GArray *arguments,
                               GError **error)
{
    for (guint i = 0; i < list->parts->len; i++) {
        g_autoptr(Expr) item = expand_struct(scope, expr_part(list, i), error);
        guint first = arguments->len;
        if (item == NULL)
            return FALSE;
        if (!is_struct_value(item)) {
            g_array_set_size(arguments, first + 1);
            if (!read_argument(scope, item, &g_array_index(arguments, HostArgument, first), error))
                return FALSE;
            continue;
        }
        if (item->parts->len == 0)
            return fail_at(error, ERROR_INPUT, item->place,
                           "give the struct's fields, as in {1, 2}");
        if (!read_arguments(scope, item, arguments, error))
            return FALSE;
        g_array_index(arguments, HostArgument, first).opens++;
        g_array_index(arguments, HostArgument, arguments->len - 1).closes++;
    }
    return TRUE;
}

/* The file of a picked launch's own program that defines `function`, or NULL. */
static HostLibrary *find_own_code(const Reference *reference, const char *function)
{
    for (guint i = 0;
         reference->own_code != NULL && !confinement_is_on() && i < reference->own_code->len; i++)
        if (host_library_symbol(reference->own_code->pdata[i], function) != NULL)
            return reference->own_code->pdata[i];
    return NULL;
}

static gboolean prepare_call(Workspace *workspace, const Expr *expr, HostCall *call, GError **error)
{
    GError *broken = NULL;
    const LoadedFile *loaded = find_reference_file(workspace, expr->name, &broken);
    if (broken != NULL) {
        g_propagate_error(error, broken);
        return FALSE;
    }
    HostLibrary *library =
        loaded != NULL ? loaded->library : find_own_code(workspace->reference, expr->name);
    if (library == NULL) {
        g_autoptr(GPtrArray) names = defined_names(workspace, COMPLETE_FUNCTIONS);
        g_autofree char *hint = suggest(expr->name, names);
        const char *sources = lesson_folder(workspace);
        if (sources != NULL && *hint == '\0' && !is_typed_in(expr->place))
            return fail_at(error, ERROR_INPUT, expr->place,
                           "expected the host function `%s` in %s/reference.c", expr->name,
                           sources);
        return fail_at(error, ERROR_INPUT, expr->place, "there is no host function `%s`%s",
                       expr->name, *hint != '\0' ? hint : "; `load` the file that defines it");
    }
    *call = (HostCall){library, expr->name, g_array_new(FALSE, TRUE, sizeof(HostArgument))};
    if (!read_arguments(workspace->scope, expr, call->arguments, error))
        return FALSE;
    if (host_library_check_call(call->library, call->function,
                                (const HostArgument *)call->arguments->data, call->arguments->len,
                                error))
        return TRUE;
    error_locate(error, expr->place);
    return FALSE;
}

static GPtrArray *make_call(const HostCall *call, GString *output, GError **error)
{
    return host_library_call(call->library, call->function,
                             (const HostArgument *)call->arguments->data, call->arguments->len,
                             output, error);
}

Array *find_copy(const GPtrArray *copies, const Array *array)
{
    for (guint i = 0; copies != NULL && i < copies->len; i++)
        if (arrays_correspond(copies->pdata[i], array))
            return copies->pdata[i];
    return NULL;
}

static gboolean seems_unset(const Array *array, const Array *after, gsize index)
{
    return !array_element_defined(array, index) &&
           array_get(array, index).bytes == array_get(after, index).bytes;
}

static void invert_unset(Array *array)
{
    for (gsize byte = 0; byte < array->bytes; byte++)
        if (!(array->defined[byte / 8] >> byte % 8 & 1))
            array->data[byte] ^= 0xff;
}

/* A char or a short that still holds the bit pattern of an unset element may have been assigned
 * exactly that value. To find out, we call the reference again with the pattern inverted. */
static gboolean check_unset_elements(const HostCall *call, Array *array, Array *after,
                                     GError **error)
{
    if (array == NULL || array->defined == NULL || element_size(array->type) >= 4)
        return TRUE;
    gsize index = 0;
    while (index < array->count && !seems_unset(array, after, index))
        index++;
    if (index == array->count)
        return TRUE;
    g_autoptr(GString) output = g_string_new(NULL);
    invert_unset(array);
    g_autoptr(GPtrArray) again = make_call(call, output, error);
    const Array *second = find_copy(again, array);
    g_autoptr(Array) written = second != NULL ? array_copy(after, error) : NULL;
    if (written != NULL) {
        array_poison(after);
        for (index = 0; index < array->count; index++)
            if (!seems_unset(array, second, index) ||
                array_get(second, index).bytes == array_get(written, index).bytes)
                array_set(after, index, array_get(written, index));
    }
    invert_unset(array);
    return again != NULL && (second == NULL || written != NULL);
}

static GPtrArray *call_reference(Workspace *workspace, GString *output, GError **error)
{
    g_auto(HostCall) call = {0};
    if (!prepare_call(workspace, workspace->reference->call, &call, error))
        return NULL;
    g_autoptr(GPtrArray) changed = make_call(&call, output, error);
    for (guint i = 0; changed != NULL && i < changed->len; i++) {
        Array *after = changed->pdata[i];
        if (!check_unset_elements(&call, workspace_array(workspace, after->name), after, error))
            return NULL;
    }
    return g_steal_pointer(&changed);
}

/* The rest of `outer` keeps its values, or those that other formulas have given. */
static gboolean add_expected_part(const Array *outer, gsize offset, const Array *expected,
                                  GPtrArray *arrays, GError **error)
{
    Array *whole = find_copy(arrays, outer);
    if (whole == NULL) {
        whole = array_copy(outer, error);
        if (whole == NULL)
            return FALSE;
        g_ptr_array_add(arrays, whole);
    }
    if (expected->field == NULL)
        copy_array_bytes(whole, offset, expected, 0, expected->bytes);
    gsize size = element_size(expected->type);
    for (gsize i = 0; expected->field != NULL && i < expected->count; i++)
        copy_array_bytes(whole, offset + record_offset(outer->record, expected->field, i), expected,
                         i * size, size);
    array_settle_defined(whole);
    return TRUE;
}

/* The fields of an array share one item of `arrays`. Those with no formula keep their values. */
static gboolean add_expected(Workspace *workspace, const Expectation *expectation,
                             GPtrArray *arrays, GError **error)
{
    g_autoptr(Array) array =
        scope_need_values(workspace->scope, expectation->name, expectation->place, error);
    if (array == NULL)
        return FALSE;
    Array form = *array;
    if (expectation->length > 0)
        form.shape[0] = expectation->length;
    g_autoptr(Array) expected =
        array_from_initialiser(workspace, &form, expectation->formula, expectation->folder, error);
    if (expected == NULL)
        return FALSE;
    expected->address = array->address;
    gsize offset;
    const Array *outer = find_outer_array(workspace->scope, array, &offset);
    if (outer != NULL || expectation->length > 0)
        return add_expected_part(outer != NULL ? outer : array_whole(array), offset, expected,
                                 arrays, error);
    Array *whole = find_copy(arrays, array_whole(array));
    if (array->field == NULL) {
        g_ptr_array_remove(arrays, whole);
        g_ptr_array_add(arrays, g_steal_pointer(&expected));
        return TRUE;
    }
    if (whole == NULL) {
        whole = array_copy(array->whole, error);
        if (whole == NULL)
            return FALSE;
        g_ptr_array_add(arrays, whole);
    }
    array_assign_field(whole, expected);
    return TRUE;
}

gboolean run_reference(Workspace *workspace, HostResult *host, GError **error)
{
    BUSY busy = busy_begin("running the reference");
    const GPtrArray *expectations = workspace->reference->expectations;
    host->output = g_string_new(NULL);
    if (workspace->reference->call != NULL)
        return (host->arrays = call_reference(workspace, host->output, error)) != NULL;
    if (expectations->len > 0)
        host->arrays = g_ptr_array_new_with_free_func((GDestroyNotify)array_unref);
    for (guint i = 0; i < expectations->len; i++) {
        if (!add_expected(workspace, expectations->pdata[i], host->arrays, error))
            return FALSE;
    }
    return TRUE;
}

/* Adds the array, and those that its structs point to. */
static void list_array(const Scope *scope, Array *array, GPtrArray *arrays)
{
    if (array == NULL || g_ptr_array_find(arrays, array, NULL))
        return;
    g_ptr_array_add(arrays, array);
    for (guint i = 0; array->pointers != NULL && i < array->pointers->len; i++) {
        const guint8 *address = array->data + g_array_index(array->pointers, gsize, i);
        list_array(scope, scope_find_address(scope, scalar_from(ELEMENT_ULLONG, address).bytes),
                   arrays);
    }
}

static void list_named_arrays(const Scope *scope, const Expr *expr, GPtrArray *arrays)
{
    if (expr->kind == EXPR_MEMBER) {
        g_autoptr(Expr) flat = flatten_field(expr);
        list_array(scope, scope_find_array(scope, flat->name), arrays);
    }
    Array *array = expr->kind == EXPR_NAME || expr->kind == EXPR_INDEX
                       ? scope_find_array(scope, expr->name)
                       : NULL;
    list_array(scope, array, arrays);
    for (guint i = 0; i < expr->parts->len; i++)
        list_named_arrays(scope, expr_part(expr, i), arrays);
}

void list_reference_arrays(Workspace *workspace, GPtrArray *arrays)
{
    const Reference *reference = workspace->reference;
    if (reference->call != NULL)
        list_named_arrays(workspace->scope, reference->call, arrays);
    for (guint i = 0; i < reference->expectations->len; i++)
        list_named_arrays(workspace->scope,
                          ((const Expectation *)reference->expectations->pdata[i])->formula,
                          arrays);
}

gboolean reference_may_write(Workspace *workspace, const Array *array)
{
    const Reference *reference = workspace->reference;
    if (is_expected(workspace, array))
        return TRUE;
    g_auto(HostCall) call = {0};
    if (reference->call == NULL || !prepare_call(workspace, reference->call, &call, NULL))
        return FALSE;
    const HostArgument *arguments = (const HostArgument *)call.arguments->data;
    const Prototype *prototype =
        host_library_match(call.library, call.function, arguments, call.arguments->len, NULL);
    for (guint i = 0; i < call.arguments->len; i++)
        if (arguments[i].array == array_whole(array) &&
            !g_array_index(prototype->parameters, HostParameter, i).read_only)
            return TRUE;
    return FALSE;
}

static void clear_reference(Workspace *workspace)
{
    g_clear_pointer(&workspace->reference->call, expr_free);
    g_ptr_array_set_size(workspace->reference->expectations, 0);
}

/* An expression has no names such as cpu::sum<float>, so the parser gets a plain one as long. */
static Expr *parse_reference(const Invocation *call, GError **error)
{
    gsize length = strcspn(call->text, "(");
    g_autofree char *name = g_strchomp(g_strndup(call->text, length)), *text = g_strdup(call->text);
    gboolean is_cpp_name =
        g_regex_match_simple("^\\w+(::\\w+)*\\s*(<[\\w\\s,:<>-]*>)?$", name, G_REGEX_RAW, 0) &&
        strpbrk(name, ":<") != NULL;
    if (is_cpp_name)
        memset(text, 'f', length);
    Expr *expr = parse_whole_expression(text, call->place, error);
    if (expr != NULL && expr->kind == EXPR_CALL && is_cpp_name) {
        g_free(expr->name);
        expr->name = g_steal_pointer(&name);
    }
    return expr;
}

gboolean set_reference(Workspace *workspace, const Invocation *call, GError **error)
{
    if (g_str_equal(call->text, "off")) {
        clear_reference(workspace);
        return TRUE;
    }
    g_autoptr(Expr) expr = parse_reference(call, error);
    if (expr == NULL)
        return FALSE;
    if (expr->kind != EXPR_CALL)
        return fail_at(error, ERROR_INPUT, call->place,
                       "the reference is a call, as in `reference add_host(a, b, c, n)`");
    g_auto(HostCall) checked = {0};
    if (!prepare_call(workspace, expr, &checked, error))
        return FALSE;
    clear_reference(workspace);
    workspace->reference->call = g_steal_pointer(&expr);
    return TRUE;
}

/* A program's allocation is often longer than the part that one launch writes. */
static gboolean read_length(const Scope *scope, const Array *array, const Expr *range,
                            gsize *length, GError **error)
{
    gint64 first, last;
    if (!evaluate_integer(scope, expr_part(range, 0), "the first index", G_MININT64, G_MAXINT64,
                          &first, error))
        return FALSE;
    if (first != 0)
        return fail_at(error, ERROR_INPUT, range->place, "the range of `expect` must start at 0");
    if (!evaluate_integer(scope, expr_part(range, 1), "the last index", 0,
                          (gint64)array->shape[0] - 1, &last, error))
        return FALSE;
    *length = (gsize)last + 1;
    return TRUE;
}

/* target ("=" formula), where the target is an array or a field, and may name its subscripts. For a
 * picked launch, it may have one range instead. */
static gboolean read_expectation(const Workspace *workspace, Scanner scanner,
                                 Expectation *expectation, GError **error)
{
    const Scope *scope = workspace->scope;
    if (scanner.token.kind != LEX_NAME)
        return parse_fail(&scanner, "an array, as in expect c = a[i] + b[i]", error);
    Scanner start = scanner;
    g_autoptr(Expr) written = parse_expression(&scanner, error);
    if (written == NULL || !parse_sign(&scanner, "=", error))
        return FALSE;
    g_autoptr(Expr) target = flatten_field(written);
    if (target->kind != EXPR_NAME && target->kind != EXPR_INDEX)
        return parse_fail(&start, "an array, as in expect c = a[i] + b[i]", error);
    expectation->name = g_strdup(target->name);
    expectation->formula = parse_whole_expression(scanner.token.text, scanner.token.place, error);
    g_autoptr(Array) array = expectation->formula != NULL
                                 ? scope_need_values(scope, target->name, target->place, error)
                                 : NULL;
    if (array == NULL)
        return FALSE;
    expectation->own_name = find_own_name(scope, array, &expectation->offset);
    if (workspace->reference->is_for_pick && target->parts->len == 1 &&
        array_declared_axes(array) > 0 && expr_part(target, 0)->kind == EXPR_RANGE)
        return read_length(scope, array, expr_part(target, 0), &expectation->length, error);
    if (target->kind == EXPR_INDEX && target->parts->len != (guint)array_declared_axes(array)) {
        g_autofree char *declaration = array_describe(array);
        return fail_at(error, ERROR_INPUT, target->place,
                       "%s needs a name for each of its subscripts, or for none", declaration);
    }
    return bind_subscripts(target, expectation->formula, &(gboolean){FALSE}, error);
}

gboolean set_expectation(Workspace *workspace, const Invocation *call, GError **error)
{
    if (g_str_equal(call->text, "off")) {
        clear_reference(workspace);
        return TRUE;
    }
    g_autoptr(Expectation) expectation = g_new(Expectation, 1);
    *expectation = (Expectation){.folder = g_strdup(call->folder), .place = call->place};
    if (!read_expectation(workspace, scan_arguments(call), expectation, error))
        return FALSE;
    GPtrArray *expectations = workspace->reference->expectations;
    for (guint i = expectations->len; i-- > 0;) {
        const Expectation *earlier = expectations->pdata[i];
        if (earlier->own_name == expectation->own_name && earlier->offset == expectation->offset)
            g_ptr_array_remove_index(expectations, i);
    }
    g_clear_pointer(&workspace->reference->call, expr_free);
    g_ptr_array_add(expectations, g_steal_pointer(&expectation));
    return TRUE;
}

void drop_newest_reference(Workspace *workspace)
{
    GPtrArray *expectations = workspace->reference->expectations;
    g_clear_pointer(&workspace->reference->call, expr_free);
    if (expectations->len > 0)
        g_ptr_array_remove_index(expectations, expectations->len - 1);
}

gboolean set_ignored(Workspace *workspace, const Invocation *call, GError **error)
{
    Scanner scanner = scan_arguments(call);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (; scanner.token.kind != LEX_END; scanner_accept(&scanner, ",")) {
        Place place = scanner.token.place;
        g_autofree char *name = parse_field_name(&scanner, "an array", error);
        g_autoptr(Array) array =
            name != NULL ? scope_need_values(workspace->scope, name, place, error) : NULL;
        if (array == NULL)
            return FALSE;
        g_hash_table_add(names, (gpointer)find_own_name(workspace->scope, array, &(gsize){0}));
    }
    g_hash_table_unref(workspace->reference->ignored);
    workspace->reference->ignored = g_steal_pointer(&names);
    return TRUE;
}

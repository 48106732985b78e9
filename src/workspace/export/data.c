/* Declares the workspace's variables in exported code. Each gets the formula that made it, if that
 * formula still gives its value; otherwise its values are listed. */
#include <string.h>

#include "base/record.h"
#include "workspace/export/export.h"
#include "workspace/values/origins.h"

enum {
    MOST_PATCHES = 16,
    MOST_LISTED = 1 << 20,
    MOST_TERMS = 1 << 24,
    USUAL_RANGE = 64,
    LINE_WIDTH = 100
};

/* Whether it names a variable: any, or with `among` one of that set. */
static gboolean names_variable(const Export *export, const Expr *expr, GHashTable *among)
{
    if ((expr->kind == EXPR_NAME || expr->kind == EXPR_INDEX) &&
        (among != NULL ? g_hash_table_contains(among, g_intern_string(expr->name))
                       : scope_find(&export->scope, expr->name) != NULL))
        return TRUE;
    for (guint i = 0; i < expr->parts->len; i++)
        if (names_variable(export, expr_part(expr, i), among))
            return TRUE;
    return FALSE;
}

/* NULL for a formula that refers to the variable that is being declared, as `a = a * 2` does. */
static const Expr *usable(const Export *export, const Expr *expr)
{
    return expr != NULL && !names_variable(export, expr, export->declaring) ? expr : NULL;
}

static const char *declare_dim3(Export *export, const Variable *variable, const Expr *formula)
{
    Dim3 size = variable->size, again;
    gboolean holds = formula != NULL && evaluate_dim3(&export->scope, formula, &again, NULL) &&
                     memcmp(&size, &again, sizeof size) == 0;
    const char *value = holds ? export_dim3(export, &(Context){"", ELEMENT_INT}, formula)
                              : export_text(export, "dim3(%u, %u, %u)", size.x, size.y, size.z);
    const char *name = export_local(export, "", variable->name);
    export_line(export->data, "const dim3 %s = %s;", name, value);
    return name;
}

/* In a library, a number that depends on no other number becomes a parameter. */
static const char *declare_number(Export *export, const Variable *variable, const Expr *formula)
{
    Scalar number = variable->number, again;
    gboolean holds =
        formula != NULL &&
        evaluate_for(&export->scope, formula, variable->name, number.type, &again, NULL) &&
        memcmp(&number.bytes, &again.bytes, element_size(number.type)) == 0;
    const char *name = export_local(export, "", variable->name);
    if (export->is_library && !(holds && names_variable(export, formula, NULL))) {
        g_ptr_array_add(export->parameters, (gpointer)variable);
        return name;
    }
    const char *value = holds
                            ? export_value(export, &(Context){variable->name, number.type}, formula)
                            : export_literal(export, number);
    export_line(export->data, "const %s %s = %s;", export_type(export, number.type), name, value);
    return name;
}

const char *export_number(Export *export, const Variable *variable)
{
    const Scope *constants = export->scope.outer;
    const Variable *constant = constants != NULL ? scope_find(constants, variable->name) : NULL;
    if (constant != NULL && variable->kind == VARIABLE_NUMBER &&
        constant->number.type == variable->number.type &&
        scalar_to_double(constant->number) == scalar_to_double(variable->number))
        return variable->name;
    const char *name = g_hash_table_lookup(export->numbers, variable->name);
    if (name != NULL)
        return name;
    g_hash_table_add(export->declaring, (gpointer)variable->name);
    const Expr *formula =
        usable(export, origin_value(origin_of(export->workspace, variable->name)));
    name = (variable->kind == VARIABLE_DIM3 ? declare_dim3 : declare_number)(export, variable,
                                                                             formula);
    g_hash_table_remove(export->declaring, variable->name);
    g_hash_table_insert(export->numbers, (gpointer)variable->name, (gpointer)name);
    return name;
}

static const char *spell_side(Export *export, const Array *array, const Expr *origin, int axis)
{
    const Expr *sides = origin != NULL ? expr_part(origin, 0) : NULL;
    const Expr *side =
        sides != NULL && (int)sides->parts->len == array_axes(array) && axis < array_axes(array)
            ? usable(export, expr_part(sides, (guint)axis))
            : NULL;
    gint64 length = (gint64)array->shape[axis], again;
    if (side == NULL || !evaluate_integer(&export->scope, side, "", length, length, &again, NULL))
        return export_text(export, "%zu", array->shape[axis]);
    return export_integer(export, &(Context){"", ELEMENT_INT}, side,
                          array->rank > 1 || export->is_library ? BINDS_TIGHTLY : BINDS_LOOSELY);
}

const char *export_count(Export *export, const Buffer *buffer)
{
    const char *count = buffer->sides[0];
    for (int axis = 1; axis < buffer->array->rank; axis++)
        count = export_text(export, "%s * %s", count, buffer->sides[axis]);
    return count;
}

/* The indices at which they differ, up to one more than MOST_PATCHES. */
static GArray *find_patches(const Array *values, const Array *base)
{
    GArray *indices = g_array_new(FALSE, FALSE, sizeof(gsize));
    gsize size = element_size(values->type);
    for (gsize i = 0; i < values->count && indices->len <= MOST_PATCHES; i++)
        if (memcmp(values->data + i * size, base->data + i * size, size) != 0)
            g_array_append_val(indices, i);
    return indices;
}

static void write_list(Export *export, GString *section, const char *name, const Array *values)
{
    if (values->count > MOST_LISTED) {
        fail(export->error == NULL ? &export->error : NULL, ERROR_INPUT,
             "no formula gives the %zu elements of %s as they are now, and at most %d can be "
             "listed; declare it again with a formula, or make it smaller",
             values->count, values->name, MOST_LISTED);
        return;
    }
    g_string_append_printf(section, "    std::vector<%s> %s = {", export_type(export, values->type),
                           name);
    gsize line_start =
        (gsize)(strrchr(section->str, '\n') != NULL ? strrchr(section->str, '\n') - section->str
                                                    : 0);
    for (gsize i = 0; i < values->count; i++) {
        const char *number = export_literal(export, array_get(values, i));
        /* A plain char is unsigned on some machines. */
        const char *cast = values->type == ELEMENT_CHAR && *number == '-' ? "(char)" : "";
        gboolean full = section->len - line_start + strlen(number) + 4 > LINE_WIDTH;
        g_string_append(section, i > 0 ? "," : "");
        line_start = full ? section->len : line_start;
        g_string_append_printf(section, "%s%s%s",
                               full    ? "\n        "
                               : i > 0 ? " "
                                       : "",
                               cast, number);
    }
    g_string_append(section, "};\n");
}

static void write_loop(Export *export, GString *section, const char *name, const Buffer *buffer,
                       const Context *context, const char *value)
{
    static const char *const subscripts[] = {"col", "row", "plane"};
    g_autoptr(GString) inner = g_string_new(NULL);
    const char *quotient = "i";
    for (int k = 0, rank = buffer->array->rank; k < MIN(rank, (int)G_N_ELEMENTS(subscripts)); k++) {
        const char *side = buffer->sides[rank - 1 - k];
        if (context->used_subscript[k])
            export_line(inner, "    int %s = %s%s%s;", subscripts[k], quotient,
                        k + 1 < rank ? " % " : "", k + 1 < rank ? side : "");
        quotient = export_text(export, "%s / %s", quotient, side);
    }
    export_line(section, "for (int i = 0; i < (int)%s.size(); i++)%s", name,
                inner->len > 0 ? " {" : "");
    g_string_append(section, inner->str);
    export_line(section, "    %s[i] = %s;", name, value);
    if (inner->len > 0)
        export_line(section, "}");
}

static gboolean is_formula(const Expr *expr)
{
    return expr != NULL && expr->kind != EXPR_LIST && expr->kind != EXPR_STRING &&
           !expr_calls(expr, "file");
}

/* About how many terms the sums of `expr` have, when no sum is shared between elements. */
static double count_terms(const Export *export, const Expr *expr)
{
    double terms = 0;
    for (guint i = 0; i < expr->parts->len; i++)
        terms += count_terms(export, expr_part(expr, i));
    if (expr->kind != EXPR_REDUCTION)
        return terms;
    Scalar first, last;
    gboolean is_known = evaluate(&export->scope, expr_part(expr, 0), &first, NULL) &&
                        evaluate(&export->scope, expr_part(expr, 1), &last, NULL);
    return MAX(terms, 1) *
           (is_known ? scalar_to_double(last) - scalar_to_double(first) + 1 : USUAL_RANGE);
}

/* The exported code computes every element's sums again, so a costly formula is replaced by its
 * values if they can be listed. */
static gboolean can_spell(const Export *export, const Array *values, const Expr *formula)
{
    return is_formula(formula) && values->record == NULL && !export_uses_structs(export, formula) &&
           (values->count > MOST_LISTED ||
            count_terms(export, formula) * (double)values->count <= MOST_TERMS);
}

gboolean export_vector(Export *export, GString *section, const char *name, const Buffer *buffer,
                       const Array *values, const Expr *formula)
{
    /* What the formula makes; with none, zeros or unset elements. */
    g_autoptr(Array) base =
        array_new(values->name, values->type, values->rank, values->shape, NULL);
    gboolean has_formula = can_spell(export, values, formula) &&
                           evaluate_elements(export->workspace->scope, formula, base, NULL);
    gboolean is_unset = !has_formula && values->defined != NULL;
    if (is_unset)
        array_poison(base);
    else if (!has_formula && is_formula(formula))
        memset(base->data, 0, base->bytes);
    g_autoptr(GArray) patches = find_patches(values, base);
    if (patches->len > MOST_PATCHES || patches->len * 2 > values->count ||
        (!has_formula && !is_unset && values->count <= 2 * MOST_PATCHES)) {
        write_list(export, section, name, values);
        return FALSE;
    }
    Context context = {values->name, values->type, values};
    const char *value = has_formula ? export_value(export, &context, formula) : NULL;
    gboolean is_uniform = has_formula && formula->kind == EXPR_NUMBER;
    export_line(section, "std::vector<%s> %s(%s%s%s);", export_type(export, values->type), name,
                export_count(export, buffer), is_uniform ? ", " : "", is_uniform ? value : "");
    if (has_formula && !is_uniform)
        write_loop(export, section, name, buffer, &context, value);
    if (is_unset)
        export_line(section, "memset((void *)%s.data(), 0xff, %s(%s)); // unset", name,
                    export_helper(export, HELPER_BYTES), name);
    for (guint k = 0; k < patches->len; k++) {
        gsize index = g_array_index(patches, gsize, k);
        export_line(section, "%s[%zu] = %s;", name, index,
                    export_literal(export, array_get(values, index)));
    }
    return has_formula;
}

Buffer *export_find_buffer(const Export *export, const Array *array)
{
    for (guint i = 0; i < export->buffers->len; i++)
        if (((const Buffer *)export->buffers->pdata[i])->array == array)
            return export->buffers->pdata[i];
    return NULL;
}

Buffer *export_buffer(Export *export, const Array *array, const Expr *origin, Buffer *buffer)
{
    *buffer = (Buffer){.array = array};
    for (int axis = 0; axis < array->rank; axis++)
        buffer->sides[axis] = spell_side(export, array, origin, axis);
    if (export->is_library && workspace_array(export->workspace, array->name) == array) {
        buffer->host = buffer->pointer = export_local(export, "", array->name);
        if (export->is_operator)
            buffer->pointer = export_text(export, "%s.cpu().data_ptr()", buffer->host);
        buffer->bytes = export_text(export, "sizeof(%s) * %s", export_type(export, array->type),
                                    export_count(export, buffer));
        return buffer;
    }
    buffer->host = export_local(export, "h_", array->name);
    buffer->pointer = export_text(export, "%s.data()", buffer->host);
    buffer->bytes =
        export_text(export, "%s(%s)", export_helper(export, HELPER_BYTES), buffer->host);
    export_vector(export, export->data, buffer->host, buffer, array,
                  usable(export, origin_value(origin)));
    return buffer;
}

Buffer *export_array(Export *export, const Array *array)
{
    Buffer *buffer = export_find_buffer(export, array);
    if (buffer != NULL)
        return buffer;
    gpointer name = (gpointer)g_intern_string(array->name);
    g_hash_table_add(export->declaring, name);
    buffer = export_buffer(export, array, origin_of(export->workspace, name), g_new(Buffer, 1));
    g_hash_table_remove(export->declaring, name);
    g_ptr_array_add(export->buffers, buffer);
    return buffer;
}

const char *export_on_device(Export *export, Buffer *buffer)
{
    if (buffer->device != NULL)
        return buffer->device;
    const char *name = buffer->device = export_local(export, "d_", buffer->array->name);
    if (export->is_operator) {
        const char *type = export_type(export, buffer->array->type);
        export_line(export->upload, "%s *%s = (%s *)%s.data_ptr();", type, name, type,
                    buffer->host);
        return name;
    }
    export_line(export->upload, "%s *%s;", export_type(export, buffer->array->type), name);
    export_checked(export, export->upload, "cudaMalloc(&%s, %s)", name, buffer->bytes);
    if (export->is_library)
        export_line(export->upload, "%s %s{%s};", export_helper(export, HELPER_FREE_AT_RETURN),
                    export_local(export, "owner_of_", buffer->array->name), name);
    export_checked(export, export->upload, "cudaMemcpy(%s, %s, %s, cudaMemcpyHostToDevice)", name,
                   buffer->pointer, buffer->bytes);
    return name;
}

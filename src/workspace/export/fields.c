/* Arrays of structs in exported code. They are held as words, so no struct needs to be public. */
#include "base/record.h"
#include "workspace/export/export.h"

const char *export_field(Export *export, const char *vector, const Array *array)
{
    const RecordType *record = array->whole->record;
    g_autoptr(GString) offsets = g_string_new(NULL);
    for (gsize k = 0; k < array->field->count; k++)
        g_string_append_printf(offsets, "%s%zu", k > 0 ? ", " : "",
                               record_offset(record, array->field, k));
    return export_text(export, "%s<%s>(%s, %zu, {%s})", export_helper(export, HELPER_FIELD),
                       export_type(export, array->type), vector, record->type->size, offsets->str);
}

gboolean export_uses_structs(const Export *export, const Expr *expr)
{
    const Array *array = expr->kind == EXPR_NAME || expr->kind == EXPR_INDEX
                             ? scope_find_array(&export->scope, expr->name)
                             : NULL;
    gboolean uses = array != NULL && array->record != NULL;
    for (guint i = 0; !uses && !expr_calls(expr, "size") && i < expr->parts->len; i++)
        uses = export_uses_structs(export, expr_part(expr, i));
    return uses;
}

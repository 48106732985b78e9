/* The part of an array that a picture is asked to show. */
#include "lang/fields.h"
#include "workspace/code/symbols.h"
#include "workspace/data/show.h"
#include "workspace/pictures/pictures.h"

void selection_clear(ArraySelection *selection)
{
    g_clear_pointer(&selection->expr, expr_free);
    g_clear_pointer(&selection->array, array_unref);
}

gboolean parse_selection(Scanner *scanner, ArraySelection *selection, GError **error)
{
    Scanner start = *scanner;
    g_autoptr(Expr) expr = parse_expression(scanner, error);
    selection->expr = expr != NULL ? flatten_field(expr) : NULL;
    return selection->expr != NULL &&
           (selection->expr->kind == EXPR_NAME || selection->expr->kind == EXPR_INDEX ||
            parse_fail(&start, "an array, or a range such as a[0..99]", error));
}

gboolean parse_integer(const Workspace *workspace, Scanner *scanner, const char *what, gint64 least,
                       gint64 most, gint64 *value, GError **error)
{
    if (scanner->token.kind == LEX_END)
        return parse_fail(scanner, what, error);
    g_autoptr(Expr) expr = parse_expression(scanner, error);
    return expr != NULL &&
           evaluate_integer(workspace->scope, expr, what, least, most, value, error);
}

/* The first `axes` subscripts choose a plane. Any that are left out count as 0. */
static gboolean choose_plane(const Scope *scope, Patch *patch, const Expr *expr, guint axes,
                             GError **error)
{
    const Array *array = patch->array;
    gsize plane = 0;
    gboolean is_single = TRUE;
    for (guint axis = 0; axis < axes; axis++) {
        gsize first = 0, count = 1;
        if (expr != NULL && axis < expr->parts->len &&
            !read_range(scope, expr_part(expr, axis), array->shape[axis], &first, &count, error))
            return FALSE;
        plane = plane * array->shape[axis] + first;
        is_single &= count == 1;
    }
    patch->origin = plane * patch->height * patch->width;
    g_autofree char *subscripts = array_describe_subscripts(array, (int)axes, plane);
    return is_single || fail(error, ERROR_INPUT, "a picture shows one plane, such as %s%s",
                             array->name, subscripts);
}

gboolean zoom_patch(const Scope *scope, Patch *patch, const Expr *expr, GError **error)
{
    struct {
        gsize length, *first, *count;
    } sides[] = {{patch->height, &patch->top, &patch->rows},
                 {patch->width, &patch->left, &patch->columns}};
    guint outer = patch->channels == 1 ? (guint)MAX(patch->array->rank - 2, 0) : 0;
    guint most = outer + (patch->is_line ? 1 : 2), given = expr != NULL ? expr->parts->len : 0;
    if (given > most)
        return fail_at(error, ERROR_INPUT, expr->place, "a picture of %s takes at most %u range%s",
                       expr->name, most, most > 1 ? "s" : "");
    for (guint i = outer, side = patch->is_line; i < given; i++, side++)
        if (!read_range(scope, expr_part(expr, i), sides[side].length, sides[side].first,
                        sides[side].count, error))
            return FALSE;
    return choose_plane(scope, patch, expr, outer, error);
}

static Array *first_output(const Workspace *workspace, GError **error)
{
    const LaunchEvent *last = workspace_last_launch(workspace);
    if (last != NULL && last->outputs->len > 0)
        return array_ref(((const Output *)last->outputs->pdata[0])->device);
    fail(error, ERROR_INPUT, "name an array: %s",
         last != NULL ? "the last launch changed none" : "there has been no launch yet");
    return NULL;
}

gboolean resolve_selection(Workspace *workspace, ArraySelection *selection, GError **error)
{
    const Expr *expr = selection->expr;
    Array *array = expr != NULL ? find_values(workspace, expr->name, expr->place, error)
                                : first_output(workspace, error);
    if (array == NULL)
        return FALSE;
    Patch *patch = &selection->patch;
    gsize width = (gsize)selection->width;
    selection->array = array;
    if (array->record != NULL &&
        !(array->record->is_uniform && (array->rank == 2 || array_channels(array) > 1)))
        return fail(error, ERROR_INPUT, "%s holds structs; name a field, as in %s.%s", array->name,
                    array->name, array->record->fields[0].name);
    *patch = patch_of(array);
    if (width > 0 && !patch->is_line)
        return fail(error, ERROR_INPUT, "%s has rows already; `width` is for a flat array",
                    array->name);
    if (width > 0 && array->count % width != 0)
        return fail(error, ERROR_INPUT, "the %zu elements of %s do not make whole rows of %zu",
                    array->count, array->name, width);
    if (width > 0) {
        patch->is_line = FALSE;
        patch->columns = patch->width = width;
        patch->rows = patch->height = array->count / width;
    }
    return zoom_patch(workspace->scope, patch, expr, error);
}

const Output *compared_output(const Workspace *workspace, const Array *array)
{
    const LaunchEvent *last = workspace_last_launch(workspace);
    for (guint i = 0; last != NULL && i < last->outputs->len; i++) {
        const Output *output = last->outputs->pdata[i];
        if (arrays_correspond(output->device, array) && output->host != NULL)
            return output;
    }
    return NULL;
}

#include "workspace/values/from-file.h"

#include <string.h>

#include "base/quota.h"
#include "base/record.h"
#include "formats/datafile.h"

/* Whether `coarse` is `fine` with some neighbouring axes joined, such as [6][4] for [2][3][4]. */
static gboolean joins_axes(const Array *coarse, const Array *fine)
{
    if (coarse->rank == fine->rank)
        return memcmp(coarse->shape, fine->shape, (gsize)fine->rank * sizeof *fine->shape) == 0;
    gsize joined = 1, product = 1;
    for (int axis = 0, next = 0; axis < coarse->rank; axis++) {
        joined *= coarse->shape[axis];
        while (product < joined && next < fine->rank)
            product *= fine->shape[next++];
        if (product != joined)
            return FALSE;
    }
    return TRUE;
}

/* Gives `form` the sizes that it lacks. Returns whether it then has the elements of `loaded`. */
static gboolean complete_shape(Array *form, const Array *loaded)
{
    gsize count = 1, *missing = NULL;
    for (int axis = 0; axis < form->rank; axis++) {
        if (form->shape[axis] == 0 && form->rank == loaded->rank)
            form->shape[axis] = loaded->shape[axis];
        if (form->shape[axis] == 0 && missing == NULL)
            missing = &form->shape[axis];
        else if (!g_size_checked_mul(&count, count, form->shape[axis]) || count == 0)
            return FALSE;
    }
    if (missing != NULL)
        *missing = loaded->count / count;
    return count * (missing != NULL ? *missing : 1) == loaded->count &&
           (joins_axes(form, loaded) || joins_axes(loaded, form));
}

static gboolean give_shape(Array *array, const Array *form, const char *path, Place place,
                           GError **error)
{
    /* Lines of text may be only a long list that was wrapped, so they give no shape unasked. */
    if (form->rank == 0 || (form->rank == 1 && form->shape[0] == 0 && is_numpy_name(path)))
        return TRUE;
    Array shaped = *form;
    if (!complete_shape(&shaped, array)) {
        g_autofree char *wanted = array_describe(form), *found = array_describe(array);
        return fail_at(error, ERROR_INPUT, place,
                       "%s holds %zu numbers, as for %s, which do not fit %s", path, array->count,
                       found, wanted);
    }
    array->rank = shaped.rank;
    memcpy(array->shape, shaped.shape, sizeof array->shape);
    return TRUE;
}

static gboolean check_call(const Array *form, const Expr *call, GError **error)
{
    guint count = call->parts->len;
    if (count < 1 || count > 2 || expr_part(call, 0)->kind != EXPR_STRING ||
        expr_part(call, count - 1)->kind != EXPR_STRING)
        return fail_at(
            error, ERROR_INPUT, call->place,
            "file takes a path in quotes, as in file(\"data.npy\") or file(\"data.npz\", \"x\")");
    return form->record == NULL || form->record->is_uniform ||
           fail_at(error, ERROR_INPUT, call->place,
                   "the fields of %s have different types, so load one at a time, as in %s.%s = "
                   "file(...)",
                   array_type_name(form), form->name, form->record->fields[0].name);
}

Array *array_from_file(Workspace *workspace, const Array *form, const Expr *call,
                       const char *folder, GError **error)
{
    if (!check_call(form, call, error))
        return NULL;
    g_autofree char *path = resolve_path(folder, expr_part(call, 0)->name);
    DataRequest request = {path, call->parts->len > 1 ? expr_part(call, 1)->name : NULL, form,
                           quota_array_bytes()};
    g_autoptr(Array) array = datafile_load(&request, error);
    if (array == NULL || !give_shape(array, form, path, call->place, error))
        return NULL;
    array_take_structure(array, form);
    if (request.took_bits)
        sink_note(workspace->sink,
                  "%s has integers of the same size as %s, so they are taken as its bits.",
                  expr_part(call, 0)->name, element_name(array->type));
    return g_steal_pointer(&array);
}

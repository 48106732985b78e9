#include "workspace/values/tensor-map-argument.h"

#include "base/words.h"

#define USAGE "tensor_map(ARRAY, {BOX}) or tensor_map(ARRAY, {BOX}, SWIZZLE)"

gboolean is_tensor_map_type(const CType *type)
{
    return type->kind == CTYPE_STRUCT && type->size == TENSOR_MAP_BYTES && type->n_fields == 1 &&
           g_str_equal(type->fields[0].name, "opaque");
}

/* A copy only moves the bits of the types that a tensor map lacks. */
static TensorType find_type(ElementType element)
{
    switch (element) {
    case ELEMENT_HALF:
        return TENSOR_F16;
    case ELEMENT_BF16:
        return TENSOR_BF16;
    case ELEMENT_FLOAT:
        return TENSOR_F32;
    case ELEMENT_DOUBLE:
        return TENSOR_F64;
    default:
        break;
    }
    gsize size = element_size(element);
    if (size < 4)
        return size == 1 ? TENSOR_U8 : TENSOR_U16;
    return (size == 4 ? TENSOR_U32 : TENSOR_U64) + element_is_signed(element);
}

/* The box is written in the order of the array's axes, and a tensor map has them the other way
 * round. */
static gboolean describe_axes(const Scope *scope, const Array *array, const Expr *box,
                              TensorMap *map, GError **error)
{
    guint n_sides = box->kind == EXPR_LIST ? box->parts->len : 1;
    if (array->rank == 0 || array->rank > TENSOR_MAX_RANK)
        return fail_at(error, ERROR_INPUT, box->place,
                       "a tensor map has from 1 to %d axes, and %s has %d", TENSOR_MAX_RANK,
                       array->name, array->rank);
    if (n_sides != (guint)array->rank)
        return fail_at(error, ERROR_INPUT, box->place,
                       "the box needs %d size%s in braces, one for each axis of %s", array->rank,
                       plural(array->rank), array->name);
    guint64 stride = element_size(array->type);
    for (guint axis = 0; axis < n_sides; axis++) {
        guint own = n_sides - 1 - axis;
        gint64 side;
        if (!evaluate_integer(scope, box->kind == EXPR_LIST ? expr_part(box, own) : box,
                              "a side of the box", 1, 256, &side, error))
            return FALSE;
        map->sizes[axis] = array->shape[own];
        map->box[axis] = (guint32)side;
        map->steps[axis] = 1;
        if (axis > 0)
            map->strides[axis - 1] = stride;
        stride *= array->shape[own];
    }
    return TRUE;
}

static gboolean read_swizzle(const Scope *scope, const Expr *expr, TensorMap *map, GError **error)
{
    gint64 bytes;
    if (!evaluate_integer(scope, expr, "the swizzle", G_MININT64, G_MAXINT64, &bytes, error))
        return FALSE;
    map->swizzle = bytes == 32 ? 1 : bytes == 64 ? 2 : bytes == 128 ? 3 : 0;
    return map->swizzle != 0 || bytes == 0 ||
           fail_at(error, ERROR_INPUT, expr->place,
                   "the swizzle is 32, 64 or 128 bytes, or 0 for none");
}

gboolean store_tensor_map(const ValueStore *store, const CField *field, const Expr *expr,
                          GError **error)
{
    if ((store->passed == NULL && store->given == NULL) || store->bytes->symbol != NULL)
        return fail_at(error, ERROR_INPUT, expr->place,
                       "at the prompt, a tensor map can only be an argument of a kernel");
    if (expr->kind != EXPR_CALL || !g_str_equal(expr->name, "tensor_map") || expr->parts->len < 2 ||
        expr->parts->len > 3)
        return fail_at(error, ERROR_INPUT, expr->place, "a CUtensorMap needs " USAGE);
    const Expr *name = expr_part(expr, 0);
    Array *array = name->kind == EXPR_NAME ? scope_find_array(store->scope, name->name) : NULL;
    if (array == NULL)
        return fail_at(error, ERROR_INPUT, name->place,
                       "tensor_map needs the name of an array first");
    TensorMap map = {array->address, find_type(array->type), (guint32)array->rank};
    if (!describe_axes(store->scope, array, expr_part(expr, 1), &map, error) ||
        (expr->parts->len > 2 && !read_swizzle(store->scope, expr_part(expr, 2), &map, error)))
        return FALSE;
    g_autoptr(GError) refusal = NULL;
    if (!tensor_map_check(&map, &refusal))
        return fail_at(error, ERROR_INPUT, expr->place, "%s", refusal->message);
    tensor_map_pack(&map, store->bytes->data + field->offset);
    array_store_pointer(store->bytes, field->offset, array->address);
    if (store->passed != NULL && !g_ptr_array_find(store->passed, array, NULL))
        g_ptr_array_add(store->passed, array);
    return TRUE;
}

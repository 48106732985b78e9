#include "lang/node.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "lang/reduction.h"

Node *node_new(NodeKind kind, ElementType type, Place place, GPtrArray *nodes)
{
    Node *node = g_new0(Node, 1);
    node->kind = kind;
    node->type = type;
    node->place = place;
    node->varies = kind == NODE_POSITION || kind == NODE_RANDOM || kind == NODE_NORMAL ||
                   kind == NODE_SUPPLIED;
    g_ptr_array_add(nodes, node);
    return node;
}

void node_free(Node *node)
{
    g_clear_pointer(&node->array, array_unref);
    g_clear_pointer(&node->reduction, reduction_free);
    g_free(node);
}

void want_first(gint32 *wanted, gsize count)
{
    for (gint32 k = 0, end = (gint32)MIN(count, CHUNK); k < CHUNK; k++)
        wanted[k] = k < end;
}

void node_set(Node *node, Scalar value)
{
    gsize size = element_size(value.type);
    guint64 pattern = value.bytes;
    for (; size < sizeof pattern; size *= 2)
        pattern |= pattern << 8 * size;
    for (int k = 0; k < CHUNK; k++)
        node->values.bits[k] = pattern;
    node->ready = TRUE;
}

static void run_position(Node *node, gsize first)
{
    guint32 *restrict out = node->values.words;
    if (node->stride == 1 && node->length == 0) {
        for (guint32 k = 0; k < CHUNK; k++)
            out[k] = (guint32)first + k;
        return;
    }
    gsize step = first % node->stride, position = first / node->stride % node->length;
    /* In a wide matrix, most chunks lie within one row. */
    if (node->stride == 1 ? position + CHUNK <= node->length : step + CHUNK <= node->stride) {
        guint32 rising = node->stride == 1 ? G_MAXUINT32 : 0;
        for (guint32 k = 0; k < CHUNK; k++)
            out[k] = (guint32)position + (k & rising);
        return;
    }
    for (int k = 0; k < CHUNK; k++) {
        out[k] = (guint32)position;
        if (++step == node->stride) {
            step = 0;
            position = position + 1 == node->length ? 0 : position + 1;
        }
    }
}

static gboolean has_zero(const Node *node, const gint32 *wanted)
{
    gint32 any = 0;
    if (element_size(node->type) == 4)
        for (int k = 0; k < CHUNK; k++)
            any |= wanted[k] & (node->values.ints[k] == 0);
    else
        for (int k = 0; k < CHUNK; k++)
            any |= wanted[k] & (node->values.longs[k] == 0);
    return any;
}

static gboolean run_operator(Node *node, const gint32 *wanted, GError **error)
{
    const Node *left = node->inputs[0], *right = node->inputs[node->n_inputs - 1];
    gboolean divides = node->op == OPERATOR_DIVIDE || node->op == OPERATOR_REMAINDER;
    if (divides && !element_is_floating(node->type) && has_zero(right, wanted))
        return fail_at(error, ERROR_INPUT, node->place, "division by zero");
    loop_for(node->op, left->type)(&node->values, &left->values, &right->values);
    return TRUE;
}

static void run_function(Node *node)
{
    const MathsFunction *function = node->function;
    const double *a = node->inputs[0]->values.reals,
                 *b = node->inputs[node->n_inputs - 1]->values.reals;
    for (int k = 0; k < CHUNK; k++)
        node->values.reals[k] =
            function->of_one != NULL ? function->of_one(a[k]) : function->of_two(a[k], b[k]);
}

/* Runs one arm for the elements whose test came out as `taken`, if there are any. */
static gboolean run_arm(Node *node, gint32 taken, gsize first, const gint32 *wanted, GError **error)
{
    gint32 mask[CHUNK], any = 0;
    for (int k = 0; k < CHUNK; k++) {
        mask[k] = wanted[k] & (node->inputs[0]->values.ints[k] == taken);
        any |= mask[k];
    }
    return !any || node_run(node->inputs[taken ? 1 : 2], first, mask, error);
}

static gboolean run_choice(Node *node, gsize first, const gint32 *wanted, GError **error)
{
    if (!run_arm(node, 1, first, wanted, error) || !run_arm(node, 0, first, wanted, error))
        return FALSE;
    const gint32 *test = node->inputs[0]->values.ints;
    const Chunk *yes = &node->inputs[1]->values, *no = &node->inputs[2]->values;
    Chunk chosen;
    if (element_size(node->type) == 4)
        for (int k = 0; k < CHUNK; k++)
            chosen.ints[k] = (yes->ints[k] & -test[k]) | (no->ints[k] & (test[k] - 1));
    else
        for (int k = 0; k < CHUNK; k++)
            chosen.longs[k] =
                (yes->longs[k] & -(gint64)test[k]) | (no->longs[k] & ((gint64)test[k] - 1));
    memcpy(&node->values, &chosen, CHUNK * element_size(node->type));
    return TRUE;
}

/* A single subscript is a flat index, whatever the array's rank. */
static gboolean find_element(const Node *node, gsize first, int k, gsize *index, GError **error)
{
    const Array *array = node->array;
    *index = 0;
    for (int axis = 0; axis < MAX(node->n_inputs, 1); axis++) {
        gsize length = node->n_inputs > 1 ? array->shape[axis] : array->count;
        gint64 subscript =
            node->n_inputs > 0 ? node->inputs[axis]->values.longs[k] : (gint64)first + k;
        if ((guint64)subscript >= length) {
            g_autofree char *declaration = array_describe(array);
            return fail_at(error, ERROR_INPUT, node->place,
                           "index %" G_GINT64_FORMAT " is outside %s", subscript, declaration);
        }
        *index = *index * length + (gsize)subscript;
    }
    if (array->defined == NULL || array_element_defined(array, *index))
        return TRUE;
    g_autofree char *element = array_describe_element(array, *index);
    return fail_at(error, ERROR_INPUT, node->place, "%s has no value yet", element);
}

/* The flat index of each element, or G_MAXUINT64 where find_element must look. */
static void find_indices(const Node *node, guint64 *restrict indices)
{
    guint64 outside[CHUNK] = {0};
    for (int axis = 0; axis < node->n_inputs; axis++) {
        const guint64 *subscripts = node->inputs[axis]->values.bits;
        gsize length = node->n_inputs > 1 ? node->array->shape[axis] : node->array->count;
        for (int k = 0; k < CHUNK; k++) {
            indices[k] = (axis > 0 ? indices[k] * length : 0) + subscripts[k];
            outside[k] |= subscripts[k] >= length;
        }
    }
    for (int k = 0; k < CHUNK; k++)
        indices[k] = node->n_inputs == 0 || outside[k] ? G_MAXUINT64 : indices[k];
}

static gboolean run_element(Node *node, gsize first, const gint32 *wanted, GError **error)
{
    const Array *array = node->array;
    gsize size = element_size(array->type), index;
    if (node->n_inputs == 0 && array->defined == NULL && first + CHUNK <= array->count) {
        memcpy(&node->values, array->data + first * size, CHUNK * size);
        return TRUE;
    }
    guint64 indices[CHUNK];
    find_indices(node, indices);
    for (int k = 0; k < CHUNK; k++) {
        if (!wanted[k])
            continue;
        index = indices[k];
        if ((index >= array->count || array->defined != NULL) &&
            !find_element(node, first, k, &index, error))
            return FALSE;
        if (size == 4)
            node->values.words[k] = ((const guint32 *)array->data)[index];
        else
            memcpy(node->values.bytes + (gsize)k * size, array->data + index * size, size);
    }
    return TRUE;
}

static void random_integers(Node *node)
{
    const guint64 *low = node->inputs[0]->values.bits, *high = node->inputs[1]->values.bits;
    for (int k = 0; k < CHUNK; k++)
        node->values.bits[k] =
            low[k] + (guint64)((__uint128_t)node->values.bits[k] * (high[k] - low[k]) >> 64);
}

static void random_reals(Node *node)
{
    const double *low = node->inputs[0]->values.reals, *high = node->inputs[1]->values.reals;
    Chunk drawn, narrow;
    for (int k = 0; k < CHUNK; k++)
        drawn.reals[k] =
            low[k] + (double)(gint64)(node->values.bits[k] >> 11) * 0x1p-53 * (high[k] - low[k]);
    /* Rounding to the element's type must not reach the upper end. */
    convert_elements(node->grain, &narrow, ELEMENT_DOUBLE, &drawn, CHUNK);
    convert_elements(ELEMENT_DOUBLE, &drawn, node->grain, &narrow, CHUNK);
    for (int k = 0; k < CHUNK; k++)
        node->values.reals[k] = drawn.reals[k] < high[k] ? drawn.reals[k] : low[k];
}

static gboolean run_random(Node *node, gsize first, const gint32 *wanted, GError **error)
{
    const Node *low = node->inputs[0], *high = node->inputs[1];
    /* Ends that are the same for every element need checking only once. */
    if (low->varies || high->varies || node->length++ == 0) {
        gint32 ordered[CHUNK];
        loop_for(OPERATOR_LESS, node->type)(ordered, &low->values, &high->values);
        for (int k = 0; k < CHUNK; k++)
            if (wanted[k] && !ordered[k])
                return fail_at(error, ERROR_INPUT, node->place, "rand(low, high) needs low < high");
    }
    random_bits(node->values.bits, node->stream, first);
    (node->type == ELEMENT_DOUBLE ? random_reals : random_integers)(node);
    return TRUE;
}

static gboolean run_own_work(Node *node, gsize first, const gint32 *wanted, GError **error)
{
    switch (node->kind) {
    case NODE_VALUE:
    case NODE_SUPPLIED:
        break;
    case NODE_NORMAL:
        random_normals(node->values.reals, node->stream, first);
        break;
    case NODE_REDUCTION:
        return reduction_run(node, first, wanted, error);
    case NODE_POSITION:
        run_position(node, first);
        break;
    case NODE_CONVERT:
        convert_elements(node->type, &node->values, node->inputs[0]->type, &node->inputs[0]->values,
                         CHUNK);
        break;
    case NODE_FUNCTION:
        run_function(node);
        break;
    case NODE_OPERATOR:
        return run_operator(node, wanted, error);
    case NODE_CHOICE:
        return run_choice(node, first, wanted, error);
    case NODE_ELEMENT:
        return run_element(node, first, wanted, error);
    case NODE_RANDOM:
        return run_random(node, first, wanted, error);
    }
    return TRUE;
}

gboolean node_run(Node *node, gsize first, const gint32 *wanted, GError **error)
{
    if (node->ready)
        return TRUE;
    gint32 all[CHUNK];
    if (!node->varies) {
        want_first(all, CHUNK);
        wanted = all;
    }
    for (int i = 0; i < (node->kind == NODE_CHOICE ? 1 : node->n_inputs); i++)
        if (!node_run(node->inputs[i], first, wanted, error))
            return FALSE;
    node->ready = !node->varies;
    return run_own_work(node, first, wanted, error);
}

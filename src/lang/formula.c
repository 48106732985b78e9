/* Expr -> Node: looks names up, and puts in C's conversions. A function that takes nodes returns
 * NULL when one of them is NULL, so an error passes up by itself. */
#include "lang/formula.h"

#include <math.h>
#include <string.h>

#include "base/counters.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "lang/fields.h"
#include "lang/reduction.h"

enum { MOST_NODES = 4000, DEEPEST_REDUCTION = 16 };

/* A reduction that is being built. */
typedef struct RangeCounter {
    const char *name;
    Node *node;
    ElementType type;
    int depth;
    const struct RangeCounter *outer;
} RangeCounter;

typedef struct {
    const Scope *scope;
    const Array *target; /* whose elements are being made; NULL for one value */
    const char *name;    /* of what gets the value */
    ElementType type;
    GPtrArray *nodes;
    guint random_uses;
    const RangeCounter *counter; /* the innermost; NULL outside reductions */
    GError **error;
} Builder;

static Node *build(Builder *builder, const Expr *expr);

static G_GNUC_PRINTF(3, 4) Node *refuse(Builder *builder, Place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    fail_at(builder->error, ERROR_INPUT, place, "%s", message);
    return NULL;
}

static Node *add_input(Node *node, Node *input)
{
    if (node == NULL || input == NULL)
        return NULL;
    node->inputs[node->n_inputs++] = input;
    node->varies |= input->varies;
    node->counters |= input->counters;
    return node;
}

static Node *constant(Builder *builder, Scalar value, Place place)
{
    Node *node = node_new(NODE_VALUE, value.type, place, builder->nodes);
    node_set(node, value);
    return node;
}

static Node *convert(Builder *builder, Node *node, ElementType type)
{
    if (node == NULL || node->type == type)
        return node;
    /* A counter is held as a long long, which is what a subscript needs. */
    if (node->kind == NODE_CONVERT && node->inputs[0]->kind == NODE_SUPPLIED &&
        node->type == ELEMENT_INT && type == ELEMENT_LLONG)
        return node->inputs[0];
    return add_input(node_new(NODE_CONVERT, type, node->place, builder->nodes), node);
}

/* The types are listed in the order of C's usual arithmetic conversions. */
static ElementType common_type(const Node *one, const Node *other)
{
    return MAX(element_promoted(one->type), element_promoted(other->type));
}

static Node *apply(Builder *builder, Operator op, Node *left, Node *right, Place place)
{
    if (left == NULL || right == NULL)
        return NULL;
    ElementType type = common_type(left, right);
    if (loop_for(op, type) == NULL)
        return refuse(builder, place, "`%s` needs integers, not a %s%s", operator_sign(op),
                      element_name(type),
                      op == OPERATOR_REMAINDER ? "; fmod(x, y) takes floats" : "");
    if (op == OPERATOR_SHIFT_LEFT || op == OPERATOR_SHIFT_RIGHT)
        type = element_promoted(left->type);
    gboolean compares = op >= OPERATOR_LESS && op <= OPERATOR_UNEQUAL;
    Node *node = node_new(NODE_OPERATOR, compares ? ELEMENT_INT : type, place, builder->nodes);
    node->op = op;
    add_input(node, convert(builder, left, type));
    return op == OPERATOR_ABSOLUTE ? node : add_input(node, convert(builder, right, type));
}

static Node *build_truth(Builder *builder, const Expr *expr)
{
    return apply(builder, OPERATOR_UNEQUAL, build(builder, expr),
                 constant(builder, scalar_from_int(0), expr->place), expr->place);
}

static Node *choose(Builder *builder, Node *test, Node *yes, Node *no)
{
    ElementType type = common_type(yes, no);
    Node *node = add_input(node_new(NODE_CHOICE, type, test->place, builder->nodes), test);
    return add_input(add_input(node, convert(builder, yes, type)), convert(builder, no, type));
}

static Node *build_choice(Builder *builder, const Expr *expr)
{
    Node *test = build_truth(builder, expr_part(expr, 0));
    Node *yes = test != NULL ? build(builder, expr_part(expr, 1)) : NULL;
    Node *no = yes != NULL ? build(builder, expr_part(expr, 2)) : NULL;
    return no != NULL ? choose(builder, test, yes, no) : NULL;
}

static Node *build_binary(Builder *builder, const Expr *expr, Operator op)
{
    gboolean logical = op == OPERATOR_LOGICAL_AND || op == OPERATOR_LOGICAL_OR;
    Node *left = (logical ? build_truth : build)(builder, expr_part(expr, 0));
    if (op == OPERATOR_ABSOLUTE)
        return apply(builder, op, left, left, expr->place);
    Node *right =
        left != NULL ? (logical ? build_truth : build)(builder, expr_part(expr, 1)) : NULL;
    if (!logical || right == NULL)
        return apply(builder, op, left, right, expr->place);
    Node *settled = constant(builder, scalar_from_int(op == OPERATOR_LOGICAL_OR), expr->place);
    return op == OPERATOR_LOGICAL_AND ? choose(builder, left, right, settled)
                                      : choose(builder, left, settled, right);
}

static Node *flat_position(Builder *builder, Place place)
{
    Node *node = node_new(NODE_POSITION, ELEMENT_INT, place, builder->nodes);
    node->stride = 1;
    return node;
}

static Node *build_axis(Builder *builder, int axis, Place place)
{
    const Array *target = builder->target;
    if (target == NULL || axis >= target->rank)
        return refuse(builder, place, "%s no longer has an axis for this subscript", builder->name);
    Node *node = flat_position(builder, place);
    node->length = target->rank > 1 ? target->shape[axis] : 0;
    for (int inner = axis + 1; inner < target->rank; inner++)
        node->stride *= target->shape[inner];
    return node;
}

/* NULL, with no error, unless `name` is an index of the target. */
static Node *build_position(Builder *builder, const Expr *expr)
{
    static const char *const names[] = {"col", "row", "plane"};
    int rank = builder->target != NULL ? builder->target->rank : 0;
    if (builder->target != NULL && g_str_equal(expr->name, "i"))
        return flat_position(builder, expr->place);
    for (int k = 0; rank > 1 && k < MIN(rank, (int)G_N_ELEMENTS(names)); k++)
        if (g_str_equal(expr->name, names[k]))
            return build_axis(builder, rank - 1 - k, expr->place);
    return NULL;
}

static gboolean find_built_in(const Scope *scope, const char *name, Scalar *value)
{
    for (Counter counter = 0; scope->counters != NULL && counter < COUNTER_COUNT; counter++) {
        if (g_str_equal(name, counter_name(counter))) {
            *value = (Scalar){ELEMENT_LLONG, scope->counters[counter]};
            return TRUE;
        }
    }
    return named_constant(name, value);
}

/* The array that `expr` names, as an element with no subscripts yet. While a field is being filled,
 * an array of structs stands for its own field of that name. */
static Node *start_element(Builder *builder, const Expr *expr)
{
    const Array *named = scope_find_array(builder->scope, expr->name);
    const RecordField *filled = builder->target != NULL ? builder->target->field : NULL;
    gboolean has_structs = named != NULL && named->record != NULL;
    if (has_structs && filled == NULL)
        return refuse(builder, expr->place,
                      "a number is needed here, not a %s; name a field, as in %s%s.%s",
                      array_type_name(named), expr->name, array_axes(named) > 0 ? "[i]" : "",
                      named->record->fields[0].name);
    g_autofree char *name =
        g_strconcat(expr->name, has_structs ? "." : NULL, has_structs ? filled->name : NULL, NULL);
    Array *array = scope_need_values(builder->scope, name, expr->place, builder->error);
    if (array == NULL)
        return NULL;
    Node *node = node_new(NODE_ELEMENT, array->type, expr->place, builder->nodes);
    node->array = array;
    return node;
}

/* Makes `node` the element that has the index of the one that is being filled. */
static Node *same_element(Builder *builder, Node *node)
{
    node->varies = TRUE;
    /* The terms of a reduction are not in the order of the elements. */
    if (builder->counter != NULL)
        add_input(node, convert(builder, flat_position(builder, node->place), ELEMENT_LLONG));
    return node;
}

/* An array, or a field, with no subscripts. */
static Node *build_whole(Builder *builder, const Expr *expr)
{
    Node *node = start_element(builder, expr);
    if (node == NULL)
        return NULL;
    const Array *array = node->array;
    if (array_declared_axes(array) == 0)
        return add_input(node, constant(builder, (Scalar){ELEMENT_LLONG, 0}, expr->place));
    if (builder->target != NULL)
        return same_element(builder, node);
    g_autofree char *first = array_describe_element(array, 0);
    return refuse(builder, expr->place,
                  "a number is needed here, and `%s` is an array; %s is its first element",
                  expr->name, first);
}

static Node *build_name(Builder *builder, const Expr *expr)
{
    const char *name = expr->name;
    Node *position = build_position(builder, expr);
    if (position != NULL)
        return position;
    Scalar value;
    if (scope_find(builder->scope, name) == NULL) {
        if (find_built_in(builder->scope, name, &value))
            return constant(builder, value, expr->place);
        if (g_str_equal(name, "row") || g_str_equal(name, "col"))
            return refuse(builder, expr->place,
                          "`%s` has a value only where a 2-D array is filled, as in float m[4][8] "
                          "= row * 8 + col",
                          name);
        if (g_str_equal(name, "i"))
            return refuse(
                builder, expr->place,
                "`i` has a value only where a whole array is filled, as in float a[8] = i * 2");
    }
    const Variable *variable = scope_need(builder->scope, name, expr->place, builder->error);
    if (variable == NULL)
        return NULL;
    if (variable->kind == VARIABLE_NUMBER)
        return constant(builder, variable->number, expr->place);
    if (variable->kind == VARIABLE_DIM3)
        return refuse(builder, expr->place,
                      "a number is needed here, and `%s` is a dim3; %s.x is its first size", name,
                      name);
    return build_whole(builder, expr);
}

static Node *build_element(Builder *builder, const Expr *expr);

static Node *build_member(Builder *builder, const Expr *expr)
{
    if (is_field(builder->scope, expr)) {
        g_autoptr(Expr) flat = flatten_field(expr);
        return (flat->kind == EXPR_INDEX ? build_element : build_whole)(builder, flat);
    }
    const char *name = expr_root(expr)->name;
    const Variable *variable = scope_need(builder->scope, name, expr->place, builder->error);
    if (variable == NULL)
        return NULL;
    char axis = expr->name[0];
    if (variable->kind != VARIABLE_DIM3 || expr_part(expr, 0)->kind != EXPR_NAME || axis < 'x' ||
        expr->name[1] != '\0' || expr->parts->len > 1)
        return refuse(builder, expr->place,
                      "`%s` has no `%s`; only a struct has members, or a dim3: x, y and z", name,
                      expr->name);
    Dim3 size = variable->size;
    return constant(builder,
                    (Scalar){ELEMENT_UINT, axis == 'x'   ? size.x
                                           : axis == 'y' ? size.y
                                                         : size.z},
                    expr->place);
}

static Node *build_element(Builder *builder, const Expr *expr)
{
    Node *node = start_element(builder, expr);
    if (node == NULL)
        return NULL;
    const Array *array = node->array;
    if (expr->parts->len != 1 && expr->parts->len != (guint)array->rank) {
        g_autofree char *declaration = array_describe(array);
        return refuse(builder, expr->place, "%s does not take %u subscripts", declaration,
                      expr->parts->len);
    }
    for (guint axis = 0; axis < expr->parts->len; axis++) {
        Node *subscript = build(builder, expr_part(expr, axis));
        if (subscript == NULL)
            return NULL;
        if (element_is_floating(subscript->type))
            return refuse(builder, subscript->place, "a subscript must be an integer");
        if (expr->parts->len == 1 && subscript->kind == NODE_POSITION && subscript->length == 0)
            return same_element(builder, node);
        add_input(node, convert(builder, subscript, ELEMENT_LLONG));
    }
    return node;
}

/* rand() gives integers when both limits and the target are integers. Otherwise it gives any value
 * between the limits. */
static Node *build_random(Builder *builder, const Expr *expr)
{
    gboolean bare = expr->parts->len == 0;
    Node *low = bare ? constant(builder, scalar_from_int(0), expr->place)
                     : build(builder, expr_part(expr, 0));
    if (low == NULL)
        return NULL;
    Node *high = bare ? constant(builder, (Scalar){ELEMENT_UINT, 1u << 31}, expr->place)
                      : build(builder, expr_part(expr, 1));
    if (high == NULL)
        return NULL;
    gboolean real = !bare && (element_is_floating(builder->type) ||
                              element_is_floating(common_type(low, high)));
    Node *node =
        node_new(NODE_RANDOM, real ? ELEMENT_DOUBLE : ELEMENT_LLONG, expr->place, builder->nodes);
    node->grain = element_is_floating(builder->type) ? builder->type : ELEMENT_DOUBLE;
    node->stream = random_stream(builder->scope->seed, builder->name, builder->random_uses++);
    add_input(add_input(node, convert(builder, low, node->type)),
              convert(builder, high, node->type));
    return bare ? convert(builder, node, ELEMENT_INT) : node;
}

static Node *build_normal(Builder *builder, const Expr *expr)
{
    if (expr->parts->len > 0)
        return refuse(builder, expr->place,
                      "randn takes no arguments; for another mean or standard deviation, write 5 + "
                      "0.1 * randn()");
    Node *node = node_new(NODE_NORMAL, ELEMENT_DOUBLE, expr->place, builder->nodes);
    node->stream = random_stream(builder->scope->seed, builder->name, builder->random_uses++);
    return node;
}

ElementType sum_type(ElementType term)
{
    return element_is_floating(term) ? ELEMENT_DOUBLE : MAX(term, ELEMENT_LLONG);
}

static Node *build_range_end(Builder *builder, const Expr *expr)
{
    Node *end = build(builder, expr);
    return end != NULL && element_is_floating(end->type)
               ? refuse(builder, expr->place, "the ends of a range must be integers")
               : end;
}

/* A sum is kept in 64 bits, so that it is more exact than the kernel that it is compared with. */
static Node *build_reduction(Builder *builder, const Expr *expr)
{
    Node *first = build_range_end(builder, expr_part(expr, 0));
    Node *last = first != NULL ? build_range_end(builder, expr_part(expr, 1)) : NULL;
    if (last == NULL)
        return NULL;
    RangeCounter counter = {
        expr->name, node_new(NODE_SUPPLIED, ELEMENT_LLONG, expr->place, builder->nodes),
        common_type(first, last) == ELEMENT_INT ? ELEMENT_INT : ELEMENT_LLONG,
        builder->counter != NULL ? builder->counter->depth + 1 : 0, builder->counter};
    if (counter.depth == DEEPEST_REDUCTION)
        return refuse(builder, expr->place, "ranges may be nested at most %d deep",
                      DEEPEST_REDUCTION);
    counter.node->counters = 1u << counter.depth;
    builder->counter = &counter;
    Node *term = build(builder, expr_part(expr, 2));
    builder->counter = counter.outer;
    if (term == NULL)
        return NULL;
    Node *node = node_new(NODE_REDUCTION, sum_type(term->type), expr->place, builder->nodes);
    node->op = expr->op;
    node->grain = expr->op == OPERATOR_ADD ? node->type : element_promoted(term->type);
    add_input(add_input(node, convert(builder, first, ELEMENT_LLONG)),
              convert(builder, last, ELEMENT_LLONG));
    reduction_attach(node, counter.node, convert(builder, term, node->type), builder->nodes);
    return convert(builder, node, node->grain);
}

static Node *build_counter(Builder *builder, const Expr *expr)
{
    for (const RangeCounter *counter = builder->counter; counter != NULL; counter = counter->outer)
        if (g_str_equal(counter->name, expr->name))
            return convert(builder, counter->node, counter->type);
    return refuse(builder, expr->place, "`%s` has a value only inside its range", expr->name);
}

static Node *build_function(Builder *builder, const Expr *expr, const MathsFunction *function,
                            ElementType type)
{
    Node *node = node_new(NODE_FUNCTION, ELEMENT_DOUBLE, expr->place, builder->nodes);
    node->function = function;
    for (guint i = 0; node != NULL && i < expr->parts->len; i++)
        node = add_input(node, convert(builder,
                                       convert(builder, build(builder, expr_part(expr, i)), type),
                                       ELEMENT_DOUBLE));
    return convert(builder, node, type);
}

static Node *build_sizeof(Builder *builder, const Expr *expr)
{
    const Expr *operand = expr_part(expr, 0);
    gboolean is_array =
        operand->kind == EXPR_NAME && scope_find_array(builder->scope, operand->name) != NULL;
    g_autoptr(Array) array =
        is_array ? scope_need_values(builder->scope, operand->name, expr->place, builder->error)
                 : NULL;
    const Node *node = !is_array ? build(builder, operand) : NULL;
    if (array == NULL && node == NULL)
        return NULL;
    return constant(
        builder, (Scalar){ELEMENT_ULLONG, array != NULL ? array->bytes : element_size(node->type)},
        expr->place);
}

static Node *build_size(Builder *builder, const Expr *expr)
{
    guint count = expr->parts->len;
    if (count < 1 || count > 2 || expr_part(expr, 0)->kind != EXPR_NAME)
        return refuse(builder, expr->place,
                      "size takes an array, and perhaps an axis, as in size(m, 0)");
    g_autoptr(Array) array =
        scope_need_values(builder->scope, expr_part(expr, 0)->name, expr->place, builder->error);
    gint64 axis = 0;
    if (array == NULL ||
        (count == 2 && !evaluate_integer(builder->scope, expr_part(expr, 1), "the axis", 0,
                                         array_axes(array) - 1, &axis, builder->error)))
        return NULL;
    gsize size = count == 2 ? array->shape[axis] : array_length(array);
    return constant(builder, (Scalar){size > G_MAXINT32 ? ELEMENT_LLONG : ELEMENT_INT, size},
                    expr->place);
}

static gboolean takes(Builder *builder, const Expr *call, guint count)
{
    return call->parts->len == count ||
           fail_at(builder->error, ERROR_INPUT, call->place, "%s takes %s, not %u", call->name,
                   count == 1 ? "one argument" : "two arguments", call->parts->len);
}

static Node *build_call(Builder *builder, const Expr *expr)
{
    gboolean single;
    const MathsFunction *function = maths_function(expr->name, &single);
    if (function != NULL)
        return takes(builder, expr, function->of_one != NULL ? 1 : 2)
                   ? build_function(builder, expr, function,
                                    single ? ELEMENT_FLOAT : ELEMENT_DOUBLE)
                   : NULL;
    if ((expr_calls(expr, "max") || expr_calls(expr, "min")) && expr->parts->len == 1)
        return refuse(builder, expr->place,
                      "%s takes two arguments, or a range, as in %s(k = 0..n - 1, a[k])",
                      expr->name, expr->name);
    for (Operator op = OPERATOR_MINIMUM; op <= OPERATOR_ABSOLUTE; op++)
        if (expr_calls(expr, operator_sign(op)))
            return takes(builder, expr, op == OPERATOR_ABSOLUTE ? 1 : 2)
                       ? build_binary(builder, expr, op)
                       : NULL;
    if (builder->counter != NULL && (expr_calls(expr, "rand") || expr_calls(expr, "randn")))
        return refuse(builder, expr->place,
                      "%s cannot be used inside a range; fill an array with it first", expr->name);
    if (expr_calls(expr, "randn"))
        return build_normal(builder, expr);
    if (expr_calls(expr, "rand"))
        return expr->parts->len == 0 || takes(builder, expr, 2) ? build_random(builder, expr)
                                                                : NULL;
    if (expr_calls(expr, "size"))
        return build_size(builder, expr);
    if (expr_calls(expr, "sizeof"))
        return takes(builder, expr, 1) ? build_sizeof(builder, expr) : NULL;
    if (expr_calls(expr, "file") || expr_calls(expr, "dim3"))
        return refuse(builder, expr->place,
                      "%s(...) must be used alone; it cannot be part of a calculation", expr->name);
    return refuse(builder, expr->place, "there is no function `%s`; `help values` lists them",
                  expr->name);
}

static Node *build(Builder *builder, const Expr *expr)
{
    if (builder->nodes->len > MOST_NODES)
        return refuse(builder, expr->place, "the expression is too long: the limit is %d steps",
                      MOST_NODES);
    switch (expr->kind) {
    case EXPR_NUMBER:
        return constant(builder, expr->value, expr->place);
    case EXPR_NAME:
        return build_name(builder, expr);
    case EXPR_BINARY:
        return build_binary(builder, expr, expr->op);
    case EXPR_CHOICE:
        return build_choice(builder, expr);
    case EXPR_CAST:
        return convert(builder, build(builder, expr_part(expr, 0)), expr->value.type);
    case EXPR_CALL:
        return build_call(builder, expr);
    case EXPR_INDEX:
        return build_element(builder, expr);
    case EXPR_MEMBER:
        return build_member(builder, expr);
    case EXPR_REDUCTION:
        return build_reduction(builder, expr);
    case EXPR_COUNTER:
        return build_counter(builder, expr);
    case EXPR_AXIS:
        return build_axis(builder, (int)expr->value.bytes, expr->place);
    default:
        return refuse(builder, expr->place, "a number is needed here, not %s",
                      expr->kind == EXPR_STRING  ? "a string"
                      : expr->kind == EXPR_RANGE ? "a range"
                      : expr->kind == EXPR_LIST  ? "a list"
                                                 : "a pointer");
    }
}

static gboolean evaluate_one(Builder builder, const Expr *expr, Scalar *value)
{
    if (expr->kind == EXPR_NUMBER) {
        *value = expr->value;
        return TRUE;
    }
    g_autoptr(GPtrArray) nodes = builder.nodes =
        g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    Node *node = build(&builder, expr);
    gint32 wanted[CHUNK];
    want_first(wanted, 1);
    if (node == NULL || !node_run(node, 0, wanted, builder.error))
        return FALSE;
    *value = scalar_from(node->type, &node->values);
    return TRUE;
}

gboolean evaluate(const Scope *scope, const Expr *expr, Scalar *value, GError **error)
{
    return evaluate_one((Builder){.scope = scope, .name = "", .type = ELEMENT_INT, .error = error},
                        expr, value);
}

gboolean evaluate_for(const Scope *scope, const Expr *expr, const char *name, ElementType type,
                      Scalar *value, GError **error)
{
    if (!evaluate_one((Builder){.scope = scope, .name = name, .type = type, .error = error}, expr,
                      value))
        return FALSE;
    *value = scalar_convert(*value, type);
    return TRUE;
}

gboolean evaluate_integer(const Scope *scope, const Expr *expr, const char *what, gint64 least,
                          gint64 most, gint64 *value, GError **error)
{
    Scalar number;
    if (!evaluate(scope, expr, &number, error))
        return FALSE;
    double real = scalar_to_double(number);
    *value = scalar_to_integer(number);
    if (real == floor(real) && real >= (double)least && real <= (double)most && *value >= least)
        return TRUE;
    g_autofree char *text = scalar_format(number, 0);
    if (real != floor(real))
        return fail_at(error, ERROR_INPUT, expr->place, "%s must be a whole number, not %s", what,
                       text);
    return fail_at(error, ERROR_INPUT, expr->place, "%s must be at %s %" G_GINT64_FORMAT ", not %s",
                   what, real < (double)least ? "least" : "most",
                   real < (double)least ? least : most, text);
}

/* A fraction is dropped, as C does for <<<ceil(n / 256.0), 256>>> and for <<<n / 256.0, 256>>>. */
static gboolean evaluate_side(const Scope *scope, const Expr *expr, guint32 *side, GError **error)
{
    Scalar number;
    if (!evaluate(scope, expr, &number, error))
        return FALSE;
    double real = scalar_to_double(number);
    *side = (guint32)scalar_to_integer(number);
    if (real >= 0 && real <= G_MAXUINT32)
        return TRUE;
    g_autofree char *text = scalar_format(number, 0);
    return fail_at(error, ERROR_INPUT, expr->place, "%s cannot be the size of a grid or a block",
                   text);
}

gboolean evaluate_dim3(const Scope *scope, const Expr *expr, Dim3 *size, GError **error)
{
    const Variable *variable = expr->kind == EXPR_NAME ? scope_find(scope, expr->name) : NULL;
    *size = (Dim3){1, 1, 1};
    if (variable != NULL && variable->kind == VARIABLE_DIM3) {
        *size = variable->size;
        return TRUE;
    }
    if (expr->kind != EXPR_LIST && !expr_calls(expr, "dim3"))
        return evaluate_side(scope, expr, &size->x, error);
    if (expr->parts->len == 1)
        return evaluate_dim3(scope, expr_part(expr, 0), size, error);
    if (expr->parts->len > 3)
        return fail_at(error, ERROR_INPUT, expr_part(expr, 3)->place,
                       "a dim3 has at most three sizes");
    guint32 *sides[] = {&size->x, &size->y, &size->z};
    for (guint axis = 0; axis < expr->parts->len; axis++)
        if (!evaluate_side(scope, expr_part(expr, axis), sides[axis], error))
            return FALSE;
    return TRUE;
}

gboolean evaluate_elements(const Scope *scope, const Expr *expr, Array *array, GError **error)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func((GDestroyNotify)node_free);
    Builder builder = {.scope = scope,
                       .target = array,
                       .name = array->name,
                       .type = array->type,
                       .nodes = nodes,
                       .error = error};
    Node *node = convert(&builder, build(&builder, expr), array->type);
    if (node == NULL)
        return FALSE;
    gsize size = element_size(array->type);
    gint32 wanted[CHUNK];
    for (gsize first = 0; first < array->count; first += CHUNK) {
        gsize count = MIN(CHUNK, array->count - first);
        if (first == 0 || count < CHUNK)
            want_first(wanted, count);
        if (!node_run(node, first, wanted, error) || !interrupt_check(error))
            return FALSE;
        memcpy(array->data + first * size, &node->values, count * size);
    }
    return TRUE;
}

gboolean bind_subscripts(const Expr *target, Expr *formula, gboolean *is_used, GError **error)
{
    *is_used = FALSE;
    for (guint axis = 0; axis < target->parts->len; axis++) {
        const Expr *name = expr_part(target, axis);
        gboolean is_new = name->kind == EXPR_NAME;
        for (guint earlier = 0; is_new && earlier < axis; earlier++)
            is_new = !g_str_equal(name->name, expr_part(target, earlier)->name);
        if (!is_new)
            return fail_at(error, ERROR_INPUT, name->place,
                           "a formula gives every element, so each subscript needs a name of its "
                           "own, as in c[r][j]");
        *is_used |= expr_bind(formula, name->name, EXPR_AXIS, scalar_from_int((int)axis));
    }
    return TRUE;
}

gboolean evaluate_subscripts(const Scope *scope, const Array *array, const Expr *element,
                             gsize *index, GError **error)
{
    int axes = array_declared_axes(array);
    *index = 0;
    if (element->parts->len != (guint)axes)
        return fail_at(error, ERROR_INPUT, element->place, "an element of %s takes %d subscript%s",
                       array->name, axes, axes != 1 ? "s" : "");
    for (int axis = 0; axis < axes; axis++) {
        gint64 subscript;
        if (!evaluate_integer(scope, expr_part(element, (guint)axis), "the index", 0,
                              (gint64)array->shape[axis] - 1, &subscript, error))
            return FALSE;
        *index = *index * array->shape[axis] + (gsize)subscript;
    }
    return TRUE;
}

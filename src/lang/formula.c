/* Expr -> Node: looks names up, and puts in C's conversions. A function that takes nodes returns
 * NULL when one of them is NULL, so an error passes up by itself. */
#include "lang/formula.h"

#include <math.h>
#include <string.h>

#include "base/counters.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "lang/node.h"

enum { MOST_NODES = 4000 };

typedef struct {
    const Scope *scope;
    const Array *target; /* whose elements are being made; NULL for one value */
    const char *name;    /* of what gets the value */
    ElementType type;
    GPtrArray *nodes;
    guint random_uses;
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

static Node *node_new(Builder *builder, NodeKind kind, ElementType type, Place place)
{
    Node *node = g_new0(Node, 1);
    node->kind = kind;
    node->type = type;
    node->place = place;
    node->varies = kind == NODE_POSITION || kind == NODE_RANDOM;
    g_ptr_array_add(builder->nodes, node);
    return node;
}

static Node *add_input(Node *node, Node *input)
{
    if (node == NULL || input == NULL)
        return NULL;
    node->inputs[node->n_inputs++] = input;
    node->varies |= input->varies;
    return node;
}

static Node *constant(Builder *builder, Scalar value, Place place)
{
    Node *node = node_new(builder, NODE_VALUE, value.type, place);
    node_set(node, value);
    return node;
}

static Node *convert(Builder *builder, Node *node, ElementType type)
{
    if (node == NULL || node->type == type)
        return node;
    return add_input(node_new(builder, NODE_CONVERT, type, node->place), node);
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
    Node *node = node_new(builder, NODE_OPERATOR, compares ? ELEMENT_INT : type, place);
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
    Node *node = add_input(node_new(builder, NODE_CHOICE, type, test->place), test);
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

/* NULL, with no error, unless `name` is an index of the target. */
static Node *build_position(Builder *builder, const Expr *expr)
{
    static const char *const names[] = {"col", "row", "plane"};
    const Array *target = builder->target;
    if (target != NULL && g_str_equal(expr->name, "i")) {
        Node *node = node_new(builder, NODE_POSITION, ELEMENT_INT, expr->place);
        node->stride = 1;
        return node;
    }
    gsize stride = 1;
    for (int k = 0;
         target != NULL && target->rank > 1 && k < MIN(target->rank, (int)G_N_ELEMENTS(names));
         k++) {
        gsize length = target->shape[target->rank - 1 - k];
        if (g_str_equal(expr->name, names[k])) {
            Node *node = node_new(builder, NODE_POSITION, ELEMENT_INT, expr->place);
            node->stride = stride;
            node->length = length;
            return node;
        }
        stride *= length;
    }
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

static Node *same_element(Builder *builder, const Array *array, Place place)
{
    Node *node = node_new(builder, NODE_ELEMENT, array->type, place);
    node->array = array;
    node->varies = TRUE;
    return node;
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
    if (builder->target == NULL)
        return refuse(builder, expr->place,
                      "a number is needed here, and `%s` is an array; %s[0] is its first element",
                      name, name);
    return same_element(builder, variable->array, expr->place);
}

static Node *build_member(Builder *builder, const Expr *expr)
{
    const char *name = expr_part(expr, 0)->name;
    const Variable *variable = scope_need(builder->scope, name, expr->place, builder->error);
    if (variable == NULL)
        return NULL;
    char axis = expr->name[0];
    if (variable->kind != VARIABLE_DIM3 || expr_part(expr, 0)->kind != EXPR_NAME || axis < 'x' ||
        expr->name[1] != '\0')
        return refuse(builder, expr->place, "`%s` has no `%s`; only a dim3 has members: x, y and z",
                      name, expr->name);
    Dim3 size = variable->size;
    return constant(builder,
                    (Scalar){ELEMENT_UINT, axis == 'x'   ? size.x
                                           : axis == 'y' ? size.y
                                                         : size.z},
                    expr->place);
}

static Node *build_element(Builder *builder, const Expr *expr)
{
    const Array *array = scope_need_array(builder->scope, expr->name, expr->place, builder->error);
    if (array == NULL)
        return NULL;
    if (expr->parts->len != 1 && expr->parts->len != (guint)array->rank) {
        g_autofree char *declaration = array_describe(array);
        return refuse(builder, expr->place, "%s does not take %u subscripts", declaration,
                      expr->parts->len);
    }
    Node *node = node_new(builder, NODE_ELEMENT, array->type, expr->place);
    node->array = array;
    for (guint axis = 0; axis < expr->parts->len; axis++) {
        Node *subscript = build(builder, expr_part(expr, axis));
        if (subscript == NULL)
            return NULL;
        if (element_is_floating(subscript->type))
            return refuse(builder, subscript->place, "a subscript must be an integer");
        if (expr->parts->len == 1 && subscript->kind == NODE_POSITION && subscript->length == 0)
            return same_element(builder, array, expr->place);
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
    Node *node = node_new(builder, NODE_RANDOM, real ? ELEMENT_DOUBLE : ELEMENT_LLONG, expr->place);
    node->grain = element_is_floating(builder->type) ? builder->type : ELEMENT_DOUBLE;
    node->stream = random_stream(builder->scope->seed, builder->name, builder->random_uses++);
    add_input(add_input(node, convert(builder, low, node->type)),
              convert(builder, high, node->type));
    return bare ? convert(builder, node, ELEMENT_INT) : node;
}

static Node *build_function(Builder *builder, const Expr *expr, const MathsFunction *function,
                            ElementType type)
{
    Node *node = node_new(builder, NODE_FUNCTION, ELEMENT_DOUBLE, expr->place);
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
    const Array *array =
        operand->kind == EXPR_NAME ? scope_find_array(builder->scope, operand->name) : NULL;
    const Node *node = array == NULL ? build(builder, operand) : NULL;
    if (array == NULL && node == NULL)
        return NULL;
    return constant(
        builder, (Scalar){ELEMENT_ULLONG, array != NULL ? array->bytes : element_size(node->type)},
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
    for (Operator op = OPERATOR_MINIMUM; op <= OPERATOR_ABSOLUTE; op++)
        if (expr_calls(expr, operator_sign(op)))
            return takes(builder, expr, op == OPERATOR_ABSOLUTE ? 1 : 2)
                       ? build_binary(builder, expr, op)
                       : NULL;
    if (expr_calls(expr, "rand"))
        return expr->parts->len == 0 || takes(builder, expr, 2) ? build_random(builder, expr)
                                                                : NULL;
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
    g_autoptr(GPtrArray) nodes = builder.nodes = g_ptr_array_new_with_free_func(g_free);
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
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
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

/* Expr -> C++ that has the same value. Each expression here has been evaluated already, so it is
 * well formed. */
#include <math.h>
#include <string.h>

#include "base/record.h"
#include "lang/builtins.h"
#include "workspace/export/loops.h"
#include "workspace/values/pointers.h"

/* An expression never has a narrow type such as half, because those are read as floats. */
typedef struct {
    const char *text;
    ElementType type;
    int binding;
} CppExpression;

static CppExpression spell(Export *export, Context *context, const Expr *expr);

const char *export_type(Export *export, ElementType type)
{
    export->uses_type[type] = TRUE;
    return element_name(type == ELEMENT_BOOL ? ELEMENT_UCHAR : type);
}

const char *export_literal(Export *export, Scalar value)
{
    double real = scalar_to_double(value);
    /* The constructors of the fp8 types are explicit. */
    if (element_is_fp8(value.type))
        return export_text(export, "%s(%s)", export_type(export, value.type),
                           export_literal(export, scalar_convert(value, ELEMENT_FLOAT)));
    if (element_is_narrow(value.type))
        value = scalar_convert(value, ELEMENT_FLOAT);
    g_autofree char *digits = scalar_format(value, 0);
    if (!isfinite(real))
        return isnan(real) ? "NAN" : real > 0 ? "INFINITY" : "-INFINITY";
    if (element_is_floating(value.type))
        return export_text(export, "%s%s%s", digits, strpbrk(digits, ".e") == NULL ? ".0" : "",
                           value.type == ELEMENT_FLOAT ? "f" : "");
    if (value.type == ELEMENT_LLONG && scalar_to_integer(value) == G_MININT64)
        return "LLONG_MIN";
    return export_text(export, "%s%s", digits,
                       value.type == ELEMENT_UINT     ? "u"
                       : value.type == ELEMENT_LLONG  ? "ll"
                       : value.type == ELEMENT_ULLONG ? "ull"
                                                      : "");
}

static const char *bracketed(Export *export, CppExpression spelling, int binding)
{
    return spelling.binding >= binding ? spelling.text : export_text(export, "(%s)", spelling.text);
}

static CppExpression cast(Export *export, CppExpression value, ElementType type)
{
    if (value.type == type)
        return value;
    return (CppExpression){export_text(export, "(%s%s)%s", element_is_narrow(type) ? "float)(" : "",
                                       type == ELEMENT_BOOL ? "bool" : export_type(export, type),
                                       bracketed(export, value, BINDS_TIGHTLY)),
                           element_is_narrow(type) ? ELEMENT_FLOAT : type, BINDS_TIGHTLY};
}

static CppExpression atom(Export *export, const char *text, ElementType type)
{
    CppExpression spelling = {text, type, BINDS_TIGHTLY};
    return element_is_narrow(type) ? cast(export, spelling, ELEMENT_FLOAT) : spelling;
}

static ElementType common_type(CppExpression one, CppExpression other)
{
    return MAX(ELEMENT_INT, MAX(one.type, other.type));
}

/* As the learner wrote it, such as 0xff, 'a' or sizeof(float), if that text is still known. */
static CppExpression spell_number(Export *export, const Expr *expr)
{
    if (export_loop_variable(export, expr) != NULL)
        return atom(export, export_loop_variable(export, expr), expr->value.type);
    g_autofree char *line = source_store_line(export->workspace->sources, expr->place);
    gsize start = (gsize)MAX(expr->place.column, 1) - 1;
    const char *from = line != NULL && start < strlen(line) ? line + start : "";
    gsize length = g_str_has_prefix(from, "sizeof")
                       ? strcspn(from, ")") + 1
                       : scanner_start(from, expr->place, FALSE).token.length;
    g_autofree char *written = g_strndup(from, length);
    g_autoptr(Expr) again = parse_whole_expression(written, expr->place, NULL);
    gboolean same = again != NULL && again->kind == EXPR_NUMBER &&
                    again->value.type == expr->value.type &&
                    again->value.bytes == expr->value.bytes && strstr(written, "half") == NULL &&
                    strstr(written, "nv_") == NULL;
    return atom(export,
                same ? export_text(export, "%s", written) : export_literal(export, expr->value),
                expr->value.type);
}

static CppExpression spell_stored(Export *export, const Context *context, const Array *array,
                                  const char *index)
{
    Buffer *buffer = export_array(export, array);
    if (export->is_operator)
        return atom(export,
                    export_text(export, "(*(%s *)%s.flatten()[%s].cpu().data_ptr())",
                                export_type(export, array->type), buffer->host, index),
                    array->type);
    const char *text = context->on_device
                           ? export_text(export, "%s(&%s[%s])", export_helper(export, HELPER_FETCH),
                                         export_on_device(export, buffer), index)
                           : export_text(export, "%s[%s]", buffer->host, index);
    return atom(export, text, array->type);
}

static CppExpression spell_evaluated(Export *export, const Expr *expr)
{
    Scalar value = {0};
    evaluate(&export->scope, expr, &value, NULL);
    return atom(export, export_literal(export, value), value.type);
}

static CppExpression spell_name(Export *export, Context *context, const Expr *expr)
{
    static const char *const subscripts[] = {"col", "row", "plane"};
    const Array *target = context->target;
    if (target != NULL && g_str_equal(expr->name, "i"))
        return atom(export, "i", ELEMENT_INT);
    for (int k = 0; target != NULL && target->rank > 1 && k < MIN(target->rank, 3); k++) {
        if (g_str_equal(expr->name, subscripts[k])) {
            context->used_subscript[k] = TRUE;
            return atom(export, subscripts[k], ELEMENT_INT);
        }
    }
    const Variable *variable = scope_find(&export->scope, expr->name);
    if (variable != NULL && variable->array != NULL)
        return spell_stored(export, context, variable->array, "i");
    if (variable != NULL)
        return atom(export, export_number(export, variable), variable->number.type);
    Scalar value = {0};
    if (named_constant(expr->name, &value))
        return atom(export, expr->name, value.type);
    return spell_evaluated(export, expr);
}

/* The flat index for the subscripts of `expr`, which may be fewer than the array's axes. */
static CppExpression flat_index(Export *export, Context *context, const Expr *expr,
                                const Array *array, int axes)
{
    CppExpression index = spell(export, context, expr_part(expr, 0));
    for (int axis = 1; axis < axes; axis++) {
        const char *scaled =
            export_text(export, "%s * %s", bracketed(export, index, BINDS_AS_PRODUCT),
                        export_array(export, array)->sides[axis]);
        index = (CppExpression){scaled, index.type, BINDS_AS_PRODUCT};
        if (axis < (int)expr->parts->len)
            index = (CppExpression){
                export_text(export, "%s + %s", scaled,
                            export_expression(export, context, expr_part(expr, (guint)axis),
                                              BINDS_AS_PRODUCT)),
                index.type, BINDS_AS_SUM};
    }
    return index;
}

/* The parser makes -x into -1 * x, with the number at the place of the sign. */
static const char *prefix_of(const Expr *expr)
{
    const Expr *first = expr_part(expr, 0);
    if (first->kind != EXPR_NUMBER || first->place.line != expr->place.line ||
        first->place.column != expr->place.column)
        return NULL;
    return expr->op == OPERATOR_EQUAL              ? "!"
           : expr->op == OPERATOR_BIT_XOR          ? "~"
           : scalar_to_integer(first->value) == -1 ? "-"
                                                   : "+";
}

static CppExpression spell_binary(Export *export, Context *context, const Expr *expr)
{
    const char *prefix = prefix_of(expr);
    CppExpression left = prefix != NULL ? (CppExpression){"", ELEMENT_INT, BINDS_TIGHTLY}
                                        : spell(export, context, expr_part(expr, 0));
    CppExpression right = spell(export, context, expr_part(expr, 1));
    Operator op = expr->op;
    gboolean tests = (op >= OPERATOR_LESS && op <= OPERATOR_UNEQUAL) || op >= OPERATOR_LOGICAL_AND;
    gboolean shifts = op == OPERATOR_SHIFT_LEFT || op == OPERATOR_SHIFT_RIGHT;
    ElementType type = tests ? ELEMENT_INT : common_type(left, shifts ? left : right);
    if (prefix != NULL)
        return (CppExpression){
            export_text(export, "%s%s", prefix,
                        bracketed(export, right, BINDS_TIGHTLY + (*right.text == *prefix))),
            type, BINDS_TIGHTLY};
    int binding = operator_binding(op);
    return (CppExpression){export_text(export, "%s %s %s", bracketed(export, left, binding),
                                       operator_sign(op), bracketed(export, right, binding + 1)),
                           type, binding};
}

static CppExpression spell_choice(Export *export, Context *context, const Expr *expr)
{
    const char *test = export_expression(export, context, expr_part(expr, 0), 1);
    CppExpression yes = spell(export, context, expr_part(expr, 1));
    CppExpression no = spell(export, context, expr_part(expr, 2));
    return (CppExpression){export_text(export, "%s ? %s : %s", test, yes.text, no.text),
                           common_type(yes, no), BINDS_LOOSELY};
}

static CppExpression spell_random(Export *export, Context *context, const Expr *expr)
{
    gboolean bare = expr->parts->len == 0;
    CppExpression low =
        bare ? atom(export, "0", ELEMENT_INT) : spell(export, context, expr_part(expr, 0));
    CppExpression high =
        bare ? atom(export, "1u << 31", ELEMENT_UINT) : spell(export, context, expr_part(expr, 1));
    gboolean receives_real = element_is_floating(context->type);
    gboolean real = !bare && (receives_real || element_is_floating(common_type(low, high)));
    const char *function =
        real ? export_text(export, "%s<%s>", export_helper(export, HELPER_RANDOM_REAL),
                           export_type(export, receives_real ? context->type : ELEMENT_DOUBLE))
             : export_helper(export, HELPER_RANDOM_INTEGER);
    guint64 stream = random_stream(export->scope.seed, context->name, context->random_uses++);
    CppExpression drawn = {export_text(export, "%s(%s, %s, 0x%" G_GINT64_MODIFIER "x, %s)",
                                       function, low.text, high.text, stream,
                                       context->target != NULL ? "i" : "0"),
                           real ? ELEMENT_DOUBLE : ELEMENT_LLONG, BINDS_TIGHTLY};
    return bare ? cast(export, drawn, ELEMENT_INT) : drawn;
}

static CppExpression spell_normal(Export *export, Context *context)
{
    guint64 stream = random_stream(export->scope.seed, context->name, context->random_uses++);
    return atom(export,
                export_text(export, "%s(0x%" G_GINT64_MODIFIER "x, %s)",
                            export_helper(export, HELPER_RANDOM_NORMAL), stream,
                            context->target != NULL ? "i" : "0"),
                ELEMENT_DOUBLE);
}

/* A loop inside a lambda, so that it can stand in an expression. */
static CppExpression spell_reduction(Export *export, Context *context, const Expr *expr)
{
    CppExpression first = spell(export, context, expr_part(expr, 0));
    CppExpression last = spell(export, context, expr_part(expr, 1));
    CounterName counter = {expr->name, export_local(export, "", expr->name),
                           common_type(first, last) == ELEMENT_INT ? ELEMENT_INT : ELEMENT_LLONG,
                           context->counter};
    context->counter = &counter;
    CppExpression term = spell(export, context, expr_part(expr, 2));
    context->counter = counter.outer;
    gboolean adds = expr->op == OPERATOR_ADD;
    ElementType type = adds ? sum_type(term.type) : element_promoted(term.type);
    double start = adds ? 0 : expr->op == OPERATOR_MINIMUM ? INFINITY : -INFINITY;
    const char *total = export_local(export, "", adds ? "total" : "best"), *k = counter.local;
    const char *step = adds ? export_text(export, "%s += %s", total, term.text)
                            : export_text(export, "%s = %s(%s, %s)", total, operator_sign(expr->op),
                                          total, cast(export, term, type).text);
    return atom(
        export,
        export_text(
            export, "[&] { %s %s = %s; for (%s %s = %s; %s <= %s; %s++) %s; return %s; }()",
            export_type(export, type), total,
            export_literal(export, scalar_convert(scalar_from(ELEMENT_DOUBLE, &start), type)),
            export_type(export, counter.type), k, first.text, k,
            bracketed(export, cast(export, last, counter.type), BINDS_AS_SUM), k, step, total),
        type);
}

static CppExpression spell_counter(Export *export, const Context *context, const Expr *expr)
{
    const CounterName *counter = context->counter;
    while (!g_str_equal(counter->name, expr->name))
        counter = counter->outer;
    return atom(export, counter->local, counter->type);
}

static CppExpression spell_axis(Export *export, const Array *target, int axis)
{
    gsize stride = 1;
    for (int inner = axis + 1; inner < target->rank; inner++)
        stride *= target->shape[inner];
    const char *text = stride > 1 ? export_text(export, "i / %zu", stride) : "i";
    if (axis > 0)
        text = export_text(export, "%s %% %zu", text, target->shape[axis]);
    return (CppExpression){text, ELEMENT_INT, BINDS_AS_PRODUCT};
}

static CppExpression spell_sizeof(Export *export, Context *context, const Expr *operand)
{
    const Array *array =
        operand->kind == EXPR_NAME ? scope_find_array(&export->scope, operand->name) : NULL;
    const char *text =
        array != NULL ? export_array(export, array)->bytes
                      : export_text(export, "sizeof(%s)", spell(export, context, operand).text);
    return (CppExpression){text, ELEMENT_ULLONG, BINDS_AS_PRODUCT};
}

/* C++ would choose among overloads by the arguments' types, so they are cast to the function's
 * type. */
static CppExpression spell_call(Export *export, Context *context, const Expr *expr)
{
    if (expr_calls(expr, "rand"))
        return spell_random(export, context, expr);
    if (expr_calls(expr, "randn"))
        return spell_normal(export, context);
    if (expr_calls(expr, "size"))
        return spell_evaluated(export, expr);
    if (expr_calls(expr, "sizeof"))
        return spell_sizeof(export, context, expr_part(expr, 0));
    CppExpression parts[2];
    parts[0] = spell(export, context, expr_part(expr, 0));
    parts[1] = expr->parts->len > 1 ? spell(export, context, expr_part(expr, 1)) : parts[0];
    gboolean single = FALSE, is_maths = maths_function(expr->name, &single) != NULL;
    ElementType type = !is_maths ? common_type(parts[0], parts[1])
                       : single  ? ELEMENT_FLOAT
                                 : ELEMENT_DOUBLE;
    if (expr_calls(expr, "abs") && !element_is_floating(type) && !element_is_signed(type))
        return parts[0];
    for (int k = 0; k < 2; k++)
        if (!is_maths || (!single && parts[k].type == ELEMENT_FLOAT))
            parts[k] = cast(export, parts[k], type);
    const char *text =
        expr->parts->len > 1
            ? export_text(export, "%s(%s, %s)", expr->name, parts[0].text, parts[1].text)
            : export_text(export, "%s(%s)", expr->name, parts[0].text);
    return atom(export, text, type);
}

static CppExpression spell(Export *export, Context *context, const Expr *expr)
{
    const Array *array;
    switch (expr->kind) {
    case EXPR_NUMBER:
        return spell_number(export, expr);
    case EXPR_BINARY:
        return spell_binary(export, context, expr);
    case EXPR_CHOICE:
        return spell_choice(export, context, expr);
    case EXPR_CAST:
        return cast(export, spell(export, context, expr_part(expr, 0)), expr->value.type);
    case EXPR_CALL:
        return spell_call(export, context, expr);
    case EXPR_INDEX:
        array = scope_find_array(&export->scope, expr->name);
        return spell_stored(export, context, array,
                            flat_index(export, context, expr, array, (int)expr->parts->len).text);
    case EXPR_REDUCTION:
        return spell_reduction(export, context, expr);
    case EXPR_COUNTER:
        return spell_counter(export, context, expr);
    case EXPR_AXIS:
        return spell_axis(export, context->target, (int)expr->value.bytes);
    case EXPR_MEMBER:
        if (export_uses_structs(export, expr))
            return spell_evaluated(export, expr);
        return atom(export,
                    export_text(export, "%s.%s", spell(export, context, expr_part(expr, 0)).text,
                                expr->name),
                    ELEMENT_UINT);
    default:
        return spell_name(export, context, expr);
    }
}

const char *export_expression(Export *export, Context *context, const Expr *expr, int binding)
{
    return bracketed(export, spell(export, context, expr), binding);
}

const char *export_value(Export *export, Context *context, const Expr *expr)
{
    CppExpression value = spell(export, context, expr);
    if (context->type == ELEMENT_HALF)
        return export_text(export, "__double2half(%s)", value.text);
    if (element_is_narrow(context->type))
        return export_text(export, "%s(%s)", export_type(export, context->type),
                           cast(export, value, ELEMENT_DOUBLE).text);
    return context->type == ELEMENT_BOOL ? cast(export, value, ELEMENT_BOOL).text : value.text;
}

const char *export_integer(Export *export, Context *context, const Expr *expr, int binding)
{
    CppExpression value = spell(export, context, expr);
    return bracketed(export,
                     element_is_floating(value.type) ? cast(export, value, ELEMENT_INT) : value,
                     binding);
}

const char *export_dim3(Export *export, Context *context, const Expr *expr)
{
    if (expr->kind != EXPR_LIST && !expr_calls(expr, "dim3"))
        return export_integer(export, context, expr, BINDS_LOOSELY);
    if (expr->parts->len == 1)
        return export_dim3(export, context, expr_part(expr, 0));
    g_autoptr(GString) sides = g_string_new(NULL);
    for (guint i = 0; i < expr->parts->len; i++)
        g_string_append_printf(sides, "%s%s", i > 0 ? ", " : "",
                               export_integer(export, context, expr_part(expr, i), BINDS_LOOSELY));
    return export_text(export, "dim3(%s)", sides->str);
}

const char *export_offset(Export *export, Context *context, const Expr *expr)
{
    Pointer pointer = {0};
    /* These are given by where they point now. */
    if ((expr->kind == EXPR_CHOICE || export_uses_structs(export, expr)) &&
        evaluate_pointer(&export->scope, expr, &pointer, NULL))
        return pointer.offset != 0 ? export_text(export, " + %" G_GINT64_FORMAT, pointer.offset)
                                   : "";
    if (expr->kind == EXPR_RECAST || expr->kind == EXPR_ADDRESS)
        return export_offset(export, context, expr_part(expr, 0));
    if (expr->kind == EXPR_INDEX) {
        const Array *array = scope_find_array(&export->scope, expr->name);
        CppExpression index = flat_index(export, context, expr, array, array->rank);
        if (element_is_floating(index.type))
            index = cast(export, index, ELEMENT_INT);
        if (g_str_equal(index.text, "0"))
            return "";
        return export_text(export, " + %s", bracketed(export, index, BINDS_AS_SUM));
    }
    if (expr->kind != EXPR_BINARY)
        return "";
    guint base = is_pointer(&export->scope, expr_part(expr, 0)) ? 0 : 1;
    const char *before = export_offset(export, context, expr_part(expr, base));
    return export_text(
        export, "%s %s %s", before, operator_sign(expr->op),
        export_integer(export, context, expr_part(expr, 1 - base), BINDS_AS_PRODUCT));
}

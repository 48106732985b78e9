/* Expressions and launches. `depth` counts the brackets around the token. */
#include "lang/parser.h"

static Expr *parse_nested(Scanner *scanner, int depth, GError **error);
static Expr *parse_unary(Scanner *scanner, int depth, GError **error);

static gboolean check_depth(const Scanner *scanner, int depth, GError **error)
{
    return depth <= DEEPEST_NESTING ||
           fail_at(error, ERROR_INPUT, scanner->token.place,
                   "an expression may be nested at most %d deep", DEEPEST_NESTING);
}

static gboolean at_closer(const Scanner *scanner, const char *closer)
{
    return closer != NULL ? scanner_at(scanner, closer) : scanner->token.kind == LEX_END;
}

/* items: [expression {"," expression} [","]] closer */
static gboolean parse_items(Scanner *scanner, Expr *into, const char *closer, int depth,
                            GError **error)
{
    while (!at_closer(scanner, closer)) {
        if (!expr_add(into, parse_nested(scanner, depth + 1, error)))
            return FALSE;
        if (!scanner_accept(scanner, ","))
            break;
    }
    return closer != NULL ? parse_sign(scanner, closer, error) : parse_end(scanner, error);
}

/* subscript: expression [".." expression] "]" */
static Expr *parse_subscript(Scanner *scanner, int depth, GError **error)
{
    g_autoptr(Expr) subscript = parse_nested(scanner, depth + 1, error);
    if (subscript != NULL && scanner_accept(scanner, "..")) {
        Expr *first = subscript;
        subscript = expr_new(EXPR_RANGE, first->place);
        expr_add(subscript, first);
        if (!expr_add(subscript, parse_nested(scanner, depth + 1, error)))
            return NULL;
    }
    return subscript != NULL && parse_sign(scanner, "]", error) ? g_steal_pointer(&subscript)
                                                                : NULL;
}

static gboolean at_range(Scanner scanner)
{
    gboolean is_name = scanner.token.kind == LEX_NAME;
    scanner_advance(&scanner);
    return is_name && scanner_at(&scanner, "=");
}

/* reduction: name "=" expression ".." expression "," (reduction | expression) */
static Expr *parse_reduction(Scanner *scanner, Operator op, Place place, int depth, GError **error)
{
    if (!at_range(*scanner)) {
        parse_fail(scanner, "a range, as in sum(k = 0..n - 1, a[k])", error);
        return NULL;
    }
    g_autoptr(Expr) expr = expr_new(EXPR_REDUCTION, place);
    expr->op = op;
    expr->name = scanner_text(scanner);
    scanner_advance(scanner);
    scanner_advance(scanner);
    if (!expr_add(expr, parse_nested(scanner, depth + 1, error)) ||
        !parse_sign(scanner, "..", error) ||
        !expr_add(expr, parse_nested(scanner, depth + 1, error)) ||
        !parse_sign(scanner, ",", error) ||
        !expr_add(expr, at_range(*scanner) ? parse_reduction(scanner, op, place, depth + 1, error)
                                           : parse_nested(scanner, depth + 1, error)))
        return NULL;
    expr_bind(expr->parts->pdata[2], expr->name, EXPR_COUNTER, scalar_from_int(0));
    return g_steal_pointer(&expr);
}

/* Whether a reduction follows, and reads up to its range if so. */
static gboolean accept_reduction(Scanner *scanner, Operator *op)
{
    Scanner ahead = *scanner;
    *op = scanner_at(&ahead, "sum")   ? OPERATOR_ADD
          : scanner_at(&ahead, "max") ? OPERATOR_MAXIMUM
                                      : OPERATOR_MINIMUM;
    if (!scanner_at_any(&ahead, "sum max min"))
        return FALSE;
    scanner_advance(&ahead);
    if (!scanner_accept(&ahead, "(") || (*op != OPERATOR_ADD && !at_range(ahead)))
        return FALSE;
    *scanner = ahead;
    return TRUE;
}

/* named: name ("(" items | {"[" subscript} {"." name {"[" subscript}}) */
static Expr *parse_named(Scanner *scanner, int depth, GError **error)
{
    g_autoptr(Expr) expr = expr_new(EXPR_NAME, scanner->token.place);
    expr->name = parse_name(scanner, "a value", error);
    if (expr->name == NULL)
        return NULL;
    if (scanner_at_any(scanner, "( {")) {
        const char *closer = scanner_at(scanner, "(") ? ")" : "}";
        scanner_advance(scanner);
        expr->kind = EXPR_CALL;
        return parse_items(scanner, expr, closer, depth, error) ? g_steal_pointer(&expr) : NULL;
    }
    while (scanner_accept(scanner, "[")) {
        expr->kind = EXPR_INDEX;
        if (!expr_add(expr, parse_subscript(scanner, depth, error)))
            return NULL;
    }
    while (scanner_accept(scanner, ".")) {
        Expr *whole = expr;
        expr = expr_new(EXPR_MEMBER, whole->place);
        expr_add(expr, whole);
        expr->name = parse_name(scanner, "a field, such as x", error);
        if (expr->name == NULL || !check_depth(scanner, expr->height, error))
            return NULL;
        while (scanner_accept(scanner, "["))
            if (!expr_add(expr, parse_subscript(scanner, depth, error)))
                return NULL;
    }
    return g_steal_pointer(&expr);
}

/* Whether a type follows in brackets, and reads it if so. */
static gboolean accept_bracketed_type(Scanner *scanner, ElementType *type)
{
    Scanner ahead = *scanner;
    if (!scanner_accept(&ahead, "(") || !parse_type(&ahead, type, NULL) ||
        !scanner_accept(&ahead, ")"))
        return FALSE;
    *scanner = ahead;
    return TRUE;
}

/* If a pointer's type follows in brackets, reads it and returns what it points to, less any
 * `const`. The caller frees that. */
static char *accept_pointer_type(Scanner *scanner)
{
    Scanner ahead = *scanner;
    g_autoptr(GString) target = g_string_new(NULL);
    if (!scanner_accept(&ahead, "("))
        return NULL;
    for (; ahead.token.kind == LEX_NAME || scanner_at(&ahead, "::"); scanner_advance(&ahead))
        if (!scanner_at_any(&ahead, "const volatile struct"))
            g_string_append_printf(target, "%.*s ", (int)ahead.token.length, ahead.token.text);
    if (target->len == 0 || !scanner_accept(&ahead, "*") || !scanner_accept(&ahead, ")"))
        return NULL;
    *scanner = ahead;
    return g_strchomp(g_strdup(target->str));
}

/* Whether `float(` or the like follows, and reads the type if so. */
static gboolean accept_called_type(Scanner *scanner, ElementType *type)
{
    Scanner ahead = *scanner;
    if (!at_type(&ahead) || !parse_type(&ahead, type, NULL) || !scanner_at(&ahead, "("))
        return FALSE;
    *scanner = ahead;
    return TRUE;
}

static Expr *number_new(Scalar value, Place place)
{
    Expr *expr = expr_new(EXPR_NUMBER, place);
    expr->value = value;
    return expr;
}

/* primary: literal | "(" expression ")" | "{" items | "sizeof" "(" type ")" |
 * ("sum" | "max" | "min") "(" reduction ")" | named */
static Expr *parse_primary(Scanner *scanner, int depth, GError **error)
{
    LexemeKind kind = scanner->token.kind;
    Place place = scanner->token.place;
    if (kind == LEX_NUMBER || kind == LEX_CHARACTER || kind == LEX_STRING)
        return parse_literal(scanner, error);
    if (scanner_accept(scanner, "(")) {
        g_autoptr(Expr) inner = parse_nested(scanner, depth + 1, error);
        return inner != NULL && parse_sign(scanner, ")", error) ? g_steal_pointer(&inner) : NULL;
    }
    if (scanner_accept(scanner, "{")) {
        g_autoptr(Expr) list = expr_new(EXPR_LIST, place);
        return parse_items(scanner, list, "}", depth, error) ? g_steal_pointer(&list) : NULL;
    }
    Scanner ahead = *scanner;
    ElementType type;
    if (scanner_accept(&ahead, "sizeof") && accept_bracketed_type(&ahead, &type)) {
        *scanner = ahead;
        return number_new((Scalar){ELEMENT_ULLONG, element_size(type)}, place);
    }
    Operator op;
    if (!accept_reduction(scanner, &op))
        return parse_named(scanner, depth, error);
    g_autoptr(Expr) reduction = parse_reduction(scanner, op, place, depth, error);
    return reduction != NULL && parse_sign(scanner, ")", error) ? g_steal_pointer(&reduction)
                                                                : NULL;
}

/* What `whole` points to, or an element of it if `subscript` is not NULL. Takes both. */
static Expr *pointed_to(Expr *whole, Expr *subscript)
{
    Expr *expr = expr_new(EXPR_MEMBER, whole->place);
    expr->name = g_strdup("");
    expr_add(expr, whole);
    expr_add(expr, subscript != NULL ? subscript : number_new(scalar_from_int(0), whole->place));
    return expr;
}

static gboolean accept_arrow(Scanner *scanner)
{
    if (!scanner_at(scanner, "-") || *scanner->next != '>')
        return FALSE;
    scanner_advance(scanner);
    scanner_advance(scanner);
    return TRUE;
}

/* postfix: "*" unary | primary {"[" subscript | ("." | "->") name} */
static Expr *parse_postfix(Scanner *scanner, int depth, GError **error)
{
    if (scanner_accept(scanner, "*")) {
        Expr *pointer = parse_unary(scanner, depth + 1, error);
        return pointer != NULL ? pointed_to(pointer, NULL) : NULL;
    }
    g_autoptr(Expr) expr = parse_primary(scanner, depth, error);
    while (expr != NULL && check_depth(scanner, expr->height, error)) {
        if (scanner_accept(scanner, "[")) {
            Expr *subscript = parse_subscript(scanner, depth, error);
            if (subscript == NULL)
                return NULL;
            if (expr->kind == EXPR_MEMBER)
                expr_add(expr, subscript);
            else
                expr = pointed_to(expr, subscript);
        } else if (accept_arrow(scanner) || scanner_accept(scanner, ".")) {
            Expr *whole = expr;
            expr = expr_new(EXPR_MEMBER, whole->place);
            expr_add(expr, whole);
            expr->name = parse_name(scanner, "a field, such as x", error);
            if (expr->name == NULL)
                return NULL;
        } else {
            return g_steal_pointer(&expr);
        }
    }
    return NULL;
}

/* unary: ("+" | "-" | "~" | "!" | "&" | "(" type ["*"] ")") unary | type "(" expression ")" |
 * primary */
static Expr *parse_unary(Scanner *scanner, int depth, GError **error)
{
    static const struct {
        const char *sign;
        Operator op;
        int operand;
    } prefixes[] = {{"+", OPERATOR_MULTIPLY, 1},
                    {"-", OPERATOR_MULTIPLY, -1},
                    {"~", OPERATOR_BIT_XOR, -1},
                    {"!", OPERATOR_EQUAL, 0}};
    if (!check_depth(scanner, depth, error))
        return NULL;
    g_autoptr(Expr) expr = expr_new(EXPR_BINARY, scanner->token.place);
    gsize prefix = 0;
    while (prefix < G_N_ELEMENTS(prefixes) && !scanner_accept(scanner, prefixes[prefix].sign))
        prefix++;
    if (prefix < G_N_ELEMENTS(prefixes)) {
        expr->op = prefixes[prefix].op;
        expr_add(expr, number_new(scalar_from_int(prefixes[prefix].operand), expr->place));
    } else if (scanner_accept(scanner, "&")) {
        expr->kind = EXPR_ADDRESS;
    } else if (accept_bracketed_type(scanner, &expr->value.type) ||
               accept_called_type(scanner, &expr->value.type)) {
        expr->kind = EXPR_CAST;
    } else if ((expr->name = accept_pointer_type(scanner)) != NULL) {
        expr->kind = EXPR_RECAST;
    } else {
        return (scanner->has_pointers ? parse_postfix : parse_primary)(scanner, depth, error);
    }
    return expr_add(expr, parse_unary(scanner, depth + 1, error)) ? g_steal_pointer(&expr) : NULL;
}

/* OPERATOR_COUNT unless the token is an operator that binds at least so tightly. */
static Operator operator_at(const Scanner *scanner, int binding)
{
    Operator op = 0;
    while (op < OPERATOR_COUNT &&
           (operator_binding(op) < binding || !scanner_at(scanner, operator_sign(op))))
        op++;
    return op;
}

/* binary: unary {operator binary} */
static Expr *parse_binary(Scanner *scanner, int binding, int depth, GError **error)
{
    g_autoptr(Expr) left = parse_unary(scanner, depth, error);
    for (Operator op; left != NULL && (op = operator_at(scanner, binding)) != OPERATOR_COUNT;) {
        Expr *first = left;
        left = expr_new(EXPR_BINARY, scanner->token.place);
        left->op = op;
        expr_add(left, first);
        scanner_advance(scanner);
        if (!expr_add(left, parse_binary(scanner, operator_binding(op) + 1, depth, error)) ||
            !check_depth(scanner, left->height, error))
            return NULL;
    }
    return g_steal_pointer(&left);
}

/* expression: binary ["?" expression ":" expression] */
static Expr *parse_nested(Scanner *scanner, int depth, GError **error)
{
    Expr *first = parse_binary(scanner, 1, depth, error);
    if (first == NULL || !scanner_accept(scanner, "?"))
        return first;
    g_autoptr(Expr) choice = expr_new(EXPR_CHOICE, first->place);
    expr_add(choice, first);
    if (!expr_add(choice, parse_nested(scanner, depth + 1, error)) ||
        !parse_sign(scanner, ":", error) ||
        !expr_add(choice, parse_nested(scanner, depth + 1, error)))
        return NULL;
    return g_steal_pointer(&choice);
}

Expr *parse_expression(Scanner *scanner, GError **error)
{
    return parse_nested(scanner, 0, error);
}

Expr *parse_list(Scanner *scanner, const char *closer, GError **error)
{
    g_autoptr(Expr) list = expr_new(EXPR_LIST, scanner->token.place);
    return parse_items(scanner, list, closer, 0, error) ? g_steal_pointer(&list) : NULL;
}

Expr *parse_assigned_value(Scanner *scanner, const Expr *target, GError **error)
{
    if (scanner_accept(scanner, "="))
        return parse_expression(scanner, error);
    if (!scanner_at_any(scanner, ASSIGNMENT_SIGNS)) {
        parse_fail(scanner, "an assignment, such as `+= 1`", error);
        return NULL;
    }
    g_autoptr(Expr) expr = expr_new(EXPR_BINARY, scanner->token.place);
    g_autofree char *sign = g_strndup(scanner->token.text, scanner->token.length - 1);
    while (expr->op + 1 < OPERATOR_COUNT && !g_str_equal(operator_sign(expr->op), sign))
        expr->op++;
    gboolean by_one = scanner_at_any(scanner, "++ --");
    scanner_advance(scanner);
    expr_add(expr, expr_copy(target));
    return expr_add(expr, by_one ? number_new(scalar_from_int(1), expr->place)
                                 : parse_expression(scanner, error))
               ? g_steal_pointer(&expr)
               : NULL;
}

Expr *parse_whole_expression(const char *text, Place place, GError **error)
{
    Scanner scanner = scanner_start(text, place, FALSE);
    g_autoptr(Expr) expr = parse_expression(&scanner, error);
    return expr != NULL && parse_end(&scanner, error) ? g_steal_pointer(&expr) : NULL;
}

/* kernel: name ["<" anything ">"], where the brackets hold only what a type or a constant can. */
static char *parse_kernel(Scanner *scanner, const char *end, GError **error)
{
    g_autofree char *name = parse_name(scanner, "a launch, as in add<<<4, 256>>>(a, n)", error);
    if (name == NULL || !scanner_at(scanner, "<"))
        return g_steal_pointer(&name);
    g_autoptr(GString) kernel = g_string_new(name);
    for (; !scanner_at(scanner, end); scanner_advance(scanner)) {
        LexemeKind kind = scanner->token.kind;
        if (kind != LEX_NAME && kind != LEX_NUMBER && kind != LEX_CHARACTER &&
            !scanner_at_any(scanner, "< > << >> >>> , :: * & + - / % ( )")) {
            parse_sign(scanner, end, error);
            return NULL;
        }
        g_string_append(kernel, scanner->token.text != scanner->taken ? " " : "");
        g_string_append_len(kernel, scanner->token.text, (gssize)scanner->token.length);
    }
    return g_strdup(kernel->str);
}

/* launch: kernel "<<<" items "(" items */
static gboolean parse_launch(Scanner *scanner, GPtrArray *launches, GError **error)
{
    LaunchSyntax *launch = g_new0(LaunchSyntax, 1);
    g_ptr_array_add(launches, launch);
    launch->place = scanner->token.place;
    if (at_host_call(scanner))
        return fail_at(error, ERROR_INPUT, launch->place,
                       "a `call` cannot be in a group; it is a group of launches by itself");
    launch->kernel = parse_kernel(scanner, "<<<", error);
    if (launch->kernel == NULL || !parse_sign(scanner, "<<<", error))
        return FALSE;
    launch->configuration = parse_list(scanner, ">>>", error);
    if (launch->configuration == NULL || !parse_sign(scanner, "(", error))
        return FALSE;
    if (launch->configuration->parts->len < 2 || launch->configuration->parts->len > 4)
        return fail_at(error, ERROR_INPUT, launch->configuration->place,
                       "a launch is written <<<grid, block>>> or <<<grid, block, shared bytes>>>");
    launch->arguments = parse_list(scanner, ")", error);
    return launch->arguments != NULL;
}

gboolean at_host_call(const Scanner *scanner)
{
    Scanner ahead = *scanner;
    return scanner_accept(&ahead, "call") && ahead.token.kind == LEX_NAME;
}

/* call: "call" function "(" items */
static gboolean parse_host_call(Scanner *scanner, GPtrArray *launches, GError **error)
{
    LaunchSyntax *call = g_new0(LaunchSyntax, 1);
    g_ptr_array_add(launches, call);
    scanner_advance(scanner);
    call->place = scanner->token.place;
    call->kernel = parse_kernel(scanner, "(", error);
    if (call->kernel == NULL || !parse_sign(scanner, "(", error))
        return FALSE;
    call->arguments = parse_list(scanner, ")", error);
    return call->arguments != NULL;
}

/* update: name assignment | ("++" | "--") name */
static gboolean parse_update(Scanner *scanner, Expr *list, gboolean is_start, GError **error)
{
    Scanner sign = *scanner;
    gboolean is_prefix =
        !is_start && (scanner_accept(scanner, "++") || scanner_accept(scanner, "--"));
    Expr *update = expr_new(EXPR_NAME, scanner->token.place);
    expr_add(list, update);
    update->name = parse_name(scanner, "the loop's variable", error);
    if (update->name == NULL || (is_start && !parse_sign(scanner, "=", error)))
        return FALSE;
    return expr_add(update, is_start
                                ? parse_expression(scanner, error)
                                : parse_assigned_value(is_prefix ? &sign : scanner, update, error));
}

/* updates: [update {"," update}] closer */
static gboolean parse_updates(Scanner *scanner, Expr *list, gboolean is_start, GError **error)
{
    const char *closer = is_start ? ";" : ")";
    while (list->parts->len == 0 ? !scanner_at(scanner, closer) : scanner_accept(scanner, ","))
        if (!parse_update(scanner, list, is_start, error))
            return FALSE;
    return parse_sign(scanner, closer, error);
}

static gboolean parse_member(Scanner *scanner, GPtrArray *launches, int depth, GError **error);

static GPtrArray *launches_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)launch_syntax_free);
}

/* loop: "for" "(" [type] updates [expression] ";" updates member */
static gboolean parse_loop(Scanner *scanner, GPtrArray *launches, int depth, GError **error)
{
    Place place = scanner->token.place;
    LoopSyntax *loop = g_new(LoopSyntax, 1);
    *loop = (LoopSyntax){ELEMENT_INT, expr_new(EXPR_LIST, place), expr_new(EXPR_LIST, place),
                         .body = launches_new()};
    g_ptr_array_add(launches,
                    g_memdup2(&(LaunchSyntax){.place = place, .loop = loop}, sizeof(LaunchSyntax)));
    scanner_advance(scanner);
    if (!scanner_accept(scanner, "("))
        return parse_fail(scanner, "a loop as in C, such as for (int k = 0; k < n; k++)", error);
    if ((at_type(scanner) && !parse_type(scanner, &loop->type, error)) ||
        !parse_updates(scanner, loop->start, TRUE, error))
        return FALSE;
    loop->test = scanner_at(scanner, ";") ? number_new(scalar_from_int(1), place)
                                          : parse_expression(scanner, error);
    if (loop->test == NULL || !parse_sign(scanner, ";", error) ||
        !parse_updates(scanner, loop->step, FALSE, error))
        return FALSE;
    return parse_member(scanner, loop->body, depth + 1, error);
}

/* Whether `<<<` comes before anything that ends a statement. */
static gboolean at_launch(Scanner scanner)
{
    while (scanner.token.kind != LEX_END && !scanner_at_any(&scanner, "<<< ; { } ="))
        scanner_advance(&scanner);
    return scanner_at(&scanner, "<<<");
}

/* member: launch | loop | "{" member {[";"] member} [";"] "}" */
static gboolean parse_member(Scanner *scanner, GPtrArray *launches, int depth, GError **error)
{
    if (!check_depth(scanner, depth, error))
        return FALSE;
    if (scanner_at(scanner, "for"))
        return parse_loop(scanner, launches, depth, error);
    if (scanner->token.kind == LEX_NAME && depth > 0 && !at_host_call(scanner) &&
        (scanner_at_any(scanner, "if while") || !at_launch(*scanner)))
        return fail_at(error, ERROR_INPUT, scanner->token.place,
                       "expected a launch, as in add<<<4, 256>>>(a, n): a `for` loop or a { } "
                       "group holds only launches; to fill an array, see `help declare`");
    if (!scanner_accept(scanner, "{"))
        return parse_launch(scanner, launches, error);
    do {
        if (!parse_member(scanner, launches, depth + 1, error))
            return FALSE;
        scanner_accept(scanner, ";");
    } while (!scanner_accept(scanner, "}"));
    return TRUE;
}

GPtrArray *parse_launches(const char *text, Place place, gboolean group, GError **error)
{
    g_autoptr(GPtrArray) launches = launches_new();
    Scanner scanner = scanner_start(text, place, FALSE);
    if (at_host_call(&scanner) ? !parse_host_call(&scanner, launches, error)
        : group                ? !parse_member(&scanner, launches, 0, error)
                               : !parse_launch(&scanner, launches, error))
        return NULL;
    scanner_accept(&scanner, ";");
    return parse_end(&scanner, error) ? g_steal_pointer(&launches) : NULL;
}
